//! Which files the page's editor takes, and how its text turns back into a file.
//!
//! An editor holds only Unicode, with LF for every line end. A byte that is not UTF-8 must survive it all the same, as
//! crawlers match that byte. So [`text_of`] gives it a private character, which [`bytes_of`] turns back into that byte.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::wording::printable;
use crate::lint;
use crate::render::workbench::{STAND_INS, text_of};
use crate::rules::robots::Robots;

/// The most bytes that a draft may have. It is four times what crawlers read, so that a file can be cut down to size.
pub const DRAFT_LIMIT: usize = 2 << 20;

/// What the file that a draft is saved to holds at one moment.
#[derive(Serialize)]
pub struct DiskFile {
    name: String,
    /// The text, if the file exists and the editor can take it.
    pub(super) text: Option<String>,
    /// Why the editor cannot take it.
    refusal: Option<String>,
    pub(super) version: String,
}

impl DiskFile {
    /// `content` is `None` if the file does not exist. A file that cannot be read gets a version that no draft has.
    pub fn new(name: &str, content: Result<Option<Robots>>) -> Self {
        let version = content.as_ref().map(|content| version_of(content.as_ref())).unwrap_or_default();
        let text = content.and_then(|content| content.as_ref().map(editable).transpose());
        let refusal = text.as_ref().err().map(|cause| printable(&cause.to_string()));
        Self { name: printable(name), text: text.unwrap_or_default(), refusal, version }
    }
}

/// Returns a text that changes whenever a file's content does. `None` is a file that does not exist.
pub fn version_of(content: Option<&Robots>) -> String {
    let mut hasher = DefaultHasher::new();
    content.map(Robots::bytes).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Returns a file's text, unless it is too large or is no text.
pub(super) fn editable(file: &Robots) -> Result<String> {
    match why_not_text(file) {
        Some(why) => Err(Error::input(file.name(), why)),
        None => Ok(text_of(within_limit(file.clone())?.bytes())),
    }
}

pub(super) fn within_limit(draft: Robots) -> Result<Robots> {
    if draft.bytes().len() > DRAFT_LIMIT {
        return Err(Error::input(draft.name(), "the editor takes 2 MiB, and crawlers read 500 KiB; shorten it"));
    }
    Ok(draft)
}

/// Returns the bytes for the editor's text. Lines end in CRLF if any does in the `original`.
pub(super) fn bytes_of(text: &str, original: &[u8]) -> Vec<u8> {
    let has_crlf = memchr::memmem::find(original, b"\r\n").is_some();
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match u32::from(letter).checked_sub(STAND_INS) {
            Some(byte @ 0x80..=0xff) => bytes.push(byte as u8),
            _ if letter == '\n' && has_crlf => bytes.extend(b"\r\n"),
            _ => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// Returns the cause and the next step, if a file is a web page, UTF-16 or the like, which no editor of text should be given.
pub(super) fn why_not_text(file: &Robots) -> Option<String> {
    lint::check_compared(file).and_then(|_| lint::why_not_editable(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_line_ends_and_bytes_that_are_not_utf_8() {
        let original = b"\xef\xbb\xbfDisallow: /caf\xe9\r\nDisallow: /caf\xe8 # th\xc3\xa9\r\n";
        let edited = text_of(original).replace("Disallow", "Allow") + "#\n";
        assert_eq!(bytes_of(&edited, original), b"Allow: /caf\xe9\r\nAllow: /caf\xe8 # th\xc3\xa9\r\n#\r\n");
    }
}
