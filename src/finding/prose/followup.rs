//! Words what went wrong after a deploy.

use std::fmt;

use super::{BLOCK_IT, Prose, SERVE_IT_STATIC, say, say_of};
use crate::base::day::Day;
use crate::base::setting::Setting;
use crate::base::wording::{count, list, list_with_counts, number, percent, rate};
use crate::finding::fact::{DailyVisits, FollowupFact, Shortage};

const SERVE_IT: &str = "make the server answer /robots.txt with 200, and let no firewall turn crawlers away from it";
const LOOK_AT_IT: &str = "compare the live file with yours, by `robolog diff https://SITE FILE`; purge the CDN's copy";

pub(super) fn of(fact: &FollowupFact) -> Prose {
    match fact {
        FollowupFact::VisitsFell { is_ai, lines, loss, since, pages, rest } => {
            let whose = if *lines == 1 { "its pages".into() } else { format!("the pages of {lines} lines together") };
            let visits = if *is_ai { "visits from AI assistants" } else { "search visits" };
            let figures = match rest {
                Some(rest) => format!(", relative to the rest of the site: {pages} a day, against {rest}"),
                None => format!(": {pages} a day, with too little of the site left open to compare with"),
            };
            say(
                format!("{whose} have lost {:.0}% of their {visits} since {}{figures}", 100.0 * loss, since.in_words()),
                "unless that was meant, narrow or delete the rule; `robolog replay` on the days before the deploy \
                 gives a replacement",
            )
        }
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
            let usual = expected.map(|expected| format!(", {} of those expected", percent(*requests, expected)));
            let unaware = if *has_fetched { "" } else { ", with no fetch of the new file in the log" };
            let doubt = match (says_so, is_verified) {
                (true, _) => "; its operator says that it may",
                (false, true) => "",
                (false, false) => "; its addresses were not verified, so it may be an impostor",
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
        FollowupFact::RefusedTo { crawlers } => say(
            format!(
                "others get /robots.txt, but for {} it has answered only 4xx of late, which means no rules",
                list(crawlers, 3)
            ),
            SERVE_IT,
        ),
        FollowupFact::Failures { failed, fetches, crawlers, days, goes_on, .. } => say(
            format!(
                "since the deploy, {} of {} fetches of /robots.txt got 5xx or 429, on {}{}, at which a crawler stops \
                 crawling for up to 12 hours: {}",
                number(*failed),
                number(*fetches),
                days_in_words(days),
                if *goes_on { " and still at the end of the log" } else { "" },
                list_with_counts(crawlers),
            ),
            SERVE_IT_STATIC,
        ),

        FollowupFact::OldFileServed { bytes } => say(
            format!(
                "the site still serves {}, the length of the old file, and no crawler has obeyed",
                count(*bytes, "byte")
            ),
            LOOK_AT_IT,
        ),
        FollowupFact::NoSignOfChange { ignoring, has_same_size } => {
            let crawlers = match ignoring {
                0 => "no crawler is seen to obey".into(),
                _ => format!("{} carried on as before while none obeyed", count(*ignoring, "crawler")),
            };
            let size = if *has_same_size { "the size of /robots.txt did not change, and " } else { "" };
            say(format!("the new file may not have arrived: {size}{crawlers}"), LOOK_AT_IT)
        }
        FollowupFact::OtherChanges { days, shipped } => say(
            format!(
                "the deploy is taken to be on {}, and the size of /robots.txt changed on {}, so some days may have \
                 been under another file",
                shipped.in_words(),
                days_in_words(days),
            ),
            "if that was this deploy, give that day as the day of the deploy; if it was another, read only the days \
             that leave it out",
        )
        .see(&[Setting::Shipped, Setting::Period]),
        FollowupFact::RolledBack { day } => say(
            format!(
                "on {} the size of /robots.txt went back to the old file's, and crawlers are not held to the new one since",
                day.in_words()
            ),
            "see whether a later release brought the old file back; if that was meant, read the log only up to that day",
        )
        .see(&[Setting::Period]),
        FollowupFact::Swapped => say(
            "the size of /robots.txt went from the length of the new file to that of the old one",
            "the two may be swapped: give the file that was shipped as the new one, and the one that it replaced as \
             the baseline",
        )
        .see(&[Setting::Draft, Setting::Baseline]),
    }
}

/// Lists days, with each run of consecutive days as one range.
fn days_in_words(days: &[Day]) -> String {
    let stretches = days.chunk_by(|day, next| day.plus(1) == *next);
    list(stretches.map(|days| days[0].until(days[days.len() - 1])), 4)
}

impl fmt::Display for DailyVisits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} → {}", rate(self.before), rate(self.after))
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Before { needed } => {
                write!(
                    out,
                    "the deploy comes too early in the log to judge visits, which takes {needed} days before it"
                )
            }
            Self::After { needed } => {
                write!(out, "it is too early to say that visits held, which takes {needed} days from the deploy on")
            }
        }
    }
}
