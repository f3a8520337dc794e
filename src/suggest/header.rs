//! The decision on a suggested draft, which is the one that a replay gives.

use crate::base::setting::Setting;
use crate::finding::Severity;
use crate::report::{Decision, Header};

/// Takes over the decision of the draft's replay, with its errors and warnings and the harm that the live file does.
pub(super) fn adopt(header: &mut Header, mut replayed: Header) {
    replayed.findings.retain(|finding| finding.severity > Severity::Note || (finding.existing && finding.is_harm()));
    for finding in &mut replayed.findings {
        // Suggestions are for one file at a time.
        finding.settings.retain(|setting| *setting != Setting::FilePerHost);
    }
    let Header { report, answer, limits, .. } = std::mem::take(header);
    *header = Header { report, answer, limits, ..replayed };
}

/// Takes back the decision on a draft that adds only comments. To find no harm in it would pass for an all clear.
pub(super) fn mark_unchanged(header: &mut Header) {
    header.decision = Decision::NoChange;
    header.hosts.iter_mut().for_each(|host| host.decision = Decision::NoChange);
}
