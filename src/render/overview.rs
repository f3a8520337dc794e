//! What every report says first, in the words that text, Markdown, HTML and annotations share.

use std::borrow::Cow;
use std::cmp::Reverse;

use anstyle::Style;
use foldhash::HashSet;

use super::groups::{self, FindingGroup};
use super::style::{BAD, BOLD, DOUBTFUL, GOOD, TextStyle};
use crate::base::setting::Message;
use crate::base::sort::StableSort;
use crate::base::wording::{count, list, number};
use crate::finding::{Finding, Severity};
use crate::report::{Decision, Gate, Header, HostRow, Input, ReportKind};

/// A screen or a Markdown comment lists at most this many hosts.
pub(super) const HOSTS_SHOWN: usize = 5;

/// A report's header, with the few things that each command adds to it.
pub(super) struct Overview<'r> {
    pub header: &'r Header,
    pub input: Option<&'r Input>,
    /// What stands before the decision, if the report has something graver to say than its draft.
    pub lead: Option<Lead<'r>>,
    /// The part of the header's answer that the decision is about.
    pub answer: &'r str,
    /// The header's findings, which a command may reword.
    pub findings: Cow<'r, [Finding]>,
    /// The period, the number of lines and the command's own totals, if there was any input.
    pub context: Option<String>,
    /// A line of figures under the context, such as the accounts of the requests that a draft newly blocks.
    pub accounts: Option<String>,
    /// Whether suggestions have examined each host by itself, so that its answer matters even with no decision.
    pub has_a_draft_for_each_host: bool,
    /// A further sentence about each host, in the order of the header's hosts.
    pub host_notes: Vec<String>,
}

/// The first sentence of a report.
#[derive(Clone, Copy)]
pub(super) struct Lead<'r> {
    pub sentence: &'r str,
    pub severity: Severity,
}

impl Lead<'_> {
    pub fn tone(&self) -> Tone {
        match self.severity {
            Severity::Error => Tone { in_terminal: BAD, css_class: "sentence error" },
            Severity::Warning => Tone { in_terminal: DOUBTFUL, css_class: "sentence warning" },
            Severity::Note => Decision::NoChange.tone(),
        }
    }
}

/// A line that must stand out: that the input is incomplete, or the outcome of the gate.
pub(super) struct Alert {
    pub is_good: bool,
    pub text: String,
}

impl<'r> Overview<'r> {
    pub fn new(header: &'r Header, input: Option<&'r Input>, totals: &[String]) -> Self {
        let context = input.map(|input| {
            let period = input.first_day.zip(input.last_day).map(|(first, last)| first.until(last));
            let unreadable = (input.unreadable > 0).then(|| format!(", {} unreadable", number(input.unreadable)));
            let lines = count(input.lines, "line") + &unreadable.unwrap_or_default();
            let forged =
                (input.forged_visits > 0).then(|| format!("{} set aside", count(input.forged_visits, "forged visit")));
            [period.as_slice(), &[lines], totals, forged.as_slice()].concat().join(" · ")
        });
        Self {
            header,
            input,
            lead: None,
            has_a_draft_for_each_host: false,
            answer: &header.answer,
            findings: Cow::from(&header.findings),
            context,
            accounts: None,
            host_notes: Vec::new(),
        }
    }

