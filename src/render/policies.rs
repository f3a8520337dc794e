//! Lays out the choices about AI crawlers, and what the chosen one does, for the screen and the page of suggestions.

use super::grid::Grid;
use crate::base::wording::{count, list, number};
use crate::crawler::Purpose;
use crate::report::{PolicyRow, Suggestions};

const SEARCH_FEEDS_AI: &str =
    "Googlebot and bingbot are let in by every choice, though AI Overviews and Copilot draw on their indexes.";

impl Suggestions {
    /// Returns whether a policy was asked for, or the input has any traffic that one would change.
    pub(super) fn has_a_choice_about_ai(&self) -> bool {
        self.policy.is_some()
            || self.policies.iter().any(|row| row.requests_saved > Some(0) || row.ai_visits_at_risk > Some(0))
    }

    /// Lists the choices. A page has room for more names than a screen.
    pub(super) fn policy_grid(&self, is_for_page: bool) -> Grid {
        let most = if is_for_page { 10 } else { 2 };
        let names = |names: &[String]| if names.is_empty() { "none".into() } else { list(names, most) };
        let is_measured = self.policies.iter().any(|row| row.ai_visits.is_some());
        let name = |row: &PolicyRow| {
            if row.in_draft && self.policy.is_some() {
                format!("{} (the draft)", row.policy)
            } else {
                row.policy.clone()
            }
        };
        Grid::all(&self.policies)
            .column("AI policy", |row| name(row))
            .column("Requests saved", |row| row.requests_saved)
            .column("AI visits at risk", |row| {
                Some(format!("{} of {}", number(row.ai_visits_at_risk?), count(row.ai_visits?, "visit")))
            })
            .column("Assistants that may drop you", |row| {
                (is_for_page || !is_measured).then(|| names(&row.assistants_at_risk))
            })
            .column("Crawlers still let in", |row| names(&row.still_let_in))
            .finish()
    }

    /// Says whom the draft shuts out, whom it does not, and why it names tokens that no log shows.
    pub(super) fn policy_lines(&self) -> Vec<String> {
        let Some(policy) = &self.policy else { return Vec::new() };
        let mut lines = Vec::new();
        for (what, names) in [
            ("Shut out", &policy.tokens),
            ("Their earlier groups are now comments", &policy.overridden),
            ("Shut out already", &policy.already_blocked),
            ("Left alone, as other crawlers read these names too", &policy.shared),
            ("These do not promise to obey", &policy.may_ignore),
        ] {
            if !names.is_empty() {
                lines.push(format!("{what}: {}.", list(names, 16)));
            }
        }
        if !policy.control_tokens.is_empty() {
            lines.push(format!(
                "You will not find {} in a log. Such a name only tells a company how it may use the pages that its \
                 other crawlers fetch.",
                list(&policy.control_tokens, 5)
            ));
        }
        if policy.control_tokens.iter().any(|token| token == "Google-Extended") {
            lines.push(
                "Google-Extended governs Gemini's answers as well as its training. It has no effect on Google Search."
                    .into(),
            );
        }
        if policy.purposes.contains(&Purpose::Ads) {
            lines
                .push("An ad network may disapprove your ads once it cannot check the pages that they lead to.".into());
        }
        if policy.purposes.iter().any(|purpose| purpose.is_for_ai()) {
            lines.push(SEARCH_FEEDS_AI.into());
        }
        lines
    }
}
