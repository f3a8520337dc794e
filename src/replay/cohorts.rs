//! Sorts crawlers into cohorts: those that read the same rules in the same order in both files are judged as one.
//!
//! A list of bad bots gives each of hundreds a group of its own, and all of them make one cohort.

use foldhash::HashMap;

use crate::base::id::{TiVec, id};
use crate::crawler::{Crawler, Parser};
use crate::rules::diff::OldNew;
use crate::rules::matcher::{JointMatcher, ReaderId};
use crate::rules::robots::{GroupId, Robots, RuleId};

id! {
    /// The index of a crawler among those that the cohorts were made of.
    pub(crate) struct MemberId;
}
id! {
    /// An id that all groups of one file share if they have the same rules in the same order.
    struct ContentId;
}

pub(super) struct Cohorts {
    pub crawlers: TiVec<MemberId, Crawler>,
    /// The crawlers of each cohort. Only the first is judged.
    pub members: TiVec<ReaderId, Vec<MemberId>>,
    pub matchers: OldNew<JointMatcher>,
}

impl Cohorts {
    pub(super) fn new(files: OldNew<&Robots>, crawlers: TiVec<MemberId, Crawler>) -> Self {
        let contents = files.map(contents);
        let mut members: TiVec<ReaderId, Vec<MemberId>> = TiVec::new();
        let mut by_content = HashMap::default();
        for (member, crawler) in crawlers.iter_enumerated() {
            let content = |file: &Robots, contents: &TiVec<GroupId, ContentId>| -> (Parser, Vec<ContentId>) {
                let selection = file.choose(crawler).selection;
                (selection.parser, selection.groups.iter().map(|&group| contents[group]).collect())
            };
            let key = OldNew { old: content(files.old, &contents.old), new: content(files.new, &contents.new) };
            let cohort = *by_content.entry(key).or_insert_with(|| members.push_and_get_key(Vec::new()));
            members[cohort].push(member);
        }
        let matchers = files.map(|file| {
            let selections = members.iter().map(|members| file.choose(&crawlers[members[0]]).selection);
            JointMatcher::new(file, &selections.collect::<TiVec<_, _>>())
        });
        Self { crawlers, members, matchers }
    }

    /// Returns the rule in `member`'s own groups that corresponds to `rule` in those of its cohort's first member.
    pub(super) fn own_rule(&self, file: &Robots, cohort: ReaderId, member: MemberId, rule: RuleId) -> RuleId {
        let groups_of = |member: MemberId| file.choose(&self.crawlers[member]).selection.groups;
        let group = file.rules[rule].group;
        let group_index = groups_of(self.members[cohort][0]).binary_search(&group).expect("it reads the rule");
        let rule_index = file.groups[group].rules.binary_search(&rule).expect("a rule is in its group");
        file.groups[groups_of(member)[group_index]].rules[rule_index]
    }
}

fn contents(file: &Robots) -> TiVec<GroupId, ContentId> {
    let mut known = HashMap::default();
    let content = |group: GroupId| {
        let rules: Vec<_> = file.groups[group]
            .rules
            .iter()
            .map(|&id| &file.rules[id])
            .map(|rule| (rule.meaning(), Parser::ALL.map(|parser| parser.obeys(file.line(rule.line)))))
            .collect();
        let new = ContentId::from(known.len());
        *known.entry(rules).or_insert(new)
    };
    file.groups.keys().map(content).collect()
}
