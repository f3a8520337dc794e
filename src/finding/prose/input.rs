//! The wording of what is doubtful about the traffic itself.

use super::{Prose, SERVE_IT_STATIC, say};
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::base::wording::{count, list, list_with_counts, number};
use crate::finding::fact::InputFact;

pub(super) fn of(fact: &InputFact) -> Prose {
    match fact {
        InputFact::Reading(warning) => {
            say(warning.cause(), warning.advice().unwrap_or_default()).see(warning.settings())
        }
        InputFact::MisreadEarlier { files } => say(
            format!("the snapshot was made from {} that seemed to be misread or incomplete", count(*files, "file")),
            "make it again, and see which files it warns of",
        ),
        InputFact::SkippedEarlier { files } => say(
            format!("the snapshot lacks {} that could not be read when it was made", count(*files, "file")),
            "make it again, and see which files it warns of",
        ),
        InputFact::SameLinesEarlier { files } => say(
            format!(
                "the snapshot was made with {} whose lines another file has too, and counts those twice",
                count(*files, "file")
            ),
            "make it again without the copies",
        ),
        InputFact::SeveralHosts { hosts } => say(
            format!(
                "a robots.txt governs one host, and this one was applied to {}: {}",
                count(hosts.len() as u64, "host"),
                list_with_counts(hosts),
            ),
            "choose one host, or give each host its own file",
        )
        .see(&[Setting::Host, Setting::FilePerHost]),
        InputFact::NoUserAgent { requests, judged_as } => say(
            format!(
                "the log has no user agents, so every request was taken to come from {}, even those of people ({} in \
                 all)",
                list(judged_as, 3),
                count(*requests, "request"),
            ),
            "log the User-Agent header: `combined` in Apache and nginx, `capture request header User-Agent len 512` in \
             HAProxy, `accessLog.fields.headers.names.User-Agent: keep` in Traefik; or name the column of the \
             field `agent`",
        )
        .see(&[Setting::Field]),
        InputFact::ProxyAddresses { failed, checked } => say(
            format!(
                "{} of {} fail the address check, so the log probably holds a proxy's address; all were kept, \
                 unverified",
                number(*failed),
                count(*checked, "crawler request"),
            ),
            "log X-Forwarded-For, and have the forwarded address checked",
        )
        .see(&[Setting::ClientAddress]),
        InputFact::ForgedVisits { by_form_bots, by_scanners, by_others } => {
            let parts = [
                (*by_form_bots, "by addresses that only open forms and post to them, as password guessers do"),
                (*by_scanners, "by addresses that mostly ask for pages that do not exist"),
                (*by_others, "by others that went to the same pages, and loaded none of their files"),
            ];
            let all = parts.iter().map(|(visits, _)| *visits).fold(0, u64::saturating_add);
            let parts = parts.iter().filter(|(visits, _)| *visits > 0);
            let parts: Vec<_> = parts.map(|(visits, who)| format!("{} {who}", number(*visits))).collect();
            say(
                format!(
                    "the figures leave out {} with a forged search referrer: {}",
                    count(all, "visit"),
                    parts.join("; ")
                ),
                "if people do search for one of those pages, list it as a protected URL",
            )
            .see(&[Setting::Protected])
        }
        InputFact::RobotsTxtMissing { refused, hosts } => say(
            format!(
                "crawlers were never served /robots.txt{}: {} got 4xx, so no rule was in force",
                if hosts.is_empty() { String::new() } else { format!(" on {}", list(hosts, 3)) },
                count(*refused, "request"),
            ),
            "make sure that the server answers /robots.txt with 200, and that no firewall turns crawlers away from it",
        ),
        InputFact::RobotsTxtErrors { failed, fetches, crawlers, days, .. } => say(
            format!(
                "{} of {} fetches of /robots.txt got 5xx or 429{}. After such an answer, a crawler stops crawling for \
                 up to 12 hours. It happened to {}",
                number(*failed),
                number(*fetches),
                if days.is_empty() { String::new() } else { format!(" on {}", list(days, 4)) },
                Unit::Requests.list(crawlers),
            ),
            SERVE_IT_STATIC,
        ),
    }
}
