//! Puts the suggestions together from the survey of each host and the policy on crawlers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use similar::DiffTag;

use super::platform::Platform;
use super::proof::{self, Prover, check_size, for_every_crawler};
use super::survey::{self, Survey};
use super::{SuggestOptions, answer, hosts, limits, policies, policy, prose};
use crate::base::error::{Error, Result};
use crate::base::line_diff;
use crate::base::setting::Setting;
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::unit::Unit;
use crate::crawler::Purpose;
use crate::finding::{Code, Finding, Severity};
use crate::lint;
use crate::project::{HostFile, Job, Request, Site};
use crate::report::{AddedLine, Count, Decision, Header, HostDraft, Policy, Report, ReportKind, Snippet, Suggestions};
use crate::rules::robots::{Line, Robots};
use crate::traffic::Traffic;
use crate::url;

/// One host's draft, with what it was made from.
struct DraftedHost {
    live: HostFile,
    draft: Robots,
    survey: Option<Survey>,
    policy: Option<Policy>,
}

pub(super) fn assemble(request: &Request, traffic: Option<&Traffic>, options: &SuggestOptions) -> Result<Suggestions> {
    options.check(request)?;
    traffic.map_or(Ok(()), |traffic| options.needs(request).check(traffic))?;
    if traffic.is_none() && options.block.is_empty() {
        let cause = "there is nothing to suggest from; give a log, or the purpose of the crawlers to block";
        return Err(Error::options(cause).see(&[Setting::Block]));
    }
    let chosen = hosts::choose(request, traffic)?;
    let purposes = options.block.iter().copied().sorted_distinct();
    let draft_for = |live| DraftedHost::new(request, traffic, options, &purposes, live);
    let hosts: Vec<DraftedHost> = chosen.files.into_iter().map(draft_for).collect::<Result<_>>()?;
    let diagnoses: Vec<_> = hosts.iter().filter_map(|host| Some(host.survey.as_ref()?.diagnosis())).collect();
    let mut report = traffic.map(|traffic| replay_of_all(request, traffic, &hosts)).transpose()?;
    let live_sites: Vec<Site> = hosts
        .iter()
        .map(|host| Site { host: host.live.host.clone(), ..Site::new(host.live.robots.clone(), None) })
        .collect();
    let policies = policies::side_by_side(&for_every_crawler(request), &live_sites, traffic, &purposes)?;
    let price = policies.iter().find(|row| row.in_draft).expect("the chosen purposes have a row");
    let policy = hosts.iter().filter_map(|host| host.policy.clone()).reduce(policy::merged).map(|policy| Policy {
        requests: price.requests_saved,
        ai_visits_at_risk: price.ai_visits_at_risk,
        ..policy
    });

    let added_lines: Vec<Vec<AddedLine>> = hosts.iter().map(|host| added_lines(host, report.as_ref())).collect();
    let adds_a_rule =
        |index: usize| added_lines[index].iter().any(|added| hosts[index].draft.rule_at(added.line).is_some());
    let mut header = header(report.as_mut().map(|report| take(&mut report.header)), (0..hosts.len()).any(adds_a_rule));
    for row in &mut header.hosts {
        let Some(index) = hosts.iter().position(|host| host.live.host.as_ref() == Some(&row.host)) else { continue };
        row.answer = format!("{}. {}", diagnoses[index].sentence, hosts[index].of_the_waste());
        row.decision = if adds_a_rule(index) { row.decision } else { Decision::NoChange };
    }
    let has_live_file = !request.baselines.is_empty() || !request.drafts.is_empty();
    let surveys: Vec<&Survey> = hosts.iter().filter_map(|host| host.survey.as_ref()).collect();
    header.limits = limits::of(&surveys, has_live_file.then_some(&hosts[0].live.robots), &chosen.left_out, options);
    header.limits.extend(report.iter_mut().flat_map(|report| take(&mut report.unchecked_addresses)));

    let gravest =
        diagnoses.iter().zip(&hosts).min_by_key(|(diagnosis, _)| (Reverse(diagnosis.severity), diagnosis.is_quiet));
    let (diagnosis, of_the_waste) = match gravest {
        Some((diagnosis, host)) if hosts.len() > 1 => {
            let name = host.live.host.as_deref().unwrap_or_default();
            (
                Some(format!("{name}: {}", diagnosis.sentence)),
                format!("Each of {} hosts has a draft of its own", hosts.len()),
            )
        }
        _ => (gravest.map(|(diagnosis, _)| diagnosis.sentence.clone()), hosts[0].of_the_waste()),
    };
    // What the user asked for by name comes first.
    let sentences = policy.iter().map(|policy| answer::of_policy(policy, price)).chain([of_the_waste]);
    let of_the_draft = sentences.filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(". ");
    let snippets =
        hosts.iter().zip(&added_lines).filter_map(|(host, added)| host.snippet(added, request, options)).collect();
    if traffic.is_none() {
        header.findings.extend(hosts[0].findings_of_the_file(request));
    }
    header.answer = diagnosis.iter().chain([&of_the_draft]).cloned().collect::<Vec<_>>().join(". ");
    let mut suggestions = Suggestions {
        header,
        baseline: has_live_file.then(|| hosts[0].live.robots.name().into()),
        input: report.map(|report| report.input),
        crawlers: Vec::new(),
        requests: None,
        landings: None,
        families: Vec::new(),
        added_lines: added_lines.concat(),
        proof: None,
        back_test: None,
        policy,
        policies,
        snippets,
        is_of_search_crawlers: !request.is_for_agents_only(),
        gravity: gravest.map(|(diagnosis, _)| diagnosis.severity).unwrap_or_default(),
        diagnosis,
        problems: Vec::new(),
        draft: hosts[0].draft.clone(),
        host_drafts: Vec::new(),
        live: hosts[0].live.robots.clone(),
        platform: hosts[0].platform(options).map(|platform| platform.name.clone()),
        of_the_draft,
        urls: Vec::new(),
        unit: Unit::Requests.plural(),
        landings_unit: Unit::Landings.name_in_data(),
        counted: Unit::Requests,
        visit_unit: Unit::Landings,
    };
    let has_several = hosts.len() > 1;
    for DraftedHost { live, draft, survey, .. } in hosts {
        let HostFile { host, robots: live } = live;
        suggestions.host_drafts.extend(host.filter(|_| has_several).map(|host| HostDraft { host, draft, live }));
        survey.into_iter().for_each(|survey| suggestions.add(survey));
    }
    suggestions.header.findings.stable_sort_by_key(|finding| Reverse(finding.severity));
    suggestions.problems.stable_sort_by_key(|row| Reverse(row.severity));
    Ok(suggestions)
}

