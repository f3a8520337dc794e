//! The choices about AI crawlers, and the one that a draft carries out.

use serde::Serialize;

use crate::crawler::Purpose;

/// One way to treat AI crawlers, priced as if it alone were added to the live file.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PolicyRow {
    /// The choice in words, such as `No AI training`.
    pub policy: String,
    /// The purposes whose crawlers are shut out. It is empty for the file as it is.
    pub blocks: Vec<Purpose>,
    /// The requests that would stop, if the input is a log. Those of crawlers that ignore robots.txt go on.
    pub requests_saved: Option<u64>,
    /// The visits from AI assistants that depend on a crawler which is newly shut out, if the input shows referrers.
    pub ai_visits_at_risk: Option<u64>,
    /// All visits from AI assistants, if the input shows referrers.
    pub ai_visits: Option<u64>,
    /// The assistants whose answers depend on a crawler that is newly shut out, whether or not they sent a visit.
    pub assistants_at_risk: Vec<String>,
    /// The AI crawlers that may still fetch pages, the busiest first.
    pub still_let_in: Vec<String>,
    /// Whether the draft carries out this choice.
    pub in_draft: bool,
}

/// The choices for a draft that the user is editing.
pub(crate) struct PolicyChoices {
    /// The choices, priced against the live file. At most one is `in_draft`.
    pub rows: Vec<PolicyRow>,
    /// For each purpose of AI, the known crawlers that the draft lets in.
    pub let_in: Vec<(Purpose, Vec<String>)>,
}

/// The crawlers that the draft shuts out for their purpose.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Policy {
    /// The purposes to block.
    pub purposes: Vec<Purpose>,
    /// The tokens that the draft newly shuts out.
    pub tokens: Vec<String>,
    /// Tokens that the live file shuts out by name already.
    pub already_blocked: Vec<String>,
    /// Newly blocked tokens whose lines in the live file are now comments.
    pub overridden: Vec<String>,
    /// Tokens that are left alone, as a crawler with another purpose reads them too.
    pub shared: Vec<String>,
    /// Crawlers of these purposes that do not say that they always obey.
    pub may_ignore: Vec<String>,
    /// Requests that the policy newly blocks, if the input is a log.
    pub requests: Option<u64>,
    /// AI visits that the policy puts at risk.
    pub ai_visits_at_risk: Option<u64>,
    /// Those of `tokens` that never appear in a log. They govern what an operator does with the pages that another of
    /// its crawlers has fetched.
    pub control_tokens: Vec<String>,
}
