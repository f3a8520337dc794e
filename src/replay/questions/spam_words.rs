//! Do search crawlers request URLs with the words of spam? Only then is it worth finding out which URLs are spam.

use crate::project::{JudgedUrl, Question};
use crate::waste::{Parts, UrlRecord, UrlSample, has_planted_words};

/// The number of URLs that are searched for the words. A family of spam needs 20 URLs with the words among the 12,000
/// that the census samples. This smaller sample is drawn in the same way, so it holds one of those 20 in nine cases of
/// ten, and all but surely one of 60.
const SAMPLE: usize = 1500;

#[derive(Clone)]
pub(crate) struct SpamWords(UrlSample);

impl SpamWords {
    pub(super) fn new() -> Self {
        Self(UrlSample::new(SAMPLE))
    }

    pub(crate) fn are_found(&mut self) -> bool {
        self.0.paths().any(|path| has_planted_words(&Parts::of(path)))
    }
}

impl Question for SpamWords {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        let by_search = url.crawls.iter().filter(|crawl| url.is_search(crawl) && !crawl.ruling.was_blocked);
        let requests = by_search.map(|crawl| crawl.amount.requests_or_urls()).sum();
        if requests > 0 {
            self.0.offer(url.logged_path(), requests, UrlRecord::default);
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }
}
