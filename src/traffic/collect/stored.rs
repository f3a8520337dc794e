//! The rows of a snapshot, back into the table.

use super::Collector;
use crate::scan::Stream;
use crate::traffic::cell::{Cell, Sums};
use crate::traffic::snapshot::{self, Row};

impl Collector<'_> {
    pub(super) fn add_stored(&mut self, stream: &Stream, line: &[u8]) -> Result<(), String> {
        let seen = self.snapshots.entry(stream.id).or_default();
        match snapshot::parse(line, seen, &mut self.facts, &mut self.clock)? {
            Row::Done => {}
            Row::Times(day, times) if self.context.is_in_period(Some(day)) => self.facts.add_times(day, times),
            Row::Times(..) => {}
            Row::Page { host, path, page } => {
                if let Some(host) = *self.hosts.get(host, |host| self.context.host_id(host)) {
                    self.writer.add(host, path, &[], [page].into_iter());
                }
            }
            Row::Requests { host, path, who, outcome, day, sums } => {
                let client = self.stored_clients.get(who, |who| Some(self.context.clients.of(snapshot::client(who)?)));
                let client = client.ok_or("its kind is unknown")?;
                let counted = if snapshot::is_landing(who) { Sums::default() } else { sums };
                if let Some(host) = self.admit(host, (day, self.context.is_in_period(day)), counted) {
                    if snapshot::is_checked(who) {
                        self.facts.add_checked(client, sums.requests);
                    }
                    let cell = Cell { facet: self.facet(client, outcome, day), sums };
                    self.writer.add(host, path, &[cell], std::iter::empty());
                }
            }
        }
        Ok(())
    }
}
