//! Closes the accounts with what each host's traffic shows, and reports the requests that stay unweighed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::Review;
use crate::base::setting::Message;
use crate::base::sort::in_key_order;
use crate::base::unit::Unit;
use crate::base::wording::{self, count, percent};
use crate::finding::fact::{EvidenceGap, Unweighed};
use crate::finding::{self, Code, Fact, Finding, Severity};
use crate::project::{Evidence, GovernedHost, SiteId, SiteRule, with_evidence};
use crate::replay::questions::accounts::{GapKey, GapRequests};
use crate::report::{Account, AccountRow};
use crate::rules::matcher::Verdict;
use crate::traffic::{Client, HostId};
use crate::url::names::{self, FamilyKind};
use crate::url::{self, Resource};
use crate::uses;

/// A host's unweighed requests are a trace if there are at most this many.
const MOST_IN_A_TRACE: u64 = 10;
/// A rule's part of a trace is also less than one in this many of the requests that it newly blocks.
const TRACE_ONE_IN: u64 = 20;
/// This many visits, protected URLs or distinct images show a host's pages or images well, however large it is.
const PLENTY: u64 = 100;
/// Fewer do so on a small host. It needs one visit for this many crawler requests, one protected URL for this many
/// crawlable pages, or one image for this many pages with visits.
const ENOUGH_ONE_IN: u64 = 10;
/// If none of n visits is to some pages, their share of all visits is under 3/n, with 95% confidence.
const RULE_OF_THREE: u64 = 3;
/// A crawler that loses this share of its requests came for just those URLs.
const NEARLY_ALL: f64 = 0.9;
/// With no more requests than this, that share can be chance.
const MOST_BY_CHANCE: u64 = 10;
/// Folders that usually hold images, beside those of `names.toml`, in which scripts serve them.
const IMAGE_FOLDERS: [&str; 5] = ["media", "uploads", "photos", "pictures", "gallery"];

fn is_telling(seen: u64, among: u64) -> bool {
    seen >= PLENTY || (seen > 0 && seen * ENOUGH_ONE_IN >= among)
}

/// The unweighed requests of one finding.
#[derive(Default)]
struct RuleGap {
    requests: u64,
    evidence: Evidence,
    names: BTreeSet<String>,
    severities: BTreeMap<String, Severity>,
}

impl Review<'_, '_> {
    /// Returns the rows of the accounts, and adds a finding for each rule and gap that leaves requests unweighed.
    #[inline(never)]
    pub(super) fn accounts(&self, findings: &mut Vec<Finding>) -> Vec<AccountRow> {
        let accounts = &self.questions.harm_checks.accounts;
        let mut requests = accounts.settled;
        let mut unweighed: Vec<(GapKey, &GapRequests)> = Vec::new();
        for (&key, left) in &accounts.unsettled {
            let is_closed = self.closes(key.host, key.gap);
            requests[if is_closed { Account::EarnsNothing } else { Account::Unweighed } as usize] += left.requests;
            let is_left = left.requests > 0 || (key.gap.is_about_clicks() && left.evidence.urls > 0);
            unweighed.extend((!is_closed && is_left).then_some((key, left)));
        }
        // Input that shows nothing of what pages earn has one fault, which the decision and the gate name already.
        if self.all_landings() > 0 || !self.protected.judged.is_empty() {
            findings.extend(self.unweighed_findings(&unweighed));
            let unlisted = self.plan.sites().keys().flat_map(|site| self.rules_for_unlisted_pages(site));
            let is_known = |new: &Finding| {
                findings.iter().any(|old| (old.code, &old.host, old.line) == (new.code, &new.host, new.line))
            };
            let unlisted: Vec<Finding> = unlisted.filter(|finding| !is_known(finding)).collect();
            findings.extend(unlisted);
            findings.extend(self.starved_bots());
            findings.extend(self.plan.sites().keys().flat_map(|site| self.unseen_images(site)));
        }
        let mut by_gap: HashMap<EvidenceGap, u64> = HashMap::default();
        let is_accepted = |key: &GapKey| self.plan.request.accepts_rule(Code::Unweighed, self.plan.rule(key.rule));
        for (key, left) in unweighed.iter().filter(|(key, _)| !is_accepted(key)) {
            *by_gap.entry(key.gap).or_default() += left.requests;
        }
        let widest_gap = in_key_order(by_gap).max_by_key(|(_, requests)| *requests).map(|(gap, _)| gap);
        let row = |account: Account| {
            let requests = requests[account as usize];
            let detail = match account {
                Account::EarnsNothing if requests > 0 => self.firmness(),
                Account::Unweighed => widest_gap.map(finding::settling),
                _ => None,
            };
            AccountRow { account, requests, detail }
        };
        Account::ALL.map(row).into()
    }

