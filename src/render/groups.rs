//! Groups findings as people read them: all that concern one line stand together, and each thing is said once.

use foldhash::HashMap;

use crate::base::wording;
use crate::finding::{Code, Finding, Severity};

/// The findings on one line, or a single finding that is on no line.
pub(super) struct FindingGroup<'r> {
    /// The findings, gravest first. There is at least one, and no two agree in both `code` and `existing`.
    pub entries: Vec<GroupEntry<'r>>,
    /// The later lines that have just the same findings.
    pub same_lines: Vec<u32>,
}

pub(super) struct GroupEntry<'r> {
    pub finding: &'r Finding,
    /// How many more findings with this code are on the same line, such as for other crawlers.
    pub repeats: u64,
}

impl<'r> FindingGroup<'r> {
    pub fn first(&self) -> &'r Finding {
        self.entries[0].finding
    }

    /// Returns a place such as `new.txt:19` or `new.txt:19, also 21 and 30`. A finding on no file has at most a host.
    pub fn place(&self) -> Option<String> {
        let Finding { host, file, line, .. } = self.first();
        let Some(file) = file else { return host.clone() };
        let host = host.as_ref().map(|host| format!("{host} "));
        let line = line.map(|line| format!(":{line}"));
        let also = (!self.same_lines.is_empty()).then(|| format!(", also {}", wording::list(&self.same_lines, 5)));
        Some([host, Some(wording::file_name(file).into()), line, also].into_iter().flatten().collect())
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        let words = |entry: &GroupEntry<'r>| {
            let finding = entry.finding;
            (&finding.host, &finding.file, finding.severity, &finding.message, &finding.fix, &finding.examples)
        };
        self.first().code == other.first().code && self.entries.iter().map(words).eq(other.entries.iter().map(words))
    }
}

impl GroupEntry<'_> {
    /// Returns the words that follow the finding's message, if it stands for other findings too.
    pub fn more(&self) -> String {
        if self.repeats == 0 { String::new() } else { format!(" (and {} more like it)", wording::number(self.repeats)) }
    }
}

/// Groups findings by their line, and keeps their order.
pub(super) fn by_line<'r>(findings: impl Iterator<Item = &'r Finding>) -> Vec<FindingGroup<'r>> {
    let mut groups: Vec<FindingGroup> = Vec::new();
    let mut by_place = HashMap::default();
    for finding in findings {
        let mut index = groups.len();
        if finding.line.is_some() && !finding.is_offence() {
            index = *by_place.entry((&finding.host, &finding.file, finding.line)).or_insert(index);
        }
        if index == groups.len() {
            groups.push(FindingGroup { entries: Vec::new(), same_lines: Vec::new() });
        }
        let entries = &mut groups[index].entries;
        let is_alike =
            |entry: &&mut GroupEntry| entry.finding.code == finding.code && entry.finding.existing == finding.existing;
        match entries.iter_mut().find(is_alike) {
            Some(entry) => entry.repeats += 1,
            None => entries.push(GroupEntry { finding, repeats: 0 }),
        }
    }
    let mut folded: Vec<FindingGroup> = Vec::new();
    for group in groups {
        match (folded.last_mut(), group.first().line) {
            (Some(last), Some(line)) if last.says_the_same_as(&group) => last.same_lines.push(line),
            _ => folded.push(group),
        }
    }
    folded
}

impl Finding {
    /// Returns whether another of the findings, on the same line, says the same as this one and more.
    pub(super) fn is_said_better(&self, all: &[Self]) -> bool {
        self.code == Code::BlocksAssets
            && all.iter().any(|other| {
                other.code == Code::AssetsBlocked
                    && other.severity >= self.severity
                    && other.host == self.host
                    && other.line == self.line
            })
    }

    /// Returns whether the finding names a crawler that disobeyed a shipped file. Each of those is shown by itself.
    pub(super) fn is_offence(&self) -> bool {
        self.code == Code::Violations && self.is_after_deploy()
    }

    pub(super) fn is_live_harm(&self) -> bool {
        self.live_severity > Severity::Note && self.is_harm()
    }
}
