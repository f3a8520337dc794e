//! Names each family, mostly with a template that a person recognises, such as `/{lang}/events/day/{date}/`.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use foldhash::HashMap;

use super::sections::{SectionPart, SiteSection};
use super::{Families, FamilyKey};
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::sorted::SortedMap;
use crate::base::wording::count;
use crate::url;
use crate::url::names::FamilyKind;
use crate::waste::{Class, Mark, Parts, PlaceId, StudiedUrl, Suspect};

/// A template shows what this share of the URLs have in common.
const NEARLY_ALL: f64 = 0.9;
/// A name lists at most this many parameters.
const MOST_PARAMETERS: usize = 3;

/// Returns the name of each family. Where two have one template, the smaller also gets its kind.
pub(crate) fn names(
    families: &Families,
    members: &SortedMap<FamilyKey, Vec<&StudiedUrl>>,
) -> BTreeMap<FamilyKey, String> {
    let mut keys: Vec<FamilyKey> = families.tallies.keys().copied().collect();
    keys.stable_sort_by_key(|key| std::cmp::Reverse(families.tallies[key].requests));
    let mut taken = BTreeSet::new();
    let name_of = |key: FamilyKey| {
        let members = members.get(&key).map_or(&[][..], Vec::as_slice);
        // A name is written into the draft, so it goes by the public URLs where there are any.
        let has_public = members.iter().any(|url| url.sampled.is_public);
        let parts: Vec<Parts> =
            members.iter().filter(|url| url.sampled.is_public || !has_public).map(|url| url.parts).collect();
        let (name, kind) = match key {
            FamilyKey::Suspect(id) => {
                (of_a_suspect(&families.suspects.all[id], &parts), families.suspects.all[id].sign.kind)
            }
            FamilyKey::Section(section) => (of_a_section(section, &parts), section.kind),
        };
        let name = url::decoded(&name);
        let label = kind.label();
        let variant = |number| match number {
            0 => name.clone(),
            1 => format!("{name} ({label})"),
            _ => format!("{name} ({label} {number})"),
        };
        (key, (0..).map(variant).find(|name| taken.insert(name.clone())).expect("some number is free"))
    };
    keys.into_iter().map(name_of).collect_tree()
}

fn of_a_suspect(suspect: &Suspect, members: &[Parts]) -> String {
    let stem = of_stems(members, "{id}");
    let parameter = |mark| match mark {
        Mark::Parameter(start) => Some(format!("{}…", url::text(start))),
        Mark::Setting(setting) => Some(url::text(setting)),
        _ => None,
    };
    let parameters: Vec<String> = suspect.selectors.iter().filter_map(|selector| parameter(selector.mark?)).collect();
    let pattern = suspect.spellings.first().and_then(|spelling| spelling.disallow.last());
    match (suspect.selectors[0].mark, pattern) {
        _ if parameters.len() > MOST_PARAMETERS => {
            format!("{stem}?{} and {}", parameters[0], count(parameters.len() as u64 - 1, "more parameter"))
        }
        _ if !parameters.is_empty() => format!("{stem}?{}", parameters.join(" or ")),
        (Some(Mark::BareQuery), _) => format!("{stem}?…"),
        (Some(Mark::SpamWords), _) => format!("{stem} with words of spam"),
        (Some(Mark::Segment(name)), _) if stem.contains(&url::text(name)) => stem,
        (Some(Mark::PathParameter(start)), _) => format!("/*{}…", url::text(start)),
        (None | Some(Mark::Century(_)), _) | (_, None) => stem + &usual_query(members),
        (Some(_), Some(pattern)) => pattern.strip_suffix('$').map_or_else(|| format!("{pattern}*"), String::from),
    }
}

fn of_a_section(section: SiteSection, members: &[Parts]) -> String {
    let template =
        of_stems(members, if section.kind == FamilyKind::Pagination { "{n}" } else { "{id}" }) + &usual_query(members);
    if section.place != PlaceId::ROOT && !members.is_empty() {
        return template;
    }
    match section.kind {
        _ if section.part == SectionPart::TopLevel => "Pages at the top level".into(),
        FamilyKind::NotFound => "Other URLs that do not exist".into(),
        FamilyKind::Error => "Other URLs that fail".into(),
        FamilyKind::Blocked => "Other URLs that are blocked".into(),
        FamilyKind::Spam => "Spam URLs that are blocked".into(),
        FamilyKind::Alternate => "Other versions of pages".into(),
        FamilyKind::Sitemap => "Sitemaps".into(),
        kind => format!("Other {}", kind.label()),
    }
}

/// Returns the value that nearly all have. At most one value can be that common.
fn shared<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: HashMap<T, usize> = HashMap::default();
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
