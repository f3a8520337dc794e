//! Writes the selectors of a family as the patterns of rules.

use std::collections::BTreeSet;

use super::{Mark, Selector, StudiedUrl, Study, text};
use crate::base::sort::CollectSorted;
use crate::rules::matcher::{Search, Shape, ShapeSet};
use crate::url;
use crate::url::names;

/// A rule that matches no public URL must match this many others. One for fewer would come close to naming them.
const LEAST_PRIVATE_URLS: usize = 20;

/// One way to write the rules of a family.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Spelling {
    pub disallow: Vec<String>,
    /// The patterns that take back what `disallow` matches beyond the family.
    pub allow: Vec<String>,
}

/// How closely a pattern keeps to its family.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// The pattern is as people write it, such as `/cart` or `/*?*sort=`. It may match other URLs of some sites.
    Plain,
    /// The pattern says where each name starts and ends, such as `/cart?` or `/*?*&sort=`.
    Exact,
}

/// Returns the spellings of a family, the plainest first. Each selector comes with the crawled pages that it selects.
pub(super) fn of(study: &Study, selectors: &[(Selector, Vec<&StudiedUrl>)]) -> Vec<Spelling> {
    let may_be_named = |members: &[&StudiedUrl]| {
        members.len() >= LEAST_PRIVATE_URLS || members.iter().any(|url| url.sampled.is_public)
    };
    let spell = |style| {
        let mut spelling = Spelling::default();
        for (selector, members) in selectors.iter().filter(|(_, members)| may_be_named(members)) {
            let speller = Speller { study, selector: *selector, members, style };
            let patterns = speller.in_each_language(speller.patterns());
            if selector.mark == Some(Mark::BareQuery) {
                spelling.allow.extend(patterns.iter().map(|pattern| format!("{pattern}*=")));
            }
            spelling.disallow.extend(patterns);
        }
        spelling
    };
    let lies_within = |spelling: &Spelling, rule: &str| {
        spelling.allow.is_empty()
            && spelling.disallow.iter().all(|pattern| !covers(pattern, rule) && covers(rule, pattern))
    };
    let mut all = Vec::from([Style::Plain, Style::Exact].map(spell));
    all.dedup();
    all.retain(|one| !one.disallow.is_empty() && study.input.within.is_none_or(|rule| lies_within(one, rule)));
    all
}

struct Speller<'a, 's> {
    study: &'a Study<'s>,
    selector: Selector<'a>,
    members: &'a [&'a StudiedUrl<'s>],
    style: Style,
}

impl Speller<'_, '_> {
    /// Returns the patterns for a site with no language folders. There is one for each way in which the mark was seen.
    fn patterns(&self) -> Vec<String> {
        let place = &self.study.places.all()[self.selector.place];
        let start = url::text(place.text);
        let is_one_page = self.members.iter().all(|url| url.parts.stem == place.text);
        let query = if is_one_page { format!("{start}?") } else { format!("{start}*?") };
        let Some(mark) = self.selector.mark else { return self.of_a_place(start, place.is_page) };
        let shared_folder = self.shared_folder(mark);
        let pattern_for = |url: &&StudiedUrl| {
            let parts = &url.parts;
            let position = mark.position(parts)?;
            let folder = match &shared_folder {
                Some(folder) => folder.clone(),
                None if position == place.depth => start.clone(),
                None => format!("{start}*/"),
            };
            Some(match mark {
                Mark::Parameter(text) | Mark::Setting(text) => {
                    let index = parts.parameters().position(|parameter| mark.fits(parameter))?;
                    let is_last = index + 1 == parts.parameters().count();
                    let is_closed = self.style == Style::Exact && matches!(mark, Mark::Setting(_));
                    let end = if !is_closed {
                        ""
                    } else if is_last {
                        "$"
                    } else {
                        "&"
                    };
                    format!("{query}{}{}{end}", if index == 0 { "" } else { "*&" }, url::text(text))
                }
                Mark::BareQuery => is_one_page.then(|| query.clone())?,
                Mark::Segment(name) => {
                    let is_folder = parts.stem.ends_with(b"/") || position + 1 < parts.segments().count();
                    let end = if is_folder {
                        "/"
                    } else if parts.query.is_some() {
                        "?"
                    } else {
                        "$"
                    };
                    format!("{folder}{}{end}", url::text(name))
                }
                Mark::Lead(text) | Mark::Century(text) => format!("{folder}{}", url::text(text)),
                Mark::PathParameter(text) | Mark::Word(text) | Mark::Joined(text) => {
                    format!("{start}*{}", url::text(text))
                }
                Mark::Repeat(name) if self.style == Style::Plain => format!("{start}*{0}/*{0}/", url::text(name)),
                Mark::Repeat(name) => {
                    let is_next = parts.segments().nth(position + 1) == Some(name);
                    format!("{folder}{0}/{1}{0}/", url::text(name), if is_next { "" } else { "*/" })
                }
                Mark::SpamWords => return None,
            })
        };
        let all = self.members.iter().filter_map(pattern_for).sorted_distinct();
        match mark {
            Mark::Parameter(text) if self.style == Style::Plain && all.len() > 1 && is_unmistakable(text) => {
                vec![format!("{query}*{}", url::text(text))]
            }
            _ => all.into_iter().rev().collect(),
        }
    }

