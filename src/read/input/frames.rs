//! Reads compressed streams end to end, as `cat` and parallel compressors leave them, with any padding between and after.

use std::io::{self, BufRead, Read};

/// Passes over zeros, with which tapes and block devices pad, and over line endings, which scripts and editors add.
/// It says whether anything follows.
pub(super) fn skip_padding(packed: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = packed.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0 || byte.is_ascii_whitespace()).count() {
            0 => return Ok(!bytes.is_empty()),
            padding => packed.consume(padding),
        }
    }
}

pub(super) struct Frames<R, D> {
    /// The decoder of the current frame, until the last has ended.
    decoder: Option<D>,
    open: fn(R) -> io::Result<D>,
    close: fn(D) -> R,
}

impl<R, D> Frames<R, D> {
    /// The decoders that `open` makes must stop at the end of a frame, and take no byte beyond it.
    pub(super) fn new(packed: R, open: fn(R) -> io::Result<D>, close: fn(D) -> R) -> io::Result<Self> {
        Ok(Self { decoder: Some(open(packed)?), open, close })
    }
}

impl<R: BufRead, D: Read> Read for Frames<R, D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(out)?;
            if count > 0 || out.is_empty() {
                return Ok(count);
            }
            if let Some(mut packed) = self.decoder.take().map(self.close)
                && skip_padding(&mut packed)?
            {
                self.decoder = Some((self.open)(packed)?);
            }
        }
        Ok(0)
    }
}
