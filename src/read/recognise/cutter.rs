//! The ways in which a line of text can be cut into cells.

use std::collections::BTreeMap;
use std::ops::Range;

use super::column::ValueKind;
use super::column::ValueKind::*;
use crate::read::format::{LONGEST_AGENT, is_cut_in_comment};

/// What usually stands between cells, other than a space. Of two that do equally well, the later is the more telling.
const SEPARATORS: [&str; 6] = [";", ",", ", ", "|", " | ", "\t"];
/// How many other separators are tried on one sample.
const UNUSUAL_LIMIT: usize = 3;
/// A line with more cells is no log line.
const CELL_LIMIT: usize = 150;
/// The pairs of marks that may enclose a value.
pub(super) const BRACKETS: [(&str, &str); 3] = [("[", "]"), ("(", ")"), ("<", ">")];

pub(super) enum Cutter {
    /// Cells have this text between them. A space also stands for a tab among spaces.
    Separator(String),
    /// Quotes and brackets end a cell whatever follows them, and each gap may have another separator.
    Marks,
}

impl Cutter {
    /// Returns the cutter of nearly all logs.
    pub(super) fn spaces() -> Self {
        Self::Separator(" ".into())
    }

    /// Returns the separators other than a space that are worth trying on some lines.
    pub(super) fn other_separators(lines: &[String]) -> impl Iterator<Item = Self> {
        let is_used =
            |separator: &&str| lines.iter().filter(|line| line.contains(separator)).count() * 3 >= lines.len();
        let usual = SEPARATORS.into_iter().filter(is_used).map(String::from);
        unusual_separators(lines).into_iter().chain(usual).map(Self::Separator)
    }

    pub(super) fn is_one_of(&self, separators: &[&str]) -> bool {
        matches!(self, Self::Separator(separator) if separators.contains(&separator.as_str()))
    }

    /// Returns the place of each cell with its padding, quotes, brackets and label, or `None` if a quote never closes.
    pub(super) fn cells(&self, line: &str) -> Option<Vec<Range<usize>>> {
        match self {
            Self::Separator(separator) => separated(line, separator),
            Self::Marks => marked(line),
        }
    }
}

/// Returns the punctuation that most lines have three times or more: a sign such as `~`, or a word such as ` :: `.
fn unusual_separators(lines: &[String]) -> Vec<String> {
    let mut lines_with = BTreeMap::<String, usize>::new();
    for line in lines {
        let is_sign = |letter: char| !letter.is_alphanumeric() && !" \t|,;/.:-_\"'[](){}<>=?&%+$\\".contains(letter);
        let is_word =
            |word: &&str| (1..=3).contains(&word.len()) && word.bytes().all(|byte| b":-=>/+_".contains(&byte));
        let signs = line.matches(is_sign).map(String::from);
        let words = line.split(' ').filter(is_word).map(|word| format!(" {word} "));
        let mut times = BTreeMap::<String, usize>::new();
        signs.chain(words).for_each(|separator| *times.entry(separator).or_default() += 1);
        for (separator, _) in times.into_iter().filter(|(_, times)| *times >= 3) {
            *lines_with.entry(separator).or_default() += 1;
        }
    }
    let common = lines_with.into_iter().filter(|(_, count)| count * 3 >= lines.len() * 2);
    common.map(|(separator, _)| separator).take(UNUSUAL_LIMIT).collect()
}

