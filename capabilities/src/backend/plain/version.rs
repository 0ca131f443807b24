//! Reading a plain library's version through the function that its description names.

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong};

use crate::Version;
use crate::backend::VersionReading;
use crate::catalog::{VersionForm, VersionQuery, text};
use crate::target::Address;

pub(super) fn unreadable(text: String) -> VersionReading {
    VersionReading { number: None, text }
}

/// # Safety
///
/// `address` must be a function of the query's form.
pub(super) unsafe fn read(address: Address, query: VersionQuery) -> VersionReading {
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
