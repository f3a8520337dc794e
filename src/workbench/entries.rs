//! The list of all that the user has given, and the role that each entry plays.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::editor::{editable, why_not_text};
use super::files::GivenFile;
use super::sorting::{NameHint, read_robots_txt};
use crate::base::error::{Error, Result};
use crate::read::warning::Warning;
use crate::rules::robots::Robots;

/// What an entry is used as.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FileRole {
    /// A log, an export or a snapshot to judge by.
    Traffic,
    /// A list of URLs that must stay crawlable.
    Protect,
    /// The robots.txt that is live today.
    Live,
    /// The robots.txt that the editor started from.
    Draft,
    /// The robots.txt that was live before the last deploy.
    Previous,
    /// A robots.txt whose role another has taken.
    Unused,
}

/// One entry of the list. No id is used twice.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct EntryId(u64);

pub(super) struct Entry {
    pub id: EntryId,
    pub role: FileRole,
    pub content: EntryContent,
}

pub(super) enum EntryContent {
    /// A file in the role of traffic or of pages to protect.
    Urls(GivenFile),
    /// A file in any other role, with what the user should know about it.
    Robots(Box<Robots>, Vec<String>),
}

/// The entries, in the order in which they were given. At most one robots.txt has each role, but for `Unused`.
#[derive(Default)]
pub(super) struct EntryList {
    pub all: Vec<Entry>,
    pub last_id: EntryId,
}

impl FileRole {
    pub(super) fn is_for_urls(self) -> bool {
        matches!(self, Self::Traffic | Self::Protect)
    }
}

impl EntryContent {
    /// `warnings` are those from fetching the file.
    pub(super) fn of_robots(robots: Robots, warnings: &[Warning]) -> Self {
        let mut warnings: Vec<String> = warnings.iter().map(Warning::to_string).collect();
        warnings.extend(why_not_text(&robots).map(|why| format!("{}: {why}", robots.name())));
        Self::Robots(robots.into(), warnings)
    }
}

impl Entry {
    pub(super) fn robots(&self) -> Option<&Robots> {
        if let EntryContent::Robots(robots, _) = &self.content { Some(robots) } else { None }
    }

    fn file(&self) -> Option<&GivenFile> {
        if let EntryContent::Urls(file) = &self.content { Some(file) } else { None }
    }
}

impl EntryList {
    pub(super) fn holder_of(&self, role: FileRole) -> Option<&Entry> {
        self.all.iter().find(|entry| entry.role == role)
    }

    pub(super) fn robots(&self, role: FileRole) -> Option<&Robots> {
        self.holder_of(role)?.robots()
    }

    /// Returns the files to judge by. With no other traffic, those are the lists of the pages to protect.
    pub(super) fn files_to_judge_by(&self) -> Vec<(EntryId, GivenFile)> {
        self.files_in(if self.holder_of(FileRole::Traffic).is_some() { FileRole::Traffic } else { FileRole::Protect })
    }

    pub(super) fn has_lost_files(&self) -> bool {
        self.all.iter().filter_map(Entry::file).any(GivenFile::is_lost)
    }

    /// Returns the files to read in a role. There are none while any file is lost, as the others could give a wrong all
    /// clear without it.
    pub(super) fn files_in(&self, role: FileRole) -> Vec<(EntryId, GivenFile)> {
        if self.has_lost_files() {
            return Vec::new();
        }
        let own = self.all.iter().filter(|entry| entry.role == role);
        own.filter_map(|entry| Some((entry.id, entry.file()?.clone()))).collect()
    }

    /// Adds files. One that was given before takes the place and the role of its earlier entry, so that it counts once.
    /// Another file of the same name, such as a second server's log, gets a number.
    pub(super) fn add_files(&mut self, role: FileRole, files: Vec<GivenFile>) {
        let with_name = |(index, entry): (usize, &Entry)| Some((entry.file()?.name.clone(), index));
        let mut by_name: HashMap<String, usize> = self.all.iter().enumerate().filter_map(with_name).collect();
        for file in files {
            let fits = |named: &GivenFile| {
                let earlier = by_name.get(&named.name).and_then(|&index| self.all[index].file());
                earlier.is_none_or(|earlier| named.supersedes(earlier))
            };
            let mut names = std::iter::once(file.clone()).chain((2..).map(|number| file.numbered(number)));
            let file = names.find(fits).expect("some number is free");
            let index = *by_name.entry(file.name.clone()).or_insert(self.all.len());
            self.push(self.all.get(index).map_or(role, |earlier| earlier.role), EntryContent::Urls(file));
            if index + 1 < self.all.len() {
                self.all.swap_remove(index);
            }
        }
    }

