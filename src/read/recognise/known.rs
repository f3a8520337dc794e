//! The text formats that servers write by default. They name columns that values alone cannot tell, such as the size.

use super::column::LogColumn;
use super::column::ValueKind::*;
use super::words::CellGrid;
use crate::read::format::{Field, InputFormat, variable_meaning};

pub(super) struct KnownFormat {
    pub name: &'static str,
    pub family: InputFormat,
    /// What a template starts with to say how values are escaped.
    pub escape: &'static str,
    /// The format's first cells, with spaces between.
    cells: &'static [&'static str],
    /// Whether the cells that it does not name are known to be of no use.
    pub is_closed: bool,
}

const COMMON: &str = r#"$remote_addr $_ $remote_user [$time_local] "$request" $status $body_bytes_sent"#;
const HEADERS: &str = r#""$http_referer" "$http_user_agent""#;
const BALANCER: &str = r#"$time $_ $remote_addr $_ $_ $request_time $_ $status $_ $_ $body_bytes_sent "$request""#;
const AGENT: &str = r#""$http_user_agent""#;
const ENVOY_START: &str = r#"[$time] "$request" $status $_"#;
const ENVOY_END: &str =
    r#"$_ $body_bytes_sent $duration_ms $_ "$http_x_forwarded_for" "$http_user_agent" "$_" "$host""#;
const S3: &str = "$_ $_ [$time_local] $remote_addr $_ $_ $_ $_ $request $status $_ $body_bytes_sent $_ $duration_ms $_ \
    $http_referer $http_user_agent";
const HAPROXY: &str = "$remote_addr [$time] $_ $_ $_/$_/$_/$_/$duration_ms $status $body_bytes_sent $_ $_ $_ $_ $_";
const BUNNY: &str = "$_ $status $time $body_bytes_sent $_ $remote_addr $http_referer $request_uri $_ $http_user_agent";

const fn closed(name: &'static str, family: InputFormat, escape: &'static str, cells: &'static [&str]) -> KnownFormat {
    KnownFormat { name, family, escape, cells, is_closed: true }
}

const fn combined(name: &'static str, cells: &'static [&str]) -> KnownFormat {
    KnownFormat { is_closed: false, ..closed(name, InputFormat::Combined, "", cells) }
}

const PLAIN: &str = "escape=none ";

