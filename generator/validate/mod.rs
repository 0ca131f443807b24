//! Joining a description with its facts, and refusing what is wrong in it.

mod calls;
mod conditions;
mod context;
mod cycles;
mod discovery;
mod extensions;
mod fallbacks;
mod foreign;
mod functions;
mod members;
mod names;
mod operations;
mod owners;
mod patterns;
mod search;
mod steps;
mod type_string;
mod types;

pub use self::calls::forget_absent;
pub use self::conditions::span_within;
pub use self::discovery::expand_fields;
#[cfg(feature = "cli")]
pub use self::discovery::{PORTABLE, Portable};
pub use self::foreign::share_types;
pub use self::operations::fill as fill_operations;
pub use self::steps::validate;
