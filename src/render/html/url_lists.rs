//! The URLs that the page's search looks through, and a sentence on the URLs that it lacks.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::file::FileLine;
use super::harm::HarmHeadings;
use crate::base::wording::{count, number, shorten};
use crate::finding::Code;
use crate::report::{Count, Report, UrlRow};
use crate::rules::matcher::Verdict;

/// The bytes that the URLs at risk may take, for each unit of the page's scale.
const ROOM_FOR_RISKS: usize = 16_000;
/// The bytes that the URLs whose verdict merely changes may take, for each unit of the scale.
const ROOM_FOR_CHANGES: usize = 6_000;
/// The rough size of one list's markup.
const BYTES_OF_A_LIST: usize = 200;

/// A function that returns the id of a line of a host's draft or live file, if the page shows that line.
type LineAnchor<'a> = dyn Fn(&Option<String>, FileLine) -> Option<String> + 'a;

/// The URLs to which one line does one thing.
#[derive(Default)]
pub(super) struct UrlList {
    pub what: String,
    /// The code of the finding, if the list is of new harm.
    pub code: Option<&'static str>,
    /// The crawler, if the list is of one crawler's URLs.
    pub crawler: Option<String>,
    pub line: String,
    pub anchor: Option<String>,
    /// The id of the removed line, if the list is of the URLs that open without it.
    pub removed_anchor: Option<String>,
    /// The heading of the figures.
    pub figure: Option<String>,
    /// One line for each URL, with its figure after a space. An encoded URL holds no space.
    pub urls: String,
    /// How many URLs the list would have if there were room.
    pub all: u64,
}

pub(super) struct UrlLists {
    pub lists: Vec<UrlList>,
    /// A sentence on what the lists hold, and what they leave out.
    pub extent: String,
    /// Whether any URL is left out.
    pub is_cut: bool,
    /// The busiest hosts that the traffic names, separated by spaces.
    pub hosts: String,
}

/// The key of one list. Lists are searched in the order of their keys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

/// The URLs that one list could hold, the most important first.
#[derive(Default)]
struct Candidates<'r> {
    lines: Vec<CandidateLine<'r>>,
    /// The bytes of the lines' paths, which are fewer than the lines take.
    bytes: usize,
    all: u64,
    /// The examples that `lines` starts with, which are not to be added again.
    examples: Vec<&'r str>,
}

struct CandidateLine<'r> {
    host: &'r str,
    /// An encoded path. It stays bytes until the page has room for it, because making text of it means reading it.
    path: &'r [u8],
    figure: Option<u64>,
}

/// Some lists that share their room.
struct SharedRoom<'r> {
    lists: BTreeMap<ListKey<'r>, Candidates<'r>>,
    room: usize,
}

impl<'r> SharedRoom<'r> {
    fn new(room: usize) -> Self {
        Self { lists: BTreeMap::new(), room }
    }

    /// Starts a list of `all` URLs with those that the page's tables show, whose names include their hosts.
    fn add_examples(&mut self, key: ListKey<'r>, examples: &'r [Count], all: u64) {
        let list = self.lists.entry(key).or_default();
        list.all += all;
        for example in examples {
            list.examples.push(&example.name);
            list.push("", example.name.as_bytes(), Some(example.requests).filter(|figure| *figure > 0));
        }
    }

    /// Adds a URL to a list. It counts only if the list was not started with its examples and their number.
    fn add(&mut self, key: ListKey<'r>, host: Option<&'r str>, path: &'r str, figure: Option<u64>) {
        let list = self.lists.entry(key).or_default();
        list.all += u64::from(list.examples.is_empty());
        let host = host.unwrap_or_default();
        let is_an_example = || list.examples.iter().any(|name| name.strip_prefix(host) == Some(path));
        if list.bytes < self.room && !is_an_example() {
            list.push(host, path.as_bytes(), figure);
        }
    }

    /// Gives each list one URL in turn until the room is used up, so that a long list cannot crowd out a short one.
    /// Returns the lists, and how many URLs were left out for lack of room.
    fn share_out(mut self, report: &Report, anchor: &LineAnchor) -> (Vec<UrlList>, u64) {
        let mut kept: BTreeMap<ListKey, (String, u64)> = BTreeMap::new();
        let mut turns = VecDeque::from_iter(self.lists.iter().map(|(&key, list)| (key, list.lines.iter())));
        while let Some((key, mut lines)) = turns.pop_front() {
            let Some(CandidateLine { host, path, figure }) = lines.next() else { continue };
            let line = format!("{host}{} {}\n", String::from_utf8_lossy(path), figure.map(number).unwrap_or_default());
            let size = line.len() + if kept.contains_key(&key) { 0 } else { BYTES_OF_A_LIST };
            let Some(room) = self.room.checked_sub(size) else { break };
            self.room = room;
            let (text, urls) = kept.entry(key).or_default();
            *text += &line;
            *urls += 1;
            turns.push_back((key, lines));
        }
        let mut lists = Vec::new();
        let mut left_out = 0;
        for (key, candidates) in &self.lists {
            let (urls, listed) = kept.remove(key).unwrap_or_default();
            left_out += candidates.all.saturating_sub(listed);
            lists.extend((listed > 0).then(|| UrlList { urls, all: candidates.all, ..key.list(report, anchor) }));
        }
        (lists, left_out)
    }
}

impl<'r> Candidates<'r> {
    fn push(&mut self, host: &'r str, path: &'r [u8], figure: Option<u64>) {
        self.bytes += path.len();
        self.lines.push(CandidateLine { host, path, figure });
    }
}

