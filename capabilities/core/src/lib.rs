#![doc = include_str!("../README.md")]

// The layers, in order. Each imports only from those above it.
mod vocabulary;

#[doc(hidden)]
mod catalog;

mod load;

#[cfg(feature = "serde")]
mod saved;

#[doc(hidden)]
mod facts;

#[doc(hidden)]
mod judge;

mod targets;

#[cfg(feature = "serde")]
pub mod report;

#[doc(hidden)]
mod macros;

// Where other crates plug in. The catalog and the facts hold these, and they name later layers.
#[doc(hidden)]
mod hook;
#[doc(hidden)]
mod support;

pub use load::{Attempt, LoadError, Problem, Source};
pub use targets::{Selection, Target, choose};
#[cfg(feature = "trace")]
pub use vocabulary::TracedCall;
pub use vocabulary::{
    Binding, Fault, Options, ParseRequirementError, ParseVersionError, Reason, Requirement, Route,
    Scope, Unsupported, Version,
};

/// The types of properties and their keys. The keys themselves are in each API's bindings.
pub mod property {
    pub use crate::targets::{Key, Kind, NamedVersion, Type};
    pub use crate::vocabulary::{Constant, Value};
}

/// What [`Selection::among`] takes, and what [`Selection::best`] gives.
pub mod selection {
    pub use crate::targets::{Choice, Devices, NoChoice};
}

/// What generated code and the generator need. It changes without notice, so they pin this crate's
/// exact version.
#[doc(hidden)]
pub mod __private {
    pub use crate::catalog::*;
    pub use crate::facts::{Driver, Given};
    #[cfg(feature = "trace")]
    pub use crate::judge::Detours;
    pub use crate::judge::{Dispatch, Judge, Named, Operand, Reading, Tracer};
    pub use crate::load::{Environment, Os, matching, native_path, override_variable, places};
    #[cfg(feature = "replay")]
    pub use crate::macros::write_status;
    pub use crate::macros::{fmt_enum, fmt_flags, read_bits, write_bits};
    pub use crate::support::Support;
    pub use crate::targets::{
        CreatedOn, Home, Internals, IsTarget, Item, Library, Lists, Offer, OtherApi, Routing,
        Wrapper,
    };
    pub use crate::vocabulary::{
        Address, Comparison, Constants, Expression, Operator, PciAddress, Scope, Term, Value,
        Version, Word, nearest,
    };
    pub use crate::{
        __detoured as detoured, __impl_bit_operators as impl_bit_operators,
        __impl_copy_and_default as impl_copy_and_default, __impl_fmt as impl_fmt,
        __property_types as property_types, __traced as traced,
        __traced_fallback as traced_fallback, __with_calls as with_calls,
        __with_isolate as with_isolate, __with_replay as with_replay, __with_serde as with_serde,
        __with_trace as with_trace,
    };
}

/// What capgen's other run-time crates are built on. It changes without notice.
#[doc(hidden)]
pub mod __internals {
    pub use crate::{
        catalog::*, facts::*, hook::*, judge::*, load::*, support::*, targets::*, vocabulary::*,
    };
    #[cfg(feature = "serde")]
    pub use crate::{report::collect::*, saved::*};
}

/// This crate's manifest, README and source text, which the generator copies into generated crates.
#[cfg(feature = "__sources")]
#[doc(hidden)]
pub static __SOURCES: (&str, &str, include_dir::Dir) = (
    include_str!("../Cargo.toml"),
    include_str!("../README.md"),
    include_dir::include_dir!("$CARGO_MANIFEST_DIR/src"),
);