    /// Returns the rules that leave any request unweighed, in no order. A rule can come more than once.
    pub(super) fn unweighed_rules(&self) -> impl Iterator<Item = SiteRule> {
        let unsettled = self.questions.harm_checks.accounts.unsettled.keys();
        unsettled.filter(|key| !self.closes(key.host, key.gap)).map(|key| key.rule)
    }

    /// Returns whether a host's traffic closes a gap, so that the URLs behind it are known to earn nothing.
    fn closes(&self, host: HostId, gap: EvidenceGap) -> bool {
        let uses = &self.questions.harm_checks.uses;
        let governed = || self.hosts.iter().find(|known| known.id == Some(host));
        let has_full_list = || {
            let crawled = self.questions.harm_checks.crawlable_pages.get(&host).copied().unwrap_or(0);
            governed().is_some_and(|host| is_telling(self.protected_urls_on(host), crawled))
        };
        match gap {
            EvidenceGap::FewVisits => {
                let crawled = self.questions.by_host.amounts[host].all.sums.requests;
                let seen = |requests| requests / self.plan.traffic.metadata().requests_per_seen();
                is_telling(seen(uses.landings_on(host).amount.visits), seen(crawled)) || has_full_list()
            }
            EvidenceGap::NoReferrers => has_full_list(),
            EvidenceGap::NoLoads => self.shows_assets(host),
            EvidenceGap::FailedVisits
            | EvidenceGap::OldSnapshot
            | EvidenceGap::UnknownCrawler
            | EvidenceGap::UnreplayedCrawler
            | EvidenceGap::UntracedCrawler
            | EvidenceGap::NotAPage
            | EvidenceGap::UnseenPages
            | EvidenceGap::NotInTable(_)
            | EvidenceGap::OtherEngine
            | EvidenceGap::FewImages => false,
        }
    }

    pub(super) fn protected_urls_on(&self, host: &GovernedHost) -> u64 {
        let on_site = self.protected.judged.get(&host.site).copied().unwrap_or(0);
        let by_name = host.names_on_urls().into_iter().filter_map(|name| self.protected.hosts.get(name));
        if host.name.is_empty() { on_site } else { by_name.sum::<u64>().min(on_site) }
    }

    fn urls_with(&self, code: Code, host: HostId) -> u64 {
        uses::with_code(code).map_or(0, |(use_id, _)| self.questions.harm_checks.uses.on_host(host, use_id).urls)
    }

    pub(super) fn shows_assets(&self, host: HostId) -> bool {
        self.urls_with(Code::AssetsBlocked, host) > 0
    }

    /// Returns whether a host's traffic has enough images to stand for the site's. A logo or two do not.
    pub(super) fn shows_images(&self, host: HostId) -> bool {
        let pages = self.questions.harm_checks.uses.landings_on(host).urls;
        self.protected.images > 0 || is_telling(self.urls_with(Code::ImagesBlocked, host), pages)
    }

    /// Says how much the pages with no visit may still earn.
    fn firmness(&self) -> Option<Message> {
        let landings = Some(self.all_landings()).filter(|&landings| landings > 0 && self.unit.is_log())?;
        let bound = percent(
            RULE_OF_THREE.saturating_mul(self.plan.traffic.metadata().requests_per_seen()).min(landings),
            landings,
        );
        let bound = bound.strip_prefix('<').unwrap_or(&bound);
        let text = format!(
            "pages that had none of the log's {} may still earn up to {bound} of them on other days",
            count(landings, "search visit")
        );
        Some(Message::new(text, &[]))
    }

    fn unweighed_findings(&self, unweighed: &[(GapKey, &GapRequests)]) -> Vec<Finding> {
        let mut by_host: HashMap<HostId, u64> = HashMap::default();
        let mut of_rules: HashMap<SiteRule, u64> = HashMap::default();
        for (key, left) in unweighed {
            *by_host.entry(key.host).or_default() += left.requests;
            *of_rules.entry(key.rule).or_default() += left.requests;
        }
        let mut by_rule: HashMap<(SiteRule, EvidenceGap), RuleGap> = HashMap::default();
        for (key, left) in unweighed {
            let host = &self.plan.traffic.hosts()[key.host];
            let on_host = self.questions.by_host.amounts[key.host].newly_blocked.sums.requests;
            let newly_blocked =
                self.figures.by_rule.get(&key.rule).map_or(0, |own| own.newly_blocked.sums.requests).min(on_host);
            let is_trace = by_host[&key.host] <= MOST_IN_A_TRACE && of_rules[&key.rule] * TRACE_ONE_IN < newly_blocked;
            let is_minor = self.hosts.iter().any(|known| known.id == Some(key.host) && known.is_minor);
            let own = by_rule.entry((key.rule, key.gap)).or_default();
            own.requests += left.requests;
            own.evidence.merge(&left.evidence);
            own.severities.insert(host.clone(), if is_trace || is_minor { Severity::Note } else { Severity::Warning });
            match key.gap {
                EvidenceGap::FewVisits => own.names.extend((!host.is_empty()).then(|| host.clone())),
                EvidenceGap::NoReferrers => own.names.extend(self.logs_without_referrers()),
                _ => own.names.extend(left.crawlers.iter().map(|&crawler| self.plan.crawler(crawler).name.clone())),
            }
        }
        let finding = |((rule, gap), own): ((SiteRule, EvidenceGap), RuleGap)| {
            let severity = own.severities.values().copied().max().unwrap_or_default();
            let names = own.names.into_iter().collect();
            let (requests, unit) =
                if gap.is_about_clicks() { (own.evidence.urls, Unit::Urls) } else { (own.requests, self.unit.clone()) };
            let fact = Unweighed { gap, severity, requests, unit, names };
            let mut finding = self.on_rule(Fact::Unweighed(fact), rule, &own.evidence);
            finding.only_on_hosts = Some(own.severities);
            finding
        };
        in_key_order(by_rule).map(finding).collect()
    }

