//! Recognises the layouts of a text log. Each is written as a template, which a user can paste, and is read from that.

use super::assign::assign;
use super::assignment::Assignment;
use super::cutter::Cutter;
use super::known::{self, KnownMatch};
use super::refusal::{Attempt, Unrecognised};
use super::trial::{TrialRead, holds};
use super::words::CellGrid;
use super::{proof, vendor};
use crate::read::format::{Field, Format, Hints, InputFormat, Layout, RecordKind, Syntax, variable_for};
use crate::url;

const LAYOUT_LIMIT: usize = 6;
/// A further layout that no vendor has needs this many lines, as damaged lines have shapes too.
const LEAST_LINES: usize = 3;

/// One reading of the commonest shape of line.
struct LayoutGuess {
    format: Format,
    family: Option<InputFormat>,
    /// The lines that have the shape, times the fields that they give.
    score: usize,
    lines: usize,
    /// Whether no other way to cut the lines could find a field that matters.
    is_complete: bool,
    doubt: Result<(), Unrecognised>,
}

pub(super) fn format(lines: &[&[u8]], hints: &Hints) -> Attempt {
    // Where other messages are most of a stream, the commonest shape is theirs.
    let requests = || lines.iter().copied().filter(|line| holds(line, " HTTP/")).collect::<Vec<_>>();
    let Some(first) = best_guess(lines, hints).or_else(|| best_guess(&requests(), hints)) else { return Ok(None) };
    if first.family.is_none() && first.lines * 10 < lines.len() {
        return Ok(None);
    }
    first.doubt?;
    let mut format = first.format;
    let mut left = lines.to_vec();
    while format.layouts.len() < LAYOUT_LIMIT {
        left = TrialRead::of_lines(&format, &left).malformed.into_iter().map(|at| left[at]).collect();
        let is_sound =
            |guess: &LayoutGuess| guess.doubt.is_ok() && (guess.family.is_some() || guess.lines >= LEAST_LINES);
        let Some(next) = best_guess(&left, hints).filter(is_sound) else { break };
        format.dialect.pads_values |= next.format.dialect.pads_values;
        if !add(&mut format, next.format.layouts) {
            break;
        }
    }
    let is_kin = first.family.map_or(format.has(Field::Request), |family| family == InputFormat::Combined);
    if is_kin && hints.fields.is_empty() {
        let relatives = known::relatives().into_iter().filter_map(|template| Layout::parse(&template, true).ok());
        add(&mut format, relatives.map(|(layout, _)| layout.spare()).collect());
    }
    Ok(Some(format))
}

/// Adds the layouts that a format lacks, and returns whether there were any.
fn add(format: &mut Format, mut layouts: Vec<Layout>) -> bool {
    layouts.retain(|new| format.layouts.iter().all(|known| known.template != new.template));
    let is_new = !layouts.is_empty();
    format.layouts.extend(layouts);
    is_new
}

/// Cuts the lines in each way, and returns the best of the guesses that prove right on them.
fn best_guess(lines: &[&[u8]], hints: &Hints) -> Option<LayoutGuess> {
    let texts: Vec<String> = lines.iter().map(|line| url::text(line)).collect();
    let is_known = |guess: &LayoutGuess| guess.family.is_some() && guess.lines * 2 > lines.len();
    let mut best = guess(lines, &texts, &Cutter::spaces(), hints);
    if best.as_ref().is_some_and(|guess| is_known(guess) && guess.is_complete) {
        return best;
    }
    for cutter in Cutter::other_separators(&texts).chain([Cutter::Marks]) {
        let Some(guess) = guess(lines, &texts, &cutter, hints) else { continue };
        let merit = |guess: &LayoutGuess| (is_known(guess) && guess.is_complete, guess.score, is_known(guess));
        let wins_a_tie = !matches!(cutter, Cutter::Marks) && !best.as_ref().is_some_and(is_known);
        if best.as_ref().is_none_or(|best| merit(&guess) > merit(best) || (wins_a_tie && merit(&guess) == merit(best)))
        {
            best = Some(guess);
        }
    }
    best
}

