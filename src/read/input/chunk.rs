//! Cuts a stream of text into chunks of whole records.

use std::cell::OnceCell;
use std::io::{self, Read};

use memchr::{memchr_iter, memchr2};

use super::invalid;

/// No line, and no record of a table or of JSON, may be longer than this.
pub(super) const LINE_LIMIT: usize = 16 << 20;
/// How much of a stream its format is recognised from.
const HEAD_SIZE: u64 = 128 * 1024;

/// Ends a stream at its first failure and keeps that failure, so that what came before is still read.
pub(crate) struct UntilError<'f, R>(pub R, pub &'f OnceCell<io::Error>);

impl<R: Read> Read for UntilError<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.1.get().is_none() {
            match self.0.read(out) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => drop(self.1.set(cause)),
                count => return count,
            }
        }
        Ok(0)
    }
}

/// Memory for one chunk. It is recycled, and so never cleared.
#[derive(Default)]
pub(crate) struct Buffer {
    memory: Vec<u8>,
    length: usize,
}

impl Buffer {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.memory[..self.length]
    }

    /// Returns the chunk and the spare room after it.
    pub(crate) fn memory(&mut self) -> &mut Vec<u8> {
        &mut self.memory
    }
}

impl From<&[u8]> for Buffer {
    fn from(text: &[u8]) -> Self {
        Self { memory: text.into(), length: text.len() }
    }
}

pub(crate) struct Chunker<R> {
    text: R,
    /// The bytes that are read, and not yet handed out.
    carry: Vec<u8>,
    /// Whether lines end in a lone CR, which is then turned into LF.
    carriage_returns: bool,
    ended: bool,
}

impl<R: Read> Chunker<R> {
    /// Reads the head of a stream, less the NULs that log rotation by `copytruncate` leaves in front.
    pub(crate) fn new(mut text: R) -> io::Result<Self> {
        let mut head = Vec::new();
        let mut ended = false;
        while head.is_empty() && !ended {
            ended = text.by_ref().take(HEAD_SIZE).read_to_end(&mut head)? < HEAD_SIZE as usize;
            head.drain(..head.iter().take_while(|&&byte| byte == 0).count());
        }
        if !ended {
            let more = HEAD_SIZE.saturating_sub(head.len() as u64);
            text.by_ref().take(more).read_to_end(&mut head)?;
        }
        Ok(Self { text, carry: head, carriage_returns: false, ended })
    }

    /// Returns the start of the stream, which may end in mid-line.
    pub(crate) fn head(&self) -> &[u8] {
        &self.carry
    }

    pub(crate) fn into_reader(self) -> impl Read {
        io::Cursor::new(self.carry).chain(self.text)
    }

    /// Returns the first whole lines of the stream, each ending in LF or CRLF. Call it before [`Self::next`].
    pub(crate) fn first_lines(&mut self) -> io::Result<&[u8]> {
        let mut searched = 0;
        while !self.ended && memchr2(b'\n', b'\r', &self.carry[searched..]).is_none() {
            searched = self.carry.len();
            check_length(searched)?;
            self.ended = self.text.by_ref().take(HEAD_SIZE).read_to_end(&mut self.carry)? == 0;
        }
        let returns =
            memchr_iter(b'\r', &self.carry).filter(|&at| !matches!(self.carry.get(at + 1), Some(b'\n' | b'\r')));
        self.carriage_returns = returns.count() > memchr_iter(b'\n', &self.carry).count();
        if self.carriage_returns {
            use_line_feeds(&mut self.carry);
        }
        let end = memchr::memrchr(b'\n', &self.carry).filter(|_| !self.ended).map_or(self.carry.len(), |at| at + 1);
        Ok(&self.carry[..end])
    }

    /// Fills `buffer` with about `size` bytes of whole records, or says that none is left. `whole` gives the length of
    /// the whole records at the start of some bytes. What follows the last of them stays in [`Self::head`].
    pub(crate) fn next(
        &mut self,
        buffer: &mut Buffer,
        size: usize,
        whole: impl Fn(&[u8]) -> usize,
    ) -> io::Result<bool> {
        let mut filled = self.carry.len();
        let mut size = if self.ended { filled } else { size.max(filled + 1) };
        buffer.memory.resize(buffer.memory.len().max(size), 0);
        buffer.memory[..filled].copy_from_slice(&self.carry);
        loop {
            while filled < size && !self.ended {
                let count = self.text.read(&mut buffer.memory[filled..size])?;
                if self.carriage_returns {
                    use_line_feeds(&mut buffer.memory[filled..filled + count]);
                }
                filled += count;
                self.ended = count == 0;
            }
            buffer.length = whole(&buffer.memory[..filled]);
            if buffer.length > 0 || self.ended {
                self.carry.clear();
                self.carry.extend_from_slice(&buffer.memory[buffer.length..filled]);
                return Ok(buffer.length > 0);
            }
            check_length(filled)?;
            size = (size * 2).min(LINE_LIMIT + 1);
            buffer.memory.resize(buffer.memory.len().max(size), 0);
        }
    }
}

fn use_line_feeds(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = if *byte == b'\r' { b'\n' } else { *byte };
    }
}

fn check_length(length: usize) -> io::Result<()> {
    if length <= LINE_LIMIT {
        return Ok(());
    }
    Err(invalid("a line or record is longer than 16 MiB, which is the limit; in a table, look for an unclosed quote"))
}
