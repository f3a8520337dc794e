//! Lays a report out as one screen of a terminal: the decision first, then what to fix, then the command's figures.

use std::io::{self, Write};

use anstyle::Style;

use super::grid::Grid;
use super::groups::FindingGroup;
use super::overview::{HOSTS_SHOWN, Overview};
use super::style::{BAD, BOLD, DIM, DOUBTFUL, GOOD, PLAIN, TextStyle};
use crate::base::wording::shorten;
use crate::finding::{Code, Finding, Severity};
use crate::report::{Decision, ReportKind};

pub(super) const WIDTH: usize = 120;
pub(super) const HEIGHT: usize = 70;

/// Writes a report in at most [`HEIGHT`] lines.
///
/// `figures` adds the command's own figures at one of `sizes`, which go from the largest to the smallest. The figures
/// shrink until the findings fit, or until the findings have `lines_for_findings`.
pub(super) fn write_screen<S: Copy>(
    overview: &Overview,
    style: TextStyle,
    lines_for_findings: usize,
    sizes: &[S],
    figures: impl Fn(&mut Screen, S),
    mut out: impl Write,
) -> io::Result<()> {
    let mut top = Screen::new(style);
    top.decision(overview);
    let mut all_findings = Screen::new(style);
    all_findings.findings(overview, lines_for_findings);

    let mut limits = Screen::new(style);
    for limit in &overview.header.limits {
        limits.say(DIM, 0, 2, &style.with_settings(&limit.text, &limit.settings));
    }

    let mut rest = Screen::new(style);
    for &size in sizes {
        rest.lines.clear();
        figures(&mut rest, size);
        if top.lines.len() + all_findings.lines.len() + rest.lines.len() + limits.lines.len() + 2 <= HEIGHT {
            break;
        }
    }
    let room = HEIGHT.saturating_sub(top.lines.len() + rest.lines.len() + limits.lines.len());
    // The figures of suggestions are their diagnosis, which matters more than the findings about their draft.
    if overview.header.report == ReportKind::Suggest {
        top.lines.append(&mut rest.lines);
        top.findings(overview, room);
        top.gap();
    } else {
        top.findings(overview, room);
    }
    top.lines.iter().chain(&rest.lines).chain(&limits.lines).take(HEIGHT).try_for_each(|line| writeln!(out, "{line}"))
}

/// Lines of text, each of which fits the width.
pub(super) struct Screen {
    pub style: TextStyle,
    lines: Vec<String>,
}

impl Screen {
    fn new(style: TextStyle) -> Self {
        Self { style, lines: Vec::new() }
    }

