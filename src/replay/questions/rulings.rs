//! How much traffic does each ruling apply to?

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use crate::project::{JudgedUrl, Question, Ruling, TrafficAmount};

#[derive(Clone, Default)]
pub(crate) struct Rulings {
    pub amounts: HashMap<Ruling, TrafficAmount, RandomState>,
}

impl Question for Rulings {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        for crawl in url.crawls {
            *self.amounts.entry(crawl.ruling).or_default() += crawl.amount;
        }
    }

    fn merge(&mut self, other: Self) {
        for (ruling, amount) in other.amounts {
            *self.amounts.entry(ruling).or_default() += amount;
        }
    }
}
