//! Tells what a part of a URL looks like: a word, a number, a date or a token.

use std::ops::Range;

use crate::url;

/// No rule is written with a longer name or value.
const LITERAL_LIMIT: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Class {
    /// Something that a person wrote, in any script.
    Words,
    Number,
    /// `2031`
    Year,
    /// `2031-05`, `2031-05-12`, `12.05.2031` or `20310512`.
    Date,
    /// A long run of letters and digits that a machine made.
    Token,
    /// Anything else, such as `b12,p3`.
    Code,
}

impl Class {
    /// Returns the class of a text. An extension, such as `.html`, does not count.
    pub(crate) fn of(text: &[u8]) -> Self {
        let name = without_extension(text);
        if is_date(name) {
            Self::Date
        } else if is_year(name) {
            Self::Year
        } else if !name.is_empty() && name.iter().all(u8::is_ascii_digit) {
            Self::Number
        } else if is_token(name) {
            Self::Token
        } else if has_word(name) {
            Self::Words
        } else {
            Self::Code
        }
    }

    /// Returns whether such a text can be the name of a folder or a setting, and is not one value among endless ones.
    pub(super) fn is_name(self) -> bool {
        matches!(self, Self::Words | Self::Code)
    }
}

pub(super) fn without_extension(name: &[u8]) -> &[u8] {
    let is_extension = |end: &[u8]| (2..=5).contains(&end.len()) && end.iter().all(u8::is_ascii_alphabetic);
    let start = name.len().saturating_sub(6);
    match name[start..].iter().rposition(|&byte| byte == b'.').map(|dot| start + dot) {
        Some(dot @ 1..) if is_extension(&name[dot + 1..]) => &name[..dot],
        _ => name,
    }
}

/// Returns the number that a text of at most nine digits stands for.
pub(super) fn number(text: &[u8]) -> Option<u32> {
    let is_number = (1..=9).contains(&text.len()) && text.iter().all(u8::is_ascii_digit);
    is_number.then(|| text.iter().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0')))
}

pub(super) fn is_year(text: &[u8]) -> bool {
    text.len() == 4 && matches!(number(text), Some(1900..2200))
}

fn is_month(text: &[u8]) -> bool {
    text.len() <= 2 && matches!(number(text), Some(1..=12))
}

fn is_date(text: &[u8]) -> bool {
    let is_day = |part: &[u8]| part.len() <= 2 && matches!(number(part), Some(1..=31));
    if !(6..=10).contains(&text.len()) || !text[0].is_ascii_digit() {
        return false;
    }
    match text.split(|byte| b"-._".contains(byte)).collect::<Vec<_>>()[..] {
        [all] => all.len() == 8 && is_year(&all[..4]) && is_month(&all[4..6]) && is_day(&all[6..]),
        [year, month] => is_year(year) && is_month(month),
        [first, middle, last] => is_day(middle) && (is_year(first) && is_day(last) || is_day(first) && is_year(last)),
        _ => false,
    }
}

fn is_token(text: &[u8]) -> bool {
    let is_uuid = text.len() == 36 && text.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-');
    let changes = || text.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    is_uuid || (text.len() >= 12 && text.iter().all(u8::is_ascii_alphanumeric) && changes() >= 3)
}

/// Returns whether a text has three letters in a row, or any letter beyond ASCII.
fn has_word(text: &[u8]) -> bool {
    text.windows(3).any(|three| three.iter().all(u8::is_ascii_alphabetic) || matches!(three, [b'%', b'C'..=b'E', _]))
}

/// Returns whether a name has three words or more, going by its hyphens, as an article's does and few folders' do.
pub(super) fn is_title(name: &[u8]) -> bool {
    name.iter().filter(|&&byte| byte == b'-').count() >= 2
}

/// Returns whether a text can stand in a rule and mean itself.
pub(super) fn is_literal(text: &[u8]) -> bool {
    (1..=LITERAL_LIMIT).contains(&text.len()) && !text.iter().any(|byte| b"*$#".contains(byte))
}

#[inline]
pub(super) fn contains(text: &[u8], part: &[u8]) -> bool {
    memchr::memchr_iter(part[0], text).any(|at| text[at..].starts_with(part))
}

/// Returns the place of each word of a segment that has a `-`, `_` or `.` on both sides, with those two bytes.
pub(super) fn inner_words(segment: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let gaps = || memchr::memchr3_iter(b'-', b'_', b'.', segment);
    let is_word = |word: &Range<usize>| {
        let letters = &segment[word.start + 1..word.end - 1];
        is_literal(letters) && letters.iter().all(u8::is_ascii_alphabetic)
    };
    gaps().zip(gaps().skip(1)).map(|(start, end)| start..end + 1).filter(is_word)
}

/// Returns whether a segment names a program on the server, such as `item.php`.
pub(super) fn is_script(segment: &[u8]) -> bool {
    [".php", ".asp", ".aspx", ".jsp", ".cgi", ".cfm"].iter().any(|extension| segment.ends_with(extension.as_bytes()))
}

/// Returns the start of a path that goes on after the name of a script, such as the `/index.php/` of `/index.php/a/b`.
pub(crate) fn script_folder(path: &[u8]) -> Option<&[u8]> {
    let (stem, _) = url::stem_and_query(path);
    memchr::memchr_iter(b'/', stem).find(|&slash| is_script(&stem[..slash])).map(|slash| &stem[..=slash])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_has_its_class() {
        for (class, texts) in [
            (Class::Words, &["green-tea-104", "th%C3%A9s", "%D8%B4%D8%A7", "iphone15promax", "index.php"][..]),
            (Class::Number, &["7", "104.html", "20319999"]),
            (Class::Year, &["2031"]),
            (Class::Date, &["2031-05", "2031-05-12", "12.05.2031", "20310512"]),
            (Class::Token, &["9f86d081884c7d659a2f", "123e4567-e89b-12d3-a456-426614174000"]),
            (Class::Code, &["b12,p3", "c", "", "12-345"]),
        ] {
            texts.iter().for_each(|text| assert_eq!(Class::of(text.as_bytes()), class, "{text}"));
        }
    }
}
