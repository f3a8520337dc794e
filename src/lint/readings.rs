//! Finds the lines on which a crawler's own parser and Google's disagree, and a spelling on which they agree.
//!
//! A difference is reported only with a URL that gets another verdict. A key that only Google forgives is left to the
//! checks of single lines.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{STEP_LIMIT, STEPS_FOR_A_RULE};
use crate::crawler::{Catalogue, Crawler, Parser};
use crate::finding::fact::{CommonSpelling, DifferingUrl, Disagreement, ReadingsDiffer};
use crate::finding::{Fact, Finding};
use crate::rules::diff::{OldNew, PairProver, RulePair, Witness, changed_pairs};
use crate::rules::matcher::{Matcher, Matchers, Search, Shape, ShapeSet, Verdict};
use crate::rules::robots::{Agent, Directive, GroupChoice, LineEdit, Robots, Rule};
use crate::url;

/// No more lines than this are reported, as each takes a few edits of the whole file to find its spelling.
const MOST_FINDINGS: usize = 12;
/// A spelling adds at most this many rules.
const MOST_ADDED: usize = 3;

pub(super) fn check(matchers: &Matchers, catalogue: &Catalogue, findings: &mut Vec<Finding>) {
    let robots = matchers.robots;
    let mut prover = PairProver::new(STEP_LIMIT);
    let mut compared = HashSet::default();
    let mut reported = BTreeSet::new();
    for crawler in catalogue.with_other_parsers().filter(|crawler| !crawler.retired) {
        let readings = Readings {
            robots,
            crawler,
            googles: robots.choose_as(Parser::Google, crawler),
            own: robots.choose(crawler),
        };
        let selections = OldNew { old: readings.googles.selection, new: readings.own.selection };
        if selections.old == selections.new || !compared.insert(selections) || readings.agree_without_proof() {
            continue;
        }
        let pairs = changed_pairs(selections.map(|selection| matchers.of_selection(selection)), &mut prover);
        // Any two wildcards overlap on some far-fetched URL. One such pair makes the point, and more would bury the
        // rest.
        let (plain, far_fetched): (Vec<_>, Vec<_>) =
            pairs.proven.into_iter().partition(|(pair, _)| !readings.only_overlap(*pair));
        for (pair, example) in plain.into_iter().chain(far_fetched.into_iter().take(1)) {
            let Some(line) =
                readings.line_of(pair).filter(|line| reported.len() < MOST_FINDINGS && !reported.contains(line))
            else {
                continue;
            };
            let Some(cause) = readings.cause(pair, line, &mut prover) else { continue };
            reported.insert(line);
            let fact = ReadingsDiffer {
                parser: crawler.parser,
                is_named: [&readings.googles, &readings.own]
                    .iter()
                    .any(|choice| choice.token.as_ref().is_some_and(|token| token != "*")),
                is_far_fetched: readings.only_overlap(pair),
                example: Some(DifferingUrl {
                    url: example,
                    crawler: crawler.name.clone(),
                    verdict: Verdict::of(robots.rule(pair.new)),
                }),
                cause,
            };
            findings.push(Finding::new(Fact::ReadingsDiffer(fact)).at(robots, line));
        }
    }
}

/// What one crawler would read by Google's parser, and what it reads by its own. In a [`RulePair`], Google's rule is
/// the old one.
struct Readings<'r, 'c> {
    robots: &'r Robots,
    crawler: &'c Crawler,
    googles: GroupChoice<'r>,
    own: GroupChoice<'r>,
}

impl Readings<'_, '_> {
    /// Returns whether the two parsers give the crawler the same rules and no `Allow`, so that ranking cannot matter.
    fn agree_without_proof(&self) -> bool {
        let rules = |choice: &GroupChoice| self.robots.rules_in(choice.selection).map(|(id, _)| id).collect::<Vec<_>>();
        let own = rules(&self.own);
        own == rules(&self.googles) && own.iter().all(|&rule| !self.robots.rules[rule].allow)
    }

