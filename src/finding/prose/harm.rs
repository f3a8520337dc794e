//! Words what a rule costs, and what a fix would cost.

use super::{Prose, say};
use crate::base::setting::Setting;
use crate::base::wording::{count, list, percent, shorten};
use crate::finding::Fact;
use crate::finding::fact::{Blocked, FixCost, Harm, Replacement, Share};

pub(super) fn of(harm: &Harm) -> Prose {
    let urls = |noun| count(harm.urls, noun);
    let narrow = |what| format!("narrow the rule, or add an Allow for these {what}");
    let mut prose = match &harm.blocked {
        Blocked::Landings { share, requests_saved } => {
            let saved = requests_saved.map(|requests| format!(", to save {}", count(requests, "request")));
            let landings = count(harm.count, "landing");
            let message =
                format!("blocks {} with {landings} ({}){}", urls("page"), of_all(share), saved.unwrap_or_default());
            say(message, narrow("pages"))
        }
        Blocked::Weight { share, unit } => {
            say(format!("blocks {} with {} ({})", urls("page"), unit.count(harm.count), of_all(share)), narrow("pages"))
        }
        Blocked::Protected { all_clicks } => {
            let mut message = format!("blocks {}", urls("protected URL"));
            if harm.count > 0 {
                message +=
                    &format!(" with {} ({} of all)", count(harm.count, "click"), percent(harm.count, *all_clicks));
            }
            say(message, narrow("URLs"))
        }
        Blocked::Translations => say(
            format!("blocks {} whose hreflang alternates stay crawlable, which breaks the set", urls("page")),
            "allow every language of a set, or take the page out of it",
        ),
        Blocked::AiVisits { all, tokens } => say(
            format!(
                "blocks {} for {}, which puts {} from AI assistants at risk ({} of all)",
                urls("page"),
                list(tokens, 3),
                count(harm.count, "visit"),
                percent(harm.count, *all),
            ),
            "allow these pages for the tokens that govern answers; training crawlers such as GPTBot can stay blocked",
        ),
        Blocked::Assets => say(
            format!(
                "blocks {} that crawlable pages load, so those pages render without {}",
                urls("file"),
                if harm.urls == 1 { "it" } else { "them" },
            ),
            narrow("files"),
        ),
        Blocked::Images { visits: 0 } => say(format!("keeps {} out of image search", urls("image")), narrow("images")),
        Blocked::Images { visits } => say(
            format!("keeps {} out of image search, which sent them {}", urls("image"), count(*visits, "visit")),
            narrow("images"),
        ),
        Blocked::Sitemaps => say(format!("blocks {} that search crawlers fetch", urls("sitemap")), narrow("sitemaps")),
        Blocked::Pagination => say(
            format!(
                "blocks {} of lists that stay crawlable, so crawlers may not find what is on them",
                urls("later page")
            ),
            "leave plain pagination open, unless a sitemap or other links lead to all that it lists",
        ),
        Blocked::DeadEnds => say(
            format!("blocks {} whose redirect, 404 or 410 search crawlers will never see again", urls("URL")),
            "leave them crawlable until they have dropped out of the index",
        ),
    };
    if harm.is_disputed {
        prose.message += ", if Yandex joins the groups as Google does; the readings differ, as its own parser does not";
        prose.fix = "end Yandex's group with a rule, such as an empty `Disallow:`".into();
    }
    prose
}

fn of_all(share: &Share) -> String {
    let percent = percent(share.part, share.all);
    match &share.host {
        Some(host) => format!("{percent} of those on {}", shorten(host, 50)),
        None => format!("{percent} of all"),
    }
}

/// Returns the text that replaces a usual fix which would do harm.
pub(in crate::finding) fn costly_fix(fact: &Fact, cost: &FixCost) -> String {
    let mut losses = Vec::new();
    if cost.landings > 0 {
        let earned = if cost.unit.is_log() { count(cost.landings, "landing") } else { cost.unit.count(cost.landings) };
        losses.push(format!("pages with {earned} ({} of all)", percent(cost.landings, cost.all_landings)));
    }
    if cost.ai_visits > 0 {
        losses.push(format!("pages with {} from AI assistants", count(cost.ai_visits, "visit")));
    }
    if cost.protected_urls > 0 {
        losses.push(count(cost.protected_urls, "protected URL"));
    }
    let rules = list(cost.patterns.iter().map(|pattern| format!("`Disallow: {}`", shorten(pattern, 40))), 2);
    let harm = format!("{rules} would block {}, such as {}", list(losses, 3), shorten(&cost.example, 60));
    if let Fact::StarRulesDropped { rules, .. } = fact {
        let harmless: Vec<u32> =
            rules.iter().filter(|rule| !cost.patterns.contains(&rule.pattern)).map(|rule| rule.line).collect();
        if !harmless.is_empty() {
            let noun = if harmless.len() == 1 { "line" } else { "lines" };
            return format!("copy only {noun} {} into this group, as {harm}", list(harmless, 6));
        }
    }
    format!("do not put it right as it stands: once in force, {harm}")
}

/// Returns the fix that advises a replacement for a harmful rule, and the settings that the fix refers to.
pub(in crate::finding) fn replacing(replacement: &Replacement) -> (String, Vec<Setting>) {
    let quoted = |lines: &[String]| list(lines.iter().map(|line| format!("`{line}`")), usize::MAX);
    let why = "no narrower rule was found that is safe and worth a line";
    let fix = match replacement {
        Replacement::Narrower { lines, kept } => {
            let share = if *kept >= 0.995 { "all".into() } else { format!("about {:.0}%", 100.0 * kept) };
            format!("write {} in its place, to keep {share} of what it saves without harm", quoted(lines))
        }
        Replacement::Exceptions { allows, .. } => format!("keep the rule, and add {}", quoted(allows)),
        Replacement::OwnersCall => "this is your call, as an Allow line would publish a URL that no crawler has found \
            and that may be private. If it is private, keep the rule. If it should be in search, list it as a \
            protected URL to get the Allow line"
            .into(),
        Replacement::Nothing { ends_its_group: true } => format!("write an empty `Disallow:` in its place: {why}"),
        Replacement::Nothing { ends_its_group: false } => format!("delete the line: {why}"),
    };
    (fix, if matches!(replacement, Replacement::OwnersCall) { vec![Setting::Protected] } else { Vec::new() })
}
