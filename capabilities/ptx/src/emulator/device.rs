//! What a driver gives the interpreter.

use std::ffi::{CStr, CString};

/// Global memory that outlasts a launch, and in which pointers may be kept. Its addresses are below 2⁵⁶.
pub trait Device {
    /// Makes room for a module's `.global` or `.const` variable, and gives its address.
    fn place(&mut self, name: &str, length: usize) -> Option<u64>;

    /// The start and the bytes of the last allocation that starts at or before this address.
    fn allocation(&mut self, address: u64) -> Option<(u64, &mut [u8])>;

    /// Prints a piece of a kernel's `printf`. The pattern is one conversion of C's, which takes the value.
    fn print(&mut self, pattern: &CStr, value: Printed);
}

/// A value that a kernel prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Printed {
    /// A `long long`.
    Integer(i64),
    /// A `double`.
    Float(f64),
    /// A string.
    Text(CString),
}
