//! Words every finding. Text between backticks is to be typed as it stands.

mod crawl;
mod directives;
mod followup;
mod harm;
mod input;
mod managed;
mod readings;
mod week;

use std::fmt;

pub(super) use crawl::headline;
pub(super) use followup::headline as followup_headline;
pub(crate) use harm::settling;
pub(super) use harm::{costly_fix, dropped_allows, lines_behind, replacing};
pub(super) use managed::fix_in_settings;
pub(super) use week::headline as week_headline;

use super::Fact;
use super::fact::{
    Closing, JoinedGroups, MeantLine, NearMiss, NearMissDifference, NotTextKind, OpenedTo, Redundancy, Rewrite,
};
use crate::base::setting::Setting;
use crate::base::wording::{count, list, shorten};
use crate::rules::diff::{Change, Reason};
use crate::rules::matcher::Verdict;
use crate::rules::robots::{Directive, Rule};

const BLOCK_IT: &str = "robots.txt does not stop it; block it on the server or the CDN";
const SERVE_IT_STATIC: &str = "serve /robots.txt as a static file, outside any rate limit";

pub(super) struct Prose {
    /// What happens, and to whom. It has no capital or full stop of its own.
    pub message: String,
    /// Whether the message starts with a name, whose spelling must be kept at the start of a sentence too.
    pub starts_with_name: bool,
    pub fix: String,
    /// The settings that the fix refers to. The text never names a flag, as browsers show it too.
    pub settings: Vec<Setting>,
}

impl Prose {
    fn see(self, settings: &[Setting]) -> Self {
        Self { settings: settings.to_vec(), ..self }
    }
}

fn say(message: impl Into<String>, fix: impl Into<String>) -> Prose {
    Prose { message: message.into(), starts_with_name: false, fix: fix.into(), settings: Vec::new() }
}

fn say_of(name: &str, rest: impl fmt::Display, fix: impl Into<String>) -> Prose {
    Prose { starts_with_name: true, ..say(format!("{name} {rest}"), fix) }
}

/// Returns what is added to a message for the lines of the findings that were folded into it.
pub(super) fn likewise(lines: &[u32]) -> String {
    format!("; likewise on {} ({})", count(lines.len() as u64, "more line"), list(lines, 4))
}

