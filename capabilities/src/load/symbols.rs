//! The exports of an open library. Nothing here ever closes one: drivers leave threads and
//! destructors behind that would then run unmapped code.

use std::error::Error;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use super::Problem;
use crate::catalog::text;
use crate::target::Address;

type Resolver = Box<dyn Fn(&CStr) -> *const c_void + Send + Sync>;

pub(crate) struct Symbols {
    resolve: Resolver,
    path: Option<PathBuf>,
}

impl Symbols {
    pub fn from_resolver(resolve: Resolver) -> Self {
        Self { resolve, path: None }
    }

    /// # Safety
    ///
    /// `handle` must be an open library that is never closed.
    pub unsafe fn from_handle(handle: NonNull<c_void>) -> Self {
        // SAFETY: the caller's promise, for both calls.
        let (library, path) = unsafe { (system::adopt(handle), system::path_of(handle)) };
        let library = ManuallyDrop::new(library);
        let resolve = Box::new(move |name: &CStr| {
            // SAFETY: the symbol is read as an address, which any symbol is.
            let symbol = unsafe { library.get::<*const c_void>(name) };
            symbol.map_or(std::ptr::null(), |address| *address)
        });
        Self { resolve, path }
    }

    /// # Safety
    ///
    /// The library's initialisers must be sound to run.
    pub unsafe fn open(path: &Path, is_driver: bool) -> Result<Self, Problem> {
        // SAFETY: the caller's promise.
        let handle =
            unsafe { system::open(path, is_driver) }.map_err(|error| problem(path, &error))?;
        // SAFETY: it has just been opened, and nothing closes it.
        let mut symbols =
            unsafe { Self::from_handle(NonNull::new(handle).ok_or(Problem::NotFound)?) };
        symbols.path.get_or_insert_with(|| path.to_owned());
        Ok(symbols)
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    #[inline]
    pub fn address(&self, name: &CStr) -> Option<Address> {
        NonNull::new((self.resolve)(name).cast_mut()).map(Address)
    }

    /// # Safety
    ///
    /// `F` must be the function's pointer type.
    #[allow(dead_code, reason = "not every back end calls functions of its own")]
    pub unsafe fn function<F: Copy>(&self, name: &'static CStr) -> Result<F, Problem> {
        const { assert!(size_of::<F>() == size_of::<Address>()) };
        let address = self.address(name).ok_or_else(|| Problem::MissingSymbol(text(name)))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

/// Tells "no such library" from a library that is there and fails, say for want of a dependency.
fn problem(path: &Path, error: &libloading::Error) -> Problem {
    let message = error.source().unwrap_or(error).to_string();
    let name = path.to_string_lossy();
    // glibc starts with the file that it is talking about.
    let about_itself = message.strip_prefix(&*name).and_then(|rest| rest.strip_prefix(": "));
    let absent = match about_itself {
        Some(rest) => rest.starts_with("cannot open shared") && !rest.ends_with("denied"),
        None if cfg!(target_env = "gnu") && cfg!(unix) => false,
        // Other loaders don't say which file they miss.
        None => !path.exists(),
    };
    if absent {
        Problem::NotFound
    } else {
        Problem::Unusable(about_itself.unwrap_or(&message).to_owned())
    }
}

#[cfg(unix)]
mod system {
    use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

    use super::{NonNull, Path, PathBuf, c_void};

    /// With `RTLD_GLOBAL`, a driver's calls to its own functions would land in the loader.
    pub unsafe fn open(path: &Path, _is_driver: bool) -> Result<*mut c_void, libloading::Error> {
        // SAFETY: the caller vouches for the initialisers.
        unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL) }.map(Library::into_raw)
    }

    pub unsafe fn adopt(handle: NonNull<c_void>) -> Library {
        // SAFETY: the caller vouches for the handle.
        unsafe { Library::from_raw(handle.as_ptr()) }
    }

    #[cfg(target_os = "linux")]
    pub unsafe fn path_of(handle: NonNull<c_void>) -> Option<PathBuf> {
        use std::ffi::{CStr, OsStr, c_char, c_int};
        use std::os::unix::ffi::OsStrExt;

        /// The start of `struct link_map`.
        #[repr(C)]
        struct LinkMap {
            base: usize,
            name: *const c_char,
        }
        const RTLD_DI_LINKMAP: c_int = 2;
        unsafe extern "C" {
            fn dlinfo(handle: *mut c_void, request: c_int, info: *mut c_void) -> c_int;
        }

        let mut map: *const LinkMap = std::ptr::null();
        // SAFETY: the handle is open, this request writes one pointer, and the map lives as long
        // as the library.
        let name = unsafe {
            dlinfo(handle.as_ptr(), RTLD_DI_LINKMAP, (&raw mut map).cast());
            CStr::from_ptr(map.as_ref().filter(|map| !map.name.is_null())?.name)
        };
        (!name.is_empty()).then(|| OsStr::from_bytes(name.to_bytes()).into())
    }

    #[cfg(not(target_os = "linux"))]
    pub unsafe fn path_of(_handle: NonNull<c_void>) -> Option<PathBuf> {
        None
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::OsString;
    use std::os::windows::ffi::OsStringExt;

    use libloading::os::windows::{
        LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR,
        LOAD_LIBRARY_SEARCH_SYSTEM32, Library,
    };

    use super::{NonNull, Path, PathBuf, c_void};

    /// None of these flags looks in the current folder.
    pub unsafe fn open(path: &Path, is_driver: bool) -> Result<*mut c_void, libloading::Error> {
        let flags = match (path.is_absolute(), is_driver) {
            (true, _) => LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS,
            (false, true) => LOAD_LIBRARY_SEARCH_SYSTEM32,
            (false, false) => LOAD_LIBRARY_SEARCH_DEFAULT_DIRS,
        };
        // These flags need backslashes, which collecting the components gives.
        let path: PathBuf = path.components().collect();
        // SAFETY: the caller vouches for the initialisers.
        unsafe { Library::load_with_flags(&path, flags) }.map(|it| it.into_raw() as *mut c_void)
    }

    pub unsafe fn adopt(handle: NonNull<c_void>) -> Library {
        // SAFETY: the caller vouches for the handle.
        unsafe { Library::from_raw(handle.as_ptr() as _) }
    }

    pub unsafe fn path_of(handle: NonNull<c_void>) -> Option<PathBuf> {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GetModuleFileNameW(module: *mut c_void, name: *mut u16, room: u32) -> u32;
        }
        const ROOM: u32 = 32_768;

        let mut name = vec![0; ROOM as usize];
        // SAFETY: the handle is open, and the buffer has that much room.
        let len = unsafe { GetModuleFileNameW(handle.as_ptr(), name.as_mut_ptr(), ROOM) };
        name.truncate(len as usize);
        (len > 0).then(|| OsString::from_wide(&name).into())
    }
}
