//! Rules that reach further than their author may think.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use crate::crawler::{Catalogue, MAIN_SEARCH_CRAWLERS, Purpose};
use crate::finding::{Fact, Finding};
use crate::matcher::{Matcher, Matchers, Search};
use crate::robots::{Robots, Rule};

/// Languages that sites have folders for. Codes that are more often words (`id`, `my`, `hr`, `is`) need a region.
const LANGUAGES: &str =
    "ar bg ca cs da de el en es et fa fi fr he hi hu it ja ko lt lv nb nl no pl pt ro ru sk sl sr sv th tr uk vi zh";
const LANGUAGES_WITH_REGION: &str = "id ms hr is";
/// Folders that hold a site's CSS and JavaScript.
const ASSET_FOLDERS: &str = "js css javascript javascripts stylesheets styles static assets _next _nuxt \
    wp-includes wp-content wp-content/themes wp-content/plugins";

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    findings.extend(shut_out(matchers, catalogue));
    let mut seen = HashSet::default();
    let mut search = Search::default();
    for crawler in catalogue.main_search_crawlers() {
        let matcher = matchers.of(crawler);
        for shape in matcher.shapes.iter().filter(|shape| !shape.allow) {
            let rule = &robots.rules[shape.rule];
            let Some((suspicion, ending)) = suspicion(&rule.pattern) else { continue };
            let sample = [shape.shape.generic_path(), ending.as_bytes()].concat();
            if matcher.judge(&sample, &mut search).rule == Some(shape.rule) && seen.insert(shape.rule) {
                let crawler = crawler.name.clone();
                let fact = match suspicion {
                    Suspicion::Assets => Fact::BlocksAssets { crawler },
                    Suspicion::Locale => Fact::BlocksLocale { crawler },
                };
                findings.push(Finding::new(fact).at(robots, rule.line));
            }
        }
    }
    let mut named = HashSet::default();
    let private =
        robots.rules.iter().filter(|rule| !rule.allow && is_private(&rule.pattern) && named.insert(&rule.pattern));
    findings.extend(private.map(|rule| Finding::new(Fact::RevealsPrivatePath).at(robots, rule.line)));
}

/// The rule that keeps a crawler from every page, if one does. Allowing only a sitemap or `ads.txt` opens no page.
pub(super) fn shutting_rule<'r>(matcher: &Matcher<'r>) -> Option<&'r Rule> {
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

fn shut_out(matchers: &Matchers, catalogue: &Catalogue) -> Vec<Finding> {
    let robots: &Robots = matchers.robots;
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

enum Suspicion {
    Assets,
    Locale,
}

/// What a pattern seems to block, and what to add to its generic path for an example of that.
fn suspicion(pattern: &str) -> Option<(Suspicion, &'static str)> {
    let body = pattern.trim_end_matches(['*', '$']);
    let is_open = !pattern.ends_with('$');
    if [".js", ".css", ".mjs"].iter().any(|extension| body.trim_end_matches('?').ends_with(extension)) {
        return Some((Suspicion::Assets, ""));
    }
    let folder = body.trim_end_matches('/').trim_start_matches(['/', '*']);
    let is_code_folder = matches!(folder.rsplit('/').next(), Some("js" | "css")) || folder == "_next/static";
    let is_listed =
        |list: &str, name: &str| name.len() <= 20 && list.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    if is_open && !folder.contains('?') && (is_code_folder || (!folder.is_empty() && is_listed(ASSET_FOLDERS, folder)))
    {
        return Some((
            Suspicion::Assets,
            if folder.ends_with("css") || folder.contains("style") { "/site.css" } else { "/app.js" },
        ));
    }
    let is_locale = match folder.split_once(['-', '_']) {
        Some((language, region)) => {
            region.len() == 2 && (is_listed(LANGUAGES, language) || is_listed(LANGUAGES_WITH_REGION, language))
        }
        None => folder.len() == 2 && is_listed(LANGUAGES, folder),
    };
    (is_open && is_locale && body.get(1..=folder.len()) == Some(folder)).then_some((Suspicion::Locale, "/page"))
}

fn is_private(pattern: &str) -> bool {
    static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"admin|administrator|phpmyadmin|adminer|backups?|secrets?|confidential|staging|dumps?";
        Regex::new(&format!(
            r"(?i-u)[/_.-](?:{names})(?:$|[/_.*$-])|^/private(?:$|[/*$])|/\.(?:git|env|svn)\b|\.(?:sql|bak)\$?$"
        ))
        .expect("a constant pattern")
    });
    // Every WordPress and Shopify site has these, so they tell nobody anything.
    let path = pattern.split('?').next().unwrap_or_default();
    PRIVATE.is_match(path) && !path.contains("/wp-admin") && path != "/admin"
}
