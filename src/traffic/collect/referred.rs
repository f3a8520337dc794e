//! Sorts requests by what their referrers show, and collects the pages that load each asset. `visits` takes the rest.

use super::Collector;
use super::context::VisitClients;
use crate::base::day::Day;
use crate::crawler::{self, VisitSource, VisitSourceKind};
use crate::read::format::Record;
use crate::traffic::entry::EntryExtra;
use crate::traffic::forgery::AddressHash;
use crate::traffic::{Cell, ClientId, HostId, Page, StatusClass};
use crate::url::{self, Resource};

/// The start of the last referrer that sends no visits. Most referrers are the site itself, which is then known by its
/// first bytes. Without this, a replay takes 5% more instructions.
#[derive(Default)]
pub(super) struct OwnSitePrefix {
    /// The referrer's `scheme://host/`, or nothing.
    start: Vec<u8>,
}

impl OwnSitePrefix {
    #[inline(always)]
    fn starts(&self, referrer: &[u8]) -> bool {
        !self.start.is_empty() && referrer.starts_with(&self.start)
    }
}

impl Collector<'_> {
    /// Adds a request, and whatever visit or load it shows.
    #[inline(always)]
    pub(super) fn add_request(&mut self, host: HostId, record: Record, path: &[u8], cell: Cell, day: Option<Day>) {
        if cell.client() != ClientId::PERSON {
            if record.has_referrer() {
                self.add_bots_request(host, path, record.referrer(), record.agent(), cell);
            } else {
                self.writer.add_one(host, path, cell);
            }
        } else if record.is_get() && matches!(record.status(), None | Some(200 | 206 | 304)) {
            self.add_persons_get(host, record, path, cell, day);
        } else {
            self.add_persons_other_request(host, record, cell, day);
        }
    }

    /// Adds a bot's request. If the bot renders pages, the referring page needs whatever it fetched, even by POST.
    #[inline(never)]
    fn add_bots_request(&mut self, host: HostId, path: &[u8], referrer: &[u8], agent: &[u8], cell: Cell) {
        let renders = !agent.is_empty() && {
            let sender = self.senders.get(agent, |agent| self.context.sender(agent));
            sender.renders && sender.check.is_none_or(|check| check.failed != cell.client())
        };
        let is_served = matches!(cell.status(), StatusClass::Ok | StatusClass::Unknown);
        if renders && is_served && (self.own_site.starts(referrer) || self.look_up_visitors(referrer).is_none()) {
            self.loads.add(host, path, url::host_and_path(referrer, &mut self.text), cell);
        } else {
            self.writer.add_unusual(host, path, cell);
        }
    }

    /// Adds a person's successful GET, and the visit or load that it shows. The cell may lack the request's `day`.
    #[inline(always)]
    fn add_persons_get(&mut self, host: HostId, record: Record, path: &[u8], cell: Cell, day: Option<Day>) {
        let referrer = record.referrer();
        let is_own_site = self.own_site.starts(referrer);
        let visitors = if is_own_site { None } else { self.visitors(record) };
        let mut resource = url::resource(path);
        if visitors.is_none() && resource == Resource::Page && url::is_data_endpoint(path) {
            resource = Resource::Code;
        }
        if visitors.is_none() && !referrer.is_empty() && !matches!(resource, Resource::Page | Resource::Accessory) {
            self.context.browsers.insert(AddressHash::of(self.address(record)));
            let page = match url::without_scheme(referrer) {
                Some(page) if is_own_site && url::needs_no_encoding(page) => page,
                _ => url::host_and_path(referrer, &mut self.text),
            };
            if resource == Resource::Code {
                self.loads.add(host, path, page, cell);
            } else {
                self.writer.add_one_with(host, path, cell, EntryExtra::Page(Page { host_and_path: page, loads: 0 }));
            }
            return;
        }
        self.writer.add_one(host, path, cell);
        if resource != Resource::Accessory && (visitors.is_some() || self.is_origin_or_empty(referrer)) {
            self.add_arrival(host, record, visitors, resource, day);
        }
    }

    /// Adds a person's request that is no successful GET. It is a visit if it was redirected or met an error that can
    /// pass, and it may betray a forger.
    #[inline(never)]
    fn add_persons_other_request(&mut self, host: HostId, record: Record, cell: Cell, day: Option<Day>) {
        self.writer.add_unusual(host, record.path(), cell);
        let visitors = if self.own_site.starts(record.referrer()) { None } else { self.visitors(record) };
        if !record.is_get() {
            return self.note_post(record, visitors);
        }
        if matches!(cell.status(), StatusClass::Gone | StatusClass::Other) {
            self.note_failure(record, visitors);
        }
        let may_exist =
            matches!(cell.status(), StatusClass::Redirect | StatusClass::Failure) || record.status() == Some(403);
        if may_exist
            && (visitors.is_some() || self.is_origin_or_empty(record.referrer()))
            && url::resource(record.path()) == Resource::Page
        {
            self.add_arrival(host, record, visitors, Resource::Page, day);
        }
    }

    /// Returns whether a click may have come from another site. A browser tells that site no more than its origin.
    #[inline(always)]
    fn is_origin_or_empty(&self, referrer: &[u8]) -> bool {
        if self.own_site.starts(referrer) {
            return referrer.len() == self.own_site.start.len();
        }
        url::split(referrer).1.len() <= 1
    }

    /// Returns the clients of the visits, if a search engine or an AI assistant sent this request.
    #[inline(never)]
    fn visitors(&mut self, record: Record) -> Option<VisitClients> {
        if record.referrer().is_empty() {
            self.campaign_visitors(record.path())
        } else {
            self.look_up_visitors(record.referrer())
        }
    }

    /// Returns the clients of the visits, if the referrer is a search engine or an AI assistant.
    fn look_up_visitors(&mut self, referrer: &[u8]) -> Option<VisitClients> {
        let (authority, page) = url::split(referrer);
        let look_up = |authority: &[u8]| Some(self.context.visitors(VisitSource::at(&url::host(authority))?));
        let visitors = *self.visitors_by_host.get(authority, look_up);
        // Only `scheme://host/` fixes the host of every referrer that starts with it. `https:/` starts them all.
        if visitors.is_none() && url::without_scheme(referrer).is_some() && page.starts_with(b"/") {
            referrer[..=referrer.len() - page.len()].clone_into(&mut self.own_site.start);
        }
        visitors
    }

    /// Returns the clients of the visits, if `utm_source` names an AI assistant.
    fn campaign_visitors(&mut self, path: &[u8]) -> Option<VisitClients> {
        let named = |name: &[u8]| VisitSource::named_in_campaign(VisitSourceKind::Assistant, name);
        let look_up = |name: &[u8]| Some(self.context.visitors(named(name)?));
        *self.visitors_by_utm_source.get(crawler::campaign_source(path)?, look_up)
    }
}
