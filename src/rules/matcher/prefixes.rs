//! Finds the shapes that can share a URL with another, going by their prefixes alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::Shape;

/// Items, indexed by the prefixes of their shapes.
pub(crate) struct ByPrefix<T> {
    items: BTreeMap<Box<[u8]>, Vec<T>>,
    lengths: BTreeSet<usize>,
}

impl<T: Copy> ByPrefix<T> {
    pub(crate) fn new<'s>(items: impl Iterator<Item = (&'s Shape, T)>) -> Self {
        let mut all = Self { items: BTreeMap::new(), lengths: BTreeSet::new() };
        for (shape, item) in items {
            all.items.entry(shape.prefix().into()).or_default().push(item);
            all.lengths.insert(shape.prefix().len());
        }
        all
    }

    /// Returns the items whose shape may match a path that starts with `prefix`: one prefix must start with the other.
    pub(crate) fn meeting<'a>(&'a self, prefix: &'a [u8]) -> impl Iterator<Item = T> + 'a {
        let shorter = self.lengths.range(..prefix.len()).filter_map(|&length| self.items.get(&prefix[..length]));
        let later = self.items.range::<[u8], _>((Bound::Included(prefix), Bound::Unbounded));
        let longer = later.take_while(move |(other, _)| other.starts_with(prefix));
        shorter.chain(longer.map(|(_, items)| items)).flatten().copied()
    }
}
