//! Turns the sums of a replay into a review: tables, findings from traffic, the answer and the gate.

mod answer;
mod damage;
mod figures;
mod input;
mod opening;
mod protect;
mod status;
mod tables;

use figures::Figures;
use rayon::prelude::*;

use crate::crawler::Catalogue;
use crate::error::Result;
use crate::finding::{self, Finding};
use crate::lint::{self, Checked};
use crate::replay::{Judged, ReplayOptions, Site, Stage, StagedSite, Tally, Topic};
use crate::report::{Edit, Listing, Report, SiteFiles};
use crate::traffic::Traffic;

/// Replays traffic against each site's draft, and reviews the result. It runs on the current rayon pool.
///
/// A gate that fails is no error: see [`Report::gate`]. A gate with no crawler request to judge is one.
pub fn replay(traffic: &Traffic, sites: &[Site], catalogue: &Catalogue, options: &ReplayOptions) -> Result<Report> {
    let stage = Stage::new(traffic, sites, catalogue, options)?;
    let lint_all = || stage.sites.par_iter().map(|site| lint_site(site, catalogue)).collect::<Vec<_>>();
    let (checked, judged) = rayon::join(lint_all, || stage.judge());
    let Judged { tally, mut patterns, urls } = judged?;
    let review = Review { stage: &stage, figures: Figures::new(&stage, &tally), tally: &tally };

    let mut report = Report { input: review.input()?, unit: review.unit(), urls, ..Report::default() };
    let mut findings = review.input_findings(&report.input);
    report.agents = stage.cast.actors[..stage.cast.agents].iter().map(|crawler| crawler.name.clone()).collect();
    report.sites = stage.sites.iter().map(site_files).collect();
    report.lines = review.lines(&checked, &report.unit, &mut findings);
    report.rules = review.rules(&report.lines);
    report.crawlers = review.crawlers();
    report.patterns = review.figures.busiest_seats.iter().filter_map(|seat| patterns.remove(seat)).flatten().collect();
    report.purposes = review.purposes();
    report.days = review.days();
    report.totals = review.totals(report.urls.rows.len());
    report.at_risk = review.damage(&mut findings);
    let unjudged_protected = review.protect(&mut report.at_risk, &mut findings);
    report.opened = review.opened(&mut findings);
    report.unseen_changes = review.unseen_changes();
    report.violations = review.violations(&mut findings);
    if options.listing {
        report.listings = (0..sites.len()).map(|site| review.listing(site)).collect();
    }

    findings.extend(checked.into_iter().flat_map(|checked| checked.findings));
    let raised = findings.len();
    findings.retain(|finding| !options.accepted.iter().any(|accepted| accepted.covers(finding)));
    report.accepted_findings = (raised - findings.len()) as u64;
    report.findings = finding::fold(findings);
    report.answer = review.answer(&report);
    report.limits = review.limits(&report, unjudged_protected);
    report.gate = answer::gate(&report, options)?;
    Ok(report)
}

/// What each part of a report is worked out from.
struct Review<'r, 'a> {
    stage: &'r Stage<'a>,
    tally: &'r Tally,
    figures: Figures,
}

fn lint_site(site: &StagedSite, catalogue: &Catalogue) -> Checked {
    let baseline = || site.baseline.as_ref().map(|baseline| lint::check(baseline, catalogue).findings);
    let (mut checked, baseline) = rayon::join(|| lint::check(&site.draft, catalogue), baseline);
    lint::inherit(&mut checked.findings, &baseline.unwrap_or_default());
    checked.findings.iter_mut().for_each(|finding| finding.host.clone_from(&site.label));
    checked
}

fn site_files(staged: &StagedSite) -> SiteFiles {
    SiteFiles {
        host: staged.label.clone(),
        draft: staged.site.draft.name().into(),
        baseline: staged.site.baseline.as_ref().map(|baseline| baseline.name().into()),
        equivalent: staged.diff.as_ref().and_then(|diff| diff.equivalent),
    }
}

impl Review<'_, '_> {
    /// Ties a finding to a line of a site's draft.
    fn on_line(&self, site: usize, line: u32, finding: Finding) -> Finding {
        let site = &self.stage.sites[site];
        Finding { host: site.label.clone(), ..finding.at(&site.site.draft, line) }
    }

    fn listing(&self, site: usize) -> Listing {
        let Site { draft, baseline, .. } = self.stage.sites[site].site;
        let mut lines = Listing::lines(draft, baseline.as_ref());
        for line in lines.iter_mut().filter(|line| line.edit != Edit::Removed) {
            let rule = draft.rules.binary_search_by_key(&line.number, |rule| rule.line).ok();
            let evidence =
                rule.and_then(|rule| self.tally.evidence.get(&(site as u32, Topic::Decided { rule: rule as u32 })));
            line.top = evidence.map(|evidence| evidence.top(self.stage.shows_hosts())).unwrap_or_default();
        }
        let seats = self.figures.busiest_seats.iter().filter(|&&seat| self.stage.site_of_seat(seat) == site);
        let crawlers = seats.map(|&seat| self.stage.seated(seat).1);
        Listing {
            lines,
            readers: crawlers
                .map(|crawler| (crawler.name.clone(), draft.choose(&crawler.tokens).groups.to_vec()))
                .collect(),
        }
    }
}
