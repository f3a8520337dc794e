//! Recognises a later page of a list, such as `/teas?page=2`.

use super::names::FamilyKind;
use super::{names, parameter_name, parameter_value, parameters};

/// Returns the first page of the list, if this is plain pagination: a page's number, and at most one other parameter.
pub(crate) fn first_page(stem: &[u8], query: Option<&[u8]>) -> Option<Vec<u8>> {
    let Some(query) = query else { return without_numbered_folder(stem) };
    let mut parts = parameters(query);
    match (parts.next()?, parts.next(), parts.next()) {
        (only, None, _) if is_page_number(only) => Some(stem.to_vec()),
        (other, Some(page), None) if is_page_number(page) => Some([stem, b"?", other].concat()),
        (page, Some(other), None) if is_page_number(page) => Some([stem, b"?", other].concat()),
        _ => None,
    }
}

fn is_page_number(parameter: &[u8]) -> bool {
    is_number(parameter_value(parameter))
        && names::of_parameter(parameter_name(parameter)) == Some(FamilyKind::Pagination)
}

/// Turns `/teas/page/2/` or `/teas/page-2` into `/teas/`.
pub(crate) fn without_numbered_folder(stem: &[u8]) -> Option<Vec<u8>> {
    let stem = stem.strip_suffix(b"/").or(stem.strip_suffix(b".html")).unwrap_or(stem);
    let (front, number) = stem.split_at(stem.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    if !is_number(number) {
        return None;
    }
    let front = front.strip_suffix(b"/").or(front.strip_suffix(b"-")).unwrap_or(front);
    let (list, word) = front.split_at(front.iter().rposition(|&byte| byte == b'/')? + 1);
    (names::of_folder(word) == Some(FamilyKind::Pagination)).then(|| list.to_vec())
}

fn is_number(text: &[u8]) -> bool {
    (1..=6).contains(&text.len()) && text.iter().all(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::url::{stem_and_query, text};

    #[test]
    fn plain_pagination_has_a_first_page() {
        for (path, first) in [
            ("/teas?page=2", Some("/teas")),
            ("/topic.php?t=7&start=30", Some("/topic.php?t=7")),
            ("/teas?Seite=2&origin=japan", Some("/teas?origin=japan")),
            ("/page/12/", Some("/")),
            ("/teas/page-3.html", Some("/teas/")),
            ("/teas?origin=japan&order=name&page=2", None),
            ("/index.php?page=about", None),
            ("/p/12", None),
            ("/homepage/2", None),
        ] {
            let (stem, query) = stem_and_query(path.as_bytes());
            assert_eq!(first_page(stem, query).as_deref().map(text).as_deref(), first, "{path}");
        }
    }
}
