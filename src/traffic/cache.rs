//! Remembers an answer for each text, such as who a User-Agent header is.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::simd;

/// It starts again at this many bytes, as strangers can send any number of headers and hosts.
const SIZE_LIMIT: usize = 8 << 20;
const GUESS_BITS: u32 = 12;

pub(super) struct Cache<T> {
    known: Vec<(Box<[u8]>, T)>,
    index: HashTable<u32>,
    hasher: RandomState,
    /// By [`fingerprint`], the entry that last had it. Checking a guess is quicker than hashing a whole header.
    guesses: Box<[u16; 1 << GUESS_BITS]>,
    size: usize,
}

/// Mixes the length with the last 48 bytes, where browsers have their versions and bots their names.
#[inline(always)]
fn fingerprint(text: &[u8]) -> usize {
    let mix = |sum: u64, word: &[u8; 8]| sum.rotate_left(9) ^ u64::from_le_bytes(*word);
    let sum = match (text.last_chunk::<48>(), text.first_chunk(), text.last_chunk()) {
        (Some(end), ..) => end.as_chunks().0.iter().fold(0, mix),
        (None, Some(first), Some(last)) => mix(mix(0, first), last),
        _ => text.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)),
    };
    ((sum ^ sum >> 29 ^ text.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - GUESS_BITS)) as usize
}

impl<T> Cache<T> {
    pub(super) fn new() -> Self {
        let (known, index, hasher, size) = Default::default();
        Self { known, index, hasher, guesses: Box::new([0; 1 << GUESS_BITS]), size }
    }

    #[inline(always)]
    pub(super) fn get(&mut self, text: &[u8], work: impl FnOnce(&[u8]) -> T) -> &T {
        let mut at = usize::from(self.guesses[fingerprint(text)]);
        if !self.known.get(at).is_some_and(
            #[inline(always)]
            |(known, _)| simd::equal::<64>(text, known),
        ) {
            at = self.look_up(text, work);
        }
        &self.known[at].1
    }

    #[inline(never)]
    fn look_up(&mut self, text: &[u8], work: impl FnOnce(&[u8]) -> T) -> usize {
        if self.size > SIZE_LIMIT {
            *self = Self::new();
        }
        let hash = self.hasher.hash_one(text);
        let at = self.index.find(hash, |&at| *self.known[at as usize].0 == *text).copied().unwrap_or_else(|| {
            self.size += text.len() + 64;
            self.known.push((text.into(), work(text)));
            let rehash = |&at: &u32| self.hasher.hash_one(&*self.known[at as usize].0);
            *self.index.insert_unique(hash, self.known.len() as u32 - 1, rehash).get()
        });
        // An index past the range of a guess only makes a wrong guess.
        self.guesses[fingerprint(text)] = at as u16;
        at as usize
    }
}
