//! A User-Agent header to a crawler of the catalogue, another bot, or a person.

use std::cmp::Reverse;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use super::Crawler;

/// A bot's name is cut at this many bytes.
const NAME_LIMIT: usize = 48;

/// Who a User-Agent header says that it is.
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
pub(super) struct Names {
    automaton: AhoCorasick,
    /// For each name: its crawler, and whether it must start the header.
    owners: Vec<(usize, bool)>,
}

impl Names {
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

    /// The crawler with the longest name that the header claims as its own.
    pub(super) fn find(&self, header: &[u8]) -> Option<usize> {
        self.automaton
            .find_overlapping_iter(header)
            .filter(|found| found.start() == 0 || !self.owners[found.pattern()].1)
            .filter(|found| is_claimed(header, found.start(), found.end()))
            .max_by_key(|found| (found.len(), Reverse(found.start()), found.pattern()))
            .map(|found| self.owners[found.pattern()].0)
    }
}

/// Whether `header[start..end]` is a name of its own: not part of a word, a URL or an e-mail address, nor after "like".
fn is_claimed(header: &[u8], start: usize, end: usize) -> bool {
    // Headers are strangers' text: looking only so far keeps a huge one from taking quadratic time.
    const REACH: usize = 200;
    let is_gap = |byte: &u8| b" \t;(),[]<>\"".contains(byte);
    let (before, after) = (&header[start.saturating_sub(REACH)..start], &header[end..header.len().min(end + REACH)]);
    let lead = before.rsplit(is_gap).next().unwrap_or_default();
    let trail = after.split(|byte| is_gap(byte) || *byte == b'/').next().unwrap_or_default();
    let word_before = before.trim_ascii_end().rsplit(is_gap).next().unwrap_or_default();

    let joined_left = matches!(lead, [.., last] | [.., last, b'-' | b'_' | b'.'] if last.is_ascii_alphanumeric());
    let joined_right = header[end - 1].is_ascii_alphanumeric()
        && matches!(trail, [next, ..] | [b'.', next, ..] if next.is_ascii_alphabetic());
    let in_address = lead.ends_with(b"/") || lead.contains(&b'@') || trail.contains(&b'@') || holds(lead, b"://");
    !(joined_left || joined_right || in_address || word_before.eq_ignore_ascii_case(b"like"))
}

/// The header as it was sent. Logs that cannot hold a space write `%20`, `%2520` or `+`, and their exports keep that.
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

fn holds(text: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(text, part).is_some()
}

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).case_insensitive(true).unicode(false).build().expect("a constant pattern")
}

/// The product token of a header that declares a program, or `None` for a browser or an app.
pub(super) fn bot_name(header: &[u8]) -> Option<String> {
    static BOT_WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"[a-z][\w.-]*(?:bot|crawler|spider|fetcher|scraper|scanner|checker)(?:[\d_-][\w-]*)?\b",
            r"|HeadlessChrome|Chrome-Lighthouse|PhantomJS|zgrab",
        ))
    });
    static COMPATIBLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"compatible; ?([a-z][\w.! -]*)"));
    static BARE_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[a-z][\w.-]* )+(?:bot|robot|crawler|spider)\b"));
    static BEFORE_CONTACT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"([a-z][\w.-]*)(?:/[\w.-]*)?[ ;,(+]+(?:https?://|[\w.+-]+@[\w-]+\.[a-z])"));
    static FIRST: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z][\w.! -]*"));
    // What browsers and apps put where a bot would put its name.
    static NOT_A_NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:cubot|mozilla|msie|opera|konqueror|windows|safari|chrome|firefox|gecko|dalvik|lynx|e?links|w3m|ucweb",
            r"|nokia|blackberry|samsung|sonyericsson|mqqbrowser|duckduckgo|instagram)(?:$|[^a-z])",
        ))
    });

    let header = header[..header.len().min(1000)].trim_ascii();
    let usable = |found: regex::bytes::Match| {
        let name = without_version(&header[found.range()]);
        (is_claimed(header, found.start(), found.start() + name.len()) && !NOT_A_NAME.is_match(name))
            .then(|| crate::url::text(&name[..name.len().min(NAME_LIMIT)]))
    };
    let captured = |regex: &Regex| regex.captures(header).and_then(|captures| captures.get(1)).and_then(usable);
    let first = FIRST.find(header);
    let is_browser = first.is_some_and(|found| NOT_A_NAME.is_match(found.as_bytes())) || holds(header, b"CFNetwork/");
    (BOT_WORD.find_iter(header).find_map(usable))
        .or_else(|| captured(&COMPATIBLE))
        .or_else(|| first.filter(|_| !is_browser).and_then(usable))
        .or_else(|| BARE_WORD.find(header).and_then(usable))
        .or_else(|| captured(&BEFORE_CONTACT))
        .or_else(|| (!is_browser || holds(header, b"+http")).then(|| "(unnamed)".into()))
}

/// `HTTrack 3.0x` as `HTTrack`. The name starts with a letter, so something is always left.
fn without_version(name: &[u8]) -> &[u8] {
    let version = |rest: &[u8]| matches!(rest, [b' ', b'0'..=b'9' | b'-', ..] | [b' ', b'v', b'0'..=b'9', ..]);
    name[..(0..name.len()).find(|&at| version(&name[at..])).unwrap_or(name.len())].trim_ascii_end()
}
