//! The parts of the workbench's page, as HTML, from the templates of the report.

mod diagnosis;
mod figures;
mod fixes;
mod inputs;
mod offers;
mod policies;
mod urls;

pub(crate) use diagnosis::Diagnosis;
pub(crate) use figures::{DraftFigures, line_panel};
pub(crate) use inputs::{progress, sources, taken_for};
pub(crate) use offers::offers;
pub(crate) use policies::policies;
pub(crate) use urls::{found, test_cautions, tested, tested_list};

pub(crate) use super::followup::body as deploy;
use super::html;
pub(crate) use super::weekly::body as week;
pub(crate) use super::{SCRIPT, STYLE};

/// A byte that is not UTF-8 shows in the editor as this number plus the byte, which is in the last private plane of Unicode.
pub(crate) const STAND_INS: u32 = 0x10_FE00;

/// Returns a file's bytes as the editor's text. A byte order mark is dropped, as one could not see it and might type before it.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(STAND_INS + u32::from(byte))));
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}
