//! Shuts out every crawler that has some purpose, and changes nothing for any other.

use std::collections::BTreeSet;

use super::draft::ending_of_the_last_group;
use crate::base::error::{Error, Result};
use crate::base::sort::CollectSorted;
use crate::base::wording;
use crate::crawler::{Catalogue, Crawler, Obedience, Parser, Purpose};
use crate::report::Policy;
use crate::rules::diff::diff_as_given;
use crate::rules::matcher::{Matchers, Verdict};
use crate::rules::robots::{Directive, LineEdit, Robots, Selection};

/// The start of the comment above a policy's group.
pub(super) const GROUP_HEADING: &str = "# No crawling for ";

/// The crawlers that a choice of purposes is aimed at.
pub(super) struct Targets<'c> {
    pub meant: Vec<&'c Crawler>,
    /// The tokens of `meant` that no other crawler reads, so that they can be shut out.
    tokens: Vec<&'c str>,
}

impl<'c> Targets<'c> {
    pub(super) fn new(purposes: &[Purpose], catalogue: &'c Catalogue) -> Self {
        let is_meant = |crawler: &&Crawler| purposes.iter().any(|&purpose| crawler.serves(purpose));
        let (meant, others): (Vec<&Crawler>, Vec<&Crawler>) = catalogue.crawlers().iter().partition(is_meant);
        let is_unshared = |token: &&str| {
            // `User-agent: AI2Bot` also names `AI`.
            let line = Robots::parse("", format!("User-agent: {token}").as_bytes());
            others.iter().all(|other| line.choose_as(Parser::Google, other).token.is_none())
        };
        let with_tokens = meant.iter().filter(|crawler| !crawler.tokens.is_empty());
        Self { tokens: with_tokens.map(|crawler| crawler.own_token()).filter(is_unshared).collect(), meant }
    }

    /// Returns whether a crawler would stop coming.
    pub(super) fn stops(&self, crawler: &Crawler) -> bool {
        !crawler.ignores_robots_txt() && crawler.tokens.iter().any(|token| self.tokens.contains(&token.as_str()))
    }
}

/// Returns the file with the crawlers shut out, and what that does. The change is proven first.
pub(super) fn apply(file: &Robots, purposes: &[Purpose], catalogue: &Catalogue) -> Result<(Robots, Policy)> {
    let mut policy = Policy { purposes: purposes.to_vec(), ..Policy::default() };
    let targets = Targets::new(purposes, catalogue);
    let matchers = Matchers::new(file);
    let mut seen = BTreeSet::new();
    for crawler in &targets.meant {
        if crawler.obedience != Obedience::Obeys && !crawler.control_token && !crawler.retired {
            policy.may_ignore.push(crawler.name.clone());
        }
        let own_token = crawler.own_token();
        if crawler.tokens.is_empty() || !seen.insert(own_token.to_ascii_lowercase()) {
            continue;
        }
        // The file may name the crawler by a longer token, which it would go on reading.
        let named = file.choose(crawler).token.filter(|token| token.starts_with(own_token));
        if named.is_some() && matchers.of(crawler).blocks_everything() {
            policy.already_blocked.push(own_token.into());
        } else if !targets.tokens.contains(&own_token) {
            policy.shared.push(own_token.into());
        } else {
            policy.control_tokens.extend(crawler.control_token.then(|| own_token.into()));
            policy.overridden.extend(named.clone());
            policy.tokens.push(named.unwrap_or(own_token.into()));
        }
    }
    if policy.tokens.is_empty() {
        return Ok((file.clone(), policy));
    }
    let labels = wording::list(purposes.iter().map(|purpose| purpose.label()), usize::MAX);
    let draft = with_group(&without_groups(file, &policy.tokens), format!("{GROUP_HEADING}{labels}"), &policy.tokens);
    check_no_managed_allow(&draft, &policy.tokens)?;
    prove(file, &draft, &targets.meant, &policy, catalogue)?;
    Ok((draft, policy))
}

