//! Finds the patterns whose verdict on a masked URL is unknown, because it depends on the text that was masked.
//!
//! In theory a masked value could hold any text, such as `sort=` or `/print/`, and then no rule with a wildcard could
//! ever be judged. So a pattern counts only if it asks for what such a value or token may well hold.

use std::collections::BTreeMap;

use super::{ByPrefix, END, Shape};
use crate::url::{self, MASK};

/// A token does not spell a word of this many letters by chance.
const WORD_LENGTH: usize = 4;
/// The starts of parameters whose value is a file's name.
const FILE_PARAMETERS: [&[u8]; 4] = [b"file=", b"filename=", b"download=", b"attachment="];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    /// The pattern matches, whatever was masked.
    Matches,
    /// The pattern matches only if the masked text is what it asks for.
    Undecided,
}

/// Matches masked paths against patterns that each have an owner, such as a rule.
pub(crate) struct MaskedMatcher<Owner> {
    shapes: Vec<(Owner, Shape)>,
    by_prefix: ByPrefix<usize>,
}

impl<Owner: Copy + Ord> MaskedMatcher<Owner> {
    pub(crate) fn new<'p>(patterns: impl IntoIterator<Item = (Owner, &'p str)>) -> Self {
        let shapes_of = |(owner, pattern)| Shape::all(pattern).into_iter().map(move |shape| (owner, shape));
        let shapes: Vec<(Owner, Shape)> = patterns.into_iter().flat_map(shapes_of).collect();
        Self { by_prefix: ByPrefix::new(shapes.iter().map(|(_, shape)| shape).zip(0..)), shapes }
    }

    /// Returns the owners of the patterns that may match what a masked path once was. It is empty for any other path.
    pub(crate) fn judge(&self, path: &[u8]) -> BTreeMap<Owner, Certainty> {
        let mut owners = BTreeMap::new();
        let Some(first_mask) = memchr::memchr(MASK, path) else { return owners };
        let text = [path, &[END]].concat();
        let masked = MaskedPath { text: &text, query_start: url::stem_and_query(path).0.len() };
        for (owner, shape) in self.by_prefix.meeting(&path[..first_mask]).map(|index| &self.shapes[index]) {
            if masked.matches(shape, false) {
                owners.insert(*owner, Certainty::Matches);
            } else if masked.matches(shape, true) {
                owners.entry(*owner).or_insert(Certainty::Undecided);
            }
        }
        owners
    }
}

struct MaskedPath<'p> {
    /// The path, followed by [`END`].
    text: &'p [u8],
    query_start: usize,
}

