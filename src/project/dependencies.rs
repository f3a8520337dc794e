//! Prepares the table of uses for some traffic: which client's requests show which use, and on which crawlers it depends.

use serde::{Deserialize, Serialize};

use super::roles::Roles;
use super::{CrawlerId, Place, Request};
use crate::base::id::{TiVec, id};
use crate::base::sort::StableSort;
use crate::crawler::{Crawler, VisitSource};
use crate::finding::Code;
use crate::read::format::Indexing;
use crate::traffic::{Client, ClientId, Traffic, Visit};
use crate::uses::{self, ShownBy, Use, UseId, UseSign};

id! {
    /// The index of a [`Dependency`]. It differs from run to run.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct DependencyId;
}

/// One sign of a use, with the crawlers that must be able to fetch a URL which shows it.
pub(crate) struct Dependency {
    pub use_id: UseId,
    pub row: &'static Use,
    pub sign: &'static UseSign,
    /// The use is at risk if any one of these is blocked. There is at least one.
    pub crawlers: Vec<NeededCrawler>,
    /// The sender of the visits, if visits from a known source are the sign.
    pub source: Option<&'static VisitSource>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct NeededCrawler {
    pub crawler: CrawlerId,
    /// The crawler that reads pages for the same engine. It differs from `crawler` if that fetches only images or videos.
    pub page_reader: CrawlerId,
}

#[derive(Default)]
pub(crate) struct Dependencies {
    pub all: TiVec<DependencyId, Dependency>,
    /// The dependencies that each client's requests for a URL can show. Each comes with the
    /// [kinds](UseSign::kinds) of URL that it holds for, which rule most of them out at once.
    pub by_client: TiVec<ClientId, Vec<(DependencyId, u8)>>,
    /// The dependencies that a page's load of a URL can show.
    pub of_loads: Vec<(DependencyId, u8)>,
    /// For each agent, the crawler that fetches images for its engine.
    pub image_crawlers: Vec<CrawlerId>,
    /// Whether each crawler fetches nothing but images.
    pub fetches_only_images: TiVec<CrawlerId, bool>,
}

impl Dependencies {
    /// Works out the dependencies, and adds the crawlers that they name to `roles`. Those need not have come.
    pub(super) fn new(traffic: &Traffic, request: &Request, roles: &mut Roles) -> Self {
        let mut builder = DependencyBuilder { request, roles, built: Self::default() };
        builder.built.by_client = traffic.clients().iter().map(|_| Vec::new()).collect();
        // Client ids depend on timing. Taking the clients in sorted order numbers the crawlers alike in every run.
        let mut clients: Vec<_> = traffic.clients().iter_enumerated().collect();
        clients.stable_sort_by_key(|(_, client)| *client);
        for (use_id, row) in uses::all().iter_enumerated() {
            for sign in &row.signs {
                if matches!(sign.by, ShownBy::Load) {
                    let names = builder.main_crawlers();
                    let dependency = builder.add(use_id, sign, names, None);
                    builder.built.of_loads.extend(dependency.map(|id| (id, sign.kinds())));
                }
                for &(id, client) in &clients {
                    let dependency = builder.of_client(use_id, sign, id, client);
                    builder.built.by_client[id].extend(dependency.map(|id| (id, sign.kinds())));
                }
            }
        }
        builder.finish()
    }
}

struct DependencyBuilder<'a> {
    request: &'a Request,
    roles: &'a mut Roles,
    built: Dependencies,
}

