#![doc = include_str!("../README.md")]

mod by_version;
#[cfg(feature = "replay")]
mod pastes;
#[cfg(feature = "ptx")]
pub mod ptx;
#[cfg(feature = "replay")]
mod samples;
#[cfg(feature = "toolkits")]
mod toolkit;

/// What generated code and the generator need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub mod cuda {
        use capgen_core::__private::Support;
        #[cfg(feature = "interpreter")]
        pub use capgen_ptx::emulator;

        pub const SUPPORT: Support =
            Support { resolve: Some(crate::by_version::resolve), ..Support::NONE };
    }

    /// NVML needs only the readers of `nvidia-smi`, which register themselves.
    pub mod nvml {
        use capgen_core::__private::Support;

        pub const SUPPORT: Support = Support::NONE;
    }

    #[cfg(feature = "toolkits")]
    pub mod toolkits {
        use capgen_core::__private::Support;

        pub use crate::toolkit::PACKAGED;

        pub const SUPPORT: Support =
            Support { search: Some(crate::toolkit::search), ..Support::NONE };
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
