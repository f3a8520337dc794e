//! Finds faults in the crawlers that groups name, and `*` rules that a named group lacks.

use foldhash::HashSet;

use super::{STEP_LIMIT, shutting_rule};
use crate::base::sort::CollectSorted;
use crate::crawler::{Catalogue, Crawler, Parser, Purpose, VisitSource};
use crate::finding::fact::JoinedGroups;
use crate::finding::{Fact, Finding};
use crate::rules::matcher::{Matcher, Matchers, RuleShape, Search};
use crate::rules::robots::{Agent, GroupId, GroupSeam, Robots, RuleId, Selection};

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    findings.extend(robots.groups.keys().filter_map(|group| joined(matchers, group, catalogue)));
    let known: Vec<(&String, String)> =
        catalogue.crawlers().iter().flat_map(|crawler| &crawler.tokens).map(|token| (token, letters(token))).collect();
    let mut seen = HashSet::default();
    let mut compared = HashSet::default();
    let mut search = Search::default();
    for agent in robots.agents().filter(|agent| seen.insert(agent.name.to_ascii_lowercase())) {
        findings.extend(repeated(robots, agent));
        findings
            .extend(unknown(robots, agent, &known, catalogue).map(|fact| Finding::new(fact).at(robots, agent.line)));
        // To the crawler that is meant, `Googlebot*` is `Googlebot`.
        let listed = catalogue.get_by_any_name(&agent.name).or(catalogue.get(agent.leading_word()));
        let crawler = listed.cloned().unwrap_or_else(|| catalogue.unlisted(&agent.name));
        let own = robots.choose(&crawler);
        if crawler.reads_star()
            && own.token.is_some_and(|token| token != "*" && agent.names(&token))
            && search.steps < STEP_LIMIT
            && compared.insert(own.selection)
        {
            let is_search = known.iter().any(|(token, _)| agent.names(token))
                && listed.is_none_or(|crawler| crawler.purpose == Purpose::Search);
            findings.extend(dropped(matchers, agent, own.selection, is_search, &mut search));
        }
    }
}

fn joined(matchers: &Matchers, group: GroupId, catalogue: &Catalogue) -> Option<Finding> {
    let robots = matchers.robots;
    let first_rule = &robots.rules[*robots.groups[group].rules.first()?];
    let GroupSeam { earlier, line_between, later } = robots.seam(group)?;
    // Naming a crawler again before its rules joins it to itself, which harms nobody.
    let is_joined = |agent: &&Agent| {
        catalogue.parser_for(&agent.name) == Parser::Google
            && !later.iter().take(50).any(|other| other.names(&agent.name))
    };
    let earlier: Vec<&Agent> = earlier.iter().filter(is_joined).collect();
    let reads_it = |crawler: &&Crawler| {
        let choice = robots.choose(crawler);
        choice.selection.groups.contains(&group)
            && choice.token.is_some_and(|token| earlier.iter().any(|agent| agent.names(&token)))
    };
    let mut readers = catalogue.crawlers().iter().filter(|crawler| crawler.purpose == Purpose::Search).filter(reads_it);
    let shut_out = readers.find(|crawler| shutting_rule(matchers.of(crawler)).is_some());
    let fact = Fact::JoinedGroups(JoinedGroups {
        earlier: earlier.iter().map(|agent| agent.name.clone()).collect(),
        later: later[0].name.clone(),
        first_rule_line: first_rule.line,
        line_between,
        shut_out: shut_out.map(|crawler| crawler.name.clone()),
        later_is_star: later.iter().any(|agent| agent.name == "*"),
    });
    Some(Finding::new(fact).at(robots, earlier.last()?.line))
}

