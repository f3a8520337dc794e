//! Removes the parameters that are added to a link on its way to a visitor. Crawlers know the page without them.

use crate::url;

/// Parameters that mark a paid click.
const PAID: [&[u8]; 8] =
    [b"gclid", b"gclsrc", b"gad_source", b"gad_campaignid", b"gbraid", b"wbraid", b"msclkid", b"yclid"];
/// Values of `utm_medium` that mark a paid click.
const PAID_MEDIA: [&[u8]; 5] = [b"cpc", b"ppc", b"paid", b"paidsearch", b"paid_search"];
/// Parameters that mark any other click, beside `utm_*`.
const CLICK_IDS: [&[u8]; 6] = [b"srsltid", b"ysclid", b"msockid", b"fbclid", b"_ga", b"_gl"];

/// Returns the URL that a visit was for, without the usual tracking parameters and the site's `own`. A paid click gives
/// `None`.
pub(crate) fn without_tracking<'p>(path: &'p [u8], own: &[String], buffer: &'p mut Vec<u8>) -> Option<&'p [u8]> {
    let (stem, Some(query)) = url::stem_and_query(path) else { return Some(path) };
    buffer.clear();
    buffer.extend_from_slice(stem);
    for parameter in url::parameters(query) {
        if is_paid(parameter) {
            return None;
        }
        if !is_tracking(url::parameter_name(parameter), own) {
            buffer.push(if buffer.len() == stem.len() { b'?' } else { b'&' });
            buffer.extend_from_slice(parameter);
        }
    }
    Some(buffer)
}

/// Returns whether a parameter of this name comes off the URL of a visit, or makes it a paid click.
#[inline]
pub(crate) fn is_tracking(name: &[u8], own: &[String]) -> bool {
    name.starts_with(b"utm_")
        || CLICK_IDS.contains(&name)
        || PAID.contains(&name)
        || own.iter().any(|own| own.as_bytes() == name)
}

fn is_paid(parameter: &[u8]) -> bool {
    match parameter.strip_prefix(b"utm_medium=") {
        Some(medium) => PAID_MEDIA.iter().any(|paid| paid.eq_ignore_ascii_case(medium)),
        None => PAID.contains(&url::parameter_name(parameter)),
    }
}

/// Returns the value of `utm_source`.
pub(crate) fn campaign_source(path: &[u8]) -> Option<&[u8]> {
    let (_, query) = url::stem_and_query(path);
    url::parameters(query?).find_map(|parameter| parameter.strip_prefix(b"utm_source="))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tracking_comes_off_and_paid_clicks_are_no_visits() {
        let page = |path: &str| without_tracking(path.as_bytes(), &["ref".into()], &mut Vec::new()).map(url::text);
        assert_eq!(page("/a?utm_source=x&page=2&srsltid=y").as_deref(), Some("/a?page=2"));
        assert_eq!(page("/a?ysclid=y&ref=1&utm_medium=email").as_deref(), Some("/a"));
        assert_eq!([page("/a?page=2&gad_source=1"), page("/a?utm_medium=CPC")], [None, None]);
    }
}