    /// Returns whether each parser reads the two rules of a pair, and neither rule matches all the URLs of the other.
    fn only_overlap(&self, pair: RulePair) -> bool {
        let OldNew { old: Some(googles), new: Some(own) } = pair.map(|rule| self.robots.rule(rule)) else {
            return false;
        };
        let covers = |wide: &Rule, narrow: &Rule| {
            let shapes = ShapeSet::of_patterns([wide.pattern.as_str()]);
            Shape::all(&narrow.pattern)
                .iter()
                .any(|shape| shapes.matches_any(shape.generic_path(), &mut Search::default()))
        };
        self.googles.selection.groups == self.own.selection.groups
            && self.robots.line(googles.line).has_exact_key()
            && !covers(googles, own)
            && !covers(own, googles)
    }

    /// Returns the line that makes the two parsers choose different rules for one URL.
    fn line_of(&self, pair: RulePair) -> Option<u32> {
        let OldNew { old: googles, new: own } = pair.map(|rule| self.robots.rule(rule));
        let is_lacking = |rule: &&Rule, choice: &GroupChoice| !choice.selection.groups.contains(&rule.group);
        // Only Google's parser gives the crawler this group. Either the group's name is at fault, as `Yandex bot` is,
        // or the name is sound, such as `*`, and the crawler's parser prefers another, such as `YandexB`.
        if let Some(rule) = googles.filter(|rule| is_lacking(rule, &self.own)) {
            let is_it = |agent: &&Agent| self.googles.token.as_ref().is_some_and(|token| agent.names(token));
            let agent = self.robots.groups[rule.group].agents.iter().rfind(is_it)?;
            let is_passed_over = self.own.token != self.googles.token && self.names_it(agent.line);
            return if is_passed_over { self.own.skipped_line.or(self.own.line) } else { Some(agent.line) };
        }
        // Only the crawler's parser gives it this group. It has fallen back on `*`, as its own group is empty or has a
        // name that it does not read, or else it reads a name that Google's does not.
        if own.filter(|rule| is_lacking(rule, &self.googles)).is_some() {
            let is_unread = |line: &u32| !self.names_it(*line);
            return self.own.skipped_line.or(self.googles.line.filter(is_unread)).or(self.own.line);
        }
        // The two parsers read the same groups, and rank the rules differently.
        let is_empty = |rule: &&Rule| self.robots.line(rule.line).value.is_empty();
        own.filter(is_empty).or(googles).map(|rule| rule.line)
    }

    /// Returns whether the crawler's own parser takes a `User-agent` line for one of the crawler's tokens.
    fn names_it(&self, line: u32) -> bool {
        let parser = self.crawler.parser;
        let named = parser.tokens_named_by(self.robots.line(line));
        parser.tokens_of(self.crawler).any(|token| named.contains(&token.to_ascii_lowercase()))
    }

    /// Returns why a line is read differently, unless another check reports that.
    fn cause(&self, pair: RulePair, number: u32, prover: &mut PairProver) -> Option<Disagreement> {
        let line = Some(self.robots.line(number)).filter(|line| line.has_exact_key())?;
        if line.directive == Directive::UserAgent {
            return self.cause_in_names(number);
        }
        let googles = self.robots.rule(pair.old)?;
        if line.value.is_empty() {
            return Some(Disagreement::EmptyRule { overruled: googles.line });
        }
        let own = self.robots.rule(pair.new)?;
        let spelling =
            self.rules_to_add(googles, own, prover).map_or_else(|| strengthened(own, googles), CommonSpelling::Add);
        Some(Disagreement::Precedence { googles: googles.clone(), own: own.clone(), spelling })
    }

