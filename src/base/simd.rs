//! Searches of short text, many bytes at a time and inlined.
//!
//! A log line has half a dozen fields of some tens of bytes each. At that length a call into `memchr` costs
//! more than the work, and a loop over single bytes ends in a mispredicted branch.
//!
//! What takes a [`Simd`] token runs on the widest instructions that the processor has, and must be inlined into the
//! `dispatch!` that gave the token. The rest takes on the instructions of its caller.

use std::num::NonZero;
use std::ops::RangeInclusive;

pub(crate) use fearless_simd::{Level, Simd, dispatch, u8x16, u8x32, u8x64};
use fearless_simd::{Select, SimdBase, SimdInt, SimdMask};

pub(crate) trait ByteVector<S: Simd>: SimdInt<S, Element = u8> {}

impl<S: Simd, V: SimdInt<S, Element = u8>> ByteVector<S> for V {}

#[derive(Clone, Copy)]
pub(crate) struct Stops<const N: usize> {
    /// If this is set, a search also stops at every byte outside `below..='~'`.
    below: Option<u8>,
    bytes: [u8; N],
}

impl<const N: usize> Stops<N> {
    #[inline(always)]
    pub(crate) const fn at(bytes: [u8; N]) -> Self {
        Self { below: None, bytes }
    }

    #[inline(always)]
    pub(crate) const fn or_below(self, first: u8) -> Self {
        Self { below: Some(first), ..self }
    }

    /// Returns one bit for each stop in the first vector of `text`. The first byte has the lowest bit.
    #[inline(always)]
    pub(crate) fn marks<S: Simd, V: ByteVector<S>>(self, simd: S, text: &[u8]) -> u64 {
        let text = V::from_slice(simd, &text[..V::LEN]);
        let mut found = match self.below {
            Some(first) => (text - first).simd_gt(b'~' - first),
            None => V::Mask::splat(simd, false),
        };
        for byte in self.bytes {
            found |= text.simd_eq(byte);
        }
        found.to_bitmask()
    }

    /// Marks the stops in a block, with the instructions that every processor has.
    #[inline(always)]
    pub(crate) fn in_block(self, block: &[u8; 16]) -> u32 {
        // `dispatch!` makes a function for its body, which the compiler does not always inline.
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = Level::baseline().as_sse2() {
            return self.marks::<_, u8x16<_>>(simd, block) as u32;
        }
        dispatch!(Level::baseline(), simd => self.marks::<_, u8x16<_>>(simd, block)) as u32
    }

    #[inline(always)]
    pub(crate) fn first_in(self, text: &[u8]) -> Option<usize> {
        let Some(last) = text.last_chunk() else {
            let Some(block) = both_ends(text) else { return text.iter().position(|&byte| self.is_stop(byte)) };
            let found = NonZero::new(self.in_block(&block))?.trailing_zeros() as usize;
            return Some(if found < 8 { found } else { found + text.len() - 16 });
        };
        let mut start = 0;
        while let Some(block) = text[start..].first_chunk() {
            if let Some(found) = NonZero::new(self.in_block(block)) {
                return Some(start + found.trailing_zeros() as usize);
            }
            start += 16;
        }
        NonZero::new(self.in_block(last)).map(|found| text.len() - 16 + found.trailing_zeros() as usize)
    }

    /// Returns the parts of a text between its stops, as [`slice::split`] does.
    #[inline(always)]
    pub(crate) fn split(self, text: &[u8]) -> impl Iterator<Item = &[u8]> {
        Split { stops: self, rest: Some(text) }
    }

    /// Appends the text before the first stop to `out`, and returns the rest. Whole blocks are copied, and the excess cut
    /// off, which saves 3% of the instructions of a replay of Docker's JSON.
    #[inline(always)]
    pub(crate) fn copy_up_to<'t, S: Simd>(self, simd: S, mut text: &'t [u8], out: &mut Vec<u8>) -> Option<&'t [u8]> {
        while let Some((block, rest)) = text.split_first_chunk::<64>() {
            let length = out.len();
            out.extend_from_slice(block);
            if let Some(found) = NonZero::new(self.marks::<S, u8x64<S>>(simd, block)) {
                out.truncate(length + found.trailing_zeros() as usize);
                return Some(&text[found.trailing_zeros() as usize..]);
            }
            text = rest;
        }
        let (before, rest) = text.split_at(self.first_in(text)?);
        out.extend_from_slice(before);
        Some(rest)
    }

    #[expect(clippy::manual_contains, reason = "`contains` calls memchr, which is slower for so few bytes")]
    #[inline(always)]
    fn is_stop(self, byte: u8) -> bool {
        self.below.is_some_and(|first| !(first..=b'~').contains(&byte)) || self.bytes.iter().any(|&stop| stop == byte)
    }

    /// Returns whether the text has a stop.
    #[inline(always)]
    pub(crate) fn any_in(self, text: &[u8]) -> bool {
        self.first_in(text).is_some()
    }
}

struct Split<'t, const N: usize> {
    stops: Stops<N>,
    rest: Option<&'t [u8]>,
}

