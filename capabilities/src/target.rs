//! A library, platform or device, with the cache of its verdicts.

use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use crate::backend::Witness;
use crate::catalog::{Catalog, Extension};
use crate::library::Instance;
use crate::route::Dispatch;
use crate::{Binding, Fault, Requirement, Scope, Unsupported, Version};

/// The address of a function in a library that is never unloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(pub(crate) NonNull<c_void>);

impl Address {
    /// Fills the slot of a function that exists only as device code.
    pub(crate) const NOT_ON_HOST: Self = Self(NonNull::dangling());
}

// SAFETY: it is only an address; nothing is read or written through it.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

/// A table's fields, or why there is no table.
pub(crate) type Verdict = Result<Box<[Option<Address>]>, Unsupported>;

/// What a library, a platform and a device have in common. Clones share one cache.
#[derive(Clone)]
pub struct Target {
    // Outside `shared`, which keeps a repeated check one load shorter.
    verdicts: Arc<[OnceLock<Verdict>]>,
    pub(crate) shared: Arc<Shared>,
}

pub(crate) struct Shared {
    pub witness: Box<dyn Witness>,
    pub instance: Arc<Instance>,
    pub dispatch: OnceLock<Box<[Result<Dispatch, Unsupported>]>>,
    id: String,
    name: OnceLock<String>,
    children: OnceLock<Result<Vec<Target>, Fault>>,
}

impl Target {
    pub(crate) fn new(id: String, witness: Box<dyn Witness>, instance: Arc<Instance>) -> Self {
        let verdicts = (0..instance.api.extension_count).map(|_| OnceLock::new()).collect();
        let (name, children, dispatch) = Default::default();
        let shared = Arc::new(Shared { witness, instance, dispatch, id, name, children });
        Self { verdicts, shared }
    }

    /// Its place in the driver's lists, as in reports: `0.1` is the first platform's second device.
    pub fn id(&self) -> &str {
        &self.shared.id
    }

    /// Whether it is a library, a platform or a device.
    pub fn scope(&self) -> Scope {
        self.witness().scope()
    }

    /// The name that the driver gives it, or the API's name for a library. It is not unique.
    pub fn name(&self) -> &str {
        let api = || self.shared.instance.api.name.to_owned();
        self.shared.name.get_or_init(|| self.witness().name().unwrap_or_else(api))
    }

    /// The API version that it implements, if that can be read. Masks do not change it.
    pub fn version(&self) -> Option<Version> {
        self.witness().version().number
    }

    /// The version as the driver wrote it. It is empty where the driver gives a number.
    pub fn version_text(&self) -> &str {
        &self.witness().version().text
    }

    /// A CUDA device's compute capability.
    pub fn compute_capability(&self) -> Option<Version> {
        self.witness().architecture()?.ok()
    }

    /// The extension names that it advertises, sorted. A device's include its platform's.
    pub fn advertised(&self) -> impl Iterator<Item = &str> {
        self.witness().advertised().unwrap_or_default().iter().map(String::as_str)
    }

    /// The revision that it reports for an advertised extension.
    pub fn revision(&self, extension: &str) -> Option<Version> {
        self.witness().revision(extension)
    }

    pub(crate) fn witness(&self) -> &dyn Witness {
        &*self.shared.witness
    }

    #[inline]
    pub(crate) fn verdict(&self, extension: &'static Extension) -> &Verdict {
        self.verdict_at(extension.index, extension)
    }

    #[inline]
    fn verdict_at(&self, index: usize, extension: &'static Extension) -> &Verdict {
        match self.verdicts.get(index).and_then(OnceLock::get) {
            Some(verdict) => verdict,
            None => self.first_verdict(extension),
        }
    }

    /// Validation rules out circular dependencies, so no cell ever waits for itself.
    #[cold]
    fn first_verdict(&self, extension: &'static Extension) -> &Verdict {
        self.verdicts[extension.index].get_or_init(|| self.judge(extension))
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.scope(), self.id(), self.name())
    }
}

/// The functions of one extension.
///
/// # Safety
///
/// The type must be `repr(C)`, with its base's table and then one function pointer for each of the
/// extension's functions, in order, or none at all. Those that are optional must be `Option`.
#[doc(hidden)]
pub unsafe trait Table {
    const EXTENSION: &'static Extension;
    /// The extension's index, as a constant that a check is compiled with.
    const INDEX: usize;
}

/// The methods of [`Target`] that are for generated code, not for its users.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Internals<'a>(pub &'a Target);

#[doc(hidden)]
impl<'a> Internals<'a> {
    #[inline]
    pub fn supports<T: Table>(self) -> bool {
        self.0.verdict_at(T::INDEX, T::EXTENSION).is_ok()
    }

    #[inline]
    pub fn table<T: Table>(self) -> Result<&'a T, Unsupported> {
        let slots =
            self.0.verdict_at(T::INDEX, T::EXTENSION).as_ref().map_err(Unsupported::clone)?;
        // SAFETY: `Table` promises this layout, and the judge has filled every required slot.
        Ok(unsafe { &*slots.as_ptr().cast() })
    }

    pub fn handle(self) -> usize {
        self.0.witness().handle()
    }

    /// A library's platforms or devices, or a platform's devices.
    pub fn children(self) -> Result<&'a [Target], Fault> {
        let Shared { witness, instance, id, children, .. } = &*self.0.shared;
        let listed = children.get_or_init(|| {
            let mut targets = Vec::new();
            for (index, child) in witness.children()?.into_iter().enumerate() {
                let id = match witness.scope() {
                    Scope::Library => format!("{index}"),
                    _ => format!("{id}.{index}"),
                };
                targets.push(Target::new(id, child, Arc::clone(instance)));
            }
            Ok(targets)
        });
        witness.still_usable()?;
        listed.as_deref().map_err(Fault::clone)
    }

    pub fn check(self, catalog: &Catalog, name: &str) -> Result<(), Unsupported> {
        self.0.check_name(catalog, name)
    }

    pub fn function(self, catalog: &Catalog, name: &str) -> Result<Binding, Unsupported> {
        self.0.route_by_name(catalog, name)
    }

    pub fn meets(self, catalog: &Catalog, requirement: &Requirement) -> Result<(), Unsupported> {
        self.0.meets_expression(catalog, &requirement.0)
    }
}
