//! Explains a verdict: which group the crawler reads, and why the rule won.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Matchers, RuleShape, Search, Verdict};
use crate::base::wording;
use crate::crawler::{Crawler, Obedience};
use crate::rules::robots::{GroupChoice, Robots};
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
    let choice = robots.choose(&crawler.tokens);
    let matcher = matchers.of_groups(choice.groups);
    let path = url::path_of(url.as_bytes());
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
        reason: why_this_rule(robots, &shapes, &path),
        group_reason: why_this_group(crawler, &choice),
        group: choice.token,
        beaten: shapes.iter().skip(1).map(|shape| robots.rules[shape.rule].line).collect(),
        path: url::text(&path),
        expected: None,
    }
}

fn why_this_rule(robots: &Robots, shapes: &[&RuleShape], path: &[u8]) -> String {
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
    if winner.strength != rule(winner).pattern.len() {
        reason += " (allowing index.htm also allows its folder)";
    }
    if !beaten.is_empty() {
        let name = |shape: &&RuleShape| format!("line {} ({})", rule(shape).line, rule(shape).text);
        reason += &format!("; it beats {}", wording::list(beaten.iter().map(name), 5));
    }
    reason
}

pub(crate) fn why_this_group(crawler: &Crawler, choice: &GroupChoice) -> String {
    let missed = crawler.tokens.iter().take_while(|token| Some(*token) != choice.token.as_ref());
    let missed = missed.map(String::as_str).collect::<Vec<_>>().join(" or ");
    let mut reason = match (&choice.token, choice.line) {
        (Some(token), Some(line)) if missed.is_empty() => format!("line {line} names {token}"),
        (Some(token), Some(line)) => format!("no group names {missed}, so it reads {token} (line {line})"),
        _ if crawler.tokens.is_empty() => "it reads no group".into(),
        _ if crawler.reads_star() => format!("no group names {missed}"),
        _ => format!("no group names {missed}, and it does not read *"),
    };
    if choice.groups.len() > 1 {
        reason += &format!("; the {} groups that name it are merged", choice.groups.len());
    }
    match crawler.obedience {
        Obedience::Ignores => reason + "; its operator says that it ignores robots.txt",
        Obedience::MayIgnore => reason + "; its operator says that it may ignore robots.txt",
        _ => reason,
    }
}
