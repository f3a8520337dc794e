//! What a report's `requests` are.

use super::wording;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Unit {
    /// The input is a log, or has one in it.
    #[default]
    Requests,
    /// The input is an export in which no URL repeats.
    Urls,
    /// The input is an export in which some do.
    Rows,
    /// The input is an export that is weighted by this column, whatever the column is called.
    Weight(String),
}

impl Unit {
    pub(crate) fn is_log(&self) -> bool {
        *self == Self::Requests
    }

    /// `requests`, `URLs`, `rows`, or the column's name in lower case.
    pub(crate) fn plural(&self) -> String {
        match self {
            Self::Requests => "requests".into(),
            Self::Urls => "URLs".into(),
            Self::Rows => "rows".into(),
            Self::Weight(column) => column.to_lowercase(),
        }
    }

    /// `1 click`, `2 clicks`.
    pub(crate) fn count(&self, value: u64) -> String {
        let noun = match self {
            _ if value != 1 => self.plural(),
            Self::Requests => "request".into(),
            Self::Urls => "URL".into(),
            Self::Rows => "row".into(),
            // The user named the column, so its singular is a guess.
            Self::Weight(column) => column.strip_suffix(['s', 'S']).unwrap_or(column).to_lowercase(),
        };
        format!("{} {noun}", wording::number(value))
    }
}
