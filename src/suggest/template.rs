//! Says what some URLs look like, as a template that a person recognises: `/{lang}/events/day/{date}/`.

use std::collections::BTreeMap;

use crate::url;
use crate::url::names::FamilyKind;
use crate::waste::{Candidate, Class, Mark, Parts};

/// A template shows what this share of the URLs have in common.
const NEARLY_ALL: f64 = 0.9;

pub(super) fn of_candidate(candidate: &Candidate, members: &[Parts]) -> String {
    let stem = of_stems(members, "{id}");
    // The patterns with a wildcard in front come last, and stand for the others.
    let pattern = &candidate.patterns[candidate.patterns.len() - 1];
    match candidate.mark {
        None => stem + &usual_query(members),
        Some(Mark::Parameter(start)) => format!("{stem}?{}…", url::text(start)),
        Some(Mark::Setting(setting)) => format!("{stem}?{}", url::text(setting)),
        Some(Mark::Parameters(count)) => format!("{stem}?{}", vec!["…"; count].join("&")),
        Some(Mark::Year) => stem,
        Some(Mark::Segment(name)) if stem.contains(&url::text(name)) => stem,
        Some(Mark::PathParameter(start)) => format!("/*{}…", url::text(start)),
        Some(_) => pattern.strip_suffix('$').map_or_else(|| format!("{pattern}*"), String::from),
    }
}

pub(super) fn of_section(members: &[Parts], parameter: Option<&[u8]>, kind: FamilyKind) -> String {
    let query = parameter.map_or_else(|| usual_query(members), |name| format!("?{}=…", url::text(name)));
    let text = of_stems(members, if kind == FamilyKind::Pagination { "{n}" } else { "{id}" }) + &query;
    // Many sites have their articles at the top, but redirects with nothing in common are no part of a site.
    let says_nothing = text.contains('*') && text.trim_matches(['/', '*']).is_empty();
    if says_nothing && kind != FamilyKind::Pages { "/* (here and there)".into() } else { text }
}

fn shared<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let all: usize = counts.values().sum();
    counts.into_iter().find(|(_, count)| *count as f64 >= NEARLY_ALL * all as f64).map(|(value, _)| value)
}

fn of_stems(members: &[Parts], number: &str) -> String {
    let with_language = members.iter().filter(|parts| !parts.language.is_empty()).count();
    let mut text = match shared(members.iter().map(|parts| parts.language)) {
        Some(language) => url::text(language),
        None if 2 * with_language >= members.len() && with_language > 0 => "/{lang}".into(),
        None => String::new(),
    };
    let depth = shared(members.iter().map(|parts| parts.segments().count()));
    let last_segments = || members.iter().map(|parts| Some(parts.last_segment()));
    for at in 0..depth.unwrap_or(usize::MAX) {
        let segments = || members.iter().map(|parts| parts.segments().nth(at));
        let class = shared(segments().map(|segment| segment.map(Class::of).map(as_number_if_year)));
        let name = match (shared(segments()).flatten(), class.flatten()) {
            (Some(name), _) if Class::of(name) != Class::Token => url::text(name),
            _ if shared(segments().map(|segment| segment.map(Class::of))) == Some(Some(Class::Year)) => "{year}".into(),
            (_, Some(Class::Date)) => "{date}".into(),
            (_, Some(Class::Number)) if text.ends_with("{year}") => "{month}".into(),
            (_, Some(Class::Number)) if text.ends_with("{month}") => "{day}".into(),
            (_, Some(Class::Number)) => format!("{number}{}", shared_extension(segments())),
            _ if depth.is_none() => return format!("{text}/*{}", shared_extension(last_segments())),
            _ => format!("*{}", shared_extension(segments())),
        };
        text = format!("{text}/{name}");
    }
    if shared(members.iter().map(|parts| parts.stem.ends_with(b"/"))) == Some(true) { text + "/" } else { text }
}

/// Takes a year for a number, as some ids have four digits.
fn as_number_if_year(class: Class) -> Class {
    if class == Class::Year { Class::Number } else { class }
}

fn shared_extension<'u>(segments: impl Iterator<Item = Option<&'u [u8]>>) -> String {
    let extension = |segment: &'u [u8]| {
        let end = &segment[segment.iter().rposition(|&byte| byte == b'.')?..];
        (end.len() <= 6).then_some(end)
    };
    shared(segments.map(|segment| extension(segment?))).flatten().map(url::text).unwrap_or_default()
}

/// Returns `?q=…` if nearly all queries start with `q`, and `?…` if nearly all URLs have a query.
fn usual_query(members: &[Parts]) -> String {
    let first_name = |parts: &Parts<'_>| {
        parts.parameters().next().filter(|first| url::is_plain_name(first)).map(url::parameter_name).map(url::text)
    };
    match shared(members.iter().map(first_name)) {
        Some(Some(name)) => format!("?{name}=…"),
        _ if shared(members.iter().map(|parts| parts.query.is_some())) == Some(true) => "?…".into(),
        _ => String::new(),
    }
}
