//! Writes a place and a mark as patterns: as few as cover the ways in which they were seen.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::marks::{self, MarkOnUrl};
use super::places::SitePlace;
use super::study::StudiedUrl;
use super::{Mark, Study};
use crate::rules::matcher::{Search, Shape, ShapeSet};
use crate::url;
use crate::url::names;

/// A form with less than this share of a candidate's requests gets no line.
const LEAST_SHARE: f64 = 0.02;
/// A candidate that needs more lines is not plain enough.
const MOST_PATTERNS: usize = 4;

/// How a mark stands on one URL.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Form<'s> {
    /// Whether it is the first parameter, or the first segment below the place. For a joiner, whether it is in the stem.
    is_first: bool,
    /// What follows a segment, or the century of a year.
    end: &'s [u8],
}

/// The requests for each form of one candidate, and for each language.
#[derive(Default)]
pub(super) struct Speller<'s> {
    forms: BTreeMap<Form<'s>, f64>,
    languages: BTreeMap<&'s [u8], f64>,
}

impl<'s> Speller<'s> {
    pub(super) fn observe(&mut self, specimen: &StudiedUrl<'s>, place: &SitePlace, found: Option<MarkOnUrl>) {
        let parts = &specimen.parts;
        *self.languages.entry(parts.language).or_default() += specimen.requests;
        let Some(MarkOnUrl { mark, at }) = found else { return };
        let end: &[u8] = match mark {
            Mark::Year => parts.segments().nth(at).map_or(b"", |segment| &segment[..2]),
            Mark::Segment(_) if parts.stem.ends_with(b"/") || at + 1 < parts.segments().count() => b"/",
            Mark::Segment(_) if parts.query.is_some() => b"?",
            Mark::Segment(_) => b"$",
            _ => b"",
        };
        let is_first = match mark {
            Mark::Joined(joiner, _) => marks::times_in(parts.stem, joiner) > 0,
            _ => at == if mark.is_in_query() { 0 } else { place.depth },
        };
        *self.forms.entry(Form { is_first, end }).or_default() += specimen.requests;
    }

    /// The ways to write the candidate, each as its patterns. `names` are those of the site's parameters.
    pub(super) fn spellings(
        &self,
        study: &Study,
        place: &SitePlace,
        mark: Option<Mark>,
        names: &HashSet<&[u8]>,
    ) -> Vec<Vec<String>> {
        let plain = match mark {
            Some(mark) => self.with_mark(study, place, mark, names),
            None => alone(study, place),
        };
        let mut all = vec![plain];
        // A rule such as `/*?*sort=` can be narrowed to a folder as it stands.
        if let (Some(rest), None) = (study.brief.within.and_then(|rule| rule.strip_prefix("/*")), mark) {
            all.push(vec![format!("{}*{rest}", url::text(place.text))]);
        }
        let counts_slashes = matches!(mark, Some(Mark::Depth(_)));
        let mut all: Vec<_> = all.into_iter().map(|patterns| self.in_each_language(patterns, counts_slashes)).collect();
        all.retain(|patterns| (1..=MOST_PATTERNS).contains(&patterns.len()));
        if let Some(rule) = study.brief.within {
            all.retain(|patterns| patterns.iter().all(|pattern| pattern != rule && covers(rule, pattern)));
        }
        all
    }

    fn with_mark(&self, study: &Study, place: &SitePlace, mark: Mark, names: &HashSet<&[u8]>) -> Vec<String> {
        let start = url::text(place.text);
        let query = if place.is_page { format!("{start}?") } else { format!("{start}*?") };
        let forms = usual(&self.forms);
        let is_first = |form: &Form| form.is_first;
        let below = |form: &Form, text: &[u8]| {
            let between = if form.is_first { "" } else { "*/" };
            format!("{start}{between}{}{}", url::text(text), url::text(form.end))
        };
        match mark {
            Mark::Parameter(text) | Mark::Setting(text) => {
                let spell = |before: &str| format!("{query}{before}{}", url::text(text));
                if forms.len() > 1 && is_unmistakable(text, names) {
                    return vec![spell("*")];
                }
                forms.iter().rev().map(|form| spell(if form.is_first { "" } else { "*&" })).collect()
            }
            // Any query at all, anywhere, would be a rule for what nobody has thought of yet.
            Mark::Parameters(1) if place.text == b"/" || place.is_page => Vec::new(),
            Mark::Parameters(count) => vec![query + &"*&".repeat(count - 1)],
            // A name that stands only right below a place, and has a page of its own, is one of the place's items.
            Mark::Segment(name) if forms.iter().all(is_first) && self.has_a_page(study, place, name) => Vec::new(),
            Mark::Segment(name) if forms.iter().any(|form| form.end != forms[0].end) && needs_no_end(study, name) => {
                let mut all: Vec<String> =
                    forms.iter().rev().map(|form| below(&Form { end: b"", ..*form }, name)).collect();
                all.dedup();
                all
            }
            Mark::Segment(text) | Mark::Lead(text) => forms.iter().rev().map(|form| below(form, text)).collect(),
            Mark::Year if place.depth == 0 || !forms.iter().all(is_first) => Vec::new(),
            Mark::Year => forms.iter().map(|form| below(form, b"")).collect(),
            Mark::PathParameter(text) | Mark::Word(text) => vec![format!("{start}*{}", url::text(text))],
            Mark::Joined(joiner, times) => {
                let start = if place.is_page || !forms.iter().any(is_first) { query } else { start };
                vec![start + &format!("*{}", url::text(joiner)).repeat(times)]
            }
            Mark::Repeat(name) => {
                forms.iter().rev().map(|form| format!("{}/*{}/", below(form, name), url::text(name))).collect()
            }
            Mark::Depth(slashes) => vec![start + &"*/".repeat(slashes - place.depth - 1)],
        }
    }

