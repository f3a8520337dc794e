//! Writes a snapshot. Its rows are sorted, which makes it small, and the same on any machine and any budget.

use std::io::Write;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::members::{ParallelGzip, QUICK, THOROUGH};
use super::notes::written_times;
use super::ranges::{self, UrlRange};
use super::rows::{ColumnTexts, RowWriter};
use super::{COLUMNS, EndRow, VERSION};
use crate::base::error::{Error, Result};
use crate::base::ordered::make_in_order;
use crate::read::format::SNAPSHOT_MARK;
use crate::traffic::{Dates, Traffic};

/// Up to this many requests, thorough compression takes under a tenth of a second, and the file may well go into a
/// repository.
const FEW_REQUESTS: u64 = 100_000;

impl Traffic {
    /// Writes the traffic as a snapshot, which can be read again like any log. `name` is used in errors.
    ///
    /// A URL that no crawler found by following links, and that no export lists, is masked: its query values, and any
    /// e-mail address or token in its path, become `*`.
    ///
    /// The traffic must be whole, and must have been read with [`Dates::All`]. To stop the writing, make `out` fail.
    pub fn write_snapshot(&self, name: &str, mut out: impl Write) -> Result<()> {
        self.write_rows(name, &mut out, true)
    }

    /// Writes a snapshot in which no URL is masked. The file then holds visitors' secrets, as a log does.
    pub fn write_unmasked_snapshot(&self, name: &str, mut out: impl Write) -> Result<()> {
        self.write_rows(name, &mut out, false)
    }

    fn write_rows(&self, name: &str, out: &mut dyn Write, masks: bool) -> Result<()> {
        if let Some(damage) = self.damage().first() {
            return Err(Error::options(format!("{damage}. No snapshot is made of part of the traffic")));
        }
        if self.dates != Dates::All && !self.metadata.days.is_empty() {
            return Err(Error::options("a snapshot needs traffic that was read with `Dates::All`"));
        }
        let failed = |cause| Error::io(name, cause);
        let level = if self.metadata.total.requests <= FEW_REQUESTS { THOROUGH } else { QUICK };
        let mut out = ParallelGzip::new(out, level);
        let mut head = format!("{COLUMNS}{SNAPSHOT_MARK}{VERSION}\n");
        for (day, times) in &self.metadata.days {
            head += &format!("\t\tperiod\t\t\t{day}\t\t\t\t{}\n", written_times(*times));
        }
        out.add(&[head.into()]).map_err(failed)?;

        let texts = ColumnTexts::new(self);
        let spill = self.new_spill();
        let (ranges, masked) = ranges::partition(self, &texts, &spill, masks)?;
        let public_pages = masked.as_ref().filter(|masked| masked.changes_pages).map(|masked| &masked.public_pages);
        let rows = AtomicU64::new(self.metadata.days.len() as u64);
        let write_range = |range: &UrlRange, text: &mut Vec<u8>| {
            let mut writer = RowWriter::new(&texts, public_pages);
            range.for_each(&texts, &spill, |url| writer.write(url, text))?;
            rows.fetch_add(writer.rows, Relaxed);
            Ok(())
        };
        make_in_order(&ranges, write_range, |parts| out.add(parts).map_err(failed))?;

        let end = EndRow::new(rows.into_inner(), self, masked.is_some_and(|masked| masked.has_lost_text));
        let end = serde_json::to_string(&end).map_err(|cause| failed(cause.into()))?;
        out.add(&[format!("\t\tend\t\t\t\t\t\t\t{end}\n").into()]).map_err(failed)?;
        out.finish().map_err(failed)
    }
}
