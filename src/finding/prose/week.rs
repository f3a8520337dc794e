//! Words what changed in a site's last week.

use super::crawl::{A_REFUSAL, ANSWER_SPAM_WITH_410, REPAIR_THE_SERVER, fix_for_errors};
use super::{Prose, say, say_of};
use crate::base::setting::Setting;
use crate::base::wording::{count, days_in_words, list, number, percent, rate, shorten};
use crate::finding::fact::{
    ErrorState, ErrorsOfCrawler, LostAnswer, NO_EARLIER_WEEK, Silence, WeekErrors, WeekFact, WeeklyRates,
};

const SEARCH_CRAWLERS: &str = "search crawlers";
const BRING_THEM_BACK: &str = "unless these URLs were meant to go, bring them back, or redirect each to its new \
    address. \
    Otherwise search engines drop them";
const SEE_WHAT_BLOCKS: &str = "check whether robots.txt, a firewall or a CDN now keeps crawlers out. The Crawl stats \
    report of Search Console shows what Google got";

pub(in crate::finding) fn headline(fact: &WeekFact) -> String {
    match fact {
        WeekFact::Errors(WeekErrors { state: ErrorState::Outage, crawlers, .. }) => {
            format!("{} now gets errors on most of its requests", who(&crawlers[0].crawler))
        }
        WeekFact::Errors(errors) => {
            let first = &errors.crawlers[0];
            let as_before = if errors.state == ErrorState::AsUsual { "as before, " } else { "" };
            format!(
                "{as_before}{} got errors on {} of {} requests",
                who(&first.crawler),
                percent(first.errors, first.requests),
                if first.crawler.is_some() { "its" } else { "their" },
            )
        }
        WeekFact::CrawlerStopped { crawler, silence } => {
            format!("{crawler} stopped crawling on {}", silence.since.in_words())
        }
        WeekFact::VisitsStopped(silence) => format!("search visits stopped on {}", silence.since.in_words()),
        WeekFact::PagesLost { family, answer, .. } => {
            format!("crawlers now get {} for {}", answer_in_words(*answer), name(family))
        }
        WeekFact::ManyNotFound { requests, .. } => {
            format!("{} by search crawlers got 404", count(*requests, "request"))
        }
        WeekFact::EverythingStopped { since } => {
            format!("all crawling and search visits stopped on {}", since.in_words())
        }
        WeekFact::HoursMissing { hours, .. } => format!("the log lacks {}", count(*hours, "hour")),
        WeekFact::CrawlerChanged { crawler, rates, .. } => format!("the crawl of {crawler} {}", change(*rates)),
        WeekFact::FamilyChanged { family, rates, .. } => format!("the crawl of {} {}", name(family), change(*rates)),
        WeekFact::VisitsFell { site: Some(rates), .. } => format!("search visits {}", change(*rates)),
        WeekFact::VisitsFell { sections, .. } => {
            format!("search visits to {} {}", name(&sections[0].0), change(sections[0].1))
        }
        WeekFact::AllTrafficFell { .. } => "the log may have gaps, as search visits and crawling fell alike".into(),
        WeekFact::DaysMissing(days) => format!("the log lacks {}", count(days.len() as u64, "day")),
        WeekFact::NoEarlierWeek => NO_EARLIER_WEEK.into(),
    }
}

