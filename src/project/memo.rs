//! Judges each class of paths once. Paths that match the same patterns of a site's files get the same decisions, so a URL
//! costs one search, however many crawlers and questions there are.
//!
//! With a class of its own for each URL, a replay takes 16% more instructions.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{MatcherPair, Plan, PlannedSite, SiteId};
use crate::base::id::TiVec;
use crate::crawler::Parser;
use crate::rules::matcher::{MatchResult, Search, Shape, ShapeId, ShapeSet};
use crate::rules::robots::{Robots, RuleId};
use crate::url;

/// A site keeps at most this many decisions. It is a power of two.
const SLOTS: usize = 1 << 14;
/// The numbers of the classes are forgotten when they are for this many shapes together.
const MOST_NUMBERED_SHAPES: usize = 1 << 18;

/// All paths that match the same patterns of one site. Its number means nothing to another [`Memo`], and one class can get
/// a second number, but no number stands for two classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PathClass(pub u64);

impl PathClass {
    pub(super) const ROBOTS_TXT: Self = Self(0);
    /// The paths that only `/` matches.
    const UNMATCHED: Self = Self(1);
    /// The paths that match one shape have this number plus the shape's id.
    const FIRST_OF_ONE_SHAPE: u64 = 2;
}

/// Every shape that any parser reads in a site's files, except the one that all paths match.
pub(super) struct SiteShapes {
    set: ShapeSet,
    count: usize,
}

impl SiteShapes {
    pub(super) fn new<'r>(files: impl Iterator<Item = &'r Robots>) -> Self {
        let mut shapes = BTreeSet::new();
        for rule in files.flat_map(Robots::rules) {
            shapes.extend(Shape::all(&rule.pattern));
            let folders = Parser::ALL.into_iter().filter_map(|parser| parser.index_folder(rule));
            shapes.extend(folders.flat_map(|folder| Shape::all(&folder)));
        }
        shapes.remove(&Shape::everything());
        Self { set: ShapeSet::new(&shapes), count: shapes.len() }
    }
}

pub(super) struct Memo {
    sites: TiVec<SiteId, SiteMemo>,
    search: Search,
}

#[derive(Default)]
struct SiteMemo {
    /// The classes of the paths that match several shapes.
    classes: HashMap<Box<[ShapeId]>, PathClass>,
    numbered_shapes: usize,
    /// How many such classes have had a number.
    numbered_classes: u64,
    /// The slot for a key is at that key's remainder. A later key takes the place of an earlier one.
    slots: Vec<Decisions>,
}

/// What one pair of matchers makes of one class of paths.
#[derive(Default)]
pub(super) struct Decisions {
    /// The class and the pair in one number, which is never 0.
    key: u64,
    pub draft: MatchResult,
    /// With no baseline, no rule matches.
    pub baseline: MatchResult,
    /// The rules of the draft that match and rank third or lower.
    pub outranked: Vec<RuleId>,
}

impl Memo {
    pub(super) fn new(plan: &Plan) -> Self {
        Self { sites: plan.sites().iter().map(|_| SiteMemo::default()).collect(), search: Search::default() }
    }

    #[inline(always)]
    pub(super) fn class_of(&mut self, site: SiteId, files: &PlannedSite, path: &[u8]) -> PathClass {
        if url::is_robots_txt(path) {
            return PathClass::ROBOTS_TXT;
        }
        let shapes = files.shapes();
        match shapes.set.matches(path, &mut self.search) {
            [] => PathClass::UNMATCHED,
            [only] => PathClass(PathClass::FIRST_OF_ONE_SHAPE + usize::from(*only) as u64),
            several => self.sites[site].class_of(several, PathClass::FIRST_OF_ONE_SHAPE + shapes.count as u64),
        }
    }

    /// Returns what a site's pair of matchers with this index makes of a class. `path` must be of that class.
    #[inline(always)]
    pub(super) fn get(
        &mut self,
        site: SiteId,
        files: &PlannedSite,
        pair: usize,
        class: PathClass,
        path: &[u8],
    ) -> &Decisions {
        let key = class.0 * files.distinct_matchers.len() as u64 + pair as u64 + 1;
        let index = key as usize % SLOTS;
        let memo = &mut self.sites[site];
        if memo.slots.get(index).is_none_or(|slot| slot.key != key) {
            memo.fill(key, files, files.distinct_matchers[pair], path, &mut self.search);
        }
        &memo.slots[index]
    }
}

impl SiteMemo {
    fn class_of(&mut self, shapes: &[ShapeId], first_number: u64) -> PathClass {
        if let Some(&known) = self.classes.get(shapes) {
            return known;
        }
        self.numbered_shapes += shapes.len();
        if self.numbered_shapes > MOST_NUMBERED_SHAPES {
            self.classes.clear();
            self.numbered_shapes = shapes.len();
        }
        let class = PathClass(first_number + self.numbered_classes);
        self.numbered_classes += 1;
        self.classes.insert(shapes.into(), class);
        class
    }

    #[cold]
    fn fill(&mut self, key: u64, files: &PlannedSite, matchers: MatcherPair, path: &[u8], search: &mut Search) {
        let index = key as usize % SLOTS;
        if self.slots.len() <= index {
            self.slots.resize_with(index + 1, Decisions::default);
        }
        let slot = &mut self.slots[index];
        slot.key = key;
        let draft = files.draft_matchers.get(matchers.draft);
        let matches = draft.matches(path, search);
        slot.draft = draft.decision(matches);
        slot.outranked.clear();
        slot.outranked.extend(matches.iter().skip(2).map(|&shape| draft.shapes[shape].rule));
        let baseline = files.baseline_matchers.as_ref().zip(matchers.baseline);
        slot.baseline = baseline.map(|(all, id)| all.get(id).judge(path, search)).unwrap_or_default();
    }
}
