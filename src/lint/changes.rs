//! Reports what a draft changes beside its rules: its sitemaps, its other directives, and the blocks that it is served
//! with.

use foldhash::HashSet;

use super::cancelled;
use crate::crawler::Catalogue;
use crate::finding::fact::DirectiveFact;
use crate::finding::{Fact, Finding};
use crate::rules::diff::{DirectiveChange, OldNew};
use crate::rules::matcher::Matchers;
use crate::rules::robots::{BlockPlace, Directive, Line, Robots};
use crate::url;

/// Says with which managed blocks of `live` a draft is judged, and which of its lines those make useless.
pub fn check_served(live: &Robots, draft: &Robots, catalogue: &Catalogue) -> Vec<Finding> {
    let served = draft.served_in_place_of(live);
    let mut findings = Vec::new();
    cancelled::check(&Matchers::new(&served), catalogue, &mut findings);
    findings.retain(|finding| matches!(finding.fact(), Some(Fact::RuleCancelled { manager: Some(_), .. })));
    check_added_blocks(&served).into_iter().chain(findings).collect()
}

/// Reports each block that was added to a draft, and each copy of one that the draft has edited in vain.
pub(crate) fn check_added_blocks(draft: &Robots) -> Vec<Finding> {
    let would_be_missed = |line: &Line| match line.directive {
        _ if line.value.is_empty() => false,
        Directive::Sitemap => draft.own_lines().iter().all(|own| own.sitemap() != line.sitemap()),
        _ => line.is_rule(),
    };
    let mut findings = Vec::new();
    for block in draft.added_blocks() {
        let manager = block.manager;
        let may_be_lost =
            manager.place == BlockPlace::Within && block.lines.clone().any(|line| would_be_missed(draft.line(line)));
        findings
            .push(Finding::new(Fact::BlockAdded { manager, lines: block.lines.clone(), may_be_lost }).in_file(draft));
        if let Some(copy) = draft.managed.iter().find(|copy| !copy.is_added && copy.manager == manager) {
            let mut finding = Finding::new(Fact::BlockEdited { manager }).in_file(draft);
            finding.line = Some(*copy.lines.start());
            findings.push(finding);
        }
    }
    findings
}

/// Returns a finding for each change. Sitemaps that are lost are warnings, unless their host gains as many.
pub(crate) fn changed_directives(files: OldNew<&Robots>, changes: &[DirectiveChange]) -> Vec<Finding> {
    let is_sitemap = |change: &&DirectiveChange| change.key == "Sitemap";
    let hosts = |value: fn(&DirectiveChange) -> Option<&str>| -> Vec<String> {
        changes.iter().filter(is_sitemap).filter_map(value).filter_map(site_of).collect()
    };
    let gained = hosts(|change| change.value.as_deref());
    let dropped = hosts(|change| change.baseline_value.as_deref());
    let times = |host: &String, hosts: &[String]| hosts.iter().filter(|other| *other == host).count();
    let mut shrinking: HashSet<&String> = dropped.iter().collect();
    shrinking.retain(|host| times(host, &dropped) > times(host, &gained));
    let finding = |change: &DirectiveChange| {
        let lost = change.baseline_value.as_ref().filter(|_| is_sitemap(&change));
        // A sitemap that no crawler could find is no loss.
        let lost = lost.filter(|address| {
            site_of(address).is_some_and(|host| shrinking.contains(&host) && !url::is_private_host(&host))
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
