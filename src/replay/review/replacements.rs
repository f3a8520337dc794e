//! Finds, for each harmful rule, the lines that keep what it saves and spare what it harms.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Review;
use crate::base::error::Result;
use crate::finding::fact::Replacement;
use crate::finding::{Code, Finding};
use crate::project::{HarmStatus, SiteRule};
use crate::rules::diff;
use crate::rules::diff::OldNew;
use crate::rules::matcher::{Matchers, Verdict};
use crate::rules::robots::{LineEdit, Robots, Rule};
use crate::traffic::{LoggedPath, ShownPath};
use crate::url::{self, Resource};
use crate::waste::{
    self, DaySpan, MOST_EXCEPTIONS, Narrowed, SampledUrl, Study, StudyInput, UrlRecord, UrlRole, UrlSample,
};

/// At most this many rules get a replacement, the gravest first.
const MOST_RULES: usize = 24;
const HARMED_SAMPLE: usize = 600;
/// Narrower rules that keep this share of the savings are better than exceptions, which cover only what was seen.
const ENOUGH_KEPT: f64 = 0.8;
/// The step limit for proving that narrower rules block nothing new.
const PROOF_STEP_LIMIT: u64 = 1_000_000;

#[derive(Clone)]
struct HarmedUrls {
    sample: UrlSample,
    /// The `Allow` lines that would spare the URLs, if a few lines can.
    exceptions: Option<BTreeSet<Exception>>,
}

/// An `Allow` line that would spare some of what a rule harms.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Exception {
    Pattern(String),
    /// The line cannot be written, as it would name this page, which is not public.
    PrivatePage(ShownPath<'static>),
}

impl Review<'_, '_> {
    /// The findings must be folded, and sorted gravest first.
    pub(super) fn add_replacements(&self, findings: &mut [Finding]) -> Result<()> {
        let mut rules: Vec<SiteRule> = Vec::new();
        for rule in findings.iter().filter_map(|finding| self.harmful_rule(finding)) {
            if rules.len() < MOST_RULES && !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        let harmed = self.harmed_by(&rules)?;
        let replace = |(id, harmed)| Ok(self.replacement(id, harmed)?.map(|replacement| (id, replacement)));
        let found: Vec<_> = harmed.into_par_iter().map(replace).collect::<Result<_>>()?;
        let mut replacements: BTreeMap<SiteRule, Replacement> = found.into_iter().flatten().collect();
        self.keep_groups_apart(&mut replacements);
        for finding in findings {
            if let Some(replacement) = self.harmful_rule(finding).and_then(|rule| replacements.get(&rule)) {
                finding.replace_rule(replacement);
            }
        }
        Ok(())
    }

    /// Returns the rule to replace for a finding. A few dead ends among much waste are no reason to change a rule, and
    /// if a rule shuts out several crawlers by name, the names are at fault.
    fn harmful_rule(&self, finding: &Finding) -> Option<SiteRule> {
        let harm = finding.harm().filter(|harm| !harm.is_disputed)?;
        let site = self.site_of(finding)?;
        let id = SiteRule { site, rule: self.plan.site(site).draft.rule_at(finding.line?)? };
        let rule = self.plan.rule(id);
        let agents = &self.plan.site(site).draft.groups[rule.group].agents;
        if rule.pattern.trim_matches(['/', '*']).is_empty() && agents.len() > 1 {
            return None;
        }
        let saved = || self.figures.by_rule[&id].newly_blocked.sums.requests;
        (finding.code != Code::DeadEndsBlocked || 2 * harm.count > saved()).then_some(id)
    }

    fn harmed_by(&self, rules: &[SiteRule]) -> Result<BTreeMap<SiteRule, HarmedUrls>> {
        let blank = HarmedUrls { sample: UrlSample::new(HARMED_SAMPLE), exceptions: Some(BTreeSet::new()) };
        let mut all: BTreeMap<SiteRule, HarmedUrls> = rules.iter().map(|&rule| (rule, blank.clone())).collect();
        if all.is_empty() {
            return Ok(all);
        }
        let note = |all: &mut BTreeMap<SiteRule, HarmedUrls>, rule: SiteRule, path: LoggedPath| {
            if let Some(harmed) = all.get_mut(&rule) {
                harmed.sample.offer(path, 1, needed_record);
                harmed.add_exception(|| exception(self.plan.rule(rule), path));
            }
        };
        for part in self.harms.to_spare.fold(self.plan.request.cancel(), || all.clone(), note)? {
            all.values_mut().zip(part.into_values()).for_each(|(whole, part)| whole.merge(part));
        }
        Ok(all)
    }

    fn replacement(&self, id: SiteRule, harmed: HarmedUrls) -> Result<Option<Replacement>> {
        let rule = self.plan.rule(id);
        let saved = self.questions.savings.by_rule.get(&id).cloned().map(UrlSample::finish).unwrap_or_default();
        let harmless = saved.iter().filter(|drawn| drawn.record.role == UrlRole::Page).count();
        let valued = harmed.sample.finish();
        let with_exceptions = harmed.exceptions.filter(|all| !all.is_empty()).map(|all| keeping(rule, all));
        // Crawlers keep away from what the live file blocks, so the traffic does not show what such a rule is for. Nor
        // does an export of clicks.
        if self.is_live(id) || self.plan.weight_is_earned {
            return Ok(with_exceptions);
        }
        let narrowed = self.narrowed(id, &saved, &valued)?;
        let are_files = valued.iter().all(|drawn| url::resource(&drawn.path) != Resource::Page);
        let are_few = if are_files { harmless > 0 } else { 20 * valued.len() <= harmless };
        if with_exceptions.is_some() && are_few && narrowed.kept < ENOUGH_KEPT {
            return Ok(with_exceptions);
        }
        let lines: Vec<String> = narrowed.patterns.iter().map(|pattern| format!("Disallow: {pattern}")).collect();
        if self.blocks_more(self.plan.site(id.site).draft, rule, &narrowed.patterns) {
            return Ok(with_exceptions);
        }
        Ok(Some(if lines.is_empty() {
            Replacement::Nothing { ends_its_group: false }
        } else {
            Replacement::Narrower { lines, kept: narrowed.kept }
        }))
    }

    fn is_live(&self, id: SiteRule) -> bool {
        let meaning = self.plan.rule(id).meaning();
        let baseline = self.plan.site(id.site).baseline;
        let is_new = |harm_status| harm_status != HarmStatus::Existing;
        let has_new_harm = self.harms.sorted().iter().any(|(key, _)| key.rule == id && is_new(key.harm_status));
        !has_new_harm || baseline.is_some_and(|live| live.rules().iter().any(|rule| rule.meaning() == meaning))
    }

    fn narrowed(&self, id: SiteRule, crawled: &[SampledUrl], valued: &[SampledUrl]) -> Result<Narrowed> {
        let metadata = self.plan.traffic.metadata();
        let study = Study::new(StudyInput {
            crawled,
            valued,
            days: DaySpan::All,
            tracking_parameters: &metadata.tracking_parameters,
            is_masked: metadata.masked,
            within: Some(&self.plan.rule(id).pattern),
        });
        // What another rule harms counts too, or mending that one would leave the harm to this one.
        let on_this_site = |rule: SiteRule| (rule.site == id.site).then(needed_record);
        let prices = waste::price(&study, &self.harms.to_spare, on_this_site, self.plan.request.cancel())?;
        Ok(waste::narrow(&study, &prices))
    }

    /// Returns whether narrower patterns may block a new URL: they are longer, so can beat an `Allow` that the rule
    /// lost to.
    fn blocks_more(&self, draft: &Robots, rule: &Rule, patterns: &[String]) -> bool {
        let longest = patterns.iter().map(String::len).max().unwrap_or(0);
        let may_lose = |other: &Rule| other.allow && (rule.pattern.len()..longest).contains(&other.pattern.len());
        if !draft.rules().iter().any(may_lose) {
            return false;
        }
        let lines = patterns.iter().map(|pattern| format!("Disallow: {pattern}"));
        let edited = draft.edited(vec![LineEdit::insert_after(rule.line, lines)]);
        let crawlers = diff::all_crawlers(&self.plan.request.catalogue, OldNew { old: draft, new: &edited });
        let matchers = OldNew { old: &Matchers::new(draft), new: &Matchers::new(&edited) };
        let changes = diff::compare(matchers, &crawlers, PROOF_STEP_LIMIT);
        changes.equivalent.is_none() || changes.changes.iter().any(|change| change.verdict == Verdict::Blocked)
    }

    /// A group that lost all its rules would join the next, so the last to go leaves an empty one.
    fn keep_groups_apart(&self, replacements: &mut BTreeMap<SiteRule, Replacement>) {
        let mut deleted = BTreeMap::new();
        for (&id, replacement) in replacements {
            if let Replacement::Nothing { ends_its_group } = replacement {
                let group = self.plan.rule(id).group;
                let count = deleted.entry((id.site, group)).or_insert(0);
                *count += 1;
                *ends_its_group = *count == self.plan.site(id.site).draft.groups[group].rule_lines;
            }
        }
    }
}

impl HarmedUrls {
    fn add_exception(&mut self, exception: impl FnOnce() -> Option<Exception>) {
        self.exceptions = self.exceptions.take().and_then(|mut all| {
            all.insert(exception()?);
            (all.len() <= MOST_EXCEPTIONS).then_some(all)
        });
    }

