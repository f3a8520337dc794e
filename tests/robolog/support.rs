//! Running the command in a scratch folder, and reading what it gives.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};
use std::path::PathBuf;

use serde_json::Value;

use crate::shop;

pub const GOOGLEBOT: &str = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";
pub const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
pub const GOOGLE: &str = "https://www.google.com/";
pub const BOTH: &str = "--robots new.txt --baseline live.txt";
pub const COMMANDS: [&str; 11] =
    ["replay", "inspect", "test", "lint", "diff", "snapshot", "crawlers", "completions", "suggest", "followup", "ui"];

pub fn project_file(path: &str) -> Vec<u8> {
    std::fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// A scratch folder that starts with the sample `new.txt` and `live.txt`.
pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.with("new.txt", project_file("samples/new.txt")).with("live.txt", project_file("samples/live.txt"))
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in one of its folders.
    pub fn list(&self, name: &str) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.path(name))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// The command with these arguments. Spaces part them, except between single quotes.
    pub fn command(&self, arguments: &str) -> std::process::Command {
        let parts = arguments.split('\'').enumerate();
        let arguments =
            parts.flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_robolog"));
        command.args(arguments).current_dir(self.0.path()).env("no_proxy", "127.0.0.1").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn feed(&self, arguments: &str, input: &[u8]) -> Run {
        let done = assert_cmd::Command::from_std(self.command(arguments)).write_stdin(input).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: done.status.code().unwrap(), out: text(&done.stdout), err: text(&done.stderr) }
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, b"")
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --format json"));
        assert!(run.status < 2, "{arguments}: {}", run.err);
        serde_json::from_str(&run.out).unwrap()
    }

    /// The report of a replay of the sample draft against the sample baseline.
    #[track_caller]
    pub fn replay(&self, arguments: &str) -> Value {
        self.json(&format!("replay {BOTH} {arguments}"))
    }

    /// The paths that a replay judged, in order.
    #[track_caller]
    pub fn paths(&self, arguments: &str) -> Vec<String> {
        let run = self.run(&format!("replay --robots new.txt --verdicts - {arguments}"));
        assert_eq!(run.status, 0, "{arguments}: {}", run.err);
        table(&run.out).into_iter().map(|row| row["url"].clone()).collect()
    }

    /// Asserts exit 2 with these words in the message.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let run = self.run(arguments);
        assert!(
            run.status == 2 && words.iter().all(|word| run.err.contains(word)),
            "{arguments}: exit {}: {}",
            run.status,
            run.err
        );
    }
}

pub fn table(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Some columns of a table in a report.
pub fn columns(rows: &Value, names: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| names.split(' ').map(|name| row[name].clone()).collect::<Value>())
        .collect()
}

/// The line and severity of each finding with this code.
pub fn findings(report: &Value, code: &str) -> Value {
    let all = report["findings"].as_array().unwrap().iter().filter(|finding| finding["code"] == code);
    columns(&all.cloned().collect(), "line severity")
}

/// The codes of the errors and warnings, sorted, and each once.
pub fn alarms(report: &Value) -> Vec<&str> {
    let grave = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
    let codes: BTreeSet<&str> = grave.map(|finding| finding["code"].as_str().unwrap()).collect();
    codes.into_iter().collect()
}

/// The first finding with this code.
#[track_caller]
pub fn finding<'r>(report: &'r Value, code: &str) -> &'r Value {
    let all = report["findings"].as_array().unwrap();
    all.iter().find(|finding| finding["code"] == code).unwrap_or_else(|| panic!("no {code} in {all:?}"))
}

/// A folder with `a.log`, and two files that each start with a group for `*`.
pub fn site(live: &str, draft: &str, hits: &[Hit]) -> Folder {
    Folder::new()
        .with("live.txt", format!("User-agent: *\n{live}"))
        .with("new.txt", format!("User-agent: *\n{draft}"))
        .with("a.log", log(hits))
}

/// One line of a combined log, with what a test cares about replaced.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub url: &'a str,
    pub agent: &'a str,
    pub client: &'a str,
    pub status: u16,
    pub referrer: &'a str,
    pub day: u8,
}

pub fn crawl(url: &str) -> Hit<'_> {
    Hit { url, agent: GOOGLEBOT, client: "66.249.64.1", status: 200, referrer: "-", day: 2 }
}

/// A request by the bot with this user agent.
pub fn by<'a>(agent: &'a str, url: &'a str) -> Hit<'a> {
    Hit { agent, ..crawl(url) }
}

pub fn visit<'a>(url: &'a str, referrer: &'a str) -> Hit<'a> {
    Hit { agent: BROWSER, client: "203.0.113.77", referrer, ..crawl(url) }
}

pub fn log(hits: &[Hit]) -> String {
    let line = |Hit { url, agent, client, status, referrer, day }: &Hit| {
        format!(
            "{client} - - [{day:02}/Mar/2026:10:00:00 +0000] \"GET {url} HTTP/1.1\" {status} 100 \"{referrer}\" \"{agent}\"\n"
        )
    };
    hits.iter().map(line).collect()
}

/// A log with the host in front of each line.
pub fn log_on(host: &str, hits: &[Hit]) -> String {
    hits.iter().map(|hit| format!("{host}:443 {}", log(&[*hit]))).collect()
}

pub fn shop_log(lines: u64) -> String {
    shop::formats::FORMATS[0].log(shop::requests(lines, 1))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn unzipped(bytes: &[u8]) -> String {
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// A seeded run of so many cases.
pub fn cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
