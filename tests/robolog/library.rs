//! What only a program can ask of the library.

use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

use robolog::render::{self, ReportFile};
use robolog::report::Report;
use robolog::{
    AddressRanges, CancelToken, Catalogue, Dates, Error, Expectation, Inputs, Job, Protected, ReadOptions,
    ReplayOptions, Request, Robots, Site, Traffic, Verdict,
};
use serde_json::Value;

use crate::support::*;

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::builtin);

fn bytes(content: impl Into<Vec<u8>>) -> Inputs {
    let mut inputs = Inputs::default();
    inputs.add_bytes("input", content);
    inputs
}

fn reader(content: impl Read + Send + 'static) -> Inputs {
    let mut inputs = Inputs::default();
    inputs.add_reader("input", content);
    inputs
}

fn reading(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn replaying(change: impl FnOnce(&mut ReplayOptions)) -> ReplayOptions {
    let mut options = ReplayOptions::default();
    change(&mut options);
    options
}

fn read(inputs: &Inputs) -> Traffic {
    Traffic::read(inputs, &CATALOGUE, &ReadOptions::default()).unwrap()
}

fn sample_site() -> [Site; 1] {
    let [draft, live] = ["samples/new.txt", "samples/live.txt"].map(|name| Robots::parse(name, &project_file(name)));
    [Site::new(draft, Some(live))]
}

fn replay(traffic: &Traffic, options: &ReplayOptions) -> robolog::Result<Report> {
    robolog::replay(traffic, &sample_site(), &CATALOGUE, options)
}

/// The whole report, less the names of its inputs.
fn figures(inputs: &Inputs) -> Value {
    let mut report = replay(&read(inputs), &ReplayOptions::default()).unwrap();
    report.input.sources.iter_mut().for_each(|source| source.name.clear());
    serde_json::to_value(report).unwrap()
}

/// Gives a few bytes at a time, as a network does.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(7).read(out)
    }
}

#[test]
fn bytes_and_readers_give_the_report_of_the_same_file() {
    let log = shop_log(300);
    let contents = [
        log.clone().into_bytes(),
        gzip(&log),
        zip(&[("a.log", log.as_bytes())]),
        utf16(&log),
        project_file("tests/fixtures/pages.xlsx"),
        project_file("tests/fixtures/version-1.tsv.gz"),
    ];
    for content in contents {
        let folder = Folder::new().with("input", &content);
        let expected = figures(&Inputs::find([folder.path("input")]).unwrap());
        assert_eq!(figures(&bytes(content.clone())), expected);
        assert_eq!(figures(&reader(Trickle(Cursor::new(content)))), expected);
    }
}

#[test]
fn bytes_can_be_read_again_and_a_spent_reader_never_passes_for_an_empty_file() {
    let mut inputs = bytes(log(&[crawl("/a")]));
    assert_eq!(inputs.total_bytes(), Some(log(&[crawl("/a")]).len() as u64));
    inputs.add_reader("upload", Cursor::new(log(&[crawl("/b")])));
    assert_eq!((inputs.total_bytes(), inputs.paths().count()), (None, 0));

    let first = replay(&read(&inputs), &ReplayOptions::default()).unwrap().input;
    assert_eq!((first.requests, first.complete), (2, true));
    let second = replay(&read(&inputs.clone()), &ReplayOptions::default()).unwrap().input;
    assert_eq!((second.requests, second.complete), (1, false));
    assert!(second.damage[0].starts_with("upload: a reader can be read only once"));
}

#[test]
fn a_reader_that_fails_is_damage() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the connection was lost"))
        }
    }
    let traffic = read(&reader(Cursor::new(shop_log(50)).chain(Broken)));
    assert_eq!(traffic.damage(), ["input: the connection was lost"]);
    assert_eq!(traffic.sources()[0].records, 50);
}

#[test]
fn the_small_files_can_be_bytes_too() {
    let mut catalogue = Catalogue::builtin();
    catalogue.extend_from("own", &b"[[crawler]]\nname = 'TeaBot'"[..]).unwrap();
    let mut ranges = AddressRanges::default();
    ranges.read_from("TeaBot", "list", &b"192.0.2.0/24"[..], &catalogue).unwrap();
    assert!(!ranges.is_empty());
    let failure = ranges.read_from("TeaBot", "list", &b"nonsense"[..], &catalogue).unwrap_err();
    assert!(failure.to_string().starts_with("list: `nonsense`"));
    let rows = Expectation::read_from("cases", &b"url,verdict\n/a,blocked"[..]).unwrap();
    assert_eq!((rows[0].url.as_str(), rows[0].verdict), ("/a", Verdict::Blocked));
}

/// Repeats some bytes without end, and cancels once it has given a megabyte.
struct Endless {
    bytes: Vec<u8>,
    given: usize,
    token: CancelToken,
}

impl Read for Endless {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        assert!(self.given < 8 << 20, "the read went on after it was cancelled");
        if self.given > 1 << 20 {
            self.token.cancel();
        }
        let count = (&self.bytes[self.given % self.bytes.len()..]).read(out)?;
        self.given += count;
        Ok(count)
    }
}

