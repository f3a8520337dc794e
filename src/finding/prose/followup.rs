//! Words what went wrong after a deploy, and with the serving of `/robots.txt` at any time.

use std::fmt;

use super::{BLOCK_IT, Prose, SERVE_IT_STATIC, say, say_of};
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::base::wording::{count, days_in_words, list, number, percent, rate};
use crate::finding::fact::{ChangeContext, DailyVisits, DeployDoubt, FollowupFact, ServedChange, Shortage};

const SERVE_IT: &str = "make the server answer /robots.txt with 200, and let no firewall turn crawlers away from it";

pub(in crate::finding) fn headline(fact: &FollowupFact) -> Option<String> {
    Some(match fact {
        FollowupFact::SiteVisitsFell { visits, .. } => {
            format!("the whole site lost {} of its search visits", visits.loss())
        }
        FollowupFact::FileChanged { served, context } => {
            let verb = if *context == ChangeContext::AfterDeploy { "changed again" } else { "changed" };
            let verb = if served.after.is_none() { "went missing" } else { verb };
            format!("robots.txt {verb} on {}", served.time.day.in_words())
        }
        FollowupFact::MissingOn { days } => format!("robots.txt was missing on {}", days_in_words(days)),
        FollowupFact::Redirected { .. } => "robots.txt now redirects".into(),
        FollowupFact::RefusedTo { crawlers } => format!("the server refuses robots.txt to {}", list(crawlers, 2)),
        FollowupFact::Failures { days, .. } => format!("robots.txt could not be fetched on {}", days_in_words(days)),
        _ => return None,
    })
}

pub(super) fn of(fact: &FollowupFact) -> Prose {
    match fact {
        FollowupFact::BlockedVisitsFell { is_ai, lines, loss, since, pages, rest } => {
            let whose = if *lines == 1 { "its pages".into() } else { format!("the pages of {lines} lines together") };
            let visits = if *is_ai { "visits from AI assistants" } else { "search visits" };
            let figures = match rest {
                Some(rest) => format!(". They went {pages} visits a day, while the rest of the site went {rest}"),
                None => {
                    format!(". They went {pages} visits a day, and too little of the site is left open to compare with")
                }
            };
            say(
                format!("{whose} have lost {:.0}% of their {visits} since {}{figures}", 100.0 * loss, since.in_words()),
                "unless that was meant, narrow or delete the rule. To find a safe replacement, try the file on the \
                 days before the deploy",
            )
            .see(&[Setting::Replay])
        }
        FollowupFact::SiteVisitsFell { since, visits } => say(
            format!(
                "the whole site has lost {} of its search visits since {}. They went {visits} visits a day",
                visits.loss(),
                since.in_words()
            ),
            "see in Search Console which pages lost them, and whether they fell at this time last year too, as a season \
             can be the cause. If it shows no fall, the log has lost its referrers",
        ),
        FollowupFact::MostVisitsBlocked { blocked, all } => say(
            format!(
                "the newly blocked pages had {} of the site's {} from search before the deploy, and search engines can \
                 no longer read them",
                percent(*blocked, *all),
                count(*all, "visit"),
            ),
            "unless that was meant, narrow or delete the rule now, as the visits can take weeks to fall",
        ),
        FollowupFact::TooEarly(shortage) => say(
            shortage.to_string(),
            match shortage {
                Shortage::Before { .. } => "add the logs of the two weeks before the deploy",
                Shortage::After { .. } => {
                    "run this again with later logs; search engines can take weeks to drop a page"
                }
            },
        ),
        FollowupFact::Disobeyed { crawler, requests, expected, since, last, has_fetched, is_verified, says_so } => {
            let usual =
                expected.map(|expected| format!(", which is {} of its usual number", percent(*requests, expected)));
            let unaware = if *has_fetched { "" } else { ", with no fetch of the new file in the log" };
            let doubt = match (says_so, is_verified) {
                (true, _) => ". Its operator says that it may ignore robots.txt",
                (false, true) => "",
                (false, false) => ". Its addresses were not verified, so it may be an impostor",
            };
            let deed = format!(
                "made {} for newly blocked URLs on {}{}{unaware}{doubt}",
                count(*requests, "request"),
                since.until(*last),
                usual.unwrap_or_default(),
            );
            if *is_verified || *says_so {
                return say_of(crawler, deed, BLOCK_IT);
            }
            let fix = "block a real offender on the server or the CDN, but first verify its addresses against its \
                       published ranges";
            say_of(crawler, deed, fix).see(&[Setting::Verify])
        }

        FollowupFact::MissingSince { day, refused } => say(
            format!(
                "crawlers have not been served /robots.txt since {}: {} got 4xx, so no rule is in force",
                day.in_words(),
                count(*refused, "request"),
            ),
            SERVE_IT,
        ),
        FollowupFact::MissingOn { days } => say(
            format!(
                "crawlers got only 404 for /robots.txt on {}, and are not held to the file then",
                days_in_words(days)
            ),
            "find out what took the file away, such as a release that lacked it",
        ),
        FollowupFact::Redirected { last_served, redirects } => say(
            format!(
                "/robots.txt was last served on {}, and has answered with {} since",
                last_served.in_words(),
                count(*redirects, "redirect")
            ),
            "open /robots.txt on the site, and check that the redirect leads to your file",
        )
        .see(&[Setting::LintLiveFile]),
        FollowupFact::RefusedTo { crawlers } => say(
            format!("the latest fetches of /robots.txt by {} got only 4xx, which means no rules", list(crawlers, 3)),
            SERVE_IT,
        ),
        FollowupFact::Failures { failed, fetches, crawlers, days, goes_on, .. } => say(
            format!(
                "{} of {} fetches of /robots.txt got 5xx or 429, on {}{}. After such an answer, a crawler stops \
                 crawling for up to 12 hours. It happened to {}",
                number(*failed),
                number(*fetches),
                days_in_words(days),
                if *goes_on { " and still at the end of the log" } else { "" },
                Unit::Requests.list(crawlers),
            ),
            SERVE_IT_STATIC,
        ),

        FollowupFact::FileChanged { served, context } => of_a_change(served, *context),
        FollowupFact::InDoubt(doubt) => of_a_doubt(doubt),
    }
}

