//! Builds a [`ShapeSet`]: first as trees, and then as the flat lists that a search reads.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;

use super::padded::PADDING;
use super::scanner::{LiteralFilter, Scanner};
use super::screen::Screen;
use super::trie::PrefixTrie;
use super::{Branch, Fork, ForkId, LiteralId, ShapeId, ShapeSet};
use crate::base::id::TiVec;
use crate::rules::matcher::Shape;

/// With up to this many branches, a search for each is quicker than the automaton.
const FEW_BRANCHES: usize = 4;

#[derive(Default)]
struct ForkTrees<'s> {
    /// The first fork for each prefix.
    roots: BTreeMap<&'s [u8], ForkId>,
    forks: TiVec<ForkId, TreeFork>,
    literals: TiVec<LiteralId, &'s [u8]>,
    literal_ids: HashMap<&'s [u8], LiteralId>,
}

#[derive(Default)]
struct TreeFork {
    complete: Vec<ShapeId>,
    branches: BTreeMap<LiteralId, ForkId>,
}

impl<'s> ForkTrees<'s> {
    fn add(&mut self, id: ShapeId, shape: &'s Shape) {
        let root = self.roots.entry(shape.prefix());
        let mut fork = *root.or_insert_with(|| self.forks.push_and_get_key(TreeFork::default()));
        for piece in shape.pieces().skip(1) {
            let literal = *self.literal_ids.entry(piece).or_insert_with(|| self.literals.push_and_get_key(piece));
            let new = self.forks.next_key();
            fork = *self.forks[fork].branches.entry(literal).or_insert(new);
            if fork == new {
                self.forks.push(TreeFork::default());
            }
        }
        self.forks[fork].complete.push(id);
    }
}

/// Appends items to a list, and returns their range in it.
fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}

impl ShapeSet {
    /// Compiles some patterns, for a caller that asks only whether any of them matches.
    pub(crate) fn of_patterns<'p>(patterns: impl IntoIterator<Item = &'p str>) -> Self {
        Self::new(&patterns.into_iter().flat_map(Shape::all).collect::<Vec<_>>())
    }

    /// A shape's id is its place in `shapes`.
    pub(crate) fn new<'s>(shapes: impl IntoIterator<Item = &'s Shape>) -> Self {
        Self::compile(&Vec::from_iter(shapes))
    }

    fn compile(shapes: &[&Shape]) -> Self {
        let mut trees = ForkTrees::default();
        for (index, shape) in shapes.iter().enumerate() {
            trees.add(ShapeId::from(index), shape);
        }

        let mut literal_bytes = Vec::new();
        let spans: TiVec<LiteralId, Range<u32>> =
            trees.literals.iter().map(|literal| append(&mut literal_bytes, literal.iter().copied())).collect();
        literal_bytes.extend(PADDING);

        let mut forks = TiVec::with_capacity(trees.forks.len());
        let mut complete = Vec::new();
        let mut branches = Vec::new();
        let mut scanned_literals = BTreeSet::new();
        for fork in trees.forks {
            let own = fork.branches.into_iter().map(|(literal, next)| {
                let span = &spans[literal];
                Branch { literal, start: span.start, length: span.end - span.start, next }
            });
            // A single byte, such as `/`, occurs so often that it would swamp the scan.
            let (mut searched, mut scanned): (Vec<_>, Vec<_>) = own.partition(|branch| branch.length == 1);
            if scanned.len() <= FEW_BRANCHES {
                searched.append(&mut scanned);
            }
            let mut filter = LiteralFilter::default();
            for branch in &scanned {
                filter.add(branch.literal);
                scanned_literals.insert(branch.literal);
            }
            forks.push(Fork {
                complete: append(&mut complete, fork.complete),
                searched: append(&mut branches, searched),
                scanned: append(&mut branches, scanned),
                filter,
            });
        }
        Self {
            screen: Screen::new(shapes),
            prefixes: PrefixTrie::new(&trees.roots.into_iter().collect::<Vec<_>>()),
            forks,
            complete,
            branches,
            literal_bytes,
            scanner: Scanner::new(scanned_literals.into_iter().collect(), &trees.literals),
        }
    }
}
