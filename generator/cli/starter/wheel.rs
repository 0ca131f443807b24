//! The Python wheel that a file was installed from.

use std::fs::DirEntry;
use std::path::{MAIN_SEPARATOR, Path};

use crate::text;

pub struct Wheel {
    pub version: String,
    /// The file's folder below `site-packages`.
    pub folder: String,
}

impl Wheel {
    /// An installer lists each wheel's files in `NAME-VERSION.dist-info/RECORD`.
    pub fn of(file: &Path) -> Option<Self> {
        let file = std::path::absolute(file).ok()?;
        file.ancestors().skip(2).find_map(|site| {
            let below = file.strip_prefix(site).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
            let lists_it = |entry: DirEntry| {
                let name = entry.file_name().into_string().ok()?;
                let (_, version) = name.strip_suffix(".dist-info")?.rsplit_once('-')?;
                let record = text::read(&entry.path().join("RECORD")).ok()?;
                record.lines().find(|line| line.split(',').next() == Some(&below))?;
                let (folder, _) = below.rsplit_once('/')?;
                Some(Self { version: version.to_owned(), folder: folder.to_owned() })
            };
            site.read_dir().ok()?.flatten().find_map(lists_it)
        })
    }
}
