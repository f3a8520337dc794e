//! The key by which the URLs that a draft harms are grouped into findings.

use super::SiteRule;
use crate::finding::Code;

/// Whether a harm is new, or the live file does it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum HarmStatus {
    New,
    /// The baseline blocks the URL too.
    Existing,
}

impl HarmStatus {
    pub(crate) fn given(was_blocked: bool) -> Self {
        if was_blocked { Self::Existing } else { Self::New }
    }
}

/// One kind of harm by one rule. All URLs with the same key make one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct HarmKey {
    pub harm_status: HarmStatus,
    pub code: Code,
    pub rule: SiteRule,
}
