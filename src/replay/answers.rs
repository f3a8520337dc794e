//! Puts every question of a replay to the traffic.

use super::questions::Questions;
use super::{Harms, JudgedProtected, ReplayOptions, protected_urls};
use crate::base::error::Result;
use crate::project::{Accounting, Accounts, Asking, Plan};
use crate::traffic::Coverage;

/// All that one walk over the traffic has found.
pub(super) struct Answers {
    pub accounts: Accounts,
    /// The questions, whose harms have been moved to `harms`.
    pub questions: Questions,
    pub harms: Harms,
    pub protected: JudgedProtected,
}

/// Walks the traffic once, to learn where each request went and to answer every question. Then it judges the protected
/// URLs.
pub(super) fn gather(plan: &Plan, options: &ReplayOptions) -> Result<Answers> {
    let no_harms = Harms::new(plan, options);
    let questions = Questions::new(plan, options, &no_harms)?;
    let new = || (Accounting::new(plan), Asking::new(plan, questions.clone()));
    let (accounting, asking) = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?;
    let mut questions = asking.question;
    let mut harms = questions.take_harms(&no_harms);
    let protected = protected_urls::judge_protected(plan, &mut questions, &mut harms)?;
    Ok(Answers { accounts: accounting.accounts, questions, harms, protected })
}
