//! Words what a rule costs, and what a fix would cost.

use super::{Prose, say};
use crate::base::setting::{Message, Setting};
use crate::base::wording::{count, file_name, list, percent, shorten};
use crate::finding::fact::{Blocked, EvidenceGap, FixCost, Harm, Replacement, Share, Unweighed, UseFigures};
use crate::finding::{Code, Fact};
use crate::rules::robots::Rule;

const UNTIL_DEINDEXED: &str = "leave them crawlable until they have dropped out of the index";

pub(super) fn of(harm: &Harm) -> Prose {
    let urls = |noun| count(harm.urls, noun);
    let narrow = |what: &str| format!("narrow the rule, or add an Allow for these {what}");
    match &harm.blocked {
        Blocked::Use(figures) if harm.code == Code::NoindexHidden => say(figures.harm(), UNTIL_DEINDEXED),
        Blocked::Use(figures) => say(figures.harm(), narrow(&format!("{}s", figures.words.url))),
        Blocked::BehindLine(line) => say(
            format!("also blocks {} that line {line} harms, so mending that line alone is not enough", urls("URL")),
            narrow("URLs"),
        ),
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
        Blocked::Pagination => say(
            format!(
                "blocks {} of lists that stay crawlable, so crawlers may not find what is on them",
                urls("later page")
            ),
            "leave plain pagination open, unless a sitemap or other links lead to all that it lists",
        ),
        Blocked::Spam => say(
            format!(
                "can keep spam in search results, as crawlers could no longer see that it is gone. The site may have \
                 been hacked, so make sure that the spam is removed. The line blocks {}",
                urls("spam URL")
            ),
            UNTIL_DEINDEXED,
        ),
        Blocked::DeadEnds => say(
            format!(
                "blocks {} with a redirect or a “not found” answer, which search crawlers can then no longer see",
                urls("URL")
            ),
            UNTIL_DEINDEXED,
        ),
    }
}

impl UseFigures {
    /// Returns one of the use's texts with these figures in it.
    pub(crate) fn fill(&self, text: &str) -> String {
        let visits =
            self.weight.as_ref().map_or_else(|| count(self.visits, &self.words.visit), |unit| unit.count(self.visits));
        let saved = self.requests_saved.map(|requests| format!(", to save {}", count(requests, "request")));
        // A figure can hold a stranger's text, so each name is looked up once, and only in the table's own text.
        let fill_piece = |piece: &str| {
            let Some((name, rest)) = piece.split_once('}') else { return piece.to_string() };
            let figure = match name {
                "urls" => count(self.urls, &self.words.url),
                "visits" => visits.clone(),
                "share" => of_all(&self.share),
                "crawlers" => list(&self.crawlers, 3),
                "saved" => saved.clone().unwrap_or_default(),
                other => unreachable!("the table of uses names no figure {other}"),
            };
            figure + rest
        };
        text.split('{').map(fill_piece).collect()
    }

    fn harm(&self) -> String {
        let mut message = self.fill(&self.words.harm);
        if self.visits > 0 {
            message += &self.fill(&self.words.if_visited);
        }
        if let Some((_, crawler)) = self.borrowed.first() {
            let sources = self.borrowed.iter().filter(|(_, own)| own == crawler).map(|(source, _)| source);
            message += &format!(" (visits from {} depend on {crawler})", list(sources, 3));
        }
        message
    }
}

pub(super) fn of_unweighed(unweighed: &Unweighed) -> Prose {
    let requests = unweighed.unit.count(unweighed.requests);
    let names = list(unweighed.names.iter().map(|name| shorten(name, 40)), 3);
    let or = |otherwise: &'static str| if names.is_empty() { otherwise } else { &names };
    let message = match unweighed.gap {
        EvidenceGap::FewVisits => format!(
            "blocks {requests} on {}, which has too few search visits in this input to show what a page earns",
            or("the site")
        ),
        EvidenceGap::NoReferrers => format!(
            "blocks {requests} for URLs in {}, which shows no referrers for them, so their search visits are unknown",
            or("a log of the snapshot")
        ),
        EvidenceGap::FailedVisits => {
            format!("blocks {requests} for pages that search sends people to, all of whom met an error in this log")
        }
        EvidenceGap::OldSnapshot => {
            format!("blocks {requests} for redirects, and an old snapshot does not show the visits that those carry")
        }
        EvidenceGap::UnknownCrawler => {
            format!("blocks {requests} by {names}, and robolog does not know what the site gets from that crawling")
        }
        EvidenceGap::UnreplayedCrawler => format!(
            "blocks nearly all that {names} fetched ({requests}), and robolog does not know what the site gets from \
             that crawling"
        ),
        EvidenceGap::UntracedCrawler => format!(
            "blocks {requests} by {names} for pages that people search for, and no referrer shows which visits that \
             crawling brings"
        ),
        EvidenceGap::NotAPage => format!(
            "blocks {requests} by {names} for feeds, data or other files, which can be of use without earning a visit"
        ),
        EvidenceGap::NoLoads => {
            format!("blocks {requests} for scripts, styles or fonts, and the log does not show whether pages load them")
        }
        EvidenceGap::UnseenPages => format!(
            "blocks {requests} for files that pages in several parts of the site load. The pages that were checked are \
             blocked too, but there were too many to check them all"
        ),
        EvidenceGap::FewImages => {
            "seems to block images, and the log has too few of the site's images to show what that costs".into()
        }
        EvidenceGap::NotInTable(limit) if unweighed.requests == 0 => {
            format!("may block pages that earn visits and are not in the table of clicks, as it {}", limit.in_words())
        }
        EvidenceGap::NotInTable(limit) => {
            format!("blocks {requests} whose clicks are unknown, as the table of clicks {}", limit.in_words())
        }
        EvidenceGap::OtherEngine => format!(
            "blocks {requests} for {names} that people reach through another search engine, and no table gives the \
             clicks from this one"
        ),
    };
    let fix = settling(unweighed.gap);
    say(message, fix.text).see(&fix.settings)
}