pub(super) fn of(fact: &WeekFact) -> Prose {
    match fact {
        WeekFact::Errors(errors) => {
            Prose { starts_with_name: errors.crawlers[0].crawler.is_some(), ..of_errors(errors) }
        }
        WeekFact::PagesLost { family, since, requests, answer, .. } => {
            let fix = match answer {
                LostAnswer::Redirect => "check that the move was meant, and that each URL leads to its own new address",
                LostAnswer::NotFound => BRING_THEM_BACK,
                LostAnswer::Error => REPAIR_THE_SERVER,
            };
            let message = format!(
                "search crawlers could fetch {} before. Since {}, they have mostly got {} there, in {}",
                name(family),
                since.in_words(),
                answer_in_words(*answer),
                count(*requests, "request"),
            );
            say(message, fix)
        }
        WeekFact::ManyNotFound { requests, days, family } => {
            let when =
                if days.is_empty() { String::new() } else { format!(". They were many on {}", days_in_words(days)) };
            let message = format!(
                "search crawlers got 404 or 410 in {} to parts of the site that used to work, most of all to {}{when}",
                count(*requests, "request"),
                name(family),
            );
            say(message, BRING_THEM_BACK)
        }
        WeekFact::EverythingStopped { since } => say(
            format!(
                "the log has next to no crawler request and no search visit for the site since {}",
                since.in_words()
            ),
            "see whether its log is still being collected. If it is, the site may be down, or have moved",
        ),
        WeekFact::CrawlerStopped { crawler, silence } => {
            say_of(crawler, format!("has requested next to no page {}", since(*silence, "request")), SEE_WHAT_BLOCKS)
        }
        WeekFact::VisitsStopped(silence) => say(
            format!("search engines have sent next to no visit {}", since(*silence, "visit")),
            "see whether the site works for visitors, and in Search Console whether it is still indexed. If both are so, the \
             log has lost its referrers",
        ),
        WeekFact::CrawlerChanged { crawler, rates, family, is_main, .. } => {
            let family = family.as_ref().map(|family| format!(". Most of the change is in {}", name(family)));
            let has_grown = rates.now > rates.usual;
            let fix = match (is_main, has_grown) {
                (true, true) => "look at where the crawl goes, and whether new pages or links explain it",
                (true, false) => SEE_WHAT_BLOCKS,
                (false, true) => {
                    "check whether the server copes with the extra requests. If not, slow this crawler down or shut \
                     it out"
                }
                (false, false) => {
                    "if you want this crawler to come, check whether robots.txt, a firewall or a CDN now keeps it out"
                }
            };
            let deed = format!("made {}{}", against_usual(*rates, "request"), family.unwrap_or_default());
            say_of(crawler, deed, fix).see(if has_grown { &[Setting::Suggest] } else { &[] })
        }
        WeekFact::FamilyChanged { family, crawler, rates, are_dead_ends } => {
            let (fix, settings): (_, &[Setting]) = if rates.now <= rates.usual {
                (SEE_WHAT_BLOCKS, &[])
            } else if *are_dead_ends {
                ("most of these URLs give no page. If your own links or your sitemap lead there, mend those", &[])
            } else {
                (
                    "unless you want these URLs crawled more, find what leads crawlers there, and whether they are \
                     worth blocking",
                    &[Setting::Suggest],
                )
            };
            let deed = format!("made {} for {}, {}", a_week(*rates, "request"), name(family), usually(*rates));
            let prose = if crawler.is_some() {
                say_of(who(crawler), deed, fix)
            } else {
                say(format!("{SEARCH_CRAWLERS} {deed}"), fix)
            };
            prose.see(settings)
        }
        WeekFact::VisitsFell { site, sections } => {
            let figures = |(family, rates): &(String, WeeklyRates)| {
                format!(
                    "{} (from {} to {} visits a week)",
                    name(family),
                    number(rates.usual.round() as u64),
                    number(rates.now.round() as u64)
                )
            };
            let named = list(sections.iter().map(figures), 3);
            let message = match site {
                Some(rates) if sections.is_empty() => format!("search engines sent {}", against_usual(*rates, "visit")),
                Some(rates) => {
                    format!("search engines sent {}. They fell most in {named}", against_usual(*rates, "visit"))
                }
                None => format!("search visits fell in {named}"),
            };
            say(
                message,
                "see in Search Console whether those pages are still indexed and ranked, and whether they fell at this \
                 time last year too, as a season can be the cause",
            )
        }
        WeekFact::AllTrafficFell { since, visits, crawl } => say(
            format!(
                "since {}, search visits {} and crawlers' requests {}, so the log may lack some hours, or the lines of \
                 one server",
                since.in_words(),
                change(*visits),
                change(*crawl)
            ),
            "check that the log is whole, and whether the site was down. If Search Console shows the same fall, the loss \
             is real, so see there which pages lost visits",
        ),
        WeekFact::DaysMissing(days) => say(
            format!("the log has no request at all on {}", days_in_words(days)),
            "add the logs of those days. If there are none, find out whether the site was down",
        ),
        WeekFact::HoursMissing { hours, until } => say(
            format!(
                "the log has no request at all for {}, up to {}, so every count is lower",
                count(*hours, "hour"),
                until.in_words()
            ),
            "add the log of those hours. If there is none, find out whether the site was down",
        ),
        WeekFact::NoEarlierWeek => say(
            format!("{NO_EARLIER_WEEK}, so neither the size of the crawl nor the visits were checked"),
            "give it at least two weeks of logs or snapshots. Five weeks are best",
        ),
    }
}

