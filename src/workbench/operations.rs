//! What the page can ask about a draft. Most answers are parts of the page, as HTML.

use std::io::{self, BufWriter, Cursor, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::json;
use crate::base::error::{Error, Result};
use crate::lint::{fix, lint};
use crate::project::{Job, Needs, Request};
use crate::render::workbench::{self as parts, DraftFigures};
use crate::render::{self, ReportFile, TextStyle};
use crate::replay::{Query, ReplayOptions};
use crate::report::Report;
use crate::rules::matcher::explain;
use crate::rules::robots::Robots;
use crate::suggest::SuggestOptions;
use crate::traffic::Traffic;

/// Returns what the traffic must be read with for every job of the page.
pub(super) fn needs(request: &Request) -> Needs {
    ReplayOptions::default().needs(request).and(SuggestOptions::default().needs(request))
}

/// A draft, with all that it is judged by at one revision of the session.
pub(super) struct DraftCase {
    pub revision: u64,
    /// The request, whose one draft is the page's.
    pub request: Request,
    /// The traffic, once every file has been read.
    pub traffic: Option<Arc<Traffic>>,
}

/// What a call can ask about, beside the draft.
#[derive(Deserialize)]
pub(super) struct CallDetails {
    line: Option<u32>,
    /// A URL to test, or the text to search for.
    #[serde(default)]
    url: String,
    agent: Option<String>,
}

/// The report of the draft that is on the page. Its lock lets one replay run at a time, so that a typist who is faster
/// than the replays leaves no pile of them.
#[derive(Default)]
pub(super) struct LatestReport(Mutex<Option<JudgedDraft>>);

struct JudgedDraft {
    revision: u64,
    bytes: Vec<u8>,
    report: Arc<Report>,
}

#[derive(Serialize)]
struct TidiedDraft {
    text: String,
    summary: String,
}

impl DraftCase {
    pub(super) fn answer(&self, call: &str, details: CallDetails, latest: &LatestReport) -> Result<Vec<u8>> {
        let CallDetails { line, url, agent } = details;
        let draft = self.draft();
        let has_traffic = self.traffic.is_some();
        Ok(match call {
            "figures" if has_traffic => json(&DraftFigures::new(&*self.report(latest)?, draft)),
            "figures" => json(&self.figures_without_traffic(latest)?),
            "line" => match line.filter(|_| has_traffic) {
                Some(line) => json(&parts::line_panel(&*self.report(latest)?, draft, line)),
                None => json(&""),
            },
            "suggestions" => {
                let options = SuggestOptions { family_drafts: true, ..SuggestOptions::default() };
                json(&parts::offers(&self.run(&options)?, draft))
            }
            "search" => {
                let found = self.run(&Query { text: url, line, ..Query::default() })?;
                json(&parts::found(&found, &*self.report(latest)?, line))
            }
            "test" => json(&self.test(url.trim(), agent.as_deref())),
            "tidy" => json(&self.tidy()),
            "download/report.html" => self.download(|report, out| ReportFile::Html.write(report, out))?,
            "download/report.zip" => self.download(|report, out| write_archive(report, draft, out))?,
            _ => return Err(Error::options(format!("the workbench has no call `{call}`"))),
        })
    }

    fn draft(&self) -> &Robots {
        &self.request.drafts[0].robots
    }

    fn run<J: Job>(&self, job: &J) -> Result<J::Report> {
        let cause = "This needs traffic. Add a log or a list of URLs, and let it be read";
        job.run(&self.request, self.traffic.as_deref().ok_or_else(|| Error::options(cause))?)
    }

    /// Returns what `write` makes of the full report.
    fn download(&self, write: impl FnOnce(&Report, &mut Vec<u8>) -> io::Result<()>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        write(&self.run(&ReplayOptions::default())?, &mut bytes).map_err(|cause| Error::io("the report", cause))?;
        Ok(bytes)
    }

    /// Returns the report without the lists that only its files have.
    fn report(&self, latest: &LatestReport) -> Result<Arc<Report>> {
        let mut latest = latest.0.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = self.draft().bytes();
        if let Some(judged) = latest.as_ref().filter(|judged| judged.revision == self.revision && judged.bytes == bytes)
        {
            return Ok(Arc::clone(&judged.report));
        }
        let report = Arc::new(self.run(&ReplayOptions { listing: true, ..ReplayOptions::summary() })?);
        *latest = Some(JudgedDraft { revision: self.revision, bytes: bytes.into(), report: Arc::clone(&report) });
        Ok(report)
    }

    fn figures_without_traffic(&self, latest: &LatestReport) -> Result<DraftFigures> {
        let _turn = latest.0.lock();
        self.request.cancel().check()?;
        let findings = lint(std::slice::from_ref(self.draft()), &self.request.catalogue, &[]);
        Ok(DraftFigures::without_traffic(&findings, self.draft()))
    }

    fn test(&self, url: &str, agent: Option<&str>) -> String {
        let catalogue = &self.request.catalogue;
        let crawler = catalogue.resolve(agent.filter(|agent| !agent.trim().is_empty()).unwrap_or("Googlebot"));
        let own = [(url, &crawler)];
        let others = catalogue.crawlers().iter().filter(|other| !other.retired).map(|other| (url, other));
        let in_draft = explain(self.draft(), own.into_iter().chain(others));
        let in_baseline = self.request.baselines.first().and_then(|baseline| explain(&baseline.robots, own).pop());
        parts::tested(&in_draft[0], in_baseline.as_ref(), &in_draft[1..])
    }

    fn tidy(&self) -> TidiedDraft {
        let fixed = fix(self.draft(), &self.request.catalogue);
        let mut summary = Vec::new();
        render::write_fix_summary(&fixed, true, TextStyle::default(), &mut summary).expect("memory can be written");
        TidiedDraft { text: parts::text_of(fixed.robots.bytes()), summary: String::from_utf8_lossy(&summary).into() }
    }
}

/// Writes every file of the report, and the draft that they are about.
fn write_archive(report: &Report, draft: &Robots, out: &mut Vec<u8>) -> io::Result<()> {
    let mut archive = ZipWriter::new(Cursor::new(out));
    for file in ReportFile::ALL {
        archive.start_file(file.name(), SimpleFileOptions::default())?;
        let mut out = BufWriter::new(&mut archive);
        file.write(report, &mut out)?;
        out.flush()?;
    }
    archive.start_file("robots.txt", SimpleFileOptions::default())?;
    archive.write_all(draft.bytes())?;
    archive.finish()?;
    Ok(())
}
