//! Why there is no PTX.

use std::fmt;

use capgen_core::__internals::{LoadError, Unsupported};

use super::architecture::Architecture;

/// Why there is no PTX.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompileError {
    /// libNVVM can't be loaded.
    NoCompiler(LoadError),
    /// libNVVM would abort on this libdevice, or can't be used, for the reason given.
    Unusable(String),
    /// This libNVVM does not compile for the architecture.
    Architecture(Architecture),
    /// The code does not compile. This is the compiler's message.
    Compile(String),
    /// The PTX would call these functions, which nothing defines.
    Unresolved(Vec<String>),
    /// The intrinsic is not in this libdevice.
    Unsupported(Unsupported),
    /// The PTX can't be linked, for the reason given.
    Link(String),
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCompiler(error) => error.fmt(f),
            Self::Unusable(message) | Self::Compile(message) | Self::Link(message) => {
                f.write_str(message)
            }
            Self::Architecture(arch) => {
                write!(f, "this libNVVM does not compile for {arch} (compute_{})", arch.code())
            }
            Self::Unresolved(names) => {
                write!(f, "the PTX has unresolved externals: {}", names.join(", "))
            }
            Self::Unsupported(why) => why.fmt(f),
        }
    }
}

impl fmt::Debug for CompileError {
    /// `main` and `unwrap` print errors this way, so it is the message too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CompileError {}