    /// Reports the rules that take nearly everything from a crawler which is not replayed, and so is in no account.
    fn starved_bots(&self) -> Vec<Finding> {
        let bots = &self.questions.unknown_bots;
        let mut by_rule: HashMap<SiteRule, RuleGap> = HashMap::default();
        for ((rule, client), evidence) in bots.blocked.sorted() {
            let Client::Bot(name, _) = &self.plan.traffic.clients()[client] else { continue };
            let loses_nearly_all = wording::share(evidence.count, bots.served[&client]) >= NEARLY_ALL;
            if loses_nearly_all && evidence.count > MOST_BY_CHANCE {
                let own = by_rule.entry(rule).or_default();
                own.evidence.merge(evidence);
                own.names.insert(name.clone());
            }
        }
        let finding = |(rule, own): (SiteRule, RuleGap)| {
            let fact = Unweighed {
                gap: EvidenceGap::UnreplayedCrawler,
                severity: Severity::Warning,
                requests: own.evidence.count,
                unit: self.unit.clone(),
                names: own.names.into_iter().collect(),
            };
            self.on_rule(Fact::Unweighed(fact), rule, &own.evidence)
        };
        in_key_order(by_rule).map(finding).collect()
    }

    /// Reports the new rules that seem to be for images, if they block no request and the log hardly shows images.
    fn unseen_images(&self, site: SiteId) -> Vec<Finding> {
        let own_hosts = self.real_hosts().filter(|host| host.site == site).filter_map(|host| host.id);
        let is_blind = self.unit.is_log() && own_hosts.into_iter().any(|host| !self.shows_images(host));
        let Some(diff) = self.plan.diff(site).filter(|_| is_blind) else { return Vec::new() };
        let page_reader = &self.plan.crawler(self.plan.agents()[0]).name;
        let image_crawler = &self.plan.crawler(self.plan.dependencies.image_crawlers[0]).name;
        let mut rules = BTreeSet::new();
        for change in diff.changes.iter().filter(|change| change.verdict == Verdict::Blocked) {
            let audience = &diff.audiences[change.audience];
            let is_for_images = !audience.contains(page_reader) || change.example.as_deref().is_some_and(names_images);
            if is_for_images && audience.contains(image_crawler) {
                rules.extend(change.pair.new.map(|rule| SiteRule { site, rule }));
            }
        }
        let harms = self.harms.sorted();
        let without_harm = rules.into_iter().filter(|rule| harms.iter().all(|(key, _)| key.rule != *rule));
        let finding = |rule: SiteRule| {
            let gap = EvidenceGap::FewImages;
            let unit = self.unit.clone();
            let fact = Unweighed { gap, severity: Severity::Warning, requests: 0, unit, names: Vec::new() };
            let finding = Finding::new(Fact::Unweighed(fact)).at(self.plan.site(site).draft, self.plan.rule(rule).line);
            finding.on_host(self.host(site))
        };
        without_harm.map(finding).collect()
    }

    /// Returns a finding on a rule's line, with the URLs behind it.
    pub(super) fn on_rule(&self, fact: Fact, rule: SiteRule, evidence: &Evidence) -> Finding {
        let finding = Finding::new(fact).at(self.plan.site(rule.site).draft, self.plan.rule(rule).line);
        with_evidence(self.plan, finding, rule.site, evidence, 5)
    }
}

/// Returns whether a path is an image's, or lies in a folder that is named for images.
fn names_images(path: &str) -> bool {
    let is_for_images = |folder: &str| {
        IMAGE_FOLDERS.contains(&folder.to_ascii_lowercase().as_str())
            || names::of_folder(folder.as_bytes()) == Some(FamilyKind::Image)
    };
    url::resource(path.as_bytes()) == Resource::Image || path.split('/').any(is_for_images)
}
