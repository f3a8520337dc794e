//! Words the suggestions: the reasons, the comments of a draft, and the answer.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::census::CrawlTotals;
use crate::base::wording::{capital, count, list, number, percent, shorten};
use crate::report::{Advice, FamilyRow, Policy, Proof};
use crate::url::names::FamilyKind;
use crate::waste::{Basis, Choice, DaySpan, Doubt, Tally};

impl CrawlTotals {
    /// Returns, for example, `8,000 requests (80%)`.
    fn of_requests(&self, requests: u64) -> String {
        format!("{} ({})", self.unit.count(requests), percent(requests, self.requests()))
    }

    /// Returns, for example, `200 landings (20%)`.
    fn of_landings(&self, landings: Option<u64>) -> String {
        match landings {
            None => "an unknown number of landings".into(),
            Some(0) => "no landings".into(),
            Some(some) => format!("{} ({})", count(some, "landing"), percent(some, self.landings())),
        }
    }
}

/// Returns the reason for a choice. `own` is its family's traffic, and `blocked` all that its rules would block.
pub(super) fn of_choice(choice: &Choice, own: &Tally, blocked: &Tally, totals: &CrawlTotals) -> String {
    let all_landings = totals.landings();
    let mut reason = match choice.basis {
        Basis::Free => format!("No landings, while the rest of the site has {}", number(all_landings)),
        Basis::Earns => {
            let price = totals.of_landings(Some(blocked.landings.on(DaySpan::All)));
            let saved = blocked.requests.on(DaySpan::All);
            let overlap =
                (saved != own.requests.on(DaySpan::All)).then(|| format!(" save {} and", totals.of_requests(saved)));
            format!("It earns far less than it costs. Its rules{} lose {price}", overlap.unwrap_or_default())
        }
        Basis::Tracking => "Visits through these count for the plain URL, so a log cannot price them. Once they are \
            blocked, links to them no longer pass to the canonical page"
            .into(),
        Basis::Thin(doubt) => of_doubt(doubt, totals),
    };
    let ai_visits = blocked.ai_visits.on(DaySpan::All);
    if ai_visits > 0 {
        reason += &format!(", and {} from AI assistants", count(ai_visits, "visit"));
    }
    if choice.needed_urls > 0 {
        reason += &format!(". The rule also matches {} that must stay crawlable", count(choice.needed_urls, "URL"));
    } else if choice.basis == Basis::Earns {
        let percent = (1000.0 * blocked.visits(DaySpan::All) as f64 / all_landings as f64 + 1.0).floor() / 10.0;
        reason += &format!(", which is allowed if {}% of the landings may be lost", percent.min(100.0));
    }
    if !choice.exceptions.is_empty() {
        reason += &format!(". Allow saves {} of value", count(choice.exceptions.len() as u64, "URL"));
    }
    if choice.withholds_an_exception {
        reason += ". A URL that may be private gets no Allow line unless it is among the protected URLs";
    }
    if choice.kind == FamilyKind::Other && !choice.is_free() {
        reason += ". If these are pages that should rank, keep them";
    }
    reason
}

fn of_doubt(doubt: Doubt, totals: &CrawlTotals) -> String {
    let landings = count(totals.landings(), "landing");
    match doubt {
        Doubt::NoLandings => {
            "It looks like waste, but the input shows no landings at all, so it cannot show what this earns"
        }
        Doubt::HostWithoutLandings => "It looks like waste, but one of the hosts shows no landings: choose one host",
        Doubt::PartialInput => "It looks like waste, but the input is not whole, so it cannot show all that this earns",
        Doubt::Masked => {
            "It looks like waste, but the snapshot has masked URLs with visits that its rules may match: give the logs"
        }
        Doubt::FewLandings => return format!("No landings, but the whole site has only {landings}: give a longer log"),
        Doubt::FewRequests => "No landings, but with so little traffic that may be chance: give a longer log",
        Doubt::OthersEarn => "No landings, but URLs much like these earn a few",
        Doubt::Pages => {
            "No landings, but they look like ordinary pages. If they should rank, list them among the protected URLs"
        }
        Doubt::New => "No landings, but they were first crawled late in the period, and may be new",
        Doubt::Needed => "No landings, but not all of it can go",
        Doubt::TooManyLines => "No landings, but the draft has enough lines for larger waste",
        Doubt::Unproven => "A replay of its rules in the live file's groups showed harm",
    }
    .into()
}

