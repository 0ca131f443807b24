//! Filling a report in from a loaded library.

use std::collections::BTreeMap;

use super::{ApiReport, ExtensionReport, FunctionReport, Report, TargetReport};
use crate::catalog::{Catalog, Extension};
use crate::library::Library;
use crate::target::Internals;
use crate::{Binding, LoadError, Scope, Target, Unsupported};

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
            max_version: target.shared.instance.mask.max_version.map(|limit| limit.to_string()),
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
