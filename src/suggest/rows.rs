//! Builds the table of families.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::draft::AddedRules;
use super::judge::Judgement;
use super::problems::EXAMPLES;
use super::prose::Narrator;
use crate::base::sort::StableSort;
use crate::base::sorted::SortedMap;
use crate::base::wording::{self, rounded};
use crate::families::FamilyKey;
use crate::report::FamilyRow;
use crate::url;
use crate::url::names::FamilyKind;
use crate::waste::StudiedUrl;

/// Returns the row of each family, the busiest first.
pub(super) fn of(
    narrator: &Narrator,
    judgements: &SortedMap<FamilyKey, Judgement>,
    written: &AddedRules,
) -> Vec<(FamilyKey, FamilyRow)> {
    let row = |(&key, judgement)| (key, row(narrator, key, judgement, written.rules.get(&key)));
    let mut rows: Vec<(FamilyKey, FamilyRow)> = judgements.iter().map(row).collect();
    rows.stable_sort_by_key(|(_, row)| (Reverse(row.requests), Reverse(row.landings), row.family.clone()));
    rows
}

/// `written` are the family's rules as they stand in the draft.
fn row(narrator: &Narrator, key: FamilyKey, judgement: &Judgement, written: Option<&Vec<String>>) -> FamilyRow {
    let families = narrator.families;
    let tally = &families.tallies[&key];
    let all = &families.all;
    let offer = judgement.offer.as_ref();
    let priced = offer.filter(|_| judgement.kind != FamilyKind::Tracking);
    // A log whose referrers are all `-` shows no landing, and that is no measured zero.
    let if_known = |visits| (all.landings > 0).then_some(visits);
    let of_status = |requests| (all.statuses.known() > 0).then_some(requests);
    let share = |part, whole| rounded(wording::share(part, whole), 6);
    FamilyRow {
        family: narrator.names[&key].clone(),
        kind: judgement.kind,
        requests: tally.requests,
        share: share(tally.requests, all.requests),
        urls: tally.urls,
        ok: of_status(tally.statuses.ok),
        redirected: of_status(tally.statuses.redirected),
        not_found: of_status(tally.statuses.not_found),
        failed: of_status(tally.statuses.errors()),
        landings: if_known(tally.landings),
        landings_share: if_known(tally.landings).map(|landings| share(landings, all.landings)),
        ai_visits: if_known(tally.ai_visits)
            .filter(|_| !families.goes_by_exports && !narrator.plan.traffic.metadata().omits.ai_visits),
        advice: judgement.advice(),
        rules: written.cloned().or(offer.map(|offer| offer.lines())).unwrap_or_default(),
        in_draft: judgement.in_force,
        rules_save: offer.map(|offer| offer.requests),
        rules_cost: priced.filter(|offer| offer.table_limit.is_none()).and_then(|offer| if_known(offer.landings)),
        reason: narrator.reason(key, judgement),
        examples: examples(narrator.members.get(&key).map_or(&[], Vec::as_slice), judgement.kind),
        remedy: judgement.remedy(),
        rules_cost_at_most: priced.and_then(|offer| offer.most_lost()).map(|most| rounded(most, 6)),
        googlebot: narrator.of_googlebot(tally),
        crawlers: narrator.crawlers(tally),
        trend: families.days.trend(|day| tally.on_day(day).requests),
        urls_crawled_once: tally.urls_crawled_once,
        host: narrator.host(),
        draft: None,
    }
}

/// Returns the busiest URLs that are typical of a family. Spam is decoded, as its words are the evidence.
fn examples(members: &[&StudiedUrl], kind: FamilyKind) -> Vec<String> {
    let is_spam = kind == FamilyKind::Spam;
    let is_typical = |url: &StudiedUrl| match kind {
        FamilyKind::Spam => url.is_spam,
        FamilyKind::NotFound | FamilyKind::Redirect | FamilyKind::Error => url.sampled.record.dead_end() == Some(kind),
        _ => url.sampled.record.dead_end().is_none(),
    };
    let mut busiest = members.to_vec();
    busiest.stable_sort_by_key(|url| (!is_typical(url), Reverse(url.sampled.record.requests), &url.sampled.path));
    let mut seen = BTreeSet::new();
    let distinct = busiest.into_iter().map(|url| url.sampled.path.as_str()).filter(|path| seen.insert(*path));
    distinct.take(EXAMPLES).map(|path| if is_spam { url::decoded(path) } else { path.into() }).collect()
}
