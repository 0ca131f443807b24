//! What a library needs that takes a driver's place, and so has all of its exports.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use capgen_core::Fault;

/// One call of the program. The methods that are named after the driver's functions serve them.
pub trait StandIn: Sized {
    type Status;
    const NULL_ARGUMENT: Self::Status;

    /// Makes the call, runs `body` on it, and gives the status for the program.
    fn serve(
        name: &'static str,
        is_per_thread: bool,
        body: &dyn Fn(&Self) -> Result<(), Self::Status>,
    ) -> Self::Status;

    /// Serves a function that has no method.
    ///
    /// # Safety
    ///
    /// The arguments must be as that function takes them.
    unsafe fn serve_any_other(&self, arguments: &[Passed]) -> Result<(), Self::Status>;
}

/// Exports each function, and passes it to the method of the same name of `$call`.
///
/// A trait has a default for each, which an inherent method hides. So the methods can be spread over
/// many files, and the compiler still holds each against the description's signature.
#[doc(hidden)]
#[macro_export]
macro_rules! __exports {
    (
        $call:ident -> $status:ty;
        functions { $($name:ident($($parameter:ident: $type:ty),*);)* }
        per_thread { $($form:ident = $plain:ident($($own:ident: $own_type:ty),*);)* }
    ) => {
        #[allow(dead_code)]
        trait Defaults: $crate::__private::run::StandIn {$(
            unsafe fn $name(&self, $($parameter: $type),*) -> Result<(), Self::Status> {
                // SAFETY: the program's promise.
                unsafe { self.serve_any_other(&[$($crate::__private::run::Passed::new(&$parameter)),*]) }
            }
        )*}

        impl Defaults for $call {}

        $($crate::__exports!($call, $status, $name, $name, false, $($parameter: $type),*);)*
        $($crate::__exports!($call, $status, $form, $plain, true, $($own: $own_type),*);)*
    };
    ($call:ident, $status:ty, $export:ident, $name:ident, $is_per_thread:literal, $($parameter:ident: $type:ty),*) => {
        #[allow(unused_unsafe)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $export($($parameter: $type),*) -> $status {
            use $crate::__private::run::StandIn;
            // SAFETY: the program's promise.
            $call::serve(stringify!($name), $is_per_thread, &|call| unsafe {
                call.$name($($crate::__private::run::Accept::accept($parameter).ok_or($call::NULL_ARGUMENT)?),*)
            })
        }
    };
}

/// What a method may take for a parameter of the type `C`.
pub trait Accept<C>: Sized {
    /// It is `None` for a null pointer that must not be one.
    ///
    /// # Safety
    ///
    /// A pointer must be null, or valid for as long as the result is used.
    unsafe fn accept(argument: C) -> Option<Self>;
}

impl<T> Accept<T> for T {
    unsafe fn accept(argument: T) -> Option<Self> {
        Some(argument)
    }
}

impl<T> Accept<*const T> for &T {
    unsafe fn accept(pointer: *const T) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { pointer.as_ref() }
    }
}

impl<T> Accept<*mut T> for &mut T {
    unsafe fn accept(pointer: *mut T) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { pointer.as_mut() }
    }
}

impl<T> Accept<*mut T> for Option<&mut T> {
    unsafe fn accept(pointer: *mut T) -> Option<Self> {
        // SAFETY: the caller's promise.
        Some(unsafe { pointer.as_mut() })
    }
}

impl Accept<*const c_char> for &CStr {
    unsafe fn accept(text: *const c_char) -> Option<Self> {
        // SAFETY: the caller's promise.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
    }
}

impl<T> Accept<*const T> for usize {
    unsafe fn accept(pointer: *const T) -> Option<Self> {
        Some(pointer.expose_provenance())
    }
}

impl<T> Accept<*mut T> for usize {
    unsafe fn accept(pointer: *mut T) -> Option<Self> {
        Some(pointer.expose_provenance())
    }
}

/// An argument of any type.
pub struct Passed<'a>(*const [u8], PhantomData<&'a ()>);

impl<'a> Passed<'a> {
    pub fn new<T>(argument: &'a T) -> Self {
        let first = std::ptr::from_ref(argument).cast();
        Self(std::ptr::slice_from_raw_parts(first, size_of::<T>()), PhantomData)
    }

    /// # Safety
    ///
    /// It must be a number or a pointer.
    pub unsafe fn word(&self) -> u64 {
        // SAFETY: such a type has no padding.
        let bytes = unsafe { &*self.0 };
        bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
    }
}

/// What the recorded driver returned, where that is why it has no device.
pub fn status_in(fault: &Fault) -> Option<u32> {
    match *fault {
        Fault::Call { code, .. }
        | Fault::Unavailable { code, .. }
        | Fault::Mismatch { code, .. } => Some(code.cast_unsigned()),
        _ => None,
    }
}

/// Writes as much of a text as fits before its NUL.
///
/// # Safety
///
/// `place` must have `room` bytes.
pub unsafe fn write_text(text: &[u8], place: *mut c_char, room: usize) {
    let Some(length) = room.checked_sub(1).map(|most| most.min(text.len())) else { return };
    // SAFETY: the caller's promise.
    unsafe {
        place.copy_from(text.as_ptr().cast(), length);
        place.add(length).write(0);
    }
}
