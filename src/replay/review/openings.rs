//! Reports the URLs that the draft opens up, and the changes from the baseline that no traffic shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Review;
use crate::base::sort::StableSort;
use crate::crawler::Parser;
use crate::finding::fact::{Closing, OpenedTo};
use crate::finding::{Fact, Finding};
use crate::project::{Evidence, SiteId, with_evidence};
use crate::replay::cohorts::MemberId;
use crate::replay::questions::openings::Opening;
use crate::report::{Opened, UnseenChange};
use crate::rules::diff::{Cause, OldNew, Reason, RulePair};
use crate::rules::robots::{LineEdit, Robots, Rule};

/// The cause of some openings. All openings with the same key make one finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CauseKey {
    site: SiteId,
    to: MemberId,
    cause: Cause,
    /// The baseline's line for a removed rule, and otherwise the draft's. `None` if the crawler now reads no group.
    line: Option<u32>,
}

/// The openings with one key.
struct SharedCause<'a> {
    /// The file that the key's line is in.
    file: &'a Robots,
    to: OpenedTo,
    reason: Reason,
    closing: Closing,
    evidence: Evidence,
    /// The edits that would block the URLs again.
    edits: Vec<LineEdit>,
}

impl Review<'_, '_> {
    #[inline(never)]
    pub(super) fn opened(&self, findings: &mut Vec<Finding>) -> Vec<Opened> {
        let mut rows = Vec::new();
        let mut seen = HashSet::default();
        let mut by_cause: BTreeMap<CauseKey, SharedCause> = BTreeMap::new();
        for (opening, evidence) in self.questions.openings.sorted(self.plan) {
            let site = self.plan.site(opening.site);
            let Some(baseline) = site.baseline else { continue };
            let files = OldNew { old: baseline, new: site.draft };
            // Crawlers that read the same groups with different parsers mostly gain the same URLs, which is one
            // opening.
            let groups = files.map(|file| file.choose(self.questions.openings.crawler(opening)).selection.groups);
            if !seen.insert((opening.site, groups, opening.baseline_rule, opening.rule, evidence.urls, evidence.count))
            {
                continue;
            }
            let (key, shared) = self.cause_of(opening, files);
            let baseline_rule = &baseline.rules[opening.baseline_rule];
            rows.push(Opened {
                host: site.label.clone(),
                crawler: self.questions.openings.crawler(opening).name.clone(),
                baseline_line: baseline_rule.line,
                baseline_rule: baseline_rule.text.clone(),
                line: site.draft.rule(opening.rule).map(|rule| rule.line),
                cause: key.cause,
                reason: shared.reason.to_string(),
                urls: evidence.urls,
                requests: evidence.count,
                top: self.top_urls(evidence),
            });
            let shared = by_cause.entry(key).or_insert(shared);
            shared.evidence.merge(evidence);
            self.close(opening, key.cause, baseline, shared);
        }
        for (key, SharedCause { file, to, reason, closing, evidence, edits }) in by_cause {
            let mut finding = Finding::new(Fact::UrlsOpened { urls: evidence.urls, to, reason, closing });
            finding.stated_edits = edits;
            let finding = with_evidence(self.plan, finding, key.site, &evidence, 5);
            findings.push(match key.line {
                Some(line) => finding.at(file, line),
                None => finding.in_file(file),
            });
        }
        rows.stable_sort_by_key(|row| Reverse(row.urls));
        rows
    }

    /// Returns the cause of an opening, with no evidence yet.
    fn cause_of<'f>(&self, opening: Opening, files: OldNew<&'f Robots>) -> (CauseKey, SharedCause<'f>) {
        let crawler = self.questions.openings.crawler(opening);
        let choices = files.map(|file| file.choose(crawler));
        let old_rule = &files.old.rules[opening.baseline_rule];
        let new_rule = files.new.rule(opening.rule);
        let is_kept = files.new.rules_in(choices.new.selection).any(|(_, rule)| rule.meaning() == old_rule.meaning());
        let reason = Reason::new(&choices, if is_kept { None } else { Some(old_rule) }, new_rule);
        let cause = reason.cause();
        let (file, line) = match cause {
            Cause::Group => (files.new, choices.new.line),
            Cause::RuleRemoved => (files.old, Some(old_rule.line)),
            Cause::RuleAdded => (files.new, new_rule.map(|rule| rule.line)),
        };
        let to = if crawler.name == "*" {
            OpenedTo::Unnamed
        } else if choices.new.token.as_deref() == Some("*") && cause != Cause::Group && crawler.parser == Parser::Google
        {
            OpenedTo::StarReaders(crawler.name.clone())
        } else {
            OpenedTo::Crawler(crawler.name.clone())
        };
        let key = CauseKey { site: opening.site, to: opening.to, cause, line };
        (
            key,
            SharedCause {
                file,
                to,
                reason,
                closing: Closing::default(),
                evidence: Evidence::default(),
                edits: Vec::new(),
            },
        )
    }

    /// Adds the edits to the draft that would block an opening's URLs again, for its crawler and for no other.
    fn close(&self, opening: Opening, cause: Cause, baseline: &Robots, shared: &mut SharedCause) {
        let draft = self.plan.site(opening.site).draft;
        let crawler = self.questions.openings.crawler(opening);
        let old_rule = &baseline.rules[opening.baseline_rule];
        let former = baseline.choose(crawler);
        let token = former.token.unwrap_or_default();
        if draft.groups_naming(&token).is_empty() && !(token == "*" && draft.choose(crawler).token.is_some()) {
            let rules = baseline.rules_in(former.selection).map(|(_, rule)| rule.text.clone());
            shared.edits.push(LineEdit::append([format!("User-agent: {token}")].into_iter().chain(rules)));
            shared.closing.lost_group = Some(token);
            return;
        }
        let strength = |rule: &Rule| crawler.parser.strength(&rule.pattern);
        let stronger_allow = draft.rule(opening.rule).filter(|allow| strength(allow) >= strength(old_rule));
        shared.edits.extend(stronger_allow.map(|allow| LineEdit::deleting_rule(allow.line)));
        if cause != Cause::RuleAdded {
            shared.edits.extend(
                draft
                    .choose(crawler)
                    .selection
                    .groups
                    .first()
                    .map(|&group| draft.adding_to(group, old_rule.text.clone())),
            );
            shared.closing.stronger_allow = shared.closing.stronger_allow.or(stronger_allow.map(|allow| allow.line));
        }
    }

    /// Returns the proven changes whose pair of rules applies to no request, landing or opened URL.
    #[inline(never)]
    pub(super) fn unseen_changes(&self) -> Vec<UnseenChange> {
        let mut seen: HashSet<(SiteId, RulePair)> = HashSet::default();
        for ruling in self.questions.rulings.amounts.keys() {
            seen.insert((ruling.who.site, RulePair { old: ruling.baseline_rule, new: ruling.rule }));
        }
        for (opening, _) in self.questions.openings.sorted(self.plan) {
            seen.insert((opening.site, RulePair { old: Some(opening.baseline_rule), new: opening.rule }));
        }
        let mut unseen = Vec::new();
        for site in self.plan.sites().keys() {
            let Some(diff) = self.plan.diff(site) else { continue };
            let changes = diff.changes.iter().filter(|change| !seen.contains(&(site, change.pair)));
            unseen.extend(changes.map(|change| UnseenChange { host: self.host(site), change: change.clone() }));
        }
        unseen
    }
}
