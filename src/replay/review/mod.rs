//! Turns the answers to a replay's questions into a report: its tables, its findings, the decision and the gate.
//!
//! [`review`] gives the order of the steps. Each other file adds the methods to [`Review`] that make one part.

mod accounts;
mod advice;
mod answer;
mod at_risk;
mod checks;
mod crawlers;
mod decision;
mod delays;
mod exports;
mod figures;
mod gate;
mod gravity;
mod input_findings;
mod limits;
mod lines;
mod listing;
mod mending;
mod openings;
mod operators;
mod overlaps;
mod replacements;
mod rules;
mod totals;
mod urls;
mod violations;

use figures::RulingSums;
use gravity::Gravity;

use super::harms::Harms;
use super::hidden_spam::find_hidden_spam;
use super::protected_urls::{JudgedProtected, judge_protected};
use super::questions::Questions;
use super::{EditMemory, ReplayOptions};
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::base::parallel;
use crate::base::unit::Unit;
use crate::crawler::Catalogue;
use crate::finding::{self, Finding};
use crate::lint::{self, LintResult};
use crate::project::{
    CountedInput, Evidence, GovernedHost, Plan, PlannedSite, QuestionWalk, RequestCounter, RequestCounts, SiteId,
};
use crate::report::{Count, Report, SiteFiles};
use crate::rules::diff::OldNew;
use crate::traffic::Coverage;

/// Replays the traffic of a plan, and reviews the result. A gate with no crawler request to judge is an error.
pub(crate) fn review(plan: &Plan, options: &ReplayOptions) -> Result<Report> {
    review_edit(plan, options, None)
}

// The larger parts of a report are marked `#[inline(never)]`. Each is called only here, so the compiler would merge them
// into one huge function, which is slow to optimise.
pub(super) fn review_edit(plan: &Plan, options: &ReplayOptions, memory: Option<&mut EditMemory>) -> Result<Report> {
    let catalogue = &plan.request.catalogue;
    let lint_all = || parallel::map(plan.sites(), |site| lint_site(site, catalogue));
    let (checked, walked) = rayon::join(lint_all, || walk(plan, options, memory));
    let checked: TiVec<SiteId, LintResult> = checked.into();
    let (request_counts, mut questions, protected) = walked?;
    let urls_at_risk = questions.harm_checks.harms.take_urls();
    let patterns = questions.patterns.take_busiest(plan)?;
    let changed_urls = questions.changed_urls.take_sorted(plan);
    let figures = RulingSums::new(plan, &request_counts, &questions.rulings);
    let review = Review {
        options,
        plan,
        hosts: plan.hosts(&request_counts, |id| request_counts.by_host[id] > 0),
        unit: plan.unit(figures.headline.all.urls, figures.headline.all.sums.requests),
        figures,
        gravity: Gravity::new(plan, options, &questions.harm_checks.uses, &questions.harm_checks.harms),
        request_counts,
        questions: &questions,
        harms: &questions.harm_checks.harms,
        protected,
    };

    let mut findings = review.input_findings();
    let lines = review.lines(&checked, &mut findings);
    let mut report = Report {
        unit: review.unit.plural(),
        counted: review.unit.clone(),
        landings_unit: plan.visit_unit().name_in_data(),
        visit_unit: plan.visit_unit(),
        agents: plan.agent_names(),
        sites: plan.sites().keys().map(|site| review.site_files(site)).collect(),
        input: review.counted_input().input()?,
        totals: review.totals(changed_urls.len(), urls_at_risk.len()),
        accounts: review.accounts(&mut findings),
        crawlers: review.crawlers(),
        rules: review.rules(&lines),
        lines: lines.into_iter().flatten().collect(),
        purposes: review.purposes(),
        operators: review.operators(),
        patterns: review.patterns(&patterns),
        days: review.days(),
        at_risk: review.at_risk(&mut findings),
        opened: review.opened(&mut findings),
        unseen_changes: review.unseen_changes(),
        violations: review.violations(&mut findings),
        urls: review.url_table(changed_urls),
        at_risk_urls: review.at_risk_table(urls_at_risk),
        listings: review.listings(),
        unchecked_addresses: review.counted_input().unchecked_addresses(),
        ..Report::default()
    };

    findings.extend(checked.into_iter().flat_map(|checked| checked.findings));
    findings.extend(review.changed_directives());
    review.weigh_delays(&mut findings);
    at_risk::drop_confirmed_sitemaps(&mut findings);
    let header = &mut report.header;
    header.checks = review.checks();
    header.accepted_findings = finding::drop_accepted(&mut findings, &plan.request.accepted);
    header.findings = finding::fold_repeats_too(findings);
    review.replay_advice(&mut header.findings)?;
    review.mend(&mut header.findings)?;

    report.header.decision = review.decision(&report, None);
    report.header.answer = review.answer(&report, None);
    report.header.hosts = review.host_rows(&report);
    report.header.limits = review.limits(&report);
    report.header.gate = review.gate(&report)?;
    Ok(report)
}

