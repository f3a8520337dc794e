//! Pads a path with zeros, so that the matcher reads whole vectors and checks no lengths.
//!
//! With `memchr` and `starts_with` in its place, a replay takes 3% more instructions on the sample's 8 rules, and 60%
//! more on a large shop's file.

use crate::base::simd;
use crate::base::simd::{Simd, Stops, u8x16, u8x64};

/// This many bytes are compared in one step.
pub(super) const BLOCK: usize = 16;
/// These zeros follow a list of literals, so that a whole block can be read at any position.
pub(super) const PADDING: [u8; BLOCK] = [0; BLOCK];
/// This many bytes are searched in one step.
const WINDOW: usize = 64;
/// Past this length, searches go to `memmem`, whose time is linear whatever the text.
const SHORT: usize = 256;

/// A text with zeros after it, so that a whole window can be read at any of its positions. The text holds no zeros.
#[derive(Clone, Debug, Default)]
pub(super) struct PaddedPath {
    bytes: Vec<u8>,
}

/// A [`PaddedPath`] while it is searched.
#[derive(Clone, Copy)]
pub(super) struct Haystack<'a, S> {
    simd: S,
    bytes: &'a [u8],
    length: usize,
}

impl PaddedPath {
    /// Replaces the contents with `text` and `last`.
    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, simd: S, text: &[u8], last: u8) -> Haystack<'_, S> {
        let length = text.len() + 1;
        if self.bytes.len() < length + WINDOW {
            self.bytes.resize(length + WINDOW, 0);
        }
        let bytes = &mut self.bytes[..length + WINDOW];
        bytes[..text.len()].copy_from_slice(text);
        bytes[text.len()] = last;
        bytes[length..].copy_from_slice(&[0; WINDOW]);
        Haystack { simd, bytes, length }
    }
}

impl<'a, S: Simd> Haystack<'a, S> {
    #[inline(always)]
    pub(super) fn text(self) -> &'a [u8] {
        &self.bytes[..self.length]
    }

    /// Returns whether the first `length` bytes of `literal` stand at `at`. Padding must follow them.
    #[inline(always)]
    pub(super) fn has_at(self, at: usize, literal: &[u8], length: usize) -> bool {
        if length > BLOCK {
            return self.bytes[at..].starts_with(&literal[..length]);
        }
        simd::common_start(self.simd, &self.bytes[at..], literal) >= length
    }

    /// Finds the first `length` bytes of `literal` at or after `from`. `length` is not 0, and padding follows.
    #[inline(always)]
    pub(super) fn find(self, literal: &[u8], length: usize, mut from: usize) -> Option<usize> {
        if self.length > SHORT {
            return memchr::memmem::find(&self.text()[from..], &literal[..length]).map(|start| from + start);
        }
        let last = length - 1;
        while from + last < self.length {
            // The places where both the first and the last byte fit.
            let firsts = Stops::at([literal[0]]).marks::<S, u8x64<S>>(self.simd, &self.bytes[from..]);
            let lasts = Stops::at([literal[last]]).marks::<S, u8x64<S>>(self.simd, &self.bytes[from + last..]);
            let mut places = firsts & lasts;
            while places != 0 {
                let start = from + places.trailing_zeros() as usize;
                if self.has_at(start, literal, length) {
                    return Some(start);
                }
                // Clears the lowest bit.
                places &= places - 1;
            }
            from += WINDOW;
        }
        None
    }

    /// Finds the text's byte at `at` in the first block of `bytes`. Returns [`BLOCK`] or more if it is absent.
    #[inline(always)]
    pub(super) fn place_among(self, at: usize, bytes: &[u8]) -> usize {
        Stops::at([self.bytes[at]]).marks::<S, u8x16<S>>(self.simd, bytes).trailing_zeros() as usize
    }
}