pub(super) fn of(fact: &Fact) -> Prose {
    match fact {
        Fact::NotText { content, has_rules } => not_text(*content, *has_rules),
        Fact::ComparedFileNotText(content) => say(
            format!("the file to compare with is {}, so what changes is unknown", name_of(*content)),
            "open the site's /robots.txt in a browser, and save what it shows as plain text",
        ),
        Fact::ByteOrderMark => say(
            "the file starts with a byte order mark, which Google skips; other crawlers can lose the first line",
            "save it as UTF-8 without BOM",
        ),
        Fact::RulesPastLimit { rules } => say(
            format!("crawlers stop reading here, at 500 KiB, and so miss {}", count(*rules, "rule")),
            "shorten the file with folder prefixes and wildcards",
        ),
        Fact::LineCut => say("Google cuts this line after 16,663 bytes", "put each instruction on a line of its own"),

        Fact::MisspelledDirective(meant) => say(
            format!("Google reads this as {}, and Yandex and other strict crawlers skip the line", meant.key),
            write(meant),
        ),
        Fact::LongerKey { key, read_as } => say(
            format!(
                "Google reads {} as {read_as}, because it goes by the start of a key; other crawlers skip the line or \
                 give it a meaning of their own",
                shorten(key, 60)
            ),
            format!("if Google is not meant to obey it as {read_as}, move it to a group that Google does not read"),
        ),
        Fact::MissingColon(meant) => {
            say("Google reads this line without its colon, and Yandex and other strict crawlers skip it", write(meant))
        }
        Fact::Noindex => say(
            "Google stopped obeying Noindex in 2019, so this keeps nothing out of search",
            "put a noindex meta tag or X-Robots-Tag header on those pages, and leave them crawlable",
        ),
        Fact::CrawlDelay { honoured_by } => say(
            format!("Google and Yandex ignore Crawl-delay; {} honour it", list(honoured_by.iter(), 4)),
            "to slow Googlebot down for a short while, answer 429 or 503",
        ),
        Fact::MalformedDelay => say(
            "a delay must be a plain number of seconds, so a crawler may skip this line or read only its first digits",
            "write the seconds as a number with no unit, as in `Crawl-delay: 10`",
        ),
        Fact::UnsupportedDirective { key, advice } => {
            say(format!("Google does not support {key}, and skips this line"), *advice)
        }
        Fact::UnknownLine(guess) => unknown_line(guess.as_ref()),
        Fact::RelativeSitemap { path } => say(
            "a sitemap's address must be a whole URL, so crawlers ignore this one",
            format!("write `Sitemap: https://HOST{}`", shorten(path, 80)),
        ),
        Fact::RuleOutsideGroup => {
            say("no User-agent line stands above this rule, so no crawler obeys it", "put `User-agent: *` above it")
        }
        Fact::LinesRunTogether(lines) => say(
            format!("a line holds only one instruction, so no crawler obeys {}", shorten(&lines[1], 60)),
            format!(
                "write {} on lines of their own",
                list(lines.iter().map(|line| format!("`{}`", shorten(line, 60))), 4)
            ),
        ),
        Fact::InvisibleCharacter { character, mended } => say(
            format!(
                "this line holds {} (U+{:04X}), which crawlers do not skip as they do a space, so it does not \
                 mean what it shows",
                if *character == '\u{a0}' { "a no-break space" } else { "an invisible character" },
                u32::from(*character),
            ),
            format!(
                "type the line again as `{}`; such characters come with text that is copied from a page",
                shorten(mended, 80)
            ),
        ),
        Fact::SpaceInRule(meant) => say(
            "a URL holds no spaces or control characters, so this rule never matches",
            meant.as_ref().map_or("put each rule on a line of its own".into(), write),
        ),
        Fact::RuleIsUrl(meant) => {
            say("rules are compared with the path alone, so a whole URL never matches", write(meant))
        }
        Fact::RuleWithoutSlash(meant) => say("every path starts with /, so this rule never matches", write(meant)),

        Fact::JoinedGroups(joined) => joined_groups(joined),
        Fact::RepeatedGroup { name, first_line } => say_of(
            name,
            format!("is also named on line {first_line}; Google merges the groups, and some crawlers read only one"),
            "move these rules into the first group",
        ),
        Fact::ListOfCrawlers { lost } => say(
            format!("a User-agent line names one crawler, so {lost} does not read this group"),
            format!("add a line `User-agent: {lost}`"),
        ),
        Fact::MisspelledCrawler { name, meant } => say(
            format!("no known crawler is called {name}, and {meant} does not read this group"),
            format!("write `User-agent: {meant}`, if that is who is meant"),
        ),
        Fact::AssistantWithoutToken { name } => say_of(
            name,
            "is a product, and no known crawler reads a group with that name",
            "delete the line; this assistant has no crawler name of its own, and draws on search engines or unnamed \
             crawlers",
        ),
        Fact::StarRulesDropped { name, rules, .. } => {
            let patterns = list(rules.iter().map(|rule| shorten(&rule.pattern, 30)), 3);
            let noun = if rules.len() == 1 { "line" } else { "lines" };
            let lines = list(rules.iter().map(|rule| rule.line), 6);
            say_of(
                name,
                format!("reads this group and not the * group, so it may fetch {patterns}"),
                format!("copy {noun} {lines} into this group, unless that is intended"),
            )
        }
        Fact::RuleCancelled { rule, winner, manager: Some(manager) } => managed::rule_cancelled(manager, rule, winner),
        Fact::RuleCancelled { rule, winner: Rule { line: by_line, text, group, .. }, .. } => {
            let winner = format!("{} on line {by_line}", shorten(text, 60));
            let effect = if rule.allow { "it allows nothing" } else { "it blocks nothing" };
            if *group != rule.group {
                return say(
                    format!("groups for one crawler are merged, and {winner} then overrules this rule, so {effect}"),
                    format!("delete line {by_line}, if this rule is the one that is meant"),
                );
            }
            say(
                format!("{winner} always wins over this rule, so {effect}"),
                format!("delete line {by_line} if this rule is the one that is meant, and otherwise delete this rule"),
            )
        }
        Fact::ReadingsDiffer(fact) => readings::of(fact),

        Fact::BlockAdded { manager, lines, .. } => managed::block_added(manager, lines),
        Fact::BlockEdited { manager } => managed::block_edited(manager),

        Fact::BlocksEverything { search_crawlers, is_star, .. } => blocks_everything(search_crawlers, *is_star),
        Fact::BlocksAssets { crawler } => say(
            format!("this blocks CSS or JavaScript, without which {crawler} cannot render the pages that load it"),
            "delete the rule, or add an Allow for the files that public pages need",
        ),
        Fact::BlocksLocale { crawler } => say(
            format!("this keeps {crawler} out of a whole language folder, so those pages lose their search traffic"),
            "delete or narrow the rule, or add an Allow for each language; to mark translations, use hreflang",
        ),
        Fact::OwnSitemapBlocked { path, more } => say(
            format!(
                "blocks this file's own sitemap {}{}, which search crawlers then cannot read",
                shorten(path, 80),
                if *more > 0 { format!(" and {more} more") } else { String::new() },
            ),
            format!("add `Allow: {}`, unless the sitemap is on another host", shorten(path, 80)),
        ),
        Fact::RevealsPrivatePath => say(
            "anyone can read robots.txt, so this rule points at the area and does not protect it",
            "put the area behind a login, and delete the rule",
        ),
        Fact::RedundantRule(why) => say(format!("{why}, so deleting it changes nothing for any URL"), "delete it"),
        Fact::HostsDiffer { change, other_file, more } => hosts_differ(change, other_file, *more),

        Fact::Harm(harm) => harm::of(harm),
        Fact::Unweighed(unweighed) => harm::of_unweighed(unweighed),
        Fact::RuleMoved { from, to } => say(
            format!("this rule now stands in the group of {to}, and so no longer holds for the {from} group"),
            format!("move it back into the {from} group, unless that is intended"),
        ),
        Fact::UrlsOpened { urls, to, reason, closing } => urls_opened(*urls, to, reason, closing),
        Fact::NearMiss(miss) => near_miss(miss),
        Fact::Violations { crawler, requests, live_since, is_verified } => {
            let deed = format!("made {} that this line has forbidden since {live_since}", count(*requests, "request"));
            if *is_verified {
                return say_of(crawler, deed, BLOCK_IT);
            }
            let fix = "they may be impostors' requests; verify the addresses against the crawler's published ranges";
            say_of(crawler, deed, fix).see(&[Setting::Verify])
        }
        Fact::MaskedValues { urls, is_of_baseline } => say(
            format!(
                "{} may look at text that the snapshot has masked in {}, so its effect on them is unknown",
                if *is_of_baseline { "the draft drops or overrules this rule, which" } else { "this rule" },
                count(*urls, "URL"),
            ),
            "use the logs themselves, or a snapshot that was made without masking",
        )
        .see(&[Setting::Unmasked]),

        Fact::Directive(fact) => directives::of(fact),
        Fact::Input(fact) => input::of(fact),
        Fact::Crawl(fact) => crawl::of(fact),
        Fact::Followup(fact) => followup::of(fact),
        Fact::Week(fact) => week::of(fact),
    }
}

