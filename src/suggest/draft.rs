//! Writes rules into the live file: in each group that the crawlers read, and so that they beat its `Allow` lines.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::offer::RuleOffer;
use crate::base::sort::{StableSort, in_key_order};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::crawler::Crawler;
use crate::families::FamilyKey;
use crate::rules::matcher::{Matcher, Matchers, Search, Shape, ShapeSet};
use crate::rules::robots::{GroupChoice, GroupId, LineEdit, Robots, Rule, Selection};

/// The lines that were added to the live file.
#[derive(Default)]
pub(super) struct AddedRules {
    /// Each added line, comments too, with the family that it belongs to.
    pub lines: HashMap<String, FamilyKey>,
    /// The rules of each family, in any group. They differ from its offer where they have to beat an `Allow`.
    pub rules: HashMap<FamilyKey, Vec<String>>,
}

/// One family's rules, with the comment above them.
pub(super) struct RuleBlock<'a> {
    pub family: FamilyKey,
    pub comment: String,
    pub offer: &'a RuleOffer,
    /// Rules that are not in force are written as comments.
    pub in_force: bool,
    /// Some of the family's URLs, which show where a rule has to beat an `Allow`.
    pub paths: Vec<&'a [u8]>,
}

/// Returns the draft, which is `live` with the rules added for `readers`, and a record of what was added.
pub(super) fn write<'r>(live: &'r Robots, readers: &[Crawler], mut blocks: Vec<RuleBlock>) -> (Robots, AddedRules) {
    blocks.stable_sort_by_key(|block| (!block.in_force, Reverse(block.offer.requests)));
    let matchers = Matchers::new(live);
    let mut written = AddedRules::default();
    let mut edits = Vec::new();
    let Destinations { groups, new_groups } = Destinations::new(live, readers);
    let matchers_for = |selections: &SortedSet<Selection<'r>>| -> Vec<&Matcher> {
        selections.iter().map(|&selection| matchers.of_selection(selection)).collect()
    };
    let mut unfinished = live.unfinished_group();
    for (&group, selections) in &groups {
        let lines = lines_for(&blocks, &matchers_for(selections), &mut written);
        unfinished.take_if(|last| *last == group && lines.iter().any(|line| !line.starts_with('#')));
        edits.push(LineEdit::insert_after(live.last_line_of(group), lines));
    }
    let mut appended = Vec::new();
    for (token, selections) in &new_groups {
        let lines = lines_for(&blocks, &matchers_for(selections), &mut written);
        // A group of nothing but comments would take on the rules of any group that is added after it.
        let empty_rule = lines.iter().all(|line| line.starts_with('#')).then(|| "Disallow:".into());
        if !lines.is_empty() {
            appended.extend((!appended.is_empty()).then(String::new));
            appended.extend([format!("User-agent: {token}")].into_iter().chain(empty_rule).chain(lines));
        }
    }
    if !appended.is_empty() {
        edits.extend(unfinished.and_then(|_| ending_of_the_last_group(live)));
        edits.push(live.appending_group(appended));
    }
    (live.edited(edits), written)
}

/// The places that new rules go, each with the selections of the crawlers that read it.
#[derive(Default)]
struct Destinations<'r> {
    groups: SortedMap<GroupId, SortedSet<Selection<'r>>>,
    /// The groups to add, by their token. They are for crawlers that read no group, or only a managed block's.
    new_groups: SortedMap<String, SortedSet<Selection<'r>>>,
}

impl<'r> Destinations<'r> {
    fn new(live: &'r Robots, readers: &[Crawler]) -> Self {
        let mut choices: Vec<_> = readers.iter().map(|crawler| (live.choose(crawler), crawler)).collect();
        choices.stable_sort_by_key(|(choice, _)| (choice.selection.groups.len(), choice.selection));
        // A crawler that ignores `*` gets a new group only if it was asked for by itself.
        let all_ignore_star = readers.iter().all(|crawler| !crawler.reads_star());
        let mut all = Self::default();
        for (GroupChoice { token, selection, .. }, crawler) in choices {
            let own = selection.groups.iter().filter(|&&group| live.manager_of(live.last_line_of(group)).is_none());
            // A group that other crawlers share is the last resort.
            let own = own.min_by_key(|&&group| (!all.groups.contains_key(&group), live.groups[group].agents.len()));
            let selections = match (own, token) {
                (Some(&group), _) => all.groups.entry(group).or_default(),
                (None, Some(token)) => all.new_groups.entry(token).or_default(),
                (None, None) if crawler.reads_star() => all.new_groups.entry("*".into()).or_default(),
                (None, None) if all_ignore_star && !crawler.tokens.is_empty() => {
                    all.new_groups.entry(crawler.own_token().into()).or_default()
                }
                (None, None) => continue,
            };
            selections.insert(selection);
        }
        all
    }
}

