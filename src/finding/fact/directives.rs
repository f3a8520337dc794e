//! Holds what is to be said about the directives that are no rules: sitemaps, delays and signals about use.

use crate::base::day::SECONDS_A_DAY;
use crate::finding::{Code, Severity};
use crate::rules::diff::DirectiveChange;

#[derive(Clone, Debug)]
pub(crate) enum DirectiveFact {
    /// A directive changes, and no other finding weighs that.
    Changed(DirectiveChange),
    /// The draft lacks a sitemap of the baseline. `other_host` is the host of a new one that stands in its place.
    SitemapDropped {
        address: String,
        other_host: Option<String>,
    },
    /// A sitemap is on a host that no crawler can reach.
    SitemapUnreachable {
        host: String,
    },
    CrawlSlowed(CrawlSlowed),
    SignalContradicted(SignalContradicted),
}

/// A new or longer `Crawl-delay` for a crawler that may honour it.
#[derive(Clone, Debug)]
pub(crate) struct CrawlSlowed {
    pub crawler: String,
    pub seconds: f64,
    /// The crawler's requests a day that the draft's rules allow, if the input can show them.
    pub made_a_day: Option<f64>,
    /// Whether the crawler fills an index that sends visits. To slow another down is the purpose of a delay.
    pub sends_visits: bool,
    /// Whether its operator says that it honours a delay.
    pub is_known_to_wait: bool,
}

impl CrawlSlowed {
    /// Returns the most requests a day that the delay leaves room for.
    pub(crate) fn allowed_a_day(&self) -> f64 {
        SECONDS_A_DAY as f64 / self.seconds
    }
}

/// A `Content-Signal` or a `Content-Usage` says one thing about a use, and the groups say the opposite.
#[derive(Clone, Debug)]
pub(crate) struct SignalContradicted {
    /// The preference as written, such as `ai-train=no`.
    pub signal: String,
    pub is_permission: bool,
    /// The crawlers for that use that are shut out despite a permission, or let in despite a refusal.
    pub crawlers: Vec<String>,
    /// Whether the best known crawler for the use is among them, or the file lets one in by name.
    pub is_plain: bool,
}

impl DirectiveFact {
    pub(super) fn code(&self) -> Code {
        match self {
            Self::Changed(_) => Code::DirectiveChanged,
            Self::SitemapDropped { .. } => Code::SitemapDropped,
            Self::SitemapUnreachable { .. } => Code::SitemapUnreachable,
            Self::CrawlSlowed(_) => Code::CrawlSlowed,
            Self::SignalContradicted(_) => Code::SignalContradicted,
        }
    }

    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::CrawlSlowed(
                CrawlSlowed { sends_visits: false, .. } | CrawlSlowed { is_known_to_wait: false, .. },
            )
            | Self::SignalContradicted(SignalContradicted { is_plain: false, .. }) => Severity::Note,
            _ => self.code().usual_severity(),
        }
    }
}
