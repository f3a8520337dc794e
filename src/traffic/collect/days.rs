//! Keeps apart the days that each source covers, so that a log of other hosts alone does not lengthen the period.
//!
//! A log that has any request for the wanted host covers all its days, as a day with no request for that host is a zero.

use std::collections::BTreeMap;

use crate::base::day::Day;
use crate::read::format::RecordKind;
use crate::read::scan::{SourceId, Stream};
use crate::traffic::Metadata;
use crate::traffic::metadata::TimeSpan;

#[derive(Default)]
pub(in crate::traffic) struct DaysBySource {
    sources: BTreeMap<SourceId, SourceDays>,
    /// The source of the current chunk, and the number of requests that had been let in before that chunk.
    current: (SourceId, u64),
}

#[derive(Default)]
struct SourceDays {
    days: Vec<(Day, TimeSpan)>,
    /// Whether the filters have let in any of the source's requests.
    is_wanted: bool,
}

fn admitted(metadata: &Metadata) -> u64 {
    metadata.total.requests.saturating_sub(metadata.filtered)
}

impl DaysBySource {
    pub(super) fn start_chunk(&mut self, stream: &Stream, metadata: &Metadata) {
        self.current = (stream.id, admitted(metadata));
        // The rows of an export are counted only after reading.
        self.sources.entry(stream.id).or_default().is_wanted |= stream.format.content == RecordKind::Urls;
    }

    /// Takes the days of the current chunk out of a worker's metadata.
    pub(super) fn end_chunk(&mut self, metadata: &mut Metadata) {
        let (source, admitted_before) = self.current;
        let own = self.sources.entry(source).or_default();
        own.is_wanted |= admitted(metadata) > admitted_before;
        while let Some((day, times)) = metadata.days.pop_first() {
            match own.days.binary_search_by_key(&day, |&(known, _)| known) {
                Ok(index) => own.days[index].1.include(times),
                Err(index) => own.days.insert(index, (day, times)),
            }
        }
    }

    pub(in crate::traffic) fn merge(&mut self, other: Self) {
        for (source, more) in other.sources {
            let own = self.sources.entry(source).or_default();
            own.days.extend(more.days);
            own.is_wanted |= more.is_wanted;
        }
    }

    /// Adds the days to the metadata of the whole run. If a host was chosen, only the sources that have it count.
    pub(in crate::traffic) fn settle(self, has_chosen_host: bool, metadata: &mut Metadata) {
        let counted = self.sources.into_values().filter(|source| source.is_wanted || !has_chosen_host);
        counted.flat_map(|source| source.days).for_each(|(day, times)| metadata.add_times(day, times));
    }
}