fn of_errors(errors: &WeekErrors) -> Prose {
    let figures = |own: &ErrorsOfCrawler| {
        let share = percent(own.errors, own.requests);
        let usual =
            own.usual_share.map(|share| format!(", usually {}", percent((share * 1e6).ceil() as u64, 1_000_000)));
        format!(
            "{} got errors on {} of {} ({share}{})",
            who(&own.crawler),
            number(own.errors),
            count(own.requests, "request"),
            usual.unwrap_or_default()
        )
    };
    let kind = if errors.are_refusals { A_REFUSAL } else { "5xx or 429" };
    let mut message = format!("{}. Most were {kind}", list(errors.crawlers.iter().map(figures), 2));
    if !errors.days.is_empty() {
        let end = if errors.state == ErrorState::Ended { ", and have fallen since" } else { "" };
        message += &format!(". They rose on {}{end}", days_in_words(&errors.days));
    }
    if errors.are_for_spam {
        return say(message + ". Most are for the spam URLs", ANSWER_SPAM_WITH_410);
    }
    if !errors.families.is_empty() {
        message += &format!(". Many are for {}", list(errors.families.iter().map(|family| name(family)), 2));
    }
    match errors.state {
        ErrorState::Ended => say(message, "find out what happened then, so that it does not happen again"),
        _ => say(message, fix_for_errors(errors.are_refusals)),
    }
}

fn answer_in_words(answer: LostAnswer) -> &'static str {
    match answer {
        LostAnswer::Redirect => "a redirect",
        LostAnswer::NotFound => "404 or 410",
        LostAnswer::Error => "errors",
    }
}

fn who(crawler: &Option<String>) -> &str {
    crawler.as_deref().unwrap_or(SEARCH_CRAWLERS)
}

/// Returns a family's name within a sentence. One that is in words, such as `Other pages`, gets quotes.
fn name(family: &str) -> String {
    let family = shorten(family, 50);
    match family.as_str() {
        "/" => "the home page".into(),
        _ if family.starts_with('/') => family,
        _ => format!("“{family}”"),
    }
}

/// Returns, for example, `fell by 60%` or `grew to 3.5 times the usual`.
fn change(rates: WeeklyRates) -> String {
    match rates.change() {
        Some(change) if change < 0.0 => {
            format!("fell by {}", percent(rates.difference().round() as u64, rates.usual.round() as u64))
        }
        Some(change) if rates.usual >= 1.0 => format!("grew to {} times the usual", rate(change + 1.0)),
        _ => "is new".into(),
    }
}

fn since(silence: Silence, noun: &str) -> String {
    format!("since {}, against {} in a usual week", silence.since.in_words(), count(silence.usual.round() as u64, noun))
}

fn a_week(rates: WeeklyRates, noun: &str) -> String {
    format!("{} a week", count(rates.now.round() as u64, noun))
}

fn usually(rates: WeeklyRates) -> String {
    match rates.usual.round() as u64 {
        0 => "against none in a usual week".into(),
        usual => format!("against {} in a usual week", number(usual)),
    }
}

fn against_usual(rates: WeeklyRates, noun: &str) -> String {
    format!("{}, {}", a_week(rates, noun), usually(rates))
}
