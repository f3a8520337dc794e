//! A line of JSON to its fields.

use jiter::{Jiter, JiterError, Peek};

use super::Layout;
use super::keys::{Keys, ROOT};
use super::outline::Outline;
use super::values::{Value, Values};
use crate::format::escape::hex_pair;
use crate::format::field::{Field, Fields, Meaning};
use crate::format::hints::Hints;
use crate::format::record::Skip;

/// Fields are looked for this many objects deep.
const DEPTH_LIMIT: usize = 6;
/// Strangers choose header names, so the keys that are remembered are bounded.
const KEY_LIMIT: usize = 4096;
/// Outlines are given up once this many more lines have left one than have followed one.
const PATIENCE: usize = 16;

pub(in crate::format) struct Reader<'h> {
    layout: Layout,
    hints: &'h Hints,
    keys: Keys,
    values: Values,
    /// That of the last line that was parsed.
    outline: Outline,
    patience: usize,
    repaired: Vec<u8>,
}

impl<'h> Reader<'h> {
    pub(in crate::format) fn new(layout: Layout, hints: &'h Hints) -> Self {
        let (keys, values, outline, repaired) = Default::default();
        Self { layout, hints, keys, values, outline, patience: PATIENCE, repaired }
    }

    /// The path of every key in some lines, in the order in which they first appear.
    pub(super) fn keys_of(mut self, lines: &[&[u8]]) -> Vec<String> {
        for line in lines.iter().filter(|line| line.starts_with(b"{")) {
            let _ = self.read(line, &mut Fields::default());
        }
        self.keys.known.into_iter().map(|key| key.path).collect()
    }

    #[inline]
    pub(in crate::format) fn parse<'a>(&'a mut self, line: &'a [u8], fields: &mut Fields<'a>) -> Result<(), Skip> {
        if self.keys.known.len() > KEY_LIMIT {
            self.keys = Keys::default();
        }
        let has_other_lines = self.layout.vendor.is_some_and(|vendor| vendor.shared_stream);
        self.read(line, fields)?;
        let has_target = Field::TARGETS.iter().any(|&field| !fields[field].is_empty());
        // Caddy's error log repeats the requests of its access log.
        let logger = fields[Field::Logger];
        match has_target && (logger.is_empty() || logger.starts_with(b"http.log.access")) {
            true => Ok(()),
            false if has_other_lines => Err(Skip::NoRequest),
            false => Err(Skip::Malformed("it has no key with a URL")),
        }
    }

    fn read<'a>(&'a mut self, line: &'a [u8], fields: &mut Fields<'a>) -> Result<(), Skip> {
        let mut line = line.strip_suffix(b",").unwrap_or(line);
        self.values.clear();
        if self.patience > 0 && self.outline.follow(line, &mut self.values).is_some() {
            self.patience += 1;
        } else if self.read_strictly(line).is_err() {
            let mut repaired = std::mem::take(&mut self.repaired);
            repair(line, &mut repaired);
            self.read_strictly(&repaired).map_err(|_| Skip::Malformed("it is not a whole JSON object"))?;
            self.repaired = repaired;
            line = &self.repaired;
        }
        self.values.fill(line, fields);
        Ok(())
    }

    /// Parses a line, and makes it the outline.
    fn read_strictly(&mut self, line: &[u8]) -> Result<(), JiterError> {
        self.values.clear();
        self.outline.slots.clear();
        self.patience = self.patience.saturating_sub(1);
        let mut json = Jiter::new(line).with_allow_inf_nan();
        let result = self.object(line, &mut json, ROOT, 1).and_then(|()| json.finish());
        match result.is_ok() && self.patience > 0 {
            true => line.clone_into(&mut self.outline.line),
            false => self.outline.slots.clear(),
        }
        result
    }

    fn object(&mut self, line: &[u8], json: &mut Jiter, parent: usize, depth: usize) -> Result<(), JiterError> {
        let mut name = json.next_object_bytes()?;
        while let Some(text) = name {
            let key = self.keys.find(parent, text, |path| self.layout.meaning(path, self.hints));
            match (json.peek()?, self.keys.known[key].meaning) {
                (Peek::Object, _) if depth < DEPTH_LIMIT => self.object(line, json, key, depth + 1)?,
                // Of a header with several values, the first counts.
                (Peek::Array, mut meaning @ Some(_)) => {
                    let mut item = json.known_array()?;
                    while let Some(kind) = item {
                        self.value(line, json, kind, meaning.take())?;
                        item = json.array_step()?;
                    }
                }
                (kind, meaning) => self.value(line, json, kind, meaning)?,
            }
            name = json.next_key_bytes()?;
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, line: &[u8], json: &mut Jiter, kind: Peek, meaning: Option<Meaning>) -> Result<(), JiterError> {
        let start = json.current_index();
        match (kind, meaning) {
            (_, Some(meaning)) => self.values.offer(line, meaning, Value::read(json, kind)?),
            (Peek::String, None) => drop(json.known_bytes()?),
            (_, None) => json.known_skip(kind)?,
        }
        self.outline.slots.push((start..json.current_index(), meaning));
        Ok(())
    }
}

