//! The W3C extended format of IIS and CloudFront, whose columns a `#Fields:` line names.

use super::field::{self, Field, Fields};
use super::hints::Hints;
use super::record::{Dialect, Skip};
use super::words::Words;

pub(super) const MARK: &[u8] = b"#Fields:";

/// The columns that are in force.
#[derive(Default)]
pub(super) struct Columns {
    fields: Vec<Option<Field>>,
    pub dialect: Dialect,
}

impl Columns {
    /// From what follows [`MARK`].
    pub(super) fn new(header: &[u8], hints: &Hints) -> Self {
        let names: Vec<String> = crate::url::text(header).split_whitespace().map(String::from).collect();
        let meanings: Vec<_> = names.iter().map(|name| hints.meaning(name, field::usual_meaning(name))).collect();
        Self { fields: field::assign(&meanings), dialect: Dialect::of_names(&names) }
    }

    pub(super) fn parse<'a>(&self, line: &'a [u8], fields: &mut Fields<'a>) -> Result<(), Skip> {
        if self.fields.is_empty() {
            return Err(Skip::Malformed("no #Fields line stands before it"));
        }
        let tabbed = memchr::memchr(b'\t', line).is_some();
        let mut words = Words::new(line);
        for column in &self.fields {
            let value = match words.rest {
                [] => return Err(Skip::Malformed("it has fewer values than #Fields names")),
                [b'"', ..] if !tabbed => words.quoted().ok_or(Skip::Malformed("a quote is not closed"))?,
                rest => {
                    let end = memchr::memchr(if tabbed { b'\t' } else { b' ' }, rest).unwrap_or(rest.len());
                    words.rest = rest.get(end + 1..).unwrap_or_default();
                    &rest[..end]
                }
            };
            if let Some(field) = *column {
                fields[field] = value;
            }
        }
        // A space inside a value would shift every column after it.
        if tabbed || words.rest.is_empty() {
            Ok(())
        } else {
            Err(Skip::Malformed("it has more values than #Fields names"))
        }
    }
}

/// What follows the last [`MARK`] in some lines.
pub(super) fn last_header(lines: &[u8]) -> Option<&[u8]> {
    let starts_line = |&at: &usize| at == 0 || lines[at - 1] == b'\n' || lines[..at].ends_with(b"\xef\xbb\xbf");
    let start = memchr::memmem::find_iter(lines, MARK).filter(starts_line).last()? + MARK.len();
    lines[start..].split(|&byte| byte == b'\n').next()
}
