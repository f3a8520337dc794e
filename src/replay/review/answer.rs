//! Writes the answer: the one or two sentences after a decision, which say what a draft blocks and at what cost.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Review;
use super::decision::{Scope, keeps_grave_harm, severity_in};
use super::figures::Breakdown;
use super::gravity::share_on_host;
use crate::base::sort::{CollectSorted, in_key_order};
use crate::base::unit::Unit;
use crate::base::wording::{capital, count, file_name, list, number, percent, shorten};
use crate::finding::fact::{Share, UseFigures};
use crate::finding::{Code, Fact, Finding, Severity};
use crate::project::{CrawlerId, HarmKey, HarmStatus, SiteId, TrafficAmount};
use crate::report::{Account, Report};
use crate::traffic::HostId;
use crate::uses::{self, UseAmount};

impl Review<'_, '_> {
    pub(super) fn answer(&self, report: &Report, scope: Scope) -> String {
        let is_grave = |finding: &&Finding| severity_in(scope, finding) > Some(Severity::Note);
        let findings = report.header.findings.iter().filter(is_grave);
        let shut_out = shut_out_by(findings.clone());
        let is_shut = shut_out.is_some();
        let costs = shut_out.map(|whom| format!("{whom} from the whole site")).or_else(|| self.costs(scope));
        let (all, blocked) = self.newly_blocked(scope, costs.is_some());

        let subject = self.subject(scope);
        let verb = if self.plan.has_baseline() { "newly blocks" } else { "would block" };
        let is_log = self.unit.is_log();
        let opened = report.totals.urls_opened.filter(|_| scope.is_none()).unwrap_or(0);
        let opens = (opened > 0).then(|| format!("opens at least {}", count(opened, "URL")));
        if let Some(costs) = costs {
            let lists_urls = self.plan.has_crawl() && self.unit.counts_urls() && !is_shut;
            let among = blocked.as_ref().filter(|_| lists_urls).map(|all| format!("{all}, among them "));
            let saves = blocked.filter(|_| is_log && !is_shut).map(|saved| format!("saves {saved}"));
            let effects: Vec<String> = saves.into_iter().chain(opens).collect();
            let effects = if effects.is_empty() { String::new() } else { format!(". It {}", effects.join(", and ")) };
            return format!("{subject} {verb} {}{costs}{effects}", among.unwrap_or_default());
        }

        let mut text = match (&blocked, self.likeness(scope)) {
            (Some(what), _) => format!("{subject} {verb} {what}"),
            _ if all.urls == 0 => return format!("This traffic has no crawler request to judge {subject} by"),
            (_, Some(likeness)) => format!("{subject} {likeness}"),
            _ if is_log => format!("{subject} {verb} no crawler request in this traffic"),
            _ => format!("{subject} {verb} no URL of this list"),
        };
        text.extend(opens.map(|opens| format!(", and {opens}")));
        if keeps_grave_harm(report, scope) {
            return format!("The live file does grave harm already, and the draft does not mend it. {text}");
        }

        let is_unweighed = findings.clone().any(|finding| finding.code == Code::Unweighed);
        let is_said = |code| (code == Code::UrlsOpened && opened > 0) || code == Code::Unweighed;
        let others = findings.filter(|finding| !is_said(finding.code)).count() as u64;
        let mut doubts = Vec::new();
        if others > 0 {
            doubts.push(format!("{} {} a look", count(others, "finding"), if others == 1 { "needs" } else { "need" }));
        }
        if is_unweighed {
            doubts.push("this input cannot show the whole cost".into());
        } else if !self.could_weigh(scope) && !self.changes_nothing(scope) {
            doubts.push("this input cannot show whether the draft costs visits".into());
        } else if !report.input.complete {
            doubts.push("only part of the input could be read".into());
        }
        if !doubts.is_empty() {
            return format!("{}. {text}", capital(&doubts.join(", and ")));
        }
        if opened == 0 && blocked.is_some() {
            let mut doubtful =
                report.accounts.iter().filter(|row| matches!(row.account, Account::HarmsAUse | Account::Unweighed));
            let may_cost = scope.is_none() && doubtful.any(|row| row.requests > 0);
            text += if may_cost && !self.plan.request.accepted.is_empty() {
                ", at no cost beyond what you accepted or what is only a note"
            } else if may_cost {
                ", at a cost so small that it is only a note"
            } else {
                ", at no cost that the checks could find"
            };
        }
        text
    }

