//! What a machine supports, as data to save and compare.
//!
//! Words such as a `reason` are strings, and each object keeps the keys that it doesn't know in
//! `extra`, so a report from a later release is read and written back whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Extension};
use crate::library::Library;
use crate::target::Internals;
use crate::{Binding, LoadError, Scope, Target, Unsupported};

/// Keys that this release does not know.
pub type Extra = BTreeMap<String, serde_json::Value>;

/// The answers of one machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// The answer for each API, by name.
    pub apis: BTreeMap<String, ApiReport>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// The answers for one API.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ApiReport {
    /// The file that was loaded.
    pub path: Option<String>,
    /// Why nothing was loaded, or why a part of the answer is missing.
    pub error: Option<String>,
    /// The kind of `error`, as one word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_kind: Option<String>,
    /// The candidates that were passed over, each with its reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    /// Each target, before its children.
    pub targets: Vec<TargetReport>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// The answers for one library, platform or device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetReport {
    /// Unique within its API.
    pub id: String,
    /// The `id` of the target that lists it.
    pub parent: Option<String>,
    /// `library`, `platform` or `device`.
    pub scope: String,
    /// The driver's name for it.
    pub name: String,
    /// The API version that it implements.
    pub version: Option<String>,
    /// The version as the driver wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version_text: Option<String>,
    /// Its GPU architecture, such as `sm_90`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arch: Option<String>,
    /// The libNVVM that verified it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compiler: Option<String>,
    /// Whether that libNVVM is from another toolkit than the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mixed_toolkits: Option<bool>,
    /// The levels of verification that could not be tried, each with the reason.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub not_checked: BTreeMap<String, String>,
    /// Why its children or its extensions could not be listed.
    pub error: Option<String>,
    /// The kind of `error`, as one word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_kind: Option<String>,
    /// The verdict on each extension.
    #[serde(default)]
    pub extensions: BTreeMap<String, ExtensionReport>,
    /// The route of each function.
    #[serde(default)]
    pub functions: BTreeMap<String, FunctionReport>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// The verdict on one extension.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExtensionReport {
    /// Whether it may be used.
    pub supported: bool,
    /// Why not, as one word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why not, with the values that met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// `false` for an advertised name that the description does not know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub described: Option<bool>,
    /// `true` where a library speaks only for the driver, and each device has the last word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per_device: Option<bool>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

/// The route of one function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionReport {
    /// `native`, `alias`, `fallback` or `absent`.
    pub route: String,
    /// The driver's symbol behind it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Why it is absent, as one word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why it is absent, with the values that met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// An intrinsic's type, in LLVM's spelling as found in the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// How far an intrinsic got: `resolved`, `compiled` or `ran`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// How a fallback's timing differs from the native function's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timing: Option<String>,
    /// `true` where a library speaks only for the driver, and each device has the last word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per_device: Option<bool>,
    /// Other keys.
    #[serde(flatten)]
    pub extra: Extra,
}

impl Report {
    /// The `format` that this release writes.
    pub const FORMAT: u32 = 1;

    /// Adds the APIs of another report.
    pub fn merge(&mut self, other: Self) {
        self.apis.extend(other.apis);
    }

    /// A report on one API.
    pub fn of(name: &str, api: ApiReport) -> Self {
        Self { apis: [(name.to_owned(), api)].into(), ..Self::default() }
    }
}

impl Default for Report {
    fn default() -> Self {
        Self { format: Self::FORMAT, apis: BTreeMap::new(), extra: Extra::new() }
    }
}

impl LoadError {
    /// The report of a machine where the library can't be loaded.
    pub fn report(&self) -> Report {
        let (error, error_kind) = (Some(self.to_string()), Some(self.key().to_owned()));
        Report::of(self.api(), ApiReport { error, error_kind, ..ApiReport::default() })
    }
}

impl Library {
    /// Lists the platforms and devices, and judges everything on each.
    pub fn report(&self, catalog: &Catalog) -> Report {
        let mut homes = BTreeMap::<_, Vec<_>>::new();
        for &extension in catalog.extensions {
            for function in extension.functions {
                homes.entry(function.name()).or_default().push(extension);
            }
        }
        let mut reporter = Reporter { catalog, homes, targets: Vec::new() };
        let mut api = ApiReport {
            path: self.path().map(|path| path.display().to_string()),
            skipped: self.skipped().iter().map(ToString::to_string).collect(),
            ..ApiReport::default()
        };
        if self.root().witness().is_only_a_loader() {
            match Internals(self.root()).children() {
                Ok(platforms) => platforms.iter().for_each(|platform| reporter.add(platform, None)),
                Err(fault) => {
                    (api.error, api.error_kind) =
                        (Some(fault.to_string()), Some(fault.key().into()));
                }
            }
        } else {
            reporter.add(self.root(), None);
        }
        api.targets = reporter.targets;
        Report::of(self.root().shared.instance.api.name, api)
    }
}

