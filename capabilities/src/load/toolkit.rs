//! The one search for everything that comes with a CUDA toolkit.
//!
//! Each root is finished before the next, so that the parts of one toolkit are found together. The
//! user's settings come first, then the active environments, then guesses.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::search::{Place, Visit, loader_path, search_folder, search_named, search_system};
use super::{Environment, Os, Problem};
use crate::Version;
use crate::catalog::Api;

const SETTINGS: [&str; 3] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"];

#[doc(hidden)]
pub fn cuda_toolkits(api: &Api, environment: &Environment, visit: Visit<'_>) -> ControlFlow<()> {
    for variable in SETTINGS {
        search_setting(api, variable, environment, visit)?;
    }
    for folder in loader_path(api, environment) {
        search_folder(api, &folder, environment, visit)?;
    }
    // Lazily, since each step lists folders.
    let steps = [active_environments, beside_nvcc, installed_toolkits, installed_wheels];
    for root in steps.iter().flat_map(|step| step(environment)) {
        match root.is_dir() {
            true => search_named(api, &root, environment, visit)?,
            false => visit(Place::Miss(&root, Problem::NotFound))?,
        }
    }
    search_system(api, environment, visit)
}

fn search_setting(
    api: &Api,
    variable: &str,
    environment: &Environment,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    let why = match environment.path(variable) {
        Some(root) if root.is_dir() => {
            search_named(api, &root, environment, visit)?;
            format!("{} holds no usable {}", root.display(), api.name)
        }
        Some(root) => format!("{} is not a folder", root.display()),
        None if environment.text(variable).is_some() => "it is empty".to_owned(),
        None => return ControlFlow::Continue(()),
    };
    visit(Place::Miss(Path::new(variable), Problem::Setting(why + ", so the search went on")))
}

fn active_environments(environment: &Environment) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for site in environment.paths("PYTHONPATH").iter().filter(|site| site.has_root()) {
        roots.extend(wheels_in(site));
    }
    // A virtual environment is activated on top of a conda one.
    if let Some(prefix) = environment.path("VIRTUAL_ENV") {
        roots.extend(wheels_below(&prefix));
    }
    if let Some(prefix) = environment.path("CONDA_PREFIX") {
        roots.push(if environment.os == Os::Windows {
            prefix.join("Library")
        } else {
            prefix.clone()
        });
        roots.extend(wheels_below(&prefix));
    }
    roots
}

fn beside_nvcc(environment: &Environment) -> Vec<PathBuf> {
    let name = if environment.os == Os::Windows { "nvcc.exe" } else { "nvcc" };
    let folders = environment.paths("PATH").into_iter().filter(|folder| folder.has_root());
    let nvcc = folders
        .filter(|_| environment.root.is_none())
        .find_map(|it| it.join(name).canonicalize().ok());
    nvcc.iter().filter_map(|nvcc| nvcc.parent()?.parent().map(Path::to_owned)).collect()
}

fn installed_toolkits(environment: &Environment) -> Vec<PathBuf> {
    if environment.os == Os::Windows {
        let programs = environment.path("ProgramFiles");
        let parent = programs.map(|it| it.join("NVIDIA GPU Computing Toolkit").join("CUDA"));
        return parent.map(|parent| newest_first(&parent, "v")).unwrap_or_default();
    }
    let mut roots = vec![environment.rooted("/usr/local/cuda")];
    roots.extend(newest_first(&environment.rooted("/usr/local"), "cuda-"));
    let packaged =
        ["/opt/cuda", "/usr/lib/cuda", "/usr/lib/nvidia-cuda-toolkit", "/usr/share/cuda"];
    roots.extend(packaged.map(|root| environment.rooted(root)));
    roots
}

fn installed_wheels(environment: &Environment) -> Vec<PathBuf> {
    if environment.os == Os::Windows {
        return Vec::new();
    }
    let own = environment
        .path("HOME")
        .map(|home| home.join(".local"))
        .filter(|_| environment.root.is_none());
    let prefixes = own.into_iter().chain(["/usr/local", "/usr"].map(|it| environment.rooted(it)));
    prefixes.flat_map(|prefix| wheels_below(&prefix)).collect()
}

/// The wheels of the Pythons installed at a prefix.
fn wheels_below(prefix: &Path) -> Vec<PathBuf> {
    let mut libraries = newest_first(&prefix.join("lib"), "python");
    libraries.push(prefix.join("Lib"));
    let sites =
        libraries.iter().flat_map(|it| [it.join("site-packages"), it.join("dist-packages")]);
    sites.flat_map(|site| wheels_in(&site)).collect()
}

/// From CUDA 13 on, the wheels share one root. Before, each has its own.
fn wheels_in(site: &Path) -> Vec<PathBuf> {
    let nvidia = site.join("nvidia");
    let mut roots = newest_first(&nvidia, "cu");
    roots.extend(
        ["cuda_nvcc", "cuda_nvrtc"].map(|it| nvidia.join(it)).into_iter().filter(|it| it.is_dir()),
    );
    roots
}

/// The entries of a folder that are named `prefix` and a version.
fn newest_first(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let versioned = |entry: std::fs::DirEntry| {
        let version: Version = entry.file_name().to_str()?.strip_prefix(prefix)?.parse().ok()?;
        Some((Reverse(version), entry.path()))
    };
    let entries = folder.read_dir().into_iter().flatten().flatten().filter_map(versioned);
    let sorted = std::collections::BinaryHeap::from_iter(entries).into_sorted_vec();
    sorted.into_iter().map(|(_, path)| path).collect()
}
