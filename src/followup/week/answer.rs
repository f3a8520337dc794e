//! Decides on each host's week, explains that in a sentence, and says which checks could run.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::WeeklyOptions;
use super::checks::HostWeek;
use super::period::Weeks;
use super::visits::VisitsInBrief;
use crate::base::setting::Message;
use crate::base::wording::{as_sentence, count, list};
use crate::finding::fact::{InputFact, NO_EARLIER_WEEK};
use crate::finding::{Code, Fact, Finding, Severity};
use crate::followup::{MOST_TROUBLES, as_sentences};
use crate::report::{Check, CheckRow, Decision, Header, HostRow, Measure, ReportKind};

/// Fills in the decision, the answer, the checks and the hosts of a header that has its findings. `unchecked_hosts`
/// counts the real hosts that are not among `hosts`.
pub(super) fn decide(header: &mut Header, hosts: &[HostWeek], weeks: &Weeks, is_complete: bool, unchecked_hosts: u64) {
    let row = |host: &HostWeek| {
        let is_its = |finding: &&Finding| finding.host.is_none() || finding.host == host.label;
        let findings: Vec<&Finding> = header.findings.iter().filter(is_its).collect();
        HostRow {
            host: host.label.clone().unwrap_or_default(),
            decision: decision(host, hosts, &findings, weeks, is_complete),
            answer: sentence(host, &findings, weeks, header.accepted_findings > 0),
            draft: String::new(),
            figures: None,
        }
    };
    let mut rows: Vec<HostRow> = hosts.iter().map(row).collect();
    let gravest = rows.iter().min_by_key(|row| Reverse(row.decision)).expect("there is a host");
    header.decision = gravest.decision;
    header.answer = match rows.len() {
        1 => as_sentence(&gravest.answer),
        _ if gravest.decision == Decision::NoHarmFound => of_quiet_hosts(&rows),
        _ => format!("On {}, {}", gravest.host, gravest.answer),
    };
    if unchecked_hosts > 0 && header.decision < Decision::Check {
        header.decision = Decision::Check;
        header.answer = format!("The log has too many hosts, and {} went unchecked", count(unchecked_hosts, "host"));
    }
    header.checks = WeeklyOptions::CHECKS.iter().map(|&check| check_row(check, hosts)).collect();
    rows.iter_mut().for_each(|row| row.answer = as_sentence(&row.answer));
    header.hosts = if rows.len() > 1 { rows } else { Vec::new() };
}

/// Says each answer once, for all hosts that have it.
fn of_quiet_hosts(rows: &[HostRow]) -> String {
    let mut answers: Vec<(&str, Vec<&str>)> = Vec::new();
    for row in rows {
        match answers.iter_mut().find(|(answer, _)| *answer == row.answer) {
            Some((_, hosts)) => hosts.push(&row.host),
            None => answers.push((&row.answer, vec![&row.host])),
        }
    }
    let sentences = answers.iter().map(|(answer, hosts)| format!("{}, {answer}", list(hosts, 3)));
    format!("On {}", sentences.collect::<Vec<_>>().join(". On "))
}

fn decision(host: &HostWeek, hosts: &[HostWeek], findings: &[&Finding], weeks: &Weeks, is_complete: bool) -> Decision {
    // A CDN often answers for /robots.txt, and a host that only redirects or serves files has no visits.
    let is_blind =
        host.lacks(Check::Errors).is_some() || hosts.iter().all(|host| host.lacks(Check::Landings).is_some());
    match Decision::on(findings.iter().map(|finding| finding.severity), ReportKind::Weekly) {
        grave @ (Decision::ActNow | Decision::Check) => grave,
        _ if !is_complete => Decision::Check,
        _ if weeks.earlier.is_empty() => Decision::TooEarly,
        _ if is_blind || !was_crawled(host) => Decision::Check,
        _ => Decision::NoHarmFound,
    }
}

/// Returns whether the host has any crawl in the checked days. Without one, a quiet week shows nothing.
fn was_crawled(host: &HostWeek) -> bool {
    host.figures.iter().any(|row| row.measure == Measure::Requests && row.crawler.is_none() && row.count > 0)
}

