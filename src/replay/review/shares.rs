//! Weighs what each rule blocks against all that its host earns, so that a large host cannot hide a small one's loss.

use std::collections::BTreeMap;

use super::Review;
use crate::base::wording;
use crate::finding::fact::Share;
use crate::project::{HarmKey, Standing};
use crate::traffic::HostId;

/// For each harm to landings, its share of what each host earns.
pub(super) struct Shares(BTreeMap<HarmKey, BTreeMap<String, Share>>);

impl Shares {
    pub(super) fn new(review: &Review) -> Self {
        let landings = &review.questions.landings;
        let reaches =
            |part, host: HostId| 100.0 * wording::share(part, landings.all[&host]) >= review.options.landings_threshold;
        // Many lines that each block a few landings are as grave as one that blocks them all.
        let mut slight: BTreeMap<HostId, u64> = BTreeMap::new();
        for (&(key, host), &part) in &landings.blocked {
            if key.standing == Standing::New && !reaches(part, host) {
                let sum = slight.entry(host).or_default();
                *sum = sum.saturating_add(part);
            }
        }
        let mut shares: BTreeMap<HarmKey, BTreeMap<String, Share>> = BTreeMap::new();
        for (&(key, host), &part) in &landings.blocked {
            let name = &review.traffic.hosts()[host];
            let share = Share {
                part,
                all: landings.all[&host],
                host: (review.plan.has_several_hosts() && !name.is_empty()).then(|| name.clone()),
                is_grave: reaches(part, host) || slight.get(&host).is_some_and(|&sum| reaches(sum, host)),
            };
            shares.entry(key).or_default().insert(name.clone(), share);
        }
        Self(shares)
    }

    /// Returns a harm's share on the host where that is gravest.
    pub(super) fn gravest(&self, key: HarmKey) -> Share {
        let gravest = self.0[&key].values().reduce(|worst, next| if next.is_graver_than(worst) { next } else { worst });
        gravest.expect("a harm is on some host").clone()
    }

    /// Returns the hosts on which a harm to landings stays under the threshold of an error.
    pub(super) fn slight_hosts(&self, key: HarmKey) -> impl Iterator<Item = &String> {
        self.0.get(&key).into_iter().flatten().filter(|(_, share)| !share.is_grave).map(|(host, _)| host)
    }
}
