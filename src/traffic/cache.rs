//! Caches an answer for each text, such as who sent a User-Agent header.
//!
//! With no cache, a replay takes seven times the instructions.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::base::id::{TiVec, id};

/// The cache is emptied at this many bytes, as strangers can send any number of headers and hosts.
const SIZE_LIMIT: usize = 8 << 20;
/// The bytes that an answer takes beside its text.
const OVERHEAD: usize = 64;
const FINGERPRINT_BITS: u32 = 12;

id! {
    struct AnswerId;
}

pub(super) struct Cache<T> {
    answers: TiVec<AnswerId, CachedAnswer<T>>,
    by_hash: HashTable<AnswerId>,
    hasher: RandomState,
    /// The last answer for each [`fingerprint`]. Checking this guess is quicker than hashing a whole header: with a
    /// plain hash map, a replay takes 3% more instructions.
    guesses: Box<[AnswerId; 1 << FINGERPRINT_BITS]>,
    size: usize,
}

struct CachedAnswer<T> {
    text: Box<[u8]>,
    value: T,
}

/// Mixes the length with the last 48 bytes, where browsers have their versions and bots their names.
#[inline(always)]
fn fingerprint(text: &[u8]) -> usize {
    let mix = |sum: u64, word: &[u8; 8]| sum.rotate_left(9) ^ u64::from_le_bytes(*word);
    let sum = if let Some(end) = text.last_chunk::<48>() {
        end.as_chunks().0.iter().fold(0, mix)
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        mix(mix(0, first), last)
    } else {
        text.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    };
    let spread = (sum ^ sum >> 29 ^ text.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread >> (64 - FINGERPRINT_BITS)) as usize
}

impl<T> Cache<T> {
    pub(super) fn new() -> Self {
        Self {
            answers: TiVec::new(),
            by_hash: HashTable::new(),
            hasher: RandomState::default(),
            guesses: Box::new([AnswerId(0); 1 << FINGERPRINT_BITS]),
            size: 0,
        }
    }

    /// Returns the answer for a text. `work` computes a missing one, and must depend on nothing but that text.
    #[inline(always)]
    pub(super) fn get(&mut self, text: &[u8], work: impl FnOnce(&[u8]) -> T) -> &T {
        let guess = self.guesses[fingerprint(text)];
        let id = match self.answers.get(guess) {
            Some(answer) if *answer.text == *text => guess,
            _ => self.look_up(text, work),
        };
        &self.answers[id].value
    }

    #[inline(never)]
    fn look_up(&mut self, text: &[u8], work: impl FnOnce(&[u8]) -> T) -> AnswerId {
        if self.size > SIZE_LIMIT {
            *self = Self::new();
        }
        let hash = self.hasher.hash_one(text);
        let id = match self.by_hash.find(hash, |&id| *self.answers[id].text == *text) {
            Some(&known) => known,
            None => {
                self.size += text.len() + OVERHEAD;
                let new = self.answers.push_and_get_key(CachedAnswer { text: text.into(), value: work(text) });
                self.by_hash.insert_unique(hash, new, |&id| self.hasher.hash_one(&*self.answers[id].text));
                new
            }
        };
        self.guesses[fingerprint(text)] = id;
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_each_texts_own_answer_among_texts_that_end_alike_and_past_its_size_limit() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cache = Cache::new();
        let mut worked = 0;
        for _ in 0..60_000 {
            let mut text = vec![b'a'; random.usize(..400)];
            let at = random.usize(..400);
            if let Some(byte) = text.get_mut(at) {
                *byte = random.u8(..4);
            }
            let answer = cache.get(&text, |text| {
                worked += text.len() + OVERHEAD;
                text.to_vec()
            });
            assert_eq!(*answer, text);
        }
        assert!(worked > SIZE_LIMIT && cache.size < SIZE_LIMIT);
    }
}
