//! What it takes to find an API, to open it and to list its targets.

use std::path::{Path, PathBuf};

use super::arrays::Catalog;
use super::calls::{EntryPoint, Read, Status};
use super::links::PropertyId;
use super::manners::{Gives, Manner};
use super::objects::Object;
use crate::support::{ReadName, Support};
use crate::vocabulary::Scope;

/// What it takes to find and open an API, and to list its targets.
pub struct Api {
    pub name: &'static str,
    /// What a sentence calls it.
    pub title: &'static str,
    /// The API that it extends, whose variables and reports count for it too.
    pub base: Option<&'static str>,
    pub search: Search,
    pub support: Support,
    pub statuses: &'static [Status],
    /// The functions without which a candidate is passed over.
    pub required: &'static [EntryPoint],
    /// Whether a candidate is passed over unless it tells its version.
    pub needs_version: bool,
    /// The call that starts the library. A handle that it gives is the library's own.
    pub init: Option<&'static Read>,
    /// Whether a process may use the library after its parent has started it.
    pub survives_fork: bool,
    /// The library, and then each kind of target that the one before lists.
    pub levels: &'static [Level],
    pub objects: &'static [Object],
    /// The first rows of the catalog: the portable properties, and those that the levels name. A
    /// program that asks for nothing else does not link the other rows.
    pub essentials: &'static Catalog,
    /// Set if a level is `named_by` a property. Reading a property links the whole judge, so APIs
    /// that don't need it to list their devices leave this unset.
    pub reads_names: Option<ReadName>,
    pub entry_point_count: usize,
    pub extension_count: usize,
    pub property_count: usize,
    /// Every name that a mask can hold, separated by spaces, for spotting a misspelt one. It is
    /// empty in release builds, and where the caller looks for those itself.
    pub names: &'static str,
}

impl Api {
    /// What variables and reports may call it.
    pub fn known_as(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.base)
    }
}

/// File names by operating system, best first, and where else to look for them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub linux: &'static [&'static str],
    pub macos: &'static [&'static str],
    pub windows: &'static [&'static str],
    /// Folders to try after the system's loader. `{arch}` stands for the processor's name.
    pub folders: &'static [&'static str],
    /// Folders below a toolkit's root that may hold the file.
    pub subfolders: &'static [&'static str],
    /// The folders of Python wheels that may hold it, below `site-packages`.
    pub wheels: &'static [&'static str],
    /// Lists the files that a name stands for. It is set only if a name has a `*`, so that other
    /// programs do not link it.
    pub matching: Option<fn(&Path, &str) -> Vec<PathBuf>>,
    /// Libraries beside it that it opens by bare name. A `*` stands for any text.
    pub companions: &'static [&'static str],
    /// Whether it is part of a driver, which Windows keeps in the system folder.
    pub driver: bool,
    /// Whether it is bitcode, which is read and not loaded.
    pub bitcode: bool,
}

/// One kind of target: how it is listed, and what identifies it.
pub struct Level {
    pub scope: Scope,
    /// Whether it only lists platforms, and so supports nothing and is in no report.
    pub only_a_loader: bool,
    /// Whether it judges its devices' extensions without asking the devices, and so need not list
    /// them.
    pub judges_alone: bool,
    pub listing: Listing,
    /// The variables by which a user can keep the driver from listing any.
    pub hidden_by: &'static [&'static str],
    /// Gives the handle of the platform of a device that is not listed.
    pub parent: Option<&'static Read>,
    pub name: Option<&'static Read>,
    /// Instead, a property that gives its name where the conditions allow.
    pub named_by: Option<PropertyId>,
    /// One read of the whole version, or one of each number. Without any, the target has its
    /// parent's version.
    pub version: &'static [&'static Read],
    /// Whether its version may be higher than its parent's. If not, the lower one counts.
    pub is_uncapped: bool,
    /// The word that a version's text must start with, before `major.minor`.
    pub version_prefix: Option<&'static str>,
    /// Texts or lists of names. All but the first may go unanswered.
    pub advertised: &'static [PropertyId],
    /// The characters between the names of a text, besides spaces.
    pub separators: &'static str,
    /// Whether a name matches in any case.
    pub any_case: bool,
    /// Lists of structs that have a name and a revision.
    pub revisions: &'static [PropertyId],
}

impl Level {
    /// Whether the driver lists names, so that a target's handle points at its name.
    pub fn is_listed_by_name(&self) -> bool {
        let Listing::Filled([list, ..]) = self.listing else { return false };
        matches!(list.call.manner, Some(Manner { gives: Gives::Names, .. }))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Listing {
    /// It is the library.
    Root,
    /// A count, and then the handle at each index. Without `at`, the index is the handle.
    Indexed { count: &'static Read, at: Option<&'static Read> },
    /// Lists of handles. All but the first may go unanswered.
    Filled(&'static [&'static Read]),
}
