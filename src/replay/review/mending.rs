//! Gives each harmful rule the best of its replacements that is shown, by a replay, to end the harm.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::Review;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::sort::CollectSorted;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::finding::fact::{Blocked, Harm, Replacement};
use crate::finding::{Code, Fact, Finding, Severity};
use crate::project::{SiteCrawler, SiteId, SiteRule};
use crate::replay::harms::BlockedUrl;
use crate::replay::trials::TrialMatchers;
use crate::rules::matcher::Search;
use crate::rules::robots::{LineEdit, Robots, Rule, RuleId};
use crate::traffic::LoggedPath;

/// At most this many rules get a replacement, the gravest first. As many again may stand behind them.
const MOST_RULES: usize = 24;

/// What else there is to a rule's harm.
#[derive(Clone, Default)]
pub(super) struct HarmCauses {
    /// The weaker rules that block harmed URLs too, each with the number of those URLs.
    behind: BTreeMap<RuleId, u64>,
    /// The `Allow` rules by which the baseline spares harmed URLs, and which the draft lacks.
    pub dropped_allows: BTreeSet<RuleId>,
}

/// The replacements that are left to try for each rule, the best last.
type Candidates = HashMap<SiteRule, Vec<Replacement>>;

impl Review<'_, '_> {
    /// Adds the replacements to the findings, which must be folded and sorted gravest first. A rule that stands behind a
    /// replaced one gets a finding too.
    #[inline(never)]
    pub(super) fn mend(&self, findings: &mut Vec<Finding>) -> Result<()> {
        let mut harmful: Vec<SiteRule> = Vec::new();
        for rule in findings.iter().filter_map(|finding| self.harmful_rule(finding)) {
            if harmful.len() < MOST_RULES && !harmful.contains(&rule) {
                harmful.push(rule);
            }
        }
        if harmful.is_empty() {
            return Ok(());
        }
        let causes = self.causes(&harmful)?;
        let behind = causes.iter().flat_map(|(&rule, causes)| rules_behind(rule, causes)).sorted_distinct();
        let rules = behind.into_iter().take(MOST_RULES).chain(harmful).sorted_distinct();
        let candidates_of = |(rule, harmed)| Ok((rule, self.replacements(rule, harmed, causes.get(&rule))?));
        let candidates = parallel::map(self.harmed_by(&rules)?, candidates_of).into_iter().collect::<Result<_>>()?;
        let chosen = self.choose(candidates, &causes)?;

        let mut reported: SortedSet<SiteRule> = causes.keys().copied().collect();
        for mut finding in std::mem::take(findings) {
            let harmful = self.harmful_rule(&finding).and_then(|rule| Some((rule, causes.get(&rule)?)));
            let Some((rule, causes)) = harmful else {
                findings.push(finding);
                continue;
            };
            let behind = self.advise(&mut finding, rule, causes, &chosen);
            let unreported = behind.into_iter().filter(|other| reported.insert(*other));
            let more: Vec<_> = unreported.map(|other| self.behind_finding(&finding, other, causes, &chosen)).collect();
            findings.push(finding);
            findings.extend(more);
        }
        Ok(())
    }

    /// Returns the rule to replace for a finding. A few dead ends among much waste are no reason to change a rule, and
    /// if a rule shuts out several crawlers by name, the names are at fault.
    fn harmful_rule(&self, finding: &Finding) -> Option<SiteRule> {
        let harm = finding.harm()?;
        let site = self.site_of(finding)?;
        let id = SiteRule { site, rule: self.plan.site(site).draft.rule_at(finding.line?)? };
        let rule = self.plan.rule(id);
        let agents = &self.plan.site(site).draft.groups[rule.group].agents;
        let is_managed = self.plan.site(site).draft.manager_of(rule.line).is_some();
        if is_managed || (rule.pattern.trim_matches(['/', '*']).is_empty() && agents.len() > 1) {
            return None;
        }
        let saved = || self.figures.by_rule[&id].newly_blocked.sums.requests;
        (finding.code != Code::DeadEndsBlocked || 2 * harm.count > saved()).then_some(id)
    }

