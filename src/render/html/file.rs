//! The centrepiece: the draft as a diff, with what each line decides beside it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::finding::Severity;
use crate::render::grid::{Grid, Value};
use crate::report::{Count, Edit, LineRow, ListedLine, Listing, Report, RuleRow, SiteFiles, Status};
use crate::robots::GroupId;
use crate::wording::{self, capital, number, shorten};

pub(super) struct FileView {
    pub host: Option<String>,
    pub title: String,
    /// For the control: each crawler, with the groups that it reads.
    pub readers: Vec<(String, String)>,
    pub rows: Vec<Row>,
    pub has_landings: bool,
    /// The longest bar of requests, and of landings.
    pub longest: [u64; 2],
    pub omitted: Option<String>,
    index: usize,
    /// The lines that are shown, each with whether it is a removed one.
    shown: BTreeSet<(bool, u32)>,
}

#[derive(Default)]
pub(super) struct Row {
    /// How many lines are left out before this one.
    pub skipped: usize,
    pub id: String,
    pub number: String,
    pub class: &'static str,
    pub mark: &'static str,
    pub text: String,
    pub group: String,
    /// The gravest finding on it.
    pub flag: Option<&'static str>,
    pub rule: Option<RuleView>,
}

pub(super) struct RuleView {
    pub verdict: &'static str,
    /// Requests, then landings: the figure, and the bar's width in percent.
    pub bars: Vec<(String, String)>,
    /// For the control: `reader:requests:landings`, with spaces between.
    pub figures: String,
    pub status: String,
    pub grids: Vec<Grid>,
}

fn id(site: usize, removed: bool, line: u32) -> String {
    format!("{}{}-{line}", if removed { "old" } else { "line" }, site + 1)
}

fn group_id(group: GroupId) -> String {
    usize::from(group).to_string()
}

pub(super) fn views(report: &Report, scale: usize) -> Vec<FileView> {
    let sites = report.sites.iter().zip(&report.listings).enumerate().take(scale);
    let share = scale.div_ceil(report.sites.len().max(1));
    sites.map(|(index, (site, listing))| FileView::new(report, index, site, listing, share)).collect()
}

impl FileView {
    fn new(report: &Report, index: usize, site: &SiteFiles, listing: &Listing, scale: usize) -> Self {
        let lines: BTreeMap<u32, &LineRow> =
            report.lines.iter().filter(|row| row.host == site.host).map(|row| (row.line, row)).collect();
        let mut by_line: BTreeMap<u32, Vec<&RuleRow>> = BTreeMap::new();
        for row in report.rules.iter().filter(|row| row.host == site.host && row.crawler.is_some()) {
            by_line.entry(row.line.unwrap_or(0)).or_default().push(row);
        }
        let mut flags: BTreeMap<(bool, u32), Severity> = BTreeMap::new();
        for finding in report.findings.iter().rev().filter(|finding| finding.host == site.host) {
            let is_old = finding.file.as_ref() != Some(&site.draft);
            flags.extend(finding.line.map(|line| ((is_old, line), finding.severity)));
        }
        let key = |line: &ListedLine| (line.edit == Edit::Removed, line.number);
        let figures_of = |line: &ListedLine| lines.get(&line.number).filter(|_| line.edit != Edit::Removed).copied();
        let traffic =
            |line: &ListedLine| figures_of(line).map_or((0, 0), |row| (row.landings.unwrap_or(0), row.requests));

        let mut chosen: Vec<&ListedLine> = listing.lines.iter().collect();
        // A long file shows what matters: findings, who each group is for, changes, then the busiest lines.
        if chosen.len() > 3 * scale {
            let interest = |line: &ListedLine| {
                (flags.get(&key(line)).copied(), line.is_user_agent, line.edit != Edit::Kept, traffic(line))
            };
            chosen.retain(|line| interest(line) > (None, false, false, (0, 0)));
            chosen.sort_by_key(|line| Reverse(interest(line)));
            let marked = chosen.partition_point(|line| interest(line) >= (None, false, true, (0, 0)));
            chosen.truncate((marked + scale / 2).min(5 * scale));
        }
        let longest =
            [lines.values().map(|row| row.requests).max(), lines.values().filter_map(|row| row.landings).max()]
                .map(|most| most.unwrap_or(0));
        let title = site
            .host
            .iter()
            .map(|host| format!("{host}: "))
            .chain([site.draft.clone()])
            .chain(site.baseline.iter().map(|name| format!(", against {name}")));
        let groups = |groups: &[GroupId]| groups.iter().copied().take(1000).map(group_id).collect::<Vec<_>>().join(" ");
        let left_out = (listing.lines.len() - chosen.len()) as u64;
        let mut view = Self {
            host: site.host.clone(),
            title: shorten(&title.collect::<String>(), 300),
            readers: listing
                .readers
                .iter()
                .take(2 * scale)
                .map(|(name, read)| (shorten(name, 60), groups(read)))
                .collect(),
            rows: Vec::new(),
            has_landings: report.totals.landings.is_some(),
            longest,
            omitted: (left_out > 0).then(|| {
                format!(
                    "{} with the least to show left out; rules.csv has every rule",
                    wording::count(left_out, "line")
                )
            }),
            index,
            shown: chosen.iter().map(|line| key(line)).collect(),
        };
        let mut skipped = 0;
        for line in &listing.lines {
            if !view.shown.contains(&key(line)) {
                skipped += 1;
                continue;
            }
            let (class, mark) = match line.edit {
                Edit::Kept => ("kept", ""),
                Edit::Added => ("added", "+"),
                Edit::Removed => ("removed", "−"),
            };
            let by_crawler = by_line.get(&line.number).map_or(&[][..], Vec::as_slice);
            view.rows.push(Row {
                skipped: std::mem::take(&mut skipped),
                id: id(index, key(line).0, line.number),
                number: if line.edit == Edit::Removed { String::new() } else { line.number.to_string() },
                class,
                mark,
                text: shorten(&line.text, 300),
                group: line.group.map(group_id).unwrap_or_default(),
                flag: flags
                    .get(&key(line))
                    .filter(|severity| **severity > Severity::Note)
                    .map(|severity| severity.as_str()),
                rule: figures_of(line).map(|row| view.rule(report, row, by_crawler, &line.top, listing)),
            });
        }
        view
    }

