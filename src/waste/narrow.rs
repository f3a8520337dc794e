//! Picks the lines that keep what a harmful rule saves, and spare what it harms.

use super::{Price, Prices, Spelling, Suspects, spelling};
use crate::base::sort::StableSort;
use crate::rules::matcher::{Search, ShapeSet};
use crate::url::names::FamilyKind;

/// A family must have this share of what the rule saves to get a line.
const LEAST_SHARE: f64 = 0.03;
/// One rule is replaced by at most so many.
const MOST_LINES: usize = 6;

/// Returns patterns that lie within a rule, and block whole families of the URLs that it blocks. The prices count the
/// URLs that must be spared. The user chose to block the others, so their lack of visits needs no proof.
pub(crate) fn narrow(suspects: &Suspects, prices: &Prices) -> Vec<String> {
    let all_requests: f64 = suspects.study.urls.iter().map(|url| url.requests).sum();
    let is_free = |price: &Price| price.needed.urls == 0 && !price.is_incomplete;
    let study = &suspects.study;
    // Some harm is too slight for the prices to count, as that to the later pages of a list which stays open is.
    let spares_those_in_use = |spelling: &Spelling| {
        let patterns = ShapeSet::of_patterns(spelling.disallow.iter().map(String::as_str));
        let mut search = Search::default();
        let mut blocks = |path: &[u8]| patterns.matches_any(path, &mut search);
        !study.urls.iter().any(|url| {
            let is_useful = url.companion.is_some_and(FamilyKind::is_useful);
            blocks(&url.sampled.path)
                && (url.sampled.record.is_needed || (is_useful && !blocks(&study.companions.base(&url.parts))))
        })
    };
    let mut families = Vec::new();
    for (id, suspect) in suspects.all.iter_enumerated() {
        let requests: f64 = suspects.crawled(id).map(|url| url.requests).sum();
        // A rule would hide from crawlers that these URLs have moved or are gone.
        let dead: f64 =
            suspects.crawled(id).filter(|url| url.sampled.record.dead_end().is_some()).map(|url| url.requests).sum();
        let free = suspect
            .spellings
            .iter()
            .zip(&prices.0[id])
            .find(|(spelling, price)| is_free(price) && spares_those_in_use(spelling));
        if let Some((spelling, _)) = free.filter(|_| requests >= LEAST_SHARE * all_requests && 2.0 * dead <= requests) {
            families.push((requests, &spelling.disallow));
        }
    }
    families.stable_sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut patterns: Vec<String> = Vec::new();
    for (_, own) in families {
        let is_new = |pattern: &&String| !patterns.iter().any(|earlier| spelling::covers(earlier, pattern));
        let new: Vec<String> = own.iter().filter(is_new).cloned().collect();
        if patterns.len() + new.len() <= MOST_LINES {
            patterns.extend(new);
        }
    }
    patterns
}
