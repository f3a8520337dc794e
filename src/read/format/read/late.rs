//! Notices when a column that the sample could not judge turns out to hold something that matters.

use memchr::memmem;

use super::batch::RowId;
use crate::base::sort::StableSort;
use crate::read::format::Field;
use crate::read::format::layout::BROWSER;

/// The first value of a field that came from a column which the sample had no value for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LateValue {
    pub field: Field,
    pub line: u64,
    /// The column's name or number, or the key.
    pub column: String,
}

#[derive(Default)]
pub(super) struct LateValues {
    /// The number of the current batch's first line.
    pub first_line: u64,
    pub found: Vec<LateValue>,
}

impl LateValues {
    /// Notes a value of a watched column, if it looks like a vital field.
    pub(super) fn look_at(&mut self, row: RowId, column: &str, value: &[u8]) {
        if let Some(field) = resembled_field(value.trim_ascii()) {
            self.note(row, column, field);
        }
    }

    pub(super) fn note(&mut self, row: RowId, column: &str, field: Field) {
        let line = self.first_line + row.0 as u64;
        if !self.found.iter().any(|known| known.field == field && known.line < line) {
            keep_the_first(&mut self.found, [LateValue { field, line, column: column.into() }]);
        }
    }
}

/// Adds some values to a list, and keeps the earliest for each field.
pub(super) fn keep_the_first(known: &mut Vec<LateValue>, more: impl IntoIterator<Item = LateValue>) {
    known.extend(more);
    known.stable_sort();
    known.dedup_by_key(|value| value.field);
}

/// Returns the field that a value looks like. The value's escapes are still in it.
fn resembled_field(value: &[u8]) -> Option<Field> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.%[]".contains(byte);
    let (name, rest) = value.split_at(value.iter().take_while(is_in_name).count());
    match (name, rest) {
        (_, []) => None,
        (b"http" | b"https", [b':', b'/' | b'\\', ..]) => Some(Field::Referrer),
        ([_, ..], [b'/', ..] | [b'\\', b'/', ..]) => {
            let is_bot = memmem::find(&name.to_ascii_lowercase(), b"bot").is_some() && !name.contains(&b'.');
            (is_bot || BROWSER.strip_suffix(b"/") == Some(name)).then_some(Field::Agent)
        }
        // Base64 ends in `=` too, and cookies have spaces between them.
        ([], [b'?', _, ..]) | ([_, ..], [b'=', _, ..]) if rest != b"==" && !rest.contains(&b' ') => Some(Field::Query),
        _ => None,
    }
}
