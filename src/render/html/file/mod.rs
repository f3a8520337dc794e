//! Shows the draft as a diff, with what each line decides beside it.

mod choice;
mod index;
mod rule;

use askama::Template;
use foldhash::HashSet;
pub(super) use index::{ByLine, FileLine, LineIndex, LineTotals};
pub(super) use rule::RuleDetails;

use super::names::ShortNames;
use crate::base::wording::{self, count, number, shorten};
use crate::report::{Edit, GroupReader, ListedLine, Report};
use crate::rules::robots::{Directive, GroupId};

/// A choice in the page's menu of crawlers names at most this many groups of each file.
const MOST_GROUPS: usize = 1000;
/// A file with more lines than this opens with only the lines that matter.
const SHORT_FILE: usize = 40;

pub(super) struct FileView {
    pub host: Option<String>,
    pub title: String,
    pub readers: Vec<CrawlerChoice>,
    pub rows: Vec<ListingRow>,
    pub longest: LineTotals,
    pub omitted: Option<String>,
    pub is_long: bool,
    /// A sentence on the lines that "only lines that matter" hides.
    pub hidden_lines: String,
    site: usize,
    shown: HashSet<FileLine>,
}

/// One choice in the menu of crawlers.
pub(super) struct CrawlerChoice {
    pub name: String,
    /// The ids of the groups that the crawler reads, separated by spaces.
    pub groups: String,
}

#[derive(Template)]
#[template(path = "row.html")]
pub(super) struct ListingRow {
    /// How many lines are left out before this one, not counting blank ones.
    skipped: u64,
    id: String,
    number: u32,
    edit: Edit,
    text: String,
    group: String,
    /// Whether "only lines that matter" hides the line.
    is_quiet: bool,
    /// The severity of the line's gravest error or warning.
    flag: Option<&'static str>,
    /// A phrase that counts the URLs that open without a removed rule.
    opens: Option<String>,
    rule: Option<RuleView>,
}

struct RuleView {
    verdict: &'static str,
    meters: Meters,
    /// The figures for the menu of crawlers, each as `choice:requests:landings:newly blocked`, separated by spaces.
    figures: String,
    details: RuleDetails,
}

/// The bars for a line's requests and, if the traffic shows them, its landings.
#[derive(Template)]
#[template(path = "meters.html")]
pub(super) struct Meters(Vec<Meter>);

pub(super) struct Meter {
    pub figure: String,
    /// The bar's length, in percent of the longest.
    pub width: String,
}

pub(super) fn views(report: &Report, names: &ShortNames, scale: usize) -> Vec<FileView> {
    let share = scale.div_ceil(report.sites.len().max(1));
    let indexes = (0..scale).map_while(|site| LineIndex::new(report, site));
    indexes.map(|index| FileView::new(&index, names, share)).collect()
}

impl FileView {
    fn new(index: &LineIndex, names: &ShortNames, scale: usize) -> Self {
        let listing = index.listing;
        let readers = &listing.readers[..listing.readers.len().min(2 * scale)];
        let shown = index.lines_to_show(scale);
        let that_matter = index.lines_that_matter();
        let mut rows = Vec::new();
        let mut skipped = 0;
        for line in &listing.lines {
            if !shown.contains(&FileLine::of(line)) {
                skipped += u64::from(!line.text.trim().is_empty());
                continue;
            }
            let is_quiet = !that_matter.contains(&FileLine::of(line));
            rows.push(ListingRow { skipped, is_quiet, ..ListingRow::new(index, line, readers) });
            skipped = 0;
        }
        let left_out = (listing.lines.len() - rows.len()) as u64;
        let omitted =
            format!("This page leaves out {} with little to show. rules.csv has every rule.", count(left_out, "line"));
        let hidden = count((listing.lines.len() - that_matter.len()) as u64, "line");
        let changes = if index.has_many_changes() { ", changed or not" } else { " and no change" };
        Self {
            host: index.files.host.clone(),
            title: shorten(&title(index, names), 300),
            readers: readers.iter().map(CrawlerChoice::new).collect(),
            rows,
            longest: index.longest,
            omitted: (left_out > 0).then_some(omitted),
            is_long: listing.lines.len() > SHORT_FILE && !that_matter.is_empty(),
            hidden_lines: format!("This view hides {hidden} with no traffic, no error, no warning{changes}."),
            site: index.site,
            shown,
        }
    }

