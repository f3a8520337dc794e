//! One reader for every JSON log. Formats differ only in what their keys mean.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiter::{Jiter, JiterError, Peek};

use super::escape::{Escape, hex_pair};
use super::field::{self, ByField, Field, Fields, Meaning};
use super::hints::Hints;
use super::record::{Dialect, Skip};
use super::vendor::{VENDORS, Vendor};

/// Fields are looked for this many objects deep.
const DEPTH_LIMIT: usize = 6;
/// Strangers choose header names, so the keys that are remembered are bounded.
const KEY_LIMIT: usize = 4096;
/// Objects whose keys describe the request itself, and not an upstream or a container.
const ABOUT_THE_REQUEST: &str = "request req http httprequest headers requestheaders response res client fields data \
    attributes properties jsonpayload source nginx access log message";

/// What the keys of one file mean.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    /// With no vendor, keys go by their usual names.
    pub vendor: Option<&'static Vendor>,
}

impl Layout {
    /// The layout of some lines, the keys that they hold, and the dialect of their values.
    pub(super) fn recognise(lines: &[&[u8]], hints: &Hints) -> (Self, Vec<String>, Dialect) {
        let mut reader = Reader::new(Self::default(), hints);
        for line in lines.iter().filter(|line| line.starts_with(b"{")) {
            let _ = reader.read(line);
        }
        let keys: Vec<String> = reader.keys.known.into_iter().map(|key| key.path).collect();
        let has = |key: &(&str, Field)| keys.iter().any(|known| known == key.0);
        // One key alone may be anyone's, so a vendor's format must show a fair part of its others too.
        let fits = |vendor: &&Vendor| has(&vendor.keys[0]) && vendor.keys.iter().filter(|key| has(key)).count() >= 3;
        let vendor = VENDORS.iter().find(fits);
        let bare_path = vendor.is_some_and(|vendor| vendor.keys[0].1 == Field::Path);
        let dialect = Dialect { bare_path, ..Dialect::of_names(&keys) };
        (Self { vendor }, keys, dialect)
    }

    pub(super) fn meaning(&self, path: &str, hints: &Hints) -> Option<Meaning> {
        let usual = match self.vendor {
            Some(vendor) => vendor.keys.iter().zip(1..).find(|(key, _)| key.0 == path).map(|(key, rank)| (key.1, rank)),
            None => field::usual_meaning(path).or_else(|| {
                let (parents, name) = path.rsplit_once('.')?;
                let fits = |parent| ABOUT_THE_REQUEST.split(' ').any(|known| known == field::normal(parent));
                field::usual_meaning(name)
                    .filter(|_| parents.split('.').all(fits))
                    .map(|(field, rank)| (field, rank + 100))
            }),
        };
        hints.meaning(path, usual)
    }
}

/// A key at its place among the objects of a line.
struct Key {
    parent: usize,
    name: Vec<u8>,
    path: String,
    meaning: Option<Meaning>,
    /// The key that came after this one last time. Lines repeat their order, so it is tried first.
    successor: usize,
}

/// The keys met so far, so that each is interpreted once.
#[derive(Default)]
struct Keys {
    known: Vec<Key>,
    index: HashTable<usize>,
    hasher: RandomState,
    previous: usize,
}

const ROOT: usize = usize::MAX;

impl Keys {
    #[inline]
    fn find(&mut self, parent: usize, name: &[u8], meaning: impl Fn(&str) -> Option<Meaning>) -> usize {
        let is_it = |key: &Key| key.parent == parent && key.name == name;
        let guess = self.known.get(self.previous).map(|key| key.successor).filter(|&next| is_it(&self.known[next]));
        let found = guess.unwrap_or_else(|| {
            let hash = self.hasher.hash_one((parent, name));
            self.index.find(hash, |&at| is_it(&self.known[at])).copied().unwrap_or_else(|| {
                let own = crate::url::text(name);
                let path = self.known.get(parent).map_or(own.clone(), |parent| format!("{}.{own}", parent.path));
                self.known.push(Key { parent, name: name.into(), meaning: meaning(&path), path, successor: 0 });
                let rehash =
                    |&at: &usize| self.hasher.hash_one((self.known[at].parent, self.known[at].name.as_slice()));
                *self.index.insert_unique(hash, self.known.len() - 1, rehash).get()
            })
        });
        self.known[self.previous].successor = found;
        self.previous = found;
        found
    }
}

