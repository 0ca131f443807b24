//! The keys of a new description that say how its library is found.

use std::path::{MAIN_SEPARATOR, Path};

use indexmap::IndexSet;
use object::BinaryFormat;
use toml::Value;

use super::wheel::Wheel;
use super::{Starter, file_name};
use crate::describe::backend::{Backend, TOOLKITS};
use crate::import::exports::{Exports, is_searched_by_loader};

const SYSTEMS: [&str; 3] = ["Linux", "macOS", "Windows"];

/// `folder` is where the description will be saved.
pub fn keys(starter: &Starter, name: &str, folder: &Path) -> Vec<String> {
    let toolkit = toolkit_of(starter);
    let newest_first = Vec::from_iter(starter.libraries.iter().rev().map(|own| &own.contents));
    let mut names = <[IndexSet<String>; 3]>::default();
    let (mut folders, mut wheels) = (IndexSet::new(), IndexSet::new());
    for library in &newest_first {
        let home = Path::new(".").join(&library.path).with_file_name("");
        let system = match library.format {
            BinaryFormat::MachO => 1,
            BinaryFormat::Pe => 2,
            _ => 0,
        };
        names[system].extend(file_names(library));
        wheels.extend(Wheel::of(&library.path).map(|wheel| wheel.folder));
        // `folders` is for Linux alone.
        if system != 0 {
            let path = spelt_from(folder, &library.path);
            names[system].insert(if path.contains('/') { path } else { format!("./{path}") });
        } else if !is_searched_by_loader(&home) {
            folders.insert(spelt_from(folder, home.components().as_path()));
        }
    }

    let guessed = Vec::from_iter(
        SYSTEMS.iter().zip(&names).filter(|(_, own)| own.is_empty()).map(|(system, _)| *system),
    );
    let mut lines = Vec::from_iter(match guessed.len() {
        0 => None,
        3 => Some(
            "# These names are guesses. Put the versioned one first, such as \"libfoo.so.1\"."
                .to_owned(),
        ),
        _ => Some(format!("# The names for {} are guesses.", guessed.join(" and "))),
    });
    for (own, guesses) in names.iter_mut().zip(guesses(name, &newest_first, toolkit)) {
        if own.is_empty() {
            own.extend(guesses);
        }
    }
    let list = |texts: IndexSet<String>| Value::from(Vec::from_iter(texts));
    let [linux, macos, windows] = names.map(list);
    lines.push(format!("libraries = {{ linux = {linux}, macos = {macos}, windows = {windows} }}"));
    if let Some(Backend { name, .. }) = toolkit {
        lines.push(format!(
            "# To share types such as streams with the {name} crate: uses = [\"{name}\"]"
        ));
        lines.push(format!("search.toolkit = \"{name}\""));
    }
    lines.extend((!wheels.is_empty()).then(|| format!("search.wheels = {}", list(wheels))));
    if !folders.is_empty() {
        lines.push(
            "# Tried after the system's own folders. Take it out once the library is installed."
                .to_owned(),
        );
        lines.push(format!("search.folders = {}", list(folders)));
    }
    lines
}

/// The toolkit whose headers the library's own include.
fn toolkit_of(starter: &Starter) -> Option<&'static Backend> {
    let inclusions = &starter.newest_header().contents.outline.inclusions;
    let includes =
        |header: &&str| inclusions.iter().any(|own| own.by.is_some() && own.written == *header);
    TOOLKITS.iter().find(|toolkit| toolkit.headers.iter().any(includes))
}

/// The name that programs ask for. A wheel has no links, so if nothing beside the file has that name,
/// the file's own follows, as a pattern where it only adds a version.
fn file_names(library: &Exports) -> Vec<String> {
    let own = file_name(&library.path);
    match library.soname.clone() {
        Some(soname) if library.path.with_file_name(&soname).exists() => vec![soname],
        Some(soname) if own.starts_with(&format!("{soname}.")) => {
            vec![soname.clone(), soname + ".*"]
        }
        soname => soname.into_iter().chain([own]).collect(),
    }
}

/// For each system, by the name of a library file if there is one.
fn guesses(name: &str, libraries: &[&Exports], toolkit: Option<&Backend>) -> [Vec<String>; 3] {
    let file = libraries.first().map(|library| file_names(library).remove(0));
    let base =
        file.as_deref().and_then(|file| file.split_once(".so")).map_or(name, |(base, _)| base);
    let base = base.strip_prefix("lib").unwrap_or(base);
    let major =
        |library: &&Exports| Some(library.soname.as_ref()?.split_once(".so.")?.1.to_owned());
    let majors = match Vec::from_iter(libraries.iter().filter_map(major)) {
        majors if majors.is_empty() => vec!["*".to_owned()],
        majors => majors,
    };
    let by_toolkit = toolkit.into_iter().flat_map(|toolkit| {
        majors
            .iter()
            .map(|major| toolkit.windows_name.replace("{name}", base).replace("{major}", major))
    });
    let windows = by_toolkit.chain([format!("{base}.dll")]).collect();
    [vec![format!("lib{base}.so")], vec![format!("lib{base}.dylib")], windows]
}

pub fn seen_from(folder: &Path, path: &Path) -> Value {
    spelt_from(folder, path).into()
}

/// A path as a description in `folder` spells it. One that the compiler searches for stays as it is.
fn spelt_from(folder: &Path, path: &Path) -> String {
    // `..` leads out of the folder that a link points to.
    let real = |path: &Path| {
        let path = std::path::absolute(Path::new(".").join(path)).ok()?;
        let existing = path.ancestors().find(|ancestor| ancestor.is_dir())?;
        Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?))
    };
    let relative = || {
        Some(pathdiff::diff_paths(real(path)?, real(folder)?)?.components().as_path().to_owned())
    };
    let moved = (path.is_relative() && path.exists()).then(relative).flatten();
    // Every system reads `/`.
    let text = moved.as_deref().unwrap_or(path).display().to_string().replace(MAIN_SEPARATOR, "/");
    if text.is_empty() { ".".to_owned() } else { text }
}
