//! What a look-up in a library file would find. The file is read, not loaded.

mod elf;
mod needed;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use object::{BinaryFormat, FileKind, Object, ObjectKind, ReadCache};

pub use self::needed::is_searched_by_loader;
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Exports {
    pub path: PathBuf,
    pub format: BinaryFormat,
    /// The name by which programs ask for it, if it records one.
    pub soname: Option<String>,
    /// The functions that it defines.
    pub own: BTreeSet<String>,
    /// The functions of the libraries that it needs, which a look-up in it also finds.
    pub inherited: BTreeSet<String>,
    /// The libraries that it needs, and that this machine lacks.
    pub unfound: Vec<String>,
}

impl Exports {
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(format!("{} is not a shared library: {why}", path.display()))
        };
        if path.is_dir() {
            return Err(refuse(&"it is a folder"));
        }
        let file = ReadCache::new(File::open(path).map_err(Error::io("read", path))?);
        if matches!(FileKind::parse(&file), Ok(FileKind::Archive)) {
            return Err(refuse(&"it is an archive, for linking"));
        }
        let object = object::File::parse(&file).map_err(|error| {
            refuse(&error)
                .help("name the file that is loaded, such as libfoo.so.1, and not a linker script")
        })?;
        if object.kind() == ObjectKind::Relocatable {
            return Err(refuse(&"it is an object file"));
        }
        let mut exports = Self {
            path: path.to_owned(),
            format: object.format(),
            soname: None,
            own: BTreeSet::new(),
            inherited: BTreeSet::new(),
            unfound: Vec::new(),
        };
        match elf::read(&object).map_err(|error| refuse(&error))? {
            Some(library) => {
                (exports.inherited, exports.unfound) = needed::functions(path, &library);
                (exports.soname, exports.own) = (library.soname, library.functions);
            }
            None => {
                // Mach-O puts an underscore before each C name.
                let skip = usize::from(object.format() == BinaryFormat::MachO);
                let listed = object.exports().map_err(|error| refuse(&error))?;
                let names = listed.iter().filter_map(|export| export.name().get(skip..));
                exports.own = names.map(|name| String::from_utf8_lossy(name).into()).collect();
            }
        }
        Ok(exports)
    }

    /// One that has the functions of all of these.
    pub fn union<'a>(libraries: impl Iterator<Item = &'a Self>) -> Option<Self> {
        libraries.cloned().reduce(|mut all, next| {
            all.own.extend(next.own);
            all.inherited.extend(next.inherited);
            all
        })
    }

    pub fn has(&self, symbol: &str) -> bool {
        self.own.contains(symbol) || self.inherited.contains(symbol)
    }

    /// A warning if the answers may be incomplete.
    pub fn doubt(&self) -> Option<Error> {
        (!self.unfound.is_empty()).then(|| {
            let (path, unfound) = (self.path.display(), self.unfound.join(", "));
            Error::new(format!("{path} needs {unfound}, which can't be found here"))
                .help("any function that comes from there counts as lacking")
        })
    }
}
