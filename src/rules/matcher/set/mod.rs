//! Compiles many shapes into one structure that finds all the shapes that match a path.
//!
//! A trie walks the shapes' prefixes. From each of its nodes hangs a tree of the literals that follow wildcards.
//! Taking the leftmost occurrence of each literal never loses a match, so nothing backtracks, and literals that rules
//! share are searched once. Where the tree forks widely, one Aho-Corasick scan of the path serves every such fork.

mod compile;
mod padded;
mod scanner;
mod screen;
mod trie;

use std::ops::Range;

use padded::{Haystack, PaddedPath};
use scanner::{LiteralFilter, Occurrence, Scanner};
use screen::Screen;
use trie::PrefixTrie;

use super::shape::END;
use crate::base::id::{TiVec, id};
use crate::base::simd::{Level, Simd, dispatch};

id! {
    /// A shape's place among those that its set was made of.
    pub(crate) struct ShapeId;
}
id! {
    struct ForkId;
}
id! {
    /// A literal that follows a wildcard.
    struct LiteralId;
}

#[derive(Debug)]
pub(crate) struct ShapeSet {
    screen: Screen,
    prefixes: PrefixTrie,
    forks: TiVec<ForkId, Fork>,
    /// The complete shapes of one fork after another.
    complete: Vec<ShapeId>,
    /// The branches of one fork after another.
    branches: Vec<Branch>,
    /// The literals end to end, and then padding.
    literal_bytes: Vec<u8>,
    /// Finds the literals of the wide forks. Without it, each literal is searched for alone.
    scanner: Option<Scanner>,
}

/// A point that some shapes reach with the same literals. Its ranges are parts of the set's lists.
#[derive(Debug)]
struct Fork {
    /// The shapes that have no literal left.
    complete: Range<u32>,
    /// The branches whose literals are searched for one by one.
    searched: Range<u32>,
    /// The branches whose literals the scanner finds, sorted by literal. They follow the searched ones.
    scanned: Range<u32>,
    /// The literals of the scanned branches.
    filter: LiteralFilter,
}

/// A literal, and the fork that it leads to.
#[derive(Debug)]
struct Branch {
    literal: LiteralId,
    /// Where the literal is in `literal_bytes`.
    start: u32,
    length: u32,
    next: ForkId,
}

#[inline(always)]
fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

/// Working memory for searches, kept between them so that none allocates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    path: PaddedPath,
    progress: MatchState,
    /// Counts the work done, so that a proof can be bounded without a clock.
    pub steps: u64,
}

#[derive(Clone, Debug, Default)]
struct MatchState {
    /// Forks that were reached and not yet explored, each with its place in the path.
    pending: Vec<(ForkId, usize)>,
    /// The literals that the scanner found, in the order of their ends.
    occurrences: Vec<Occurrence>,
    scans: u64,
    /// For each fork, the last scan that led to it.
    reached_in: TiVec<ForkId, u64>,
    found: Vec<ShapeId>,
}

/// A path is scanned when the first wide fork is reached, and at most once.
#[derive(Clone, Copy)]
enum PatternScanState {
    NotYet,
    Found(LiteralFilter),
    /// There is no scanner, or the path has too many occurrences.
    Declined,
}

impl ShapeSet {
    /// Returns whether any shape matches an encoded path.
    #[inline]
    pub(crate) fn matches_any(&self, path: &[u8], search: &mut Search) -> bool {
        !self.matches(path, search).is_empty()
    }

    /// Returns the shapes that match an encoded path, in ascending order.
    #[inline(always)]
    pub(crate) fn matches<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [ShapeId] {
        if self.screen.may_match(path) {
            return self.search(path, search);
        }
        search.steps += 1 + path.len() as u64 / 16;
        &[]
    }

    #[inline(never)]
    fn search<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [ShapeId] {
        let Search { path: padded, progress, steps } = search;
        *steps += dispatch!(Level::new(), simd => self.explore(padded.set(simd, path, END), progress));
        if progress.found.len() > 1 {
            progress.found.sort_unstable();
        }
        &progress.found
    }

    /// Returns the steps that it took.
    #[inline(always)]
    fn explore<S: Simd>(&self, path: Haystack<S>, progress: &mut MatchState) -> u64 {
        let path_length = path.text().len() as u64 - 1;
        let mut steps = 1 + path_length / 16;
        let mut scan = PatternScanState::NotYet;
        progress.found.clear();
        self.prefixes.for_each_prefix_of(
            path,
            #[inline(always)]
            |fork, at| progress.pending.push((fork, at)),
        );
        while let Some((fork, at)) = progress.pending.pop() {
            let fork = &self.forks[fork];
            for index in fork.complete.clone() {
                progress.found.push(self.complete[index as usize]);
                steps += 1;
            }
            let mut searched = fork.searched.clone();
            if !fork.scanned.is_empty() {
                if let PatternScanState::NotYet = scan {
                    scan = self.scan(path.text(), progress, &mut steps);
                }
                match scan {
                    PatternScanState::Found(found) if found.may_share_any(fork.filter) => {
                        steps += self.follow(fork, at, progress)
                    }
                    PatternScanState::Found(_) => {}
                    PatternScanState::NotYet | PatternScanState::Declined => searched.end = fork.scanned.end,
                }
            }
            let searched = part(&self.branches, &searched);
            steps += 1 + searched.len() as u64 * (1 + path_length / 128);
            for branch in searched {
                let length = branch.length as usize;
                if let Some(start) = path.find(&self.literal_bytes[branch.start as usize..], length, at) {
                    progress.pending.push((branch.next, start + length));
                }
            }
        }
        steps
    }

    #[inline(never)]
    fn scan(&self, path: &[u8], progress: &mut MatchState, steps: &mut u64) -> PatternScanState {
        let Some(scanner) = &self.scanner else { return PatternScanState::Declined };
        let Some(found) = scanner.scan(path, &mut progress.occurrences) else { return PatternScanState::Declined };
        progress.scans += 1;
        if progress.reached_in.len() < self.forks.len() {
            progress.reached_in.resize(self.forks.len(), 0);
        }
        *steps += progress.occurrences.len() as u64;
        PatternScanState::Found(found)
    }

    /// Takes each scanned branch of a fork at the first occurrence of its literal from `at` on. Returns the steps that
    /// it took.
    #[inline(never)]
    fn follow(&self, fork: &Fork, at: usize, progress: &mut MatchState) -> u64 {
        let branches = part(&self.branches, &fork.scanned);
        let mut untaken = branches.len();
        for (steps, occurrence) in (1..).zip(&progress.occurrences) {
            if !fork.filter.may_hold(occurrence.literal) || occurrence.span.start < at {
                continue;
            }
            let Ok(index) = branches.binary_search_by_key(&occurrence.literal, |branch| branch.literal) else {
                continue;
            };
            let next = branches[index].next;
            if progress.reached_in[next] == progress.scans {
                continue;
            }
            progress.reached_in[next] = progress.scans;
            progress.pending.push((next, occurrence.span.end));
            untaken -= 1;
            if untaken == 0 {
                return steps;
            }
        }
        progress.occurrences.len() as u64
    }
}
