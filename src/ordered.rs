//! Makes the parts of a long output on every core, and hands them over in order.

use rayon::prelude::*;

/// Enough that a thread seldom waits for the last part of a round, and few enough to take little memory.
const PARTS_FOR_A_THREAD: usize = 8;

/// Has `make` append the text of each item to an empty buffer, and shows those texts to `take`, some at a time.
///
/// `take` runs on the calling thread, while the next texts are made.
pub(crate) fn make_in_order<T: Sync, E: Send>(
    items: &[T],
    make: impl Fn(&T, &mut Vec<u8>) -> Result<(), E> + Sync,
    mut take: impl FnMut(&[Vec<u8>]) -> Result<(), E>,
) -> Result<(), E> {
    let mut ready: Vec<Vec<u8>> = Vec::new();
    let mut next: Vec<Vec<u8>> = Vec::new();
    for round in items.chunks(PARTS_FOR_A_THREAD * rayon::current_num_threads()) {
        next.resize_with(round.len(), Vec::new);
        let mut made = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                made = round.par_iter().zip(&mut next).with_max_len(1).try_for_each(|(item, text)| {
                    text.clear();
                    make(item, text)
                });
            });
            take(&ready)
        })?;
        made?;
        std::mem::swap(&mut ready, &mut next);
    }
    take(&ready)
}
