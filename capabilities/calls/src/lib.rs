#![doc = include_str!("../README.md")]

mod argument;
#[doc(hidden)]
mod call;
mod error;
mod info;
#[allow(missing_docs, reason = "all but `Owner` is for generated code")]
mod keeper;
#[doc(hidden)]
mod list;
#[doc(hidden)]
mod owned;

/// What the shaped calls of every API have in common. Each API's `calls` module gives these too.
pub mod calls {
    pub use bytemuck::Pod;

    pub use crate::argument::{Argument, Copied, Room, Untyped, argument};
    pub use crate::error::Error;
    pub use crate::info::{Answer, Bits, Key, Setting};
    pub use crate::keeper::Owner;
}

/// What generated code needs. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub mod calls {
        pub use capgen_core::__internals::text_in;

        pub use crate::call::{
            Api, Call, absence, or_null, or_null_mut, rarely, text_at, written, zeroed,
        };
        pub use crate::keeper::{Current, Keeper};
        pub use crate::list::List;
        pub use crate::owned::{Handle, Owned, Word};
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
