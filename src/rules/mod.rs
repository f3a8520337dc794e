//! A robots.txt by itself, with no traffic.
//!
//! `robots` parses and edits a file, `matcher` finds the rule that decides a URL, and `diff` proves how two files differ
//! in meaning. `expect` reads the URLs and verdicts that a file is tested against.

pub(crate) mod diff;
pub(crate) mod expect;
pub(crate) mod matcher;
pub(crate) mod robots;
