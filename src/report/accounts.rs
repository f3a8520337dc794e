//! The accounts of a replay, which say what it costs to block each request that the draft newly blocks.

use serde::Serialize;

use crate::base::setting::Message;
use crate::base::unit::Unit;

/// What blocking some requests costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Account {
    /// The rule that blocks the request takes away something that the site gets from its URL.
    HarmsAUse,
    /// The request's crawler gives the site nothing back, as one for AI training or for an SEO tool.
    GivesNothingBack,
    /// The request's URL earns nothing through its crawler, in input that could have shown that it does.
    EarnsNothing,
    /// The input cannot show what blocking the request costs.
    Unweighed,
}

impl Account {
    pub(crate) const ALL: [Self; 4] = [Self::HarmsAUse, Self::GivesNothingBack, Self::EarnsNothing, Self::Unweighed];

    /// Returns the words that follow a number of requests, or of URLs.
    pub(crate) fn label(self, unit: &Unit) -> &'static str {
        match self {
            Self::HarmsAUse if unit.counts_urls() => "that the site needs crawled",
            Self::EarnsNothing if unit.counts_urls() => "that earn nothing",
            Self::HarmsAUse => "for URLs that the site needs crawled",
            Self::GivesNothingBack => "by crawlers that give nothing back",
            Self::EarnsNothing => "for URLs that earn nothing through that crawler",
            Self::Unweighed => "of unknown cost",
        }
    }
}

/// The requests of one account.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AccountRow {
    /// The account.
    pub account: Account,
    /// The number of requests.
    pub requests: u64,
    /// How firm the evidence is that URLs earn nothing, or what input would settle the unweighed requests.
    pub detail: Option<Message>,
}
