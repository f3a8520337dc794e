//! A file or a folder that the user gave, on the command line or on the page.

use std::path::PathBuf;

use anyhow::{Context, Result};
use robolog::Inputs;

use super::upload::Upload;

const SAMPLE_LOG: &[u8] = include_bytes!("../../../samples/access.log.gz");

#[derive(Clone)]
pub struct Given {
    pub name: String,
    pub files: usize,
    pub bytes: u64,
    content: Content,
}

#[derive(Clone)]
enum Content {
    /// Only the command line can name one.
    OnDisk(PathBuf),
    File(Upload),
    Folder(Vec<Upload>),
    Sample,
}

impl Given {
    pub fn on_disk(path: PathBuf) -> Result<Self> {
        let inputs = Inputs::find([&path])?;
        let bytes = inputs.total_bytes().with_context(|| {
            format!("{}: the workbench may read its input again, so it takes no pipe; give a file", path.display())
        })?;
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self { name, files: inputs.paths().count(), bytes, content: Content::OnDisk(path) })
    }

    pub fn sample() -> Self {
        Self { name: "sample-shop.log.gz".into(), files: 1, bytes: SAMPLE_LOG.len() as u64, content: Content::Sample }
    }

    /// One for each loose file, and one for each folder. As on the command line, hidden folders within are left out.
    pub fn uploaded(mut uploads: Vec<Upload>) -> Vec<Self> {
        let folder_of = |upload: &Upload| upload.name.split_once('/').map(|(folder, _)| folder.to_string());
        let is_hidden =
            |upload: &Upload| upload.name.rsplit_once('/').is_some_and(|(folders, _)| folders.contains("/."));
        uploads.retain(|upload| !is_hidden(upload));
        uploads.sort_by(|a, b| a.name.cmp(&b.name));
        let together = uploads.chunk_by(|a, b| folder_of(a).is_some() && folder_of(a) == folder_of(b));
        let given = |files: &[Upload]| {
            let (name, content) = match folder_of(&files[0]) {
                Some(folder) => (format!("{folder}/"), Content::Folder(files.to_vec())),
                None => (files[0].name.clone(), Content::File(files[0].clone())),
            };
            Self { name, files: files.len(), bytes: files.iter().map(|file| file.length).sum(), content }
        };
        together.map(given).collect()
    }

    pub fn is_sample(&self) -> bool {
        matches!(self.content, Content::Sample)
    }
}

/// They can be read once.
pub fn inputs(all: Vec<Given>) -> Result<Inputs> {
    let paths =
        all.iter().filter_map(|given| if let Content::OnDisk(path) = &given.content { Some(path) } else { None });
    let mut inputs = Inputs::find(paths)?;
    for given in all {
        match given.content {
            Content::OnDisk(_) => {}
            Content::File(file) => inputs.add_reader(given.name, file),
            Content::Folder(files) => {
                files.into_iter().for_each(|file| inputs.add_reader_from_folder(file.name.clone(), file));
            }
            Content::Sample => inputs.add_bytes(given.name, SAMPLE_LOG),
        }
    }
    Ok(inputs)
}
