//! The files and folders that the user has given.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use super::editor::DRAFT_LIMIT;
use crate::base::error::{Error, Result};
use crate::read::input::Inputs;
use crate::rules::robots::Robots;

const SAMPLE_LOG: &[u8] = include_bytes!("../../samples/access.log.gz");

/// What a file was given as.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileRole {
    /// A log, an export or a snapshot to judge the draft by.
    Traffic,
    /// A list of URLs that must stay crawlable.
    Protect,
    /// The robots.txt that is live today.
    Live,
}

/// A file that the page has handed over. The transport keeps its bytes, as any change of the input reads them again.
#[derive(Clone)]
pub struct Upload {
    /// Its name, with its folders if it was dropped in one. The name is only ever a label.
    pub name: String,
    /// Its size in bytes.
    pub length: u64,
    /// Returns a new reader of its bytes.
    pub open: Arc<dyn Fn() -> Box<dyn Read + Send> + Send + Sync>,
}

/// A file or a folder, as one entry of the page's list.
#[derive(Clone)]
pub struct GivenFile {
    pub(super) name: String,
    pub(super) files: usize,
    pub(super) bytes: u64,
    storage: Storage,
}

#[derive(Clone)]
enum Storage {
    OnDisk(PathBuf),
    UploadedFile(Upload),
    UploadedFolder(Vec<Upload>),
    Sample,
}

impl GivenFile {
    /// Returns a file or a folder that is read where it is. The page itself can never name a path.
    pub fn on_disk(path: PathBuf) -> Result<Self> {
        let inputs = Inputs::find([&path])?;
        let cause = "the workbench may read its input again, so it takes no pipe; give a file";
        let bytes = inputs.total_bytes().ok_or_else(|| Error::input(path.display(), cause))?;
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self { name, files: inputs.paths().count(), bytes, storage: Storage::OnDisk(path) })
    }

    pub(super) fn sample() -> Self {
        Self { name: "sample-shop.log.gz".into(), files: 1, bytes: SAMPLE_LOG.len() as u64, storage: Storage::Sample }
    }

    /// Returns one entry for each loose file, and one for each folder. Hidden folders within a folder are left out.
    pub(super) fn uploaded(mut uploads: Vec<Upload>) -> Vec<Self> {
        let folder_of = |upload: &Upload| upload.name.split_once('/').map(|(folder, _)| folder.to_string());
        let is_hidden =
            |upload: &Upload| upload.name.rsplit_once('/').is_some_and(|(folders, _)| folders.contains("/."));
        uploads.retain(|upload| !is_hidden(upload));
        uploads.sort_by(|a, b| a.name.cmp(&b.name));
        let together = uploads.chunk_by(|a, b| folder_of(a).is_some() && folder_of(a) == folder_of(b));
        let given = |files: &[Upload]| {
            let (name, storage) = match folder_of(&files[0]) {
                Some(folder) => (format!("{folder}/"), Storage::UploadedFolder(files.to_vec())),
                None => (files[0].name.clone(), Storage::UploadedFile(files[0].clone())),
            };
            Self { name, files: files.len(), bytes: files.iter().map(|file| file.length).sum(), storage }
        };
        together.map(given).collect()
    }

    pub(super) fn is_sample(&self) -> bool {
        matches!(self.storage, Storage::Sample)
    }
}

/// Returns inputs that can be read once.
pub(super) fn inputs(all: Vec<GivenFile>) -> Result<Inputs> {
    let paths =
        all.iter().filter_map(|given| if let Storage::OnDisk(path) = &given.storage { Some(path) } else { None });
    let mut inputs = Inputs::find(paths)?;
    for given in all {
        match given.storage {
            Storage::OnDisk(_) => {}
            Storage::UploadedFile(file) => inputs.add_reader(given.name, (file.open)()),
            Storage::UploadedFolder(files) => {
                files.into_iter().for_each(|file| inputs.add_reader_from_folder(file.name, (file.open)()))
            }
            Storage::Sample => inputs.add_bytes(given.name, SAMPLE_LOG),
        }
    }
    Ok(inputs)
}

/// Reads the one file of a drop that is meant to be a robots.txt.
pub(super) fn only_robots_txt(uploads: Vec<Upload>) -> Result<Robots> {
    let [upload] = &uploads[..] else { return Err(Error::options("Give one robots.txt here, and no folder")) };
    if upload.length > DRAFT_LIMIT as u64 {
        let name = &upload.name;
        return Err(Error::options(format!(
            "{name} is over 2 MiB, and crawlers read 500 KiB of a robots.txt. If it is a log, add it as traffic"
        )));
    }
    Robots::read_from(&upload.name, (upload.open)())
}

/// Separates the loose files that have rules, or the name of a robots.txt, from the other files.
pub(super) fn sort_out_robots_txt(uploads: Vec<Upload>) -> Result<(Vec<Robots>, Vec<Upload>)> {
    let mut robots_files = Vec::new();
    let mut others = Vec::new();
    for upload in uploads {
        let may_be_one = !upload.name.contains('/') && upload.length <= DRAFT_LIMIT as u64;
        let name = upload.name.to_lowercase();
        let is_named_so = name.starts_with("robots") && name.ends_with(".txt");
        match may_be_one.then(|| Robots::read_from(&upload.name, (upload.open)())).transpose()? {
            Some(robots) if is_named_so || !robots.rules().is_empty() => robots_files.push(robots),
            _ => others.push(upload),
        }
    }
    Ok((robots_files, others))
}
