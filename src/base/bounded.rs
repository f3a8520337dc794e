//! Keeps the first rows, in sorted order, of a list that is too long to keep whole.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

const BATCH: usize = 1024;

/// Each thread adds to a clone of one empty list. Rows that compare equal must be the same, so that the result does not
/// depend on timing.
#[derive(Clone)]
pub(crate) struct BoundedList<T> {
    /// The number of rows to keep, or `None` if the list is not wanted.
    limit: Option<usize>,
    /// The rows that all threads share, so that memory does not grow with the threads.
    kept: Arc<Mutex<Vec<T>>>,
    /// This thread's rows that are not yet handed over.
    own: Vec<T>,
}

impl<T: Send> BoundedList<T> {
    pub(crate) fn new(limit: Option<usize>) -> Self {
        Self { limit, kept: Arc::default(), own: Vec::new() }
    }

    #[inline]
    pub(crate) fn is_wanted(&self) -> bool {
        self.limit.is_some()
    }

    #[inline]
    pub(crate) fn push(&mut self, row: T, compare: impl Fn(&T, &T) -> Ordering) {
        self.own.push(row);
        if self.own.len() >= BATCH {
            self.hand_over(compare);
        }
    }

    /// The list is cut back to the limit whenever it is half as long again.
    fn hand_over(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let limit = self.limit.unwrap_or(0);
        let mut kept = self.kept.lock().expect("no holder panics");
        kept.append(&mut self.own);
        if kept.len() > limit.saturating_add(limit / 2) {
            kept.select_nth_unstable_by(limit, compare);
            kept.truncate(limit);
        }
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        self.own.append(&mut other.own);
        if !Arc::ptr_eq(&self.kept, &other.kept) {
            self.own.append(&mut other.kept.lock().expect("no holder panics"));
        }
    }

    /// Takes out the rows in order. `key` must order rows as `compare` does, except that it may find them equal. Keys
    /// lie side by side in memory, so they are much quicker to compare than rows that point to their text.
    pub(crate) fn take_sorted<K: Ord + Send>(
        &mut self,
        key: impl Fn(&T) -> K + Sync,
        compare: impl Fn(&T, &T) -> Ordering + Sync,
    ) -> Vec<T>
    where
        T: Sync,
    {
        let mut all = std::mem::take(&mut *self.kept.lock().expect("no holder panics"));
        all.append(&mut self.own);
        let mut order: Vec<(K, usize)> = all.par_iter().enumerate().map(|(index, row)| (key(row), index)).collect();
        order.par_sort_unstable_by(|one, other| one.0.cmp(&other.0).then_with(|| compare(&all[one.1], &all[other.1])));
        order.truncate(self.limit.unwrap_or(0));
        let mut all: Vec<Option<T>> = all.into_iter().map(Some).collect();
        order.into_iter().filter_map(|(_, index)| all[index].take()).collect()
    }
}
