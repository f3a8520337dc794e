//! Makes the table of the drafts' lines, each with its traffic and a status that says whether it is needed.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Review;
use super::figures::Breakdown;
use super::overlaps::RuleOverlaps;
use crate::base::id::{TiSlice, TiVec};
use crate::base::wording::list;
use crate::finding::fact::NearMiss;
use crate::finding::{Fact, Finding};
use crate::lint::LintResult;
use crate::project::{SiteCrawler, SiteId, SiteRule, with_evidence};
use crate::replay::questions::near_misses::BestVariant;
use crate::report::{LineRow, Status};
use crate::rules::matcher::{Search, Shape, Verdict};
use crate::rules::robots::{GroupId, RuleId};
use crate::url;

pub(super) type LineRows = TiVec<SiteId, TiVec<RuleId, LineRow>>;

/// What the status of every rule is worked out from, beside the review itself.
struct StatusContext<'r> {
    checked: &'r TiSlice<SiteId, LintResult>,
    overlaps: RuleOverlaps,
    variants: BTreeMap<SiteRule, BestVariant<'r>>,
    /// For each group of each draft, the crawlers that read it and made requests.
    readers: HashMap<(SiteId, GroupId), Vec<SiteCrawler>>,
    search: Search,
    /// The findings about the near misses that were met so far.
    near_misses: Vec<Finding>,
}

impl Review<'_, '_> {
    /// Returns one row for each rule of each site, and adds a finding for each near miss.
    #[inline(never)]
    pub(super) fn lines(&self, checked: &TiSlice<SiteId, LintResult>, findings: &mut Vec<Finding>) -> LineRows {
        let mut context = StatusContext {
            checked,
            overlaps: RuleOverlaps::new(self.questions),
            variants: self.questions.near_misses.best_variants(self.plan),
            readers: self.readers_by_group(),
            search: Search::default(),
            near_misses: Vec::new(),
        };
        let rows = self.plan.sites().keys().map(|site| self.lines_of(site, &mut context)).collect();
        findings.append(&mut context.near_misses);
        rows
    }

    fn lines_of(&self, site: SiteId, context: &mut StatusContext) -> TiVec<RuleId, LineRow> {
        let files = self.plan.site(site);
        let groups = files.draft.groups.iter();
        let group_names: TiVec<GroupId, String> =
            groups.map(|group| list(group.agents.iter().map(|agent| &agent.name), 3)).collect();
        let baseline_rules = files.baseline.iter().flat_map(|baseline| baseline.rules());
        let in_baseline: HashSet<_> = baseline_rules.map(|rule| rule.meaning()).collect();
        let mut rows = TiVec::new();
        for (id, rule) in files.draft.rules.iter_enumerated() {
            let id = SiteRule { site, rule: id };
            let figures = self.figures.by_rule.get(&id).copied().unwrap_or_default();
            let (status, status_detail) = self.status(id, &figures, in_baseline.contains(&rule.meaning()), context);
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
                status,
                status_detail,
                ai_visits: self.ai_visits(figures.all),
            });
        }
        rows
    }

    fn readers_by_group(&self) -> HashMap<(SiteId, GroupId), Vec<SiteCrawler>> {
        let mut readers: HashMap<_, Vec<SiteCrawler>> = HashMap::default();
        for (&who, _) in self.figures.by_crawler.iter().filter(|(_, figures)| figures.has_requests()) {
            for &group in self.plan.site(who.site).draft.choose(self.plan.crawler(who.crawler)).selection.groups {
                readers.entry((who.site, group)).or_default().push(who);
            }
        }
        readers
    }

    /// Returns the first status that applies to a rule, and what there is to say beyond the name of that status.
    fn status(
        &self,
        id: SiteRule,
        figures: &Breakdown,
        is_live: bool,
        context: &mut StatusContext,
    ) -> (Status, Option<String>) {
        let rule = self.plan.rule(id);
        if let Some(why) = context.checked[id.site].redundant.get(&id.rule) {
            return (Status::Redundant, Some(why.to_string()));
        }
        if rule.allow && figures.flips.landings > 0 {
            let detail =
                format!("without it, {} would be blocked", self.plan.visit_unit().count(figures.flips.landings));
            return (Status::ProtectingLandings, Some(detail));
        }
        if figures.has_requests() || figures.all.visits() > 0 {
            let others = context.overlaps.replaced_by.others_that("cover", id, self.plan);
            return (Status::Deciding, others.map(|others| format!("{others} the rest")));
        }
        if let Some(winners) = context.overlaps.beaten_by.others_that("win", id, self.plan) {
            return (Status::Shadowed, Some(format!("{winners} on this traffic")));
        }
        let Some(BestVariant { pattern, difference, evidence }) = context.variants.remove(&id) else {
            let (status, detail) = self.why_idle(id, context);
            return (status, detail.map(String::from));
        };
        let unit = self.unit.clone();
        let miss = NearMiss { allow: rule.allow, pattern, difference, would_match: evidence.count, unit };
        let detail = miss.to_string();
        let mut finding = Finding::new(Fact::NearMiss(miss)).at(self.plan.site(id.site).draft, rule.line);
        if is_live {
            finding.inherit();
        }
        context.near_misses.push(with_evidence(self.plan, finding, id.site, evidence, 3));
        (Status::NearMiss, Some(detail))
    }

    /// Returns the status of a rule that matches no traffic, and the reason for that if one is known.
    fn why_idle(&self, id: SiteRule, context: &mut StatusContext) -> (Status, Option<&'static str>) {
        let rule = self.plan.rule(id);
        let shapes = Shape::all(&rule.pattern);
        let Some(path) = shapes.iter().map(Shape::generic_path).find(|path| !url::is_robots_txt(path)) else {
            return (Status::NoTraffic, Some("it can never match"));
        };
        let Some(readers) = context.readers.get(&(id.site, rule.group)) else {
            let agents = &self.plan.site(id.site).draft.groups[rule.group].agents;
            let is_control =
                |name: &str| self.plan.request.catalogue.get(name).is_some_and(|crawler| crawler.control_token);
            if agents.iter().all(|agent| is_control(&agent.name)) {
                return (Status::Unobservable, Some("this crawler name never appears in logs"));
            }
            return (Status::Unobservable, Some("the input has no request by a crawler that reads it"));
        };
        if readers.iter().all(|&who| self.plan.judge_baseline(who, path, &mut context.search).blocked) {
            return (Status::Unobservable, Some("the live file blocks these URLs already"));
        }
        (Status::NoTraffic, None)
    }
}
