//! Many shapes compiled into one structure that finds all of those that match a path.
//!
//! A trie walks the leading literals. From each of its nodes hangs a tree of the literals that follow wildcards.
//! Taking the leftmost occurrence of each literal never loses a match, so nothing backtracks, and literals that rules
//! share are searched once. Where the tree forks widely, one Aho-Corasick scan of the path serves every such fork.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::automaton::Automaton;
use aho_corasick::{Anchored, dfa, nfa};
use foldhash::HashMap;

use super::heads::HeadTrie;
use super::padded::{Haystack, Padded};
use super::shape::{END, Shape};
use crate::simd::{Level, Simd, dispatch};

/// With up to this many branches, a search for each is quicker than the automaton.
const FEW_BRANCHES: usize = 4;
/// A DFA is the fastest automaton, but takes hundreds of bytes for each byte of its literals.
const DFA_LIMIT: usize = 16 * 1024;
/// A path with more occurrences than this is searched literal by literal, which needs no memory.
const OCCURRENCE_LIMIT: usize = 4096;

#[derive(Debug)]
pub(crate) struct ShapeSet {
    /// Its values are forks.
    heads: HeadTrie,
    forks: Vec<Fork>,
    /// Shapes, by fork.
    complete: Vec<u32>,
    /// By fork.
    branches: Vec<Branch>,
    /// One after the other, and then a block of padding.
    literals: Vec<u8>,
    /// Finds the literals of the wide forks, and for each of its patterns gives the literal.
    scanner: Option<(Scanner, Vec<u32>)>,
}

/// A point that some shapes reach with the same literals.
#[derive(Debug)]
struct Fork {
    /// The shapes that have no literal left.
    complete: Range<u32>,
    /// The branches whose literals are searched for one by one.
    searched: Range<u32>,
    /// The branches whose literals the scan finds, sorted by literal.
    scanned: Range<u32>,
    /// The [`bit`]s of those literals.
    bits: u64,
}

/// A literal, and the fork that it leads to.
#[derive(Debug)]
struct Branch {
    literal: u32,
    /// Where its bytes are.
    start: u32,
    length: u32,
    next: u32,
}

#[derive(Debug)]
enum Scanner {
    Fast(Box<dfa::DFA>),
    Compact(Box<nfa::contiguous::NFA>),
}

fn bit(literal: u32) -> u64 {
    1 << (literal % 64)
}

fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

/// Working memory for searches, kept between them so that none allocates.
#[derive(Debug, Default)]
pub(crate) struct Search {
    path: Padded,
    walk: Walk,
    /// Counts the work done, so that a proof can be bounded without a clock.
    pub steps: u64,
}

/// How far one search has come.
#[derive(Debug, Default)]
struct Walk {
    /// Forks that were reached and not yet explored, each with its place in the path.
    pending: Vec<(u32, usize)>,
    /// What the scan found: a literal and where it lies, in the order of their ends.
    occurrences: Vec<(u32, Range<usize>)>,
    /// For each fork, the last search that reached it.
    reached: Vec<u64>,
    searches: u64,
    found: Vec<u32>,
}

