//! Traffic and matchers to the answers that a review needs.
//!
//! A [`Plan`] says who is judged by which rules. One walk over the traffic then judges each distinct URL once, and
//! shows it to every question.

mod cohorts;
mod harms;
mod options;
mod protected_urls;
mod questions;
mod review;
mod search;
mod trials;
mod variants;
mod verdicts;

use cohorts::MemberId;
use harms::{HarmSums, HarmedUrl, Harms, Stake};
pub use options::ReplayOptions;
use protected_urls::JudgedProtected;
use questions::Questions;
pub use review::replay;
pub use search::{Query, search};
use trials::{Trial, run_trials};
pub(crate) use verdicts::Verdicts;

use crate::base::error::Result;
use crate::project::{Accounting, Accounts, Asking, Plan};
use crate::traffic::Coverage;

/// All that a replay has learnt.
pub(crate) struct Replayed {
    pub accounts: Accounts,
    /// Their harms have been taken out.
    pub questions: Questions,
    pub harms: Harms,
    pub protected: JudgedProtected,
}

/// Walks the traffic once, to learn where each request went and to answer every question. Then it judges the protected
/// URLs.
pub(crate) fn run(plan: &Plan, options: &ReplayOptions) -> Result<Replayed> {
    let no_harms = Harms::new(plan, options);
    let questions = Questions::new(plan, options, &no_harms)?;
    let new = || (Accounting::new(plan), Asking::new(plan, questions.clone()));
    let (accounting, asking) = plan.traffic.walk(Coverage::All, &plan.options.cancel, new)?;
    let mut questions = asking.question;
    let mut harms = questions.take_harms(&no_harms);
    let protected = protected_urls::judge_protected(plan, &mut questions, &mut harms)?;
    Ok(Replayed { accounts: accounting.accounts, questions, harms, protected })
}
