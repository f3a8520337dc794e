//! Recognises the URLs that an intruder has added to a site, by their words and by nobody's browsing them.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde::Deserialize;

use super::{Mark, Parts, PlaceId, SELDOM_VIEWED, Selector, StudiedUrl, Study};
use crate::base::built_in;
use crate::base::simd::Stops;
use crate::url::names::{self, FamilyKind};
use crate::{crawler, url};

/// A family is spam if this share of its URLs have the words. Spam is built from lists of search phrases, most of which
/// are harmless by themselves: on a real hacked site, a quarter to a third of the URLs had the words.
const LEAST_SHARE: f64 = 0.1;
/// Fewer URLs with the words than this may be a few articles on the subject.
const LEAST_URLS: usize = 20;
/// URLs are not browsed if their views are at most this share both of the site's and of their own crawl. Scrapers that
/// pose as browsers make a few.
const STRAY_VIEWS: f64 = 0.01;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SpamWordLists {
    telling: Vec<String>,
    doubtful: Vec<String>,
}

struct SpamWords {
    /// The automaton finds the words as they stand in an encoded URL. The telling ones have the lowest ids.
    finder: AhoCorasick,
    telling: usize,
    /// For each [hash](letter_runs), whether a word in Latin letters has a run with it.
    latin_runs: Vec<bool>,
}

static WORDS: LazyLock<SpamWords> = LazyLock::new(|| {
    let lists: SpamWordLists = built_in::parse(include_str!("spam.toml"));
    let words = || lists.telling.iter().chain(&lists.doubtful);
    let finder = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .ascii_case_insensitive(true)
        .build(words().map(|word| url::encode_pattern(word.as_bytes())))
        .expect("the lists are short");
    let mut latin_runs = vec![false; 1 << u16::BITS];
    for word in words().filter(|word| word.is_ascii()) {
        letter_runs(word.as_bytes(), |hash| latin_runs[usize::from(hash)] = true);
    }
    SpamWords { finder, telling: lists.telling.len(), latin_runs }
});

/// Calls `found` with a hash of each run of ASCII letters, which is the same in any letter case.
#[inline(always)]
fn letter_runs(text: &[u8], mut found: impl FnMut(u16)) {
    let mut hash: u16 = 0;
    for byte in text {
        let letter = (byte | 0x20).wrapping_sub(b'a');
        if letter < 26 {
            hash = hash.wrapping_mul(33).wrapping_add(u16::from(letter) + 1);
        } else if hash != 0 {
            found(std::mem::take(&mut hash));
        }
    }
    if hash != 0 {
        found(hash);
    }
}

/// Returns false for nearly every text that has no word of spam and no escape. With the automaton alone,
/// a replay takes 3% more instructions.
fn may_have_words(text: &[u8]) -> bool {
    let latin_runs = &WORDS.latin_runs[..1 << u16::BITS];
    let mut is_known = false;
    letter_runs(text, |hash| is_known |= latin_runs[usize::from(hash)]);
    is_known || Stops::at([b'%']).any_in(text)
}

/// Returns whether a URL has the words of spam.
pub(super) fn has_words(parts: &Parts) -> bool {
    let mut doubtful = None;
    [parts.stem, parts.query.unwrap_or_default()].into_iter().filter(|text| may_have_words(text)).any(|text| {
        WORDS.finder.find_overlapping_iter(text).any(|found| {
            let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphabetic);
            let is_latin = text[found.start()] != b'%';
            let is_in_a_word = is_latin && (is_letter(found.start().wrapping_sub(1)) || is_letter(found.end()));
            let word = found.pattern().as_usize();
            !is_in_a_word && (word < WORDS.telling || *doubtful.get_or_insert(word) != word)
        })
    })
}

/// Returns whether a URL has the words of spam where they would take a break-in. Anyone can put them into a search, the
/// return address of a form or the name of a campaign.
pub(crate) fn has_planted_words(parts: &Parts) -> bool {
    let of_parameters = parts.parameters().filter_map(|one| names::of_parameter(url::parameter_name(one)));
    let mut kinds = of_parameters.chain(parts.segments().filter_map(names::of_folder));
    let is_campaign = || parts.parameters().any(|one| crawler::is_tracking(url::parameter_name(one), &[]));
    has_words(parts)
        && !kinds.any(|kind| matches!(kind, FamilyKind::Search | FamilyKind::Action | FamilyKind::Tracking))
        && !is_campaign()
}

