//! Where chunks end must change nothing.

#[path = "../../samples/shop/mod.rs"]
#[allow(dead_code)]
mod shop;

use super::*;
use crate::crawler::Catalogue;
use crate::input::Inputs;
use crate::scan::CHUNK_SIZE;

#[test]
fn every_format_gives_the_same_table_and_line_numbers_with_tiny_chunks() {
    let (folder, catalogue) = (tempfile::tempdir().unwrap(), Catalogue::builtin());
    let quoted = format!("Address,Title\n{}", "/a,\"two\n\"\"lines\"\"\"\n".repeat(9000));
    let logs = shop::formats::FORMATS.iter().map(|format| format.log(shop::requests(900, 2)));
    for log in logs.chain([quoted]) {
        let path = folder.path().join("log");
        std::fs::write(&path, format!("{log}\"nonsense\"\n")).unwrap();
        let read = |chunk_size| {
            let traffic = Traffic::read(
                &Inputs::find([&path]).unwrap(),
                &catalogue,
                &ReadOptions { chunk_size, ..Default::default() },
            )
            .unwrap();
            let mut snapshot = Vec::new();
            traffic.write_snapshot("", &mut snapshot).unwrap();
            (snapshot, traffic.sources()[0].problems.last().map(|problem| problem.line))
        };
        let (whole, tiny) = (read(CHUNK_SIZE), read(100));
        assert!(whole == tiny && whole.1 == Some(log.lines().count() as u64 + 1), "{}", &log[..200]);
    }
}
