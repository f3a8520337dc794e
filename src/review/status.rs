//! What each line is worth, as a status that can be acted on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Review;
use crate::finding::{Code, Finding};
use crate::lint::Checked;
use crate::matcher::{Search, Shape, Verdict};
use crate::replay::{Evidence, Topic, suggestion};
use crate::report::{LineRow, Status};
use crate::robots::Rule;
use crate::{url, words};

/// For a site and a rule: other rules, each with a weight.
type Relations = BTreeMap<(usize, u32), BTreeMap<u32, u64>>;

/// How the rules of the drafts stand to each other on this traffic.
#[derive(Default)]
struct Standing<'e> {
    /// Who wins where a rule matches and loses.
    beaten_by: Relations,
    /// Who would give the same verdict were a rule deleted.
    heirs: Relations,
    /// The variant of a rule that would match the most.
    near_misses: BTreeMap<(usize, u32), (u8, &'e Evidence)>,
    /// For a site and a group, the seats that read it and made requests.
    visitors: BTreeMap<(usize, usize), Vec<usize>>,
}

fn foremost(relations: &Relations, key: (usize, u32)) -> Option<(u32, usize)> {
    let others = relations.get(&key)?;
    others.iter().max_by_key(|(rule, weight)| (**weight, Reverse(**rule))).map(|(rule, _)| (*rule, others.len()))
}

impl Review<'_, '_> {
    /// One row for each rule of each site. Near misses are findings too.
    pub(super) fn lines(&self, checked: &[Checked], unit: &str, findings: &mut Vec<Finding>) -> Vec<LineRow> {
        let (standing, mut rows, mut search) = (self.standing(), Vec::new(), Search::default());
        for (site, staged) in self.stage.sites.iter().enumerate() {
            let draft = &staged.site.draft;
            let groups: Vec<String> =
                draft.groups.iter().map(|group| words::list(group.agents.iter().map(|agent| &agent.name), 3)).collect();
            let existing: BTreeSet<_> = staged
                .site
                .baseline
                .iter()
                .flat_map(|file| &file.rules)
                .map(|rule| (rule.allow, &rule.pattern))
                .collect();
            for (index, rule) in (0..).zip(&draft.rules) {
                let split = self.figures.by_rule.get(&(site, index)).copied().unwrap_or_default();
                let line_of = |(other, _): (u32, usize)| draft.rules[other as usize].line;
                let (status, status_detail) = if let Some(why) = checked[site].redundant.get(&index) {
                    (Status::Redundant, Some(why.reason()))
                } else if rule.allow && split.flips.landings > 0 {
                    (
                        Status::ProtectingLandings,
                        Some(format!("without it, {} would be blocked", words::count(split.flips.landings, "landing"))),
                    )
                } else if split.all.urls > 0 || split.all.landings > 0 {
                    let heir = foremost(&standing.heirs, (site, index));
                    let who = |heir: (u32, usize)| {
                        format!(
                            "line {}{} the rest",
                            line_of(heir),
                            if heir.1 > 1 { " and others take" } else { " takes" }
                        )
                    };
                    (Status::Deciding, heir.map(who))
                } else if let Some(winner) = foremost(&standing.beaten_by, (site, index)) {
                    (
                        Status::Shadowed,
                        Some(format!(
                            "line {}{} on this traffic",
                            line_of(winner),
                            if winner.1 > 1 { " and others win" } else { " wins" }
                        )),
                    )
                } else if let Some(&(form, evidence)) = standing.near_misses.get(&(site, index)) {
                    let (mut finding, detail) = self.near_miss(site, rule, form, evidence, unit);
                    if existing.contains(&(rule.allow, &rule.pattern)) {
                        finding.inherit();
                    }
                    findings.push(finding);
                    (Status::NearMiss, Some(detail))
                } else {
                    self.why_idle(site, rule, &standing, &mut search)
                };
                rows.push(LineRow {
                    host: staged.label.clone(),
                    line: rule.line,
                    rule: rule.text.clone(),
                    group: groups[rule.group].clone(),
                    verdict: Verdict::of(Some(rule)),
                    requests: split.all.sums.requests,
                    flips_if_deleted: split.flips.sums.requests,
                    newly_blocked: self.compared(split.newly_blocked.sums.requests),
                    landings: self.landings(split.all),
                    landings_blocked: self.landings(split.newly_blocked),
                    status,
                    status_detail,
                });
            }
        }
        rows
    }

