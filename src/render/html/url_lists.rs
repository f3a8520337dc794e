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
            "It looks through the URLs at risk ({}) and those that {} for a crawler ({}).",
            risks.in_words("at-risk.csv"),
            if report.has_baseline() { "change" } else { "would be blocked" },
            changes.in_words("urls.csv"),
        );
        if report.totals.urls_opened > Some(0) {
            extent += " Of the URLs that open up and that only people requested, it has the busiest.";
        }
        Self { lists: builder.urls.into_iter().map(|(key, urls)| key.list(urls, report, anchor)).collect(), extent }
    }
}

struct RowsShown {
    here: u64,
    all: u64,
}

impl RowsShown {
    fn in_words(&self, file: &str) -> String {
        if self.here >= self.all {
            return format!("all {}", count(self.all, "row"));
        }
        format!("only {} of {}; see {file}", number(self.here), count(self.all, "row"))
    }
}

fn add_risks<'r>(report: &'r Report, builder: &mut ListBuilder<'r>) -> RowsShown {
    // A program may have asked for no URLs, which leaves the examples.
    if report.urls_at_risk().len() == 0 {
        let mut extent = RowsShown { here: 0, all: 0 };
        for risk in &report.at_risk {
            let key = ListKey::Risk { existing: false, code: risk.code, host: risk.host.as_deref(), line: risk.line };
            extent.here += builder.add_examples(key, &risk.top);
            extent.all += risk.urls;
        }
        return extent;
    }
    let added = report.urls_at_risk().take_while(|url| {
        let key =
            ListKey::Risk { existing: url.existing, code: url.code, host: site_of(report, url.host), line: url.line };
        let visits = url.visits.filter(|_| url.code != Code::ImagesBlocked);
        builder.add(key, url.host, url.url, visits.or(url.clicks).or(url.requests))
    });
    RowsShown { here: added.count() as u64, all: report.urls_at_risk().len() as u64 + report.totals.at_risk_cut }
}

fn add_changes<'r>(report: &'r Report, builder: &mut ListBuilder<'r>) -> RowsShown {
    let added = report.changed_urls().take_while(|url| {
        let is_blocked = url.verdict == Verdict::Blocked;
        let key =
            ListKey::Changed { is_blocked, crawler: url.crawler, host: site_of(report, url.host), line: url.line };
        builder.add(key, url.host, url.url, Some(url.requests))
    });
    RowsShown { here: added.count() as u64, all: report.totals.changed_urls }
}

/// Returns the `host` of the site that governs a URL's host.
fn site_of<'r>(report: &'r Report, host: Option<&str>) -> Option<&'r str> {
    let labels = || report.sites.iter().filter_map(|site| site.host.as_deref());
    labels().find(|label| Some(*label) == host).or_else(|| labels().find(|label| *label == "*"))
}

impl ListKey<'_> {
    fn list(self, urls: String, report: &Report, anchor: &Anchor) -> UrlList {
        let mut list = UrlList {
            what: String::new(),
            code: None,
            line: String::new(),
            anchor: None,
            figure: report.url_figure(),
            urls,
        };
        let mut decided_by = |host: Option<&str>, line: Option<u32>| {
            list.line = line.map(|line| line.to_string()).unwrap_or_default();
            list.anchor = line.and_then(|line| anchor(&host.map(String::from), line));
        };
        match self {
            Self::Risk { existing, code, host, line } => {
                decided_by(host, Some(line));
                let harm = HarmHeadings::of(code, report);
                list.what = if existing { format!("{}, by the live file too", harm.urls) } else { harm.urls };
                list.code = (!existing).then_some(code.as_str());
                list.figure = harm.figure;
            }
            Self::Opened(index) => {
                let row = &report.opened[index];
                decided_by(row.host.as_deref(), row.line);
                list.what = format!("Opens up to {}", row.crawler);
            }
            Self::Changed { is_blocked, crawler, host, line } => {
                decided_by(host, line);
                let change = match (is_blocked, report.has_baseline()) {
                    (false, _) => "Newly allowed",
                    (true, true) => "Newly blocked",
                    (true, false) => "Would be blocked",
                };
                list.what = format!("{change} for {crawler}");
            }
        }
        UrlList { what: shorten(&list.what, 100), ..list }
    }
}