    fn causes(&self, rules: &[SiteRule]) -> Result<SortedMap<SiteRule, HarmCauses>> {
        let mut all: SortedMap<SiteRule, HarmCauses> =
            rules.iter().map(|&rule| (rule, HarmCauses::default())).collect();
        let note =
            |(all, search): &mut (SortedMap<SiteRule, HarmCauses>, Search), url: BlockedUrl, path: LoggedPath| {
                let Some(causes) = all.get_mut(&url.rule).filter(|_| url.is_harmed) else { return };
                let who = SiteCrawler { site: url.rule.site, crawler: url.crawler };
                let blocking = self.plan.draft_matcher(who).blocking_rules(path.for_matching(), search);
                for rule in blocking.filter(|&rule| rule != url.rule.rule).sorted_distinct() {
                    *causes.behind.entry(rule).or_default() += 1;
                }
                causes.dropped_allows.extend(self.dropped_allow(who, url.rule, path, search));
            };
        let new = || (all.clone(), Search::default());
        for (part, _) in self.harms.to_spare.fold(self.plan.request.cancel(), new, note)? {
            for (whole, part) in all.values_mut().zip(part.into_values()) {
                part.behind.into_iter().for_each(|(rule, urls)| *whole.behind.entry(rule).or_default() += urls);
                whole.dropped_allows.extend(part.dropped_allows);
            }
        }
        Ok(all)
    }

    /// Returns the `Allow` that lifts a block of this path in the baseline, if the draft lacks it and it would win there.
    fn dropped_allow(
        &self,
        who: SiteCrawler,
        blocking: SiteRule,
        path: LoggedPath,
        search: &mut Search,
    ) -> Option<RuleId> {
        let site = self.plan.site(who.site);
        let live = self.plan.judge_baseline(who, path.for_matching(), search);
        let allow = site.baseline?.rule(live.rule).filter(|rule| rule.allow && live.blocked_without)?;
        let selection = site.draft.choose(self.plan.crawler(who.crawler)).selection;
        let is_kept = site.draft.rules_in(selection).any(|(_, rule)| rule.meaning() == allow.meaning());
        let strength = |rule: &Rule| selection.parser.strength(&rule.pattern);
        live.rule.filter(|_| !is_kept && strength(allow) >= strength(self.plan.rule(blocking)))
    }

    /// Applies the best replacements together and replays the harmed URLs, until all that are left end their harm.
    fn choose(
        &self,
        mut candidates: Candidates,
        causes: &SortedMap<SiteRule, HarmCauses>,
    ) -> Result<SortedMap<SiteRule, Replacement>> {
        loop {
            let best = |rule: SiteRule| Some((rule, candidates.get(&rule)?.last()?.clone()));
            let mut chosen: SortedMap<SiteRule, Replacement> = causes.keys().copied().filter_map(best).collect();
            let exposing = chosen.iter().filter(|(_, replacement)| replacement.removes_the_rule());
            let exposed: Vec<SiteRule> = exposing.flat_map(|(&rule, _)| rules_behind(rule, &causes[&rule])).collect();
            chosen.extend(exposed.into_iter().filter_map(best));
            self.keep_groups_apart(&mut chosen);
            let failed = self.still_harmful(&chosen)?;
            if failed.is_empty() {
                return Ok(chosen);
            }
            for rule in failed {
                candidates.entry(rule).or_default().pop();
            }
        }
    }

