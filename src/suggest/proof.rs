//! Replays a draft and diffs it with the live file, as a reviewer would.

use foldhash::HashSet;

use super::SuggestOptions;
use super::draft::AddedRules;
use super::judge::{Basis, Judgement};
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::sorted::SortedMap;
use crate::families::FamilyKey;
use crate::finding::fact::{EvidenceGap, Unweighed};
use crate::finding::{Code, Fact, Finding, Severity};
use crate::project::{Plan, Request, Site};
use crate::replay::{ReplayOptions, review};
use crate::report::{Count, Proof, Report};
use crate::rules::diff::{Diff, diff_as_given};
use crate::rules::matcher::Verdict;
use crate::rules::robots::Robots;
use crate::traffic::Traffic;

pub(super) struct Prover<'a> {
    pub request: &'a Request,
    pub traffic: &'a Traffic,
    /// The one host that the live file is for, if the request names it.
    pub host: Option<&'a String>,
    pub live: &'a Robots,
    pub options: &'a SuggestOptions,
}

pub(super) enum ProofOutcome {
    Proven(Proof, Box<Report>),
    /// The families whose rules do harm, or open something. There is at least one.
    Refuted(HashSet<FamilyKey>),
}

impl Prover<'_> {
    pub(super) fn replay(&self, draft: &Robots, request: &Request) -> Result<Report> {
        replay(request, &[site_with_draft(self.host, self.live, draft)], self.traffic)
    }

    pub(super) fn opens_anything(&self, draft: &Robots) -> bool {
        opening_lines(&diff_as_given(self.live, draft, &self.request.catalogue)).next().is_some()
    }

    /// Proves that a draft opens nothing, and does no harm but to lose the visits that the user has allowed. The
    /// `studied` crawlers are those whose requests are in the families.
    pub(super) fn prove(
        &self,
        draft: &Robots,
        written: &AddedRules,
        judgements: &SortedMap<FamilyKey, Judgement>,
        studied: &[Count],
    ) -> Result<ProofOutcome> {
        check_size(draft)?;
        let request = self.request;
        let (report, changes) =
            rayon::join(|| self.replay(draft, request), || diff_as_given(self.live, draft, &request.catalogue));
        let report = report?;
        // Other crawlers may read the same groups, and their landings count as much.
        let mut for_everyone = None;
        if !request.agents.is_empty() && !request.all_traffic {
            for_everyone = Some(self.replay(draft, &for_every_crawler(request))?);
        }
        let widest = for_everyone.as_ref().unwrap_or(&report);

        let lost =
            widest.totals.landings_blocked.unwrap_or(0).saturating_add(widest.totals.ai_visits_blocked.unwrap_or(0));
        let all_visits = widest.totals.landings.unwrap_or(0).saturating_add(widest.totals.ai_visits.unwrap_or(0));
        let is_too_costly = 100.0 * lost as f64 > self.options.max_landings_lost * all_visits as f64;
        let family_on = |line: Option<u32>| written.lines.get(&draft.line(line?).text()).copied();
        let is_sliver = |code: Code, line: u32| {
            let findings = report.header.findings.iter().chain(&widest.header.findings);
            let mut own =
                findings.filter(|finding| finding.code == code && !finding.existing && finding.line == Some(line));
            own.clone().next().is_some() && own.all(|finding| finding.severity == Severity::Note)
        };
        let harms = report.at_risk.iter().chain(&widest.at_risk).filter(|harm| match harm.code {
            Code::DeadEndsBlocked | Code::PaginationBlocked => false,
            Code::LandingsBlocked | Code::AiVisitsBlocked => {
                is_too_costly || family_on(Some(harm.line)).is_none_or(|key| judgements[&key].basis == Basis::Free)
            }
            code => !is_sliver(code, harm.line),
        });
        let unweighed = widest.header.findings.iter().filter(|finding| lacks_visits_to_weigh_by(finding));
        let mut faults: Vec<Option<u32>> = harms.map(|harm| Some(harm.line)).collect();
        faults.extend(opening_lines(&changes).chain(unweighed.map(|finding| finding.line)));
        let in_force: HashSet<FamilyKey> =
            judgements.iter().filter(|(_, one)| one.in_force).map(|(key, _)| *key).collect();
        if !faults.is_empty() && !in_force.is_empty() {
            let blamed = faults.into_iter().map(|line| family_on(line).filter(|key| in_force.contains(key)));
            return Ok(ProofOutcome::Refuted(blamed.collect::<Option<_>>().unwrap_or(in_force)));
        }

        let is_studied = |name: &String| studied.iter().any(|crawler| crawler.name == *name);
        let blocked_in = |report: &Report, studied: bool| -> u64 {
            let rows = report.crawlers.iter().filter(|row| is_studied(&row.crawler) == studied);
            // Where rows are weighted by their clicks, the families count URLs.
            rows.filter_map(|row| if report.counts_visits() { row.newly_blocked_urls } else { row.newly_blocked }).sum()
        };
        let urls_with = |code| report.at_risk.iter().filter(|harm| harm.code == code).map(|harm| harm.urls).sum();
        let proof = Proof {
            saved: blocked_in(&report, true),
            saved_for_others: blocked_in(widest, false),
            landings_lost: widest.totals.landings_blocked,
            ai_visits_lost: widest.totals.ai_visits_blocked,
            dead_ends: urls_with(Code::DeadEndsBlocked),
            later_pages: urls_with(Code::PaginationBlocked),
            opens_nothing: changes.complete && faults.is_empty(),
            ..Proof::default()
        };
        Ok(ProofOutcome::Proven(proof, Box::new(report)))
    }
}

pub(super) fn site_with_draft(host: Option<&String>, live: &Robots, draft: &Robots) -> Site {
    // A draft has the name of the file that it adds to, and a report must not blame that file.
    Site { host: host.cloned(), draft: draft.renamed("draft.txt"), baseline: Some(live.clone()) }
}

pub(super) fn replay(request: &Request, sites: &[Site], traffic: &Traffic) -> Result<Report> {
    review(&Plan::new(request, sites, traffic)?, &ReplayOptions::summary())
}

/// Returns the draft's line for each change that opens, or may open, what the live file blocks.
fn opening_lines(diff: &Diff) -> impl Iterator<Item = Option<u32>> {
    let changes = diff.changes.iter().chain(&diff.undecided);
    changes.filter(|change| change.verdict == Verdict::Allowed).map(|change| change.line)
}

/// Returns whether a finding says that a rule blocks pages whose visits the input cannot show, as on a host with none.
fn lacks_visits_to_weigh_by(finding: &Finding) -> bool {
    use EvidenceGap::{FailedVisits, FewVisits, NoReferrers, NotInTable};
    matches!(
        finding.fact(),
        Some(Fact::Unweighed(Unweighed { gap: FewVisits | NoReferrers | FailedVisits | NotInTable(_), .. }))
    ) && finding.severity > Severity::Note
}

pub(super) fn for_every_crawler(request: &Request) -> Request {
    Request { agents: Vec::new(), all_traffic: false, ..request.clone() }
}

pub(super) fn check_size(draft: &Robots) -> Result<()> {
    if draft.is_too_large() {
        let cause = "with the new lines it would pass the 500 KiB that crawlers read; shorten it first, by deleting \
            the rules that are not needed";
        return Err(Error::input(draft.name(), cause).see(&[Setting::LintFix]));
    }
    Ok(())
}
