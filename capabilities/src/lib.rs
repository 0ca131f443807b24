#![doc = include_str!("../README.md")]
//!
#![doc = include_str!("../examples.md")]

#[cfg(feature = "__sources")]
#[doc(hidden)]
pub mod __backends;

/// Re-exports the core, and each other crate that a feature has turned on.
macro_rules! members {
    ($($package:literal => $member:ident,)*) => {
        pub use capgen_core::*;
        // Some have nothing for programs.
        $(#[cfg(feature = $package)] #[allow(unused_imports)] pub use $member::*;)*

        /// What generated code and the generator need. It changes without notice, so they pin this
        /// crate's exact version.
        #[doc(hidden)]
        pub mod __private {
            pub use capgen_core::__private::*;
            $(#[cfg(feature = $package)] pub use $member::__private::*;)*
        }

        /// This crate's manifest, and the manifest, README and source text of each crate behind it.
        /// A packaged `capgen` can't reach them by path.
        #[cfg(feature = "__sources")]
        #[doc(hidden)]
        pub static __SOURCES: (&str, &[&(&str, &str, include_dir::Dir)]) = (
            include_str!("../Cargo.toml"),
            &[&capgen_core::__SOURCES, &capgen_ptx::__SOURCES, $(&$member::__SOURCES),*],
        );
    };
}

members! {
    "capgen-calls" => capgen_calls,
    "capgen-cuda-support" => capgen_cuda_support,
    "capgen-isolate" => capgen_isolate,
    "capgen-libdevice-support" => capgen_libdevice_support,
    "capgen-opencl-support" => capgen_opencl_support,
    "capgen-operations" => capgen_operations,
    "capgen-replay" => capgen_replay,
    "capgen-run" => capgen_run,
}
