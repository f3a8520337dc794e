//! Chooses which of the pages that load an asset are kept.
//!
//! The choice is the same in whatever order the pages are gathered and merged. It always has the first and the last page
//! in alphabetical order, so every page that was left out starts with what those two share.

use std::cmp::{Ordering, Reverse};

use crate::base::stable_hash;
use crate::url;

/// How many pages with counted loads are kept for being the busiest.
const BUSIEST: usize = 10;
/// How many such pages are kept by their [`rank`], beside the first and the last.
const SAMPLED: usize = 12;
/// How many uncounted pages are kept by rank. They are few, because a site has as many images as pages.
const SAMPLED_UNCOUNTED: usize = 2;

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

/// Returns what the address of every page that loads an asset starts with, if some of them may be missing from `sample`.
pub(crate) fn start_of_missing_pages<'a>(sample: &[Page<'a>]) -> Option<Page<'a>> {
    let uncounted = sample.iter().filter(|page| page.loads == 0).count();
    if uncounted < SAMPLED_UNCOUNTED + 2 && sample.len() - uncounted < SAMPLED + 2 {
        return None;
    }
    let shared = sample
        .iter()
        .map(|page| page.host_and_path)
        .reduce(|shared, other| &shared[..shared.iter().zip(other).take_while(|(one, other)| one == other).count()])?;
    Some(Page { host_and_path: if shared.contains(&b'/') { shared } else { b"/" }, loads: 0 })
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
    uncounted: RankedPages<'a, SAMPLED_UNCOUNTED>,
    counted: RankedPages<'a, SAMPLED>,
    busiest: Vec<(Reverse<u64>, Page<'a>)>,
}

impl<'a> PageSample<'a> {
    /// Reduces `pages` to the chosen ones, in a fixed order. A counted page must come with its final count.
    pub(super) fn choose(&mut self, pages: &mut Vec<Page<'a>>) {
        for &page in pages.iter() {
            if page.loads == 0 {
                self.uncounted.offer(page);
            } else {
                self.counted.offer(page);
                offer(&mut self.busiest, BUSIEST, Reverse(page.loads), page);
            }
        }
        pages.clear();
        if !self.busiest.is_empty() {
            self.counted.move_to(pages);
            pages.retain(|page| self.busiest.iter().all(|(_, busy)| busy != page));
            pages.splice(..0, self.busiest.drain(..).map(|(_, page)| page));
        }
        self.uncounted.move_to(pages);
    }
}

/// The first and the last of some pages, and the `MOST` of the lowest [`rank`] between them.
#[derive(Default)]
struct RankedPages<'a, const MOST: usize> {
    ends: Option<(Page<'a>, Page<'a>)>,
    between: Vec<(u64, Page<'a>)>,
}

impl<'a, const MOST: usize> RankedPages<'a, MOST> {
    #[inline(always)]
    fn offer(&mut self, mut page: Page<'a>) {
        let Some((first, last)) = &mut self.ends else {
            self.ends = Some((page, page));
            return;
        };
        let is_alone = std::ptr::eq(first.host_and_path, last.host_and_path);
        let end = match compare(&page, first) {
            Ordering::Equal => return,
            Ordering::Less => first,
            Ordering::Greater => match compare(&page, last) {
                Ordering::Equal => return,
                Ordering::Greater => last,
                Ordering::Less => return offer(&mut self.between, MOST, rank(&page), page),
            },
        };
        std::mem::swap(end, &mut page);
        if !is_alone {
            offer(&mut self.between, MOST, rank(&page), page);
        }
    }

    #[inline(always)]
    fn move_to(&mut self, pages: &mut Vec<Page<'a>>) {
        let Some((first, last)) = self.ends.take() else { return };
        pages.push(first);
        self.between.iter().for_each(|&(_, page)| pages.push(page));
        self.between.clear();
        if !std::ptr::eq(first.host_and_path, last.host_and_path) {
            pages.push(last);
        }
    }
}

#[inline(always)]
fn compare(one: &Page, other: &Page) -> Ordering {
    one.host_and_path.cmp(other.host_and_path)
}

/// Keeps the pages with the smallest keys, sorted, and each once.
#[inline(always)]
fn offer<'a, K: Ord + Copy>(kept: &mut Vec<(K, Page<'a>)>, most: usize, key: K, page: Page<'a>) {
    let mut at = kept.len();
    while let Some((other_key, other)) = kept[..at].last() {
        match other_key.cmp(&key).then_with(|| compare(other, &page)) {
            Ordering::Less => break,
            Ordering::Equal => return,
            Ordering::Greater => at -= 1,
        }
    }
    if at < most {
        kept.truncate(most - 1);
        kept.insert(at, (key, page));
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
            for end in ["/0", "/9?a"] {
                assert!(at_once.iter().any(|page| page.host_and_path == end.as_bytes()));
            }
        }
    }
}
