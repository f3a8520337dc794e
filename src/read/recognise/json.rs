//! Recognises a JSON log: what its keys mean, and the layouts of its usual lines.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::assign::assign;
use super::assignment::{Assignment, BY_VALUES};
use super::column::{LogColumn, ValueKind};
use super::refusal::Attempt;
use super::row_count;
use super::vendor::{self, AKAMAI, VENDORS, VERCEL, VERCEL_DOWNLOAD, Vendor};
use crate::base::sort::{StableSort, in_key_order};
use crate::read::format::{
    Escape, Field, Format, Hints, JsonWalker, KeyMeanings, Layout, OPTION_NAMES, Quoting, RecordKind, Syntax, ValueSpec,
};
use crate::url;

/// Strangers choose header names, so the keys that are looked at are bounded.
const KEY_LIMIT: usize = 500;
/// An order of keys is worth a layout if one line in this many has it.
const COMMON: usize = 12;

/// Returns a column for each key of the lines that are JSON objects, in the order in which the keys first appear.
pub(super) fn columns(lines: &[&[u8]]) -> Vec<LogColumn> {
    let no_meanings = KeyMeanings::default();
    let mut walker = JsonWalker::new(&no_meanings);
    let mut places = BTreeMap::<String, usize>::new();
    let mut all: Vec<(String, Vec<String>)> = Vec::new();
    let objects: Vec<_> = lines.iter().filter(|line| line.starts_with(b"{")).collect();
    for (row, line) in objects.iter().enumerate() {
        walker.walk(line, |scalar| {
            if !places.contains_key(scalar.path) && !scalar.path.is_empty() && all.len() < KEY_LIMIT {
                places.insert(scalar.path.into(), all.len());
                all.push((scalar.path.into(), vec![String::new(); objects.len()]));
            }
            if let Some(&at) = places.get(scalar.path) {
                all[at].1[row] = url::text(Escape::Backslash.undo(&line[scalar.place], &mut Vec::new()));
            }
        });
    }
    all.into_iter().map(|(name, values)| LogColumn::new(&name, values)).collect()
}

pub(super) fn format(lines: &[&[u8]], mut columns: Vec<LogColumn>, hints: &Hints) -> Attempt {
    let vendor = tell(&mut columns);
    let mut assignment = assign(&columns, hints);
    // A key may be left out where it is empty, so one that the user named may still come.
    let (awaited, missing): (Vec<_>, Vec<_>) = (assignment.missing.iter().cloned())
        .partition(|&(field, _)| Field::VITAL.contains(&field) && !assignment.has_any(&[field]));
    assignment.missing = missing;
    let is_named =
        |at: Option<usize>| at.and_then(|at| assignment.meanings[at]).is_some_and(|meaning| meaning.rank < BY_VALUES);
    let is_log = vendor.is_some()
        || row_count::are_graphql_groups(&columns)
        || awaited.iter().any(|(field, _)| *field == Field::Agent)
        || assignment.has_any(&[Field::Agent, Field::Client, Field::Method, Field::Request])
        || is_named(assignment.position(Field::Time));
    // Any JSON file may hold some address.
    if assignment.target().is_none() || !(is_log || is_named(assignment.target())) {
        return Ok(None);
    }
    assignment.check_missing("key")?;
    assignment.check_rivals()?;
    if !is_log {
        assignment.keep_to_an_export();
    } else {
        row_count::place(&mut assignment, hints)?;
    }

    let mut dialect = vendor::dialect(&assignment, true);
    dialect.escape = Escape::Backslash;
    let is_download = is_log && vendor.is_none() && vendor::is_vercel_download(&columns);
    dialect.shares_stream = is_download || vendor.is_some_and(|vendor| vendor.shared_stream);
    dialect.bare_path = vendor.is_some_and(|vendor| vendor.name == AKAMAI);
    dialect.negative_is_internal = vendor.is_some_and(|vendor| vendor.name == VERCEL);
    dialect.repeats_requests = is_download || dialect.negative_is_internal;
    let name = match vendor {
        Some(vendor) => vendor.name,
        None if is_download => VERCEL_DOWNLOAD,
        None if dialect.percent_layer => "CloudFront JSON",
        None => "JSON",
    };
    let mut meanings = meanings(&assignment, vendor, hints);
    for (field, key) in awaited {
        meanings.awaited.push((field, assignment.lack_of("key", &key)));
        meanings.known.insert(key, Some(field.ranked(0)));
    }
    if is_log && hints.named(Field::Weight).is_none() && !assignment.has_any(&[Field::GroupSize]) {
        meanings.open.push(Field::SampleInterval);
    }
    let layouts = layouts(lines, &meanings);
    let content = if is_log { RecordKind::Requests } else { RecordKind::Urls };
    let mut format = Format { layouts, dialect, ..Format::new(name, content, Syntax::Json(meanings)) };
    assignment.describe(&mut format);
    if vendor.is_some() {
        format.url_column = None;
    }
    Ok(Some(format))
}

