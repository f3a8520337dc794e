//! Finds the rules that keep a search crawler from a whole language folder.

use crate::base::sort::CollectSorted;
use crate::rules::matcher::{Matcher, Search};
use crate::rules::robots::{Directive, Robots, RuleId};
use crate::url;

/// Returns the language folders in a file's rules and sitemaps, such as `fr` and `en-GB`.
pub(super) fn named_in(robots: &Robots) -> Vec<String> {
    let sitemaps = robots.lines.iter().filter(|line| line.directive == Directive::Sitemap);
    let sitemaps: Vec<String> = sitemaps.map(|line| url::text(&url::path_of(line.value()))).collect();
    let paths = robots.rules.iter().map(|rule| &rule.pattern).chain(&sitemaps);
    paths.filter_map(|path| first_folder(path)).map(String::from).sorted_distinct()
}

fn first_folder(pattern: &str) -> Option<&str> {
    let folder = pattern.trim_start_matches(['/', '*']).split(['/', '*']).next()?;
    url::is_locale(folder.as_bytes()).then_some(folder)
}

pub(super) fn blocking_rules(matcher: &Matcher, named: &[String], search: &mut Search) -> Vec<RuleId> {
    let mut blocking = |folder: &str| matcher.judge(format!("/{folder}/*/page").as_bytes(), search).blocking_rule();
    let by_folder: Vec<Option<RuleId>> = named.iter().map(|folder| blocking(folder)).collect();
    let mut rules: Vec<RuleId> = by_folder.iter().copied().flatten().collect();
    // A file that allows the languages that it names may block all others.
    if by_folder.contains(&None) {
        rules.extend(blocking("*"));
    }
    rules
}
