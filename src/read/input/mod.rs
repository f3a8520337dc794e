//! Opens, decompresses and decodes the inputs, and cuts them into chunks of whole records.

mod chunk;
mod damage;
mod folder;
mod frames;
mod graphql;
mod gzip;
mod json_array;
mod member;
mod pull;
mod rotation;
mod sitemap;
mod unpack;
mod workbook;

use std::collections::HashSet;
use std::fmt;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub(crate) use chunk::{Buffer, Chunker, UntilError};
pub(crate) use folder::WhyUnread;
pub(crate) use graphql::{graphql_depth, graphql_rows};
pub(crate) use json_array::{one_record_a_line, record_depth};
pub(crate) use member::{HowFound, Member};
pub(crate) use pull::pull;
use rotation::FileAsFound;
pub(crate) use sitemap::{ALTERNATE_MARK, IMAGE_MARK, XmlKind, sitemap_rows};
pub(crate) use unpack::unpack;

use super::warning::Warning;
use crate::base::error::{Error, Result};
use crate::base::wording;

/// What to read: files, with folders expanded, and bytes or readers. No file is open yet, so there may be any number.
///
/// ```
/// use robolog::{Catalogue, Inputs, ReadOptions, Traffic};
///
/// let mut inputs = Inputs::default();
/// inputs.add_bytes("pasted URLs", "https://shop.example/sale\n");
/// inputs.add_reader("upload", std::fs::File::open("samples/access.log.gz")?);
/// let traffic = Traffic::read(&inputs, &Catalogue::builtin(), &ReadOptions::default())?;
/// assert_eq!(traffic.sources()[1].records, 12_000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub(crate) files: Vec<InputFile>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone)]
pub(crate) struct InputFile {
    origin: Origin,
    pub name: String,
    /// The stored size, which a pipe or a reader does not have.
    pub size: Option<u64>,
    pub found: HowFound,
}

/// Where an input's bytes come from.
#[derive(Clone)]
enum Origin {
    File(PathBuf, FileAsFound),
    Pipe(PathBuf),
    StandardInput,
    Bytes(Arc<Vec<u8>>),
    /// A file that has no path, with the function that opens it.
    Stored(Arc<dyn Fn() -> Box<dyn Seekable> + Send + Sync>),
    /// Clones share the reader. The first to take it has it, so that no later one mistakes it for an empty file.
    Reader(Arc<Mutex<Option<Box<dyn Read + Send>>>>),
    LeftOut(WhyUnread),
}

/// With a type for each source, the readers of zips and workbooks would be compiled several times.
trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

impl Inputs {
    /// Finds the files that `paths` name. A folder is searched recursively, and `-` is standard input.
    pub fn find<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self> {
        let mut inputs = Self::default();
        for path in paths {
            inputs.add(path.as_ref())?;
        }
        if inputs.files.iter().filter(|file| matches!(file.origin, Origin::StandardInput)).count() > 1 {
            return Err(Error::options("standard input can be read only once, and `-` is given twice"));
        }
        let mut seen = HashSet::new();
        let is_repeat = |path: &&Path| path.canonicalize().is_ok_and(|real| !seen.insert(real));
        let repeated: Vec<_> = inputs.paths().filter(is_repeat).map(Path::display).collect();
        if !repeated.is_empty() {
            let cause = format!("given more than once, and counted each time: {}", wording::list(repeated, 3));
            inputs.warnings.push(Warning::new(cause));
        }
        Ok(inputs)
    }

    /// Adds the content of a file, in any format that a file may have. Reports call it `name`.
    pub fn add_bytes(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        let bytes = bytes.into();
        let size = Some(bytes.len() as u64);
        self.push(Origin::Bytes(Arc::new(bytes)), name.into(), size);
    }

    /// Adds content of any length, which is read as it comes. Reports call it `name`.
    ///
    /// It can be read once. A second read, also through a clone of these inputs, finds the input damaged.
    pub fn add_reader(&mut self, name: impl Into<String>, reader: impl Read + Send + 'static) {
        self.push(Origin::Reader(Arc::new(Mutex::new(Some(Box::new(reader))))), name.into(), None);
    }

    /// Adds a file that has no path. It is opened when its turn comes and, if it is a zip, is read where it is.
    pub(crate) fn add_stored<R: Read + Seek + 'static>(
        &mut self,
        name: String,
        size: u64,
        found: HowFound,
        open: impl Fn() -> R + Send + Sync + 'static,
    ) {
        let origin = Origin::Stored(Arc::new(move || Box::new(open())));
        self.files.push(InputFile { origin, name, size: Some(size), found });
    }

    /// Returns the paths of the inputs that are files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(InputFile::path)
    }

    /// Returns the paths of the files that were given by name.
    pub fn named_paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|file| file.found == HowFound::ByName).filter_map(InputFile::path)
    }

    /// Returns the paths of the files that were found in a folder.
    pub fn paths_in_folders(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|file| file.found == HowFound::InFolder).filter_map(InputFile::path)
    }

    /// Returns the size of all inputs as they are stored, unless one is a pipe or a reader.
    pub fn total_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.size).sum()
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new("-") {
            self.push(Origin::StandardInput, "standard input".into(), None);
            return Ok(());
        }
        if path.is_dir() {
            self.files.extend(folder::files_in(path)?);
            return Ok(());
        }
        let metadata = path.metadata().map_err(|cause| match path.read_link() {
            Ok(target) => Error::io(format!("{}, a link to {}", path.display(), target.display()), cause),
            Err(_) => Error::io(path.display(), cause),
        })?;
        let name = path.display().to_string();
        if metadata.is_file() {
            self.push(Origin::File(path.into(), FileAsFound::new(&metadata)), name, Some(metadata.len()));
        } else {
            self.push(Origin::Pipe(path.into()), name, None);
        }
        Ok(())
    }

    fn push(&mut self, origin: Origin, name: String, size: Option<u64>) {
        self.files.push(InputFile { origin, name, size, found: HowFound::ByName });
    }
}

impl InputFile {
    fn path(&self) -> Option<&Path> {
        if let Origin::File(path, _) | Origin::Pipe(path) = &self.origin { Some(path) } else { None }
    }

    pub(crate) fn left_out(&self) -> Option<WhyUnread> {
        if let Origin::LeftOut(why) = self.origin { Some(why) } else { None }
    }
}

impl fmt::Debug for InputFile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(out)
    }
}

/// Returns whether a file is one that macOS, Windows or Office leaves in folders and archives, or that robolog is just
/// writing.
pub(crate) fn is_system_file(name: &str) -> bool {
    let name = wording::file_name(name);
    matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini")
        || ["._", "~$", ".robolog-"].iter().any(|start| name.starts_with(start))
}

/// Makes the error for a fault in what a stream holds.
fn invalid(cause: impl ToString) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, cause.to_string())
}
