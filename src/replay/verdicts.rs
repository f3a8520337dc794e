//! Judges requests one by one.

use crate::base::error::Result;
use crate::project::{Plan, SiteCrawler};
use crate::report::VerdictRow;
use crate::rules::matcher::{Search, Verdict};
use crate::traffic::{ClientId, Journal, JournalPart, PublicPaths, UrlTraffic};
use crate::url;

/// Turns the requests of a journal into rows.
pub(crate) struct Verdicts<'p, 'a> {
    plan: &'p Plan<'a>,
    journal: &'p Journal,
    /// The public paths among those that were requested by a client who proves nothing, such as a link preview.
    public_paths: PublicPaths,
}

impl<'p, 'a> Verdicts<'p, 'a> {
    pub(crate) fn new(plan: &'p Plan<'a>, journal: &'p Journal) -> Result<Self> {
        let traffic = plan.traffic;
        let needs_proof = |client: ClientId| plan.role(client).is_judged(false) && !traffic.proves_public(client);
        let mut public_paths = PublicPaths::default();
        if !plan.options.unmasked_verdicts && traffic.clients().keys().any(needs_proof) {
            let is_wanted = |url: &UrlTraffic| {
                url.cells.iter().any(|cell| needs_proof(cell.client())) && *url::mask(url.path) != *url.path
            };
            public_paths = traffic.public_paths(&plan.options.cancel, is_wanted)?;
        }
        Ok(Self { plan, journal, public_paths })
    }

    /// Calls `visit` for each replayed request of a part, in order, once for each crawler that it is judged for.
    pub(crate) fn for_each(&self, part: &JournalPart, mut visit: impl FnMut(&VerdictRow)) -> Result<()> {
        let plan = self.plan;
        plan.options.cancel.check()?;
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
            let shown = if plan.options.unmasked_verdicts { path.unmasked_on_request() } else { path.shown() };
            for &crawler in &role.crawlers {
                let decision = plan.judge_draft(SiteCrawler { site, crawler }, request.path, &mut search);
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
