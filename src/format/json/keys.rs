//! The keys met so far, so that each is interpreted once.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::format::field::Meaning;

/// A key at its place among the objects of a line.
pub(super) struct Key {
    parent: usize,
    name: Vec<u8>,
    pub path: String,
    pub meaning: Option<Meaning>,
    /// The key that came after this one last time. Lines repeat their order, so it is tried first.
    successor: usize,
}

#[derive(Default)]
pub(super) struct Keys {
    pub known: Vec<Key>,
    index: HashTable<usize>,
    hasher: RandomState,
    previous: usize,
}

/// The parent of a line's outermost keys.
pub(super) const ROOT: usize = usize::MAX;

impl Keys {
    /// The index of a key, which is added if it is new.
    #[inline]
    pub(super) fn find(&mut self, parent: usize, name: &[u8], meaning: impl Fn(&str) -> Option<Meaning>) -> usize {
        let is_it = |key: &Key| key.parent == parent && key.name == name;
        let guess = self.known.get(self.previous).map(|key| key.successor).filter(|&next| is_it(&self.known[next]));
        let found = guess.unwrap_or_else(|| {
            let hash = self.hasher.hash_one((parent, name));
            self.index.find(hash, |&at| is_it(&self.known[at])).copied().unwrap_or_else(|| {
                let own = crate::url::text(name);
                let path = self.known.get(parent).map_or(own.clone(), |parent| format!("{}.{own}", parent.path));
                self.known.push(Key { parent, name: name.into(), meaning: meaning(&path), path, successor: 0 });
                let rehash =
                    |&at: &usize| self.hasher.hash_one((self.known[at].parent, self.known[at].name.as_slice()));
                *self.index.insert_unique(hash, self.known.len() - 1, rehash).get()
            })
        });
        self.known[self.previous].successor = found;
        self.previous = found;
        found
    }
}
