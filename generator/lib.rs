#![doc = include_str!("README.md")]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod describe;
mod embedded;
mod error;
mod facts;
mod generate;
mod import;
mod leak;
mod lower;
mod model;
mod needs;
mod output;
mod printable;
mod render;
mod runtime;
mod rust;
mod select;
mod text;
mod untyped;
mod validate;
mod validated;

pub use describe::Description;
pub use error::Error;
pub use generate::Generator;
pub use output::Output;
pub use runtime::Runtime;
