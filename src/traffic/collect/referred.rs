//! What a referrer shows: a landing from a search engine, or a page that loads its CSS or JavaScript.

use super::Collector;
use crate::crawler;
use crate::format::Record;
use crate::traffic::{Cell, Client, ClientId, HostId, StatusClass, Sums};
use crate::url::{self, Resource};

impl Collector<'_> {
    /// True for each record that may be a landing or the load of an asset: a person's successful GET with a referrer,
    /// unless it is plainly a click from one of the site's pages to another.
    #[inline(always)]
    pub(super) fn may_learn_from_referrer(&self, record: &Record, client: ClientId) -> bool {
        !record.referrer.is_empty()
            && (url::may_be_code(record.path) || !self.is_own_site(record.referrer))
            && client == ClientId::PERSON
            && record.is_get
            && matches!(record.status, None | Some(200 | 304))
    }

    /// Most referrers are the site itself, which is then known by its first bytes. Without this, a replay takes 3% more
    /// instructions.
    #[inline(always)]
    fn is_own_site(&self, referrer: &[u8]) -> bool {
        !self.own_site.is_empty() && referrer.starts_with(&self.own_site)
    }

    /// Adds a person's successful GET that has a referrer.
    #[inline(never)]
    pub(super) fn add_referred(&mut self, host: HostId, path: &[u8], referrer: &[u8], cell: Cell) {
        let engine = if self.is_own_site(referrer) { None } else { self.engine(referrer) };
        if engine.is_none() && url::resource(path) == Resource::Code {
            return self.add_asset(host, path, referrer, cell);
        }
        self.writer.add_one(host, path, cell);
        if let Some(engine) = engine
            && let Some(page) = crawler::landing_path(path, &mut self.text)
        {
            let landings = Cell::new(engine, StatusClass::Ok, cell.day(), Sums::of_requests(cell.sums.requests));
            self.writer.add_one(host, page, landings);
        }
    }

    /// The client of the landings from a referrer, if it is a search engine.
    fn engine(&mut self, referrer: &[u8]) -> Option<ClientId> {
        let (authority, page) = url::split(referrer);
        let engine = *self.engines.get(authority, |authority| {
            let crawler = crawler::crawler_behind(&url::host(authority))?;
            Some(self.context.clients.id_of(Client::Landing(crawler.into())))
        });
        // Only `scheme://host/` fixes the host of every referrer that starts with it. `https:/` starts them all.
        if engine.is_none() && url::without_scheme(referrer).is_some() && page.starts_with(b"/") {
            referrer[..=referrer.len() - page.len()].clone_into(&mut self.own_site);
        }
        engine
    }

    fn add_asset(&mut self, host: HostId, path: &[u8], referrer: &[u8], cell: Cell) {
        let asset = self.assets.url(host, path);
        self.assets.add_cell(asset, cell);
        self.assets.add_page(asset, url::host_and_path(referrer, &mut self.text));
        if self.assets.is_large() {
            self.writer.add_all(&mut self.assets);
        }
    }
}
