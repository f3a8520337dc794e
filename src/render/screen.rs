//! One screen of a terminal.

use anstyle::Style;

use super::Paint;
use super::grid::Grid;
use crate::base::wording::shorten;

pub(super) const WIDTH: usize = 120;
pub(super) const HEIGHT: usize = 70;
pub(super) const PLAIN: Style = Style::new();

/// Lines that each fit the width.
pub(super) struct Screen {
    pub paint: Paint,
    pub lines: Vec<String>,
}

impl Screen {
    pub(super) fn new(paint: Paint) -> Self {
        Self { paint, lines: Vec::new() }
    }

    pub(super) fn gap(&mut self) {
        if self.lines.last().is_none_or(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }

    /// Wraps text onto at most `most` lines. Later lines are indented further than the first.
    pub(super) fn say(&mut self, style: Style, indent: usize, most: usize, text: &str) {
        let text = shorten(text, most * WIDTH);
        let first = " ".repeat(indent);
        let later = " ".repeat(indent + 2);
        let options = textwrap::Options::new(WIDTH)
            .initial_indent(&first)
            .subsequent_indent(&later)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let mut wrapped: Vec<String> = textwrap::wrap(&text, options).into_iter().map(String::from).collect();
        if wrapped.len() > most {
            wrapped[most - 1] = shorten(&format!("{} …", wrapped[most - 1]), WIDTH);
            wrapped.truncate(most);
        }
        self.lines.extend(wrapped.iter().map(|line| self.paint.with(style, &shorten(line, WIDTH))));
    }

    pub(super) fn table(&mut self, grid: &Grid) {
        if !grid.rows.is_empty() {
            self.gap();
            let mut lines = grid.lines(WIDTH);
            lines[0] = self.paint.with(Paint::BOLD, &lines[0]);
            self.lines.extend(
                lines
                    .into_iter()
                    .chain(grid.omitted.iter().map(|rest| self.paint.with(Paint::DIM, &format!("… {rest}")))),
            );
        }
    }
}