    /// Returns the decision in words. If suggestions add no rule, there is nothing to decide, and so no label and
    /// no line about checks.
    pub fn label(&self) -> Option<&'static str> {
        let has_draft = self.header.decision != Decision::NoChange || self.header.report != ReportKind::Suggest;
        has_draft.then(|| self.label_of(self.header.decision))
    }

    pub fn label_of(&self, decision: Decision) -> &'static str {
        decision.label(self.header.report)
    }

    pub fn headline(&self) -> String {
        self.label().map(|label| format!("{label}: ")).unwrap_or_default() + self.answer
    }

    /// Returns each host with its note, the gravest decision first. It is empty unless there are several hosts.
    pub fn hosts(&self) -> Vec<(&HostRow, Option<&String>)> {
        let rows =
            self.header.hosts.iter().enumerate().filter(|_| self.label().is_some() || self.has_a_draft_for_each_host);
        let mut hosts: Vec<_> = rows.map(|(index, row)| (row, self.host_notes.get(index))).collect();
        hosts.stable_sort_by_key(|(row, _)| Reverse(row.decision));
        hosts
    }

    /// Returns the lines that stand under the decision: the context, the accounts, and the note about an only host.
    pub fn context_lines(&self) -> impl Iterator<Item = &String> {
        let only_host_note = self.host_notes.first().filter(|_| self.header.hosts.is_empty());
        self.context.iter().chain(&self.accounts).chain(only_host_note)
    }

    /// Returns what the user has limited the traffic to.
    pub fn filters(&self) -> &[String] {
        self.input.map_or(&[], |input| &input.filters)
    }

    /// Returns the name of the file that lists every host.
    pub fn hosts_file(&self) -> &'static str {
        match self.header.report {
            ReportKind::Replay | ReportKind::Weekly => "report.json",
            ReportKind::Followup => "deploys.csv",
            ReportKind::Suggest => "suggestions.json",
        }
    }

    /// Returns the name of the file that lists every finding.
    pub fn findings_file(&self) -> &'static str {
        if self.header.report == ReportKind::Suggest { "suggestions.json" } else { "findings.csv" }
    }

    pub fn alerts(&self) -> impl Iterator<Item = Alert> {
        let damaged = self.input.filter(|input| !input.complete);
        let damage = damaged.map(|input| Alert { is_good: false, text: damage_line(&input.damage, 2) });
        let gate = self.header.gate.as_ref().map(|gate| Alert { is_good: gate.passed, text: gate_line(gate) });
        damage.into_iter().chain(gate)
    }

    /// Names the checks that could not run, and gives each reason once.
    pub fn unchecked_line(&self, style: TextStyle) -> Option<String> {
        let mut by_reason: Vec<(&Message, Vec<&str>)> = Vec::new();
        for row in self.header.checks.iter().filter(|row| !row.ran) {
            match by_reason.iter_mut().find(|(reason, _)| **reason == row.reason) {
                Some((_, checks)) => checks.push(row.check.label()),
                None => by_reason.push((&row.reason, vec![row.check.label()])),
            }
        }
        let parts = by_reason.iter().map(|(reason, checks)| {
            let names: Vec<&str> = reason.settings.iter().filter_map(|&setting| style.name(setting)).collect();
            let see = if names.is_empty() { "" } else { "; see " };
            format!("{} ({reason}{see}{})", checks.join(", "), names.join(", "))
        });
        let line = format!("Not checked: {}", parts.collect::<Vec<_>>().join(" · "));
        (!by_reason.is_empty() && self.label().is_some()).then_some(line)
    }

    /// Returns the findings that a short report shows: the errors, the warnings and the crawlers that disobeyed a
    /// shipped file, and then the harm that the live file does already.
    pub fn urgent_groups(&self) -> Vec<FindingGroup<'_>> {
        let shown = || self.findings.iter().filter(|finding| !finding.is_said_better(&self.findings));
        let mut groups =
            groups::by_line(shown().filter(|finding| finding.severity > Severity::Note || finding.is_offence()));
        groups.extend(groups::by_line(shown().filter(|finding| finding.is_live_harm())));
        groups
    }

    /// Counts the findings that a short report does not show, which are those of `left_out` and the other notes.
    pub fn other_findings(&self, left_out: &[FindingGroup], style: TextStyle) -> Option<String> {
        let urgent = left_out.iter().flat_map(|group| &group.entries).map(|entry| entry.finding);
        let notes = self.findings.iter().filter(|finding| finding.severity == Severity::Note);
        let notes = notes.filter(|note| !note.is_offence() && !note.is_live_harm());
        let rest: Vec<&Finding> = urgent.chain(notes).collect();
        let mut seen = HashSet::default();
        let codes = rest.iter().map(|finding| finding.code).filter(|code| seen.insert(*code));
        let titles = codes.map(|code| format!("“{}”", code.title()));
        let what = count(rest.len() as u64, if left_out.is_empty() { "note" } else { "more finding" });
        (!rest.is_empty())
            .then(|| format!("{what} in {}: {}", style.report_file(self.findings_file()), list(titles, 3)))
    }
}

/// Says that the input could not all be read, and gives at most `most` of the causes.
pub(super) fn damage_line(causes: &[String], most: usize) -> String {
    format!("INCOMPLETE: these figures cover only what could be read. {}", list(causes, most))
}

fn gate_line(gate: &Gate) -> String {
    if gate.passed && gate.not_checked.is_empty() {
        "Passed your conditions".into()
    } else if gate.passed {
        let names = gate.not_checked.iter().map(|check| check.label());
        format!("Passed your conditions, without checking {}", list(names, usize::MAX))
    } else if gate.failures.is_empty() {
        "Failed your conditions: the input is incomplete".into()
    } else {
        format!("Failed your conditions: {}", gate.failures.join("; "))
    }
}

/// How a decision is coloured.
pub(super) struct Tone {
    pub in_terminal: Style,
    pub css_class: &'static str,
}

impl Decision {
    pub(super) fn tone(self) -> Tone {
        let (in_terminal, css_class) = match self {
            Self::DoNotShip | Self::ActNow => (BAD, "error"),
            Self::Check | Self::TooEarly => (DOUBTFUL, "warning"),
            Self::NoHarmFound => (GOOD, "fine"),
            Self::NoChange => (BOLD, "sentence"),
        };
        Tone { in_terminal, css_class }
    }
}
