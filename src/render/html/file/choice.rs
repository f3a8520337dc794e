//! Chooses the lines that matter, and the lines of a long file that the page has room for.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::index::{FileLine, LineIndex, LineTotals};
use crate::base::sort::StableSort;
use crate::finding::Severity;
use crate::report::{Edit, ListedLine};
use crate::rules::robots::Directive;

/// Up to this many changed lines are all shown, whether or not they decide any traffic.
const FEW_CHANGES: usize = 20;

impl LineIndex<'_> {
    /// Returns whether the draft changes so many lines that those with no traffic would bury the others.
    pub fn has_many_changes(&self) -> bool {
        self.listing.lines.iter().filter(|line| is_change(line)).count() > FEW_CHANGES
    }

    /// Returns the lines with an error or a warning, with traffic, or with one of a few changes that are more than a
    /// comment, and the `User-agent` lines of their groups.
    pub fn lines_that_matter(&self) -> HashSet<FileLine> {
        let has_traffic =
            |line: &ListedLine| self.decided(line).is_some_and(|decided| decided != LineTotals::default());
        let shows_changes = !self.has_many_changes();
        let matters = |line: &&ListedLine| {
            self.alarm(line).is_some()
                || has_traffic(line)
                || self.urls_opened(line) > 0
                || (shows_changes && is_change(line))
        };
        let lines: Vec<&ListedLine> = self.listing.lines.iter().filter(matters).collect();
        lines.iter().copied().chain(self.agents_of(&lines)).map(FileLine::of).collect()
    }

    /// Returns all lines of a short file. In a long file, each reason to show a line gets a share of the room, so that
    /// no reason can crowd out another.
    pub fn lines_to_show(&self, scale: usize) -> HashSet<FileLine> {
        let all = &self.listing.lines;
        if all.len() <= 3 * scale {
            return all.iter().map(FileLine::of).collect();
        }
        let decided = |line: &ListedLine| self.decided(line).unwrap_or_default();
        let positive = |figure: u64| (figure > 0).then_some(figure);
        let lines = [
            self.first(scale, |line| Some((self.findings.on(line).first()?.severity, decided(line).requests))),
            self.first(scale, |line| positive(decided(line).requests)),
            self.first(scale / 2, |line| positive(decided(line).landings)),
            self.first(scale / 2, |line| positive(self.urls_opened(line))),
            self.first(scale, |line| is_change(line).then(|| decided(line).requests)),
        ]
        .concat();
        lines.iter().copied().chain(self.agents_of(&lines).take(2 * scale)).map(FileLine::of).collect()
    }

    /// Returns the severity of the gravest error or warning on a line.
    pub fn alarm(&self, line: &ListedLine) -> Option<Severity> {
        self.findings.on(line).first().map(|finding| finding.severity).filter(|severity| *severity > Severity::Note)
    }

    /// Returns the `most` lines with the highest rank.
    fn first<R: Ord>(&self, most: usize, rank: impl Fn(&ListedLine) -> Option<R>) -> Vec<&ListedLine> {
        let mut ranked: Vec<_> =
            self.listing.lines.iter().filter_map(|line| Some((Reverse(rank(line)?), line))).collect();
        ranked.stable_sort_by(|a, b| a.0.cmp(&b.0));
        ranked.into_iter().take(most).map(|(_, line)| line).collect()
    }

    /// Returns the draft's `User-agent` lines for the groups that `lines` stand in. The first line of every group comes
    /// before the second line of any.
    fn agents_of(&self, lines: &[&ListedLine]) -> impl Iterator<Item = &ListedLine> {
        let in_draft = |line: &ListedLine| line.edit != Edit::Removed;
        let groups: HashSet<_> = lines.iter().filter(|line| in_draft(line)).map(|line| line.group).collect();
        let is_wanted = |line: &&ListedLine| {
            line.directive == Directive::UserAgent && in_draft(line) && groups.contains(&line.group)
        };
        let agents: Vec<&ListedLine> = self.listing.lines.iter().filter(is_wanted).collect();
        let of_each_group = agents.chunk_by(|a, b| a.group == b.group);
        let mut numbered: Vec<_> = of_each_group.flat_map(|group| group.iter().copied().enumerate()).collect();
        numbered.stable_sort_by_key(|(place_in_group, _)| *place_in_group);
        numbered.into_iter().map(|(_, line)| line)
    }
}

fn is_change(line: &ListedLine) -> bool {
    line.edit != Edit::Kept && line.directive != Directive::Nothing
}
