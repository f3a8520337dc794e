//! Finds the shapes that can share a URL with another, going by their prefixes alone.

use std::collections::{BTreeMap, BTreeSet};

use crate::matcher::Shape;

/// Items that each have a shape.
pub(crate) struct ByPrefix<'s, T> {
    items: BTreeMap<&'s [u8], Vec<T>>,
    /// Of the prefixes.
    lengths: BTreeSet<usize>,
}

impl<'s, T: Copy> ByPrefix<'s, T> {
    pub(crate) fn new(items: impl Iterator<Item = (&'s Shape, T)>) -> Self {
        let mut all = Self { items: BTreeMap::new(), lengths: BTreeSet::new() };
        for (shape, item) in items {
            all.items.entry(shape.prefix()).or_default().push(item);
            all.lengths.insert(shape.prefix().len());
        }
        all
    }

    /// Two shapes can match one path only if the prefix of one starts with that of the other.
    pub(crate) fn meeting<'a>(&'a self, shape: &'a Shape) -> impl Iterator<Item = T> + 'a {
        let prefix = shape.prefix();
        let shorter = self.lengths.range(..prefix.len()).filter_map(|&length| self.items.get(&prefix[..length]));
        let longer = self.items.range(prefix..).take_while(move |(other, _)| other.starts_with(prefix));
        shorter.chain(longer.map(|(_, items)| items)).flatten().copied()
    }
}
