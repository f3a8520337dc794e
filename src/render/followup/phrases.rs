//! The sentences of a follow-up that the screen, the Markdown and the page have in common.

use std::cmp::Reverse;

use crate::base::wording::{NO_HOST, count, number, rate};
use crate::finding::{Code, Finding, Severity};
use crate::render::groups::{self, Group};
use crate::render::views;
use crate::report::{Deploy, Followup, Gate, ShippedFrom};

impl Followup {
    /// The decision, and the sentence that explains it.
    pub(in crate::render) fn headline(&self) -> String {
        format!("{}: {}", self.header.decision.label(crate::report::ReportKind::Followup), self.header.answer)
    }

    /// The period, the lines, and the crawlers' requests.
    pub(in crate::render) fn context(&self) -> String {
        self.input.extent().chain([count(self.input.replayed, "crawler request")]).collect::<Vec<_>>().join(" · ")
    }

    pub(in crate::render) fn gate_line(&self) -> Option<String> {
        self.header.gate.as_ref().map(Gate::line)
    }

    pub(in crate::render) fn unchecked_line(&self) -> Option<String> {
        views::unchecked_line(&self.header.checks)
    }

    pub(in crate::render) fn has_several_hosts(&self) -> bool {
        self.deploys.len() > 1
    }

    /// The gravest first.
    pub(in crate::render) fn deploys_by_decision(&self) -> Vec<&Deploy> {
        let mut deploys: Vec<&Deploy> = self.deploys.iter().collect();
        deploys.sort_by_key(|deploy| Reverse(deploy.decision));
        deploys
    }

    /// The findings that are at least so grave, but for those that name an offender.
    pub(in crate::render) fn groups(&self, least: Severity) -> Vec<Group<'_>> {
        groups::by_line(
            self.header.findings.iter().filter(|finding| finding.severity >= least && finding.code != Code::Violations),
        )
    }

    pub(in crate::render) fn offences(&self) -> impl Iterator<Item = &Finding> {
        self.header.findings.iter().filter(|finding| finding.code == Code::Violations)
    }
}

impl Deploy {
    /// What it is called beside other hosts.
    pub(in crate::render) fn host_name(&self) -> &str {
        self.host.as_deref().unwrap_or(NO_HOST)
    }

    /// The day and how it is known, the days on each side, and the fetches since.
    pub(in crate::render) fn shipped_line(&self) -> String {
        let day = self.shipped.map(|day| day.in_words()).unwrap_or_default();
        let source = match (self.shipped_from, self.size_change()) {
            (ShippedFrom::Size, Some(change)) => format!(", going by the size of /robots.txt, which went {change}"),
            (_, Some(change)) => format!(", as given; the size of /robots.txt went {change}"),
            (_, None) => ", as given".into(),
        };
        let days =
            |days: f64| if days.fract() == 0.0 { count(days as u64, "day") } else { format!("{} days", rate(days)) };
        format!(
            "Shipped on {day}{source}. The log has {} before that day and {} after. Crawlers got the file {}.",
            days(self.days_before),
            days(self.days_after),
            count(self.fetches_served, "time"),
        )
    }

    fn size_change(&self) -> Option<String> {
        let sizes = self.size_before.zip(self.size_after)?;
        let change = match sizes {
            (0, 0) => "from no file to one".into(),
            (0, after) => format!("from no file to {}", count(after, "byte")),
            (before, 0) => format!("from {} to no file", count(before, "byte")),
            (before, after) => format!("from {} to {}", number(before), count(after, "byte")),
        };
        if sizes == (self.baseline_bytes, self.file_bytes) {
            return Some(change);
        }
        Some(format!(
            "{change} as logged (the files have {} and {})",
            number(self.baseline_bytes),
            number(self.file_bytes)
        ))
    }
}