/// Finds the vendor whose keys these are, and tells the columns what they are.
fn tell(columns: &mut [LogColumn]) -> Option<&'static Vendor> {
    let has = |key: &&(&str, Field)| columns.iter().any(|column| column.name == key.0);
    // One key alone may be anyone's, so a vendor's format must show a fair part of its others too.
    let has_urls = |vendor: &Vendor| vendor.keys.iter().filter(has).any(|key| key.1.is_target());
    let fits =
        |vendor: &&Vendor| has(&&vendor.keys[0]) && has_urls(vendor) && vendor.keys.iter().filter(has).count() >= 3;
    let vendor = VENDORS.iter().find(fits)?;
    for column in columns {
        let key = vendor.keys.iter().zip(1..).find(|(key, _)| key.0 == column.name);
        column.told = key.map(|(key, rank)| key.1.ranked(rank));
        // Version 1 of the gateway logs whole milliseconds under the name that version 2 has for seconds.
        if column.name == "properties.timeTaken"
            && column.filled() > 0
            && !column.has(&[ValueKind::Decimal])
            && column.values.iter().any(|value| value.len() > 1)
        {
            column.told = Some(Field::Millis.ranked(1));
        }
    }
    Some(vendor)
}

fn meanings(assignment: &Assignment, vendor: Option<&Vendor>, hints: &Hints) -> KeyMeanings {
    let is_open = |field: Field| {
        !hints.fields.iter().any(|(placed, _)| *placed == field || (placed.is_target() && field.is_target()))
    };
    let mut meanings = KeyMeanings::default();
    // A key may be left out where it is empty, and so be missing from the sample.
    for (&(key, field), rank) in vendor.iter().flat_map(|vendor| vendor.keys).zip(1..) {
        meanings.known.insert(key.into(), is_open(field).then(|| field.ranked(rank)));
    }
    // A key that is always blank in the sample is treated like one that is not there.
    for (at, column) in assignment.columns.iter().enumerate().filter(|&(at, _)| !assignment.is_unjudged(at)) {
        meanings.known.insert(column.name.clone(), assignment.meanings[at]);
    }
    meanings.watches_others = assignment.lacks_a_vital_field();
    let fields = OPTION_NAMES.iter().map(|(_, field)| *field).chain([Field::Source, Field::IsFromClient]);
    meanings.open = fields.filter(|&field| is_open(field) && (vendor.is_none() || field > Field::Weight)).collect();
    meanings
}

/// Returns the common layouts. Most logs write the same keys in the same order, so only the values change.
fn layouts(lines: &[&[u8]], meanings: &KeyMeanings) -> Vec<Layout> {
    let mut walker = JsonWalker::new(meanings);
    let mut shapes = HashMap::<Vec<&[u8]>, (usize, Layout)>::default();
    for line in lines.iter().filter(|line| line.starts_with(b"{")) {
        let mut texts = Vec::new();
        let mut slots = Vec::new();
        let mut watched = Vec::new();
        let mut end = 0;
        let is_whole = walker.walk(line, |scalar| {
            texts.push(&line[end..scalar.place.start]);
            end = scalar.place.end;
            watched.push(scalar.is_watched.then(|| scalar.path.to_string()));
            slots.push(ValueSpec {
                meaning: scalar.meaning,
                quoting: if scalar.is_string { Quoting::Always } else { Quoting::Never },
                is_number: !scalar.is_string && line[scalar.place.start] <= b'9',
                ..ValueSpec::default()
            });
        });
        texts.push(&line[end..]);
        if is_whole && !slots.is_empty() {
            shapes.entry(texts).or_insert_with_key(|texts| (0, layout(texts, slots, &watched))).0 += 1;
        }
    }
    let mut shapes: Vec<_> =
        in_key_order(shapes).map(|(_, shape)| shape).filter(|(count, _)| count * COMMON >= lines.len()).collect();
    shapes.stable_sort_by_key(|(count, _)| Reverse(*count));
    shapes.into_iter().map(|(_, layout)| layout).collect()
}

/// Returns the layout that has these values between these texts.
fn layout(texts: &[&[u8]], slots: Vec<ValueSpec>, watched: &[Option<String>]) -> Layout {
    let mut layout = Layout::default();
    layout.escapes_quotes = true;
    layout.push_text(texts[0]);
    for (slot, text) in slots.into_iter().zip(&texts[1..]) {
        layout.push_value(slot);
        layout.push_text(text);
    }
    layout.watch(watched);
    layout
}
