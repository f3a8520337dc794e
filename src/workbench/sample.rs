//! The sample shop, at each point of its story.

use serde::Deserialize;

use super::entries::{EntryList, FileRole};
use super::files::{GivenFile, Upload};
use crate::rules::robots::Robots;

const LOG: &[u8] = include_bytes!("../../samples/access.log.gz");
const LOG_WITH_DEPLOY: &[u8] = include_bytes!("../../samples/deploy.log.gz");
const FIRST_FILE: &[u8] = include_bytes!("../../samples/live.txt");
const FAULTY_FILE: &[u8] = include_bytes!("../../samples/new.txt");

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SampleStage {
    /// The shop has a log and a live file.
    Start,
    /// Someone has written a draft with mistakes in it.
    Drafted,
    /// That draft was shipped two weeks ago.
    Deployed,
}

impl SampleStage {
    pub(super) fn add_to(self, entries: &mut EntryList) {
        let (log, files): (_, &[_]) = match self {
            Self::Start => (LOG, &[(FileRole::Live, "sample-live.txt", FIRST_FILE)]),
            Self::Drafted => (
                LOG,
                &[(FileRole::Live, "sample-live.txt", FIRST_FILE), (FileRole::Draft, "sample-draft.txt", FAULTY_FILE)],
            ),
            Self::Deployed => (
                LOG_WITH_DEPLOY,
                &[
                    (FileRole::Live, "sample-shipped.txt", FAULTY_FILE),
                    (FileRole::Previous, "sample-old.txt", FIRST_FILE),
                ],
            ),
        };
        entries.add_files(FileRole::Traffic, GivenFile::uploaded(vec![Upload::built_in("sample-shop.log.gz", log)]));
        files.iter().for_each(|&(role, name, text)| entries.add_robots(role, Robots::parse(name, text), &[]));
    }
}