    fn has_a_page(&self, study: &Study, place: &SitePlace, name: &[u8]) -> bool {
        let is_seen = |language, end| study.paths.contains([language, place.text, name, end].concat().as_slice());
        self.languages.keys().any(|language| is_seen(language, b"") || is_seen(language, b"/"))
    }

    /// A pattern that starts with a wildcard takes in a language already, unless it counts slashes.
    fn in_each_language(&self, patterns: Vec<String>, counts_slashes: bool) -> Vec<String> {
        let (bare, named): (Vec<&[u8]>, Vec<&[u8]>) = usual(&self.languages).iter().partition(|name| name.is_empty());
        let named = match named[..] {
            [] => None,
            [only] => Some(url::text(only)),
            _ => Some("/*".into()),
        };
        let mut all = Vec::new();
        for pattern in patterns {
            if pattern.starts_with("/*") && !counts_slashes {
                all.push(pattern);
                continue;
            }
            all.extend(bare.first().map(|_| pattern.clone()));
            all.extend(named.as_ref().map(|language| format!("{language}{pattern}")));
        }
        all
    }
}

fn usual<T: Copy>(requests: &BTreeMap<T, f64>) -> Vec<T> {
    let least = LEAST_SHARE * requests.values().sum::<f64>();
    requests.iter().filter(|(_, own)| **own >= least).map(|(key, _)| *key).collect()
}

/// A page is blocked with its queries only if its name starts no other, and says that it is no content or the user
/// meant to block it.
fn alone(study: &Study, place: &SitePlace) -> Vec<String> {
    let text = url::text(place.text);
    if !place.is_page {
        return if place.depth == 0 { Vec::new() } else { vec![text] };
    }
    let starts_another = study
        .specimens
        .iter()
        .any(|specimen| !matches!(specimen.parts.stem.strip_prefix(place.text), None | Some([] | [b'/' | b';', ..])));
    let is_script = text.rsplit('/').next().is_some_and(|name| name.contains('.') && !name.starts_with("index."));
    if (place.is_named || is_script || study.brief.within.is_some()) && text.len() > 4 && !starts_another {
        vec![text]
    } else if place.text == b"/" {
        Vec::new()
    } else {
        vec![text + "?"]
    }
}

/// Whether a segment is known to mark waste, and starts no other.
fn needs_no_end(study: &Study, name: &[u8]) -> bool {
    let mut segments = study.specimens.iter().flat_map(|specimen| specimen.parts.segments());
    name.len() > 5
        && names::of_folder(name).is_some()
        && !segments.any(|segment| segment.len() > name.len() && segment.starts_with(name))
}

/// Whether `?*` can stand before a parameter, and catch no other: `?*s=` would catch `?pages=`.
fn is_unmistakable(start: &[u8], names: &HashSet<&[u8]>) -> bool {
    let name = url::parameter_name(start);
    let is_whole = name.len() < start.len();
    let is_inside = |other: &&[u8]| {
        let rest = other.get(1..).unwrap_or_default();
        if is_whole { rest.ends_with(name) } else { memchr::memmem::find(rest, name).is_some() }
    };
    // A name with no `=` could as well be a part of a value.
    let is_closed = is_whole || !name.last().is_some_and(u8::is_ascii_alphabetic);
    name.len() >= 3 && is_closed && !names::is_end_of_a_parameter(name) && !names.iter().any(is_inside)
}

/// Whether one pattern is sure to match every path that another does.
pub(super) fn covers(wide: &str, narrow: &str) -> bool {
    let set = ShapeSet::of_patterns([wide]);
    let mut search = Search::default();
    Shape::all(narrow).iter().all(|shape| !set.matches(shape.generic_path(), &mut search).is_empty())
}
