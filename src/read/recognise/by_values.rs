//! Identifies the fields that no name gives, by what their columns hold. A field that is in doubt stays unknown.

use std::cmp::Reverse;

use super::assignment::{Assignment, BY_VALUES};
use super::column::ValueKind::*;
use super::column::{LogColumn, ValueKind, stem};
use crate::base::sort::CollectSorted;
use crate::read::format::{Field, digits};
use crate::url;

/// The statuses that make up nearly all of any log. A size of three digits is seldom one of them.
const USUAL_STATUSES: &str = "200 204 206 301 302 303 304 307 308 400 401 403 404 405 410 429 444 499 500 502 503 504";

type ColumnFinder = fn(&Assignment, Vec<usize>) -> Option<usize>;

pub(super) fn place(assignment: &mut Assignment) {
    // Each finder may rely on those before it.
    let finders: [(Field, ColumnFinder); 12] = [
        (Field::Agent, agent),
        (Field::Referrer, referrer),
        (Field::Query, query),
        (Field::Method, |all, open| first_of(all, open, &[Method])),
        (Field::Status, status),
        (Field::Time, time),
        (Field::Date, |all, open| first_of(all, open, &[Date])),
        (Field::Zone, |all, open| all.position(Field::Time).and(first_of(all, open, &[Zone]))),
        (Field::Client, client),
        (Field::Forwarded, forwarded),
        (Field::Host, host),
        (Field::Bytes, bytes),
    ];
    let is_open: Vec<bool> = assignment.columns.iter().map(LogColumn::is_open).collect();
    for (field, find) in finders {
        let is_free = |&at: &usize| is_open[at] && assignment.meanings[at].is_none() && assignment.names[at].is_none();
        if assignment.position(field).is_none()
            && let Some(at) = find(assignment, (0..is_open.len()).filter(is_free).collect())
        {
            assignment.meanings[at] = Some(field.ranked(BY_VALUES));
        }
    }
}

fn first_of(all: &Assignment, open: Vec<usize>, kinds: &[ValueKind]) -> Option<usize> {
    open.into_iter().find(|&at| all.columns[at].nearly_all(kinds))
}

/// Returns the first of some columns, if the others say the same.
fn undisputed(all: &Assignment, found: &[usize], part: fn(&str) -> String) -> Option<usize> {
    let (&first, others) = found.split_first()?;
    others.iter().all(|&at| all.columns[at].agrees_with(&all.columns[first], part)).then_some(first)
}

fn agent(all: &Assignment, open: Vec<usize>) -> Option<usize> {
    let found = open.into_iter().filter(|&at| {
        let column = &all.columns[at];
        // One product on every line may as well be the server's own.
        let is_telling = column.has(&[Agent]) || (column.name.is_empty() && column.distinct() > 1);
        is_telling && column.mostly(&[Agent, Product])
    });
    // A column of bots' names may stand beside the headers.
    let weight = |column: &LogColumn| column.values.iter().filter(|value| value.starts_with("Mozilla")).count();
    found.min_by_key(|&at| Reverse((weight(&all.columns[at]), all.columns[at].count(&[Agent]))))
}

fn referrer(all: &Assignment, open: Vec<usize>) -> Option<usize> {
    let agent = all.position(Field::Agent);
    let target = &all.columns[all.target()?];
    let is_beside_agent = |at: usize| agent.is_some_and(|agent| agent.abs_diff(at) == 1);
    let names_a_site = |value: &String| url::is_domain(url::split(value.as_bytes()).0);
    let found = open.iter().copied().filter(|&at| {
        let column = &all.columns[at];
        column.mostly(&[Url]) && column.values.iter().any(names_a_site) && !column.agrees_with(target, stem)
    });
    let found: Vec<usize> = found.collect();
    let is_unnamed = |at: usize| all.columns[at].name.is_empty();
    let is_alone = |at: usize| found.len() == 1 && all.columns[at].has(&[Blank]);
    let is_blank_pair =
        |&at: &usize| all.columns[at].filled() == 0 && all.columns[at].is_quoted && agent == Some(at + 1);
    (found.iter().copied().find(|&at| all.columns[at].has_engines()))
        .or_else(|| found.iter().copied().find(|&at| is_unnamed(at) && (is_beside_agent(at) || is_alone(at))))
        .or_else(|| open.iter().copied().filter(|&at| is_unnamed(at)).find(is_blank_pair))
}

fn query(all: &Assignment, mut found: Vec<usize>) -> Option<usize> {
    let target = all.target().filter(|&at| !all.columns[at].has_queries())?;
    found.retain(|&at| {
        let column = &all.columns[at];
        column.mostly(&[Query]) && (column.has(&[Blank]) || at == target + 1)
    });
    found.iter().copied().find(|&at| at == target + 1).or_else(|| undisputed(all, &found, str::to_string))
}

