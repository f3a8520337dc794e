//! One 256th of the table.

use crate::base::spill::Extent;

/// One for each value of a byte.
pub(super) const SHARDS: usize = 256;

/// A shard, by a byte of its URLs' hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ShardId(pub u8);

impl ShardId {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).map(Self)
    }

    /// Its place in an array with one item for each shard.
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Default)]
pub(super) struct Shard {
    /// As the workers sent them.
    pub fresh: Vec<u8>,
    /// With one entry for each URL.
    pub summed: Vec<u8>,
    /// Blocks of entries.
    pub spilled: Vec<Extent>,
    /// How many more bytes of fresh entries are spilled as they are, because summing last saved little.
    pub unsummed_quota: usize,
}

impl Shard {
    pub(super) fn size(&self) -> usize {
        self.fresh.len() + self.summed.len() + self.spilled.iter().map(|extent| extent.length).sum::<usize>()
    }
}