#[test]
fn a_read_that_is_cancelled_midway_stops_and_gives_no_partial_traffic() {
    // The NULs and the zip never get as far as a chunk of records.
    let contents = [shop_log(20).into_bytes(), gzip(shop_log(20)), vec![0; 100], b"PK\x03\x04".repeat(30)];
    for bytes in contents {
        let options = ReadOptions::default();
        let inputs = reader(Endless { bytes, given: 0, token: options.cancel.clone() });
        assert!(matches!(Traffic::read(&inputs, &CATALOGUE, &options), Err(Error::Cancelled)));
        assert!(matches!(Protected::read(&self::bytes("/a"), &options), Err(Error::Cancelled)));
    }
}

#[test]
fn a_cancelled_replay_leaves_the_traffic_fit_for_the_next() {
    let traffic = Traffic::read(&bytes(shop_log(3000)), &CATALOGUE, &reading(|it| it.keep_order = true)).unwrap();
    let blocked = replay(&traffic, &ReplayOptions::default()).unwrap().totals.blocked;

    struct CancelOnWrite(CancelToken);
    impl io::Write for CancelOnWrite {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.cancel();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let request = Request::for_sites(&sample_site(), &CATALOGUE);
    let options = ReplayOptions::default();
    let written = options.write_verdicts(&request, &traffic, "out", CancelOnWrite(request.reading.cancel.clone()));
    assert!(matches!(written, Err(Error::Cancelled)));
    assert!(matches!(options.run(&request, &traffic), Err(Error::Cancelled)));
    assert_eq!(replay(&traffic, &ReplayOptions::default()).unwrap().totals.blocked, blocked);
}

#[test]
fn the_changed_urls_are_the_rows_of_urls_csv() {
    let on_two_hosts = ["a", "b"].map(|host| format!("{host}.example:80 {}", log(&[crawl("/s?a,b")]))).concat();
    for log in [shop_log(1000), on_two_hosts] {
        let report = replay(&read(&bytes(log)), &ReplayOptions::default()).unwrap();
        let rows: Vec<_> = report.changed_urls().collect();
        assert_eq!(rows.len() as u64, report.totals.changed_urls);
        let mut of_rows = "\u{feff}".as_bytes().to_vec();
        render::write_csv(&rows, &mut of_rows).unwrap();
        let mut file = Vec::new();
        ReportFile::Urls.write(&report, &mut file).unwrap();
        assert!(rows.len() > 1 && of_rows == file);
    }
}

#[test]
fn options_that_cannot_work_together_are_refused() {
    let day = |text: &str| Some(text.parse().unwrap());
    let inputs = bytes(log(&[Hit { day: 9, ..crawl("/basket") }]));
    let with_dates = |dates| Traffic::read(&inputs, &CATALOGUE, &reading(|it| it.dates = dates)).unwrap();
    let refusal = |error: Error| match error {
        Error::Options { cause, .. } => cause,
        other => panic!("{other}"),
    };

    let since_live = replaying(|it| it.live_since = day("2026-03-01"));
    assert_eq!(replay(&with_dates(Dates::OfBots), &since_live).unwrap().violations.unwrap().len(), 1);
    assert!(refusal(replay(&with_dates(Dates::None), &since_live).unwrap_err()).contains("Dates::OfBots"));

    for dates in [Dates::None, Dates::OfBots] {
        assert!(refusal(with_dates(dates).write_snapshot("out", io::sink()).unwrap_err()).contains("Dates::All"));
    }

    let backwards = reading(|it| (it.since, it.until) = (day("2026-03-09"), day("2026-03-08")));
    assert!(refusal(Traffic::read(&inputs, &CATALOGUE, &backwards).unwrap_err()).contains("later than"));

    let never_fails = replaying(|it| it.max_newly_blocked = Some(f64::NAN));
    assert!(refusal(replay(&with_dates(Dates::All), &never_fails).unwrap_err()).contains("NaN"));
}

#[test]
fn days_are_refused_where_they_would_lack_people() {
    let inputs = bytes(log(&[crawl("/"), visit("/", "-")]));
    let mut request = Request::for_sites(&sample_site(), &CATALOGUE);
    request.all_traffic = true;
    let options = ReplayOptions::default();
    let with = |reading| options.run(&request, &Traffic::read(&inputs, &CATALOGUE, &reading).unwrap());
    assert_eq!(with(request.read_options(options.needs(&request))).unwrap().days[0].requests, 2);
    assert!(with(reading(|it| it.dates = Dates::OfBots)).unwrap_err().to_string().contains("Dates::All"));
}

#[test]
fn a_warning_names_its_input_and_line() {
    let traffic = read(&bytes(log(&[crawl("/"), crawl("/")]) + "nonsense\n"));
    let [warning] = traffic.warnings() else {
        panic!("{:?}", traffic.warnings());
    };
    assert!(warning.to_string().starts_with("input:3: unreadable"));
}

#[test]
fn an_export_is_one_whatever_its_weight_is_called() {
    for column in ["Requests", "Rows", "Hits"] {
        let options = reading(|it| it.hints.set_weight(column));
        let traffic = Traffic::read(&bytes(format!("URL,{column}\n/s,3\n/,1\n")), &CATALOGUE, &options).unwrap();
        let report = replay(&traffic, &ReplayOptions::default()).unwrap();
        let unit = column.to_lowercase();
        assert!(!report.is_about_requests() && report.unit == unit);
        assert!(
            report.header.answer.contains(&format!("75% of the {unit}"))
                && !report.header.answer.contains("Googlebot's")
        );
    }
}
