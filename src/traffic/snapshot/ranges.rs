//! Sorts all URLs in bounded memory. They are split into ranges, whose bounds come from a sample, and each range is
//! then sorted by itself. The bounds differ from run to run, and the order does not.

use super::masking::{self, MaskedUrls};
use super::rows::{ColumnTexts, HostRank};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::spill::{Block, Spill};
use crate::traffic::entry::{self, EntryHeader, EntryReader, UrlKey};
use crate::traffic::shard::ShardId;
use crate::traffic::{Accumulator, Coverage, Traffic, UrlTraffic};

/// A range of about this many packed bytes is sorted within a core's cache.
const RANGE_SIZE: usize = 256 * 1024;
/// A larger table has larger ranges, as each thread holds an open block for each.
const RANGE_LIMIT: usize = 2048;
/// With this many sampled URLs for each range, the sizes of ranges differ by about a third.
const SAMPLES_FOR_A_RANGE: usize = 8;
const BLOCK_SIZE: usize = 8 * 1024;

/// A key that sorts by host, and then by path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey<'p> {
    /// The host's rank, and then the first 12 bytes of the path. It decides most comparisons in one step.
    head: u128,
    path: &'p [u8],
}

impl<'p> SortKey<'p> {
    #[inline(always)]
    fn new(host: HostRank, path: &'p [u8]) -> Self {
        let start = match path.first_chunk() {
            Some(&start) => u128::from_be_bytes(start),
            None => (0..16).rev().zip(path).fold(0, |start, (place, &byte)| start | u128::from(byte) << (8 * place)),
        };
        Self { head: (usize::from(host) as u128) << 96 | start >> 32, path }
    }

    /// Returns how many of some sorted keys are at most this one.
    #[inline(always)]
    fn place_among(self, keys: &[Self]) -> usize {
        let lesser = keys.partition_point(|key| key.head < self.head);
        if keys.get(lesser).is_none_or(|key| key.head > self.head) {
            return lesser;
        }
        let alike = keys[lesser..].partition_point(|key| key.head == self.head);
        lesser + keys[lesser..][..alike].partition_point(|key| key.path <= self.path)
    }
}

/// The packed entries of some URLs that are neighbours in the order.
#[derive(Clone, Default)]
pub(super) struct UrlRange {
    blocks: Vec<Block>,
}

/// Returns all URLs in ordered ranges and, if it `masks` them, the result of masking.
pub(super) fn partition(
    traffic: &Traffic,
    texts: &ColumnTexts,
    spill: &Spill,
    masks: bool,
) -> Result<(Vec<UrlRange>, Option<MaskedUrls>)> {
    let never = CancelToken::default();
    let size = traffic.store.size();
    let step = RANGE_SIZE.max(size / RANGE_LIMIT) / Coverage::SAMPLE_ONE_IN / SAMPLES_FOR_A_RANGE;
    let new_sample = || BoundSampler { traffic, texts, masks, step, passed: 0, urls: Vec::new() };
    let sample = traffic.walk(Coverage::Sample, &never, new_sample)?;
    let mut keys: Vec<_> = sample.urls.iter().map(|(host, path)| SortKey::new(*host, path)).collect();
    keys.sort_unstable();
    let mut bounds: Vec<_> = keys.into_iter().step_by(SAMPLES_FOR_A_RANGE).collect();
    bounds.dedup();

    let new = || Partitioner {
        texts,
        bounds: &bounds,
        spill: (size >= traffic.spare_memory()).then_some(spill),
        open: vec![Vec::new(); bounds.len() + 1],
        full: Vec::new(),
        ranges: vec![UrlRange::default(); bounds.len() + 1],
    };
    let (mut partitioner, masked) = if masks {
        let (mut partitioner, masked) = masking::walk(traffic, new)?;
        partitioner.merge(masked.store.walk(ShardId::all().collect(), &never, new)?);
        (partitioner, Some(masked))
    } else {
        (traffic.walk(Coverage::All, &never, new)?, None)
    };
    partitioner.close();
    Ok((partitioner.ranges, masked))
}