/// Returns whether many of some URLs have the words of spam, on a site that gets most of its visits for other subjects.
pub(crate) fn has_foreign_words(study: &Study, urls: &[&StudiedUrl]) -> bool {
    let of_visits = || study.urls.iter().filter(|url| url.is_valued && url.is_spam).map(|url| url.share).sum::<f64>();
    have_the_words(urls) && of_visits() < 0.5 && !are_listed(study)
}

fn have_the_words(urls: &[&StudiedUrl]) -> bool {
    are_many(urls.iter().filter(|url| url.is_spam).count(), urls.len())
}

/// Returns whether the user has listed any URL with the words of spam as protected.
fn are_listed(study: &Study) -> bool {
    study.urls.iter().any(|url| url.is_spam && url.sampled.record.is_protected)
}

pub(super) fn are_many(with_words: usize, all: usize) -> bool {
    with_words >= LEAST_URLS && with_words as f64 >= LEAST_SHARE * all as f64
}

/// Returns whether some crawled URLs look injected: many have the words, and the site's own pages do not lead to them.
pub(super) fn looks_injected(study: &Study, selector: Selector, members: &[&StudiedUrl]) -> bool {
    if !have_the_words(members) || are_listed(study) {
        return false;
    }
    let own = Browsing::of(members.iter().copied());
    // Where people browse other pages with such words, the site is about gambling or medicine.
    let own_with_words = Browsing::of(members.iter().copied().filter(|url| url.is_spam));
    let others_with_words = Browsing::of(study.crawled_pages().filter(|url| url.is_spam)).without(own_with_words);
    let site = Browsing::of(study.crawled_pages());
    if others_with_words.views > LEAST_SHARE * site.views && !others_with_words.is_seldom_viewed_in(site.without(own)) {
        return false;
    }
    // URLs that only their words pick out are compared with their neighbours, which may be just as seldom viewed.
    let place = if selector.mark == Some(Mark::SpamWords) { selector.place } else { PlaceId::ROOT };
    let around = Browsing::of(study.crawled_pages().filter(|url| study.places.lies_in(url.place, place)));
    // Spam without end draws scrapers in proportion, so it only has to be viewed far less than the rest.
    let is_endless = 2.0 * own.urls_crawled_once > own.urls;
    own.views <= STRAY_VIEWS * around.views.min(own.requests) || (is_endless && own.is_seldom_viewed_in(around))
}

/// The estimated traffic of some crawled URLs.
#[derive(Clone, Copy, Default)]
struct Browsing {
    requests: f64,
    urls: f64,
    urls_crawled_once: f64,
    views: f64,
}

impl Browsing {
    fn of<'a, 's: 'a>(urls: impl Iterator<Item = &'a StudiedUrl<'s>>) -> Self {
        let mut sums = Self::default();
        for url in urls.map(|url| url.sampled) {
            sums.requests += url.scaled(url.record.requests);
            sums.urls += url.scaled(1);
            sums.urls_crawled_once += url.scaled((url.record.requests == 1).into());
            sums.views += url.scaled(url.record.views);
        }
        sums
    }

    fn without(self, part: Self) -> Self {
        Self {
            requests: self.requests - part.requests,
            urls: self.urls - part.urls,
            urls_crawled_once: self.urls_crawled_once - part.urls_crawled_once,
            views: self.views - part.views,
        }
    }

    /// Returns whether people view these URLs far less, for their crawl, than the rest of a `whole` that holds them.
    fn is_seldom_viewed_in(self, whole: Self) -> bool {
        let rest = whole.without(self);
        self.views <= rest.views && self.views * rest.requests <= SELDOM_VIEWED * rest.views * self.requests
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_look_misses_no_word() {
        let lists: SpamWordLists = built_in::parse(include_str!("spam.toml"));
        for word in lists.telling.iter().chain(&lists.doubtful) {
            for text in [word.clone(), format!("/a-{}9", word.to_ascii_uppercase()), format!("/7{word}/b")] {
                assert!(may_have_words(url::encode_pattern(text.as_bytes()).as_bytes()), "{text}");
            }
        }
    }

    #[test]
    fn it_takes_a_telling_word_or_two_doubtful_ones_outside_a_search() {
        let spam = ["/buy-Cialis-now", "/v?x=สล็อต99", "/best-casino-bonus/", "/a/slot?b=bet"];
        let honest =
            ["/specialist", "/hotel-with-casino", "/casino/casino", "/timeslot-alphabet", "/?s=viagra", "/?ref=viagra"];
        for (paths, expected) in [(&spam[..], true), (&honest, false)] {
            for path in paths {
                assert_eq!(has_planted_words(&Parts::of(&url::path_of(path.as_bytes()))), expected, "{path}");
            }
        }
    }
}