    fn standing(&self) -> Standing<'_> {
        let mut standing = Standing::default();
        let relate = |relations: &mut Relations, key, other, weight: u64| {
            let held = relations.entry(key).or_default().entry(other).or_default();
            *held = held.saturating_add(weight);
        };
        for (case, amount) in &self.tally.cases {
            let (Some(rule), Some(runner_up)) = (case.rule, case.runner_up) else { continue };
            let site = self.stage.site_of_seat(case.seat as usize);
            relate(
                &mut standing.beaten_by,
                (site, runner_up),
                rule,
                amount.sums.requests.saturating_add(amount.landings),
            );
            if !case.flips() && amount.urls > 0 {
                relate(&mut standing.heirs, (site, rule), runner_up, amount.sums.requests);
            }
        }
        for (&(site, loser, winner), &weight) in &self.tally.outranked {
            relate(&mut standing.beaten_by, (site as usize, loser), winner, weight);
        }
        for (site, topic, evidence) in self.tally.sorted_evidence() {
            if let Topic::NearMiss { rule, form } = topic {
                let best = standing.near_misses.entry((site, rule)).or_insert((form, evidence));
                *best = if evidence.count > best.1.count { (form, evidence) } else { *best };
            }
        }
        for (&seat, _) in self.figures.by_seat.iter().filter(|(_, split)| split.all.urls > 0) {
            let (staged, crawler) = self.stage.seated(seat);
            for &group in staged.site.draft.choose(&crawler.tokens).groups {
                standing.visitors.entry((self.stage.site_of_seat(seat), group)).or_default().push(seat);
            }
        }
        standing
    }

    fn near_miss(&self, site: usize, rule: &Rule, form: u8, evidence: &Evidence, unit: &str) -> (Finding, String) {
        let pattern = suggestion(&rule.pattern, form, &evidence.first_path());
        let unit = if evidence.count == 1 { unit.strip_suffix('s').unwrap_or(unit) } else { unit };
        let detail = format!("{} would match {} {unit}", words::shorten(&pattern, 80), words::number(evidence.count));
        let key = if rule.allow { "Allow" } else { "Disallow" };
        let fix = match form {
            0 => format!("write `{key}: {pattern}`, as paths are case-sensitive"),
            _ => format!("add `{key}: {pattern}`, if those URLs are meant too"),
        };
        let examples = evidence.top(self.stage.shows_hosts()).into_iter().take(3).map(|url| url.name).collect();
        let finding = Finding {
            examples,
            weight: evidence.count,
            ..Finding::new(Code::NearMiss, format!("it matches nothing; {detail}"))
        };
        (self.on_line(site, rule.line, finding.fix(fix)), detail)
    }

    /// Why a rule has nothing to show.
    fn why_idle(&self, site: usize, rule: &Rule, standing: &Standing, search: &mut Search) -> (Status, Option<String>) {
        let unobservable = |why: &str| (Status::Unobservable, Some(why.to_string()));
        let Some(shape) = Shape::all(&rule.pattern).into_iter().find(|shape| !url::is_robots_txt(shape.generic_path()))
        else {
            return (Status::NoTraffic, Some("it can never match".into()));
        };
        let Some(seats) = standing.visitors.get(&(site, rule.group)) else {
            let agents = &self.stage.sites[site].site.draft.groups[rule.group].agents;
            let is_control = |name: &str| self.stage.catalogue.get(name).is_some_and(|crawler| crawler.control_token);
            return match agents.iter().all(|agent| is_control(&agent.name)) {
                true => unobservable("its token never appears in logs"),
                false => unobservable("no crawler that reads it was replayed"),
            };
        };
        let mut baselines = seats.iter().map(|&seat| self.stage.views[seat].baseline);
        match baselines.all(|baseline| {
            baseline.is_some_and(|index| self.stage.matchers[index].judge(shape.generic_path(), search).blocked)
        }) {
            true => unobservable("the baseline already blocks it"),
            false => (Status::NoTraffic, None),
        }
    }
}
