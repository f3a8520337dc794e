//! The facts of the sentence that follows a decision.

use std::collections::BTreeMap;

use super::Review;
use super::figures::Breakdown;
use crate::base::unit::Unit;
use crate::base::wording::file_name;
use crate::finding::fact::Share;
use crate::finding::{Code, Finding, Severity};
use crate::project::{CrawlerId, GovernedHost, SiteCrawler, SiteId, Standing};
use crate::report::Report;
use crate::traffic::HostId;

pub(super) struct Answer {
    pub subject: Subject,
    pub has_baseline: bool,
    pub unit: Unit,
    /// Gravest first.
    pub costs: Vec<Cost>,
    pub effect: Effect,
    pub urls_opened: u64,
    /// The errors and warnings that neither a cost nor the opened URLs stand for.
    pub other_findings: u64,
    /// Whether there were landings or protected URLs to weigh it by.
    pub was_weighed: bool,
}

pub(super) enum Subject {
    /// By a name that tells it from its baseline.
    Draft(String),
    Drafts(usize),
}

/// What is newly blocked that should not be. All but the first two count URLs.
pub(super) enum Cost {
    WholeSite,
    Landings(Share),
    ProtectedUrls(u64),
    AiPages(u64),
    Assets(u64),
    Images(u64),
    Sitemaps(u64),
}

pub(super) enum Effect {
    Blocks(BlockedTraffic),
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

pub(super) struct BlockedTraffic {
    pub whose: Whose,
    pub requests: Part,
    pub urls: Part,
}

pub(super) enum Whose {
    AllCrawlers,
    /// `spares_googlebot` says that Googlebot came too, and loses nothing.
    Crawler {
        name: String,
        spares_googlebot: bool,
    },
    /// Some of the requests were not its own, and were only judged as if they were.
    JudgedAs(String),
}

/// The host that a sentence is about. With `None`, it is about the whole replay.
type Scope<'s> = Option<&'s GovernedHost<'s>>;

/// The codes that a [`Cost`] or the opened URLs stand for.
const SAID: [Code; 7] = [
    Code::LandingsBlocked,
    Code::ProtectedUrlsBlocked,
    Code::AiVisitsBlocked,
    Code::AssetsBlocked,
    Code::BlocksAssets,
    Code::ImagesBlocked,
    Code::SitemapBlocked,
];

impl Review<'_, '_> {
    pub(super) fn answer(&self, report: &Report, scope: Scope) -> Answer {
        let severity_of = |finding: &Finding| scope.map_or(Some(finding.severity), |host| host.severity_of(finding));
        let is_grave = |finding: &&Finding| severity_of(finding) > Some(Severity::Note);
        let findings: Vec<&Finding> = report.header.findings.iter().filter(is_grave).collect();
        let costs = self.costs(scope, &findings);
        let urls_opened = report.totals.urls_opened.filter(|_| scope.is_none()).unwrap_or(0);
        let is_said = |finding: &Finding| {
            (!costs.is_empty() && SAID.contains(&finding.code)) || (urls_opened > 0 && finding.code == Code::UrlsOpened)
        };
        let others = findings.iter().filter(|finding| !is_said(finding));
        Answer {
            subject: self.subject(scope),
            has_baseline: self.plan.has_baseline(),
            unit: report.counted.clone(),
            other_findings: others.count() as u64,
            costs,
            effect: self.effect(scope),
            urls_opened,
            was_weighed: scope.map_or_else(|| self.could_weigh_all(), |host| self.could_weigh(host)),
        }
    }

    /// The one site in scope, if there is only one.
    fn only_site(&self, scope: Scope) -> Option<SiteId> {
        match scope {
            Some(host) => Some(host.site),
            None => self.plan.sites().first_key().filter(|_| self.plan.sites().len() == 1),
        }
    }

    fn subject(&self, scope: Scope) -> Subject {
        let Some(site) = self.only_site(scope) else { return Subject::Drafts(self.plan.sites().len()) };
        let site = self.plan.site(site);
        let name = file_name(site.draft.name());
        // Two files of one name are told apart by their folders.
        let is_ambiguous = site.baseline.is_some_and(|baseline| file_name(baseline.name()) == name);
        Subject::Draft(if is_ambiguous { site.draft.name() } else { name }.into())
    }

