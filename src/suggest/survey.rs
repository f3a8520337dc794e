//! Examines the crawl of one host: its families, its problems, and a proven draft that blocks its waste.

use foldhash::HashMap;

use super::draft::{self, AddedRules, RuleBlock};
use super::judge::{Basis, Doubt, Judge, Judgement};
use super::platform::PlatformUrls;
use super::proof::{ProofOutcome, Prover};
use super::prose::Narrator;
use super::{back_test, heavy, problems, rows, sitemap, url_list};
use crate::base::error::{Error, Result};
use crate::base::setting::{Message, Setting};
use crate::base::sorted::SortedMap;
use crate::base::unit::Unit;
use crate::crawler::{Crawler, Purpose};
use crate::families::{Census, CensusDays, CoveredDays, Families, FamilyKey, SampledUrls, Samples, learn_suspects};
use crate::finding::Finding;
use crate::project::{Plan, Site};
use crate::report::{BackTest, CompactFamilyUrl, Count, FamilyRow, ProblemRow, Proof, Report};
use crate::rules::robots::Robots;
use crate::traffic::ListedBy;
use crate::waste::{Parts, UrlRole, has_planted_words};

/// The result for one host, or for all hosts that share a draft.
pub(super) struct Survey {
    pub unit: Unit,
    pub visit_unit: Unit,
    /// What a report must say of the tables of clicks, or of a sampled log.
    pub caveats: Vec<Message>,
    pub has_crawl: bool,
    /// Whether the input has the days and the visits that it takes to call a crawl healthy.
    pub is_conclusive: bool,
    pub crawlers: Vec<Count>,
    pub families: Vec<FamilyRow>,
    pub problems: Vec<ProblemRow>,
    pub findings: Vec<Finding>,
    pub urls: Vec<CompactFamilyUrl>,
    pub draft: Robots,
    /// The name of the family that each added line is about, by the line's text.
    pub families_by_line: HashMap<String, String>,
    pub proof: Proof,
    pub report: Report,
    pub back_test: Option<BackTest>,
    pub platform_urls: PlatformUrls,
}

pub(super) fn survey(prover: &Prover) -> Result<Survey> {
    let Prover { request, traffic, host, live, options } = *prover;
    let sites = [Site { host: host.cloned(), ..Site::new(live.clone(), None) }];
    let plan = Plan::new(request, &sites, traffic)?;
    let days = CoveredDays::of(traffic.metadata());
    let census_days = CensusDays { first: None, second_half: days.second_half() };
    let (census, platform_urls) = Census::take(&plan, census_days, PlatformUrls::default())?;
    let Census { urls, samples, early_samples, protected_urls, visits_by_crawler, .. } = census;

    let is_partial = !traffic.damage().is_empty() || traffic.metadata().omits.ai_visits;
    let most_lost = options.max_landings_lost / 100.0;
    let test = |early: Samples| {
        let Some(from) = early.end else { return Ok(None) };
        let sampled = early.finish();
        let families = Families::count(&plan, &urls, &sampled, &days, Some(from))?;
        let heavy = heavy::find(&plan, &families, &visits_by_crawler);
        back_test::run(&plan, &urls, &Judge::new(&families, &heavy, is_partial).all(most_lost), from)
    };
    let sampled = samples.finish();
    let unblocked_sample = sample_unblocked(prover, &sampled)?;
    let unblocked = unblocked_sample.as_ref().map(|sampled| learn_suspects(&plan, sampled));
    let count = || Families::count_with_blocked_spam(&plan, &urls, &sampled, unblocked.as_ref(), &days, None);
    let (families, back_test) = rayon::join(count, || early_samples.map_or(Ok(None), test));
    let families = families?;
    check_there_is_a_crawl(prover, &plan, &families)?;

    let heavy = heavy::find(&plan, &families, &visits_by_crawler);
    let narrator = Narrator::new(&plan, &families);
    let writer = DraftWriter { live, readers: readers(&plan), narrator: &narrator };
    let mut judgements = Judge::new(&families, &heavy, is_partial).all(most_lost);
    writer.withdraw_what_opens(&mut judgements, prover);
    let crawlers = narrator.crawlers(&families.all);
    // Each turn but the last takes a family out of force, and a draft with none in force is never refuted.
    let (draft, written, proof, report) = loop {
        let (draft, written) = writer.write(&judgements);
        let draft = draft::with_offers_to_shut_out(&draft, heavy.iter().map(|one| narrator.offer_to_shut_out(one)));
        match prover.prove(&draft, &written, &judgements, &crawlers)? {
            ProofOutcome::Proven(proof, report) => break (draft, written, proof, *report),
            ProofOutcome::Refuted(keys) => {
                for (_, judgement) in judgements.iter_mut().filter(|(key, _)| keys.contains(key)) {
                    judgement.basis = Basis::Call(Doubt::Unproven);
                    judgement.in_force = false;
                }
            }
        }
    };

    let mut rows = rows::of(&narrator, &judgements, &written);
    for (key, row) in rows.iter_mut().filter(|_| options.family_drafts) {
        row.draft = writer.with_only(*key, &judgements[key]);
    }
    let indexes = rows.iter().enumerate().map(|(index, (key, _))| (*key, index)).collect();
    let list = |most| url_list::of(&plan, &urls, &families, &indexes, most);
    let of_the_sitemap = sitemap::problem(&plan, &urls, &families, &judgements)?;
    let (problems, findings) = problems::of(&narrator, &judgements, &rows, &heavy, of_the_sitemap);
    Ok(Survey {
        unit: families.unit.clone(),
        visit_unit: plan.visit_unit(),
        caveats: plan.caveats().collect(),
        has_crawl: plan.has_crawl(),
        is_conclusive: families.days.is_a_week && !is_partial && narrator.has_enough_visits(),
        crawlers,
        problems,
        findings,
        urls: options.max_urls.map(list).transpose()?.unwrap_or_default(),
        families: rows.into_iter().map(|(_, row)| row).collect(),
        draft,
        families_by_line: written.lines.into_iter().map(|(line, key)| (line, narrator.names[&key].clone())).collect(),
        proof: Proof { protected_urls, ..proof },
        report,
        back_test: back_test?,
        platform_urls,
    })
}

