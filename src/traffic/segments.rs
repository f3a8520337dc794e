//! Holds packed entries in segments, nearly all of one size.
//!
//! One vector for each shard would be half empty on average, and would be copied as it grew. The allocator can give a
//! freed segment to any shard, so the table takes little more memory than its entries do.

use std::mem;

const SEGMENT_SIZE: usize = 16 * 1024;

/// No entry is split between two segments. One that is larger than a segment gets a larger one.
#[derive(Default)]
pub(super) struct Segments {
    closed: Vec<Vec<u8>>,
    closed_size: usize,
    open: Vec<u8>,
}

impl Segments {
    /// Returns the bytes of all entries.
    #[inline]
    pub(super) fn size(&self) -> usize {
        self.closed_size + self.open.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.closed.iter().chain([&self.open]).map(Vec::as_slice)
    }

    /// Returns the segment to append about `size` bytes of whole entries to. If they take more, it grows.
    #[inline]
    pub(super) fn room_for(&mut self, size: usize) -> &mut Vec<u8> {
        if self.open.capacity() - self.open.len() < size {
            self.open_next(Vec::with_capacity(size.max(SEGMENT_SIZE)));
        }
        &mut self.open
    }

    /// Adds some whole entries.
    #[inline]
    pub(super) fn push(&mut self, entries: &[u8]) {
        self.room_for(entries.len()).extend_from_slice(entries);
    }

    #[cold]
    fn open_next(&mut self, next: Vec<u8>) {
        let full = mem::replace(&mut self.open, next);
        self.closed_size += full.len();
        self.closed.extend((!full.is_empty()).then_some(full));
    }

    /// Copies the entries into one block, in place of what that held.
    pub(super) fn copy_to(&self, block: &mut Vec<u8>) {
        block.clear();
        self.iter().for_each(|segment| block.extend_from_slice(segment));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_of_any_size_stay_whole_and_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut size = || if random.u8(..20) == 0 { random.usize(1..3 * SEGMENT_SIZE) } else { random.usize(1..900) };
        let entries: Vec<Vec<u8>> = (0..=u8::MAX).map(|byte| vec![byte; size()]).collect();
        let mut segments = Segments::default();
        entries.iter().for_each(|entry| segments.push(entry));
        assert!(segments.iter().flat_map(|segment| segment.chunk_by(u8::eq)).eq(&entries));
        let mut block = vec![1];
        segments.copy_to(&mut block);
        assert!(block == entries.concat() && block.len() == segments.size());
    }
}
