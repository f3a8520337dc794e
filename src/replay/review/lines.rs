//! What each line is worth, as a status that can be acted on.

use std::collections::{BTreeMap, BTreeSet};

use super::Review;
use super::figures::Breakdown;
use super::overlaps::{OtherRules, Overlaps};
use crate::base::id::{TiSlice, TiVec};
use crate::base::unit::Unit;
use crate::base::wording;
use crate::finding::fact::{NearMiss, Redundancy};
use crate::finding::{Fact, Finding};
use crate::lint::LintResult;
use crate::project::{Evidence, SiteCrawler, SiteId, SiteRule, with_evidence};
use crate::replay::questions::near_misses::BestVariant;
use crate::report::{LineRow, Status};
use crate::rules::matcher::{Search, Shape, Verdict};
use crate::rules::robots::{GroupId, RuleId};
use crate::url;

pub(super) type LineRows = TiVec<SiteId, TiVec<RuleId, LineRow>>;

/// A [`Status`] with its particulars. The first that applies to a rule is given.
pub(super) enum LineStatus<'e> {
    Redundant(Redundancy),
    /// So many landings would be blocked without it.
    ProtectingLandings(u64),
    /// With the rules that would give the same verdict to some of its requests.
    Deciding(Option<OtherRules>),
    /// With the rules that win.
    Shadowed(OtherRules),
    NearMiss(NearMiss, &'e Evidence),
    NeverMatches,
    /// Its group is only for tokens that never appear in logs.
    ControlToken,
    NoReaderCame,
    BlockedByBaseline,
    NoTraffic,
}

impl LineStatus<'_> {
    fn kind(&self) -> Status {
        match self {
            Self::Redundant(_) => Status::Redundant,
            Self::ProtectingLandings(_) => Status::ProtectingLandings,
            Self::Deciding(_) => Status::Deciding,
            Self::Shadowed(_) => Status::Shadowed,
            Self::NearMiss(..) => Status::NearMiss,
            Self::ControlToken | Self::NoReaderCame | Self::BlockedByBaseline => Status::Unobservable,
            Self::NeverMatches | Self::NoTraffic => Status::NoTraffic,
        }
    }
}

/// What the status of every rule is worked out from, beside the review itself.
struct Context<'r> {
    checked: &'r TiSlice<SiteId, LintResult>,
    unit: &'r Unit,
    overlaps: Overlaps,
    variants: BTreeMap<SiteRule, BestVariant<'r>>,
    /// For each group of each draft, the crawlers that read it and made requests.
    readers: BTreeMap<(SiteId, GroupId), Vec<SiteCrawler>>,
    search: Search,
}

impl Review<'_, '_> {
    /// One row for each rule of each site. Near misses are findings too.
    pub(super) fn lines(
        &self,
        checked: &TiSlice<SiteId, LintResult>,
        unit: &Unit,
        findings: &mut Vec<Finding>,
    ) -> LineRows {
        let mut context = Context {
            checked,
            unit,
            overlaps: Overlaps::new(&self.questions),
            variants: self.questions.near_misses.best_variants(self.plan),
            readers: self.readers_by_group(),
            search: Search::default(),
        };
        self.plan.sites().keys().map(|site| self.lines_of(site, &mut context, findings)).collect()
    }

