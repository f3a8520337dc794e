//! Writes a snapshot. Its rows are sorted, which makes it small, and the same on any machine and any budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};

use rayon::prelude::*;

use super::{COLUMNS, End, OUTCOMES, VERSION, who};
use crate::error::{Error, Result};
use crate::format::SNAPSHOT_MARK;
use crate::traffic::spill::{Extent, Spill};
use crate::traffic::{Cell, Facet, Summer, Traffic, UrlTraffic};

/// Sorted rows wait in blocks of this size, of which the merge holds one for each run.
const BLOCK_SIZE: usize = 32 * 1024;
/// Each gzip member holds this much text, so that several can be compressed at once.
const MEMBER_SIZE: usize = 2 << 20;

enum Block {
    Held(Vec<u8>),
    Spilled(Extent),
}

impl Traffic {
    /// Writes the traffic as a snapshot, which can be read again like any log. `name` is used in errors.
    pub fn write_snapshot(&self, name: &str, out: impl Write) -> Result<()> {
        if let Some(damage) = self.damage().first() {
            return Err(Error::Options(format!("{damage}. No snapshot is made of part of the traffic")));
        }
        let mut out = Members { out, texts: vec![format!("{COLUMNS}{SNAPSHOT_MARK}{VERSION}\n").into_bytes()] };
        let mut rows = self.facts.days.len() as u64;
        let failed = |cause| Error::io(name, cause);
        for (day, (first, last)) in &self.facts.days {
            let time = |&seconds: &i64| jiff::Timestamp::from_second(seconds).unwrap_or_default();
            out.add(format!("\t\tperiod\t\t\t{day}\t\t\t\t{}/{}\n", time(first), time(last)).as_bytes())
                .map_err(failed)?;
        }
        let (spill, names) = (&self.store.spill, Names::new(self));
        let in_memory = self.store.size() < self.store.budget / 16;
        let sort = |runs: &mut Vec<_>, urls: &Summer| {
            names.sorted_run(urls, (!in_memory).then_some(spill)).map(|run| runs.push(run))
        };
        merge(self.store.visit(Vec::new, sort)?.into_iter().flatten(), spill, |row| {
            rows += 1;
            out.add(row).map_err(failed)
        })?;
        let end = End::new(rows, self.line_counts(), &self.facts);
        let end = serde_json::to_string(&end).map_err(|cause| failed(cause.into()))?;
        out.add(format!("\t\tend\t\t\t\t\t\t\t{end}\n").as_bytes()).and_then(|()| out.flush()).map_err(failed)
    }
}

/// The text of the ids in the table.
struct Names<'t> {
    hosts: &'t [String],
    /// The distinct clients, sorted, and for each client's id its place among them.
    clients: Vec<String>,
    ranks: Vec<u32>,
    /// For each day from the first on.
    days: (u16, Vec<String>),
}

impl<'t> Names<'t> {
    fn new(traffic: &'t Traffic) -> Self {
        let mut clients: Vec<String> = traffic.clients.iter().map(who).collect();
        clients.sort();
        clients.dedup();
        let ranks =
            traffic.clients.iter().map(|client| clients.partition_point(|other| *other < who(client)) as u32).collect();
        let (first, last) = traffic.facts.period().map_or((1, 0), |(first, last, _)| (first.number(), last.number()));
        let days = (first..=last).filter_map(crate::Day::from_number).map(|day| day.to_string()).collect();
        Self { hosts: &traffic.hosts, clients, ranks, days: (first, days) }
    }