/// Turns the `\xHH` that nginx writes without `escape=json`, which is not JSON, into what is.
fn repair(mut line: &[u8], out: &mut Vec<u8>) {
    out.clear();
    while let Some(at) = memchr::memchr(b'\\', line) {
        out.extend_from_slice(&line[..at]);
        let used = match &line[at..] {
            [_, b'x', digits @ ..] if hex_pair(digits, out).is_some() => {
                if out.pop_if(|byte| byte.is_ascii()).is_some() {
                    out.extend(b"\\u00".iter().chain(&digits[..2]));
                }
                4
            }
            escape => {
                out.extend(escape.iter().take(2));
                escape.len().min(2)
            }
        };
        line = &line[at + used..];
    }
    out.extend_from_slice(line);
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 3] = [
        r#"{"host":"shop.example","url":"/c?a=1\u0026b=2","path":"/c","status":200,"bytes":0,"ts":1.7e9,"id":null}"#,
        r#"{"request": {"uri": "/größe", "headers": {"User-Agent": ["Bot", "2"], "Accept": ["*/*"]}}, "size": 512}"#,
        r#"{"agent":"-","ua":"Bot \"1\"","url":"/","request_time":0.25,"tags":[1,{"url":"/not"}],"referer":[]}"#,
    ];

    #[test]
    fn following_an_outline_gives_what_parsing_gives() {
        let (mut random, hints, mut followed) = (fastrand::Rng::with_seed(1), Hints::default(), 0);
        let [mut quick, mut strict] = [(); 2].map(|()| Reader::new(Layout::default(), &hints));
        let result = |reader: &mut Reader, line: &[u8], patience| {
            let mut fields = Fields::default();
            reader.patience = patience;
            reader.parse(line, &mut fields).map(|()| format!("{fields:?}"))
        };
        let pieces = ["", "\"", "\\", "0", "7", "-", ".5", "e", " ", ",", "\t", "é", "{", "[", "]", "\\x22", "null"];
        let values = ["{\"url\":\"/in\"}", "[\"/first\"]", "\"\"", "\"-\"", "true", "-1", "01", "NaN", " 3"];
        for round in 0..15_000 {
            let mut line = LINES[round % 3].as_bytes().to_vec();
            result(&mut quick, &line, PATIENCE).expect("the undamaged line is valid");
            let at = random.usize(..line.len());
            let (place, text) = match random.choice(&quick.outline.slots).filter(|_| round % 2 == 0) {
                Some((slot, _)) => (slot.clone(), random.choice(values)),
                None => (at..at + random.usize(..2), random.choice(pieces)),
            };
            line.splice(place, text.unwrap_or_default().bytes());
            assert_eq!(result(&mut quick, &line, PATIENCE), result(&mut strict, &line, 0), "{}", line.escape_ascii());
            followed += usize::from(quick.patience > PATIENCE);
        }
        assert!(followed > 3000, "{followed}");
    }
}