pub(super) fn of_section(kind: FamilyKind, tally: &Tally, protected: u64, totals: &CrawlTotals) -> String {
    let landings = tally.landings.on(DaySpan::All);
    let reason = match kind {
        FamilyKind::Redirect => "Link to where they lead. A rule would hide the redirects from crawlers",
        FamilyKind::NotFound => "Mend the links, or redirect what has moved. A rule would hide that they are gone",
        FamilyKind::Error => "The server fails or refuses these, and 5xx and 429 slow all crawling",
        FamilyKind::Blocked => "The live file blocks these already: the rule is newer than the log, or is ignored",
        FamilyKind::Pagination => "Later pages lead crawlers to what they list",
        FamilyKind::Alternate => "Search engines need to see each form of a page",
        FamilyKind::Asset => "Pages need these to render",
        FamilyKind::Image => "Images show in image search, and beside results",
        FamilyKind::Feed => "Feeds tell crawlers what is new",
        FamilyKind::Sitemap => "Sitemaps tell crawlers what there is",
        _ if kind != FamilyKind::Pages && landings == 0 => "Too few requests for a rule, or no rule is safe",
        _ if totals.landings() == 0 => "Pages that show no sign of waste",
        _ if landings == 0 => "Pages with no landing yet, and no sign of waste that is large enough for a rule",
        _ => &format!("Pages that earn {}", totals.of_landings(Some(landings))),
    };
    let mut reason = reason.to_owned();
    if protected > 0 {
        reason += &format!(". {} protected", number(protected));
    }
    let statuses = &tally.statuses;
    if statuses.ok > 0 && 10 * statuses.failed >= statuses.known() {
        reason += &format!(". {} of the requests fail", percent(statuses.failed, statuses.known()));
    }
    reason
}

/// Returns the comment over a family's rules. It is plain ASCII, as editors differ on anything else.
pub(super) fn comment(row: &FamilyRow, totals: &CrawlTotals) -> String {
    let what = format!("{}, {}", row.kind.label(), shorten(&row.family, 100));
    let what = match (row.advice, row.in_draft) {
        (Advice::Block, _) => capital(&what),
        (_, true) => format!("At a price: {what}"),
        (_, false) => format!("Your call: {what}"),
    };
    let requests = totals.of_requests(row.rules_save.unwrap_or(row.requests));
    let landings = totals.of_landings(row.rules_cost);
    let period = totals.period.map(|period| format!(", {}", period.first.until(period.last))).unwrap_or_default();
    let text = format!("# {what}: {requests} and {landings}{period}").replace('…', "...").replace('–', "-");
    // The name of a table's column could hold a line end, and so start a rule.
    text.replace(|letter: char| letter != ' ' && !letter.is_ascii_graphic(), "?")
}

/// Returns whether a line is a [`comment`] to which nobody has added anything.
pub(super) fn is_own_comment(line: &[u8]) -> bool {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        let figures = r"[\d,]+ .+%\) and (?:[\d,]+|no|an unknown number of) landings?(?: \(\S+%\))?";
        let period = r"(?:, [\d -]+[A-Z][a-z]{2}(?:[\d -]+[A-Z][a-z]{2})? \d{4})?";
        Regex::new(&format!(r"(?-u)^# .+: {figures}{period}$")).expect("a constant pattern")
    });
    OWN.is_match(line)
}

pub(super) fn answer(families: &[FamilyRow], proof: &Proof, totals: &CrawlTotals) -> String {
    let all = totals.requests();
    let sum = |counts: fn(&FamilyRow) -> bool| -> u64 {
        families.iter().filter(|row| counts(row)).map(|row| row.requests).sum()
    };
    let rules: usize = families.iter().filter(|row| row.in_draft).map(|row| row.rules.len()).sum();
    let calls = sum(|row| row.advice == Advice::YourCall && !row.in_draft);
    let dead = sum(|row| row.advice == Advice::FixOnServer);
    let mut parts = vec![if rules > 0 {
        let (save, cost) = if rules == 1 { ("saves", "costs") } else { ("save", "cost") };
        let price = totals.of_landings(proof.landings_lost);
        format!("{} {save} {} of the crawl and {cost} {price}", count(rules as u64, "rule"), percent(proof.saved, all))
    } else if totals.landings() == 0 {
        "No rule can be proven safe, as the input shows no landings".into()
    } else if calls > 0 {
        "No rule is proven to be free".into()
    } else {
        "No waste found that a rule should block".into()
    }];
    if calls > 0 {
        let of_what = if rules > 0 { "more" } else { "of the crawl" };
        parts.push(format!("{} {of_what} is your call", percent(calls, all)));
    }
    if 100 * dead >= all && dead > 0 {
        parts.push(format!("{} goes to redirects and errors", percent(dead, all)));
    }
    parts.join("; ")
}

pub(super) fn of_policy(policy: &Policy) -> String {
    let purposes = list(policy.purposes.iter().map(|purpose| purpose.label()), usize::MAX);
    if policy.tokens.is_empty() {
        format!("The live file shuts out the crawlers for {purposes} already")
    } else {
        format!("The draft shuts out {} for {purposes}", count(policy.tokens.len() as u64, "crawler"))
    }
}
