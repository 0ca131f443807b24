//! Generated files, and putting them in place.

mod record;
mod swap;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub use self::record::Record;
use crate::error::{Error, Result};
use crate::render::Files;

/// The files of a generated crate or module, still in memory.
#[derive(Debug)]
pub struct Output {
    pub(crate) files: Files,
    pub(crate) folder: PathBuf,
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) warnings: Vec<Error>,
}

impl Output {
    /// Each file's path within the output's folder, and its contents.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, contents)| (path.as_str(), contents.as_str()))
    }

    /// The files that it was made from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// What is doubtful in the description, though not wrong.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// The files in its folder that [`write`](Self::write) would add, change or remove.
    ///
    /// # Errors
    ///
    /// The folder holds a record of earlier output that can't be read.
    pub fn differences(&self) -> Result<Vec<PathBuf>> {
        let differs = |(path, contents): &(&String, &String)| {
            !fs::read(self.folder.join(path)).is_ok_and(|found| found == contents.as_bytes())
        };
        let changed = self.files.iter().filter(differs).map(|(path, _)| path.clone());
        let stale = self.owned()?.into_iter().filter(|path| !self.files.contains_key(path));
        Ok(changed.chain(stale).map(|path| self.folder.join(path)).collect())
    }

    /// Replaces the earlier output in its folder, all at once, and keeps every other file there.
    /// Returns whether anything changed.
    ///
    /// # Errors
    ///
    /// A file that capgen did not write is in the way, or the disk fails. The earlier output is
    /// then still whole.
    pub fn write(&self) -> Result<bool> {
        let site = swap::Site::lock(&self.folder)?;
        if self.differences()?.is_empty() {
            return Ok(false);
        }
        let owned = self.owned()?;
        let is_foreign = |path: &&String| !owned.contains(*path) && exists(&self.folder.join(path));
        if let Some(path) = self.files.keys().find(is_foreign) {
            let path = self.folder.join(path);
            return Err(Error::new(format!(
                "{} is in the way, and capgen did not write it",
                path.display()
            ))
            .help("move it, or choose another --out"));
        }
        site.replace(&self.files, &owned).map(|()| true)
    }

    /// What earlier output put in the folder.
    fn owned(&self) -> Result<BTreeSet<String>> {
        Ok(Record::read(&self.folder)?.map(Record::into_paths).unwrap_or_default())
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