impl DependencyBuilder<'_> {
    /// Returns the dependency that a client's requests show through a sign, if they show it.
    fn of_client(
        &mut self,
        use_id: UseId,
        sign: &'static UseSign,
        id: ClientId,
        client: &Client,
    ) -> Option<DependencyId> {
        let role = &self.roles.by_client[id];
        let names_of = |is_wanted: &dyn Fn(&Crawler) -> bool| -> Vec<String> {
            let crawlers = role.crawlers.iter().map(|&crawler| &self.roles.crawlers[crawler]);
            crawlers.filter(|crawler| is_wanted(crawler)).map(|crawler| crawler.name.clone()).collect()
        };
        let is_fetch = matches!(role.place, Place::Replayed | Place::Listed);
        let is_earned = role.is_earned || role.place == Place::Visit(Visit::Landing);
        let mut source = None;
        let names = match (&sign.by, client) {
            (_, Client::Visit(visit, key)) if sign.is_shown_by_visits(*visit, key) => {
                source = VisitSource::with_key(key);
                names_of(&|_| true)
            }
            (_, Client::Listed(_) | Client::Clicks(_))
                if is_earned && sign.is_shown_by_visits(Visit::Landing, &String::new()) =>
            {
                names_of(&Crawler::can_send_visits)
            }
            (ShownBy::Noindex, _) if client.indexing() == Some(Indexing::Noindex) => self.main_crawlers(),
            (ShownBy::Crawl, _) if role.place == Place::Listed && client.indexing().is_some() => self.main_crawlers(),
            (ShownBy::Fetch(list), _) if is_fetch => names_of(&|crawler| list.has(crawler)),
            (ShownBy::AnyFetch, _) if is_fetch => names_of(&|crawler| !uses::gives_nothing_back(crawler)),
            (ShownBy::AnyFetch, _) if role.place == Place::UnknownBot && !self.request.is_for_agents_only() => {
                vec!["*".into()]
            }
            _ => return None,
        };
        let is_left_out = names.is_empty() && !matches!(client, Client::Visit(..));
        let names = match &sign.needs {
            Some(needed) if !is_left_out => needed.iter().filter(|name| self.is_chosen(name)).cloned().collect(),
            _ => names,
        };
        self.add(use_id, sign, names, source)
    }

    fn is_chosen(&self, name: &str) -> bool {
        let is_it = |agent: &CrawlerId| self.roles.crawlers[*agent].name == name;
        !self.request.is_for_agents_only() || self.roles.agents.iter().any(is_it)
    }

    /// Returns the crawlers that the files and the directives of pages are judged for.
    fn main_crawlers(&self) -> Vec<String> {
        if !self.request.is_for_agents_only() {
            return self.request.catalogue.main_search_crawlers().map(|crawler| crawler.name.clone()).collect();
        }
        let agents = self.roles.agents.iter().map(|&agent| &self.roles.crawlers[agent]);
        agents.filter(|agent| !uses::gives_nothing_back(agent)).map(|agent| agent.name.clone()).collect()
    }

    /// Returns the dependency of a sign on the crawlers with these names, unless none of them obeys robots.txt.
    fn add(
        &mut self,
        use_id: UseId,
        sign: &'static UseSign,
        names: Vec<String>,
        source: Option<&'static VisitSource>,
    ) -> Option<DependencyId> {
        let mut crawlers: Vec<_> = names.iter().map(|name| self.needed(&uses::all()[use_id], name)).collect();
        crawlers.retain(|needed| !self.roles.crawlers[needed.crawler].ignores_robots_txt());
        if crawlers.is_empty() {
            return None;
        }
        let key_of = |source: Option<&'static VisitSource>| source.map(VisitSource::key);
        let is_same = |known: &Dependency| {
            std::ptr::eq(known.sign, sign) && known.crawlers == crawlers && key_of(known.source) == key_of(source)
        };
        let known = self.built.all.position(is_same);
        let new = Dependency { use_id, row: &uses::all()[use_id], sign, crawlers, source };
        Some(known.unwrap_or_else(|| self.built.all.push_and_get_key(new)))
    }

    fn needed(&mut self, row: &Use, name: &str) -> NeededCrawler {
        NeededCrawler {
            crawler: self.roles.enrol_named(row.crawler_for(name), &self.request.catalogue),
            page_reader: self.roles.enrol_named(row.page_reader_for(name), &self.request.catalogue),
        }
    }

    /// Adds the crawlers that are judged apart from any sign: those of images, and one that stands for unknown bots.
    fn finish(mut self) -> Dependencies {
        self.roles.enrol_named("*", &self.request.catalogue);
        let (_, images) = uses::with_code(Code::ImagesBlocked).expect("images are a use");
        for agent in self.roles.agents.clone() {
            let name = self.roles.crawlers[agent].name.clone();
            let needed = self.needed(images, &name);
            self.built.image_crawlers.push(needed.crawler);
        }
        let is_for_images = |crawler: &Crawler| images.page_reader_for(&crawler.name) != crawler.name;
        Dependencies { fetches_only_images: self.roles.crawlers.iter().map(is_for_images).collect(), ..self.built }
    }
}
