//! The files that a run reads, which none of its outputs may replace.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use robolog::Inputs;
use same_file::Handle;

#[derive(Clone, Default)]
pub struct ReadFiles {
    /// The files that the user named.
    named: Vec<PathBuf>,
    /// The files that were found in folders, where robolog's own outputs are skipped.
    in_folders: Vec<PathBuf>,
}

impl ReadFiles {
    pub fn with<P: Into<PathBuf>>(mut self, named: impl IntoIterator<Item = P>) -> Self {
        self.named.extend(named.into_iter().map(Into::into));
        self
    }

    pub fn with_inputs(mut self, inputs: &Inputs) -> Self {
        self.in_folders.extend(inputs.paths_in_folders().map(PathBuf::from));
        self.with(inputs.named_paths())
    }

    /// Returns whether the run reads a file, under any of its names.
    pub fn contains(&self, path: &Path) -> bool {
        let Ok(target) = Handle::from_path(path) else { return false };
        let is_target =
            |input: &PathBuf| input.is_file() && Handle::from_path(input).is_ok_and(|input| input == target);
        self.named.iter().any(is_target)
            || Handle::stdin().is_ok_and(|input| input == target)
            || (self.in_folders.iter().any(is_target) && !robolog::is_skipped_in_folders(&head_of(path)))
    }
}

/// Returns as much of a file's start as it takes to know robolog's own outputs, or nothing if it cannot be read.
pub fn head_of(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(robolog::OwnOutput::HEAD_SIZE as u64).read_to_end(&mut head));
    head
}
