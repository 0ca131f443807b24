//! What an extension needs of another API, as a library of kernels needs a device to run them on.

use std::ffi::CStr;

use super::library::Library;
use crate::catalog::{Api, Catalog, ListNames};
use crate::judge::Judge;
use crate::load::LoadError;
use crate::vocabulary::{Address, Expression, Fault, Options, Reason, Value};

/// Lists the devices of the other API that meet a requirement, and fails if there is none. An API
/// without devices must meet it itself.
#[doc(hidden)]
pub struct OtherApi {
    pub api: &'static Api,
    pub catalog: &'static Catalog,
    /// It is empty if any device will do.
    pub requirement: &'static str,
    /// Opens it as its own bindings would, so that it is replayed or posed with this one.
    pub open: unsafe fn(&Self, &Options) -> Result<Library, LoadError>,
}

impl ListNames for OtherApi {
    #[inline]
    unsafe fn list(
        &self,
        _: &dyn Fn(&'static CStr) -> Option<Address>,
        options: &Options,
    ) -> Result<Value, Reason> {
        // A limit on the version is about the library that the options were given to.
        let options = Options { max_version: None, ..options.clone() };
        // SAFETY: a description is safe to load only if the APIs that it needs are.
        let library = unsafe { (self.open)(self, &options) };
        let names = match library {
            Ok(library) => self.suitable(library.judge()),
            Err(error) => Err(error.summary()),
        };
        let refusal = |cause| Reason::Declined(Fault::OtherApi { api: self.api.title, cause });
        names.map(Value::List).map_err(refusal)
    }
}

impl OtherApi {
    #[inline]
    fn suitable(&self, library: &Judge) -> Result<Vec<Value>, String> {
        let (targets, fault) = match self.api.levels.len() {
            1 => (std::slice::from_ref(library), None),
            2 => library.children(),
            _ => (library.grandchildren(), library.children().1),
        };
        let requirement = self.requirement.parse::<Expression>().ok();
        let (mut names, mut refusals) = (Vec::new(), Vec::new());
        for target in targets {
            let unmet =
                || Some(target.meets(self.catalog, requirement.as_ref()?).err()?.to_string());
            match target.why_unusable().or_else(unmet) {
                None => names.push(Value::Text(target.name().to_owned())),
                Some(why) if self.api.levels.len() == 1 => refusals.push(why),
                Some(why) => refusals.push(format!("on {}, {why}", target.name())),
            }
        }
        match (&names[..], &refusals[..]) {
            ([], []) => Err(fault.unwrap_or(Fault::NoDevice).to_string()),
            ([], _) => Err(refusals.join("; ")),
            _ => Ok(names),
        }
    }
}