    /// Returns the folder that holds the marked segment, if that is the same for all URLs.
    fn shared_folder(&self, mark: Mark) -> Option<String> {
        let folder_of = |url: &&StudiedUrl| {
            let above = url.parts.segments().take(mark.position(&url.parts)?);
            Some(above.fold("/".to_string(), |folder, segment| folder + &url::text(segment) + "/"))
        };
        let mut folders = self.members.iter().map(folder_of);
        let folder = folders.next()??;
        let is_shared = folders.all(|other| other.as_ref() == Some(&folder));
        (is_shared && text::is_literal(folder.as_bytes())).then_some(folder)
    }

    fn of_a_place(&self, start: String, is_page: bool) -> Vec<String> {
        let within = self.study.input.within.filter(|rule| !covers(rule, &start));
        // A rule such as `/*?*sort=` is narrowed to a folder as it stands.
        if let Some(rest) = within.and_then(|rule| rule.strip_prefix("/*")) {
            return vec![format!("{start}*{rest}")];
        }
        // The lists that these queries narrow may exist too, although the input does not show them.
        let has_query = |url: &&StudiedUrl| self.study.companions.own_parameters(&url.parts).next().is_some();
        if !is_page && self.members.iter().all(has_query) && !self.study.places.all()[self.selector.place].is_named {
            return vec![format!("{start}*?")];
        }
        if !is_page || self.style == Style::Plain {
            return vec![start];
        }
        let endings = self.members.iter().map(|url| url.parts.query.map_or('$', |_| '?')).sorted_distinct();
        endings.into_iter().map(|ending| format!("{start}{ending}")).collect()
    }

    /// Repeats some patterns for the language folders that the family has. One that starts with a wildcard has them
    /// all.
    fn in_each_language(&self, patterns: Vec<String>) -> Vec<String> {
        let mut folders: BTreeSet<String> = self.members.iter().map(|url| url::text(url.parts.language)).collect_tree();
        if self.style == Style::Plain && folders.iter().filter(|folder| !folder.is_empty()).count() > 1 {
            folders.retain(String::is_empty);
            folders.insert("/*".into());
        }
        let in_each = |pattern: String| match pattern.starts_with("/*") {
            true => vec![pattern],
            false => folders.iter().map(|folder| format!("{folder}{pattern}")).collect(),
        };
        patterns.into_iter().flat_map(in_each).collect()
    }
}

/// Returns whether `?*` can stand before a parameter without catching a usual one, as `?*s=` would catch `?pages=`.
fn is_unmistakable(start: &[u8]) -> bool {
    let name = url::parameter_name(start);
    name.len() >= 3 && !names::is_end_of_a_parameter(name)
}

pub(super) fn matches(pattern: &str, path: &[u8]) -> bool {
    ShapeSet::of_patterns([pattern]).matches_any(path, &mut Search::default())
}

/// Returns whether one pattern is sure to match every path that another does.
pub(super) fn covers(wide: &str, narrow: &str) -> bool {
    Shape::all(narrow).iter().all(|shape| matches(wide, shape.generic_path()))
}
