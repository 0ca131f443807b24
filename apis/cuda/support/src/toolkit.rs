//! The one search for everything that comes with a CUDA toolkit.
//!
//! Each root is finished before the next, so that the parts of one toolkit are found together. The
//! user's settings come first, then the active environments, then guesses.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use capgen_core::__internals::{
    Api, Environment, Os, Place, Problem, Visit, loader_path, newest_first, search_folder,
    search_named, search_system, wheels,
};

const SETTINGS: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "NVHPC_ROOT"];

/// Where a system's packages keep the parts of a toolkit that are not in `/usr`'s usual folders.
pub const PACKAGED: [&str; 3] = ["usr/lib/cuda", "usr/lib/nvidia-cuda-toolkit", "usr/share/cuda"];

pub fn search(api: &Api, environment: &Environment, visit: Visit<'_>) -> ControlFlow<()> {
    for variable in SETTINGS {
        search_setting(api, variable, environment, visit)?;
    }
    for folder in loader_path(api, environment) {
        search_folder(api, &folder, environment, visit)?;
    }
    // From CUDA 13 on, the wheels share one root. Before, each has its own.
    let wheels = &[&["nvidia/cu*"], api.search.wheels].concat();
    // Lazily, since each step lists folders.
    let steps: [&dyn Fn() -> Vec<PathBuf>; 4] = [
        &|| active_environments(environment, wheels),
        &|| beside_nvcc(environment),
        &|| installed_toolkits(environment),
        &|| wheels::installed(environment, wheels),
    ];
    for root in steps.iter().flat_map(|step| step()) {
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
            for part in with_its_parts(root.clone()) {
                search_named(api, &part, environment, visit)?;
            }
            format!("{} holds no usable {}", root.display(), api.name)
        }
        Some(root) => format!("{} is not a folder", root.display()),
        None if environment.text(variable).is_some() => "it is empty".to_owned(),
        None => return ControlFlow::Continue(()),
    };
    visit(Place::Miss(Path::new(variable), Problem::Setting(why + ", so the search went on")))
}

fn active_environments(environment: &Environment, wheels: &[&str]) -> Vec<PathBuf> {
    // A virtual environment is activated on top of a conda one.
    let mut roots = wheels::activated(environment, wheels);
    if let Some(prefix) = environment.path("CONDA_PREFIX") {
        roots.push(if environment.os() == Os::Windows {
            prefix.join("Library")
        } else {
            prefix.clone()
        });
        roots.extend(wheels::below(&prefix, wheels));
    }
    roots
}

/// Every `nvcc` counts, since the first may be a compiler cache.
fn beside_nvcc(environment: &Environment) -> Vec<PathBuf> {
    let name = if environment.os() == Os::Windows { "nvcc.exe" } else { "nvcc" };
    let root = |folder: PathBuf| {
        Some(folder.join(name).canonicalize().ok()?.parent()?.parent()?.to_owned())
    };
    environment.folders_with(name).filter_map(root).flat_map(with_its_parts).collect()
}

fn installed_toolkits(environment: &Environment) -> Vec<PathBuf> {
    if environment.os() == Os::Windows {
        let programs = environment.path("ProgramFiles");
        let parent =
            programs.map(|folder| folder.join("NVIDIA GPU Computing Toolkit").join("CUDA"));
        return parent.map(|parent| newest_first(&parent, "v")).unwrap_or_default();
    }
    let mut roots = vec![environment.rooted("/usr/local/cuda")];
    roots.extend(newest_first(&environment.rooted("/usr/local"), "cuda-"));
    roots.push(environment.rooted("/opt/cuda"));
    roots.extend(PACKAGED.map(|root| environment.rooted("/").join(root)));
    let hpc_sdks = newest_first(&environment.well_known("/opt/nvidia/hpc_sdk/Linux_{arch}"), "");
    roots.extend(hpc_sdks.iter().flat_map(|sdk| newest_first(&sdk.join("cuda"), "")));
    roots
}

/// A root, and the roots that its installation keeps elsewhere. The HPC SDK has `nvcc` in
/// `compilers` and its toolkits in `cuda/VERSION`.
fn with_its_parts(root: PathBuf) -> Vec<PathBuf> {
    let parts = match root.file_name().and_then(|name| name.to_str()) {
        Some("usr") => PACKAGED.map(|part| root.with_file_name(part)).into(),
        Some("compilers" | "cuda") => newest_first(&root.with_file_name("cuda"), ""),
        _ => newest_first(&root.join("cuda"), ""),
    };
    [root].into_iter().chain(parts.into_iter().filter(|part| part.is_dir())).collect()
}
