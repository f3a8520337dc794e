//! Tests the reader against a plain one, on the lines of every format with random damage.

mod plain;

use fastrand::Rng;

use super::*;
use crate::base::sort::StableSort;
use crate::read::format::Hints;
use crate::read::recognise::recognise;
use crate::shop::formats::{FORMATS, combined};
use crate::shop::{HOST, Request, requests};

const ROUNDS: u64 = 3;

/// What damage is made of: all that ends, quotes or escapes a value in some format.
#[rustfmt::skip]
const PIECES: [&str; 36] = [
    " ", "  ", "\t", "|", ",", ", ", ";", "\r", "\n", "\0",
    "\"", "\"\"", "[", "]", "{", "}",
    "\\", "\\\"", "\\\\", "\\x41", "\\u00e9", "%", "%2f", "%25", "#", "#22",
    "?", "*", "-", "0", "9", ".", ":", "é", "Mozilla/5.0 ", "https://a.example",
];

/// Layouts that no vendor has.
const OWN: [fn(&Request) -> String; 15] = [
    |r| format!("{}|{}|{HOST}|GET {} HTTP/2|{}|{}|{}", r.time, r.client, r.url, r.status, r.agent, r.referrer),
    |r| format!("{}\t{}\t{}\t{}\t0.012\t{}", r.time.as_second(), r.client, r.url, r.status, r.agent),
    |r| format!(r#"time={} ip={} uri="{}" status={} took=12ms ua="{}""#, r.time, r.client, r.url, r.status, r.agent),
    |r| format!("{} {} GET {} {} {}", r.time.strftime("%F %T"), r.client, r.url, r.status, r.agent),
    |r| format!(r#"{}, 10.0.0.1 {} "{}""#, r.client, combined(r), HOST),
    |r| format!("{} | {} | {} | {} | GET {} HTTP/1.1", r.time, r.client, r.status, r.agent, r.url),
    |r| serde_json::json!({"uri": r.url, "referer": r.referrer, "agent": r.agent}).to_string().replace('/', r"\/"),
    |r| format!("{:<15} | {} |{} | {:>7} | {} | {} |", r.client, r.url, r.status, r.bytes, r.agent, r.referrer),
    |r| format!("{};{};{};{};{}", r.time, r.client, r.url, r.agent, r.status),
    |r| format!(r#"[{}]"GET {} HTTP/1.1"{} ["a" "b"]"{}""{}""#, r.time, r.url, r.status, r.referrer, r.agent),
    |r| serde_json::json!({"url": r.url, "ua": r.agent, "bytes": r.bytes, "count": r.bytes % 7 + 1}).to_string(),
    |r| {
        let (host, path) = crate::url::split(r.referrer.as_bytes());
        serde_json::json!({"url": r.url, "ua": r.agent, "bytes": r.bytes, "sampleInterval": 10,
            "refererHost": crate::url::text(host), "refererPath": crate::url::text(path), "refererQuery": "a=1"})
        .to_string()
    },
    ending_in_a_number,
    |r| {
        serde_json::json!({"log": ending_in_a_number(r) + "\n", "stream": "stdout", "time": r.time.to_string()})
            .to_string()
    },
    |r| format!("https://{HOST}{}", r.url),
];

fn ending_in_a_number(r: &Request) -> String {
    format!(r#"{} {} "GET {} HTTP/1.1" "{}" {}"#, r.client, r.time, r.url, r.agent, r.status)
}

fn logs() -> impl Iterator<Item = String> {
    let own = OWN.iter().map(|line| requests(400, 3).map(|request| line(&request) + "\n").collect());
    FORMATS.iter().map(|format| format.log(requests(400, 3))).chain(own)
}

/// Damages one line in four, after the first hundred, from which the reader learns the usual line.
fn damaged(log: &str, random: &mut Rng) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, line) in log.lines().enumerate() {
        let mut line = line.as_bytes().to_vec();
        let changes = if index > 100 && random.u8(..4) == 0 { random.usize(1..4) } else { 0 };
        for _ in 0..changes {
            let start = random.usize(..=line.len());
            let end = line.len().min(start + [0, 0, 1, 1, 5, 400][random.usize(..6)]);
            let piece = match random.u8(..12) {
                0 => "a".repeat(random.usize(..600)),
                1 => String::new(),
                _ => PIECES[random.usize(..PIECES.len())].into(),
            };
            line.splice(start..end, piece.bytes());
        }
        text.extend(line);
        text.push(b'\n');
    }
    text
}

/// What a record holds, with its text escaped.
#[derive(Clone, Debug, PartialEq)]
struct Values {
    /// The host, path, agent, client, forwarded address and referrer.
    words: [String; 6],
    logs_referrer: bool,
    is_get: bool,
    status: Option<u16>,
    bytes: Option<u64>,
    micros: Option<u64>,
    time: Option<i64>,
    weight: u64,
}

fn escaped(text: &[u8]) -> String {
    text.escape_ascii().to_string()
}

fn values(record: Record) -> Values {
    let words = [Record::host, Record::path, Record::agent, Record::client, Record::forwarded, Record::referrer];
    Values {
        words: words.map(|word| escaped(word(record))),
        logs_referrer: record.logs_referrer(),
        is_get: record.is_get(),
        status: record.status(),
        bytes: record.bytes(),
        micros: record.micros(),
        time: record.time(),
        weight: record.weight(),
    }
}

/// Returns each line's record, if it has one. No line may be left out or come twice.
fn read_at(level: Level, format: &Format, text: &[u8]) -> Vec<Option<Values>> {
    let mut lines = Vec::new();
    let mut memory = text.to_vec();
    ChunkReader::new(level, format, ChunkText::new(&mut memory, text.len()), 0..text.len(), 1).read(|line, parsed| {
        lines.push((line, if let Parsed::Record(record) = parsed { Some(values(record)) } else { None }));
    });
    lines.stable_sort_by_key(|(line, _)| *line);
    assert!(lines.is_sorted_by(|a, b| a.0 < b.0));
    let mut records = vec![None; count_lines(text) as usize];
    for (line, record) in lines {
        records[line as usize - 1] = record;
    }
    records
}

#[test]
fn damaged_lines_of_every_format_are_read_as_the_plain_reader_reads_them() {
    for log in logs() {
        let format = recognise(log.as_bytes(), &Hints::default()).ok().expect(&log[..200]);
        for seed in 0..ROUNDS {
            let text = damaged(&log, &mut Rng::with_seed(seed));
            let expected = plain::read(&format, &text);
            assert!(expected.iter().flatten().count() > 200, "{}", format.name);
            for level in [Level::new(), Level::baseline()] {
                let lines = text.split(|&byte| byte == b'\n');
                for ((found, expected), line) in read_at(level, &format, &text).iter().zip(&expected).zip(lines) {
                    assert_eq!(found, expected, "{}, seed {seed}: {}", format.name, line.escape_ascii());
                }
            }
        }
    }
}
