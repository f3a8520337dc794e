//! The choices about AI crawlers for a draft that the user is editing, who may go from any choice to any other.

use std::collections::HashMap;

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
        let own = let_in.iter().filter(|crawler| crawler.serves(purpose));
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
    let (draft, _) = policy::apply(&without_policies(&live.owners_part(), draft, catalogue), purposes, catalogue)?;
    check_size(&draft)?;
    Ok(draft)
}

/// Undoes what [`policy::apply`] has done to the draft since the live file.
fn without_policies(live: &Robots, draft: &Robots, catalogue: &Catalogue) -> Robots {
    let mut live_lines: HashMap<&[u8], usize> = HashMap::new();
    live.own_lines().iter().for_each(|line| *live_lines.entry(&line.raw).or_default() += 1);
    let times_in_live = |text: &[u8]| live_lines.get(text).copied().unwrap_or(0);
    let lines = draft.own_lines();
    let is_new_heading = |&index: &usize| {
        let text = &lines[index].raw;
        let times_before = || lines[..index].iter().filter(|line| line.raw == *text).count();
        text.starts_with(GROUP_HEADING.as_bytes()) && times_before() >= times_in_live(text)
    };
    let ai_crawlers = Targets::new(&AI_PURPOSES, catalogue).meant;
    let names_an_ai_crawler = |line: &&Line| {
        let mut tokens = ai_crawlers.iter().flat_map(|crawler| &crawler.tokens);
        tokens.any(|token| token.as_bytes().eq_ignore_ascii_case(line.value()))
    };
    let mut edits = Vec::new();
    let mut freed_tokens: Vec<String> = Vec::new();
    for heading in (0..lines.len()).filter(is_new_heading) {
        let Some(first) = lines.get(heading + 1).filter(|line| line.directive == Directive::UserAgent) else {
            continue;
        };
        let Some(group) = draft.group_at(first.number) else { continue };
        let (names, rest): (Vec<&Line>, Vec<&Line>) = draft
            .lines_of(group)
            .filter(|line| line.is_of_a_group())
            .partition(|line| line.directive == Directive::UserAgent);
        let (freed, others): (Vec<&Line>, Vec<&Line>) = names.into_iter().partition(names_an_ai_crawler);
        freed_tokens.extend(freed.iter().map(|line| crate::url::text(line.value())));
        // A name that the user has added keeps the rules. With no name left, they would pass to the group above.
        let gap = lines[..heading].last().filter(|line| line.raw.is_empty());
        let rest = rest.into_iter().chain(gap).filter(|_| others.is_empty());
        edits.extend(freed.into_iter().chain(rest).chain([&lines[heading]]).map(|line| LineEdit::delete(line.number)));
    }

    // The policy turned the earlier groups of its crawlers into comments. Such a group runs from a commented name up to
    // the next line that is in force, or that names another crawler.
    let mut is_in_such_a_group = false;
    for line in lines.iter().filter(|line| !line.is_blank()) {
        let Some(former) = line.raw.strip_prefix(b"# ").filter(|_| times_in_live(&line.raw) == 0) else {
            is_in_such_a_group &= line.directive == Directive::Nothing;
            continue;
        };
        let parsed = Robots::parse("", former);
        if let Some(agent) = parsed.agents().next() {
            is_in_such_a_group = freed_tokens.iter().any(|token| agent.names(token));
        }
        let is_a_directive = parsed.lines.iter().any(|line| line.is_of_a_group() && !line.key().contains(&b' '));
        edits.extend((is_in_such_a_group && is_a_directive).then(|| LineEdit::replace(line.number, [former])));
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

    #[test]
    fn going_back_keeps_the_groups_and_the_names_that_the_user_wrote() {
        let catalogue = Catalogue::builtin();
        let choose = |text: &str, purposes: &[Purpose]| {
            let [live, draft] = ["", text].map(|text| Robots::parse("", text.as_bytes()));
            crate::url::text(with_policy(&live, &draft, purposes, &catalogue).unwrap().bytes())
        };
        let own = "User-agent: GPTBot\nCrawl-delay: 5\n# Note to Jo: ask first\nDisallow: /private\n\nUser-agent: *\nDisallow: /a\n";
        let strict = choose(own, &[Purpose::AiTraining]);
        assert_eq!(choose(&strict, &[]), own);
        assert_eq!(choose(&(strict.clone() + "Crawl-delay: 30\n"), &[]), own);
        let with_a_name = strict.replace("User-agent: CCBot", "User-agent: MyScraper");
        assert_eq!(choose(&with_a_name, &[]), format!("{own}\nUser-agent: MyScraper\nDisallow: /\n"));
    }
}
