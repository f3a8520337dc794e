//! Words what is found about one family: its reason, and the comment over its rules.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use percent_encoding::{CONTROLS, utf8_percent_encode};
use regex::bytes::Regex;

use super::heavy::HeavyCrawler;
use super::judge::{Basis, Doubt, Judgement, NEGLIGIBLE};
use super::offer::RuleOffer;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::unit::Unit;
use crate::base::wording::{capital, count, number, percent, rounded, share, shorten};
use crate::families::{self, Families, FamilyKey, Tally};
use crate::project::Plan;
use crate::report::Count;
use crate::url;
use crate::url::names::FamilyKind;
use crate::waste::{StudiedUrl, chance};

const HIDES_THE_NOINDEX: &str =
    "No rule is offered, as crawlers would no longer see the noindex, and the pages could stay in the index";

/// Knows the whole site's figures, which the sentences about a family are set against.
pub(super) struct Narrator<'a, 'p> {
    pub plan: &'a Plan<'p>,
    pub families: &'a Families<'a>,
    /// The sampled URLs of each family.
    pub members: SortedMap<FamilyKey, Vec<&'a StudiedUrl<'a>>>,
    /// The name of each family. No two are the same.
    pub names: BTreeMap<FamilyKey, String>,
    visit_unit: Unit,
}

impl<'a, 'p> Narrator<'a, 'p> {
    pub(super) fn new(plan: &'a Plan<'p>, families: &'a Families<'a>) -> Self {
        let members = families.members();
        Self { plan, families, names: families::names(families, &members), members, visit_unit: plan.visit_unit() }
    }

    pub(super) fn host(&self) -> Option<String> {
        self.plan.sites().first().and_then(|site| site.host.clone())
    }

    /// Returns Googlebot's requests in some traffic, if it came to the site. The rows of an export are no crawler's.
    pub(super) fn of_googlebot(&self, tally: &Tally) -> Option<u64> {
        let of = |tally| self.crawlers(tally).into_iter().find(Count::is_googlebot).map(|one| one.requests);
        of(&self.families.all).filter(|_| self.families.unit.is_log()).map(|_| of(tally).unwrap_or(0))
    }

    /// Says how much of some traffic is Googlebot's, and whose it mostly is otherwise.
    pub(super) fn who_crawls(&self, tally: &Tally) -> String {
        let Some(of_googlebot) = self.of_googlebot(tally) else { return String::new() };
        let share = if of_googlebot == 0 { "none".into() } else { percent(of_googlebot, tally.requests) };
        let busiest = self.crawlers(tally).into_iter().next().filter(|one| !one.is_googlebot());
        let busiest = busiest.map(|one| format!(", and {} {}", one.name, percent(one.requests, tally.requests)));
        format!("Googlebot made {share} of the requests{}", busiest.unwrap_or_default())
    }

    /// Returns the share of the crawl that some requests are.
    pub(super) fn share_of(&self, requests: u64) -> Option<f64> {
        (self.families.all.requests > 0).then(|| rounded(share(requests, self.families.all.requests), 6))
    }

    /// Returns the start of a sentence about some of the requests, such as `40% of the crawl goes to`.
    pub(super) fn part_goes_to(&self, requests: u64) -> String {
        self.families.unit.part_goes_to(requests, self.families.all.requests)
    }

    /// Returns whether the input has enough visits to show that a family with none earns next to nothing.
    pub(super) fn has_enough_visits(&self) -> bool {
        self.families.all.visits() / self.families.visits_per_seen >= visits_for_a_rule()
    }

    /// Returns the studied crawlers of some traffic, the busiest first.
    pub(super) fn crawlers(&self, tally: &Tally) -> Vec<Count> {
        let studied = tally.by_crawler.iter().filter(|(_, own)| own.is_studied);
        let mut all: Vec<Count> = studied
            .map(|(&id, own)| Count { name: self.plan.crawler(id).name.clone(), requests: own.requests })
            .collect();
        all.stable_sort_by_key(|one| (Reverse(one.requests), one.name.clone()));
        all
    }

    /// Returns, for example, `200 search visits (20%)`.
    pub(super) fn landings(&self, landings: u64) -> String {
        match (self.families.all.landings, landings) {
            (0, _) => self.unknown_landings(),
            (_, 0) => format!("no {}", self.visit_unit.plural()),
            (all, some) => format!("{} ({})", self.visit_unit.count(some), percent(some, all)),
        }
    }

    fn unknown_landings(&self) -> String {
        format!("an unknown number of {}", self.visit_unit.plural())
    }

