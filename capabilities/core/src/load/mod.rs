//! From a search to a library's symbols, or to a file.

mod companions;
mod environment;
mod error;
mod inspect;
mod loader;
mod open;
mod order;
#[cfg(feature = "replay")]
mod other_machine;
mod search;
mod source;
mod symbols;
mod system;
mod versioned;
#[doc(hidden)]
pub mod wheels;

pub use self::environment::{Environment, Os, is_privileged, native_path, override_variable};
pub(crate) use self::environment::{POSE, REPLAY};
#[cfg(feature = "replay")]
pub use self::error::Recorded;
pub use self::error::{Attempt, LoadError, Problem};
pub use self::open::Loaded;
pub(crate) use self::open::{Candidate, load};
pub use self::order::{named_by_user, places};
#[cfg(feature = "replay")]
pub use self::other_machine::OtherMachine;
pub use self::search::{
    PROCESSOR_FOLDERS, Place, Visit, loader_path, search_folder, search_named, search_system,
};
pub use self::source::Source;
pub use self::symbols::Symbols;
pub use self::versioned::{matching, newest_first};
