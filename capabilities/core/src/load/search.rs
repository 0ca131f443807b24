//! The steps that a search is made of.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::environment::{Environment, Os, for_this_processor};
use super::error::Problem;
use super::loader;
use crate::catalog::Api;

/// Where libraries sit below any installation's root.
const LIBRARY_FOLDERS: [&str; 5] =
    ["lib64", "lib", "bin", "lib/{arch}-linux-gnu", "targets/{arch}-linux/lib"];

/// Where Windows's installations keep libraries below a `bin`. Its loader refuses those of another
/// processor, so all are tried.
pub const PROCESSOR_FOLDERS: [&str; 4] = ["x64", "x86_64", "arm64", "aarch64"];

#[doc(hidden)]
pub enum Place<'a> {
    /// A file that may exist.
    File(&'a Path),
    /// A name for the system's loader to find.
    System(&'a str),
    /// A step of the search that gave no candidate, and is worth a mention.
    Miss(&'a Path, Problem),
}

impl Place<'_> {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::File(path) | Self::Miss(path, _) => path,
            Self::System(name) => Path::new(name),
        }
    }
}

/// Tries one place, and breaks when the library has been found.
pub type Visit<'a> = &'a mut dyn FnMut(Place<'_>) -> ControlFlow<()>;

pub(super) fn file_names(api: &Api, os: Os) -> &'static [&'static str] {
    match os {
        Os::Linux => api.search.linux,
        Os::MacOs => api.search.macos,
        Os::Windows => api.search.windows,
    }
}

/// Tries a path that the user named: a file, its folder or a toolkit's root.
pub fn search_named(
    api: &Api,
    path: &Path,
    environment: &Environment,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    // A loader would search for a relative name instead of opening it.
    let path = &std::env::current_dir().unwrap_or_default().join(path);
    if !path.is_dir() {
        return visit(Place::File(path));
    }
    let subfolders = api.search.subfolders.iter().chain(&LIBRARY_FOLDERS);
    let subfolders = subfolders.map(|subfolder| path.join(for_this_processor(subfolder)));
    for folder in [path.clone()].into_iter().chain(subfolders).filter(|folder| folder.is_dir()) {
        search_folder(api, &folder, environment, visit)?;
        if folder.ends_with("bin") {
            let by_processor = PROCESSOR_FOLDERS.iter().map(|name| folder.join(name));
            for below in by_processor.filter(|below| below.is_dir()) {
                search_folder(api, &below, environment, visit)?;
            }
        }
    }
    ControlFlow::Continue(())
}

/// Tries each of the API's file names in one folder.
pub fn search_folder(
    api: &Api,
    folder: &Path,
    environment: &Environment,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    for name in file_names(api, environment.os()) {
        search_file(api, folder, name.rsplit('/').next().unwrap_or(name), visit)?;
    }
    ControlFlow::Continue(())
}

/// Tries the files that a pattern matches, or else the name as it is, so that an error lists it.
fn search_file(api: &Api, folder: &Path, name: &str, visit: Visit<'_>) -> ControlFlow<()> {
    match api.search.matching.map(|matching| matching(folder, name)).as_deref() {
        None | Some([]) => visit(Place::File(&folder.join(name))),
        Some(files) => files.iter().try_for_each(|file| visit(Place::File(file))),
    }
}

/// The loader would stop at the first bad file or stub on its path, so the search walks that itself.
pub fn loader_path(api: &Api, environment: &Environment) -> Vec<PathBuf> {
    match environment.os() {
        Os::Linux => environment.paths("LD_LIBRARY_PATH"),
        Os::MacOs => environment.paths("DYLD_LIBRARY_PATH"),
        Os::Windows if api.search.driver => Vec::new(),
        Os::Windows => {
            environment.paths("PATH").into_iter().filter(|folder| folder.has_root()).collect()
        }
    }
}

/// Tries the loader's path, the system's loader, and then the well-known folders.
pub fn search_system(api: &Api, environment: &Environment, visit: Visit<'_>) -> ControlFlow<()> {
    if api.search.bitcode {
        return ControlFlow::Continue(());
    }
    let loader_path = loader_path(api, environment);
    for name in file_names(api, environment.os()) {
        if !name.contains('/') {
            loader_path.iter().try_for_each(|folder| search_file(api, folder, name, visit))?;
        }
        if api.search.matching.is_some() && name.contains('*') {
            continue;
        }
        if let Some(hazard) = loader::hazard(name, &loader_path, environment) {
            let why = format!("the system's loader was not asked, as it might take {hazard}");
            visit(Place::Miss(Path::new(name), Problem::Setting(why)))?;
        } else if environment.root.is_none() {
            visit(Place::System(name))?;
        }
    }
    if environment.os() == Os::Linux {
        for folder in api.search.folders.iter().chain(&loader::USUAL_FOLDERS) {
            search_folder(api, &environment.well_known(folder), environment, visit)?;
        }
    }
    ControlFlow::Continue(())
}
