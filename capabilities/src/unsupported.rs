//! The typed "no".

use std::fmt;
use std::sync::Arc;

use crate::{Fault, Scope, Version};

/// Why an extension or function may not be used on some target. It prints as one sentence.
#[derive(Clone, PartialEq, Eq)]
pub struct Unsupported(Arc<Refusal>);

#[derive(PartialEq, Eq)]
struct Refusal {
    name: Box<str>,
    scope: Scope,
    reason: Reason,
}

/// The cause of an [`Unsupported`], with the values that met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The driver does not list the name.
    NotAdvertised,
    /// The target's version is too low.
    #[non_exhaustive]
    Version {
        /// The lowest version that would do.
        needs: Version,
        /// The target's version.
        has: Version,
    },
    /// The target's version is too high.
    #[non_exhaustive]
    Removed {
        /// The first version without it.
        removed_in: Version,
        /// The target's version.
        has: Version,
    },
    /// It depends on the version, and the target's can't be read.
    #[non_exhaustive]
    UnknownVersion {
        /// What the target gave in place of a version.
        text: String,
    },
    /// The extension's revision has, or may have, older signatures than these bindings.
    #[non_exhaustive]
    Revision {
        /// The first revision with the generated signatures.
        needs: Version,
        /// The target's revision, if it tells.
        has: Option<Version>,
    },
    /// The extension is at a 0.x revision newer than these bindings. See
    /// [`Options::accept_newer_revisions`](crate::Options::accept_newer_revisions).
    #[non_exhaustive]
    NewerRevision {
        /// The newest revision that the bindings know.
        known: Version,
        /// The target's revision.
        has: Version,
    },
    /// Another extension that it needs is unsupported.
    Dependency(Unsupported),
    /// It needs any one of several things, and each fails for the reason listed.
    Alternatives(Vec<Reason>),
    /// The driver has no address for a function.
    #[non_exhaustive]
    MissingSymbol {
        /// The symbol that was asked for.
        symbol: &'static str,
    },
    /// The bitcode declares a function, and does not define it.
    #[non_exhaustive]
    NoBody {
        /// The function.
        symbol: &'static str,
    },
    /// The bitcode has a function with another type than these bindings.
    #[non_exhaustive]
    Signature {
        /// The function.
        symbol: &'static str,
        /// The type that the bindings have, in LLVM's spelling.
        expected: &'static str,
        /// The type in the file.
        found: String,
    },
    /// A call to the intrinsic does not compile.
    #[non_exhaustive]
    Compile {
        /// The compiler's message.
        message: String,
    },
    /// On the GPU, the intrinsic's result was outside its error bound.
    #[non_exhaustive]
    WrongResult {
        /// The input, the two results and the bound.
        message: String,
    },
    /// The device reports that it lacks the feature.
    #[non_exhaustive]
    DeviceAttribute {
        /// The attribute that was read.
        attribute: &'static str,
        /// Its value, or why it could not be read.
        value: Result<u64, Fault>,
    },
    /// The device's compute capability is too low.
    #[non_exhaustive]
    Architecture {
        /// The lowest that would do.
        needs: Version,
        /// The device's.
        has: Version,
    },
    /// It is judged per device, and the platform has none.
    NoDevice,
    /// The driver failed when it was asked.
    Fault(Fault),
    /// A mask names it, or a function that it requires.
    #[non_exhaustive]
    Disabled {
        /// The name in the mask.
        name: String,
    },
    /// A mask holds the version below the one that it needs.
    #[non_exhaustive]
    VersionMasked {
        /// The lowest version that would do.
        needs: Version,
        /// The mask's limit.
        limit: Version,
    },
    /// These bindings describe nothing by that name.
    Undescribed,
}

impl Unsupported {
    pub(crate) fn new(name: &str, scope: Scope, reason: Reason) -> Self {
        Self(Arc::new(Refusal { name: name.into(), scope, reason }))
    }

    /// The extension, function or requirement that was refused.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The cause.
    pub fn reason(&self) -> &Reason {
        &self.0.reason
    }

    /// The sentence without its subject, as reports give it.
    pub fn detail(&self) -> String {
        match self.reason() {
            Reason::Revision { needs, has: Some(has) } => format!("needs {needs}; has {has}"),
            _ => Predicate(self.reason(), self.name(), self.0.scope).to_string(),
        }
    }
}

