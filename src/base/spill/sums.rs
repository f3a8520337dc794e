//! Exact sums for any number of keys, in bounded memory.

use std::hash::{BuildHasher, Hash};
use std::mem;
use std::ops::{AddAssign, Range};
use std::sync::{Arc, Mutex};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Block, HashRange, Spill};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::parallel;

/// Packed sums are divided by one byte of their hash, so that each part can be summed by itself.
const PARTS: usize = 256;
/// The hash table is packed and emptied at this many bytes, so that it stays in a core's cache.
const TABLE_SIZE: usize = 1 << 20;
/// In a hash table, sums take up to this many times the room that they take when packed.
const EXPANSION: usize = 12;

/// Sums by a key and a text. They are added up in a small hash table, which is packed into blocks whenever it is full.
/// The blocks that outgrow their room in memory go to a spill.
///
/// Each thread adds to a clone of one empty value, and the clones are then merged.
#[derive(Clone)]
pub(crate) struct SumsByKey<K, V> {
    table: SumTable<K, V>,
    table_size: usize,
    packed: Vec<PackedSums>,
    /// The bytes that the blocks may take in memory.
    room: usize,
    /// The bytes of all blocks that this thread has packed.
    packed_size: usize,
    hasher: RandomState,
    spill: Arc<Spill>,
}

#[derive(Clone)]
struct PackedSums {
    part: u8,
    block: Block,
}

#[derive(Clone)]
struct SumTable<K, V> {
    texts: Vec<u8>,
    sums: HashTable<KeyedSum<K, V>>,
}

#[derive(Clone)]
struct KeyedSum<K, V> {
    hash: u64,
    key: K,
    text: Range<usize>,
    value: V,
}

impl<K: Eq, V: AddAssign> SumTable<K, V> {
    fn new() -> Self {
        Self { texts: Vec::new(), sums: HashTable::new() }
    }

    /// Adds a value, and returns whether its key and text are new.
    #[inline]
    fn add(&mut self, hash: u64, key: K, text: &[u8], value: V) -> bool {
        let is_it = |sum: &KeyedSum<K, V>| {
            sum.key == key && sum.text.len() == text.len() && (text.is_empty() || self.texts[sum.text.clone()] == *text)
        };
        if let Some(sum) = self.sums.find_mut(hash, is_it) {
            sum.value += value;
            return false;
        }
        let start = self.texts.len();
        self.texts.extend_from_slice(text);
        self.sums.insert_unique(hash, KeyedSum { hash, key, text: start..self.texts.len(), value }, |sum| sum.hash);
        true
    }

    /// Estimates the bytes in use. A hash table that has just grown is half empty.
    fn size(&self) -> usize {
        self.texts.len() + 2 * self.sums.len() * size_of::<KeyedSum<K, V>>()
    }

