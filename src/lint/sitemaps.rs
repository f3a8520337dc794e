//! Finds the sitemaps that a file names and also blocks.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::reach::shutting_rule;
use crate::base::sort::in_key_order;
use crate::crawler::Catalogue;
use crate::finding::{Fact, Finding};
use crate::rules::matcher::{Matchers, Search};
use crate::rules::robots::{Directive, Robots, RuleId};
use crate::url;

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, host: Option<&str>, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    let paths = own_sitemaps(robots, host);
    let mut blocked: HashMap<RuleId, BTreeSet<String>> = HashMap::default();
    let mut search = Search::default();
    for crawler in catalogue.main_search_crawlers() {
        let matcher = matchers.of(crawler);
        // A site that is shut has a finding for that, and no use for a sitemap.
        if paths.is_empty() || shutting_rule(matcher).is_some() {
            continue;
        }
        for path in &paths {
            if let Some(rule) = matcher.judge(path, &mut search).blocking_rule() {
                blocked.entry(rule).or_default().insert(url::text(path));
            }
        }
    }
    for (rule, paths) in in_key_order(blocked) {
        let paths = Vec::from_iter(paths);
        let finding = Finding::new(Fact::OwnSitemapBlocked { path: paths[0].clone(), more: paths.len() as u64 - 1 });
        findings.push(finding.at(robots, robots.rules[rule].line).with_examples(paths.into_iter().take(5)));
    }
}

/// Returns the paths of a file's sitemaps, less those known to be on another host.
pub(crate) fn own_sitemaps(robots: &Robots, host: Option<&str>) -> Vec<Vec<u8>> {
    let name = robots.name().as_bytes();
    let own = host.map(String::from).or_else(|| url::without_scheme(name).map(url::host));
    let addresses = robots.lines.iter().filter(|line| line.directive == Directive::Sitemap).map(|line| line.value());
    let is_own = |address: &&[u8]| {
        url::without_scheme(address).is_some() && own.as_ref().is_none_or(|own| *own == url::host(address))
    };
    addresses.filter(is_own).map(url::path_of).collect()
}
