//! Shortens paths to file names. A page is passed on, and its reader has no business with the sender's folders.

use std::collections::BTreeMap;
use std::ops::Bound;

use foldhash::HashMap;

use crate::base::sort::CollectSorted;
use crate::base::wording::file_name;
use crate::report::{Input, Report};

#[derive(Default)]
pub(super) struct ShortNames {
    /// Each path that is longer than it need be, with its shortest ending that no other path has.
    endings: BTreeMap<String, String>,
}

impl ShortNames {
    pub fn of_report(report: &Report) -> Self {
        let files = report.sites.iter().flat_map(|site| [&site.draft].into_iter().chain(&site.baseline));
        Self::new(files, Some(&report.input))
    }

    /// Finds the short names of some robots.txt files and of the files of an input.
    pub fn new<'n>(files: impl Iterator<Item = &'n String>, input: Option<&'n Input>) -> Self {
        let sources = input.iter().flat_map(|input| &input.sources).map(|source| source.name.as_str());
        // A file that could not be opened is no source, and only its damage names it.
        let damaged = input.iter().flat_map(|input| &input.damage).filter_map(|damage| damage.split(": ").next());
        let paths = files.map(String::as_str).chain(sources).chain(damaged).sorted_distinct();
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for ending in paths.iter().flat_map(|path| endings_of(path)) {
            *uses.entry(ending).or_default() += 1;
        }
        let shortened = paths.iter().filter_map(|&path| {
            let ending = endings_of(path).find(|ending| uses[ending] == 1 && *ending != path)?;
            Some((path.to_string(), ending.to_string()))
        });
        Self { endings: shortened.collect_tree() }
    }

    pub fn of<'n>(&'n self, path: &'n str) -> &'n str {
        self.endings.get(path).map_or(path, String::as_str)
    }

    /// Returns prose with the short name in place of each path. A URL that merely ends in such a path stays whole.
    pub fn within(&self, prose: &str) -> String {
        let mut text = String::new();
        let mut rest = prose;
        while !rest.is_empty() {
            if let Some((path, ending)) = self.longest_at_start_of(rest) {
                text += ending;
                rest = &rest[path.len()..];
            }
            let next_word = rest.find([' ', '(', '\n']).map_or(rest.len(), |at| at + 1);
            text += &rest[..next_word];
            rest = &rest[next_word..];
        }
        text
    }

    /// Finds the longest path that a text starts with. Such a path sorts before the text, and after any shorter one.
    fn longest_at_start_of(&self, text: &str) -> Option<(&String, &String)> {
        let first_letter = &text[..text.ceil_char_boundary(1)];
        let candidates = self.endings.range::<str, _>((Bound::Included(first_letter), Bound::Included(text)));
        candidates.rev().find(|(path, _)| text.starts_with(path.as_str()))
    }
}

/// Returns the file's name, then that name with one more folder each time, and last the whole path.
fn endings_of(path: &str) -> impl Iterator<Item = &str> {
    let has_folders = file_name(path) != path;
    let separators = path.rmatch_indices(['/', '\\']).filter(move |_| has_folders);
    separators.map(|(at, _)| &path[at + 1..]).chain([path])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_only_the_folders_that_tell_it_from_another() {
        let paths =
            ["/home/jo/new/robots.txt", "/home/jo/live/robots.txt", r"C:\Jo\a.log", "https://a.example/b", "x/y"];
        let paths = paths.map(String::from);
        let names = ShortNames::new(paths.iter(), None);
        let short = paths.each_ref().map(|path| names.of(path));
        assert_eq!(short, ["new/robots.txt", "live/robots.txt", "a.log", "https://a.example/b", "y"]);
        assert_eq!(names.within(r"C:\Jo\a.log and x/y name /x/y"), "a.log and y name /x/y");
    }
}
