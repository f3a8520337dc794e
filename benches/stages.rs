//! Each stage of a replay by itself, each format, and the whole: `cargo bench`.
//!
//! Everything but the last group runs on one thread. Compare figures from one run with each other.

#[path = "../samples/shop/mod.rs"]
#[allow(dead_code)]
mod shop;

use std::hint::black_box;
use std::io::{Read, Write};
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use robolog::{Catalogue, Crawler, Inputs, Job, Matcher, ReadOptions, ReplayOptions, Request, Robots, Site, Traffic};
use shop::formats::FORMATS;
use tempfile::NamedTempFile;

const LINES: u64 = 200_000;
const DRAFT: &[u8] = include_bytes!("../samples/new.txt");
const LIVE: &[u8] = include_bytes!("../samples/live.txt");

fn on_disk(bytes: &[u8]) -> (NamedTempFile, Inputs) {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let inputs = Inputs::find([file.path()]).unwrap();
    (file, inputs)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(bytes, flate2::Compression::default()).read_to_end(&mut packed).unwrap();
    packed
}

fn one_thread() -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap()
}

/// What `robolog replay` does for its summary.
fn replay(inputs: &Inputs, catalogue: &Catalogue) -> u64 {
    let options = ReplayOptions::summary();
    let site = Site::new(Robots::parse("new", DRAFT), Some(Robots::parse("live", LIVE)));
    let request = Request::for_sites(&[site], catalogue);
    let traffic = Traffic::read(inputs, catalogue, &request.read_options(options.needs(&request))).unwrap();
    options.run(&request, &traffic).unwrap().totals.blocked
}

fn stages(criterion: &mut Criterion) {
    let (log, catalogue, pool) = (FORMATS[0].log(shop::requests(LINES, 1)), Catalogue::builtin(), one_thread());
    let (packed, (_file, inputs)) = (gzip(log.as_bytes()), on_disk(log.as_bytes()));
    let mut group = criterion.benchmark_group("stage");
    group.throughput(Throughput::Bytes(log.len() as u64));
    group.bench_function("inflate", |bencher| {
        let mut chunk = vec![0; 256 * 1024];
        bencher.iter(|| {
            let mut decoder = flate2::bufread::MultiGzDecoder::new(&packed[..]);
            while decoder.read(&mut chunk).unwrap() > 0 {}
        });
    });
    group.bench_function("parse", |bencher| {
        bencher.iter(|| pool.install(|| robolog::parse_only(&inputs, &ReadOptions::default()).unwrap()))
    });

    let requests: Vec<_> = shop::requests(10_000, 1).collect();
    group.throughput(Throughput::Elements(requests.len() as u64));
    // A replay pays this once for each distinct header.
    group.bench_function("identify", |bencher| {
        bencher
            .iter(|| requests.iter().for_each(|request| drop(black_box(catalogue.identify(request.agent.as_bytes())))));
    });
    let many: String =
        (0..2000).map(|number| format!("Disallow: /teas/*-{number}$\nDisallow: /*?*max_price={number}&\n")).collect();
    for (name, file) in
        [("match 8 rules", DRAFT.to_vec()), ("match 4000 rules", format!("User-agent: *\n{many}").into_bytes())]
    {
        let robots = Robots::parse(name, &file);
        let matcher = Matcher::new(&robots, &Crawler::named("any"));
        group.bench_function(name, |bencher| {
            bencher.iter(|| requests.iter().filter_map(|request| matcher.decide(&request.url)).count())
        });
    }
}

fn formats(criterion: &mut Criterion) {
    let (catalogue, pool) = (Catalogue::builtin(), one_thread());
    let urls = || shop::requests(LINES, 1).map(|request| format!("https://{}{}", shop::HOST, request.url));
    let exports = [
        ("url-list", urls().map(|url| url + "\n").collect()),
        ("url-table", urls().fold("Address,Clicks\n".to_string(), |table, url| table + "\"" + &url + "\",12\n")),
        (
            "sitemap",
            format!(
                "<urlset>{}</urlset>",
                urls().map(|url| format!("<url><loc>{}</loc></url>\n", url.replace('&', "&amp;"))).collect::<String>()
            ),
        ),
    ];
    let mut group = criterion.benchmark_group("format");
    for (name, text) in FORMATS.iter().map(|format| (format.name, format.log(shop::requests(LINES, 1)))).chain(exports)
    {
        let (_file, inputs) = on_disk(text.as_bytes());
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| pool.install(|| replay(&inputs, &catalogue))));
    }
}

fn end_to_end(criterion: &mut Criterion) {
    let (log, catalogue) = (FORMATS[0].log(shop::requests(LINES, 1)), Catalogue::builtin());
    let mut group = criterion.benchmark_group("end to end");
    group.throughput(Throughput::Bytes(log.len() as u64));
    for (name, bytes) in [("gzip", gzip(log.as_bytes())), ("plain", log.into_bytes())] {
        let (_file, inputs) = on_disk(&bytes);
        group.bench_function(name, |bencher| bencher.iter(|| replay(&inputs, &catalogue)));
    }
}

fn brief() -> Criterion {
    let (warm_up, measurement) = (Duration::from_millis(200), Duration::from_secs(1));
    Criterion::default().sample_size(10).warm_up_time(warm_up).measurement_time(measurement)
}

criterion_group! {
    name = benches;
    config = brief();
    targets = stages, formats, end_to_end
}
criterion_main!(benches);
