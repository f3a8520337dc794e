//! The sample shop, at each point of its story.

use serde::{Deserialize, Serialize};

use super::entries::{EntryList, FileRole};
use super::files::GivenFile;
use super::upload::Upload;
use crate::rules::robots::Robots;

const LOG: &[u8] = include_bytes!("../../samples/access.log.gz");
const LOG_WITH_DEPLOY: &[u8] = include_bytes!("../../samples/deploy.log.gz");
const FIRST_FILE: &[u8] = include_bytes!("../../samples/live.txt");
const FAULTY_FILE: &[u8] = include_bytes!("../../samples/new.txt");

#[derive(Clone, Copy, Serialize, Deserialize)]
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
    pub(super) fn log(self) -> Upload {
        Upload::built_in("sample-shop.log.gz", if matches!(self, Self::Deployed) { LOG_WITH_DEPLOY } else { LOG })
    }

    pub(super) fn add_to(self, entries: &mut EntryList) {
        let files: &[_] = match self {
            Self::Start => &[(FileRole::Live, "sample-live.txt", FIRST_FILE)],
            Self::Drafted => {
                &[(FileRole::Live, "sample-live.txt", FIRST_FILE), (FileRole::Draft, "sample-draft.txt", FAULTY_FILE)]
            }
            Self::Deployed => &[
                (FileRole::Live, "sample-shipped.txt", FAULTY_FILE),
                (FileRole::Previous, "sample-old.txt", FIRST_FILE),
            ],
        };
        entries.add_files(FileRole::Traffic, GivenFile::uploaded(vec![self.log()]));
        files.iter().for_each(|&(role, name, text)| entries.add_robots(role, Robots::parse(name, text), &[]));
    }
}