fn status(all: &Assignment, mut found: Vec<usize>) -> Option<usize> {
    let is_usual =
        |value: &&String| value.get(..3).is_some_and(|code| USUAL_STATUSES.split(' ').any(|usual| usual == code));
    found.retain(|&at| all.columns[at].nearly_all(&[Status]));
    found.retain(|&at| all.columns[at].values.iter().filter(is_usual).count() * 3 >= all.columns[at].filled() * 2);
    // An upstream's status is blank where a cache answered.
    let most_filled = found.iter().map(|&at| all.columns[at].filled()).max();
    found.retain(|&at| Some(all.columns[at].filled()) == most_filled);
    let after_request = all.position(Field::Request).map(|request| request + 1).filter(|at| found.contains(at));
    after_request.or_else(|| undisputed(all, &found, str::to_string))
}

fn time(all: &Assignment, open: Vec<usize>) -> Option<usize> {
    first_of(all, open.clone(), &[Time]).or_else(|| first_of(all, open, &[TimeOfDay]))
}

/// Finds the column with the most addresses, as visitors have many and servers few.
fn client(all: &Assignment, open: Vec<usize>) -> Option<usize> {
    let hosts = |at: usize| {
        let addresses = all.columns[at].values.iter().map(|value| crate::crawler::parse_address(value.as_bytes()));
        addresses.sorted_distinct().len()
    };
    let found = open.into_iter().filter(|&at| all.columns[at].mostly(&[Address, Addresses]));
    found.min_by_key(|&at| (Reverse(hosts(at)), all.columns[at].count(&[Addresses])))
}

fn forwarded(all: &Assignment, open: Vec<usize>) -> Option<usize> {
    open.into_iter().find(|&at| {
        let column = &all.columns[at];
        let follows_agent = column.is_quoted && all.position(Field::Agent).is_some_and(|agent| at == agent + 1);
        column.mostly(&[Address, Addresses]) && (column.has(&[Addresses]) || follows_agent)
    })
}

fn in_normal_form(host: &str) -> String {
    url::host(host.as_bytes())
}

/// Returns whether some row's referrer is on the host in this column, as most are on the site itself.
fn is_referred_to(all: &Assignment, at: usize) -> bool {
    let referrers = all.column(Field::Referrer).map_or(&[][..], |column| &column.values);
    let mut pairs = all.columns[at].values.iter().zip(referrers);
    pairs.any(|(host, referrer)| referrer.len() > 1 && in_normal_form(host) == in_normal_form(referrer))
}

/// Prefers the host that referrers name. Of two columns that are named as hosts, either may be the server's own name.
pub(super) fn prefer_referred_host(all: &mut Assignment) {
    let Some(chosen) = all.position(Field::Host) else { return };
    let is_open = all.columns[chosen].told.is_none() && all.meanings[chosen].is_some_and(|meaning| meaning.rank > 0);
    let is_named = |at: usize| all.names[at].is_some_and(|name| name.field == Field::Host);
    let better =
        (0..all.columns.len()).find(|&at| all.meanings[at].is_none() && is_named(at) && is_referred_to(all, at));
    if let Some(better) = better.filter(|_| is_open && !is_referred_to(all, chosen)) {
        all.meanings.swap(chosen, better);
    }
}

fn host(all: &Assignment, mut found: Vec<usize>) -> Option<usize> {
    found.retain(|&at| all.columns[at].mostly(&[Host]) && all.columns[at].filled() * 2 > all.columns[at].values.len());
    if let Some(at) = found.iter().copied().find(|&at| is_referred_to(all, at)) {
        return Some(at);
    }
    // Looked-up clients have about as many names as there are lines.
    found.retain(|&at| all.columns[at].distinct() <= 10.max(all.columns[at].values.len() / 5));
    let is_named_so =
        |&at: &usize| all.columns[at].name.is_empty() || all.columns[at].is_called("host domain site authority");
    let (named, others): (Vec<usize>, Vec<usize>) = found.into_iter().partition(is_named_so);
    if named.is_empty() {
        // An origin can also be the server behind a proxy, so any other name for the site comes first.
        return others.into_iter().find(|&at| all.columns[at].name == "origin");
    }
    undisputed(all, &named, in_normal_form)
}

/// A size and a duration are both whole numbers. A size follows the status, and an answer with no body has a small one.
fn bytes(all: &Assignment, open: Vec<usize>) -> Option<usize> {
    let status = all.position(Field::Status)?;
    let is_whole = |&at: &usize| all.columns[at].name.is_empty() && all.columns[at].nearly_all(&[Whole, Status]);
    let found: Vec<usize> = open.into_iter().filter(is_whole).collect();
    if found.contains(&(status + 1)) && (found.len() == 1 || all.target().is_some_and(|target| status == target + 1)) {
        return Some(status + 1);
    }
    let sizes = |at: usize, code: &str| -> Vec<u64> {
        let rows = all.columns[status].values.iter().zip(&all.columns[at].values).filter(|(status, _)| *status == code);
        rows.map(|(_, size)| digits(size.as_bytes()).unwrap_or(0)).collect()
    };
    let shrinks_with_no_body = |&at: &usize| {
        let empty = sizes(at, "304");
        let full = sizes(at, "200");
        empty.len() >= 3
            && empty.iter().all(|&size| size == 0)
            && full.iter().filter(|&&size| size > 100).count() * 2 > full.len()
    };
    undisputed(all, &found.into_iter().filter(shrinks_with_no_body).collect::<Vec<_>>(), str::to_string)
}
