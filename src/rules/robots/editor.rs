//! Changes some lines of a file, and leaves every other byte as it is, line ends included.

use std::collections::BTreeMap;

use super::{Robots, mark_length};

/// Lines go by their numbers in the original, whatever is changed around them.
pub(crate) struct Editor<'r> {
    original: &'r Robots,
    keeps_mark: bool,
    /// `None` deletes the line.
    replaced: BTreeMap<u32, Option<Vec<u8>>>,
    /// By the line that they follow.
    inserted: BTreeMap<u32, Vec<Vec<u8>>>,
    appended: Vec<Vec<u8>>,
}

impl<'r> Editor<'r> {
    /// The file must be [within the size limit](Robots::is_too_large), or its end would be lost.
    pub(crate) fn new(original: &'r Robots) -> Self {
        debug_assert!(!original.is_too_large());
        Self { original, keeps_mark: true, replaced: BTreeMap::new(), inserted: BTreeMap::new(), appended: Vec::new() }
    }

    pub(crate) fn drop_byte_order_mark(&mut self) {
        self.keeps_mark = false;
    }

    pub(crate) fn replace(&mut self, line: u32, text: impl Into<Vec<u8>>) {
        self.replaced.insert(line, Some(text.into()));
    }

    pub(crate) fn delete(&mut self, line: u32) {
        self.replaced.insert(line, None);
    }

    pub(crate) fn insert_after(&mut self, line: u32, text: impl Into<Vec<u8>>) {
        self.inserted.entry(line).or_default().push(text.into());
    }

    /// Adds a group at the end, after a blank line. The group before it must have a rule by then, or the two are one.
    pub(crate) fn append_group(&mut self, lines: impl IntoIterator<Item = String>) {
        let last = self.original.lines.last();
        let ends_in_blank = last.is_none_or(|last| last.raw.is_empty() && !self.inserted.contains_key(&last.number));
        if !ends_in_blank || !self.appended.is_empty() {
            self.appended.push(Vec::new());
        }
        self.appended.extend(lines.into_iter().map(String::into_bytes));
    }

    pub(crate) fn finish(self) -> Robots {
        let source = self.original.bytes();
        let (mark, mut rest) = source.split_at(mark_length(source));
        let first_length = self.original.lines.first().map_or(0, |line| line.raw.len());
        let usual_ending = Some(ending_at(&rest[first_length..])).filter(|ending| !ending.is_empty()).unwrap_or(b"\n");
        let mut out = Output { bytes: Vec::new(), is_open: false, usual_ending };
        if self.keeps_mark {
            out.bytes.extend_from_slice(mark);
        }
        for line in &self.original.lines {
            let ending = ending_at(&rest[line.raw.len()..]);
            rest = &rest[line.raw.len() + ending.len()..];
            match self.replaced.get(&line.number) {
                None => out.push(&line.raw, ending),
                Some(Some(text)) => out.push(text, ending),
                Some(None) => {}
            }
            self.inserted.get(&line.number).into_iter().flatten().for_each(|text| out.push(text, usual_ending));
        }
        self.appended.iter().for_each(|text| out.push(text, usual_ending));
        Robots::parse(self.original.name(), &out.bytes)
    }
}

struct Output<'e> {
    bytes: Vec<u8>,
    /// Whether the last line has no ending yet.
    is_open: bool,
    usual_ending: &'e [u8],
}

impl Output<'_> {
    fn push(&mut self, text: &[u8], ending: &[u8]) {
        if self.is_open {
            self.bytes.extend_from_slice(self.usual_ending);
        }
        // An empty line's LF would join the CR before it, and be no line.
        if text.is_empty() && ending == b"\n" && self.bytes.ends_with(b"\r") {
            self.bytes.push(b'\r');
        }
        self.bytes.extend_from_slice(text);
        self.bytes.extend_from_slice(ending);
        self.is_open = ending.is_empty();
    }
}

fn ending_at(rest: &[u8]) -> &[u8] {
    &rest[..if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) }]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_edited_stays_byte_for_byte() {
        let original = Robots::parse("file", b"\xef\xbb\xbf# caf\xe9\r\nUser-agent: *\nDisallow: /a\rDisallow: /b");
        assert_eq!(Editor::new(&original).finish().bytes(), original.bytes());
        let mut editor = Editor::new(&original);
        editor.delete(3);
        editor.insert_after(4, "Disallow: /c");
        assert_eq!(
            editor.finish().bytes(),
            b"\xef\xbb\xbf# caf\xe9\r\nUser-agent: *\nDisallow: /b\r\nDisallow: /c\r\n"
        );
    }
}
