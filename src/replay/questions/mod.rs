//! What a replay asks of each URL. Each question is one small accumulator, in a file of its own.

use super::Plan;
use super::judged_url::{JudgedUrl, Workspace};
use crate::error::Result;
use crate::traffic::{Accumulator, UrlTraffic};

/// It is made once, and each thread then works on a clone of it. So what takes time to make goes in an `Arc`.
///
/// Which thread gets a URL, and when, differs from run to run. The answer must not depend on either.
pub(super) trait Question: Clone + Send + Sync {
    /// Having observed nothing. It is an error if the options ask for an answer that the traffic cannot give.
    fn new(plan: &Plan) -> Result<Self>;

    fn observe(&mut self, url: &JudgedUrl);

    fn merge(&mut self, other: Self);
}

/// For each `name: Type`, declares the module `name`, and a field `name` of [`Questions`] that holds its `Type`.
macro_rules! questions {
    ($($name:ident: $question:ident,)*) => {
        $(pub(crate) mod $name;)*

        /// Every question, asked in one walk.
        #[derive(Clone)]
        pub(crate) struct Questions {
            $(pub $name: $name::$question,)*
        }

        impl Question for Questions {
            fn new(plan: &Plan) -> Result<Self> {
                Ok(Self { $($name: Question::new(plan)?,)* })
            }

            #[inline]
            fn observe(&mut self, url: &JudgedUrl) {
                $(self.$name.observe(url);)*
            }

            fn merge(&mut self, other: Self) {
                $(self.$name.merge(other.$name);)*
            }
        }
    };
}

questions! {
    assets: Assets,
    changed_urls: ChangedUrls,
    days: Days,
    dead_ends: DeadEnds,
    landings: Landings,
    near_misses: NearMisses,
    openings: Openings,
    outranked: Outranked,
    patterns: Patterns,
    rulings: Rulings,
    top_urls: TopUrls,
    violations: Violations,
}

/// Puts a question to each URL of a walk.
pub(super) struct Asking<'p, 'a, Q> {
    plan: &'p Plan<'a>,
    workspace: Workspace,
    pub question: Q,
}

impl<'p, 'a, Q> Asking<'p, 'a, Q> {
    pub(super) fn new(plan: &'p Plan<'a>, question: Q) -> Self {
        Self { plan, workspace: Workspace::new(plan), question }
    }
}

impl<Q: Question> Accumulator for Asking<'_, '_, Q> {
    #[inline]
    fn observe(&mut self, url: &UrlTraffic) {
        if let Some(judged) = self.workspace.judge(self.plan, url) {
            self.question.observe(&judged);
        }
    }

    fn merge(&mut self, other: Self) {
        self.question.merge(other.question);
    }
}
