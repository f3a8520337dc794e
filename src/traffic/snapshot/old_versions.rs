//! Converts snapshots of versions 1 and 2 to today's model. No other file knows how they differ.
//!
//! Both have today's columns and fewer kinds of row, so their rows are parsed like any others.

use serde::{Deserialize, Serialize};

use crate::traffic::metadata::Omissions;

/// The loads of a referring page in version 1, which has no counts. It lists only pages whose loads are counted today,
/// and 0 would mark them as uncounted.
pub(super) const LOADS_WITHOUT_COUNT: u64 = 1;

/// The part of an end row that says whether any of the traffic was first stored in an old version.
///
/// A rewrite or a merge cannot bring back what that version left out, so it must pass this on.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SnapshotAncestry {
    /// Version 1 itself does not write this key, so its absence means true.
    from_version_1: Option<bool>,
    /// Whether any was stored as version 2 or 1, neither of which writes this key.
    from_version_2: Option<bool>,
}

impl SnapshotAncestry {
    /// Returns the ancestry to write for traffic with these omissions. Only old versions omit anything.
    pub(super) fn of(omissions: Omissions) -> Self {
        Self { from_version_1: Some(omissions.ai_visits), from_version_2: Some(omissions.other_uses) }
    }

    pub(super) fn omissions(&self) -> Omissions {
        let is_old = self.from_version_1.unwrap_or(true);
        Omissions {
            ai_visits: is_old,
            image_visits: is_old,
            other_resources: is_old,
            kind_of_filtered: is_old,
            other_uses: self.from_version_2.unwrap_or(true),
        }
    }
}