    /// Returns why a `User-agent` line is read differently: its value is no plain token, or its row ends early.
    fn cause_in_names(&self, line: u32) -> Option<Disagreement> {
        let robots = self.robots;
        let value = robots.line(line).value();
        let tokens = &self.crawler.tokens;
        let starts_value =
            |token: &&String| value.to_ascii_lowercase().starts_with(token.to_ascii_lowercase().as_bytes());
        let meant = tokens.iter().find(starts_value).or(tokens.first())?;
        if self.crawler.parser == Parser::Yandex && !value.eq_ignore_ascii_case(meant.as_bytes()) {
            return Some(Disagreement::Name { token: meant.clone() });
        }
        let last_agent = robots.groups[robots.group_at(line)?].agents.last()?.line;
        let end =
            (line + 1..last_agent).map(|number| robots.line(number)).find(|line| self.crawler.parser.ends_a_row(line));
        match end {
            Some(end) if end.directive == Directive::Nothing => {
                Some(Disagreement::RowEnded { line: end.number, is_directive: false })
            }
            _ if self.own.skipped_line == Some(line) && self.own.token.is_some() => Some(Disagreement::EmptyGroup),
            // Google's own crawlers read the `*` group, so that is a matter of joined groups.
            Some(end) if value != b"*" && end.directive != Directive::UserAgent => {
                Some(Disagreement::RowEnded { line: end.number, is_directive: true })
            }
            _ => None,
        }
    }

    /// Returns a few rules with which the crawler's parser agrees with Google's about two rules, and which change
    /// nothing for Google's. Each is a merge of the two patterns, and so is longer than both by any count.
    fn rules_to_add(&self, googles: &Rule, own: &Rule, prover: &mut PairProver) -> Option<Vec<String>> {
        let key = Directive::key_of_rule(googles.allow);
        let patterns = [Some(googles.pattern.clone()), Parser::Google.index_folder(googles)];
        let shapes: Vec<Shape> = patterns.iter().flatten().flat_map(|pattern| Shape::all(pattern)).collect();
        let original = Matcher::of_selection(self.robots, self.googles.selection);
        let mut lines: Vec<String> = Vec::new();
        while lines.len() <= MOST_ADDED && !prover.is_spent() {
            prover.spend(STEPS_FOR_A_RULE * self.robots.lines.len() as u64);
            let edited = self.robots.edited(vec![LineEdit::insert_after(googles.line, lines.clone())]);
            let as_google = Matcher::of_selection(&edited, edited.choose_as(Parser::Google, self.crawler).selection);
            let as_own = Matcher::new(&edited, self.crawler);
            let differs = |path: &[u8], search: &mut Search| {
                let winner = edited.rule(as_own.judge(path, search).rule);
                winner.is_some_and(|rule| rule.meaning() == own.meaning())
                    && as_google.judge(path, search).blocked != googles.allow
            };
            let own_shapes = Shape::all(&own.pattern);
            let pairs = shapes.iter().flat_map(|first| own_shapes.iter().map(move |second| [first, second]));
            match pairs.map(|pair| prover.find(pair, differs)).find(|witness| !matches!(witness, Witness::None)) {
                Some(Witness::Found(merge)) => {
                    let merge = url::text(&merge);
                    lines.push(format!(
                        "{key}: {}",
                        merge.strip_suffix('*').map_or_else(|| format!("{merge}$"), String::from)
                    ));
                }
                Some(_) => return None,
                None => {
                    let changes = changed_pairs(OldNew { old: &original, new: &as_google }, prover);
                    return (changes.proven.is_empty() && changes.undecided.is_empty() && !changes.cut_short)
                        .then_some(lines);
                }
            }
        }
        None
    }
}

/// Returns `own` with so many stars that Google's parser lets it win too.
fn strengthened(own: &Rule, googles: &Rule) -> CommonSpelling {
    let key = Directive::key_of_rule(own.allow);
    CommonSpelling::Strengthen(format!("{key}: {}", Shape::padded(&own.pattern, googles.pattern.len() + 1)))
}
