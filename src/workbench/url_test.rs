//! Judges the URLs that the user has typed or pasted. That needs no traffic.

use super::case::DraftCase;
use crate::base::error::{Error, Result};
use crate::base::wording::number;
use crate::crawler::Crawler;
use crate::render::workbench as parts;
use crate::rules::matcher;
use crate::rules::robots::Robots;
use crate::url;

/// A test takes at most this many URLs.
const MOST_TESTED: usize = 1_000;

impl DraftCase {
    /// Returns the verdicts as HTML. Each line of `typed` is a URL, or a row that was copied from a spreadsheet.
    pub(super) fn test_urls(&self, typed: &str, agent: &str) -> Result<String> {
        let crawler = self.request.catalogue.resolve(agent);
        let mut urls = Vec::new();
        let mut other_lines = Vec::new();
        for line in typed.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match urls_in(line) {
                found if found.is_empty() => other_lines.push(line),
                found => urls.extend(found),
            }
        }
        // A word that stands alone is no heading, so it is taken for a path.
        if urls.is_empty() && other_lines.len() == 1 {
            urls.append(&mut other_lines);
        }
        if urls.len() > MOST_TESTED {
            let most = number(MOST_TESTED as u64);
            return Err(Error::options(format!("This tests {most} URLs at a time. Save more as a file, and add that")));
        }
        let cautions = parts::test_cautions(&urls, self.unknown_name(&crawler));
        if let ([url], []) = (&urls[..], &other_lines[..]) {
            return Ok(cautions + &self.test_one(url, &crawler));
        }
        let judge = |file: &Robots| matcher::explain(file, urls.iter().map(|&url| (url, &crawler)));
        Ok(cautions + &parts::tested_list(&judge(self.draft()), self.live().map(judge).as_deref(), &other_lines))
    }

    /// Returns a crawler's name if the catalogue has neither it nor a crawler that it belongs to.
    fn unknown_name<'c>(&self, crawler: &'c Crawler) -> Option<&'c str> {
        let catalogue = &self.request.catalogue;
        catalogue.get(&crawler.name).or(catalogue.parent(&crawler.name)).is_none().then_some(&crawler.name)
    }

    fn test_one(&self, url: &str, crawler: &Crawler) -> String {
        let own = [(url, crawler)];
        let others = self.request.catalogue.crawlers().iter().filter(|other| !other.retired).map(|other| (url, other));
        let in_draft = matcher::explain(self.draft(), own.into_iter().chain(others));
        let in_live_file = self.live().and_then(|live| matcher::explain(live, own).pop());
        parts::tested(&in_draft[0], in_live_file.as_ref(), &in_draft[1..])
    }
}

/// Returns the cells of a line that start with a slash or a scheme or, if there are none, those that could be a URL
/// without them. A heading or a number has neither kind.
fn urls_in(line: &str) -> Vec<&str> {
    let cells = line.split('\t').map(|cell| cell.trim().trim_matches('"'));
    let is_surely_a_url = |cell: &&str| cell.starts_with('/') || url::without_scheme(cell.as_bytes()).is_some();
    let may_be_a_url =
        |cell: &&str| cell.contains(['/', '.']) && cell.contains(char::is_alphabetic) && !cell.starts_with('#');
    let sure: Vec<&str> = cells.clone().filter(is_surely_a_url).flat_map(side_by_side).collect();
    if sure.is_empty() { cells.filter(may_be_a_url).collect() } else { sure }
}

/// Returns the words of a cell if each is a whole URL, and otherwise the cell, as a path may hold a space.
fn side_by_side(cell: &str) -> Vec<&str> {
    let words = cell.split_whitespace();
    if words.clone().all(|word| url::without_scheme(word.as_bytes()).is_some()) { words.collect() } else { vec![cell] }
}
