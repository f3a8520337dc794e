//! Judges requests one by one.

use super::{Plan, SiteCrawler};
use crate::error::Result;
use crate::matcher::{Search, Verdict};
use crate::report::VerdictRow;
use crate::traffic::{Journal, JournalPart};
use crate::url;

/// Calls `visit` for each replayed request of a part, in order, once for each crawler that it is judged for.
pub(crate) fn for_each_verdict(
    plan: &Plan,
    journal: &Journal,
    part: &JournalPart,
    mut visit: impl FnMut(&VerdictRow),
) -> Result<()> {
    plan.options.cancel.check()?;
    let source = &plan.traffic.source(part.start.source).name;
    let mut search = Search::default();
    journal.for_each(part, |request| {
        let role = plan.role(request.client);
        let Some(site) = plan.site_of(request.host) else { return };
        if !role.is_judged(url::is_robots_txt(request.path)) {
            return;
        }
        for &crawler in &role.crawlers {
            let decision = plan.judge_draft(SiteCrawler { site, crawler }, request.path, &mut search);
            let rule = plan.site(site).draft.rule(decision.rule);
            visit(&VerdictRow {
                path: request.path,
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
