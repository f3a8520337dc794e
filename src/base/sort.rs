//! Puts things in order with little machine code.
//!
//! The standard library compiles its stable sort anew for each closure, at about 9 kB a copy, and `collect` into a
//! `BTreeMap` or a `BTreeSet` adds a copy too. Two hundred copies were a fifth of the crate's machine code. Everything
//! here shares one. It compares through a pointer, so a sort that a run spends its time in should use `sort_unstable`.

use std::cmp::Ordering;

use foldhash::HashMap;

/// Stable sorts that give the same order as the slice's own `sort` methods, in O(n log n) time.
pub(crate) trait StableSort<T> {
    fn stable_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Calls `key` once for each item.
    fn stable_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn stable_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.stable_sort_by(|one, other| key(one).cmp(&key(other)));
    }

    fn stable_sort(&mut self)
    where
        T: Ord,
    {
        self.stable_sort_by(T::cmp);
    }
}

impl<T> StableSort<T> for [T] {
    fn stable_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if self.len() > 1 {
            let order = sorted_indexes(self.len(), &mut |one, other| compare(&self[one], &self[other]));
            rearrange(order, &mut |one, other| self.swap(one, other));
        }
    }

    fn stable_sort_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            let order = sorted_indexes(keys.len(), &mut |one, other| keys[one].cmp(&keys[other]));
            rearrange(order, &mut |one, other| self.swap(one, other));
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "this is the copy that all callers share")]
fn sorted_indexes(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes: Vec<usize> = (0..count).collect();
    indexes.sort_by(|&one, &other| compare(one, other));
    indexes
}

/// Brings the item at `order[place]` to each `place`, with at most one swap for each item.
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        // The item from `start` moves along its cycle until it is in its place. A filled place points to itself.
        let mut place = start;
        while order[place] != start {
            let source = std::mem::replace(&mut order[place], place);
            swap(place, source);
            place = source;
        }
        order[place] = place;
    }
}

/// Ways to collect an iterator into something ordered.
pub(crate) trait CollectSorted: Iterator + Sized {
    /// Returns the items in ascending order, each once.
    fn sorted_distinct(self) -> Vec<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut items: Vec<_> = self.collect();
        items.stable_sort();
        items.dedup();
        items
    }

    /// Fills a `BTreeMap` or a `BTreeSet` by insertion. As with `collect`, a key keeps its last value.
    fn collect_tree<Tree: Default + Extend<Self::Item>>(self) -> Tree {
        let mut tree = Tree::default();
        tree.extend(self);
        tree
    }
}

impl<I: Iterator> CollectSorted for I {}

/// Returns a map's entries in the order of their keys. For a map that is filled and then read once, this takes less
/// than half the code of a `BTreeMap`.
pub(crate) fn in_key_order<K: Ord, V>(map: HashMap<K, V>) -> impl Iterator<Item = (K, V)> {
    let mut entries = Vec::from_iter(map);
    entries.stable_sort_by(|one, other| one.0.cmp(&other.0));
    entries.into_iter()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn items_with_equal_keys_keep_their_order(keys in prop::collection::vec(0..20u8, 0..200)) {
            let numbered: Vec<(u8, usize)> = keys.into_iter().zip(0..).collect();
            let mut expected = numbered.clone();
            expected.sort_unstable();

            let mut by_key = numbered.clone();
            by_key.stable_sort_by_key(|&(key, _)| key);
            prop_assert_eq!(&by_key, &expected);

            let mut by_cached_key = numbered;
            by_cached_key.stable_sort_by_cached_key(|&(key, _)| key);
            prop_assert_eq!(&by_cached_key, &expected);
        }

        #[test]
        fn collections_hold_what_a_collected_tree_holds(pairs in prop::collection::vec((0..20u8, 0..4u8), 0..100)) {
            let pairs = || pairs.iter().copied();
            prop_assert_eq!(pairs().sorted_distinct(), Vec::from_iter(BTreeSet::from_iter(pairs())));

            let tree = BTreeMap::from_iter(pairs());
            prop_assert_eq!(&pairs().collect_tree::<BTreeMap<_, _>>(), &tree);
            prop_assert!(in_key_order(pairs().collect()).eq(tree));
        }
    }
}