impl<'t, const N: usize> Iterator for Split<'t, N> {
    type Item = &'t [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'t [u8]> {
        let text = self.rest?;
        let end = self.stops.first_in(text);
        self.rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    }
}

/// Returns the first eight and the last eight bytes of a text that has so many. With a loop over the bytes of such short
/// texts, a replay takes 1% more instructions.
#[inline(always)]
fn both_ends(text: &[u8]) -> Option<[u8; 16]> {
    let [first, last] = [text.first_chunk()?, text.last_chunk()?].map(|end| u128::from(u64::from_le_bytes(*end)));
    Some((last << 64 | first).to_le_bytes())
}

/// Returns the position of the first stop in `BLOCKS` blocks of 64 bytes, or else their length. It has no branch, as the
/// lengths of values vary at random.
#[inline(always)]
pub(crate) fn first_in_blocks<S: Simd, const BLOCKS: usize, const N: usize>(
    simd: S,
    text: &[u8],
    stops: Stops<N>,
) -> usize {
    let mut length = 0;
    for block in text[..64 * BLOCKS].as_chunks::<64>().0.iter().rev() {
        let found = stops.marks::<S, u8x64<S>>(simd, block);
        length = std::hint::select_unpredictable(found == 0, length + 64, found.trailing_zeros() as usize);
    }
    length
}

/// Returns the position of the first byte outside `range` in one vector of text, or else the vector's length.
#[inline(always)]
pub(crate) fn first_outside<S: Simd, V: ByteVector<S>>(simd: S, text: &[u8], range: RangeInclusive<u8>) -> usize {
    let excess = V::from_slice(simd, &text[..V::LEN]) - *range.start();
    excess.simd_le(range.end() - range.start()).to_bitmask().trailing_ones() as usize
}

/// Marks the bytes of a block that are within `range`, with the instructions that every processor has.
#[inline(always)]
pub(crate) fn within(block: &[u8; 16], range: RangeInclusive<u8>) -> u32 {
    dispatch!(Level::baseline(), simd => {
        (u8x16::from_slice(simd, block) - *range.start()).simd_le(range.end() - range.start()).to_bitmask() as u32
    })
}

/// Returns whether each byte of one vector of text lies in `least[i]..=least[i] + slack[i]`.
#[inline(always)]
pub(crate) fn fits<S: Simd, V: ByteVector<S>>(simd: S, text: &[u8], least: &[u8], slack: &[u8]) -> bool {
    let excess = V::from_slice(simd, &text[..V::LEN]) - V::from_slice(simd, least);
    excess.simd_le(V::from_slice(simd, slack)).all_true()
}

/// Returns the length of the common prefix of two texts, up to 16.
#[inline(always)]
pub(crate) fn common_start<S: Simd>(simd: S, a: &[u8], b: &[u8]) -> usize {
    let same = u8x16::from_slice(simd, &a[..16]).simd_eq(u8x16::from_slice(simd, &b[..16]));
    same.to_bitmask().trailing_ones() as usize
}

/// Counts the line ends, in little more than a third of the instructions that `memchr` takes. Each of a window's 64
/// positions has a counter of one byte in a vector. The counters are summed before one can overflow.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    dispatch!(Level::new(), simd => {
        let (windows, rest) = text.as_chunks::<64>();
        let mut count = 0;
        for run in windows.chunks(u8::MAX.into()) {
            let zeros = u8x64::splat(simd, 0);
            let mut counters = zeros;
            for window in run {
                counters += u8x64::from_slice(simd, window).simd_eq(b'\n').select(zeros + 1, zeros);
            }
            count += counters.as_slice().iter().copied().map(u64::from).sum::<u64>();
        }
        count + rest.iter().filter(|&&byte| byte == b'\n').count() as u64
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_are_counted_however_dense_they_are() {
        let mut random = fastrand::Rng::with_seed(1);
        for one_in in [1, 2, 200].repeat(10) {
            let text: Vec<u8> = (0..random.usize(..40_000)).map(|_| b'\n' + random.u8(..one_in)).collect();
            assert_eq!(count_lines(&text), text.iter().filter(|&&byte| byte == b'\n').count() as u64);
        }
    }

    #[test]
    fn searches_find_one_odd_byte_at_any_place_of_any_length() {
        let stops = Stops::at([b'?']);
        for length in 0..300 {
            let plain = vec![b'a'; length];
            assert!(stops.first_in(&plain).is_none() && !stops.any_in(&plain));
            for at in 0..length {
                let mut odd = plain.clone();
                odd[at] = b'?';
                assert!(stops.any_in(&odd) && stops.split(&odd).eq(odd.split(|&byte| byte == b'?')));
                odd[length - 1] = b'?';
                assert_eq!(stops.first_in(&odd), Some(at));
                let mut before = Vec::new();
                let rest = dispatch!(Level::new(), simd => stops.copy_up_to(simd, &odd, &mut before));
                assert_eq!((&before[..], rest.unwrap()), odd.split_at(at));
            }
        }
    }
}
