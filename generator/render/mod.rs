//! Turning a model into files. Each template gets `api`, and `it`, which is its own part.

mod calls;
mod catalog;
mod docs;
mod exports;
mod fallbacks;
mod files;
mod intrinsics;
mod methods;
mod operations;
mod package;
mod properties;
mod routes;
mod runtime;
mod stubs;
mod tables;
mod targets;
mod templates;
mod types;

pub use self::exports::exports;
pub use self::files::{Layout, render};
#[cfg(feature = "cli")]
pub use self::intrinsics::declaration;
pub use self::runtime::copy as runtime_copy;
pub use self::templates::{Files, Templates};
