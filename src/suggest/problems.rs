//! Lists what is wrong with a crawl, the gravest first, each with its size, its evidence and its remedy.

use std::cmp::Reverse;

use super::heavy::HeavyCrawler;
use super::judge::{Basis, Judgement};
use super::prose::{Narrator, paragraph};
use super::{dead_ends, errors, remedies, upsets};
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::wording::{capital, without_code_marks};
use crate::families::{FamilyKey, Tally};
use crate::finding::fact::CrawlFact;
use crate::finding::{Fact, Finding, Severity};
use crate::report::{FamilyRow, ProblemKind, ProblemRow, Remedy, Trend};
use crate::url::names::FamilyKind;
use crate::waste::MOST_EXCEPTIONS;

/// A family that has no rules is a problem from this share of the crawl on.
const LEAST_SHARE_WITHOUT_RULES: f64 = 0.01;
pub(super) const EXAMPLES: usize = 3;

/// Returns the problems, and the findings for those that have a code.
pub(super) fn of(
    narrator: &Narrator,
    judgements: &SortedMap<FamilyKey, Judgement>,
    rows: &[(FamilyKey, FamilyRow)],
    heavy: &[HeavyCrawler],
    of_the_sitemap: Option<(CrawlFact, ProblemRow)>,
) -> (Vec<ProblemRow>, Vec<Finding>) {
    let spam_rows = || rows.iter().filter(|(_, row)| row.kind == FamilyKind::Spam);
    let spam = Tally::sum(spam_rows().map(|(key, _)| &narrator.families.tallies[key]));
    let mut facts = Vec::from_iter(of_spam(narrator, &spam, spam_rows().map(|(_, row)| row).collect()));
    facts.extend(of_errors(narrator, &spam));
    facts.extend(heavy.iter().map(|one| of_a_heavy_crawler(narrator, one)));
    facts.extend(of_the_sitemap);

    let mut problems = Vec::new();
    let mut findings = Vec::new();
    for (fact, row) in facts {
        let finding = Finding::new(Fact::Crawl(fact.clone())).with_examples(row.examples.clone());
        if !fact.is_over() {
            problems.push(ProblemRow {
                severity: finding.severity,
                headline: fact.headline(),
                evidence: finding.capitalised_message(),
                action: capital(&without_code_marks(finding.fix.as_deref().unwrap_or_default())),
                ..row
            });
        }
        findings.push(finding.on_host(narrator.host()));
    }
    let has_crawl_errors = problems.iter().any(|row| row.problem == ProblemKind::CrawlErrors);
    problems.extend(rows.iter().filter_map(|(key, row)| upsets::of(narrator, *key, row, has_crawl_errors)));
    problems.extend(dead_ends::problems(narrator, rows));
    problems.extend(rows.iter().filter_map(|(key, row)| of_a_family(narrator, *key, &judgements[key], row)));
    problems.iter_mut().for_each(|row| row.host = narrator.host());
    // A break-in comes before the errors that it may cause, a sitemap before the waste that it keeps open if a few
    // exceptions cannot get round it, and the search crawl before other crawlers.
    let rank = |row: &ProblemRow| {
        (
            row.severity,
            row.severity > Severity::Note && row.problem == ProblemKind::SpamUrls,
            row.problem == ProblemKind::SitemapListsWaste && row.requests > MOST_EXCEPTIONS as u64,
            row.share.is_some(),
            row.requests,
        )
    };
    problems.stable_sort_by_key(|row| Reverse(rank(row)));
    (problems, findings)
}

fn of_spam(narrator: &Narrator, spam: &Tally, rows: Vec<&FamilyRow>) -> Option<(CrawlFact, ProblemRow)> {
    rows.first()?;
    let families: Vec<String> = rows.iter().map(|row| row.family.clone()).collect();
    let examples = (0..EXAMPLES).flat_map(|index| rows.iter().filter_map(move |row| row.examples.get(index)));
    let row = ProblemRow {
        problem: ProblemKind::SpamUrls,
        title: "Spam URLs".into(),
        requests: spam.requests,
        share: narrator.share_of(spam.requests),
        remedy: Remedy::Gone,
        families: families.clone(),
        examples: examples.take(EXAMPLES).cloned().collect(),
        ..ProblemRow::default()
    };
    Some((narrator.families.spam_fact(spam, families), row))
}

fn of_errors(narrator: &Narrator, spam: &Tally) -> Option<(CrawlFact, ProblemRow)> {
    let errors = errors::find(narrator, spam)?;
    let row = ProblemRow {
        problem: ProblemKind::CrawlErrors,
        title: "Server errors and refusals".into(),
        requests: errors.failed + errors.refused,
        share: narrator.share_of(errors.failed + errors.refused),
        remedy: Remedy::Repair,
        families: errors.families.clone(),
        ..ProblemRow::default()
    };
    Some((CrawlFact::Errors(errors), row))
}

fn of_a_heavy_crawler(narrator: &Narrator, heavy: &HeavyCrawler) -> (CrawlFact, ProblemRow) {
    let all = &narrator.families.all;
    let crawler = narrator.plan.crawler(heavy.crawler);
    let is_of_the_crawl = all.by_crawler[&heavy.crawler].is_studied;
    let fact = CrawlFact::HeavyCrawler {
        name: crawler.name.clone(),
        token: crawler.own_token().into(),
        purpose: crawler.purpose,
        obedience: crawler.obedience,
        requests: heavy.requests,
        crawl: all.requests,
        is_of_the_crawl,
        by_googlebot: narrator.of_googlebot(all).unwrap_or(0),
        visits: heavy.visits,
        all_visits: all.visits(),
    };
    let row = ProblemRow {
        problem: ProblemKind::HeavyCrawler,
        title: format!("A heavy crawler, {}", crawler.name),
        requests: heavy.requests,
        share: narrator.share_of(heavy.requests).filter(|_| is_of_the_crawl),
        remedy: Remedy::Block,
        rules: narrator.offer_to_shut_out(heavy).1,
        ..ProblemRow::default()
    };
    (fact, row)
}

fn of_a_family(narrator: &Narrator, key: FamilyKey, judgement: &Judgement, row: &FamilyRow) -> Option<ProblemRow> {
    let (problem, what) = match judgement.basis {
        Basis::Free | Basis::Call(_) => (ProblemKind::Waste, remedies::name_of(row.kind)),
        Basis::SecondName => (ProblemKind::DuplicateUrls, "pages under a second name"),
        Basis::Healthy | Basis::Spam | Basis::DeadEnd(_) => return None,
    };
    let is_minor = row.trend == Some(Trend::Ended) || (row.rules.is_empty() && row.share < LEAST_SHARE_WITHOUT_RULES);
    let remedy = row.remedy.filter(|_| row.in_draft || !is_minor)?;
    let tally = &narrator.families.tallies[&key];
    Some(ProblemRow {
        problem,
        title: format!("{}, {}", capital(what), row.family),
        headline: format!("{} {what}, {}", narrator.part_goes_to(row.requests), row.family),
        requests: row.requests,
        share: Some(row.share),
        evidence: paragraph(&[
            remedies::meaning_of(row.kind),
            &narrator.evidence(key),
            &narrator.who_crawls(tally),
            remedies::of_a_trend(row.trend),
        ]),
        remedy,
        action: paragraph(&[&remedies::action_for(remedy, row, judgement), &narrator.price(judgement)]),
        rules: row.rules.clone(),
        in_draft: row.in_draft,
        families: vec![row.family.clone()],
        kind: Some(row.kind),
        examples: row.examples.clone(),
        ..ProblemRow::default()
    })
}
