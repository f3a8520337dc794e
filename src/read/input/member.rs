//! The streams that come out of a file once all its layers are open.

use std::io::{self, Read};

/// How a stream came to be in the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum HowFound {
    /// The user named it, so it is an error if it cannot be read.
    #[default]
    ByName,
    InFolder,
    InArchive,
    /// The stream is a sheet, turned into UTF-8 CSV. Most sheets of an export are not about URLs.
    InWorkbook,
}

/// One stream that is not packed any further.
pub(crate) struct Member<'a> {
    pub name: &'a str,
    pub found: HowFound,
    pub bytes: &'a mut dyn Read,
}

pub(super) type OnMember<'a> = dyn FnMut(Member) -> io::Result<()> + 'a;