struct Reporter<'a> {
    catalog: &'a Catalog,
    /// The extensions that hold each function.
    homes: BTreeMap<&'static str, Vec<&'static Extension>>,
    targets: Vec<TargetReport>,
}

impl Reporter<'_> {
    fn add(&mut self, target: &Target, parent: Option<&Target>) {
        let children = Internals(target).children();
        let fault = children.clone().err().or_else(|| target.witness().advertised().err());
        self.targets.push(TargetReport {
            id: target.id().to_owned(),
            parent: parent.map(|parent| parent.id().to_owned()),
            scope: target.scope().to_string(),
            name: target.name().to_owned(),
            version: target.version().map(|version| version.to_string()),
            version_text: Some(target.version_text().to_owned()).filter(|text| !text.is_empty()),
            arch: target.compute_capability().map(|it| format!("sm_{}{}", it.major(), it.minor())),
            error: fault.as_ref().map(ToString::to_string),
            error_kind: fault.map(|fault| fault.key().to_owned()),
            extensions: self.extensions(target),
            functions: self.functions(target),
            ..TargetReport::default()
        });
        for child in children.unwrap_or_default() {
            self.add(child, Some(target));
        }
    }

    fn extensions(&self, target: &Target) -> BTreeMap<String, ExtensionReport> {
        let mut reports = BTreeMap::new();
        for extension in self.catalog.extensions {
            let per_device = per_device(target, &[extension]);
            let report = ExtensionReport { per_device, ..verdict(target.check(extension)) };
            reports.insert(extension.name.to_owned(), report);
        }
        for &name in self.catalog.operations {
            reports.insert(name.to_owned(), verdict(target.check_name(self.catalog, name)));
        }
        for name in target.advertised() {
            reports.entry(name.to_owned()).or_insert_with(|| ExtensionReport {
                described: Some(false),
                ..verdict(target.check_name(self.catalog, name))
            });
        }
        reports
    }

    fn functions(&self, target: &Target) -> BTreeMap<String, FunctionReport> {
        let report = |(&name, homes): (&&str, &Vec<_>)| {
            let route = route(name, target.route_among(self.catalog, name, homes));
            #[cfg(feature = "libdevice")]
            let route = match target.witness().bitcode() {
                Some(bitcode) => FunctionReport {
                    signature: bitcode.signature(name).map(str::to_owned),
                    level: route
                        .symbol
                        .is_some()
                        .then(|| crate::nvvm::Level::Resolved.key().to_owned()),
                    ..route
                },
                None => route,
            };
            (name.to_owned(), FunctionReport { per_device: per_device(target, homes), ..route })
        };
        self.homes.iter().map(report).collect()
    }
}

fn per_device(target: &Target, extensions: &[&Extension]) -> Option<bool> {
    let undecided = extensions.iter().all(|extension| extension.scope == Scope::Device);
    (target.scope() == Scope::Library && undecided).then_some(true)
}

fn verdict(outcome: Result<(), Unsupported>) -> ExtensionReport {
    let why = outcome.err();
    ExtensionReport {
        supported: why.is_none(),
        reason: why.as_ref().map(|why| why.reason().key().to_owned()),
        detail: why.map(|why| why.detail()),
        ..ExtensionReport::default()
    }
}

fn route(name: &str, outcome: Result<Binding, Unsupported>) -> FunctionReport {
    match outcome {
        Ok(binding) => FunctionReport {
            route: binding.route().key().to_owned(),
            symbol: binding.symbol().map(str::to_owned),
            timing: binding.timing().map(str::to_owned),
            ..FunctionReport::default()
        },
        Err(why) => FunctionReport {
            route: "absent".to_owned(),
            reason: Some(why.reason().key().to_owned()),
            // A function can be refused in its extension's name, which is then worth saying.
            detail: Some(if why.name() == name { why.detail() } else { why.to_string() }),
            ..FunctionReport::default()
        },
    }
}
