//! Diagnoses where the crawl goes, and writes a draft that blocks the waste.
//!
//! `hosts` picks the hosts that get a draft, and `survey` examines each of them in these steps:
//!
//! 1. The URLs are sorted into [families](crate::families).
//! 2. `heavy` finds the crawlers that give nothing back, `offer` prices each suspect's rules, and `judge` decides.
//! 3. `draft` writes the rules, `proof` replays them, and `back_test` tries the method on the second half of the days.
//! 4. `rows` and `url_list` make the tables, and `problems` the diagnosis, with `errors`, `upsets`, `dead_ends`
//!    and `sitemap`.
//!
//! With no log, the URLs of the exports stand for the crawl, each counted once, and their clicks for the landings.
//!
//! The words are in `prose` and `remedies` for the advice on a family, and in `answer` and `limits` for the whole.
//! `policy` shuts out crawlers by their purpose, `policies` prices the choices about AI crawlers, and `policy_choice`
//! offers them for the user's own draft. `platform` writes the new rules as code, and `assemble` joins it all.

mod answer;
mod assemble;
mod back_test;
mod dead_ends;
mod draft;
mod errors;
mod heavy;
mod hosts;
mod judge;
mod limits;
mod offer;
mod platform;
mod policies;
mod policy;
mod policy_choice;
mod problems;
mod proof;
mod prose;
mod remedies;
mod rows;
mod sitemap;
mod survey;
mod upsets;
mod url_list;

use assemble::assemble;
pub(crate) use assemble::snippet_of_draft;
pub(crate) use policy::with_crawler_shut_out;
pub(crate) use policy_choice::{policy_choices, with_policy};

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::crawler::{Catalogue, Purpose};
use crate::lint;
use crate::project::{HostFile, Job, Needs, Request};
use crate::report::Suggestions;
use crate::rules::robots::Robots;
use crate::traffic::{Dates, Traffic};

/// The [`Job`] of finding the waste in a crawl, and of writing the rules that block it.
///
/// The rules are added to the request's one draft or, if it has none, to the baseline of each host. They are for the
/// request's agents or, if it has none, for the search crawlers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SuggestOptions {
    /// The percentage of the landings that rules may cost. The "your call" families that save most are blocked for as
    /// long as the [upper bounds of their cost](crate::report::FamilyRow::rules_cost_at_most) stay within it.
    pub max_landings_lost: f64,
    /// The purposes whose crawlers the draft shuts out.
    pub block: Vec<Purpose>,
    /// Whether to also write a [draft for each family](crate::report::FamilyRow::draft) that has rules.
    pub family_drafts: bool,
    /// How many of each host's busiest URLs to [list with their family](Suggestions::urls), or `None` for no list.
    pub max_urls: Option<usize>,
    /// The platform to write the new rules [as code](Suggestions::snippets) for: Shopify, WordPress or Next.js. With
    /// `None`, it is recognised from the live file or the traffic.
    pub platform: Option<String>,
}

/// Sorts the crawl into families, and adds to the live file the rules that block the waste among them. It runs on the
/// current rayon pool.
///
/// The draft is replayed and diffed first: it does no harm beyond [`SuggestOptions::max_landings_lost`], and opens
/// nothing. Without traffic there must be a purpose to [block](SuggestOptions::block). To choose crawlers or protect
/// URLs, [run](Job::run) `options` on a [`Request`] of your own.
///
/// ```
/// use robolog::{Catalogue, Inputs, ReadOptions, SuggestOptions, Traffic};
///
/// let catalogue = Catalogue::builtin();
/// let traffic = Traffic::read(&Inputs::find(["samples/access.log.gz"])?, &catalogue, &ReadOptions::default())?;
/// let suggestions = robolog::suggest(Some(&traffic), None, &catalogue, &SuggestOptions::default())?;
///
/// assert!(suggestions.draft.rules().iter().any(|rule| rule.pattern == "/search"));
/// # Ok::<(), robolog::Error>(())
/// ```
pub fn suggest(
    traffic: Option<&Traffic>,
    baseline: Option<&Robots>,
    catalogue: &Catalogue,
    options: &SuggestOptions,
) -> Result<Suggestions> {
    let mut request = Request::new(catalogue.clone());
    request.baselines.extend(baseline.map(|live| HostFile { host: None, robots: live.clone() }));
    assemble(&request, traffic, options)
}

impl Job for SuggestOptions {
    type Report = Suggestions;

    fn needs(&self, request: &Request) -> Needs {
        request.needs_dates(Dates::OfBotsAndVisits)
    }

    fn check(&self, request: &Request) -> Result<()> {
        if !(0.0..=100.0).contains(&self.max_landings_lost) {
            let cause = "the share of search visits that may be lost is a percentage from 0 to 100";
            return Err(Error::options(cause).see(&[Setting::MaxLandingsLost]));
        }
        if self.block.iter().any(|purpose| matches!(purpose, Purpose::Search | Purpose::Other)) {
            let cause = "neither search, which would take the site out of search engines, nor other can be blocked";
            return Err(Error::options(cause).see(&[Setting::Block]));
        }
        self.platform.as_deref().map(platform::Platform::named).transpose()?;
        hosts::given_files(request)?.iter().try_for_each(|HostFile { robots, .. }| {
            lint::why_not_editable(robots).map_or(Ok(()), |why| Err(Error::input(robots.name(), why)))
        })
    }

    fn run(&self, request: &Request, traffic: &Traffic) -> Result<Suggestions> {
        assemble(request, Some(traffic), self)
    }
}

impl SuggestOptions {
    /// A value for [`max_urls`](Self::max_urls) that fits a spreadsheet, which holds a little more than this many rows.
    pub const SPREADSHEET_ROWS: usize = 1_000_000;

    /// Writes a draft that only shuts out the crawlers to [`block`](Self::block), which takes no traffic.
    pub fn run_without_traffic(&self, request: &Request) -> Result<Suggestions> {
        assemble(request, None, self)
    }
}
