//! A file's bytes as the text of a browser's editor, and back.
//!
//! An editor holds only Unicode, with LF for every line end. A byte that is not UTF-8 must survive it all the same, as
//! crawlers match that byte. So it becomes a private character, and turns back into that byte.

use crate::lint;
use crate::rules::robots::Robots;

/// This plus a byte from 0x80 on is in the last private plane of Unicode.
const STAND_INS: u32 = 0x10_FE00;

/// A byte order mark is dropped, as one could not see it and might type before it.
pub fn text_of(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(STAND_INS + u32::from(byte))));
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Lines end in CRLF if any does in the `original`.
pub fn bytes_of(text: &str, original: &[u8]) -> Vec<u8> {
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

/// The cause and the next step, if a file is a web page, UTF-16 or the like, which no editor of text should be given.
pub fn why_not_text(file: &Robots) -> Option<String> {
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
