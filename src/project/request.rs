//! The one request that every job and every front end takes, and what a job needs of the traffic.

use super::{Protected, WeightKind};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::wording;
use crate::crawler::Catalogue;
use crate::finding::{Accepted, Code, Severity};
use crate::report::Check;
use crate::rules::robots::{Robots, Rule};
use crate::traffic::{Dates, ReadOptions, Traffic};

/// What the user asks about, as plain data. Any [`Job`] gives the same answer to it, whichever front end filled it in.
#[derive(Clone)]
#[non_exhaustive]
pub struct Request {
    /// The crawlers that are known.
    pub catalogue: Catalogue,
    /// The files to judge. In a follow-up, these are the files that were shipped.
    pub drafts: Vec<HostFile>,
    /// The files that the drafts replace.
    pub baselines: Vec<HostFile>,
    /// The URLs that must stay crawlable for `agents`.
    pub protected: Protected,
    /// How to read the traffic. Its `cancel` stops the jobs too, and [`Self::read_options`] sets its `dates` and
    /// `keep_order`.
    pub reading: ReadOptions,
    /// The only crawlers to judge, each as a catalogue name, a whole User-Agent header or any other token. Input with
    /// no user agents is judged as these crawlers or, if there are none, as Googlebot.
    pub agents: Vec<String>,
    /// Whether every request is judged as `agents`, whoever sent it.
    pub all_traffic: bool,
    /// What the weight of an export counts. With `None`, that is guessed from the name of its column, and a gate that
    /// would pass only by the guess is refused.
    pub weight_kind: Option<WeightKind>,
    /// The findings to leave out.
    pub accepted: Vec<Accepted>,
    /// The gate fails on a finding that is at least this grave.
    pub fail_on: Option<Severity>,
    /// The gate fails if one of these checks could not run.
    pub required: Vec<Check>,
}

/// A robots.txt, and the host that serves it.
#[derive(Clone, Debug)]
pub struct HostFile {
    /// The host. A file with no host serves every host that has no file of its own.
    pub host: Option<String>,
    /// The file.
    pub robots: Robots,
}

/// Something that robolog can work out from a request and its traffic. A job's value holds the options that only it has.
pub trait Job {
    /// The result of the job.
    type Report;

    /// Returns what the traffic must be read with for this job.
    fn needs(&self, request: &Request) -> Needs;

    /// Refuses a request that cannot work. [`Self::run`] does so too, but this can be asked before a large log is read.
    fn check(&self, request: &Request) -> Result<()>;

    /// Does the job on the current rayon pool. A gate that fails is no error, but traffic that lacks the job's
    /// [needs](Self::needs) is.
    fn run(&self, request: &Request, traffic: &Traffic) -> Result<Self::Report>;
}

/// What a job needs of the traffic beyond its sums. Each need costs time and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    pub(crate) dates: Dates,
    /// Whether each request is kept, in the order of the input.
    pub(crate) order: bool,
}

impl Needs {
    pub(crate) const NOTHING: Self = Self { dates: Dates::None, order: false };

    /// Returns what traffic needs in order to serve both jobs.
    pub fn and(self, other: Self) -> Self {
        Self { dates: self.dates.max(other.dates), order: self.order || other.order }
    }

    /// Refuses traffic that was read with less, as a job would silently give another answer for it.
    pub(crate) fn check(self, traffic: &Traffic) -> Result<()> {
        if traffic.dates() < self.dates {
            return Err(Error::options(format!("this job needs traffic that was read with `Dates::{:?}`", self.dates)));
        }
        if self.order && traffic.journal().is_none() {
            return Err(Error::options("this job needs traffic that was read with `keep_order`"));
        }
        Ok(())
    }
}

impl Request {
    /// Returns a request that has no files yet, and the default of every setting.
    pub fn new(catalogue: Catalogue) -> Self {
        Self {
            catalogue,
            drafts: Vec::new(),
            baselines: Vec::new(),
            protected: Protected::default(),
            reading: ReadOptions::default(),
            agents: Vec::new(),
            all_traffic: false,
            weight_kind: None,
            accepted: Vec::new(),
            fail_on: None,
            required: Vec::new(),
        }
    }

    /// Returns the options with which [`Traffic::read`] keeps what some jobs need, and no more.
    pub fn read_options(&self, needs: Needs) -> ReadOptions {
        let mut options = self.reading.clone();
        options.dates = needs.dates;
        options.keep_order = needs.order;
        options
    }

    /// Returns the need for some dates of the judged requests. With `all_traffic`, people's requests are judged too.
    pub(crate) fn needs_dates(&self, dates: Dates) -> Needs {
        Needs { dates: if self.all_traffic { Dates::All } else { dates }, order: false }
    }

    pub(crate) fn cancel(&self) -> &CancelToken {
        &self.reading.cancel
    }

    /// Returns whether only `agents` are judged, and not every crawler that came.
    pub(crate) fn is_for_agents_only(&self) -> bool {
        !self.agents.is_empty() || self.all_traffic
    }

    /// Returns each setting that leaves out some of the traffic, with a phrase for what it keeps. Unless the traffic
    /// `has_log`, it has no crawlers to leave out, and `agents` says whom it is judged for.
    pub(crate) fn filters(&self, has_log: bool) -> Vec<(Setting, String)> {
        let host = self.reading.host.as_ref().map(|host| format!("the host {host}"));
        let period = match (self.reading.since, self.reading.until) {
            (Some(since), Some(until)) => Some(format!("the days {}", since.until(until))),
            (Some(since), None) => Some(format!("the days from {}", since.in_words())),
            (None, until) => until.map(|until| format!("the days up to {}", until.in_words())),
        };
        let what = if has_log && !self.all_traffic { "the requests of" } else { "the rules for" };
        let agents = (!self.agents.is_empty()).then(|| format!("{what} {}", wording::list(&self.agents, 4)));
        let all = [(Setting::Host, host), (Setting::Period, period), (Setting::Agents, agents)];
        all.into_iter().filter_map(|(setting, phrase)| Some((setting, phrase?))).collect()
    }

    /// Returns whether a URL is to be left out of the findings with this code.
    pub(crate) fn accepts(&self, code: Code, path: &[u8]) -> bool {
        self.accepted.iter().any(|accepted| accepted.covers_url(code, path))
    }

    /// Returns whether a rule's findings with this code are to be left out.
    pub(crate) fn accepts_rule(&self, code: Code, rule: &Rule) -> bool {
        self.accepted.iter().any(|accepted| accepted.covers_rule(code, Some(&rule.pattern)))
    }
}
