//! Finds rules that shut a crawler out of the whole site, or that reveal a private area.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use crate::crawler::{Catalogue, Crawler, MAIN_SEARCH_CRAWLERS, Purpose};
use crate::finding::{Fact, Finding};
use crate::rules::matcher::{Matcher, Matchers, Search};
use crate::rules::robots::{LineEdit, Robots, Rule};

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    findings.extend(shut_out(matchers, catalogue));
    let mut named = HashSet::default();
    let private =
        robots.rules.iter().filter(|rule| !rule.allow && is_private(&rule.pattern) && named.insert(&rule.pattern));
    findings.extend(private.map(|rule| Finding::new(Fact::RevealsPrivatePath).at(robots, rule.line)));
}

/// Returns the rule that keeps a crawler from every page. Allowing only a sitemap or `ads.txt` opens no page.
pub(crate) fn shutting_rule<'r>(matcher: &Matcher<'r>) -> Option<&'r Rule> {
    let mut search = Search::default();
    let rule = matcher.judge(b"/*", &mut search).blocking_rule()?;
    let is_housekeeping = |pattern: &str| {
        ["ads.txt", "robots.txt", "sitemap", "favicon", ".well-known"].iter().any(|name| pattern.contains(name))
    };
    let opens_a_page = matcher.shapes.iter().filter(|shape| shape.allow).any(|shape| {
        !is_housekeeping(&matcher.robots.rules[shape.rule].pattern)
            && !matcher.judge(shape.shape.generic_path(), &mut search).blocked
    });
    if opens_a_page { None } else { Some(&matcher.robots.rules[rule]) }
}

/// Returns whether a crawler may still fetch pages under any of some files. One that is retired is not counted, and
/// nor is a fetcher with no token, such as one for feeds, which no robots.txt can address.
pub(crate) fn is_let_in<'m, 'r: 'm>(crawler: &Crawler, files: impl IntoIterator<Item = &'m Matchers<'r>>) -> bool {
    let is_open = |file: &Matchers| shutting_rule(file.of(crawler)).is_none();
    !crawler.retired && !crawler.tokens.is_empty() && (crawler.ignores_robots_txt() || files.into_iter().any(is_open))
}

/// Returns whether some edits would shut a main search crawler out of a site that it can crawl now.
pub(crate) fn would_shut_out(file: &Robots, edits: &[LineEdit], catalogue: &Catalogue) -> bool {
    let edited = file.edited(edits.to_vec());
    let [before, after] = [file, &edited].map(Matchers::new);
    let mut crawlers = catalogue.main_search_crawlers();
    crawlers.any(|crawler| shutting_rule(after.of(crawler)).is_some() && shutting_rule(before.of(crawler)).is_none())
}

fn shut_out(matchers: &Matchers, catalogue: &Catalogue) -> Vec<Finding> {
    let robots = matchers.robots;
    let mut by_line: BTreeMap<u32, Vec<&str>> = BTreeMap::new();
    for crawler in catalogue.crawlers().iter().filter(|crawler| crawler.purpose == Purpose::Search && !crawler.retired)
    {
        if let Some(rule) = shutting_rule(matchers.of(crawler)) {
            by_line.entry(rule.line).or_default().push(&crawler.name);
        }
    }
    let everyone = shutting_rule(matchers.of_groups(robots.groups_naming("*"))).map(|rule| rule.line);
    by_line.extend(everyone.filter(|line| !by_line.contains_key(line)).map(|line| (line, Vec::new())));
    let finding = |(line, names): (u32, Vec<&str>)| {
        let fact = Fact::BlocksEverything {
            is_star: everyone == Some(line),
            has_main: names.iter().any(|name| MAIN_SEARCH_CRAWLERS.contains(name)),
            search_crawlers: names.into_iter().map(String::from).collect(),
        };
        Finding::new(fact).at(robots, line)
    };
    by_line.into_iter().map(finding).collect()
}

fn is_private(pattern: &str) -> bool {
    static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"admin|administrator|phpmyadmin|adminer|backups?|secrets?|confidential|staging|dumps?";
        Regex::new(&format!(
            r"(?-u)[/_.-](?:{names})(?:$|[/_.*$-])|^/private(?:$|[/*$])|/\.(?:git|env|svn)\b|\.(?:sql|bak)\$?$"
        ))
        .expect("a constant pattern")
    });
    // Every WordPress and Shopify site has these, so they tell nobody anything.
    let path = pattern.split('?').next().unwrap_or_default();
    PRIVATE.is_match(&path.to_ascii_lowercase()) && !path.contains("/wp-admin") && path != "/admin"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_rule_shuts_a_crawler_out_if_it_closes_the_only_open_section() {
        let file = Robots::parse("", b"User-agent: *\nDisallow: /\nAllow: /shop\n");
        let shuts_out = |rule: &str| would_shut_out(&file, &[LineEdit::insert_after(3, [rule])], &Catalogue::builtin());
        assert_eq!(["Disallow: /shop*", "Disallow: /shop/cart"].map(shuts_out), [true, false]);
    }
}
