//! A crawler's rules compiled once; a path to the rule that decides it.

mod explain;
mod heads;
mod padded;
mod set;
mod shape;

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) use explain::why_this_group;
pub use explain::{Explanation, explain};
use foldhash::HashMap;
use serde::Serialize;
pub(crate) use set::{Search, ShapeSet};
pub(crate) use shape::{ANY, END, Shape};

use crate::crawler::Crawler;
use crate::robots::{Robots, Rule};
use crate::url;

/// Whether a crawler may fetch a URL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// An `Allow` won, or no rule matched.
    #[default]
    Allowed,
    /// A `Disallow` won.
    Blocked,
}

impl Verdict {
    /// The verdict of a deciding rule, or of none.
    pub fn of(rule: Option<&Rule>) -> Self {
        if rule.is_some_and(|rule| !rule.allow) { Self::Blocked } else { Self::Allowed }
    }

    /// `allowed` or `blocked`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Blocked => "blocked",
        }
    }
}

/// The rules that one crawler reads in one file, compiled for matching.
#[derive(Debug)]
pub struct Matcher<'r> {
    pub(crate) robots: &'r Robots,
    /// Strongest first, so an entry's index is its rank.
    pub(crate) entries: Vec<Entry>,
    set: ShapeSet,
}

/// One way for a rule to match.
#[derive(Debug)]
pub(crate) struct Entry {
    pub shape: Shape,
    /// An index into the file's rules.
    pub rule: u32,
    pub allow: bool,
    /// The length of the pattern that the shape came from.
    pub strength: usize,
}

/// What a matcher makes of one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Decision {
    /// The index of the rule that won.
    pub rule: Option<u32>,
    pub blocked: bool,
    /// The rule that would win were that one ignored.
    pub runner_up: Option<u32>,
    pub blocked_without: bool,
}

impl<'r> Matcher<'r> {
    /// Compiles the groups that `crawler` reads.
    pub fn new(robots: &'r Robots, crawler: &Crawler) -> Self {
        Self::of_groups(robots, robots.choose(&crawler.tokens).groups)
    }

    fn of_groups(robots: &'r Robots, groups: &[usize]) -> Self {
        let mut entries = Vec::new();
        for index in groups.iter().flat_map(|&group| robots.groups[group].rules.clone()) {
            let rule = &robots.rules[index];
            for pattern in [Some(rule.pattern.as_str()), index_folder(rule).as_deref()].into_iter().flatten() {
                let entry = |shape| Entry { shape, rule: index as u32, allow: rule.allow, strength: pattern.len() };
                entries.extend(Shape::all(pattern).into_iter().map(entry));
            }
        }
        entries.sort_by_key(|entry| (Reverse((entry.strength, entry.allow)), entry.rule));
        let set = ShapeSet::new(entries.iter().map(|entry| &entry.shape));
        Self { robots, entries, set }
    }

    /// The rule that decides a URL or a path, if any matches. [`Verdict::of`] says what it decides.
    pub fn decide(&self, url: &str) -> Option<&'r Rule> {
        self.rule(self.judge(&url::path_of(url.as_bytes()), &mut Search::default()).rule)
    }

    pub(crate) fn rule(&self, index: Option<u32>) -> Option<&'r Rule> {
        index.map(|index| &self.robots.rules[index as usize])
    }

    /// The ranks of all entries that match an encoded path, strongest first.
    pub(crate) fn ranks<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [u32] {
        if self.entries.is_empty() || url::is_robots_txt(path) { &[] } else { self.set.matches(path, search) }
    }

    pub(crate) fn judge(&self, path: &[u8], search: &mut Search) -> Decision {
        self.decision(self.ranks(path, search))
    }

    pub(crate) fn decision(&self, ranks: &[u32]) -> Decision {
        let mut entries = ranks.iter().map(|&rank| &self.entries[rank as usize]);
        let Some(winner) = entries.next() else { return Decision::default() };
        let next = entries.find(|entry| entry.rule != winner.rule);
        Decision {
            rule: Some(winner.rule),
            blocked: !winner.allow,
            runner_up: next.map(|entry| entry.rule),
            blocked_without: next.is_some_and(|entry| !entry.allow),
        }
    }
}

/// The second pattern of `Allow: /d/index.htm…`, which Google also reads as `Allow: /d/$`.
fn index_folder(rule: &Rule) -> Option<String> {
    let (folder, name) = rule.pattern.rsplit_once('/')?;
    (rule.allow && name.starts_with("index.htm")).then(|| format!("{folder}/$"))
}

/// The matchers of one file, each compiled on first use and shared by all who read the same groups.
pub(crate) struct Matchers<'r> {
    pub robots: &'r Robots,
    compiled: Mutex<HashMap<&'r [usize], Arc<Slot<'r>>>>,
}

/// Filled outside the lock, so that different matchers can be compiled at once.
type Slot<'r> = OnceLock<Arc<Matcher<'r>>>;

impl<'r> Matchers<'r> {
    pub(crate) fn new(robots: &'r Robots) -> Self {
        Self { robots, compiled: Mutex::default() }
    }

    pub(crate) fn of_groups(&self, groups: &'r [usize]) -> Arc<Matcher<'r>> {
        let slot = Arc::clone(self.compiled.lock().expect("no holder panics").entry(groups).or_default());
        Arc::clone(slot.get_or_init(|| Arc::new(Matcher::of_groups(self.robots, groups))))
    }

    pub(crate) fn of(&self, crawler: &Crawler) -> Arc<Matcher<'r>> {
        self.of_groups(self.robots.choose(&crawler.tokens).groups)
    }
}
