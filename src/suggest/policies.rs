//! Prices the usual choices about AI crawlers side by side.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::policy::Targets;
use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::wording;
use crate::crawler::{Catalogue, Crawler, Purpose, VisitSource};
use crate::lint;
use crate::project::{CrawlerId, Place, Plan, Request, Site, UrlJudge, add_to};
use crate::report::PolicyRow;
use crate::rules::matcher::Matchers;
use crate::traffic::{Accumulator, ClientId, Coverage, Traffic, UrlTraffic, Visit};

/// Each choice shuts out the crawlers for one more of these purposes.
pub(super) const AI_PURPOSES: [Purpose; 3] = [Purpose::AiTraining, Purpose::AiSearch, Purpose::UserTriggered];

/// Returns the usual choices, and `chosen` if it is none of them. A crawler is let in if any `live` file lets it in.
pub(super) fn side_by_side(
    request: &Request,
    live: &[Site],
    traffic: Option<&Traffic>,
    chosen: &[Purpose],
) -> Result<Vec<PolicyRow>> {
    let catalogue = &request.catalogue;
    let mut choices: Vec<&[Purpose]> = (0..=AI_PURPOSES.len()).map(|count| &AI_PURPOSES[..count]).collect();
    choices.extend((!choices.contains(&chosen)).then_some(chosen));
    let targets: Vec<Targets> = choices.iter().map(|purposes| Targets::new(purposes, catalogue)).collect();
    let log = traffic.filter(|traffic| traffic.metadata().has_log());
    let open = log.map(|traffic| OpenTraffic::count(request, live, traffic, &targets)).transpose()?;

    let matchers: Vec<Matchers> = live.iter().map(|site| Matchers::new(&site.draft)).collect();
    let is_let_in = |crawler: &Crawler| lint::is_let_in(crawler, &matchers);
    let strictest = &targets[AI_PURPOSES.len()];
    let mut let_in: Vec<&Crawler> = strictest.meant.iter().copied().filter(|crawler| is_let_in(crawler)).collect();
    let requests =
        |crawler: &Crawler| open.as_ref().map_or(0, |open| open.requests_of(|other| other.name == crawler.name));
    let_in.stable_sort_by_key(|crawler| Reverse(requests(crawler)));

    let row = |(purposes, targets): (&&[Purpose], &Targets)| PolicyRow {
        policy: name_of(purposes),
        blocks: purposes.to_vec(),
        requests_saved: open
            .as_ref()
            .filter(|open| open.has_user_agents)
            .map(|open| open.requests_of(|crawler| targets.stops(crawler))),
        ai_visits_at_risk: open.as_ref().and_then(|open| open.visits_depending_on(targets)),
        ai_visits: open.as_ref().and_then(|open| open.all_visits),
        assistants_at_risk: assistants_depending_on(catalogue, |crawler| targets.stops(crawler) && is_let_in(crawler)),
        still_let_in: let_in
            .iter()
            .filter(|crawler| !targets.stops(crawler))
            .map(|crawler| crawler.name.clone())
            .collect(),
        in_draft: *purposes == chosen,
    };
    Ok(choices.iter().zip(&targets).map(row).collect())
}

fn name_of(purposes: &[Purpose]) -> String {
    match purposes {
        [] => "As today".into(),
        all if all == AI_PURPOSES => "No AI crawling, even for users".into(),
        some => format!(
            "No {}",
            wording::list(some.iter().map(|purpose| purpose.label()), usize::MAX).replace(" and ", " or ")
        ),
    }
}

fn assistants_depending_on(catalogue: &Catalogue, is_stopped: impl Fn(&Crawler) -> bool) -> Vec<String> {
    let depends =
        |source: &&VisitSource| source.crawlers.iter().filter_map(|name| catalogue.get(name)).any(&is_stopped);
    VisitSource::assistants().filter(depends).map(|source| source.name.clone()).collect()
}

/// The traffic that the live files allow, and that some choice would end.
struct OpenTraffic {
    requests: Vec<(Crawler, u64)>,
    /// The AI visits, with the crawlers that they depend on.
    visits: Vec<(Vec<Crawler>, u64)>,
    /// All AI visits, unless the input cannot show them.
    all_visits: Option<u64>,
    has_user_agents: bool,
}

