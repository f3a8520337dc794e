//! Decides whether any URL that two patterns both match has some property, by asking about a few.
//!
//! Take such a URL, keep only the bytes that the two patterns' literals lie on, and write a literal `*` for each gap.
//! No pattern can name a `*`, so the result is matched by the two patterns, and by no pattern that missed the URL.
//! Whoever wins on the URL among those two therefore wins on the result. The results are the *merges* of the two
//! patterns, there are finitely many, and trying them all is a proof.

use crate::rules::matcher::{ANY, END, Search, Shape};
use crate::url;

/// The steps that one pair of patterns may take. A step is some ten nanoseconds.
const PAIR_LIMIT: u64 = 200_000;

pub(crate) enum Witness {
    Found(Vec<u8>),
    None,
    /// The search reached its bound first.
    Undecided,
}

/// Searches within a bound that is counted in steps, so that every machine gives the same answer.
pub(crate) struct PairProver {
    pub search: Search,
    limit: u64,
    /// The merge so far.
    path: Vec<u8>,
    /// The moves still to try. The last is tried first.
    moves: Vec<MergeMove>,
}

/// How many bytes of each of the two shapes the merge has used up.
type Position = [usize; 2];

#[derive(Clone, Copy)]
struct MergeMove {
    /// The length of the path to go back to.
    path_length: usize,
    byte: Option<u8>,
    to: Position,
}

impl PairProver {
    pub(crate) fn new(limit: u64) -> Self {
        Self { search: Search::default(), limit, path: Vec::new(), moves: Vec::new() }
    }

    pub(crate) fn spend(&mut self, steps: u64) {
        self.search.steps += steps;
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.search.steps > self.limit
    }

    /// Returns the first merge of two shapes that `accept` takes. The most general are tried first.
    pub(crate) fn find(&mut self, shapes: [&Shape; 2], mut accept: impl FnMut(&[u8], &mut Search) -> bool) -> Witness {
        let shapes = shapes.map(Shape::bytes);
        let limit = self.limit.min(self.search.steps + PAIR_LIMIT);
        self.moves.clear();
        self.moves.push(MergeMove { path_length: 0, byte: None, to: [0, 0] });
        while let Some(next) = self.moves.pop() {
            self.spend(1);
            if self.search.steps > limit {
                return Witness::Undecided;
            }
            self.path.truncate(next.path_length);
            self.path.extend(next.byte);
            let is_whole = self.advance(shapes, next.to);
            if is_whole && is_encoded(&self.path) && accept(&self.path, &mut self.search) {
                return Witness::Found(self.path.clone());
            }
        }
        Witness::None
    }

    /// Returns whether the path is a whole merge, and otherwise offers the moves from a position.
    fn advance(&mut self, shapes: [&[u8]; 2], at: Position) -> bool {
        let first = &shapes[0][at[0]..];
        let second = &shapes[1][at[1]..];
        match (first, second) {
            ([ANY], [ANY]) => {
                self.path.push(ANY);
                return true;
            }
            ([END], [END] | [ANY]) | ([ANY], [END]) => return true,
            _ => {}
        }
        let shared = first.iter().zip(second).take_while(|(a, b)| a == b && !matches!(**a, ANY | END)).count();
        if shared > 0 {
            self.path.extend_from_slice(&first[..shared]);
            self.spend(shared as u64 / 16);
            self.offer(None, [at[0] + shared, at[1] + shared]);
            return false;
        }
        let first_moves_on = [at[0] + 1, at[1]];
        let second_moves_on = [at[0], at[1] + 1];
        match (first, second) {
            // Both are at a wildcard. After a gap, the next literal of either may come first.
            ([ANY, after_first @ ..], [ANY, after_second @ ..]) => {
                if !after_second.is_empty() {
                    self.offer(Some(ANY), second_moves_on);
                }
                if !after_first.is_empty() {
                    self.offer(Some(ANY), first_moves_on);
                }
            }
            // One ends here, and the other needs more.
            ([END, ..], _) | (_, [END, ..]) => {}
            ([ANY, waiting @ ..], literal) => self.offer_at_wildcard(waiting, literal, first_moves_on, second_moves_on),
            (literal, [ANY, waiting @ ..]) => self.offer_at_wildcard(waiting, literal, second_moves_on, first_moves_on),
            // Their literals differ.
            _ => {}
        }
        false
    }

    /// One shape is at a wildcard with `waiting` after it, and the other is in a `literal`. The wildcard can end here,
    /// which leads to `past_wildcard`, or take the literal's next byte, which leads to `past_byte`.
    fn offer_at_wildcard(&mut self, waiting: &[u8], literal: &[u8], past_wildcard: Position, past_byte: Position) {
        let common = waiting.iter().zip(literal).take_while(|(a, b)| a == b && **a != ANY).count();
        let fits_inside = waiting.get(common).is_none_or(|&byte| byte == ANY);
        let runs_past = literal.get(common) == Some(&ANY);
        if common > 0 && (fits_inside || runs_past) {
            self.offer(None, past_wildcard);
        }
        // A literal that fits wholly here would be matched here, so skipping it finds nothing new.
        if common == 0 || !fits_inside {
            self.offer(Some(literal[0]), past_byte);
        }
    }

    fn offer(&mut self, byte: Option<u8>, to: Position) {
        self.moves.push(MergeMove { path_length: self.path.len(), byte, to });
    }

    /// Replaces the stars of a witness so that it reads as a URL, as far as `accept` still takes it.
    pub(crate) fn readable(&mut self, mut path: Vec<u8>, mut accept: impl FnMut(&[u8], &mut Search) -> bool) -> String {
        for at in (0..path.len()).rev() {
            if path[at] != ANY || self.is_spent() {
                continue;
            }
            let wants_a_name = at + 1 < path.len() && matches!(path[at - 1], b'/' | b'=') && path[at + 1] != b'?';
            let fillers: [&[u8]; 3] = if wants_a_name { [b"x", b"", b"0"] } else { [b"", b"x", b"0"] };
            let mut attempts = fillers.iter().map(|filler| [&path[..at], filler, &path[at + 1..]].concat());
            if let Some(better) = attempts.find(|attempt| is_encoded(attempt) && accept(attempt, &mut self.search)) {
                path = better;
            }
        }
        url::text(&path)
    }
}

/// Two literals can join into an escape in lower case, which no encoded path holds.
fn is_encoded(path: &[u8]) -> bool {
    url::is_encoded(path) || url::path_of(path) == path
}
