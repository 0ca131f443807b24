//! The questions that every source of facts answers.

use std::any::Any;
use std::ffi::CStr;

use crate::catalog::{Catalog, Entry, Function, FunctionRow, Level, Object, Property};
use crate::hook::Hook;
use crate::vocabulary::{Address, Fault, Reason, Scope, Value, Version};

/// What is known of one target. It judges nothing, and knows of no mask and no condition.
pub trait Facts: Any + Send + Sync {
    /// Its handle, or that of the wider target that it belongs to.
    fn handle(&self, scope: Scope) -> u64;

    fn name(&self) -> Option<String>;

    /// `None` if it has no version of its own.
    fn version(&self) -> Option<VersionReading>;

    /// `None` for a property that it leaves to be derived from others, or listed by Rust code.
    fn property(&self, property: Property) -> Option<Result<Value, Reason>>;

    /// Writes each function's address to its empty slot. The error names a function that has no
    /// address.
    fn resolve(
        &self,
        functions: Entry<[FunctionRow]>,
        slots: &mut [Option<Address>],
    ) -> Result<(), Reason>;

    /// The address of an export that no table has.
    fn export(&self, _symbol: &CStr) -> Option<Address> {
        None
    }

    /// Only asked of a target whose API has a narrower kind.
    fn children(&self) -> Children;

    /// Whether this process can still use what was listed.
    fn usable(&self) -> Result<(), Fault>;

    /// The facts about something that no list holds.
    ///
    /// # Safety
    ///
    /// The handle must be a live one of that kind, from this target, and outlive the result.
    unsafe fn adopt(&self, kind: Unlisted, handle: u64) -> Result<Box<dyn Facts>, Fault>;

    /// A function's signature, where the source spells it out.
    fn signature(&self, _function: &str) -> Option<&str> {
        None
    }

    /// Only the facts of another machine have one.
    fn hook(&self) -> Option<&dyn Hook> {
        None
    }
}

impl dyn Facts {
    /// What the target has for a function, whether or not that may be used.
    pub fn address(&self, function: Function) -> Result<Address, Reason> {
        let mut slot = [None];
        self.resolve(function.alone(), &mut slot)?;
        slot[0].ok_or_else(|| Reason::missing(function.name()))
    }
}

/// A version, and the text that it was or could not be read from.
#[derive(Clone, Default)]
pub struct VersionReading {
    pub number: Option<Version>,
    pub text: String,
}

impl VersionReading {
    pub fn of_text(text: String, level: &Level) -> Self {
        let number = match level.version_prefix {
            Some(prefix) => Version::after_prefix(prefix, &text),
            None => Version::find(&text),
        };
        Self { number, text }
    }
}

/// The targets that could be listed, each with its place in the list, and what went wrong.
#[derive(Default)]
pub struct Children {
    pub listed: Vec<(usize, Box<dyn Facts>)>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub enum Unlisted {
    /// A platform or device that the program got elsewhere.
    Target(Scope),
    /// An object that the program has created, and the catalog of its API.
    Object(&'static Object, &'static Catalog),
}
