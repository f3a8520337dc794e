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
use super::shape::{END, Shape};
use crate::simd::Padded;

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
    /// A literal and the fork that it leads to, by fork.
    branches: Vec<(u32, u32)>,
    /// By literal.
    literals: Vec<Box<[u8]>>,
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
    /// Forks that were reached and not yet explored, each with its place in the path.
    pending: Vec<(u32, usize)>,
    /// What the scan found: a literal and where it lies, in the order of their ends.
    occurrences: Vec<(u32, Range<usize>)>,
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
        Self {
            heads: HeadTrie::new(&heads.into_iter().collect::<Vec<_>>()),
            forks,
            complete: ends.into_iter().map(|(_, id)| id).collect(),
            branches: edges.into_iter().map(|(_, _, literal, next)| (literal, next)).collect(),
            scanner: scanner.map(|scanner| (scanner, patterns.into_iter().collect())),
            literals,
        }
    }

    /// The shapes that match an encoded path, in ascending order.
    pub(crate) fn matches<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [u32] {
        search.found.clear();
        search.path.set(path, END);
        search.searches += 1;
        search.steps += 1 + path.len() as u64 / 16;
        self.heads.prefixes_of(&search.path, |fork, at| search.pending.push((fork, at)));
        let mut scan = None;
        while let Some((fork, at)) = search.pending.pop() {
            let fork = &self.forks[fork as usize];
            part(&self.complete, &fork.complete).iter().for_each(|&id| search.found.push(id));
            search.steps += 1 + fork.complete.len() as u64;
            let mut searched = fork.searched.clone();
            if !fork.scanned.is_empty() {
                match *scan.get_or_insert_with(|| self.scan(search)) {
                    Some(bits) if bits & fork.bits == 0 => {}
                    Some(_) => follow_occurrences(part(&self.branches, &fork.scanned), fork.bits, at, search),
                    None => searched.end = fork.scanned.end,
                }
            }
            for &(literal, next) in part(&self.branches, &searched) {
                let literal = &self.literals[literal as usize];
                search.steps += 1 + path.len() as u64 / 128;
                if let Some(start) = search.path.find(literal, at) {
                    search.pending.push((next, start + literal.len()));
                }
            }
        }
        if search.found.len() > 1 {
            search.found.sort_unstable();
        }
        &search.found
    }

    /// Notes the occurrences in the path and returns their [`bit`]s, unless there are too many.
    fn scan(&self, search: &mut Search) -> Option<u64> {
        search.reached.resize(search.reached.len().max(self.forks.len()), 0);
        match self.scanner.as_ref()? {
            (Scanner::Fast(automaton), literals) => scan(&**automaton, literals, search),
            (Scanner::Compact(automaton), literals) => scan(&**automaton, literals, search),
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

fn scan(automaton: &impl Automaton, literals: &[u32], search: &mut Search) -> Option<u64> {
    let (mut state, mut bits) = (automaton.start_state(Anchored::No).ok()?, 0);
    search.occurrences.clear();
    for (end, &byte) in (1..).zip(search.path.text()) {
        state = automaton.next_state(Anchored::No, state, byte);
        if automaton.is_match(state) {
            for pattern in (0..automaton.match_len(state)).map(|index| automaton.match_pattern(state, index)) {
                bits |= bit(literals[pattern]);
                search.occurrences.push((literals[pattern], end - automaton.pattern_len(pattern)..end));
            }
            if search.occurrences.len() > OCCURRENCE_LIMIT {
                return None;
            }
        }
    }
    search.steps += search.occurrences.len() as u64;
    Some(bits)
}

/// Takes each branch at the first occurrence of its literal from `at` on.
fn follow_occurrences(branches: &[(u32, u32)], bits: u64, at: usize, search: &mut Search) {
    let mut missing = branches.len();
    for (literal, span) in &search.occurrences {
        search.steps += 1;
        if bits & bit(*literal) != 0
            && span.start >= at
            && let Ok(index) = branches.binary_search_by_key(literal, |branch| branch.0)
            && std::mem::replace(&mut search.reached[branches[index].1 as usize], search.searches) != search.searches
        {
            search.pending.push((branches[index].1, span.end));
            missing -= 1;
            if missing == 0 {
                return;
            }
        }
    }
}
