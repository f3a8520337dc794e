//! Each draft line by line, for the page.

use super::Review;
use crate::replay::{SiteId, SiteRule};
use crate::report::{Edit, Listing};

impl Review<'_, '_> {
    /// One for each site, if they are wanted.
    pub(super) fn listings(&self) -> Vec<Listing> {
        if !self.options.listing {
            return Vec::new();
        }
        self.plan.sites().keys().map(|site| self.listing(site)).collect()
    }

    fn listing(&self, site: SiteId) -> Listing {
        let files = self.plan.site(site);
        let mut lines = Listing::lines(files.draft, files.baseline);
        for line in &mut lines {
            if line.edit != Edit::Removed
                && let Some(rule) = files.draft.rule_at(line.number)
                && let Some(evidence) = self.questions.top_urls.decided.get(SiteRule { site, rule })
            {
                line.top = self.top_urls(evidence);
            }
        }
        let seen = self.figures.busiest.iter().filter(|who| who.site == site);
        let readers = seen.map(|who| {
            let crawler = self.plan.crawler(who.crawler);
            (crawler.name.clone(), files.draft.choose(&crawler.tokens).groups.to_vec())
        });
        Listing { lines, readers: readers.collect() }
    }
}
