//! Reads and removes the parameters that are added to a link on its way to a visitor.

use super::{VisitSource, VisitSourceKind};
use crate::url;

/// Values of `utm_medium` that mark a paid click.
const PAID_MEDIA: [&[u8]; 5] = [b"cpc", b"ppc", b"paid", b"paidsearch", b"paid_search"];
/// Parameters that mark one click, and that show nothing about what the site gets from being crawled.
const OTHER_CLICK_IDS: [&[u8]; 5] = [b"ysclid", b"msockid", b"fbclid", b"_ga", b"_gl"];

/// What the parameters of a URL say about the click that led to it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Click {
    Plain,
    /// The click was on a free listing of this shopping service.
    OnListing(&'static VisitSource),
    /// The click was on an ad. The network is `None` if the URL does not name one that is known.
    Paid(Option<&'static VisitSource>),
}

impl Click {
    pub(crate) fn of(path: &[u8]) -> Self {
        let (_, Some(query)) = url::stem_and_query(path) else { return Self::Plain };
        let is_paid_medium = |medium: &[u8]| PAID_MEDIA.iter().any(|paid| paid.eq_ignore_ascii_case(medium));
        let mut has_paid_medium = false;
        let mut click = Self::Plain;
        for parameter in url::parameters(query) {
            match VisitSource::with_click_id(url::parameter_name(parameter)) {
                Some(network) if network.kind == VisitSourceKind::Ads => return Self::Paid(Some(network)),
                Some(service) => click = Self::OnListing(service),
                None => has_paid_medium |= parameter.strip_prefix(b"utm_medium=").is_some_and(is_paid_medium),
            }
        }
        if !has_paid_medium {
            return click;
        }
        Self::Paid(campaign_source(path).and_then(|name| VisitSource::named_in_campaign(VisitSourceKind::Ads, name)))
    }
}

/// Returns the page that a visit was for, as search crawlers know it: without the usual tracking parameters and the
/// site's `own`.
pub(crate) fn without_tracking<'p>(path: &'p [u8], own: &[String], buffer: &'p mut Vec<u8>) -> &'p [u8] {
    without(path, |name| is_tracking(name, own), buffer)
}

/// Returns the URL that an ad or a product feed gives, which is the one that their crawlers check. It keeps `utm_*`.
pub(crate) fn without_click_ids<'p>(path: &'p [u8], buffer: &'p mut Vec<u8>) -> &'p [u8] {
    without(path, is_click_id, buffer)
}

fn without<'p>(path: &'p [u8], comes_off: impl Fn(&[u8]) -> bool, buffer: &'p mut Vec<u8>) -> &'p [u8] {
    let (stem, Some(query)) = url::stem_and_query(path) else { return path };
    buffer.clear();
    buffer.extend_from_slice(stem);
    for parameter in url::parameters(query).filter(|parameter| !comes_off(url::parameter_name(parameter))) {
        buffer.push(if buffer.len() == stem.len() { b'?' } else { b'&' });
        buffer.extend_from_slice(parameter);
    }
    buffer
}

/// Returns whether a parameter of this name comes off the URL of a visit.
#[inline]
pub(crate) fn is_tracking(name: &[u8], own: &[String]) -> bool {
    name.starts_with(b"utm_") || is_click_id(name) || own.iter().any(|own| own.as_bytes() == name)
}

#[inline]
fn is_click_id(name: &[u8]) -> bool {
    OTHER_CLICK_IDS.contains(&name) || VisitSource::with_click_id(name).is_some()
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
    fn a_page_loses_all_tracking_and_the_url_of_an_ad_only_its_click_ids() {
        let path = b"/a?utm_source=x&page=2&ref=1&gclid=y&ysclid=z";
        assert_eq!(without_tracking(path, &["ref".into()], &mut Vec::new()), b"/a?page=2");
        assert_eq!(without_click_ids(path, &mut Vec::new()), b"/a?utm_source=x&page=2&ref=1");
    }

    #[test]
    fn a_click_is_known_by_its_id_or_else_by_its_campaign() {
        let click = |path: &str| match Click::of(path.as_bytes()) {
            Click::Plain => "plain",
            Click::OnListing(source) | Click::Paid(Some(source)) => source.name.as_str(),
            Click::Paid(None) => "paid",
        };
        assert_eq!(click("/a?srsltid=1&gad_source=1"), "Google Ads");
        assert_eq!(click("/a?utm_medium=CPC&utm_source=bing"), "Microsoft Ads");
        assert_eq!(click("/a?srsltid=1&utm_medium=organic"), "Google Shopping");
        assert_eq!([click("/a?utm_medium=cpc"), click("/a?utm_source=google")], ["paid", "plain"]);
    }
}
