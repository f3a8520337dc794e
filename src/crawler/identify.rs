//! Tells whether a User-Agent header is a crawler of the catalogue, another bot or a person.

use std::cmp::Reverse;

use aho_corasick::AhoCorasick;

use super::Crawler;
use super::bots::NAME_LIMIT;

/// Who a User-Agent header claims to be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Identity<'c> {
    /// A crawler of the catalogue.
    Crawler(&'c Crawler),
    /// Another program, by its product token.
    Bot(String),
    /// A browser or an app.
    Person,
}

/// Finds the catalogue's names in a header.
#[derive(Clone, Debug)]
pub(super) struct NameFinder {
    automaton: AhoCorasick,
    /// For each name, its crawler's index and whether the name must start the header.
    owners: Vec<(usize, bool)>,
}

impl NameFinder {
    pub(super) fn new(crawlers: &[Crawler]) -> Self {
        let all = crawlers
            .iter()
            .enumerate()
            .flat_map(|(index, crawler)| crawler.headers.iter().map(move |name| (index, name)));
        let (names, owners): (Vec<_>, Vec<_>) = all
            .map(|(index, name)| (name.trim_start_matches('^'), (index, name.starts_with('^'))))
            .filter(|(name, _)| !name.is_empty())
            .unzip();
        let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(names);
        Self { automaton: automaton.expect("the names in 16 MiB of catalogue fit an automaton"), owners }
    }

    /// Returns the crawler with the longest name that the header claims as its own, and the whole token that starts
    /// with it.
    pub(super) fn find<'h>(&self, header: &'h [u8]) -> Option<(usize, &'h [u8])> {
        let token = |start: usize| {
            let is_in_token = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
            &header[start..][..header[start..].iter().take(NAME_LIMIT).take_while(is_in_token).count()]
        };
        self.automaton
            .find_overlapping_iter(header)
            .filter(|found| found.start() == 0 || !self.owners[found.pattern()].1)
            .filter(|found| is_claimed(header, found.start(), found.end()))
            .max_by_key(|found| (found.len(), Reverse(found.start()), found.pattern()))
            .map(|found| (self.owners[found.pattern()].0, token(found.start())))
    }
}

/// Returns whether `header[start..end]` is a name of its own: not part of a word, a URL or an e-mail address, nor after
/// "like".
pub(super) fn is_claimed(header: &[u8], start: usize, end: usize) -> bool {
    // Headers are strangers' text: looking only so far keeps a huge one from taking quadratic time.
    const REACH: usize = 200;
    let is_gap = |byte: &u8| b" \t;(),[]<>\"".contains(byte);
    let before = &header[start.saturating_sub(REACH)..start];
    let after = &header[end..header.len().min(end + REACH)];
    let lead = before.rsplit(is_gap).next().unwrap_or_default();
    let trail = after.split(|byte| is_gap(byte) || *byte == b'/').next().unwrap_or_default();
    let word_before = before.trim_ascii_end().rsplit(is_gap).next().unwrap_or_default();

    let joined_left = matches!(lead, [.., last] | [.., last, b'-' | b'_' | b'.'] if last.is_ascii_alphanumeric());
    let joined_right = header[end - 1].is_ascii_alphanumeric()
        && matches!(trail, [next, ..] | [b'.', next, ..] if next.is_ascii_alphabetic());
    let in_address = lead.ends_with(b"/") || lead.contains(&b'@') || trail.contains(&b'@') || holds(lead, b"://");
    !(joined_left || joined_right || in_address || word_before.eq_ignore_ascii_case(b"like"))
}

/// Returns the header as it was sent. Logs that cannot hold a space write `%20`, `%2520` or `+`, and their exports keep
/// that.
pub(super) fn with_spaces(header: &[u8]) -> Vec<u8> {
    let mut header = header.to_vec();
    for _ in 0..2 {
        if !header.contains(&b' ') {
            header = percent_encoding::percent_decode(&header).collect();
        }
    }
    if header.contains(&b' ') {
        header
    } else {
        header.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect()
    }
}

pub(super) fn holds(text: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(text, part).is_some()
}