impl ShapeSet {
    /// A shape is known by its place in `shapes`.
    pub(crate) fn new<'s>(shapes: impl IntoIterator<Item = &'s Shape>) -> Self {
        let (mut heads, mut ids, mut edges) = (BTreeMap::new(), HashMap::default(), HashMap::default());
        let (mut literals, mut ends, mut fork_count) = (Vec::<Box<[u8]>>::new(), Vec::new(), 0);
        let mut new_fork = || {
            fork_count += 1;
            fork_count - 1
        };
        for (id, shape) in (0..).zip(shapes) {
            let mut fork: u32 = *heads.entry(shape.head()).or_insert_with(&mut new_fork);
            for piece in shape.pieces().skip(1) {
                let literal = *ids.entry(piece).or_insert_with(|| {
                    literals.push(piece.into());
                    literals.len() as u32 - 1
                });
                fork = *edges.entry((fork, literal)).or_insert_with(&mut new_fork);
            }
            ends.push((fork, id));
        }
        // A single byte, such as `/`, occurs so often that it would swamp the scan.
        let is_long = |literal: u32| literals[literal as usize].len() > 1;
        let mut edges: Vec<_> =
            edges.into_iter().map(|((fork, literal), next)| (fork, is_long(literal), literal, next)).collect();
        edges.sort_unstable();
        ends.sort_unstable();
        let (mut forks, mut patterns) = (Vec::new(), BTreeSet::new());
        for fork in 0..fork_count {
            let end_at = |fork| ends.partition_point(|end| end.0 < fork) as u32;
            let edge_at = |fork, long| edges.partition_point(|edge| (edge.0, edge.1) < (fork, long)) as u32;
            let (first, first_long, last) = (edge_at(fork, false), edge_at(fork, true), edge_at(fork + 1, false));
            let split = if (first_long..last).len() > FEW_BRANCHES { first_long } else { last };
            let scanned = part(&edges, &(split..last)).iter().map(|edge| edge.2);
            patterns.extend(scanned.clone());
            let bits = scanned.map(bit).fold(0, |bits, bit| bits | bit);
            forks.push(Fork {
                complete: end_at(fork)..end_at(fork + 1),
                searched: first..split,
                scanned: split..last,
                bits,
            });
        }
        let scanner = Scanner::new(patterns.iter().map(|&literal| &*literals[literal as usize]).collect());
        let mut starts = vec![0];
        literals.iter().for_each(|literal| starts.push(starts[starts.len() - 1] + literal.len() as u32));
        let branch = |(_, _, literal, next): (_, _, u32, u32)| {
            let (start, end) = (starts[literal as usize], starts[literal as usize + 1]);
            Branch { literal, start, length: end - start, next }
        };
        Self {
            heads: HeadTrie::new(&heads.into_iter().collect::<Vec<_>>()),
            forks,
            complete: ends.into_iter().map(|(_, id)| id).collect(),
            branches: edges.into_iter().map(branch).collect(),
            scanner: scanner.map(|scanner| (scanner, patterns.into_iter().collect())),
            literals: literals.into_iter().flatten().chain([0; 16]).collect(),
        }
    }

    /// The shapes that match an encoded path, in ascending order.
    pub(crate) fn matches<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [u32] {
        let Search { path: padded, walk, steps } = search;
        *steps += dispatch!(Level::new(), simd => self.walk(padded.set(simd, path, END), walk));
        if walk.found.len() > 1 {
            walk.found.sort_unstable();
        }
        &walk.found
    }

    /// Returns the steps that it took.
    #[inline(always)]
    fn walk<S: Simd>(&self, path: Haystack<S>, walk: &mut Walk) -> u64 {
        let length = path.text().len() as u64 - 1;
        let (mut steps, mut scan) = (1 + length / 16, None);
        walk.found.clear();
        self.heads.prefixes_of(
            path,
            #[inline(always)]
            |fork, at| walk.pending.push((fork, at)),
        );
        while let Some((fork, at)) = walk.pending.pop() {
            let fork = &self.forks[fork as usize];
            for id in fork.complete.clone() {
                walk.found.push(self.complete[id as usize]);
                steps += 1;
            }
            let mut searched = fork.searched.clone();
            if !fork.scanned.is_empty() {
                if scan.is_none() {
                    scan = Some(self.scan(path.text(), walk).inspect(|_| steps += walk.occurrences.len() as u64));
                }
                match scan.flatten() {
                    Some(bits) if bits & fork.bits == 0 => {}
                    Some(_) => steps += follow_occurrences(part(&self.branches, &fork.scanned), fork.bits, at, walk),
                    None => searched.end = fork.scanned.end,
                }
            }
            let searched = part(&self.branches, &searched);
            steps += 1 + searched.len() as u64 * (1 + length / 128);
            for &Branch { start, length, next, .. } in searched {
                if let Some(found) = path.find(&self.literals[start as usize..], length as usize, at) {
                    walk.pending.push((next, found + length as usize));
                }
            }
        }
        steps
    }

    /// Notes the occurrences in the path and returns their [`bit`]s, unless there are too many.
    #[inline(never)]
    fn scan(&self, path: &[u8], walk: &mut Walk) -> Option<u64> {
        walk.searches += 1;
        walk.reached.resize(walk.reached.len().max(self.forks.len()), 0);
        match self.scanner.as_ref()? {
            (Scanner::Fast(automaton), literals) => scan(&**automaton, literals, path, walk),
            (Scanner::Compact(automaton), literals) => scan(&**automaton, literals, path, walk),
        }
    }
}

impl Scanner {
    /// Without one, every literal is searched for by itself.
    fn new(literals: Vec<&[u8]>) -> Option<Self> {
        Some(match literals.iter().map(|literal| literal.len()).sum() {
            0 => return None,
            1..=DFA_LIMIT => Self::Fast(dfa::Builder::new().prefilter(false).build(literals).ok()?.into()),
            _ => Self::Compact(nfa::contiguous::Builder::new().prefilter(false).build(literals).ok()?.into()),
        })
    }
}

fn scan(automaton: &impl Automaton, literals: &[u32], path: &[u8], walk: &mut Walk) -> Option<u64> {
    let (mut state, mut bits) = (automaton.start_state(Anchored::No).ok()?, 0);
    walk.occurrences.clear();
    for (end, &byte) in (1..).zip(path) {
        state = automaton.next_state(Anchored::No, state, byte);
        if automaton.is_match(state) {
            for pattern in (0..automaton.match_len(state)).map(|index| automaton.match_pattern(state, index)) {
                bits |= bit(literals[pattern]);
                walk.occurrences.push((literals[pattern], end - automaton.pattern_len(pattern)..end));
            }
            if walk.occurrences.len() > OCCURRENCE_LIMIT {
                return None;
            }
        }
    }
    Some(bits)
}

/// Takes each branch at the first occurrence of its literal from `at` on. Returns the steps that it took.
#[inline(never)]
fn follow_occurrences(branches: &[Branch], bits: u64, at: usize, walk: &mut Walk) -> u64 {
    let mut missing = branches.len();
    for (steps, (literal, span)) in (1..).zip(&walk.occurrences) {
        if bits & bit(*literal) != 0
            && span.start >= at
            && let Ok(index) = branches.binary_search_by_key(literal, |branch| branch.literal)
            && std::mem::replace(&mut walk.reached[branches[index].next as usize], walk.searches) != walk.searches
        {
            walk.pending.push((branches[index].next, span.end));
            missing -= 1;
            if missing == 0 {
                return steps;
            }
        }
    }
    walk.occurrences.len() as u64
}
