//! Checking each described call against its declaration, and turning it into data that can be run.

mod arguments;
mod calls;
mod derived;
mod fields;
mod forms;
mod idle;
mod kinds;
mod layout;
mod members;
mod objects;
mod planner;
mod portable;
mod properties;
mod replies;
mod resolvers;
mod statuses;
mod targets;

pub use self::derived::add_conditions;
pub use self::fields::expand as expand_fields;
pub use self::members::add_members;
pub use self::planner::discover;
#[cfg(feature = "cli")]
pub use self::portable::{PORTABLE, Portable};
pub use self::properties::answer_of;
pub use self::resolvers::lookups;
