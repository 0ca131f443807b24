//! What a program holds: a library, its platforms and devices, and its choice among them.

mod choosing;
mod internals;
mod keys;
mod library;
mod other_api;
mod portable;
mod routing;
mod view;

pub use self::choosing::{Choice, Devices, NoChoice, Offer, Selection, choose};
pub use self::internals::{CreatedOn, Internals, IsTarget, Lists, Wrapper};
pub use self::keys::{Home, Item, Key, NamedVersion, Type};
pub use self::library::Library;
pub use self::other_api::OtherApi;
pub use self::portable::Kind;
pub use self::routing::Routing;
pub use self::view::Target;
