//! The page's questions about a draft. Each runs on a thread of its own, and stops when the page no longer waits for it.

use std::sync::Arc;

use anyhow::{Context, Result};
use robolog::render::workbench::{self, Figures};
use robolog::report::Report;
use robolog::{CancelToken, Catalogue, Query, ReplayOptions, Robots, Site, SuggestOptions, Traffic, render};
use serde::Serialize;

use super::Workbench;
use super::session::Case;

/// The report of the draft that is on the page. Its lock lets one replay run at a time, so that a typist who is
/// faster than the replays leaves no pile of them.
pub type Latest = Arc<tokio::sync::Mutex<Option<Judged>>>;

pub struct Judged {
    revision: u64,
    draft: Robots,
    report: Arc<Report>,
}

impl Judged {
    fn is_of(&self, case: &Case) -> bool {
        self.revision == case.revision && self.draft.bytes() == case.draft.bytes()
    }
}

/// A request's future is dropped when the page aborts it.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub async fn in_the_background<T: Send + 'static>(
    work: impl FnOnce(CancelToken) -> Result<T> + Send + 'static,
) -> Result<T> {
    let guard = CancelOnDrop(CancelToken::default());
    let cancel = guard.0.clone();
    let outcome = tokio::task::spawn_blocking(move || work(cancel)).await;
    outcome.context("robolog failed on this request; its terminal has the details")?
}

impl Case {
    pub fn traffic(&self) -> Result<&Traffic> {
        self.traffic.as_deref().context("This needs traffic. Add a log or a list of URLs, and let it be read")
    }

    fn sites(&self) -> [Site; 1] {
        [Site::new(self.draft.clone(), self.baseline.clone())]
    }

    /// Those of `replay --out`.
    fn options(&self, cancel: CancelToken) -> ReplayOptions {
        let mut options = ReplayOptions::default();
        options.agents.clone_from(&self.agents);
        options.protected = self.protected.as_deref().cloned().unwrap_or_default();
        options.cancel = cancel;
        options
    }

    pub fn full_report(&self, catalogue: &Catalogue, cancel: CancelToken) -> Result<Report> {
        Ok(robolog::replay(self.traffic()?, &self.sites(), catalogue, &self.options(cancel))?)
    }

    /// Without the lists that only the files of a report have.
    fn report(&self, catalogue: &Catalogue, cancel: CancelToken) -> Result<Report> {
        let mut options = self.options(cancel);
        options.max_urls = None;
        options.all_patterns = false;
        Ok(robolog::replay(self.traffic()?, &self.sites(), catalogue, &options)?)
    }
}

#[derive(Serialize)]
pub struct Tidied {
    text: String,
    summary: String,
}

impl Workbench {
    pub fn case(&self, text: &str) -> Result<Arc<Case>> {
        Ok(Arc::new(self.session().case(text)?))
    }

    async fn report(&self, case: &Arc<Case>) -> Result<Arc<Report>> {
        let mut latest = Arc::clone(&self.latest).lock_owned().await;
        if let Some(judged) = latest.as_ref().filter(|judged| judged.is_of(case)) {
            return Ok(Arc::clone(&judged.report));
        }
        let case = Arc::clone(case);
        let catalogue = Arc::clone(&self.catalogue);
        in_the_background(move |cancel| {
            let report = Arc::new(case.report(&catalogue, cancel)?);
            *latest = Some(Judged { revision: case.revision, draft: case.draft.clone(), report: Arc::clone(&report) });
            Ok(report)
        })
        .await
    }

    pub async fn figures(&self, case: Arc<Case>) -> Result<Figures> {
        if case.traffic.is_some() {
            return Ok(Figures::new(&*self.report(&case).await?, &case.draft));
        }
        let turn = Arc::clone(&self.latest).lock_owned().await;
        let catalogue = Arc::clone(&self.catalogue);
        in_the_background(move |_| {
            let findings = robolog::lint(std::slice::from_ref(&case.draft), &catalogue, &[]);
            drop(turn);
            Ok(Figures::without_traffic(&findings, &case.draft))
        })
        .await
    }

    pub async fn line(&self, case: Arc<Case>, line: Option<u32>) -> Result<String> {
        let (Some(line), Some(_)) = (line, &case.traffic) else { return Ok(String::new()) };
        Ok(workbench::line_panel(&*self.report(&case).await?, &case.draft, line))
    }

    /// They add to the draft, so a price is for what the draft does not block yet.
    pub async fn suggestions(&self, case: Arc<Case>) -> Result<String> {
        let catalogue = Arc::clone(&self.catalogue);
        in_the_background(move |cancel| {
            let mut options = SuggestOptions::default();
            options.agents.clone_from(&case.agents);
            options.protected = case.protected.as_deref().cloned().unwrap_or_default();
            options.family_drafts = true;
            options.cancel = cancel;
            let suggestions = robolog::suggest(Some(case.traffic()?), Some(&case.draft), &catalogue, &options)?;
            Ok(workbench::offers(&suggestions, &case.draft))
        })
        .await
    }

    pub async fn search(&self, case: Arc<Case>, query: Query) -> Result<String> {
        let report = self.report(&case).await?;
        let catalogue = Arc::clone(&self.catalogue);
        in_the_background(move |cancel| {
            let found = robolog::search(case.traffic()?, &case.sites(), &catalogue, &case.options(cancel), &query)?;
            Ok(workbench::found(&found, &report, query.line))
        })
        .await
    }

    pub async fn test(&self, case: Arc<Case>, url: String, agent: String) -> Result<String> {
        let catalogue = Arc::clone(&self.catalogue);
        in_the_background(move |_| {
            let crawler = catalogue.resolve(&agent);
            let own = [(url.as_str(), &crawler)];
            let others = catalogue.crawlers().iter().filter(|other| !other.retired).map(|other| (url.as_str(), other));
            let in_draft = robolog::explain(&case.draft, own.into_iter().chain(others));
            let in_baseline = case.baseline.as_ref().and_then(|baseline| robolog::explain(baseline, own).pop());
            Ok(workbench::tested(&in_draft[0], in_baseline.as_ref(), &in_draft[1..]))
        })
        .await
    }

    pub async fn tidy(&self, case: Arc<Case>) -> Result<Tidied> {
        let catalogue = Arc::clone(&self.catalogue);
        in_the_background(move |_| {
            let fixed = robolog::fix(&case.draft, &catalogue);
            let mut summary = Vec::new();
            render::write_fix_summary(&fixed, true, &mut summary)?;
            Ok(Tidied { text: workbench::text_of(fixed.robots.bytes()), summary: String::from_utf8(summary)? })
        })
        .await
    }
}