fn is_escaped(line: &str, at: usize) -> bool {
    line[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// Cuts a line at a separator, except inside quotes and inside a value that is known to hold it.
pub(super) fn separated(line: &str, separator: &str) -> Option<Vec<Range<usize>>> {
    let is_spaced = separator == " ";
    let after_padding = |at: usize| if is_spaced { at } else { line.len() - line[at..].trim_start_matches(' ').len() };
    let ends_at = |at: usize| {
        at == line.len() || line[at..].starts_with(separator) || (is_spaced && line[at..].starts_with('\t'))
    };
    let bare_end = |from: usize| {
        let found = if is_spaced { line[from..].find([' ', '\t']) } else { line[from..].find(separator) };
        found.map_or(line.len(), |at| from + at)
    };
    let closing = |from: usize, mark: char| {
        let mut marks = line[from..].match_indices(mark).map(|(at, _)| from + at + 1);
        let before_comma = |end: usize| line[end..].starts_with([',', ';']) && ends_at(end + 1);
        let is_last = |end: usize| ends_at(end) || ends_at(after_padding(end)) || before_comma(end);
        marks.find(|&end| is_last(end) && !is_escaped(line, end - 1)).map(bare_end)
    };
    let mut cells = Vec::new();
    let mut start = 0;
    while start <= line.len() && cells.len() < CELL_LIMIT {
        let word_end = bare_end(start);
        let word = after_padding(start).min(word_end);
        let value = word + label(&line[word..word_end]).map_or(0, str::len);
        let mut end = match line.as_bytes().get(value) {
            Some(b'"') => closing(value + 1, '"')?,
            Some(b'\'') if is_spaced => closing(value + 1, '\'').unwrap_or(word_end),
            Some(b'[') if is_spaced && !line[value..word_end].contains("]:") => closing(value, ']').unwrap_or(word_end),
            Some(b'(') if is_spaced => closing(value, ')').unwrap_or(word_end),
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
            _ => word_end,
        };
        while line[end..].starts_with(separator) && !line[value..].starts_with('"') && end - value < LONGEST_AGENT {
            let next = bare_end(end + separator.len());
            let piece = &line[end + separator.len()..next];
            let so_far = &line[value..end];
            let is_one_value = match separator {
                " " => goes_on(so_far, piece),
                "\t" => false,
                _ if so_far.starts_with("Mozilla/") && follows_comment(separator, piece) => true,
                _ => so_far.contains(" (") && is_cut_in_comment(so_far.as_bytes(), &line.as_bytes()[end..]),
            };
            if !is_one_value {
                break;
            }
            end = next;
        }
        cells.push(start..end);
        start = end + separator.len();
    }
    (start > line.len()).then_some(cells)
}

/// Returns whether a piece is the rest of a header such as `Mozilla/5.0 (…); compatible; GPTBot/1.2; +https://…`.
fn follows_comment(separator: &str, piece: &str) -> bool {
    let word = piece.trim_start();
    let is_part = word.starts_with("compatible") || word.starts_with("+http") || is_in_header(word);
    separator == ";" && piece.starts_with(' ') && is_part
}

/// Cuts a line in which quotes and brackets may touch their neighbours, and in which separators may be mixed.
fn marked(line: &str) -> Option<Vec<Range<usize>>> {
    const GAPS: [char; 5] = [' ', '\t', '|', ',', ';'];
    let is_bracket = |letter: char| "[]()<>{}".contains(letter);
    let bare_end = |from: usize| {
        let rest = &line[from..];
        let word = &rest[..rest.find([' ', '\t', '|', '"']).unwrap_or(rest.len())];
        let plain = &word[..word.find(|letter| GAPS.contains(&letter) || is_bracket(letter)).unwrap_or(word.len())];
        // A URL may hold commas and brackets.
        from + if plain.contains('/') { word.trim_end_matches(GAPS).len() } else { plain.len() }
    };
    // Brackets around quotes group several cells, and so belong to the gaps.
    let bracketed = |from: usize| {
        let (_, closing) = BRACKETS.iter().find(|(opening, _)| line[from..].starts_with(opening))?;
        let length = line[from..].find(closing).filter(|&length| !line[from..from + length].contains('"'))?;
        Some(from + length + 1)
    };
    let mut cells = Vec::new();
    let mut start = 0;
    // Each step takes a cell, or one byte of a gap.
    for _ in 0..3 * CELL_LIMIT {
        if start >= line.len() || cells.len() == CELL_LIMIT {
            break;
        }
        let value = start + label(&line[start..bare_end(start)]).map_or(0, str::len);
        let mut end = if line[value..].starts_with('"') {
            let mut quotes = line[value + 1..].match_indices('"').map(|(at, _)| value + 1 + at);
            quotes.find(|&at| !is_escaped(line, at))? + 1
        } else {
            bracketed(value).unwrap_or_else(|| bare_end(value))
        };
        while line[value..end].starts_with("Mozilla/")
            && line[end..].starts_with([' ', ',', ';'])
            && end - value < LONGEST_AGENT
        {
            let word = line[end + 1..].split([' ', '\t', '|', '"']).next().unwrap_or_default();
            if !goes_on(&line[value..end], word) {
                break;
            }
            end += 1 + word.len();
        }
        if end > start {
            cells.push(start..end);
        }
        start = end.max(start + 1);
    }
    (start >= line.len()).then_some(cells)
}

/// Returns whether a word belongs to the unquoted value before it: a list, or a browser's header.
fn goes_on(value: &str, word: &str) -> bool {
    if value.starts_with("Mozilla/") {
        let is_in_comment = value.rfind('(') > value.rfind(')');
        return is_in_comment || is_in_header(word);
    }
    let is_item = |item: &str| matches!(ValueKind::of(item.trim_end_matches(',')), Address | Decimal | Status | Whole);
    value.ends_with(',') && value.rsplit(' ').next().is_some_and(is_item) && is_item(word)
}

/// Returns whether a word that follows the start of a browser's header is a part of that header.
pub(super) fn is_in_header(word: &str) -> bool {
    matches!(ValueKind::of(word), Agent | Product) || word.starts_with('(') || word == "Mobile"
}

/// Returns the `name=`, `name:` or `two words: ` that a cell starts with.
pub(super) fn label(cell: &str) -> Option<&str> {
    if !cell.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '@') {
        return None;
    }
    let length = cell.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.@ ".contains(letter))?;
    let (name, rest) = cell.split_at(length);
    if rest.starts_with(": ") || (rest.starts_with("= ") && name.ends_with(' ')) {
        return Some(&cell[..length + 2]);
    }
    let is_label = rest.starts_with('=')
        || (rest.starts_with(':') && !name.contains('.') && !rest.starts_with("://") && !rest.starts_with("::"));
    (is_label && !name.contains(' ')).then(|| &cell[..=length])
}
