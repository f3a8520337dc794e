//! Turns files into records, one for each request or listed URL.
//!
//! `input` unpacks files into chunks of whole lines. `recognise` works out the layout from a sample, and `format` reads
//! chunks in that layout. `scan` runs those steps on every core.

pub(crate) mod format;
pub(crate) mod input;
pub(crate) mod recognise;
pub(crate) mod scan;
pub(crate) mod warning;
