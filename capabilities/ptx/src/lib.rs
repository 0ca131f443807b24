#![doc = include_str!("../README.md")]

mod declarations;
#[cfg(feature = "emulate")]
pub mod emulator;
#[doc(hidden)]
pub mod items;
mod lexer;
mod scan;
#[cfg(test)]
mod tests;
mod token;
mod words;

pub use declarations::{externals, version};
pub use lexer::{Tokens, tokens};
pub use token::{Kind, Token};

/// This crate's manifest, README and source text, which the generator copies into generated crates.
#[cfg(feature = "__sources")]
#[doc(hidden)]
pub static __SOURCES: (&str, &str, include_dir::Dir) = (
    include_str!("../Cargo.toml"),
    include_str!("../README.md"),
    include_dir::include_dir!("$CARGO_MANIFEST_DIR/src"),
);
