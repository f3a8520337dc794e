//! Cuts lines of text into columns, with the fixed text between them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::column::ValueKind::*;
use super::column::{LogColumn, ValueKind};
use crate::read::format::usual_meaning;

/// What may stand between cells. The last also stands for a tab among spaces.
pub(super) const SEPARATORS: [&str; 7] = ["\t", " | ", "|", ", ", ",", ";", " "];
/// A line with more cells is no log line.
const CELL_LIMIT: usize = 150;

pub(super) struct CellGrid {
    pub columns: Vec<LogColumn>,
    /// The fixed text before each column, and after the last.
    pub texts: Vec<String>,
}

/// Returns the place of each cell with its quotes, brackets and label, or `None` if a quote never closes.
pub(super) fn cells(line: &str, separator: &str) -> Option<Vec<Range<usize>>> {
    let is_spaced = separator == " ";
    let ends_at = |at: usize| {
        at == line.len() || line[at..].starts_with(separator) || (is_spaced && line[at..].starts_with('\t'))
    };
    let bare_end = |from: usize| {
        let found = if is_spaced { line[from..].find([' ', '\t']) } else { line[from..].find(separator) };
        found.map_or(line.len(), |at| from + at)
    };
    let closing = |from: usize, mark: char| {
        let mut marks = line[from..].match_indices(mark).map(|(at, _)| from + at + 1);
        let is_escaped = |end: usize| line[..end - 1].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        let before_comma = |end: usize| is_spaced && line[end..].starts_with([',', ';']) && ends_at(end + 1);
        marks.find(|&end| (ends_at(end) || before_comma(end)) && !is_escaped(end)).map(bare_end)
    };
    let mut cells = Vec::new();
    let mut start = 0;
    while start <= line.len() && cells.len() < CELL_LIMIT {
        let value = start + label(&line[start..bare_end(start)]).map_or(0, str::len);
        let mut end = match line.as_bytes().get(value) {
            Some(b'"') => closing(value + 1, '"')?,
            Some(b'\'') if is_spaced => closing(value + 1, '\'').unwrap_or(bare_end(start)),
            Some(b'[') if is_spaced && !line[value..bare_end(start)].contains("]:") => {
                closing(value, ']').unwrap_or(bare_end(start))
            }
            Some(b'(') if is_spaced => closing(value, ')').unwrap_or(bare_end(start)),
            Some(b'{') if is_spaced && let Some(end) = closing(value, '}') => {
                // Braces hold HAProxy's captured headers.
                let mut from = value + 1;
                for capture in line[from..].split(['|', '}']).take(line[from..end].matches('|').count() + 1) {
                    cells.push(from..from + capture.len());
                    from += capture.len() + 1;
                }
                start = end + 1;
                continue;
            }
            _ => bare_end(start),
        };
        while is_spaced && line[end..].starts_with(' ') {
            let next = bare_end(end + 1);
            if !goes_on(&line[value..end], &line[end + 1..next]) {
                break;
            }
            end = next;
        }
        cells.push(start..end);
        start = end + separator.len();
    }
    (start > line.len()).then_some(cells)
}

/// Returns whether a word belongs to the unquoted value before it: a list, or a browser's header.
fn goes_on(value: &str, word: &str) -> bool {
    if value.starts_with("Mozilla/") {
        let is_in_comment = value.rfind('(') > value.rfind(')');
        let is_part = matches!(ValueKind::of(word), Agent | Product) || word.starts_with('(') || word == "Mobile";
        return is_in_comment || is_part;
    }
    let is_item = |item: &str| matches!(ValueKind::of(item.trim_end_matches(',')), Address | Decimal | Status | Whole);
    value.ends_with(',') && value.rsplit(' ').next().is_some_and(is_item) && is_item(word)
}

