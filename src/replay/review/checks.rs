//! Says, for each kind of harm, whether this input could show it, and what the check looked at or lacked.

use super::Review;
use crate::base::setting::{Message, Setting};
use crate::base::wording::{count, file_name, list};
use crate::crawler::VisitSource;
use crate::lint;
use crate::project::SiteId;
use crate::read::format::Indexing;
use crate::replay::ReplayOptions;
use crate::report::{Check, CheckRow};
use crate::traffic::{Client, HostId, Visit};
use crate::uses::{self, ShownBy, UseSign};

/// What a check looked at, or why it could not run in full.
type CheckResult = Result<String, Message>;

const NO_LOG: &str = "a log is needed";
const NO_AGENTS: &str = "the log has no user agents, so it cannot tell crawlers from people";
const NO_VISITORS: &str = "no referrer in the log shows a visit from a search engine";
const WITHOUT_DATA: &str =
    "judged the files that pages load, but an old snapshot lacks the data that people's pages load";

impl Review<'_, '_> {
    #[inline(never)]
    pub(super) fn checks(&self) -> Vec<CheckRow> {
        let row = |&check: &Check| {
            let outcome = match check {
                Check::Landings => self.landings_check(),
                Check::Protected => self.protected_check(),
                Check::Opened => self.opened_check(),
                Check::Noindex => self.noindex_check(),
                _ => self.check_of_uses(check),
            };
            CheckRow {
                check,
                ran: outcome.is_ok(),
                reason: outcome.map_or_else(|why| why, |ran| Message::new(ran, &[])),
            }
        };
        ReplayOptions::CHECKS.iter().map(row).collect()
    }

    /// Returns the landings of a site's hosts, or their clicks in an export.
    pub(super) fn earned_on(&self, site: SiteId) -> u64 {
        let hosts = self.plan.traffic.hosts().keys().filter(|&host| self.plan.site_of(host) == Some(site));
        let uses = &self.questions.harm_checks.uses;
        hosts.map(|host| uses.landings_on(host).amount.visits).fold(0, u64::saturating_add)
    }

    pub(super) fn all_landings(&self) -> u64 {
        self.plan.sites().keys().map(|site| self.earned_on(site)).fold(0, u64::saturating_add)
    }

    pub(super) fn logs_without_referrers(&self) -> impl Iterator<Item = String> {
        self.plan.traffic.metadata().logs_without_referrers.iter().map(|name| file_name(name).into())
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
        require(metadata.has_log(), NO_LOG)?;
        let has_agents = metadata.has_referrers || self.counted_input().unattributed_requests() == 0;
        require(has_agents, NO_AGENTS)?;
        require(metadata.has_referrers, "the log has no referrers")?;
        let logs = list(self.logs_without_referrers(), 3);
        let why = format!(
            "{} shows no referrers for some URLs",
            if logs.is_empty() { "a log of the snapshot" } else { &logs }
        );
        require(!self.plan.traffic.clients().contains(&Client::Unreferred), &why)
    }

    /// Returns whether the request leaves out a crawler that some visits of this kind would be judged for.
    fn leaves_out(&self, kind: Visit) -> bool {
        self.plan.traffic.clients().iter_enumerated().any(|(id, client)| {
            matches!(client, Client::Visit(visit, _) if *visit == kind)
                && self.request_counts.by_client[id] > 0
                && self.plan.role(id).crawlers.is_empty()
        })
    }

    fn landings_check(&self) -> CheckResult {
        let metadata = self.plan.traffic.metadata();
        let has_clicks = self.plan.clicks.is_some();
        let no_clicks =
            || Message::new("no file gives clicks; add Search Console's export of pages", &[Setting::Weight]);
        if !has_clicks && !metadata.has_log() {
            let column = metadata.weight.as_ref().ok_or_else(no_clicks)?;
            let why = format!("the column `{column}` is taken to count crawlers' requests, and not visits");
            return Err(Message::new(why, &[Setting::WeightKind]));
        }
        if !has_clicks {
            self.need_referrers()?;
        }
        let earned = self.all_landings();
        if earned == 0 && has_clicks && !self.plan.request.is_for_agents_only() {
            return Err(no_clicks());
        }
        need_crawlers(earned > 0 || !(has_clicks || self.leaves_out(Visit::Landing)))?;
        require(earned > 0, NO_VISITORS)?;
        let without = self.sites_in_use().filter(|&site| self.earned_on(site) == 0);
        let hosts: Vec<String> = without.filter_map(|site| self.host(site)).collect();
        if !hosts.is_empty() {
            let why = format!("no referrer or click shows a visit from a search engine to {}", list(hosts, 3));
            return Err(Message::new(why, &[]));
        }
        Ok(format!("looked at {}", self.plan.visit_unit().count(earned)))
    }

