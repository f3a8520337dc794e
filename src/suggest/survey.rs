//! Sorts the traffic into families, and writes and proves a draft that blocks the wasteful ones.

use std::cmp::Reverse;

use super::census::{Census, CrawlTotals};
use super::counts::FamilyCounts;
use super::draft::{AddedRules, Drafter};
use super::families::{self, Families};
use super::fit::{self, ChoiceId, Choices, Fit};
use super::proof::{ProofOutcome, Prover};
use super::prose;
use super::sections::Sections;
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::id::TiVec;
use crate::base::setting::Setting;
use crate::crawler::{Crawler, Purpose};
use crate::project::{Plan, REQUESTS_OF_A_REAL_HOST};
use crate::report::{BackTest, Count, FamilyRow, Proof, Report};
use crate::rules::robots::Robots;
use crate::traffic::Traffic;
use crate::waste::{self, DaySpan, Doubt, SiteEarnings, Study, StudyInput};

pub(super) struct Survey {
    pub totals: CrawlTotals,
    pub crawlers: Vec<Count>,
    pub families: Families,
    pub draft: Robots,
    pub written: AddedRules,
    pub proof: Proof,
    pub report: Report,
    pub back_test: Option<BackTest>,
}

pub(super) fn survey(prover: &Prover) -> Result<Survey> {
    let survey = survey_with(prover, None)?;
    // One host's landings prove nothing about another's pages.
    let mut hosts = survey.report.header.hosts.iter().filter_map(|host| host.figures.as_ref());
    let blocks_unweighed_host = hosts.any(|host| {
        host.requests >= REQUESTS_OF_A_REAL_HOST && host.newly_blocked > Some(0) && host.landings == Some(0)
    });
    if blocks_unweighed_host { survey_with(prover, Some(Doubt::HostWithoutLandings)) } else { Ok(survey) }
}

/// With a `doubt`, no rule is put in force.
fn survey_with(prover: &Prover, doubt: Option<Doubt>) -> Result<Survey> {
    let Prover { request, traffic, live, options, .. } = *prover;
    let cancel = request.cancel();
    let sites = prover.site(live, None);
    let plan = Plan::new(request, &sites, traffic)?;
    let Census { counted, valued, crawled_sample, valued_sample, totals, late_from } = Census::take(&plan)?;
    check_there_is_a_crawl(prover, &plan, &totals)?;
    let crawlers = crawlers(&plan, &totals);

    let (crawled_sample, valued_sample) = rayon::join(|| crawled_sample.finish(), || valued_sample.finish());
    let fit_on = |days| -> Result<Fit> {
        let brief = StudyInput {
            crawled: &crawled_sample,
            valued: &valued_sample,
            days,
            tracking_parameters: &traffic.metadata().tracking_parameters,
            is_masked: traffic.metadata().masked,
            within: None,
        };
        let study = Study::new(brief);
        let prices = waste::price(&study, &valued, Some, cancel)?;
        let choices = waste::choose(&study, &prices, earnings(traffic, &totals, days, doubt));
        Ok(Fit::new(study, choices))
    };
    let can_test = |days| totals.all.requests.on(days) > 0 && totals.all.landings.on(days) > 0;
    let late_from = late_from.filter(|_| can_test(DaySpan::Early) && can_test(DaySpan::Late));
    let (fit, early_fit) =
        rayon::join(|| fit_on(DaySpan::All), || late_from.map(|_| fit_on(DaySpan::Early)).transpose());
    let mut fit = fit?;
    let early_fit = early_fit?;

    let readers = readers(&plan);
    let most_visits = fit::allowance(&totals.all, DaySpan::All, options.max_landings_lost);
    // Each turn but the last takes a choice out of force, and a draft with none in force is never refuted.
    loop {
        let sections = Sections::new(&fit.study);
        let counts = FamilyCounts::new(&counted, &fit, early_fit.as_ref(), &sections, cancel)?;
        let in_force = fit.in_force(&counts.overlaps, most_visits);
        let mut families = Families::new(&fit, &sections, &counts, in_force, &totals);
        let comment = |row| (!families::is_swallowed(row)).then(|| prose::comment(row, &totals));
        let comments: TiVec<_, _> = families.of_choices.iter().map(comment).collect();
        let drafter = Drafter { fit: &fit, in_force, comments: &comments };
        let (draft, written) = drafter.write(live, &readers);
        written.rules.iter().for_each(|(&id, rules)| families.of_choices[id].rules.clone_from(rules));
        match prover.prove(&draft, &written, &drafter, most_visits, &crawlers)? {
            ProofOutcome::Refuted(choices) => fit = fit.without(choices),
            ProofOutcome::Proven(proof, report) => {
                if options.family_drafts {
                    for (id, row) in families.of_choices.iter_mut_enumerated() {
                        let comment = prose::comment(&FamilyRow { in_draft: true, ..row.clone() }, &totals);
                        row.draft = family_draft(&fit, id, comment, live, &readers);
                    }
                }
                let proof = Proof { protected_urls: totals.protected_urls, ..proof };
                let test = |(fit, from)| back_test(fit, &counts, from, &totals, options.max_landings_lost);
                let back_test = early_fit.as_ref().zip(late_from).and_then(test);
                return Ok(Survey { totals, crawlers, families, draft, written, proof, report: *report, back_test });
            }
        }
    }
}

