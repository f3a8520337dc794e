//! What the table keeps for a URL: one cell of sums for each client, class of status and day.

use super::{ClientId, HostId, Page, ServedFile};
use crate::base::day::Day;

/// All that is known of one URL.
pub(crate) struct UrlTraffic<'a> {
    pub host: HostId,
    pub path: &'a [u8],
    /// The URL's cells, in no particular order.
    pub cells: &'a [Cell],
    /// Some of the pages that load the URL.
    pub pages: &'a [Page<'a>],
    pub(super) hash: u32,
}

/// One client's requests for one URL, with one class of status, on one day. For `/robots.txt`, they also have one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell {
    pub(super) key: CellKey,
    pub sums: Sums,
}

impl Cell {
    #[inline(always)]
    pub(super) fn new(client: ClientId, status: StatusClass, day: Option<Day>, sums: Sums) -> Self {
        let client = usize::from(client) as u64;
        let day = u64::from(day.map_or(0, Day::number));
        Self { key: CellKey(client << CLIENT_SHIFT | (status as u64) << STATUS_SHIFT | day), sums }
    }

    #[inline(always)]
    pub(crate) fn client(&self) -> ClientId {
        ClientId::from((self.key.0 >> CLIENT_SHIFT) as usize & ClientId::LIMIT)
    }

    /// Keeps a cell of successful requests from adding up with those whose answers have another size.
    #[cold]
    pub(super) fn apart_by_size(self) -> Self {
        if !matches!(self.status(), StatusClass::Ok | StatusClass::Unknown) {
            return self;
        }
        let size = self.sums.bytes.checked_div(self.sums.requests).unwrap_or(0).min(SIZE_LIMIT);
        Self { key: CellKey(self.key.0 | (size + 1) << SIZE_SHIFT), ..self }
    }

    /// Returns the bits that keep the cell apart by its size. They are one more than that size, or 0.
    #[inline]
    pub(super) fn size_bits(&self) -> u64 {
        self.key.0 >> SIZE_SHIFT
    }

    /// Returns what a cell of `/robots.txt` shows of the file, if anything. A 304 shows nothing.
    pub(crate) fn served_file(&self) -> Option<ServedFile> {
        if self.status() == StatusClass::Gone {
            return Some(ServedFile::Missing);
        }
        self.size_bits().checked_sub(1).map(ServedFile::Size)
    }

    #[inline(always)]
    pub(crate) fn status(&self) -> StatusClass {
        let index = (self.key.0 >> STATUS_SHIFT) & 0b111;
        StatusClass::ALL.get(index as usize).copied().unwrap_or(StatusClass::Other)
    }

    /// Returns the day, unless the requests had none or it was not kept.
    #[inline(always)]
    pub(crate) fn day(&self) -> Option<Day> {
        Day::from_number(self.key.0 as u16)
    }
}

/// A cell's client, status and day in one number, which is quick to compare and to store. From the lowest bit up, it
/// has 16 bits of day, 3 of status, 24 of client, and 19 of size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CellKey(pub u64);

const STATUS_SHIFT: u32 = 16;
const CLIENT_SHIFT: u32 = 19;
const SIZE_SHIFT: u32 = 43;
/// The largest size in a key, which exceeds the 500 KiB that crawlers read.
const SIZE_LIMIT: u64 = (1 << 19) - 2;

/// A class of HTTP status. [`Self::of`] lists the codes of each.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum StatusClass {
    Unknown,
    Ok,
    Redirect,
    Gone,
    Failure,
    Other,
}

impl StatusClass {
    /// Every class, indexed by its discriminant.
    pub(super) const ALL: [Self; 6] = [Self::Unknown, Self::Ok, Self::Redirect, Self::Gone, Self::Failure, Self::Other];

    #[inline]
    pub(super) fn of(status: Option<u16>) -> Self {
        match status {
            Some(200..300 | 304) => Self::Ok,
            None => Self::Unknown,
            Some(300..400) => Self::Redirect,
            Some(404 | 410) => Self::Gone,
            Some(429 | 500..600) => Self::Failure,
            Some(_) => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sums {
    pub requests: u64,
    pub bytes: u64,
    /// The response time.
    pub micros: u64,
}

impl Sums {
    /// Traffic whose total reaches this is refused, so that later sums of requests cannot overflow. Landings are in no
    /// total, so sums of them must saturate.
    pub(super) const LIMIT: u64 = 1 << 56;

    #[inline]
    pub(super) fn of_requests(requests: u64) -> Self {
        Self { requests, ..Self::default() }
    }
}

impl std::ops::AddAssign for Sums {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.requests = self.requests.saturating_add(other.requests);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.micros = self.micros.saturating_add(other.micros);
    }
}
