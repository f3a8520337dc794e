//! Gives each column its field: as the user said, else by its name if its values agree, else by its values.

use super::assignment::Assignment;
use super::column::ValueKind::*;
use super::column::{LogColumn, ValueKind};
use super::{by_values, target, vendor};
use crate::base::sort::StableSort;
use crate::read::format::{Field, Hints, LOOSE, RankedField, meaning_of_ending, normal, usual_meaning};

pub(super) fn assign<'c>(columns: &'c [LogColumn], hints: &Hints) -> Assignment<'c> {
    let names = columns.iter().map(|column| named(column, columns)).collect();
    let mut all = Assignment {
        columns,
        meanings: vec![None; columns.len()],
        names,
        rivals: Vec::new(),
        missing: Vec::new(),
        export: Default::default(),
    };
    place_the_users(&mut all, hints);
    if all.target().is_none() {
        target::choose(&mut all);
    }
    place_the_named(&mut all);
    by_values::place(&mut all);
    by_values::prefer_referred_host(&mut all);
    if all.column(Field::Time).is_some_and(|time| time.nearly_all(&[Time])) {
        all.retain(|meaning| meaning.field != Field::Date);
    }
    if hints.named(Field::Weight).is_some() {
        all.retain(|meaning| meaning.field != Field::SampleInterval || meaning.rank == 0);
    }
    all
}

fn place_the_users(all: &mut Assignment, hints: &Hints) {
    for (field, key) in hints.fields.iter().rev() {
        let is_like = |column: &LogColumn| !normal(key).is_empty() && normal(key) == normal(&column.name);
        let by_number = || key.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < all.columns.len());
        let is_sample_interval = |at: usize| all.names[at].is_some_and(|name| name.field == Field::SampleInterval);
        let exact = all.columns.iter().position(|column| column.name == *key);
        match exact.or_else(|| all.columns.iter().position(is_like)).or_else(by_number) {
            Some(_) if all.position(*field).is_some() => {}
            Some(at) if *field == Field::Url && all.columns[at].mostly(&[Request]) => {
                all.meanings[at] = Some(Field::Request.ranked(0));
            }
            Some(at) if *field == Field::Weight && is_sample_interval(at) => {
                all.meanings[at] = Some(Field::SampleInterval.ranked(0));
            }
            Some(at) => all.meanings[at] = Some(field.ranked(0)),
            None => all.missing.insert(0, (*field, key.clone())),
        }
    }
}

fn place_the_named(all: &mut Assignment) {
    let mut named: Vec<(bool, RankedField, usize)> = (0..all.columns.len())
        .filter(|&at| all.meanings[at].is_none())
        .filter_map(|at| Some((all.columns[at].told.is_none(), all.names[at]?, at)))
        .filter(|(_, meaning, _)| !meaning.field.is_target())
        .collect();
    named.stable_sort();
    for (is_untold, meaning, at) in named {
        // A second column for a field fills the gaps of the first.
        let fills_gaps = |first: usize| {
            let column = &all.columns[first];
            let is_alike = column.kinds.iter().any(|&kind| kind != Blank && all.columns[at].mostly(&[kind]));
            all.meanings[first].is_some_and(|meaning| meaning.rank > 0)
                && meaning.field != Field::Host
                && column.has(&[Blank])
                && column.told.is_none() == is_untold
                && (is_alike || column.filled() == 0)
        };
        if all.position(meaning.field).is_none_or(fills_gaps) {
            all.meanings[at] = Some(meaning);
        }
    }
}

/// Returns the field that a column's name says, unless its values say otherwise.
fn named(column: &LogColumn, all: &[LogColumn]) -> Option<RankedField> {
    if column.told.is_some() || column.is_ignored || column.name.is_empty() {
        return column.told;
    }
    if let Some(field) = vendor::field_in_vercel_download(column, all) {
        return Some(field.ranked(1));
    }
    let RankedField { field, rank } = usual_meaning(&column.name).or_else(|| loose_meaning(column))?;
    let field = match field {
        Field::Url | Field::Path if column.mostly(&[Request]) => Field::Request,
        Field::Request if !column.has(&[Request]) && column.mostly(&[Path, Url]) => Field::Url,
        Field::ReferrerHost if column.mostly(&[Url]) => Field::Referrer,
        // IIS logs whole milliseconds under this name, and other servers seconds.
        Field::Millis if normal(&column.name).ends_with("timetaken") && column.has(&[Decimal]) => Field::Seconds,
        field => field,
    };
    suits(field, column, all).then_some(field.ranked(rank))
}

fn loose_meaning(column: &LogColumn) -> Option<RankedField> {
    let name = normal(&column.name);
    // A column with no values has only its name to go by.
    let is_borne_out = |meaning: &RankedField| {
        column.filled() == 0
            || Field::REFERRER_PARTS.contains(&meaning.field)
            || (meaning.field == Field::Query && column.has(&[Query]))
    };
    let field = match name.as_str() {
        _ if !column.is_open() => return None,
        "ref" if column.has(&[Url]) => Field::Referrer,
        "query" | "qs" | "params" if column.filled() == 0 || column.mostly(&[Query]) => Field::Query,
        "sent" | "length" | "bytesout" | "bodybytes" => Field::Bytes,
        "rt" if column.mostly(&[Decimal]) => Field::Seconds,
        _ if name.ends_with("requestsource") && column.values.iter().any(|value| value == "eyeball") => Field::Source,
        _ if let Some(meaning) = meaning_of_ending(&column.name).filter(is_borne_out) => meaning.field,
        _ if column.is_called("referer referrer") && column.has(&[Url]) => Field::Referrer,
        _ if column.is_called("useragent") && column.has(&[Agent, Product]) => Field::Agent,
        _ => return None,
    };
    Some(field.ranked(LOOSE))
}

/// Returns whether a column's values could be a field's.
fn suits(field: Field, column: &LogColumn, all: &[LogColumn]) -> bool {
    let another_has = |kinds: &[ValueKind]| all.iter().any(|other| !std::ptr::eq(other, column) && other.mostly(kinds));
    if column.filled() == 0 {
        return !field.is_target() || column.values.is_empty();
    }
    match field {
        Field::Url => column.mostly(&[Path, Url, Host]),
        Field::Path => column.mostly(&[Path, Url]),
        // Probes can be most of a quiet log.
        Field::Request => column.has(&[Request]) || column.mostly(&[Path, Url]),
        Field::Query => !column.mostly(&[Path, Url]),
        // In LTSV, `host` is the client.
        Field::Host if column.mostly(&[Address]) => another_has(&[Address, Addresses]),
        Field::Host => column.has(&[Host, Url]) || !another_has(&[Host]),
        Field::Agent if column.has(&[Agent, Product]) => true,
        Field::Agent => !column.mostly(&[Address, Url, Whole, Decimal, Time]) && !another_has(&[Agent]),
        Field::Referrer => column.has(&[Url]) || !column.mostly(&[Agent, Address, Whole]),
        Field::Client | Field::Forwarded => column.has(&[Address, Addresses]) || !another_has(&[Address]),
        Field::Time if column.has(&[Time, TimeOfDay]) => true,
        Field::Time => !column.mostly(&[Decimal, Status]) && !another_has(&[Time]),
        Field::ReferrerHost => column.has(&[Host, Address]) || !column.mostly(&[Whole, Decimal, Status, Path]),
        Field::Zone => column.mostly(&[Zone]),
        Field::Status => column.has(&[Status]) || !another_has(&[Status]),
        Field::Method => column.has(&[Method]) || !another_has(&[Method]),
        _ => true,
    }
}
