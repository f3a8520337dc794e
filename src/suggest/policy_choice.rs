//! The choices about AI crawlers for a draft that the user is editing, who may go from any choice to any other.

use super::policies::{self, AI_PURPOSES};
use super::policy::{self, GROUP_HEADING, Targets};
use super::proof::{check_size, for_every_crawler};
use crate::base::error::Result;
use crate::crawler::{Catalogue, Crawler, Purpose};
use crate::lint;
use crate::project::{Request, Site};
use crate::report::{PolicyChoices, PolicyRow};
use crate::rules::matcher::Matchers;
use crate::rules::robots::{Directive, Line, LineEdit, Robots};
use crate::traffic::Traffic;

/// Prices each choice against the live file, and says which of them the draft carries out.
pub(crate) fn policy_choices(
    request: &Request,
    live: &Robots,
    draft: &Robots,
    traffic: Option<&Traffic>,
) -> Result<PolicyChoices> {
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
    Ok(PolicyChoices { rows, let_in: AI_PURPOSES.map(names_for).into() })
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
    let times_in_live = |text: &[u8]| live.own_lines().iter().filter(|line| line.raw == text).count();
    let lines = draft.own_lines();
    let is_new_heading = |&index: &usize| {
        let text = &lines[index].raw;
        let times_before = || lines[..index].iter().filter(|line| line.raw == *text).count();
        text.starts_with(GROUP_HEADING.as_bytes()) && times_before() >= times_in_live(text)
    };
    let mut edits = Vec::new();
    let mut tokens: Vec<String> = Vec::new();
    for start in (0..lines.len()).filter(is_new_heading) {
        let agents = lines[start + 1..].iter().take_while(|line| line.directive == Directive::UserAgent);
        let end = start + 1 + agents.clone().count();
        // A rule that the user has put after the group would pass to the group above it.
        let next = lines.iter().skip(end + 1).find(|line| line.is_rule() || line.directive == Directive::UserAgent);
        if lines.get(end).is_some_and(|rule| rule.raw == b"Disallow: /") && !next.is_some_and(Line::is_rule) {
            tokens.extend(agents.map(|line| crate::url::text(line.value())));
            let gap = usize::from(start > 0 && lines[start - 1].raw.is_empty());
            edits.push(LineEdit { start: start - gap, removed: end + 1 - start + gap, lines: Vec::new() });
        }
    }

    let mut is_of_a_freed_crawler = false;
    for line in lines.iter().filter(|line| !line.is_blank()) {
        let Some(former) = line.raw.strip_prefix(b"# ") else {
            is_of_a_freed_crawler &= line.directive == Directive::Nothing;
            continue;
        };
        let was_in_force = || times_in_live(former) > 0 && times_in_live(&line.raw) == 0;
        if let Some(agent) = Robots::parse("", former).agents().next() {
            is_of_a_freed_crawler = tokens.iter().any(|token| agent.names(token)) && was_in_force();
        }
        edits.extend((is_of_a_freed_crawler && was_in_force()).then(|| LineEdit::replace(line.number, [former])));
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
