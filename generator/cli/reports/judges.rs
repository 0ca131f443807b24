//! Running the judge over a report's evidence.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use capgen_capabilities::__private::replay::{self, Examined};
use capgen_capabilities::__private::{self as rt, Catalog, Library, Value};
use capgen_capabilities::report::{ApiReport, Changes, TargetReport};
use capgen_capabilities::{Options, Target};

use super::{Named, bare, witnesses};
use crate::cli::apis::{Api, Recipe};
use crate::error::{Error, Result};
use crate::lower::{Lowered, lower};

/// The catalog of each API that a command is about.
pub struct Judges {
    described: Vec<Lowered>,
    built_in: Vec<String>,
    options: Options,
    /// For the APIs of reports that no description is given for.
    bare: RefCell<HashMap<bare::Outline, Lowered>>,
}

/// One API of one machine, ready for questions.
pub struct Opened {
    /// `None` if it was not loaded there.
    pub library: Option<Library>,
    pub api: &'static rt::Api,
    pub catalog: &'static Catalog,
    pub saved: Arc<ApiReport>,
}

impl Opened {
    /// Each target but a loader, before its children.
    pub fn targets(&self) -> impl Iterator<Item = Examined<'_>> {
        self.library.iter().flat_map(|library| replay::examine(library, self.catalog))
    }

    /// The saved objects that tell of the machine, each ready for questions. A record gives each
    /// out once, so this is to be called once.
    pub fn take_objects(&self) -> Vec<(&TargetReport, Target)> {
        let root = self.library.iter().map(|library| Examined::new(library.root(), self.catalog));
        let targets = Vec::from_iter(root.chain(self.targets()));
        let recreate = |saved: &TargetReport| {
            let is_parent = |on: &&Examined<'_>| saved.parent.as_deref() == Some(on.target.id());
            replay::recreate(saved, *targets.iter().find(is_parent).or(targets.first())?)
        };
        witnesses(&self.saved).filter_map(|saved| Some((saved, recreate(saved)?))).collect()
    }
}

