//! Weighs what each rule blocks against all that its host earns, so that a large host cannot hide a small one's loss.

use std::collections::BTreeMap;

use super::Review;
use crate::base::wording;
use crate::finding::fact::Share;
use crate::project::{HarmKey, HarmStatus, add_to};
use crate::traffic::HostId;

/// For each harm to landings, its share of what each host earns.
pub(super) struct LandingShares(BTreeMap<HarmKey, BTreeMap<String, Share>>);

impl Review<'_, '_> {
    /// Returns some of a host's landings as a share of all that it has.
    pub(super) fn share_of_landings(&self, part: u64, host: HostId) -> Share {
        let name = &self.plan.traffic.hosts()[host];
        let named = (self.plan.has_several_hosts() && !name.is_empty()).then(|| name.clone());
        Share { part, all: self.questions.harm_checks.landings.all[&host], host: named, is_grave: false }
    }
}

pub(super) fn graver(first: Share, second: Share) -> Share {
    if second.is_graver_than(&first) { second } else { first }
}

impl LandingShares {
    pub(super) fn new(review: &Review) -> Self {
        let landings = &review.questions.harm_checks.landings;
        let reaches =
            |part, host: HostId| 100.0 * wording::share(part, landings.all[&host]) >= review.options.landings_threshold;
        // Many lines that each block a few landings are as grave as one that blocks them all.
        let mut slight: BTreeMap<HostId, u64> = BTreeMap::new();
        for (&(key, host), &part) in &landings.blocked {
            if key.harm_status == HarmStatus::New && !reaches(part, host) {
                add_to(slight.entry(host).or_default(), part);
            }
        }
        let mut shares: BTreeMap<HarmKey, BTreeMap<String, Share>> = BTreeMap::new();
        for (&(key, host), &part) in &landings.blocked {
            let is_grave = reaches(part, host) || slight.get(&host).is_some_and(|&sum| reaches(sum, host));
            let share = Share { is_grave, ..review.share_of_landings(part, host) };
            shares.entry(key).or_default().insert(review.plan.traffic.hosts()[host].clone(), share);
        }
        Self(shares)
    }

    /// Returns a harm's share on the host where that is gravest.
    pub(super) fn gravest(&self, key: HarmKey) -> Share {
        self.0[&key].values().cloned().reduce(graver).expect("a harm is on some host")
    }

    /// Returns the hosts on which a harm to landings stays under the threshold of an error.
    pub(super) fn slight_hosts(&self, key: HarmKey) -> impl Iterator<Item = &String> {
        self.0.get(&key).into_iter().flatten().filter(|(_, share)| !share.is_grave).map(|(host, _)| host)
    }
}
