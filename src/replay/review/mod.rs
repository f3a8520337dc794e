//! Turns the answers of a replay into a review: tables, findings from traffic, the answer and the gate.
//!
//! Each file here works out facts. `prose` words those that are not findings.

mod advice;
mod answer;
mod at_risk;
mod checks;
mod crawlers;
mod decision;
mod figures;
mod gate;
mod input_findings;
mod limits;
mod lines;
mod listing;
mod openings;
mod operators;
mod overlaps;
mod prose;
mod replacements;
mod rules;
mod shares;
mod totals;
mod urls;
mod violations;

use figures::Figures;
use rayon::prelude::*;

use super::answers::{self, Answers};
use super::questions::Questions;
use super::{Harms, JudgedProtected, ReplayOptions};
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::crawler::Catalogue;
use crate::finding::{self, Finding};
use crate::lint::{self, LintResult};
use crate::project::{Accounts, CountedInput, Evidence, GovernedHost, Plan, PlannedSite, Request, SiteId};
use crate::report::{Count, Report, SiteFiles};
use crate::traffic::Traffic;

/// Replays the traffic of a plan, and reviews the result. A gate with no crawler request to judge is an error.
pub(crate) fn review(plan: &Plan, options: &ReplayOptions) -> Result<Report> {
    let Plan { traffic, catalogue, request, .. } = *plan;
    let lint_all = || plan.sites().raw.par_iter().map(|site| lint_site(site, catalogue)).collect::<Vec<_>>();
    let (checked, replayed) = rayon::join(lint_all, || answers::gather(plan, options));
    let checked: TiVec<SiteId, LintResult> = checked.into();
    let Answers { accounts, mut questions, mut harms, protected } = replayed?;
    let open_pages = questions.open_pages.take(plan);
    let urls_at_risk = harms.take_urls();
    let patterns = questions.patterns.take_busiest(plan)?;
    let changed_urls = questions.changed_urls.take_sorted(plan);
    let review = Review {
        traffic,
        catalogue,
        options,
        request,
        plan,
        hosts: plan.hosts(&accounts, |id| accounts.by_host[id] > 0),
        figures: Figures::new(plan, &accounts, &questions.rulings),
        accounts,
        questions,
        harms,
        protected,
    };

    let input = review.counted_input().input()?;
    let unit = plan.unit(review.figures.headline.all.urls, review.figures.headline.all.sums.requests);
    let mut findings = review.input_findings();
    let lines = review.lines(&checked, &unit, &mut findings);
    let mut report = Report {
        unit: unit.plural(),
        counted: unit.clone(),
        agents: plan.agent_names(),
        sites: plan.sites().keys().map(|site| review.site_files(site)).collect(),
        input,
        totals: review.totals(changed_urls.len(), urls_at_risk.len()),
        crawlers: review.crawlers(),
        rules: review.rules(&lines),
        lines: lines.into_iter().flatten().collect(),
        purposes: review.purposes(),
        operators: review.operators(),
        patterns: review.patterns(&patterns),
        days: review.days(),
        at_risk: review.at_risk(&unit, &mut findings),
        opened: review.opened(&mut findings),
        unseen_changes: review.unseen_changes(),
        violations: review.violations(&mut findings),
        urls: review.url_table(changed_urls),
        at_risk_urls: review.at_risk_table(urls_at_risk),
        listings: review.listings(),
        ..Report::default()
    };

    findings.extend(checked.into_iter().flat_map(|checked| checked.findings));
    at_risk::drop_confirmed_sitemaps(&mut findings);
    let header = &mut report.header;
    header.checks = review.checks(&unit);
    header.accepted_findings = finding::drop_accepted(&mut findings, &request.accepted);
    header.findings = finding::fold(findings);
    review.replay_advice(open_pages, &unit, &mut header.findings)?;
    review.add_replacements(&mut header.findings)?;

    report.header.decision = review.decision(&report);
    report.header.answer = review.answer(&report, None).to_string();
    report.header.hosts = review.host_rows(&report);
    report.header.limits = review.limits(&report).iter().map(|limit| limit.message()).collect();
    report.header.gate = review.gate(&report)?;
    Ok(report)
}

/// What each part of a report is worked out from.
struct Review<'p, 'a> {
    traffic: &'a Traffic,
    catalogue: &'a Catalogue,
    options: &'p ReplayOptions,
    request: &'a Request,
    plan: &'p Plan<'a>,
    /// Every host that has a file of its own or any request, busiest first.
    hosts: Vec<GovernedHost<'p>>,
    accounts: Accounts,
    questions: Questions,
    harms: Harms,
    protected: JudgedProtected,
    figures: Figures,
}

fn lint_site(site: &PlannedSite, catalogue: &Catalogue) -> LintResult {
    let check = |matchers| lint::check(matchers, catalogue, site.host.as_deref());
    let lint_baseline = || site.baseline_matchers.as_ref().map(|baseline| check(baseline).findings);
    let (mut checked, baseline) = rayon::join(|| check(&site.draft_matchers), lint_baseline);
    lint::inherit(&mut checked.findings, &baseline.unwrap_or_default());
    for finding in &mut checked.findings {
        finding.host.clone_from(&site.label);
    }
    checked
}

impl<'a> Review<'_, 'a> {
    fn counted_input(&self) -> CountedInput<'_, 'a> {
        CountedInput { traffic: self.traffic, plan: self.plan, accounts: &self.accounts }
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

    /// A row's `host`.
    fn host(&self, site: SiteId) -> Option<String> {
        self.plan.site(site).label.clone()
    }

    /// The site that a finding about a robots.txt is about.
    fn site_of(&self, finding: &Finding) -> Option<SiteId> {
        finding.file.as_ref()?;
        self.plan.sites().position(|site| site.label == finding.host)
    }

    fn top_urls(&self, evidence: &Evidence) -> Vec<Count> {
        evidence.top(self.plan.shows_hosts())
    }
}
