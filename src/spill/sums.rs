//! Exact sums for any number of keys, in bounded memory.

use std::hash::{BuildHasher, Hash};
use std::mem;
use std::ops::{AddAssign, Range};
use std::sync::{Arc, Mutex};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Extent, Share, Spill};
use crate::cancel::CancelToken;
use crate::error::{Error, Result};

/// What is spilled is parted by a byte of its hash, so that each part can be summed by itself.
const PARTS: usize = 256;
/// A thread may keep this much in memory, however small the budget.
const LEAST_ROOM: usize = 1 << 20;
/// In memory, sums take up to this many times the room that they take on disk.
const EXPANSION: usize = 12;

/// Sums by a key and a text. What outgrows its room in memory goes to a spill.
///
/// Each thread adds to a clone of one empty value, and the clones are then merged.
#[derive(Clone)]
pub(crate) struct SumsByKey<K, V> {
    held: Held<K, V>,
    /// In bytes.
    room: usize,
    spilled: Vec<Block>,
    shared: Arc<Shared>,
}

/// Some sums of one part, on the spill.
#[derive(Clone)]
struct Block {
    part: u8,
    extent: Extent,
}

struct Shared {
    hasher: RandomState,
    spill: Spill,
    /// The first failure to spill, after which the sums are not whole.
    failure: Mutex<Option<Error>>,
}

/// The sums that are in memory.
#[derive(Clone)]
struct Held<K, V> {
    /// End to end.
    texts: Vec<u8>,
    sums: HashTable<Sum<K, V>>,
}

#[derive(Clone)]
struct Sum<K, V> {
    hash: u64,
    key: K,
    text: Range<usize>,
    value: V,
}

impl<K: Eq, V: AddAssign> Held<K, V> {
    fn new() -> Self {
        Self { texts: Vec::new(), sums: HashTable::new() }
    }

    /// Says whether the key and text are new.
    #[inline]
    fn add(&mut self, hash: u64, key: K, text: &[u8], value: V) -> bool {
        let is_it = |sum: &Sum<K, V>| sum.key == key && self.texts[sum.text.clone()] == *text;
        if let Some(sum) = self.sums.find_mut(hash, is_it) {
            sum.value += value;
            return false;
        }
        let start = self.texts.len();
        self.texts.extend_from_slice(text);
        self.sums.insert_unique(hash, Sum { hash, key, text: start..self.texts.len(), value }, |sum| sum.hash);
        true
    }

    /// A hash table that has just grown is half empty.
    fn size(&self) -> usize {
        self.texts.len() + 2 * self.sums.len() * size_of::<Sum<K, V>>()
    }

    fn iter(&self) -> impl Iterator<Item = (&Sum<K, V>, &[u8])> {
        self.sums.iter().map(|sum| (sum, &self.texts[sum.text.clone()]))
    }

    fn clear(&mut self) {
        self.texts.clear();
        self.sums.clear();
    }
}