impl UrlRange {
    /// Visits the URLs in order.
    pub(super) fn for_each(
        &self,
        texts: &ColumnTexts,
        spill: &Spill,
        mut visit: impl FnMut(&UrlTraffic),
    ) -> Result<()> {
        let mut buffers = vec![Vec::new(); self.blocks.len()];
        // Each URL, with what follows its header.
        let mut urls: Vec<(EntryHeader, EntryReader)> = Vec::new();
        for (block, buffer) in self.blocks.iter().zip(&mut buffers) {
            let mut entries = EntryReader::new(spill.bytes_of(block, buffer)?);
            while let Some(header) = entries.header() {
                let rest = entries.clone();
                entries.skip(&header);
                urls.push((header, rest));
            }
        }
        // Neighbours start alike, so the keys start where they first differ.
        let mut shared = urls.first().map_or(&[][..], |(header, _)| header.key.path);
        for (header, _) in &urls {
            let length = shared.iter().zip(header.key.path).take_while(|(one, other)| one == other).count();
            shared = &shared[..length];
        }
        let keys =
            urls.iter().map(|(url, _)| SortKey::new(texts.host_rank(url.key.host), &url.key.path[shared.len()..]));
        let mut order: Vec<(SortKey, usize)> = keys.zip(0..).collect();
        order.sort_unstable();

        let mut cells = Vec::new();
        let mut pages = Vec::new();
        for (_, index) in order {
            let (header, entry) = &mut urls[index];
            entry.unpack(header, &mut cells, &mut pages);
            let UrlKey { hash, host, path } = header.key;
            visit(&UrlTraffic { host, path, cells: &cells, pages: &pages, hash });
        }
        Ok(())
    }
}

/// Takes a URL for every `step` bytes of entries, so that busy URLs get narrow ranges.
struct BoundSampler<'a> {
    traffic: &'a Traffic,
    texts: &'a ColumnTexts<'a>,
    masks: bool,
    step: usize,
    passed: usize,
    urls: Vec<(HostRank, Vec<u8>)>,
}

impl Accumulator for BoundSampler<'_> {
    fn observe(&mut self, url: &UrlTraffic) {
        self.passed += entry::usual_size(url.path, url.cells, url.pages);
        while self.passed >= self.step {
            self.passed -= self.step;
            let path = if self.masks { self.traffic.logged_path(url).shown().to_vec() } else { url.path.to_vec() };
            self.urls.push((self.texts.host_rank(url.host), path));
        }
    }

    fn merge(&mut self, other: Self) {
        self.urls.extend(other.urls);
    }
}

struct Partitioner<'a> {
    texts: &'a ColumnTexts<'a>,
    /// The first key of each range but the first.
    bounds: &'a [SortKey<'a>],
    /// Where full blocks go, if the table is too large for a copy in memory.
    spill: Option<&'a Spill>,
    /// The block that is being filled for each range.
    open: Vec<Vec<u8>>,
    /// The blocks that this batch has filled, each with the index of its range.
    full: Vec<(usize, Vec<u8>)>,
    ranges: Vec<UrlRange>,
}

impl Accumulator for Partitioner<'_> {
    #[inline]
    fn observe(&mut self, url: &UrlTraffic) {
        let key = SortKey::new(self.texts.host_rank(url.host), url.path);
        let range = key.place_among(self.bounds);
        let block = &mut self.open[range];
        if block.len() + entry::usual_size(url.path, url.cells, url.pages) > block.capacity() {
            self.full.push((range, std::mem::replace(block, Vec::with_capacity(BLOCK_SIZE))));
        }
        entry::write(block, UrlKey { hash: url.hash, host: url.host, path: url.path }, url.cells, url.pages);
    }

    fn end_batch(&mut self) -> Result<()> {
        for (range, bytes) in self.full.drain(..) {
            let block = match self.spill {
                Some(spill) => Block::Spilled(spill.write(&bytes)?),
                None => Block::Held(bytes),
            };
            self.ranges[range].blocks.push(block);
        }
        Ok(())
    }

    fn merge(&mut self, mut other: Self) {
        other.close();
        for (range, more) in self.ranges.iter_mut().zip(other.ranges) {
            range.blocks.extend(more.blocks);
        }
    }
}

impl Partitioner<'_> {
    fn close(&mut self) {
        for (range, bytes) in self.ranges.iter_mut().zip(self.open.drain(..)) {
            range.blocks.push(Block::Held(bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_and_are_placed_as_their_hosts_and_paths() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut url = |_| {
            let mut path = vec![b'a'; random.usize(..20)];
            path.extend((0..random.usize(..3)).map(|_| random.u8(b'a'..b'c')));
            (HostRank::from(random.usize(..2)), path)
        };
        let mut urls: Vec<_> = (0..200).map(&mut url).collect();
        urls.sort_unstable();
        let keys: Vec<_> = urls.iter().map(|(host, path)| SortKey::new(*host, path)).collect();
        assert!(keys.is_sorted());
        for other in (0..500).map(url) {
            assert_eq!(SortKey::new(other.0, &other.1).place_among(&keys), urls.partition_point(|url| *url <= other));
        }
    }
}