impl UrlLists {
    pub fn new(report: &Report, scale: usize, anchor: &LineAnchor) -> Self {
        let (mut lists, risks_left_out) = risks(report, scale * ROOM_FOR_RISKS).share_out(report, anchor);
        let risks_listed = lists.iter().map(|list| list.urls.lines().count() as u64).sum();
        let (changes, changes_left_out) = changes(report, scale * ROOM_FOR_CHANGES).share_out(report, anchor);
        lists.extend(changes);
        // The lists of the live file's harm do not count the rows that the report has cut, but the totals do.
        let all_risks = report.urls_at_risk().count() as u64 + report.totals.at_risk_cut;
        let risks_left_out = risks_left_out.max(all_risks.saturating_sub(risks_listed));

        let changed = if report.has_baseline() { "change" } else { "would be blocked" };
        let mut extent = format!("The search covers the URLs at risk, and those that {changed} for a crawler.");
        let changes_left_out = changes_left_out + report.totals.urls_cut;
        for (left_out, what, file, cut_from_file) in [
            (risks_left_out, "at risk", "at-risk.csv", report.totals.at_risk_cut),
            (changes_left_out, "that merely change", "urls.csv", report.totals.urls_cut),
        ] {
            if left_out > 0 {
                extent += &format!(" Of the URLs {what}, this page has no room for {}.", count(left_out, "row"));
                let which = if cut_from_file == 0 { "them" } else { "only some of them" };
                extent += &format!(" The full report has {which} in {file}.");
            }
        }
        let hosts: Vec<&str> = report.input.hosts.iter().map(|host| host.name.as_str()).collect();
        Self { lists, extent, is_cut: risks_left_out + changes_left_out > 0, hosts: shorten(&hosts.join(" "), 3000) }
    }
}

fn risks(report: &Report, room: usize) -> SharedRoom<'_> {
    let mut lists = SharedRoom::new(room);
    for risk in &report.at_risk {
        let key = ListKey::Risk { existing: false, code: risk.code, host: risk.host.as_deref(), line: risk.line };
        lists.add_examples(key, &risk.top, risk.urls);
    }
    for url in report.urls_at_risk() {
        let host = site_of(report, url.host);
        let key = ListKey::Risk { existing: url.existing, code: url.code, host, line: url.line };
        let visits = url.visits.filter(|_| url.code != Code::ImagesBlocked);
        lists.add(key, url.host, url.url, visits.or(url.clicks).or(url.requests));
    }
    lists
}

fn changes(report: &Report, room: usize) -> SharedRoom<'_> {
    let mut lists = SharedRoom::new(room);
    for (index, row) in report.opened.iter().enumerate() {
        lists.add_examples(ListKey::Opened(index), &row.top, row.urls);
    }
    let mut changed: Vec<Candidates> = Vec::new();
    let mut index_of: BTreeMap<ListKey, usize> = BTreeMap::new();
    // There can be a million rows. Those with the same host and `SharedColumns` belong to the same list, so the list's
    // key is worked out only for the first of them.
    let mut index_and_host_of = HashMap::default();
    for row in &report.urls.rows {
        let (index, host) = *index_and_host_of.entry((row.shared, row.host)).or_insert_with(|| {
            let UrlRow { host, crawler, verdict, line, .. } = report.changed_url(row);
            let is_blocked = verdict == Verdict::Blocked;
            let key = ListKey::Changed { is_blocked, crawler, host: site_of(report, host), line };
            let index = *index_of.entry(key).or_insert_with(|| {
                changed.push(Candidates::default());
                changed.len() - 1
            });
            (index, host.unwrap_or_default())
        });
        let list = &mut changed[index];
        list.all += 1;
        if list.bytes < room {
            list.push(host, &row.path, Some(row.requests));
        }
    }
    lists.lists.extend(index_of.into_iter().map(|(key, index)| (key, std::mem::take(&mut changed[index]))));
    lists
}

/// Returns the `host` of the site that governs a URL's host.
fn site_of<'r>(report: &'r Report, host: Option<&str>) -> Option<&'r str> {
    let labels = || report.sites.iter().filter_map(|site| site.host.as_deref());
    labels().find(|label| Some(*label) == host).or_else(|| labels().find(|label| *label == "*"))
}

impl ListKey<'_> {
    /// Returns the list for this key, with no URLs yet.
    fn list(self, report: &Report, anchor: &LineAnchor) -> UrlList {
        let list = |what: &str, host: Option<&str>, line: Option<u32>| UrlList {
            what: shorten(what, 100),
            line: line.map(|line| line.to_string()).unwrap_or_default(),
            anchor: line.and_then(|line| anchor(&host.map(String::from), FileLine::Draft(line))),
            figure: report.url_figure(),
            ..UrlList::default()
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
                UrlList {
                    crawler: Some(shorten(&row.crawler, 60)),
                    removed_anchor: anchor(&row.host, FileLine::Baseline(row.baseline_line)),
                    ..list(&format!("Opens up to {}", row.crawler), row.host.as_deref(), row.line)
                }
            }
            Self::Changed { is_blocked, crawler, host, line } => {
                let change = match (is_blocked, report.has_baseline()) {
                    (false, _) => "Newly allowed",
                    (true, true) => "Newly blocked",
                    (true, false) => "Would be blocked",
                };
                UrlList { crawler: Some(shorten(crawler, 60)), ..list(&format!("{change} for {crawler}"), host, line) }
            }
        }
    }
}
