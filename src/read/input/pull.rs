//! Turns code that produces text piece by piece into a reader.

use std::io::{self, Read};

/// Returns a reader whose bytes come from `fill`, which appends some and says whether more may follow. What `fill`
/// appended before it failed is delivered before the failure.
pub(crate) fn pull(fill: impl FnMut(&mut Vec<u8>) -> io::Result<bool>) -> impl Read {
    Pull { fill, ready: Vec::new(), taken: 0, more: Ok(true) }
}

struct Pull<F> {
    fill: F,
    ready: Vec<u8>,
    taken: usize,
    more: io::Result<bool>,
}

impl<F: FnMut(&mut Vec<u8>) -> io::Result<bool>> Read for Pull<F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.ready.len() {
            if !std::mem::replace(&mut self.more, Ok(false))? {
                return Ok(0);
            }
            self.ready.clear();
            self.taken = 0;
            self.more = (self.fill)(&mut self.ready);
        }
        let count = (&self.ready[self.taken..]).read(out)?;
        self.taken += count;
        Ok(count)
    }
}
