//! One back end for each way of discovering what a library supports.

#[cfg(feature = "cuda")]
pub mod cuda;
#[cfg(feature = "libdevice")]
pub mod libdevice;
#[cfg(feature = "opencl")]
pub mod opencl;
#[cfg(feature = "plain")]
pub mod plain;

use std::ffi::CStr;
use std::path::Path;

use crate::catalog::{Api, Attribute, Function, text};
use crate::load::Symbols;
use crate::target::Address;
use crate::{Fault, Options, Problem, Reason, Scope, Version};

/// Turns a candidate into the witness of its library target, or rejects it.
#[derive(Clone, Copy)]
pub struct Backend(pub(crate) Attach);

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "which kinds are made depends on the features")]
pub(crate) enum Attach {
    /// For a shared library. The symbols must be those of the API.
    Library(unsafe fn(Symbols, &'static Api, &Options) -> Attached),
    /// For a file that is read, not loaded.
    File(fn(&Path) -> Attached),
}

pub(crate) type Attached = Result<Box<dyn Witness>, Problem>;

/// A version, and the text that it was or could not be read from.
#[derive(Default)]
pub(crate) struct VersionReading {
    pub number: Option<Version>,
    pub text: String,
}

/// Answers questions of fact about one target. It judges nothing.
pub(crate) trait Witness: Send + Sync {
    fn scope(&self) -> Scope;

    fn version(&self) -> &VersionReading;

    /// A function's address, if the target has it.
    fn address(&self, function: &Function) -> Option<Address>;

    /// The symbol behind a function and its address, or why there is none. `limit` is the mask's
    /// highest version, for back ends that know when each function came.
    fn resolve(
        &self,
        function: &Function,
        _limit: Option<Version>,
    ) -> Result<(&'static CStr, Address), Reason> {
        found(function.symbol, self.address(function))
    }

    /// Fills slots in one loop that knows the back end, up to the first function that has a
    /// condition or is absent. Returns how many it filled.
    fn fill(&self, functions: &[Function], slots: &mut [Option<Address>]) -> usize {
        for (index, (function, slot)) in functions.iter().zip(slots).enumerate() {
            *slot = if function.conditions.is_empty() { self.address(function) } else { None };
            if slot.is_none() {
                return index;
            }
        }
        functions.len()
    }

    /// Whether it only lists platforms, and so is no target of a report.
    #[cfg(feature = "serde")]
    fn is_only_a_loader(&self) -> bool {
        false
    }

    fn name(&self) -> Option<String> {
        None
    }

    fn handle(&self) -> usize {
        0
    }

    /// Sorted, without repeats.
    fn advertised(&self) -> Result<&[String], Fault> {
        Ok(&[])
    }

    fn revision(&self, _extension: &str) -> Option<Version> {
        None
    }

    /// `None` if the question is for a narrower scope.
    fn attribute(&self, _attribute: &Attribute) -> Option<Result<u64, Fault>> {
        None
    }

    /// `None` if the target has no such thing.
    fn architecture(&self) -> Option<Result<Version, Fault>> {
        None
    }

    fn children(&self) -> Result<Vec<Box<dyn Witness>>, Fault> {
        Ok(Vec::new())
    }

    /// Whether children that were listed earlier can be used by this process.
    fn still_usable(&self) -> Result<(), Fault> {
        Ok(())
    }

    #[cfg(feature = "libdevice")]
    fn bitcode(&self) -> Option<&libdevice::Bitcode> {
        None
    }

    /// What a self-describing library says of one family's operations.
    #[cfg(feature = "plain")]
    fn operations(&self, _family: usize) -> Result<&[plain::Described], &str> {
        Ok(&[])
    }

    /// Creates the operation that is advertised under this name, if there is one.
    ///
    /// # Safety
    ///
    /// The arguments must be sound for the library to act on.
    #[cfg(feature = "plain")]
    unsafe fn create(&self, _name: &str, _arguments: &[(&str, String)]) -> Option<plain::Created> {
        None
    }

    /// Describes a handle that the driver's lists leave out.
    ///
    /// # Safety
    ///
    /// `handle` must be a live handle of that scope from this library.
    unsafe fn adopt(&self, _scope: Scope, _handle: usize) -> Result<Box<dyn Witness>, Fault> {
        Err(Fault::UnknownHandle)
    }
}

fn found(
    symbol: &'static CStr,
    address: Option<Address>,
) -> Result<(&'static CStr, Address), Reason> {
    address
        .map(|address| (symbol, address))
        .ok_or_else(|| Reason::MissingSymbol { symbol: text(symbol) })
}
