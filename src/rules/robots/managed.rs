//! Finds the blocks that a service writes into a robots.txt, and adds them to a draft that will be served with them.
//!
//! The lines of an added block are numbered after the draft's own, so that the draft's line numbers stay those of the
//! user's file. Groups are merged wherever they stand, so the order changes no verdict.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Directive, Line, LineEdit, Robots};
use crate::base::built_in;

/// A service that writes a block. The head of `managed.toml` explains the fields.
#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct Manager {
    pub name: String,
    begin: String,
    end: String,
    preamble: Option<String>,
    pub place: BlockPlace,
    pub settings: String,
    pub caveat: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BlockPlace {
    Within,
    Front,
}

/// The lines of a file that a service writes.
#[derive(Clone, Debug)]
pub(crate) struct ManagedBlock {
    pub manager: &'static Manager,
    pub lines: RangeInclusive<u32>,
    /// Whether the lines are not in the file's bytes, and were taken from the live file.
    pub is_added: bool,
}

/// The text of a block that is to be added to a file.
pub(super) struct BlockText {
    pub manager: &'static Manager,
    pub lines: Vec<Vec<u8>>,
}

static MANAGERS: LazyLock<Vec<Manager>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct ManagersToml {
        manager: Vec<Manager>,
    }
    built_in::parse::<ManagersToml>(include_str!("managed.toml")).manager
});

/// Returns the first whole block of each manager among a file's lines.
pub(super) fn find_blocks(lines: &[Line]) -> Vec<ManagedBlock> {
    MANAGERS.iter().filter_map(|manager| manager.find_block(lines)).collect()
}

impl Manager {
    fn find_block(&'static self, lines: &[Line]) -> Option<ManagedBlock> {
        let starts_with = |line: &Line, comment: &str| {
            let start = line.raw.trim_ascii_start().get(..comment.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(comment.as_bytes()))
        };
        let (above, rest) = lines.split_at(lines.iter().position(|line| starts_with(line, &self.begin))?);
        // Below a directive, such a block is a copy that the owner has pasted.
        if self.place == BlockPlace::Front && above.iter().any(|line| line.directive != Directive::Nothing) {
            return None;
        }
        let preamble = above.iter().find(|line| self.preamble.as_ref().is_some_and(|start| starts_with(line, start)));
        let end = rest.iter().position(|line| starts_with(line, &self.end))?;
        // The blank lines that part a block in front from the owner's file are the service's too.
        let gap = rest[end + 1..].iter().take_while(|line| self.place == BlockPlace::Front && line.is_blank()).count();
        let last = &rest[end + gap];
        Some(ManagedBlock { manager: self, lines: preamble.unwrap_or(&rest[0]).number..=last.number, is_added: false })
    }
}

impl Robots {
    /// Returns this file as it would be served in place of `live`: with each managed block of `live` that it lacks.
    ///
    /// A block that is put in front is served as it is, whatever the draft holds. So it is added even beside a copy
    /// that has been edited. A file that was fetched is served already, and gets no block.
    pub(crate) fn served_in_place_of(&self, live: &Self) -> Self {
        let is_held = |block: &ManagedBlock| {
            let own = self.managed.iter().find(|own| !own.is_added && own.manager == block.manager);
            own.is_some_and(|own| {
                block.manager.place == BlockPlace::Within || self.directives_in(own).eq(live.directives_in(block))
            })
        };
        let lacking = live.managed.iter().filter(|block| !is_held(block));
        let added: Vec<BlockText> = lacking.map(|block| live.text_of(block)).collect();
        if self.name.contains("://") || (added.is_empty() && self.added_blocks().next().is_none()) {
            return self.clone();
        }
        Self::parse_with(self.name.clone(), &self.bytes, added)
    }

    /// Returns the file that the site's own server sends, to which the blocks that are put in front are added again.
    /// It means the same as this file, and its bytes are what the owner can edit and upload.
    pub(crate) fn owners_part(&self) -> Self {
        let is_in_front = |block: &&ManagedBlock| {
            block.manager.place == BlockPlace::Front && self.added_blocks().all(|added| added.manager != block.manager)
        };
        let Some(block) = self.managed.iter().find(is_in_front) else { return self.clone() };
        let start = *block.lines.start() as usize - 1;
        let removal = LineEdit { start, removed: block.lines.clone().count(), lines: Vec::new() };
        let added = self.added_blocks().chain([block]).map(|block| self.text_of(block)).collect();
        Self::parse_with(self.name.clone(), &self.bytes_after(vec![removal]), added)
    }

    /// Returns the service that writes a line, unless the owner does.
    pub(crate) fn manager_of(&self, line: u32) -> Option<&'static Manager> {
        self.managed.iter().find(|block| block.lines.contains(&line)).map(|block| block.manager)
    }

    pub(crate) fn added_blocks(&self) -> impl Iterator<Item = &ManagedBlock> {
        self.managed.iter().filter(|block| block.is_added)
    }

    /// Returns whether an edit removes a managed line, or writes between two.
    pub(crate) fn touches_a_managed_block(&self, edit: &LineEdit) -> bool {
        self.managed.iter().any(|block| {
            let [first, last] = [*block.lines.start() as usize, *block.lines.end() as usize];
            edit.start < last && edit.start + edit.removed >= first
        })
    }

    /// Returns whether a line is really the first of the served file, so that nothing above it can join its group.
    pub(super) fn starts_anew_at(&self, line: u32) -> bool {
        self.added_blocks().any(|block| block.manager.place == BlockPlace::Front && *block.lines.start() == line)
    }

    pub(super) fn text_of(&self, block: &ManagedBlock) -> BlockText {
        BlockText {
            manager: block.manager,
            lines: block.lines.clone().map(|line| self.line(line).raw.clone()).collect(),
        }
    }

    fn directives_in(&self, block: &ManagedBlock) -> impl Iterator<Item = (Vec<u8>, &[u8])> {
        let lines = block.lines.clone().map(|line| self.line(line)).filter(|line| line.directive != Directive::Nothing);
        lines.map(|line| (line.key().to_ascii_lowercase(), line.value()))
    }
}
