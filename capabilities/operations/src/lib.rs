#![doc = include_str!("../README.md")]

mod builders;
mod error;
mod family;

pub use self::error::OperationError;

/// What generated code and the generator need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use self::operations::{Arguments, Family};
    pub use crate::__operation as operation;
    pub use crate::builders::check_operation;

    pub mod operations {
        pub use crate::builders::{Argument, Arguments};
        pub use crate::family::Family;
    }
}

/// This crate's manifest, README and source text, which the generator copies into generated crates.
#[cfg(feature = "__sources")]
#[doc(hidden)]
pub static __SOURCES: (&str, &str, include_dir::Dir) = (
    include_str!("../Cargo.toml"),
    include_str!("../README.md"),
    include_dir::include_dir!("$CARGO_MANIFEST_DIR/src"),
);
