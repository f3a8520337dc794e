//! Decides whether any URL that two patterns both match has some property, by asking about a few.
//!
//! Take such a URL, keep only the bytes that the two patterns' literals lie on, and write a literal `*` for each gap.
//! No pattern can name a `*`, so the result is matched by the two patterns, and by no pattern that missed the URL.
//! Whoever wins on the URL among those two therefore wins on the result. The results are the *merges* of the two
//! patterns, there are finitely many, and trying them all is a proof.

use std::collections::{BTreeMap, BTreeSet};

use crate::matcher::{ANY, END, Search, Shape};
use crate::url;

/// The steps that one pair of patterns may take. A step is some ten nanoseconds.
const PAIR_LIMIT: u64 = 200_000;

pub(crate) enum Witness {
    Found(Vec<u8>),
    None,
    /// The bound was reached first.
    Undecided,
}

/// Searches within a bound that is counted in steps, so that every machine gives the same answer.
pub(crate) struct Prover {
    pub search: Search,
    limit: u64,
    word: Vec<u8>,
    choices: Vec<Choice>,
}

/// A way to carry on: the length of the word to go back to, a byte to add, and where both shapes then stand.
#[derive(Clone, Copy)]
struct Choice {
    length: usize,
    byte: Option<u8>,
    at: [usize; 2],
}

impl Prover {
    pub(crate) fn new(limit: u64) -> Self {
        Self { search: Search::default(), limit, word: Vec::new(), choices: Vec::new() }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.search.steps > self.limit
    }

    /// The first merge of two shapes that `accept` takes. The most general are tried first.
    pub(crate) fn find(&mut self, shapes: [&Shape; 2], mut accept: impl FnMut(&[u8], &mut Search) -> bool) -> Witness {
        let (shapes, limit) = (shapes.map(Shape::bytes), self.limit.min(self.search.steps + PAIR_LIMIT));
        self.choices.clear();
        self.choices.push(Choice { length: 0, byte: None, at: [0, 0] });
        while let Some(choice) = self.choices.pop() {
            self.search.steps += 1;
            if self.search.steps > limit {
                return Witness::Undecided;
            }
            self.word.truncate(choice.length);
            self.word.extend(choice.byte);
            if self.advance(shapes, choice.at) && is_encoded(&self.word) && accept(&self.word, &mut self.search) {
                return Witness::Found(self.word.clone());
            }
        }
        Witness::None
    }

    /// Offers the ways on from a position, the one to try first last. Says whether the word is a whole merge.
    fn advance(&mut self, shapes: [&[u8]; 2], at: [usize; 2]) -> bool {
        let rests = [&shapes[0][at[0]..], &shapes[1][at[1]..]];
        match rests {
            [[ANY], [ANY]] => {
                self.word.push(ANY);
                return true;
            }
            [[END], [END] | [ANY]] | [[ANY], [END]] => return true,
            _ => {}
        }
        let shared = rests[0].iter().zip(rests[1]).take_while(|(a, b)| a == b && !matches!(**a, ANY | END)).count();
        self.word.extend_from_slice(&rests[0][..shared]);
        self.search.steps += shared as u64 / 16;
        let length = self.word.len();
        let mut offer = |byte: Option<u8>, by: [usize; 2]| {
            self.choices.push(Choice { length, byte, at: [at[0] + by[0], at[1] + by[1]] })
        };
        match rests {
            _ if shared > 0 => offer(None, [shared, shared]),
            [[ANY, first @ ..], [ANY, second @ ..]] => {
                [(second, [0, 1]), (first, [1, 0])]
                    .into_iter()
                    .filter(|(rest, _)| !rest.is_empty())
                    .for_each(|(_, by)| offer(Some(ANY), by));
            }
            [[END, ..], _] | [_, [END, ..]] => {}
            [[ANY, waiting @ ..], literal] | [literal, [ANY, waiting @ ..]] => {
                let (wait, lead) = if rests[0][0] == ANY { ([1, 0], [0, 1]) } else { ([0, 1], [1, 0]) };
                let common = waiting.iter().zip(literal).take_while(|(a, b)| a == b && **a != ANY).count();
                let (fits_inside, runs_past) =
                    (waiting.get(common).is_none_or(|&byte| byte == ANY), literal.get(common) == Some(&ANY));
                if common > 0 && (fits_inside || runs_past) {
                    offer(None, wait);
                }
                // A literal that fits wholly here would be matched here, so skipping it finds nothing new.
                if common == 0 || !fits_inside {
                    offer(Some(literal[0]), lead);
                }
            }
            _ => {}
        }
        false
    }

    /// A witness with its stars replaced by something that reads as a URL, as far as `accept` still takes it.
    pub(crate) fn readable(&mut self, mut word: Vec<u8>, mut accept: impl FnMut(&[u8], &mut Search) -> bool) -> String {
        for at in (0..word.len()).rev() {
            if word[at] != ANY || self.is_spent() {
                continue;
            }
            let wants_a_name = at + 1 < word.len() && matches!(word[at - 1], b'/' | b'=') && word[at + 1] != b'?';
            let fillers: [&[u8]; 3] = if wants_a_name { [b"x", b"", b"0"] } else { [b"", b"x", b"0"] };
            let mut attempts = fillers.iter().map(|filler| [&word[..at], filler, &word[at + 1..]].concat());
            if let Some(better) = attempts.find(|attempt| is_encoded(attempt) && accept(attempt, &mut self.search)) {
                word = better;
            }
        }
        url::text(&word)
    }
}

/// Two literals can join into an escape in lower case, which no encoded path holds.
fn is_encoded(word: &[u8]) -> bool {
    url::is_encoded(word) || url::path_of(word) == word
}

/// Finds the shapes that can share a URL with another, going by their leading literals alone.
#[derive(Default)]
pub(crate) struct Heads<'s> {
    ids: BTreeMap<&'s [u8], Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl<'s> Heads<'s> {
    pub(crate) fn new(shapes: impl Iterator<Item = (usize, &'s Shape)>) -> Self {
        let mut heads = Self::default();
        for (id, shape) in shapes {
            heads.ids.entry(shape.head()).or_default().push(id);
            heads.lengths.insert(shape.head().len());
        }
        heads
    }

    pub(crate) fn meeting<'a>(&'a self, shape: &'a Shape) -> impl Iterator<Item = usize> + 'a {
        let head = shape.head();
        let shorter = self.lengths.range(..head.len()).filter_map(|&length| self.ids.get(&head[..length]));
        let longer = self.ids.range(head..).take_while(move |(other, _)| other.starts_with(head)).map(|(_, ids)| ids);
        shorter.chain(longer).flatten().copied()
    }
}