    /// Returns the replaced rules whose harmed URLs are not all open once every replacement is applied.
    fn still_harmful(&self, chosen: &SortedMap<SiteRule, Replacement>) -> Result<SortedSet<SiteRule>> {
        let mut edits: HashMap<SiteId, Vec<LineEdit>> = HashMap::default();
        let mut replaced = SortedSet::new();
        for (&rule, replacement) in chosen {
            let Some(lines) = replacement.lines() else { continue };
            edits.entry(rule.site).or_default().push(LineEdit::replace(self.plan.rule(rule).line, lines));
            replaced.insert(rule);
        }
        if replaced.is_empty() {
            return Ok(replaced);
        }
        let edit = |(site, edits)| (site, self.plan.site(site).draft.edited(edits));
        let edited: HashMap<SiteId, Robots> = edits.into_iter().map(edit).collect();
        let compile = |(&site, draft)| (site, TrialMatchers::new(self.plan, draft));
        let matchers: HashMap<SiteId, TrialMatchers> = edited.iter().map(compile).collect();
        let replay = |(failed, search): &mut (SortedSet<SiteRule>, Search), url: BlockedUrl, path: LoggedPath| {
            let who = SiteCrawler { site: url.rule.site, crawler: url.crawler };
            if url.is_harmed
                && replaced.contains(&url.rule)
                && matchers[&url.rule.site].of(url.crawler).judge(path.for_matching(), search).blocked
                && !(chosen[&url.rule].mends_only_new_harm()
                    && self.plan.judge_baseline(who, path.for_matching(), search).blocked)
            {
                failed.insert(url.rule);
            }
        };
        let parts = self.harms.to_spare.fold(self.plan.request.cancel(), Default::default, replay)?;
        Ok(parts.into_iter().flat_map(|(failed, _)| failed).collect())
    }

    /// A group that lost all its rules would join the next, so the last to go leaves an empty one if a group follows.
    fn keep_groups_apart(&self, replacements: &mut SortedMap<SiteRule, Replacement>) {
        let mut deleted = HashMap::default();
        for (&id, replacement) in replacements.iter_mut() {
            if let Replacement::Nothing { ends_its_group } = replacement {
                let group = self.plan.rule(id).group;
                let count = deleted.entry((id.site, group)).or_insert(0);
                *count += 1;
                let groups = &self.plan.site(id.site).draft.groups;
                *ends_its_group = *count == groups[group].rule_lines && groups.last_key() != Some(group);
            }
        }
    }

    /// Writes a rule's causes and its replacement into a finding. Returns the rules that must be replaced with it.
    fn advise(
        &self,
        finding: &mut Finding,
        rule: SiteRule,
        causes: &HarmCauses,
        chosen: &SortedMap<SiteRule, Replacement>,
    ) -> Vec<SiteRule> {
        if let Some(baseline) = self.plan.site(rule.site).baseline
            && !causes.dropped_allows.is_empty()
            && !finding.existing
        {
            let allows: Vec<_> = causes.dropped_allows.iter().map(|&allow| &baseline.rules[allow]).collect();
            finding.blame_dropped_allows(baseline, &allows);
        }
        let replacement = chosen.get(&rule).filter(|one| !(finding.existing && one.mends_only_new_harm()));
        replacement.inspect(|replacement| finding.replace_rule(replacement));
        if replacement.is_some_and(|replacement| !replacement.removes_the_rule()) || causes.behind.is_empty() {
            return Vec::new();
        }
        let lines: Vec<u32> = rules_behind(rule, causes).map(|other| self.plan.rule(other).line).collect();
        finding.point_to_lines_behind(&lines, replacement.is_some());
        rules_behind(rule, causes).filter(|other| replacement.is_some() && chosen.contains_key(other)).collect()
    }

    /// Returns the finding for a rule that stands behind the rule of `front`.
    fn behind_finding(
        &self,
        front: &Finding,
        rule: SiteRule,
        causes: &HarmCauses,
        chosen: &SortedMap<SiteRule, Replacement>,
    ) -> Finding {
        let urls = causes.behind[&rule.rule];
        let blocked = Blocked::BehindLine(front.line.unwrap_or_default());
        let severity = front.severity.min(Severity::Warning);
        let harm = Harm { code: front.code, severity, blocked, urls, count: 0 };
        let mut finding = Finding::new(Fact::Harm(harm)).at(self.plan.site(rule.site).draft, self.plan.rule(rule).line);
        finding.replace_rule(&chosen[&rule]);
        finding.only_on_hosts.clone_from(&front.only_on_hosts);
        finding.on_host(front.host.clone())
    }
}

fn rules_behind(rule: SiteRule, causes: &HarmCauses) -> impl Iterator<Item = SiteRule> {
    causes.behind.keys().map(move |&other| SiteRule { site: rule.site, rule: other })
}
