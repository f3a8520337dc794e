//! Writes the text of `robolog test`, `robolog diff` and `robolog crawlers`.

use std::io::{self, Write};

use super::grid::Grid;
use super::screen::WIDTH;
use super::style::{BAD, BOLD, DOUBTFUL, GOOD, TextStyle};
use crate::base::setting::Setting;
use crate::base::wording::{self, count, printable, shorten};
use crate::crawler::{Crawler, Obedience};
use crate::rules::diff::{Cause, Change, Diff};
use crate::rules::matcher::{Explanation, Verdict};

/// The text shows at most this many changes for one set of crawlers.
const CHANGES_SHOWN: usize = 40;

/// Writes each verdict with its rule, its group and the reasons for both.
pub fn write_explanations(explanations: &[Explanation], style: TextStyle, mut out: impl Write) -> io::Result<()> {
    for case in explanations {
        let verdict = style.paint(if case.verdict == Verdict::Blocked { BAD } else { GOOD }, case.verdict.as_str());
        let unmet = case.expected.filter(|expected| *expected != case.verdict);
        let unmet = unmet.map(|expected| format!(", EXPECTED {}", expected.as_str())).unwrap_or_default();
        writeln!(out, "{verdict}  {}  for {}{unmet}", printable(&case.url), printable(&case.agent))?;
        if case.path != case.url {
            writeln!(out, "  path   {}", case.path)?;
        }
        let rule =
            case.line.zip(case.rule.as_ref()).map(|(line, rule)| format!("line {line}, {rule}: ")).unwrap_or_default();
        writeln!(out, "  rule   {}", printable(&(rule + &case.reason)))?;
        let group = case.group.as_deref().unwrap_or("none");
        writeln!(out, "  group  {}: {}", printable(group), printable(&case.group_reason))?;
    }
    Ok(())
}

/// Writes how the file called `new` differs in meaning from the one called `old`.
pub fn write_diff(diff: &Diff, old: &str, new: &str, style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let old = printable(old);
    let new = printable(new);
    let ways = (diff.changes.len() + diff.directive_changes.len()) as u64;
    let answer = match diff.equivalent {
        Some(true) => format!("{old} and {new} are equivalent: they allow and block the same URLs for every crawler"),
        Some(false) if diff.same_verdicts == Some(true) => {
            format!(
                "{new} allows and blocks the same URLs as {old}, but differs from it in {}",
                count(ways, "other way")
            )
        }
        Some(false) => format!("{new} differs from {old} in {}", count(ways, "way")),
        None => format!(
            "Undecided: no difference between {old} and {new} was found, but they are too complex to prove that there \
             is none"
        ),
    };
    writeln!(out, "{}", style.paint(BOLD, &answer))?;
    for changes in diff.changes.chunk_by(|a, b| a.audience == b.audience) {
        let names =
            diff.audiences[changes[0].audience].iter().map(|name| if name == "*" { "any other crawler" } else { name });
        writeln!(out, "\n{}", style.paint(BOLD, &printable(&wording::list(names, 4))))?;
        if let Some(change) = changes.iter().find(|change| change.cause == Cause::Group) {
            writeln!(out, "  {}: {}", printable(&change.crawler), printable(&change.reason))?;
        }
        write_changes(changes, style, &mut out)?;
    }
    if !diff.directive_changes.is_empty() {
        writeln!(out, "\n{}", style.paint(BOLD, "Other lines than Allow and Disallow"))?;
        for change in diff.directive_changes.iter().take(CHANGES_SHOWN) {
            let old_line = || format!("old line {}", change.baseline_line.unwrap_or_default());
            writeln!(out, "  {}: {change}", change.line.map_or_else(old_line, |line| format!("new line {line}")))?;
        }
        if let Some(rest @ 1..) = diff.directive_changes.len().checked_sub(CHANGES_SHOWN) {
            writeln!(out, "  … and {rest} more in the JSON output")?;
        }
    }
    if !diff.undecided.is_empty() {
        writeln!(
            out,
            "\n{}",
            style.paint(DOUBTFUL, "Undecided: these pairs of rules have too many wildcards to compare")
        )?;
        write_changes(&diff.undecided, style, &mut out)?;
    }
    if !diff.complete && diff.equivalent.is_some() {
        writeln!(out, "\nThe files are too complex to compare in full, so there may be more changes.")?;
    }
    Ok(())
}

fn write_changes(changes: &[Change], style: TextStyle, out: &mut impl Write) -> io::Result<()> {
    let rule = |line: Option<u32>, rule: &Option<String>| {
        line.zip(rule.as_ref()).map_or("no rule".into(), |(line, rule)| format!("line {line}, {}", shorten(rule, 50)))
    };
    let grid = Grid::first(changes, CHANGES_SHOWN, &style.with_settings("the CSV output", &[Setting::CsvOutput]))
        .column("Now", |change| change.verdict.as_str())
        .column("Rule in the old file", |change| rule(change.baseline_line, &change.baseline_rule))
        .column("Rule in the new file", |change| rule(change.line, &change.rule))
        .column("Example URL", |change| change.example.as_ref())
        .finish();
    // An example is of use only whole, so these lines may be long.
    grid.lines(2000).iter().chain(&grid.omitted).try_for_each(|line| writeln!(out, "  {line}"))
}

/// Writes the catalogue as a table.
pub fn write_crawlers(crawlers: &[Crawler], style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let grid = Grid::all(crawlers)
        .column("Crawler", |crawler| &crawler.name)
        .column("Operator", |crawler| crawler.operator.as_ref())
        .column("Purpose", |crawler| crawler.purpose.label())
        .column("robots.txt", |crawler| match crawler.obedience {
            _ if crawler.control_token => "never crawls",
            Obedience::Obeys => "obeys",
            Obedience::MayIgnore => "may ignore",
            Obedience::Ignores => "ignores",
            Obedience::Unknown => "unknown",
        })
        .column("Names that it obeys, in order", |crawler| crawler.tokens.join(" > "))
        .finish();
    let lines = grid.lines(WIDTH);
    let (headings, rows) = lines.split_at(lines.len() - grid.rows.len());
    headings.iter().try_for_each(|line| writeln!(out, "{}", style.paint(BOLD, line)))?;
    rows.iter().try_for_each(|line| writeln!(out, "{line}"))
}
