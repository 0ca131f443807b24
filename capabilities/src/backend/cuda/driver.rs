//! The few driver calls that discovery makes, behind a safe interface.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::path::Path;
use std::sync::OnceLock;

use crate::catalog::{Function, Lookup, text};
use crate::load::Symbols;
use crate::target::Address;
use crate::{Fault, Problem, Version};

const MAX_DEVICES: c_int = 4096;

const CUDA_ERROR_NOT_INITIALIZED: c_int = 3;
const CUDA_ERROR_STUB_LIBRARY: c_int = 34;
const CUDA_ERROR_NO_DEVICE: c_int = 100;
const CUDA_ERROR_NOT_FOUND: c_int = 500;
const CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: c_int = 803;
const CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE: c_int = 804;
const CU_GET_PROC_ADDRESS_LEGACY_STREAM: u64 = 1;
const CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM: u64 = 2;
const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: u32 = 75;
const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: u32 = 76;

type GetNumber = unsafe extern "system" fn(*mut c_int) -> c_int;
type GetProcAddress = unsafe extern "system" fn(
    *const c_char,
    *mut Option<Address>,
    c_int,
    u64,
    *mut c_uint,
) -> c_int;

/// CUDA writes 12.9 as 12090.
pub fn unpack_version(version: u32) -> Version {
    Version::new(version / 1000, version % 1000 / 10)
}

/// One signature of a function, in one stream mode.
#[derive(Clone, Copy)]
pub struct Request {
    pub export: &'static CStr,
    base: Option<&'static CStr>,
    version: u32,
    flags: u64,
}

impl Request {
    /// The version that brought it.
    pub fn since(self) -> Version {
        unpack_version(self.version)
    }
}

pub struct Driver {
    symbols: Symbols,
    get_proc_address: Option<GetProcAddress>,
    packed_version: u32,
    per_thread: bool,
    /// The process in which `cuInit` succeeded.
    initialised_by: OnceLock<u32>,
}

impl Driver {
    /// # Safety
    ///
    /// The symbols must be the CUDA driver's.
    pub unsafe fn new(symbols: Symbols, per_thread: bool) -> Result<Self, Problem> {
        let mut packed = 0;
        // SAFETY: these are the functions' signatures, and the call writes one integer.
        let (status, get_proc_address) = unsafe {
            let status = symbols.function::<GetNumber>(c"cuDriverGetVersion")?(&mut packed);
            (status, symbols.function(c"cuGetProcAddress_v2").ok())
        };
        let packed_version = match (status, u32::try_from(packed)) {
            (CUDA_ERROR_STUB_LIBRARY, _) => return Err(Problem::Stub),
            (0, Ok(packed @ 1..)) => packed,
            _ => {
                let why = format!("cuDriverGetVersion returned {status} and the version {packed}");
                return Err(Problem::Unusable(why));
            }
        };
        Ok(Self {
            symbols,
            get_proc_address,
            packed_version,
            per_thread,
            initialised_by: OnceLock::new(),
        })
    }

    pub fn version(&self) -> Version {
        unpack_version(self.packed_version)
    }

    /// Whether it was initialised by an ancestor of this process.
    pub fn is_forked(&self) -> bool {
        self.initialised_by.get().is_some_and(|&process| process != std::process::id())
    }

