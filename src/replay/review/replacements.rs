//! Proposes, for a harmful rule, the lines that keep what it saves and spare what it harms. `mending` tries them.

use super::Review;
use super::mending::HarmCauses;
use crate::base::error::Result;
use crate::base::sort::StableSort;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::base::wording;
use crate::crawler::Parser;
use crate::finding::fact::{Replacement, Share};
use crate::project::{HarmStatus, SiteCrawler, SiteRule};
use crate::replay::harms::BlockedUrl;
use crate::rules::diff;
use crate::rules::diff::OldNew;
use crate::rules::matcher::{Matchers, Search, ShapeSet, Verdict};
use crate::rules::robots::{LineEdit, Robots, Rule};
use crate::traffic::{LoggedPath, ShownPath};
use crate::url::{self, Resource};
use crate::waste::{
    self, MOST_EXCEPTIONS, Pricer, SampledUrl, Study, StudyInput, Suspects, UrlRecord, UrlRole, UrlSample,
};

const HARMED_SAMPLE: usize = 600;
/// Narrower rules that keep this share of the savings are better than exceptions, which cover only what was seen.
const ENOUGH_KEPT: f64 = 0.8;
/// From this share on, the savings that are kept round to 100%.
const ALL_KEPT: f64 = 0.995;
/// The step limit for proving that narrower rules block nothing new.
const PROOF_STEP_LIMIT: u64 = 1_000_000;

/// Patterns that lie within a rule.
#[derive(Default)]
struct Narrowed {
    patterns: Vec<String>,
    /// The share of the rule's harmless requests that they block.
    kept: f64,
}

impl Narrowed {
    fn new(patterns: Vec<String>, saved: &[SampledUrl]) -> Self {
        let kept = share_matched(&patterns, saved.iter().filter(|url| is_harmless(url)));
        Self { patterns, kept: wording::share(kept.part, kept.all) }
    }
}

/// Returns whether a URL that a rule blocks is a page with no use.
fn is_harmless(url: &SampledUrl) -> bool {
    url.record.role == UrlRole::Page && !url.record.is_needed
}

#[derive(Clone)]
pub(super) struct HarmedUrls {
    sample: UrlSample,
    /// The `Allow` lines that would spare the URLs, if a few lines can.
    exceptions: Option<SortedSet<Exception>>,
}

/// An `Allow` line that would spare some of what a rule harms.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Exception {
    Pattern(String),
    /// The line cannot be written, as it would name this page, which is not public.
    PrivatePage(ShownPath<'static>),
}

impl Review<'_, '_> {
    /// Returns, for each rule, the URLs to spare that it blocks, or would block once the rules in front of it are gone.
    pub(super) fn harmed_by(&self, rules: &[SiteRule]) -> Result<SortedMap<SiteRule, HarmedUrls>> {
        let blank = HarmedUrls { sample: UrlSample::new(HARMED_SAMPLE), exceptions: Some(SortedSet::new()) };
        let mut all: SortedMap<SiteRule, HarmedUrls> = rules.iter().map(|&rule| (rule, blank.clone())).collect();
        let note =
            |(all, search): &mut (SortedMap<SiteRule, HarmedUrls>, Search), url: BlockedUrl, path: LoggedPath| {
                let site = url.rule.site;
                let matcher = self.plan.draft_matcher(SiteCrawler { site, crawler: url.crawler });
                for rule in matcher.blocking_rules(path.for_matching(), search).map(|rule| SiteRule { site, rule }) {
                    if let Some(harmed) = all.get_mut(&rule) {
                        harmed.sample.offer(path, 1, needed_record);
                        let rule = self.plan.rule(rule);
                        harmed.add_exception(|| exception(rule, path, self.is_xml_sitemap(path.for_matching())));
                    }
                }
            };
        let new = || (all.clone(), Search::default());
        for (part, _) in self.harms.to_spare.fold(self.plan.request.cancel(), new, note)? {
            all.values_mut().zip(part.into_values()).for_each(|(whole, part)| whole.merge(part));
        }
        Ok(all)
    }

