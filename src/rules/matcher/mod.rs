//! Compiles a crawler's rules, and finds the rule that decides a path.

mod explain;
mod joint;
mod masked;
mod matchers;
mod prefixes;
mod set;
mod shape;

use std::cmp::Reverse;

pub(crate) use explain::why_this_group;
pub use explain::{Explanation, explain};
pub(crate) use joint::{JointMatcher, ReaderId, Winners};
pub(crate) use masked::{Certainty, MaskedMatcher};
pub(crate) use matchers::{MatcherId, Matchers};
pub(crate) use prefixes::ByPrefix;
use serde::Serialize;
pub(crate) use set::{Search, ShapeId, ShapeSet};
pub(crate) use shape::{ANY, END, Shape};

use super::robots::{Robots, Rule, RuleId, Selection};
use crate::base::id::TiVec;
use crate::base::sort::StableSort;
use crate::crawler::{Crawler, Parser};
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
    /// Returns the verdict that a deciding rule gives. With no rule, a URL is allowed.
    pub fn of(rule: Option<&Rule>) -> Self {
        if rule.is_some_and(|rule| !rule.allow) { Self::Blocked } else { Self::Allowed }
    }

    /// Returns `allowed` or `blocked`.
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
    /// The parser that ranks the rules.
    pub(crate) parser: Parser,
    /// The shapes, strongest first. Of two that match, the one with the smaller id wins.
    pub(crate) shapes: TiVec<ShapeId, RuleShape>,
    set: ShapeSet,
}

/// One way for a rule to match. Most rules have one.
#[derive(Debug)]
pub(crate) struct RuleShape {
    pub shape: Shape,
    pub rule: RuleId,
    pub allow: bool,
    /// The length of the pattern that the shape came from, as the parser counts it.
    pub strength: usize,
}

/// The result of matching one path. The default is that no rule matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MatchResult {
    pub rule: Option<RuleId>,
    pub blocked: bool,
    /// The rule that would win if the winner were deleted.
    pub runner_up: Option<RuleId>,
    /// Whether the path would be blocked if the winner were deleted.
    pub blocked_without: bool,
}

impl MatchResult {
    pub(crate) fn blocking_rule(self) -> Option<RuleId> {
        if self.blocked { self.rule } else { None }
    }
}

impl<'r> Matcher<'r> {
    /// Compiles the groups that `crawler` reads, as its own parser does.
    pub fn new(robots: &'r Robots, crawler: &Crawler) -> Self {
        Self::of_selection(robots, robots.choose(crawler).selection)
    }

    pub(crate) fn of_selection(robots: &'r Robots, selection: Selection) -> Self {
        let shapes = ranked_shapes(robots, selection);
        let set = ShapeSet::new(shapes.iter().map(|shape| &shape.shape));
        Self { robots, parser: selection.parser, shapes, set }
    }

    /// Returns the rule that decides a URL or a path, if any matches. [`Verdict::of`] gives its verdict.
    pub fn decide(&self, url: &str) -> Option<&'r Rule> {
        let path = url::typed_path(url);
        self.robots.rule(self.judge(&path, &mut Search::default()).rule)
    }

    /// Returns whether every URL is blocked, with no exception at all.
    pub(crate) fn blocks_everything(&self) -> bool {
        self.shapes.iter().all(|shape| !shape.allow) && self.judge(b"/*", &mut Search::default()).blocked
    }

    /// Returns the shapes that match an encoded path, strongest first.
    pub(crate) fn matches<'s>(&self, path: &[u8], search: &'s mut Search) -> &'s [ShapeId] {
        if self.shapes.is_empty() || url::is_robots_txt(path) { &[] } else { self.set.matches(path, search) }
    }

    pub(crate) fn judge(&self, path: &[u8], search: &mut Search) -> MatchResult {
        self.decision(self.matches(path, search))
    }

    /// Returns each `Disallow` that would block a path if the stronger ones were deleted, strongest first.
    #[inline]
    pub(crate) fn blocking_rules(&self, path: &[u8], search: &mut Search) -> impl Iterator<Item = RuleId> {
        let shapes = self.matches(path, search).iter().map(|&id| &self.shapes[id]);
        shapes.take_while(|shape| !shape.allow).map(|shape| shape.rule)
    }

    /// Picks the winner and the runner-up among matching shapes, which come strongest first.
    pub(crate) fn decision(&self, matches: &[ShapeId]) -> MatchResult {
        let mut shapes = matches.iter().map(|&id| &self.shapes[id]);
        let Some(winner) = shapes.next() else { return MatchResult::default() };
        let next = shapes.find(|shape| shape.rule != winner.rule);
        MatchResult {
            rule: Some(winner.rule),
            blocked: !winner.allow,
            runner_up: next.map(|shape| shape.rule),
            blocked_without: next.is_some_and(|shape| !shape.allow),
        }
    }
}

/// Returns the shapes of a selection's rules, strongest first: the longest pattern wins, then `Allow`, then the
/// earlier line.
fn ranked_shapes(robots: &Robots, selection: Selection) -> TiVec<ShapeId, RuleShape> {
    let mut shapes = TiVec::new();
    for (id, rule) in robots.rules_in(selection) {
        let folder = selection.parser.index_folder(rule);
        for pattern in [&rule.pattern].into_iter().chain(&folder) {
            let strength = selection.parser.strength(pattern);
            shapes.extend(Shape::all(pattern).into_iter().map(|shape| RuleShape {
                shape,
                rule: id,
                allow: rule.allow,
                strength,
            }));
        }
    }
    shapes.raw.stable_sort_by_key(|shape| (Reverse(shape.strength), Reverse(shape.allow), shape.rule));
    shapes
}
