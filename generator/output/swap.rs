//! Replacing a folder so that it is whole at every moment.
//!
//! The new folder is built beside the old one. Files that are not ours are linked into it, so they
//! are in both until the two change places.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::exists;
use crate::error::{Error, Result};
use crate::render::Files;

/// A folder that no other run is writing.
pub struct Site {
    folder: PathBuf,
    staging: PathBuf,
    /// Where the old folder waits on systems that can't exchange two folders.
    previous: PathBuf,
    _lock: Option<File>,
}

impl Site {
    pub fn lock(folder: &Path) -> Result<Self> {
        // A link to the folder stays a link.
        let folder = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))
            .map_err(Error::io("find", folder))?;
        let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else {
            return Err(Error::new(format!("can't replace {}", folder.display())));
        };
        if exists(&folder) && !folder.is_dir() {
            return Err(Error::new(format!(
                "{} is in the way, and is not a folder",
                folder.display()
            )));
        }
        fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
        // Where a folder can't be locked, as on Windows, runs are not kept apart.
        let lock = File::open(parent).ok().filter(|parent| parent.lock().is_ok());
        let beside = |role| parent.join(format!(".{}.capgen-{role}", name.display()));
        let site =
            Self { staging: beside("staging"), previous: beside("previous"), folder, _lock: lock };
        site.recover().map_err(Error::io("clean up after an interrupted run in", &site.folder))?;
        Ok(site)
    }

    fn recover(&self) -> io::Result<()> {
        if exists(&self.previous) && !exists(&self.folder) {
            fs::rename(&self.previous, &self.folder)?;
        }
        [&self.staging, &self.previous]
            .into_iter()
            .filter(|it| exists(it))
            .try_for_each(fs::remove_dir_all)
    }

    pub fn replace(&self, files: &Files, owned: &BTreeSet<String>) -> Result<()> {
        let replaced = self.stage(files, owned).and_then(|()| self.swap(owned));
        if replaced.is_err() {
            // The error that matters is the first; the next run removes what this can't.
            let _ = self.recover();
        }
        replaced.map_err(Error::io("write", &self.folder))
    }

    fn stage(&self, files: &Files, owned: &BTreeSet<String>) -> io::Result<()> {
        for (path, contents) in files {
            let path = self.staging.join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, contents)?;
        }
        if exists(&self.folder) {
            carry_over(&self.folder, &self.staging, "", owned)?;
        }
        Ok(())
    }

    fn swap(&self, owned: &BTreeSet<String>) -> io::Result<()> {
        if !exists(&self.folder) {
            return fs::rename(&self.staging, &self.folder);
        }
        let old = if exchange(&self.staging, &self.folder).is_ok() {
            &self.staging
        } else {
            fs::rename(&self.folder, &self.previous)?;
            fs::rename(&self.staging, &self.folder)?;
            &self.previous
        };
        // Someone may have saved a new file since the first pass.
        carry_over(old, &self.folder, "", owned)?;
        fs::remove_dir_all(old)
    }
}

/// Links everything below `from` that is not `owned` into `to`. `prefix` is their path so far.
fn carry_over(from: &Path, to: &Path, prefix: &str, owned: &BTreeSet<String>) -> io::Result<()> {
    for entry in from.read_dir()? {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        let path = format!("{prefix}{}", entry.file_name().display());
        let kind = entry.file_type()?;
        if kind.is_dir() {
            let prefix = path + "/";
            // A folder that held our files goes with them, unless something else is in it.
            if !owned.range(prefix.clone()..).next().is_some_and(|it| it.starts_with(&prefix)) {
                fs::create_dir_all(&target)?;
            }
            carry_over(&source, &target, &prefix, owned)?;
        } else if !owned.contains(&path) && !exists(&target) {
            fs::create_dir_all(to)?;
            fs::hard_link(&source, &target).or_else(|error| match kind.is_file() {
                true => fs::copy(&source, &target).map(drop),
                false => Err(error),
            })?;
        } else if !owned.contains(&path) && target.is_dir() && !target.is_symlink() {
            return Err(io::Error::other(format!(
                "{path} is in the way, and capgen did not write it"
            )));
        }
    }
    if to.is_dir() {
        fs::set_permissions(to, from.metadata()?.permissions())?;
    }
    Ok(())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
