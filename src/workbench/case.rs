//! A draft with all that it is judged by, and the jobs that can be run on it.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::Deserialize;

use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::followup::{FollowupOptions, WeeklyOptions};
use crate::project::{HostFile, Job, Needs, Request};
use crate::replay::{EditMemory, ReplayOptions};
use crate::report::{Followup, Report, Suggestions, WeeklyCheck};
use crate::rules::robots::{Directive, Line, Robots};
use crate::suggest::SuggestOptions;
use crate::traffic::Traffic;

/// Returns what the traffic must be read with for every job of the page.
pub(super) fn needs(request: &Request) -> Needs {
    let looking_back = FollowupOptions::default().needs(request).and(WeeklyOptions::default().needs(request));
    ReplayOptions::default().needs(request).and(SuggestOptions::default().needs(request)).and(looking_back)
}

/// A draft, with all that it is judged by at one revision of the session.
pub(super) struct DraftCase {
    pub revision: u64,
    /// The request, whose one draft is the page's.
    pub request: Request,
    /// The file that was live before the live one.
    pub previous: Option<Robots>,
    /// The traffic, once every file has been read.
    pub traffic: Option<Arc<Traffic>>,
}

/// What the user wants to follow up.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FollowupSubject {
    /// The last week of the log, whatever its robots.txt was.
    #[default]
    Week,
    /// The deploy of the live file, in place of the previous one.
    Live,
    /// The deploy of the draft, in place of the live file.
    Draft,
}

pub(super) enum LookBack {
    Week(Box<WeeklyCheck>),
    Deploy(Box<Followup>),
}

/// The report of the draft that is on the page. Its lock lets one replay run at a time, so that a typist who is faster
/// than the replays leaves no pile of them.
#[derive(Default)]
pub(super) struct LatestReport(pub Mutex<Option<JudgedDraft>>);

pub(super) struct JudgedDraft {
    revision: u64,
    traffic: Weak<Traffic>,
    bytes: Vec<u8>,
    report: Arc<Report>,
    memory: EditMemory,
}

impl DraftCase {
    pub(super) fn draft(&self) -> &Robots {
        &self.request.drafts[0].robots
    }

    pub(super) fn live(&self) -> Option<&Robots> {
        self.request.baselines.first().map(|file| &file.robots)
    }

    /// Returns the live file, or an empty one if there is none.
    pub(super) fn live_or_empty(&self) -> Robots {
        self.live().cloned().unwrap_or_else(Robots::empty)
    }

    /// Returns whether the draft differs from the live file in more than comments and blank lines.
    pub(super) fn has_a_change(&self) -> bool {
        let directives = |file: &Robots| -> Vec<String> {
            file.own_lines().iter().filter(|line| line.directive != Directive::Nothing).map(Line::text).collect()
        };
        directives(self.draft()) != directives(&self.live_or_empty().owners_part())
    }

    pub(super) fn run<J: Job>(&self, job: &J) -> Result<J::Report> {
        self.run_on(job, &self.request)
    }

    fn run_on<J: Job>(&self, job: &J, request: &Request) -> Result<J::Report> {
        job.run(request, self.traffic()?)
    }

    fn traffic(&self) -> Result<&Traffic> {
        let cause = "This needs traffic. Add a log or a list of URLs, and wait until it has been read";
        self.traffic.as_deref().ok_or_else(|| Error::options(cause))
    }

    /// Returns the request with other files, which are for the same hosts as its own.
    fn request_with(&self, draft: Option<&Robots>, baseline: Option<&Robots>) -> Request {
        let host = self.request.baselines.iter().chain(&self.request.drafts).find_map(|file| file.host.clone());
        let files = |robots: Option<&Robots>| {
            Vec::from_iter(robots.map(|robots| HostFile { host: host.clone(), robots: robots.clone() }))
        };
        Request { drafts: files(draft), baselines: files(baseline), ..self.request.clone() }
    }

    /// Returns the report on the draft, without the lists that only its files have.
    pub(super) fn report(&self, latest: &LatestReport) -> Result<Arc<Report>> {
        let mut latest = latest.0.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = self.draft().bytes();
        let traffic = self.traffic.as_ref().map(Arc::downgrade).unwrap_or_default();
        latest.take_if(|judged| judged.revision != self.revision || !judged.traffic.ptr_eq(&traffic));
        if let Some(judged) = latest.as_ref().filter(|judged| judged.bytes == bytes) {
            return Ok(Arc::clone(&judged.report));
        }
        let options = ReplayOptions { listing: true, ..ReplayOptions::summary() };
        let mut first_memory = EditMemory::default();
        let memory = latest.as_mut().map_or(&mut first_memory, |judged| &mut judged.memory);
        let report = options.run_with(&self.request, self.traffic()?, Some(memory));
        if matches!(report, Err(Error::Cancelled)) {
            return Err(Error::Cancelled);
        }
        // Any other failure drops the memory, as it may lack blocks that could not be spilled.
        let memory = std::mem::take(memory);
        let report = Arc::new(report?);
        *latest = Some(JudgedDraft {
            revision: self.revision,
            traffic,
            bytes: bytes.into(),
            report: Arc::clone(&report),
            memory,
        });
        Ok(report)
    }

    /// Replays the live file against itself, which shows the harm that it does today.
    pub(super) fn report_on_the_live_file(&self) -> Result<Report> {
        let live = self.live_or_empty();
        self.run_on(&ReplayOptions::summary(), &self.request_with(Some(&live), Some(&live)))
    }

    /// Examines the crawl under the live file, whatever the draft says.
    pub(super) fn diagnosis(&self, options: &SuggestOptions) -> Result<Suggestions> {
        self.run_on(options, &self.request_with(None, self.live()))
    }

    pub(super) fn look_back(&self, subject: FollowupSubject, shipped: Option<Day>) -> Result<LookBack> {
        let request = match subject {
            FollowupSubject::Week => {
                let week = self.run_on(&WeeklyOptions { shipped }, &self.request_with(None, None))?;
                return Ok(LookBack::Week(week.into()));
            }
            FollowupSubject::Live => {
                let live =
                    self.live().ok_or_else(|| Error::options("Add the live robots.txt, to follow up its deploy"))?;
                self.request_with(Some(live), self.previous.as_ref())
            }
            FollowupSubject::Draft if self.has_a_change() => self.request.clone(),
            FollowupSubject::Draft => {
                return Err(Error::options("Your draft changes nothing, so there is no deploy of it to follow up"));
            }
        };
        Ok(LookBack::Deploy(self.run_on(&FollowupOptions { shipped }, &request)?.into()))
    }
}
