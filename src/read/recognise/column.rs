//! A column of a sample, and what kind of thing each of its values is.

use crate::base::sort::CollectSorted;
use crate::crawler::{VisitSource, parse_address};
use crate::read::format::{RankedField, TimeParser, is_about_others, is_blank_or_null, is_url, normal, split_request};
use crate::url;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueKind {
    Blank,
    /// A request line, such as `GET /path HTTP/1.1`.
    Request,
    Path,
    Url,
    Query,
    /// A user agent that starts `Mozilla/`, or that calls itself a bot.
    Agent,
    /// A `name/1.0`, which a server may call itself too.
    Product,
    Method,
    Status,
    Whole,
    Decimal,
    Time,
    Date,
    TimeOfDay,
    Zone,
    Host,
    Address,
    Addresses,
    Other,
}

const METHODS: [&str; 9] = ["GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "PATCH", "PROPFIND", "CONNECT"];

impl ValueKind {
    pub(super) fn of(value: &str) -> Self {
        let bytes = value.as_bytes();
        match bytes {
            _ if is_blank_or_null(bytes) => Self::Blank,
            [b'/', ..] if value.contains(" HTTP/") => Self::Request,
            [b'/', ..] => Self::Path,
            [b'+' | b'-', b'0' | b'1', _, _, _] | [b'+' | b'-', b'0' | b'1', _, b':', _, _] => Self::Zone,
            [b'0'..=b'9' | b':' | b'[', ..] if let Some(kind) = Self::of_figures(value) => kind,
            _ if value.starts_with("Mozilla/") || value.starts_with("Mozilla%2") => Self::Agent,
            _ if METHODS.contains(&value) => Self::Method,
            _ if is_request(bytes) => Self::Request,
            _ if value.contains('/') && is_url(bytes) => Self::Url,
            _ if value.starts_with("android-app://") || is_encoded_url(value) => Self::Url,
            _ => Self::of_words(value),
        }
    }

    fn of_figures(value: &str) -> Option<Self> {
        let bytes = value.as_bytes();
        let whole = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_decimal = matches!(&bytes[whole..], [b'.', decimals @ ..] if decimals.iter().all(u8::is_ascii_digit));
        let reads = |date: &[u8]| TimeParser::default().seconds(date, bytes).is_some();
        Some(match bytes {
            [b'1'..=b'5', _, _] | [b'1'..=b'5', _, _, b' ', b'A'..=b'Z', ..] if whole == 3 => Self::Status,
            // This is a Unix time from 2001 to 2039.
            [b'1', ..] | [b'2', b'0' | b'1', ..]
                if (whole == bytes.len() || is_decimal) && whole >= 10 && reads(b"") =>
            {
                Self::Time
            }
            _ if whole == bytes.len() => Self::Whole,
            _ if is_decimal => Self::Decimal,
            _ if let Some(kind) = Self::of_addresses(value) => kind,
            _ if whole < 8 && reads(b"") => {
                if value.contains(':') {
                    Self::Time
                } else {
                    Self::Date
                }
            }
            _ if whole <= 2 && reads(b"2000-01-01") => Self::TimeOfDay,
            _ => return None,
        })
    }

    fn of_addresses(value: &str) -> Option<Self> {
        parse_address(value.as_bytes())?;
        match value.find([',', ' ']) {
            None => Some(Self::Address),
            Some(at) => value[at..].starts_with(',').then_some(Self::Addresses),
        }
    }

    fn of_words(value: &str) -> Self {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-.%[]?".contains(letter);
        let (name, rest) = value.split_at(value.find(|letter| !is_in_name(letter)).unwrap_or(value.len()));
        let lower = value.to_ascii_lowercase();
        let product = value.split_once('/').filter(|(product, version)| {
            version.starts_with(|letter: char| letter.is_ascii_digit())
                && product.starts_with(|letter: char| letter.is_ascii_alphabetic())
                && !product.contains([':', '=', '"'])
                && !product.ends_with("HTTP")
        });
        if rest.starts_with('=') && !name.is_empty() && !rest.contains([' ', ';']) && !rest.ends_with("==") {
            Self::Query
        } else if url::is_domain(value.as_bytes()) {
            Self::Host
        } else if let Some(kind) = Self::of_addresses(value).filter(|_| rest.starts_with(':')) {
            kind
        } else if ["bot", "spider", "crawler"].iter().any(|word| lower.contains(word))
            && (product.is_some() || (rest.is_empty() && lower.ends_with("bot") && lower != value))
        {
            Self::Agent
        } else if product.is_some() {
            Self::Product
        } else {
            Self::Other
        }
    }
}

fn is_request(value: &[u8]) -> bool {
    split_request(value).is_some_and(|(method, _)| METHODS.iter().any(|known| known.as_bytes() == method))
}

fn is_encoded_url(value: &str) -> bool {
    value.starts_with("https%3A") || value.starts_with("http%3A")
}

#[derive(Default)]
pub(super) struct LogColumn {
    pub name: String,
    /// The field that a known format says the column is.
    pub told: Option<RankedField>,
    /// Whether a known format says that the column is of no use.
    pub is_ignored: bool,
    pub is_quoted: bool,
    /// The value in each line of the sample. `kinds` has the kind of each.
    pub values: Vec<String>,
    pub kinds: Vec<ValueKind>,
}

impl LogColumn {
    pub(super) fn new(name: &str, values: Vec<String>) -> Self {
        let mut kinds: Vec<ValueKind> = Vec::with_capacity(values.len());
        for (row, value) in values.iter().enumerate() {
            let is_repeat = row > 0 && *value == values[row - 1];
            kinds.push(if is_repeat { kinds[row - 1] } else { ValueKind::of(value) });
        }
        Self { name: name.into(), values, kinds, ..Self::default() }
    }

    pub(super) fn count(&self, kinds: &[ValueKind]) -> usize {
        self.kinds.iter().filter(|kind| kinds.contains(kind)).count()
    }

    pub(super) fn filled(&self) -> usize {
        self.kinds.len() - self.count(&[ValueKind::Blank])
    }

    pub(super) fn has(&self, kinds: &[ValueKind]) -> bool {
        self.count(kinds) > 0
    }

    /// Returns whether at least half of the values that are not blank are of these kinds, and some are.
    pub(super) fn mostly(&self, kinds: &[ValueKind]) -> bool {
        self.has(kinds) && self.count(kinds) * 2 >= self.filled()
    }

    /// Returns whether nine in ten values that are not blank are of these kinds, and some are.
    pub(super) fn nearly_all(&self, kinds: &[ValueKind]) -> bool {
        self.has(kinds) && self.count(kinds) * 10 >= self.filled() * 9
    }

    pub(super) fn distinct(&self) -> usize {
        self.values.iter().sorted_distinct().len()
    }

    /// Returns whether nine in ten rows that both columns fill have the same `part` in both.
    pub(super) fn agrees_with(&self, other: &Self, part: impl Fn(&str) -> String) -> bool {
        let both = (0..self.values.len())
            .filter(|&row| self.kinds[row] != ValueKind::Blank && other.kinds[row] != ValueKind::Blank);
        let same: Vec<bool> = both.map(|row| part(&self.values[row]) == part(&other.values[row])).collect();
        !same.is_empty() && same.iter().filter(|&&is_same| is_same).count() * 10 >= same.len() * 9
    }

    /// Returns whether the name holds one of `words`, which have spaces between.
    pub(super) fn is_called(&self, words: &str) -> bool {
        let name = normal(&self.name);
        !name.is_empty() && words.split_whitespace().any(|word| name.contains(word))
    }

    pub(super) fn has_queries(&self) -> bool {
        self.values.iter().any(|value| value.contains('?'))
    }

    /// Returns whether the column holds URLs, some of which are on a search engine or an assistant.
    pub(super) fn has_engines(&self) -> bool {
        self.has(&[ValueKind::Url])
            && self.values.iter().any(|value| VisitSource::at(&url::host(value.as_bytes())).is_some())
    }

    /// Returns whether the column's values alone may give it a field.
    pub(super) fn is_open(&self) -> bool {
        !self.is_ignored && !is_about_others(&self.name)
    }
}

/// Returns the path of a URL or a request, decoded and with no query.
pub(super) fn stem(value: &str) -> String {
    let target = split_request(value.as_bytes()).map_or(value.as_bytes(), |(_, target)| target);
    let stem = url::stem_and_query(url::split(target).1).0;
    percent_encoding::percent_decode(stem).decode_utf8_lossy().into()
}
