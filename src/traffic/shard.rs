//! A shard of the table, which holds the entries of one URL in 256.

use super::segments::Segments;
use crate::base::spill::SpillRange;

pub(super) const SHARDS: usize = 256;

/// A shard's id, which is one byte of the hash of its URLs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ShardId(pub u8);

impl ShardId {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).map(Self)
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Default)]
pub(super) struct Shard {
    /// The entries that are in memory: first those that have been added up by URL, and then fresh ones, as the workers
    /// sent them.
    pub entries: Segments,
    /// The bytes of the summed entries, among which each URL comes once.
    pub summed: usize,
    pub spilled: Vec<SpillRange>,
    /// How many more bytes of fresh entries are spilled as they are, because summing last saved little.
    pub unsummed_quota: usize,
}

impl Shard {
    pub(super) fn size(&self) -> usize {
        self.entries.size() + self.spilled.iter().map(|extent| extent.length).sum::<usize>()
    }
}
