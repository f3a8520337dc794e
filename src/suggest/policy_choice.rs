//! The choices about AI crawlers for a draft that the user is editing, who may go from any choice to any other.

use similar::DiffTag;

use super::policies::{self, AI_PURPOSES};
use super::policy::{self, GROUP_HEADING, Targets};
use super::proof::{check_size, for_every_crawler};
use crate::base::error::Result;
use crate::base::line_diff;
use crate::crawler::{Catalogue, Crawler, Purpose};
use crate::lint;
use crate::project::{Request, Site};
use crate::report::PolicyRow;
use crate::rules::matcher::Matchers;
use crate::rules::robots::{Directive, Line, LineEdit, Robots};
use crate::traffic::Traffic;

pub(crate) struct PolicyChoices {
    /// The choices, priced against the live file. At most one is `in_draft`.
    pub rows: Vec<PolicyRow>,
    /// For each purpose of AI, the known crawlers that the draft lets in.
    pub let_in: Vec<(Purpose, Vec<String>)>,
}

impl PolicyChoices {
    pub(crate) fn new(request: &Request, live: &Robots, draft: &Robots, traffic: Option<&Traffic>) -> Result<Self> {
        let catalogue = &request.catalogue;
        let host = request.drafts.iter().chain(&request.baselines).find_map(|file| file.normal_host());
        let site = Site { host, ..Site::new(live.owners_part(), None) };
        let mut rows = policies::side_by_side(&for_every_crawler(request), &[site], traffic, &[])?;

        let all = Targets::new(&AI_PURPOSES, catalogue);
        let let_in_by = |file: &Robots| -> Vec<&Crawler> {
            let matchers = [Matchers::new(file)];
            all.meant.iter().copied().filter(|crawler| lint::is_let_in(crawler, &matchers)).collect()
        };
        let let_in = let_in_by(draft);
        let is_as_today = let_in.iter().map(|one| &one.name).eq(let_in_by(live).iter().map(|one| &one.name));
        let is_met = |row: &PolicyRow| {
            let targets = Targets::new(&row.blocks, catalogue);
            if row.blocks.is_empty() { is_as_today } else { !let_in.iter().any(|crawler| targets.stops(crawler)) }
        };
        let strictest_met = rows.iter().rposition(is_met);
        rows.iter_mut().enumerate().for_each(|(index, row)| row.in_draft = Some(index) == strictest_met);

        let names_for = |purpose: Purpose| {
            let meant = Targets::new(&[purpose], catalogue).meant;
            let own = let_in.iter().filter(|crawler| meant.iter().any(|other| other.name == crawler.name));
            (purpose, own.map(|crawler| crawler.name.clone()).collect())
        };
        Ok(Self { rows, let_in: AI_PURPOSES.map(names_for).into() })
    }
}

/// Returns the draft with the crawlers of these purposes shut out, in place of any policy that was chosen before.
pub(crate) fn with_policy(
    live: &Robots,
    draft: &Robots,
    purposes: &[Purpose],
    catalogue: &Catalogue,
) -> Result<Robots> {
    let (draft, _) = policy::apply(&without_policies(&live.owners_part(), draft), purposes, catalogue)?;
    check_size(&draft)?;
    Ok(draft)
}

/// Takes out the groups that [`policy::apply`] has added since the live file, and gives their crawlers back the lines of
/// the live file that it turned into comments.
fn without_policies(live: &Robots, draft: &Robots) -> Robots {
    let [old, new] =
        [live, draft].map(|file| file.own_lines().iter().map(|line| line.raw.as_slice()).collect::<Vec<_>>());
    let mut is_added = vec![false; new.len()];
    let mut removed: Vec<&[u8]> = Vec::new();
    for run in line_diff::between(&old, &new).iter().filter(|run| run.tag() != DiffTag::Equal) {
        is_added[run.new_range()].fill(true);
        removed.extend(&old[run.old_range()]);
    }

    let lines = draft.own_lines();
    let mut edits = Vec::new();
    let mut tokens: Vec<String> = Vec::new();
    for start in (0..new.len()).filter(|&index| is_added[index] && new[index].starts_with(GROUP_HEADING.as_bytes())) {
        let agents = lines[start + 1..].iter().take_while(|line| line.directive == Directive::UserAgent);
        let end = start + 1 + agents.clone().count();
        // A rule that the user has put after the group would pass to the group above it.
        let next = lines.iter().skip(end + 1).find(|line| line.is_rule() || line.directive == Directive::UserAgent);
        if new.get(end).is_some_and(|rule| rule == b"Disallow: /") && !next.is_some_and(Line::is_rule) {
            tokens.extend(agents.map(|line| crate::url::text(line.value())));
            let gap = usize::from(start > 0 && new[start - 1].is_empty() && is_added[start - 1]);
            edits.push(LineEdit { start: start - gap, removed: end + 1 - start + gap, lines: Vec::new() });
        }
    }

    let mut is_of_a_freed_crawler = false;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
        let Some(former) = line.raw.strip_prefix(b"# ").filter(|former| is_added[index] && removed.contains(former))
        else {
            is_of_a_freed_crawler &= line.directive == Directive::Nothing;
            continue;
        };
        if let Some(agent) = Robots::parse("", former).agents().next() {
            is_of_a_freed_crawler = tokens.iter().any(|token| agent.names(token));
        }
        edits.extend(is_of_a_freed_crawler.then(|| LineEdit::replace(line.number, [former])));
    }
    draft.edited(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_back_from_any_policy_restores_the_live_groups_and_keeps_the_users_own_edits() {
        let catalogue = Catalogue::builtin();
        let groups = "User-agent: GPTBot\nDisallow: /private\n\nUser-agent: OAI-SearchBot\nAllow: /\n";
        let live = Robots::parse("", format!("{groups}\nUser-agent: *\nDisallow: /old\n").as_bytes());
        let own = Robots::parse("", format!("{groups}\nUser-agent: *\n# Disallow: /old\nDisallow: /new\n").as_bytes());
        let choose =
            |draft: &Robots, purposes: usize| with_policy(&live, draft, &AI_PURPOSES[..purposes], &catalogue).unwrap();
        for first in 1..=3 {
            for second in 0..=3 {
                let by_a_detour = choose(&choose(&own, first), second);
                assert_eq!(crate::url::text(by_a_detour.bytes()), crate::url::text(choose(&own, second).bytes()));
            }
        }
        assert_eq!(choose(&own, 0).bytes(), own.bytes());
    }
}
