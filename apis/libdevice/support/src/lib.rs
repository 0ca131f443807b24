#![doc = include_str!("../README.md")]

// Generated code names the facade, which depends on this crate. So this crate takes its name.
#[cfg(feature = "compiler")]
extern crate self as capgen_capabilities;

#[cfg(feature = "compiler")]
#[doc(hidden)]
pub use capgen_core::*;

#[doc(hidden)]
mod bitcode;
#[cfg(feature = "compiler")]
mod generated;
#[cfg(feature = "compiler")]
mod installation;
#[cfg(feature = "compiler")]
pub mod nvvm;

/// What generated code and the generator need. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use capgen_core::__private::*;
    pub use capgen_cuda_support::__private::*;

    #[cfg(feature = "compiler")]
    pub use crate::__intrinsics as intrinsics;
    #[cfg(feature = "compiler")]
    #[allow(hidden_glob_reexports)]
    pub(crate) use crate::generated::{without as with_isolate, without as with_replay};

    pub mod bitcode {
        pub use crate::bitcode::*;
    }

    pub mod libdevice {
        use capgen_core::__private::Support;

        pub const SUPPORT: Support = Support {
            read: Some(|path| Ok(Box::new(crate::bitcode::Bitcode::read(path)?))),
            ..Support::NONE
        };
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
