//! The facts behind a report's verdicts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::load::{Attempt, Problem};
use crate::vocabulary::Fault;

/// Keys that this release does not know.
pub type Extra = BTreeMap<String, Json>;

/// How one API was asked, and on what system.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ApiEvidence {
    /// Where the facts are from: `driver`, a tool's name, or `code` for a machine that a test has built.
    pub source: String,
    /// The operating system, as Rust names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub os: Option<String>,
    /// The processor's architecture, as Rust names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processor: Option<String>,
    /// The version of capgen that asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capgen: Option<String>,
    /// Whether nobody looked for symbols, so that each one counts as present unless it is `missing`.
    #[serde(skip_serializing_if = "is_default")]
    pub symbols_assumed: bool,
    /// The names that a mask took away.
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: Vec<String>,
    /// The highest version that a mask allowed.
    #[serde(skip_serializing_if = "is_default")]
    pub max_version: Option<String>,
    /// Whether 0.x revisions that are newer than the bindings were accepted.
    #[serde(skip_serializing_if = "is_default")]
    pub accept_newer_revisions: bool,
    /// Whether the per-thread-stream forms were asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub per_thread_stream: bool,
    /// The places that were tried and passed over.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Vec<SavedAttempt>,
    /// The facts about a loader, which lists platforms and is no target itself.
    #[serde(skip_serializing_if = "is_default")]
    pub loader: Option<TargetEvidence>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// What was known of one target, besides its name, its version and its `properties`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TargetEvidence {
    /// The symbols that it has. Here and in `missing`, what its parent says too is left out.
    #[serde(skip_serializing_if = "is_default")]
    pub symbols: BTreeSet<String>,
    /// The symbols that it was asked for and lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: BTreeSet<String>,
    /// The functions that its bitcode only declares.
    #[serde(skip_serializing_if = "is_default")]
    pub without_body: BTreeSet<String>,
    /// The functions that its bitcode has with another type than the bindings, and that type.
    #[serde(skip_serializing_if = "is_default")]
    pub other_signatures: BTreeMap<String, String>,
    /// The answers that `properties` leaves out: a loader's, and those that a mask took away.
    #[serde(skip_serializing_if = "is_default")]
    pub unlisted: BTreeMap<String, Json>,
    /// The answers that a tool has printed, in its own spelling. `properties` goes first.
    #[serde(skip_serializing_if = "is_default")]
    pub printed: BTreeMap<String, String>,
    /// The first names of the lists whose end is not known. A list that is in `printed` too counts as
    /// whole there, unless it ends within a name.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_off: BTreeMap<String, Vec<String>>,
    /// The properties that were worked out from others. Where `properties` differs, it was edited.
    #[serde(skip_serializing_if = "is_default")]
    pub derived: BTreeMap<String, Json>,
    /// The properties that the driver was asked for and did not give.
    #[serde(skip_serializing_if = "is_default")]
    pub faults: BTreeMap<String, SavedFault>,
    /// Why some or all of its children could not be listed.
    #[serde(skip_serializing_if = "is_default")]
    pub listing: Option<SavedFault>,
    /// What a person or a test has changed.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Changes,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// Edits to a target. A name that the bindings don't know is an error here, and not a later key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Changes {
    /// New values of properties.
    #[serde(skip_serializing_if = "is_default")]
    pub set: BTreeMap<String, Json>,
    /// More names that it advertises, each with its revision or null. It has their symbols too.
    #[serde(skip_serializing_if = "is_default")]
    pub advertise: BTreeMap<String, Option<String>>,
    /// Names that it no longer advertises, and functions whose symbols it no longer has.
    #[serde(skip_serializing_if = "is_default")]
    pub remove: BTreeSet<String>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A [`Fault`], with the fields of its kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SavedFault {
    /// As one word.
    pub kind: String,
    /// As it prints.
    pub message: String,
    /// Whether the status means "not on this target".
    #[serde(skip_serializing_if = "is_default")]
    pub declined: bool,
    /// Its fields, by the names that they have in Rust.
    #[serde(flatten)]
    pub fields: Extra,
}

/// An [`Attempt`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SavedAttempt {
    /// The file, or the bare name that the system's loader was asked for.
    pub place: String,
    /// `not-found`, `unusable`, `missing-symbol`, `stub` or `setting`.
    pub problem: String,
    /// The cause, or the symbol that is missing.
    #[serde(skip_serializing_if = "is_default")]
    pub detail: String,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl ApiEvidence {
    /// For facts that a driver on this machine gives.
    #[doc(hidden)]
    pub fn of_this_machine() -> Self {
        Self {
            source: "driver".to_owned(),
            os: Some(std::env::consts::OS.to_owned()),
            processor: Some(std::env::consts::ARCH.to_owned()),
            capgen: Some(env!("CARGO_PKG_VERSION").to_owned()),
            ..Self::default()
        }
    }
}

impl From<&Fault> for SavedFault {
    fn from(fault: &Fault) -> Self {
        use serde_json::json;
        let fields = match fault {
            Fault::Call { function, code, name, causes } => {
                json!({ "function": function, "code": code, "name": name, "causes": causes })
            }
            Fault::Unavailable { function, code, name } => {
                json!({ "function": function, "code": code, "name": name })
            }
            Fault::Hidden { variable, value } => json!({ "variable": variable, "value": value }),
            Fault::Size { function, reported, expected } => {
                json!({ "function": function, "reported": reported, "expected": expected })
            }
            Fault::Limit { function, reported, limit } => {
                json!({ "function": function, "reported": reported, "limit": limit })
            }
            Fault::MissingSymbol(function) | Fault::NoAnswer(function) => {
                json!({ "function": function })
            }
            Fault::Mismatch { path, code } => {
                json!({ "path": path.as_ref().map(|path| path.display().to_string()), "code": code })
            }
            _ => Json::Null,
        };
        let mut fields: Extra = serde_json::from_value(fields).unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        Self { kind: fault.key().to_owned(), message: fault.to_string(), declined: false, fields }
    }
}

impl From<&Attempt> for SavedAttempt {
    fn from(attempt: &Attempt) -> Self {
        let (problem, detail) = match attempt.problem() {
            Problem::NotFound => ("not-found", ""),
            Problem::Unusable(why) => ("unusable", why.as_str()),
            Problem::MissingSymbol(symbol) => ("missing-symbol", *symbol),
            Problem::Stub => ("stub", ""),
            Problem::Setting(why) => ("setting", why.as_str()),
            Problem::Crashed(why) => ("crash", why.as_str()),
            Problem::Hung(why) => ("timeout", why.as_str()),
            Problem::NotAsked(why) => ("not-asked", why.as_str()),
        };
        Self {
            place: attempt.place().display().to_string(),
            problem: problem.to_owned(),
            detail: detail.to_owned(),
            extra: Extra::new(),
        }
    }
}
