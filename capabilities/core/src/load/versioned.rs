//! Files and folders that have a version in their names.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use crate::vocabulary::Version;

/// The entries of a folder that are named `prefix` and a version.
#[inline]
pub fn newest_first(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    sorted(folder, &|name| name.strip_prefix(prefix)?.parse().ok())
}

/// The paths below a folder that a pattern stands for, newest first. A `*` in its last part matches
/// any text that starts with a version, so `python*` matches `python3.14t` and not `pythonw`.
#[inline]
pub fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let Some((start, end)) = pattern.split_once('*') else { return vec![folder.join(pattern)] };
    let (parent, start) = start.rsplit_once('/').unwrap_or(("", start));
    sorted(&folder.join(parent), &|name| {
        Some(Version::split_leading(name.strip_prefix(start)?.strip_suffix(end)?)?.0)
    })
}

#[inline]
fn sorted(folder: &Path, version_in: &dyn Fn(&str) -> Option<Version>) -> Vec<PathBuf> {
    let versioned =
        |entry: DirEntry| Some((Reverse(version_in(entry.file_name().to_str()?)?), entry.path()));
    let entries = folder.read_dir().into_iter().flatten().flatten().filter_map(versioned);
    BinaryHeap::from_iter(entries).into_sorted_vec().into_iter().map(|(_, path)| path).collect()
}
