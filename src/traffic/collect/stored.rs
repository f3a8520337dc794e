//! The rows of a snapshot, back into the table.

use super::Collector;
use super::today::Date;
use crate::scan::Stream;
use crate::traffic::Sums;
use crate::traffic::snapshot::{self, Requests, Row};

impl Collector<'_> {
    pub(super) fn add_stored(&mut self, stream: &Stream, line: &[u8]) -> Result<(), String> {
        let row = snapshot::parse(line, &mut self.clock)?;
        self.snapshots.entry(stream.id).or_default().count(&row);
        match row {
            Row::Blank | Row::Header => {}
            Row::End(end) => self.metadata.merge(end.into_metadata()),
            Row::Period { day, times } => {
                if self.context.options.is_in_period(Some(day)) {
                    self.metadata.add_times(day, times);
                }
            }
            Row::Page { host, path, page } => {
                if let Some(host) = self.host(host) {
                    self.writer.add(host, path, &[], [page].into_iter());
                }
            }
            Row::Requests(requests) => self.add_stored_requests(&requests)?,
        }
        Ok(())
    }

    fn add_stored_requests(&mut self, row: &Requests) -> Result<(), &'static str> {
        let client = self.stored_clients.get(row.who, |who| Some(self.context.clients.id_of(snapshot::client(who)?)));
        let client = client.ok_or("its kind is unknown")?;
        // A landing is also in a person's row, and must not be in the total twice.
        let counted = if snapshot::is_landing(row.who) { Sums::default() } else { row.sums };
        let date = Date::new(row.day, self.context.options);
        let Some(host) = self.admit(row.host, date, counted) else { return Ok(()) };
        if snapshot::is_checked(row.who) {
            self.metadata.add_checked(client, row.sums.requests);
        }
        let cell = self.cell(client, row.status, row.day, row.sums);
        self.writer.add(host, row.path, &[cell], std::iter::empty());
        Ok(())
    }
}
