//! Reading a description.

pub mod annotations;
pub mod backend;
pub mod builtin;
pub mod calls;
mod comments;
mod description;
pub mod discovery;
mod layers;
mod others;
mod overlay;
pub mod schema;
mod sources;
pub mod values;

pub use self::description::Description;
#[cfg(feature = "cli")]
pub use self::sources::Sources;
pub use self::sources::{FileLocation, NOWHERE};
