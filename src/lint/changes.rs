//! Reports what a draft changes beside its rules: its sitemaps, its other directives, and the blocks that it is served
//! with.

use crate::finding::fact::DirectiveFact;
use crate::finding::{Fact, Finding};
use crate::rules::diff::{DirectiveChange, OldNew};
use crate::rules::robots::Robots;
use crate::url;

/// Says with which managed blocks of `live` a draft is judged, and warns of a block that the draft has edited in vain.
pub fn check_served(live: &Robots, draft: &Robots) -> Vec<Finding> {
    let served = draft.served_in_place_of(live);
    let mut findings = Vec::new();
    for block in served.added_blocks() {
        let manager = block.manager;
        findings.push(Finding::new(Fact::BlockAdded { manager, lines: block.lines.clone() }).in_file(draft));
        if let Some(copy) = served.managed.iter().find(|copy| !copy.is_added && copy.manager == manager) {
            let mut finding = Finding::new(Fact::BlockEdited { manager }).in_file(draft);
            finding.line = Some(*copy.lines.start());
            findings.push(finding);
        }
    }
    findings
}

/// Returns a finding for each change. A sitemap that is lost is a warning, and one that is renamed on its host is not.
pub(crate) fn changed_directives(files: OldNew<&Robots>, changes: &[DirectiveChange]) -> Vec<Finding> {
    let is_sitemap = |change: &&DirectiveChange| change.key == "Sitemap";
    let new_sitemaps = changes.iter().filter(is_sitemap).filter_map(|change| change.value.as_deref());
    let new_hosts: Vec<String> = new_sitemaps.filter_map(site_of).collect();
    let finding = |change: &DirectiveChange| {
        let lost = change.baseline_value.as_ref().filter(|_| is_sitemap(&change));
        // A sitemap that no crawler could find is no loss.
        let lost = lost.filter(|address| {
            site_of(address).is_some_and(|host| !new_hosts.contains(&host) && !url::is_private_host(&host))
        });
        let fact = match lost {
            Some(address) => DirectiveFact::SitemapDropped {
                address: address.clone(),
                other_host: change.value.as_deref().and_then(site_of),
            },
            None => DirectiveFact::Changed(change.clone()),
        };
        let finding = Finding::new(Fact::Directive(fact));
        match (change.line, change.baseline_line) {
            (Some(line), _) => finding.at(files.new, line),
            (None, Some(line)) => finding.at(files.old, line),
            (None, None) => finding.in_file(files.new),
        }
    };
    changes.iter().map(finding).collect()
}

/// Returns the host of a whole URL, without a leading `www.`.
fn site_of(address: &str) -> Option<String> {
    let host = url::host(url::without_scheme(address.as_bytes())?);
    Some(host.strip_prefix("www.").map_or_else(|| host.clone(), String::from))
}
