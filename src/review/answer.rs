//! The facts of the sentence that opens a report.

use super::Review;
use super::figures::Breakdown;
use crate::replay::{CrawlerId, SiteCrawler};
use crate::report::Report;
use crate::unit::Unit;
use crate::wording::file_name;

pub(super) struct Answer {
    pub subject: Subject,
    pub has_baseline: bool,
    pub unit: Unit,
    pub effect: Effect,
    pub urls_opened: u64,
}

pub(super) enum Subject {
    /// By a name that tells it from its baseline.
    Draft(String),
    Drafts(usize),
}

pub(super) enum Effect {
    /// It has at least one of the two.
    Blocks {
        traffic: Option<BlockedTraffic>,
        landings: Option<Part>,
    },
    NothingToJudge,
    /// It is proven to mean the same as the baseline of this name.
    SameAs(String),
    BlocksNothing,
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub newly_blocked: u64,
    pub all: u64,
}

/// What is newly blocked for the crawler that matters most.
pub(super) struct BlockedTraffic {
    pub crawler: String,
    /// Whether some of the requests were not its own, and were only judged as if they were.
    pub is_borrowed: bool,
    pub requests: Part,
    pub urls: Part,
    /// Of all crawlers together, if it is not the only one.
    pub everyones_requests: Option<Part>,
}

impl Review<'_, '_> {
    pub(super) fn answer(&self, report: &Report) -> Answer {
        let subject = match report.sites.as_slice() {
            // Two files of one name are told apart by their folders.
            [site] if site.baseline.as_deref().map(file_name) == Some(file_name(&site.draft)) => {
                Subject::Draft(site.draft.clone())
            }
            [site] => Subject::Draft(file_name(&site.draft).into()),
            sites => Subject::Drafts(sites.len()),
        };
        Answer {
            subject,
            has_baseline: self.plan.has_baseline(),
            unit: report.counted.clone(),
            effect: self.effect(report),
            urls_opened: report.totals.urls_opened.unwrap_or(0),
        }
    }

    fn effect(&self, report: &Report) -> Effect {
        let figures = &self.figures.headline;
        let traffic = if figures.newly_blocked.urls > 0 { self.blocked_traffic() } else { None };
        let landings = Part { newly_blocked: figures.newly_blocked.landings, all: figures.all.landings };
        let landings = (landings.newly_blocked > 0).then_some(landings);
        if traffic.is_some() || landings.is_some() {
            return Effect::Blocks { traffic, landings };
        }
        if !figures.has_requests() {
            return Effect::NothingToJudge;
        }
        if let [site] = report.sites.as_slice()
            && let Some(baseline) = &site.baseline
            && site.equivalent == Some(true)
        {
            return Effect::SameAs(baseline.clone());
        }
        Effect::BlocksNothing
    }

    fn blocked_traffic(&self) -> Option<BlockedTraffic> {
        let lead = self.lead_crawler()?;
        let Breakdown { all, newly_blocked, .. } = self.over_all_sites(lead);
        let everyone = &self.figures.headline;
        let everyones_requests =
            Part { newly_blocked: everyone.newly_blocked.sums.requests, all: everyone.all.sums.requests };
        Some(BlockedTraffic {
            crawler: self.plan.crawler(lead).name.clone(),
            is_borrowed: self.options.all_traffic || self.unattributed_requests() > 0,
            requests: Part { newly_blocked: newly_blocked.sums.requests, all: all.sums.requests },
            urls: Part { newly_blocked: newly_blocked.urls, all: all.urls },
            everyones_requests: (everyone.all.urls > all.urls).then_some(everyones_requests),
        })
    }

    /// Googlebot if it came, and otherwise the busiest that does not ignore robots.txt.
    fn lead_crawler(&self) -> Option<CrawlerId> {
        let crawlers = self.figures.busiest.iter().map(|who| who.crawler);
        let came = crawlers
            .filter(|&id| !self.plan.crawler(id).ignores_robots_txt() && self.over_all_sites(id).has_requests());
        let came: Vec<CrawlerId> = came.collect();
        let googlebot = came.iter().find(|&&id| self.plan.crawler(id).name == "Googlebot");
        googlebot.or(came.first()).copied()
    }

    fn over_all_sites(&self, crawler: CrawlerId) -> Breakdown {
        let mut sum = Breakdown::default();
        for site in self.plan.sites().keys() {
            if let Some(figures) = self.figures.by_crawler.get(&SiteCrawler { site, crawler }) {
                sum.merge(figures);
            }
        }
        sum
    }
}
