//! The macros that generated code is written in, so that it reads as declarations.

mod fallbacks;
mod tables;
mod targets;
mod types;

pub use self::targets::Wrapper;
pub use self::types::{fmt_enum, fmt_flags};

/// Keeps the items if this crate has its `serde` feature. A generated module can't use `cfg`, which
/// would ask about the features of the crate that includes it.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($($item:tt)*) => {};
}