impl DraftedHost {
    fn new(
        request: &Request,
        traffic: Option<&Traffic>,
        options: &SuggestOptions,
        purposes: &[Purpose],
        live: HostFile,
    ) -> Result<Self> {
        let prover =
            traffic.map(|traffic| Prover { request, traffic, host: live.host.as_ref(), live: &live.robots, options });
        let survey = prover.as_ref().map(survey::survey).transpose()?;
        let draft = survey.as_ref().map_or(&live.robots, |survey| &survey.draft).clone();
        if purposes.is_empty() {
            return Ok(Self { live, draft, survey, policy: None });
        }
        let (draft, policy) = policy::apply(&draft, purposes, &request.catalogue)?;
        check_size(&draft)?;
        Ok(Self { live, draft, survey, policy: Some(policy) })
    }

    fn of_the_waste(&self) -> String {
        self.survey.as_ref().map(Survey::of_the_draft).unwrap_or_default()
    }

    fn snippet(&self, added: &[AddedLine], request: &Request, options: &SuggestOptions) -> Option<Snippet> {
        self.platform(options)?.snippet(&self.live.robots, &self.draft, added, &request.catalogue)
    }

    fn platform(&self, options: &SuggestOptions) -> Option<&'static Platform> {
        let named = options.platform.as_deref().and_then(|name| Platform::named(name).ok());
        let urls = self.survey.as_ref().map(|survey| &survey.platform_urls);
        named.or_else(|| Platform::recognise(&self.live.robots, urls))
    }

    /// Returns the signals that the draft's policy contradicts. With traffic, the replay finds those.
    fn findings_of_the_file(&self, request: &Request) -> Vec<Finding> {
        let mut findings = lint::lint(std::slice::from_ref(&self.draft), &request.catalogue, &request.accepted);
        findings.retain(|finding| finding.code == Code::SignalContradicted && finding.severity > Severity::Note);
        findings
    }
}

/// Returns the rules that the user's own draft adds to the live file, as code for a platform.
pub(crate) fn snippet_of_draft(platform: &str, live: &Robots, draft: &Robots, request: &Request) -> Option<Snippet> {
    let live = HostFile { host: None, robots: live.owners_part() };
    let host = DraftedHost { live, draft: draft.clone(), survey: None, policy: None };
    let options = SuggestOptions { platform: Some(platform.into()), ..SuggestOptions::default() };
    host.snippet(&added_lines(&host, None), request, &options)
}

/// Returns the replay of all drafts as they are finally written. A policy is replayed for every crawler.
fn replay_of_all(request: &Request, traffic: &Traffic, hosts: &[DraftedHost]) -> Result<Report> {
    if let [DraftedHost { survey: Some(survey), policy: None, .. }] = hosts {
        return Ok(survey.report.clone());
    }
    let site = |host: &DraftedHost| proof::site_with_draft(host.live.host.as_ref(), &host.live.robots, &host.draft);
    let sites: Vec<Site> = hosts.iter().map(site).collect();
    if hosts[0].policy.is_none() {
        return proof::replay(request, &sites, traffic);
    }
    let mut report = proof::replay(&for_every_crawler(request), &sites, traffic)?;
    if let [DraftedHost { survey: Some(survey), .. }] = hosts {
        report.input = survey.report.input.clone();
    }
    Ok(report)
}

