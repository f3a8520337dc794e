//! A URL's cells and pages as rows of text.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{status_name, who};
use crate::day::Day;
use crate::id::{TiSlice, TiVec, id};
use crate::traffic::{ClientId, HostId, StatusClass, Sums, Traffic, UrlTraffic};

id! {
    /// A client's place among the distinct clients, sorted by their text.
    struct ClientRank;
}

id! {
    /// A host's place among all hosts, sorted by their names.
    pub(super) struct HostRank;
}

/// The text of the ids and days in the table.
pub(super) struct Names<'t> {
    hosts: &'t TiSlice<HostId, String>,
    host_ranks: TiVec<HostId, HostRank>,
    clients: TiVec<ClientRank, String>,
    ranks: TiVec<ClientId, ClientRank>,
    days: HashMap<Day, String>,
}

/// What tells one URL's rows apart, in the order in which they are sorted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RowKey {
    client: ClientRank,
    status: StatusClass,
    day: Option<Day>,
    size: u64,
}

impl<'t> Names<'t> {
    pub(super) fn new(traffic: &'t Traffic) -> Self {
        let mut clients: TiVec<ClientRank, String> = traffic.clients.iter().map(who).collect();
        clients.sort();
        clients.dedup();
        let rank = |client| clients.binary_search(&who(client)).expect("every client is listed");
        let mut hosts: TiVec<HostRank, &String> = traffic.hosts.iter().collect();
        hosts.sort();
        let host_rank = |host| hosts.binary_search(&host).expect("every host is listed");
        Self {
            hosts: &traffic.hosts,
            host_ranks: traffic.hosts.iter().map(host_rank).collect(),
            ranks: traffic.clients.iter().map(rank).collect(),
            clients,
            days: traffic.metadata.days.keys().map(|&day| (day, day.to_string())).collect(),
        }
    }

    #[inline]
    pub(super) fn host_rank(&self, host: HostId) -> HostRank {
        self.host_ranks[host]
    }

    fn day(&self, day: Option<Day>) -> Cow<'_, str> {
        let Some(day) = day else { return "".into() };
        self.days.get(&day).map_or_else(|| day.to_string().into(), Cow::from)
    }
}

pub(super) struct RowWriter<'n> {
    names: &'n Names<'n>,
    /// Memory for one URL's cells.
    cells: Vec<(RowKey, Sums)>,
    /// How many it has written.
    pub rows: u64,
}

impl<'n> RowWriter<'n> {
    pub(super) fn new(names: &'n Names) -> Self {
        Self { names, cells: Vec::new(), rows: 0 }
    }

    /// Appends a URL's rows, in a fixed order.
    pub(super) fn write(&mut self, url: &UrlTraffic, out: &mut Vec<u8>) {
        let names = self.names;
        self.cells.clear();
        for cell in url.cells {
            let key = RowKey {
                client: names.ranks[cell.client()],
                status: cell.status(),
                day: cell.day(),
                size: cell.size_apart(),
            };
            self.cells.push((key, cell.sums));
        }
        self.cells.sort_unstable_by_key(|(key, _)| *key);
        // Several ids may stand for one client, whose cells then share a row.
        self.cells.dedup_by(|(key, sums), (kept_key, kept_sums)| {
            if key == kept_key {
                *kept_sums += *sums;
            }
            key == kept_key
        });

        self.rows += (self.cells.len() + url.pages.len()) as u64;

        let host = names.hosts[url.host].as_bytes();
        let mut digits = itoa::Buffer::new();
        for (key, sums) in &self.cells {
            let client = names.clients[key.client].as_bytes();
            let day = names.day(key.day);
            for column in [host, url.path, client, status_name(key.status).as_bytes(), day.as_bytes()] {
                push_column(out, column);
            }
            for number in [sums.requests, sums.bytes, sums.micros] {
                push_column(out, digits.format(number).as_bytes());
            }
            out.push(b'\n');
        }
        for page in url.pages {
            push_column(out, host);
            push_column(out, url.path);
            out.extend_from_slice(b"referrer\t\t\t\t");
            push_column(out, digits.format(page.loads).as_bytes());
            out.extend_from_slice(b"\t\t");
            out.extend_from_slice(page.host_and_path);
            out.push(b'\n');
        }
    }
}

#[inline]
fn push_column(out: &mut Vec<u8>, text: &[u8]) {
    out.extend_from_slice(text);
    out.push(b'\t');
}