/// Turns the lines that name the tokens into comments, and their whole group if it names no other. Many crawlers read
/// only the first group that names them, so one more group would not override it.
fn without_groups(file: &Robots, tokens: &[String]) -> Robots {
    let mut edits = Vec::new();
    let named = tokens.iter().flat_map(|token| file.groups_naming(token)).copied().sorted_distinct();
    for id in named {
        let agents = &file.groups[id].agents;
        let own = agents.iter().filter(|agent| tokens.iter().any(|token| agent.names(token)));
        let mut lines: Vec<u32> = own.map(|agent| agent.line).collect();
        let is_whole_group = lines.len() == agents.len();
        if is_whole_group {
            let is_of_group = |line: &u32| file.line(*line).is_of_a_group();
            lines = (agents[0].line..=file.last_line_of(id)).filter(is_of_group).collect();
        }
        for line in lines {
            let comment = [[b"# ", &file.line(line).raw[..]].concat()];
            if is_whole_group {
                edits.push(LineEdit::replace(line, comment));
            } else {
                // A comment among the names that stay would end their row for Yandex, so it goes above them.
                edits.extend([LineEdit::insert_after(agents[0].line - 1, comment), LineEdit::delete(line)]);
            }
        }
    }
    file.edited(edits)
}

/// Returns the file with one crawler shut out, which reads `token`.
pub(crate) fn with_crawler_shut_out(file: &Robots, token: &str) -> Robots {
    let tokens = [token.to_string()];
    with_group(&without_groups(file, &tokens), format!("# {token} takes much and sends nothing back"), &tokens)
}

fn with_group(file: &Robots, comment: String, tokens: &[String]) -> Robots {
    let mut edits = Vec::from_iter(ending_of_the_last_group(file));
    let key = Directive::UserAgent.spelling().unwrap_or_default();
    let agents = tokens.iter().map(|token| format!("{key}: {token}"));
    let lines = [comment].into_iter().chain(agents).chain(["Disallow: /".into()]);
    edits.push(file.appending_group(lines));
    file.edited(edits)
}

/// Refuses a draft in which a managed block, which cannot be edited, still lets in a crawler that is to be shut out.
fn check_no_managed_allow(draft: &Robots, tokens: &[String]) -> Result<()> {
    for token in tokens {
        let mut allows =
            draft.rules_in(Selection::as_google_reads(draft.groups_naming(token))).filter(|(_, rule)| rule.allow);
        if let Some(manager) = allows.find_map(|(_, rule)| draft.manager_of(rule.line)) {
            let cause = format!(
                "{} writes an Allow for {token}, which a draft cannot undo; change that in {} first",
                manager.name, manager.settings
            );
            return Err(Error::input(draft.name(), cause));
        }
    }
    Ok(())
}

/// Returns what the policies of several hosts do together. A token counts as shut out already only if it is on all.
pub(super) fn merged(mut first: Policy, other: Policy) -> Policy {
    let Policy { tokens, overridden, control_tokens, .. } = other;
    for (own, more) in
        [(&mut first.tokens, tokens), (&mut first.overridden, overridden), (&mut first.control_tokens, control_tokens)]
    {
        let new: Vec<String> = more.into_iter().filter(|token| !own.contains(token)).collect();
        own.extend(new);
    }
    first.already_blocked.retain(|token| !first.tokens.contains(token));
    first
}

/// Refuses a change that opens anything, or that takes anything from a crawler which is not meant.
fn prove(old: &Robots, new: &Robots, meant: &[&Crawler], policy: &Policy, catalogue: &Catalogue) -> Result<()> {
    let changes = diff_as_given(old, new, catalogue);
    let is_meant = |name: &&String| {
        let named = Robots::parse("", format!("User-agent: {name}").as_bytes());
        meant.iter().any(|crawler| crawler.name == **name)
            || named.agents().any(|agent| policy.tokens.iter().any(|token| agent.names(token)))
    };
    for change in changes.changes.iter().chain(&changes.undecided) {
        let bystander = changes.audiences[change.audience].iter().find(|name| !is_meant(name));
        if let Some(name) = bystander.or((change.verdict == Verdict::Allowed).then_some(&change.crawler)) {
            let cause = format!(
                "shutting out these crawlers would also change what {name} may crawl; give it a group of its own first"
            );
            return Err(Error::input(old.name(), cause));
        }
    }
    if !changes.complete {
        let cause = "it has too many rules to prove that shutting out these crawlers changes nothing else";
        return Err(Error::input(old.name(), cause));
    }
    Ok(())
}
