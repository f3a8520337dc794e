//! Tests that need private access, to set the size of a chunk or to walk the table.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::crawler::Catalogue;
use crate::read::input::Inputs;
use crate::read::scan::CHUNK_SIZE;
use crate::shop;

#[test]
fn every_format_gives_the_same_table_and_line_numbers_with_tiny_chunks() {
    let folder = tempfile::tempdir().unwrap();
    let catalogue = Catalogue::builtin();
    let quoted = format!("Address,Title\n{}", "/a,\"two\n\"\"lines\"\"\"\n".repeat(9000));
    let logs = shop::formats::FORMATS.iter().map(|format| format.log(shop::requests(900, 2)));
    for log in logs.chain([quoted]) {
        let path = folder.path().join("log");
        std::fs::write(&path, format!("{log}\"nonsense\"\n")).unwrap();
        let read = |chunk_size| {
            let options = ReadOptions { chunk_size, ..Default::default() };
            let traffic = Traffic::read(&Inputs::find([&path]).unwrap(), &catalogue, &options).unwrap();
            let mut snapshot = Vec::new();
            traffic.write_snapshot("", &mut snapshot).unwrap();
            (snapshot, traffic.sources()[0].problems.last().map(|problem| problem.line))
        };
        let whole = read(CHUNK_SIZE);
        let tiny = read(100);
        assert!(whole == tiny && whole.1 == Some(log.lines().count() as u64 + 1), "{}", &log[..200]);
    }
}

#[test]
fn a_walk_stops_at_the_first_batch_after_it_is_cancelled() {
    struct Cancelling<'t>(&'t CancelToken, &'t AtomicUsize);
    impl Accumulator for Cancelling<'_> {
        fn observe(&mut self, _: &UrlTraffic) {
            self.0.cancel();
        }
        fn end_batch(&mut self) -> Result<()> {
            self.1.fetch_add(1, Relaxed);
            Ok(())
        }
        fn merge(&mut self, _: Self) {}
    }
    let mut inputs = Inputs::default();
    inputs.add_bytes("urls", (0..5000).map(|number| format!("/{number}\n")).collect::<String>());
    let traffic = Traffic::read(&inputs, &Catalogue::builtin(), &ReadOptions::default()).unwrap();
    let token = CancelToken::default();
    let batches = AtomicUsize::new(0);
    assert!(matches!(traffic.walk(Coverage::All, &token, || Cancelling(&token, &batches)), Err(Error::Cancelled)));
    assert!(batches.into_inner() <= rayon::current_num_threads());
}

#[cfg(not(feature = "c-codecs"))]
#[test]
fn zstd_is_refused_by_name_in_a_build_that_cannot_read_it() {
    let mut inputs = Inputs::default();
    inputs.add_bytes("a.zst", *b"\x28\xb5\x2f\xfd");
    let error = super::parse_only(&inputs, &Default::default()).unwrap_err();
    assert!(error.to_string().starts_with("a.zst: it is packed with zstd"), "{error}");
}
