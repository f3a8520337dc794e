//! Joins a replay to the CSV file of single verdicts, which is too long to be part of a report.

use std::io::Write;

use super::{push_verdict, verdicts_header};
use crate::base::error::{Error, Result};
use crate::base::ordered::make_in_order;
use crate::crawler::Catalogue;
use crate::project::{Plan, Site};
use crate::replay::{ReplayOptions, Verdicts};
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
    mut out: impl Write,
) -> Result<()> {
    let Some(journal) = traffic.journal() else {
        return Err(Error::options("single verdicts need traffic that was read with `keep_order`"));
    };
    let plan = Plan::new(traffic, sites, catalogue, options)?;
    let verdicts = Verdicts::new(&plan, journal)?;
    let failed = |cause| Error::io(name, cause);
    out.write_all(&verdicts_header()).map_err(failed)?;
    make_in_order(
        &journal.parts,
        |part, text| verdicts.for_each(part, |row| push_verdict(row, text)),
        |texts| texts.iter().try_for_each(|text| out.write_all(text)).map_err(failed),
    )?;
    out.flush().map_err(failed)
}
