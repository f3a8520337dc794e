//! Faults in the bytes of a file, and in single lines.

use crate::crawler::Catalogue;
use crate::finding::{Code, Finding};
use crate::robots::{Directive, LINE_LIMIT, Line, Robots};
use crate::{url, words};

/// Directives that some crawler reads or that people expect to work, each with what becomes of it.
const UNSUPPORTED: [(&[&str], &str); 7] = [
    (&["host"], "only Yandex ever read it, and it stopped in 2018; redirect to the preferred host"),
    (&["nofollow", "noarchive", "nosnippet", "index", "follow"], "use a robots meta tag or an X-Robots-Tag header"),
    (&["clean-param"], "only Yandex reads it; for other engines use rel=canonical"),
    (
        &["content-signal", "content-usage", "license"],
        "it states terms of use and blocks nothing; to stop a crawler, disallow it by name",
    ),
    (&["request-rate", "visit-time", "cache-delay"], "limit the rate on the server, by answering 429"),
    (&["robot-version", "comment"], "delete it, or start the line with #"),
    (&["llms", "llms-txt", "disallowaitraining"], "it blocks nothing; to stop a crawler, disallow it by name"),
];

pub(super) fn check(robots: &Robots, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let about_file = |code: Code, message: String| Finding {
        identity: vec![String::new()],
        ..Finding::new(code, message).in_file(robots)
    };
    if let Some(what) = not_text(robots) {
        let effect = match robots.rules.len() {
            0 => "crawlers find no rule in it and may fetch everything",
            _ => "crawlers obey only those lines that happen to read as rules",
        };
        let finding = about_file(Code::NotText, format!("the file is {what}, so {effect}"));
        return findings
            .push(finding.fix("save it as plain text in UTF-8, and make sure that the server sends that file"));
    }
    if robots.has_byte_order_mark {
        let message =
            "the file starts with a byte order mark, which Google skips; other crawlers can lose the first line";
        findings.push(about_file(Code::ByteOrderMark, message.into()).fix("save it as UTF-8 without BOM"));
    }
    if robots.rules_past_limit > 0 {
        let (rules, line) = (robots.rules_past_limit, robots.lines.len() as u32);
        let message = format!("crawlers stop reading here, at 500 KiB, and so miss {}", words::count(rules, "rule"));
        let finding = Finding::new(Code::TooLarge, message).at(robots, line);
        let identity = vec![rules.to_string()];
        findings.push(Finding { identity, ..finding }.fix("shorten the file with folder prefixes and wildcards"));
    }
    let honouring = catalogue.crawlers().iter().filter(|crawler| crawler.crawl_delay == Some(true));
    let honouring = words::list(honouring.map(|crawler| &crawler.name), 4);
    let first_group = robots.agents().next().map_or(u32::MAX, |agent| agent.line);
    // The last line of a file that is too large is cut, and is not the author's fault.
    for line in &robots.lines[..robots.lines.len() - usize::from(robots.rules_past_limit > 0)] {
        findings.extend(key_fault(line, &honouring).map(|finding| finding.at_key(robots, line.number)));
        findings.extend(value_fault(line, line.number < first_group).map(|finding| finding.at(robots, line.number)));
    }
}

fn not_text(robots: &Robots) -> Option<&'static str> {
    let first = &robots.lines.iter().find(|line| !line.raw.trim_ascii().is_empty())?.raw;
    let start = first.trim_ascii_start()[..].iter().take(100).map(u8::to_ascii_lowercase).collect::<Vec<_>>();
    let starts = |marks: &[&[u8]]| marks.iter().any(|mark| start.starts_with(mark));
    match start.as_slice() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0xff, 0, _, 0, ..] | [0, 1..=0xff, 0, ..] => Some("UTF-16"),
        _ if starts(&[b"<!doctype", b"<html", b"<head", b"<body", b"<?xml", b"<script", b"<meta", b"<pre"]) => {
            Some("a web page")
        }
        _ if starts(&[b"{\\rtf"]) => Some("rich text (RTF)"),
        _ if starts(&[b"\x1f\x8b", b"pk\x03\x04", b"%pdf", b"\xd0\xcf\x11\xe0"]) => Some("binary"),
        _ if start.contains(&0) && robots.groups.is_empty() => Some("binary"),
        _ => None,
    }
}

fn key_fault(line: &Line, honouring: &str) -> Option<Finding> {
    let rewritten = |key: &str| format!("write `{key}: {}`", words::shorten(&url::text(line.value()), 80));
    match (line.directive, line.directive.spelling()) {
        (Directive::Nothing, _) => None,
        (_, Some(proper)) if !line.key().eq_ignore_ascii_case(proper.as_bytes()) => {
            let message = format!("Google reads this as {proper}, and stricter crawlers skip the line");
            Some(Finding::new(Code::MisspelledDirective, message).fix(rewritten(proper)))
        }
        (_, Some(proper)) if !line.has_colon => {
            let message = "Google reads this line without its colon, and stricter crawlers skip it";
            Some(Finding::new(Code::MissingColon, message).fix(rewritten(proper)))
        }
        (_, Some(_)) => None,
        (_, None) => Some(other_key(line, honouring, rewritten)),
    }
}