    fn lines_of(&self, site: SiteId, context: &mut Context, findings: &mut Vec<Finding>) -> TiVec<RuleId, LineRow> {
        let files = self.plan.site(site);
        let groups = files.draft.groups.iter();
        let group_names: TiVec<GroupId, String> =
            groups.map(|group| wording::list(group.agents.iter().map(|agent| &agent.name), 3)).collect();
        let baseline_rules = files.baseline.iter().flat_map(|baseline| baseline.rules());
        let in_baseline: BTreeSet<_> = baseline_rules.map(|rule| rule.meaning()).collect();
        let mut rows = TiVec::new();
        for (id, rule) in files.draft.rules.iter_enumerated() {
            let id = SiteRule { site, rule: id };
            let figures = self.figures.by_rule.get(&id).copied().unwrap_or_default();
            let status = self.status(id, &figures, context);
            rows.push(LineRow {
                host: files.label.clone(),
                line: rule.line,
                rule: rule.text.clone(),
                group: group_names[rule.group].clone(),
                verdict: Verdict::of(Some(rule)),
                requests: figures.all.sums.requests,
                flips_if_deleted: figures.flips.sums.requests,
                newly_blocked: self.compared(figures.newly_blocked.sums.requests),
                landings: self.landings(figures.all),
                landings_blocked: self.landings(figures.newly_blocked),
                status: status.kind(),
                status_detail: status.detail(),
                ai_visits: self.ai_visits(figures.all),
            });
            if let LineStatus::NearMiss(miss, evidence) = status {
                let mut finding = Finding::new(Fact::NearMiss(miss)).at(files.draft, rule.line);
                if in_baseline.contains(&rule.meaning()) {
                    finding.inherit();
                }
                findings.push(with_evidence(self.plan, finding, site, evidence, 3));
            }
        }
        rows
    }

    fn readers_by_group(&self) -> BTreeMap<(SiteId, GroupId), Vec<SiteCrawler>> {
        let mut readers: BTreeMap<_, Vec<SiteCrawler>> = BTreeMap::new();
        for (&who, _) in self.figures.by_crawler.iter().filter(|(_, figures)| figures.has_requests()) {
            let tokens = &self.plan.crawler(who.crawler).tokens;
            for &group in self.plan.site(who.site).draft.choose(tokens).groups {
                readers.entry((who.site, group)).or_default().push(who);
            }
        }
        readers
    }

    fn status<'c>(&self, id: SiteRule, figures: &Breakdown, context: &mut Context<'c>) -> LineStatus<'c> {
        let rule = self.plan.rule(id);
        if let Some(&why) = context.checked[id.site].redundant.get(&id.rule) {
            return LineStatus::Redundant(why);
        }
        if rule.allow && figures.flips.landings > 0 {
            return LineStatus::ProtectingLandings(figures.flips.landings);
        }
        if figures.has_requests() || figures.all.visits() > 0 {
            return LineStatus::Deciding(context.overlaps.replaced_by.others(id, self.plan));
        }
        if let Some(winners) = context.overlaps.beaten_by.others(id, self.plan) {
            return LineStatus::Shadowed(winners);
        }
        if let Some(variant) = context.variants.remove(&id) {
            let miss = NearMiss {
                allow: rule.allow,
                pattern: variant.pattern,
                only_case_differs: variant.only_case_differs,
                would_match: variant.evidence.count,
                unit: context.unit.clone(),
            };
            return LineStatus::NearMiss(miss, variant.evidence);
        }
        self.why_idle(id, context)
    }

    /// Why a rule has nothing to show.
    fn why_idle(&self, id: SiteRule, context: &mut Context) -> LineStatus<'static> {
        let rule = self.plan.rule(id);
        let shapes = Shape::all(&rule.pattern);
        let Some(path) = shapes.iter().map(Shape::generic_path).find(|path| !url::is_robots_txt(path)) else {
            return LineStatus::NeverMatches;
        };
        let Some(readers) = context.readers.get(&(id.site, rule.group)) else {
            let agents = &self.plan.site(id.site).draft.groups[rule.group].agents;
            let is_control = |name: &str| self.catalogue.get(name).is_some_and(|crawler| crawler.control_token);
            let all_are_control = agents.iter().all(|agent| is_control(&agent.name));
            return if all_are_control { LineStatus::ControlToken } else { LineStatus::NoReaderCame };
        };
        let was_blocked = readers.iter().all(|&who| self.plan.baseline_blocks(who, path, &mut context.search));
        if was_blocked { LineStatus::BlockedByBaseline } else { LineStatus::NoTraffic }
    }
}
