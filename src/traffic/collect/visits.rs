//! Collects people's arrivals from other sites: visits, clicks on ads and listings, and the signs that one is forged.

use super::Collector;
use super::context::VisitClients;
use crate::base::day::Day;
use crate::crawler::{self, Click, VisitSource};
use crate::read::format::Record;
use crate::traffic::forgery::{AddressHash, Conduct};
use crate::traffic::{Cell, ClientId, Dates, HostId, StatusClass, Sums};
use crate::url::Resource;

impl Collector<'_> {
    /// Adds what a person's GET from another site shows. It was answered with success, a redirect or an error.
    #[inline(never)]
    pub(super) fn add_arrival(
        &mut self,
        host: HostId,
        record: Record,
        visitors: Option<VisitClients>,
        resource: Resource,
        day: Option<Day>,
    ) {
        let status = StatusClass::of(record.status());
        let day = day.filter(|_| self.dates >= Dates::OfBotsAndVisits);
        let cell_of = |client: ClientId| Cell::new(client, StatusClass::Ok, day, Sums::of_requests(record.weight()));
        let click = Click::of(record.path());
        let clicked = match click {
            Click::Plain => None,
            Click::OnListing(service) => Some(service),
            Click::Paid(network) => network.or_else(|| visitors?.source.ad_network()),
        };
        if let Some(source) = clicked {
            let cell = cell_of(self.clients_of(source).to_pages);
            self.writer.add_unusual(host, crawler::without_click_ids(record.path(), &mut self.text), cell);
        }
        let Some(visitors) = visitors.filter(|_| !matches!(click, Click::Paid(_))) else { return };
        match resource {
            Resource::Image => {
                visitors.to_images.inspect(|&client| self.add_visits(host, record.path(), cell_of(client)));
            }
            Resource::Video => self.add_visits(host, record.path(), cell_of(visitors.to_videos)),
            _ if !matches!(status, StatusClass::Ok | StatusClass::Unknown) => {
                let client = if status == StatusClass::Redirect { visitors.to_redirects } else { visitors.to_errors };
                let conduct = Conduct { engines: visitors.engine_bit, ..Conduct::default() };
                self.add_doubtable_visits(host, record, cell_of(client), conduct);
            }
            _ => {
                let visits = record.weight();
                let opened = Conduct::page_bit(record.path());
                let conduct = Conduct { engines: visitors.engine_bit, opened, visits, ..Conduct::default() };
                self.doubted.all_visits = self.doubted.all_visits.saturating_add(visits);
                self.add_doubtable_visits(host, record, cell_of(visitors.to_pages), conduct);
            }
        }
    }

    /// Adds visits to the URL that search crawlers know.
    pub(super) fn add_visits(&mut self, host: HostId, path: &[u8], visits: Cell) {
        let path = crawler::without_tracking(path, &self.context.tracking_parameters, &mut self.text);
        self.writer.add_one(host, path, visits);
    }

    /// Adds visits that may turn out to be forged. Those to the home page always count, as on a site of one page behind
    /// proxies they are all that there is, and look like a form bot's.
    fn add_doubtable_visits(&mut self, host: HostId, record: Record, visits: Cell, conduct: Conduct) {
        let address = self.note_conduct(record, conduct);
        let path = crawler::without_tracking(record.path(), &self.context.tracking_parameters, &mut self.text);
        match address {
            Some(address) if path != b"/" => self.doubted.hold(address, host, path, visits),
            _ => self.writer.add_one(host, path, visits),
        }
    }

    pub(super) fn note_post(&mut self, record: Record, visitors: Option<VisitClients>) {
        let engines = visitors.map_or(0, |visitors| visitors.engine_bit);
        let posted = Conduct::page_bit(record.path());
        self.note_conduct(record, Conduct { engines, posted, posted_from_search: engines != 0, ..Conduct::default() });
    }

    pub(super) fn note_failure(&mut self, record: Record, visitors: Option<VisitClients>) {
        if let Some(engines) = visitors.map(|visitors| visitors.engine_bit).filter(|&engines| engines != 0) {
            self.note_conduct(record, Conduct { engines, failures: record.weight(), ..Conduct::default() });
        }
    }

    /// Notes what a request's address did, and returns that address, unless it is a browser's or is not logged.
    fn note_conduct(&mut self, record: Record, conduct: Conduct) -> Option<AddressHash> {
        let logged = self.address(record);
        let address = AddressHash::of(logged);
        if logged.is_empty() || self.context.browsers.contains(address) {
            return None;
        }
        self.doubted.note(address, conduct);
        Some(address)
    }

    fn clients_of(&mut self, source: &'static VisitSource) -> VisitClients {
        *self.visitors_by_key.get(source.key().as_bytes(), |_| self.context.visitors(source))
    }
}
