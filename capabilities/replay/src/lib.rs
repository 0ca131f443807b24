#![doc = include_str!("../README.md")]
#![allow(missing_docs, reason = "only capgen's own crates use this one")]

mod answer;
mod examined;
mod gaps;
#[cfg(feature = "pose")]
mod lost;
mod open;
mod other_tools;
#[cfg(feature = "pose")]
mod pose;
mod record;
mod verdicts;

/// What generated code and the generator need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub mod replay {
        pub use capgen_core::__internals::extension_report;

        pub use crate::answer::{NoAnswer, answer, encode, kept_for_good, recorded};
        pub use crate::examined::{Examined, examine, recreate};
        pub use crate::open::{of_report, open};
        #[cfg(feature = "pose")]
        pub use crate::pose::posed;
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
