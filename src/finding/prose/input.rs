//! The wording of what is doubtful about the traffic itself.

use super::{Prose, SERVE_IT_STATIC, say};
use crate::base::wording::{count, list, list_with_counts, number};
use crate::finding::fact::InputFact;
use crate::read::warning::Warning;

pub(super) fn of(fact: &InputFact) -> Prose {
    match fact {
        InputFact::Unreadable { sources } => say(
            format!("most lines of {} are unreadable, so its format was probably mistaken", list(sources, 3)),
            "see how it is read with `robolog inspect`, and give its layout with --log-format, --field or --input-format",
        ),
        InputFact::OtherLayout { sources } => say(
            Warning::OtherLayout { sources: sources.clone() }.to_string(),
            "see which lines with `robolog inspect`, and give each layout as a file of its own",
        ),
        InputFact::NoQueries { sources } => say(
            Warning::NoQueries { sources: sources.clone() }.to_string(),
            "see with `robolog inspect` which field is read, and name the query's with --field query=NAME; or log the \
             whole URL, which in nginx is `$request_uri`",
        ),
        InputFact::AgentsMissing { sources, requests } => say(
            Warning::AgentsMissing { sources: sources.clone(), requests: *requests }.to_string(),
            "see with `robolog inspect` whether the layout changes; if these are health checks, ignore this finding",
        ),
        InputFact::MisreadEarlier { files } => say(
            format!("the snapshot was made from {} that seemed to be misread or incomplete", count(*files, "file")),
            "make it again, and see which files it warns of",
        ),
        InputFact::Skipped { sources } => say(
            Warning::InputsSkipped { sources: sources.clone() }.to_string(),
            "name only the logs, or give such a file by itself to see what is wrong with it",
        ),
        InputFact::SkippedEarlier { files } => say(
            format!("the snapshot lacks {} that could not be read when it was made", count(*files, "file")),
            "make it again, and see which files it warns of",
        ),
        InputFact::SameLines { pairs } => {
            say(Warning::SameLines { pairs: pairs.clone() }.to_string(), "leave out the copies")
        }
        InputFact::SameLinesEarlier { files } => say(
            format!(
                "the snapshot was made with {} whose lines another file has too, and counts those twice",
                count(*files, "file")
            ),
            "make it again without the copies",
        ),
        InputFact::SameTime { pairs } => say(
            Warning::SameTime { pairs: pairs.clone() }.to_string(),
            "leave one out or, if they are from different servers, merge them with `robolog snapshot` first",
        ),
        InputFact::SeveralHosts { hosts } => say(
            format!(
                "a robots.txt governs one host, and this one was applied to {}: {}",
                number(hosts.len() as u64),
                list_with_counts(hosts),
            ),
            "choose one with --host, or give each its file with --robots HOST=FILE",
        ),
        InputFact::NoUserAgent { requests, judged_as } => say(
            format!(
                "the log has no user agents, so {}, people's too, were judged as {}",
                count(*requests, "request"),
                list(judged_as, 3),
            ),
            "log the User-Agent header: `combined` in Apache and nginx, `capture request header User-Agent len 512` in \
             HAProxy, `accessLog.fields.headers.names.User-Agent: keep` in Traefik; or --field agent=KEY",
        ),
        InputFact::ProxyAddresses { failed, checked } => say(
            format!(
                "{} of {} fail the address check, so the log probably holds a proxy's address; all were kept, \
                 unverified",
                number(*failed),
                count(*checked, "crawler request"),
            ),
            "log X-Forwarded-For, and add --client-ip forwarded",
        ),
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
                "{} of {} fetches of /robots.txt got 5xx or 429{}, at which a crawler stops crawling for up to 12 \
                 hours: {}",
                number(*failed),
                number(*fetches),
                if days.is_empty() { String::new() } else { format!(" on {}", list(days, 4)) },
                list_with_counts(crawlers),
            ),
            SERVE_IT_STATIC,
        ),
    }
}
