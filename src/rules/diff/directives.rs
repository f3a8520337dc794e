//! Compares the directives of two files that are no rules, such as `Sitemap`, `Crawl-delay` and `Content-Signal`.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashMap;
use serde::Serialize;

use super::OldNew;
use crate::base::sort::in_key_order;
use crate::base::wording::{list, shorten};
use crate::crawler::Crawler;
use crate::rules::matcher::Matchers;
use crate::rules::robots::{Directive, Line, Robots};
use crate::url;

/// A directive that is no rule, and that is new, is gone or has another value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct DirectiveChange {
    /// The directive's key, such as `Sitemap`.
    pub key: String,
    /// The line in the new file, unless the directive is gone.
    pub line: Option<u32>,
    /// The line in the old file, unless the directive is new.
    pub baseline_line: Option<u32>,
    /// The value in the new file.
    pub value: Option<String>,
    /// The value in the old file.
    pub baseline_value: Option<String>,
    /// The crawlers that the change is for, best known first. It is empty for a directive of the whole site.
    pub crawlers: Vec<String>,
}

impl fmt::Display for DirectiveChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let key = shorten(&self.key, 40);
        let [old, new] =
            [&self.baseline_value, &self.value].map(|value| value.as_ref().map(|value| shorten(value, 100)));
        match (old, new) {
            (Some(old), Some(new)) => write!(out, "{key} changes from {old} to {new}")?,
            (Some(old), None) => write!(out, "{key}: {old} is gone")?,
            (None, new) => write!(out, "{key}: {} is new", new.unwrap_or_default())?,
        }
        match &self.crawlers[..] {
            [] => Ok(()),
            [.., last] if last == "*" => write!(out, " for the crawlers that read the * group"),
            named => write!(out, " for {}", list(named.iter().map(|name| shorten(name, 40)), 3)),
        }
    }
}

/// The lines of some directives: by key in lower case, and then by a value in which equal meanings compare equal.
type Directives<'r> = BTreeMap<String, BTreeMap<String, &'r Line>>;

/// Returns the changes for the whole site, and then those for `crawlers`, which must list the best known first.
pub(super) fn changes(matchers: OldNew<&Matchers>, crawlers: &[Crawler]) -> Vec<DirectiveChange> {
    let files = matchers.map(|matchers| matchers.robots);
    let mut by_rows = HashMap::default();
    let mut audiences: BTreeMap<DirectiveChange, Vec<String>> = BTreeMap::new();
    for crawler in crawlers {
        let rows = files.map(|file| file.rows_for(crawler));
        let own = by_rows.entry(rows).or_insert_with(|| {
            between(OldNew {
                old: sort(files.old.other_lines_in(rows.old)),
                new: sort(files.new.other_lines_in(rows.new)),
            })
        });
        // A crawler that is shut out has no use for a delay, and a new group for it would otherwise count as losing
        // one.
        if !own.is_empty() && !matchers.new.of(crawler).blocks_everything() {
            own.iter().for_each(|change| audiences.entry(change.clone()).or_default().push(crawler.name.clone()));
        }
    }
    let of_groups = audiences.into_iter().map(|(change, crawlers)| DirectiveChange { crawlers, ..change });
    between(files.map(|file| sort(lines_for_the_site(file)))).into_iter().chain(of_groups).collect()
}

fn lines_for_the_site(file: &Robots) -> impl Iterator<Item = &Line> {
    file.lines.iter().filter(|line| match line.directive {
        Directive::Sitemap => true,
        Directive::Other => line.has_colon && !(line.is_of_a_group() && file.group_at(line.number).is_some()),
        _ => false,
    })
}

fn sort<'r>(lines: impl Iterator<Item = &'r Line>) -> Directives<'r> {
    let mut directives = Directives::new();
    for line in lines {
        let value = line.crawl_delay().map_or_else(|| value_of(line).replace(", ", ","), |seconds| seconds.to_string());
        directives.entry(key_of(line).to_lowercase()).or_default().entry(value).or_insert(line);
    }
    directives
}

fn key_of(line: &Line) -> String {
    line.directive.spelling().map_or_else(|| url::text(line.key()), String::from)
}

fn value_of(line: &Line) -> String {
    url::text(line.sitemap().unwrap_or(line.value()))
}

fn between(directives: OldNew<Directives>) -> Vec<DirectiveChange> {
    let mut by_key: HashMap<&String, OldNew<Vec<&Line>>> = HashMap::default();
    for (key, line) in lacking(&directives.old, &directives.new) {
        by_key.entry(key).or_default().old.push(line);
    }
    for (key, line) in lacking(&directives.new, &directives.old) {
        by_key.entry(key).or_default().new.push(line);
    }
    let mut changes = Vec::new();
    for (_, lines) in in_key_order(by_key) {
        if let ([old], [new]) = (&lines.old[..], &lines.new[..]) {
            changes.push(describe(Some(old), Some(new)));
        } else {
            changes.extend(lines.old.iter().map(|old| describe(Some(old), None)));
            changes.extend(lines.new.iter().map(|new| describe(None, Some(new))));
        }
    }
    changes
}

/// Returns the lines of `own` whose value `other` lacks, each with its key.
fn lacking<'d, 'r>(own: &'d Directives<'r>, other: &'d Directives) -> impl Iterator<Item = (&'d String, &'r Line)> {
    let all = own.iter().flat_map(|(key, values)| values.iter().map(move |(value, &line)| (key, value, line)));
    let is_lacking = |key: &String, value: &String| other.get(key).is_none_or(|values| !values.contains_key(value));
    all.filter(move |(key, value, _)| is_lacking(key, value)).map(|(key, _, line)| (key, line))
}

fn describe(old: Option<&Line>, new: Option<&Line>) -> DirectiveChange {
    DirectiveChange {
        key: new.or(old).map(key_of).unwrap_or_default(),
        line: new.map(|line| line.number),
        baseline_line: old.map(|line| line.number),
        value: new.map(value_of),
        baseline_value: old.map(value_of),
        crawlers: Vec::new(),
    }
}
