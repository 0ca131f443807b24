//! Where Python's installers put wheels. Each function takes folders below `site-packages`, and is
//! inline so that only a program that searches wheels compiles it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::environment::{Environment, Os};
use super::search::{Visit, loader_path, search_folder, search_named, search_system};
use super::versioned::matching;
use crate::catalog::Api;

/// The search for a library that may be in a wheel. An active environment comes before the system,
/// and any other Python after it.
#[inline]
pub fn search(api: &Api, environment: &Environment, visit: Visit<'_>) -> ControlFlow<()> {
    let wheels = api.search.wheels;
    for folder in loader_path(api, environment) {
        search_folder(api, &folder, environment, visit)?;
    }
    let conda = environment.path("CONDA_PREFIX").map(|prefix| below(&prefix, wheels));
    for root in activated(environment, wheels).iter().chain(conda.iter().flatten()) {
        search_named(api, root, environment, visit)?;
    }
    search_system(api, environment, visit)?;
    let installed = installed(environment, wheels);
    installed.iter().try_for_each(|root| search_named(api, root, environment, visit))
}

/// The wheels on `PYTHONPATH`, and then those of the virtual environment.
#[inline]
pub fn activated(environment: &Environment, wheels: &[&str]) -> Vec<PathBuf> {
    let sites = environment.paths("PYTHONPATH").into_iter().filter(|site| site.has_root());
    let in_venv = environment.path("VIRTUAL_ENV").map(|prefix| below(&prefix, wheels));
    sites.flat_map(|site| in_site(&site, wheels)).chain(in_venv.into_iter().flatten()).collect()
}

/// The wheels of the Pythons that are installed and not activated, the user's own first.
#[inline]
pub fn installed(environment: &Environment, wheels: &[&str]) -> Vec<PathBuf> {
    let mut prefixes = Vec::new();
    if environment.os() == Os::Windows {
        for (variable, pattern) in [
            ("APPDATA", "Python/Python*"),
            ("LOCALAPPDATA", "Programs/Python/Python*"),
            ("LOCALAPPDATA", "Python/pythoncore-*"),
            ("ProgramFiles", "Python*"),
        ] {
            if let Some(folder) = environment.path(variable) {
                prefixes.extend(matching(&folder, pattern));
            }
        }
        prefixes.extend(environment.folders_with("python.exe"));
    } else {
        let home = environment.path("HOME").filter(|home| environment.is_in_sight(home));
        prefixes.extend(home.map(|home| home.join(".local")));
        prefixes.extend(["/usr/local", "/usr"].map(|prefix| environment.rooted(prefix)));
        for folder in environment.folders_with("python3") {
            prefixes.extend(
                folder.parent().map(Path::to_owned).filter(|prefix| !prefixes.contains(prefix)),
            );
        }
    }
    prefixes.iter().flat_map(|prefix| below(prefix, wheels)).collect()
}

/// The wheels of the Pythons installed at a prefix.
#[inline]
pub fn below(prefix: &Path, wheels: &[&str]) -> Vec<PathBuf> {
    let mut libraries = Vec::new();
    for pattern in ["lib/python*", "lib64/python*", "lib/pypy*"] {
        libraries.extend(matching(prefix, pattern));
    }
    // Windows's layouts, for an installation and for `pip install --user`.
    libraries.extend([prefix.join("Lib"), prefix.to_owned()]);
    let sites = libraries
        .iter()
        .flat_map(|folder| [folder.join("site-packages"), folder.join("dist-packages")]);
    sites.flat_map(|site| in_site(&site, wheels)).collect()
}

#[inline]
fn in_site(site: &Path, wheels: &[&str]) -> Vec<PathBuf> {
    wheels.iter().flat_map(|wheel| matching(site, wheel)).filter(|root| root.is_dir()).collect()
}