    fn iter(&self) -> impl Iterator<Item = (&KeyedSum<K, V>, &[u8])> {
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
    /// Makes empty sums. All threads of the current rayon pool share `memory`.
    pub(crate) fn new(memory: usize, spill: Spill) -> Self {
        Self {
            table: SumTable::new(),
            table_size: TABLE_SIZE,
            packed: Vec::new(),
            room: memory / rayon::current_num_threads(),
            packed_size: 0,
            hasher: RandomState::default(),
            spill: Arc::new(spill),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, key: K, text: &[u8], value: V) {
        let hash = self.hasher.hash_one((key, text));
        if self.table.add(hash, key, text, value) && self.table.size() > self.table_size {
            self.pack();
        }
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        self.packed.append(&mut other.packed);
        for (sum, text) in other.table.iter() {
            self.add(sum.key, text, sum.value);
        }
    }

    #[cold]
    fn pack(&mut self) {
        let mut blocks = vec![Vec::new(); PARTS];
        for (sum, text) in self.table.iter() {
            // The hash table goes by the lowest and the highest bits, so the part is taken from those between.
            let block = &mut blocks[usize::from((sum.hash >> 32) as u8)];
            postcard::to_io(&(sum.key, sum.value, text.len()), &mut *block).expect("writing to memory cannot fail");
            block.extend_from_slice(text);
        }
        self.table.clear();
        for (part, bytes) in (0..=u8::MAX).zip(blocks).filter(|(_, bytes)| !bytes.is_empty()) {
            self.packed_size += bytes.capacity();
            let block = if self.packed_size <= self.room {
                Some(Block::Held(bytes))
            } else {
                self.spill.write_or_defer(&bytes)
            };
            let Some(block) = block else { return };
            self.packed.push(PackedSums { part, block });
        }
    }

    /// Takes out each key and text with its whole sum, and shows it to one of several states, which it returns.
    pub(crate) fn drain<S: Default + Send>(
        &mut self,
        cancel: &CancelToken,
        visit: impl Fn(&mut S, K, &[u8], V) + Sync,
    ) -> Result<Vec<S>> {
        if !self.packed.is_empty() {
            self.pack();
        }
        let table = mem::replace(&mut self.table, SumTable::new());
        let mut packed = mem::take(&mut self.packed);
        self.spill.check()?;
        let visit_all = |state: &mut S, table: &SumTable<K, V>| {
            table.iter().for_each(|(sum, text)| visit(state, sum.key, text, sum.value));
        };
        if packed.is_empty() {
            let mut state = S::default();
            visit_all(&mut state, &table);
            return Ok(vec![state]);
        }
        drop(table);
        let parts = Mutex::new(by_part(&mut packed));
        let next_part = || parts.lock().expect("no holder panics").next();
        let work = || {
            let mut state = S::default();
            while let Some(part) = next_part() {
                let size: usize = part.iter().map(|packed| packed.block.length()).sum();
                for share in HashRange::all(size * EXPANSION, self.room.max(self.table_size)) {
                    cancel.check()?;
                    visit_all(&mut state, &self.load(part, share)?);
                }
            }
            Ok(state)
        };
        parallel::for_each_thread(work).into_iter().collect()
    }

    fn load(&self, part: &[PackedSums], share: HashRange) -> Result<SumTable<K, V>> {
        let mut table = SumTable::new();
        let mut buffer = Vec::new();
        for packed in part {
            let mut rest = self.spill.bytes_of(&packed.block, &mut buffer)?;
            while !rest.is_empty() {
                let ((key, value, length), after): ((K, V, usize), _) =
                    postcard::take_from_bytes(rest).expect("a block holds what was written to it");
                let text = &after[..length];
                let hash = self.hasher.hash_one((key, text));
                if share.holds(hash as u32) {
                    table.add(hash, key, text, value);
                }
                rest = &after[length..];
            }
        }
        Ok(table)
    }
}

fn by_part(packed: &mut [PackedSums]) -> impl Iterator<Item = &[PackedSums]> {
    packed.sort_unstable_by_key(|packed| packed.part);
    packed.chunk_by(|a, b| a.part == b.part)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use super::*;

    type Key = (u8, Vec<u8>);
    type Plain = BTreeMap<Key, u64>;

    /// Adds the same seeded values to three clones, which are then merged, and to a plain map.
    fn filled(table_size: usize, room: usize, folder: &Path) -> (SumsByKey<u8, u64>, Plain) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut whole = SumsByKey { table_size, room, ..SumsByKey::new(0, Spill::new(folder)) };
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
        all.sort_unstable();
        Ok(all)
    }

    #[test]
    fn the_sums_are_those_of_a_plain_map_in_any_room() {
        for (table_size, room) in [(2000, 0), (2000, 20_000), (50_000, usize::MAX), (usize::MAX, usize::MAX)] {
            let (sums, plain) = filled(table_size, room, &std::env::temp_dir());
            assert_eq!(sums.packed.is_empty(), table_size == usize::MAX);
            assert_eq!(sums.packed.iter().any(|packed| matches!(packed.block, Block::Spilled(_))), room < usize::MAX);
            assert!(listed(sums).unwrap() == plain.into_iter().collect::<Vec<_>>());
        }
    }

    #[test]
    fn sums_that_could_not_be_spilled_are_an_error() {
        let (sums, _) = filled(2000, 0, Path::new("no such folder"));
        assert_eq!(listed(sums).unwrap_err().settings(), [crate::Setting::TempDir]);
    }
}