/// Returns a file that offers some groups. Each offer is a comment and the lines of its group. Those share one line,
/// since a `Disallow: /` that lost its `#` by itself would shut out the crawlers of the group above.
pub(super) fn with_offers_to_shut_out(file: &Robots, offers: impl Iterator<Item = (String, Vec<String>)>) -> Robots {
    offers.fold(file.clone(), |file, (comment, group)| {
        let lines = [comment, format!("# To do so, add these lines here, together: {}", group.join(" | "))];
        file.edited(ending_of_the_last_group(&file).into_iter().chain([file.appending_group(lines)]).collect())
    })
}

/// Returns the edit that gives the last group an empty rule, if it has none. It would else take on the next group's.
///
/// The rule is an `Allow`, which no parser makes anything of. An empty `Disallow` would open the site to Yandex.
pub(super) fn ending_of_the_last_group(file: &Robots) -> Option<LineEdit> {
    let last_line = file.last_line_of(file.unfinished_group()?);
    let is_managed = file.manager_of(last_line).is_some();
    Some(if is_managed { LineEdit::append(["Allow:"]) } else { LineEdit::insert_after(last_line, ["Allow:"]) })
}

/// Returns the lines to add to one group. `matchers` are those of the crawlers that read it.
fn lines_for(blocks: &[RuleBlock], matchers: &[&Matcher], written: &mut AddedRules) -> Vec<String> {
    let mut search = Search::default();
    let mut lines = Vec::new();
    for block in blocks {
        let spelling = &block.offer.spelling;
        let patterns = spelling.disallow.iter().flat_map(|pattern| strong_enough(pattern, &block.paths, matchers));
        let mut rules: Vec<String> = patterns.map(|pattern| format!("Disallow: {pattern}")).collect();
        if rules.is_empty() {
            continue;
        }
        // An `Allow` must not lift what the live file blocks.
        let exceptions = spelling.allow.iter().filter(|pattern| {
            let path = pattern.trim_end_matches('$').as_bytes();
            matchers.iter().all(|matcher| !matcher.judge(path, &mut search).blocked)
        });
        rules.extend(exceptions.map(|pattern| format!("Allow: {pattern}")));
        let known = written.rules.entry(block.family).or_default();
        let further: Vec<String> = rules.iter().filter(|rule| !known.contains(rule)).cloned().collect();
        known.extend(further);
        let mark = if block.in_force { "" } else { "# " };
        for line in [block.comment.clone()].into_iter().chain(rules.iter().map(|rule| format!("{mark}{rule}"))) {
            written.lines.entry(line.clone()).or_insert(block.family);
            lines.push(line);
        }
    }
    lines
}

/// Returns the forms of a pattern that win on some paths, and none if the group blocks them all already.
fn strong_enough(pattern: &str, paths: &[&[u8]], matchers: &[&Matcher]) -> BTreeSet<String> {
    let mut search = Search::default();
    let mut forms: HashMap<Option<&str>, Vec<&[u8]>> = HashMap::default();
    let own = ShapeSet::of_patterns([pattern]);
    for path in paths {
        if !own.matches_any(path, &mut search) {
            continue;
        }
        for matcher in matchers {
            let decision = matcher.judge(path, &mut search);
            let is_as_strong =
                |allow: &&Rule| matcher.parser.strength(&allow.pattern) >= matcher.parser.strength(pattern);
            let allow = matcher.robots.rule(decision.rule).filter(is_as_strong);
            if !decision.blocked {
                forms.entry(allow.map(|rule| rule.pattern.as_str())).or_default().push(path);
            }
        }
    }
    let mut patterns = BTreeSet::new();
    // Padding does not change what a pattern matches, so the longest padded form does the work of all.
    let mut length: Option<usize> = None;
    for (allow, paths) in in_key_order(forms) {
        match allow.and_then(|allow| within(pattern, allow, &paths)) {
            Some(narrower) => patterns.extend([narrower]),
            None => length = length.max(Some(allow.map_or(0, |allow| allow.len() + 1))),
        }
    }
    patterns.extend(length.map(|length| Shape::padded(pattern, length)));
    patterns
}

/// Rewrites `/*?add=` as `/teas/*?add=`, which beats `Allow: /teas/`, if that still matches all the paths.
fn within(pattern: &str, allow: &str, paths: &[&[u8]]) -> Option<String> {
    let (start, rest) = pattern.split_once('*')?;
    let folder = allow.trim_end_matches('*');
    let narrower = format!("{folder}*{rest}");
    let set = ShapeSet::of_patterns([narrower.as_str()]);
    let mut search = Search::default();
    let is_sound = folder.starts_with(start) && !folder.contains(['*', '$', '?']) && narrower.len() > allow.len();
    let matches_all = is_sound && paths.iter().all(|path| set.matches_any(path, &mut search));
    matches_all.then_some(narrower)
}
