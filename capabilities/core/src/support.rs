//! The one way in which this crate reaches code that is particular to an API.

use std::ops::ControlFlow;
use std::path::Path;

#[cfg(feature = "replay")]
use crate::catalog::Catalog;
use crate::catalog::{self, Api, Entry, FunctionRow, PropertyId};
use crate::facts::{Driver, Facts, Failure, Reply};
use crate::judge::Judge;
use crate::load::{Environment, LoadError, Loaded, Problem, Source, Visit, wheels};
use crate::vocabulary::{Address, Options};

/// A library's facts and where it was found, or why it can't be used.
pub type Opened = Result<Loaded<Box<dyn Facts>>, LoadError>;

/// Reads the property that names a target.
pub type ReadName = fn(&Judge, PropertyId) -> Option<String>;

/// Makes a described call about a subject, which may report this many items.
pub type Ask = fn(&Driver, &'static catalog::Read, u64, usize) -> Result<Reply, Failure>;

type Search = fn(&Api, &Environment, Visit<'_>) -> ControlFlow<()>;
type Read = fn(&Path) -> Result<Box<dyn Facts>, Problem>;
type Load = unsafe fn(&'static Api, Source, &Options, &dyn Fn(Source) -> Opened) -> Opened;
type Resolve = fn(&Driver, Entry<[FunctionRow]>, &mut [Option<Address>]);
#[cfg(feature = "replay")]
type Handles = fn(&Judge, &'static Catalog) -> Vec<(String, u64)>;
#[cfg(feature = "replay")]
type Guard = fn(&Judge, &'static Catalog, &str, Address) -> Option<Address>;

/// The steps that an API takes in a way of its own.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    /// Takes the place of the system's search.
    pub search: Option<Search>,
    /// Reads an API that is a file, and not a library.
    pub read: Option<Read>,
    /// Wraps the usual loading, which is its last argument. It is as unsafe as loading is.
    pub load: Option<Load>,
    /// Fills the slots of the functions that the API has its own look-up for.
    pub resolve: Option<Resolve>,
    /// Gives the id of each target of a replayed library, with a handle that other code can use.
    #[cfg(feature = "replay")]
    pub replayed_handles: Option<Handles>,
    /// Under a pose, wraps the real function of this name so that it keeps a recorded target's limits.
    #[cfg(feature = "replay")]
    pub guard: Option<Guard>,
}

impl Support {
    pub const NONE: Self = Self {
        search: None,
        read: None,
        load: None,
        resolve: None,
        #[cfg(feature = "replay")]
        replayed_handles: None,
        #[cfg(feature = "replay")]
        guard: None,
    };

    /// The search of Python's wheels, for a library that comes with no toolkit.
    pub const WHEELS: Self = Self { search: Some(wheels::search), ..Self::NONE };

    /// These steps, with the search of another support.
    pub const fn found_by(self, other: Self) -> Self {
        Self { search: other.search, ..self }
    }
}