fn write(line: &Rewrite) -> String {
    format!("write `{}: {}`", line.key, shorten(&line.value, 80))
}

fn name_of(content: NotTextKind) -> &'static str {
    match content {
        NotTextKind::Utf16 => "UTF-16",
        NotTextKind::WebPage => "a web page",
        NotTextKind::RichText => "rich text (RTF)",
        NotTextKind::Binary => "binary",
    }
}

fn not_text(content: NotTextKind, has_rules: bool) -> Prose {
    let effect = if has_rules {
        "crawlers obey only those lines that happen to read as rules"
    } else {
        "crawlers find no rule in it and may fetch everything"
    };
    say(
        format!("the file is {}, so {effect}", name_of(content)),
        "save it as plain text in UTF-8, and make sure that the server sends that file",
    )
}

/// Returns the advice for a key, in lower case, that some other crawler reads or that people expect to work.
pub(crate) fn in_place_of(key: &str) -> Option<&'static str> {
    Some(match key {
        "host" => "only Yandex ever read it, and it stopped in 2018; redirect to the preferred host",
        "nofollow" | "noarchive" | "nosnippet" | "index" | "follow" => {
            "use a robots meta tag or an X-Robots-Tag header"
        }
        "clean-param" => "only Yandex reads it; for other engines use rel=canonical",
        "content-signal" | "content-usage" | "license" => {
            "it states terms of use and blocks nothing; to stop a crawler, disallow it by name"
        }
        "request-rate" | "visit-time" | "cache-delay" => "limit the rate on the server, by answering 429",
        "robot-version" | "comment" => "delete it, or start the line with #",
        "llms" | "llms-txt" => "it blocks nothing; to stop a crawler, disallow it by name",
        _ if key.starts_with("acap-") => "delete it",
        _ => return None,
    })
}

