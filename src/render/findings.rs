//! Writes findings as a compiler shows them, and as GitHub annotations.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::TextStyle;
use super::overview::Overview;
use crate::base::wording::{self, printable, shorten};
use crate::finding::{Finding, Severity};
use crate::report::{Header, Input};

/// Writes each finding with its line, a marker, what crawlers will do and what to write instead; then a count.
pub fn write_findings(findings: &[Finding], style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let renderer = if style.color { Renderer::styled() } else { Renderer::plain() }.term_width(120);
    for finding in findings {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = annotate_snippets::Group::with_title(
            level.primary_title(printable(&finding.message)).id(finding.code.as_str()),
        );
        let file = printable(finding.file.as_deref().unwrap_or_default());
        if let (Some(line), Some(text)) = (finding.line, &finding.rule) {
            let part = |span: std::ops::Range<usize>| shorten(text.get(span).unwrap_or_default(), 90);
            let before = part(0..finding.span.start);
            let marked = part(finding.span.clone());
            let marker = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            let source = before + &marked + &part(finding.span.end..text.len());
            group = group.element(Snippet::source(source).line_start(line as usize).path(file).annotation(marker));
        } else if !file.is_empty() {
            group = group.element(Origin::path(file));
        }
        let fix = finding.fix.as_ref().map(|fix| style.with_settings(&printable(fix), &finding.settings));
        let group = group.elements(fix.map(|fix| Level::HELP.message(fix)));
        writeln!(out, "{}\n", renderer.render(&[group]))?;
    }
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count() as u64;
        (count > 0).then(|| wording::count(count, severity.as_str()))
    });
    writeln!(out, "{}", if findings.is_empty() { "No findings".into() } else { wording::list(counts, 3) })
}

/// Escapes text for a workflow command. The runner also obeys its older `##[command]` anywhere in a line.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace("##[", "## [")
}

/// Writes a report's decision and what it could not check as one workflow command, and then its findings as
/// [`write_annotations`] does.
pub fn write_report_annotations(header: &Header, input: &Input, mut out: impl Write) -> io::Result<()> {
    let overview = Overview::new(header, Some(input), &[]);
    let mut lines = vec![data(&overview.headline())];
    lines.extend(overview.alerts().map(|alert| data(&alert.text)));
    lines.extend(overview.unchecked_line(TextStyle::default()).as_deref().map(data));
    writeln!(out, "::notice title=robolog::{}", lines.join("%0A"))?;
    write_annotations(&header.findings, out)
}

/// Writes findings as workflow commands, which GitHub Actions shows on the lines of a pull request.
pub fn write_annotations(findings: &[Finding], mut out: impl Write) -> io::Result<()> {
    for finding in findings {
        let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.as_str() };
        let file =
            finding.file.iter().map(|file| format!("file={},", data(file).replace(':', "%3A").replace(',', "%2C")));
        let place: String = file.chain(finding.line.map(|line| format!("line={line},"))).collect();
        let fix = finding.fix.as_ref().map(|fix| format!("%0AFix: {}", data(fix))).unwrap_or_default();
        writeln!(out, "::{level} {place}title={}::{}{fix}", finding.code.as_str(), data(&finding.message))?;
    }
    Ok(())
}