/// Guesses the layout of the commonest shape of line. `texts` are the `lines` as text.
fn guess(lines: &[&[u8]], texts: &[String], cutter: &Cutter, hints: &Hints) -> Option<LayoutGuess> {
    let mut grid = CellGrid::new(texts, cutter)?;
    let found = known::tell(&mut grid, hints.format);
    let assignment = assign(&grid.columns, hints);
    assignment.target()?;
    // A list of URLs may have a status and a date beside each.
    let is_log = assignment.has_any(&[Field::Request, Field::Agent, Field::Method, Field::Client])
        || (cutter.is_one_of(&[" ", "|", " | "])
            && assignment.has_any(&[Field::Status])
            && assignment.has_any(&[Field::Time]));
    if found.is_none() && (!is_log || hints.format.is_some()) {
        return None;
    }
    let closed_length = found.as_ref().filter(|found| found.known.is_closed).map(|found| found.variables.len());
    let is_rest_unused = |&length: &usize| assignment.meanings[length..].iter().all(Option::is_none);
    let length = closed_length.filter(is_rest_unused).unwrap_or(grid.columns.len());
    let (mut layout, dialect) = Layout::parse(&template(&grid, &assignment, found.as_ref(), length), true).ok()?;
    layout.allows_rest = closed_length.is_some() && ends_enclosed(&grid, length);
    layout.guards_agent &= hints.named(Field::Agent).is_none();
    layout.watch(&assignment.watched()[..length]);
    let is_complete = closed_length.is_some() || (layout.has(Field::Agent) && layout.has(Field::Referrer));
    // A format that servers write by default needs no proof, if it is all that the lines have.
    let is_default = cutter.is_one_of(&[" "])
        && hints.fields.is_empty()
        && found.as_ref().is_some_and(|found| found.variables.len() == grid.columns.len());

    let family = found.as_ref().map(|found| found.known.family);
    let name = match found.map_or("text log", |found| found.known.name) {
        "common" if layout.has(Field::Agent) => "text log",
        "combined" if layout.has(Field::Host) => "combined, with hosts",
        name => name,
    };
    let mut format = Format { layouts: vec![layout], dialect, ..Format::new(name, RecordKind::Requests, Syntax::Text) };
    format.dialect.has_status_messages = family == Some(InputFormat::Haproxy);
    format.dialect.appends_to_query = vendor::appends_to_query(&assignment);
    if assignment.has_any(&[Field::SampleInterval]) {
        assignment.describe_weight(&mut format);
    }
    if !is_default && !proof::reads_as_seen(&format, lines, &grid.lines, &assignment) {
        return None;
    }
    let lines = grid.lines.len();
    // Spaces cut a request or a time into parts, which tell no more than the whole.
    let is_part = |field| matches!(field, Field::Method | Field::Date | Field::Zone);
    let score = lines * assignment.meanings.iter().flatten().filter(|meaning| !is_part(meaning.field)).count();
    Some(LayoutGuess { format, family, score, lines, is_complete, doubt: assignment.check_rivals() })
}

fn ends_enclosed(grid: &CellGrid, length: usize) -> bool {
    grid.texts[length].starts_with(['"', ']'])
}

/// Writes a grid as a template. If the column before `length` is enclosed, the template ends there.
fn template(grid: &CellGrid, assignment: &Assignment, found: Option<&KnownMatch>, length: usize) -> String {
    let is_whole = length == grid.columns.len() || !ends_enclosed(grid, length);
    let length = if is_whole { grid.columns.len() } else { length };
    let mut template = String::from(found.map_or("", |found| found.known.escape));
    for (at, column) in grid.columns[..length].iter().enumerate() {
        let field = assignment.meanings[at].map(|meaning| meaning.field);
        let known =
            found.and_then(|found| found.variables.get(at)).filter(|_| field == column.told.map(|told| told.field));
        template += &grid.texts[at];
        template += match field {
            _ if let Some(variable) = known => variable,
            Some(Field::Time) if column.values[0].contains(' ') => "$time_local",
            Some(field) => variable_for(field),
            None => "$_",
        };
    }
    template += if is_whole { &grid.texts[length] } else { &grid.texts[length][..1] };
    // A template that starts with a quote would be taken for the quoted text of a directive.
    if template.starts_with('\'') {
        template.insert_str(0, "escape=default ");
    }
    template.replace('\t', "\\t")
}