/// The known formats, with the longest first.
const KNOWN: &[KnownFormat] = &[
    closed("ingress-nginx", InputFormat::Combined, "", &[COMMON, HEADERS, "$_ $request_time [$_]"]),
    closed("Traefik", InputFormat::Combined, PLAIN, &[COMMON, HEADERS, "$_ $_ $_ $duration_ms"]),
    combined("combined", &[COMMON, HEADERS, r#""$http_x_forwarded_for""#]),
    combined("combined", &[COMMON, HEADERS]),
    combined("common", &[COMMON]),
    closed("Envoy", InputFormat::Envoy, PLAIN, &[ENVOY_START, ENVOY_END]),
    closed("Envoy", InputFormat::Envoy, PLAIN, &[ENVOY_START, "$_", ENVOY_END]),
    closed("Envoy", InputFormat::Envoy, PLAIN, &[ENVOY_START, "$_ $_", ENVOY_END]),
    closed("Envoy", InputFormat::Envoy, PLAIN, &[ENVOY_START, "$_ $_ $_", ENVOY_END]),
    closed("AWS load balancer", InputFormat::Alb, "", &["$_", BALANCER, AGENT]),
    closed("AWS load balancer", InputFormat::Alb, "", &[BALANCER, AGENT]),
    closed("AWS load balancer", InputFormat::Alb, "", &[BALANCER]),
    closed("Amazon S3", InputFormat::S3, PLAIN, &[S3, "$_ $_ $_ $_ $_ $host"]),
    closed("Amazon S3", InputFormat::S3, PLAIN, &[S3]),
    KnownFormat { is_closed: false, ..closed("HAProxy", InputFormat::Haproxy, "escape=haproxy ", &[HAPROXY]) },
    closed("Bunny", InputFormat::Table, PLAIN, &[BUNNY]),
];

/// Returns the layouts that one server may write among the lines of another of the combined family.
pub(super) fn relatives() -> [String; 3] {
    [format!("{COMMON} {HEADERS}"), format!("$host {COMMON} {HEADERS}"), COMMON.into()]
}

pub(super) struct KnownMatch {
    pub known: &'static KnownFormat,
    /// The template's variable for each of the first columns.
    pub variables: Vec<&'static str>,
}

/// Finds the known format that a grid starts with, and tells its columns what they are.
pub(super) fn tell(grid: &mut CellGrid, wanted: Option<InputFormat>) -> Option<KnownMatch> {
    let found = KNOWN.iter().filter(|known| wanted.is_none_or(|family| family == known.family)).find_map(|known| {
        let cells = || known.cells.iter().flat_map(|cells| cells.split(' '));
        let prefix = (known.family == InputFormat::Combined).then(|| leading_variable(&grid.columns));
        let prefixed = prefix.map(|prefix| [prefix].into_iter().chain(cells()).collect());
        let mut readings = [cells().collect::<Vec<_>>()].into_iter().chain(prefixed);
        let cells =
            readings.find(|cells| fits(cells, grid) && (wanted.is_some() || !is_contradicted(known, cells, grid)))?;
        Some(KnownMatch { known, variables: cells.iter().map(|cell| cell.trim_matches(['"', '[', ']'])).collect() })
    })?;
    for (at, column) in grid.columns.iter_mut().enumerate() {
        let variable = found.variables.get(at).copied().unwrap_or("$_");
        column.told = field_of(variable).map(|field| field.ranked(1));
        let is_response_header =
            found.known.family == InputFormat::Haproxy && grid.texts[..=at].concat().contains("} {");
        column.is_ignored = column.told.is_none()
            && (found.known.is_closed || variable == "$remote_user" || (is_response_header && !column.is_quoted));
    }
    Some(found)
}

/// Returns the variable before the client's address. A host may be an address too, but there are fewer hosts than
/// visitors.
fn leading_variable(columns: &[LogColumn]) -> &'static str {
    let [first, second, ..] = columns else { return "$host" };
    let is_visitors = first.mostly(&[Address]) && first.distinct() > second.distinct();
    let is_default_site = |name: &String| {
        matches!(name.as_str(), "-" | "_" | "localhost") || name.ends_with(":80") || name.ends_with(":443")
    };
    if is_visitors || first.has(&[Addresses]) {
        "$http_x_forwarded_for"
    } else if first.has(&[Host, Address]) || first.values.iter().any(is_default_site) {
        "$host"
    } else {
        "$_"
    }
}

fn field_of(cell: &str) -> Option<Field> {
    Some(variable_meaning(cell.rsplit('$').next()?)?.field)
}

fn fits(cells: &[&str], grid: &CellGrid) -> bool {
    let fits_column = |(at, (cell, column)): (usize, (&&str, &LogColumn))| {
        let is_enclosed = |mark: char| !cell.starts_with(mark) || grid.texts[at].ends_with(mark);
        is_enclosed('"') && is_enclosed('[') && (column.name.is_empty() || *cell == "$_") && holds(cell, column)
    };
    cells.len() <= grid.columns.len() && cells.iter().zip(&grid.columns).enumerate().all(fits_column)
}

/// Returns whether a column holds what a known format has in its place.
fn holds(cell: &str, column: &LogColumn) -> bool {
    let all_are = |test: fn(&str) -> bool| column.values.iter().all(|value| test(value));
    let is_figure = |value: &str| value.trim_end_matches("ms").bytes().all(|byte| matches!(byte, b'+' | b'-'..=b'9'));
    match field_of(cell) {
        _ if cell.contains('/') => all_are(|value| value.matches('/').count() == 4),
        None => true,
        Some(Field::Status) => column.mostly(&[Status]) || all_are(|value| matches!(value, "-" | "-1" | "0" | "000")),
        Some(Field::Time) => column.mostly(&[Time]) || cell.starts_with('['),
        Some(Field::Request) => column.has(&[Request]) || column.is_quoted,
        Some(Field::Url) => column.mostly(&[Url]),
        _ if column.filled() == 0 => true,
        Some(Field::Bytes | Field::Seconds | Field::Millis) => {
            column.values.iter().filter(|value| is_figure(value)).count() * 2 > column.values.len()
        }
        Some(Field::Forwarded) => column.mostly(&[Address, Addresses]),
        Some(Field::Client | Field::Host) => !column.mostly(&[Time, Date, Path, Request, Agent, Status, Decimal]),
        Some(_) => true,
    }
}

fn is_contradicted(known: &KnownFormat, cells: &[&str], grid: &CellGrid) -> bool {
    let place = |field| cells.iter().position(|cell| field_of(cell) == Some(field));
    let is_elsewhere = |field, kind| {
        place(field).is_some_and(|at| {
            let count = |column: &LogColumn| column.count(&[kind]);
            let is_filled_otherwise = field == Field::Agent || grid.columns[at].filled() > 0;
            is_filled_otherwise
                && count(&grid.columns[at]) == 0
                && grid.columns.iter().any(|other| other.mostly(&[kind]))
        })
    };
    let referrer = place(Field::Referrer).map(|at| &grid.columns[at]);
    let last = &grid.columns[cells.len() - 1];
    is_elsewhere(Field::Agent, Agent)
        || (!known.is_closed && is_elsewhere(Field::Referrer, Url))
        || referrer.is_some_and(|column| column.mostly(&[Agent]))
        || place(Field::Request)
            .is_some_and(|at| !grid.columns[at].has(&[Request]) && grid.columns[at].mostly(&[Url, Agent]))
        || (known.name == "Bunny" && (grid.texts[1] != "|" || !grid.columns[1].mostly(&[Status])))
        || (place(Field::Url).is_some() && grid.columns.iter().any(|column| column.mostly(&[Request])))
        || (known.name == "Traefik" && !last.values.iter().all(|value| value.ends_with("ms")))
}