    /// Adds a robots.txt in a role, which any earlier file then loses.
    pub(super) fn add_robots(&mut self, role: FileRole, robots: Robots, warnings: &[Warning]) {
        self.pass_on(role, FileRole::Unused);
        self.push(role, EntryContent::of_robots(robots, warnings));
    }

    /// Adds the robots.txt files of one drop, each in its most likely role. The `chosen_draft` is one that the
    /// user has dropped on the editor.
    pub(super) fn add_robots_files(&mut self, files: Vec<Robots>, chosen_draft: Option<Robots>) {
        let mut taken = Vec::from_iter(chosen_draft.is_some().then_some(FileRole::Draft));
        for file in files {
            let hint = NameHint::of(file.name());
            // A file that is named as an old one was taken for the live one only for want of another.
            if hint < NameHint::Old
                && self.robots(FileRole::Live).is_some_and(|live| NameHint::of(live.name()) == NameHint::Old)
            {
                self.pass_on(FileRole::Previous, FileRole::Unused);
                self.pass_on(FileRole::Live, FileRole::Previous);
            }
            let role = match hint {
                NameHint::Draft => FileRole::Draft,
                NameHint::Live if !taken.contains(&FileRole::Live) => FileRole::Live,
                _ if self.holder_of(FileRole::Live).is_none() => FileRole::Live,
                NameHint::Old => FileRole::Previous,
                NameHint::Live | NameHint::None => FileRole::Draft,
            };
            let is_possible = !taken.contains(&role) && (role != FileRole::Draft || editable(&file).is_ok());
            taken.push(role);
            self.add_robots(if is_possible { role } else { FileRole::Unused }, file, &[]);
        }
        if let Some(draft) = chosen_draft {
            self.add_robots(FileRole::Draft, draft, &[]);
        }
    }

    /// Gives an entry another role. A robots.txt that had that role gets the entry's former one, so one click swaps two.
    pub(super) fn set_role(&mut self, id: EntryId, role: FileRole) -> Result<()> {
        let index = self.all.iter().position(|entry| entry.id == id);
        let index = index.ok_or_else(|| Error::options("That file has been removed"))?;
        let entry = &self.all[index];
        let refusal = || Error::options("That file cannot be used in this way");
        let robots = match (&entry.content, role.is_for_urls()) {
            (EntryContent::Urls(_), true) => {
                self.all[index].role = role;
                return Ok(());
            }
            (EntryContent::Urls(file), false) => read_robots_txt(file.as_loose_upload().ok_or_else(refusal)?)?,
            (EntryContent::Robots(robots, _), false) => Robots::clone(robots),
            (EntryContent::Robots(..), true) => return Err(refusal()),
        };
        if role == FileRole::Draft {
            editable(&robots)?;
        }
        let former = entry.role;
        let can_swap = former != FileRole::Draft || self.robots(role).is_some_and(|other| editable(other).is_ok());
        self.pass_on(role, if can_swap && !former.is_for_urls() { former } else { FileRole::Unused });
        self.all[index].role = role;
        if former.is_for_urls() {
            self.all[index].content = EntryContent::of_robots(robots, &[]);
        }
        Ok(())
    }

    fn pass_on(&mut self, role: FileRole, in_its_place: FileRole) {
        self.all.iter_mut().filter(|entry| entry.role == role).for_each(|entry| entry.role = in_its_place);
    }

    fn push(&mut self, role: FileRole, content: EntryContent) {
        self.last_id.0 += 1;
        self.all.push(Entry { id: self.last_id, role, content });
    }
}
