//! Finds a `Content-Signal` or a `Content-Usage` that says the opposite of the file's groups.
//!
//! Both state a preference for each use of the site's pages, as in `Content-Signal: search=yes, ai-train=no` and
//! `Content-Usage: train-ai=n`. A path before the preferences limits them to that part of the site.

use super::shutting_rule;
use crate::base::sorted::SortedMap;
use crate::crawler::{Catalogue, Crawler, Purpose};
use crate::finding::fact::{DirectiveFact, SignalContradicted};
use crate::finding::{Fact, Finding};
use crate::rules::matcher::Matchers;
use crate::rules::robots::{Line, Robots};
use crate::url;

/// The names of uses, each with the purpose of the crawlers that make it. Cloudflare's Content Signals and the IETF's
/// drafts on AI preferences have different names.
const USES: [(&str, Purpose); 6] = [
    ("search", Purpose::Search),
    ("ai-train", Purpose::AiTraining),
    ("train-ai", Purpose::AiTraining),
    ("train-genai", Purpose::AiTraining),
    ("ai-input", Purpose::AiSearch),
    ("ai-use", Purpose::AiSearch),
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Preference {
    line: u32,
    text: String,
    purpose: Purpose,
    is_permission: bool,
    is_for_a_path: bool,
}

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    if robots.lines.iter().all(|line| !is_signal(line)) {
        return;
    }
    let mut contradicted: SortedMap<Preference, SignalContradicted> = SortedMap::new();
    let crawlers = catalogue.crawlers().iter().filter(|crawler| crawler.reads_star() && !crawler.retired);
    for crawler in crawlers.filter(|crawler| USES.iter().any(|(_, purpose)| *purpose == crawler.purpose)) {
        let Some(preference) = preference_for(robots, crawler) else { continue };
        let is_let_in = shutting_rule(matchers.of(crawler)).is_none();
        if is_let_in == preference.is_permission {
            continue;
        }
        let best_known = catalogue.crawlers().iter().find(|other| other.purpose == crawler.purpose);
        let is_named = robots.choose(crawler).token.is_some_and(|token| token != "*");
        let has_own_signal =
            is_named && robots.other_lines_in(robots.rows_for(crawler)).any(|line| line.number == preference.line);
        let new = SignalContradicted {
            signal: preference.text.clone(),
            is_permission: preference.is_permission,
            crawlers: Vec::new(),
            is_plain: false,
        };
        let fact = contradicted.entry(preference).or_insert(new);
        fact.crawlers.push(crawler.name.clone());
        fact.is_plain |=
            best_known.is_some_and(|best| best.name == crawler.name) || has_own_signal || (is_let_in && is_named);
    }
    // To permit a use and shut out one greedy crawler is no contradiction.
    for (preference, fact) in contradicted.into_iter().filter(|(_, fact)| fact.is_plain || !fact.is_permission) {
        findings
            .push(Finding::new(Fact::Directive(DirectiveFact::SignalContradicted(fact))).at(robots, preference.line));
    }
}

/// Returns what the file says about a crawler's purpose: in the crawler's own group, or else for everyone. It returns
/// `None` if that differs from one part of the site to another.
fn preference_for(robots: &Robots, crawler: &Crawler) -> Option<Preference> {
    let about_it = |lines: &mut dyn Iterator<Item = &Line>| -> Vec<Preference> {
        lines
            .filter(|line| is_signal(line))
            .flat_map(preferences)
            .filter(|one| one.purpose == crawler.purpose)
            .collect()
    };
    let mut stated = about_it(&mut robots.other_lines_in(robots.rows_for(crawler)));
    if stated.is_empty() {
        let above_groups = robots.lines.iter().take_while(|line| robots.group_at(line.number).is_none());
        stated = about_it(&mut above_groups.chain(robots.other_lines_in(robots.rows_for(&Crawler::named("*")))));
    }
    stated.last().filter(|_| stated.iter().all(|one| !one.is_for_a_path)).cloned()
}

fn is_signal(line: &Line) -> bool {
    line.has_key("Content-Signal") || line.has_key("Content-Usage")
}

fn preferences(line: &Line) -> Vec<Preference> {
    let value = url::text(line.value()).to_ascii_lowercase();
    let (path, list) = value.split_once([' ', '\t']).filter(|_| value.starts_with('/')).unwrap_or(("/", &value));
    let parse = |text: &str| {
        let (name, answer) = text.split_once('=')?;
        let is_permission = match answer.trim() {
            "yes" | "y" => true,
            "no" | "n" => false,
            _ => return None,
        };
        let purpose = USES.iter().find(|(known, _)| *known == name.trim())?.1;
        Some(Preference {
            line: line.number,
            text: text.trim().into(),
            purpose,
            is_permission,
            is_for_a_path: path != "/",
        })
    };
    list.split(',').filter_map(parse).collect()
}
