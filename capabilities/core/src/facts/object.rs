//! The facts about an object, which follow from the driver's and from how it was created.

use std::ffi::CStr;

use super::source::{Children, Facts, Unlisted, VersionReading};
use crate::catalog::{Catalog, Entry, Function, FunctionRow, Lookup, Object, Property, Reach};
use crate::hook::Hook;
use crate::vocabulary::{Address, Fault, Reason, Scope, Value, Version};

/// What the program says that it created an object with, since no driver tells.
#[derive(Clone, Default)]
pub struct Given {
    /// The highest version that it may use.
    pub version: Option<Version>,
    /// The extensions and features that it has enabled. With `None`, all of them count.
    pub enabled: Option<Vec<String>>,
}

impl Given {
    pub fn enables(&self, name: &str) -> bool {
        self.enabled.as_deref().is_none_or(|names| names.iter().any(|enabled| enabled == name))
    }
}

pub struct ObjectFacts {
    source: Box<dyn Facts>,
    kind: &'static Object,
    given: Given,
    /// The addresses that were asked for while it was current, by the place of each function's
    /// name among the catalog's texts.
    captured: Vec<Option<Result<Address, Reason>>>,
}

impl ObjectFacts {
    pub fn new(
        source: Box<dyn Facts>,
        kind: &'static Object,
        catalog: &'static Catalog,
        given: Given,
    ) -> Self {
        let mut captured = Vec::new();
        let is_its_own = |function: &Function| match function.lookup {
            Lookup::Resolver(resolver) => catalog[resolver].object == Some(kind.name),
            _ => false,
        };
        if kind.reached_by == Reach::Current {
            captured.resize(catalog.text_starts.len(), None);
            for function in catalog.all_functions().filter(is_its_own) {
                let place = usize::from(function.symbol.0);
                captured[place].get_or_insert_with(|| source.address(function));
            }
        }
        Self { source, kind, given, captured }
    }
}

impl Facts for ObjectFacts {
    fn handle(&self, scope: Scope) -> u64 {
        self.source.handle(scope)
    }

    fn name(&self) -> Option<String> {
        self.source.name()
    }

    fn version(&self) -> Option<VersionReading> {
        let Some(limit) = self.given.version else { return self.source.version() };
        let own = self.source.version().unwrap_or_default();
        // Having no version is how a thread shows that nothing is current.
        let assumed = (self.kind.reached_by != Reach::Current).then_some(limit);
        Some(VersionReading { number: own.number.map(|own| own.min(limit)).or(assumed), ..own })
    }

    fn property(&self, property: Property) -> Option<Result<Value, Reason>> {
        let is_withheld = |name| !self.given.enables(name) && self.kind.is_opt_in(name);
        Some(match self.source.property(property)? {
            Ok(Value::Bool(true)) if is_withheld(property.name()) => Err(Reason::NotEnabled),
            answer => answer,
        })
    }

    fn resolve(
        &self,
        functions: Entry<[FunctionRow]>,
        slots: &mut [Option<Address>],
    ) -> Result<(), Reason> {
        if self.captured.is_empty() {
            return self.source.resolve(functions, slots);
        }
        let mut outcome = Ok(());
        for (function, slot) in functions.iter().zip(slots) {
            let captured = self.captured.get(usize::from(function.symbol.0)).cloned().flatten();
            let address = captured.unwrap_or_else(|| self.source.address(function));
            *slot = address.as_ref().ok().copied();
            outcome = outcome.and(address.map(drop));
        }
        outcome
    }

    fn export(&self, symbol: &CStr) -> Option<Address> {
        self.source.export(symbol)
    }

    fn children(&self) -> Children {
        self.source.children()
    }

    fn usable(&self) -> Result<(), Fault> {
        self.source.usable()
    }

    unsafe fn adopt(&self, kind: Unlisted, handle: u64) -> Result<Box<dyn Facts>, Fault> {
        // SAFETY: the caller's promise.
        unsafe { self.source.adopt(kind, handle) }
    }

    fn hook(&self) -> Option<&dyn Hook> {
        self.source.hook()
    }
}
