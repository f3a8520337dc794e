//! Makes the files that the page offers: each report as one page or as a zip of all its files, and a snapshot.

use std::io::{self, BufWriter, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::answers::CallDetails;
use super::case::{DraftCase, LookBack};
use super::files::{self, GivenFile};
use crate::base::error::{Error, Result};
use crate::project::Request;
use crate::render::{FollowupFile, ReportFile, SuggestionFile, WeeklyFile};
use crate::replay::ReplayOptions;
use crate::suggest::SuggestOptions;
use crate::traffic::{Dates, Traffic};

/// One file of a report: its name, and the function that writes it.
type ReportPart<'r> = (&'static str, Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'r>);

/// Lists the files of one kind of report.
macro_rules! parts_of {
    ($files:ident, $report:expr) => {{
        let report = $report;
        let part = |&file: &$files| -> ReportPart { (file.name(), Box::new(move |out| file.write(report, out))) };
        $files::ALL.iter().map(part).collect::<Vec<_>>()
    }};
}

impl DraftCase {
    /// Returns a file with a name such as `report.html` or `diagnosis.zip`.
    pub(super) fn download(&self, name: &str, details: &CallDetails) -> Result<Vec<u8>> {
        let is_zip = name.ends_with(".zip");
        let written = match name.split('.').next() {
            Some("diagnosis") => {
                let options = SuggestOptions {
                    max_urls: is_zip.then_some(SuggestOptions::SPREADSHEET_ROWS),
                    ..SuggestOptions::default()
                };
                let suggestions = self.diagnosis(&options)?;
                pack(parts_of!(SuggestionFile, &suggestions), is_zip)
            }
            Some("report") if self.live().is_none() && !self.has_a_change() => {
                return Err(Error::options("The draft is empty, so there is nothing to report on yet"));
            }
            Some("report") => {
                let report = self.run(&ReplayOptions::default())?;
                let mut parts = parts_of!(ReportFile, &report);
                parts.push(("robots.txt", Box::new(|out| out.write_all(self.draft().bytes()))));
                pack(parts, is_zip)
            }
            Some("followup") => match self.look_back(details.subject, details.shipped()?)? {
                LookBack::Week(week) => pack(parts_of!(WeeklyFile, &*week), is_zip),
                LookBack::Deploy(followup) => pack(parts_of!(FollowupFile, &*followup), is_zip),
            },
            _ => return Err(Error::options(format!("the workbench has no download `{name}`"))),
        };
        written.map_err(|cause| Error::io(name, cause))
    }
}

/// Returns a zip of all the files of a report, or else only its page.
fn pack(parts: Vec<ReportPart>, is_zip: bool) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if !is_zip {
        parts.iter().filter(|(name, _)| name.ends_with(".html")).try_for_each(|(_, write)| write(&mut bytes))?;
        return Ok(bytes);
    }
    let mut archive = ZipWriter::new(Cursor::new(&mut bytes));
    for (name, write) in parts {
        archive.start_file(name, SimpleFileOptions::default())?;
        let mut out = BufWriter::new(&mut archive);
        write(&mut out)?;
        out.flush()?;
    }
    archive.finish()?;
    Ok(bytes)
}

/// Returns a snapshot of some traffic. That needs the day of every request, which the page's jobs do not keep, so the
/// files are read again.
pub(super) fn snapshot(traffic: Vec<GivenFile>, mut request: Request) -> Result<Vec<u8>> {
    if traffic.is_empty() {
        return Err(Error::options("There is no traffic to make a snapshot of. Add a log first"));
    }
    request.reading.dates = Dates::All;
    let mut bytes = Vec::new();
    Traffic::read(&files::inputs(traffic)?, &request.catalogue, &request.reading)?
        .write_snapshot("the snapshot", &mut bytes)?;
    Ok(bytes)
}
