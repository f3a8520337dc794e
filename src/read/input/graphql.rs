//! Takes the rows out of answers of Cloudflare's GraphQL API, and writes one a line.
//!
//! An answer is `{"data": {"viewer": {"zones": [{"httpRequestsAdaptiveGroups": [ROW, …]}]}}, "errors": null}`.
//! A query can rename the keys, so the rows are found by their place: the first array holds zones or accounts, and each
//! array inside those is a list of rows. Lists can overlap, and the rows that show it are written once.

use std::io::{self, BufRead, BufReader, Read};

use foldhash::{HashMap, HashSet};
use jiter::{Jiter, JiterError, Peek};
use memchr::memmem;

use super::pull::pull;
use super::{invalid, one_record_a_line};
use crate::base::{stable_hash, wording};

/// An answer is held whole, since its last list can decide whether its first is read.
const ANSWER_LIMIT: u64 = 512 << 20;
/// How many objects and arrays may enclose a list of rows.
const DEPTH_LIMIT: usize = 8;
/// How many rows of a list show what it holds.
const ROWS_LOOKED_AT: usize = 50;

/// Returns how many brackets enclose each answer, if a text starts with an answer or with an array of them.
pub(crate) fn graphql_depth(head: &[u8]) -> Option<usize> {
    let start: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(32).collect();
    let answer = start.strip_prefix(b"[").unwrap_or(&start);
    let holds = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let starts = |text: &str| answer.starts_with(text.as_bytes());
    // A line of some other log may start with a key `viewer` or `errors`.
    let has_zones = || holds(r#""viewer""#) && (holds(r#""zones""#) || holds(r#""accounts""#));
    let is_answer = starts(r#"{"data":{"viewer":"#)
        || starts(r#"{"data":null,"errors":["#)
        || ((starts(r#"{"viewer":{"#) || starts(r#"{"errors":"#)) && has_zones());
    is_answer.then_some(start.len() - answer.len())
}

/// Returns the rows of one or more answers. If one reports an error, that is a failure after the last row, as rows are
/// then missing.
pub(crate) fn graphql_rows(json: impl Read, depth: usize) -> impl Read {
    let mut answers = BufReader::new(one_record_a_line(json, depth));
    let mut fullest = ListContent::default();
    let mut timed_rows = TimedRows::default();
    let mut first_error = None;
    pull(move |out| {
        let mut text = Vec::new();
        let length = answers.by_ref().take(ANSWER_LIMIT).read_until(b'\n', &mut text);
        if text.is_empty() {
            let failure = |error: String| {
                let error = wording::shorten(&wording::printable(&error), 200);
                invalid(format!("the GraphQL answer reports an error, so rows are missing: \"{error}\"; ask again"))
            };
            return length.and(first_error.take().map(failure).map_or(Ok(false), Err));
        }
        let mut answer = Answer::default();
        let parsed = answer.read(&mut Jiter::new(&text));
        first_error = first_error.take().or(answer.error.take());
        answer.write_rows(&mut fullest, &mut timed_rows, out)?;
        if length? as u64 == ANSWER_LIMIT {
            return Err(invalid("a GraphQL answer is longer than 512 MiB, which is the limit"));
        }
        parsed.map(|()| true).map_err(|_| invalid("the GraphQL answer is not valid JSON"))
    })
}

#[derive(Default)]
struct Answer<'j> {
    lists: Vec<RowList<'j>>,
    /// How many zones or accounts have been read.
    zones: usize,
    /// The message of the first error.
    error: Option<String>,
}

struct RowList<'j> {
    /// The name of the data set, or its alias.
    name: String,
    /// The place of its zone or account in the answer. Equal rows of two zones are different requests.
    zone: usize,
    rows: Vec<&'j [u8]>,
}

/// The rows with a time of day that have been written. Lists whose periods overlap share such rows, as do the pages of
/// one query. Equal rows with no time may be of different periods.
#[derive(Default)]
struct TimedRows {
    /// Each row's zone, its hash, and how many equal rows its list has up to there.
    written: HashSet<(usize, u64, usize)>,
}

impl TimedRows {
    /// Returns, for each row of a list, whether no earlier list had it. Equal rows within one list are all requests.
    fn are_new(&mut self, list: &RowList) -> Vec<bool> {
        let mut counts: HashMap<u64, usize> = HashMap::default();
        let mut is_new = |row: &[u8]| {
            let hash = stable_hash::of(row);
            let count = counts.entry(hash).or_default();
            *count += 1;
            self.written.insert((list.zone, hash, *count))
        };
        list.rows.iter().map(|row| !has_a_time(row) || is_new(row)).collect()
    }
}

/// Returns whether a row has a value such as `"2026-03-02T10:00:00Z"`.
fn has_a_time(row: &[u8]) -> bool {
    memmem::find_iter(row, b"Z\"").any(|end| matches!(row[..end], [.., b'T', _, _, b':', _, _, b':', _, _]))
}

/// What the rows of a list hold. A greater one makes a better log.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct ListContent {
    has_paths: bool,
    has_agents: bool,
    /// This is false for the firewall's events, which repeat some of the requests.
    is_of_all_requests: bool,
}

impl RowList<'_> {
    fn holds(&self, texts: &[&str]) -> bool {
        let mut rows = self.rows.iter().take(ROWS_LOOKED_AT).map(|row| row.to_ascii_lowercase());
        rows.any(|row| texts.iter().any(|text| memmem::find(&row, text.as_bytes()).is_some()))
    }

    /// Returns a value that is equal for lists with the same rows in any order.
    fn sorted_hashes(&self) -> Vec<u64> {
        let mut hashes: Vec<u64> = self.rows.iter().map(|row| stable_hash::of(row)).collect();
        hashes.sort_unstable();
        hashes
    }

    fn content(&self) -> ListContent {
        ListContent {
            has_paths: self.holds(&["\"/", "\"\\/"]),
            has_agents: self.holds(&["agent\"", "\"ua\"", "\"mozilla"]),
            is_of_all_requests: !self.rows.is_empty()
                && !self.name.starts_with("firewall")
                && !self.holds(&["\"action\"", "\"ruleid\""]),
        }
    }
}

impl<'j> Answer<'j> {
    fn read(&mut self, json: &mut Jiter<'j>) -> Result<(), JiterError> {
        let mut key = json.next_object()?.map(String::from);
        while let Some(name) = key {
            match name.as_str() {
                "errors" => self.read_errors(json)?,
                "data" | "viewer" => self.find_lists(json, name, false, 0)?,
                _ => json.next_skip()?,
            }
            key = json.next_key()?.map(String::from);
        }
        Ok(())
    }

    fn read_errors(&mut self, json: &mut Jiter<'j>) -> Result<(), JiterError> {
        let errors: serde_json::Value = serde_json::from_slice(next_value(json)?).unwrap_or("unreadable".into());
        if !errors.is_null() && errors.as_array().is_none_or(|errors| !errors.is_empty()) {
            self.error = Some(errors[0]["message"].as_str().map_or_else(|| errors.to_string(), String::from));
        }
        Ok(())
    }

    /// Gathers the lists in the next value, whose key is `name`.
    fn find_lists(
        &mut self,
        json: &mut Jiter<'j>,
        name: String,
        in_zone: bool,
        depth: usize,
    ) -> Result<(), JiterError> {
        match json.peek()? {
            Peek::Object if depth < DEPTH_LIMIT => {
                let mut key = json.known_object()?.map(String::from);
                while let Some(name) = key {
                    self.find_lists(json, name, in_zone, depth + 1)?;
                    key = json.next_key()?.map(String::from);
                }
            }
            Peek::Array if in_zone && name != "zones" => {
                self.lists.push(RowList { name, zone: self.zones, rows: Vec::new() });
                let list = self.lists.last_mut().expect("there is one now");
                let mut item = json.known_array()?;
                while item.is_some() {
                    list.rows.push(next_value(json)?);
                    item = json.array_step()?;
                }
            }
            Peek::Array => {
                let mut item = json.known_array()?;
                while item.is_some() {
                    self.find_lists(json, String::new(), true, depth + 1)?;
                    self.zones += 1;
                    item = json.array_step()?;
                }
            }
            other => json.known_skip(other)?,
        }
        Ok(())
    }

    /// Writes the rows of the lists that make the best log so far. Any other list, such as one of totals, sums up the
    /// same requests again, so each of its rows becomes a blank line. So does a row that repeats an earlier list's.
    fn write_rows(&self, fullest: &mut ListContent, timed_rows: &mut TimedRows, out: &mut Vec<u8>) -> io::Result<()> {
        *fullest = self.lists.iter().map(RowList::content).fold(*fullest, Ord::max);
        let is_read = |list: &&RowList| !list.rows.is_empty() && list.content() == *fullest;
        let read = || self.lists.iter().filter(is_read);
        let is_grouped = |list: &&RowList| list.holds(&["\"dimensions\"", "\"count\""]);
        if fullest.has_paths
            && let (Some(groups), Some(singles)) = (read().find(is_grouped), read().find(|list| !is_grouped(list)))
        {
            let [groups, singles] = [groups, singles].map(|list| wording::shorten(&wording::printable(&list.name), 40));
            return Err(invalid(format!(
                "the GraphQL answer has groups in `{groups}` and single requests in `{singles}`, which may be the same \
                 requests; ask for one of the two"
            )));
        }
        let mut written_lists = HashSet::default();
        for list in &self.lists {
            let is_written = is_read(&list) && written_lists.insert((list.zone, list.sorted_hashes()));
            let are_new = if is_written { timed_rows.are_new(list) } else { vec![false; list.rows.len()] };
            for (row, is_new) in list.rows.iter().zip(are_new) {
                out.extend_from_slice(if is_new { row } else { b"" });
                out.push(b'\n');
            }
        }
        Ok(())
    }
}

fn next_value<'j>(json: &mut Jiter<'j>) -> Result<&'j [u8], JiterError> {
    let kind = json.peek()?;
    let start = json.current_index();
    json.known_skip(kind)?;
    Ok(json.slice_to_current(start))
}
