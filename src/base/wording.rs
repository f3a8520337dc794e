//! Writes numbers, lists and untrusted text for people to read.

use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::day::Day;

/// Stands for the requests that name no host, in a list of hosts.
pub(crate) const NO_HOST: &str = "(no host)";

/// Writes `1234567` as `1,234,567`.
pub(crate) fn number(value: u64) -> String {
    let digits = value.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Writes a count as `1 page` or `2 pages`.
pub(crate) fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// Returns `part / whole`, or 0 if `whole` is 0.
pub(crate) fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

pub(crate) fn rounded(value: f64, places: i32) -> f64 {
    (value * 10f64.powi(places)).round() / 10f64.powi(places)
}

/// Writes a share, which is never rounded to a false `0%` or `100%`.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    match 100.0 * share(part, whole) {
        value if value == 0.0 || part == whole => format!("{value:.0}%"),
        value if value < 0.1 => "<0.1%".into(),
        value if value < 9.95 => format!("{value:.1}%"),
        value if value >= 99.5 => ">99%".into(),
        value => format!("{value:.0}%"),
    }
}

/// Writes a rate as `1,204`, `3.5` or `<0.1`, and never rounds it to a false `0`.
pub(crate) fn rate(value: f64) -> String {
    match value {
        _ if value < 0.0 => format!("−{}", rate(-value)),
        0.0 => "0".into(),
        ..0.05 => "<0.1".into(),
        ..9.95 => format!("{value:.1}"),
        _ => number(value.round() as u64),
    }
}

/// Writes a change of 0.25 as `+25%`, and one of -0.7 as `−70%`.
pub(crate) fn change(share: f64) -> String {
    match (100.0 * share).round() {
        0.0 => "0%".into(),
        percent @ ..0.0 => format!("−{}%", number(-percent as u64)),
        percent => format!("+{}%", number(percent as u64)),
    }
}

/// Writes bytes in decimal units.
pub(crate) fn size(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.iter().find(|(scale, _)| bytes as f64 >= *scale) {
        Some((scale, unit)) => format!("{:.1} {unit}", bytes as f64 / scale),
        None => format!("{bytes} B"),
    }
}

/// Writes `a, b and c`, or `a, b and 5 more` if there are more items than `most`.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown = Vec::new();
    while shown.len() < most
        && let Some(item) = items.next()
    {
        shown.push(item.to_string());
    }
    // Counting would format each of the remaining items.
    let rest = match items.size_hint() {
        (least, Some(most)) if least == most => least,
        _ => items.count(),
    };
    join_with_rest(shown, rest)
}

fn join_with_rest(mut shown: Vec<String>, rest: usize) -> String {
    shown.extend((rest > 0).then(|| format!("{} more", number(rest as u64))));
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

/// Writes `a (12), b (7) and 5 more`.
pub(crate) fn list_with_counts(counts: &[(String, u64)]) -> String {
    list_with_figures(counts, number)
}

/// Lists the first names, each with its value in brackets as `figure` writes it.
pub(crate) fn list_with_figures(counts: &[(String, u64)], figure: impl Fn(u64) -> String) -> String {
    list(counts.iter().map(|(name, value)| format!("{} ({})", shorten(name, 50), figure(*value))), 3)
}

/// Lists days that are in order, with each run of consecutive days as one range.
pub(crate) fn days_in_words(days: &[Day]) -> String {
    let runs = days.chunk_by(|day, next| day.plus(1) == *next);
    list(runs.map(|days| days[0].until(days[days.len() - 1])), 4)
}

pub(crate) fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Gives a clause its capital, unless it starts with a name such as `robots.txt`, `/teas/` or `bingbot`.
pub(crate) fn as_sentence(clause: &str) -> String {
    let first_word = clause.split(' ').next().unwrap_or_default();
    if first_word.contains(['.', '/']) || first_word.ends_with("bot") { clause.into() } else { capital(clause) }
}

/// Splits prose at backticks, and says of each part whether it is code.
pub(crate) fn code_spans(prose: &str) -> impl Iterator<Item = (bool, &str)> {
    [false, true].into_iter().cycle().zip(prose.split('`'))
}

pub(crate) fn without_code_marks(prose: &str) -> String {
    prose.replace('`', "")
}

/// Returns a file's name without its folders. An address stays whole.
pub(crate) fn file_name(path: &str) -> &str {
    if path.contains("://") { path } else { path.rsplit(['/', '\\']).next().unwrap_or(path) }
}

/// Quotes text as one word of a shell command.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "=._-/@:".contains(letter));
    if is_plain && !text.is_empty() { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Returns text that cannot steer a terminal. Control characters, and those that hide or reorder text, are spelled out.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        let hidden =
            matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        let _ = match letter {
            '\t' => safe.write_char(' '),
            _ if letter.is_control() => write!(safe, "\\x{:02X}", letter as u32),
            _ if hidden => write!(safe, "\\u{{{:X}}}", letter as u32),
            _ => safe.write_char(letter),
        };
    }
    safe
}

/// Returns printable text of at most `columns` columns, ending in `…` if it was cut.
pub(crate) fn shorten(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns && text.chars().count() <= columns {
        return text;
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(1).max(1);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_rounded_to_none_or_all() {
        let shown = [0, 1, 130, 4500, 9999, 10_000].map(|part| percent(part, 10_000));
        assert_eq!(shown, ["0%", "<0.1%", "1.3%", "45%", ">99%", "100%"]);
    }

    #[test]
    fn a_cut_list_says_how_much_is_left_out() {
        assert_eq!(list(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(list(0..2000, 2), "0, 1 and 1,998 more");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("/\x1b[2J\u{9b}\u{202e}é"), "/\\x1B[2J\\x9B\\u{202E}é");
        assert_eq!(shorten("/上位のページ", 6), "/上位…");
    }
}
