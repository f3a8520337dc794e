//! Finds the column of a log that says how many requests each row sums up, as in the result of a `GROUP BY`.

use super::assignment::{Assignment, BY_VALUES};
use super::column::{LogColumn, ValueKind};
use super::refusal::Unrecognised;
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::read::format::{Field, Hints, TimeParser, count, normal};

/// What warehouses, dashboards and log analysers call that column, in [`normal`] form, the most trusted first.
const NAMES: &str = "count requests sumrequests totalrequests requeststotal numrequests nrequests numberofrequests \
    requestcount requestscount countrequests reqcount reqs hits totalhits sumhits numhits numberofhits hitcount \
    hitscount countstar countall count1 cnt rowcount recordcount countofrecords doccount totalcount sumcount \
    numevents eventcount crawls crawlcount bothits occurrences sumsampleinterval events total n";
/// Those of [`NAMES`] that could mean anything in a row about one request.
const VAGUE_NAMES: [&str; 3] = ["events", "total", "n"];
/// Some of Traefik's keys. Its `RequestCount` numbers the requests since it started.
const OF_TRAEFIK: [&str; 5] = ["RequestPath", "request_User-Agent", "DownstreamStatus", "RouterName", "StartUTC"];
/// Fewer counts than this can follow each other by chance.
const LEAST_SERIES: usize = 5;

/// Gives a log's count of requests its field, unless the user named a weight.
pub(super) fn place(assignment: &mut Assignment, hints: &Hints) -> Result<(), Unrecognised> {
    if hints.named(Field::Weight).is_some() || assignment.has_any(&[Field::Weight]) {
        return Ok(());
    }
    let columns = assignment.columns;
    let is_free = |&at: &usize| assignment.meanings[at].is_none_or(|meaning| meaning.rank >= BY_VALUES);
    let free = || (0..columns.len()).filter(is_free).filter(|&at| holds_counts(&columns[at]));
    let rank = |at: usize| NAMES.split(' ').position(|name| name == normal(&columns[at].name));
    let mut named: Vec<(usize, usize)> = free().filter_map(|at| Some((rank(at)?, at))).collect();
    named.stable_sort();
    let mut named = named.into_iter().map(|(_, at)| at);

    let found = if are_graphql_groups(columns) {
        // In Cloudflare's GraphQL a group has no other number of its own, whatever the query calls its count.
        let unnested = || free().find(|&at| !columns[at].name.contains('.') && columns[at].filled() > 0);
        let cause = "its rows are groups of requests, and none says how many; add `count` to the query";
        named.next().or_else(unnested).map(Some).ok_or(Unrecognised::Mismatch(cause.into(), &[Setting::Weight]))?
    } else {
        named.find(|&at| !is_counter(&columns[at], assignment))
    };
    if let Some(at) = found {
        assignment.meanings[at] = Some(Field::GroupSize.ranked(1));
    }
    Ok(())
}

/// Returns whether these are the keys of groups in an answer of Cloudflare's GraphQL API.
pub(super) fn are_graphql_groups(columns: &[LogColumn]) -> bool {
    let is_dimension = |column: &&LogColumn| column.name.starts_with("dimensions.");
    columns.iter().filter(is_dimension).any(|column| column.mostly(&[ValueKind::Path]))
}

fn counts(column: &LogColumn) -> Vec<u64> {
    column.values.iter().filter_map(|value| count(value.as_bytes())).collect()
}

fn holds_counts(column: &LogColumn) -> bool {
    counts(column).len() * 2 >= column.filled()
}

/// Returns whether a column is a server's counter of something else: of all its requests, of those on a connection, or
/// of a cached page's hits. Most such counters stand in a row that is timed to the second, as a group seldom is.
fn is_counter(column: &LogColumn, assignment: &Assignment) -> bool {
    let stands_beside = |words: &str| assignment.columns.iter().any(|other| other.is_called(words));
    let counts = counts(column);
    let span = counts.iter().max().zip(counts.iter().min()).map_or(0, |(most, least)| most - least);
    // Requests end in another order than they start in, and some are not logged.
    let is_serial = counts.len() >= LEAST_SERIES && column.distinct() == counts.len() && span < 3 * counts.len() as u64;
    let name = normal(&column.name);
    let is_traefiks =
        name == "requestcount" && assignment.columns.iter().any(|other| OF_TRAEFIK.contains(&other.name.as_str()));
    let counts_something_else = is_serial
        || VAGUE_NAMES.contains(&name.as_str())
        || counts.contains(&0)
        || (column.filled() > 0 && column.filled() * 2 < column.values.len())
        || (column.is_called("req") && stands_beside("connection connid"))
        || (column.is_called("hit") && stands_beside("cache"));
    is_traefiks
        || (is_serial && matches!(name.as_str(), "requestcount" | "n"))
        || (counts_something_else && is_timed_to_the_second(assignment))
}

fn is_timed_to_the_second(assignment: &Assignment) -> bool {
    let has_seconds = |(value, kind): (&String, &ValueKind)| {
        let date: &[u8] = if *kind == ValueKind::TimeOfDay { b"2000-01-01" } else { b"" };
        TimeParser::default().seconds(date, value.as_bytes()).is_some_and(|seconds| seconds % 60 != 0)
    };
    // A group may have the time of its first or last request.
    let time = assignment.column(Field::Time).filter(|time| !time.is_called("first last latest min max"));
    time.is_some_and(|time| time.values.iter().zip(&time.kinds).any(has_seconds))
}
