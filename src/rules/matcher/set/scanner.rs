//! Finds every occurrence of many literals in one pass over a path.

use std::ops::Range;

use aho_corasick::automaton::Automaton;
use aho_corasick::{Anchored, dfa, nfa};

use super::LiteralId;
use crate::base::id::TiSlice;

/// A DFA is the fastest automaton, but takes hundreds of bytes for each byte of its literals.
const DFA_LIMIT: usize = 16 * 1024;
/// A path with more occurrences than this is searched literal by literal, which needs no memory.
const OCCURRENCE_LIMIT: usize = 4096;

#[derive(Debug)]
pub(super) struct Scanner {
    automaton: AnyAutomaton,
    /// The literal for each of the automaton's patterns.
    literals: Vec<LiteralId>,
}

#[derive(Debug)]
enum AnyAutomaton {
    Fast(Box<dfa::DFA>),
    Compact(Box<nfa::contiguous::NFA>),
}

#[derive(Clone, Debug)]
pub(super) struct Occurrence {
    pub literal: LiteralId,
    pub span: Range<usize>,
}

/// A set of literals in 64 bits. Literals share bits, so a test can give a false yes, but never a false no.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LiteralFilter(u64);

impl LiteralFilter {
    fn of(literal: LiteralId) -> Self {
        Self(1 << (usize::from(literal) % 64))
    }

    pub(super) fn add(&mut self, literal: LiteralId) {
        self.0 |= Self::of(literal).0;
    }

    pub(super) fn may_hold(self, literal: LiteralId) -> bool {
        self.may_share_any(Self::of(literal))
    }

    pub(super) fn may_share_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Scanner {
    /// Returns `None` if there are no literals, or too many for an automaton.
    pub(super) fn new(literals: Vec<LiteralId>, texts: &TiSlice<LiteralId, &[u8]>) -> Option<Self> {
        let texts: Vec<&[u8]> = literals.iter().map(|&literal| texts[literal]).collect();
        let automaton = match texts.iter().map(|text| text.len()).sum() {
            0 => return None,
            1..=DFA_LIMIT => AnyAutomaton::Fast(dfa::Builder::new().prefilter(false).build(texts).ok()?.into()),
            _ => AnyAutomaton::Compact(nfa::contiguous::Builder::new().prefilter(false).build(texts).ok()?.into()),
        };
        Some(Self { automaton, literals })
    }

    /// Replaces `occurrences` with those in a path and returns their literals, unless there are too many.
    pub(super) fn scan(&self, path: &[u8], occurrences: &mut Vec<Occurrence>) -> Option<LiteralFilter> {
        match &self.automaton {
            AnyAutomaton::Fast(automaton) => self.scan_with(&**automaton, path, occurrences),
            AnyAutomaton::Compact(automaton) => self.scan_with(&**automaton, path, occurrences),
        }
    }

    fn scan_with(
        &self,
        automaton: &impl Automaton,
        path: &[u8],
        occurrences: &mut Vec<Occurrence>,
    ) -> Option<LiteralFilter> {
        let mut state = automaton.start_state(Anchored::No).ok()?;
        let mut found = LiteralFilter::default();
        occurrences.clear();
        for (end, &byte) in (1..).zip(path) {
            state = automaton.next_state(Anchored::No, state, byte);
            if !automaton.is_match(state) {
                continue;
            }
            for index in 0..automaton.match_len(state) {
                let pattern = automaton.match_pattern(state, index);
                let literal = self.literals[pattern];
                found.add(literal);
                occurrences.push(Occurrence { literal, span: end - automaton.pattern_len(pattern)..end });
            }
            if occurrences.len() > OCCURRENCE_LIMIT {
                return None;
            }
        }
        Some(found)
    }
}
