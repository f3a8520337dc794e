//! The names of parameters and folders whose meaning is known. They are in `names.toml`.

mod kind;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
pub use kind::FamilyKind;
use serde::Deserialize;

/// No known name has more bytes than this.
const NAME_LIMIT: usize = 24;

type KindsByName = HashMap<Box<[u8]>, FamilyKind>;

#[derive(Default)]
struct KnownNames {
    parameters: KindsByName,
    folders: KindsByName,
    feeds: Vec<String>,
}

static NAMES: LazyLock<KnownNames> = LazyLock::new(|| {
    let mut names = KnownNames::default();
    for (kind, lists) in entries() {
        let entry = |name: &String| (name.as_bytes().into(), kind);
        names.parameters.extend(lists.parameters.iter().map(entry));
        names.folders.extend(lists.folders.iter().map(entry));
        if kind == FamilyKind::Pagination {
            names.parameters.extend(lists.folders.iter().map(entry));
        } else if kind == FamilyKind::Feed {
            names.feeds = lists.folders;
        }
    }
    names
});

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NameLists {
    parameters: Vec<String>,
    folders: Vec<String>,
}

fn entries() -> BTreeMap<FamilyKind, NameLists> {
    toml::from_str(include_str!("names.toml")).expect("a test parses the names")
}

fn look_up(table: &KindsByName, name: &[u8]) -> Option<FamilyKind> {
    let mut buffer = [0; NAME_LIMIT];
    let lower = buffer.get_mut(..name.len())?;
    lower.copy_from_slice(name);
    lower.make_ascii_lowercase();
    table.get(&*lower).copied()
}

pub(crate) fn of_parameter(name: &[u8]) -> Option<FamilyKind> {
    look_up(&NAMES.parameters, name)
}

pub(crate) fn of_folder(name: &[u8]) -> Option<FamilyKind> {
    look_up(&NAMES.folders, name)
}

/// Returns whether a word is one of the few names of a feed's folder. With [`of_folder`] in its place, a replay takes
/// 0.4% more instructions.
#[inline]
pub(crate) fn is_feed(word: &[u8]) -> bool {
    NAMES.feeds.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word))
}

/// Returns whether some other known parameter ends in this name, as `page` does in `age`.
pub(crate) fn is_end_of_a_parameter(name: &[u8]) -> bool {
    NAMES.parameters.keys().any(|known| known.len() > name.len() && known.ends_with(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_found_in_any_case_and_has_one_kind() {
        for (kind, lists) in entries() {
            for name in lists.parameters {
                assert_eq!(of_parameter(name.to_uppercase().as_bytes()), Some(kind), "{name}");
            }
            for name in lists.folders {
                assert_eq!(of_folder(name.to_uppercase().as_bytes()), Some(kind), "{name}");
                assert_eq!(is_feed(name.to_uppercase().as_bytes()), kind == FamilyKind::Feed, "{name}");
            }
        }
    }
}