    /// Returns the reason for a family's advice, in sentences of which the last has no full stop.
    pub(super) fn reason(&self, key: FamilyKey, judgement: &Judgement) -> String {
        let tally = &self.families.tallies[&key];
        match judgement.basis {
            Basis::Healthy => self.of_a_healthy_family(judgement.kind, tally),
            Basis::Spam => "The URLs have the words of spam, and people do not browse them".into(),
            Basis::DeadEnd(answer) => self.of_a_dead_end(answer, tally),
            Basis::SecondName | Basis::Free | Basis::Call(_) => {
                paragraph(&[&self.evidence(key), &self.price(judgement)])
            }
        }
    }

    /// Says what shows a family to be waste.
    pub(super) fn evidence(&self, key: FamilyKey) -> String {
        let tally = &self.families.tallies[&key];
        let FamilyKey::Suspect(id) = key else { return String::new() };
        let sign = self.families.suspects.all[id].sign;
        let mut sentences = Vec::new();
        if let Some(original) = sign.original {
            let place = &self.families.suspects.study.places.all()[original.place];
            sentences.push(format!("The same pages are also crawled under {}", url::decoded(&url::text(place.text))));
        }
        if sign.has_one_size {
            sentences.push("The answers have the same few sizes, so these URLs seem to return the same page".into());
        }
        if sign.has_spam_words {
            sentences.push("Many have the words of spam, which links from other sites plant there".into());
        }
        sentences.extend(of_the_indexing(tally));
        let urls = count(tally.urls, "such URL");
        let crawl = match tally.urls_crawled_once {
            once if self.families.is_endless(tally) && self.families.unit.is_log() => {
                format!(
                    "Crawlers keep finding new ones: {} of {urls} were fetched only once",
                    percent(once, tally.urls)
                )
            }
            _ if self.families.unit.is_log() => format!("The crawl has {urls}"),
            _ => format!("The exports have {urls}"),
        };
        sentences.push(match tally.visited_urls {
            _ if self.families.all.landings == 0 || sign.kind == FamilyKind::Tracking => crawl,
            0 if tally.table_limit.is_some() => {
                format!("{crawl}, and none is in the table of {}", self.visit_unit.plural())
            }
            0 => format!("{crawl}, and none had a search visit"),
            visited => {
                format!("{crawl}, and {} had visitors, with {} in all", number(visited), self.landings(tally.landings))
            }
        });
        sentences.join(". ")
    }

    /// Says what a family's rules would cost, and why they are or are not in force.
    pub(super) fn price(&self, judgement: &Judgement) -> String {
        let Some(offer) = &judgement.offer else {
            return match judgement.basis {
                Basis::Call(Doubt::Noindex) => HIDES_THE_NOINDEX.into(),
                Basis::Call(_) => {
                    "No rule is offered, as none blocks these and spares the URLs that must stay crawlable".into()
                }
                _ => String::new(),
            };
        };
        let most = offer.most_lost().map(at_most).unwrap_or_default();
        let mut text = match judgement.basis {
            Basis::Call(doubt) => self.of_a_doubt(doubt, offer, &most),
            _ if offer.table_limit.is_some() => {
                "Search engines usually credit a duplicate's clicks to its original, so blocking them should cost none"
                    .into()
            }
            _ if self.families.goes_by_exports => {
                format!("In future, blocking them should cost at most {most} of {}", self.visit_unit.whole())
            }
            _ => format!("On other days, blocking them should cost at most {most} of {}", self.visit_unit.whole()),
        };
        if offer.spared_urls > 0 {
            text += &format!(". Allow lines spare {} with visits or another use", count(offer.spared_urls, "URL"));
        }
        if offer.withholds_an_exception {
            text += ". A URL that may be private gets no Allow line unless it is among the protected URLs";
        }
        text
    }

