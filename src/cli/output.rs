//! Writes output files whole or not at all, and never over an input or another command's report.
//!
//! Each is written beside its target under another name, and all are renamed at the end. Until then a failure, or
//! Ctrl-C, removes them and any folder that was made for them. No file exists while the input is read, so a run that is
//! killed outright leaves none.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result, bail};
use robolog::OwnOutput;

use super::folder_lock::FolderLock;
use super::read_files::{ReadFiles, head_of};
use super::signals;

/// The files and folders to remove if the run does not finish, newest last.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_all(paths: &mut Vec<PathBuf>) {
    for path in paths.drain(..).rev() {
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
    }
}

fn stop() {
    // The lock is held through the exit, so that no file is made or renamed after the clean-up.
    let mut paths = unfinished();
    remove_all(&mut paths);
    std::process::exit(130);
}

/// Has the unfinished files removed on a panic too, which ends a release build at once and drops nothing.
fn clean_up_after_a_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        if let Ok(mut paths) = UNFINISHED.try_lock() {
            remove_all(&mut paths);
        }
    }));
}

/// The output files of one run.
pub struct Outputs {
    renames: Vec<Rename>,
    inputs: ReadFiles,
    /// The files of a report, each with the command that writes it.
    reports: Vec<(PathBuf, OwnOutput)>,
}

#[derive(Clone)]
struct Rename {
    /// The folder that holds both files.
    folder: PathBuf,
    temporary: PathBuf,
    target: PathBuf,
}

/// One file that is to be written.
pub struct Output {
    pub name: String,
    way: Way,
}

enum Way {
    Renamed(Rename),
    /// The target is a device or a pipe, which cannot be replaced.
    Direct(File),
}

impl Outputs {
    /// Starts the outputs of a run that reads the files `inputs`.
    pub fn new(inputs: ReadFiles) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(clean_up_after_a_panic);
        signals::on_stop(stop);
        Self { renames: Vec::new(), inputs, reports: Vec::new() }
    }

    /// Plans a file. Do so before the work, so that a folder that cannot be written is found out at once.
    pub fn create(&mut self, path: &Path) -> Result<Output> {
        let name = path.display().to_string();
        let way = self.plan(path).with_context(|| format!("{name} cannot be written"))?;
        Ok(Output { name, way })
    }

    /// Plans a file of a report. The user chose only its folder, so it may replace nothing but the same file of the
    /// same `command`.
    pub fn create_in_report(&mut self, path: &Path, command: OwnOutput) -> Result<Output> {
        let output = self.create(path)?;
        check_replaceable(path, command)?;
        self.reports.push((path.into(), command));
        Ok(output)
    }

    /// Plans to replace a file of the user's own, and refuses if that file is read-only.
    pub fn replace(&mut self, path: &Path) -> Result<Output> {
        let cannot = || format!("{} cannot be written", path.display());
        if path.metadata().with_context(cannot)?.permissions().readonly() {
            bail!("{}: it is read-only", cannot());
        }
        self.create(path)
    }

    fn plan(&mut self, path: &Path) -> Result<Way> {
        match path.metadata() {
            Ok(existing) if existing.is_dir() => bail!("it is a folder"),
            Ok(existing) if !existing.is_file() => return Ok(Way::Direct(File::options().write(true).open(path)?)),
            Ok(_) if self.inputs.contains(path) => bail!("it is also an input; choose another name"),
            _ => {}
        }
        let mut paths = unfinished();
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().context("it has no folder")?;
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        paths.extend(missing.iter().rev().map(PathBuf::from));
        fs::create_dir_all(folder)?;
        let folder = folder.canonicalize()?;
        let target = folder.join(target.file_name().context("it has no name")?);
        if self.renames.iter().any(|other| other.target == target) {
            bail!("it is named as an output twice");
        }
        // A trial file shows that the folder can be written, and gives a name that is free.
        let temporary = tempfile::Builder::new().prefix(".robolog-").tempfile_in(&folder)?.path().to_path_buf();
        let rename = Rename { folder, temporary, target };
        self.renames.push(rename.clone());
        Ok(Way::Renamed(rename))
    }

    /// Puts every file in its place. Runs take turns at this, so that a folder never keeps a mix of two reports.
    pub fn finish(self) -> Result<()> {
        // They are locked in order, so that two runs cannot wait for each other.
        let folders: BTreeSet<&PathBuf> = self.renames.iter().map(|rename| &rename.folder).collect();
        let locks: Vec<_> = folders.into_iter().map(|folder| FolderLock::wait_for(folder)).collect();
        // Another command may have put its report there while this one read its input.
        self.reports.iter().try_for_each(|(path, command)| check_replaceable(path, *command))?;
        let mut paths = unfinished();
        for Rename { temporary, target, .. } in &self.renames {
            fs::rename(temporary, target)
                .with_context(|| format!("{} cannot be replaced; is it open in another program?", target.display()))?;
        }
        drop(locks);
        paths.clear();
        Ok(())
    }
}

