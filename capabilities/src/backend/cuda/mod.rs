//! The CUDA driver's back end. Only listing devices calls `cuInit`.

mod driver;

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use self::driver::Driver;
pub use self::driver::unpack_version;
use super::{Attach, Attached, Backend, VersionReading, Witness, found};
use crate::catalog::{Api, Attribute, Function};
use crate::load::Symbols;
use crate::target::Address;
use crate::{Fault, Options, Reason, Scope, Version};

/// The back end, as a catalog names it.
pub const BACKEND: Backend = Backend(Attach::Library(attach));

/// # Safety
///
/// The symbols must be the CUDA driver's.
unsafe fn attach(symbols: Symbols, _: &'static Api, options: &Options) -> Attached {
    // SAFETY: the caller's promise.
    let driver = unsafe { Driver::new(symbols, options.per_thread_default_stream) }?;
    Ok(Cuda::boxed(&Arc::new(driver), None))
}

/// The driver itself, or one of its devices.
struct Cuda {
    driver: Arc<Driver>,
    device: Option<c_int>,
    version: VersionReading,
}

impl Cuda {
    fn boxed(driver: &Arc<Driver>, device: Option<c_int>) -> Box<dyn Witness> {
        let version = VersionReading { number: Some(driver.version()), text: String::new() };
        Box::new(Self { driver: Arc::clone(driver), device, version })
    }
}

impl Witness for Cuda {
    fn scope(&self) -> Scope {
        if self.device.is_some() { Scope::Device } else { Scope::Library }
    }

    fn version(&self) -> &VersionReading {
        &self.version
    }

    #[inline(always)]
    fn address(&self, function: &Function) -> Option<Address> {
        self.driver.address(self.driver.request(function))
    }

    fn resolve(
        &self,
        function: &Function,
        limit: Option<Version>,
    ) -> Result<(&'static CStr, Address), Reason> {
        let request = self.driver.request(function);
        match (request.since(), self.driver.version(), limit) {
            (needs, has, _) if has < needs => Err(Reason::Version { needs, has }),
            (needs, _, Some(limit)) if limit < needs => Err(Reason::VersionMasked { needs, limit }),
            _ => found(request.export, self.driver.address(request)),
        }
    }

    fn name(&self) -> Option<String> {
        Some(self.driver.name(self.device?))
    }

    fn handle(&self) -> usize {
        self.device.unwrap_or_default() as usize
    }

    fn attribute(&self, attribute: &Attribute) -> Option<Result<u64, Fault>> {
        Some(self.driver.attribute(self.device?, attribute.id).map(u64::from))
    }

    fn architecture(&self) -> Option<Result<Version, Fault>> {
        Some(self.driver.compute_capability(self.device?))
    }

    fn children(&self) -> Result<Vec<Box<dyn Witness>>, Fault> {
        let devices = if self.device.is_none() { self.driver.devices()? } else { Vec::new() };
        Ok(devices.into_iter().map(|device| Self::boxed(&self.driver, Some(device))).collect())
    }

    fn still_usable(&self) -> Result<(), Fault> {
        if self.driver.is_forked() { Err(Fault::Forked) } else { Ok(()) }
    }
}