/// Returns the live file with one family's rules, unless it blocks the whole family already or has no room for them.
fn family_draft(fit: &Fit, id: ChoiceId, comment: String, live: &Robots, readers: &[Crawler]) -> Option<Robots> {
    let mut comments: TiVec<ChoiceId, Option<String>> = vec![None; fit.choices.len()].into();
    comments[id] = Some(comment);
    let drafter = Drafter { fit, in_force: Choices::from_iter([id]), comments: &comments };
    let (draft, written) = drafter.write(live, readers);
    (!written.rules.is_empty() && !draft.is_too_large()).then_some(draft)
}

fn check_there_is_a_crawl(prover: &Prover, plan: &Plan, totals: &CrawlTotals) -> Result<()> {
    if plan.weight_is_earned {
        let cause = "this export is taken to show what pages earn, and not where the crawl goes; give an access log, and \
                     the export as protected URLs";
        return Err(Error::options(cause).see(&[Setting::Protected, Setting::WeightKind]));
    }
    if totals.all.urls == 0 {
        // A replay knows why, if the chosen host or period has left everything out.
        prover.replay(prover.live, prover.request)?;
        let who = if prover.request.agents.is_empty() { "a search crawler" } else { "a chosen crawler" };
        let cause = format!(
            "no request is from {who}, so there is no crawl to study; `robolog replay` lists those that came, or every \
             request can be taken for a crawler's"
        );
        return Err(Error::options(cause).see(&[Setting::Agents, Setting::AllTraffic]));
    }
    Ok(())
}

fn earnings(traffic: &Traffic, totals: &CrawlTotals, days: DaySpan, doubt: Option<Doubt>) -> SiteEarnings {
    let is_partial = !traffic.damage().is_empty() || traffic.metadata().omits.ai_visits;
    SiteEarnings {
        landings: totals.all.landings.on(days),
        visits: totals.all.visits(days),
        visited_urls: if days == DaySpan::All { totals.visited_urls } else { totals.early_visited_urls },
        has_protected: totals.protected_urls > 0,
        gap: if totals.landings() > 0 {
            is_partial.then_some(Doubt::PartialInput).or(doubt)
        } else {
            Some(Doubt::NoLandings)
        },
    }
}

fn crawlers(plan: &Plan, totals: &CrawlTotals) -> Vec<Count> {
    let count = |(&id, &requests)| Count { name: plan.crawler(id).name.clone(), requests };
    let mut all: Vec<Count> = totals.by_crawler.iter().map(count).collect();
    all.sort_by_key(|count| Reverse(count.requests));
    all
}

/// Returns the crawlers whose groups get the rules, whether they came or not.
fn readers(plan: &Plan) -> Vec<Crawler> {
    if !plan.request.agents.is_empty() {
        return plan.agents().iter().map(|&agent| plan.crawler(agent).clone()).collect();
    }
    let all = plan.request.catalogue.crawlers().iter().chain(plan.crawlers());
    all.filter(|crawler| crawler.purpose == Purpose::Search && !crawler.retired).cloned().collect()
}

/// Tries the first half's rules on the days `from` on. `percent` is the share of the landings that may be lost.
fn back_test(fit: &Fit, counts: &FamilyCounts, from: Day, totals: &CrawlTotals, percent: f64) -> Option<BackTest> {
    let in_force = fit.in_force(&counts.early_overlaps, fit::allowance(&totals.all, DaySpan::Early, percent));
    let blocked = counts.early_overlaps.blocked_by(in_force);
    Some(BackTest {
        from,
        to: totals.period?.last,
        rules: fit.choices.keys().filter(|&id| in_force.has(id)).flat_map(|id| fit.lines(id)).collect(),
        requests: totals.all.requests.on(DaySpan::Late),
        saved: blocked.requests.on(DaySpan::Late),
        landings: totals.all.landings.on(DaySpan::Late),
        landings_lost: blocked.landings.on(DaySpan::Late),
    })
}