/// Samples the URLs again as if the live file blocked nothing, if it blocks some and any URL has the words of spam. The
/// first census sets blocked URLs aside, and so cannot tell whether they are spam.
fn sample_unblocked(prover: &Prover, (crawled, _): &SampledUrls) -> Result<Option<SampledUrls>> {
    let blocks_any = crawled.iter().any(|url| url.record.role == UrlRole::Blocked);
    if !blocks_any || !crawled.iter().any(|url| has_planted_words(&Parts::of(&url.path))) {
        return Ok(None);
    }
    let sites = [Site { host: prover.host.cloned(), ..Site::new(Robots::empty(), None) }];
    let plan = Plan::new(prover.request, &sites, prover.traffic)?;
    let (census, ()) = Census::take(&plan, CensusDays::default(), ())?;
    Ok(Some(census.samples.finish()))
}

/// Writes the rules of judged families into the live file.
struct DraftWriter<'a, 'p> {
    live: &'a Robots,
    readers: Vec<Crawler>,
    narrator: &'a Narrator<'a, 'p>,
}

impl DraftWriter<'_, '_> {
    fn write(&self, judgements: &SortedMap<FamilyKey, Judgement>) -> (Robots, AddedRules) {
        let mut blocks: Vec<RuleBlock> = Vec::new();
        for (&family, judgement) in judgements {
            let Some(offer) = &judgement.offer else { continue };
            let paths = self.narrator.members[&family].iter().map(|url| &*url.sampled.path).collect();
            let comment = self.narrator.comment(family, judgement, offer);
            blocks.push(RuleBlock { family, comment, offer, in_force: judgement.in_force, paths });
        }
        draft::write(self.live, &self.readers, blocks)
    }

    /// Returns the live file with one family's rules in force, unless it blocks the family already or has no room.
    fn with_only(&self, key: FamilyKey, judgement: &Judgement) -> Option<Robots> {
        let alone = [(key, Judgement { in_force: true, ..judgement.clone() })];
        let (draft, written) = self.write(&alone.into_iter().collect());
        (!written.rules.is_empty() && !draft.is_too_large()).then_some(draft)
    }

    /// Withdraws the rules whose `Allow` for more than one URL would lift a rule of the live file.
    fn withdraw_what_opens(&self, judgements: &mut SortedMap<FamilyKey, Judgement>, prover: &Prover) {
        for (&key, judgement) in judgements.iter_mut() {
            let mut allows = judgement.offer.iter().flat_map(|offer| &offer.spelling.allow);
            if allows.any(|pattern| !pattern.ends_with('$'))
                && self.with_only(key, judgement).is_some_and(|draft| prover.opens_anything(&draft))
            {
                *judgement =
                    Judgement { basis: Basis::Call(Doubt::Needed), offer: None, in_force: false, ..*judgement };
            }
        }
    }
}

fn check_there_is_a_crawl(prover: &Prover, plan: &Plan, families: &Families) -> Result<()> {
    let is_about_clicks =
        |kind| matches!(kind, ListedBy::Clicks(_)) || (plan.weight_is_earned && kind == ListedBy::PlainList);
    if plan.clicks.is_some() && plan.traffic.lists().all(is_about_clicks) {
        let cause = "this export shows what pages earn, and not which other URLs there are; add a crawl of the site, \
                     such as Screaming Frog's or Search Console's Page indexing export, or an access log";
        let settings: &[Setting] = if plan.weight_is_earned { &[Setting::WeightKind] } else { &[] };
        return Err(Error::options(cause).see(settings));
    }
    if families.all.urls == 0 {
        // A replay knows why, if the chosen host or period has left everything out.
        prover.replay(prover.live, prover.request)?;
        let who = if prover.request.agents.is_empty() { "a search crawler" } else { "a chosen crawler" };
        let on_host = prover.host.map(|host| format!(" on {host}")).unwrap_or_default();
        let cause = format!(
            "no request{on_host} is from {who}, so there is no crawl to study; choose a crawler that came, or have \
             every request taken for a crawler's"
        );
        return Err(Error::options(cause).see(&[Setting::Replay, Setting::Agents, Setting::AllTraffic]));
    }
    Ok(())
}

/// Returns the crawlers whose groups get the rules, whether they came or not.
fn readers(plan: &Plan) -> Vec<Crawler> {
    if !plan.request.agents.is_empty() {
        return plan.agents().iter().map(|&agent| plan.crawler(agent).clone()).collect();
    }
    let all = plan.request.catalogue.crawlers().iter().chain(plan.crawlers());
    all.filter(|crawler| crawler.purpose == Purpose::Search && !crawler.retired).cloned().collect()
}
