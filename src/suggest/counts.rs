//! Puts every URL in its family, so that each figure that is shown is exact.

use foldhash::HashMap;

use super::fit::{ChoiceOverlaps, Fit};
use super::sections::{Sections, SiteSection};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::rules::matcher::Search;
use crate::traffic::PathList;
use crate::waste::{Tally, UrlRecord, UrlRole};

#[derive(Default)]
pub(super) struct FamilyCounts {
    pub overlaps: ChoiceOverlaps,
    /// The overlaps of the back-test.
    pub early_overlaps: ChoiceOverlaps,
    pub sections: HashMap<SiteSection, Tally>,
    pub protected: HashMap<SiteSection, u64>,
}

impl FamilyCounts {
    pub(super) fn new(
        urls: &PathList<UrlRecord>,
        fit: &Fit,
        early_fit: Option<&Fit>,
        sections: &Sections,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let parts = urls.fold(cancel, <(Self, Search)>::default, |(part, search), record, path| {
            let path = path.for_matching();
            let matching = fit.matching(&record, path, search);
            if matching.first().is_some() {
                *part.overlaps.0.entry(matching).or_default() += record.tally;
            } else if record.role == UrlRole::Protected {
                *part.protected.entry(sections.of(&record, path)).or_default() += 1;
            } else {
                *part.sections.entry(sections.of(&record, path)).or_default() += record.tally;
            }
            let matching = early_fit.map(|fit| fit.matching(&record, path, search)).unwrap_or_default();
            if matching.first().is_some() {
                *part.early_overlaps.0.entry(matching).or_default() += record.tally;
            }
        })?;
        let mut all = Self::default();
        for (part, _) in parts {
            all.overlaps.merge(part.overlaps);
            all.early_overlaps.merge(part.early_overlaps);
            for (section, tally) in part.sections {
                *all.sections.entry(section).or_default() += tally;
            }
            for (section, urls) in part.protected {
                all.sections.entry(section).or_default();
                *all.protected.entry(section).or_default() += urls;
            }
        }
        Ok(all)
    }
}