    #[inline]
    pub fn request(&self, function: &Function) -> Request {
        let (export, base, version, flags) = match function.lookup {
            Lookup::Streamed(base, _, export, version) if self.per_thread => {
                (export, Some(base), version, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
            }
            Lookup::Streamed(base, version, ..) | Lookup::Versioned(base, version) => {
                (function.symbol, Some(base), version, CU_GET_PROC_ADDRESS_LEGACY_STREAM)
            }
            _ => (function.symbol, None, 0, 0),
        };
        Request { export, base, version, flags }
    }

    #[inline(always)]
    pub fn address(&self, Request { export, base, version, flags }: Request) -> Option<Address> {
        // Asked for a version above their own, some drivers return an older signature.
        if version > self.packed_version {
            return None;
        }
        let Some((get, base)) = self.get_proc_address.zip(base) else {
            return self.symbols.address(export);
        };
        let (mut address, mut detail) = (None, 0);
        // SAFETY: the name is a C string, and the call writes a pointer and an integer.
        match unsafe { get(base.as_ptr(), &mut address, version as c_int, flags, &mut detail) } {
            0 => address,
            CUDA_ERROR_NOT_FOUND => None,
            _ => self.symbols.address(export),
        }
    }

    /// Calls one of the functions that discovery needs.
    ///
    /// # Safety
    ///
    /// `F` must be its pointer type.
    unsafe fn call<F: Copy>(
        &self,
        name: &'static CStr,
        call: impl FnOnce(F) -> c_int,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        let function =
            unsafe { self.symbols.function(name) }.map_err(|_| Fault::MissingSymbol(text(name)))?;
        self.check(name, call(function))
    }

    fn check(&self, function: &'static CStr, code: c_int) -> Result<(), Fault> {
        let name = match code {
            0 => return Ok(()),
            CUDA_ERROR_NO_DEVICE => return Err(Fault::NoDevice),
            // It is how the driver answers in the child of a process that has initialised it.
            CUDA_ERROR_NOT_INITIALIZED if function == c"cuInit" => return Err(Fault::Forked),
            CUDA_ERROR_SYSTEM_DRIVER_MISMATCH | CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => {
                return Err(Fault::Mismatch {
                    path: self.symbols.path().map(Path::to_owned),
                    code,
                });
            }
            1 => Some("CUDA_ERROR_INVALID_VALUE"),
            2 => Some("CUDA_ERROR_OUT_OF_MEMORY"),
            101 => Some("CUDA_ERROR_INVALID_DEVICE"),
            304 => Some("CUDA_ERROR_OPERATING_SYSTEM"),
            802 => Some("CUDA_ERROR_SYSTEM_NOT_READY"),
            999 => Some("CUDA_ERROR_UNKNOWN"),
            _ => None,
        };
        Err(Fault::Call { function: text(function), code, name })
    }

    pub fn devices(&self) -> Result<Vec<c_int>, Fault> {
        type Init = unsafe extern "system" fn(c_uint) -> c_int;
        type Get = unsafe extern "system" fn(*mut c_int, c_int) -> c_int;

        // SAFETY: it has this signature, and no flag is defined.
        unsafe { self.call(c"cuInit", |init: Init| init(0)) }?;
        self.initialised_by.get_or_init(std::process::id);
        let mut count = 0;
        // SAFETY: it has this signature, and writes one integer.
        unsafe { self.call(c"cuDeviceGetCount", |get: GetNumber| get(&mut count)) }?;
        if count == 0 {
            return Err(Fault::NoDevice);
        } else if !(0..=MAX_DEVICES).contains(&count) {
            let (reported, limit) = (count.cast_unsigned().into(), MAX_DEVICES as u64);
            return Err(Fault::Limit { function: "cuDeviceGetCount", reported, limit });
        }
        let mut devices = vec![0; count as usize];
        for (device, ordinal) in devices.iter_mut().zip(0..) {
            // SAFETY: it has this signature, and writes one integer.
            unsafe { self.call(c"cuDeviceGet", |get: Get| get(device, ordinal)) }?;
        }
        Ok(devices)
    }

    pub fn attribute(&self, device: c_int, id: u32) -> Result<u32, Fault> {
        type Get = unsafe extern "system" fn(*mut u32, u32, c_int) -> c_int;

        let mut value = 0;
        // SAFETY: it has this signature, and writes one integer.
        unsafe { self.call(c"cuDeviceGetAttribute", |get: Get| get(&mut value, id, device)) }?;
        Ok(value)
    }

    pub fn name(&self, device: c_int) -> String {
        type Get = unsafe extern "system" fn(*mut u8, c_int, c_int) -> c_int;

        let mut name = [0; 256];
        // SAFETY: it has this signature, and is told of less room than there is.
        let _ = unsafe {
            self.call(c"cuDeviceGetName", |get: Get| get(name.as_mut_ptr(), 255, device))
        };
        CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn compute_capability(&self, device: c_int) -> Result<Version, Fault> {
        let major = self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        Ok(Version::new(
            major,
            self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ))
    }
}
