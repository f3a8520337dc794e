//! What a referrer shows: a landing from a search engine, or a page that loads its CSS or JavaScript.

use super::Collector;
use crate::traffic::cell::{Cell, Client, Facet, Outcome, Sums};
use crate::url::{self, Resource};
use crate::{crawler, simd};

impl Collector<'_> {
    /// Most referrers are the site itself, which is then known by its first bytes.
    #[inline(always)]
    pub(super) fn is_own_site(&self, referrer: &[u8]) -> bool {
        (1..=referrer.len()).contains(&self.own_site.len())
            && simd::equal::<16>(&referrer[..self.own_site.len()], &self.own_site)
    }

    /// Adds a person's successful GET that has a referrer.
    #[inline(never)]
    pub(super) fn add_referred(&mut self, host: u32, path: &[u8], referrer: &[u8], cell: Cell) {
        let engine = if self.is_own_site(referrer) { None } else { self.engine(referrer) };
        if engine.is_none() && url::resource(path) == Resource::Code {
            return self.add_asset(host, path, referrer, cell);
        }
        self.writer.add_one(host, path, cell);
        if let Some(engine) = engine
            && let Some(path) = crawler::landing_path(path, &mut self.text)
        {
            let facet = Facet::new(engine, Outcome::Ok as u8, cell.facet.day());
            self.writer.add_one(host, path, Cell { facet, sums: Sums::of_requests(cell.sums.requests) });
        }
    }

    /// The client of the landings from a referrer, if it is a search engine.
    fn engine(&mut self, referrer: &[u8]) -> Option<u32> {
        let ((site, page), clients) = (url::split(referrer), &self.context.clients);
        let landings = |name: &str| clients.of(Client::Landing(name.into()));
        let engine = *self.engines.get(site, |site| crawler::crawler_behind(&url::host(site)).map(landings));
        // Only `scheme://host/` fixes the host of every referrer that starts with it. `https:/` starts them all.
        if engine.is_none() && url::without_scheme(referrer).is_some() && page.starts_with(b"/") {
            referrer[..=referrer.len() - page.len()].clone_into(&mut self.own_site);
        }
        engine
    }

    fn add_asset(&mut self, host: u32, path: &[u8], referrer: &[u8], cell: Cell) {
        let asset = self.assets.url(host, path);
        self.assets.add(asset, cell);
        self.assets.add_page(asset, url::host_and_path(referrer, &mut self.text));
        if self.assets.is_large() {
            self.writer.add_all(&mut self.assets);
        }
    }
}
