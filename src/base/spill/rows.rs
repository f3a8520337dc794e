//! A list of any length that can be read many times, in bounded memory.

use std::marker::PhantomData;
use std::mem;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Block, Spill};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::parallel;

const BLOCK_SIZE: usize = 64 << 10;

/// Rows of a value and a text, packed into blocks. The blocks that outgrow their room in memory go to a spill.
///
/// Each thread adds to a clone of one empty list, and the clones are then merged. The order of rows is not kept.
#[derive(Clone)]
pub(crate) struct PackedRows<V> {
    open: Vec<u8>,
    blocks: Vec<Block>,
    /// The bytes that this thread's further blocks may take in memory.
    room: usize,
    spill: Arc<Spill>,
    value: PhantomData<V>,
}

impl<V: Serialize + DeserializeOwned + Sync> PackedRows<V> {
    /// Makes an empty list. All threads of the current rayon pool share `memory`.
    pub(crate) fn new(memory: usize, spill: Spill) -> Self {
        Self {
            open: Vec::new(),
            blocks: Vec::new(),
            room: memory / rayon::current_num_threads(),
            spill: Arc::new(spill),
            value: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, value: &V, text: &[u8]) {
        let open = mem::take(&mut self.open);
        self.open = postcard::to_extend(&(value, text.len()), open).expect("writing to memory cannot fail");
        self.open.extend_from_slice(text);
        if self.open.len() >= BLOCK_SIZE {
            self.close_block();
        }
    }

    #[cold]
    fn close_block(&mut self) {
        if let Some(room) = self.room.checked_sub(self.open.len()) {
            self.room = room;
            self.blocks.push(Block::Held(self.open.clone()));
        } else {
            self.blocks.extend(self.spill.write_or_defer(&self.open));
        }
        self.open.clear();
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        self.blocks.append(&mut other.blocks);
        self.blocks.push(Block::Held(other.open));
    }

    /// Shows each row to one of several states that `new` makes, and returns the states. There is at least one.
    pub(crate) fn fold<S: Send>(
        &self,
        cancel: &CancelToken,
        new: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, V, &[u8]) + Sync,
    ) -> Result<Vec<S>> {
        self.spill.check()?;
        let last = Block::Held(self.open.clone());
        let blocks = Mutex::new(self.blocks.iter().chain([&last]));
        let next_block = || blocks.lock().expect("no holder panics").next();
        let work = || {
            let mut state = new();
            let mut buffer = Vec::new();
            while let Some(block) = next_block() {
                cancel.check()?;
                let mut rest = self.spill.bytes_of(block, &mut buffer)?;
                while !rest.is_empty() {
                    let ((value, length), after): ((V, usize), _) =
                        postcard::take_from_bytes(rest).expect("a block holds what was written to it");
                    visit(&mut state, value, &after[..length]);
                    rest = &after[length..];
                }
            }
            Ok(state)
        };
        parallel::for_each_thread(work).into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn listed(memory: usize, folder: &Path) -> Result<Vec<(u32, String)>> {
        let mut whole = PackedRows::new(memory, Spill::new(folder));
        for (first, mut part) in (0..).zip([whole.clone(), whole.clone()]) {
            for number in (first..60_000_u32).step_by(2) {
                part.push(&number, number.to_string().as_bytes());
            }
            whole.merge(part);
        }
        let list = |all: &mut Vec<_>, number, text: &[u8]| all.push((number, String::from_utf8_lossy(text).into()));
        let mut all = whole.fold(&CancelToken::default(), Vec::new, list)?.concat();
        all.sort_unstable();
        Ok(all)
    }

    #[test]
    fn every_row_comes_back_in_any_room() {
        let expected: Vec<_> = (0..60_000).map(|number| (number, number.to_string())).collect();
        for memory in [0, 200_000, usize::MAX] {
            assert!(listed(memory, &std::env::temp_dir()).unwrap() == expected);
        }
    }

    #[test]
    fn rows_that_could_not_be_spilled_are_an_error() {
        assert_eq!(listed(0, Path::new("no such folder")).unwrap_err().settings(), [crate::Setting::TempDir]);
    }
}
