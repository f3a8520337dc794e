//! A table as it is shown, before it becomes text, Markdown or HTML.

use askama::Template;
use unicode_width::UnicodeWidthStr;

use crate::base::day::Day;
use crate::base::wording::{self, shorten};

/// A table, which displays as HTML.
#[derive(Default, Template)]
#[template(path = "grid.html")]
pub(super) struct Grid {
    pub names: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// A phrase that says how many rows are left out, and which file has them.
    pub omitted: Option<String>,
}

/// One cell of a grid.
#[derive(Clone, Default)]
pub(super) struct Value {
    pub text: String,
    /// The number that the cell sorts by.
    pub number: Option<f64>,
    /// Whether the text is a rule or a URL.
    pub is_code: bool,
    /// The id of the line that the cell links to.
    pub anchor: Option<String>,
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self { is_code: true, ..Self::text(text) }
    }

    pub fn number(value: u64) -> Self {
        Self { number: Some(value as f64), ..Self::text(wording::number(value)) }
    }

    pub fn line(line: u32) -> Self {
        Self { number: Some(line.into()), ..Self::text(line.to_string()) }
    }

    pub fn size(bytes: u64) -> Self {
        Self { number: Some(bytes as f64), ..Self::text(wording::size(bytes)) }
    }

    pub fn rate(value: f64) -> Self {
        Self { number: Some(value), ..Self::text(wording::rate(value)) }
    }

    pub fn day(day: Day) -> Self {
        Self { number: Some(day.number().into()), ..Self::text(day.without_year()) }
    }

    pub fn share(part: u64, whole: u64) -> Self {
        Self { number: Some(wording::share(part, whole)), ..Self::text(wording::percent(part, whole)) }
    }
}

/// What a column can show: a count, some text or a [`Value`], each of which may be missing.
pub(super) trait IntoValue {
    fn into_value(self) -> Option<Value>;
}

impl IntoValue for Value {
    fn into_value(self) -> Option<Value> {
        Some(self)
    }
}

impl IntoValue for u64 {
    fn into_value(self) -> Option<Value> {
        Some(Value::number(self))
    }
}

impl IntoValue for String {
    fn into_value(self) -> Option<Value> {
        Some(Value::text(self))
    }
}

impl<T: AsRef<str> + ?Sized> IntoValue for &T {
    fn into_value(self) -> Option<Value> {
        Some(Value::text(self.as_ref()))
    }
}

impl<V: IntoValue> IntoValue for Option<V> {
    fn into_value(self) -> Option<Value> {
        self?.into_value()
    }
}

pub(super) struct GridBuilder<T> {
    items: Vec<T>,
    grid: Grid,
}

impl<T> GridBuilder<T> {
    /// Adds a column, unless no item has a value for it.
    pub fn column<V: IntoValue>(mut self, name: &str, value: impl Fn(&T) -> V) -> Self {
        self.grid.add_column(name, &|row| value(&self.items[row]).into_value());
        self
    }

    pub fn finish(self) -> Grid {
        self.grid
    }
}

impl Grid {
    /// Starts a grid with a row for each of the first `most` items. `rest_is_in` names the file that has the others.
    pub fn first<T>(items: impl IntoIterator<Item = T>, most: usize, rest_is_in: &str) -> GridBuilder<T> {
        let mut all = items.into_iter();
        let items: Vec<T> = all.by_ref().take(most).collect();
        GridBuilder { grid: Self::without_columns(items.len(), all.count() as u64, rest_is_in), items }
    }

    pub fn all<T>(items: impl IntoIterator<Item = T>) -> GridBuilder<T> {
        Self::first(items, usize::MAX, "")
    }

    fn without_columns(rows: usize, rest: u64, rest_is_in: &str) -> Self {
        let omitted = (rest > 0).then(|| format!("and {} more in {rest_is_in}", wording::number(rest)));
        Self { names: Vec::new(), rows: vec![Vec::new(); rows], omitted }
    }

    /// Does the work of [`GridBuilder::column`]. It is not generic, so that hundreds of columns share its code.
    fn add_column(&mut self, name: &str, value_in_row: &dyn Fn(usize) -> Option<Value>) {
        let values: Vec<Option<Value>> = (0..self.rows.len()).map(value_in_row).collect();
        if values.iter().any(Option::is_some) {
            self.names.push(name.into());
            self.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value.unwrap_or_default()));
        }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].number.is_some())
    }

    /// Returns the headings and the rows as aligned lines of at most `width` columns. If they are too wide, the long
    /// headings take two lines, and then the widest text is cut.
    pub fn lines(&self, width: usize) -> Vec<String> {
        let width_of = |text: &str| shorten(text, width).width();
        let of_column = |column: usize| self.rows.iter().map(|row| width_of(&row[column].text)).max().unwrap_or(0);
        let of_cells: Vec<usize> = (0..self.names.len()).map(of_column).collect();
        let columns = || self.names.iter().zip(of_cells.iter().copied());
        let is_too_wide = columns().map(|(name, cells)| cells.max(width_of(name)) + 2).sum::<usize>() > width + 2;
        let heading = |name, cells| if is_too_wide && width_of(name) > cells { halves(name) } else { ("", name) };
        let headings: Vec<(&str, &str)> = columns().map(|(name, cells)| heading(name, cells)).collect();
        let widest =
            |(&(upper, lower), &cells): (&(&str, &str), &usize)| width_of(upper).max(width_of(lower)).max(cells);
        let mut widths: Vec<usize> = headings.iter().zip(&of_cells).map(widest).collect();
        while widths.iter().map(|width| width + 2).sum::<usize>() > width + 2 {
            *widths.iter_mut().max().expect("a column is too wide") -= 1;
        }
        let line = |texts: Vec<&str>| {
            let padded = texts.iter().zip(&widths).enumerate().map(|(column, (text, &width))| {
                let text = shorten(text, width);
                let padding = " ".repeat(width.saturating_sub(text.width()));
                if self.is_numeric(column) { padding + &text } else { text + &padding }
            });
            padded.collect::<Vec<_>>().join("  ").trim_end().to_string()
        };
        let rows = self.rows.iter().map(|row| line(row.iter().map(|value| value.text.as_str()).collect()));
        let (upper, lower) = headings.into_iter().unzip();
        Some(line(upper)).filter(|upper| !upper.is_empty()).into_iter().chain([line(lower)]).chain(rows).collect()
    }
}

/// Splits a heading at the space that makes it narrowest. A single word stays in the lower half.
fn halves(heading: &str) -> (&str, &str) {
    let splits = heading.match_indices(' ').map(|(at, _)| (&heading[..at], &heading[at + 1..]));
    splits.min_by_key(|(upper, lower)| upper.width().max(lower.width())).unwrap_or(("", heading))
}
