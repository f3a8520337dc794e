//! Words what is wrong with a site's crawl.

use super::{Prose, say, say_of};
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::base::wording::{count, list, number, percent, shorten};
use crate::crawler::Obedience;
use crate::finding::fact::{CrawlErrors, CrawlFact, SpamAnswer};

/// A message lists the last so many runs of bad days.
const RUNS_SHOWN: usize = 3;

pub(super) const REPAIR_THE_SERVER: &str = "repair the server, or let crawlers through its firewall. On 5xx and 429 \
    Google slows its crawl of the whole site, and pages that keep failing or are refused leave the index";
/// The traffic keeps one class for every status that is no success, redirect, 404, 410, 429 or 5xx.
pub(super) const A_REFUSAL: &str = "a refusal such as 400 or 403";
const LOOK_UP_THE_REFUSALS: &str = "look up their status in the log. If it is 401 or 403, let crawlers through the \
    firewall or the login, as pages that are refused leave the index. If it is 400 or the like, the URLs are malformed, \
    so mend any links of yours that lead there";
pub(super) const ANSWER_SPAM_WITH_410: &str = "answer the spam URLs with 410 in place of these errors, and check that \
    crawlers get your own pages. On 5xx and 429 Google slows its crawl of the whole site";

pub(in crate::finding) fn headline(fact: &CrawlFact) -> String {
    match fact {
        CrawlFact::Spam { requests, all_requests, answer, .. } => {
            let share = percent(*requests, *all_requests);
            match answer {
                SpamAnswer::Gone => {
                    format!("{share} of the crawl goes to spam URLs that no longer exist, perhaps from an earlier hack")
                }
                _ => format!(
                    "The site may be hacked: {share} of the crawl goes to spam URLs that someone seems to have added"
                ),
            }
        }
        CrawlFact::Errors(errors) => format!(
            "The server failed or refused {} of the search crawlers' requests in {}",
            percent(errors.last_errors, errors.last_requests),
            last_days(errors),
        ),
        CrawlFact::SitemapListsWaste { kinds } => {
            format!("The sitemap asks crawlers to fetch {} of no use in search", count(urls_of(kinds), "URL"))
        }
        CrawlFact::HeavyCrawler { name, requests, crawl, is_of_the_crawl: true, visits, .. } => format!(
            "{name} makes {} of the crawl and sent {}",
            percent(*requests, *crawl),
            visits.filter(|&visits| visits > 0).map_or("no visitors".into(), |visits| count(visits, "visitor")),
        ),
        CrawlFact::HeavyCrawler { name, requests, crawl, .. } => format!(
            "{name} gives next to nothing back for {}, against {} by all search crawlers together",
            count(*requests, "request"),
            number(*crawl),
        ),
    }
}

pub(super) fn of(fact: &CrawlFact) -> Prose {
    match fact {
        CrawlFact::Spam { requests, urls, blocked_urls, landings, families, answer, .. } => {
            of_spam(*requests, *urls, *blocked_urls, *landings, families, *answer)
        }
        CrawlFact::Errors(errors) => of_errors(errors),
        CrawlFact::SitemapListsWaste { kinds } => say(
            format!(
                "the sitemap lists URLs that look like waste, and that show no visit from search: {}",
                Unit::Urls.list(kinds)
            ),
            "take them out of the sitemap, which should list only the pages that you want in search. While it lists them, \
             robolog puts no rule in force that would block them",
        ),
        CrawlFact::HeavyCrawler {
            name, token, purpose, obedience, requests, by_googlebot, visits, all_visits, ..
        } => {
            let gives = match visits {
                Some(visits) => {
                    let sent = if *visits == 0 { "none".into() } else { number(*visits) };
                    format!(
                        "it sent {sent} of the site's {} from search engines and AI assistants",
                        count(*all_visits, "visit")
                    )
                }
                None => format!("crawlers for {} send no visitors", purpose.label()),
            };
            let price = match visits {
                Some(1..) => "which gives up the few visits that it sends",
                Some(0) => "which takes the site out of its results",
                None => "which costs no visits",
            };
            let ignored = if *obedience == Obedience::Obeys {
                ""
            } else {
                ". It does not promise to obey, so you may have to block it on the server"
            };
            say_of(
                name,
                format!(
                    "made {}, against Googlebot's {}, and {gives}",
                    count(*requests, "request"),
                    number(*by_googlebot)
                ),
                format!(
                    "the pages are not at fault. If the load matters, shut this crawler out by adding `Disallow: /` under a new `User-agent: {token}`, {price}{ignored}"
                ),
            )
        }
    }
}

