//! Finds the other meaning of a path that a tool has written ambiguously.

use super::{known_extension, stem_and_query};

/// A way in which a tool changes paths, so that what it writes has two meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Ambiguity {
    /// IIS logs a space as `+`.
    PlusForSpace,
    /// GA4 can drop the final slash.
    DroppedSlash,
}

impl Ambiguity {
    /// Returns what a path may have been before the tool changed it.
    pub(crate) fn other_meaning(self, path: &[u8]) -> Vec<u8> {
        match self {
            Self::DroppedSlash => with_final_slash(path),
            Self::PlusForSpace => {
                let (stem, rest) = path.split_at(stem_and_query(path).0.len());
                [&stem.split(|&byte| byte == b'+').collect::<Vec<_>>().join(&b"%20"[..]), rest].concat()
            }
        }
    }
}

pub(crate) fn has_plus_in_stem(path: &[u8]) -> bool {
    stem_and_query(path).0.contains(&b'+')
}

/// Returns whether a path could have had a final slash, which the name of a file does not.
pub(crate) fn may_lack_final_slash(path: &[u8]) -> bool {
    let stem = stem_and_query(path).0;
    !stem.ends_with(b"/") && known_extension(stem).is_empty()
}

/// Returns a path without the slash that ends its stem, or `None` if it has none or is the root.
pub(crate) fn without_final_slash(path: &[u8]) -> Option<Vec<u8>> {
    let (stem, rest) = path.split_at(stem_and_query(path).0.len());
    Some([stem.strip_suffix(b"/").filter(|stem| !stem.is_empty())?, rest].concat())
}

pub(crate) fn with_final_slash(path: &[u8]) -> Vec<u8> {
    let (stem, rest) = path.split_at(stem_and_query(path).0.len());
    [stem, b"/", rest].concat()
}
