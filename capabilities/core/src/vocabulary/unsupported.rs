//! Why something may not be used, as a type.

use std::fmt;
use std::sync::Arc;

use super::fault::Fault;
use super::scope::Scope;
use super::version::Version;

/// Why an extension, function or property may not be used on some target. It prints as one sentence.
#[derive(Clone, PartialEq, Eq)]
pub struct Unsupported(Arc<Refusal>);

/// Refusals share their causes, so a walk must visit each cause once, and not once for each path to
/// it.
struct Refusal {
    name: Box<str>,
    /// What was asked: a kind of target, or of object.
    asked: &'static str,
    /// The device's id, where a wider target gives this refusal as its own.
    device: Option<Box<str>>,
    reason: Reason,
    is_mask: bool,
    is_unsure: bool,
}

/// The cause of an [`Unsupported`], with the values that were compared.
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
        /// How many more of the extension's required functions have none.
        others: usize,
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
    /// The interpreter could not run the intrinsic's PTX to its end.
    #[non_exhaustive]
    NotEmulated {
        /// What it met, and where.
        message: String,
    },
    /// On the GPU or the interpreter, the intrinsic's result was outside its error bound.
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
    /// No driver has such a name, so the mistake is the program's.
    #[non_exhaustive]
    UnknownName {
        /// The known name that it nearly is.
        nearest: Option<&'static str>,
    },
    /// The requirement is wrong on every machine, as when it compares text with a size.
    #[non_exhaustive]
    Invalid {
        /// What is wrong with it.
        message: String,
    },
    /// A property's value is not what is asked for.
    #[non_exhaustive]
    Comparison {
        /// The value, as it prints.
        has: String,
        /// The operator and what follows it.
        needs: String,
    },
    /// It is supported, and stands under `not`.
    Unwanted,
    /// The driver answered with a status that means "not on this target", or
    /// [another API](Fault::OtherApi) lacks what is needed.
    Declined(Fault),
    /// It is supported, and the object was created without it.
    NotEnabled,
    /// Only an object of this kind can tell, and the program has to create that.
    NeedsObject(&'static str),
    /// It is a property of the targets of this narrower scope.
    PropertyOf(Scope),
    /// Nothing that is known of the target gives this property.
    Unanswered,
    /// The device can't be opened, or the program has tried it in vain.
    #[non_exhaustive]
    Unusable {
        /// The driver's answer, or the program's error.
        cause: String,
    },
    /// A replayed report has this verdict, and no evidence for it.
    #[cfg(feature = "replay")]
    #[non_exhaustive]
    Recorded {
        /// The word that the report has for its kind.
        kind: &'static str,
        /// What the report says.
        detail: String,
    },
    /// Under a pose, the recorded target supports it and the real target does not.
    #[cfg(feature = "pose")]
    StandIn(Unsupported),
}

impl Unsupported {
    pub(crate) fn new(name: &str, asked: &'static str, reason: Reason) -> Self {
        let (is_mask, is_unsure) = (reason.is_mask(), reason.is_unsure());
        let name = name.into();
        Self(Arc::new(Refusal { name, asked, device: None, reason, is_mask, is_unsure }))
    }

    /// The same, where "this device" would not say which is meant.
    pub(crate) fn naming_device(&self, id: &str) -> Self {
        let (name, reason) = (self.0.name.clone(), self.0.reason.clone());
        Self(Arc::new(Refusal { name, reason, device: Some(id.into()), ..*self.0 }))
    }

    /// The extension, function, property or requirement that was refused.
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
            _ => Predicate(&self.0).to_string(),
        }
    }

    /// Whether it is about a hidden property of this extension, such as `NAME.answers`.
    fn is_a_part_of(&self, extension: &str) -> bool {
        self.name().strip_prefix(extension).is_some_and(|rest| rest.starts_with('.'))
    }

    fn is_comparison(&self) -> bool {
        matches!(self.reason(), Reason::Comparison { .. })
    }
}

/// The variants may grow, so capgen's other crates make them through these.
#[doc(hidden)]
impl Reason {
    pub const OFF_WHILE_POSING: &str = "is off while posing";

    pub fn missing(symbol: &'static str) -> Self {
        Self::MissingSymbol { symbol, others: 0 }
    }

    pub fn no_body(symbol: &'static str) -> Self {
        Self::NoBody { symbol }
    }

    pub fn signature(symbol: &'static str, expected: &'static str, found: String) -> Self {
        Self::Signature { symbol, expected, found }
    }

    pub fn compile(message: String) -> Self {
        Self::Compile { message }
    }

