//! Finds what a person typed in a URL, however either is encoded and in whatever letter case.

use memchr::memmem::Finder;
use percent_encoding::percent_decode;

use super::{host, is_domain, path_of, split, without_scheme};

/// How much of a path was typed. The better match sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UrlMatch {
    Whole,
    Part,
}

#[derive(Clone)]
pub(crate) struct Needle {
    /// The host in normal form, if a whole URL was typed.
    pub host: Option<String>,
    finder: Finder<'static>,
    /// A reusable buffer for one path.
    folded: Vec<u8>,
}

impl Needle {
    pub(crate) fn new(typed: &str) -> Self {
        let typed = typed.trim().as_bytes();
        let (authority, rest) = split(typed);
        // With no scheme and no path, `shop.js` is a part of a path and no host.
        let has_host = without_scheme(typed).is_some() || (is_domain(authority) && rest.starts_with(b"/"));
        let text = if has_host || typed.starts_with(b"/") { path_of(typed) } else { typed.to_vec() };
        let mut folded = Vec::new();
        fold(&text, &mut folded);
        Self { host: has_host.then(|| host(typed)), finder: Finder::new(&folded).into_owned(), folded }
    }

    pub(crate) fn find_in(&mut self, path: &[u8]) -> Option<UrlMatch> {
        fold(path, &mut self.folded);
        self.finder.find(&self.folded)?;
        Some(if self.folded == self.finder.needle() { UrlMatch::Whole } else { UrlMatch::Part })
    }
}

/// Decodes some text, and puts it in lower case. A `+` is a space, as in a query.
fn fold(text: &[u8], folded: &mut Vec<u8>) {
    let decoded = percent_decode(text).decode_utf8_lossy().to_lowercase();
    folded.clear();
    folded.extend(decoded.bytes().map(|byte| if byte == b'+' { b' ' } else { byte }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_found_as_people_type_or_paste_it() {
        let path = b"/fr/Th%C3%A9s/shop.js?q=earl+grey";
        for typed in ["THÉS", "th%c3%a9s", "earl grey", "shop.js", "shop.example/fr/", " /fr/ ", ""] {
            assert_eq!(Needle::new(typed).find_in(path), Some(UrlMatch::Part), "{typed}");
        }
        let mut pasted = Needle::new("https://Shop.Example/fr/thés/shop.js?q=earl%20grey#top");
        assert_eq!((pasted.find_in(path), pasted.host), (Some(UrlMatch::Whole), Some("shop.example".into())));
        assert_eq!(Needle::new("thes").find_in(path), None);
    }
}