impl OpenTraffic {
    fn count(request: &Request, live: &[Site], traffic: &Traffic, targets: &[Targets]) -> Result<Self> {
        let plan = Plan::new(request, live, traffic)?;
        let is_meant = |&crawler: &CrawlerId| {
            let crawler = plan.crawler(crawler);
            AI_PURPOSES.contains(&crawler.purpose) || targets.iter().any(|targets| targets.stops(crawler))
        };
        let is_wanted =
            |client| plan.place_of(client) == Place::Visit(Visit::Ai) || plan.senders(client).iter().any(is_meant);
        let wanted: TiVec<ClientId, bool> = traffic.clients().keys().map(is_wanted).collect();
        let new =
            || OpenTrafficWalk { plan: &plan, wanted: &wanted, judge: UrlJudge::new(&plan), sums: OpenSums::default() };
        let sums = traffic.walk(Coverage::All, request.cancel(), new)?.sums;

        let crawler = |id: &CrawlerId| plan.crawler(*id).clone();
        let metadata = traffic.metadata();
        Ok(Self {
            requests: sums.requests.iter().map(|(id, &requests)| (crawler(id), requests)).collect(),
            visits: sums
                .visits
                .iter()
                .map(|(&client, &visits)| (plan.role(client).crawlers.iter().map(crawler).collect(), visits))
                .collect(),
            all_visits: (metadata.has_referrers && !metadata.omits.ai_visits).then_some(sums.all_visits),
            has_user_agents: traffic.clients().keys().any(|client| plan.role(client).is_own),
        })
    }

    fn requests_of(&self, is_meant: impl Fn(&Crawler) -> bool) -> u64 {
        self.requests.iter().filter(|(crawler, _)| is_meant(crawler)).map(|(_, requests)| requests).sum()
    }

    fn visits_depending_on(&self, targets: &Targets) -> Option<u64> {
        let at_risk = self.visits.iter().filter(|(crawlers, _)| crawlers.iter().any(|crawler| targets.stops(crawler)));
        self.all_visits.map(|_| at_risk.map(|(_, visits)| *visits).fold(0, u64::saturating_add))
    }
}

#[derive(Default)]
struct OpenSums {
    requests: SortedMap<CrawlerId, u64>,
    /// The visits by the client that stands for their source.
    visits: BTreeMap<ClientId, u64>,
    all_visits: u64,
}

/// Judges only the URLs that have a request or a visit of a `wanted` client.
struct OpenTrafficWalk<'p, 'a> {
    plan: &'p Plan<'a>,
    wanted: &'p TiVec<ClientId, bool>,
    judge: UrlJudge,
    sums: OpenSums,
}

impl Accumulator for OpenTrafficWalk<'_, '_> {
    fn observe(&mut self, url: &UrlTraffic) {
        if !url.cells.iter().any(|cell| self.wanted[cell.client()]) {
            return;
        }
        let Some(url) = self.judge.judge(self.plan, url) else { return };
        for crawl in url.crawls.iter().filter(|crawl| !crawl.ruling.blocked) {
            *self.sums.requests.entry(crawl.ruling.who.crawler).or_default() += crawl.amount.sums.requests;
        }
        for (_, cell, ruling) in url.visits().filter(|(kind, ..)| *kind == Visit::Ai) {
            add_to(&mut self.sums.all_visits, cell.sums.requests);
            if ruling.is_some_and(|ruling| !ruling.blocked) {
                add_to(self.sums.visits.entry(cell.client()).or_default(), cell.sums.requests);
            }
        }
    }

    fn merge(&mut self, other: Self) {
        for (crawler, requests) in other.sums.requests {
            *self.sums.requests.entry(crawler).or_default() += requests;
        }
        for (client, visits) in other.sums.visits {
            add_to(self.sums.visits.entry(client).or_default(), visits);
        }
        add_to(&mut self.sums.all_visits, other.sums.all_visits);
    }
}
