//! Tries the rules that the first half of the days would have called for on the second half.

use super::judge::Judgement;
use super::offer::RuleOffer;
use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::sorted::SortedMap;
use crate::families::{CountedUrl, FamilyKey, UrlEventKind};
use crate::project::{Plan, add_to};
use crate::report::BackTest;
use crate::rules::matcher::{Search, ShapeSet};
use crate::traffic::PathList;
use crate::waste::UrlRole;

/// Returns the back-test of some judgements that know nothing of the days `from` on. There is none unless those days
/// have both requests and landings.
pub(super) fn run(
    plan: &Plan,
    urls: &PathList<CountedUrl>,
    early: &SortedMap<FamilyKey, Judgement>,
    from: Day,
) -> Result<Option<BackTest>> {
    let Some(period) = plan.traffic.metadata().period() else { return Ok(None) };
    let offers: Vec<&RuleOffer> =
        early.values().filter(|one| one.in_force).filter_map(|one| one.offer.as_ref()).collect();
    let disallow = ShapeSet::of_patterns(offers.iter().flat_map(|offer| &offer.spelling.disallow).map(String::as_str));
    let allow = ShapeSet::of_patterns(offers.iter().flat_map(|offer| &offer.spelling.allow).map(String::as_str));
    let rules = offers.iter().flat_map(|offer| offer.lines()).collect();
    let mut test = BackTest { from, to: period.last, rules, requests: 0, saved: 0, landings: 0, landings_lost: 0 };

    let new = || (test.clone(), Search::default());
    let parts = urls.fold(plan.request.cancel(), new, |(part, search), url, path| {
        let mut is_matched_by = |set: &ShapeSet| set.matches_any(path.for_matching(), search);
        let is_blocked =
            !offers.is_empty() && url.role != UrlRole::Blocked && is_matched_by(&disallow) && !is_matched_by(&allow);
        for event in url.events.iter().filter(|event| event.day() >= Some(from)) {
            let (all, blocked) = match event.kind {
                UrlEventKind::Crawl(..) => (&mut part.requests, &mut part.saved),
                UrlEventKind::Landing => (&mut part.landings, &mut part.landings_lost),
                UrlEventKind::OtherCrawl(_) | UrlEventKind::AiVisit => continue,
            };
            add_to(all, event.count);
            add_to(blocked, if is_blocked { event.count } else { 0 });
        }
    })?;
    for (part, _) in parts {
        test.requests += part.requests;
        test.saved += part.saved;
        add_to(&mut test.landings, part.landings);
        add_to(&mut test.landings_lost, part.landings_lost);
    }
    Ok((test.requests > 0 && test.landings > 0).then_some(test))
}
