//! May the draft newly hide spam? Only then is it worth finding out which URLs are spam.
//!
//! It may if it hides a URL with the words of spam. Most URLs of a spam family lack those words, so it also may if it
//! hides any URL in a top folder where a sample of the crawl has them.

use foldhash::HashSet;

use crate::base::stable_hash;
use crate::project::{JudgedUrl, Question};
use crate::replay::hidden_spam::newly_hides;
use crate::waste::{Parts, UrlRecord, UrlSample, has_planted_words};

/// The number of crawled URLs that are searched for the words. A family of spam needs 20 URLs with the words among the
/// 12,000 that the census samples. This smaller sample is drawn in the same way, so it holds one of those 20 in nine
/// cases of ten, and all but surely one of 60.
const SAMPLE: usize = 1500;
/// If the words occur in more top folders than this, every folder is suspect.
const MOST_FOLDERS: usize = 8;

#[derive(Clone)]
pub(crate) struct SpamWords {
    crawled: UrlSample,
    hides_the_words: bool,
    /// The [hashes](top_folder) of the folders in which the draft newly hides URLs.
    hidden_folders: HashSet<u16>,
}

/// Returns a short hash of a URL's first segment after its language.
fn top_folder(parts: &Parts) -> u16 {
    stable_hash::of(parts.segments().next().unwrap_or_default()) as u16
}

impl SpamWords {
    pub(super) fn new() -> Self {
        Self { crawled: UrlSample::new(SAMPLE), hides_the_words: false, hidden_folders: HashSet::default() }
    }

    pub(crate) fn may_be_hidden(&mut self) -> bool {
        if self.hides_the_words || self.hidden_folders.is_empty() {
            return self.hides_the_words;
        }
        let with_words = self.crawled.paths().map(|path| Parts::of(path)).filter(has_planted_words);
        let folders: HashSet<u16> = with_words.map(|parts| top_folder(&parts)).collect();
        folders.len() > MOST_FOLDERS || !folders.is_disjoint(&self.hidden_folders)
    }
}

impl Question for SpamWords {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if self.hides_the_words {
            return;
        }
        let by_search = url.crawls.iter().filter(|crawl| url.is_search(crawl) && !crawl.ruling.was_blocked);
        let requests = by_search.map(|crawl| crawl.amount.requests_or_urls()).sum();
        if requests > 0 {
            self.crawled.offer(url.logged_path(), requests, UrlRecord::default);
        }
        if url.is_blocked_for_search && url.blocked_search_crawls().any(|crawl| newly_hides(url.plan, &crawl.ruling)) {
            let parts = Parts::of_split(url.stem, url.query);
            self.hides_the_words = has_planted_words(&parts);
            self.hidden_folders.insert(top_folder(&parts));
        }
    }

    fn merge(&mut self, other: Self) {
        self.crawled.merge(other.crawled);
        self.hides_the_words |= other.hides_the_words;
        self.hidden_folders.extend(other.hidden_folders);
    }
}