    /// Returns the id of a line's row, if the line is shown.
    pub fn anchor(&self, place: FileLine) -> Option<String> {
        self.shown.contains(&place).then(|| place.id(self.site))
    }
}

fn title(index: &LineIndex, names: &ShortNames) -> String {
    let files = index.files;
    let host = files.host.as_ref().map(|host| format!("{host}: ")).unwrap_or_default();
    let against = files.baseline.as_ref().map(|name| format!(", compared with {}", names.of(name))).unwrap_or_default();
    format!("{host}{}{against}", names.of(&files.draft))
}

fn group_id(group: GroupId, is_of_baseline: bool) -> String {
    format!("{}{}", if is_of_baseline { "old" } else { "" }, usize::from(group))
}

impl CrawlerChoice {
    fn new(reader: &GroupReader) -> Self {
        let in_draft = reader.groups.iter().take(MOST_GROUPS).map(|&group| group_id(group, false));
        let in_baseline = reader.baseline_groups.iter().take(MOST_GROUPS).map(|&group| group_id(group, true));
        Self { name: shorten(&reader.name, 60), groups: in_draft.chain(in_baseline).collect::<Vec<_>>().join(" ") }
    }
}

impl ListingRow {
    /// Returns a line's row. `readers` are the choices in the menu of crawlers.
    pub fn new(index: &LineIndex, line: &ListedLine, readers: &[GroupReader]) -> Self {
        let urls_opened = index.urls_opened(line);
        Self {
            skipped: 0,
            id: FileLine::of(line).id(index.site),
            number: line.number,
            edit: line.edit,
            text: shorten(&line.text, 300),
            group: line.group.map(|group| group_id(group, line.edit == Edit::Removed)).unwrap_or_default(),
            is_quiet: false,
            flag: index.alarm(line).map(|severity| severity.as_str()),
            opens: (urls_opened > 0).then(|| format!("opens at least {}", count(urls_opened, "URL"))),
            rule: RuleView::new(index, line, readers),
        }
    }
}

impl RuleView {
    fn new(index: &LineIndex, line: &ListedLine, readers: &[GroupReader]) -> Option<Self> {
        let entry = |crawler: &str, requests: u64, landings: Option<u64>, newly_blocked: Option<u64>| {
            let reader = readers.iter().position(|reader| reader.name == crawler)?;
            let newly_blocked = newly_blocked.map(|requests| requests.to_string()).unwrap_or_default();
            Some(format!("{reader}:{requests}:{}:{newly_blocked}", landings.unwrap_or(0)))
        };
        let in_draft = index.rules.on(line).iter();
        let in_draft =
            in_draft.filter_map(|row| entry(row.crawler.as_ref()?, row.requests, row.landings, row.newly_blocked));
        let in_baseline = line
            .formerly
            .iter()
            .flatten()
            .filter_map(|row| entry(&row.crawler, row.requests, row.landings, Some(row.newly_blocked)));
        Some(Self {
            verdict: if line.directive == Directive::Allow { "allowed" } else { "blocked" },
            meters: Meters::new(index, line)?,
            figures: in_draft.chain(in_baseline).collect::<Vec<_>>().join(" "),
            details: index.details(line)?,
        })
    }
}

impl Meters {
    /// Returns the bars for a line, if it is a rule.
    pub fn new(index: &LineIndex, line: &ListedLine) -> Option<Self> {
        let decided = index.decided(line)?;
        let meter = |figure, longest| Meter {
            figure: number(figure),
            width: format!("{:.1}", 100.0 * wording::share(figure, longest)),
        };
        let mut meters = vec![meter(decided.requests, index.longest.requests)];
        if index.report.has_landings() {
            meters.push(meter(decided.landings, index.longest.landings));
        }
        Some(Self(meters))
    }
}

impl Edit {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }

    pub(super) fn mark(self) -> &'static str {
        match self {
            Self::Kept => "",
            Self::Added => "+",
            Self::Removed => "−",
        }
    }
}
