//! Puts the failures of decoders into words. A known limit of a decoder is not called damage.

use std::io::{self, Read};

use zip::CompressionMethod;
use zip::result::ZipError;

use super::invalid;

const COPY_AGAIN: &str = "fetch or copy the file again";

pub(super) struct NamedDecoder<R>(pub &'static str, pub R);

impl<R: Read> Read for NamedDecoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.1.read(out).map_err(|cause| word(self.0, cause))
    }
}

/// A failure that outer layers pass on as it is.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WordedError(String);

fn word(format: &str, cause: io::Error) -> io::Error {
    let is_worded = cause.get_ref().is_some_and(|inner| inner.is::<WordedError>());
    let is_of_the_storage = cause.raw_os_error().is_some()
        || matches!(cause.kind(), io::ErrorKind::Interrupted | io::ErrorKind::StaleNetworkFileHandle);
    if is_worded || is_of_the_storage {
        return cause;
    }
    // zstd gives its failures no kind.
    let text = cause.to_string();
    let words = if cause.kind() == io::ErrorKind::OutOfMemory || text.contains("memory") {
        format!("the {format} needs more memory to unpack than the limit; unpack it first")
    } else if text.contains("Dictionary mismatch") {
        format!("the {format} was packed with a dictionary; unpack it first")
    } else if cause.kind() == io::ErrorKind::UnexpectedEof {
        format!("the {format} is cut short; {COPY_AGAIN}")
    } else {
        format!("the {format} is corrupt ({text}); {COPY_AGAIN}")
    };
    io::Error::other(WordedError(words))
}

pub(super) fn of_zip(cause: ZipError) -> io::Error {
    invalid(match cause {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => "the zip has a password; unpack it first".into(),
        ZipError::UnsupportedArchive(what) => format!("robolog cannot read this kind of zip ({what}); unpack it first"),
        _ => format!("the zip cannot be read, and may be cut short: {cause}"),
    })
}

pub(super) fn check_method(method: CompressionMethod) -> io::Result<()> {
    let name = match method {
        _ if zip::SUPPORTED_COMPRESSION_METHODS.contains(&method) => return Ok(()),
        CompressionMethod::LZMA => "LZMA",
        CompressionMethod::XZ => "xz",
        CompressionMethod::PPMD => "PPMd",
        CompressionMethod::ZSTD => "zstd",
        _ => "a rare method",
    };
    Err(invalid(format!("the zip is packed with {name}, which robolog does not read in a zip; unpack it first")))
}
