//! The machine as the search sees it. It is a value, so that every system's rules can be tested on
//! any system.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::vocabulary::Options;

/// The variables that name another machine.
pub(crate) const REPLAY: &str = "CAPGEN_REPLAY";
pub(crate) const POSE: &str = "CAPGEN_POSE";

/// Whose search rules apply. Other Unix systems follow Linux's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
}

const THIS_SYSTEM: Os = match (cfg!(windows), cfg!(target_os = "macos")) {
    (true, _) => Os::Windows,
    (_, true) => Os::MacOs,
    _ => Os::Linux,
};

#[doc(hidden)]
pub struct Environment {
    pub os: Os,
    /// Replaces `/` in the well-known folders.
    pub root: Option<PathBuf>,
    /// Reads a variable.
    pub variables: Box<Variables>,
}

type Variables = dyn Fn(&str) -> Option<OsString>;

#[doc(hidden)]
impl Environment {
    pub fn of_process(options: &Options) -> Self {
        // Whoever starts a setuid program must not choose the code that it loads.
        let variables: Box<Variables> = match is_privileged() {
            true => Box::new(|_| None),
            false => Box::new(|name| std::env::var_os(name)),
        };
        let mut environment = Self { os: THIS_SYSTEM, root: None, variables };
        environment.root = options.search_root.clone().or(environment.path("CAPGEN_SEARCH_ROOT"));
        environment
    }

    /// It is a constant in a user's program, so the compiler drops the other systems' rules.
    #[inline]
    pub fn os(&self) -> Os {
        if cfg!(feature = "__other_systems") { self.os } else { THIS_SYSTEM }
    }

    /// An empty variable counts as unset, never as the current folder.
    pub fn path(&self, variable: &str) -> Option<PathBuf> {
        let value = (self.variables)(variable).filter(|value| !value.is_empty())?;
        Some(native_path(value.into()))
    }

    pub fn text(&self, variable: &str) -> Option<String> {
        (self.variables)(variable).map(|value| value.to_string_lossy().into_owned())
    }

    /// The entries of a list such as `PATH`, less the empty ones, which mean the current folder.
    pub fn paths(&self, variable: &str) -> Vec<PathBuf> {
        let Some(list) = (self.variables)(variable) else { return Vec::new() };
        let mut paths: Vec<PathBuf> = match self.os() == Os::Windows && !cfg!(windows) {
            true => list.to_string_lossy().split(';').map(PathBuf::from).collect(),
            false => std::env::split_paths(&list).collect(),
        };
        paths.retain(|path| !path.as_os_str().is_empty());
        paths
    }

    /// The folders on `PATH` that hold this program.
    #[inline]
    pub fn folders_with(&self, program: &str) -> impl Iterator<Item = PathBuf> {
        let folders = self.paths("PATH").into_iter();
        folders.filter(move |folder| self.is_in_sight(folder) && folder.join(program).is_file())
    }

    /// A guess at a folder must not depend on the current one, nor leave the search root.
    #[inline]
    pub(super) fn is_in_sight(&self, folder: &Path) -> bool {
        folder.has_root() && self.root.as_ref().is_none_or(|root| folder.starts_with(root))
    }

    /// A well-known folder, below the search root if there is one.
    pub fn rooted(&self, folder: &str) -> PathBuf {
        match &self.root {
            Some(root) => root.join(folder.trim_start_matches('/')),
            None => folder.into(),
        }
    }

    /// The same for a folder that may have `{arch}` in it.
    pub fn well_known(&self, folder: &str) -> PathBuf {
        self.rooted(&for_this_processor(folder))
    }
}

/// The variable that names an API's file, in place of the search.
pub fn override_variable(api: &str) -> String {
    let capital =
        |byte: u8| char::from(if byte == b'-' { b'_' } else { byte.to_ascii_uppercase() });
    let mut variable = String::with_capacity(api.len() + "CAPGEN__PATH".len());
    variable.push_str("CAPGEN_");
    api.bytes().for_each(|byte| variable.push(capital(byte)));
    variable + "_PATH"
}

/// The path with the system's own separator throughout. Windows takes `/` too, so the two get mixed.
#[inline]
pub fn native_path(path: PathBuf) -> PathBuf {
    if cfg!(windows) { path.components().collect() } else { path }
}

/// Fills in `{arch}`.
pub(super) fn for_this_processor(folder: &str) -> String {
    let Some((head, tail)) = folder.split_once('{') else { return folder.to_owned() };
    let tail = tail.strip_prefix("arch}").unwrap_or(tail);
    format!("{head}{}{tail}", std::env::consts::ARCH)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
#[doc(hidden)]
pub fn is_privileged() -> bool {
    use std::ffi::c_ulong;
    const AT_SECURE: c_ulong = 23;
    unsafe extern "C" {
        safe fn getauxval(kind: c_ulong) -> c_ulong;
    }
    getauxval(AT_SECURE) != 0
}

#[cfg(all(unix, not(any(target_os = "linux", target_os = "android"))))]
#[doc(hidden)]
pub fn is_privileged() -> bool {
    unsafe extern "C" {
        safe fn issetugid() -> std::ffi::c_int;
    }
    issetugid() != 0
}

#[cfg(not(unix))]
#[doc(hidden)]
pub fn is_privileged() -> bool {
    false
}