fn other_key(line: &Line, honouring: &str, rewritten: impl Fn(&str) -> String) -> Finding {
    let key = url::text(&line.key()[..line.key().len().min(60)]).to_lowercase();
    if key == "noindex" {
        return Finding::new(
            Code::Noindex,
            "Google stopped obeying Noindex in 2019, so this keeps nothing out of search",
        )
        .fix("put a noindex meta tag or X-Robots-Tag header on those pages, and leave them crawlable");
    }
    if key == "crawl-delay" {
        return Finding::new(Code::CrawlDelay, format!("Google and Yandex ignore Crawl-delay; {honouring} honour it"))
            .fix("to slow Googlebot down for a short while, answer 429 or 503");
    }
    if let Some(advice) = UNSUPPORTED
        .iter()
        .find(|(keys, _)| keys.contains(&key.as_str()))
        .map(|found| found.1)
        .or(key.starts_with("acap-").then_some("delete it"))
    {
        return Finding::new(
            Code::UnsupportedDirective,
            format!("Google does not support {}, and skips this line", url::text(line.key())),
        )
        .fix(advice);
    }
    let word = key.trim_matches(|letter: char| !letter.is_ascii_alphabetic());
    let is_near = |proper: &&str| {
        strsim::damerau_levenshtein(word, &proper.to_lowercase()) <= if proper.len() > 5 { 2 } else { 1 }
    };
    let fix = match ["Disallow", "Allow", "User-agent", "Sitemap", "Crawl-delay"].into_iter().find(is_near) {
        Some(proper) => rewritten(proper),
        None if key.starts_with('/') => {
            format!("write `Disallow: {}`, if it is meant to be blocked", words::shorten(&line.text(), 80))
        }
        None => "delete it, or start it with # if it is a comment".into(),
    };
    Finding::new(Code::UnknownLine, "this is no directive, so crawlers skip it").fix(fix)
}

fn value_fault(line: &Line, before_groups: bool) -> Option<Finding> {
    let value = line.value();
    if line.directive == Directive::Sitemap && url::without_scheme(value).is_none_or(<[u8]>::is_empty) {
        let path = url::text(&url::path_of(value.strip_prefix(b"//").unwrap_or(value)));
        let path = if value.contains(&b'/') { path } else { format!("/{}", url::text(value)) };
        let finding =
            Finding::new(Code::RelativeSitemap, "a sitemap's address must be a whole URL, so crawlers ignore this one");
        return Some(finding.fix(format!("write `Sitemap: https://HOST{}`", words::shorten(&path, 80))));
    }
    if line.directive != Directive::Nothing && line.raw.len() > LINE_LIMIT && line.content.end == LINE_LIMIT {
        return Some(
            Finding::new(Code::TooLarge, "Google cuts this line after 16,663 bytes")
                .fix("put each directive on a line of its own"),
        );
    }
    let key = line.directive.spelling().filter(|_| line.is_rule())?;
    if before_groups {
        let finding =
            Finding::new(Code::RuleOutsideGroup, "no User-agent line stands above this rule, so no crawler obeys it");
        return Some(finding.fix("put `User-agent: *` above it"));
    }
    let write = |pattern: &str| format!("write `{key}: {}`", words::shorten(pattern, 80));
    let has_host = || url::without_scheme(value).is_some() || value.starts_with(b"www.");
    let is_invisible =
        |letter: char| letter.is_whitespace() || letter.is_control() || matches!(letter, '\u{200b}' | '\u{feff}');
    match value {
        [] => None,
        [b'/' | b'*', ..] if !value.iter().any(|byte| matches!(byte, 0..=b' ' | 0x7f)) => None,
        [b'/' | b'*', ..] => {
            let text = url::text(value);
            let fix = match text.split_whitespace().nth(1) {
                Some(next) if next.starts_with(['/', '*']) || next.contains(':') => {
                    "put each rule on a line of its own".into()
                }
                _ => write(&url::text(&url::path_of(&[b"/", value].concat())[1..])),
            };
            Some(
                Finding::new(
                    Code::SpaceInRule,
                    "a URL holds no spaces or control characters, so this rule never matches",
                )
                .fix(fix),
            )
        }
        _ if has_host() => {
            let finding =
                Finding::new(Code::RuleIsUrl, "rules are compared with the path alone, so a whole URL never matches");
            Some(finding.fix(write(&url::text(&url::path_of(value)))))
        }
        _ => {
            let text = url::text(value);
            let bare =
                text.trim_matches(|letter| is_invisible(letter) || "\"'“”".contains(letter)).trim_start_matches("./");
            let lead = match bare.bytes().next() {
                Some(b'/' | b'*') => "",
                Some(b'?' | b'&' | b'.') => "/*",
                _ => "/",
            };
            let finding = Finding::new(Code::RuleWithoutSlash, "every path starts with /, so this rule never matches");
            Some(finding.fix(write(&format!("{lead}{bare}"))))
        }
    }
}
