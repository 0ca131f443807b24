//! The back end for an ordinary library, which supports what it exports.

mod operations;
mod version;

use std::ffi::c_void;
use std::sync::OnceLock;

pub use self::operations::Described;
use super::{Attach, Attached, Backend, VersionReading, Witness};
use crate::catalog::{Api, Function, text};
use crate::load::Symbols;
use crate::target::{Address, Internals};
use crate::{Fault, OperationError, Options, Scope};

/// The back end, as a catalog names it.
pub const BACKEND: Backend = Backend(Attach::Library(attach));

pub(crate) type Created = Result<*mut c_void, OperationError>;

fn attach(symbols: Symbols, api: &'static Api, _: &Options) -> Attached {
    let (version, families, advertised) = Default::default();
    Ok(Box::new(Exports { symbols, api, version, families, advertised }))
}

struct Exports {
    symbols: Symbols,
    api: &'static Api,
    version: OnceLock<VersionReading>,
    families: OnceLock<Vec<Result<Vec<Described>, String>>>,
    advertised: OnceLock<Vec<String>>,
}

impl Witness for Exports {
    fn scope(&self) -> Scope {
        Scope::Library
    }

    fn version(&self) -> &VersionReading {
        self.version.get_or_init(|| {
            let Some(query) = self.api.version_query else { return VersionReading::default() };
            match self.symbols.address(query.symbol) {
                // SAFETY: the generator chose the form from the function's declaration.
                Some(address) => unsafe { version::read(address, query) },
                None => version::unreadable(format!("{} is not exported", text(query.symbol))),
            }
        })
    }

    #[inline]
    fn address(&self, function: &Function) -> Option<Address> {
        self.symbols.address(function.symbol)
    }

    fn advertised(&self) -> Result<&[String], Fault> {
        Ok(self.advertised.get_or_init(|| {
            let mut names = std::collections::BTreeSet::new();
            for (index, family) in self.api.families.iter().enumerate() {
                let can_create = self.symbols.address(family.create).is_some();
                let operations =
                    self.operations(index).unwrap_or_default().iter().filter(|_| can_create);
                names.extend(operations.map(|it| format!("{}.{}", family.name, it.name)));
            }
            names.into_iter().collect()
        }))
    }

    fn operations(&self, family: usize) -> Result<&[Described], &str> {
        // SAFETY: the generator checked the signatures of each family's functions.
        let list = |family| unsafe { operations::list(&self.symbols, family) };
        let families = self.families.get_or_init(|| self.api.families.iter().map(list).collect());
        families.get(family).map_or(Ok(&[]), |listed| listed.as_deref().map_err(String::as_str))
    }

    unsafe fn create(&self, name: &str, arguments: &[(&str, String)]) -> Option<Created> {
        let (family, name) = name.split_once('.')?;
        let (index, family) =
            self.api.families.iter().enumerate().find(|(_, it)| it.name == family)?;
        let operation = self.operations(index).ok()?.iter().find(|it| it.name == name)?;
        // SAFETY: the generator checked the signatures, and the caller vouches for the arguments.
        Some(unsafe { operations::create(&self.symbols, family, operation, arguments) })
    }
}

#[doc(hidden)]
impl<'a> Internals<'a> {
    pub fn operations(self, family: usize) -> Result<&'a [Described], &'a str> {
        self.0.witness().operations(family)
    }
}
