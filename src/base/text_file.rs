//! Decodes bytes to text. Nothing is decoded anywhere else.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Error, Result};

/// Catalogues, address lists and test cases are far smaller than this.
const SIZE_LIMIT: u64 = 16 << 20;

/// Decodes by byte order mark, else by `encoding`. Other bytes pass through untouched.
pub(crate) fn decode(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

pub(crate) fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| Error::io(path.display(), cause))
}

/// Reads the whole text of a file that is not traffic.
pub(crate) fn read(name: &str, bytes: impl Read) -> Result<String> {
    let mut text = Vec::new();
    decode(bytes, None).take(SIZE_LIMIT + 1).read_to_end(&mut text).map_err(|cause| Error::io(name, cause))?;
    if text.len() as u64 > SIZE_LIMIT {
        let cause = "it is larger than 16 MiB, which is the limit for anything but logs and exports";
        return Err(Error::input(name, cause));
    }
    String::from_utf8(text).map_err(|_| Error::input(name, "it is not valid UTF-8; save it in that encoding"))
}
