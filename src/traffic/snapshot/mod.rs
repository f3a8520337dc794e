//! The table on disk: gzipped, tab-separated text, as docs/snapshots.md describes it.
//!
//! Users keep these files, so whatever version 1 means here must stay readable in every later release.

mod write;

use serde::{Deserialize, Serialize};

use super::cell::{Check, Client, Outcome, Sums};
use super::facts::Facts;
use crate::day::Day;
use crate::format::{Clock, SNAPSHOT_MARK};
use crate::url;

const VERSION: u64 = 1;
const COLUMNS: &str = "host\turl\tkind\tclient\tstatus\tday\trequests\tbytes\tmicroseconds\t";
/// In the order of [`Outcome::ALL`].
const OUTCOMES: [&str; 6] = ["", "ok", "redirect", "gone", "failure", "other"];

/// The note of the last row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct End {
    /// How many rows stand between the header and this one.
    rows: u64,
    lines: u64,
    records: u64,
    unreadable: u64,
    filtered: u64,
    has_bytes: bool,
    has_referrers: bool,
    has_response_times: bool,
    masked: bool,
    weight: Option<String>,
}

impl End {
    fn new(rows: u64, (lines, records, unreadable): (u64, u64, u64), facts: &Facts) -> Self {
        let Facts { filtered, has_bytes, has_referrers, has_response_times, masked, .. } = *facts;
        let weight = facts.weight.clone();
        Self {
            rows,
            lines,
            records,
            unreadable,
            filtered,
            has_bytes,
            has_referrers,
            has_response_times,
            masked,
            weight,
        }
    }

    /// The facts that no other row gives.
    fn facts(self) -> Facts {
        let Self { filtered, has_bytes, has_referrers, has_response_times, masked, weight, .. } = self;
        let total = Sums::of_requests(filtered);
        Facts { total, filtered, has_bytes, has_referrers, has_response_times, masked, weight, ..Facts::default() }
    }
}

/// What has been read of one snapshot. Snapshots may be joined end to end, so all of it adds up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    headers: u64,
    ends: u64,
    rows: u64,
    promised_rows: u64,
    /// Of the logs that it was made from.
    pub lines: u64,
    pub records: u64,
    pub unreadable: u64,
}

impl Seen {
    pub(super) fn add(&mut self, other: Self) {
        let add = |own: &mut u64, other: u64| *own = own.saturating_add(other.min(1 << 56));
        add(&mut self.headers, other.headers);
        add(&mut self.ends, other.ends);
        add(&mut self.rows, other.rows);
        add(&mut self.promised_rows, other.promised_rows);
        add(&mut self.lines, other.lines);
        add(&mut self.records, other.records);
        add(&mut self.unreadable, other.unreadable);
    }

    pub(super) fn is_whole(&self) -> bool {
        self.headers == self.ends && self.rows == self.promised_rows
    }
}

pub(super) enum Row<'a> {
    /// `who` is the kind and the client, for [`client`].
    Requests {
        host: &'a [u8],
        path: &'a [u8],
        who: &'a [u8],
        outcome: Outcome,
        day: Option<Day>,
        sums: Sums,
    },
    Page {
        host: &'a [u8],
        path: &'a [u8],
        page: &'a [u8],
    },
    Times(Day, (i64, i64)),
    /// A row that [`parse`] has dealt with.
    Done,
}

