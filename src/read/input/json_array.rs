//! Rewrites JSON so that it has one record a line.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::invalid;
use super::pull::pull;
use crate::base::simd::{Level, Stops, dispatch, u8x64};

const NESTING_LIMIT: usize = 128;
const BUFFER_SIZE: u64 = 64 * 1024;

/// Returns how many brackets enclose a record, in an array, in indented objects, or in an object around an array.
pub(crate) fn record_depth(head: &[u8]) -> Option<usize> {
    static SHAPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let envelope = r#"^\{\s*"(?i:records|data|logs|entries|results|value|items|rows|urls|events)"\s*:\s*\["#;
        [r"^\{[ \t]*[\r\n]", r#"^\[\s*(\{|\]|"([^"\\]|\\.)*"\s*(,|\]\s*($|\[)|$)|"[^"]*$)"#, envelope]
            .map(|source| Regex::new(&format!("(?-u){source}")).expect("a constant pattern"))
    });
    let head = Some(head.trim_ascii_start()).filter(|head| matches!(head.first(), Some(b'{' | b'[')))?;
    SHAPES.iter().rposition(|shape| shape.is_match(head))
}

/// Puts each value that `record_depth` brackets enclose on a line of its own. A bare string becomes `{"url": …}`.
pub(crate) fn one_record_a_line(mut json: impl Read, record_depth: usize) -> impl Read {
    let mut cutter = JsonSplitter { record_depth, in_list: record_depth == 0, ..JsonSplitter::default() };
    let mut text = Vec::new();
    pull(move |out| {
        text.clear();
        json.by_ref().take(BUFFER_SIZE).read_to_end(&mut text)?;
        if text.is_empty() {
            let is_cut = cutter.depth > 0 || cutter.in_string;
            return if is_cut { Err(invalid("the JSON is cut short")) } else { Ok(false) };
        }
        cutter.cut(&mut text, out).map(|()| true)
    })
}

/// Finds records 64 bytes at a time. It looks at single bytes only where a bracket stands outside a string.
#[derive(Default)]
struct JsonSplitter {
    record_depth: usize,
    depth: usize,
    in_string: bool,
    /// Whether the last block ended in a backslash that escapes the next byte.
    is_escaped: bool,
    /// In an envelope, only what stands in an array is a record.
    in_list: bool,
    in_record: bool,
}

impl JsonSplitter {
    /// Appends the records of `text` to `out`. Every text but the last must be whole blocks.
    fn cut(&mut self, text: &mut Vec<u8>, out: &mut Vec<u8>) -> io::Result<()> {
        let length = text.len();
        text.resize(length.next_multiple_of(64), b' ');
        // This is where the open record starts.
        let mut start = 0;
        dispatch!(Level::new(), simd => {
            for offset in (0..length).step_by(64) {
                let block: &mut [u8; 64] = text[offset..].first_chunk_mut().expect("it is whole blocks");
                let backslashes = Stops::at([b'\\']).marks::<_, u8x64<_>>(simd, block);
                let quotes = Stops::at([b'"']).marks::<_, u8x64<_>>(simd, block) & !self.escaped(backslashes);
                let brackets = Stops::at(*b"{}[]").marks::<_, u8x64<_>>(simd, block) & !self.in_strings(quotes);
                *block = block.map(|byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte });
                let mut left = brackets | quotes;
                loop {
                    // Inside a record that is an object, only brackets matter.
                    let wanted = if self.depth > self.record_depth { left & brackets } else { left };
                    if wanted == 0 {
                        break;
                    }
                    let at = offset + wanted.trailing_zeros() as usize;
                    left &= u64::MAX << wanted.trailing_zeros() << 1;
                    self.take_mark(text, at, &mut start, out)?;
                }
            }
            if self.in_record {
                out.extend_from_slice(&text[start..length]);
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn escaped(&mut self, backslashes: u64) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.is_escaped));
        let mut left = backslashes & !escaped;
        while left != 0 {
            let first = left & left.wrapping_neg();
            escaped |= first << 1;
            self.is_escaped = first >> 63 != 0;
            left &= !(first | first << 1);
        }
        escaped
    }

    /// Returns the bytes that have an odd number of quotes up to them.
    #[inline(always)]
    fn in_strings(&mut self, quotes: u64) -> u64 {
        let odd = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift);
        let inside = if self.in_string { !odd } else { odd };
        self.in_string = inside >> 63 != 0;
        inside
    }

    /// Takes in a bracket, or a quote that is not inside a record's brackets.
    #[inline(always)]
    fn take_mark(&mut self, text: &[u8], at: usize, start: &mut usize, out: &mut Vec<u8>) -> io::Result<()> {
        let mark = text[at];
        let outer_depth = if matches!(mark, b'}' | b']') { self.depth.saturating_sub(1) } else { self.depth };
        self.depth = outer_depth + usize::from(matches!(mark, b'{' | b'['));
        if self.depth > NESTING_LIMIT {
            return Err(invalid(format!("the JSON is nested more than {NESTING_LIMIT} deep, which is the limit")));
        }
        if self.depth == self.record_depth && self.depth > outer_depth {
            self.in_list = mark == b'[';
        }
        if !self.in_list || outer_depth != self.record_depth {
            return Ok(());
        }
        if self.in_record {
            out.extend_from_slice(&text[*start..=at]);
            out.extend_from_slice(if mark == b'"' { b"}\n" } else { b"\n" });
            self.in_record = false;
        } else if !matches!(mark, b'}' | b']') {
            out.extend_from_slice(if mark == b'"' { br#"{"url":"# } else { b"" });
            *start = at;
            self.in_record = true;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn each_record_comes_out_as_a_json_parser_reads_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..60 {
            let mut text = || -> String {
                (0..random.usize(..90)).filter_map(|_| random.choice(*b"a\\\\\"{}[],\n").map(char::from)).collect()
            };
            let record = |index: usize| match index % 3 {
                0 => json!(text()),
                1 => json!({"url": text(), "tags": [text(), {"deep": [1]}]}),
                _ => json!({text(): null}),
            };
            let records: Vec<Value> = (0..if round < 2 { 2000 } else { 20 }).map(record).collect();
            let whole = if round % 2 == 0 { json!(records) } else { json!({"data": records, "next": {"page": "2"}}) };
            let whole = if round % 4 < 2 { format!("{whole}") } else { format!("{whole:#}") };

            let depth = record_depth(whole.as_bytes()).unwrap();
            let lines = io::read_to_string(one_record_a_line(whole.as_bytes(), depth)).unwrap();
            let read: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            let as_object = |record: Value| if record.is_string() { json!({"url": record}) } else { record };
            assert_eq!(read, records.into_iter().map(as_object).collect::<Vec<_>>());
        }
    }
}
