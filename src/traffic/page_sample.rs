//! Some of the pages that load an asset.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

/// The pages with the smallest hashes. Such a sample is the same in whatever order it is gathered and merged.
#[derive(Default)]
pub(super) struct PageSample {
    /// Sorted.
    pages: Vec<Page>,
}

struct Page {
    hash: u64,
    host_and_path: Box<[u8]>,
}

impl PageSample {
    /// How many pages are kept. An entry has four bits for the count.
    pub(super) const SIZE: usize = 12;
    pub(super) const EMPTY: &Self = &Self { pages: Vec::new() };

    pub(super) fn add(&mut self, host_and_path: &[u8]) {
        let hash = FixedState::default().hash_one(host_and_path);
        if self.pages.get(Self::SIZE - 1).is_some_and(|last| hash > last.hash) {
            return;
        }
        let place = self.pages.binary_search_by(|page| (page.hash, &*page.host_and_path).cmp(&(hash, host_and_path)));
        if let Err(at) = place {
            self.pages.insert(at, Page { hash, host_and_path: host_and_path.into() });
            self.pages.truncate(Self::SIZE);
        }
    }

    pub(super) fn pages(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.pages.iter().map(|page| &*page.host_and_path)
    }
}