    /// Returns the site in scope, if there is only one.
    fn only_site(&self, scope: Scope) -> Option<SiteId> {
        scope.map(|host| host.site).or(self.plan.sites().first_key().filter(|_| self.plan.sites().len() == 1))
    }

    fn subject(&self, scope: Scope) -> String {
        let Some(site) = self.only_site(scope) else { return format!("The set of {} drafts", self.plan.sites().len()) };
        let site = self.plan.site(site);
        let name = file_name(site.draft.name());
        // Two files of one name are told apart by their folders.
        let is_ambiguous = site.baseline.is_some_and(|baseline| file_name(baseline.name()) == name);
        let name = if is_ambiguous { site.draft.name() } else { name };
        let managers = list(site.draft.added_blocks().map(|block| &block.manager.name), 3);
        if managers.is_empty() { name.into() } else { format!("{name}, served with the lines from {managers},") }
    }

    /// Says how the one draft in scope compares with its baseline, if it is proven to give the same verdicts.
    fn likeness(&self, scope: Scope) -> Option<String> {
        let site = self.only_site(scope)?;
        let diff = self.plan.diff(site).filter(|diff| diff.same_verdicts == Some(true))?;
        let baseline = self.plan.site(site).baseline?.name();
        let keys = diff.directive_changes.iter().map(|change| shorten(&change.key, 30)).sorted_distinct();
        Some(if keys.is_empty() {
            format!("means the same as {baseline}")
        } else {
            format!("blocks the same URLs as {baseline}, but changes its {}", list(keys, 3))
        })
    }

    /// Names the gravest of what is newly blocked and should not be, and counts the other kinds. Returns `None` if
    /// there is nothing of the kind.
    fn costs(&self, scope: Scope) -> Option<String> {
        let mut urls: HashMap<Code, u64> = HashMap::default();
        for (key, sums) in self.harms.sorted() {
            let in_scope = match scope {
                None => sums.evidence.urls,
                Some(host) if host.site != key.rule.site => 0,
                Some(host) => {
                    host.names_on_urls().iter().filter_map(|name| sums.evidence.urls_by_host.get(*name)).sum()
                }
            };
            if in_scope > 0 && self.is_a_cost(key) {
                *urls.entry(key.code).or_default() += in_scope;
            }
        }
        // The answer always names protected URLs, which can stop the draft, and spam, which shows a hack.
        let (gravest, rest): (Vec<_>, Vec<_>) =
            in_key_order(urls).partition(|(code, _)| matches!(code, Code::ProtectedUrlsBlocked | Code::SpamHidden));
        let others = gravest.iter().chain(&rest).copied().filter_map(|(code, urls)| match uses::with_code(code) {
            Some((_, row)) => Some(UseFigures::of_urls(&row.words, urls).fill(row.words.summary.as_ref()?)),
            None if code == Code::SpamHidden => {
                Some(format!("{}, which can then stay in search results", count(urls, "spam URL")))
            }
            None => (code == Code::ProtectedUrlsBlocked).then(|| count(urls, "protected URL")),
        });
        let landings = self.landings_cost(scope);
        let costs: Vec<String> = landings.clone().into_iter().chain(others).collect();
        let named = (usize::from(landings.is_some()) + gravest.len()).max(1);
        match costs.as_slice() {
            [] => None,
            all if all.len() > named + 1 => {
                let verb = if self.plan.has_baseline() { "does" } else { "would do" };
                Some(format!(
                    "{}, and {verb} harm in {} more ways",
                    all[..named].join(", as well as "),
                    all.len() - named
                ))
            }
            // Without the comma, the pages would seem to earn the second cost too.
            [first, second] if landings.is_some() => Some(format!("{first}, and {second}")),
            all => Some(list(all, all.len())),
        }
    }

    /// Returns whether a harm belongs in the first sentence: it is new, is more than a note, and is not accepted.
    fn is_a_cost(&self, key: HarmKey) -> bool {
        key.harm_status == HarmStatus::New
            && self.gravity.of(key).0 > Severity::Note
            && !self.plan.request.accepts_rule(key.code, self.plan.rule(key.rule))
    }

