//! Writes a URL's cells and pages as rows of text.

use foldhash::HashMap;

use super::masking::masked_pages;
use super::{FetchNote, status_name, who};
use crate::base::day::Day;
use crate::base::id::{TiSlice, TiVec, id};
use crate::base::sort::StableSort;
use crate::traffic::served::ServedTimes;
use crate::traffic::{Cell, ClientId, HostId, PublicPaths, StatusClass, Traffic, UrlTraffic};
use crate::url::ROBOTS_TXT;

id! {
    /// A client's place among the distinct clients, sorted by their text.
    struct ClientRank;
}

id! {
    /// A host's place among all hosts, sorted by their names.
    pub(super) struct HostRank;
}

/// The text of the ids and days in the table.
pub(super) struct ColumnTexts<'t> {
    hosts: &'t TiSlice<HostId, String>,
    host_ranks: TiVec<HostId, HostRank>,
    /// The columns of kind, client and status, by the class of status.
    labels: TiVec<ClientRank, [PaddedText; StatusClass::ALL.len()]>,
    ranks: TiVec<ClientId, ClientRank>,
    days: HashMap<Day, PaddedText>,
    served_times: &'t ServedTimes,
}

impl<'t> ColumnTexts<'t> {
    pub(super) fn new(traffic: &'t Traffic) -> Self {
        let mut clients: TiVec<ClientRank, String> = traffic.clients.iter().map(who).collect();
        clients.raw.stable_sort();
        clients.dedup();
        let rank = |client| clients.binary_search(&who(client)).expect("every client is listed");
        let mut hosts: TiVec<HostRank, &String> = traffic.hosts.iter().collect();
        hosts.raw.stable_sort();
        let host_rank = |host| hosts.binary_search(&host).expect("every host is listed");
        let labels = |who| StatusClass::ALL.map(|status| PaddedText::new(format!("{who}\t{}\t", status_name(status))));
        Self {
            hosts: &traffic.hosts,
            host_ranks: traffic.hosts.iter().map(host_rank).collect(),
            ranks: traffic.clients.iter().map(rank).collect(),
            labels: clients.iter().map(labels).collect(),
            days: traffic.metadata.days.keys().map(|&day| (day, PaddedText::new(format!("{day}\t")))).collect(),
            served_times: &traffic.metadata.served_times,
        }
    }

    #[inline]
    pub(super) fn host_rank(&self, host: HostId) -> HostRank {
        self.host_ranks[host]
    }

    /// Returns a key that sorts a URL's rows by client, status, day and size. The last three take 3, 16 and 19 bits.
    #[inline(always)]
    fn place_of(&self, cell: &Cell) -> u64 {
        let client = usize::from(self.ranks[cell.client()]) as u64;
        let day = u64::from(cell.day().map_or(0, Day::number));
        client << 38 | (cell.status() as u64) << 35 | day << 19 | cell.size_bits()
    }

    #[cold]
    fn fetch_note(&self, host: HostId, cell: &Cell) -> FetchNote {
        let is_successful = matches!(cell.status(), StatusClass::Ok | StatusClass::Unknown);
        match cell.served_file() {
            None if is_successful => FetchNote::NoSize,
            file => {
                let times = cell.day().zip(file).and_then(|(day, file)| self.served_times.get(host, day, file));
                times.map_or(FetchNote::Nothing, FetchNote::Times)
            }
        }
    }

    #[inline(always)]
    fn append_day(&self, day: Option<Day>, out: &mut Vec<u8>) {
        let Some(day) = day else { return out.push(b'\t') };
        match self.days.get(&day) {
            Some(column) => column.append_to(out),
            None => out.extend_from_slice(format!("{day}\t").as_bytes()),
        }
    }
}