/// Walks the traffic once, to count its requests and to answer every question. Then it adds the harms to protected
/// URLs, and the spam that is hidden.
fn walk(
    plan: &Plan,
    options: &ReplayOptions,
    memory: Option<&mut EditMemory>,
) -> Result<(RequestCounts, Questions, JudgedProtected)> {
    let mut empty = Questions::new(plan, options)?;
    let (counts, mut answers) = match memory.map_or(Ok(None), |memory| memory.walk(plan, &mut empty))? {
        Some(walked) => walked,
        None => {
            let new = || (RequestCounter::new(plan), QuestionWalk::new(plan, empty.clone()));
            let (counter, walked) = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?;
            (counter.counts, walked.question)
        }
    };
    let protected = judge_protected(plan, &mut answers)?;
    find_hidden_spam(plan, &mut answers, &empty.harm_checks.harms)?;
    Ok((counts, answers, protected))
}

/// What each part of a report is worked out from.
struct Review<'p, 'a> {
    options: &'p ReplayOptions,
    plan: &'p Plan<'a>,
    /// Every host that has a file of its own or any request, busiest first.
    hosts: Vec<GovernedHost<'p>>,
    request_counts: RequestCounts,
    questions: &'p Questions,
    harms: &'p Harms,
    /// What the figures count: requests, or the URLs, rows or weight of an export.
    unit: Unit,
    protected: JudgedProtected,
    figures: RulingSums,
    gravity: Gravity,
}

fn lint_site(site: &PlannedSite, catalogue: &Catalogue) -> LintResult {
    let check = |matchers| lint::check(matchers, catalogue, site.host.as_deref());
    let lint_baseline = || site.baseline_matchers.as_ref().map(|baseline| check(baseline).findings);
    let (mut checked, baseline) = rayon::join(|| check(&site.draft_matchers), lint_baseline);
    lint::inherit(&mut checked.findings, &baseline.unwrap_or_default());
    if let Some(old) = &site.baseline_matchers {
        checked.findings.extend(lint::moved_rules(OldNew { old, new: &site.draft_matchers }));
        checked.findings.extend(lint::check_added_blocks(site.draft));
    }
    for finding in &mut checked.findings {
        finding.host.clone_from(&site.label);
    }
    checked
}

impl<'a> Review<'_, 'a> {
    fn counted_input(&self) -> CountedInput<'_, 'a> {
        CountedInput { plan: self.plan, request_counts: &self.request_counts }
    }

    fn site_files(&self, id: SiteId) -> SiteFiles {
        let site = self.plan.site(id);
        SiteFiles {
            host: site.label.clone(),
            draft: site.draft.name().into(),
            baseline: site.baseline.map(|baseline| baseline.name().into()),
            equivalent: self.plan.diff(id).and_then(|diff| diff.equivalent),
        }
    }

    fn changed_directives(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (id, site) in self.plan.sites().iter_enumerated() {
            let Some((old, diff)) = site.baseline.zip(self.plan.diff(id)) else { continue };
            let own = lint::changed_directives(OldNew { old, new: site.draft }, &diff.directive_changes);
            findings.extend(own.into_iter().map(|finding| finding.on_host(site.label.clone())));
        }
        findings
    }

    /// Returns the hosts that crawlers came to, except those that a scanner may have made up.
    fn real_hosts(&self) -> impl Iterator<Item = &GovernedHost<'_>> {
        self.hosts.iter().filter(|host| !host.is_minor && self.amounts_on(host).all.urls > 0)
    }

    /// Returns the `host` column for the rows of a site.
    fn host(&self, site: SiteId) -> Option<String> {
        self.plan.site(site).label.clone()
    }

    /// Returns the site whose robots.txt a finding is about, if it is about one.
    fn site_of(&self, finding: &Finding) -> Option<SiteId> {
        finding.file.as_ref()?;
        self.plan.sites().position(|site| site.label == finding.host)
    }

    fn top_urls(&self, evidence: &Evidence) -> Vec<Count> {
        evidence.top(self.plan.shows_hosts())
    }
}
