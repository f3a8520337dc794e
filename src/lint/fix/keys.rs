//! Mends the keys that Google obeys and stricter crawlers skip. A key stays as it is in a group that Yandex reads,
//! because mending it would change what Yandex may crawl.

use std::collections::{BTreeMap, BTreeSet};

use super::groups_for_yandex;
use crate::base::sort::CollectSorted;
use crate::crawler::{Catalogue, Parser};
use crate::finding::fact::{Disagreement, ReadingsDiffer};
use crate::finding::{Accepted, Code, Fact, Finding, is_accepted};
use crate::lint::lines::with_key;
use crate::rules::robots::{Directive, LINE_LIMIT, Line, LineEdit, Robots};

pub(super) fn mend(robots: &Robots, catalogue: &Catalogue, accepted: &[Accepted], edits: &mut Vec<LineEdit>) -> u64 {
    edits.extend(Mends::new(robots, catalogue, accepted).safe.into_values());
    edits.len() as u64
}

/// Replaces the finding about each key that [`mend`] leaves for Yandex's sake with one that says so.
pub(in crate::lint) fn explain_keys_left(
    robots: &Robots,
    catalogue: &Catalogue,
    accepted: &[Accepted],
    findings: &mut [Finding],
) {
    let left = Mends::new(robots, catalogue, accepted).left;
    for finding in
        findings.iter_mut().filter(|finding| matches!(finding.code, Code::MisspelledDirective | Code::MissingColon))
    {
        let Some(line) = finding.line.filter(|line| left.contains(line)).map(|line| robots.line(line)) else {
            continue;
        };
        let cause = Disagreement::Key(with_key(line, line.directive.spelling().unwrap_or_default()));
        let fact =
            ReadingsDiffer { parser: Parser::Yandex, is_named: false, is_far_fetched: false, example: None, cause };
        *finding = Finding::new(Fact::ReadingsDiffer(fact)).at_key(robots, line.number);
    }
}

/// The lines whose keys could be mended.
struct Mends {
    safe: BTreeMap<u32, LineEdit>,
    /// The lines in the groups that a crawler with Yandex's parser reads, before the mending or after it.
    left: BTreeSet<u32>,
}

impl Mends {
    fn new(robots: &Robots, catalogue: &Catalogue, accepted: &[Accepted]) -> Self {
        let mut safe = BTreeMap::new();
        let is_editable = |line: &&Line| line.raw.len() < LINE_LIMIT - 8 && robots.manager_of(line.number).is_none();
        for line in robots.lines.iter().filter(is_editable) {
            let code = if line.is_misspelled() { Code::MisspelledDirective } else { Code::MissingColon };
            if let Some(content) = mended(line).filter(|_| !is_accepted(accepted, code, line.pattern().as_deref())) {
                let text = [&line.raw[..line.content.start], content.trim_ascii_end(), &line.raw[line.content.end..]];
                safe.insert(line.number, LineEdit::replace(line.number, [text.concat()]));
            }
        }
        if safe.is_empty() {
            return Self { safe, left: BTreeSet::new() };
        }
        // Mending a key changes no group, so both files have the same ids.
        let mut read = groups_for_yandex(robots, catalogue);
        read.extend(groups_for_yandex(&robots.edited(safe.values().cloned().collect()), catalogue));
        let is_read = |&line: &u32| {
            robots.line(line).directive != Directive::Sitemap
                && robots.group_at(line).is_some_and(|group| read.contains(&group))
        };
        let left = safe.extract_if(.., |line, _| is_read(line)).map(|(line, _)| line).collect_tree();
        Self { safe, left }
    }
}

/// Returns a line with its key mended, unless it is sound or its author plainly meant something else.
fn mended(line: &Line) -> Option<Vec<u8>> {
    let proper = line.directive.spelling()?;
    if line.has_exact_key() || line.has_longer_key() {
        return None;
    }
    let key = line.key();
    let address = line.sitemap().filter(|address| *address != line.value());
    // `Disallow /a:b` was not meant as `Disallow: b`, nor `Disallow AI: /` as `Disallow: /`.
    let has_further_word = key.get(proper.len()..).is_some_and(|rest| rest.iter().any(|byte| b" \t.".contains(byte)));
    let is_slip = key.len() <= proper.len() + 3 && !has_further_word && !key.iter().any(|byte| b"/*".contains(byte));
    let value = address.or(is_slip.then(|| line.value()))?;
    Some([proper.as_bytes(), b": ", value].concat())
}
