//! Parses a robots.txt into lines, groups and rules, and loses no byte of it.
//!
//! The matcher and the linter both read this one parse, so they cannot disagree.

mod edit;
mod line;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(crate) use edit::{LineEdit, Reach};
pub(crate) use line::{Directive, LINE_LIMIT, Line};

use crate::base::error::{Error, Result};
use crate::base::id::{TiVec, id};
use crate::base::text_file;
use crate::url;

/// Crawlers read this many bytes of a file.
pub(crate) const SIZE_LIMIT: usize = 500 * 1024;
/// robolog reads this many bytes, to say what crawlers miss.
pub(crate) const READ_LIMIT: u64 = 8 << 20;

id! {
    /// A rule of one file. Ids sort in file order.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub(crate) struct RuleId;
}
id! {
    /// A group of one file. Ids sort in file order.
    pub(crate) struct GroupId;
}

/// A parsed robots.txt. Any bytes parse: what is not a directive is kept for [`lint`](crate::lint()).
#[derive(Clone, Debug)]
pub struct Robots {
    name: String,
    bytes: Arc<[u8]>,
    /// The lines within the size limit.
    pub(crate) lines: Vec<Line>,
    pub(crate) groups: TiVec<GroupId, Group>,
    pub(crate) rules: TiVec<RuleId, Rule>,
    /// The groups that name each token, in lower case.
    tokens: BTreeMap<String, NamedGroups>,
    pub(crate) has_byte_order_mark: bool,
    /// How many rules lie past the size limit, wholly or in part.
    pub(crate) rules_past_limit: u64,
}

#[derive(Clone, Debug)]
struct NamedGroups {
    first_line: u32,
    groups: Vec<GroupId>,
}

/// A run of `User-agent` lines and the rules that follow it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub agents: Vec<Agent>,
    pub rules: Vec<RuleId>,
    /// The number of rule lines, empty ones too. If it is 0, the next `User-agent` joins this group.
    pub rule_lines: usize,
}

/// One `User-agent` line.
#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub line: u32,
    /// `*`, or the value up to a `/`, as written.
    pub name: String,
}

impl Agent {
    fn parse(line: &Line) -> Self {
        let name = match line.value() {
            [b'*'] => &b"*"[..],
            [b'*', next, ..] if line::is_space(*next) => b"*",
            // `*/1.0` names nobody, so it must not be cut down to `*`.
            whole @ [b'*', ..] => whole,
            value => value.split(|&byte| byte == b'/').next().unwrap_or_default(),
        };
        Self { line: line.number, name: url::text(name) }
    }

    /// Returns the leading run of letters, `-` and `_`, which is all that Google reads of the name.
    pub(crate) fn leading_word(&self) -> &str {
        let end = self.name.find(|letter: char| !letter.is_ascii_alphabetic() && letter != '-' && letter != '_');
        &self.name[..end.unwrap_or(self.name.len())]
    }

    pub(crate) fn names(&self, token: &str) -> bool {
        self.name.eq_ignore_ascii_case(token) || self.leading_word().eq_ignore_ascii_case(token)
    }
}

/// An `Allow` or `Disallow` line that stands in a group and has a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// The line number, counted from 1.
    pub line: u32,
    /// Whether the rule is an `Allow`.
    pub allow: bool,
    /// The pattern as it is compared: non-ASCII bytes percent-encoded, hex digits in upper case.
    pub pattern: String,
    /// The line as written, without its comment.
    pub text: String,
    pub(crate) group: GroupId,
}

impl Rule {
    /// Returns the verdict and the pattern, which identify a rule across lines and files.
    pub(crate) fn meaning(&self) -> (bool, &str) {
        (self.allow, &self.pattern)
    }
}

