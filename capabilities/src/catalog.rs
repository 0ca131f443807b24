//! The static data that describes an API to this crate.
//!
//! Extensions point at each other and [`Api`] points at none of them, so the linker drops every
//! extension that a program never asks about.

use std::ffi::CStr;

pub use crate::backend::Backend;
use crate::{Scope, Version};

/// What it takes to find and open an API.
pub struct Api {
    pub name: &'static str,
    pub backend: Backend,
    pub search: Search,
    pub version_query: Option<VersionQuery>,
    pub families: &'static [Family],
    pub extension_count: usize,
    /// Every extension and function name, separated by spaces, for spotting a misspelt mask.
    /// It is empty where the caller looks for those itself.
    pub names: &'static str,
}

/// File names by operating system, best first, and where else to look for them.
pub struct Search {
    pub linux: &'static [&'static str],
    pub macos: &'static [&'static str],
    pub windows: &'static [&'static str],
    /// Folders to try after the system's loader. `{arch}` stands for the processor's name.
    pub folders: &'static [&'static str],
    /// Folders below a toolkit's root that may hold the file.
    pub subfolders: &'static [&'static str],
    /// Whether it is part of a driver, which Windows keeps in the system folder.
    pub driver: bool,
    /// Lists the roots of installed toolkits, for a file that comes with one.
    pub toolkits: Option<crate::load::ListRoots>,
}

/// The function that tells a plain library's version.
#[derive(Clone, Copy)]
pub struct VersionQuery {
    pub symbol: &'static CStr,
    pub form: VersionForm,
    /// What the major and the minor number are multiplied by in a packed version.
    pub scale: [u32; 2],
    /// Whether it is `extern "system"` rather than `extern "C"`.
    pub system_abi: bool,
}

/// The signature of a [`VersionQuery`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum VersionForm {
    /// `const char *f(void)`
    Text,
    /// `int f(void)`
    Int,
    /// `long f(void)`
    Long,
    /// `f(int *packed)`, or one pointer for each number. It returns nothing, or 0 for success.
    Out { pointers: u8, status: bool },
}

/// The functions by which a library lists, describes and creates one kind of operation.
pub struct Family {
    pub name: &'static str,
    pub list: &'static CStr,
    pub describe: &'static CStr,
    pub create: &'static CStr,
    /// Gives the message of the last failure.
    pub error: Option<&'static CStr>,
    /// How many more `const char **` there are after the seven parameters of `describe`.
    pub extra_outputs: u8,
}

/// Everything that the by-name checks and reports go through.
#[derive(Clone, Copy)]
pub struct Catalog {
    pub extensions: &'static [&'static Extension],
    pub fallbacks: &'static [Fallback],
    /// The scope that has the fallback table, and the extension that the table starts from.
    pub baseline: Option<(Scope, &'static Extension)>,
    /// The operations that have builders, each as `family.name`.
    pub operations: &'static [&'static str],
}

/// A set of functions that is supported as a whole.
pub struct Extension {
    /// Its place in a target's cache, below [`Api::extension_count`].
    pub index: usize,
    pub name: &'static str,
    pub scope: Scope,
    pub conditions: &'static [Condition],
    /// The extension whose table this one's starts with.
    pub base: Option<&'static Extension>,
    /// In the order of the table's fields.
    pub functions: &'static [Function],
}

/// Something that must hold before an extension or function may be used.
pub enum Condition {
    Since(Version),
    Before(Version),
    /// The target lists one of these names.
    Advertised(&'static [&'static str]),
    /// The revision is at least `min`, and is not a 0.x above `known`.
    Revision {
        name: &'static str,
        min: Option<Version>,
        known: Option<Version>,
    },
    /// The extension is refused only because its revision is below this one.
    EarlierRevision(&'static Extension, Version),
    Attribute(Attribute),
    Architecture(Version),
    Extension(&'static Extension),
    All(&'static [Condition]),
    Any(&'static [Condition]),
}

/// A number that the driver reports, which must not be zero.
pub struct Attribute {
    pub name: &'static str,
    pub id: u32,
    pub of: Scope,
    /// The bits that count.
    pub mask: u64,
    /// The version that brought the query. Older targets are not asked, and pass.
    pub since: Option<Version>,
}

/// One slot of a table.
pub struct Function {
    pub(crate) symbol: &'static CStr,
    pub(crate) lookup: Lookup,
    pub(crate) optional: bool,
    pub(crate) conditions: &'static [Condition],
    pub(crate) aliases: &'static [Alias],
}

impl Function {
    pub const fn new(symbol: &'static CStr, lookup: Lookup) -> Self {
        Self { symbol, lookup, optional: false, conditions: &[], aliases: &[] }
    }

    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn when(self, conditions: &'static [Condition]) -> Self {
        Self { conditions, ..self }
    }

    pub const fn aliases(self, aliases: &'static [Alias]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) fn name(&self) -> &'static str {
        text(self.symbol)
    }
}

/// Symbol names are C identifiers, so they are always text.
pub(crate) fn text(symbol: &'static CStr) -> &'static str {
    symbol.to_str().unwrap_or_default()
}

/// How a function's address is asked for.
#[derive(Clone, Copy)]
pub enum Lookup {
    /// As an export of the library.
    Export,
    /// From the platform that the target belongs to.
    Platform,
    /// From the driver, by base name and the version that brought this signature.
    Versioned(&'static CStr, u32),
    /// The same, for a function that has a per-thread-stream form: its export and version follow.
    Streamed(&'static CStr, u32, &'static CStr, u32),
    /// In bitcode, where it must have this type in LLVM's spelling.
    Bitcode(&'static str),
}

/// Another function with the same signature and meaning.
pub struct Alias {
    pub function: Function,
    /// The extension that must be supported for the alias to count.
    pub extension: Option<&'static Extension>,
}

/// One function of the fallback table.
pub struct Fallback {
    pub name: &'static str,
    /// The extensions that supply it natively.
    pub homes: &'static [&'static Extension],
    /// What stands in when neither it nor an alias is there.
    pub emulation: Option<Emulation>,
}

/// What a function's Rust stand-in needs.
pub struct Emulation {
    pub conditions: &'static [Condition],
    /// Whether it calls the function's own symbol, with an earlier revision's signature.
    pub adapts: bool,
    /// How its timing differs from the native function's.
    pub timing: Option<&'static str>,
}
