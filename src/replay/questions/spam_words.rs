//! Does the draft newly hide a URL with the words of spam? Only then is it worth finding out which URLs are spam.

use crate::project::{JudgedUrl, Question};
use crate::replay::hidden_spam::newly_hides;
use crate::waste::{Parts, has_planted_words};

#[derive(Clone, Default)]
pub(crate) struct SpamWords {
    pub are_hidden: bool,
}

impl Question for SpamWords {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if url.is_blocked_for_search && !self.are_hidden {
            self.are_hidden = url.blocked_search_crawls().any(|crawl| newly_hides(url.plan, &crawl.ruling))
                && has_planted_words(&Parts::of_split(url.stem, url.query));
        }
    }

    fn merge(&mut self, other: Self) {
        self.are_hidden |= other.are_hidden;
    }
}