/// Returns what would settle the requests that a gap leaves unweighed.
pub(crate) fn settling(gap: EvidenceGap) -> Message {
    let protected: &[Setting] = &[Setting::Protected];
    let accept: &[Setting] = &[Setting::Accepted];
    let (text, settings) = match gap {
        EvidenceGap::FewVisits => {
            ("add a log with enough search referrers, or a full list of pages, such as Search Console's", protected)
        }
        EvidenceGap::NoReferrers => {
            ("have that server log referrers, or protect a full list of pages, such as Search Console's", protected)
        }
        EvidenceGap::FailedVisits => {
            ("mend those pages and keep them crawlable, or accept this finding if they are meant to be closed", accept)
        }
        EvidenceGap::OldSnapshot => ("make the snapshot again from the logs", &[][..]),
        EvidenceGap::UnknownCrawler | EvidenceGap::UnreplayedCrawler => (
            "find out what the crawler is for; then give its purpose in your own list of crawlers, or accept this \
             finding",
            &[Setting::Catalogue, Setting::Accepted][..],
        ),
        EvidenceGap::UntracedCrawler => ("accept this finding if the site can do without that service", accept),
        EvidenceGap::NotAPage => {
            ("find out what reads these URLs; then add an Allow for them, or accept this finding", accept)
        }
        EvidenceGap::NoLoads => ("add the log of the server or CDN that sends these files to people", &[][..]),
        EvidenceGap::UnseenPages => {
            ("add an Allow for these files, or accept this finding if no crawlable page loads them", accept)
        }
        EvidenceGap::FewImages => {
            ("add the log of the server or CDN that sends the images, or protect a sitemap that lists them", protected)
        }
        EvidenceGap::NotInTable(limit) => (limit.remedy(), &[][..]),
        EvidenceGap::OtherEngine => {
            ("add that engine's export of pages, or accept this finding if the site can do without it", accept)
        }
    };
    Message::new(text, settings)
}

/// Returns what is added to the message of a harm that the baseline's `allows` prevent.
pub(in crate::finding) fn dropped_allows(baseline: &str, allows: &[&Rule]) -> String {
    let place = |rule: &&Rule| format!("{} ({}:{})", shorten(&rule.text, 60), file_name(baseline), rule.line);
    format!(", because the draft drops {}", list(allows.iter().map(place), 2))
}

/// Returns what is added to a fix if other lines block the same URLs.
pub(in crate::finding) fn lines_behind(lines: &[u32], are_mended: bool) -> String {
    let (noun, verb) = if lines.len() == 1 { ("line", "blocks") } else { ("lines", "block") };
    let how = if are_mended { "follow the fix for" } else { "mend" };
    format!("; also {how} {noun} {}, which {verb} the same URLs", list(lines, 4))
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
    let mut losses: Vec<String> = cost.uses.iter().map(|figures| figures.fill(&figures.words.loss)).collect();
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
    format!("do not simply correct this line, as {harm}")
}

/// Returns the fix that advises a replacement for a harmful rule, and the settings that the fix refers to.
pub(in crate::finding) fn replacing(replacement: &Replacement) -> (String, Vec<Setting>) {
    let quoted = |lines: &[String]| list(lines.iter().map(|line| format!("`{line}`")), usize::MAX);
    let why = "no narrower rule was found that is safe and still saves many requests";
    let fix = match replacement {
        Replacement::Narrower { lines, keeps_all_savings: true, .. } => {
            format!("write {} in its place, which saves just as many requests and does no harm", quoted(lines))
        }
        Replacement::Narrower { lines, still_blocked, .. } => format!(
            "write {} in its place, which blocks about {} of the same requests and does no harm",
            quoted(lines),
            percent(still_blocked.part, still_blocked.all)
        ),
        Replacement::Exceptions { allows, .. } => format!("keep the rule, and add {}", quoted(allows)),
        Replacement::Restored { allows, .. } => format!("keep the rule, and put back {}", quoted(allows)),
        Replacement::OwnersCall => "this is your call, as an Allow line would publish a URL that no crawler has found \
            and that may be private. If it is private, keep the rule. If it should be in search, list it as a \
            protected URL to get the Allow line"
            .into(),
        Replacement::Nothing { ends_its_group: true } => format!("write an empty `Disallow:` in its place: {why}"),
        Replacement::Nothing { ends_its_group: false } => format!("delete the line: {why}"),
    };
    (fix, if matches!(replacement, Replacement::OwnersCall) { vec![Setting::Protected] } else { Vec::new() })
}
