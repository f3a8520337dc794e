//! Works out which lines of a file one parser gives to which token.
//!
//! A file's [groups](super::Group) are Google's. Another parser may split the `User-agent` lines of a group into
//! several rows, or skip a misspelled one and so carry a row on into the next group. No `User-agent` line stands among
//! a group's rules, so every parser gives all of them to one row. That is why a list of groups can say, for any parser,
//! which rules a crawler reads.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Directive, GroupId, Line, Robots};
use crate::base::id::{TiVec, id};
use crate::crawler::{Crawler, Parser};

id! {
    /// One row of a [`Grouping`].
    pub(crate) struct RowId;
}

/// One parser's view of who each line of a file is for.
#[derive(Clone, Debug, Default)]
pub(super) struct Grouping {
    rows: TiVec<RowId, AgentRow>,
    /// What each token, in lower case, is given.
    tokens: BTreeMap<String, NamedRows>,
}

/// A run of `User-agent` lines, with what follows them.
#[derive(Clone, Debug, Default)]
struct AgentRow {
    agent_lines: Vec<u32>,
    groups: Vec<GroupId>,
    /// The lines of the directives that are no rules, such as `Crawl-delay`.
    other_lines: Vec<u32>,
    /// Whether the row has a delay, or a rule that can match.
    has_content: bool,
}

#[derive(Clone, Debug)]
struct NamedRows {
    first_line: u32,
    rows: Vec<RowId>,
    groups: Vec<GroupId>,
}

/// The rules that a crawler obeys: those of some groups, as one parser treats them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Selection<'r> {
    pub groups: &'r [GroupId],
    /// This is Google's parser wherever the crawler's own would do the same, so that the two share a matcher.
    pub parser: Parser,
}

impl<'r> Selection<'r> {
    pub(crate) fn as_google_reads(groups: &'r [GroupId]) -> Self {
        Self { groups, parser: Parser::Google }
    }
}

/// What one crawler reads in a file, and why.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupChoice<'r> {
    /// The crawler's token that the file names.
    pub token: Option<String>,
    /// The first line that names the token.
    pub line: Option<u32>,
    pub selection: Selection<'r>,
    /// The line of a more specific token, which the crawler's parser passed over as it is given nothing.
    pub skipped_line: Option<u32>,
}

impl Grouping {
    /// `robots` must have its lines and its groups, and need not have its rules yet.
    pub(super) fn new(robots: &Robots, parser: Parser) -> Self {
        let mut rows: TiVec<RowId, AgentRow> = TiVec::new();
        let mut is_row_open = false;
        for line in &robots.lines {
            is_row_open &= !parser.ends_a_row(line) && !robots.starts_anew_at(line.number);
            match (parser.directive(line), rows.last_mut()) {
                (Directive::UserAgent, Some(row)) if is_row_open => row.agent_lines.push(line.number),
                (Directive::UserAgent, _) => {
                    rows.push(AgentRow { agent_lines: vec![line.number], ..AgentRow::default() });
                    is_row_open = true;
                }
                (_, Some(row)) => row.add(robots, line, parser),
                (_, None) => {}
            }
        }

        // A group that has no rule belongs to its last row all the same, as that is who would read a new one.
        for row in &mut rows {
            let last_agent = *row.agent_lines.last().expect("a row starts with a User-agent line");
            let is_ended =
                |group: &GroupId| robots.groups[*group].agents.last().is_some_and(|last| last.line == last_agent);
            row.add_group(robots.group_at(last_agent).filter(|group| row.groups.is_empty() && is_ended(group)));
        }

        let mut tokens: BTreeMap<String, NamedRows> = BTreeMap::new();
        for (id, row) in rows.iter_enumerated() {
            for &first_line in &row.agent_lines {
                for token in parser.tokens_named_by(robots.line(first_line)) {
                    let named =
                        tokens.entry(token).or_insert(NamedRows { first_line, rows: Vec::new(), groups: Vec::new() });
                    if named.rows.last() != Some(&id) {
                        named.rows.push(id);
                        named.groups.extend(&row.groups);
                    }
                }
            }
        }
        Self { rows, tokens }
    }

    /// Returns, for each token, the groups whose rules it is given. A set of groups can repeat.
    pub(super) fn group_sets(&self) -> impl Iterator<Item = &[GroupId]> {
        self.tokens.values().map(|named| named.groups.as_slice())
    }