    /// Returns the replacements to try for a rule, the best last. A rule that only stands behind others has no
    /// `causes`.
    pub(super) fn replacements(
        &self,
        id: SiteRule,
        harmed: HarmedUrls,
        causes: Option<&HarmCauses>,
    ) -> Result<Vec<Replacement>> {
        let rule = self.plan.rule(id);
        let saved = self.questions.harm_checks.savings.of(id);
        let valued = harmed.sample.finish();
        let with_exceptions = harmed.exceptions.filter(|all| !all.is_empty()).map(|all| keeping(rule, all));
        let mut all = Vec::from_iter(with_exceptions);
        // Crawlers keep away from what the live file blocks, so the traffic does not show what such a rule is for. Nor
        // does an export of clicks, unless a crawl lists the other URLs.
        let shows_savings = self.plan.clicks.is_none() || self.plan.has_crawl();
        if !self.is_live(id, causes.is_some()) && shows_savings {
            let mut narrower = [self.narrowed(id, &saved, &valued)?, anchored(rule, &saved, &valued)];
            narrower.stable_sort_by(|one, other| one.kept.total_cmp(&other.kept));
            let harmless = saved.iter().filter(|url| is_harmless(url)).count();
            let is_page = |path: &[u8]| {
                url::resource(path) == Resource::Page && !self.is_xml_sitemap(path) && !url::is_data_endpoint(path)
            };
            let has_no_page = !valued.iter().any(|url| is_page(&url.path));
            let are_few = if has_no_page { harmless > 0 } else { 20 * valued.len() <= harmless };
            let prefers_exceptions = are_few && narrower[1].kept < ENOUGH_KEPT;
            let deletion = narrower.iter().all(|one| one.patterns.is_empty());
            let draft = self.plan.site(id.site).draft;
            let is_safe = |one: &Narrowed| !one.patterns.is_empty() && !self.blocks_more(draft, rule, &one.patterns);
            let lines = |one: &Narrowed| one.patterns.iter().map(|pattern| format!("Disallow: {pattern}")).collect();
            let narrower = narrower.iter().filter(|one| is_safe(one));
            let narrower = narrower.map(|one| Replacement::Narrower {
                lines: lines(one),
                keeps_all_savings: one.kept >= ALL_KEPT,
                still_blocked: share_matched(&one.patterns, saved.iter()),
            });
            let place = if prefers_exceptions { 0 } else { all.len() };
            all.splice(
                place..place,
                deletion.then_some(Replacement::Nothing { ends_its_group: false }).into_iter().chain(narrower),
            );
        }
        if let Some((baseline, causes)) = self.plan.site(id.site).baseline.zip(causes)
            && !causes.dropped_allows.is_empty()
        {
            let allows = causes.dropped_allows.iter().map(|&allow| format!("Allow: {}", baseline.rules[allow].pattern));
            all.push(Replacement::Restored { rule: format!("Disallow: {}", rule.pattern), allows: allows.collect() });
        }
        Ok(all)
    }

    /// Returns whether a URL is a sitemap whose extension tells it from the pages around it.
    fn is_xml_sitemap(&self, path: &[u8]) -> bool {
        url::stem_and_query(path).0.ends_with(b".xml") && self.plan.is_sitemap(path)
    }

    /// Returns whether the baseline has a rule too, or blocks all that it harms.
    fn is_live(&self, id: SiteRule, has_own_harm: bool) -> bool {
        let meaning = self.plan.rule(id).meaning();
        let baseline = self.plan.site(id.site).baseline;
        let has_new_harm =
            self.harms.sorted().iter().any(|(key, _)| key.rule == id && key.harm_status == HarmStatus::New);
        (has_own_harm && !has_new_harm)
            || baseline.is_some_and(|live| live.rules().iter().any(|rule| rule.meaning() == meaning))
    }

    fn narrowed(&self, id: SiteRule, crawled: &[SampledUrl], valued: &[SampledUrl]) -> Result<Narrowed> {
        let metadata = self.plan.traffic.metadata();
        let tracking_parameters = &metadata.tracking_parameters;
        let within = Some(self.plan.rule(id).pattern.as_str());
        let suspects = Suspects::learn(Study::new(StudyInput {
            crawled,
            valued,
            tracking_parameters,
            last_year: metadata.last_year(),
            within,
        }));
        if suspects.all.is_empty() {
            return Ok(Narrowed::default());
        }
        let pricer = Pricer::new(&suspects, metadata.masked);
        let new = || (pricer.empty_prices(), Search::default());
        // What another rule harms counts too, or mending that one would leave the harm to this one.
        let parts = self.harms.to_spare.fold(self.plan.request.cancel(), new, |(prices, search), url, path| {
            if url.rule.site == id.site {
                pricer.add(prices, &needed_record(), path, search);
            }
        })?;
        let mut prices = pricer.empty_prices();
        parts.into_iter().for_each(|(part, _)| prices.merge(part));
        Ok(Narrowed::new(waste::narrow(&suspects, &prices), crawled))
    }

