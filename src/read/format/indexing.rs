//! Reads what a crawl or Search Console says about whether a page can be in the index.

use serde::{Deserialize, Serialize};

use super::normal;
use crate::url;

/// Whether a page can be in the index. Where files disagree the greatest counts, as it calls for the most care.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Indexing {
    #[default]
    Unknown,
    /// The URL redirects, or is gone.
    Excluded,
    /// The crawler was refused, got an error, or kept to a robots.txt. The page may be in the index all the same.
    Unreached,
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
const FOR_UNREACHED: &str = "robotstxt disallow 4xx 5xx 401 403 clienterror servererror noresponse";
/// How a cell starts that says no, and one that says yes.
const NO: [&str; 5] = ["no", "nicht", "não", "niet", "false"];
const YES: [&str; 4] = ["index", "indicizz", "yes", "true"];
const TRUE: [&str; 4] = ["yes", "true", "1", "ja"];

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

impl Indexing {
    /// Returns what a reason such as `Canonicalised` or `Page with redirect` says, with the status that it implies.
    pub(crate) fn of_reason(reason: &str) -> (Self, Option<u16>) {
        let words = normal(reason);
        let has_any = |parts: &str| parts.split_whitespace().any(|part| words.contains(part));
        match () {
            // This goes by the text as written: with its space dropped, the Spanish `No indexable` would match.
            _ if reason.to_lowercase().contains("noindex") => (Self::Noindex, None),
            _ if has_any(FOR_DUPLICATES) && !has_any("self") => (Self::Duplicate, None),
            _ if has_any(FOR_REDIRECTS) => (Self::Excluded, Some(301)),
            _ if has_any(FOR_UNREACHED) => (Self::Unreached, None),
            _ if has_any("soft404") => (Self::Excluded, None),
            _ if has_any("404") => (Self::Excluded, Some(404)),
            _ => (Self::Unknown, None),
        }
    }

    pub(crate) fn in_words(self) -> Option<&'static str> {
        Some(match self {
            Self::Unknown => return None,
            Self::Excluded => "excluded",
            Self::Unreached => "not reached",
            Self::Unexplained => "not indexable",
            Self::Duplicate => "duplicate",
            Self::Indexable => "indexable",
            Self::Noindex => "noindex",
        })
    }

    /// Returns whether the page can earn no visit from search under this URL.
    pub(crate) fn is_out_of_the_index(self) -> bool {
        !matches!(self, Self::Unknown | Self::Unreached | Self::Indexable)
    }

    /// Returns whether the crawl lists a page, and shows nothing that keeps it out of the index.
    pub(crate) fn is_an_open_page(self) -> bool {
        matches!(self, Self::Unknown | Self::Indexable)
    }

    /// Returns whether the crawler saw the page, and the crawl says whether it is indexable.
    pub(crate) fn describes_the_page(self) -> bool {
        !matches!(self, Self::Unknown | Self::Excluded | Self::Unreached)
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
    /// A cell that says yes or no.
    pub has_noindex: &'r [u8],
    pub canonical: &'r [u8],
}

impl CrawlRow<'_> {
    pub(super) fn indexing(&self) -> Indexing {
        let indexability = url::text(self.indexability);
        let by_reason = Indexing::of_reason(&url::text(self.reason)).0.max(Indexing::of_reason(&indexability).0);
        let indexability = normal(&indexability);
        let by_status = self.status.filter(|status| !(200..300).contains(status)).map(|status| match status {
            300..400 | 404 | 410 => Indexing::Excluded,
            _ => Indexing::Unreached,
        });
        let has_noindex = self.directives.into_iter().any(forbids_indexing)
            || TRUE.contains(&normal(&url::text(self.has_noindex)).as_str());
        let canonical = Some(self.canonical).filter(|canonical| canonical.contains(&b'/')).map(url::path_of);
        let names_another = canonical.as_ref().is_some_and(|canonical| {
            canonical != self.path || !["", &url::host(self.host)].contains(&url::host(self.canonical).as_str())
        });
        // The server's answer comes first, then a noindex, and then the canonical link. The tool's own verdict on
        // indexability decides only what those leave open, except that `Indexable` overrules a link to another URL.
        match by_reason {
            _ if let Some(indexing) = by_status => indexing,
            _ if has_noindex => Indexing::Noindex,
            Indexing::Noindex | Indexing::Excluded | Indexing::Unreached => by_reason,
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

/// Returns whether robots directives such as `noindex, follow` keep a page out of Google's index.
fn forbids_indexing(directives: &[u8]) -> bool {
    let is_for_another =
        |one: &str| one.split_once(':').is_some_and(|(name, _)| name.contains("bot") && name.trim() != "googlebot");
    let directives = url::text(directives).to_lowercase();
    directives.split(',').any(|one| !is_for_another(one) && (one.contains("noindex") || one.trim() == "none"))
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
            ("Blocked by robots.txt", Unreached),
            ("Indexiert, obwohl durch robots.txt-Datei blockiert", Unreached),
            ("Server error (5xx)", Unreached),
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
            CrawlRow {
                host: b"a.example",
                path,
                status: Some(200),
                indexability,
                reason: b"",
                directives,
                has_noindex: b"",
                canonical,
            }
            .indexing()
        };
        assert_eq!(row("/a?x=1", "Not Indexable", "", "https://a.example/a"), Duplicate);
        assert_eq!(row("/?x=1", "", "max-image-preview:none", "/"), Duplicate);
        assert_eq!(row("/a", "Indexierbar", "", "http://a.example/a"), Indexable);
        assert_eq!(row("/a?x=1", "Not Indexable", "NOINDEX, follow", "https://a.example/a"), Noindex);
        assert_eq!(row("/a", "Indexable", "bingbot: noindex", ""), Indexable);
        assert_eq!(row("/a", "Not Indexable", "", ""), Unexplained);
        for doubtful in ["https://www.a.example/a", "https://a.example/a/", "https://a.example/"] {
            assert_eq!(row("/a", "Not Indexable", "", doubtful), Unknown, "{doubtful}");
        }
    }
}
