//! Puts a follow-up together from what the history shows of each host.

use std::cmp::Reverse;
use std::mem::take;

use super::history::History;
use super::hosts::{self, FollowedHost};
use super::tables::HostTables;
use super::{FollowupOptions, answer, limits, other_harm};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::wording::{NO_HOST, as_sentence};
use crate::finding::{self, Finding};
use crate::followup::input;
use crate::project::{CountedInput, GovernedHost, MaskedValues, Plan};
use crate::report::{Deploy, Followup, Header, HostRow, ReportKind};

pub(super) fn compare(plan: &Plan, shipped: Option<Day>) -> Result<Followup> {
    let request = plan.request;
    let scouted = hosts::scout(plan, shipped)?;
    let history = History::take(plan, &hosts::cutoffs(plan, &scouted))?;
    let counted = CountedInput { plan, request_counts: &history.request_counts };
    let summary = counted.input()?;
    input::check_traffic(&counted)?;
    let (hosts, skipped) = hosts::choose(plan, &history.request_counts, scouted, history.hosts)?;
    let mut tables: Vec<HostTables> =
        hosts.iter().map(|host| HostTables::of(host, &history.opened)).collect::<Result<_>>()?;

    let mut findings = input_findings(&counted, &history.masked, &hosts);
    findings.extend(gather(&mut tables, |tables| &mut tables.findings));
    findings.extend(other_harm::of_a_replay(plan)?);
    let accepted_findings = finding::drop_accepted(&mut findings, &request.accepted);
    for (host, own) in hosts.iter().zip(&mut tables) {
        answer::decide(&host.governed, own, &findings, summary.complete);
    }

    let deploys = || tables.iter().map(|own| &own.deploy);
    let gravest = deploys().min_by_key(|deploy| Reverse(deploy.decision)).expect("there is a host");
    let header = Header {
        report: ReportKind::Followup,
        decision: gravest.decision,
        answer: match &gravest.host {
            Some(host) if tables.len() > 1 => format!("On {host}, {}", gravest.answer),
            _ => as_sentence(&gravest.answer),
        },
        checks: FollowupOptions::CHECKS.iter().map(|&check| answer::check(check, &tables)).collect(),
        hosts: deploys().filter(|_| tables.len() > 1).map(host_row).collect(),
        findings: folded(findings),
        accepted_findings,
        ..Header::default()
    };
    let mut followup = Followup {
        header,
        shipped: hosts[0].shipped.day,
        shipped_from: hosts[0].shipped.from,
        input: summary,
        crawlers: gather(&mut tables, |tables| &mut tables.crawlers),
        rules: gather(&mut tables, |tables| &mut tables.rules),
        lines: gather(&mut tables, |tables| &mut tables.lines),
        visits: gather(&mut tables, |tables| &mut tables.visits),
        remaining: gather(&mut tables, |tables| &mut tables.remaining),
        opened: gather(&mut tables, |tables| &mut tables.opened),
        days: gather(&mut tables, |tables| &mut tables.days),
        visit_days: gather(&mut tables, |tables| &mut tables.visit_days),
        deploys: tables
            .into_iter()
            .map(|own| Deploy { answer: as_sentence(&own.deploy.answer), ..own.deploy })
            .collect(),
    };
    followup.header.limits = limits::of(&followup, &counted, &hosts, &skipped, history.undated);
    followup.header.limits.extend(counted.unjudged_hosts());
    if request.asks_for_a_gate() {
        if followup.crawlers.is_empty() {
            let cause = "your conditions cannot be checked, as there is no crawler request to judge. Give a log that \
                crawlers appear in";
            return Err(Error::options(cause));
        }
        followup.header.gate = Some(request.gate(&followup.header, &followup.input, Vec::new()));
    }
    Ok(followup)
}

fn host_row(deploy: &Deploy) -> HostRow {
    HostRow {
        host: deploy.host.as_deref().unwrap_or(NO_HOST).into(),
        decision: deploy.decision,
        answer: as_sentence(&deploy.answer),
        draft: deploy.file.clone(),
        figures: None,
    }
}

fn input_findings(counted: &CountedInput, masked: &MaskedValues, hosts: &[FollowedHost]) -> Vec<Finding> {
    let hosts: Vec<GovernedHost> = hosts.iter().map(|host| host.governed).collect();
    let mut findings = counted.findings(&hosts, masked);
    findings.extend(counted.no_user_agent().filter(|_| !counted.plan.request.agents.is_empty()));
    findings
}

/// Folds findings that are alike. Each offender keeps its own, as folding would name only one.
fn folded(findings: Vec<Finding>) -> Vec<Finding> {
    let (offences, others) = findings.into_iter().partition(|finding| finding.code == finding::Code::Violations);
    [finding::fold(others), offences].concat()
}

fn gather<T>(hosts: &mut [HostTables], table: impl Fn(&mut HostTables) -> &mut Vec<T>) -> Vec<T> {
    hosts.iter_mut().flat_map(|tables| take(table(tables))).collect()
}
