//! Runs work on the current rayon pool.
//!
//! rayon's iterators are compiled anew for each closure, which is slow. These functions share one copy.

use std::sync::Mutex;

use rayon::prelude::*;

/// Returns what `work` makes of each item, in the order of the items.
pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let mut slot = slots[index].lock().expect("each slot is locked once");
        slot.1 = slot.0.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// Runs `work` once for each thread of the pool, and returns the results. There is at least one.
pub(crate) fn for_each_thread<R: Send>(work: impl Fn() -> R + Sync) -> Vec<R> {
    map(0..rayon::current_num_threads(), |_| work())
}

fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}