    /// Describes the newly blocked landings of the host in scope that loses the largest share of them.
    fn landings_cost(&self, scope: Scope) -> Option<String> {
        let uses = &self.questions.harm_checks.uses;
        let mut by_host: HashMap<HostId, UseAmount> = HashMap::default();
        for (&(key, host), sums) in &uses.harmed {
            let is_of_landings = uses::with_code(key.code).is_some_and(|(_, row)| row.has_landings());
            let is_in_scope = scope.is_none_or(|wanted| wanted.id == Some(host));
            if is_of_landings && is_in_scope && self.is_a_cost(key) {
                *by_host.entry(host).or_default() += sums.amount;
            }
        }
        // Two lines can block the same visits, each for one of the crawlers that they depend on.
        let share = |(host, part): (HostId, UseAmount)| {
            let whole = uses.landings_on(host).amount;
            share_on_host(self.plan, host, part.min(whole), whole)
        };
        let Share { part, all, host } = in_key_order(by_host).map(share).max_by(Share::compare)?;
        let what = self.plan.visit_unit().whole();
        let on_host = host.filter(|_| scope.is_none()).map(|host| format!(" on {host}")).unwrap_or_default();
        Some(format!("pages that earn {} of {what}{on_host}", percent(part, all)))
    }

    /// Returns all crawler traffic in scope, and a description of its newly blocked part if there is one.
    fn newly_blocked(&self, scope: Scope, as_a_saving: bool) -> (TrafficAmount, Option<String>) {
        let Some(host) = scope else { return (self.figures.headline.all, self.blocked_for_one_crawler(as_a_saving)) };
        let own = self.amounts_on(host);
        let describe = || self.describe_part(own.newly_blocked, own.all, "crawlers' requests", "");
        (own.all, (own.newly_blocked.urls > 0).then(describe))
    }

    /// Describes what Googlebot loses or, if it loses nothing, what the crawler that loses the most does.
    /// Crawlers whose requests are a use in themselves are left out of a saving.
    fn blocked_for_one_crawler(&self, as_a_saving: bool) -> Option<String> {
        let obeying = self.plan.crawlers().iter_enumerated().filter(|(_, crawler)| !crawler.ignores_robots_txt());
        let obeying = obeying.filter(|(_, crawler)| !(as_a_saving && uses::is_shown_by_each_fetch(crawler)));
        let all: Vec<_> = obeying.map(|(id, crawler)| (&crawler.name, self.over_all_sites(id))).collect();
        let losing = all.iter().filter(|(_, figures)| figures.newly_blocked.urls > 0);
        let (name, figures) =
            losing.max_by_key(|(name, figures)| (*name == "Googlebot", figures.newly_blocked.sums.requests, *name))?;
        let googlebot_came = all.iter().any(|(name, figures)| *name == "Googlebot" && figures.has_requests());
        let requests = if self.plan.request.all_traffic || self.counted_input().unattributed_requests() > 0 {
            format!("requests, judged as {name}")
        } else if googlebot_came && *name != "Googlebot" {
            format!("{name}'s requests and none of Googlebot's")
        } else {
            format!("{name}'s requests")
        };
        Some(self.describe_part(figures.newly_blocked, figures.all, &requests, &format!(" for {name}")))
    }

    /// Describes a part of some traffic: in a log as a share of `requests`, and in an export as URLs `for_whom`.
    fn describe_part(&self, part: TrafficAmount, all: TrafficAmount, requests: &str, for_whom: &str) -> String {
        let share = percent(part.sums.requests, all.sums.requests);
        let urls = format!("{} of {}{for_whom}", number(part.urls), count(all.urls, "URL"));
        match &self.unit {
            unit if unit.is_log() => format!("{share} of {requests}"),
            unit @ Unit::Named(_) => format!("{urls}, with {share} of the {}", unit.plural()),
            _ => urls,
        }
    }

    fn over_all_sites(&self, crawler: CrawlerId) -> Breakdown {
        let mut sum = Breakdown::default();
        self.figures.by_crawler.iter().filter(|(who, _)| who.crawler == crawler).for_each(|(_, own)| sum.merge(own));
        sum
    }
}

/// Names the search crawlers that these findings show to be shut out of the site, if that is an error.
fn shut_out_by<'f>(findings: impl Iterator<Item = &'f Finding>) -> Option<String> {
    let mut names = BTreeSet::new();
    for fact in findings.filter(|finding| finding.severity == Severity::Error).filter_map(Finding::fact) {
        match fact {
            Fact::BlocksEverything { is_star: true, .. } => return Some("search engines".into()),
            Fact::BlocksEverything { search_crawlers, .. } => names.extend(search_crawlers),
            _ => {}
        }
    }
    (!names.is_empty()).then(|| list(names, 3))
}
