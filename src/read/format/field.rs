//! The fields that robolog reads from a record.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Field {
    /// A whole URL, or path and query. It wins over the next two.
    Url,
    /// A request line, such as `GET /path HTTP/1.1`.
    Request,
    /// A path whose query may be a field of its own.
    Path,
    Query,
    Host,
    Agent,
    Client,
    Forwarded,
    /// A timestamp, or the time of day that goes with `Date`.
    Time,
    Date,
    /// The offset from UTC of a time that has none of its own.
    Zone,
    Status,
    Bytes,
    Method,
    Referrer,
    /// The parts of a referrer that is logged in pieces. A whole referrer wins over them.
    ReferrerScheme,
    ReferrerHost,
    ReferrerPath,
    ReferrerQuery,
    /// The id that several rows share if they are about one request.
    RequestId,
    /// How many requests a row of a log sums up. Its size and its response time are those of all of them.
    GroupSize,
    /// How many requests a sampled request stands for. Its size and its response time are its own.
    SampleInterval,
    /// The response time, in each of four units.
    Seconds,
    Millis,
    Micros,
    Nanos,
    Weight,
    /// What a sitemap says of a page beside its address.
    Links,
    /// What a page of an export earns.
    Clicks,
    /// What it earned in the other period, if the export compares two.
    ComparedClicks,
    /// What a crawl says of a page: whether it is indexable, why not, its two kinds of robots directives, whether those
    /// have a `noindex`, and its canonical link.
    Indexability,
    IndexReason,
    RobotsTag,
    RobotsHeader,
    HasNoindex,
    Canonical,
    /// Who sent the request. Cloudflare writes `eyeball` for a visitor.
    Source,
    /// A flag that is `false` where one server of a CDN passed the request on to another.
    IsFromClient,
    /// Which log the row is part of, where several share a stream.
    Category,
}

const FIELD_COUNT: usize = Field::Category as usize + 1;

impl Field {
    pub(crate) const TARGETS: [Self; 3] = [Self::Url, Self::Request, Self::Path];
    pub(crate) const REFERRER_PARTS: [Self; 4] =
        [Self::ReferrerScheme, Self::ReferrerHost, Self::ReferrerPath, Self::ReferrerQuery];
    /// The fields whose loss changes what a replay finds, although every request is still read.
    pub(crate) const VITAL: [Self; 3] = [Self::Query, Self::Referrer, Self::Agent];

    pub(crate) fn is_target(self) -> bool {
        Self::TARGETS.contains(&self)
    }

    /// Returns whether clients choose its text, so that it may hold anything.
    pub(crate) fn is_free_text(self) -> bool {
        self.is_target() || matches!(self, Self::Query | Self::Agent | Self::Referrer)
    }

    pub(crate) const fn ranked(self, rank: usize) -> RankedField {
        RankedField { field: self, rank }
    }
}

/// The name by which a user chooses each field.
pub(crate) const OPTION_NAMES: [(&str, Field); 23] = [
    ("url", Field::Url),
    ("request", Field::Request),
    ("path", Field::Path),
    ("query", Field::Query),
    ("host", Field::Host),
    ("agent", Field::Agent),
    ("client", Field::Client),
    ("forwarded", Field::Forwarded),
    ("time", Field::Time),
    ("date", Field::Date),
    ("zone", Field::Zone),
    ("status", Field::Status),
    ("bytes", Field::Bytes),
    ("method", Field::Method),
    ("referrer", Field::Referrer),
    ("referrer-scheme", Field::ReferrerScheme),
    ("referrer-host", Field::ReferrerHost),
    ("referrer-path", Field::ReferrerPath),
    ("referrer-query", Field::ReferrerQuery),
    ("seconds", Field::Seconds),
    ("milliseconds", Field::Millis),
    ("microseconds", Field::Micros),
    ("nanoseconds", Field::Nanos),
];

/// A field that a value gives. Of several values for one field, that of the lowest rank wins unless it is blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RankedField {
    pub field: Field,
    /// The rank, of which 0 is left for the user's own choice.
    pub rank: usize,
}

#[derive(Clone)]
pub(super) struct ByField<T>(pub [T; FIELD_COUNT]);

impl<T: Copy> ByField<T> {
    pub(super) fn all(value: T) -> Self {
        Self([value; FIELD_COUNT])
    }
}

impl<T> Index<Field> for ByField<T> {
    type Output = T;

    fn index(&self, field: Field) -> &T {
        &self.0[field as usize]
    }
}

impl<T> IndexMut<Field> for ByField<T> {
    fn index_mut(&mut self, field: Field) -> &mut T {
        &mut self.0[field as usize]
    }
}

#[inline(always)]
pub(super) fn is_blank(value: &[u8]) -> bool {
    matches!(value, b"" | b"-")
}

/// Returns whether a value is blank, or is what a database's export writes for no value.
pub(crate) fn is_blank_or_null(value: &[u8]) -> bool {
    matches!(value, b"" | b"-" | b"null" | b"NULL" | b"(null)")
}
