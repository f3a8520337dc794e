//! Walks the values of a line of JSON, each with its key.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiter::{Jiter, JiterError, Peek};

use super::field::{Field, RankedField};
use super::names::{is_about_others, meaning_of_ending, usual_meaning};

const DEPTH_LIMIT: usize = 6;
/// Strangers choose header names, so the keys that are remembered are bounded.
const KEY_LIMIT: usize = 4096;
/// What a key that was not in the sample adds to its rank.
const UNSEEN: usize = 10_000;

/// What the keys of one file mean. `a.b` is the key `b` inside `a`.
#[derive(Clone, Default)]
pub(crate) struct KeyMeanings {
    pub known: HashMap<String, Option<RankedField>>,
    /// The fields that any other key may give by its name.
    pub open: Vec<Field>,
    /// Whether the values of any other key are watched, as the sample lacks a vital field.
    pub watches_others: bool,
    /// The fields whose key the user named and the sample lacks, each with what to say if no later line has it either.
    pub awaited: Vec<(Field, String)>,
}

impl KeyMeanings {
    fn of(&self, path: &str) -> Option<RankedField> {
        self.known.get(path).copied().unwrap_or_else(|| {
            let meaning = usual_meaning(path).or_else(|| meaning_of_ending(path))?;
            self.open.contains(&meaning.field).then(|| meaning.field.ranked(meaning.rank + UNSEEN))
        })
    }

    fn watches(&self, path: &str) -> bool {
        self.watches_others && !self.known.contains_key(path) && self.of(path).is_none() && !is_about_others(path)
    }
}

/// A string, a number, `true` or `false`.
pub(crate) struct Scalar<'k> {
    /// The key's path. It is empty after the first item of an array, as only a header's first value counts.
    pub path: &'k str,
    pub meaning: Option<RankedField>,
    /// The value's place in the line, without quotes. Its escapes are still there.
    pub place: Range<usize>,
    pub is_string: bool,
    /// Whether the sample had no value for the key, and its name does not say what it is.
    pub is_watched: bool,
}

/// Reads lines, and remembers their keys so that each is interpreted once.
pub(crate) struct JsonWalker<'m> {
    meanings: &'m KeyMeanings,
    keys: Vec<JsonKey>,
    index: HashTable<usize>,
    hasher: RandomState,
}

struct JsonKey {
    parent: Option<usize>,
    name: Vec<u8>,
    path: String,
    meaning: Option<RankedField>,
    is_watched: bool,
}

impl<'m> JsonWalker<'m> {
    pub(crate) fn new(meanings: &'m KeyMeanings) -> Self {
        Self { meanings, keys: Vec::new(), index: HashTable::new(), hasher: RandomState::default() }
    }

    /// Calls `visit` with each value in order, and says whether the line is one whole object.
    pub(crate) fn walk(&mut self, line: &[u8], mut visit: impl FnMut(Scalar)) -> bool {
        if self.keys.len() > KEY_LIMIT {
            *self = Self::new(self.meanings);
        }
        let mut line = line.strip_suffix(b",").unwrap_or(line);
        // nginx writes `\xHH`, which is not JSON. An escape of the same length stands in for it.
        let mut repaired;
        if memchr::memchr(b'\\', line).is_some() {
            repaired = line.to_vec();
            memchr::memmem::find_iter(line, b"\\x").for_each(|at| repaired[at + 1] = b'n');
            line = &repaired;
        }
        let mut json = Jiter::new(line).with_allow_inf_nan();
        self.object(&mut json, None, 1, &mut visit).and_then(|()| json.finish()).is_ok()
    }

    fn object(
        &mut self,
        json: &mut Jiter,
        parent: Option<usize>,
        depth: usize,
        visit: &mut impl FnMut(Scalar),
    ) -> Result<(), JiterError> {
        let mut name = json.next_object_bytes()?;
        while let Some(text) = name {
            let key = self.key(parent, text);
            match json.peek()? {
                Peek::Object if depth < DEPTH_LIMIT => self.object(json, Some(key), depth + 1, visit)?,
                Peek::Array => {
                    let mut key = Some(&self.keys[key]);
                    let mut item = json.known_array()?;
                    while let Some(kind) = item {
                        scalar(json, kind, key.take(), visit)?;
                        item = json.array_step()?;
                    }
                }
                kind => scalar(json, kind, Some(&self.keys[key]), visit)?,
            }
            name = json.next_key_bytes()?;
        }
        Ok(())
    }

    #[inline]
    fn key(&mut self, parent: Option<usize>, name: &[u8]) -> usize {
        let hash = self.hasher.hash_one((parent, name));
        if let Some(&at) = self.index.find(hash, |&at| self.keys[at].parent == parent && self.keys[at].name == name) {
            return at;
        }
        let own = crate::url::text(name);
        let path = parent.map_or(own.clone(), |parent| format!("{}.{own}", self.keys[parent].path));
        let meaning = self.meanings.of(&path);
        self.keys.push(JsonKey { parent, name: name.into(), meaning, is_watched: self.meanings.watches(&path), path });
        let rehash = |&at: &usize| self.hasher.hash_one((self.keys[at].parent, self.keys[at].name.as_slice()));
        *self.index.insert_unique(hash, self.keys.len() - 1, rehash).get()
    }
}

#[inline]
fn scalar(
    json: &mut Jiter,
    kind: Peek,
    key: Option<&JsonKey>,
    visit: &mut impl FnMut(Scalar),
) -> Result<(), JiterError> {
    let start = json.current_index();
    match kind {
        Peek::Object | Peek::Array | Peek::Null => return json.known_skip(kind),
        // The string is read as bytes, since nginx writes strings that are not UTF-8.
        Peek::String => drop(json.known_bytes()?),
        _ => json.known_skip(kind)?,
    }
    let quote = usize::from(kind == Peek::String);
    visit(Scalar {
        path: key.map_or("", |key| &key.path),
        meaning: key.and_then(|key| key.meaning),
        place: start + quote..json.current_index() - quote,
        is_string: kind == Peek::String,
        is_watched: key.is_some_and(|key| key.is_watched),
    });
    Ok(())
}
