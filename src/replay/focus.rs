//! Describes the paths that typing in one pattern can affect, whatever its next few letters turn out to be.

use super::variants;
use crate::traffic::UrlTraffic;

/// A focus in the middle of a path has at most this many bytes. More would change with each key.
const PART_LENGTH: usize = 3;

/// Some paths, which include all that a pattern or any of its near misses matches. Its text is in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Focus {
    /// The paths that start with this text, at once or after a language folder.
    Start(Vec<u8>),
    /// The paths that hold these letters or digits.
    Part(Vec<u8>),
}

impl Focus {
    /// Returns the focus of an encoded pattern, unless the pattern is too wide to have one.
    pub(super) fn of(pattern: &str) -> Option<Self> {
        let pattern = pattern.to_ascii_lowercase();
        // An `Allow` for such a page opens its folder too.
        if pattern.contains("index.htm") {
            return None;
        }
        let start = pattern.split(['*', '?', '$']).next().unwrap_or_default();
        let folder = start.rsplit_once('/').map_or("", |(folder, _)| folder);
        match start.as_bytes() {
            [b'/', b'/', ..] => None,
            [b'/', second, ..] if folder.is_empty() => Some(Self::Start(vec![b'/', *second])),
            [b'/', _, ..] => Some(Self::Start(folder.into())),
            _ => {
                let word = pattern.split(|sign: char| !sign.is_ascii_alphanumeric()).find(|word| !word.is_empty())?;
                Some(Self::Part(word.bytes().take(PART_LENGTH).collect()))
            }
        }
    }

    /// Returns whether a URL is within the focus, or a page that loads it is. `lower` is a reused buffer.
    #[inline]
    pub(super) fn concerns(&self, url: &UrlTraffic, lower: &mut Vec<u8>) -> bool {
        self.holds(url.path, lower) || url.pages.iter().any(|page| self.holds(page.authority_and_path().1, lower))
    }

    #[inline]
    fn holds(&self, path: &[u8], lower: &mut Vec<u8>) -> bool {
        let mut lower_path = || {
            path.clone_into(lower);
            lower.make_ascii_lowercase();
        };
        match self {
            Self::Start(start) => {
                let starts = |path: &[u8]| path.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
                starts(path)
                    || (variants::may_have_a_language(path) && {
                        lower_path();
                        variants::after_language(lower).is_some_and(starts)
                    })
            }
            Self::Part(part) => {
                lower_path();
                memchr::memchr_iter(part[0], lower).any(|at| lower[at..].starts_with(part))
            }
        }
    }
}