impl Reason {
    /// The word that reports use for this kind of reason.
    pub fn key(&self) -> &'static str {
        match self {
            _ if self.is_mask() => "disabled",
            Self::NotAdvertised => "not-advertised",
            Self::Version { .. } | Self::Removed { .. } => "version",
            Self::UnknownVersion { .. } | Self::VersionMasked { .. } => "version",
            Self::Revision { .. } | Self::NewerRevision { .. } => "revision",
            Self::Dependency(_) | Self::Alternatives(_) => "dependency",
            Self::MissingSymbol { .. } => "missing-symbol",
            Self::DeviceAttribute { .. } | Self::Architecture { .. } => "device-attribute",
            Self::NoBody { .. } => "no-body",
            Self::Signature { .. } => "signature",
            Self::Compile { .. } => "compile",
            Self::WrongResult { .. } => "wrong-result",
            Self::NoDevice => "no-device",
            Self::Fault(_) => "driver-error",
            Self::Disabled { .. } => "disabled",
            Self::Undescribed => "undescribed",
        }
    }

    /// Whether a mask is behind it, directly or through a dependency.
    fn is_mask(&self) -> bool {
        match self {
            Self::Disabled { .. } | Self::VersionMasked { .. } => true,
            Self::Dependency(cause) => cause.reason().is_mask(),
            Self::Alternatives(reasons) => reasons.iter().any(Self::is_mask),
            _ => false,
        }
    }
}

/// What the sentence says about the subject with this name, on a target of this scope.
struct Predicate<'a>(&'a Reason, &'a str, Scope);

impl fmt::Display for Predicate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(reason, subject, scope) = *self;
        match reason {
            Reason::NotAdvertised => write!(f, "is not advertised by this {scope}"),
            Reason::Version { needs, has } => {
                write!(f, "needs version {needs}; this {scope} has {has}")
            }
            Reason::Removed { removed_in, has } => {
                write!(f, "was removed in version {removed_in}; this {scope} has {has}")
            }
            Reason::UnknownVersion { text } => {
                write!(
                    f,
                    "depends on the version, and this {scope}'s can't be read from \"{text}\""
                )
            }
            Reason::Revision { needs, has: Some(has) } => {
                write!(f, "needs revision {needs}; this {scope} has {has}")
            }
            Reason::Revision { needs, has: None } => {
                write!(f, "needs revision {needs}; this {scope} does not say which it has")
            }
            Reason::NewerRevision { known, has } => {
                write!(
                    f,
                    "is known up to revision {known}; this {scope} has {has}, which may differ"
                )
            }
            Reason::Dependency(cause) => {
                let because = Predicate(cause.reason(), cause.name(), cause.0.scope);
                write!(f, "needs {}, which {because}", cause.name())
            }
            Reason::Alternatives(reasons) => {
                let mut lead = "either";
                for reason in reasons {
                    write!(f, "{lead} {}", Predicate(reason, subject, scope))?;
                    lead = "; or";
                }
                Ok(())
            }
            Reason::MissingSymbol { symbol } => {
                write!(f, "needs the symbol {symbol}, which this {scope} lacks")
            }
            Reason::DeviceAttribute { attribute, value: Ok(value) } => {
                write!(f, "is ruled out by {attribute}, which is {value}")
            }
            Reason::DeviceAttribute { attribute, value: Err(fault) } => {
                write!(f, "depends on {attribute}, which can't be read: {fault}")
            }
            Reason::Architecture { needs, has } => {
                write!(f, "needs compute capability {needs}; this {scope} has {has}")
            }
            Reason::NoBody { symbol } => {
                write!(f, "needs {symbol}, which is declared without a body")
            }
            Reason::Signature { symbol, expected, found } => {
                write!(f, "needs {symbol} as {expected}; this {scope} has {found}")
            }
            Reason::Compile { message } => write!(f, "does not compile: {message}"),
            Reason::WrongResult { message } => write!(f, "gave {message}"),
            Reason::NoDevice => write!(f, "is judged per device, and this {scope} has none"),
            Reason::Fault(fault) => write!(f, "can't be judged: {fault}"),
            Reason::Disabled { name } if name == subject => f.write_str("is disabled by a mask"),
            Reason::Disabled { name } => write!(f, "needs {name}, which is disabled by a mask"),
            Reason::VersionMasked { needs, limit } => {
                write!(f, "needs version {needs}, which is disabled by a mask at {limit}")
            }
            Reason::Undescribed => f.write_str("is not described by these bindings"),
        }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name(), Predicate(self.reason(), self.name(), self.0.scope))
    }
}

impl fmt::Debug for Unsupported {
    /// `main` and `unwrap` print errors this way, so it is the sentence too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Unsupported {}
