//! What came of a deploy: whether the file arrived, who obeyed it, and what it cost.
//!
//! The fetches of `/robots.txt` come first: they give each host its day of the deploy, and each crawler the day from
//! which it is held to the file. One walk then takes the `History`, and `tables` judges each host by it.

mod answer;
mod calendar;
mod crawlers;
mod delivery;
mod fetch_log;
mod history;
mod hosts;
mod limits;
mod options;
mod remaining;
mod serving;
mod shift;
mod shipped;
mod sizes;
mod tables;
mod visits;

use std::cmp::Reverse;
use std::mem::take;

use hosts::Host;
use limits::Uncounted;
pub use options::FollowupOptions;
use tables::Tables;

use crate::base::error::{Error, Result};
use crate::base::wording;
use crate::crawler::Catalogue;
use crate::finding::fact::InputFact;
use crate::finding::{self, Fact, Finding};
use crate::followup::history::History;
use crate::project::gate::Seen;
use crate::project::input_summary::Intake;
use crate::project::{MaskedValues, Plan, Site};
use crate::replay::ReplayOptions;
use crate::report::{Followup, Gate};
use crate::traffic::{Dates, Traffic};

/// Compares the traffic on the two sides of a deploy. Each site's `draft` is the file that was shipped, and its
/// `baseline` the one that it replaced. It runs on the current rayon pool.
///
/// The traffic must have been read with the dates of [bots and visits](Dates::OfBotsAndVisits), or with all. It is an
/// error if the day of the deploy is not known, or if the log has no day before it. A gate that fails is none: see
/// [`Followup::gate`].
///
/// ```
/// use robolog::report::Outcome;
/// use robolog::{Catalogue, FollowupOptions, Inputs, ReadOptions, Robots, Site, Traffic};
///
/// let catalogue = Catalogue::builtin();
/// let traffic = Traffic::read(&Inputs::find(["samples/deploy.log.gz"])?, &catalogue, &ReadOptions::default())?;
/// let site = Site::new(Robots::read("samples/new.txt")?, Some(Robots::read("samples/live.txt")?));
/// let followup = robolog::followup(&traffic, &[site], &catalogue, &FollowupOptions::default())?;
///
/// assert_eq!(followup.shipped.to_string(), "2026-03-16");
/// assert_eq!(followup.crawlers[0].outcome, Outcome::Obeyed);
/// # Ok::<(), robolog::Error>(())
/// ```
pub fn followup(
    traffic: &Traffic,
    sites: &[Site],
    catalogue: &Catalogue,
    options: &FollowupOptions,
) -> Result<Followup> {
    options.check(sites)?;
    let replay_options = options.for_replay();
    let plan = Plan::new(traffic, sites, catalogue, &replay_options)?;
    let scouted = hosts::scout(traffic, &plan, options.shipped)?;
    let history = History::take(&plan, &hosts::marks(&plan, &scouted))?;
    let intake = Intake { traffic, plan: &plan, accounts: &history.accounts };
    let input = intake.input()?;
    check_traffic(&intake)?;
    let (hosts, left_out) = hosts::choose(&intake, scouted, history.hosts)?;
    let mut tables: Vec<Tables> = hosts.iter().map(|host| Tables::of(traffic, host, &history.opened)).collect();

    let mut findings = input_findings(&intake, &history.masked, &hosts, options);
    findings.extend(gather(&mut tables, |tables| &mut tables.findings));
    let accepted_findings = finding::drop_accepted(&mut findings, &options.accepted);
    tables.iter_mut().for_each(|own| decide(own, &findings, input.complete));

    let deploys = tables.iter().map(|own| &own.deploy);
    let gravest = deploys.min_by_key(|deploy| Reverse(deploy.decision)).expect("there is a host");
    let mut followup = Followup {
        decision: gravest.decision,
        answer: match &gravest.host {
            Some(host) if tables.len() > 1 => format!("on {host}, {}", gravest.answer),
            _ => gravest.answer.clone(),
        },
        shipped: hosts[0].shipped.day,
        shipped_from: hosts[0].shipped.from,
        checks: FollowupOptions::CHECKS.iter().map(|&check| answer::check(check, &tables)).collect(),
        input,
        gate: None,
        findings: sorted(findings),
        accepted_findings,
        crawlers: gather(&mut tables, |tables| &mut tables.crawlers),
        rules: gather(&mut tables, |tables| &mut tables.rules),
        lines: gather(&mut tables, |tables| &mut tables.lines),
        visits: gather(&mut tables, |tables| &mut tables.visits),
        remaining: gather(&mut tables, |tables| &mut tables.remaining),
        opened: gather(&mut tables, |tables| &mut tables.opened),
        days: gather(&mut tables, |tables| &mut tables.days),
        visit_days: gather(&mut tables, |tables| &mut tables.visit_days),
        deploys: tables.into_iter().map(|tables| tables.deploy).collect(),
        limits: Vec::new(),
    };
    let uncounted = Uncounted {
        hosts: left_out,
        undated: history.undated,
        without_agent: if options.agents.is_empty() { intake.unattributed_requests() } else { 0 },
        missing_days: hosts.iter().map(|host| host.days.missing()).max().unwrap_or(0),
    };
    followup.limits = limits::of(&followup, &uncounted);
    followup.gate = gate(&followup, &replay_options)?;
    Ok(followup)
}

