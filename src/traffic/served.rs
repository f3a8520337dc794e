//! Notes which file `/robots.txt` gave at which time of day, which the table's cells are too coarse to hold.

use foldhash::HashMap;

use super::HostId;
use super::metadata::TimeSpan;
use crate::base::day::Day;

/// What one answer for `/robots.txt` shows of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ServedFile {
    /// The answer was 404 or 410.
    Missing,
    /// The file was sent, and the log gives this size for the answer. That may be compressed, and may count headers.
    Size(u64),
}

impl ServedFile {
    pub(crate) fn size(self) -> Option<u64> {
        if let Self::Size(size) = self { Some(size) } else { None }
    }
}

/// The first and the last time at which anyone got each answer, by host and day. Old snapshots have none.
#[derive(Default)]
pub(crate) struct ServedTimes(HashMap<(HostId, Day, ServedFile), TimeSpan>);

impl ServedTimes {
    pub(super) fn add(&mut self, host: HostId, day: Day, file: ServedFile, times: TimeSpan) {
        self.0.entry((host, day, file)).or_insert(times).include(times);
    }

    pub(super) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|((host, day, file), times)| self.add(host, day, file, times));
    }

    pub(crate) fn get(&self, host: HostId, day: Day, file: ServedFile) -> Option<TimeSpan> {
        self.0.get(&(host, day, file)).copied()
    }
}