impl Robots {
    /// Parses `bytes`. Reports call the file `name`.
    pub fn parse(name: impl Into<String>, bytes: &[u8]) -> Self {
        let counted = &bytes[..bytes.len().min(SIZE_LIMIT)];
        let mark = mark_length(counted);
        let mut robots = Self {
            name: name.into(),
            bytes: bytes.into(),
            lines: Vec::new(),
            groups: TiVec::new(),
            rules: TiVec::new(),
            tokens: BTreeMap::new(),
            has_byte_order_mark: mark > 0,
            rules_past_limit: rules_past_limit(bytes),
        };
        for (number, (raw, _)) in (1..).zip(split_lines(&counted[mark..])) {
            robots.add(Line::parse(number, raw));
        }
        robots
    }

    /// Reads and parses a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read_from(&path.display().to_string(), text_file::open(path)?)
    }

    /// Reads and parses a stream.
    pub fn read_from(name: &str, stream: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        stream.take(READ_LIMIT).read_to_end(&mut bytes).map_err(|cause| Error::io(name, cause))?;
        Ok(Self::parse(name, &bytes))
    }

    /// Returns the file's name in reports.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the text that was parsed.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.bytes.len() > SIZE_LIMIT
    }

    /// Returns the rules of all groups, in file order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules.raw
    }

    pub(crate) fn rules_in(&self, groups: &[GroupId]) -> impl Iterator<Item = (RuleId, &Rule)> {
        groups.iter().flat_map(|&group| &self.groups[group].rules).map(|&id| (id, &self.rules[id]))
    }

    pub(crate) fn rule(&self, id: Option<RuleId>) -> Option<&Rule> {
        id.map(|id| &self.rules[id])
    }

    pub(crate) fn line(&self, number: u32) -> &Line {
        &self.lines[number as usize - 1]
    }

    /// Returns the last group that starts on or before a line.
    pub(crate) fn group_at(&self, line: u32) -> Option<GroupId> {
        let first_later = self.groups.partition_point(|group| group.agents[0].line <= line);
        self.groups[..first_later].last_key()
    }

    /// Returns the number of a group's last directive. Site-wide ones, such as `Sitemap`, do not count.
    pub(crate) fn last_line_of(&self, group: GroupId) -> u32 {
        let first = self.groups[group].agents[0].line;
        let own = self.lines[first as usize..].iter().take_while(|line| self.group_at(line.number) == Some(group));
        own.filter(|line| line.is_of_a_group()).last().map_or(first, |line| line.number)
    }

    /// Returns a group's lines, from its first `User-agent` to its [last line](Self::last_line_of).
    pub(crate) fn lines_of(&self, group: GroupId) -> impl Iterator<Item = &Line> {
        (self.groups[group].agents[0].line..=self.last_line_of(group)).map(|number| self.line(number))
    }

    pub(crate) fn rule_at(&self, line: u32) -> Option<RuleId> {
        self.rules.binary_search_by_key(&line, |rule| rule.line).ok()
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.groups.iter().flat_map(|group| &group.agents)
    }

    pub(crate) fn groups_naming(&self, token: &str) -> &[GroupId] {
        self.tokens.get(&token.to_ascii_lowercase()).map_or(&[], |naming| &naming.groups)
    }

    /// Returns, for each token in the file, the groups that name it. A set of groups can repeat.
    pub(crate) fn readings(&self) -> impl Iterator<Item = &[GroupId]> {
        self.tokens.values().map(|naming| naming.groups.as_slice())
    }

    /// Picks the groups that a crawler reads: those for the first of its tokens that the file names.
    pub(crate) fn choose(&self, tokens: &[String]) -> GroupChoice<'_> {
        let named = |token: &String| {
            let naming = self.tokens.get(&token.to_ascii_lowercase())?;
            Some(GroupChoice { token: Some(token.clone()), line: Some(naming.first_line), groups: &naming.groups })
        };
        tokens.iter().find_map(named).unwrap_or_default()
    }

    /// Returns the last place where another directive stands between a group's `User-agent` lines.
    pub(crate) fn joint(&self, group: GroupId) -> Option<GroupSeam<'_>> {
        let agents = &self.groups[group].agents;
        let is_directive = |number: &u32| {
            let line = self.line(*number);
            matches!(line.directive, Directive::Other | Directive::Sitemap) && line.has_colon
        };
        (1..agents.len()).rev().find_map(|at| {
            let line_between = (agents[at - 1].line + 1..agents[at].line).find(is_directive)?;
            Some(GroupSeam { earlier: &agents[..at], line_between, later: &agents[at..] })
        })
    }

    /// Returns the groups that a crawler reads only because Google joins them across a [`GroupSeam`].
    pub(crate) fn joined_groups(&self, tokens: &[String]) -> Vec<GroupId> {
        let choice = self.choose(tokens);
        let token = choice.token.unwrap_or_default();
        let is_joined = |group: &GroupId| {
            self.joint(*group).is_some_and(|joint| !joint.later.iter().any(|agent| agent.names(&token)))
        };
        choice.groups.iter().copied().filter(is_joined).collect()
    }

    fn add(&mut self, line: Line) {
        if line.directive == Directive::UserAgent {
            self.add_agent(Agent::parse(&line));
        } else if line.is_rule()
            && let Some(group) = self.groups.last_key()
        {
            self.add_rule(&line, group);
        }
        self.lines.push(line);
    }

    fn add_agent(&mut self, agent: Agent) {
        let group = match self.groups.last_key_value() {
            Some((id, group)) if group.rule_lines == 0 => id,
            _ => self.groups.push_and_get_key(Group::default()),
        };
        for token in [agent.name.as_str(), agent.leading_word()].into_iter().filter(|token| !token.is_empty()) {
            let first = NamedGroups { first_line: agent.line, groups: Vec::new() };
            let naming = self.tokens.entry(token.to_ascii_lowercase()).or_insert(first);
            if naming.groups.last() != Some(&group) {
                naming.groups.push(group);
            }
        }
        self.groups[group].agents.push(agent);
    }

    fn add_rule(&mut self, line: &Line, group: GroupId) {
        self.groups[group].rule_lines += 1;
        if line.value.is_empty() {
            return;
        }
        let rule = self.rules.push_and_get_key(Rule {
            line: line.number,
            allow: line.directive == Directive::Allow,
            pattern: url::encode_pattern(line.value()),
            text: line.text(),
            group,
        });
        self.groups[group].rules.push(rule);
    }
}