    fn merge(&mut self, other: Self) {
        self.sample.merge(other.sample);
        match other.exceptions {
            Some(all) => all.into_iter().for_each(|exception| self.add_exception(|| Some(exception))),
            None => self.exceptions = None,
        }
    }
}

/// Returns the rule with its `Allow` lines, or leaves the choice to the owner if one of them cannot be written.
fn keeping(rule: &Rule, exceptions: BTreeSet<Exception>) -> Replacement {
    let line = |exception| match exception {
        Exception::Pattern(pattern) => Some(format!("Allow: {pattern}")),
        Exception::PrivatePage(_) => None,
    };
    match exceptions.into_iter().map(line).collect() {
        Some(allows) => Replacement::Exceptions { rule: format!("Disallow: {}", rule.pattern), allows },
        None => Replacement::OwnersCall,
    }
}

fn needed_record() -> UrlRecord {
    UrlRecord { role: UrlRole::Protected, ..UrlRecord::default() }
}

/// Returns the `Allow` that beats a rule: for one page, or for all files of one type.
fn exception(rule: &Rule, path: LoggedPath) -> Option<Exception> {
    let shown = path.shown();
    let (stem, query) = url::stem_and_query(&shown);
    let pattern = if url::resource(stem) == Resource::Page {
        if path.if_public().is_none() {
            return Some(Exception::PrivatePage(shown.into_owned()));
        }
        waste::exception_for(path)?
    } else {
        let start = rule.pattern.split(['*', '?', '$']).next().filter(|start| !start.is_empty()).unwrap_or("/");
        let extension = &stem[stem.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot >= start.len())?..];
        format!("{start}*{}{}", url::text(extension), if query.is_some() { '?' } else { '$' })
    };
    (pattern.len() >= rule.pattern.len()).then_some(Exception::Pattern(pattern))
}
