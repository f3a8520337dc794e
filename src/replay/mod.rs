//! Traffic and matchers to the answers that a review needs.
//!
//! A [`Plan`] says who is judged by which rules. One walk over the traffic then judges each distinct URL once, and
//! shows it to every question.

mod accounting;
mod evidence;
mod judged_url;
mod memo;
mod options;
mod plan;
mod protected;
pub(crate) mod questions;
mod roles;
mod site;
mod variants;
mod verdicts;

use accounting::Accounting;
pub(crate) use accounting::Accounts;
pub(crate) use evidence::Evidence;
pub(crate) use judged_url::{Amount, Ruling};
pub use options::ReplayOptions;
pub(crate) use plan::{Plan, PlannedSite, SiteCrawler, SiteId, SiteRule};
pub(crate) use protected::{JudgedProtected, judge_protected};
use questions::{Asking, Question, Questions};
pub(crate) use roles::{CrawlerId, Place};
pub use site::Site;
pub(crate) use verdicts::for_each_verdict;

use crate::error::Result;
use crate::traffic::Coverage;

/// Walks the traffic once, to learn where each request went and to answer every question.
pub(crate) fn run(plan: &Plan) -> Result<(Accounts, Questions)> {
    let questions = Questions::new(plan)?;
    let new = || (Accounting::new(plan), Asking::new(plan, questions.clone()));
    let (accounting, asking) = plan.traffic.walk(Coverage::All, &plan.options.cancel, new)?;
    Ok((accounting.accounts, asking.question))
}
