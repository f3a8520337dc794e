//! Chooses the column of the requested URL. A wrong choice changes every figure, so there is no guessing.

use super::assignment::{Assignment, BY_VALUES};
use super::column::ValueKind::*;
use super::column::{LogColumn, stem};
use crate::base::sort::StableSort;
use crate::read::format::{Field, normal};

/// What exports of links call the page that is linked to, in [`normal`] form.
const LINKED_TO: [&str; 8] =
    ["target", "targeturl", "targetpage", "destination", "destinationurl", "to", "linkurl", "ziel"];
/// Words in the names of a page's own address, in the languages that tools export in.
const OWN_ADDRESS: &str = "adres direcci indirizzo endereço адрес アドレス";

pub(super) fn choose(assignment: &mut Assignment) {
    let columns = assignment.columns;
    let free = || (0..columns.len()).filter(|&at| assignment.meanings[at].is_none());
    let named = free().filter_map(|at| Some((columns[at].told.is_none(), assignment.names[at]?, at)));
    let mut named: Vec<_> = named.filter(|(_, meaning, _)| meaning.field.is_target()).collect();
    named.stable_sort();
    let holds_urls = |&at: &usize| {
        let is_free = assignment.names[at].is_none_or(|meaning| meaning.field.is_target()) && columns[at].is_open();
        is_free && columns[at].mostly(&[Request, Path, Url])
    };
    let candidates: Vec<usize> = free().filter(holds_urls).collect();

    if let Some(&(is_untold, meaning, best)) = named.first() {
        let is_fuller = |&&at: &&usize| columns[at].has_queries() && columns[at].agrees_with(&columns[best], stem);
        let fuller = candidates.iter().find(is_fuller).filter(|_| is_untold && !columns[best].has_queries());
        if let Some(&at) = fuller {
            return take(assignment, at);
        }
        assignment.meanings[best] = Some(meaning);
        // Lines of several kinds may each have their own key.
        for &(_, meaning, at) in named.iter().filter(|(other_is_untold, ..)| *other_is_untold == is_untold) {
            let fills_a_gap = |row: usize| columns[best].kinds[row] == Blank && columns[at].kinds[row] != Blank;
            let is_alone = |row: usize| columns[at].kinds[row] == Blank && columns[best].kinds[row] != Blank;
            let rows = || 0..columns[at].kinds.len();
            if rows().any(fills_a_gap) && rows().any(is_alone) {
                assignment.meanings[at] = Some(meaning);
            }
        }
        return;
    }
    let left = narrow(candidates, columns);
    if let Some(&first) = left.first() {
        take(assignment, first);
    }
    if left.len() > 1 {
        assignment.rivals = left;
    }
}

fn take(assignment: &mut Assignment, at: usize) {
    let field = if assignment.columns[at].mostly(&[Request]) { Field::Request } else { Field::Url };
    assignment.meanings[at] = Some(field.ranked(BY_VALUES));
}

/// Narrows the candidates by each piece of evidence, the strongest first.
fn narrow(mut left: Vec<usize>, columns: &[LogColumn]) -> Vec<usize> {
    let most_filled = left.iter().map(|&at| columns[at].filled()).max().unwrap_or(0);
    let is_log = columns.iter().any(|column| column.mostly(&[Agent, Method, Address]));
    let tests: [&dyn Fn(usize) -> bool; 9] = [
        &|at| columns[at].mostly(&[Request]),
        &|at| !is_log && LINKED_TO.contains(&normal(&columns[at].name).as_str()),
        &|at| columns[at].is_called(OWN_ADDRESS),
        &|at| !columns[at].is_called("referer referrer referring"),
        &|at| !columns[at].has_engines(),
        // Every request has a URL, and many have no referrer.
        &|at| !is_log || columns[at].filled() * 20 >= most_filled * 19,
        // A referrer is never a bare path.
        &|at| is_log && (columns[at].mostly(&[Path]) || has_twin(at, columns)),
        &|at| at > 0 && columns[at - 1].mostly(&[Method]),
        &|at| columns[at].distinct() > 1,
    ];
    for test in tests {
        if left.iter().any(|&at| test(at)) {
            left.retain(|&at| test(at));
        }
    }
    // Columns that differ only in their queries are one URL, and the one with the queries is the whole of it.
    let Some(&first) = left.first() else { return left };
    if left.iter().all(|&at| at == first || columns[at].agrees_with(&columns[first], stem)) {
        let whole = (0..columns.len()).filter(|&at| columns[at].is_open() && columns[at].has_queries());
        let mut whole = whole.filter(|&at| left.contains(&at) || columns[at].agrees_with(&columns[first], stem));
        return vec![if columns[first].has_queries() { first } else { whole.next().unwrap_or(first) }];
    }
    left
}

/// Returns whether a column of paths says the same as this one.
fn has_twin(at: usize, columns: &[LogColumn]) -> bool {
    columns.iter().any(|other| other.mostly(&[Path]) && other.agrees_with(&columns[at], stem))
}
