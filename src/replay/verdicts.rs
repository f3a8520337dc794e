//! Judges requests one by one, in the order of the input.

use super::{Plan, SiteCrawler};
use crate::error::{Error, Result};
use crate::matcher::{Search, Verdict};
use crate::report::VerdictRow;
use crate::url;

/// Calls `visit` for each replayed request, once for each crawler that it is judged for.
pub(crate) fn for_each_verdict(plan: &Plan, mut visit: impl FnMut(&VerdictRow) -> Result<()>) -> Result<()> {
    let traffic = plan.traffic;
    let Some(journal) = traffic.journal() else {
        return Err(Error::Options("single verdicts need traffic that was read with `keep_order`".into()));
    };
    let mut search = Search::default();
    journal.for_each(|request| {
        plan.options.cancel.check()?;
        let role = plan.role(request.client);
        let Some(site) = plan.site_of(request.host) else { return Ok(()) };
        if !role.is_judged(url::is_robots_txt(request.path)) {
            return Ok(());
        }
        for &crawler in &role.crawlers {
            let decision = plan.judge_draft(SiteCrawler { site, crawler }, request.path, &mut search);
            let rule = plan.site(site).draft.rule(decision.rule);
            visit(&VerdictRow {
                path: request.path,
                host: &traffic.hosts()[request.host],
                crawler: &plan.crawler(crawler).name,
                verdict: Verdict::of(rule),
                rule,
                source: &traffic.source(request.source).name,
                source_line: request.line,
            })?;
        }
        Ok(())
    })
}
