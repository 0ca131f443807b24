//! The basic types that every other layer uses.

mod address;
mod binding;
mod fault;
mod logic;
mod options;
mod parser;
mod pci;
#[cfg(feature = "replay")]
mod recording;
mod requirement;
mod scope;
mod spelling;
#[cfg(feature = "trace")]
mod trace;
mod unsupported;
mod value;
mod version;

pub use self::address::Address;
pub use self::binding::{Binding, Route};
pub use self::fault::Fault;
pub use self::logic::{Node, evaluate};
pub use self::options::Options;
pub use self::pci::PciAddress;
#[cfg(feature = "replay")]
pub use self::recording::Recording;
pub use self::requirement::{
    Comparison, Expression, Operator, ParseRequirementError, Requirement, Term, UNITS, Word,
};
pub use self::scope::Scope;
pub use self::spelling::{distance, nearest};
#[cfg(feature = "trace")]
pub(crate) use self::trace::TraceHook;
#[cfg(feature = "trace")]
pub use self::trace::TracedCall;
pub use self::unsupported::{Reason, Unsupported};
pub use self::value::{Constant, Constants, Value};
pub use self::version::{ParseVersionError, Version};
