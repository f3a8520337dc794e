//! Says what the exports show of what pages earn, where they take the place of a log's landings.

use super::JudgedUrl;
use crate::base::setting::Message;
use crate::base::unit::Unit;
use crate::read::format::{ClickKind, Indexing, TableLimit};
use crate::traffic::{ClickTable, Client, Engine, ListedBy, Metadata};
use crate::url;

/// The tables of clicks that a job goes by.
pub(crate) struct ExportedClicks {
    /// What the figures are called, such as clicks or sessions.
    pub unit: Unit,
    tables: Vec<ClickTable>,
    /// Whether Bing's clicks are judged for bingbot, and not for the crawlers that the user chose.
    tells_engines_apart: bool,
}

impl ExportedClicks {
    /// Returns the tables, unless there is a log or there are none. A table with a `--weight` counts only if
    /// `weight_is_earned`, which says that its weight is visits and not crawlers' requests.
    pub(super) fn new(metadata: &Metadata, weight_is_earned: bool, tells_engines_apart: bool) -> Option<Self> {
        let mut tables = metadata.click_tables.clone();
        tables.retain(|table| weight_is_earned || !table.is_weighted);
        let weight = metadata.weight.as_deref().filter(|_| weight_is_earned);
        let unweighted = tables.iter().filter(|table| !table.is_weighted).filter_map(|table| table.kind);
        let mut names = weight.into_iter().chain(unweighted.map(|kind| -> &str { kind.plural() }));
        let first = names.next().filter(|_| !metadata.has_log())?;
        let name = if names.all(|name| name.eq_ignore_ascii_case(first)) { first } else { "visits" };
        Some(Self { unit: Unit::Named(name.into()), tables, tells_engines_apart })
    }

    fn is_bings(&self, table: &ClickTable) -> bool {
        self.tells_engines_apart && table.kind == Some(ClickKind::BingClicks)
    }

    /// Returns whether some table gives the clicks of an engine. An old snapshot has a weight, and no table.
    pub(crate) fn has(&self, engine: Engine) -> bool {
        match engine {
            Engine::Bing => self.tables.iter().any(|table| self.is_bings(table)),
            Engine::Default => self.tables.is_empty() || self.tables.iter().any(|table| !self.is_bings(table)),
        }
    }

    /// Returns what a report must say of the tables.
    pub(super) fn caveats(&self) -> impl Iterator<Item = Message> {
        let unit = self.unit.plural();
        let of_limit = [false, true]
            .into_iter()
            .find_map(|has_query| self.limit(has_query))
            .map(|limit| format!("The table of {unit} {}, so a URL that it lacks may earn some.", limit.in_words()));
        let overlapping = self.tables.iter().filter(|table| !self.is_bings(table) && !table.is_weighted);
        let of_overlap = (overlapping.count() > 1).then(|| {
            "Where several tables have a page, its highest figure counts, and Bing's come on top.".to_string()
        });
        of_limit.into_iter().chain(of_overlap).map(|text| Message::new(text, &[]))
    }

    /// Returns why a URL that no table lists may earn clicks all the same, if it may.
    pub(crate) fn limit(&self, has_query: bool) -> Option<TableLimit> {
        if !self.has(Engine::Default) {
            return Some(TableLimit::OnlyBing);
        }
        let could_list_it = |table: &&ClickTable| !(self.is_bings(table) || has_query && table.drops_queries);
        let tables = || self.tables.iter().filter(could_list_it);
        // A table that is shorter than a part of the site's pages cannot hold them all.
        let parts = tables().filter(|table| matches!(table.limit, Some(TableLimit::Cut | TableLimit::Filtered)));
        let least_rows = parts.map(|table| table.rows).max().unwrap_or(0);
        if self.tables.is_empty() || tables().any(|table| table.limit.is_none() && table.rows >= least_rows) {
            return None;
        }
        tables().filter_map(|table| table.limit).min().or(Some(TableLimit::NoQueries))
    }
}

impl JudgedUrl<'_, '_> {
    /// Returns what a crawl says of the URL.
    pub(crate) fn indexing(&self) -> Indexing {
        self.clients().filter_map(Client::indexing).max().unwrap_or_default()
    }

    pub(crate) fn is_listed_by(&self, kind: ListedBy) -> bool {
        self.clients().any(|client| *client == Client::Listed(kind))
    }

    /// Returns why the tables of clicks may have left the URL out, unless one of them lists it.
    pub(crate) fn table_limit(&self) -> Option<TableLimit> {
        let clicks = self.plan.clicks.as_ref()?;
        let is_listed = self.has_visits || self.is_listed_by(ListedBy::Clicks(Engine::Default));
        clicks.limit(url::has_query(self.path)).filter(|_| !is_listed)
    }

    fn clients(&self) -> impl Iterator<Item = &Client> {
        self.cells().iter().map(|cell| &self.plan.traffic.clients()[cell.client()])
    }
}
