//! Makes the table of the URLs whose verdict changes.

use foldhash::HashMap;

use super::Review;
use crate::project::Ruling;
use crate::replay::questions::changed_urls::ChangedUrl;
use crate::report::{CompactUrlRow, SharedColumns, UrlTable};
use crate::rules::matcher::Verdict;

impl Review<'_, '_> {
    #[inline(never)]
    pub(super) fn url_table(&self, urls: Vec<ChangedUrl>) -> UrlTable {
        let mut table = UrlTable::default();
        if self.plan.tells_hosts_apart() || (self.plan.shows_hosts() && !urls.is_empty()) {
            table.hosts = Some(self.plan.traffic.hosts().to_owned());
        }
        let mut known = HashMap::default();
        let rows = urls.into_iter().map(|url| {
            let new = || table.shared.push_and_get_key(self.shared_columns(url.ruling));
            let shared = *known.entry(url.ruling).or_insert_with(new);
            CompactUrlRow { host: url.host, path: url.path, requests: url.requests, shared }
        });
        table.rows = rows.collect();
        table
    }

    fn shared_columns(&self, ruling: Ruling) -> SharedColumns {
        let site = self.plan.site(ruling.who.site);
        let rule = site.draft.rule(ruling.rule);
        let baseline_rule = site.baseline.and_then(|baseline| baseline.rule(ruling.baseline_rule));
        SharedColumns {
            crawler: self.plan.crawler(ruling.who.crawler).name.clone(),
            verdict: Verdict::of(rule),
            line: rule.map(|rule| rule.line),
            rule: rule.map(|rule| rule.text.clone()),
            baseline_verdict: site.baseline.is_some().then(|| Verdict::of(baseline_rule)),
            baseline_line: baseline_rule.map(|rule| rule.line),
        }
    }
}