    pub fn not_emulated(message: String) -> Self {
        Self::NotEmulated { message }
    }

    pub fn wrong_result(message: String) -> Self {
        Self::WrongResult { message }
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
            Self::Dependency(cause) if cause.is_comparison() => "property",
            Self::Dependency(_) | Self::Alternatives(_) if self.is_unsure() => "unanswered",
            Self::Dependency(_) | Self::Alternatives(_) => "dependency",
            Self::MissingSymbol { .. } => "missing-symbol",
            Self::DeviceAttribute { .. } | Self::Architecture { .. } => "device-attribute",
            Self::NoBody { .. } => "no-body",
            Self::Signature { .. } => "signature",
            Self::Compile { .. } => "compile",
            Self::NotEmulated { .. } => "not-emulated",
            Self::WrongResult { .. } => "wrong-result",
            Self::NoDevice => "no-device",
            #[cfg(feature = "replay")]
            Self::Fault(Fault::Recorded { kind: "not-recorded", .. }) => "not-recorded",
            Self::Fault(_) => "driver-error",
            Self::Disabled { .. } => "disabled",
            Self::Undescribed => "undescribed",
            Self::UnknownName { .. } => "unknown-name",
            Self::Invalid { .. } => "invalid",
            Self::Comparison { .. } => "property",
            Self::Unwanted => "unwanted",
            Self::Unusable { .. } => "unusable",
            Self::Declined(fault) if fault.key() == "other-api" => "other-api",
            Self::Declined(_) => "declined",
            Self::NotEnabled => "not-enabled",
            Self::NeedsObject(_) => "needs-object",
            Self::PropertyOf(_) | Self::Unanswered => "unanswered",
            #[cfg(feature = "replay")]
            Self::Recorded { kind, .. } => kind,
            #[cfg(feature = "pose")]
            Self::StandIn(cause) => cause.reason().key(),
        }
    }

    /// Whether the question went unanswered, so that its opposite does not hold either.
    #[doc(hidden)]
    pub fn is_unsure(&self) -> bool {
        match self {
            Self::Fault(_) | Self::UnknownVersion { .. } | Self::Unanswered => true,
            Self::UnknownName { .. } | Self::Invalid { .. } | Self::PropertyOf(_) => true,
            Self::NeedsObject(_) => true,
            Self::DeviceAttribute { value, .. } => value.is_err(),
            Self::Dependency(cause) => cause.0.is_unsure,
            #[cfg(feature = "replay")]
            Self::Recorded { kind, .. } => {
                matches!(*kind, "driver-error" | "not-recorded" | "unanswered" | "needs-object")
            }
            Self::Alternatives(reasons) => reasons.iter().any(Self::is_unsure),
            _ => false,
        }
    }

    /// Whether a mask is behind it, directly or through a dependency.
    #[doc(hidden)]
    pub fn is_mask(&self) -> bool {
        match self {
            Self::Disabled { .. } | Self::VersionMasked { .. } => true,
            Self::Dependency(cause) => cause.0.is_mask,
            Self::Alternatives(reasons) => reasons.iter().any(Self::is_mask),
            _ => false,
        }
    }
}

/// What the sentence says about its subject.
struct Predicate<'a>(&'a Refusal);

impl fmt::Display for Predicate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.explain(&self.0.reason, None, &mut Vec::new(), f)
    }
}