impl<K, V> SumsByKey<K, V>
where
    K: Copy + Eq + Hash + Serialize + DeserializeOwned + Sync,
    V: Copy + AddAssign + Serialize + DeserializeOwned + Sync,
{
    /// `memory` is for all the threads of the current rayon pool together.
    pub(crate) fn new(memory: usize, spill: Spill) -> Self {
        Self {
            held: Held::new(),
            room: (memory / rayon::current_num_threads()).max(LEAST_ROOM),
            spilled: Vec::new(),
            shared: Arc::new(Shared { hasher: RandomState::default(), spill, failure: Mutex::default() }),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, key: K, text: &[u8], value: V) {
        let hash = self.shared.hasher.hash_one((key, text));
        if self.held.add(hash, key, text, value) && self.held.size() > self.room {
            self.spill();
        }
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        self.spilled.append(&mut other.spilled);
        for (sum, text) in other.held.iter() {
            self.add(sum.key, text, sum.value);
        }
    }

    #[cold]
    fn spill(&mut self) {
        let mut blocks = vec![Vec::new(); PARTS];
        for (sum, text) in self.held.iter() {
            // The hash table goes by the lowest and the highest bits, so the part is taken from those between.
            let block = &mut blocks[usize::from((sum.hash >> 32) as u8)];
            postcard::to_io(&(sum.key, sum.value, text.len()), &mut *block).expect("writing to memory cannot fail");
            block.extend_from_slice(text);
        }
        self.held.clear();
        for (part, block) in (0..=u8::MAX).zip(&blocks).filter(|(_, block)| !block.is_empty()) {
            match self.shared.spill.write(block) {
                Ok(extent) => self.spilled.push(Block { part, extent }),
                Err(failure) => {
                    self.shared.failure.lock().expect("no holder panics").get_or_insert(failure);
                    return;
                }
            }
        }
    }

    /// Takes out each key and text with its whole sum, and shows it to one of several states, which it returns.
    pub(crate) fn drain<S: Default + Send>(
        &mut self,
        cancel: &CancelToken,
        visit: impl Fn(&mut S, K, &[u8], V) + Sync,
    ) -> Result<Vec<S>> {
        if !self.spilled.is_empty() {
            self.spill();
        }
        let held = mem::replace(&mut self.held, Held::new());
        let mut spilled = mem::take(&mut self.spilled);
        if let Some(failure) = self.shared.failure.lock().expect("no holder panics").take() {
            return Err(failure);
        }
        let visit_all = |state: &mut S, held: &Held<K, V>| {
            held.iter().for_each(|(sum, text)| visit(state, sum.key, text, sum.value));
        };
        if spilled.is_empty() {
            let mut state = S::default();
            visit_all(&mut state, &held);
            return Ok(vec![state]);
        }
        drop(held);
        spilled.sort_unstable_by_key(|block| block.part);
        let fold_part = |mut state: S, blocks: &[Block]| {
            let size: usize = blocks.iter().map(|block| block.extent.length).sum();
            for share in Share::all(size * EXPANSION, self.room) {
                cancel.check()?;
                visit_all(&mut state, &self.load(blocks, share)?);
            }
            Ok(state)
        };
        spilled.par_chunk_by(|a, b| a.part == b.part).try_fold(S::default, fold_part).collect()
    }

    /// Sums one share of one part.
    fn load(&self, blocks: &[Block], share: Share) -> Result<Held<K, V>> {
        let mut held = Held::new();
        let mut bytes = Vec::new();
        for block in blocks {
            self.shared.spill.read(block.extent, &mut bytes)?;
            let mut rest = bytes.as_slice();
            while !rest.is_empty() {
                let ((key, value, length), after): ((K, V, usize), _) =
                    postcard::take_from_bytes(rest).expect("a block holds what was written to it");
                let text = &after[..length];
                let hash = self.shared.hasher.hash_one((key, text));
                if share.holds(hash as u32) {
                    held.add(hash, key, text, value);
                }
                rest = &after[length..];
            }
        }
        Ok(held)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use super::*;

    type Key = (u8, Vec<u8>);
    type Plain = BTreeMap<Key, u64>;

    /// Adds the same seeded values to three clones, which are then merged, and to a plain map.
    fn filled(room: usize, folder: &Path) -> (SumsByKey<u8, u64>, Plain) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut whole = SumsByKey { room, ..SumsByKey::new(0, Spill::new(folder)) };
        let mut plain = Plain::new();
        for mut part in [whole.clone(), whole.clone(), whole.clone()] {
            for _ in 0..4000 {
                let key = random.u8(..3);
                let text = random.u32(..900).to_string().repeat(random.usize(..3));
                let value = random.u64(..1 << 40);
                part.add(key, text.as_bytes(), value);
                *plain.entry((key, text.into())).or_default() += value;
            }
            whole.merge(part);
        }
        (whole, plain)
    }

    fn listed(mut sums: SumsByKey<u8, u64>) -> Result<Vec<(Key, u64)>> {
        let list = |all: &mut Vec<_>, key, text: &[u8], value| all.push(((key, text.to_vec()), value));
        let mut all = sums.drain(&CancelToken::default(), list)?.concat();
        all.sort();
        Ok(all)
    }

    #[test]
    fn the_sums_are_those_of_a_plain_map_in_any_room() {
        for room in [2000, 50_000, usize::MAX] {
            let (sums, plain) = filled(room, &std::env::temp_dir());
            assert_eq!(sums.spilled.is_empty(), room == usize::MAX);
            assert!(listed(sums).unwrap() == plain.into_iter().collect::<Vec<_>>());
        }
    }

    #[test]
    fn sums_that_could_not_be_spilled_are_an_error() {
        let (sums, _) = filled(2000, Path::new("no such folder"));
        assert!(listed(sums).unwrap_err().to_string().contains("--temp-dir"));
    }
}