impl Judges {
    pub fn new<'a>(apis: impl IntoIterator<Item = &'a Api>, options: Options) -> Result<Self> {
        let apis = Vec::from_iter(apis);
        let described = apis.iter().map(|api| lower(api)).collect::<Result<_>>()?;
        let built_in = apis.iter().filter(|api| matches!(api.recipe, Recipe::BuiltIn(_)));
        let built_in = built_in.map(|api| api.name.clone()).collect();
        Ok(Self { described, built_in, options, bare: RefCell::default() })
    }

    pub fn catalogs(&self) -> impl Iterator<Item = (&'static str, &'static Catalog)> {
        self.described.iter().map(|lowered| (lowered.api.name, lowered.catalog))
    }

    fn described(&self, api: &str) -> Option<Lowered> {
        self.described.iter().copied().find(|lowered| lowered.api.name == api)
    }

    /// A user's description may have a built-in API's name. Its reports have none of that API's
    /// extensions, and only their own verdicts can answer for them.
    fn describing(&self, api: &str, saved: &ApiReport) -> Option<Lowered> {
        let lowered = self.described(api)?;
        let verdicts = saved.targets.iter().flat_map(|target| &target.extensions);
        let mut names = verdicts.filter(|(_, verdict)| verdict.described.is_none()).peekable();
        let is_a_namesakes = self.built_in.iter().any(|name| name == api)
            && names.peek().is_some()
            && names.all(|(name, _)| lowered.catalog.extension(name).is_none());
        (!is_a_namesakes).then_some(lowered)
    }

    pub fn catalog(&self, api: &str) -> &'static Catalog {
        self.described(api).map_or_else(bare::catalog, |lowered| lowered.catalog)
    }

    /// What a report has for this API, or for the one that it extends.
    fn saved<'a>(&self, machine: &'a Named, api: &str) -> Option<&'a ApiReport> {
        let base = || machine.report.apis.get(self.described(api)?.api.base?);
        machine.report.apis.get(api).or_else(base)
    }

    /// `None` if the report does not have the API.
    pub fn open(&self, machine: &Named, api: &str) -> Result<Option<Opened>> {
        let Some(saved) = self.saved(machine, api).cloned().map(Arc::new) else { return Ok(None) };
        let Lowered { api, catalog } = self.describing(api, &saved).unwrap_or_else(|| {
            *self
                .bare
                .borrow_mut()
                .entry(bare::Outline::of(api, &saved))
                .or_insert_with_key(bare::api)
        });
        let library = saved.was_loaded().then(|| {
            replay::of_report(api, catalog, Arc::clone(&saved), &self.options).map_err(|why| {
                Error::new(format!("{} is wrong about {}: {why}", machine.name, api.name))
            })
        });
        Ok(Some(Opened { library: library.transpose()?, api, catalog, saved }))
    }

    /// The API with the verdicts that the judge reaches now, and the saved ones on other names.
    pub fn judge(&self, machine: &Named, api: &str) -> Result<Option<ApiReport>> {
        let Some(Opened { library, catalog, saved, .. }) = self.open(machine, api)? else {
            return Ok(None);
        };
        let fresh = library
            .filter(|_| self.describing(api, &saved).is_some())
            .map(|library| library.report(catalog));
        let Some(mut fresh) = fresh.and_then(|report| report.apis.into_values().next()) else {
            return Ok(Some(Arc::unwrap_or_clone(saved)));
        };
        for target in &mut fresh.targets {
            if let Some(saved) = saved.targets.iter().find(|saved| saved.id == target.id) {
                keep_strangers(target, saved);
            }
        }
        // A crash is the API's error, whichever target the judge attributes it to.
        (fresh.error, fresh.error_kind) = (saved.error.clone(), saved.error_kind.clone());
        fresh.skipped.clone_from(&saved.skipped);
        fresh.objects.clone_from(&saved.objects);
        Ok(Some(fresh))
    }

    /// Judges the APIs that have no verdicts yet, or whose evidence has been edited.
    pub fn complete(&self, machine: &mut Named) -> Result<()> {
        for name in Vec::from_iter(machine.report.apis.keys().cloned()) {
            if self.needs_judging(machine, &name)? {
                let judged = self.judge(machine, &name)?;
                machine.report.apis.extend(judged.map(|judged| (name, judged)));
            }
        }
        Ok(())
    }

    fn needs_judging(&self, machine: &Named, name: &str) -> Result<bool> {
        let api = &machine.report.apis[name];
        let lacks_verdicts = |target: &TargetReport| {
            let changes = target.evidence.as_ref().map(|evidence| &evidence.changes);
            target.extensions.is_empty() || changes.is_some_and(|own| *own != Changes::default())
        };
        Ok(api.evidence.is_some()
            && self.describing(name, api).is_some()
            && (api.targets.iter().any(lacks_verdicts)
                || self
                    .open(machine, name)?
                    .iter()
                    .flat_map(Opened::targets)
                    .any(Examined::is_edited)))
    }

    /// Gives each target a verdict on these names where it has none. That is "not advertised" only
    /// where its report shows as much.
    pub fn fill_in(&self, machine: &mut Named, api: &str, names: &[&str]) -> Result<()> {
        let opened = self.open(machine, api)?;
        let examined = Vec::from_iter(opened.iter().flat_map(Opened::targets));
        let targets = machine.report.apis.get_mut(api).map(|api| &mut api.targets);
        for target in targets.into_iter().flatten() {
            let Some(judge) = examined.iter().find(|judge| judge.target.id() == target.id) else {
                continue;
            };
            for &name in names.iter().filter(|name| !target.functions.contains_key(**name)) {
                let verdict = || replay::extension_report(judge.check(name));
                target.extensions.entry(name.to_owned()).or_insert_with(verdict);
            }
        }
        Ok(())
    }

    /// A property's value for people.
    pub fn show(&self, api: &str, property: &str, json: &serde_json::Value) -> String {
        let typed = self
            .catalog(api)
            .property(property)
            .and_then(|property| Value::from_json(property.form(), json));
        typed.map_or_else(
            || json.as_str().map_or_else(|| json.to_string(), str::to_owned),
            |value| value.to_string(),
        )
    }
}

/// Keeps what another description or a later release has judged, and this one can't.
fn keep_strangers(target: &mut TargetReport, saved: &TargetReport) {
    for (name, verdict) in
        saved.extensions.iter().filter(|(_, verdict)| verdict.described.is_none())
    {
        if target.extensions.get(name).is_none_or(|current| current.described.is_some()) {
            target.extensions.insert(name.clone(), verdict.clone());
        }
    }
    for (name, route) in &saved.functions {
        if !target.functions.contains_key(name) {
            target.functions.insert(name.clone(), route.clone());
        }
    }
}