    fn rule(
        &self,
        report: &Report,
        line: &LineRow,
        by_crawler: &[&RuleRow],
        top: &[Count],
        listing: &Listing,
    ) -> RuleView {
        let bar =
            |(figure, longest): (u64, u64)| (number(figure), format!("{:.1}", 100.0 * wording::share(figure, longest)));
        let figures = by_crawler.iter().filter_map(|row| {
            let reader = listing
                .readers
                .iter()
                .take(self.readers.len())
                .position(|(name, _)| Some(name) == row.crawler.as_ref())?;
            Some(format!("{reader}:{}:{}", row.requests, row.landings.unwrap_or(0)))
        });
        let unit = capital(&report.unit);
        let crawlers = Grid::new(
            by_crawler,
            10,
            "rules.csv",
            &[
                ("Crawler", &|row| row.crawler.as_ref().map(Value::text)),
                (&unit, &|row| Some(Value::number(row.requests))),
                ("Newly blocked", &|row| row.newly_blocked.map(Value::number)),
                ("If deleted", &|row| row.flips_if_deleted.map(Value::number)),
                ("Landings", &|row| row.landings.map(Value::number)),
            ],
        );
        let urls = Grid::new(
            top.iter().take(5),
            5,
            "",
            &[("Top URLs", &|url| Some(Value::code(&url.name))), (&unit, &|url| Some(Value::number(url.requests)))],
        );
        let status = match (line.status, &line.status_detail) {
            (Status::Deciding, None) => format!(
                "Deleting it would change the verdict on {} of {}.",
                number(line.flips_if_deleted),
                number(line.requests)
            ),
            (Status::Deciding, Some(heir)) => format!(
                "Deleting it would change the verdict on {} of {}; {heir}.",
                number(line.flips_if_deleted),
                number(line.requests)
            ),
            (status, detail) => format!(
                "{}{}.",
                capital(status.label()),
                detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default()
            ),
        };
        RuleView {
            verdict: line.verdict.as_str(),
            bars: [Some(line.requests), line.landings].into_iter().flatten().zip(self.longest).map(bar).collect(),
            figures: figures.collect::<Vec<_>>().join(" "),
            status: shorten(&status, 300),
            grids: [crawlers, urls].into_iter().filter(|grid| !grid.rows.is_empty()).collect(),
        }
    }

    pub(super) fn anchor(&self, line: u32) -> Option<String> {
        self.shown.contains(&(false, line)).then(|| id(self.index, false, line))
    }

    /// The anchor of a line of the baseline that the draft lacks.
    pub(super) fn removed_anchor(&self, line: u32) -> Option<String> {
        self.shown.contains(&(true, line)).then(|| id(self.index, true, line))
    }
}
