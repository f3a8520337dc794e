//! The headings for the URLs of each kind of harm, and for their figures.

use crate::base::unit::Unit;
use crate::base::wording::capital;
use crate::finding::Code;
use crate::report::{Count, Report};
use crate::uses;

pub(super) struct HarmHeadings {
    pub urls: String,
    /// The heading for the URLs' figures, or `None` if each URL counts as one.
    pub figure: Option<String>,
}

impl HarmHeadings {
    pub fn of(code: Code, report: &Report) -> Self {
        let row = uses::with_code(code).map(|(_, row)| row);
        let urls = match code {
            Code::LandingsBlocked if !report.is_about_requests() => {
                &format!("Pages that lose {}", report.visit_unit.plural())
            }
            Code::ProtectedUrlsBlocked => "Protected URLs that are blocked",
            Code::HreflangBlocked => "Translations that are blocked",
            Code::PaginationBlocked => "Later pages that are blocked",
            Code::DeadEndsBlocked => "Blocked redirects and gone pages",
            Code::SpamHidden => "Spam that is blocked",
            _ => row.map_or("URLs at risk", |row| &row.words.heading),
        };
        let figure = match code {
            Code::AiVisitsBlocked => Some("AI visits".into()),
            Code::LandingsBlocked => Some(capital(&report.visit_unit.plural())),
            Code::NoindexHidden => None,
            Code::ProtectedUrlsBlocked | Code::HreflangBlocked => Some("Clicks".into()),
            _ => match row.filter(|row| row.has_only_visits() && report.is_about_requests()) {
                Some(row) => Some(capital(&format!("{}s", row.words.visit))),
                None => report.url_figure(),
            },
        };
        Self { urls: urls.into(), figure }
    }
}

/// Returns a URL's figure. It has none if there is no heading, or if only a sitemap lists the URL.
pub(super) fn figure_of(url: &Count, heading: Option<&str>) -> Option<u64> {
    (heading.is_some() && url.requests > 0).then_some(url.requests)
}

impl Report {
    /// Returns the heading for a URL's figure, or `None` for a plain list, in which each URL counts as one.
    pub(super) fn url_figure(&self) -> Option<String> {
        (self.counted != Unit::Urls).then(|| capital(&self.unit))
    }

    pub(super) fn has_landings(&self) -> bool {
        self.landings_heading().is_some()
    }
}
