//! What the table keeps for a URL: sums, each under a facet of client, outcome and day.

use std::hash::Hash;
use std::sync::Mutex;

use foldhash::HashMap;

use crate::day::Day;
use crate::scan::SourceId;

/// Who made some requests. Nothing here depends on a robots.txt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Client {
    Person,
    /// A crawler of the catalogue, or another bot by its product token.
    Bot(String, Check),
    /// Visits from the search engine of this crawler. They are also counted as a person's requests.
    Landing(String),
    /// Requests in a log that has no user agents.
    Unattributed,
    /// Rows of a URL export.
    Listed,
    /// Requests with no user agent, while it is not yet known whether their log has any.
    Blank(SourceId),
}

/// What a crawler's address said about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Check {
    Unchecked,
    Verified,
    Failed,
}

/// The classes of HTTP status that a review tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Unknown,
    /// 2xx and 304.
    Ok,
    Redirect,
    /// 404 and 410.
    Gone,
    /// 5xx and 429.
    Failure,
    Other,
}

impl Outcome {
    pub(crate) const ALL: [Self; 6] = [Self::Unknown, Self::Ok, Self::Redirect, Self::Gone, Self::Failure, Self::Other];

    #[inline]
    pub(super) fn of(status: Option<u16>) -> Self {
        match status {
            None => Self::Unknown,
            Some(200..300 | 304) => Self::Ok,
            Some(300..400) => Self::Redirect,
            Some(404 | 410) => Self::Gone,
            Some(429 | 500..600) => Self::Failure,
            Some(_) => Self::Other,
        }
    }
}

/// A client's id, a class from 0 to 7 (in traffic, the [`Outcome`]) and a day, in one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Facet(pub(super) u64);

impl Facet {
    #[inline]
    pub(crate) fn new(client: u32, class: u8, day: Option<Day>) -> Self {
        Self(u64::from(client) << 19 | u64::from(class & 7) << 16 | u64::from(day.map_or(0, Day::number)))
    }

    #[inline]
    pub(crate) fn client(self) -> usize {
        (self.0 >> 19) as usize
    }

    #[inline]
    pub(crate) fn class(self) -> u8 {
        (self.0 >> 16) as u8 & 7
    }

    #[inline]
    pub(crate) fn outcome(self) -> Outcome {
        Outcome::ALL.get(usize::from(self.class())).copied().unwrap_or(Outcome::Other)
    }

    #[inline]
    pub(crate) fn day(self) -> Option<Day> {
        Day::from_number(self.0 as u16)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sums {
    pub requests: u64,
    pub bytes: u64,
    /// Response time.
    pub micros: u64,
}

impl Sums {
    #[inline]
    pub(crate) fn of_requests(requests: u64) -> Self {
        Self { requests, ..Self::default() }
    }
}

impl std::ops::AddAssign for Sums {
    /// It saturates, and a run whose total did is refused, so that later sums cannot overflow.
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.requests = self.requests.saturating_add(other.requests);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.micros = self.micros.saturating_add(other.micros);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell {
    pub facet: Facet,
    pub sums: Sums,
}

/// Gives each distinct value a small id. Workers cache the ids, so the lock is taken once for each new value.
/// Ids depend on timing: whatever is shown is sorted by value.
pub(super) struct Ids<T>(Mutex<(HashMap<T, u32>, Vec<T>)>);

impl<T: Clone + Eq + Hash> Ids<T> {
    /// `first` gets the id 0.
    pub(super) fn new(first: T) -> Self {
        let ids = Self(Mutex::default());
        ids.of(first);
        ids
    }

    pub(super) fn of(&self, value: T) -> u32 {
        let (ids, values) = &mut *self.0.lock().expect("no holder panics");
        *ids.entry(value).or_insert_with_key(|value| {
            values.push(value.clone());
            values.len() as u32 - 1
        })
    }

    pub(super) fn into_values(self) -> Vec<T> {
        self.0.into_inner().expect("no holder panics").1
    }
}