    pub fn gap(&mut self) {
        if self.lines.last().is_none_or(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }

    /// Wraps text onto at most `most` lines. Later lines are indented further than the first.
    pub fn say(&mut self, style: Style, indent: usize, most: usize, text: &str) {
        let text = shorten(text, most * WIDTH);
        let first = " ".repeat(indent);
        let later = " ".repeat(indent + 2);
        let options = textwrap::Options::new(WIDTH)
            .initial_indent(&first)
            .subsequent_indent(&later)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let mut wrapped: Vec<String> = textwrap::wrap(&text, options).into_iter().map(String::from).collect();
        if wrapped.len() > most {
            wrapped[most - 1] = shorten(&format!("{} …", wrapped[most - 1]), WIDTH);
            wrapped.truncate(most);
        }
        self.lines.extend(wrapped.iter().map(|line| self.style.paint(style, &shorten(line, WIDTH))));
    }

    pub fn table(&mut self, grid: &Grid) {
        if !grid.rows.is_empty() {
            self.gap();
            let mut lines = grid.lines(WIDTH);
            let headings = lines.len() - grid.rows.len();
            lines[..headings].iter_mut().for_each(|line| *line = self.style.paint(BOLD, line));
            lines.extend(grid.omitted.iter().map(|rest| self.style.paint(DIM, &format!("… {rest}"))));
            self.lines.append(&mut lines);
        }
    }

    /// Adds the decision, each host's decision, and how far they reach.
    fn decision(&mut self, overview: &Overview) {
        overview.lead.inspect(|lead| self.say(lead.tone().in_terminal, 0, 3, lead.sentence));
        let style = if overview.lead.is_some() { PLAIN } else { overview.header.decision.tone().in_terminal };
        self.say(style, 0, 3, &overview.headline());
        let hosts = overview.hosts();
        for (row, note) in hosts.iter().take(HOSTS_SHOWN) {
            let label = if overview.has_a_draft_for_each_host && row.decision < Decision::Check {
                String::new()
            } else {
                format!("{}: ", overview.label_of(row.decision))
            };
            self.say(PLAIN, 2, 2, &format!("{}  {label}{}", shorten(&row.host, 40), row.answer));
            note.inspect(|note| self.say(DIM, 4, 2, note));
        }
        if hosts.len() > HOSTS_SHOWN {
            self.say(DIM, 2, 1, &format!("… and {} more in {}", hosts.len() - HOSTS_SHOWN, overview.hosts_file()));
        }
        overview.context_lines().for_each(|line| self.say(PLAIN, 0, 4, line));
        overview.alerts().for_each(|alert| self.say(if alert.is_good { GOOD } else { BAD }, 0, 3, &alert.text));
        overview.unchecked_line(self.style).inspect(|line| self.say(PLAIN, 0, 7, line));
    }

    /// Adds as many findings as fit in `room` lines, and a count of the rest.
    fn findings(&mut self, overview: &Overview, room: usize) {
        let end = self.lines.len() + room.saturating_sub(2);
        let groups = overview.urgent_groups();
        let mut shown = 0;
        let mut last_heading = None;
        for group in &groups {
            let (style, heading) = heading(overview, group);
            let mut entry = Self::new(self.style);
            if last_heading.replace(heading) != Some(heading) {
                entry.gap();
                entry.say(style, 0, 1, heading);
            }
            entry.group(group);
            if self.lines.len() + entry.lines.len() > end {
                break;
            }
            self.lines.append(&mut entry.lines);
            shown += 1;
        }
        if let Some(rest) = overview.other_findings(&groups[shown..], self.style) {
            if shown == 0 {
                self.gap();
            }
            self.say(DIM, if shown == 0 { 0 } else { 2 }, 2, &rest);
        }
    }

    /// Adds a line of a robots.txt, and under it each thing that is wrong with it.
    fn group(&mut self, group: &FindingGroup) {
        let mut indent = 2;
        if let Some(place) = group.place() {
            let rule = group.first().rule.as_ref().map(|rule| format!("  {}", shorten(rule, 60)));
            self.say(PLAIN, indent, 1, &(shorten(&place, 56) + &rule.unwrap_or_default()));
            indent += 2;
        }
        let style = self.style;
        let fix_of = |finding: &Finding| Some(style.with_settings(finding.fix.as_ref()?, &finding.settings));
        for entry in &group.entries {
            let finding = entry.finding;
            let is_about_urls = finding.is_harm() || finding.is_after_deploy() || finding.code == Code::Unweighed;
            let example = finding.examples.first().filter(|_| is_about_urls);
            let example = example
                .map(|url| {
                    format!(
                        "{} {}",
                        if finding.is_after_deploy() { ". One of the URLs is" } else { ", such as" },
                        shorten(url, 50)
                    )
                })
                .unwrap_or_default();
            let message = shorten(&finding.message, 330);
            self.say(PLAIN, indent, 4, &format!("{message}{example}{} [{}]", entry.more(), finding.code.as_str()));
            // The usual fix of a harm goes without saying.
            let needs_fix = finding.line.is_none()
                || finding.has_costly_fix
                || finding.is_after_deploy()
                || finding.code == Code::Unweighed
                || (finding.severity == Severity::Error && !finding.is_harm());
            fix_of(finding).filter(|_| needs_fix).inspect(|fix| self.say(DIM, indent + 2, 3, fix));
        }
        // All harms of one line have the same replacement.
        let replaced = group.entries.iter().map(|entry| entry.finding).find(|finding| finding.replacement.is_some());
        replaced.and_then(fix_of).inspect(|fix| self.say(PLAIN, indent, 3, &format!("Fix: {fix}")));
    }
}

/// Returns the heading that a group of findings stands under, with its style.
fn heading(overview: &Overview, group: &FindingGroup) -> (Style, &'static str) {
    let is_shipped = overview.header.report.looks_back();
    let has_draft = !is_shipped && overview.label().is_some();
    match group.first().severity {
        Severity::Error if is_shipped => (BAD, "Act now"),
        Severity::Error => (BAD, if has_draft { "Fix before shipping" } else { "Fix" }),
        Severity::Warning => (DOUBTFUL, if has_draft { "Check before shipping" } else { "Check" }),
        Severity::Note => (BOLD, if is_shipped { "Who disobeyed" } else { "The live file does this harm already" }),
    }
}
