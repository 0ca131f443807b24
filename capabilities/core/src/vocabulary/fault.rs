//! Failures of a driver's own discovery calls.

use std::fmt;
use std::path::PathBuf;

/// Why a driver could not list or describe its platforms or devices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A call returned an error.
    #[non_exhaustive]
    Call {
        /// The function that was called.
        function: &'static str,
        /// The status that it returned.
        code: i32,
        /// The status's name, if it is one of the usual ones.
        name: Option<&'static str>,
        /// What may have led to it, if the status alone would mislead.
        causes: Option<&'static str>,
    },
    /// A call returned a status that says why there is no device.
    #[non_exhaustive]
    Unavailable {
        /// The function that was called.
        function: &'static str,
        /// The status that it returned.
        code: i32,
        /// The status's name.
        name: Option<&'static str>,
    },
    /// A reply does not have the size of its type.
    #[non_exhaustive]
    Size {
        /// The function that was called.
        function: &'static str,
        /// The bytes that it reported.
        reported: u64,
        /// The bytes that would fit the type.
        expected: u64,
    },
    /// A call reported a size or count that no working driver would.
    #[non_exhaustive]
    Limit {
        /// The function that was called.
        function: &'static str,
        /// What it reported.
        reported: u64,
        /// The most that is accepted.
        limit: u64,
    },
    /// The driver lacks this function, which discovery needs.
    MissingSymbol(&'static str),
    /// This function gave a null pointer, or wrote nothing.
    NoAnswer(&'static str),
    /// No object of this kind is current on the thread.
    NotCurrent(&'static str),
    /// The driver works and has no device.
    NoDevice,
    /// The driver lists no device, and a variable is set that can hide them. A library's `error()`
    /// gives this where its `devices()` gives [`NoDevice`](Self::NoDevice).
    #[non_exhaustive]
    Hidden {
        /// The variable's name.
        variable: &'static str,
        /// What it was set to.
        value: String,
    },
    /// The library does not fit the kernel's driver or the hardware.
    #[non_exhaustive]
    Mismatch {
        /// The file that was loaded.
        path: Option<PathBuf>,
        /// The status that the driver returned.
        code: i32,
    },
    /// The driver was initialised before a `fork`, and can't be used in the child.
    Forked,
    /// The handle is not one of this library's.
    UnknownHandle,
    /// Another API that the description needs is missing, or has no suitable device.
    #[non_exhaustive]
    OtherApi {
        /// What that API is called.
        api: &'static str,
        /// Why it can't be loaded, or why each of its devices was refused.
        cause: String,
    },
    /// A replayed report has only these words for it, as for a crash, or lacks the answer.
    #[cfg(feature = "replay")]
    #[non_exhaustive]
    Recorded {
        /// The word that the report has for its kind.
        kind: &'static str,
        /// What the report says.
        message: String,
    },
}

impl Fault {
    #[cfg(feature = "replay")]
    #[doc(hidden)]
    pub fn not_recorded(what: impl fmt::Display) -> Self {
        Self::recorded("not-recorded", format!("the report does not say {what}"))
    }

    #[cfg(feature = "replay")]
    #[doc(hidden)]
    pub fn recorded(kind: &'static str, message: String) -> Self {
        Self::Recorded { kind, message }
    }

    /// The word that reports use for this kind of fault.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Call { .. } => "call",
            Self::Limit { .. } => "limit",
            Self::MissingSymbol(_) => "missing-symbol",
            Self::NoAnswer(_) => "no-answer",
            Self::NotCurrent(_) => "not-current",
            Self::Size { .. } => "size",
            Self::NoDevice | Self::Hidden { .. } | Self::Unavailable { .. } => "no-device",
            Self::Mismatch { .. } => "mismatch",
            Self::Forked => "forked",
            Self::UnknownHandle => "unknown-handle",
            Self::OtherApi { .. } => "other-api",
            #[cfg(feature = "replay")]
            Self::Recorded { kind, .. } => kind,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call { function, code, name, causes } => {
                match name {
                    Some(name) => write!(f, "{function} returned {name} ({code})")?,
                    None => write!(f, "{function} returned {code}")?,
                }
                causes.map_or(Ok(()), |causes| write!(f, ": {causes}"))
            }
            &Self::Unavailable { function, code, name } => {
                write!(
                    f,
                    "{}: {}",
                    Self::NoDevice,
                    Self::Call { function, code, name, causes: None }
                )
            }
            Self::Size { function, reported, expected } => {
                write!(f, "{function} gave {reported} bytes, where the type has {expected}")
            }
            Self::Limit { function, reported, limit } => {
                write!(f, "{function} reported {reported}, above the limit of {limit}")
            }
            Self::MissingSymbol(symbol) => write!(f, "the driver does not export {symbol}"),
            Self::NoAnswer(function) => write!(f, "{function} gave no answer"),
            Self::NotCurrent(object) => write!(f, "no {object} is current on this thread"),
            Self::NoDevice => f.write_str("the driver found no device"),
            Self::Hidden { variable, value } => {
                write!(f, "{}: {variable} is {value:?}, which may hide every one", Self::NoDevice)
            }
            Self::Mismatch { path, code } => {
                f.write_str("driver mismatch: ")?;
                match path {
                    Some(path) => write!(f, "{}", path.display())?,
                    None => f.write_str("the loaded library")?,
                }
                write!(
                    f,
                    " does not fit this machine's kernel driver (status {code}); take any \
                     compatibility driver off the search path, or reboot after a driver update"
                )
            }
            Self::Forked => f.write_str(
                "the driver was initialised before this process was forked; \
                 list devices only after the fork, or start a new program",
            ),
            Self::UnknownHandle => {
                f.write_str("the handle does not belong to this library or instance")
            }
            Self::OtherApi { api, cause } => write!(f, "needs {api}, but {cause}"),
            #[cfg(feature = "replay")]
            Self::Recorded { message, .. } => f.write_str(message),
        }
    }
}

impl std::error::Error for Fault {}
