//! Faults in who a group is for.

use foldhash::HashSet;

use super::reach::shutting_rule;
use crate::crawler::{Catalogue, Crawler, Purpose};
use crate::finding::{Code, Finding, Severity};
use crate::matcher::{Matcher, Matchers, Search};
use crate::robots::{Agent, Directive, Group, Robots};
use crate::words;

/// The work that comparing named groups with the `*` group may take. Real files need a hundredth of it.
const STEP_LIMIT: u64 = 10_000_000;
/// Names that people write for a crawler, and that no crawler answers to.
const NICKNAMES: [(&str, &str); 8] = [
    ("google", "Googlebot"),
    ("bing", "bingbot"),
    ("baidu", "Baiduspider"),
    ("duckduckgo", "DuckDuckBot"),
    ("openai", "GPTBot"),
    ("chatgpt", "GPTBot"),
    ("ahrefs", "AhrefsBot"),
    ("semrush", "SemrushBot"),
];

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    findings.extend(robots.groups.iter().filter_map(|group| joined(matchers, group, catalogue)));
    let known: Vec<(&String, String)> =
        catalogue.crawlers().iter().flat_map(|crawler| &crawler.tokens).map(|token| (token, letters(token))).collect();
    let (mut seen, mut compared, mut search) = (HashSet::default(), HashSet::default(), Search::default());
    for agent in robots.agents().filter(|agent| seen.insert(agent.name.to_ascii_lowercase())) {
        findings.extend(repeated(robots, agent));
        findings.extend(unknown(robots, agent, &known).map(|finding| finding.at(robots, agent.line)));
        // To the crawler that is meant, `Googlebot*` is `Googlebot`.
        let crawler = catalogue.get(&agent.name).or(catalogue.get(agent.leading_word()));
        let groups = robots.groups_naming(crawler.map_or(&agent.name, |crawler| &crawler.name));
        if crawler.is_none_or(Crawler::reads_star)
            && !groups.is_empty()
            && search.steps < STEP_LIMIT
            && compared.insert(groups)
        {
            let is_search = known.iter().any(|(token, _)| agent.names(token))
                && crawler.is_none_or(|crawler| crawler.purpose == Purpose::Search);
            findings.extend(dropped(matchers, agent, groups, is_search, &mut search));
        }
    }
}

fn joined(matchers: &Matchers, group: &Group, catalogue: &Catalogue) -> Option<Finding> {
    let robots = matchers.robots;
    let first_rule = robots.rules[group.rules.clone()].first()?;
    let is_directive = |number: &u32| {
        matches!(robots.line(*number).directive, Directive::Other | Directive::Sitemap)
            && robots.line(*number).has_colon
    };
    let gap = |pair: &[Agent]| (pair[0].line + 1..pair[1].line).find(is_directive);
    let (split, between) =
        group.agents.windows(2).enumerate().rev().find_map(|(at, pair)| Some((at + 1, gap(pair)?)))?;
    let (earlier, later) = group.agents.split_at(split);
    // Naming a crawler again before its rules joins it to itself, which harms nobody.
    let earlier: Vec<_> =
        earlier.iter().filter(|agent| !later.iter().take(50).any(|other| other.names(&agent.name))).collect();
    let is_search = |crawler: &Crawler| crawler.purpose == Purpose::Search;
    let reads_it = |crawler: &&Crawler| {
        robots.choose(&crawler.tokens).token.is_some_and(|token| earlier.iter().any(|agent| agent.names(&token)))
    };
    let mut readers = catalogue.crawlers().iter().filter(|crawler| is_search(crawler)).filter(reads_it);
    let shut_out = readers.find(|crawler| shutting_rule(&matchers.of(crawler)).is_some());
    let mut message = format!(
        "only Allow and Disallow end a group, so {} also gets the rules meant for {} (from line {})",
        words::list(earlier.iter().map(|agent| &agent.name), 3),
        later[0].name,
        first_rule.line,
    );
    message.extend(shut_out.map(|crawler| format!(", which shut {} out of the whole site", crawler.name)));
    let finding = Finding::new(Code::JoinedGroups, message).at(robots, earlier.last()?.line);
    if shut_out.is_none() && later.iter().any(|agent| agent.name == "*") {
        // It would have read those rules anyway, and ending its group would free it of them.
        return Some(finding.graded(Severity::Note).fix(format!("give it a copy of those rules after line {between}")));
    }
    let severity = if shut_out.is_some() { Severity::Error } else { Severity::Warning };
    Some(finding.graded(severity).fix(format!("add an empty `Disallow:` after line {between}")))
}

fn repeated(robots: &Robots, agent: &Agent) -> Option<Finding> {
    let same_name =
        |group: &usize| robots.groups[*group].agents.iter().find(|other| other.name.eq_ignore_ascii_case(&agent.name));
    let second =
        robots.groups_naming(&agent.name).iter().skip(1).filter_map(same_name).find(|other| other.line > agent.line)?;
    let message = format!(
        "{} is also named on line {}; Google merges the groups, and some crawlers read only one",
        agent.name, agent.line
    );
    Some(
        Finding::new(Code::RepeatedGroup, message).at(robots, second.line).fix("move these rules into the first group"),
    )
}

