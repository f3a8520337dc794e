//! Judges requests one by one, for the CSV file of single verdicts. That file is too long to be part of a report.

use std::io::Write;

use super::ReplayOptions;
use crate::base::error::{Error, Result};
use crate::base::ordered::make_in_order;
use crate::project::{Needs, Plan, Request, SiteCrawler};
use crate::render::{push_verdict, verdicts_header};
use crate::report::VerdictRow;
use crate::rules::matcher::{Search, Verdict};
use crate::traffic::{ClientId, Journal, JournalPart, PublicPaths, Traffic, UrlTraffic};
use crate::url;

impl ReplayOptions {
    /// Writes a CSV file with one row for each replayed request, in the order of the input. `name` is used in errors.
    ///
    /// The traffic must have been read for options that ask for [`verdicts`](Self::verdicts).
    pub fn write_verdicts(&self, request: &Request, traffic: &Traffic, name: &str, mut out: impl Write) -> Result<()> {
        Needs { order: true, ..Needs::NOTHING }.check(traffic)?;
        let journal = traffic.journal().expect("the needs were checked");
        let sites = request.sites()?;
        let plan = Plan::new(request, &sites, traffic)?;
        let verdicts = Verdicts::new(&plan, journal, self.unmasked_verdicts)?;

        let failed = |cause| Error::io(name, cause);
        out.write_all(&verdicts_header()).map_err(failed)?;
        make_in_order(
            &journal.parts,
            |part, text| verdicts.for_each(part, |row| push_verdict(row, text)),
            |texts| texts.iter().try_for_each(|text| out.write_all(text)).map_err(failed),
        )?;
        out.flush().map_err(failed)
    }
}

/// Turns the requests of a journal into rows.
struct Verdicts<'p, 'a> {
    plan: &'p Plan<'a>,
    journal: &'p Journal,
    is_unmasked: bool,
    /// The paths known to be public among those requested by a client that proves nothing, such as a link preview.
    public_paths: PublicPaths,
}

impl<'p, 'a> Verdicts<'p, 'a> {
    fn new(plan: &'p Plan<'a>, journal: &'p Journal, is_unmasked: bool) -> Result<Self> {
        let traffic = plan.traffic;
        let needs_proof = |client: ClientId| plan.role(client).is_judged(false) && !traffic.proves_public(client);
        let mut public_paths = PublicPaths::default();
        if !is_unmasked && traffic.clients().keys().any(needs_proof) {
            let is_wanted = |url: &UrlTraffic| {
                url.cells.iter().any(|cell| needs_proof(cell.client())) && *url::mask(url.path) != *url.path
            };
            public_paths = traffic.public_paths(plan.request.cancel(), is_wanted)?;
        }
        Ok(Self { plan, journal, is_unmasked, public_paths })
    }

    /// Calls `visit` for each replayed request of a part, in order, once for each crawler that it is judged for.
    fn for_each(&self, part: &JournalPart, mut visit: impl FnMut(&VerdictRow)) -> Result<()> {
        let plan = self.plan;
        plan.request.cancel().check()?;
        let source = &plan.traffic.source(part.start.source).name;
        let mut search = Search::default();
        self.journal.for_each(part, |request| {
            let role = plan.role(request.client);
            let Some(site) = plan.site_of(request.host) else { return };
            if !role.is_judged(url::is_robots_txt(request.path)) {
                return;
            }
            let path = plan.traffic.requested_path(request.client, request.path);
            let path = plan.listed_paths.vouch_for(self.public_paths.vouch_for(path));
            let shown = if self.is_unmasked { path.unmasked_on_request() } else { path.shown() };
            let ambiguity = plan.ambiguity_of_logged(request.path);
            let harmed = ambiguity.and_then(|ambiguity| plan.harmed_meaning(site, request.path, ambiguity));
            let judged = harmed.as_deref().unwrap_or(request.path);
            for &crawler in &role.crawlers {
                let decision = plan.judge_draft(SiteCrawler { site, crawler }, judged, &mut search);
                let rule = plan.site(site).draft.rule(decision.rule);
                visit(&VerdictRow {
                    path: &shown,
                    host: &plan.traffic.hosts()[request.host],
                    crawler: &plan.crawler(crawler).name,
                    verdict: Verdict::of(rule),
                    rule,
                    source,
                    source_line: request.line,
                });
            }
        })
    }
}