    /// `most` is the bound on the cost, as a percentage.
    fn of_a_doubt(&self, doubt: Doubt, offer: &RuleOffer, most: &str) -> String {
        let up_to = match offer.table_limit {
            Some(_) => format!("an unknown share of {}", self.visit_unit.whole()),
            None => format!("up to {most} of {}", self.visit_unit.whole()),
        };
        let could_cost = format!("blocking them could cost {up_to}");
        match doubt {
            Doubt::Noindex => HIDES_THE_NOINDEX.into(),
            Doubt::NotInTable(limit) => format!(
                "The table of {} {}, so it cannot show what a rule would cost. To find out, {}",
                self.visit_unit.plural(),
                limit.in_words(),
                limit.remedy()
            ),
            Doubt::Indexable => format!(
                "No crawl shows {} of them to be duplicates, so those may be in the index or carry a noindex, and {could_cost}",
                number(offer.indexable_urls)
            ),
            Doubt::Tracking if self.families.goes_by_exports => {
                "Ads and product feeds may use such links. Once they are blocked, links to them no longer pass to the \
                 canonical page"
                    .into()
            }
            Doubt::Tracking => {
                "Visits through such links count for the plain URL, so a log cannot show what a rule would cost. Once \
                they are blocked, links to them no longer pass to the canonical page"
                    .into()
            }
            Doubt::NoLandings if !self.families.unit.is_log() => {
                "No file gives clicks, so the cost is unknown. To find it, add Search Console's export of pages".into()
            }
            Doubt::NoLandings => {
                "The input shows no search visit at all, so it cannot show what a rule would cost".into()
            }
            Doubt::PartialInput => "The input is incomplete, so it cannot show all that a rule would cost".into(),
            Doubt::Masked => {
                "The snapshot has masked URLs with visits that the rules may match, so give the logs".into()
            }
            Doubt::ShortLog => {
                "The log covers less than a week of whole days, which is too little to put a rule in force".into()
            }
            Doubt::New => "Crawlers have known them for less than a week, so they may yet earn visits".into(),
            Doubt::Needed => format!(
                "The rules would have cost {}, and could cost {up_to}. They would also block {} \
                 with another use, such as for link previews, ads or AI answers, so robolog does not advise them",
                self.landings(offer.landings),
                count(offer.needed_urls, "URL"),
            ),
            Doubt::Pages => {
                format!("They look like ordinary pages, so keep them if they should rank. Otherwise, {could_cost}")
            }
            Doubt::Earns => {
                let ai = (offer.ai_visits > 0).then(|| format!(" and {}", count(offer.ai_visits, "AI visit")));
                let lost = self.landings(offer.landings) + &ai.unwrap_or_default();
                format!("The rules would have cost {lost}, and could cost {up_to} on other days")
            }
            Doubt::Unsure => format!("The URLs alone do not prove that they are worthless, and {could_cost}"),
            Doubt::FewVisits => format!("The input has too few visits to be sure: {could_cost}"),
            Doubt::TooManyLines => "To keep the draft short, only the rules against larger waste are in force".into(),
            Doubt::Unproven => {
                "When the rules were tried in the live file, they did harm or their cost was unknown".into()
            }
        }
    }

    fn of_a_dead_end(&self, kind: FamilyKind, tally: &Tally) -> String {
        let statuses = &tally.statuses;
        let (requests, what) = match kind {
            FamilyKind::Redirect => (statuses.redirected, "are redirected"),
            FamilyKind::NotFound => (statuses.not_found, "get 404 or 410"),
            _ => (statuses.errors(), "get an error such as 5xx, 400 or 403"),
        };
        let earned =
            (tally.landings > 0).then(|| format!(". The pages that work earn {}", self.landings(tally.landings)));
        let share = percent(requests, statuses.known());
        format!(
            "{share} of the {} {what}, which a rule would only hide{}",
            self.families.unit.plural(),
            earned.unwrap_or_default()
        )
    }

    fn of_a_healthy_family(&self, kind: FamilyKind, tally: &Tally) -> String {
        let reason = match kind {
            FamilyKind::Blocked => "The live file blocks these already: the rule is newer than the log, or is ignored",
            FamilyKind::Pagination => "Later pages lead crawlers to what they list",
            FamilyKind::Alternate => "Search engines need to see each version of a page",
            FamilyKind::Asset => "Pages need these to render",
            FamilyKind::Image => "Images show in image search, and beside results",
            FamilyKind::Feed => "Feeds tell crawlers what is new",
            FamilyKind::Sitemap => "Sitemaps tell crawlers what there is",
            _ if tally.landings > 0 => &format!("These earn {}", self.landings(tally.landings)),
            _ if tally.is_mostly_noindex() => {
                "These carry a noindex, which crawlers see only while they may fetch them"
            }
            _ if self.families.all.landings == 0 => "Nothing shows these to be waste",
            _ if self.families.goes_by_exports => &format!(
                "The exports show no {} for these, but there is too little evidence to call them waste",
                self.visit_unit.plural()
            ),
            _ => "These have no search visit in the log, but there is too little evidence to call them waste",
        };
        let mut reason = reason.to_owned();
        let statuses = &tally.statuses;
        for (requests, what) in [(statuses.not_found, "404 or 410"), (statuses.errors(), "an error")] {
            if requests > 0 && 10 * requests >= statuses.known() {
                let unit = self.families.unit.plural();
                reason += &format!(". {} of the {unit} get {what}", percent(requests, statuses.known()));
            }
        }
        reason
    }

