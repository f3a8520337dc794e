//! Finds faults in the bytes of a file, and in single lines.

use std::sync::Arc;

use super::spacing;
use crate::crawler::Catalogue;
use crate::finding::fact::{DirectiveFact, MeantLine, NotTextKind, Rewrite};
use crate::finding::{Fact, Finding, in_place_of};
use crate::rules::robots::{Directive, LINE_LIMIT, Line, Robots};
use crate::url;

pub(super) fn check(robots: &Robots, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    if let Some(finding) = check_is_text(robots) {
        return findings.push(finding);
    }
    if robots.has_byte_order_mark {
        findings.push(Finding::new(Fact::ByteOrderMark).in_file(robots));
    }
    if robots.rules_past_limit > 0 {
        let fact = Fact::RulesPastLimit { rules: robots.rules_past_limit };
        findings.push(Finding::new(fact).at(robots, robots.own_lines().len() as u32));
    }
    let delay_readers = catalogue.crawlers().iter().filter(|crawler| crawler.crawl_delay == Some(true));
    let delay_readers: Arc<[String]> = delay_readers.map(|crawler| crawler.name.clone()).collect();
    let first_group = robots.agents().next().map_or(u32::MAX, |agent| agent.line);
    // The last line of a file that is too large is cut, and is not the author's fault.
    let whole_lines = &robots.own_lines()[..robots.own_lines().len() - usize::from(robots.rules_past_limit > 0)];
    for line in whole_lines.iter().filter(|line| robots.manager_of(line.number).is_none()) {
        if let Some(fact) = spacing::fault(line) {
            findings.push(Finding::new(fact).at(robots, line.number));
            continue;
        }
        if let Some(fact) = key_fault(line, &delay_readers) {
            findings.push(Finding::new(fact).at_key(robots, line.number));
        }
        if let Some(fact) = value_fault(line, line.number < first_group) {
            findings.push(Finding::new(fact).at(robots, line.number));
        }
    }
}

pub(super) fn check_is_text(robots: &Robots) -> Option<Finding> {
    let fact = Fact::NotText { content: not_text(robots)?, has_rules: !robots.rules.is_empty() };
    Some(Finding::new(fact).in_file(robots))
}

pub(super) fn not_text(robots: &Robots) -> Option<NotTextKind> {
    let first = &robots.own_lines().iter().find(|line| !line.is_blank())?.raw;
    let start = first.trim_ascii_start()[..].iter().take(100).map(u8::to_ascii_lowercase).collect::<Vec<_>>();
    let starts = |marks: &[&[u8]]| marks.iter().any(|mark| start.starts_with(mark));
    match start.as_slice() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0xff, 0, _, 0, ..] | [0, 1..=0xff, 0, ..] => {
            Some(NotTextKind::Utf16)
        }
        _ if starts(&[b"<!doctype", b"<html", b"<head", b"<body", b"<?xml", b"<script", b"<meta", b"<pre"]) => {
            Some(NotTextKind::WebPage)
        }
        [b'<', b'!' | b'a'..=b'z', ..] if robots.groups.is_empty() => Some(NotTextKind::WebPage),
        _ if starts(&[b"{\\rtf"]) => Some(NotTextKind::RichText),
        _ if starts(&[b"\x1f\x8b", b"pk\x03\x04", b"%pdf", b"\xd0\xcf\x11\xe0"]) => Some(NotTextKind::Binary),
        _ if start.contains(&0) && robots.groups.is_empty() => Some(NotTextKind::Binary),
        _ => None,
    }
}

pub(super) fn with_key(line: &Line, key: &'static str) -> Rewrite {
    Rewrite { key, value: url::text(line.sitemap().unwrap_or(line.value())) }
}

fn key_fault(line: &Line, delay_readers: &Arc<[String]>) -> Option<Fact> {
    if line.directive == Directive::Nothing {
        return None;
    }
    let Some(proper) = line.directive.spelling() else { return Some(other_key(line, delay_readers)) };
    if line.has_longer_key() {
        return Some(Fact::LongerKey { key: url::text(line.key()), read_as: proper });
    }
    if line.is_misspelled() {
        return Some(Fact::MisspelledDirective(with_key(line, proper)));
    }
    (!line.has_colon).then(|| Fact::MissingColon(with_key(line, proper)))
}