fn of_a_change(served: &ServedChange, context: ChangeContext) -> Prose {
    let change = format!("/robots.txt went {} {}", served.sizes(), served.time);
    match context {
        ChangeContext::Unannounced if served.after.is_none() => say(
            format!("{change}. Crawlers take a 404 to mean that they may crawl everything"),
            "unless that was meant, put the file back",
        ),
        ChangeContext::Unannounced => say(
            change,
            "find out who changed it, and check the file that the site serves now. If its text is the same, only the \
             server's headers or compression have changed",
        )
        .see(&[Setting::LintLiveFile]),
        ChangeContext::OnGivenDay => {
            say(change, "to see who obeyed it and what it cost, give the file").see(&[Setting::Draft])
        }
        ChangeContext::BeforeDeploy => say(
            format!("before this deploy, {change}, so the earlier days were under another file"),
            "to leave them out, read the log from that day on",
        )
        .see(&[Setting::Period]),
        ChangeContext::AfterDeploy => say(
            format!("after this deploy, {change}, so crawlers are judged only up to then"),
            "follow that change up with the file that is live now, or read the log only up to that day",
        )
        .see(&[Setting::Period]),
        ChangeContext::NotOnGivenDay(day) => say(
            format!(
                "the deploy is given as {}, but {change}, which is the change that fits your files",
                day.in_words()
            ),
            "give that day. If the file came late, see why a cache kept the old one",
        )
        .see(&[Setting::Shipped]),
    }
}

/// Words a doubt that only a look at the served file can settle.
fn look_at_the_site(message: String) -> Prose {
    let fix = "open /robots.txt on the site, and compare it with your file. If they differ, ship yours again and \
               purge the CDN's copy";
    say(message, fix).see(&[Setting::DiffLiveFile])
}

fn of_a_doubt(doubt: &DeployDoubt) -> Prose {
    let carried_on = |crawlers| format!("{} carried on as before while none obeyed", count(crawlers, "crawler"));
    match *doubt {
        DeployDoubt::OtherFile { served, old_length, new_length } => {
            let files = match old_length {
                Some(old) => format!("your files go from {} to {}", number(old), count(new_length, "byte")),
                None => format!("your file has {}", count(new_length, "byte")),
            };
            look_at_the_site(format!("/robots.txt went {} {}, but {files}", served.sizes(), served.time))
        }
        DeployDoubt::Swapped => say(
            "the size of /robots.txt went from the length of the new file to that of the old one",
            "the two may be swapped: give the file that was shipped as the new one, and the one that it replaced as \
             the old one",
        )
        .see(&[Setting::Draft, Setting::Baseline]),
        DeployDoubt::OldFileServed { bytes } => {
            look_at_the_site(format!("the site still serves {}, which is the length of the old \
                file", count(bytes, "byte")))
        }
        DeployDoubt::SameSize { bytes, ignoring } => {
            let crawlers = if ignoring > 0 { format!(", and {}", carried_on(ignoring)) } else { String::new() };
            look_at_the_site(format!("/robots.txt has {} both before and after the \
                deploy{crawlers}", count(bytes, "byte")))
        }
        DeployDoubt::Ignored { crawlers } => {
            look_at_the_site(format!("the new file may not have arrived, as {}", carried_on(crawlers)))
        }
        DeployDoubt::RolledBack { time } => say(
            format!("the size of /robots.txt went back to the old file's {time}"),
            "see whether a later release brought the old file back; if that was meant, read the log only up to that day",
        )
        .see(&[Setting::Period]),
    }
}

impl DailyVisits {
    fn loss(self) -> String {
        format!("{:.0}%", 100.0 * (1.0 - self.after / self.before))
    }
}

impl fmt::Display for DailyVisits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "from {} to {}", rate(self.before), rate(self.after))
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Before { needed } => {
                write!(
                    out,
                    "the deploy comes too early in the log to judge search visits, which takes {needed} days of log \
                     before it"
                )
            }
            Self::After { needed } => {
                write!(
                    out,
                    "it is too early to judge search visits, which takes {needed} days of log from the deploy on"
                )
            }
        }
    }
}
