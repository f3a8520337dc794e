//! How much traffic does each ruling apply to?

use foldhash::HashMap;

use crate::project::{JudgedUrl, Question, Ruling, TrafficAmount};

#[derive(Clone, Default)]
pub(crate) struct Rulings {
    pub amounts: HashMap<Ruling, TrafficAmount>,
}

impl Question for Rulings {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        for crawl in url.crawls {
            // Nearly every ruling is known already. With `entry`, a replay takes 0.4% more instructions.
            match self.amounts.get_mut(&crawl.ruling) {
                Some(amount) => *amount += crawl.amount,
                None => _ = self.amounts.insert(crawl.ruling, crawl.amount),
            }
        }
    }

    fn merge(&mut self, other: Self) {
        for (ruling, amount) in other.amounts {
            *self.amounts.entry(ruling).or_default() += amount;
        }
    }
}
