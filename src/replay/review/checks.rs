//! Which kinds of harm this input could show.

use super::Review;
use crate::base::setting::Message;
use crate::base::unit::Unit;
use crate::lint;
use crate::project::SiteId;
use crate::report::{Check, CheckRow};
use crate::traffic::{Client, Visit};

/// What a check looked at.
pub(super) enum Ran {
    Landings(u64),
    Weight(Unit, u64),
    AiVisits(u64),
    Images,
    Resources,
    Protected(u64),
    Opened,
}

/// Why a check could not run, or not in full.
pub(super) enum NotRun {
    ExportHasNoWeight,
    /// The weight column of this name is taken to count crawlers' requests.
    WeightIsNotVisits(String),
    NoLog,
    NoUserAgents,
    NoReferrers,
    NoVisitors,
    /// The sites that have no landings, where others have.
    NoLandingsOn(Vec<String>),
    LeftOutByAgent,
    OldSnapshot,
    NoImages,
    NoResources,
    NothingProtected,
    ProtectedAreElsewhere,
    NoBaseline,
    BaselineNotText,
}

impl Review<'_, '_> {
    pub(super) fn checks(&self, unit: &Unit) -> Vec<CheckRow> {
        let row = |&check: &Check| {
            let outcome = match check {
                Check::Landings => self.landings_check(unit),
                Check::AiVisits => self.ai_visits_check(),
                Check::Images => self.images_check(),
                Check::Resources => self.resources_check(),
                Check::Protected => self.protected_check(),
                Check::Opened => self.opened_check(),
            };
            CheckRow {
                check,
                ran: outcome.is_ok(),
                reason: outcome.map_or_else(|why| why.message(), |ran| Message::new(ran.to_string(), &[])),
            }
        };
        Check::ALL.iter().map(row).collect()
    }

    /// The landings of a site's hosts, or the weight of its rows.
    pub(super) fn earned_on(&self, site: SiteId) -> u64 {
        let own = self.questions.landings.all.iter().filter(|(host, _)| self.plan.site_of(**host) == Some(site));
        own.map(|(_, earned)| *earned).fold(0, u64::saturating_add)
    }

    /// All sites but one for "the other hosts" that there turn out to be none of.
    pub(super) fn sites_in_use(&self) -> impl Iterator<Item = SiteId> {
        self.plan.sites().iter_enumerated().filter_map(|(id, site)| {
            let is_spare = self.plan.sites().len() > 1 && site.host.is_none();
            let traffic = self.figures.by_site[id].all;
            (!is_spare || traffic.urls > 0 || traffic.visits() > 0).then_some(id)
        })
    }

    fn need_referrers(&self) -> Result<(), NotRun> {
        let metadata = self.traffic.metadata();
        if !metadata.has_log() {
            return Err(NotRun::NoLog);
        }
        if !metadata.has_referrers {
            return Err(if self.counted_input().unattributed_requests() > 0 {
                NotRun::NoUserAgents
            } else {
                NotRun::NoReferrers
            });
        }
        Ok(())
    }

    fn need_kept(is_omitted: bool) -> Result<(), NotRun> {
        if is_omitted { Err(NotRun::OldSnapshot) } else { Ok(()) }
    }

    fn leaves_out(&self, kind: Visit) -> bool {
        let mut clients = self.traffic.clients().iter_enumerated();
        clients
            .any(|(id, client)| matches!(client, Client::Visit(visit, _) if *visit == kind) && self.plan.leaves_out(id))
    }

    fn landings_check(&self, unit: &Unit) -> Result<Ran, NotRun> {
        if !self.plan.weight_is_earned {
            self.need_referrers().map_err(|why| match (why, &self.traffic.metadata().weight) {
                (NotRun::NoLog, Some(column)) => NotRun::WeightIsNotVisits(column.clone()),
                (NotRun::NoLog, None) => NotRun::ExportHasNoWeight,
                (why, _) => why,
            })?;
        }
        let earned = self.sites_in_use().map(|site| self.earned_on(site)).fold(0, u64::saturating_add);
        if earned == 0 {
            return Err(if self.plan.weight_is_earned && !self.request.is_for_agents_only() {
                NotRun::ExportHasNoWeight
            } else if self.plan.weight_is_earned || self.leaves_out(Visit::Landing) {
                NotRun::LeftOutByAgent
            } else {
                NotRun::NoVisitors
            });
        }
        let without = self.sites_in_use().filter(|&site| self.earned_on(site) == 0);
        let hosts: Vec<String> = without.filter_map(|site| self.host(site)).collect();
        if !hosts.is_empty() {
            return Err(NotRun::NoLandingsOn(hosts));
        }
        Ok(if self.plan.weight_is_earned { Ran::Weight(unit.clone(), earned) } else { Ran::Landings(earned) })
    }

    /// To find none is a result only in a log that shows other visits, and so has people's referrers.
    fn ai_visits_check(&self) -> Result<Ran, NotRun> {
        self.need_referrers()?;
        Self::need_kept(self.traffic.metadata().omits.ai_visits)?;
        if self.leaves_out(Visit::Ai) {
            return Err(NotRun::LeftOutByAgent);
        }
        let all = self.figures.headline.all;
        if all.visits() == 0 && !self.leaves_out(Visit::Landing) {
            return Err(NotRun::NoVisitors);
        }
        Ok(Ran::AiVisits(all.ai_visits))
    }

    fn images_check(&self) -> Result<Ran, NotRun> {
        Self::need_kept(self.traffic.metadata().omits.image_visits)?;
        if !self.plan.judges_images() {
            return Err(NotRun::LeftOutByAgent);
        }
        if self.questions.images.any_seen || self.protected.images > 0 {
            return Ok(Ran::Images);
        }
        self.need_referrers()?;
        Err(NotRun::NoImages)
    }

    fn resources_check(&self) -> Result<Ran, NotRun> {
        self.need_referrers()?;
        Self::need_kept(self.traffic.metadata().omits.other_resources)?;
        if self.questions.assets.any_seen { Ok(Ran::Resources) } else { Err(NotRun::NoResources) }
    }

    fn protected_check(&self) -> Result<Ran, NotRun> {
        match self.protected.judged.values().sum() {
            0 if self.protected.unjudged > 0 => Err(NotRun::ProtectedAreElsewhere),
            0 => Err(NotRun::NothingProtected),
            urls => Ok(Ran::Protected(urls)),
        }
    }

    fn opened_check(&self) -> Result<Ran, NotRun> {
        if !self.plan.has_baseline() {
            return Err(NotRun::NoBaseline);
        }
        let mut baselines = self.plan.sites().iter().filter_map(|site| site.baseline);
        if baselines.any(|baseline| lint::check_compared(baseline).is_some()) {
            return Err(NotRun::BaselineNotText);
        }
        Ok(Ran::Opened)
    }
}
