//! Makes the parts of a long output on every core, and hands them over in order.

use rayon::prelude::*;

/// A round aims at this many bytes for each thread: enough that a thread seldom waits for the round's last part.
const ROUND_SIZE: usize = 5 << 20;
/// The fewest and the most parts that a round has for each thread.
const FEWEST_PARTS: usize = 2;
const MOST_PARTS: usize = 16;

/// Has `make` append the text of each item to an empty buffer, and shows those texts to `take`, some at a time.
///
/// `take` runs on the calling thread, while the next texts are made.
pub(crate) fn make_in_order<T: Sync, E: Send>(
    mut items: &[T],
    make: impl Fn(&T, &mut Vec<u8>) -> Result<(), E> + Sync,
    mut take: impl FnMut(&[Vec<u8>]) -> Result<(), E>,
) -> Result<(), E> {
    let mut ready: Vec<Vec<u8>> = Vec::new();
    let mut next: Vec<Vec<u8>> = Vec::new();
    while !items.is_empty() {
        let count = parts_after(&ready) * rayon::current_num_threads();
        let (round, later) = items.split_at(count.min(items.len()));
        items = later;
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

/// Returns how many parts each thread gets, judging by the texts of the last round.
fn parts_after(texts: &[Vec<u8>]) -> usize {
    let Some(mean) = texts.iter().map(Vec::len).sum::<usize>().checked_div(texts.len()) else { return FEWEST_PARTS };
    (ROUND_SIZE / mean.max(1)).clamp(FEWEST_PARTS, MOST_PARTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_come_in_order_and_a_failure_ends_them() {
        let items: Vec<u8> = (0..=u8::MAX).collect();
        let joined = |failing: Option<u8>| {
            let make = |&item: &u8, text: &mut Vec<u8>| {
                text.push(item);
                if Some(item) == failing { Err(item) } else { Ok(()) }
            };
            let mut all = Vec::new();
            let take = |texts: &[Vec<u8>]| {
                all.extend(texts.concat());
                Ok(())
            };
            make_in_order(&items, make, take).map(|()| all)
        };
        assert_eq!(joined(None).as_ref(), Ok(&items));
        assert_eq!(joined(Some(200)), Err(200));
    }
}