    /// Returns the comment over a family's rules.
    pub(super) fn comment(&self, key: FamilyKey, judgement: &Judgement, offer: &RuleOffer) -> String {
        let what = format!("{}, {}", judgement.kind.label(), shorten(&self.names[&key], 100));
        let what = match (judgement.basis, judgement.in_force) {
            (Basis::Free, _) => capital(&what),
            (_, true) => format!("At a price: {what}"),
            (_, false) => format!("Your call: {what}"),
        };
        let landings = match judgement.kind {
            FamilyKind::Tracking => self.unknown_landings(),
            _ if offer.table_limit.is_some() && !judgement.in_force => self.unknown_landings(),
            _ => self.landings(offer.landings),
        };
        self.comment_on(&what, offer.requests, self.families.all.requests, &landings)
    }

    /// Returns the comment over the group that would shut a heavy crawler out, and the lines of that group.
    pub(super) fn offer_to_shut_out(&self, heavy: &HeavyCrawler) -> (String, Vec<String>) {
        let crawler = self.plan.crawler(heavy.crawler);
        let all = &self.families.all;
        let all_requests = all.requests + if all.by_crawler[&heavy.crawler].is_studied { 0 } else { heavy.requests };
        let landings = heavy.visits.map_or("no search visits".into(), |visits| self.landings(visits));
        let comment =
            self.comment_on(&format!("Your call: shut out {}", crawler.name), heavy.requests, all_requests, &landings);
        let token = crawler.own_token();
        (comment, vec![format!("User-agent: {token}"), "Disallow: /".into()])
    }

    /// Returns a comment in plain ASCII, as editors differ on anything else. Text from the input cannot end its line.
    fn comment_on(&self, what: &str, requests: u64, all_requests: u64, landings: &str) -> String {
        let days = self.families.days.all();
        let period = days.first().zip(days.last()).map(|(first, last)| format!(", {}", first.until(*last)));
        let requests = format!("{} ({})", self.families.unit.count(requests), percent(requests, all_requests));
        let text = format!("# {what}: {requests} and {landings}{}", period.unwrap_or_default());
        utf8_percent_encode(&text.replace('…', "...").replace('–', "-"), CONTROLS).to_string()
    }
}

/// Says what a crawl shows of some URLs, if most are duplicates or carry a `noindex`.
fn of_the_indexing(tally: &Tally) -> Option<String> {
    let some = |urls| if urls >= tally.urls { "all".into() } else { number(urls) };
    let duplicates =
        tally.is_mostly_duplicates().then(|| format!("{} of them are duplicates", some(tally.duplicate_urls)));
    let noindex = tally.is_mostly_noindex().then(|| format!("{} of them carry a noindex", some(tally.noindex_urls)));
    duplicates.or(noindex).map(|what| format!("The crawl of the site shows that {what}"))
}

/// Joins the sentences that are not empty. Neither they nor the result end with a full stop.
pub(super) fn paragraph(sentences: &[&str]) -> String {
    sentences.iter().copied().filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(". ")
}

/// Returns the fewest visits with which a log can show that a rule's cost is negligible.
pub(super) fn visits_for_a_rule() -> u64 {
    (chance::upper_bound(0) / NEGLIGIBLE).ceil() as u64
}

/// Writes an upper bound as a percentage, rounded up.
fn at_most(share: f64) -> String {
    let tenths = (1000.0 * share).ceil();
    if tenths < 100.0 { format!("{:.1}%", tenths / 10.0) } else { format!("{}%", (tenths / 10.0).ceil()) }
}

/// Returns whether a line is one of the comments that `suggest` writes, to which nobody has added anything.
pub(super) fn is_own_comment(line: &[u8]) -> bool {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        // Drafts of earlier releases say "landings".
        let visits = r"(?:landings?|clicks?|sessions?|views?|(?:estimated |search )?visits?)";
        let figures = format!(r"[\d,]+ .+%\) and (?:[\d,]+|no|an unknown number of) {visits}(?: \(\S+%\))?");
        let period = r"(?:, [\d -]+[A-Z][a-z]{2}(?:[\d -]+[A-Z][a-z]{2})? \d{4})?";
        Regex::new(&format!(r"(?-u)^# .+: {figures}{period}$")).expect("a constant pattern")
    });
    OWN.is_match(line)
}
