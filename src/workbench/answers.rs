//! Answers what the page asks about a draft. Most answers are parts of the page, as HTML.

use serde::{Deserialize, Serialize};

use super::case::{DraftCase, FollowupSubject, LatestReport, LookBack};
use super::json;
use super::settings::{explain, filled};
use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::crawler::{GOOGLEBOT, Purpose};
use crate::lint::{fix, lint};
use crate::render::workbench::{self as parts, Diagnosis, DraftFigures};
use crate::render::{self, TextStyle};
use crate::replay::Query;
use crate::rules::diff::diff;
use crate::suggest::{self, SuggestOptions};

/// A search lists at most this many URLs, however often the user asks for more.
const MOST_FOUND: usize = 10_000;

/// What a call can ask about, beside the draft.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CallDetails {
    line: Option<u32>,
    /// The URLs to test, one on each line, or the text to search for.
    url: String,
    agent: String,
    /// How many URLs a search is to list.
    most: Option<usize>,
    /// The purposes of the crawlers that a policy shuts out.
    purposes: Vec<Purpose>,
    pub subject: FollowupSubject,
    /// The day of the deploy, if the user gave one.
    shipped: String,
}

/// The draft after an edit that the page cannot work out by itself.
#[derive(Serialize)]
struct EditedDraft {
    text: String,
    summary: String,
}

impl CallDetails {
    pub(super) fn shipped(&self) -> Result<Option<Day>> {
        filled(&self.shipped).map(str::parse).transpose()
    }
}

impl DraftCase {
    pub(super) fn answer(&self, call: &str, details: CallDetails, latest: &LatestReport) -> Result<Vec<u8>> {
        let draft = self.draft();
        let has_traffic = self.traffic.is_some();
        Ok(match call {
            "diagnosis" => json(&self.diagnose()?),
            "suggestions" => json(&self.suggestions()?),
            "policies" => {
                let choices =
                    suggest::policy_choices(&self.request, &self.live_or_empty(), draft, self.traffic.as_deref())?;
                json(&parts::policies(&choices))
            }
            "policy" => json(&self.with_policy(&details.purposes)?),
            "figures" if has_traffic => {
                json(&DraftFigures::new(&*self.report(latest)?, draft, self.live(), self.has_a_change()))
            }
            "figures" => json(&self.figures_without_traffic(latest)?),
            "line" => match details.line.filter(|_| has_traffic) {
                Some(line) => json(&parts::line_panel(&*self.report(latest)?, draft, line)),
                None => json(&""),
            },
            "search" => {
                let most = details.most.unwrap_or(Query::default().most).min(MOST_FOUND);
                let found = self.run(&Query { text: details.url, line: details.line, most })?;
                json(&parts::found(&found, &*self.report(latest)?, details.line, MOST_FOUND))
            }
            "test" => json(&self.test_urls(&details.url, filled(&details.agent).unwrap_or(GOOGLEBOT))?),
            "tidy" => json(&self.tidy()),
            "followup" => json(&match self.look_back(details.subject, details.shipped()?)? {
                LookBack::Week(week) => parts::week(&week),
                LookBack::Deploy(followup) => parts::deploy(&followup),
            }),
            _ => return Err(Error::options(format!("the workbench has no call `{call}`"))),
        })
    }

    /// Some input can be replayed but shows no crawl, such as a table of clicks. The page then says why.
    fn diagnose(&self) -> Result<Diagnosis> {
        let today = self.report_on_the_live_file()?;
        let crawl = self.diagnosis(&SuggestOptions::default()).map_err(|why| explain(&why, why.settings()));
        self.request.cancel().check()?;
        Ok(Diagnosis::new(crawl.as_ref(), &today))
    }

    fn suggestions(&self) -> Result<String> {
        let suggestions = self.run(&SuggestOptions { family_drafts: true, ..SuggestOptions::default() })?;
        let as_code = suggestions.platform.as_deref();
        let as_code = as_code
            .and_then(|name| suggest::snippet_of_draft(name, &self.live_or_empty(), self.draft(), &self.request));
        let shutting_out = |token: &str| suggest::with_crawler_shut_out(self.draft(), token);
        Ok(parts::offers(&suggestions, self.draft(), &shutting_out, as_code.as_ref()))
    }

    fn with_policy(&self, purposes: &[Purpose]) -> Result<EditedDraft> {
        let edited = suggest::with_policy(&self.live_or_empty(), self.draft(), purposes, &self.request.catalogue)?;
        let is_same = edited.bytes() == self.draft().bytes();
        let summary =
            "Nothing was changed. Lines that you wrote, or that the live file has, decide about these crawlers.";
        Ok(EditedDraft { text: parts::text_of(edited.bytes()), summary: if is_same { summary } else { "" }.into() })
    }

    fn figures_without_traffic(&self, latest: &LatestReport) -> Result<DraftFigures> {
        let _turn = latest.0.lock();
        self.request.cancel().check()?;
        let catalogue = &self.request.catalogue;
        let findings = lint(std::slice::from_ref(self.draft()), catalogue, &[]);
        let changes = self.live().filter(|_| self.has_a_change()).map(|live| diff(live, self.draft(), catalogue));
        Ok(DraftFigures::without_traffic(&findings, self.draft(), changes.as_ref()))
    }

    fn tidy(&self) -> EditedDraft {
        let fixed = fix(self.draft(), &self.request.catalogue);
        let mut summary = Vec::new();
        render::write_fix_summary(&fixed, true, TextStyle::default(), &mut summary).expect("memory can be written");
        EditedDraft { text: parts::text_of(fixed.robots.bytes()), summary: String::from_utf8_lossy(&summary).into() }
    }
}
