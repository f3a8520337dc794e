//! Explains a verdict: which group the crawler reads, and why the rule won.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Matcher, Matchers, RuleShape, Search, Verdict};
use crate::base::wording;
use crate::crawler::{Crawler, Obedience, Parser};
use crate::rules::robots::{GroupChoice, Robots, Rule};
use crate::url;

/// How one URL is judged for one crawler.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The URL as it was given.
    pub url: String,
    /// The crawler's name.
    pub agent: String,
    /// Whether the crawler may fetch the URL.
    pub verdict: Verdict,
    /// The line of the deciding rule, if a rule matched.
    pub line: Option<u32>,
    /// The deciding rule as written.
    pub rule: Option<String>,
    /// The token of the group that the crawler reads, if there is one.
    pub group: Option<String>,
    /// Why that rule won, or why none did.
    pub reason: String,
    /// Why the crawler reads that group.
    pub group_reason: String,
    /// The lines of the other rules that match, strongest first.
    pub beaten: Vec<u32>,
    /// The encoded path and query that the rules were compared with.
    pub path: String,
    /// The verdict that a test expects, if the URL comes from one.
    #[serde(skip)]
    pub expected: Option<Verdict>,
}

/// Judges each pair of a URL and a crawler, and says why.
pub fn explain<'a>(robots: &Robots, cases: impl IntoIterator<Item = (&'a str, &'a Crawler)>) -> Vec<Explanation> {
    let matchers = Matchers::new(robots);
    let mut search = Search::default();
    cases.into_iter().map(|(url, crawler)| explain_one(&matchers, url, crawler, &mut search)).collect()
}

fn explain_one(matchers: &Matchers, url: &str, crawler: &Crawler, search: &mut Search) -> Explanation {
    let robots = matchers.robots;
    let choice = robots.choose(crawler);
    let matcher = matchers.of_selection(choice.selection);
    let path = url::typed_path(url);
    // The strongest shape of each rule that matches.
    let mut seen = BTreeSet::new();
    let shapes = matcher.matches(&path, search).iter().map(|&id| &matcher.shapes[id]);
    let shapes: Vec<&RuleShape> = shapes.filter(|shape| seen.insert(shape.rule)).collect();
    let rule = shapes.first().map(|shape| &robots.rules[shape.rule]);
    Explanation {
        url: url.into(),
        agent: crawler.name.clone(),
        verdict: Verdict::of(rule),
        line: rule.map(|rule| rule.line),
        rule: rule.map(|rule| rule.text.clone()),
        reason: why_this_rule(matcher, &shapes, &path) + &difference_from_google(matchers, crawler, rule, &path),
        group_reason: why_this_group(crawler, &choice),
        group: choice.token,
        beaten: shapes.iter().skip(1).map(|shape| robots.rules[shape.rule].line).collect(),
        path: url::text(&path),
        expected: None,
    }
}

/// Returns what to add to the reason, if Google's parser would give the crawler the other verdict than `rule` does.
fn difference_from_google(matchers: &Matchers, crawler: &Crawler, rule: Option<&Rule>, path: &[u8]) -> String {
    let robots = matchers.robots;
    if crawler.parser == Parser::Google {
        return String::new();
    }
    let by_google = matchers.of_selection(robots.choose_as(Parser::Google, crawler).selection);
    let other = robots.rule(by_google.judge(path, &mut Search::default()).rule);
    if Verdict::of(other) == Verdict::of(rule) {
        return String::new();
    }
    let line = other.map(|rule| format!(" by line {}", rule.line)).unwrap_or_default();
    let verdict = Verdict::of(other).as_str();
    format!(
        "; that is how {} reads the file, and for Google's parser the URL is {verdict}{line}",
        crawler.parser.owner()
    )
}

fn why_this_rule(matcher: &Matcher, shapes: &[&RuleShape], path: &[u8]) -> String {
    let robots = matcher.robots;
    let rule = |shape: &RuleShape| &robots.rules[shape.rule];
    let Some((winner, beaten)) = shapes.split_first() else {
        return if url::is_robots_txt(path) { "/robots.txt is always allowed" } else { "no rule matches" }.into();
    };
    let mut reason = match beaten.first() {
        None => "the only rule that matches".to_string(),
        Some(next) if next.strength < winner.strength => {
            format!("the longest match, {} characters against {}", winner.strength, next.strength)
        }
        Some(next) if next.allow != winner.allow => "Allow wins a tie in length".into(),
        Some(_) => "the earlier of equal rules".into(),
    };
    if robots.line(rule(winner).line).value.is_empty() {
        reason += " (an empty Disallow counts as Allow: /)";
    } else if matcher.parser == Parser::Yandex && !beaten.is_empty() {
        reason += " (* and a final $ are not counted)";
    } else if winner.strength != matcher.parser.strength(&rule(winner).pattern) {
        reason += " (allowing index.htm also allows its folder)";
    }
    if !beaten.is_empty() {
        let name = |shape: &&RuleShape| format!("line {} ({})", rule(shape).line, rule(shape).text);
        reason += &format!("; it beats {}", wording::list(beaten.iter().map(name), 5));
    }
    reason
}

pub(crate) fn why_this_group(crawler: &Crawler, choice: &GroupChoice) -> String {
    // Yandex's parser can settle on a start of a name that is no token of the catalogue.
    let is_chosen = |token: &String| choice.token.as_ref().is_some_and(|chosen| chosen.starts_with(token.as_str()));
    let missed = crawler.tokens.iter().take_while(|token| !is_chosen(token));
    let missed = missed.map(String::as_str).collect::<Vec<_>>().join(" or ");
    let mut reason = match (&choice.token, choice.line) {
        _ if let Some(line) = choice.skipped_line => {
            format!("line {line} names it and gives it no rule, so {} skips that group", crawler.parser.owner())
        }
        (Some(token), Some(line)) if missed.is_empty() => format!("line {line} names {token}"),
        (Some(token), Some(line)) => format!("no group names {missed}, so it reads {token} (line {line})"),
        _ if crawler.tokens.is_empty() => "it reads no group".into(),
        _ if crawler.reads_star() => format!("no group names {missed}"),
        _ => format!("no group names {missed}, and it does not read *"),
    };
    if choice.selection.groups.len() > 1 {
        reason += &format!("; the {} groups that name it are merged", choice.selection.groups.len());
    }
    match crawler.obedience {
        Obedience::Ignores => reason + "; its operator says that it ignores robots.txt",
        Obedience::MayIgnore => reason + "; its operator says that it may ignore robots.txt",
        _ => reason,
    }
}
