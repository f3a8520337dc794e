//! Which rules are near misses: they would have changed a verdict, had they been written a little differently?

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use crate::base::error::Result;
use crate::base::id::TiVec;
use crate::base::parallel;
use crate::base::sort::CollectSorted;
use crate::finding::fact::NearMissDifference;
use crate::project::{Evidence, EvidenceBy, JudgedUrl, Plan, Question, QuestionWalk, SiteId, SiteRule};
use crate::replay::variants::{self, Variant, VariantForm, VariantSet};
use crate::rules::matcher::{Matcher, MatcherId, Search};
use crate::traffic::Coverage;

#[derive(Clone)]
pub(crate) struct NearMisses {
    /// The URLs that each variant matches, counted by their requests.
    matched: EvidenceBy<(SiteId, Variant)>,
    /// The compiled variants for each matcher of each draft.
    variants: Arc<TiVec<SiteId, TiVec<MatcherId, VariantsByVerdict>>>,
    search: Search,
    /// A reused buffer for a path in lower case.
    lower: Vec<u8>,
    /// A reused buffer for the variants that match one URL, each with its requests.
    found: Vec<((SiteId, Variant), u64)>,
}

/// The variants of one matcher's rules.
#[derive(Default)]
struct VariantsByVerdict {
    allowing: Option<VariantSet>,
    blocking: Option<VariantSet>,
}

/// The variant of a rule that would match the most requests.
pub(crate) struct BestVariant<'e> {
    pub pattern: String,
    pub difference: NearMissDifference,
    pub evidence: &'e Evidence,
}

impl Question for NearMisses {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        self.lower.clear();
        for (index, crawl) in url.crawls.iter().enumerate() {
            let matcher = url.matchers_of(crawl).draft;
            let own = &self.variants[url.site][matcher];
            let Some(turning) = (if crawl.ruling.blocked { &own.allowing } else { &own.blocking }) else { continue };
            // Crawlers that read the same groups are searched for once, at the first of them.
            let (earlier, rest) = url.crawls.split_at(index);
            if earlier.iter().any(|other| url.matchers_of(other).draft == matcher) {
                continue;
            }
            let alike = rest.iter().filter(|other| url.matchers_of(other).draft == matcher);
            let requests: u64 = alike.map(|other| other.amount.requests_or_urls()).sum();
            if requests == 0 || url.is_robots_txt() {
                continue;
            }
            if self.lower.is_empty() {
                self.lower.extend_from_slice(url.path);
                self.lower.make_ascii_lowercase();
            }
            for variant in turning.matches(&self.lower, &mut self.search) {
                if crawl.ruling.runner_up != Some(variant.rule) {
                    self.found.push(((url.site, variant), requests));
                }
            }
            let Some(rest) = variants::after_language(&self.lower) else { continue };
            let rules = &url.plan.site(url.site).draft.rules;
            for variant in turning.matches(rest, &mut self.search) {
                if variants::can_lack_a_language(&rules[variant.rule].pattern) {
                    self.found.push(((url.site, Variant { follows_a_language: true, ..variant }), requests));
                }
            }
        }
        if !self.found.is_empty() {
            self.matched.add(url, self.found.drain(..));
        }
    }

    fn merge(&mut self, other: Self) {
        self.matched.merge(other.matched);
    }
}

impl NearMisses {
    pub(super) fn new(plan: &Plan) -> Result<Self> {
        let new = || QuestionWalk::new(plan, MatchingRules::default());
        let matching = plan.traffic.walk(Coverage::Sample, plan.request.cancel(), new)?.question;
        let variants = parallel::map(plan.sites().keys(), |site| compile(plan, site, &matching));
        Ok(Self {
            matched: EvidenceBy::default(),
            variants: Arc::new(variants.into()),
            search: Search::default(),
            lower: Vec::new(),
            found: Vec::new(),
        })
    }

    /// Returns the best variant of each rule that has one. Use only the entries of rules that match nothing themselves:
    /// whether any other rule has an entry differs from run to run.
    pub(crate) fn best_variants(&self, plan: &Plan) -> BTreeMap<SiteRule, BestVariant<'_>> {
        let mut best: BTreeMap<SiteRule, BestVariant> = BTreeMap::new();
        for ((site, variant), evidence) in self.matched.sorted() {
            let rule = SiteRule { site, rule: variant.rule };
            if best.get(&rule).is_none_or(|known| evidence.count > known.evidence.count) {
                let pattern = evidence
                    .in_case_of_top_url(|path| variants::respelled(&plan.rule(rule).pattern, variant.form, path));
                let (pattern, difference) = match variant {
                    Variant { follows_a_language: true, .. } => (format!("/*{pattern}"), NearMissDifference::Language),
                    Variant { form: VariantForm::SAME, .. } => (pattern, NearMissDifference::LetterCase),
                    _ => (pattern, NearMissDifference::Form),
                };
                best.insert(rule, BestVariant { pattern, difference, evidence });
            }
        }
        best
    }
}

/// Compiles the variants for each matcher of a draft that a replayed crawler reads.
fn compile(plan: &Plan, site: SiteId, matching: &MatchingRules) -> TiVec<MatcherId, VariantsByVerdict> {
    let files = plan.site(site);
    let read: HashSet<MatcherId> = files.by_crawler().iter().map(|matchers| matchers.draft).collect();
    let variants_of = |matcher: &Matcher, allow: bool| {
        let rules = matcher.shapes.iter().filter(|shape| shape.allow == allow).map(|shape| shape.rule);
        let idle = rules.filter(|&rule| !matching.0.contains(&SiteRule { site, rule })).sorted_distinct();
        VariantSet::new(idle.into_iter().map(|rule| (rule, &files.draft.rules[rule])))
    };
    let compile_one = |id: MatcherId| {
        if !read.contains(&id) {
            return VariantsByVerdict::default();
        }
        let matcher = files.draft_matchers.get(id);
        VariantsByVerdict { allowing: variants_of(matcher, true), blocking: variants_of(matcher, false) }
    };
    parallel::map(files.draft_matchers.ids(), compile_one).into()
}

/// The rules that match some traffic in a sample. They are no near misses, so their variants need no search.
///
/// Without this, a replay on a large shop's file takes 10% more instructions.
#[derive(Clone, Default)]
struct MatchingRules(HashSet<SiteRule>);

impl Question for MatchingRules {
    fn observe(&mut self, url: &JudgedUrl) {
        let mut add = |rule| {
            self.0.insert(SiteRule { site: url.site, rule });
        };
        // A visit that weighs nothing does not make a rule a deciding one.
        for crawl in url.crawls.iter().filter(|crawl| crawl.was_requested() || crawl.amount.visits() > 0) {
            crawl.ruling.rule.into_iter().chain(crawl.ruling.runner_up).for_each(&mut add);
            url.for_each_outranked(crawl, &mut add);
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}
