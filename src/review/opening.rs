//! The draft against the baseline: what opens up, what changes unseen, and who disobeyed the live file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Review;
use crate::diff::{self, Cause};
use crate::finding::{Code, Finding};
use crate::replay::{Evidence, Topic};
use crate::report::{Opened, UnseenChange, Violation};
use crate::robots::{Robots, Rule};
use crate::words::{self, count};

/// One finding: a site, a watcher, the cause, and the line of the draft or of the baseline that it comes down to.
type Opening = (usize, u32, Cause, Option<u32>);

impl Review<'_, '_> {
    fn files(&self, site: usize) -> Option<[&Robots; 2]> {
        let site = self.stage.sites[site].site;
        Some([site.baseline.as_ref()?, &site.draft])
    }

    pub(super) fn opened(&self, findings: &mut Vec<Finding>) -> Vec<Opened> {
        let (mut rows, mut openings) = (Vec::new(), BTreeMap::<Opening, (Evidence, Opened, Option<&Rule>)>::new());
        for (site, topic, evidence) in self.tally.sorted_evidence() {
            let (Topic::Opened { watcher, baseline_rule, rule }, Some(files)) = (topic, self.files(site)) else {
                continue;
            };
            let crawler = &self.stage.sites[site].watchers[watcher as usize].0;
            let choices = files.map(|file| file.choose(&crawler.tokens));
            let (was, now) = (&files[0].rules[baseline_rule as usize], rule.map(|rule| &files[1].rules[rule as usize]));
            let mut read_now =
                choices[1].groups.iter().flat_map(|&group| &files[1].rules[files[1].groups[group].rules.clone()]);
            let is_gone = !read_now.any(|rule| !rule.allow && rule.pattern == was.pattern);
            let (cause, reason) = diff::cause(&choices, is_gone.then_some(was), now);
            let row = Opened {
                host: self.stage.sites[site].label.clone(),
                crawler: crawler.name.clone(),
                baseline_line: was.line,
                baseline_rule: was.text.clone(),
                line: now.map(|rule| rule.line),
                cause,
                reason,
                urls: evidence.urls,
                requests: evidence.count,
                top: evidence.top(self.stage.shows_hosts()),
            };
            let line = match cause {
                Cause::Group => choices[1].line,
                Cause::RuleRemoved => Some(was.line),
                Cause::RuleAdded => row.line,
            };
            let gone = (cause == Cause::RuleRemoved).then_some(was);
            openings
                .entry((site, watcher, cause, line))
                .or_insert_with(|| (Evidence::default(), row.clone(), gone))
                .0
                .merge(evidence);
            rows.push(row);
        }
        for ((site, _, _, line), (evidence, row, gone)) in openings {
            findings.push(self.opening_finding(site, line, &evidence, &row, gone));
        }
        rows.sort_by_key(|row| Reverse(row.urls));
        rows
    }

    fn opening_finding(
        &self,
        site: usize,
        line: Option<u32>,
        evidence: &Evidence,
        row: &Opened,
        gone: Option<&Rule>,
    ) -> Finding {
        let staged = &self.stage.sites[site];
        let watcher = staged.watchers.iter().find(|watcher| watcher.0.name == row.crawler);
        let reads_star =
            watcher.is_some_and(|watcher| staged.site.draft.choose(&watcher.0.tokens).token.as_deref() == Some("*"));
        let who = match row.crawler.as_str() {
            "*" => "crawlers with no group of their own".into(),
            name if reads_star && row.cause != Cause::Group => format!("{name} and others that read *"),
            name => name.to_string(),
        };
        let (why, fix) = match row.cause {
            Cause::Group => {
                (row.reason.as_str(), "copy the rules that it should keep into the group that it reads now")
            }
            Cause::RuleRemoved => ("the draft drops this rule", "put the rule back, unless that is intended"),
            Cause::RuleAdded => ("this rule now wins", "narrow the Allow, unless that is intended"),
        };
        let message = format!("opens at least {} to {who}: {why}", count(evidence.urls, "URL"));
        let examples = evidence.top(self.stage.shows_hosts()).into_iter().take(5).map(|url| url.name).collect();
        let finding = Finding {
            host: staged.label.clone(),
            examples,
            weight: evidence.urls,
            ..Finding::new(Code::UrlsOpened, message)
        }
        .fix(fix);
        match (gone.zip(staged.site.baseline.as_ref()), line) {
            (Some((rule, baseline)), _) => finding.at(baseline, rule.line),
            (None, Some(line)) => finding.at(&staged.site.draft, line),
            (None, None) => finding.in_file(&staged.site.draft),
        }
    }

    pub(super) fn unseen_changes(&self) -> Vec<UnseenChange> {
        let cases = self
            .tally
            .cases
            .keys()
            .map(|case| (self.stage.site_of_seat(case.seat as usize), (case.baseline_rule, case.rule)));
        let opened = self.tally.evidence.keys().filter_map(|&(site, topic)| match topic {
            Topic::Opened { baseline_rule, rule, .. } => Some((site as usize, (Some(baseline_rule), rule))),
            _ => None,
        });
        let (seen, mut unseen): (BTreeSet<_>, _) = (cases.chain(opened).collect(), Vec::new());
        for (index, site) in self.stage.sites.iter().enumerate() {
            let changes =
                site.diff.iter().flat_map(|diff| &diff.changes).filter(|change| !seen.contains(&(index, change.pair)));
            unseen.extend(changes.map(|change| UnseenChange { host: site.label.clone(), change: change.clone() }));
        }
        unseen
    }

    pub(super) fn violations(&self, findings: &mut Vec<Finding>) -> Option<Vec<Violation>> {
        let since = self.stage.options.live_since?;
        let mut rows = Vec::new();
        for (site, topic, evidence) in self.tally.sorted_evidence() {
            let (Topic::Violation { actor, baseline_rule }, Some([baseline, _])) = (topic, self.files(site)) else {
                continue;
            };
            let (rule, crawler) =
                (&baseline.rules[baseline_rule as usize], self.stage.cast.actors[actor as usize].name.clone());
            let (host, top) = (self.stage.sites[site].label.clone(), evidence.top(self.stage.shows_hosts()));
            let message = format!(
                "{crawler} made {} that this line has forbidden since {since}",
                words::count(evidence.count, "request")
            );
            let fix = match self.stage.cast.checked[actor as usize] {
                true => "robots.txt does not stop it; block it on the server or the CDN",
                false => "they may be impostors' requests; check the addresses with --verify or --ip-ranges",
            };
            let examples = top.iter().take(3).map(|url| url.name.clone()).collect();
            let finding = Finding {
                host: host.clone(),
                examples,
                weight: evidence.count,
                ..Finding::new(Code::Violations, message)
            };
            findings.push(finding.at(baseline, rule.line).fix(fix));
            rows.push(Violation {
                host,
                crawler,
                baseline_line: rule.line,
                baseline_rule: rule.text.clone(),
                requests: evidence.count,
                top,
            });
        }
        rows.sort_by_key(|row| Reverse(row.requests));
        Some(rows)
    }
}