pub(super) struct RowWriter<'n> {
    texts: &'n ColumnTexts<'n>,
    /// The referring pages that stay whole, or `None` if nothing is masked.
    public_pages: Option<&'n PublicPaths>,
    /// A reusable buffer for the sort key and the index of each of a URL's cells.
    order: Vec<(u64, usize)>,
    pub rows: u64,
}

impl<'n> RowWriter<'n> {
    pub(super) fn new(texts: &'n ColumnTexts, public_pages: Option<&'n PublicPaths>) -> Self {
        Self { texts, public_pages, order: Vec::new(), rows: 0 }
    }

    /// Appends a URL's rows, in a fixed order.
    pub(super) fn write(&mut self, url: &UrlTraffic, out: &mut Vec<u8>) {
        let texts = self.texts;
        let host = texts.hosts[url.host].as_bytes();
        let start_row = |out: &mut Vec<u8>| {
            if !host.is_empty() {
                out.extend_from_slice(host);
            }
            out.push(b'\t');
            out.extend_from_slice(url.path);
            out.push(b'\t');
        };
        let is_robots_txt = url.path == ROBOTS_TXT;
        self.order.clear();
        self.order.extend(url.cells.iter().map(|cell| texts.place_of(cell)).zip(0..));
        self.order.sort_unstable_by_key(|&(place, _)| place);
        // Several ids may stand for one client, whose cells then share a row.
        for alike in self.order.chunk_by(|(one, _), (other, _)| one == other) {
            let cell = &url.cells[alike[0].1];
            let mut sums = cell.sums;
            alike[1..].iter().for_each(|&(_, index)| sums += url.cells[index].sums);
            start_row(out);
            texts.labels[texts.ranks[cell.client()]][cell.status() as usize].append_to(out);
            texts.append_day(cell.day(), out);
            push_number(out, sums.requests);
            push_number(out, sums.bytes);
            push_number(out, sums.micros);
            if is_robots_txt {
                out.extend_from_slice(texts.fetch_note(url.host, cell).to_string().as_bytes());
            }
            out.push(b'\n');
            self.rows += 1;
        }
        let pages = match self.public_pages {
            Some(public) => masked_pages(url.pages, public),
            None => url.pages.iter().map(|page| (page.host_and_path.into(), page.loads)).collect(),
        };
        self.rows += pages.len() as u64;
        for (page, loads) in pages {
            start_row(out);
            out.extend_from_slice(b"referrer\t\t\t\t");
            push_number(out, loads);
            out.extend_from_slice(b"\t\t");
            out.extend_from_slice(&page);
            out.push(b'\n');
        }
    }
}

#[inline(always)]
fn push_number(out: &mut Vec<u8>, number: u64) {
    if number < 10 {
        out.extend_from_slice(&[b'0' + number as u8, b'\t']);
    } else {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        out.push(b'\t');
    }
}

/// Text that many rows repeat. Short text is padded, as a copy of a fixed length needs no call.
///
/// With that and [`push_number`], writing the rows takes 30% fewer instructions.
struct PaddedText {
    padded: Vec<u8>,
    length: usize,
}

impl PaddedText {
    const SHORT: usize = 32;

    fn new(text: String) -> Self {
        let length = text.len();
        let mut padded = text.into_bytes();
        padded.resize(length.max(Self::SHORT), 0);
        Self { padded, length }
    }

    #[inline(always)]
    fn append_to(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.length;
        match <&[u8; Self::SHORT]>::try_from(self.padded.as_slice()) {
            Ok(short) => out.extend_from_slice(short),
            Err(_) => out.extend_from_slice(&self.padded),
        }
        out.truncate(end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_repeated_text_are_written_as_format_writes_them() {
        let mut out = Vec::new();
        let mut expected = String::new();
        for length in 0..100 {
            let text = "x".repeat(length);
            PaddedText::new(text.clone()).append_to(&mut out);
            push_number(&mut out, length as u64);
            expected += &format!("{text}{length}\t");
        }
        assert_eq!(out, expected.as_bytes());
    }
}
