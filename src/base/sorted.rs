//! A map and a set for a few keys, held in sorted vectors.
//!
//! A `BTreeMap` compiles to about 7 kB of machine code for each pair of key and value types, which slows the release
//! build. These types take a fraction of that, and their methods behave like the tree's methods of the same name.
//!
//! An insertion moves every later item, so use them only where something other than the traffic limits the number of
//! keys: crawlers, purposes or families, for example. URLs, hosts and a file's rules belong in a tree or a hash map.

use std::iter::Zip;
use std::ops::{Deref, Index};
use std::{slice, vec};

use super::sort::CollectSorted;

/// A map that iterates in the order of its keys. A look-up takes O(log n) time, and an insertion O(n).
#[derive(Clone, Debug)]
pub(crate) struct SortedMap<K, V> {
    /// The keys in ascending order, each once.
    keys: Vec<K>,
    /// The value of each key, at the key's index.
    values: Vec<V>,
}

impl<K, V> SortedMap<K, V> {
    pub(crate) fn new() -> Self {
        Self { keys: Vec::new(), values: Vec::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(crate) fn keys(&self) -> slice::Iter<'_, K> {
        self.keys.iter()
    }

    pub(crate) fn values(&self) -> slice::Iter<'_, V> {
        self.values.iter()
    }

    pub(crate) fn values_mut(&mut self) -> slice::IterMut<'_, V> {
        self.values.iter_mut()
    }

    pub(crate) fn into_values(self) -> vec::IntoIter<V> {
        self.values.into_iter()
    }

    pub(crate) fn iter(&self) -> Zip<slice::Iter<'_, K>, slice::Iter<'_, V>> {
        self.keys.iter().zip(&self.values)
    }

    pub(crate) fn iter_mut(&mut self) -> Zip<slice::Iter<'_, K>, slice::IterMut<'_, V>> {
        self.keys.iter().zip(&mut self.values)
    }

    pub(crate) fn retain(&mut self, mut is_kept: impl FnMut(&K, &V) -> bool) {
        (self.keys, self.values) = std::mem::take(self).into_iter().filter(|(key, value)| is_kept(key, value)).unzip();
    }

    fn insert_at(&mut self, index: usize, key: K, value: V) {
        self.keys.insert(index, key);
        self.values.insert(index, value);
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    pub(crate) fn contains_key(&self, key: &K) -> bool {
        self.keys.binary_search(key).is_ok()
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        Some(&self.values[self.keys.binary_search(key).ok()?])
    }

    pub(crate) fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        Some(&mut self.values[self.keys.binary_search(key).ok()?])
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        match self.keys.binary_search(&key) {
            Ok(index) => self.values[index] = value,
            Err(index) => self.insert_at(index, key, value),
        }
    }

    pub(crate) fn entry(&mut self, key: K) -> SortedEntry<'_, K, V> {
        SortedEntry { map: self, key }
    }
}

/// The place of one key in a [`SortedMap`], which may have no value yet.
pub(crate) struct SortedEntry<'m, K, V> {
    map: &'m mut SortedMap<K, V>,
    key: K,
}

impl<'m, K: Ord, V> SortedEntry<'m, K, V> {
    pub(crate) fn or_insert_with(self, new: impl FnOnce() -> V) -> &'m mut V {
        let Self { map, key } = self;
        let index = map.keys.binary_search(&key).unwrap_or_else(|index| {
            map.insert_at(index, key, new());
            index
        });
        &mut map.values[index]
    }

    pub(crate) fn or_insert(self, value: V) -> &'m mut V {
        self.or_insert_with(|| value)
    }

    pub(crate) fn or_default(self) -> &'m mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Ord, V> Index<&K> for SortedMap<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the map has the key")
    }
}

impl<K: Ord, V> Extend<(K, V)> for SortedMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| self.insert(key, value));
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for SortedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<K, V> IntoIterator for SortedMap<K, V> {
    type Item = (K, V);
    type IntoIter = Zip<vec::IntoIter<K>, vec::IntoIter<V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.keys.into_iter().zip(self.values)
    }
}

impl<'m, K, V> IntoIterator for &'m SortedMap<K, V> {
    type Item = (&'m K, &'m V);
    type IntoIter = Zip<slice::Iter<'m, K>, slice::Iter<'m, V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// A set that reads as a slice in ascending order. A look-up takes O(log n) time, and an insertion O(n). `collect`
/// sorts once, so it suits any number of items.
#[derive(Clone, Debug)]
pub(crate) struct SortedSet<T>(Vec<T>);

impl<T: Ord> SortedSet<T> {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn contains(&self, item: &T) -> bool {
        self.0.binary_search(item).is_ok()
    }

    /// Adds an item, and returns whether it is new.
    pub(crate) fn insert(&mut self, item: T) -> bool {
        let Err(index) = self.0.binary_search(&item) else { return false };
        self.0.insert(index, item);
        true
    }
}

impl<T> Default for SortedSet<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for SortedSet<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Ord> Extend<T> for SortedSet<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.insert(item);
        }
    }
}

impl<T: Ord> FromIterator<T> for SortedSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().sorted_distinct())
    }
}

impl<T> IntoIterator for SortedSet<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'s, T> IntoIterator for &'s SortedSet<T> {
    type Item = &'s T;
    type IntoIter = slice::Iter<'s, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_map_holds_what_a_tree_holds(pairs in prop::collection::vec((0..20u8, 0..9u32), 0..60)) {
            let (collected, added) = pairs.split_at(pairs.len() / 2);
            let mut map: SortedMap<_, _> = collected.iter().copied().collect();
            let mut tree: BTreeMap<_, _> = collected.iter().copied().collect();
            for &(key, value) in added {
                prop_assert_eq!(map.get(&key), tree.get(&key));
                *map.entry(key).or_default() += value;
                *tree.entry(key).or_default() += value;
            }
            prop_assert!(map.iter().eq(&tree));

            map.retain(|_, value| *value > 4);
            tree.retain(|_, value| *value > 4);
            prop_assert!(map.into_iter().eq(tree));
        }

        #[test]
        fn a_set_holds_what_a_tree_holds(items in prop::collection::vec(0..20u8, 0..60)) {
            let (collected, added) = items.split_at(items.len() / 2);
            let mut set: SortedSet<_> = collected.iter().copied().collect();
            let mut tree: BTreeSet<_> = collected.iter().copied().collect();
            for &item in added {
                prop_assert_eq!(set.contains(&item), tree.contains(&item));
                prop_assert_eq!(set.insert(item), tree.insert(item));
            }
            prop_assert!(set.into_iter().eq(tree));
        }
    }
}
