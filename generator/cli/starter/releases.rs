//! Telling the releases of a library apart, and putting them in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use capgen_capabilities::Version;

use super::file_name;
use super::wheel::Wheel;
use crate::error::{Error, Result};

/// One release's header or library file.
pub struct Release<T> {
    pub path: PathBuf,
    /// What a person calls it, such as `13.0`.
    pub name: String,
    pub version: Option<Version>,
    pub contents: T,
}

/// Oldest first. If their versions are unknown, they stay in the order given.
pub fn in_order<T>(files: Vec<(PathBuf, T)>) -> Result<Vec<Release<T>>> {
    let real = |(path, _): &(PathBuf, T)| path.canonicalize().unwrap_or_else(|_| path.clone());
    let paths = Vec::from_iter(files.iter().map(real));
    if let Some(index) = (0..paths.len()).find(|&index| paths[..index].contains(&paths[index])) {
        return Err(Error::new(format!("{} is given twice", paths[index].display())));
    }
    let names: Vec<_> = match versions(&paths) {
        Some(versions) => {
            shortest(&versions).into_iter().zip(versions.into_iter().map(Some)).collect()
        }
        None => paths.iter().map(|path| (own_part(path, &paths), None)).collect(),
    };
    let release = |((path, contents), (name, version))| Release { path, name, version, contents };
    let mut releases = Vec::from_iter(files.into_iter().zip(names).map(release));
    releases.sort_by_key(|release| release.version);
    Ok(releases)
}

/// The order decides which constants and names are kept, so a guess at it is said.
pub fn doubt<T>(releases: &[Release<T>]) -> Option<Error> {
    let names = Vec::from_iter(releases.iter().map(|release| release.name.as_str())).join(", ");
    let message = format!("these releases show no version, and are taken oldest first: {names}");
    let help = "give them in that order, or put each in a folder named after its version";
    matches!(releases, [first, _, ..] if first.version.is_none())
        .then(|| Error::new(message).help(help))
}

/// From the first kind of place that gives each file a version of its own.
fn versions(paths: &[PathBuf]) -> Option<Vec<Version>> {
    type Place<'a> = &'a dyn Fn(&Path) -> Option<Version>;
    let places: [Place<'_>; 4] = [
        &|path| version_in(&Wheel::of(path)?.version),
        &|path| version_in(&file_name(path)).filter(|version| version.numbers().len() > 1),
        &|path| version_in(&own_part(path, paths)),
        &|path| version_in(&file_name(path)),
    ];
    places.iter().find_map(|version_of| {
        let versions = Option::<Vec<_>>::from_iter(paths.iter().map(|path| version_of(path)))?;
        (HashSet::<_>::from_iter(&versions).len() == paths.len()).then_some(versions)
    })
}

/// The last run of numbers and dots, as in `libfoo2.so.1.4` and `foo-1.4`.
fn version_in(text: &str) -> Option<Version> {
    let runs = text.rsplit(|c: char| !c.is_ascii_digit() && c != '.');
    let mut versions =
        runs.filter_map(|run| Some(Version::split_leading(run.trim_matches('.'))?.0));
    let dotted = versions.clone().find(|version| version.numbers().len() > 1);
    dotted.or(versions.next())
}

/// The first part of a path, from the root, after which no other path is the same.
fn own_part(path: &Path, all: &[PathBuf]) -> String {
    let is_its_own =
        |start: &&Path| all.iter().filter(|other| other.starts_with(start)).count() == 1;
    let start = path.ancestors().take_while(is_its_own).last().filter(|_| all.len() > 1);
    file_name(start.unwrap_or(path))
}

/// Each version with two numbers, or with as many as it takes to tell them apart.
fn shortest(versions: &[Version]) -> Vec<String> {
    let with = |count| {
        let text = |version: &Version| {
            Vec::from_iter(version.numbers().iter().take(count).map(u32::to_string)).join(".")
        };
        Vec::from_iter(versions.iter().map(text))
    };
    let are_distinct = |names: &Vec<String>| HashSet::<_>::from_iter(names).len() == names.len();
    (2..4).map(with).find(are_distinct).unwrap_or_else(|| with(4))
}
