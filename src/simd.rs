//! Searches of short text, sixteen bytes at a time and inlined.
//!
//! A log line has half a dozen fields of some tens of bytes each. At that length a call into `memchr` costs more than
//! the search, and a loop over single bytes ends in a mispredicted branch.

use wide::{i8x16, u8x16};

/// Sixteen bytes. Each test gives one bit for each byte, the first byte's lowest.
#[derive(Clone, Copy)]
pub(crate) struct Block(i8x16);

impl Block {
    #[inline(always)]
    pub(crate) fn new(bytes: &[u8; 16]) -> Self {
        Self(wide::bytemuck::cast(u8x16::from_array(*bytes)))
    }

    #[inline(always)]
    fn equal(self, byte: u8) -> i8x16 {
        self.0.simd_eq(i8x16::splat(byte as i8))
    }

    #[inline(always)]
    pub(crate) fn any_of<const N: usize>(self, bytes: [u8; N]) -> u32 {
        bytes.iter().fold(i8x16::splat(0), |found, &byte| found | self.equal(byte)).to_bitmask()
    }

    /// Bytes that are not printable ASCII, spaces included, and those among `bytes`.
    #[inline(always)]
    pub(crate) fn unprintable_or<const N: usize>(self, bytes: [u8; N]) -> u32 {
        // As signed numbers, bytes past ASCII are below the space too.
        let unprintable = self.0.simd_lt(i8x16::splat(0x21)) | self.equal(0x7f);
        bytes.iter().fold(unprintable, |found, &byte| found | self.equal(byte)).to_bitmask()
    }
}

/// The first position from `from` on whose byte passes `test`, looking at `BLOCKS` blocks (up to 4) in each step.
/// It gives up, with `None`, where less than a whole step of text is left.
#[inline(always)]
pub(crate) fn find<const BLOCKS: usize>(text: &[u8], mut from: usize, test: impl Fn(Block) -> u32) -> Option<usize> {
    loop {
        let blocks: &[[u8; 16]; BLOCKS] = text.get(from..)?.as_chunks().0.first_chunk()?;
        let found = (0..BLOCKS).fold(0, |found, at| found | u64::from(test(Block::new(&blocks[at]))) << (16 * at));
        if found != 0 {
            return Some(from + found.trailing_zeros() as usize);
        }
        from += 16 * BLOCKS;
    }
}

/// Whether any byte of a text of at least 16 bytes passes `test`.
#[inline(always)]
pub(crate) fn any(text: &[u8], test: impl Fn(Block) -> u32) -> Option<bool> {
    let last = test(Block::new(text.last_chunk()?));
    Some(text.as_chunks().0.iter().fold(last, |found, block| found | test(Block::new(block))) != 0)
}

/// A text of 16 to 48 bytes as three blocks that overlap and cover it. Most paths and hosts have such a length, and
/// work on the blocks has no branch that depends on it.
#[inline(always)]
pub(crate) fn three_blocks(text: &[u8]) -> Option<[u128; 3]> {
    let middle = text.get(text.len().checked_sub(16).filter(|&rest| rest <= 32)? / 2..)?;
    Some([text.first_chunk()?, middle.first_chunk()?, text.last_chunk()?].map(|block| u128::from_le_bytes(*block)))
}

#[inline(always)]
pub(crate) fn equal(a: &[u8], b: &[u8]) -> bool {
    match (three_blocks(a), three_blocks(b)) {
        _ if a.len() != b.len() => false,
        (Some(a), Some(b)) => (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) == 0,
        _ => a == b,
    }
}

/// A text with zeros after it, so that a whole block can be read at any of its positions. The text holds no zeros.
#[derive(Debug, Default)]
pub(crate) struct Padded {
    bytes: Vec<u8>,
    length: usize,
}

impl Padded {
    const PADDING: usize = 32;
    /// Past this length, searches go to `memmem`, whose time is linear whatever the text.
    const SHORT: usize = 256;

    /// Makes it `text` followed by `last`.
    #[inline]
    pub(crate) fn set(&mut self, text: &[u8], last: u8) {
        self.length = text.len() + 1;
        if self.bytes.len() < self.length + Self::PADDING {
            self.bytes.resize(self.length + Self::PADDING, 0);
        }
        let (start, end) = self.bytes[..self.length + Self::PADDING].split_at_mut(text.len());
        start.copy_from_slice(text);
        let mut ending = [0; Self::PADDING + 1];
        ending[0] = last;
        end.copy_from_slice(&ending);
    }

    #[inline]
    pub(crate) fn text(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Whether the first `length` bytes of `literal` stand at `at`.
    #[inline(always)]
    pub(crate) fn has_at(&self, at: usize, literal: &[u8], length: usize) -> bool {
        match (self.bytes[at..].first_chunk(), literal.first_chunk()) {
            (Some(own), Some(other)) if length <= 16 => {
                Block::new(own).0.simd_eq(Block::new(other).0).to_bitmask().trailing_ones() as usize >= length
            }
            _ => self.text()[at..].starts_with(&literal[..length]),
        }
    }

    /// The first occurrence of a literal, which is not empty, from `from` on.
    #[inline(always)]
    pub(crate) fn find(&self, literal: &[u8], mut from: usize) -> Option<usize> {
        if self.length > Self::SHORT {
            return memchr::memmem::find(&self.text()[from..], literal).map(|start| from + start);
        }
        let last = literal.len() - 1;
        while from + last < self.length {
            // The places where both the first and the last byte fit.
            let marks = |at: usize, byte: u8| {
                let blocks: &[[u8; 16]; 2] = self.bytes[at..].as_chunks().0.first_chunk()?;
                Some(Block::new(&blocks[0]).any_of([byte]) | Block::new(&blocks[1]).any_of([byte]) << 16)
            };
            let mut places = marks(from, literal[0])? & marks(from + last, literal[last])?;
            while places != 0 {
                let start = from + places.trailing_zeros() as usize;
                if last < 2 || self.bytes[start..].starts_with(literal) {
                    return Some(start);
                }
                places &= places - 1;
            }
            from += 32;
        }
        None
    }
}