pub(super) fn parse<'a>(
    line: &'a [u8],
    seen: &mut Seen,
    facts: &mut Facts,
    clock: &mut Clock,
) -> Result<Row<'a>, String> {
    let mut cells = [&b""[..]; 10];
    let (mut count, mut start) = (0, 0);
    for end in memchr::memchr_iter(b'\t', line).chain([line.len()]) {
        cells[count.min(9)] = &line[start..end];
        (count, start) = (count + 1, end + 1);
    }
    if let Some(version) =
        cells[count.min(10) - 1].strip_prefix(SNAPSHOT_MARK.as_bytes()).filter(|_| cells[2] != b"referrer")
    {
        seen.headers += 1;
        return match number(version)? {
            VERSION if line.starts_with(COLUMNS.as_bytes()) => Ok(Row::Done),
            version if version > VERSION => {
                Err(format!("it has version {version}, and this robolog reads up to {VERSION}; upgrade robolog"))
            }
            _ => Err("its header is damaged".into()),
        };
    }
    let [host, path, kind, name, status, date, requests, bytes, micros, note] = cells;
    if count != cells.len() {
        return if line.is_empty() { Ok(Row::Done) } else { Err("the row is damaged".into()) };
    }
    if kind == b"end" {
        let end: End = serde_json::from_slice(note).map_err(|cause| format!("its last row is damaged ({cause})"))?;
        let End { rows, lines, records, unreadable, .. } = end;
        seen.add(Seen { ends: 1, promised_rows: rows, lines, records, unreadable, ..Seen::default() });
        facts.add(end.facts());
        return Ok(Row::Done);
    }
    seen.rows += 1;
    let day = match date {
        b"" => None,
        _ => Some(clock.seconds(date, b"").and_then(Day::of).ok_or("the day is damaged")?),
    };
    if kind == b"period" {
        let mut times = note.split(|&byte| byte == b'/').map(|time| clock.seconds(b"", time));
        return day
            .zip(times.next().flatten().zip(times.next().flatten()))
            .map(|(day, times)| Row::Times(day, times))
            .ok_or("the period is damaged".into());
    }
    if !path.starts_with(b"/") || !path.iter().fold(true, |fine, byte| fine & byte.is_ascii_graphic()) {
        return Err("the URL is damaged".into());
    }
    if kind == b"referrer" {
        return Ok(Row::Page { host, path, page: note });
    }
    let outcome = OUTCOMES.iter().position(|known| known.as_bytes() == status).ok_or("the status is damaged")?;
    let who = &line[host.len() + path.len() + 2..][..kind.len() + 1 + name.len()];
    let sums = Sums { requests: number(requests)?, bytes: number(bytes)?, micros: number(micros)? };
    Ok(Row::Requests { host, path, who, outcome: Outcome::ALL[outcome], day, sums })
}

fn number(text: &[u8]) -> Result<u64, &'static str> {
    let digit = |value: u64, byte: &u8| value.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into());
    text.iter().try_fold(0, digit).ok_or("a number is damaged")
}

/// A row's kind and client, with the tab between them.
fn who(client: &Client) -> String {
    match client {
        Client::Person => "person\t".into(),
        Client::Bot(name, Check::Unchecked) => format!("bot\t{name}"),
        Client::Bot(name, Check::Verified) => format!("verified\t{name}"),
        Client::Bot(name, Check::Failed) => format!("spoofed\t{name}"),
        Client::Landing(crawler) => format!("landing\t{crawler}"),
        Client::Unattributed | Client::Blank(_) => "unattributed\t".into(),
        Client::Listed => "listed\t".into(),
    }
}

/// The reverse of [`who`].
pub(super) fn client(who: &[u8]) -> Option<Client> {
    let text = url::text(who);
    let (kind, name) = text.split_once('\t')?;
    Some(match kind {
        "person" => Client::Person,
        "bot" => Client::Bot(name.into(), Check::Unchecked),
        "verified" => Client::Bot(name.into(), Check::Verified),
        "spoofed" => Client::Bot(name.into(), Check::Failed),
        "landing" => Client::Landing(name.into()),
        "unattributed" => Client::Unattributed,
        "listed" => Client::Listed,
        _ => return None,
    })
}

pub(super) fn is_landing(who: &[u8]) -> bool {
    who.starts_with(b"landing\t")
}

pub(super) fn is_checked(who: &[u8]) -> bool {
    who.starts_with(b"verified\t") || who.starts_with(b"spoofed\t")
}