/// Refuses to replace a file in a report's folder that `command` did not write.
fn check_replaceable(path: &Path, command: OwnOutput) -> Result<()> {
    if !path.metadata().is_ok_and(|existing| existing.is_file() && existing.len() > 0) {
        return Ok(());
    }
    let what = match OwnOutput::recognise(&head_of(path)) {
        Some(writer) if writer == command || writer == OwnOutput::Other => return Ok(()),
        Some(OwnOutput::Replay) => "it is part of a report of `robolog replay`",
        Some(OwnOutput::Followup) => "it is part of a report of `robolog followup`",
        Some(OwnOutput::Weekly) => "it is part of the report of a weekly check",
        Some(_) => "it is part of the report of another command",
        None => "it is not as robolog writes it, and may be your own work",
    };
    bail!("{} would be overwritten, and {what}; give --out another folder, or move what is in this one", path.display())
}

impl Drop for Outputs {
    fn drop(&mut self) {
        remove_all(&mut unfinished());
    }
}

impl Output {
    /// Fills the file and closes it.
    pub fn write<E: Into<anyhow::Error>>(self, write: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<()> {
        let file = match self.way {
            Way::Renamed(rename) => rename.start().with_context(|| format!("{} cannot be written", self.name))?,
            Way::Direct(file) => file,
        };
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let written = write(&mut out).map_err(Into::into).and_then(|()| Ok(out.flush()?));
        written.map_err(|error| if error.is::<robolog::Error>() { error } else { error.context(self.name) })
    }
}

impl Rename {
    /// Creates the temporary file, with the permissions of the file that it replaces, or else the usual ones.
    fn start(&self) -> io::Result<File> {
        let mut paths = unfinished();
        // Another run may have made the folder, failed, and removed it.
        fs::create_dir_all(&self.folder)?;
        let file = match self.target.metadata() {
            Ok(replaced) => create_like(&self.temporary, &replaced)?,
            Err(_) => File::create_new(&self.temporary)?,
        };
        paths.push(self.temporary.clone());
        Ok(file)
    }
}

/// Creates a file whose mode is at no moment wider than that of the replaced one. An access list is not copied.
#[cfg(unix)]
fn create_like(path: &Path, replaced: &Metadata) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    let mut mode = replaced.mode() & 0o777;
    if fchown(&file, None, Some(replaced.gid())).is_err() {
        // It stays in this user's group, whose members get what everyone else had.
        mode = mode & 0o707 | (mode & 0o007) << 3;
    }
    // Some file systems have no permissions, and only root can give a file away.
    let _ = file.set_permissions(fs::Permissions::from_mode(mode));
    let _ = fchown(&file, Some(replaced.uid()), None);
    Ok(file)
}

/// Creates a file. On Windows, it takes its permissions from its folder.
#[cfg(not(unix))]
fn create_like(path: &Path, _: &Metadata) -> io::Result<File> {
    File::create_new(path)
}
