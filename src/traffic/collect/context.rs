//! The ids of hosts and clients, and the filters, which all workers share.

use super::PERSON;
use crate::crawler::{Addresses, Catalogue, Identity};
use crate::day::Day;
use crate::traffic::ReadOptions;
use crate::traffic::cell::{Check, Client, Ids};
use crate::url;

pub(in crate::traffic) struct Context<'a> {
    pub catalogue: &'a Catalogue,
    pub options: &'a ReadOptions,
    /// The normal form of the one host that is wanted.
    pub host: Option<String>,
    pub clients: Ids<Client>,
    pub hosts: Ids<String>,
}

/// What a User-Agent header comes to.
#[derive(Clone, Copy)]
pub(super) struct Sender<'a> {
    pub client: u32,
    /// For a crawler that can be checked: its addresses, and its clients when verified and when not.
    pub check: Option<(&'a Addresses, u32, u32)>,
}

impl<'a> Context<'a> {
    pub(super) fn sender(&self, header: &[u8]) -> Sender<'a> {
        let bot = |name: &str, check| self.clients.of(Client::Bot(name.into(), check));
        match self.catalogue.identify(header) {
            Identity::Person => Sender { client: PERSON, check: None },
            Identity::Bot(name) => Sender { client: bot(&name, Check::Unchecked), check: None },
            Identity::Crawler(crawler) => {
                let checked =
                    |addresses| (addresses, bot(&crawler.name, Check::Verified), bot(&crawler.name, Check::Failed));
                Sender {
                    client: bot(&crawler.name, Check::Unchecked),
                    check: self.options.ranges.of(&crawler.name).map(checked),
                }
            }
        }
    }

    /// A request with no host is taken to be for the one that is wanted.
    pub(super) fn host_id(&self, logged: &[u8]) -> Option<u32> {
        let host = url::host(logged);
        match &self.host {
            Some(wanted) => (host.is_empty() || host == *wanted).then(|| self.hosts.of(wanted.clone())),
            None => Some(self.hosts.of(host)),
        }
    }

    #[inline(always)]
    pub(super) fn is_in_period(&self, day: Option<Day>) -> bool {
        let ReadOptions { since, until, .. } = *self.options;
        day.map_or(since.is_none() && until.is_none(), |day| {
            since.is_none_or(|since| day >= since) && until.is_none_or(|until| day <= until)
        })
    }
}