    /// Returns whether narrower patterns may block a new URL: they are longer, so can beat an `Allow` that the rule
    /// lost to.
    fn blocks_more(&self, draft: &Robots, rule: &Rule, patterns: &[String]) -> bool {
        let may_lose_for = |parser: Parser, other: &Rule| {
            let longest = patterns.iter().map(|pattern| parser.strength(pattern)).max().unwrap_or(0);
            (parser.strength(&rule.pattern)..longest).contains(&parser.strength(&other.pattern))
        };
        let may_lose = |other: &Rule| other.allow && Parser::ALL.into_iter().any(|parser| may_lose_for(parser, other));
        if !draft.rules().iter().any(may_lose) {
            return false;
        }
        let lines = patterns.iter().map(|pattern| format!("Disallow: {pattern}"));
        let edited = draft.edited(vec![LineEdit::insert_after(rule.line, lines)]);
        let crawlers = diff::all_crawlers(&self.plan.request.catalogue, OldNew { old: draft, new: &edited });
        let matchers = OldNew { old: &Matchers::new(draft), new: &Matchers::new(&edited) };
        let changes = diff::compare(matchers, &crawlers, PROOF_STEP_LIMIT);
        changes.same_verdicts.is_none() || changes.changes.iter().any(|change| change.verdict == Verdict::Blocked)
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

/// Returns the patterns that make a rule end where its last word does, as `/cart$` spares `/cartoon`. It returns none
/// unless they spare all that is harmed, and keep some of what the rule saves.
fn anchored(rule: &Rule, saved: &[SampledUrl], valued: &[SampledUrl]) -> Narrowed {
    let pattern = rule.pattern.trim_end_matches('*');
    if !pattern.ends_with(|last: char| last.is_ascii_alphanumeric()) {
        return Narrowed::default();
    }
    let endings = if pattern.contains(['?', '&']) { ['$', '=', '&'] } else { ['$', '/', '?'] };
    let patterns: Vec<String> = endings.map(|ending| format!("{pattern}{ending}")).into();
    let narrowed = Narrowed::new(patterns, saved);
    if narrowed.kept == 0.0 || valued.iter().any(matcher_of(&narrowed.patterns)) {
        Narrowed::default()
    } else {
        narrowed
    }
}

/// Returns a test for whether one of some patterns matches a URL.
fn matcher_of(patterns: &[String]) -> impl FnMut(&SampledUrl) -> bool {
    let shapes = ShapeSet::of_patterns(patterns.iter().map(String::as_str));
    let mut search = Search::default();
    move |url| shapes.matches_any(&url.path, &mut search)
}

/// Estimates, from a sample of URLs, the share of their requests that some patterns match.
fn share_matched<'u>(patterns: &[String], sample: impl Iterator<Item = &'u SampledUrl> + Clone) -> Share {
    let mut is_matched = matcher_of(patterns);
    let requests = |url: &SampledUrl| url.scaled(url.record.requests);
    let all: f64 = sample.clone().map(requests).sum();
    let part: f64 = sample.filter(|url| is_matched(url)).map(requests).sum();
    Share { part: part.round() as u64, all: all.round() as u64, host: None }
}

/// Returns the rule with its `Allow` lines, or leaves the choice to the owner if one of them cannot be written.
fn keeping(rule: &Rule, exceptions: SortedSet<Exception>) -> Replacement {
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
    UrlRecord { is_needed: true, ..UrlRecord::default() }
}

/// Returns the `Allow` that beats a rule: for one page, or for all files of one type.
fn exception(rule: &Rule, path: LoggedPath, is_xml_sitemap: bool) -> Option<Exception> {
    let shown = path.shown();
    let (stem, query) = url::stem_and_query(&shown);
    // Only the stem counts here. An image such as `/img.php?src=a.jpg` shares its extension with pages.
    let pattern = if url::resource(stem) == Resource::Page && !is_xml_sitemap {
        if path.if_public().is_none() {
            return Some(Exception::PrivatePage(shown.into_owned()));
        }
        waste::exception_for(path)?
    } else {
        let start = rule.pattern.split(['*', '?', '$']).next().filter(|start| !start.is_empty()).unwrap_or("/");
        let extension = &stem[stem.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot >= start.len())?..];
        format!("{start}*{}{}", url::text(extension), if query.is_some() { '?' } else { '$' })
    };
    let wins = |parser: Parser| parser.strength(&pattern) >= parser.strength(&rule.pattern);
    Parser::ALL.into_iter().all(wins).then_some(Exception::Pattern(pattern))
}