/// `findings` are of all hosts.
fn decide(own: &mut Tables, findings: &[Finding], is_complete: bool) {
    let concerns_it = |finding: &&Finding| finding.host.is_none() || finding.host == own.deploy.host;
    let findings: Vec<&Finding> = findings.iter().filter(concerns_it).collect();
    own.deploy.decision = answer::decision(own, &findings, is_complete);
    own.deploy.answer = answer::sentence(own, &findings);
}

/// `None` if the options ask for no gate.
fn gate(followup: &Followup, options: &ReplayOptions) -> Result<Option<Gate>> {
    if options.fail_on.is_none() && options.required.is_empty() {
        return Ok(None);
    }
    if followup.crawlers.is_empty() {
        let cause = "the gate has no crawler request to judge. Give it a log that crawlers appear in";
        return Err(Error::options(cause));
    }
    let seen = Seen { findings: &followup.findings, checks: &followup.checks, is_complete: followup.input.complete };
    Ok(Some(crate::project::gate::gate_on(&seen, options, Vec::new())))
}

/// Refuses traffic that cannot show a deploy, whatever its day.
fn check_traffic(intake: &Intake) -> Result<()> {
    let Intake { traffic, plan, .. } = intake;
    let refuse = |cause: &str| Err(Error::options(cause));
    let metadata = traffic.metadata();
    if !metadata.has_log() {
        return refuse("a follow-up needs an access log, and the input is a list of URLs");
    }
    if matches!(traffic.dates(), Dates::None | Dates::OfBots) {
        return refuse(
            "a follow-up needs the days of requests and visits; read the traffic with `Dates::OfBotsAndVisits`",
        );
    }
    if metadata.period().is_none() {
        return refuse(
            "a follow-up needs the day of each request, and the log has no dates. See how it is read with `robolog \
             inspect`, and name the field with --field time=KEY",
        );
    }
    let has_senders = traffic.clients().keys().any(|client| !plan.senders(client).is_empty());
    if !has_senders && intake.unattributed_requests() > 0 {
        return refuse(
            "the log has no user agents, so it cannot show who obeyed. Log the User-Agent header; or, if it holds only \
             one crawler's requests, name that with --agent",
        );
    }
    Ok(())
}

fn input_findings(intake: &Intake, masked: &MaskedValues, hosts: &[Host], options: &FollowupOptions) -> Vec<Finding> {
    let mut facts = Vec::new();
    let sharing = hosts.iter().filter(|host| host.site.host.is_none());
    let sharing = crate::project::input_summary::by_name(
        sharing.map(|host| (&intake.traffic.hosts()[host.id], intake.accounts.by_host[host.id])),
    );
    if sharing.len() > 1 {
        facts.push(InputFact::SeveralHosts { hosts: sharing });
    }
    let unattributed = intake.unattributed_requests();
    if unattributed > 0 && !options.agents.is_empty() {
        facts.push(InputFact::NoUserAgent { requests: unattributed, judged_as: intake.plan.agent_names() });
    }
    let mut findings = intake.doubts(masked);
    findings.extend(facts.into_iter().map(Fact::Input).map(Finding::new));
    // A finding about the file for "all other hosts" concerns each of them.
    for finding in findings.iter_mut().filter(|finding| finding.host.as_deref() == Some("*")) {
        finding.host = None;
    }
    findings
}

/// Gravest first. Each offender keeps a finding of its own, as folding would name only one.
fn sorted(findings: Vec<Finding>) -> Vec<Finding> {
    let (offences, others) = findings.into_iter().partition(|finding| finding.code == finding::Code::Violations);
    [finding::fold(others), offences].concat()
}

/// One table's rows, out of each host's.
fn gather<T>(hosts: &mut [Tables], table: impl Fn(&mut Tables) -> &mut Vec<T>) -> Vec<T> {
    hosts.iter_mut().flat_map(|tables| take(table(tables))).collect()
}

/// A rate or a share as the tables have it. Adding 0 turns a negative zero into a plain one.
fn figure(value: f64) -> f64 {
    wording::rounded(value, 3) + 0.0
}