/// A name in lower case with only its letters and digits.
fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn unknown(robots: &Robots, agent: &Agent, known: &[(&String, String)]) -> Option<Finding> {
    let is_known = |name: &str| known.iter().any(|(token, _)| token.eq_ignore_ascii_case(name.trim()));
    if let Some(lost) = agent.name.split([',', ';']).skip(1).find(|name| is_known(name)).map(str::trim) {
        let message = format!("a User-agent line names one crawler, so {lost} does not read this group");
        return Some(Finding::new(Code::UnknownCrawler, message).fix(format!("add a line `User-agent: {lost}`")));
    }
    if agent.name.len() > 40 || known.iter().any(|(token, _)| agent.names(token)) {
        return None;
    }
    let name = letters(&agent.name);
    // Many real bots are a letter apart from a short name, so the longer a name is, the more slips it is allowed.
    let slips = |token: &str| [0, 1, 2][usize::from(token.len() >= 6) + usize::from(token.len() >= 13)];
    let is_near = |token: &str| {
        name.len().abs_diff(token.len()) <= slips(token)
            && name.as_bytes().first() == token.as_bytes().first()
            && strsim::damerau_levenshtein(&name, token) <= slips(token)
            && (token.len() >= 9 || strsim::hamming(&name, token) != Ok(1))
    };
    let nickname = NICKNAMES.iter().find(|(nickname, _)| *nickname == name).map(|pair| pair.1);
    let meant = nickname
        .or_else(|| known.iter().find(|(_, token)| !token.is_empty() && is_near(token)).map(|pair| pair.0.as_str()))?;
    if robots.groups_naming(&agent.name).iter().all(|group| robots.groups_naming(meant).contains(group)) {
        return None;
    }
    let message = format!("no known crawler is called {}, and {meant} does not read this group", agent.name);
    Some(
        Finding::new(Code::UnknownCrawler, message)
            .fix(format!("write `User-agent: {meant}`, if that is who is meant")),
    )
}

fn dropped<'r>(
    matchers: &Matchers<'r>,
    agent: &Agent,
    groups: &'r [usize],
    is_search: bool,
    search: &mut Search,
) -> Option<Finding> {
    let robots = matchers.robots;
    let star_groups = robots.groups_naming("*");
    if star_groups.iter().all(|group| groups.contains(group)) {
        return None;
    }
    let (star, own) = (matchers.of_groups(star_groups), matchers.of_groups(groups));
    search.steps += 20 * own.entries.len() as u64;
    // Where everyone else is shut out, a group of one's own is a deliberate pass.
    if star.judge(b"/*", search).blocked {
        return None;
    }
    let mut lost = lost_rules(&star, &own, search);
    lost.sort_unstable();
    lost.dedup();
    let rules: Vec<_> = lost.iter().map(|&rule| &robots.rules[rule as usize]).collect();
    let patterns = words::list(rules.iter().map(|rule| words::shorten(&rule.pattern, 30)), 3);
    let lines = words::list(rules.iter().map(|rule| rule.line), 6);
    let plural = if rules.len() == 1 { "" } else { "s" };
    let message = format!("{} reads this group and not the * group, so it may fetch {patterns}", agent.name);
    let finding = Finding::new(Code::StarRulesDropped, message).at(robots, agent.line);
    let identity = rules.iter().map(|rule| format!("{} {}", agent.name.to_lowercase(), rule.pattern)).collect();
    let finding = Finding { identity, ..finding }
        .fix(format!("copy line{plural} {lines} into this group, unless that is intended"));
    // A group that blocks nothing is how some tool is given the run of the site on purpose.
    let is_deliberate = groups.iter().all(|&group| robots.groups[group].rule_lines > 0);
    let is_a_pass = !is_search && is_deliberate && own.entries.iter().all(|entry| entry.allow);
    (!rules.is_empty()).then(|| finding.graded(if is_a_pass { Severity::Note } else { Severity::Warning }))
}

/// The rules that block for `*`, and that a named group neither repeats nor lifts with an `Allow` as specific.
fn lost_rules(star: &Matcher, own: &Matcher, search: &mut Search) -> Vec<u32> {
    let blocking = star.entries.iter().filter(|entry| !entry.allow);
    let lost = blocking.filter(|entry| {
        let path = entry.shape.generic_path();
        let winner = own.ranks(path, search).first().map(|&rank| &own.entries[rank as usize]);
        let is_lifted = |allow: &crate::matcher::Entry| allow.strength >= entry.strength || allow.shape == entry.shape;
        winner.is_none_or(|winner| winner.allow && !is_lifted(winner))
            && star.judge(path, search).rule == Some(entry.rule)
    });
    lost.map(|entry| entry.rule).collect()
}