    fn sorted_run(&self, urls: &Summer, spill: Option<&Spill>) -> Result<Vec<Block>> {
        let (mut text, mut spans, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        urls.for_each(|url| {
            let start = text.len();
            self.write_rows(url, &mut cells, &mut text);
            spans.push(start..text.len());
        });
        // A tab sorts before all that a host or a path can hold, so text order is the order of host, then path.
        spans.sort_unstable_by_key(|span| &text[span.clone()]);
        let (mut blocks, mut block) = (Vec::new(), Vec::new());
        for (index, span) in spans.iter().enumerate() {
            block.extend_from_slice(&text[span.clone()]);
            if block.len() >= BLOCK_SIZE || (index + 1 == spans.len() && !block.is_empty()) {
                let full = std::mem::take(&mut block);
                blocks.push(match spill {
                    Some(spill) => Block::Spilled(spill.write(&full)?),
                    None => Block::Held(full),
                });
            }
        }
        Ok(blocks)
    }

    fn write_rows(&self, url: &UrlTraffic, cells: &mut Vec<Cell>, out: &mut Vec<u8>) {
        let ranked = |facet: Facet| Facet::new(self.ranks[facet.client()], facet.class(), facet.day());
        cells.clear();
        cells.extend(url.cells.iter().map(|cell| Cell { facet: ranked(cell.facet), ..*cell }));
        cells.sort_unstable_by_key(|cell| cell.facet);
        let mut row = |parts: &[&[u8]]| {
            for part in [self.hosts[url.host as usize].as_bytes(), url.path].iter().chain(parts) {
                out.extend_from_slice(part);
                out.push(b'\t');
            }
            out.pop();
            out.push(b'\n');
        };
        let mut numbers = [itoa::Buffer::new(); 3];
        for same in cells.chunk_by(|a, b| a.facet == b.facet) {
            let Cell { facet, mut sums } = same[0];
            same[1..].iter().for_each(|cell| sums += cell.sums);
            let known = |day: crate::Day| self.days.1.get(usize::from(day.number().wrapping_sub(self.days.0)));
            let day = facet.day().map(|day| known(day).map_or_else(|| day.to_string().into(), std::borrow::Cow::from));
            let [requests, bytes, micros] = &mut numbers;
            let texts = [
                &self.clients[facet.client()],
                OUTCOMES[facet.outcome() as usize],
                day.as_deref().unwrap_or_default(),
                requests.format(sums.requests),
                bytes.format(sums.bytes),
                micros.format(sums.micros),
                "",
            ];
            row(&texts.map(str::as_bytes));
        }
        url.pages().for_each(|page| row(&[b"referrer\t\t\t\t\t\t", page]));
    }
}

/// Merges sorted runs. All rows of one URL are in one run, and stay together.
fn merge(
    runs: impl Iterator<Item = Vec<Block>>,
    spill: &Spill,
    mut emit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut cursors: Vec<_> = runs.map(|blocks| (blocks.into_iter(), Vec::new(), 0)).collect();
    // For each run: its next row's host and path, and the run.
    let mut heap = BinaryHeap::new();
    let mut idle: Vec<_> = (0..cursors.len()).map(|run| (Vec::new(), run)).collect();
    loop {
        while let Some((mut key, run)) = idle.pop() {
            let (blocks, block, at) = &mut cursors[run];
            if *at == block.len() {
                match blocks.next() {
                    Some(Block::Held(next)) => *block = next,
                    Some(Block::Spilled(extent)) => spill.read(extent, block)?,
                    None => continue,
                }
                *at = 0;
            }
            key.clear();
            key.extend_from_slice(&block[*at..=*at + memchr::memchr_iter(b'\t', &block[*at..]).nth(1).unwrap_or(0)]);
            heap.push(Reverse((key, run)));
        }
        let Some(Reverse((key, run))) = heap.pop() else { return Ok(()) };
        let (_, block, at) = &mut cursors[run];
        while block[*at..].starts_with(&key) {
            let length = memchr::memchr(b'\n', &block[*at..]).map_or(block.len() - *at, |end| end + 1);
            emit(&block[*at..][..length])?;
            *at += length;
        }
        idle.push((key, run));
    }
}

/// Text on its way to gzip members.
struct Members<W> {
    out: W,
    texts: Vec<Vec<u8>>,
}

impl<W: Write> Members<W> {
    fn add(&mut self, row: &[u8]) -> io::Result<()> {
        match self.texts.last_mut() {
            Some(text) if text.len() < MEMBER_SIZE => text.extend_from_slice(row),
            _ => {
                if self.texts.len() >= 4 * rayon::current_num_threads() {
                    self.flush()?;
                }
                self.texts.push(row.to_vec());
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        let compress = |text: Vec<u8>| {
            let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(7));
            member.write_all(&text).and_then(|()| member.finish())
        };
        let members: Vec<_> = self.texts.par_drain(..).map(compress).collect::<io::Result<_>>()?;
        members.iter().try_for_each(|member| self.out.write_all(member)).and_then(|()| self.out.flush())
    }
}