/// A directive between `User-agent` lines. Yandex's parser ends the group there, and Google's does not.
pub(crate) struct GroupSeam<'r> {
    pub earlier: &'r [Agent],
    pub line_between: u32,
    pub later: &'r [Agent],
}

/// The groups that one crawler reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupChoice<'r> {
    /// The crawler's token that the groups name.
    pub token: Option<String>,
    /// The first line that names the token.
    pub line: Option<u32>,
    pub groups: &'r [GroupId],
}

/// Returns the length of a leading byte order mark, even a partial one.
fn mark_length(bytes: &[u8]) -> usize {
    bytes.iter().zip(b"\xef\xbb\xbf").take_while(|(byte, expected)| byte == expected).count()
}

/// Returns each line with its ending, which is LF, CR or CRLF. The last line may have none.
fn split_lines(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest).or((!rest.is_empty()).then_some(rest.len()))?;
        let (line, after) = rest.split_at(end);
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        Some((line, &after[..after.len() - rest.len()]))
    })
}

fn rules_past_limit(bytes: &[u8]) -> u64 {
    if bytes.len() <= SIZE_LIMIT {
        return 0;
    }
    let cut_line = memchr::memrchr2(b'\n', b'\r', &bytes[..=SIZE_LIMIT]).map_or(0, |at| at + 1);
    split_lines(&bytes[cut_line..]).filter(|(raw, _)| Line::parse(0, raw).is_rule()).count() as u64
}