fn unknown_line(guess: Option<&MeantLine>) -> Prose {
    let fix = match guess {
        Some(MeantLine::Directive(meant)) => write(meant),
        Some(MeantLine::Path(path)) => format!("write `Disallow: {}`, if it is meant to be blocked", shorten(path, 80)),
        None => "delete it, or start it with # if it is a comment".into(),
    };
    say("this line is no instruction that crawlers know, so they skip it", fix)
}

fn joined_groups(joined: &JoinedGroups) -> Prose {
    let mut message = format!(
        "for Google's parser only Allow and Disallow end a group, so {} also gets the rules meant for {} (from \
         line {})",
        list(&joined.earlier, 3),
        joined.later,
        joined.first_rule_line,
    );
    if let Some(crawler) = &joined.shut_out {
        message += &format!(", which shut {crawler} out of the whole site");
    }
    message += &format!("; Bing and Yandex end the group at line {}", joined.line_between);
    let remedy = if joined.changes_little() { "give it a copy of those rules" } else { "add an empty `Disallow:`" };
    say(message, format!("{remedy} after line {}", joined.line_between))
}

fn blocks_everything(search_crawlers: &[String], is_star: bool) -> Prose {
    let names = list(search_crawlers, 3);
    let who = if !is_star {
        names
    } else if search_crawlers.is_empty() {
        "every crawler with no group of its own".into()
    } else {
        format!("every crawler with no group of its own ({names})")
    };
    say(
        format!("this shuts {who} out of the whole site"),
        "to allow everything, write `Disallow:` with nothing after it",
    )
}

fn hosts_differ(change: &Change, other_file: &str, more: u64) -> Prose {
    let (here, there) = match change.verdict {
        Verdict::Blocked => ("blocks", "allows"),
        Verdict::Allowed => ("allows", "blocks"),
    };
    let example = change.example.as_deref().unwrap_or_default();
    let line = change.baseline_line.map(|line| format!(":{line}")).unwrap_or_default();
    let mut message = format!("it {here} {example} for {}, which {other_file}{line} {there}", change.crawler);
    if more > 0 {
        message += &format!(", and the two differ in {}", count(more, "more way"));
    }
    say(message, "the locales of one site should usually agree, so check each difference between the two files")
        .see(&[Setting::Diff])
}

fn urls_opened(urls: u64, to: &OpenedTo, reason: &Reason, closing: &Closing) -> Prose {
    let who = match to {
        OpenedTo::Crawler(name) => name.clone(),
        OpenedTo::StarReaders(name) => format!("{name} and others that read the * group"),
        OpenedTo::Unnamed => "crawlers with no group of their own".into(),
    };
    let (cause, fix) = match reason {
        Reason::Group(_) => {
            (&*reason.to_string(), "copy the rules that it should keep into the group that it reads now")
        }
        Reason::RuleRemoved(_) => ("the draft drops this rule", "put the rule back, unless that is intended"),
        Reason::RuleAdded(_) => ("this rule now wins", "narrow the Allow, unless that is intended"),
    };
    let mut fix = match &closing.lost_group {
        Some(name) => format!("put the group of `User-agent: {name}` back with its rules, unless that is intended"),
        None => fix.into(),
    };
    if let Some(line) = closing.stronger_allow {
        fix += &format!("; the Allow on line {line} would still win, so narrow that too");
    }
    say(format!("opens at least {} to {who}: {cause}", count(urls, "URL")), fix)
}

fn near_miss(miss: &NearMiss) -> Prose {
    let key = Directive::key_of_rule(miss.allow);
    let pattern = &miss.pattern;
    let fix = match miss.difference {
        NearMissDifference::LetterCase => format!("write `{key}: {pattern}`, as paths are case-sensitive"),
        NearMissDifference::Language => format!("add `{key}: {pattern}`, as these URLs start with a language folder"),
        NearMissDifference::Form => format!("add `{key}: {pattern}`, if those URLs are meant too"),
    };
    say(format!("this rule matches nothing, but {miss}"), fix)
}

// The status of a line in a report uses these two wordings too.

impl fmt::Display for NearMiss {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} would match {}", shorten(&self.pattern, 80), self.unit.count(self.would_match))
    }
}

impl fmt::Display for Redundancy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Covered(line) => write!(out, "line {line} already covers it"),
            Self::NothingToLift => out.write_str("it overrules no Disallow"),
        }
    }
}
