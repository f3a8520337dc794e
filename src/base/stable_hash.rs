//! The hash that decides which URLs are in a sample, and whatever else a result depends on.
//!
//! It is the same on every processor and in WebAssembly, so that each of them gives the same report. The hash of our
//! tables, foldhash, is not: it multiplies in another way where there is no product of 128 bits.

use rapidhash::v3::{RapidSecrets, rapidhash_v3_nano_inline};

#[inline(always)]
pub(crate) fn of(text: &[u8]) -> u64 {
    continued(0, text)
}

/// Returns the hash of a text together with whatever `hash` stands for.
#[inline(always)]
pub(crate) fn continued(hash: u64, text: &[u8]) -> u64 {
    // This variant is made for short texts. The two switches ask for well-mixed bits, and for no defence against chosen input.
    rapidhash_v3_nano_inline::<true, false>(text, &RapidSecrets::seed_cpp(hash))
}
