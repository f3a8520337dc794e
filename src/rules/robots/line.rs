//! Parses one line of a robots.txt as Google does, and records what is odd about it.

use std::ops::Range;

/// Crawlers drop what a line holds past this many bytes.
pub(crate) const LINE_LIMIT: usize = 16_663;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive {
    /// A blank line or a comment.
    Nothing,
    UserAgent,
    Allow,
    Disallow,
    Sitemap,
    /// A key and a value that Google does not read.
    Other,
    /// Text that does not split into a key and a value.
    Unsplit,
}

/// The keys that Google obeys, each with its proper spelling first. They match by prefix.
const SPELLINGS: [(Directive, &[&str]); 4] = [
    (Directive::UserAgent, &["User-agent", "useragent", "user agent"]),
    (Directive::Allow, &["Allow"]),
    (Directive::Disallow, &["Disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"]),
    (Directive::Sitemap, &["Sitemap", "site-map"]),
];

/// The keys, other than `Sitemap`, that apply to the whole site wherever they stand.
const FOR_THE_SITE: [&str; 3] = ["Host", "Clean-param", "License"];

impl Directive {
    /// Returns the key of a rule that allows, or of one that does not.
    pub(crate) fn key_of_rule(allow: bool) -> &'static str {
        if allow { "Allow" } else { "Disallow" }
    }

    /// Returns the proper spelling of a key that Google obeys.
    pub(crate) fn spelling(self) -> Option<&'static str> {
        SPELLINGS.iter().find(|(directive, _)| *directive == self).map(|(_, spellings)| spellings[0])
    }

    fn of(key: &[u8]) -> Self {
        let starts =
            |word: &&str| key.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        SPELLINGS.iter().find(|(_, spellings)| spellings.iter().any(starts)).map_or(Self::Other, |found| found.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// The line number, counted from 1.
    pub number: u32,
    /// The whole line, comment included, without its ending. The spans below index it.
    pub raw: Vec<u8>,
    pub directive: Directive,
    /// The text before the comment, trimmed.
    pub content: Range<usize>,
    pub key: Range<usize>,
    pub value: Range<usize>,
    pub has_colon: bool,
}

impl Line {
    pub(super) fn parse(number: u32, raw: &[u8]) -> Self {
        let read = &raw[..raw.len().min(LINE_LIMIT)];
        let content = trim(raw, 0..memchr::memchr2(b'#', 0, read).unwrap_or(read.len()));
        let text = &raw[content.clone()];
        let colon = memchr::memchr(b':', text);
        let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t');
        let two_words = || text.split(is_gap).filter(|word| !word.is_empty()).count() == 2;
        let (directive, key, value) = match colon.or_else(|| text.iter().position(is_gap).filter(|_| two_words())) {
            Some(at) => {
                let key = trim(raw, content.start..content.start + at);
                (Directive::of(&raw[key.clone()]), key, trim(raw, content.start + at + 1..content.end))
            }
            None if text.is_empty() => (Directive::Nothing, 0..0, 0..0),
            None => (Directive::Unsplit, content.clone(), content.end..content.end),
        };
        Self { number, raw: raw.to_vec(), directive, content, key, value, has_colon: colon.is_some() }
    }

    pub(crate) fn key(&self) -> &[u8] {
        &self.raw[self.key.clone()]
    }

    pub(crate) fn value(&self) -> &[u8] {
        &self.raw[self.value.clone()]
    }

    /// Returns the line without its comment.
    pub(crate) fn text(&self) -> String {
        crate::url::text(&self.raw[self.content.clone()])
    }

    /// Returns the encoded pattern, if the line is a rule.
    pub(crate) fn pattern(&self) -> Option<String> {
        self.is_rule().then(|| crate::url::encode_pattern(self.value()))
    }

    /// Returns whether a rule allows, and its pattern. An empty `Disallow` allows everything.
    pub(crate) fn meaning(&self) -> Option<(bool, String)> {
        Some((self.directive == Directive::Allow || self.value.is_empty(), self.pattern()?))
    }

    /// Returns the seconds of a `Crawl-delay`, if the line is one and its value starts with a number.
    pub(crate) fn crawl_delay(&self) -> Option<f64> {
        let value = self.has_key("Crawl-delay").then(|| self.value())?;
        let number = value.split(|byte| !byte.is_ascii_digit() && *byte != b'.').next()?;
        str::from_utf8(number).ok()?.parse().ok().filter(|seconds: &f64| seconds.is_finite())
    }

    /// Returns the address of a `Sitemap`, if the line is one.
    pub(crate) fn sitemap(&self) -> Option<&[u8]> {
        // `Sitemap https://…` has its first colon in the address.
        let last_word = self.key().iter().rposition(u8::is_ascii_whitespace).map(|space| self.key.start + space + 1);
        let whole = last_word.map(|start| &self.raw[start..self.content.end]);
        let address = whole.filter(|text| crate::url::without_scheme(text).is_some()).unwrap_or(self.value());
        (self.directive == Directive::Sitemap).then_some(address)
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.has_colon && self.key().eq_ignore_ascii_case(key.as_bytes())
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.raw.trim_ascii().is_empty()
    }

    /// Returns the comment, with its `#`.
    pub(crate) fn comment(&self) -> Option<&[u8]> {
        memchr::memchr(b'#', &self.raw).map(|start| &self.raw[start..])
    }

    /// Returns whether the line belongs to its group, and not to the whole site as `Sitemap` and `Host` do.
    pub(crate) fn is_of_a_group(&self) -> bool {
        let is_for_the_site = || FOR_THE_SITE.iter().any(|key| self.key().eq_ignore_ascii_case(key.as_bytes()));
        self.is_rule()
            || self.directive == Directive::UserAgent
            || (self.directive == Directive::Other && !is_for_the_site())
    }

    /// Returns whether every crawler takes the key for the same directive: it is spelled properly, and has its colon.
    pub(crate) fn has_exact_key(&self) -> bool {
        self.has_colon && !self.is_misspelled()
    }

    /// Returns whether the line is a known directive, spelled as it should be. A line of a log is rarely one.
    pub(crate) fn is_exact_directive(&self) -> bool {
        self.directive.spelling().is_some() && self.has_exact_key()
    }

    /// Returns whether Google reads the key as a directive that is properly spelled in another way.
    pub(crate) fn is_misspelled(&self) -> bool {
        self.directive.spelling().is_some_and(|proper| !self.key().eq_ignore_ascii_case(proper.as_bytes()))
    }

    /// Returns whether the key is another word that only starts as one of Google's does, such as `DisallowAITraining`.
    /// Google obeys it as the shorter key, and other crawlers may give it a meaning of its own.
    pub(crate) fn has_longer_key(&self) -> bool {
        let key = self.key().to_ascii_lowercase();
        let spellings = SPELLINGS.iter().filter(|(directive, _)| *directive == self.directive).flat_map(|own| own.1);
        let mut rests = spellings.filter_map(|spelling| key.strip_prefix(spelling.to_ascii_lowercase().as_bytes()));
        let is_in_a_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        // `Disallowed`, `Sitemaps` and `Alloww` are slips.
        rests.any(|rest| {
            let is_slip = matches!(rest, b"s" | b"ed")
                || rest.iter().all(|byte| Some(byte) == key[..key.len() - rest.len()].last());
            !is_slip && rest.iter().all(is_in_a_word) && rest.iter().any(u8::is_ascii_alphanumeric)
        })
    }

    pub(crate) fn is_rule(&self) -> bool {
        matches!(self.directive, Directive::Allow | Directive::Disallow)
    }
}

/// Returns whether C's `isspace` accepts a byte. Unlike Rust, it counts the vertical tab.
pub(super) fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

fn trim(raw: &[u8], span: Range<usize>) -> Range<usize> {
    let start = span.start + raw[span.clone()].iter().take_while(|&&byte| is_space(byte)).count();
    start..span.end - raw[start..span.end].iter().rev().take_while(|&&byte| is_space(byte)).count()
}
