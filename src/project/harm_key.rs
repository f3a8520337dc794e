//! What tells one harm of a draft from another.

use super::SiteRule;
use crate::finding::Code;

/// Whether a harm is new, or the live file does it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Standing {
    New,
    /// It is new, and only for Yandex in a group that its own parser would not give it.
    Disputed,
    /// The baseline blocks it too.
    Existing,
}

impl Standing {
    pub(crate) fn given(was_blocked: bool) -> Self {
        if was_blocked { Self::Existing } else { Self::New }
    }
}

/// The URLs with one key are one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct HarmKey {
    pub standing: Standing,
    pub code: Code,
    pub rule: SiteRule,
}
