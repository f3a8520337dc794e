//! Joins a replay to the CSV file of single verdicts, which is too long to be part of a report.

use std::io::Write;

use crate::crawler::Catalogue;
use crate::error::{Error, Result};
use crate::render::VerdictWriter;
use crate::replay::{Plan, ReplayOptions, Site, for_each_verdict};
use crate::traffic::Traffic;

/// Writes a CSV file with one row for each replayed request, in the order of the input. `name` is used in errors.
///
/// The traffic must have been read with [`keep_order`](crate::ReadOptions::keep_order).
pub fn write_verdicts(
    traffic: &Traffic,
    sites: &[Site],
    catalogue: &Catalogue,
    options: &ReplayOptions,
    name: &str,
    out: impl Write,
) -> Result<()> {
    let failed = |cause| Error::io(name, cause);
    let plan = Plan::new(traffic, sites, catalogue, options)?;
    let mut writer = VerdictWriter::new(out).map_err(failed)?;
    for_each_verdict(&plan, |row| writer.write(row).map_err(failed))?;
    writer.finish().map_err(failed)
}
