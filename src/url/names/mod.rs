//! The names of parameters and folders whose meaning is known. They are in `names.toml`.

mod kind;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
pub use kind::FamilyKind;
use serde::Deserialize;

use crate::base::built_in;

/// No known name has more bytes than this.
const NAME_LIMIT: usize = 24;
const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);

type KindsByName = HashMap<NameKey, FamilyKind>;

/// A short name in any letter case, as a few numbers that are quick to hash and to compare.
#[derive(PartialEq, Eq, Hash)]
struct NameKey(u128, u128);

impl NameKey {
    /// Returns the key of a name of printable ASCII, unless it is too long to be known.
    #[inline(always)]
    fn of(name: &[u8]) -> Option<Self> {
        // This bit makes a letter lower case. Any other sign of a known name then only equals one that is not printable.
        let word = |at: usize| u128::from(u64::from_le_bytes(*name[at..].first_chunk().expect("it fits")) | LOWER_CASE);
        let length = (name.len() as u128) << 64;
        match name.len() {
            0..8 => Some(Self(name.iter().fold(0_u64, |all, &byte| all << 8 | u64::from(byte | 0x20)).into(), length)),
            8..=NAME_LIMIT => Some(Self(word(0) << 64 | word(name.len() / 2 - 4), length | word(name.len() - 8))),
            _ => None,
        }
    }
}

#[derive(Default)]
struct KnownNames {
    parameters: KindsByName,
    folders: KindsByName,
    parameter_names: Vec<String>,
}

static NAMES: LazyLock<KnownNames> = LazyLock::new(|| {
    let mut names = KnownNames::default();
    for (kind, lists) in entries() {
        let entry = |name: &String| (NameKey::of(name.as_bytes()).expect("a test finds each name"), kind);
        names.folders.extend(lists.folders.iter().map(entry));
        let page_folders = if kind == FamilyKind::Pagination { lists.folders } else { Vec::new() };
        for name in lists.parameters.into_iter().chain(page_folders) {
            names.parameters.extend([entry(&name)]);
            names.parameter_names.push(name);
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
    built_in::parse(include_str!("names.toml"))
}

fn look_up(table: &KindsByName, name: &[u8]) -> Option<FamilyKind> {
    table.get(&NameKey::of(name)?).copied()
}

pub(crate) fn of_parameter(name: &[u8]) -> Option<FamilyKind> {
    look_up(&NAMES.parameters, name)
}

pub(crate) fn of_folder(name: &[u8]) -> Option<FamilyKind> {
    look_up(&NAMES.folders, name)
}

/// Returns whether some other known parameter ends in this name, as `page` does in `age`.
pub(crate) fn is_end_of_a_parameter(name: &[u8]) -> bool {
    NAMES.parameter_names.iter().any(|known| known.len() > name.len() && known.as_bytes().ends_with(name))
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
                for at in 0..name.len() {
                    let mut other = name.clone().into_bytes();
                    other[at] = b'~';
                    assert_eq!(of_folder(&other), None, "{name}");
                }
            }
        }
    }
}
