//! Mends the keys that Google obeys and stricter crawlers do not.

use crate::finding::{Accepted, Code, is_accepted};
use crate::rules::robots::{Directive, LINE_LIMIT, Line, LineEdit, Robots};
use crate::url;

pub(super) fn mend(robots: &Robots, accepted: &[Accepted], edits: &mut Vec<LineEdit>) -> u64 {
    for line in robots.lines.iter().filter(|line| line.raw.len() < LINE_LIMIT - 8) {
        let code = if line.is_misspelled() { Code::MisspelledDirective } else { Code::MissingColon };
        if let Some(content) = mended(line).filter(|_| !is_accepted(accepted, code, line.pattern().as_deref())) {
            let text = [&line.raw[..line.content.start], content.trim_ascii_end(), &line.raw[line.content.end..]];
            edits.push(LineEdit::replace(line.number, [text.concat()]));
        }
    }
    edits.len() as u64
}

/// Returns a line with its key mended, unless it is sound or its author plainly meant something else.
fn mended(line: &Line) -> Option<Vec<u8>> {
    let proper = line.directive.spelling()?;
    if line.has_exact_key() || line.has_longer_key() {
        return None;
    }
    let key = line.key();
    // `Sitemap https://…` has its first colon in the address.
    let last_word = key.iter().rposition(u8::is_ascii_whitespace).map(|space| line.key.start + space + 1);
    let address = last_word.map(|start| &line.raw[start..line.content.end]);
    let address = address.filter(|text| line.directive == Directive::Sitemap && url::without_scheme(text).is_some());
    // `Disallow /a:b` was not meant as `Disallow: b`, nor `Disallow AI: /` as `Disallow: /`.
    let has_further_word = key.get(proper.len()..).is_some_and(|rest| rest.iter().any(|byte| b" \t.".contains(byte)));
    let is_slip = key.len() <= proper.len() + 3 && !has_further_word && !key.iter().any(|byte| b"/*".contains(byte));
    let value = address.or(is_slip.then(|| line.value()))?;
    Some([proper.as_bytes(), b": ", value].concat())
}
