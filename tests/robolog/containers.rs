//! Tests compression, archives and folders.

use std::io::{Read, Write};

use serde_json::json;

use crate::support::*;

fn tar(name: &str, content: &[u8]) -> Vec<u8> {
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(content.len() as u64);
    archive.append_data(&mut header, name, content).unwrap();
    archive.into_inner().unwrap()
}

/// Compresses as `zstd --long=30` does from a pipe.
fn long_zstd(content: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    // After a flush, the encoder does not state the content's size in the window's place.
    encoder.write_all(content).and_then(|()| encoder.flush()).unwrap();
    let mut packed = encoder.finish().unwrap();
    // The byte after the magic number and the flags holds the window's size.
    packed[5] = (30 - 10) << 3;
    packed
}

fn zip_with(method: zip::CompressionMethod, content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("a.log", zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}

fn packings(log: &[u8]) -> Vec<Vec<u8>> {
    let mut bzip2 = Vec::new();
    bzip2::read::BzEncoder::new(log, bzip2::Compression::fast()).read_to_end(&mut bzip2).unwrap();
    let mut xz = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    xz.write_all(log).unwrap();
    let members = [gzip(&log[..1001]), gzip(&log[1001..])].concat();
    let nested = gzip(tar(
        "logs.zip",
        &zip(&[("__MACOSX/._a.gz", b"\0\x05"), ("README", b"Our logs.\n"), ("a.gz", &gzip(log))]),
    ));
    vec![
        members,
        bzip2,
        xz.finish().unwrap(),
        zstd::encode_all(log, 1).unwrap(),
        long_zstd(log),
        zip(&[("a.log", log)]),
        zip_with(zip::CompressionMethod::Bzip2, log),
        zip_with(zip::CompressionMethod::Zstd, log),
        tar("a.log", log),
        nested,
    ]
}

#[test]
fn every_packing_is_opened_from_a_file_and_from_standard_input() {
    let log = shop_log(800);
    let expected = Folder::new().feed("replay - --robots new.txt --format csv", log.as_bytes()).out;
    for packed in packings(log.as_bytes()) {
        let folder = Folder::new().with("input", &packed);
        assert_eq!(folder.run("replay input --robots new.txt --format csv").out, expected);
        assert_eq!(folder.feed("replay - --robots new.txt --format csv", &packed).out, expected);
    }
}

#[test]
fn padding_after_a_whole_stream_is_no_damage_and_streams_may_follow_each_other() {
    let log = shop_log(300);
    let packings = packings(log.as_bytes());
    for packed in &packings {
        let is_a_stream = !packed.starts_with(b"PK") && !packed.starts_with(b"a.log");
        let is_a_tar = Some(packed) == packings.last();
        for padding in [&b"\n"[..], b"\r\n", &[0; 513]] {
            let times = if is_a_stream && !is_a_tar { 2 } else { 1 };
            let report = Folder::new().with("input", [packed, padding].concat().repeat(times)).replay("input");
            assert_eq!(
                (&report["input"]["complete"], &report["input"]["requests"]),
                (&json!(true), &json!(300 * times))
            );
        }
    }
}

#[test]
fn a_zip_that_is_whole_and_cannot_be_read_is_refused_for_what_it_is() {
    let plain = zip_with(zip::CompressionMethod::Stored, shop_log(10).as_bytes());
    let index = plain.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    // The flags are at 6 of a member's header and the method at 8, and both are two bytes later in the index.
    for (place, value, words) in [(6, 1, "password"), (8, 98, "PPMd"), (8, 14, "LZMA")] {
        let mut packed = plain.clone();
        packed[place] = value;
        packed[index + 2 + place] = value;
        Folder::new().with("a.zip", packed).refuses("replay a.zip --robots new.txt", &[words, "unpack it first"]);
    }
}

#[test]
fn a_packing_that_leaves_text_in_sight_does_not_pass_for_a_log() {
    for (mark, words) in [(&b"\x04\x22\x4d\x18"[..], "LZ4"), (b"PK\x07\x08", "split zip"), (b"Rar!\x1a\x07", "RAR")] {
        let folder = Folder::new().with("input", [mark, shop_log(100).as_bytes()].concat());
        folder.refuses("replay input --robots new.txt", &[words, "unpack it first"]);
    }
}

#[cfg(unix)]
#[test]
fn links_in_a_folder_stop_nothing_and_count_no_log_twice() {
    let folder = Folder::new().with("logs/z.log", log(&[crawl("/s")])).with("elsewhere.log", log(&[crawl("/sale")]));
    for (name, target) in
        [("current", "z.log"), ("other", "../elsewhere.log"), ("up", "."), ("gone", "nothing"), ("self", "self")]
    {
        std::os::unix::fs::symlink(target, folder.path("logs").join(name)).unwrap();
    }
    let report = folder.replay("logs");
    assert_eq!(report["totals"]["blocked"], 2);
    assert!(finding(&report, "input-skipped")["message"].as_str().unwrap().contains("gone"));
    folder.refuses("replay logs/gone --robots new.txt", &["a link to nothing"]);
}

#[test]
fn a_sitemap_index_beside_its_sitemaps_is_left_out_with_a_warning() {
    let folder = Folder::new()
        .with("a.log", log(&[crawl("/")]))
        .with("maps/index.xml", "<sitemapindex><sitemap><loc>https://shop.example/1.xml</loc></sitemap></sitemapindex>")
        .with("urls.txt", "/sale\n")
        .with("maps/1.xml", "<urlset><url><loc>https://shop.example/sale</loc></url></urlset>");
    for maps in ["maps/*", "maps"] {
        let run = folder.run(&format!("replay a.log --robots new.txt --protect {maps}"));
        assert!(run.out.contains("protected-urls-blocked") && run.err.contains("sitemap index"), "{}", run.err);
    }
    folder.refuses("replay a.log --robots new.txt --protect maps/index.xml --protect urls.txt", &["sitemap index"]);
}

#[test]
fn every_packing_that_is_cut_short_is_noticed() {
    for packed in packings(shop_log(800).as_bytes()) {
        Folder::new()
            .with("culprit", &packed[..packed.len() * 2 / 3])
            .refuses("replay culprit --robots new.txt", &["culprit"]);
    }
}

#[test]
fn what_came_before_the_damage_is_still_reported() {
    let packed = gzip(shop_log(5000));
    let (cut, mut wrong_sum) = (&packed[..packed.len() / 2], packed.clone());
    wrong_sum[packed.len() - 6] ^= 1;
    for (content, cause) in [(cut, "cut short"), (&wrong_sum, "corrupt")] {
        let run = Folder::new().with("a.gz", content).run("replay a.gz --robots new.txt --format json");
        let input = &serde_json::from_str::<serde_json::Value>(&run.out).unwrap()["input"];
        assert!(run.status == 2 && run.err.contains(cause), "{}", run.err);
        assert!(input["complete"] == false && input["requests"].as_u64() > Some(2000));
    }
}

#[test]
fn a_folder_is_read_recursively_and_what_holds_no_request_is_listed() {
    let folder = (0..1500).fold(Folder::new(), |folder, number| {
        folder.with(&format!("logs/{}/{number}.log", number % 7), log(&[crawl("/s")]))
    });
    let folder = folder
        .with("logs/empty.gz", "")
        .with("logs/.DS_Store", "\0\0\0\x01Bud1")
        .with("logs/error.log", "2026/03/02 10:00:00 [error] 7#7: oops\n");
    let report = folder.replay("logs");
    let skipped = report["input"]["sources"].as_array().unwrap().iter().filter(|source| !source["skipped"].is_null());
    assert_eq!((&report["totals"]["blocked"], skipped.count()), (&json!(1500), 3));
    assert!(!alarms(&report).contains(&"input-skipped"));
}

#[test]
fn wildcards_are_expanded_in_lists_of_files_and_nowhere_else() {
    let one = log(&[crawl("/s")]);
    let folder = ["logs/b.log", "logs/a.log", "logs/._a.log", "logs/c.old", "[1].log", "1.log"]
        .iter()
        .fold(Folder::new(), |folder, name| folder.with(name, &one))
        .with("keep.txt", "/sale\n");
    let names = |inputs: &str| {
        let sources = folder.replay(inputs)["input"]["sources"].as_array().unwrap().clone();
        sources.iter().map(|source| source["name"].as_str().unwrap().replace('\\', "/")).collect::<Vec<_>>()
    };
    assert_eq!(names("logs/*.log logs/?.old"), ["logs/a.log", "logs/b.log", "logs/c.old"]);
    assert_eq!(names("[1].log"), ["[1].log"]);
    folder.refuses("replay logs/*.gz --robots new.txt", &["logs/*.gz", "no file"]);
    assert!(folder.run("replay 1.log --robots new.txt --protect k*.txt").out.contains("protected-urls-blocked"));
    assert!(folder.run("lint n*.txt l*.txt").out.contains("hosts-differ"));
    assert_eq!(folder.json("test --robots new.txt /*")[0]["url"], "/*");
}

#[test]
fn a_file_given_twice_is_read_twice_with_a_warning() {
    let run = Folder::new().with("a.log", log(&[crawl("/")])).run("replay a.log ./a.log --robots new.txt");
    assert!(run.out.contains("2 crawler requests judged") && run.err.contains("more than once"));
}