    fn named(&self, token: &str) -> Option<&NamedRows> {
        self.tokens.get(&token.to_ascii_lowercase())
    }
}

impl AgentRow {
    fn add(&mut self, robots: &Robots, line: &Line, parser: Parser) {
        if line.directive == Directive::Other && line.is_of_a_group() && line.has_colon {
            self.other_lines.push(line.number);
        }
        let can_match = matches!(line.value(), [] | [b'/' | b'*', ..]);
        self.has_content |= (parser.obeys(line) && can_match) || line.crawl_delay().is_some();
        if line.is_rule() {
            self.add_group(robots.group_at(line.number));
        }
    }

    fn add_group(&mut self, group: Option<GroupId>) {
        self.groups.extend(group.filter(|group| self.groups.last() != Some(group)));
    }
}

impl Robots {
    /// Picks what a crawler reads: the groups for the first of its tokens that the file names, by its own parser.
    pub(crate) fn choose(&self, crawler: &Crawler) -> GroupChoice<'_> {
        self.choose_as(crawler.parser, crawler)
    }

    /// Picks what a crawler would read if it had this parser.
    pub(crate) fn choose_as(&self, parser: Parser, crawler: &Crawler) -> GroupChoice<'_> {
        let grouping = self.grouping(parser);
        let find = |token: Cow<str>| Some((grouping.named(&token)?, token.into_owned()));
        let mut found = parser.tokens_of(crawler).find_map(find);
        let is_skipped = |(named, token): &mut (&NamedRows, String)| {
            parser.skips_empty_groups() && token != "*" && !named.rows.iter().any(|&row| grouping.rows[row].has_content)
        };
        let skipped_line = found.take_if(is_skipped).map(|(named, _)| named.first_line);
        if skipped_line.is_some() && crawler.reads_star() {
            found = find("*".into());
        }
        let Some((named, token)) = found else { return GroupChoice { skipped_line, ..GroupChoice::default() } };
        let selection = self.selection(parser, &named.groups);
        GroupChoice { token: Some(token), line: Some(named.first_line), selection, skipped_line }
    }

    /// Returns the groups that name a token, as Google reads the file.
    pub(crate) fn groups_naming(&self, token: &str) -> &[GroupId] {
        self.grouping(Parser::Google).named(token).map_or(&[], |named| &named.groups)
    }

    /// Returns every selection that a crawler with this parser can get, but the empty one. A selection can repeat.
    pub(crate) fn selections(&self, parser: Parser) -> impl Iterator<Item = Selection<'_>> {
        self.grouping(parser).group_sets().map(move |groups| self.selection(parser, groups))
    }

    /// Returns the rows whose `Crawl-delay` and the like are meant for a crawler.
    ///
    /// Google's parser knows no such directive. Bing's honours a delay, and gives it to the names right above it, as
    /// an author would expect. So its rows are used for every crawler.
    pub(crate) fn rows_for(&self, crawler: &Crawler) -> &[RowId] {
        let named = crawler.tokens.iter().find_map(|token| self.grouping(Parser::Bing).named(token));
        named.map_or(&[], |named| &named.rows)
    }

    /// Returns the directives that are no rules, in some of the rows that [`Self::rows_for`] gave.
    pub(crate) fn other_lines_in(&self, rows: &[RowId]) -> impl Iterator<Item = &Line> {
        rows.iter().flat_map(|&row| &self.grouping(Parser::Bing).rows[row].other_lines).map(|&line| self.line(line))
    }

    /// Returns the seconds that a crawler is asked to wait between requests, with their line. Of several delays, it is
    /// unknown which one a crawler takes, so this is the longest.
    pub(crate) fn crawl_delay(&self, crawler: &Crawler) -> Option<(f64, u32)> {
        let lines = self.other_lines_in(self.rows_for(crawler));
        lines.filter_map(|line| Some((line.crawl_delay()?, line.number))).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub(super) fn grouping(&self, parser: Parser) -> &Grouping {
        &self.groupings[parser as usize]
    }

    fn selection<'r>(&self, parser: Parser, groups: &'r [GroupId]) -> Selection<'r> {
        let differs = groups.iter().any(|&group| self.groups[group].is_treated_otherwise_by[parser as usize]);
        Selection { groups, parser: if differs { parser } else { Parser::Google } }
    }
}
