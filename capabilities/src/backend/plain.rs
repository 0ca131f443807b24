//! The back end for an ordinary library, which supports what it exports.

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong};
use std::sync::OnceLock;

use super::{Attach, Attached, Backend, VersionReading, Witness};
use crate::catalog::{Api, Function, VersionForm, VersionQuery, text};
use crate::load::Symbols;
use crate::target::Address;
use crate::{Options, Reason, Scope, Version};

pub const BACKEND: Backend = Backend(Attach::Library(attach));

fn attach(symbols: Symbols, api: &'static Api, _: &Options) -> Attached {
    Ok(Box::new(Exports { symbols, query: api.version_query, version: OnceLock::new() }))
}

struct Exports {
    symbols: Symbols,
    query: Option<VersionQuery>,
    version: OnceLock<VersionReading>,
}

impl Witness for Exports {
    fn scope(&self) -> Scope {
        Scope::Library
    }

    fn version(&self) -> &VersionReading {
        self.version.get_or_init(|| {
            let Some(query) = self.query else { return VersionReading::default() };
            match self.symbols.address(query.symbol) {
                // SAFETY: the generator chose the form from the function's declaration.
                Some(address) => unsafe { read_version(address, query) },
                None => unreadable(format!("{} is not exported", text(query.symbol))),
            }
        })
    }

    fn resolve(
        &self,
        function: &Function,
        _: Option<Version>,
    ) -> Result<(&'static CStr, Address), Reason> {
        function.found(self.symbols.address(function.symbol))
    }
}

fn unreadable(text: String) -> VersionReading {
    VersionReading { number: None, text }
}

/// # Safety
///
/// `address` must be a function of the query's form.
unsafe fn read_version(address: Address, query: VersionQuery) -> VersionReading {
    macro_rules! call {
        (($($argument:expr => $type:ty),*) -> $output:ty) => {
            // SAFETY: each use below spells out the signature of the form that it handles.
            unsafe {
                if query.system_abi {
                    std::mem::transmute::<Address, unsafe extern "system" fn($($type),*) -> $output>(address)($($argument),*)
                } else {
                    std::mem::transmute::<Address, unsafe extern "C" fn($($type),*) -> $output>(address)($($argument),*)
                }
            }
        };
    }
    macro_rules! fill {
        ($status:expr, $($number:ident),*) => {
            if $status {
                call!(($(&raw mut $number => *mut c_uint),*) -> c_int)
            } else {
                call!(($(&raw mut $number => *mut c_uint),*) -> ());
                0
            }
        };
    }

    let number = match query.form {
        VersionForm::Text => {
            let pointer = call!(() -> *const c_char);
            if pointer.is_null() {
                return VersionReading::default();
            }
            // SAFETY: the function returns a C string.
            let text = unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned();
            return VersionReading { number: find_version(&text), text };
        }
        VersionForm::Int => unpack(call!(() -> c_uint), query.scale),
        VersionForm::Long => unpack(call!(() -> c_ulong) as u32, query.scale),
        VersionForm::Out { pointers, status } => {
            let (mut major, mut minor, mut patch) = (0, 0, 0);
            let (code, number) = match pointers {
                1 => (fill!(status, major), unpack(major, query.scale)),
                2 => (fill!(status, major, minor), Version::new(major, minor)),
                _ => (fill!(status, major, minor, patch), Version::of([major, minor, patch])),
            };
            if code != 0 {
                return unreadable(format!("{} returned {code}", text(query.symbol)));
            }
            number
        }
    };
    VersionReading { number: Some(number), text: String::new() }
}

fn unpack(packed: u32, scale: [u32; 2]) -> Version {
    let [major, minor] = scale.map(|factor| factor.max(1));
    Version::of([packed / major, packed % major / minor, packed % minor])
}

/// The first dotted number, as in `libfoo2 v1.4.2-rc1`, or else a text that is only a number.
fn find_version(text: &str) -> Option<Version> {
    let mut rest = text;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let version;
        (version, rest) = Version::split_leading(&rest[start..])?;
        if version.numbers().len() > 1 {
            return Some(version);
        }
    }
    text.trim().parse().ok()
}
