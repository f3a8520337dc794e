//! Small changes to each rule, matched beside the rules themselves, to tell what a rule that matches nothing meant.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::stage::Stage;
use super::tally::Tally;
use crate::matcher::{Matcher, Search, Shape, ShapeSet};

/// A rule with one small change, in any letter case.
#[derive(Clone, Debug)]
pub(crate) struct Variant {
    pub rule: u32,
    /// Which of the rule's [`variants`] it is.
    pub form: u8,
}

/// The variants of the rules of one verdict.
pub(super) struct NearMisses {
    variants: Vec<Variant>,
    set: ShapeSet,
}

/// For one matcher, the variants that would block, and those that would allow.
pub(super) type ByVerdict = [Option<NearMisses>; 2];

/// The pattern itself, then the pattern with or without a trailing slash, and with its parameter in another place.
fn variants(pattern: &str) -> Vec<String> {
    let mut all = vec![pattern.to_string()];
    let open = pattern.trim_end_matches('*');
    if let Some(folder) = pattern
        .strip_suffix("/$")
        .or(open.strip_suffix('/'))
        .filter(|folder| !folder.is_empty() && !folder.ends_with('*'))
    {
        all.push(format!("{folder}$"));
        all.extend((!pattern.ends_with('$')).then(|| format!("{folder}?")));
    } else if let Some(page) = pattern.strip_suffix('$').filter(|page| !page.ends_with(['*', '/'])) {
        all.push(format!("{page}/$"));
    }
    match (pattern.split_once('?'), pattern.split_once("*&")) {
        (Some((before, name)), _) if name.starts_with(|letter: char| letter != '*' && letter != '$') => {
            all.push(if before.ends_with('*') { format!("{before}&{name}") } else { format!("{before}?*&{name}") });
        }
        (None, Some((before, name))) => all.push(format!("{before}*?{name}")),
        _ => {}
    }
    all
}

/// By matcher, for those that a crawler reads in a draft. Variants of rules that `sample` shows to match are left out:
/// those rules are no near misses, so whatever the sample holds, only time is saved.
pub(super) fn for_drafts(stage: &Stage, sample: &Tally) -> Vec<ByVerdict> {
    let site_of = |seat: u32| stage.site_of_seat(seat as usize);
    let decided =
        sample.cases.keys().flat_map(|case| [case.rule, case.runner_up].map(|rule| Some((site_of(case.seat), rule?))));
    let outranked = sample.outranked.keys().map(|&(site, rule, _)| (site as usize, rule));
    let matching: HashSet<(usize, u32)> = decided.flatten().chain(outranked).collect();
    let compile = |(index, matcher): (usize, &Arc<Matcher>)| {
        let site = stage.views.iter().position(|view| view.draft == index).map(|seat| stage.site_of_seat(seat));
        [false, true].map(|allow| {
            let site = site?;
            NearMisses::new(matcher, |rule| {
                matcher.robots.rules[rule as usize].allow == allow && !matching.contains(&(site, rule))
            })
        })
    };
    stage.matchers.par_iter().enumerate().map(compile).collect()
}

impl NearMisses {
    fn new(matcher: &Matcher, is_wanted: impl Fn(u32) -> bool) -> Option<Self> {
        let mut rules: Vec<u32> =
            matcher.entries.iter().map(|entry| entry.rule).filter(|&rule| is_wanted(rule)).collect();
        rules.sort_unstable();
        rules.dedup();
        let (mut all, mut shapes) = (Vec::new(), Vec::new());
        for index in rules {
            let rule = &matcher.robots.rules[index as usize];
            for (form, pattern) in (0..).zip(variants(&rule.pattern.to_ascii_lowercase())) {
                shapes.extend(Shape::all(&pattern));
                all.resize(shapes.len(), Variant { rule: index, form });
            }
        }
        (!all.is_empty()).then(|| Self { variants: all, set: ShapeSet::new(&shapes) })
    }

    /// The variants that match a path in lower case, in the order of their rules.
    pub(super) fn matches<'a>(
        &'a self,
        lower: &[u8],
        search: &'a mut Search,
    ) -> impl Iterator<Item = &'a Variant> + use<'a> {
        self.set.matches(lower, search).iter().map(|&id| &self.variants[id as usize])
    }
}

/// The pattern that would have matched `example`: the variant, with its literals in the example's letter case.
pub(crate) fn suggestion(pattern: &str, form: u8, example: &str) -> String {
    let variant = variants(pattern).swap_remove(form.into());
    let (lower, mut at) = (example.to_ascii_lowercase(), 0);
    let respell = |piece: &str| {
        let literal = piece.strip_suffix('$').unwrap_or(piece);
        let Some(start) = lower[at..].find(&literal.to_ascii_lowercase()).map(|offset| at + offset) else {
            return piece.to_string();
        };
        at = start + literal.len();
        format!("{}{}", &example[start..at], &piece[literal.len()..])
    };
    variant.split('*').map(respell).collect::<Vec<_>>().join("*")
}
