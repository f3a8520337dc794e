//! Output files, written whole or not at all, and never over an input.
//!
//! Each is written beside its target under another name, and all are renamed at the end. Until then a failure, or
//! Ctrl-C, removes them and any folder that was made for them.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
#[cfg(unix)]
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use same_file::Handle;

/// What has to go if the run does not finish, newest last.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_all(paths: &mut Vec<PathBuf>) {
    for path in paths.drain(..).rev() {
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
    }
}

/// The output files of one run.
pub struct Outputs {
    /// Each temporary file with its target.
    renames: Vec<(PathBuf, PathBuf)>,
    inputs: Vec<PathBuf>,
}

/// One file that is being written.
pub struct Output {
    pub name: String,
    file: File,
}

impl Outputs {
    /// `inputs` are the files that the run reads.
    pub fn new(inputs: Vec<PathBuf>) -> Self {
        // The lock is held through the exit, so that no file is made or renamed after the clean-up.
        let _ = ctrlc::set_handler(|| {
            let mut paths = unfinished();
            remove_all(&mut paths);
            std::process::exit(130);
        });
        // Once this signal is caught, passing a limit on file size is an error like a full disk, and does not kill.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::new(AtomicBool::new(false)));
        Self { renames: Vec::new(), inputs }
    }

    /// Starts a file. Do so before the work, so that a folder that cannot be written is found out at once.
    pub fn create(&mut self, path: &Path) -> Result<Output> {
        let name = path.display().to_string();
        let file = self.start(path).with_context(|| format!("{name} cannot be written"))?;
        Ok(Output { name, file })
    }

    /// As [`Self::create`], for a file that exists. It keeps its permissions, and is refused if it is read-only.
    pub fn replace(&mut self, path: &Path) -> Result<Output> {
        let cannot = || format!("{} cannot be written", path.display());
        let permissions = path.metadata().with_context(cannot)?.permissions();
        if permissions.readonly() {
            bail!("{}: it is read-only", cannot());
        }
        let output = self.create(path)?;
        output.file.set_permissions(permissions).with_context(cannot)?;
        Ok(output)
    }

    fn start(&mut self, path: &Path) -> Result<File> {
        match path.metadata() {
            Ok(existing) if existing.is_dir() => bail!("it is a folder"),
            // A device or a pipe cannot be replaced.
            Ok(existing) if !existing.is_file() => return Ok(File::options().write(true).open(path)?),
            Ok(_) if self.is_input(path) => bail!("it is also an input; choose another name"),
            _ => {}
        }
        let mut paths = unfinished();
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().context("it has no folder")?;
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        paths.extend(missing.iter().rev().map(PathBuf::from));
        fs::create_dir_all(folder)?;
        if self.renames.iter().any(|(_, other)| *other == target) {
            bail!("it is named as an output twice");
        }
        // Made like any other file, so that it gets the usual permissions.
        let (file, temporary) =
            tempfile::Builder::new().prefix(".robolog-").make_in(folder, |path| File::create_new(path))?.keep()?;
        paths.push(temporary.clone());
        self.renames.push((temporary, target));
        Ok(file)
    }

    fn is_input(&self, path: &Path) -> bool {
        let Ok(target) = Handle::from_path(path) else { return false };
        let mut inputs =
            self.inputs.iter().filter(|input| input.is_file()).map(Handle::from_path).chain([Handle::stdin()]);
        inputs.any(|input| input.is_ok_and(|input| input == target))
    }

    /// Puts every file in its place.
    pub fn finish(self) -> Result<()> {
        let mut paths = unfinished();
        for (temporary, target) in &self.renames {
            fs::rename(temporary, target)
                .with_context(|| format!("{} cannot be replaced; is it open in another program?", target.display()))?;
        }
        paths.clear();
        Ok(())
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        remove_all(&mut unfinished());
    }
}

impl Output {
    /// Fills the file and closes it.
    pub fn write<E: Into<anyhow::Error>>(self, write: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, self.file);
        let written = write(&mut out).map_err(Into::into).and_then(|()| Ok(out.flush()?));
        written.map_err(|error| if error.is::<robolog::Error>() { error } else { error.context(self.name) })
    }
}
