//! States what suggestions must not be taken to claim.

use super::SuggestOptions;
use super::survey::Survey;
use crate::base::setting::{Message, Setting};
use crate::base::wording::{list_with_counts, number};
use crate::rules::robots::Robots;

const NO_BASELINE: &str = "The live file was not given, so the draft holds only the new lines. Do not ship it in \
    place of a file that has rules.";
const EXPORT: &str = "The figures count URLs, not requests: exports do not show how often crawlers fetch them.";
const NO_CLICKS: &str =
    "No file gives clicks, so the cost of each rule is unknown. Add Search Console's export of pages.";
const NO_CRAWL: &str =
    "No file says which URLs are duplicates or carry a noindex. Add a crawl, such as Screaming Frog's.";
const ONLY_SEARCH: &str = "Exports cannot show whether ads, product feeds or link previews depend on a URL.";
const NO_LANDINGS: &str =
    "The log shows no search visit. It needs referrers to show those, and the files that pages need.";
const ONLY_THE_PAST: &str =
    "A log cannot show other seasons, new pages, links from other sites, or what a CDN answered.";
const NOTHING_PROTECTED: &str =
    "A rule could catch a good page that has had no visit yet. To be sure, protect the URLs of your sitemap.";
const NOT_BUDGET_GAINED: &str =
    "Blocking saves requests, but Google crawls other pages more only if the site was at its limit.";
const NOT_DEINDEXED: &str =
    "A blocked page can stay in search results, and crawlers no longer see its links, canonical or noindex.";
const ONLY_A_REQUEST: &str = "A robots.txt only asks. It does not take back what was crawled, and the draft names \
    only crawlers that robolog knows.";

/// `left_out` are the crawled hosts that got no draft, with their requests.
pub(super) fn of(
    surveys: &[&Survey],
    live: Option<&Robots>,
    left_out: &[(String, u64)],
    options: &SuggestOptions,
) -> Vec<Message> {
    let mut limits = Vec::new();
    let mut add_if =
        |applies: bool, text: &str, settings: &[Setting]| limits.extend(applies.then(|| Message::new(text, settings)));
    let hosts = list_with_counts(left_out);
    let of_hosts = format!("These hosts have few requests or no live file, and were not examined: {hosts}.");
    add_if(!left_out.is_empty(), &of_hosts, &[Setting::Host]);
    add_if(live.is_none(), NO_BASELINE, &[Setting::Baseline]);
    for block in live.iter().flat_map(|live| live.added_blocks()) {
        let name = &block.manager.name;
        let text =
            format!("{name} adds a block of its own to the file. The draft leaves it out, and was judged with it.");
        add_if(true, &text, &[]);
    }
    if let Some(busiest) = surveys.first() {
        let is_log = busiest.unit.is_log();
        add_if(busiest.unit.counts_urls(), EXPORT, &[]);
        add_if(!is_log && busiest.landings().is_none(), NO_CLICKS, &[]);
        add_if(!is_log && !busiest.has_crawl, NO_CRAWL, &[]);
        busiest.caveats.iter().for_each(|caveat| add_if(true, &caveat.text, &caveat.settings));
        add_if(is_log, if busiest.landings().is_some() { ONLY_THE_PAST } else { NO_LANDINGS }, &[]);
        let has_rules = surveys.iter().flat_map(|survey| &survey.families).any(|row| !row.rules.is_empty());
        add_if(has_rules && busiest.proof.protected_urls == 0, NOTHING_PROTECTED, &[Setting::Protected]);
        add_if(has_rules && !is_log, ONLY_SEARCH, &[]);
        add_if(has_rules, NOT_BUDGET_GAINED, &[]);
        add_if(has_rules, NOT_DEINDEXED, &[]);
    }
    if let Some(most) = options.max_urls.filter(|&most| surveys.iter().any(|survey| survey.urls.len() == most)) {
        add_if(true, &format!("The list of URLs holds only the busiest {} of a host.", number(most as u64)), &[]);
    }
    add_if(!options.block.is_empty(), ONLY_A_REQUEST, &[]);
    limits
}