fn urls_of(kinds: &[(String, u64)]) -> u64 {
    kinds.iter().map(|(_, urls)| urls).sum()
}

fn of_spam(
    requests: u64,
    urls: u64,
    blocked_urls: u64,
    landings: u64,
    families: &[String],
    answer: SpamAnswer,
) -> Prose {
    const CLEAN_UP: &str = "have the site checked for a break-in and cleaned up, and look at Security issues in Search \
        Console. Then answer these URLs with 410";
    let (answered, fix) = match answer {
        SpamAnswer::Served => (", and the server still answers them with pages", CLEAN_UP),
        SpamAnswer::Redirected => (", and the server redirects them", CLEAN_UP),
        SpamAnswer::Errors => {
            (", and the server now answers them with errors, which do not say that they are gone for good", CLEAN_UP)
        }
        SpamAnswer::Unknown => ("", CLEAN_UP),
        SpamAnswer::Gone => {
            (", and the server answers them with 404 or 410", "keep it so, and make sure that no break-in is left")
        }
    };
    let families = list(families.iter().map(|name| shorten(name, 50)), 3);
    let mut message = format!(
        "crawlers made {} for {} that look injected, in {families}. Many have the words of gambling, pills or the like{answered}",
        count(requests, "request"),
        count(urls, "URL"),
    );
    let mut leave_open = "Do not block them";
    if blocked_urls > 0 {
        let which = if blocked_urls == urls { "them".into() } else { format!("{} of them", number(blocked_urls)) };
        message += &format!(". The live file blocks {which}, so they can stay in search results");
        leave_open = "Remove the rules that block them";
    }
    let fix = format!("{fix}. {leave_open}: crawlers must see that they are gone");
    if landings == 0 {
        return say(message, fix);
    }
    let fix =
        format!("first make sure that they are not your own. If they are, list them as protected URLs. If not, {fix}");
    say(format!("{message}. They had {}", count(landings, "search visit")), fix).see(&[Setting::Protected])
}

fn of_errors(errors: &CrawlErrors) -> Prose {
    let answers = [(errors.failed, "5xx or 429"), (errors.refused, A_REFUSAL)];
    let answers = answers.iter().filter(|(requests, _)| *requests > 0);
    let answers = list(answers.map(|(requests, what)| format!("{} got {what}", count(*requests, "request"))), 2);
    let mut message = format!("{answers}, by {}", Unit::Requests.list(&errors.crawlers));
    if !errors.runs.is_empty() {
        let earlier = errors.runs.len().saturating_sub(RUNS_SHOWN);
        let runs = list(errors.runs[earlier..].iter().map(|(first, last)| first.until(*last)), RUNS_SHOWN);
        message += &format!(". Errors were frequent on {runs}{}", if earlier > 0 { ", and before" } else { "" });
    }
    if !errors.is_current {
        return say(message, "nothing needs doing now, as the errors ended before the log did");
    }
    message += &format!(
        ". In {}, {} of the requests got one",
        last_days(errors),
        percent(errors.last_errors, errors.last_requests)
    );
    let all = errors.failed + errors.refused;
    if 2 * errors.on_spam > all {
        message += &format!(". {} of the errors were for the spam URLs", percent(errors.on_spam, all));
        return say(message, ANSWER_SPAM_WITH_410);
    }
    if !errors.families.is_empty() {
        message += &format!(". Most concern {}", list(errors.families.iter().map(|name| shorten(name, 50)), 3));
    }
    say(message, fix_for_errors(errors.refused > errors.failed))
}

/// Returns what to do about frequent errors. `are_refusals` says that most are not 5xx or 429.
pub(super) fn fix_for_errors(are_refusals: bool) -> &'static str {
    if are_refusals { LOOK_UP_THE_REFUSALS } else { REPAIR_THE_SERVER }
}

/// Returns, for example, `the last 7 days of the log`.
fn last_days(errors: &CrawlErrors) -> String {
    format!("the last {} of the log", if errors.last_days == 1 { "day".into() } else { count(errors.last_days, "day") })
}
