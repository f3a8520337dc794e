//! Reads what a crawl or Search Console says about whether a page can be in the index.

use serde::{Deserialize, Serialize};

use super::normal;
use crate::url;

/// Whether a page can be in the index. Where files disagree the greatest counts, as it calls for the most care.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Indexing {
    #[default]
    Unknown,
    /// The URL redirects, fails or is blocked.
    Excluded,
    /// The page is not indexable, and the file does not say why. It may carry a `noindex`.
    Unexplained,
    /// The page names another as its canonical, or Google takes it for another's duplicate.
    Duplicate,
    Indexable,
    Noindex,
}

/// Parts of the words for each reason, in [`normal`] form and in the languages that tools export in. `noindex` is never
/// translated.
const FOR_DUPLICATES: &str = "canoni canóni canôni kanoni канонич 正規 规范 표준 duplic duplik";
const FOR_REDIRECTS: &str = "redir weiterleit weitergeleit umleit umgeleit reindirizz omleid przekier yönlendir переадрес \
    リダイレクト 重定向";
const FOR_OTHER_EXCLUSIONS: &str = "robotstxt disallow soft404 4xx 5xx 401 403 clienterror servererror noresponse";
/// How a cell starts that says no, and one that says yes.
const NO: [&str; 5] = ["no", "nicht", "não", "niet", "false"];
const YES: [&str; 4] = ["index", "indicizz", "yes", "true"];

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

impl Indexing {
    /// Returns what a reason such as `Canonicalised` or `Page with redirect` says, with the status that it implies.
    pub(crate) fn of_reason(reason: &str) -> (Self, Option<u16>) {
        let words = normal(reason);
        let has_any = |parts: &str| parts.split_whitespace().any(|part| words.contains(part));
        match () {
            // The Spanish for "not indexable" has the same letters, but for its space.
            _ if reason.to_lowercase().contains("noindex") => (Self::Noindex, None),
            _ if has_any(FOR_DUPLICATES) && !has_any("self") => (Self::Duplicate, None),
            _ if has_any(FOR_REDIRECTS) => (Self::Excluded, Some(301)),
            _ if has_any(FOR_OTHER_EXCLUSIONS) && !words.starts_with("indexed") => (Self::Excluded, None),
            _ if has_any("404") => (Self::Excluded, Some(404)),
            _ => (Self::Unknown, None),
        }
    }

    pub(crate) fn in_words(self) -> Option<&'static str> {
        Some(match self {
            Self::Unknown => return None,
            Self::Excluded => "excluded",
            Self::Unexplained => "not indexable",
            Self::Duplicate => "duplicate",
            Self::Indexable => "indexable",
            Self::Noindex => "noindex",
        })
    }

    /// Returns whether the page can earn no visit from search under this URL.
    pub(crate) fn is_out_of_the_index(self) -> bool {
        !matches!(self, Self::Unknown | Self::Indexable)
    }
}

/// The cells of one row of a crawl. A cell that the crawl lacks is empty.
pub(super) struct CrawlRow<'r> {
    pub host: &'r [u8],
    pub path: &'r [u8],
    pub status: Option<u16>,
    pub indexability: &'r [u8],
    pub reason: &'r [u8],
    /// The robots meta tag, and the X-Robots-Tag header.
    pub directives: [&'r [u8]; 2],
    pub canonical: &'r [u8],
}

impl CrawlRow<'_> {
    pub(super) fn indexing(&self) -> Indexing {
        let indexability = url::text(self.indexability);
        let by_reason = Indexing::of_reason(&url::text(self.reason)).0.max(Indexing::of_reason(&indexability).0);
        let indexability = normal(&indexability);
        let works = self.status.is_none_or(|status| (200..300).contains(&status));
        let canonical = Some(self.canonical).filter(|canonical| canonical.contains(&b'/')).map(url::path_of);
        let names_another = canonical.as_ref().is_some_and(|canonical| {
            canonical != self.path || !["", &url::host(self.host)].contains(&url::host(self.canonical).as_str())
        });
        match by_reason {
            _ if !works => Indexing::Excluded,
            _ if self.directives.into_iter().any(forbids_indexing) => Indexing::Noindex,
            Indexing::Noindex | Indexing::Excluded => by_reason,
            _ if canonical.is_some_and(|canonical| names_another && self.is_doubtful(&canonical)) => Indexing::Unknown,
            Indexing::Duplicate => by_reason,
            _ if starts_with_any(&indexability, &YES) => Indexing::Indexable,
            _ if names_another => Indexing::Duplicate,
            _ if starts_with_any(&indexability, &NO) => Indexing::Unexplained,
            _ => Indexing::Unknown,
        }
    }

    /// Returns whether a canonical link does not show the page to be a duplicate. A staging site names each page on the
    /// live host, and a broken template names the home page or gets the final slash wrong.
    fn is_doubtful(&self, canonical: &[u8]) -> bool {
        let without_slash = |path: &[u8]| url::without_final_slash(path).unwrap_or(path.into());
        without_slash(canonical) == without_slash(self.path) || (canonical == b"/" && !url::has_query(self.path))
    }
}

/// Returns whether robots directives such as `noindex, follow` keep a page out of the index.
fn forbids_indexing(directives: &[u8]) -> bool {
    url::text(directives).to_lowercase().split(',').any(|one| one.contains("noindex") || one.trim() == "none")
}

#[cfg(test)]
mod tests {
    use super::Indexing::*;
    use super::*;

    #[test]
    fn reasons_are_read_in_several_languages() {
        for (reason, indexing) in [
            ("noindex,Canonicalised", Noindex),
            ("Excluded by ‘noindex’ tag", Noindex),
            ("No indexable", Unknown),
            ("Alternative Seite mit richtigem kanonischen Tag", Duplicate),
            ("Página alternativa con etiqueta canónica adecuada", Duplicate),
            ("Page avec redirection", Excluded),
            ("Blocked by robots.txt", Excluded),
            ("Indexed, though blocked by robots.txt", Unknown),
            ("Crawled - currently not indexed", Unknown),
        ] {
            assert_eq!(Indexing::of_reason(reason).0, indexing, "{reason}");
        }
        assert_eq!(["Not found (404)", "Soft 404"].map(|reason| Indexing::of_reason(reason).1), [Some(404), None]);
    }

    #[test]
    fn a_row_is_a_duplicate_only_if_its_canonical_is_another_page() {
        let row = |path: &'static str, indexability: &'static str, robots: &'static str, canonical: &'static str| {
            let [path, indexability, robots, canonical] = [path, indexability, robots, canonical].map(str::as_bytes);
            let directives = [robots, b""];
            CrawlRow { host: b"a.example", path, status: Some(200), indexability, reason: b"", directives, canonical }
                .indexing()
        };
        assert_eq!(row("/a?x=1", "Not Indexable", "", "https://a.example/a"), Duplicate);
        assert_eq!(row("/?x=1", "", "max-image-preview:none", "/"), Duplicate);
        assert_eq!(row("/a", "Indexierbar", "", "http://a.example/a"), Indexable);
        assert_eq!(row("/a?x=1", "Not Indexable", "NOINDEX, follow", "https://a.example/a"), Noindex);
        assert_eq!(row("/a", "Not Indexable", "", ""), Unexplained);
        for doubtful in ["https://www.a.example/a", "https://a.example/a/", "https://a.example/"] {
            assert_eq!(row("/a", "Not Indexable", "", doubtful), Unknown, "{doubtful}");
        }
    }
}
