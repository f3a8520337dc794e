//! Lists each crawled URL with its family.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::base::bounded::BoundedList;
use crate::base::error::Result;
use crate::families::{CountedUrl, Families, FamilyKey};
use crate::project::Plan;
use crate::report::CompactFamilyUrl;
use crate::traffic::PathList;

/// Returns the busiest `most` URLs, busiest first. `rows` gives the index of each family's row.
pub(super) fn of(
    plan: &Plan,
    urls: &PathList<CountedUrl>,
    families: &Families,
    rows: &HashMap<FamilyKey, usize>,
    most: usize,
) -> Result<Vec<CompactFamilyUrl>> {
    let mut all = BoundedList::new(Some(most));
    let parts = urls.fold(
        plan.request.cancel(),
        || all.clone(),
        |part, url, path| {
            let record = url.record(None);
            if let Some(&family) =
                rows.get(&families.key_of(&record, path.for_matching())).filter(|_| record.requests > 0)
            {
                let path = path.shown().into_owned();
                part.push(
                    CompactFamilyUrl { requests: Reverse(record.requests), path, family, landings: record.landings },
                    Ord::cmp,
                );
            }
        },
    )?;
    parts.into_iter().for_each(|part| all.merge(part));
    Ok(all.take_sorted(|url| url.requests, Ord::cmp))
}
