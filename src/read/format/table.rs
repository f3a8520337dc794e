//! The columns of a table, and the rows in it that are not records.

use super::cells::{Cells, trim};
use super::field::{Field, RankedField};
use super::names::{normal, usual_meaning};
use super::skip::Skip;
use crate::url;

/// How spreadsheets and GA4 start a row of totals, in [`normal`] form.
const TOTALS: [&str; 7] = ["total", "totals", "grandtotal", "sum", "summe", "gesamt", "gesamtsumme"];

#[derive(Clone)]
pub(crate) struct TableSchema {
    pub delimiter: u8,
    pub meanings: Vec<Option<RankedField>>,
    pub names: Vec<String>,
}

impl TableSchema {
    /// Returns why a row gives no record, given the reader's own reason.
    pub(super) fn explain(&self, row: &[u8], cells: &mut Cells, skip: Skip) -> Skip {
        let cells: Vec<String> = cells.split(row).map(trim).map(url::text).collect();
        let filled: Vec<&String> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        let [Some(first), Some(last)] = [filled.first(), filled.last()] else { return Skip::NoRequest };
        let is_target = |meaning: &Option<RankedField>| meaning.is_some_and(|meaning| meaning.field.is_target());
        let target = self.meanings.iter().position(is_target).and_then(|column| cells.get(column));
        let target = target.map_or("", String::as_str);

        let is_comment = first.starts_with('#') && first.len() > 1;
        let is_total =
            !target.contains('/') && [first, last].iter().any(|text| TOTALS.contains(&normal(text).as_str()));
        let names_its_column = |(cell, name): (&String, &String)| normal(cell) == normal(name);
        let is_same_header = cells.len() == self.names.len() && cells.iter().zip(&self.names).all(names_its_column);
        let is_name = |cell: &&String| self.names.contains(cell) || usual_meaning(cell).is_some();
        let names_a_url = |cell: &&String| usual_meaning(cell).is_some_and(|meaning| meaning.field.is_target());
        if is_comment || is_total || is_same_header {
            Skip::NoRequest
        } else if filled.len() > 1
            && !filled.iter().any(|cell| cell.contains('/') || cell.starts_with(|letter: char| letter.is_numeric()))
            && (filled.iter().copied().filter(is_name).count() > 1 || filled.iter().any(names_a_url))
        {
            Skip::OtherHeader
        } else if target.is_empty() && !self.meanings.iter().flatten().any(|meaning| meaning.field == Field::Request) {
            Skip::Malformed("its URL cell is empty")
        } else {
            skip
        }
    }
}
