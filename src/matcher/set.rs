//! Many shapes compiled into one structure that finds all of those that match a path.
//!
//! A radix trie walks the leading literals. From each of its nodes hangs a tree of the literals that follow
//! wildcards, and an Aho-Corasick automaton looks for all the branches of a fork in one scan. Taking the leftmost
//! occurrence of each literal never loses a match, so nothing backtracks, and shared literals are searched once.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input};
use foldhash::HashMap;
use memchr::memmem::Finder;

use super::shape::{END, Shape};

/// With up to this many branches, a search for each is quicker than an automaton.
const FEW_BRANCHES: usize = 3;
/// A DFA is the fastest automaton, but takes hundreds of bytes for each byte of its literals.
const DFA_LIMIT: usize = 16 * 1024;

#[derive(Debug)]
pub(crate) struct ShapeSet {
    heads: Vec<Head>,
    forks: Vec<Fork>,
}

#[derive(Debug, Default)]
struct Head {
    /// The bytes on the edge into this node.
    label: Vec<u8>,
    /// The first byte of each child's label.
    firsts: Vec<u8>,
    children: Vec<u32>,
    /// Where the shapes whose leading literal ends here carry on.
    fork: Option<u32>,
}

/// A point that some shapes reach with the same literals.
#[derive(Debug)]
struct Fork {
    /// The shapes that have no literal left.
    complete: Vec<u32>,
    /// The fork that each branch leads to.
    next: Vec<u32>,
    branches: Branches,
}

#[derive(Debug)]
enum Branches {
    Few(Vec<Finder<'static>>),
    Many(AhoCorasick),
}

/// Working memory for searches, kept between them so that none allocates.
#[derive(Debug, Default)]
pub(crate) struct Search {
    path: Vec<u8>,
    /// Forks that were reached and not yet explored, each with its place in the path.
    pending: Vec<(u32, usize)>,
    /// For each fork, the last search that reached it.
    reached: Vec<u64>,
    searches: u64,
    found: Vec<u32>,
    /// Counts the work done, so that a proof can be bounded without a clock.
    pub steps: u64,
}

impl ShapeSet {
    /// A shape is known by its place in `shapes`.
    pub(crate) fn new<'s>(shapes: impl IntoIterator<Item = &'s Shape>) -> Self {
        let mut set = Self { heads: vec![Head::default()], forks: Vec::new() };
        let mut drafts: Vec<Draft> = Vec::new();
        let mut edges = HashMap::default();
        for (id, shape) in (0..).zip(shapes) {
            let head = set.insert_head(shape.head());
            let mut fork = *set.heads[head].fork.get_or_insert_with(|| Draft::add(&mut drafts));
            for piece in shape.pieces().skip(1) {
                fork = *edges.entry((fork, piece)).or_insert_with(|| {
                    let next = Draft::add(&mut drafts);
                    drafts[fork as usize].pieces.push(piece);
                    drafts[fork as usize].next.push(next);
                    next
                });
            }
            drafts[fork as usize].complete.push(id);
        }
        set.forks = drafts.into_iter().map(Draft::compile).collect();
        set
    }

    fn insert_head(&mut self, mut rest: &[u8]) -> usize {
        let mut at = 0;
        while let Some(&first) = rest.first() {
            let fresh = self.heads.len();
            let Some(slot) = memchr::memchr(first, &self.heads[at].firsts) else {
                self.heads[at].firsts.push(first);
                self.heads[at].children.push(fresh as u32);
                self.heads.push(Head { label: rest.to_vec(), ..Head::default() });
                return fresh;
            };
            let child = self.heads[at].children[slot] as usize;
            let shared = self.heads[child].label.iter().zip(rest).take_while(|(a, b)| a == b).count();
            if shared < self.heads[child].label.len() {
                let label = self.heads[child].label.drain(..shared).collect();
                let firsts = vec![self.heads[child].label[0]];
                self.heads.push(Head { label, firsts, children: vec![child as u32], fork: None });
                self.heads[at].children[slot] = fresh as u32;
            }
            at = self.heads[at].children[slot] as usize;
            rest = &rest[shared..];
        }
        at
    }

    /// The shapes that match an encoded path, in ascending order.
    pub(crate) fn matches<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [u32] {
        search.found.clear();
        search.path.clear();
        search.path.extend_from_slice(path);
        search.path.push(END);
        search.searches += 1;
        search.steps += 1 + path.len() as u64 / 64;
        self.walk_heads(search);
        while let Some((fork, at)) = search.pending.pop() {
            self.explore(&self.forks[fork as usize], at, search);
        }
        search.found.sort_unstable();
        &search.found
    }

    fn walk_heads(&self, search: &mut Search) {
        let (mut head, mut at) = (&self.heads[0], 0);
        while let Some(slot) = search.path.get(at).and_then(|byte| head.firsts.iter().position(|first| first == byte)) {
            head = &self.heads[head.children[slot] as usize];
            if head.label.len() > 1 && !search.path[at..].starts_with(&head.label) {
                return;
            }
            at += head.label.len();
            search.pending.extend(head.fork.map(|fork| (fork, at)));
        }
    }

    fn explore(&self, fork: &Fork, at: usize, search: &mut Search) {
        search.found.extend(fork.complete.iter().copied());
        let rest = &search.path[at..];
        search.steps += 1 + (fork.complete.len() + rest.len() / 64) as u64;
        match &fork.branches {
            Branches::Few(finders) => {
                for (finder, &next) in finders.iter().zip(&fork.next) {
                    search.pending.extend(finder.find(rest).map(|start| (next, at + start + finder.needle().len())));
                }
            }
            Branches::Many(automaton) => {
                if search.reached.len() < self.forks.len() {
                    search.reached.resize(self.forks.len(), 0);
                }
                let mut missing = fork.next.len();
                for found in automaton.find_overlapping_iter(Input::new(rest)) {
                    let next = fork.next[found.pattern()];
                    search.steps += 1;
                    if std::mem::replace(&mut search.reached[next as usize], search.searches) != search.searches {
                        search.pending.push((next, at + found.end()));
                        missing -= 1;
                        if missing == 0 {
                            break;
                        }
                    }
                }
            }
        }
    }
}

/// A fork whose branches are still being collected.
#[derive(Default)]
struct Draft<'s> {
    complete: Vec<u32>,
    pieces: Vec<&'s [u8]>,
    next: Vec<u32>,
}

impl Draft<'_> {
    fn add(drafts: &mut Vec<Self>) -> u32 {
        drafts.push(Self::default());
        drafts.len() as u32 - 1
    }

    fn compile(self) -> Fork {
        let small = self.pieces.iter().map(|piece| piece.len()).sum::<usize>() <= DFA_LIMIT;
        let kind = if small { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
        let branches = if self.pieces.len() <= FEW_BRANCHES {
            Branches::Few(self.pieces.iter().map(|piece| Finder::new(piece).into_owned()).collect())
        } else {
            let automaton = AhoCorasick::builder().kind(Some(kind)).prefilter(false).build(&self.pieces);
            Branches::Many(automaton.expect("the literals of 500 KiB of rules fit an automaton"))
        };
        Fork { complete: self.complete, next: self.next, branches }
    }
}