fn other_key(line: &Line, delay_readers: &Arc<[String]>) -> Fact {
    let key = url::text(&line.key()[..line.key().len().min(60)]).to_lowercase();
    if key == "noindex" {
        return Fact::Noindex;
    }
    if key == "crawl-delay" {
        if line.crawl_delay().is_none() || !line.value().iter().all(|byte| byte.is_ascii_digit() || *byte == b'.') {
            return Fact::MalformedDelay;
        }
        return Fact::CrawlDelay { honoured_by: Arc::clone(delay_readers) };
    }
    if let Some(advice) = in_place_of(&key) {
        return Fact::UnsupportedDirective { key: url::text(line.key()), advice };
    }
    let word = key.trim_matches(|letter: char| !letter.is_ascii_alphabetic());
    let is_near = |proper: &&str| {
        strsim::damerau_levenshtein(word, &proper.to_lowercase()) <= if proper.len() > 5 { 2 } else { 1 }
    };
    let guess = match ["Disallow", "Allow", "User-agent", "Sitemap", "Crawl-delay"].into_iter().find(is_near) {
        Some(proper) => Some(MeantLine::Directive(with_key(line, proper))),
        None if key.starts_with('/') => Some(MeantLine::Path(line.text())),
        None => None,
    };
    Fact::UnknownLine(guess)
}

fn value_fault(line: &Line, before_groups: bool) -> Option<Fact> {
    let value = line.value();
    if line.directive == Directive::Sitemap && url::without_scheme(value).is_none_or(<[u8]>::is_empty) {
        let path = url::text(&url::path_of(value.strip_prefix(b"//").unwrap_or(value)));
        let path = if value.contains(&b'/') { path } else { format!("/{}", url::text(value)) };
        return Some(Fact::RelativeSitemap { path });
    }
    if let Some(host) = line.sitemap().map(url::host).filter(|host| url::is_private_host(host)) {
        return Some(Fact::Directive(DirectiveFact::SitemapUnreachable { host }));
    }
    if line.directive != Directive::Nothing && line.raw.len() > LINE_LIMIT && line.content.end == LINE_LIMIT {
        return Some(Fact::LineCut);
    }
    if !line.is_rule() {
        return None;
    }
    if before_groups {
        return Some(Fact::RuleOutsideGroup);
    }
    pattern_fault(line.directive.spelling()?, value)
}

fn pattern_fault(key: &'static str, value: &[u8]) -> Option<Fact> {
    let has_host = || url::without_scheme(value).is_some() || value.starts_with(b"www.");
    match value {
        [] => None,
        [b'/' | b'*', ..] if !value.iter().any(|byte| matches!(byte, 0..=b' ' | 0x7f)) => None,
        [b'/' | b'*', ..] => {
            let is_rule = |word: &str| word.starts_with(['/', '*']) || word.contains(':');
            if url::text(value).split_whitespace().nth(1).is_some_and(is_rule) {
                return Some(Fact::SpaceInRule(None));
            }
            let encoded = url::text(&url::path_of(&[b"/", value].concat())[1..]);
            Some(Fact::SpaceInRule(Some(Rewrite { key, value: encoded })))
        }
        _ if has_host() => Some(Fact::RuleIsUrl(Rewrite { key, value: url::text(&url::path_of(value)) })),
        _ => {
            let text = url::text(value);
            let bare = text
                .trim_matches(|letter: char| letter.is_control() || "\"'“”".contains(letter))
                .trim_start_matches("./");
            let lead = match bare.bytes().next() {
                Some(b'/' | b'*') => "",
                Some(b'?' | b'&' | b'.') => "/*",
                _ => "/",
            };
            Some(Fact::RuleWithoutSlash(Rewrite { key, value: format!("{lead}{bare}") }))
        }
    }
}
