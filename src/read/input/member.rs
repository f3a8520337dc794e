//! The streams that come out of a file once all its layers are open.

use std::io::{self, Read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    /// The stream is a file of its own, perhaps compressed.
    Alone,
    Archive,
    /// A sheet of a workbook, turned into UTF-8 CSV.
    Sheet,
}

/// One stream that is not packed any further.
pub(crate) struct Member<'a> {
    pub name: &'a str,
    pub packing: Packing,
    pub bytes: &'a mut dyn Read,
}

pub(super) type OnMember<'a> = dyn FnMut(Member) -> io::Result<()> + 'a;
