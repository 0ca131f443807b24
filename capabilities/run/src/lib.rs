#![doc = include_str!("../README.md")]
#![allow(missing_docs, reason = "only capgen's own crates use this one")]

mod notes;
mod stand_in;
mod start;

/// What the libraries and the command need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub mod run {
        pub use crate::__exports as exports;
        pub use crate::notes::{Gap, NOTES, Notes, guard, note};
        pub use crate::stand_in::{Accept, Passed, StandIn, status_in, write_text};
        pub use crate::start::{MACHINE, MODE, Mode, start};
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
