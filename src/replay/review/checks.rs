//! Says, for each kind of harm, whether this input could show it, and what the check looked at or lacked.

use super::Review;
use crate::base::setting::{Message, Setting};
use crate::base::wording::{count, list};
use crate::crawler::Purpose;
use crate::lint;
use crate::project::SiteId;
use crate::report::{Check, CheckRow};
use crate::traffic::{Client, Visit};

/// What a check looked at, or why it could not run in full.
type CheckResult = Result<String, Message>;

const NO_VISITORS: &str = "no referrer in the log shows a visit from a search engine";

impl Review<'_, '_> {
    pub(super) fn checks(&self) -> Vec<CheckRow> {
        let row = |&check: &Check| {
            let outcome = match check {
                Check::Landings => self.landings_check(),
                Check::AiVisits => self.ai_visits_check(),
                Check::Images => self.images_check(),
                Check::Resources => self.resources_check(),
                Check::Protected => self.protected_check(),
                Check::Opened => self.opened_check(),
            };
            CheckRow {
                check,
                ran: outcome.is_ok(),
                reason: outcome.map_or_else(|why| why, |ran| Message::new(ran, &[])),
            }
        };
        Check::ALL.iter().map(row).collect()
    }

    /// Returns the landings of a site's hosts, or the weight of its rows in an export.
    pub(super) fn earned_on(&self, site: SiteId) -> u64 {
        let own =
            self.questions.harm_checks.landings.all.iter().filter(|(host, _)| self.plan.site_of(**host) == Some(site));
        own.map(|(_, earned)| *earned).fold(0, u64::saturating_add)
    }

    /// Returns all sites, except a site for "the other hosts" if there turn out to be no other hosts.
    pub(super) fn sites_in_use(&self) -> impl Iterator<Item = SiteId> {
        self.plan.sites().iter_enumerated().filter_map(|(id, site)| {
            let is_spare = self.plan.sites().len() > 1 && site.host.is_none();
            let traffic = self.figures.by_site[id].all;
            (!is_spare || traffic.urls > 0 || traffic.visits() > 0).then_some(id)
        })
    }

    fn need_referrers(&self) -> Result<(), Message> {
        let metadata = self.plan.traffic.metadata();
        require(metadata.has_log(), "it needs a log with referrers")?;
        let has_agents = metadata.has_referrers || self.counted_input().unattributed_requests() == 0;
        require(has_agents, "the log has no user agents, so no referrer is known to be a person's")?;
        require(metadata.has_referrers, "the log has no referrers")
    }

    /// Returns whether the request leaves out a crawler that some visits of this kind would be judged for.
    fn leaves_out(&self, kind: Visit) -> bool {
        self.plan.traffic.clients().iter_enumerated().any(|(id, client)| {
            matches!(client, Client::Visit(visit, _) if *visit == kind) && self.plan.role(id).crawlers.is_empty()
        })
    }

    fn landings_check(&self) -> CheckResult {
        let metadata = self.plan.traffic.metadata();
        let is_weighted = self.plan.weight_is_earned;
        let no_weight = || Message::new("an export has no referrers; weigh it by its clicks", &[Setting::Weight]);
        if !is_weighted && !metadata.has_log() {
            let column = metadata.weight.as_ref().ok_or_else(no_weight)?;
            let why = format!("the column `{column}` is taken to count crawlers' requests, and not visits");
            return Err(Message::new(why, &[Setting::WeightKind]));
        }
        if !is_weighted {
            self.need_referrers()?;
        }
        let earned = self.sites_in_use().map(|site| self.earned_on(site)).fold(0, u64::saturating_add);
        if earned == 0 && is_weighted && !self.plan.request.is_for_agents_only() {
            return Err(no_weight());
        }
        need_crawlers(earned > 0 || !(is_weighted || self.leaves_out(Visit::Landing)))?;
        require(earned > 0, NO_VISITORS)?;
        let without = self.sites_in_use().filter(|&site| self.earned_on(site) == 0);
        let hosts: Vec<String> = without.filter_map(|site| self.host(site)).collect();
        if !hosts.is_empty() {
            let why = format!("no referrer or click shows a visit from a search engine to {}", list(hosts, 3));
            return Err(Message::new(why, &[]));
        }
        Ok(format!("weighed {}", if is_weighted { self.unit.count(earned) } else { count(earned, "landing") }))
    }

    /// Finding no AI visit is a result only in a log that shows other visits, and so has people's referrers.
    fn ai_visits_check(&self) -> CheckResult {
        self.need_referrers()?;
        need_kept(self.plan.traffic.metadata().omits.ai_visits)?;
        need_crawlers(!self.leaves_out(Visit::Ai))?;
        let all = self.figures.headline.all;
        require(all.visits() > 0 || self.leaves_out(Visit::Landing), NO_VISITORS)?;
        Ok(match all.ai_visits {
            0 => "no visit in the log is from an AI assistant".into(),
            visits => format!("weighed {} from AI assistants", count(visits, "visit")),
        })
    }

    fn images_check(&self) -> CheckResult {
        need_kept(self.plan.traffic.metadata().omits.image_visits)?;
        need_crawlers(self.plan.main_crawlers().iter().any(|crawler| crawler.purpose == Purpose::Search))?;
        if self.questions.harm_checks.images.any_seen || self.protected.images > 0 {
            return Ok("judged the images that the input shows".into());
        }
        self.need_referrers()?;
        Err(Message::new("the log shows no image that a page loads; a CDN may serve them", &[]))
    }

    fn resources_check(&self) -> CheckResult {
        self.need_referrers()?;
        need_kept(self.plan.traffic.metadata().omits.other_resources)?;
        require(
            self.questions.harm_checks.assets.any_seen,
            "the log shows no file that a page needs; a CDN may serve them",
        )?;
        Ok("judged the files that pages load in the log".into())
    }

    fn protected_check(&self) -> CheckResult {
        match self.protected.judged.values().sum() {
            0 if self.protected.unjudged > 0 => {
                Err(Message::new("no draft governs the host of any protected URL", &[]))
            }
            0 => Err(Message::new("no protected URLs were given", &[Setting::Protected])),
            urls => Ok(format!("judged {}", count(urls, "protected URL"))),
        }
    }

    fn opened_check(&self) -> CheckResult {
        if !self.plan.has_baseline() {
            return Err(Message::new("there is no baseline", &[Setting::Baseline]));
        }
        let mut baselines = self.plan.sites().iter().filter_map(|site| site.baseline);
        require(baselines.all(|baseline| lint::check_compared(baseline).is_none()), "the baseline is not text")?;
        Ok("compared the two files on every URL of the input".into())
    }
}

fn require(condition: bool, otherwise: &str) -> Result<(), Message> {
    if condition { Ok(()) } else { Err(Message::new(otherwise, &[])) }
}

fn need_kept(is_omitted: bool) -> Result<(), Message> {
    require(!is_omitted, "an old snapshot lacks what this check needs; make it again from the logs")
}

fn need_crawlers(are_judged: bool) -> Result<(), Message> {
    let why = "the choice of crawlers leaves out those that it is judged for";
    if are_judged { Ok(()) } else { Err(Message::new(why, &[Setting::Agents, Setting::AllTraffic])) }
}
