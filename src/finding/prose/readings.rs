//! Words the findings about lines that two parsers read differently.

use super::{Prose, say_of, write};
use crate::base::wording::{list, shorten};
use crate::finding::fact::{CommonSpelling, DifferingUrl, Disagreement, ReadingsDiffer};
use crate::rules::matcher::Verdict;
use crate::rules::robots::Rule;

pub(super) fn of(fact: &ReadingsDiffer) -> Prose {
    let engine = fact.parser.owner();
    let (cause, fix) = match &fact.cause {
        Disagreement::RowEnded { line, is_directive: true } => (
            format!("ends this group at line {line}, and so does not obey the rules that follow"),
            format!("add an empty `Disallow:` after line {line}, so that every parser ends the group there"),
        ),
        Disagreement::RowEnded { line, is_directive: false } => (
            format!(
                "ends this group at line {line}, which holds no instruction, and so does not obey the rules that follow"
            ),
            format!(
                "delete line {line} if these crawlers share the rules, and otherwise write an empty `Disallow:` \
                 in its place"
            ),
        ),
        Disagreement::Name { token } => (
            "compares the whole of this name with the start of its own, and so reads other groups".into(),
            format!("write `User-agent: {token}`, with nothing after it"),
        ),
        Disagreement::EmptyGroup => (
            "skips a group that gives it no rule, and obeys the * group in its place".into(),
            "delete this line if the * group is right for it, and otherwise write its own rules right below".into(),
        ),
        Disagreement::EmptyRule { overruled } => (
            format!("reads an empty Disallow as Allow: /, which overrules line {overruled}"),
            format!("delete this line if line {overruled} is meant, and otherwise delete line {overruled}"),
        ),
        Disagreement::Precedence { googles, own, spelling } => precedence(engine, googles, own, spelling),
        Disagreement::Key(meant) => (
            "skips this line, which Google obeys. To mend it may change what Yandex crawls, so that is left to you"
                .into(),
            write(meant),
        ),
    };
    let effect = fact.example.as_ref().map(|DifferingUrl { url, crawler, verdict }| {
        let (own, googles) = if *verdict == Verdict::Allowed { ("allowed", "block") } else { ("blocked", "allow") };
        format!(": {} is {own} for {crawler}, and Google's parser would {googles} it", shorten(url, 80))
    });
    say_of(engine, cause + &effect.unwrap_or_default(), fix)
}

fn precedence(engine: &str, googles: &Rule, own: &Rule, spelling: &CommonSpelling) -> (String, String) {
    let why = if googles.allow && googles.pattern.contains("/index.htm") {
        "does not allow a folder along with its index page"
    } else {
        "does not count * or a final $ in the length of a rule"
    };
    let cause = format!("{why}, so {} on line {} wins over this rule", shorten(&own.text, 60), own.line);
    let fix = match spelling {
        CommonSpelling::Add(lines) => {
            format!("add {}, which every parser lets win", list(lines.iter().map(|line| format!("`{line}`")), 3))
        }
        CommonSpelling::Strengthen(line) => format!(
            "delete or narrow line {0} if this rule is meant; if {engine}'s result is meant, write `{line}` on \
             line {0}",
            own.line
        ),
    };
    (cause, fix)
}