    /// Says whether the input could show the uses of a check, going by their signs.
    fn check_of_uses(&self, check: Check) -> CheckResult {
        let metadata = self.plan.traffic.metadata();
        let rows = || uses::all().iter_enumerated().filter(move |(_, row)| row.check == check);
        let signs = || rows().flat_map(|(_, row)| &row.signs);
        let visit_kinds = || rows().flat_map(|(_, row)| row.visit_kinds());
        let is_loaded = signs().any(|sign| matches!(sign.by, ShownBy::Load));
        let is_about_people = is_loaded || visit_kinds().next().is_some();
        let lacks_resources = check == Check::Resources && metadata.omits.other_resources;
        need_kept(lacks_resources || visit_kinds().any(|kind| metadata.omits.visits(kind)))?;
        need_crawlers(
            !visit_kinds().any(|kind| kind == Visit::Ai && self.leaves_out(kind))
                && signs().any(|sign| self.is_judged(sign)),
        )?;
        if check == Check::Images && self.hosts_without(Self::shows_images).is_none() {
            return Ok("judged the images that the input shows".into());
        }
        if check == Check::Resources && !metadata.has_log() && self.hosts_without(Self::shows_assets).is_none() {
            return Ok("judged the scripts and styles that the crawl lists".into());
        }
        if is_about_people {
            self.need_referrers()?;
        } else {
            require(metadata.has_log(), NO_LOG)?;
            require(self.counted_input().unattributed_requests() == 0, NO_AGENTS)?;
        }
        let lacking = |what: &str, hosts: Option<String>| {
            let why = format!("the log shows {what}{}; a CDN may serve them", hosts.unwrap_or_default());
            Err(Message::new(why, &[]))
        };
        match check {
            Check::Images => return lacking("hardly any images", self.hosts_without(Self::shows_images)),
            Check::Resources => {
                return match self.hosts_without(Self::shows_assets) {
                    None if metadata.omits.other_uses => Ok(WITHOUT_DATA.into()),
                    None => Ok("judged the files that pages load in the log".into()),
                    hosts => lacking("no file that a page needs", hosts),
                };
            }
            _ => {}
        }
        // Finding no such visit is a result only in a log that shows other visits, and so has people's referrers.
        let has_visits = self.figures.headline.all.visits() > 0 || self.leaves_out(Visit::Landing);
        require(!is_about_people || has_visits, NO_VISITORS)?;
        let totals = self.questions.harm_checks.uses.all.iter();
        let own = totals.filter(|((_, use_id), _)| rows().any(|(id, _)| id == *use_id));
        Ok(match own.map(|(_, sums)| sums.urls).sum() {
            0 => "the log shows no such URL".into(),
            urls => format!("judged {}", count(urls, "such URL")),
        })
    }

    /// Returns whether the request leaves in any crawler that a sign can depend on.
    fn is_judged(&self, sign: &UseSign) -> bool {
        let mut agents = self.plan.agents().iter().map(|&agent| self.plan.crawler(agent));
        !self.plan.request.is_for_agents_only()
            || agents.any(|agent| match &sign.by {
                ShownBy::Fetch(list) => list.has(agent),
                ShownBy::AnyFetch | ShownBy::Load | ShownBy::Crawl | ShownBy::Noindex => {
                    !uses::gives_nothing_back(agent)
                }
                ShownBy::Visit(visit) => {
                    let mut sources = VisitSource::all().iter().filter(|source| source.kind == visit.source_kind());
                    sources.any(|source| source.crawlers.contains(&agent.name))
                }
            })
    }

    /// Returns words that name the hosts for which `shows` is false, or `None` if there are none. If it is false for
    /// all, the words are empty.
    fn hosts_without(&self, shows: impl Fn(&Self, HostId) -> bool) -> Option<String> {
        let lacking = self.real_hosts().filter(|host| host.id.is_some_and(|id| !shows(self, id)));
        let names: Vec<&str> = lacking.map(|host| host.name).collect();
        let is_shown_anywhere = self.plan.traffic.hosts().keys().any(|host| shows(self, host));
        if names.is_empty() {
            return (!is_shown_anywhere).then(String::new);
        }
        Some(if self.plan.has_several_hosts() && is_shown_anywhere {
            format!(" on {}", list(names, 3))
        } else {
            String::new()
        })
    }

    fn noindex_check(&self) -> CheckResult {
        let indexings = || self.plan.traffic.clients().iter().filter_map(Client::indexing);
        require(self.plan.has_crawl(), "a crawl of the site is needed")?;
        let is_unexplained = indexings().any(|indexing| indexing == Indexing::Unexplained);
        require(!is_unexplained, "the crawl does not say why its pages are not indexable")?;
        let says_anything = indexings().any(Indexing::describes_the_page);
        require(says_anything, "the crawl does not say which pages are indexable")?;
        Ok("judged the pages that the crawl shows to carry a noindex".into())
    }

    fn protected_check(&self) -> CheckResult {
        match self.protected.judged.values().sum() {
            0 if self.protected.unjudged > 0 => {
                Err(Message::new("no draft governs the host of any protected URL", &[]))
            }
            0 => Err(Message::new("none were given", &[Setting::Protected])),
            urls => Ok(format!("judged {}", count(urls, "protected URL"))),
        }
    }

    fn opened_check(&self) -> CheckResult {
        if !self.plan.has_baseline() {
            return Err(Message::new("the live file was not given", &[Setting::Baseline]));
        }
        let mut baselines = self.plan.sites().iter().filter_map(|site| site.baseline);
        require(baselines.all(|baseline| lint::check_compared(baseline).is_none()), "the live file is not text")?;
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
    let why = "the choice of crawlers leaves out those that matter here";
    if are_judged { Ok(()) } else { Err(Message::new(why, &[Setting::Agents, Setting::AllTraffic])) }
}
