//! What suggestions must not be taken to claim.

use super::SuggestOptions;
use super::survey::Survey;
use crate::rules::robots::Robots;
use crate::traffic::Traffic;

const NO_BASELINE: &str =
    "There is no --baseline, so the draft holds only the new lines: do not ship it in place of a file that has rules.";
const EXPORT: &str =
    "Rows of an export are URLs, not requests, and show no landings. Give an access log to price the rules.";
const NO_LANDINGS: &str =
    "The log shows no visit from a search engine. Without referrers it cannot, nor show what pages need to render.";
const ONLY_THE_PAST: &str =
    "A log cannot show other seasons, new pages, links from other sites, or what a CDN answered.";
const NOTHING_PROTECTED: &str =
    "Pages that have no visit yet are safe only by their looks. Pass your sitemap with --protect to be sure.";
const NOT_BUDGET_GAINED: &str =
    "Blocked requests are not budget gained: Google spends it elsewhere only on a site at its capacity limit.";
const NOT_DEINDEXED: &str =
    "Blocked is not deindexed, and a blocked page's links, canonical or noindex are never seen.";
const ONLY_A_REQUEST: &str =
    "A robots.txt only asks. It does not take back what was crawled, nor reach crawlers outside the catalogue.";

/// Those that bear on these suggestions.
pub(super) fn of(
    surveyed: Option<(&Traffic, &Survey)>,
    live: Option<&Robots>,
    options: &SuggestOptions,
) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    if live.is_none() {
        all.push(NO_BASELINE.into());
    }
    if let Some((traffic, survey)) = surveyed {
        if survey.report.input.hosts.len() > 1 {
            let hosts = traffic.named_hosts().count();
            all.push(format!(
                "The input's {hosts} hosts are taken as one. A file governs one host: choose it with --host."
            ));
        }
        let of_input = if !survey.figures.unit.is_log() {
            EXPORT
        } else if survey.figures.knows_landings {
            ONLY_THE_PAST
        } else {
            NO_LANDINGS
        };
        all.push(of_input.into());
        if !survey.families.of_choices.is_empty() {
            if survey.proof.protected_urls == 0 {
                all.push(NOTHING_PROTECTED.into());
            }
            all.extend([NOT_BUDGET_GAINED.into(), NOT_DEINDEXED.into()]);
        }
    }
    if !options.block.is_empty() {
        all.push(ONLY_A_REQUEST.into());
    }
    all
}
