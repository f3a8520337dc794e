//! What a replay asks of each URL. Each question is one small accumulator, in a file of its own.

use super::judged_url::{JudgedUrl, Workspace};
use super::{Harms, Plan};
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
    ai_visits: AiVisits,
    assets: Assets,
    by_host: ByHost,
    changed_urls: ChangedUrls,
    days: Days,
    dead_ends: DeadEnds,
    images: Images,
    landings: Landings,
    masked: MaskedValues,
    near_misses: NearMisses,
    open_pages: OpenPages,
    openings: Openings,
    outranked: Outranked,
    pagination: Pagination,
    patterns: Patterns,
    rulings: Rulings,
    savings: Savings,
    sitemaps: Sitemaps,
    top_urls: TopUrls,
    violations: Violations,
}

impl Questions {
    /// Takes out the harms that all questions have found.
    pub(super) fn take_harms(&mut self, plan: &Plan) -> Harms {
        let mut all = Harms::new(plan);
        for harms in [
            &mut self.ai_visits.harms,
            &mut self.assets.harms,
            &mut self.dead_ends.harms,
            &mut self.images.harms,
            &mut self.landings.harms,
            &mut self.pagination.harms,
            &mut self.sitemaps.harms,
        ] {
            all.merge(std::mem::replace(harms, Harms::new(plan)));
        }
        all
    }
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