/// Returns the `name=` or `name:` that a cell starts with.
fn label(cell: &str) -> Option<&str> {
    let length = cell.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.@".contains(letter))?;
    let (name, rest) = cell.split_at(length);
    let is_label = rest.starts_with('=')
        || (rest.starts_with(':') && !name.contains('.') && !rest.starts_with("://") && !rest.starts_with("::"));
    (is_label && name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '@'))
        .then(|| &cell[..=length])
}

impl CellGrid {
    /// Makes a grid of the lines that have the commonest shape.
    pub(super) fn new(lines: &[String], separator: &str) -> Option<Self> {
        let mut by_shape: BTreeMap<Vec<(&str, bool)>, Vec<Vec<&str>>> = BTreeMap::new();
        for line in lines {
            let Some(cells) = cells(line, separator).filter(|cells| cells.len() > 1) else { continue };
            let ends = [0].into_iter().chain(cells.iter().map(|cell| cell.end));
            let starts = cells.iter().map(|cell| cell.start).chain([line.len()]);
            let is_bracketed =
                |start: usize| separator == " " && line[start..].starts_with('[') && !line[start..].starts_with("[:");
            let shape = ends.zip(starts).map(|(end, start)| (&line[end..start], is_bracketed(start))).collect();
            by_shape.entry(shape).or_default().push(cells.into_iter().map(|cell| &line[cell]).collect());
        }
        let (shape, rows) = by_shape.into_iter().max_by_key(|(_, rows)| rows.len())?;
        let mut grid = Self { columns: Vec::new(), texts: shape.iter().map(|(text, _)| text.to_string()).collect() };
        let cells_of = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>();
        let labels = (0..rows[0].len()).filter(|&at| common_label(&cells_of(at)).is_some()).count();
        (0..rows[0].len()).for_each(|at| grid.add(cells_of(at), labels > 1));
        Some(grid)
    }

    /// Adds a column. What all of its cells start or end with becomes fixed text.
    fn add(&mut self, mut cells: Vec<&str>, has_labels: bool) {
        let at = self.columns.len();
        // A label may also be a cell of its own.
        let before = self.columns.last().filter(|last| last.distinct() == 1).map_or("", |last| &last.values[0]);
        let mut name = before.strip_suffix(':').unwrap_or_default().to_string();

        let mut peel = |cells: &mut Vec<&str>, start: &str, end: &str| {
            let inner = cells.iter().map(|cell| cell.strip_prefix(start)?.strip_suffix(end)).collect::<Option<_>>();
            let Some(inner) = inner else { return false };
            *cells = inner;
            self.texts[at] += start;
            self.texts[at + 1].insert_str(0, end);
            true
        };
        let is_known = |label: &&str| usual_meaning(label).is_some() || cells[0][label.len()..].starts_with('"');
        if let Some(label) = common_label(&cells).filter(|label| has_labels || is_known(label)) {
            name = label[..label.len() - 1].into();
            peel(&mut cells, label, "");
        }
        if has_labels || cells.iter().all(|cell| cell.ends_with("\",") || cell.ends_with("\";")) {
            let _ = peel(&mut cells, "", ",") || peel(&mut cells, "", ";");
        }
        if peel(&mut cells, "[", "]") || peel(&mut cells, "(", ")") {
            let word = cells[0].split_inclusive(' ').next().unwrap_or_default();
            if word.ends_with(' ')
                && word.trim_end().chars().all(|letter| letter.is_ascii_alphabetic() || letter == '-')
                && ValueKind::of(word.trim_end()) == Other
                && peel(&mut cells, word, "")
            {
                name = word.trim_end().into();
            }
        }
        let is_quoted = peel(&mut cells, "\"", "\"") || peel(&mut cells, "'", "'");
        let unquoted =
            |cell: &&str| cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell).into();
        self.columns.push(LogColumn { is_quoted, ..LogColumn::new(&name, cells.iter().map(unquoted).collect()) });
    }
}

fn common_label<'a>(cells: &[&'a str]) -> Option<&'a str> {
    label(cells[0]).filter(|label| cells.iter().all(|cell| cell.starts_with(label)))
}
