//! Why a line gives no record.

#[derive(Clone, Copy)]
pub(crate) enum Skip {
    /// The line is blank, a header or a comment.
    NoRequest,
    /// The line is a server's own request, or its copy of a visitor's.
    Internal,
    /// The line is the header of a table with other columns than those above it.
    OtherHeader,
    /// The line is in the format, and what the client sent names no URL.
    NoUrl,
    /// A URL of an export is not UTF-8, so its percent-encoding would be a guess.
    NotUtf8,
    Malformed(&'static str),
}

impl Skip {
    pub(crate) const OTHER_PAGES: &str = "it sums up pages that the table does not name";

    /// Returns why a row is skipped that has this text in place of a URL.
    #[cold]
    pub(super) fn of_no_url(text: &[u8]) -> Self {
        match text {
            // Google Analytics has these for the sessions with no page, and for the pages beyond its limit of rows.
            b"(not set)" => Self::NoRequest,
            b"(other)" => Self::Malformed(Self::OTHER_PAGES),
            _ => Self::Malformed("it is no URL, nor a path that starts with /"),
        }
    }

    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::NoRequest => "it holds no request",
            Self::Internal => "it is not a visitor's request",
            Self::OtherHeader => "it is the header of another table",
            Self::NoUrl => "the request names no URL",
            Self::NotUtf8 => "it is not valid UTF-8",
            Self::Malformed(reason) => reason,
        }
    }
}
