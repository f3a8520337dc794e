//! Tests a guess at a text layout on its sample. The recogniser cuts lines in one way and the reader in another, so a
//! template can look right and still read nothing, or read other values.

use memchr::memmem;

use super::assignment::Assignment;
use super::column::{ValueKind, stem};
use super::cutter::is_in_header;
use super::trial::{holds, one_a_line};
use crate::read::format::{Field, Format, Parsed, Record, Skip, is_cut_in_comment};
use crate::url;

/// One line in this many may be read otherwise than it was seen, as real logs have odd lines.
const TOLERANCE: usize = 10;
/// One user agent in this many may be cut short. The lines of one crawler can be few, so this is stricter.
const TOLERANCE_FOR_AGENTS: usize = 50;

/// Returns whether a format reads the values that an assignment saw, and cuts no user agent short. `rows` has the
/// index in `lines` of each of the assignment's rows.
pub(super) fn reads_as_seen(format: &Format, lines: &[&[u8]], rows: &[usize], assignment: &Assignment) -> bool {
    // The rank is 0 for a column that the user named, which is taken as it is.
    let is_agent_guessed =
        assignment.position(Field::Agent).and_then(|at| assignment.meanings[at]).is_some_and(|agent| agent.rank > 0);
    let mut misread = 0;
    let mut cut_agents = 0;
    let tally = format.read_sample(&one_a_line(lines), |number, parsed| {
        let index = number as usize - 1;
        if let Parsed::Record(record) = parsed
            && is_agent_guessed
        {
            cut_agents += usize::from(has_cut_agent(record, lines[index]));
        }
        let Ok(row) = rows.binary_search(&index) else { return };
        misread += usize::from(match parsed {
            Parsed::Record(record) => !has_values_of_row(record, assignment, row),
            Parsed::Skipped(Skip::Malformed(_) | Skip::NoUrl) => names_a_url(assignment, row),
            _ => false,
        });
    });
    misread * TOLERANCE <= rows.len() && cut_agents * TOLERANCE_FOR_AGENTS <= tally.records as usize
}

fn names_a_url(assignment: &Assignment, row: usize) -> bool {
    let kind = assignment.target().map(|target| assignment.columns[target].kinds[row]);
    matches!(kind, Some(ValueKind::Request | ValueKind::Path | ValueKind::Url))
}

/// Returns whether a record's user agent is only a part of the header in its line.
fn has_cut_agent(record: Record, line: &[u8]) -> bool {
    let agent = record.agent();
    let has_browser = |text: &[u8]| holds(text, "Mozilla/");
    if has_browser(line) && ![agent, record.path(), record.referrer()].into_iter().any(has_browser) {
        return true;
    }
    // A client may send half a header, which then ends in its closing quote.
    let rest = memmem::find(line, agent).map(|at| &line[at + agent.len()..]);
    let Some(rest) = rest.filter(|rest| !rest.starts_with(b"\"")) else { return false };
    let next_word = rest.strip_prefix(b" ").and_then(|rest| rest.split(|&byte| byte == b' ').next());
    is_cut_in_comment(agent, rest)
        || (has_browser(agent) && next_word.is_some_and(|word| is_in_header(&url::text(word))))
}

fn has_values_of_row(record: Record, assignment: &Assignment, row: usize) -> bool {
    // The reader undoes escapes, so a value that may have one is not compared.
    let seen = |field: Field| {
        let column = assignment.column(field).filter(|column| column.kinds[row] != ValueKind::Blank)?;
        let value = column.values[row].as_str();
        let is_plain = value.is_ascii() && !value.contains(['\\', '#']) && !value.contains("%3A");
        is_plain.then_some((value.trim(), column.kinds[row]))
    };
    let is_same =
        |field: Field, read: &[u8]| seen(field).is_none_or(|(value, _)| value.as_bytes() == read.trim_ascii());
    let is_known =
        |field: Field, kind: ValueKind, is_read: bool| is_read || seen(field).is_none_or(|seen| seen.1 != kind);
    let target = Field::TARGETS.into_iter().find_map(seen).filter(|(value, _)| !value.contains('%'));
    is_same(Field::Agent, record.agent())
        && is_same(Field::Referrer, record.referrer())
        && is_same(Field::Client, record.client())
        && is_known(Field::Status, ValueKind::Status, record.status().is_some())
        && is_known(Field::Time, ValueKind::Time, record.time().is_some())
        && target.is_none_or(|(value, _)| {
            stem(value).trim_start_matches('/') == stem(&url::text(record.path())).trim_start_matches('/')
        })
}
