//! Weighs what each rule takes against all that its host has, so that a large host cannot hide a small one's loss.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::base::wording;
use crate::finding::Severity;
use crate::finding::fact::Share;
use crate::project::{HarmKey, HarmStatus, Plan, SiteCrawler};
use crate::replay::ReplayOptions;
use crate::replay::harms::Harms;
use crate::replay::questions::uses::Uses;
use crate::traffic::HostId;
use crate::uses::{self, Use, UseAmount};

/// How grave each harm to a use is on each host, by the host's name.
pub(super) struct Gravity(HashMap<HarmKey, BTreeMap<String, (Severity, Share)>>);

/// Returns a part of what a host has of a use as a share of its requests, which include its visits.
pub(super) fn share_on_host(plan: &Plan, host: HostId, part: UseAmount, whole: UseAmount) -> Share {
    let name = &plan.traffic.hosts()[host];
    let named = (plan.has_several_hosts() && !name.is_empty()).then(|| name.clone());
    Share { part: part.requests, all: whole.requests, host: named }
}

impl Gravity {
    #[inline(never)]
    pub(super) fn new(plan: &Plan, options: &ReplayOptions, uses: &Uses, harms: &Harms) -> Self {
        let severity = |row: &Use, part: UseAmount, whole: UseAmount| {
            let is_grave = 100.0 * wording::share(part.visits, whole.visits) >= options.landings_threshold;
            match row.code.usual_severity() {
                Severity::Error if is_grave => Severity::Error,
                _ if row.is_sliver(part, whole) => Severity::Note,
                usual => usual.min(Severity::Warning),
            }
        };
        let weighed = uses.harmed.iter().filter_map(|(&(key, host), sums)| {
            let (use_id, row) = uses::with_code(key.code)?;
            Some((key, host, row, sums.amount, uses.whole_for(host, use_id)))
        });
        // Many lines that each take a little are as grave as one that takes it all. So the harms that are notes are
        // added up, and each takes the severity of their sum. The harms that are at most warnings are then added up
        // likewise. Three lines with one visit each become warnings in this way, but one such line beside an error
        // stays a note.
        let mut together: HashMap<_, UseAmount> = HashMap::default();
        let peers = |key: HarmKey, host: HostId, at_most: Severity| (key.code, key.harm_status, host, at_most);
        for (key, host, row, part, whole) in weighed.clone() {
            for at_most in [Severity::Note, Severity::Warning] {
                if severity(row, part, whole) <= at_most {
                    *together.entry(peers(key, host, at_most)).or_default() += part;
                }
            }
        }
        let ending_a_service = harms_that_end_a_service(plan, uses, harms);
        let mut by_harm: HashMap<HarmKey, BTreeMap<String, (Severity, Share)>> = HashMap::default();
        let mut weighed_urls: HashMap<HarmKey, u64> = HashMap::default();
        for (key, host, row, part, whole) in weighed {
            let mut gravest = severity(row, part, whole);
            for at_most in [Severity::Note, Severity::Warning] {
                if gravest == at_most {
                    gravest = gravest.max(severity(row, together[&peers(key, host, at_most)], whole));
                }
            }
            if ending_a_service.contains(&(key, host)) {
                gravest = gravest.max(row.code.usual_severity().min(Severity::Warning));
            }
            if row.only_new && key.harm_status == HarmStatus::Existing {
                gravest = Severity::Note;
            }
            let name = plan.traffic.hosts()[host].clone();
            by_harm.entry(key).or_default().insert(name, (gravest, share_on_host(plan, host, part, whole)));
            *weighed_urls.entry(key).or_default() += uses.harmed[&(key, host)].urls;
        }
        // An image that only a sitemap lists has no traffic to be weighed by, and so is no sliver.
        for (key, sums) in harms.sorted() {
            if weighed_urls.get(&key).is_some_and(|&urls| urls < sums.evidence.urls) {
                by_harm.remove(&key);
            }
        }
        Self(by_harm)
    }

    /// Returns a harm's severity on each host where that was weighed.
    pub(super) fn by_host(&self, key: HarmKey) -> impl Iterator<Item = (&String, Severity)> {
        self.0.get(&key).into_iter().flatten().map(|(host, (severity, _))| (host, *severity))
    }

    /// Returns a harm's severity and its share, on the host where it is gravest.
    pub(super) fn of(&self, key: HarmKey) -> (Severity, Share) {
        let hosts = self.0.get(&key).into_iter().flat_map(BTreeMap::values);
        let gravest = hosts.max_by(|one, other| one.0.cmp(&other.0).then_with(|| one.1.compare(&other.1)));
        gravest.cloned().unwrap_or((key.code.usual_severity(), Share::default()))
    }
}

/// Returns the harms by which a host loses one service, such as Twitter's previews. That is no sliver, however small
/// the service is beside others of its use. Either its crawler is shut out of the site, or most of its URLs are
/// blocked.
fn harms_that_end_a_service(plan: &Plan, uses: &Uses, harms: &Harms) -> HashSet<(HarmKey, HostId)> {
    let mut shutting_out = HashSet::default();
    for (key, sums) in harms.sorted() {
        let is_shut_out = |&crawler| plan.is_shut_out(SiteCrawler { site: key.rule.site, crawler });
        shutting_out.extend(sums.crawlers.iter().any(is_shut_out).then_some(key));
    }
    let mut lost_by_all_rules: HashMap<_, u64> = HashMap::default();
    for (&(key, host, dependency), urls) in &uses.harmed_service_urls {
        *lost_by_all_rules.entry((key.harm_status, host, dependency)).or_default() += urls;
    }
    let mut ending: HashSet<_> = uses.harmed.keys().copied().filter(|(key, _)| shutting_out.contains(key)).collect();
    for &(key, host, dependency) in uses.harmed_service_urls.keys() {
        let lost = lost_by_all_rules[&(key.harm_status, host, dependency)];
        if uses::is_most_of_a_service(lost, uses.service_urls[&(host, dependency)]) {
            ending.insert((key, host));
        }
    }
    ending
}
