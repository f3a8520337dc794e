//! Finds lines that look right and do nothing: because a line break is missing, or because a space is none.

use crate::finding::Fact;
use crate::rules::robots::{Directive, LINE_LIMIT, Line};

pub(super) fn fault(line: &Line) -> Option<Fact> {
    if line.directive == Directive::Nothing || line.raw.len() > LINE_LIMIT {
        return None;
    }
    // A file that was saved in a Western code page has the byte A0 for a no-break space.
    let content = line.raw[line.content.clone()].utf8_chunks();
    let as_latin_1 = |byte: &u8| if *byte == 0xa0 { '\u{a0}' } else { char::REPLACEMENT_CHARACTER };
    let text: String =
        content.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(as_latin_1))).collect();
    run_together(line, &text).or_else(|| invisible_character(&text))
}

/// Splits a line at each further directive. Several patterns in one rule are left to the check of patterns.
fn run_together(line: &Line, text: &str) -> Option<Fact> {
    const KEYS: [&str; 5] = ["user-agent", "disallow", "allow", "sitemap", "crawl-delay"];
    let lower = text.to_ascii_lowercase();
    let start_of_key = |(colon, _): (usize, &str)| {
        let mut before = KEYS.iter().filter_map(|key| lower[..colon].trim_ascii_end().strip_suffix(key));
        // A script that writes the file can leave a literal `\n` between two directives.
        before.find(|before| before.ends_with([' ', '\t', '*', ',', ';']) || before.ends_with("\\n")).map(str::len)
    };
    let keys = lower.match_indices(':').filter_map(start_of_key);
    let starts: Vec<usize> = [0].into_iter().chain(keys).chain([text.len()]).collect();
    let part = |ends: &[usize]| {
        text[ends[0]..ends[1]].trim_end_matches("\\n").trim_end_matches([' ', '\t', ',', ';']).to_string()
    };
    let is_directive = line.directive.spelling().is_some() || line.has_key("Crawl-delay");
    (starts.len() > 2 && is_directive && !line.is_rule())
        .then(|| Fact::LinesRunTogether(starts.windows(2).map(part).collect()))
}

/// Finds an invisible character beside the key or the value. Within a path, one may be a part of the URL.
fn invisible_character(text: &str) -> Option<Fact> {
    let is_invisible = |letter: char| {
        !letter.is_ascii()
            && (letter.is_whitespace()
                || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'))
    };
    let is_space = |letter: char| is_invisible(letter) || letter.is_ascii_whitespace();
    let (key, value) = text.split_once(':')?;
    let inner = value.trim_matches(is_space);
    let (before, after) = value.split_once(inner)?;
    let character = [key, before, after].concat().chars().find(|&letter| is_invisible(letter))?;
    let mended = format!("{}: {inner}", key.replace(is_invisible, "").trim());
    Some(Fact::InvisibleCharacter { character, mended: mended.trim_end().into() })
}
