//! Writes a snapshot. Its rows are sorted, which makes it small, and the same on any machine and any budget.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::members::{Effort, Members};
use super::ranges::{self, Range};
use super::rows::{Names, RowWriter};
use super::{COLUMNS, End, VERSION};
use crate::error::{Error, Result};
use crate::format::SNAPSHOT_MARK;
use crate::ordered::make_in_order;
use crate::traffic::{Dates, Traffic};

/// Up to here, thorough compression takes under a tenth of a second, and the file may well go into a repository.
const FEW_REQUESTS: u64 = 100_000;

impl Traffic {
    /// Writes the traffic as a snapshot, which can be read again like any log. `name` is used in errors.
    ///
    /// The traffic must be whole, and must have been read with [`Dates::All`]. To stop the writing, make `out` fail.
    pub fn write_snapshot(&self, name: &str, out: impl Write) -> Result<()> {
        if let Some(damage) = self.damage().first() {
            return Err(Error::Options(format!("{damage}. No snapshot is made of part of the traffic")));
        }
        if self.dates != Dates::All && !self.metadata.days.is_empty() {
            return Err(Error::Options("a snapshot needs traffic that was read with `Dates::All`".into()));
        }
        let failed = |cause| Error::io(name, cause);
        let effort = if self.metadata.total.requests <= FEW_REQUESTS { Effort::Thorough } else { Effort::Quick };
        let mut out = Members::new(out, effort);
        let mut head = format!("{COLUMNS}{SNAPSHOT_MARK}{VERSION}\n");
        for (day, times) in &self.metadata.days {
            let first = jiff::Timestamp::from_second(times.first).unwrap_or_default();
            let last = jiff::Timestamp::from_second(times.last).unwrap_or_default();
            head += &format!("\t\tperiod\t\t\t{day}\t\t\t\t{first}/{last}\n");
        }
        out.add(&[head.into()]).map_err(failed)?;

        let names = Names::new(self);
        let spill = self.new_spill();
        let rows = AtomicU64::new(self.metadata.days.len() as u64);
        let write_range = |range: &Range, text: &mut Vec<u8>| {
            let mut writer = RowWriter::new(&names);
            range.for_each(&names, &spill, |url| writer.write(url, text))?;
            rows.fetch_add(writer.rows, Relaxed);
            Ok(())
        };
        make_in_order(&ranges::deal(self, &names, &spill)?, write_range, |texts| out.add(texts).map_err(failed))?;

        let end = End::new(rows.into_inner(), self);
        let end = serde_json::to_string(&end).map_err(|cause| failed(cause.into()))?;
        out.add(&[format!("\t\tend\t\t\t\t\t\t\t{end}\n").into()]).map_err(failed)?;
        out.finish().map_err(failed)
    }
}