/// Takes over the decision of the drafts' replay, with its errors and warnings and the harm that the live files do.
fn header(replayed: Option<Header>, adds_a_rule: bool) -> Header {
    let mut header = Header { report: ReportKind::Suggest, ..replayed.unwrap_or_default() };
    header.findings.retain(|finding| finding.severity > Severity::Note || (finding.existing && finding.is_harm()));
    // To find no harm in a draft that adds only comments would pass for an all clear.
    if !adds_a_rule {
        header.decision = Decision::NoChange;
        header.hosts.iter_mut().for_each(|host| host.decision = Decision::NoChange);
    }
    header
}

fn added_lines(host: &DraftedHost, report: Option<&Report>) -> Vec<AddedLine> {
    fn texts(file: &Robots) -> Vec<&[u8]> {
        file.own_lines().iter().map(|line| line.raw.as_slice()).collect()
    }
    let edits = line_diff::between(&texts(&host.live.robots), &texts(&host.draft));
    let added =
        edits.iter().filter(|edit| edit.tag() != DiffTag::Equal).flat_map(|edit| &host.draft.lines[edit.new_range()]);
    let row = |line: &Line| {
        let text = url::text(&line.raw);
        let family = host.survey.as_ref().and_then(|survey| survey.families_by_line.get(&text)).cloned();
        let mut replayed = report.iter().flat_map(|report| &report.lines);
        let replayed = replayed.find(|row| row.line == line.number && row.host == host.live.host);
        let newly_blocked =
            replayed.and_then(|row| row.newly_blocked).filter(|_| !report.is_some_and(Report::counts_visits));
        AddedLine { line: line.number, text, family, newly_blocked, host: host.live.host.clone() }
    };
    added.filter(|line| !line.raw.is_empty()).map(row).collect()
}

impl Suggestions {
    /// Adds the tables and the sums of one host. The first is the busiest, and only it gives the back-test.
    fn add(&mut self, survey: Survey) {
        let sum = |own: Option<u64>, more: Option<u64>| own.into_iter().chain(more).reduce(u64::saturating_add);
        self.requests = sum(self.requests, Some(survey.requests()));
        self.landings = sum(self.landings, survey.landings());
        let mut by_name: BTreeMap<String, u64> = BTreeMap::new();
        self.crawlers
            .drain(..)
            .chain(survey.crawlers)
            .for_each(|one| *by_name.entry(one.name).or_default() += one.requests);
        self.crawlers = by_name.into_iter().map(|(name, requests)| Count { name, requests }).collect();
        self.crawlers.stable_sort_by_key(|one| Reverse(one.requests));

        let first_row = self.families.len();
        self.urls.extend(survey.urls.into_iter().map(|url| url.with_rows_before(first_row)));
        self.families.extend(survey.families);
        self.problems.extend(survey.problems);
        self.header.findings.extend(survey.findings);
        let more = survey.proof;
        if let Some(proof) = &mut self.proof {
            proof.saved += more.saved;
            proof.saved_for_others += more.saved_for_others;
            proof.landings_lost = sum(proof.landings_lost, more.landings_lost);
            proof.ai_visits_lost = sum(proof.ai_visits_lost, more.ai_visits_lost);
            proof.protected_urls += more.protected_urls;
            proof.dead_ends += more.dead_ends;
            proof.later_pages += more.later_pages;
            proof.opens_nothing &= more.opens_nothing;
        } else {
            self.proof = Some(more);
            self.back_test = survey.back_test;
            self.unit = survey.unit.plural();
            self.landings_unit = survey.visit_unit.name_in_data();
            self.counted = survey.unit;
            self.visit_unit = survey.visit_unit;
        }
    }

    /// Returns whether the draft has every line of an earlier file, so that nothing is lost if it replaces that file.
    /// Blank lines and the comments in which `suggest` gives its figures do not count.
    pub fn keeps_all_of(&self, earlier: &Robots) -> bool {
        keeps_all_of(&self.draft, earlier)
    }
}

impl HostDraft {
    /// Returns for this host's draft what [`Suggestions::keeps_all_of`] does.
    pub fn keeps_all_of(&self, earlier: &Robots) -> bool {
        keeps_all_of(&self.draft, earlier)
    }
}

fn keeps_all_of(draft: &Robots, earlier: &Robots) -> bool {
    let mut unmatched: HashMap<&[u8], usize> = HashMap::new();
    draft.own_lines().iter().for_each(|line| *unmatched.entry(line.raw.trim_ascii()).or_default() += 1);
    let mut is_kept = |line: &[u8]| unmatched.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    let mut lines = earlier.lines.iter().map(|line| line.raw.trim_ascii());
    !earlier.is_too_large() && lines.all(|line| line.is_empty() || is_kept(line) || prose::is_own_comment(line))
}
