#![doc = include_str!("../README.md")]
#![allow(missing_docs, reason = "only capgen's own crates use this one")]

mod child;
mod failure;
mod macros;
mod parent;
mod system;
mod trial;

/// What generated code and the generator need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::__trial as trial;

    pub mod isolate {
        pub use crate::child::Child;
        pub use crate::failure::Failure;
        pub use crate::parent::{Request, in_parallel};
        pub use crate::trial::{Rescue, Trial};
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