fn repeated(robots: &Robots, agent: &Agent) -> Option<Finding> {
    let same_name = |group: &GroupId| {
        robots.groups[*group].agents.iter().find(|other| other.name.eq_ignore_ascii_case(&agent.name))
    };
    // Rules cannot be moved into a managed block, nor out of one.
    let is_owners = |other: &&Agent| robots.manager_of(other.line).is_none();
    let mut namings = robots.groups_naming(&agent.name).iter().filter_map(same_name).filter(is_owners);
    let first = namings.next()?;
    let second = namings.next()?;
    let fact = Fact::RepeatedGroup { name: agent.name.clone(), first_line: first.line };
    Some(Finding::new(fact).at(robots, second.line))
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn unknown(robots: &Robots, agent: &Agent, known: &[(&String, String)], catalogue: &Catalogue) -> Option<Fact> {
    let is_known = |name: &str| known.iter().any(|(token, _)| token.eq_ignore_ascii_case(name.trim()));
    if let Some(lost) = agent.name.split([',', ';']).skip(1).find(|name| is_known(name)).map(str::trim) {
        return Some(Fact::ListOfCrawlers { lost: lost.into() });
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
    let is_its_product = |crawler: &&Crawler| crawler.mistaken_names.iter().any(|mistaken| letters(mistaken) == name);
    let meant =
        catalogue.crawlers().iter().find(is_its_product).map(Crawler::own_token).or_else(|| {
            known.iter().find(|(_, token)| !token.is_empty() && is_near(token)).map(|pair| pair.0.as_str())
        });
    let Some(meant) = meant else {
        let is_assistant =
            VisitSource::assistants().flat_map(|source| source.name.split(" and ")).any(|own| letters(own) == name);
        return is_assistant.then(|| Fact::AssistantWithoutToken { name: agent.name.clone() });
    };
    if robots.groups_naming(&agent.name).iter().all(|group| robots.groups_naming(meant).contains(group)) {
        return None;
    }
    Some(Fact::MisspelledCrawler { name: agent.name.clone(), meant: meant.into() })
}

fn dropped<'r>(
    matchers: &Matchers<'r>,
    agent: &Agent,
    selection: Selection<'r>,
    is_search: bool,
    search: &mut Search,
) -> Option<Finding> {
    let robots = matchers.robots;
    let groups = selection.groups;
    let star_groups = robots.groups_naming("*");
    if star_groups.iter().all(|group| groups.contains(group)) {
        return None;
    }
    let star = matchers.of_groups(star_groups);
    let own = matchers.of_selection(selection);
    search.steps += 20 * own.shapes.len() as u64;
    // Where everyone else is shut out, a group of one's own is a deliberate pass.
    if star.judge(b"/*", search).blocked {
        return None;
    }
    let lost = lost_rules(star, own, search);
    if lost.is_empty() {
        return None;
    }
    let rules = lost.iter().map(|&rule| robots.rules[rule].clone()).collect();
    // A group that blocks nothing lets some tool in on purpose.
    let is_deliberate = !groups.is_empty() && groups.iter().all(|&group| robots.groups[group].rule_lines > 0);
    let is_a_pass = !is_search && is_deliberate && own.shapes.iter().all(|shape| shape.allow);
    Some(Finding::new(Fact::StarRulesDropped { name: agent.name.clone(), rules, is_a_pass }).at(robots, agent.line))
}

/// Returns the `*` rules that block, and that a named group neither repeats nor lifts with an `Allow` as specific.
fn lost_rules(star: &Matcher, own: &Matcher, search: &mut Search) -> Vec<RuleId> {
    let blocking = star.shapes.iter().filter(|shape| !shape.allow);
    let lost = blocking.filter(|disallow| {
        let path = disallow.shape.generic_path();
        let winner = own.matches(path, search).first().map(|&id| &own.shapes[id]);
        let strength = own.parser.strength(&star.robots.rules[disallow.rule].pattern);
        let lifts_it = |allow: &RuleShape| allow.strength >= strength || allow.shape == disallow.shape;
        winner.is_none_or(|winner| winner.allow && !lifts_it(winner))
            && star.judge(path, search).rule == Some(disallow.rule)
    });
    lost.map(|shape| shape.rule).sorted_distinct()
}