    fn costs(&self, scope: Scope, findings: &[&Finding]) -> Vec<Cost> {
        let is_shut =
            |finding: &&Finding| finding.code == Code::BlocksEverything && finding.severity == Severity::Error;
        if findings.iter().any(is_shut) {
            return vec![Cost::WholeSite];
        }
        let mut urls: BTreeMap<Code, u64> = BTreeMap::new();
        for (key, sums) in self.harms.sorted() {
            let in_scope = match scope {
                None => sums.evidence.urls,
                Some(host) if host.site != key.rule.site => 0,
                Some(host) => [host.name, ""].iter().filter_map(|name| sums.evidence.urls_by_host.get(*name)).sum(),
            };
            if in_scope > 0
                && key.standing == Standing::New
                && !self.request.accepts_rule(key.code, self.plan.rule(key.rule))
            {
                *urls.entry(key.code).or_default() += in_scope;
            }
        }
        let others = urls.into_iter().filter_map(|(code, urls)| match code {
            Code::ProtectedUrlsBlocked => Some(Cost::ProtectedUrls(urls)),
            Code::AiVisitsBlocked => Some(Cost::AiPages(urls)),
            Code::AssetsBlocked => Some(Cost::Assets(urls)),
            Code::ImagesBlocked => Some(Cost::Images(urls)),
            Code::SitemapBlocked => Some(Cost::Sitemaps(urls)),
            _ => None,
        });
        self.landings_cost(scope).map(Cost::Landings).into_iter().chain(others).collect()
    }

    /// On the host in scope that loses the largest share.
    fn landings_cost(&self, scope: Scope) -> Option<Share> {
        let landings = &self.questions.landings;
        let mut by_host: BTreeMap<HostId, u64> = BTreeMap::new();
        for (&(key, host), &part) in &landings.blocked {
            let is_in_scope = scope.is_none_or(|wanted| wanted.id == Some(host));
            if is_in_scope && key.standing == Standing::New {
                let sum = by_host.entry(host).or_default();
                *sum = sum.saturating_add(part);
            }
        }
        let shares = by_host.into_iter().map(|(host, part)| {
            let name = &self.traffic.hosts()[host];
            let names_host = scope.is_none() && self.plan.has_several_hosts() && !name.is_empty();
            Share { part, all: landings.all[&host], host: names_host.then(|| name.clone()), is_grave: false }
        });
        shares.reduce(|worst, next| if next.is_graver_than(&worst) { next } else { worst })
    }

    fn effect(&self, scope: Scope) -> Effect {
        let (all, blocked) = match scope {
            None => (self.figures.headline.all, self.blocked_traffic()),
            Some(host) => {
                let amounts = self.amounts_on(host);
                let figures =
                    Breakdown { all: amounts.all, newly_blocked: amounts.newly_blocked, ..Breakdown::default() };
                (amounts.all, blocked_part(Whose::AllCrawlers, &figures))
            }
        };
        if let Some(blocked) = blocked {
            return Effect::Blocks(blocked);
        }
        if all.urls == 0 {
            return Effect::NothingToJudge;
        }
        if let Some(site) = self.only_site(scope)
            && let Some(baseline) = self.plan.site(site).baseline
            && self.plan.diff(site).is_some_and(|diff| diff.equivalent == Some(true))
        {
            return Effect::SameAs(baseline.name().into());
        }
        Effect::BlocksNothing
    }

    /// Of Googlebot if it loses anything, and otherwise of the crawler that loses the most.
    fn blocked_traffic(&self) -> Option<BlockedTraffic> {
        let obeying = self.plan.crawlers().iter_enumerated().filter(|(_, crawler)| !crawler.ignores_robots_txt());
        let all: Vec<(&String, Breakdown)> =
            obeying.map(|(id, crawler)| (&crawler.name, self.over_all_sites(id))).collect();
        let losing = all.iter().filter(|(_, figures)| figures.newly_blocked.urls > 0);
        let (name, figures) =
            losing.max_by_key(|(name, figures)| (*name == "Googlebot", figures.newly_blocked.sums.requests, *name))?;
        let googlebot_came = all.iter().any(|(name, figures)| *name == "Googlebot" && figures.has_requests());
        let whose = if self.request.all_traffic || self.counted_input().unattributed_requests() > 0 {
            Whose::JudgedAs(name.to_string())
        } else {
            Whose::Crawler { name: name.to_string(), spares_googlebot: googlebot_came && *name != "Googlebot" }
        };
        blocked_part(whose, figures)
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

fn blocked_part(whose: Whose, figures: &Breakdown) -> Option<BlockedTraffic> {
    let Breakdown { all, newly_blocked, .. } = figures;
    (newly_blocked.urls > 0).then_some(BlockedTraffic {
        whose,
        requests: Part { newly_blocked: newly_blocked.sums.requests, all: all.sums.requests },
        urls: Part { newly_blocked: newly_blocked.urls, all: all.urls },
    })
}
