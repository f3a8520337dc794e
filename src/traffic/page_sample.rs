//! Chooses which of the pages that load an asset are kept.
//!
//! The choice is the same in whatever order the pages are gathered and merged.

use std::cmp::Reverse;

use crate::base::stable_hash;
use crate::url;

/// How many pages with counted loads are kept for being the busiest.
const BUSIEST: usize = 10;
/// How many such pages are kept by their [`rank`].
const SAMPLED: usize = 12;
/// How many uncounted pages are kept by rank. They are few, because a site has as many images as pages.
const SAMPLED_UNCOUNTED: usize = 3;

/// A page that loads an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Page<'a> {
    pub host_and_path: &'a [u8],
    /// How often the page loads the asset. It is 0 for people's loads of images, which are not counted.
    pub loads: u64,
}

impl<'a> Page<'a> {
    /// Splits the page's address before its first `/`.
    #[inline]
    pub(crate) fn authority_and_path(&self) -> (&'a [u8], &'a [u8]) {
        self.host_and_path.split_at(memchr::memchr(b'/', self.host_and_path).unwrap_or(0))
    }
}

/// Ranks pages with no query first, as they are the least likely to be blocked, and otherwise by hash.
#[inline]
fn rank(page: &Page) -> u64 {
    let text = page.host_and_path;
    u64::from(url::has_query(text)) << 63 | stable_hash::of(text) >> 1
}

/// Reusable buffers for choosing among one asset's pages.
#[derive(Default)]
pub(super) struct PageSample<'a> {
    uncounted: Vec<(u64, Page<'a>)>,
    sampled: Vec<(u64, Page<'a>)>,
    busiest: Vec<(Reverse<u64>, Page<'a>)>,
}

impl<'a> PageSample<'a> {
    /// Reduces `pages` to the chosen ones, in a fixed order. A counted page must come with its final count.
    pub(super) fn choose(&mut self, pages: &mut Vec<Page<'a>>) {
        for page in pages.drain(..) {
            if page.loads == 0 {
                offer(&mut self.uncounted, SAMPLED_UNCOUNTED, rank(&page), page);
            } else {
                offer(&mut self.sampled, SAMPLED, rank(&page), page);
                offer(&mut self.busiest, BUSIEST, Reverse(page.loads), page);
            }
        }
        pages.extend(self.busiest.drain(..).map(|(_, page)| page));
        for (_, page) in self.sampled.drain(..) {
            if !pages.contains(&page) {
                pages.push(page);
            }
        }
        pages.extend(self.uncounted.drain(..).map(|(_, page)| page));
    }
}

/// Keeps the pages with the smallest keys, sorted, and each once.
#[inline]
fn offer<'a, K: Ord + Copy>(kept: &mut Vec<(K, Page<'a>)>, most: usize, key: K, page: Page<'a>) {
    let compare =
        |(other_key, other): &(K, Page)| other_key.cmp(&key).then_with(|| other.host_and_path.cmp(page.host_and_path));
    if kept.get(most - 1).is_some_and(|last| compare(last).is_le()) {
        return;
    }
    if let Err(at) = kept.binary_search_by(compare) {
        kept.insert(at, (key, page));
        kept.truncate(most);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen<'a>(mut pages: Vec<Page<'a>>) -> Vec<Page<'a>> {
        PageSample::default().choose(&mut pages);
        pages
    }

    #[test]
    fn choosing_in_parts_equals_choosing_at_once() {
        let mut random = fastrand::Rng::with_seed(1);
        let names: Vec<String> = (0..60).map(|number| format!("/{number}{}", ["", "?a"][number % 2])).collect();
        for _ in 0..200 {
            let mut pages: Vec<Page> =
                names.iter().map(|name| Page { host_and_path: name.as_bytes(), loads: random.u64(..6) }).collect();
            let at_once = chosen(pages.clone());
            random.shuffle(&mut pages);
            let parts = pages.chunks(random.usize(1..40)).flat_map(|part| chosen(part.to_vec()));
            assert_eq!(chosen(parts.collect()), at_once);
            assert_eq!(at_once[0].loads, 5);
        }
    }
}
