#![doc = include_str!("../README.md")]
#![allow(missing_docs, reason = "only capgen's own crates use this one")]

#[cfg(feature = "replay")]
mod clinfo;
mod dispatch;
#[cfg(feature = "isolate")]
mod icd;
#[cfg(feature = "replay")]
mod imitation;
mod load;
#[cfg(feature = "isolate")]
mod own_loader;
#[cfg(feature = "isolate")]
mod rescue;
#[cfg(feature = "replay")]
mod samples;
mod slots;
mod system_loader;
#[cfg(feature = "isolate")]
mod triage;

/// What generated code and the generator need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub mod opencl {
        use capgen_core::__private::Support;

        pub use crate::dispatch::function_of;
        #[cfg(feature = "isolate")]
        pub use crate::{
            icd::Icd,
            rescue::RESCUE,
            triage::{Drivers, NO_CULPRIT, Triage},
        };

        pub const SUPPORT: Support = Support {
            load: Some(crate::load::load),
            #[cfg(feature = "replay")]
            replayed_handles: Some(crate::imitation::replayed_handles),
            #[cfg(feature = "replay")]
            guard: Some(crate::imitation::guarded),
            ..Support::NONE
        };

        #[cfg(feature = "replay")]
        pub mod imitation {
            pub use crate::imitation::*;
        }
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