impl MaskedPath<'_> {
    /// Places each literal of a shape as early as it fits. With `guesses`, a literal may reach into masked text.
    fn matches(&self, shape: &Shape, guesses: bool) -> bool {
        let mut literals = shape.pieces();
        let first_end = literals.next().and_then(|first| self.end_of(first, 0, guesses));
        let place = |from: usize, literal| (from..self.text.len()).find_map(|at| self.end_of(literal, at, guesses));
        first_end.and_then(|from| literals.try_fold(from, place)).is_some()
    }

    /// Returns where a literal ends if it starts at `start`. One that ends within masked text ends at the mask.
    fn end_of(&self, mut literal: &[u8], start: usize, guesses: bool) -> Option<usize> {
        let mut at = start;
        while let Some(&next) = literal.first() {
            if *self.text.get(at)? == next {
                literal = &literal[1..];
                at += 1;
                continue;
            }
            if self.text[at] != MASK || !guesses {
                return None;
            }
            // Masked text never reaches past the end of its segment or its parameter.
            let separators: &[u8] = if at > self.query_start { &[b'&', END] } else { &[b'/', b';', b'&', b'?', END] };
            let part_length = |text: &[u8]| text.iter().take_while(|byte| !separators.contains(byte)).count();
            let part = &self.text[at..][..part_length(&self.text[at..])];
            let kept_ending = part.rsplit(|&byte| byte == MASK).next().unwrap_or_default();
            let (asked, rest) = literal.split_at(part_length(literal));
            let before = &self.text[start..at];
            if rest.is_empty() {
                let text = asked.strip_suffix(kept_ending).unwrap_or(asked);
                return self.may_hide(at, &AskedText { before, text, reaches_the_end: false }).then_some(at);
            }
            if !self.may_hide(at, &AskedText { before, text: asked.strip_suffix(kept_ending)?, reaches_the_end: true })
            {
                return None;
            }
            literal = rest;
            at += part.len();
        }
        Some(at)
    }

    /// Returns whether the mask at `at` may well hide what a literal asks for.
    fn may_hide(&self, at: usize, guess: &AskedText) -> bool {
        let (front, mask) = self.text.split_at(at);
        let has_any = |bytes: &[u8]| guess.text.iter().any(|byte| bytes.contains(byte));
        let follows_a_wildcard = guess.before.is_empty();
        if guess.text.is_empty() || mask.starts_with(&[MASK; 2]) {
            return !guess.text.is_empty();
        }
        // A single mask hides no folder and no parameter, and no usual extension. It does hide a rare one.
        let is_never_masked = has_any(b"=/?") || !url::known_extension(guess.text).is_empty();
        let is_value = front.ends_with(b"=") || front.ends_with(b"3D");
        if is_value || at > self.query_start {
            // Earlier releases did not double the mask of `file=a.pdf.bak`, so only its name shows what it may hide.
            let name = front.rsplit(|byte| b"?&;".contains(byte)).next().unwrap_or_default();
            let has_no_ending = matches!(mask, [MASK, b'&' | END, ..]);
            if has_no_ending && FILE_PARAMETERS.contains(&name) && !guess.reaches_the_end && !has_any(b"=/?") {
                return true;
            }
            return if follows_a_wildcard { !is_never_masked } else { is_value || !has_any(b"=") };
        }
        // The folder can be what makes a short code a secret.
        let path = [front, guess.text].concat();
        if has_any(b"@") || *url::mask(&path) != *path {
            return !has_any(b"=");
        }
        // A segment that is masked as a whole may be an e-mail address, which holds any word and ends in a domain.
        let is_whole_segment = front.ends_with(b"/") && matches!(mask, [MASK, b'/' | b';' | b'?' | END, ..]);
        if is_whole_segment && follows_a_wildcard && !is_never_masked && (!guess.reaches_the_end || has_any(b".")) {
            return true;
        }
        // A masked segment is a secret as a whole, and this text is none.
        if guess.reaches_the_end && guess.before.ends_with(b"/") {
            return false;
        }
        // A word can be masked along with a token. That is assumed only of a rule that has matched up to the mask.
        let spells_a_word = guess.text.windows(WORD_LENGTH).any(|letters| letters.iter().all(u8::is_ascii_lowercase));
        guess.before.len() > 1 || !(spells_a_word || has_any(b".="))
    }
}

/// The part of a literal that would have to be in masked text.
struct AskedText<'g> {
    /// What the literal has matched before the mask.
    before: &'g [u8],
    text: &'g [u8],
    /// Whether the literal goes on after the masked text, so that `text` must be its end.
    reaches_the_end: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_undecided(pattern: &str, path: &str) -> bool {
        MaskedMatcher::new([((), pattern)]).judge(path.as_bytes()).get(&()) == Some(&Certainty::Undecided)
    }

    #[test]
    fn a_pattern_that_asks_for_masked_text_is_undecided() {
        for (pattern, path) in [
            ("/*?p=1", "/a?p=*"),
            ("/c?size=*&colour=red$", "/c?size=*&colour=*"),
            ("/*?*size=9&colour=", "/c?size=*&colour=*"),
            ("/*=red", "/c?colour=*"),
            ("/*.dwg$", "/get?file=*"),
            ("/*.dwg", "/get?file=*&lang=*"),
            ("/*?print", "/c?*"),
            ("/c/*red", "/c/?colour=*"),
            ("/*?url=/private/", "/image?url=**.jpg"),
            ("/*;jsessionid=A", "/a;jsessionid=*"),
            ("/share/5", "/share/*"),
            ("/share/report", "/share/*"),
            ("/*/basket/", "/p?next=**"),
            ("/*sort=", "/p?a=**"),
            ("/*@", "/u/*/invoice"),
            ("/u/jo@mail.example/", "/u/*/invoice"),
            ("/d/9f86d081884c7d65.pdf$", "/d/*.pdf"),
        ] {
            assert!(is_undecided(pattern, path), "{pattern} on {path}");
        }
    }

    #[test]
    fn a_pattern_that_matches_anyway_or_asks_for_something_else_is_decided() {
        for (pattern, path) in [
            ("/*?p=", "/a?p=*"),
            ("/*?p=1", "/a?q=*"),
            ("/*?*sort=", "/a?q=*"),
            ("/*?sort=", "/a?*"),
            ("/*?q=$", "/a?q=*"),
            ("/*.pdf$", "/a?file=*"),
            ("/*.pdf$", "/d/*"),
            ("/share/", "/share/*"),
            ("/search", "/*"),
            ("/de/", "/*/"),
            ("/*/print/", "/a/*/"),
            ("/*?*sort=", "/a/*?page=*"),
            ("/a/5", "/b/*"),
        ] {
            assert!(!is_undecided(pattern, path), "{pattern} on {path}");
        }
    }
}
