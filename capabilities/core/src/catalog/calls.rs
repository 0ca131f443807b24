//! The calls that discovery makes, as data.
//!
//! A call has a frame: zeroed memory that holds everything its parameters point at. The function's
//! own result is written to [`RETURNED`] there, so one offset finds any part of a reply.

use std::ffi::CStr;

use super::forms::Form;
use super::layout::{Bytes, Span};
use super::manners::Manner;
use crate::vocabulary::{Address, Scope, Version};

/// Where in a frame the function's result is.
pub const RETURNED: Bytes = Bytes::fixed(0);
/// The frame starts with room for that result.
pub const RESULT_ROOM: Bytes = Bytes::fixed(8);
/// With more arguments, some ABIs would pack the rest on the stack by their types.
pub const MAX_ARGUMENTS: usize = 8;

/// A function that gives the address of a name.
#[derive(Debug)]
pub struct Resolver {
    pub name: &'static str,
    pub address: Read,
    /// The narrowest target whose handle it takes.
    pub scope: Scope,
    /// The kind of object that its functions belong to, if the program has to create one.
    pub object: Option<&'static str>,
    /// The version of that target from which it may be called. Masks do not affect this.
    pub since: Option<Version>,
    /// What is asked before that version, or where the library lacks this resolver.
    pub otherwise: Option<&'static Resolver>,
}

/// A function that discovery calls.
#[derive(Clone, Copy, Debug)]
pub struct EntryPoint {
    /// Its place in a library's cache of addresses.
    pub index: usize,
    pub symbol: &'static CStr,
    pub resolver: Option<&'static Resolver>,
}

/// Calls the function with these arguments, each as its parameter's type, and gives its result.
pub type Thunk = unsafe fn(&Call, function: Address, &[u64; MAX_ARGUMENTS]) -> u64;

/// A function's type, in the primitive types of Rust that are passed in the same way.
#[derive(Debug)]
pub struct Declaration {
    /// Whether it is `extern "system"` rather than `extern "C"`.
    pub is_system: bool,
    /// Each with whether it has 64 bits on every target.
    pub parameters: &'static [(&'static str, bool)],
    pub returns: Option<&'static str>,
}

#[derive(Debug)]
pub struct Call {
    pub function: EntryPoint,
    pub arguments: &'static [Argument],
    pub thunk: Thunk,
    /// Only the generator has it. It prints a typed thunk from it, and its own thunk reads it.
    pub declaration: Option<&'static Declaration>,
    pub frame: Bytes,
    /// What is written to the frame first.
    pub presets: &'static [(Span, Argument)],
    /// The size of the function's result, and whether that is a status.
    pub returns: (Bytes, bool),
    /// Set for a call that needs a count first, and then gets room for that many.
    pub counted: Option<Counted>,
    /// Whether the library has to be started first.
    pub after_init: bool,
    pub manner: Option<&'static Manner>,
}

#[derive(Clone, Copy, Debug)]
pub struct Counted {
    /// Where in the frame the call writes the count.
    pub count: Option<Span>,
    /// Another call that gives the count. Without one, this call is made twice.
    pub counted_by: Option<&'static Read>,
    /// The size of what is counted.
    pub stride: Bytes,
    /// What is written to each item first.
    pub presets: &'static [(Span, Argument)],
}

/// What is passed for a parameter, or written to a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    Number(i64),
    /// A number that differs from one target to the next.
    Size(Bytes),
    Text(&'static CStr),
    /// A pointer to this offset in the frame.
    Frame(Bytes),
    /// The handle of the target, or of the wider one that it belongs to.
    Handle(Scope),
    /// The handle of the object that the program has created.
    Object,
    /// What is asked about: a property's id, a child's index or a function's name.
    Subject,
    /// The room of a counted call, which is null the first time.
    Buffer,
    /// How many items that room holds.
    Room,
}

/// A call, and the value in its reply.
#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub call: &'static Call,
    pub id: i64,
    /// The size that a counted reply must have.
    pub whole: Option<Bytes>,
    /// Whether a counted reply may also have half of that, as some drivers give for 64 bits.
    pub may_be_narrow: bool,
    /// Where the value is in the frame or the counted reply, unless it is all of that.
    pub part: Option<Span>,
    /// Where it says how many items of a list are in use.
    pub length: Option<Span>,
    pub form: &'static Form,
}

impl Read {
    pub const fn new(call: &'static Call, form: &'static Form) -> Self {
        Self { call, id: 0, whole: None, may_be_narrow: false, part: None, length: None, form }
    }

    /// The value of one field of the reply.
    pub const fn field(call: &'static Call, form: &'static Form, at: [u16; 4], size: u16) -> Self {
        Self { part: Some(Span::new(at, size)), ..Self::new(call, form) }
    }
}

/// A status that discovery knows. Any other is a failure without a name.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub code: i32,
    pub name: Option<&'static str>,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Success,
    /// The list that was asked for is empty.
    Empty,
    /// There was no room for the list, and its count has been written.
    TooSmall,
    /// The target has no answer to this question.
    Absent,
    /// There is no device, for the cause that the status names.
    NoDevice,
    /// The library does not fit the kernel's driver.
    Mismatch,
    /// The library is a link stub.
    Stub,
    /// Something went wrong, and these are the likely causes.
    Failure(Option<&'static str>),
}

/// Symbol names are C identifiers, so they are always text.
pub fn text(symbol: &'static CStr) -> &'static str {
    symbol.to_str().unwrap_or_default()
}
