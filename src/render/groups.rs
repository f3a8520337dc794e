//! Findings as people read them: all that concern one line together, and each thing said once.

use std::collections::BTreeMap;

use crate::base::wording;
use crate::finding::{Code, Finding, Severity};
use crate::report::Report;

/// The findings on one line, or one that is on no line.
pub(super) struct Group<'r> {
    /// Gravest first. There is at least one, and no two have the same code and standing.
    pub entries: Vec<Entry<'r>>,
    /// Later lines that have just the same to say.
    pub same_lines: Vec<u32>,
}

pub(super) struct Entry<'r> {
    pub finding: &'r Finding,
    /// How many more with its code stand on the same line, as for other crawlers.
    pub repeats: u64,
}

impl<'r> Group<'r> {
    /// A finding that is to be read by itself, whatever else is on its line.
    pub(super) fn alone(finding: &'r Finding) -> Self {
        Self { entries: vec![Entry { finding, repeats: 0 }], same_lines: Vec::new() }
    }

    pub(super) fn first(&self) -> &'r Finding {
        self.entries[0].finding
    }

    /// `new.txt:19`, or `new.txt:19, also 21 and 30`.
    pub(super) fn place(&self) -> Option<String> {
        let place = self.first().place()?;
        Some(if self.same_lines.is_empty() {
            place
        } else {
            format!("{place}, also {}", wording::list(&self.same_lines, 5))
        })
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        let words = |entry: &Entry<'r>| {
            let finding = entry.finding;
            (&finding.host, &finding.file, finding.severity, &finding.message, &finding.fix, &finding.examples)
        };
        self.first().code == other.first().code && self.entries.iter().map(words).eq(other.entries.iter().map(words))
    }
}

impl Entry<'_> {
    /// What follows the finding's message, if it stands for others too.
    pub(super) fn more(&self) -> String {
        if self.repeats == 0 { String::new() } else { format!(" (and {} more like it)", wording::number(self.repeats)) }
    }
}

/// In the order of the findings, which is gravest first.
pub(super) fn by_line<'r>(findings: impl Iterator<Item = &'r Finding>) -> Vec<Group<'r>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut by_place = BTreeMap::new();
    for finding in findings {
        let mut index = groups.len();
        if finding.line.is_some() {
            index = *by_place.entry((&finding.host, &finding.file, finding.line)).or_insert(index);
        }
        if index == groups.len() {
            groups.push(Group { entries: Vec::new(), same_lines: Vec::new() });
        }
        let entries = &mut groups[index].entries;
        let is_alike =
            |entry: &&mut Entry| entry.finding.code == finding.code && entry.finding.existing == finding.existing;
        match entries.iter_mut().find(is_alike) {
            Some(entry) => entry.repeats += 1,
            None => entries.push(Entry { finding, repeats: 0 }),
        }
    }
    let mut folded: Vec<Group> = Vec::new();
    for group in groups {
        match (folded.last_mut(), group.first().line) {
            (Some(last), Some(line)) if last.says_the_same_as(&group) => last.same_lines.push(line),
            _ => folded.push(group),
        }
    }
    folded
}

impl Report {
    /// What a short report shows: the errors and warnings, and then the harm that the live file does already.
    pub(super) fn urgent_groups(&self) -> Vec<Group<'_>> {
        let shown = || self.header.findings.iter().filter(|finding| !self.is_said_better(finding));
        let mut groups = by_line(shown().filter(|finding| finding.severity > Severity::Note));
        groups.extend(by_line(shown().filter(|finding| finding.existing && finding.is_harm())));
        groups
    }

    /// Whether another finding on the same line says the same, and more.
    pub(super) fn is_said_better(&self, finding: &Finding) -> bool {
        finding.code == Code::BlocksAssets
            && self.header.findings.iter().any(|other| {
                other.code == Code::AssetsBlocked
                    && other.severity >= finding.severity
                    && other.host == finding.host
                    && other.line == finding.line
            })
    }

    /// What is left to say once all but some of the urgent groups are shown.
    pub(super) fn other_findings(&self, left_out: &[Group]) -> Option<String> {
        let urgent = left_out.iter().flat_map(|group| &group.entries).map(|entry| entry.finding);
        let is_plain_note =
            |finding: &&Finding| finding.severity == Severity::Note && !(finding.existing && finding.is_harm());
        let rest: Vec<&Finding> = urgent.chain(self.header.findings.iter().filter(is_plain_note)).collect();
        let mut codes = Vec::new();
        for code in rest.iter().map(|finding| finding.code.as_str()) {
            if !codes.contains(&code) {
                codes.push(code);
            }
        }
        let what = wording::count(rest.len() as u64, if left_out.is_empty() { "note" } else { "more finding" });
        (!rest.is_empty()).then(|| format!("{what} in findings.csv (--out): {}", wording::list(codes, 3)))
    }
}
