//! Says how far a review that goes by exports reaches, and reports the rules that a table of clicks cannot weigh.

use foldhash::HashSet;

use super::Review;
use crate::base::setting::Message;
use crate::base::unit::Unit;
use crate::finding::fact::{EvidenceGap, Unweighed};
use crate::finding::{Fact, Finding, Severity};
use crate::project::{SiteId, SiteRule};
use crate::read::format::TableLimit;
use crate::traffic::Client;

impl Review<'_, '_> {
    /// Reports each new rule that blocks no clicks, if it may block pages that the tables of clicks leave out. A whole
    /// crawl would list those pages, but a filtered table cannot show that the crawl is whole.
    pub(super) fn rules_for_unlisted_pages(&self, site: SiteId) -> Vec<Finding> {
        let Some(clicks) = self.plan.clicks.as_ref() else {
            return Vec::new();
        };
        let files = self.plan.site(site);
        let agent = self.plan.crawler(self.plan.agents()[0]);
        let live = files.baseline.iter().flat_map(|live| live.rules_in(live.choose(agent).selection));
        let live: HashSet<_> = live.map(|(_, rule)| rule.meaning()).collect();
        let rules = files.draft.rules_in(files.draft.choose(agent).selection);
        let new_rules =
            rules.filter(|(_, rule)| !rule.allow && !rule.pattern.is_empty() && !live.contains(&rule.meaning()));
        let findings = new_rules.filter_map(|(id, rule)| {
            let limit = clicks.limit(rule.pattern.contains(['?', '&', '=']))?;
            if self.plan.traffic.metadata().has_whole_crawl && limit != TableLimit::Filtered {
                return None;
            }
            let figures = self.figures.by_rule.get(&SiteRule { site, rule: id }).map(|figures| figures.newly_blocked);
            let fact = Unweighed {
                gap: EvidenceGap::NotInTable(limit),
                severity: Severity::Warning,
                requests: 0,
                unit: Unit::Urls,
                names: Vec::new(),
            };
            let finding = Finding::new(Fact::Unweighed(fact)).at(files.draft, rule.line).on_host(self.host(site));
            figures.is_none_or(|blocked| blocked.visits() == 0).then_some(finding)
        });
        findings.collect()
    }

    /// Returns the limits that come from paths which an export or a log writes with two meanings.
    pub(super) fn limits_of_ambiguous_paths(&self) -> Vec<Message> {
        let rules = || self.plan.sites().iter().flat_map(|site| site.draft.rules());
        let has_a_rule_for_spaces = || rules().any(|rule| rule.pattern.contains("%20") || rule.pattern.contains('+'));
        let limits = [
            (
                self.plan.traffic.clients().contains(&Client::SlashUnsure),
                "The analytics export may have dropped final slashes, so /shop counts as blocked if /shop/ is.",
            ),
            (
                self.plan.traffic.metadata().space_is_plus && has_a_rule_for_spaces(),
                "IIS logs a space as +, so a path with a + counts as blocked if either meaning is.",
            ),
        ];
        limits.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| Message::new(text, &[])).collect()
    }
}
