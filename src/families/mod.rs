//! Puts every URL in its family, and counts each family's traffic and the price of its rules exactly.
//!
//! `census` lists and samples the URLs. [`Families`] sorts them into the suspects that `waste` learns and into
//! `sections`, and keeps a `tally` of each over the `days`. `names` gives each a name, and `trouble` tells what has
//! gone wrong with one. Suggestions and the weekly check both start from these.

mod census;
mod days;
mod names;
mod sections;
mod tally;
mod trouble;

pub(crate) use census::{Census, CensusDays, CountedUrl, Samples, UrlEventKind, is_studied};
pub(crate) use days::{CoveredDays, WEEK};
use foldhash::HashMap;
pub(crate) use names::names;
use sections::{Sections, SiteSection};
pub(crate) use tally::Tally;
pub(crate) use trouble::{LostPages, are_frequent_errors};

use crate::base::day::Day;
use crate::base::error::Result;
use crate::base::sorted::SortedMap;
use crate::base::unit::Unit;
use crate::project::Plan;
use crate::rules::matcher::Search;
use crate::traffic::PathList;
use crate::url::names::FamilyKind;
use crate::waste::{
    Parts, Pricer, Prices, SampledUrl, StudiedUrl, Study, StudyInput, SuspectId, Suspects, UrlRecord, UrlRole,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FamilyKey {
    Suspect(SuspectId),
    Section(SiteSection),
}

impl FamilyKey {
    /// Returns whether the family is spam that the live file blocks. All other spam is a suspect.
    #[inline]
    fn is_blocked_spam(self) -> bool {
        matches!(self, Self::Section(section) if section.kind == FamilyKind::Spam)
    }
}

/// The samples of the crawled URLs, and of those that are visited or protected.
pub(crate) type SampledUrls = (Vec<SampledUrl>, Vec<SampledUrl>);

pub(crate) fn learn_suspects<'s>(plan: &'s Plan, (crawled, valued): &'s SampledUrls) -> Suspects<'s> {
    let metadata = plan.traffic.metadata();
    Suspects::learn(Study::new(StudyInput {
        crawled,
        valued,
        tracking_parameters: &metadata.tracking_parameters,
        last_year: metadata.last_year(),
        within: None,
    }))
}

/// The families of a site, with their traffic.
pub(crate) struct Families<'s> {
    pub suspects: Suspects<'s>,
    /// The suspects that the site has under a file that blocks nothing, if the live file may hide spam.
    unblocked: Option<&'s Suspects<'s>>,
    sections: Sections,
    pub days: CoveredDays,
    /// Each family that has a request or a visit.
    pub tallies: SortedMap<FamilyKey, Tally>,
    pub prices: Prices,
    /// The traffic of the whole site.
    pub all: Tally,
    /// What the tallies' requests are.
    pub unit: Unit,
    /// Whether exports give the visits. They have no days, and do not show what people browse.
    pub goes_by_exports: bool,
    pub crawl_has_open_pages: bool,
    /// How many visits of the tallies make one that was seen, which is more than 1 in a sampled log.
    pub visits_per_seen: u64,
}

impl<'s> Families<'s> {
    /// Learns the families from samples of the crawled and the visited URLs, and counts them on all `urls`. `days` are
    /// those of the census. With an `end`, only the days before it count.
    pub(crate) fn count(
        plan: &'s Plan,
        urls: &PathList<CountedUrl>,
        sampled: &'s SampledUrls,
        days: &CoveredDays,
        end: Option<Day>,
    ) -> Result<Self> {
        Self::count_with_blocked_spam(plan, urls, sampled, None, days, end)
    }

    /// Counts the families as [`Self::count`] does. A blocked URL is spam if it is so among the `unblocked` suspects.
    pub(crate) fn count_with_blocked_spam(
        plan: &'s Plan,
        urls: &PathList<CountedUrl>,
        sampled: &'s SampledUrls,
        unblocked: Option<&'s Suspects<'s>>,
        days: &CoveredDays,
        end: Option<Day>,
    ) -> Result<Self> {
        let metadata = plan.traffic.metadata();
        let suspects = learn_suspects(plan, sampled);
        let mut families = Self {
            sections: Sections::learn(&suspects),
            suspects,
            unblocked,
            days: end.map_or_else(|| days.clone(), |end| days.before(end)),
            tallies: SortedMap::new(),
            prices: Prices::default(),
            all: Tally::default(),
            unit: Unit::Urls,
            goes_by_exports: plan.clicks.is_some(),
            crawl_has_open_pages: plan.crawl_has_open_pages(),
            visits_per_seen: metadata.requests_per_seen(),
        };

        let recent = families.days.recent().first().copied();
        let pricer = Pricer::new(&families.suspects, metadata.masked);
        let new = || (HashMap::<FamilyKey, Tally>::default(), pricer.empty_prices(), Search::default());
        let parts = urls.fold(plan.request.cancel(), new, |(tallies, prices, search), url, path| {
            let mut record = url.record(end);
            let key = families.key_of(&record, path.for_matching());
            tallies.entry(key).or_default().add(&url, &record, end, recent);
            // Crawlers have to see that spam is gone, so the rules of other families must leave it open too.
            record.is_needed |= families.is_spam(key);
            pricer.add(prices, &record, path, search);
        })?;
        families.prices = pricer.empty_prices();
        for (tallies, prices, _) in parts {
            tallies.iter().for_each(|(&key, tally)| families.tallies.entry(key).or_default().merge(tally));
            families.prices.merge(prices);
        }
        families.all = Tally::sum(families.tallies.values());
        // The census counts each URL once where its weight is its visits.
        if !plan.weight_is_earned {
            families.unit = plan.unit(families.all.urls, families.all.requests);
        }
        families.tallies.retain(|_, tally| tally.urls > 0 || tally.visits() > 0);
        Ok(families)
    }

    #[inline]
    pub(crate) fn key_of(&self, record: &UrlRecord, path: &[u8]) -> FamilyKey {
        let study = &self.suspects.study;
        let parts = Parts::of(path);
        let place = study.places.of(&parts);
        if record.role == UrlRole::Page
            && let Some(id) = self.suspects.of(&parts, place)
        {
            return FamilyKey::Suspect(id);
        }
        let section = self.sections.of(study, record, &parts, place);
        let is_spam = record.role == UrlRole::Blocked && self.unblocked.is_some_and(|all| all.takes_for_spam(&parts));
        FamilyKey::Section(if is_spam { SiteSection { kind: FamilyKind::Spam, ..section } } else { section })
    }

    #[inline]
    pub(crate) fn is_spam(&self, key: FamilyKey) -> bool {
        match key {
            FamilyKey::Suspect(id) => self.suspects.all[id].sign.kind == FamilyKind::Spam,
            FamilyKey::Section(_) => key.is_blocked_spam(),
        }
    }

    /// Returns whether most of some requests are for a URL that was not requested again, so that new ones keep
    /// appearing.
    pub(crate) fn is_endless(&self, tally: &Tally) -> bool {
        !self.unit.counts_urls() && 2 * tally.urls_crawled_once > tally.requests
    }

    /// Returns the sampled URLs of each family.
    pub(crate) fn members(&self) -> SortedMap<FamilyKey, Vec<&StudiedUrl<'s>>> {
        let mut members: SortedMap<FamilyKey, Vec<_>> = SortedMap::new();
        for url in &self.suspects.study.urls {
            members.entry(self.key_of(&url.sampled.record, &url.sampled.path)).or_default().push(url);
        }
        members
    }
}