impl Refusal {
    /// Writes a reason of this refusal. A cause that is already `explained` is only named. `device`
    /// is that of the refusal which this one is a cause of.
    fn explain<'a>(
        &self,
        reason: &'a Reason,
        device: Option<&str>,
        explained: &mut Vec<&'a Unsupported>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (subject, device) = (&*self.name, self.device.as_deref().or(device));
        let target = match device {
            Some(id) if self.asked == "device" => format!("device {id}"),
            _ => format!("this {}", self.asked),
        };
        match reason {
            Reason::NotAdvertised => write!(f, "is not advertised by {target}"),
            Reason::Version { needs, has } => {
                write!(f, "needs version {needs}; {target} has {has}")
            }
            Reason::Removed { removed_in, has } => {
                write!(f, "was removed in version {removed_in}; {target} has {has}")
            }
            Reason::UnknownVersion { text } => {
                write!(f, "depends on the version, and {target}'s can't be read from \"{text}\"")
            }
            Reason::Revision { needs, has: Some(has) } => {
                write!(f, "needs revision {needs}; {target} has {has}")
            }
            Reason::Revision { needs, has: None } => {
                write!(f, "needs revision {needs}; {target} does not say which it has")
            }
            Reason::NewerRevision { known, has } => {
                write!(f, "is known up to revision {known}; {target} has {has}, which may differ")
            }
            // The property that holds an extension's own answer means nothing to the reader.
            Reason::Dependency(cause) if cause.is_a_part_of(subject) => match cause.is_comparison()
            {
                true => write!(f, "is not offered by {target}"),
                false => cause.0.explain(cause.reason(), device, explained, f),
            },
            Reason::Dependency(cause) if cause.is_comparison() => {
                write!(f, "is ruled out, as {cause}")
            }
            Reason::Dependency(cause) => {
                write!(f, "needs {}", cause.name())?;
                if explained.iter().any(|earlier| Arc::ptr_eq(&earlier.0, &cause.0)) {
                    return Ok(());
                }
                explained.push(cause);
                f.write_str(", which ")?;
                cause.0.explain(cause.reason(), device, explained, f)
            }
            Reason::Alternatives(reasons) => {
                let mut lead = "either ";
                for reason in reasons {
                    f.write_str(lead)?;
                    self.explain(reason, device, explained, f)?;
                    lead = "; or ";
                }
                Ok(())
            }
            Reason::MissingSymbol { symbol, others: 0 } => {
                write!(f, "needs the symbol {symbol}, which {target} lacks")
            }
            Reason::MissingSymbol { symbol, others } => {
                write!(f, "needs the symbol {symbol} and {others} more, which {target} lacks")
            }
            Reason::DeviceAttribute { attribute, value: Ok(value) } => {
                write!(f, "is ruled out by {attribute}, which is {value}")
            }
            Reason::DeviceAttribute { attribute, value: Err(fault) } => {
                write!(f, "depends on {attribute}, which can't be read: {fault}")
            }
            Reason::Architecture { needs, has } => {
                write!(f, "needs compute capability {needs}; {target} has {has}")
            }
            Reason::NoBody { symbol } => {
                write!(f, "needs {symbol}, which is declared without a body")
            }
            Reason::Signature { symbol, expected, found } => {
                write!(f, "needs {symbol} as {expected}; {target} has {found}")
            }
            Reason::Compile { message } => write!(f, "does not compile: {message}"),
            Reason::NotEmulated { message } => write!(f, "can't be emulated: {message}"),
            Reason::WrongResult { message } => write!(f, "gave {message}"),
            Reason::NoDevice => write!(f, "is judged per device, and {target} has none"),
            Reason::Fault(fault) => write!(f, "can't be judged: {fault}"),
            Reason::Disabled { name } if name == subject => f.write_str("is disabled by a mask"),
            Reason::Disabled { name } => write!(f, "needs {name}, which is disabled by a mask"),
            Reason::VersionMasked { needs, limit } => {
                write!(f, "needs version {needs}, which is disabled by a mask at {limit}")
            }
            Reason::Undescribed => f.write_str("is not described by these bindings"),
            Reason::UnknownName { nearest: Some(meant) } => {
                write!(f, "is not a known name; did you mean {meant}?")
            }
            Reason::UnknownName { nearest: None } => f.write_str("is not a known name"),
            Reason::Invalid { message } => write!(f, "can't be judged: {message}"),
            Reason::Comparison { has, needs } => write!(f, "is {has}; needs {needs}"),
            Reason::Unusable { cause } => write!(f, "can't be used: {cause}"),
            Reason::Unwanted => f.write_str("is supported, and must not be"),
            Reason::Declined(fault) if fault.key() == "other-api" => write!(f, "{fault}"),
            Reason::Declined(fault) => write!(f, "is not offered by {target}: {fault}"),
            Reason::NotEnabled => f.write_str("was not enabled when this object was created"),
            Reason::NeedsObject(object) => write!(f, "is judged for each {object}"),
            Reason::PropertyOf(owner) => {
                write!(f, "is a property of each {owner}, and not of {target}")
            }
            Reason::Unanswered => write!(f, "is not known for {target}"),
            #[cfg(feature = "replay")]
            Reason::Recorded { detail, .. } => f.write_str(detail),
            #[cfg(feature = "pose")]
            Reason::StandIn(cause) => {
                write!(f, "{}, because on the real driver {cause}", Reason::OFF_WHILE_POSING)
            }
        }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name(), Predicate(&self.0))
    }
}

impl PartialEq for Refusal {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.asked, self.reason.key())
            == (&other.name, other.asked, other.reason.key())
            && Predicate(self).to_string() == Predicate(other).to_string()
    }
}

impl Eq for Refusal {}

impl fmt::Debug for Unsupported {
    /// `main` and `unwrap` print errors this way, so it is the sentence too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Unsupported {}
