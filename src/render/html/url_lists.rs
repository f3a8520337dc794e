//! The URLs that the page's search looks through, and a sentence on the URLs that it lacks.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::harm::HarmHeadings;
use super::sections::Anchor;
use crate::base::wording::{count, number, shorten};
use crate::finding::Code;
use crate::report::{Count, Report};
use crate::rules::matcher::Verdict;

/// The bytes that the URLs at risk may take, for each unit of the page's scale.
const ROOM_FOR_RISKS: usize = 16_000;
/// The bytes that the URLs whose verdict merely changes may take, for each unit of the scale.
const ROOM_FOR_CHANGES: usize = 4_000;
/// The rough size of one list's markup.
const BYTES_OF_A_LIST: usize = 160;

/// The URLs to which one line does one thing.
pub(super) struct UrlList {
    pub what: String,
    /// The code of the finding, if the list is of new harm.
    pub code: Option<&'static str>,
    pub line: String,
    pub anchor: Option<String>,
    /// The heading of the figures.
    pub figure: Option<String>,
    /// One line for each URL, with its figure after a space. An encoded URL holds no space.
    pub urls: String,
}

pub(super) struct UrlLists {
    pub lists: Vec<UrlList>,
    /// A sentence on what the lists hold, and what they leave out.
    pub extent: String,
}

/// The key of one list. Lists are searched in the order of their keys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ListKey<'r> {
    Risk {
        existing: bool,
        code: Code,
        host: Option<&'r str>,
        line: u32,
    },
    /// The number is an index into [`Report::opened`].
    Opened(usize),
    Changed {
        is_blocked: bool,
        crawler: &'r str,
        host: Option<&'r str>,
        line: Option<u32>,
    },
}

/// Collects URLs while there is room.
struct ListBuilder<'r> {
    urls: BTreeMap<ListKey<'r>, String>,
    room: usize,
}

impl<'r> ListBuilder<'r> {
    /// Adds a URL, and returns whether there was room for it.
    fn add(&mut self, key: ListKey<'r>, host: Option<&str>, path: &str, figure: Option<u64>) -> bool {
        let host = host.unwrap_or_default();
        let figure = figure.map(number).unwrap_or_default();
        let markup = if self.urls.contains_key(&key) { 2 } else { BYTES_OF_A_LIST };
        let Some(room) = self.room.checked_sub(host.len() + path.len() + figure.len() + markup) else { return false };
        self.room = room;
        let _ = writeln!(self.urls.entry(key).or_default(), "{host}{path} {figure}");
        true
    }

    /// Adds examples, whose names include their hosts, and returns how many there was room for.
    fn add_examples(&mut self, key: ListKey<'r>, examples: &[Count]) -> u64 {
        let is_added = |url: &&Count| self.add(key, None, &url.name, Some(url.requests).filter(|count| *count > 0));
        examples.iter().filter(is_added).count() as u64
    }
}

impl UrlLists {
    pub fn new(report: &Report, scale: usize, anchor: &Anchor) -> Self {
        let mut builder = ListBuilder { urls: BTreeMap::new(), room: scale * ROOM_FOR_RISKS };
        let risks = add_risks(report, &mut builder);
        builder.room = scale * ROOM_FOR_CHANGES;
        for (index, row) in report.opened.iter().enumerate() {
            builder.add_examples(ListKey::Opened(index), &row.top);
        }
        let changes = add_changes(report, &mut builder);

        let mut extent = format!(
            "It looks through the URLs at risk ({risks}) and those that {} for a crawler ({changes}).",
            if report.has_baseline() { "change" } else { "would be blocked" },
        );
        if report.totals.urls_opened > Some(0) {
            extent += " Of the URLs that open up and that only people requested, it has the busiest.";
        }
        Self { lists: builder.urls.into_iter().map(|(key, urls)| key.list(urls, report, anchor)).collect(), extent }
    }
}

fn rows_shown(here: u64, all: u64, file: &str) -> String {
    if here >= all {
        return format!("all {}", count(all, "row"));
    }
    format!("only {} of {}; see {file}", number(here), count(all, "row"))
}

/// Adds the URLs at risk, and returns a phrase that says how many of them there was room for.
fn add_risks<'r>(report: &'r Report, builder: &mut ListBuilder<'r>) -> String {
    // A program may have asked for no URLs, which leaves the examples.
    if report.urls_at_risk().len() == 0 {
        let added = report.at_risk.iter().map(|risk| {
            let key = ListKey::Risk { existing: false, code: risk.code, host: risk.host.as_deref(), line: risk.line };
            builder.add_examples(key, &risk.top)
        });
        return rows_shown(added.sum(), report.at_risk.iter().map(|risk| risk.urls).sum(), "at-risk.csv");
    }
    let added = report.urls_at_risk().take_while(|url| {
        let key =
            ListKey::Risk { existing: url.existing, code: url.code, host: site_of(report, url.host), line: url.line };
        let visits = url.visits.filter(|_| url.code != Code::ImagesBlocked);
        builder.add(key, url.host, url.url, visits.or(url.clicks).or(url.requests))
    });
    rows_shown(added.count() as u64, report.urls_at_risk().len() as u64 + report.totals.at_risk_cut, "at-risk.csv")
}

fn add_changes<'r>(report: &'r Report, builder: &mut ListBuilder<'r>) -> String {
    let added = report.changed_urls().take_while(|url| {
        let is_blocked = url.verdict == Verdict::Blocked;
        let key =
            ListKey::Changed { is_blocked, crawler: url.crawler, host: site_of(report, url.host), line: url.line };
        builder.add(key, url.host, url.url, Some(url.requests))
    });
    rows_shown(added.count() as u64, report.totals.changed_urls, "urls.csv")
}

/// Returns the `host` of the site that governs a URL's host.
fn site_of<'r>(report: &'r Report, host: Option<&str>) -> Option<&'r str> {
    let labels = || report.sites.iter().filter_map(|site| site.host.as_deref());
    labels().find(|label| Some(*label) == host).or_else(|| labels().find(|label| *label == "*"))
}

impl ListKey<'_> {
    fn list(self, urls: String, report: &Report, anchor: &Anchor) -> UrlList {
        let list = |what: &str, host: Option<&str>, line: Option<u32>| UrlList {
            what: shorten(what, 100),
            code: None,
            line: line.map(|line| line.to_string()).unwrap_or_default(),
            anchor: line.and_then(|line| anchor(&host.map(String::from), line)),
            figure: report.url_figure(),
            urls,
        };
        match self {
            Self::Risk { existing, code, host, line } => {
                let harm = HarmHeadings::of(code, report);
                let what = if existing { format!("{}, by the live file too", harm.urls) } else { harm.urls };
                let code = (!existing).then_some(code.as_str());
                UrlList { code, figure: harm.figure, ..list(&what, host, Some(line)) }
            }
            Self::Opened(index) => {
                let row = &report.opened[index];
                list(&format!("Opens up to {}", row.crawler), row.host.as_deref(), row.line)
            }
            Self::Changed { is_blocked, crawler, host, line } => {
                let change = match (is_blocked, report.has_baseline()) {
                    (false, _) => "Newly allowed",
                    (true, true) => "Newly blocked",
                    (true, false) => "Would be blocked",
                };
                list(&format!("{change} for {crawler}"), host, line)
            }
        }
    }
}
