//! Proves every change of meaning between two files, from the files alone.

mod compare;
mod directives;
mod pairs;
mod prove;
mod reason;

pub(crate) use compare::compare;
pub use directives::DirectiveChange;
use foldhash::HashSet;
pub(crate) use pairs::changed_pairs;
pub(crate) use prove::{PairProver, Witness};
pub use reason::Cause;
pub(crate) use reason::Reason;
use serde::Serialize;

use super::matcher::{Matchers, Verdict};
use super::robots::{Robots, RuleId};
use crate::crawler::{Catalogue, Crawler};

/// The steps that a whole comparison may take.
const STEP_LIMIT: u64 = 40_000_000;

/// How two files differ in meaning.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Whether the files mean the same: they give the [same verdicts](Self::same_verdicts), and no other directive
    /// changes. It is `None` if the search reached its bound first.
    pub equivalent: Option<bool>,
    /// One change for each pair of deciding lines between which some URL changes verdict.
    pub changes: Vec<Change>,
    /// Pairs whose search reached its bound. They have no example.
    pub undecided: Vec<Change>,
    /// Whether every pair was tried.
    pub complete: bool,
    /// The sets of crawlers that changes affect alike. `*` stands for any crawler that is not named.
    pub audiences: Vec<Vec<String>>,
    /// Whether every crawler gets the same verdict for every URL. It is `None` if the search reached its bound first.
    pub same_verdicts: Option<bool>,
    /// The changes of the directives that are no rules, such as `Sitemap` and `Crawl-delay`.
    pub directive_changes: Vec<DirectiveChange>,
}

/// URLs that one line decided, and that another now decides the other way.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The best known of the crawlers affected.
    pub crawler: String,
    /// The new verdict.
    pub verdict: Verdict,
    /// The line that decides now, if one does.
    pub line: Option<u32>,
    /// The line that decided before, if one did.
    pub baseline_line: Option<u32>,
    /// A path that shows the change.
    pub example: Option<String>,
    /// The rule that decides now.
    pub rule: Option<String>,
    /// The rule that decided before.
    pub baseline_rule: Option<String>,
    /// What brought the change about.
    pub cause: Cause,
    /// The cause in words.
    pub reason: String,
    /// The index of the affected crawlers in [`Diff::audiences`].
    pub audience: usize,
    #[serde(skip)]
    pub(crate) pair: RulePair,
}

/// A value for the old file and one for the new file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct OldNew<T> {
    pub old: T,
    pub new: T,
}

impl<T> OldNew<T> {
    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> OldNew<U> {
        OldNew { old: convert(self.old), new: convert(self.new) }
    }
}

/// The rule that decides a URL in each file. `None` is "no rule matches".
pub(crate) type RulePair = OldNew<Option<RuleId>>;

/// Compares two files for every crawler of the catalogue, every crawler that either names, and any other.
///
/// Each crawler reads them with its own parser. If a service such as Cloudflare writes a block into the old file, the
/// new one is compared as it would be served, with that block.
pub fn diff(old: &Robots, new: &Robots, catalogue: &Catalogue) -> Diff {
    diff_as_given(old, &new.served_in_place_of(old), catalogue)
}

/// Compares two files as [`diff`] does, and adds no block to the new one.
pub(crate) fn diff_as_given(old: &Robots, new: &Robots, catalogue: &Catalogue) -> Diff {
    let crawlers = all_crawlers(catalogue, OldNew { old, new });
    compare(OldNew { old: &Matchers::new(old), new: &Matchers::new(new) }, &crawlers, STEP_LIMIT)
}

/// Returns every crawler that could tell two files apart, best known first.
pub(crate) fn all_crawlers(catalogue: &Catalogue, files: OldNew<&Robots>) -> Vec<Crawler> {
    let mut crawlers = catalogue.crawlers().to_vec();
    let mut seen = HashSet::default();
    let agents = files.old.agents().chain(files.new.agents());
    // A list of names is no crawler's name: only its first word can be.
    let names = agents.map(|agent| if agent.name.contains([',', '*']) { agent.leading_word() } else { &agent.name });
    for name in names {
        if !name.is_empty()
            && name != "*"
            && seen.insert(name.to_ascii_lowercase())
            && catalogue.get_by_any_name(name).is_none()
        {
            crawlers.push(catalogue.unlisted(name));
        }
    }
    crawlers.push(Crawler::named("*"));
    crawlers
}