/// Says what is wrong, the gravest first. If nothing is, it says what was compared.
fn sentence(host: &HostWeek, findings: &[&Finding], weeks: &Weeks, has_accepted: bool) -> String {
    let alarms = findings.iter().filter(|finding| finding.severity > Severity::Note);
    let mut seen = BTreeSet::new();
    let mut troubles: Vec<String> =
        alarms.map(|finding| headline(finding)).filter(|one| seen.insert(one.clone())).collect();
    if !troubles.is_empty() {
        let more = troubles.split_off(troubles.len().min(MOST_TROUBLES)).len() as u64;
        let rest = (more > 0).then(|| format!(", and the report has {}", count(more, "more finding")));
        return as_sentences(&troubles) + &rest.unwrap_or_default();
    }
    let days = weeks.first_checked().until(weeks.last_checked());
    if !was_crawled(host) {
        return format!("the log has no crawl on {days}, so there is nothing to check. Add the logs of those days");
    }
    if weeks.earlier.is_empty() {
        return format!("nothing stands out on {days}, but {NO_EARLIER_WEEK}");
    }
    let is_noted = |code| findings.iter().any(|finding| finding.code == code);
    let has_run = |check| host.lacks(check).is_none();
    let compared = [
        ("crawling", true),
        ("errors", has_run(Check::Errors)),
        ("search visits", has_run(Check::Landings) && host.visits == VisitsInBrief::AsUsual),
        ("robots.txt", has_run(Check::RobotsTxt) && !is_noted(Code::RobotsTxtChanged)),
    ];
    let compared = list(compared.into_iter().filter(|(_, is_usual)| *is_usual).map(|(name, _)| name), usize::MAX);
    let apart = if has_accepted { ", but for what you accepted" } else { "" };
    let quiet = format!("there was no clear change in {compared} on {days}{apart}");
    let mut clauses = Vec::new();
    match host.visits {
        VisitsInBrief::TooFew if has_run(Check::Landings) => {
            clauses.push("search visits are too few to compare".into())
        }
        VisitsInBrief::Lower(loss) => {
            clauses.push(format!("search visits are {:.0}% lower, which may be chance", 100.0 * loss))
        }
        VisitsInBrief::TooFew | VisitsInBrief::AsUsual => {}
    }
    let standing = findings.iter().filter(|finding| matches!(finding.code, Code::CrawlErrors | Code::RobotsTxtChanged));
    clauses.extend(standing.map(|finding| headline(finding)));
    clauses.extend(findings.iter().find_map(|finding| standing_doubt(finding)).map(String::from));
    if clauses.is_empty() { quiet } else { as_sentences(&[clauses.join("; "), quiet]) }
}

/// Returns a few words for a doubt about the input that holds for every week alike, or that was raised when a snapshot
/// was made.
pub(super) fn standing_doubt(finding: &Finding) -> Option<&'static str> {
    use InputFact::{MisreadEarlier, SameLinesEarlier, SkippedEarlier};
    match (finding.code, finding.fact()?) {
        (_, Fact::Input(MisreadEarlier { .. } | SkippedEarlier { .. } | SameLinesEarlier { .. })) => {
            Some("a snapshot was made with a warning")
        }
        (Code::UserAgentsMissing | Code::NoUserAgent, _) => Some("many requests have no user agent"),
        (Code::NoQueries, _) => Some("the log has no queries"),
        _ => None,
    }
}

fn headline(finding: &Finding) -> String {
    let own = match finding.fact() {
        Some(Fact::Week(fact)) => Some(fact.headline()),
        Some(Fact::Followup(fact)) => fact.headline(),
        Some(Fact::Crawl(_)) => Some("the site may be hacked".into()),
        _ => None,
    };
    own.unwrap_or_else(|| "the input may not have been read right".into())
}

/// Returns whether a check ran, which it must have on every host.
fn check_row(check: Check, hosts: &[HostWeek]) -> CheckRow {
    let Some(why) = hosts.iter().find_map(|host| host.lacks(check)) else {
        return CheckRow {
            check,
            ran: true,
            reason: Message::new("the checked days were compared with those before", &[]),
        };
    };
    let alike = hosts.iter().filter(|host| host.lacks(check) == Some(why));
    let names = list(alike.clone().filter_map(|host| host.label.as_ref()), 3);
    let reason = if alike.count() < hosts.len() { format!("on {names}, {why}") } else { why.into() };
    CheckRow { check, ran: false, reason: Message::new(reason, &[]) }
}
