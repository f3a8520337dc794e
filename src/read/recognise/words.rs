//! Lines up the cells of lines of text as columns, with the fixed text between them.

use foldhash::HashMap;

use super::column::ValueKind::*;
use super::column::{LogColumn, ValueKind};
use super::cutter::{BRACKETS, Cutter, label};
use crate::base::sort::in_key_order;
use crate::read::format::usual_meaning;

/// The text before each cell of a line and after the last, and whether a bracket follows it.
type LineShape<'l> = Vec<(&'l str, bool)>;

pub(super) struct CellGrid {
    pub columns: Vec<LogColumn>,
    /// The fixed text before each column, and after the last.
    pub texts: Vec<String>,
    /// For each row, the index of its line in the sample.
    pub lines: Vec<usize>,
}

impl CellGrid {
    /// Makes a grid of the lines that have the commonest shape.
    pub(super) fn new(lines: &[String], cutter: &Cutter) -> Option<Self> {
        let is_spaced = cutter.is_one_of(&[" "]) || matches!(cutter, Cutter::Marks);
        let mut by_shape: HashMap<LineShape, (Vec<usize>, Vec<Vec<&str>>)> = HashMap::default();
        for (index, line) in lines.iter().enumerate() {
            let Some(cells) = cutter.cells(line).filter(|cells| cells.len() > 1) else { continue };
            let ends = [0].into_iter().chain(cells.iter().map(|cell| cell.end));
            let starts = cells.iter().map(|cell| cell.start).chain([line.len()]);
            let is_bracketed =
                |start: usize| is_spaced && line[start..].starts_with('[') && !line[start..].starts_with("[:");
            let shape = ends.zip(starts).map(|(end, start)| (&line[end..start], is_bracketed(start))).collect();
            let (indices, rows) = by_shape.entry(shape).or_default();
            indices.push(index);
            rows.push(cells.into_iter().map(|cell| &line[cell]).collect::<Vec<_>>());
        }
        let (shape, (lines, rows)) = in_key_order(by_shape).max_by_key(|(_, (lines, _))| lines.len())?;
        let texts = shape.iter().map(|(text, _)| text.to_string()).collect();
        let mut grid = Self { columns: Vec::new(), texts, lines };
        let cells_of = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>();
        let has_label = |&at: &usize| {
            let mut labels = rows.iter().map(|row| label(row[at].trim_start_matches([' ', '['])));
            labels.next().flatten().is_some_and(|first| labels.all(|label| label == Some(first)))
        };
        let labels = (0..rows[0].len()).filter(has_label).count();
        (0..rows[0].len()).for_each(|at| grid.add(cells_of(at), labels > 1, is_spaced));
        Some(grid)
    }

    /// Adds a column. What all of its cells start or end with becomes fixed text.
    fn add<'l>(&mut self, mut cells: Vec<&'l str>, has_labels: bool, is_spaced: bool) {
        let at = self.columns.len();
        // A label may also be a cell of its own.
        let before = self.columns.last().filter(|last| last.distinct() == 1).map_or("", |last| &last.values[0]);
        let before = before.strip_suffix(':').unwrap_or_default();

        let mut peel = |cells: &mut Vec<&str>, start: &str, end: &str| {
            let inner = cells.iter().map(|cell| cell.strip_prefix(start)?.strip_suffix(end)).collect::<Option<_>>();
            let Some(inner) = inner else { return false };
            *cells = inner;
            self.texts[at] += start;
            self.texts[at + 1].insert_str(0, end);
            true
        };
        // Any further spaces may differ from line to line, and the reader trims them.
        peel(&mut cells, " ", "");
        peel(&mut cells, "", " ");
        let sure_label = |cells: &[&'l str]| {
            let is_known = |label: &&str| {
                label.ends_with(' ') || usual_meaning(label).is_some() || cells[0][label.len()..].starts_with('"')
            };
            // Between spaces, `name:` by itself is the label of the next cell, and not of an empty value.
            let stands_alone =
                |label: &str| is_spaced && label.ends_with(':') && cells.iter().all(|cell| *cell == label);
            common_label(cells).filter(|label| (has_labels || is_known(label)) && !stands_alone(label))
        };
        let mut label = sure_label(&cells).filter(|label| peel(&mut cells, label, ""));
        let _ = peel(&mut cells, "", ",") || peel(&mut cells, "", ";");
        if BRACKETS.iter().any(|(opening, closing)| peel(&mut cells, opening, closing)) {
            let is_word = |word: &&str| {
                word.ends_with(' ')
                    && word.trim_end().chars().all(|letter| letter.is_ascii_alphabetic() || letter == '-')
                    && ValueKind::of(word.trim_end()) == Other
            };
            let inner = sure_label(&cells).or_else(|| cells[0].split_inclusive(' ').next().filter(is_word));
            label = inner.filter(|inner| peel(&mut cells, inner, "")).or(label);
        }
        let name = label.map_or(before, |label| label.trim_end_matches([':', '=', ' ']));
        let is_quoted = peel(&mut cells, "\"", "\"") || peel(&mut cells, "'", "'");
        let unquoted = |cell: &&str| {
            let cell = if is_quoted { cell } else { cell.trim_ascii() };
            cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell).into()
        };
        let column = LogColumn::new(name, cells.iter().map(unquoted).collect());
        self.columns.push(LogColumn { is_quoted, ..column });
    }
}

fn common_label<'a>(cells: &[&'a str]) -> Option<&'a str> {
    label(cells[0]).filter(|label| cells.iter().all(|cell| cell.starts_with(label)))
}
