//! Parses a robots.txt into lines, groups and rules, and loses no byte of it.
//!
//! The lines, the groups and the rules are the same for every crawler. Which of them a crawler obeys depends on its
//! `parser`, and `grouping` works that out. `managed` knows the blocks that others write into a file, and `edit`
//! changes the rest. The matcher and the linter both read this one parse, so they cannot disagree.

mod edit;
mod grouping;
mod line;
mod managed;
mod parser;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(crate) use edit::{LineEdit, Reach};
use grouping::Grouping;
pub(crate) use grouping::{GroupChoice, Selection};
pub(crate) use line::{Directive, LINE_LIMIT, Line};
use managed::BlockText;
pub(crate) use managed::{BlockPlace, ManagedBlock, Manager};

use crate::base::error::{Error, Result};
use crate::base::id::{TiVec, id};
use crate::base::sort::{CollectSorted, StableSort};
use crate::base::text_file;
use crate::crawler::Parser;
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
    /// The lines within the size limit, and after them those of the [added blocks](Self::added_blocks).
    pub(crate) lines: Vec<Line>,
    pub(crate) groups: TiVec<GroupId, Group>,
    pub(crate) rules: TiVec<RuleId, Rule>,
    /// The grouping of each parser, in the order of [`Parser::ALL`].
    groupings: [Grouping; Parser::ALL.len()],
    pub(crate) managed: Vec<ManagedBlock>,
    pub(crate) has_byte_order_mark: bool,
    /// How many rules lie past the size limit, wholly or in part.
    pub(crate) rules_past_limit: u64,
}

/// A run of `User-agent` lines and the rules that follow it, as RFC 9309 and Google group them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub agents: Vec<Agent>,
    pub rules: Vec<RuleId>,
    /// The number of rule lines, empty ones too. If it is 0, the next `User-agent` joins this group.
    pub rule_lines: usize,
    /// For each parser, whether it skips or ranks one of the rules otherwise than Google's does.
    is_treated_otherwise_by: [bool; Parser::ALL.len()],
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
///
/// Yandex reads an empty `Disallow` as `Allow: /`. Where that can overrule another rule, it is listed as that `Allow`.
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
        Self::parse_with(name.into(), bytes, Vec::new())
    }

    /// Returns a file that blocks nothing, as a site without a robots.txt has in effect.
    pub(crate) fn empty() -> Self {
        Self::parse("robots.txt", b"")
    }

    fn parse_with(name: String, bytes: &[u8], mut added: Vec<BlockText>) -> Self {
        let counted = &bytes[..bytes.len().min(SIZE_LIMIT)];
        let mark = mark_length(counted);
        let mut lines: Vec<Line> =
            (1..).zip(split_lines(&counted[mark..])).map(|(number, (raw, _))| Line::parse(number, raw)).collect();
        let mut managed = managed::find_blocks(&lines);
        added.stable_sort_by_key(|block| block.manager.place);
        for BlockText { manager, lines: texts } in added {
            let first = lines.len() as u32 + 1;
            lines.extend((first..).zip(&texts).map(|(number, raw)| Line::parse(number, raw)));
            managed.push(ManagedBlock { manager, lines: first..=lines.len() as u32, is_added: true });
        }
        let mut robots = Self {
            name,
            bytes: bytes.into(),
            lines,
            groups: TiVec::new(),
            rules: TiVec::new(),
            groupings: Default::default(),
            managed,
            has_byte_order_mark: mark > 0,
            rules_past_limit: rules_past_limit(bytes),
        };
        robots.groups = robots.find_groups();
        robots.groupings = Parser::ALL.map(|parser| Grouping::new(&robots, parser));
        robots.add_rules();
        robots
    }

    /// Returns the same file under another name.
    pub(crate) fn renamed(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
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

    /// Returns the rules that a crawler with this selection obeys.
    pub(crate) fn rules_in(&self, selection: Selection) -> impl Iterator<Item = (RuleId, &Rule)> {
        let all = selection.groups.iter().flat_map(|&group| &self.groups[group].rules).map(|&id| (id, &self.rules[id]));
        all.filter(move |(_, rule)| selection.parser.obeys(self.line(rule.line)))
    }

    /// Returns the lines that are in the file's bytes.
    pub(crate) fn own_lines(&self) -> &[Line] {
        let first_added = self.added_blocks().next().map(|block| *block.lines.start() as usize - 1);
        &self.lines[..first_added.unwrap_or(self.lines.len())]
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

    /// Returns the last place where another directive stands between a group's `User-agent` lines.
    pub(crate) fn seam(&self, group: GroupId) -> Option<GroupSeam<'_>> {
        let agents = &self.groups[group].agents;
        let is_directive = |number: &u32| Parser::Bing.ends_a_row(self.line(*number));
        (1..agents.len()).rev().find_map(|at| {
            let line_between = (agents[at - 1].line + 1..agents[at].line).find(is_directive)?;
            Some(GroupSeam { earlier: &agents[..at], line_between, later: &agents[at..] })
        })
    }

    /// Returns the groups, without their rules.
    fn find_groups(&self) -> TiVec<GroupId, Group> {
        let mut groups: TiVec<GroupId, Group> = TiVec::new();
        let mut is_row_open = false;
        for line in &self.lines {
            is_row_open &= !line.is_rule() && !self.starts_anew_at(line.number);
            match groups.last_mut() {
                Some(group) if line.is_rule() => group.rule_lines += 1,
                _ if line.directive != Directive::UserAgent => {}
                Some(group) if is_row_open => group.agents.push(Agent::parse(line)),
                _ => {
                    groups.push(Group { agents: vec![Agent::parse(line)], ..Group::default() });
                    is_row_open = true;
                }
            }
        }
        groups
    }

    fn add_rules(&mut self) {
        let with_empty_rule = self.groups_where_an_empty_rule_counts();
        for line in self.lines.iter().filter(|line| line.is_rule()) {
            let Some(group) = self.group_at(line.number) else { continue };
            let (allow, pattern) = match line.value() {
                [] if Parser::Yandex.obeys(line) && with_empty_rule.contains(&group) => (true, "/".into()),
                [] => continue,
                value => (line.directive == Directive::Allow, url::encode_pattern(value)),
            };
            let rule = Rule { line: line.number, allow, pattern, text: line.text(), group };
            for parser in Parser::ALL.into_iter().filter(|parser| !parser.agrees_with_google(&rule, line)) {
                self.groups[group].is_treated_otherwise_by[parser as usize] = true;
            }
            let id = self.rules.push_and_get_key(rule);
            self.groups[group].rules.push(id);
        }
    }

    /// Returns the groups that Yandex reads together with a `Disallow` so short that `Allow: /` would beat it.
    fn groups_where_an_empty_rule_counts(&self) -> BTreeSet<GroupId> {
        let is_short = |line: &&Line| {
            line.directive == Directive::Disallow
                && !line.value.is_empty()
                && Parser::Yandex.strength(&url::encode_pattern(line.value())) <= 1
        };
        let with_short_rule: BTreeSet<GroupId> =
            self.lines.iter().filter(is_short).filter_map(|line| self.group_at(line.number)).collect_tree();
        let sets = self.grouping(Parser::Yandex).group_sets();
        sets.filter(|groups| groups.iter().any(|group| with_short_rule.contains(group)))
            .flatten()
            .copied()
            .collect_tree()
    }
}

/// A directive between `User-agent` lines. Bing and Yandex end the group there, and Google does not.
pub(crate) struct GroupSeam<'r> {
    pub earlier: &'r [Agent],
    pub line_between: u32,
    pub later: &'r [Agent],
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
