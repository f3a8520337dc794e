//! Small tools that every other layer uses. Nothing here knows about robots.txt, crawlers or logs.

pub(crate) mod bounded;
pub(crate) mod built_in;
pub(crate) mod cancel;
pub(crate) mod day;
pub(crate) mod error;
pub(crate) mod gzip;
pub(crate) mod id;
pub(crate) mod line_diff;
pub(crate) mod ordered;
pub(crate) mod parallel;
pub(crate) mod setting;
pub(crate) mod simd;
pub(crate) mod sort;
pub(crate) mod sorted;
pub(crate) mod spill;
pub(crate) mod stable_hash;
pub(crate) mod text_file;
pub(crate) mod unit;
pub(crate) mod wording;
