//! A loaded library: the root of its platforms and devices.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::catalog::{Api, Catalog};
use crate::load::{self, Environment};
use crate::macros::Wrapper;
use crate::mask::Mask;
use crate::target::Internals;
use crate::{Attempt, Fault, LoadError, Options, Requirement, Scope, Selection, Source, Target};

/// What all the targets of one loaded library share.
pub(crate) struct Instance {
    pub api: &'static Api,
    pub options: Options,
    pub mask: Mask,
    path: Option<PathBuf>,
    skipped: Vec<Attempt>,
}

/// What a generated `Library` wraps.
#[derive(Clone)]
pub struct Library {
    root: Target,
    all_devices: OnceLock<Vec<Target>>,
}

impl Library {
    /// # Safety
    ///
    /// What `source` leads to must be the library that `api` describes, and sound to initialise.
    pub unsafe fn open(
        api: &'static Api,
        source: Source,
        options: &Options,
    ) -> Result<Self, LoadError> {
        let environment = Environment::of_process(options);
        let mask = Mask::new(api, options, &environment);
        // SAFETY: the caller's promise.
        let load::Loaded { witness, path, skipped } =
            unsafe { load::load(api, source, options, &environment) }?;
        let instance = Arc::new(Instance { api, options: options.clone(), mask, path, skipped });
        let root = Target::new("library".to_owned(), witness, instance);
        Ok(Self { root, all_devices: OnceLock::new() })
    }

    #[inline]
    pub fn root(&self) -> &Target {
        &self.root
    }

    pub fn path(&self) -> Option<&Path> {
        self.root.shared.instance.path.as_deref()
    }

    pub fn skipped(&self) -> &[Attempt] {
        &self.root.shared.instance.skipped
    }

    /// The devices of every platform that can list them.
    pub fn platform_devices(&self) -> &[Target] {
        fn children(target: &Target) -> &[Target] {
            Internals(target).children().unwrap_or_default()
        }
        self.all_devices.get_or_init(|| {
            let mut devices = Vec::new();
            for platform in children(&self.root) {
                devices.extend_from_slice(children(platform));
            }
            devices
        })
    }

    /// The target behind a handle that another binding gave out.
    ///
    /// # Safety
    ///
    /// `handle` must be a live handle of that scope from this library, and outlive the target.
    pub unsafe fn adopt(&self, scope: Scope, handle: usize) -> Result<Target, Fault> {
        let mut listed = Internals(&self.root).children()?.iter().chain(self.platform_devices());
        if let Some(target) =
            listed.find(|it| it.scope() == scope && it.witness().handle() == handle)
        {
            return Ok(target.clone());
        }
        // SAFETY: the caller's promise.
        let witness = unsafe { self.root.witness().adopt(scope, handle) }?;
        Ok(Target::new(format!("{handle:#x}"), witness, Arc::clone(&self.root.shared.instance)))
    }

    pub fn select<'a, D: Wrapper>(
        devices: &'a [D],
        catalog: &Catalog,
        requirement: &Requirement,
    ) -> Selection<'a, D> {
        let mut selection = Selection { accepted: Vec::new(), rejected: Vec::new() };
        for device in devices {
            match Internals(device.target()).meets(catalog, requirement) {
                Ok(()) => selection.accepted.push(device),
                Err(why) => selection.rejected.push((device, why)),
            }
        }
        selection
    }
}
