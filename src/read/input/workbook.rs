//! Reads each sheet of an xlsx workbook as a stream of CSV.

use std::io::{self, Read, Seek};

use calamine::{DataRef, Reader, Xlsx};
use zip::ZipArchive;

use super::invalid;
use super::member::{HowFound, Member, OnMember};
use super::pull::pull;

/// The texts that cells share are held in memory, so their unpacked size is limited.
const SHARED_TEXT_LIMIT: u64 = 512 << 20;
/// Excel allows no larger sheet.
const ROW_LIMIT: u32 = 1 << 20;
const COLUMN_LIMIT: u32 = 1 << 14;

pub(super) fn sheets<R: Read + Seek>(name: &str, mut archive: ZipArchive<R>, visit: &mut OnMember) -> io::Result<()> {
    if archive.by_name("xl/sharedStrings.xml").is_ok_and(|texts| texts.size() > SHARED_TEXT_LIMIT) {
        return Err(invalid("the workbook holds more than 512 MiB of text, which is the limit; save the sheet as CSV"));
    }
    let unreadable = |cause| invalid(format!("the workbook cannot be read: {cause}"));
    let mut workbook = Xlsx::new(archive.into_inner()).map_err(unreadable)?;
    for sheet in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&sheet) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            other => other.map_err(unreadable)?,
        };
        let mut at = (0, 0);
        let mut bytes = pull(|out| {
            let Some(cell) = cells.next_cell().map_err(unreadable)? else { return Ok(false) };
            let (row, column) = cell.get_position();
            if (row, column) < at || row >= ROW_LIMIT || column >= COLUMN_LIMIT {
                return Err(invalid(format!("sheet {sheet} has a cell out of order, or past the limits of Excel")));
            }
            let text = cell_text(cell.get_value());
            if !text.is_empty() {
                // Empty rows are kept, so that a line number is a row number.
                out.resize((row - at.0) as usize, b'\n');
                out.resize(out.len() + (column - if row == at.0 { at.1 } else { 0 }) as usize, b',');
                out.extend(format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " ")).bytes());
                at = (row, column);
            }
            Ok(true)
        });
        visit(Member { name: &format!("{name}, sheet {sheet}"), found: HowFound::InWorkbook, bytes: &mut bytes })?;
    }
    Ok(())
}

fn cell_text(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        // With six places, 1.234 cannot be taken for a thousand with a separator.
        DataRef::Float(number) => format!("{number:.6}"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(time) if (0.0..100_000.0).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::DateTime(time) => time.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