pub(super) struct Reader<'h> {
    layout: Layout,
    hints: &'h Hints,
    keys: Keys,
    values: ByField<Vec<u8>>,
    /// For each field that the line has given, the rank of the key that gave it.
    ranks: ByField<Option<usize>>,
    unescaped: Vec<u8>,
    repaired: Vec<u8>,
}

impl<'h> Reader<'h> {
    pub(super) fn new(layout: Layout, hints: &'h Hints) -> Self {
        let (values, ranks) = Default::default();
        Self { layout, hints, keys: Keys::default(), values, ranks, unescaped: Vec::new(), repaired: Vec::new() }
    }

    pub(super) fn parse<'a>(&'a mut self, line: &[u8], fields: &mut Fields<'a>) -> Result<(), Skip> {
        if self.keys.known.len() > KEY_LIMIT {
            self.keys = Keys::default();
        }
        self.read(line)?;
        for (at, value) in self.values.0.iter().enumerate().filter(|(at, _)| self.ranks.0[*at].is_some()) {
            fields.0[at] = if value.is_empty() { b"-" } else { value };
        }
        let has_target = Field::TARGETS.iter().any(|&field| self.ranks[field].is_some());
        // Caddy's error log repeats the requests of its access log.
        let logger = fields[Field::Logger];
        let is_access_log = logger.is_empty() || logger.starts_with(b"http.log.access");
        match self.layout.vendor.is_some_and(|vendor| vendor.shared_stream) {
            _ if has_target && is_access_log => Ok(()),
            true => Err(Skip::NoRequest),
            false => Err(Skip::Malformed("it has no key with a URL")),
        }
    }

    fn read(&mut self, line: &[u8]) -> Result<(), Skip> {
        let line = line.strip_suffix(b",").unwrap_or(line);
        self.read_strictly(line).or_else(|_| {
            let mut repaired = std::mem::take(&mut self.repaired);
            repair(line, &mut repaired);
            let result = self.read_strictly(&repaired);
            self.repaired = repaired;
            result.map_err(|_| Skip::Malformed("it is not a whole JSON object"))
        })
    }

    fn read_strictly(&mut self, line: &[u8]) -> Result<(), JiterError> {
        self.ranks = ByField::default();
        let mut json = Jiter::new(line).with_allow_inf_nan();
        self.object(&mut json, ROOT, 1).and_then(|()| json.finish())
    }

    fn object(&mut self, json: &mut Jiter, parent: usize, depth: usize) -> Result<(), JiterError> {
        let mut name = json.next_object_bytes()?;
        while let Some(text) = name {
            let key = self.keys.find(parent, text, |path| self.layout.meaning(path, self.hints));
            match (json.peek()?, self.keys.known[key].meaning) {
                (Peek::Object, _) if depth < DEPTH_LIMIT => self.object(json, key, depth + 1)?,
                (Peek::Array, Some(meaning)) => {
                    if let Some(first) = json.known_array()? {
                        self.value(json, first, meaning)?;
                        while let Some(next) = json.array_step()? {
                            json.known_skip(next)?;
                        }
                    }
                }
                (kind, Some(meaning)) => self.value(json, kind, meaning)?,
                (Peek::String, None) => drop(json.known_bytes()?),
                (kind, None) => json.known_skip(kind)?,
            }
            name = json.next_key_bytes()?;
        }
        Ok(())
    }

    fn value(&mut self, json: &mut Jiter, kind: Peek, (field, rank): Meaning) -> Result<(), JiterError> {
        let text = match kind {
            // As bytes, since nginx writes strings that are not UTF-8. The parser leaves their escapes in.
            Peek::String => Escape::Backslash.undo(json.known_bytes()?, &mut self.unescaped),
            _ if kind.is_num() => json.known_number_bytes(kind)?,
            _ => json.known_skip(kind).map(|()| &b""[..])?,
        };
        // An empty value yields to any other.
        let rank = if matches!(text, b"" | b"-") { usize::MAX } else { rank };
        if self.ranks[field].is_none_or(|held| rank < held) {
            self.ranks[field] = Some(rank);
            self.values[field].clear();
            self.values[field].extend_from_slice(text);
        }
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
