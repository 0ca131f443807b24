//! The copy of the run-time crates. Each is copied whole or not at all, and only manifests change.

use std::collections::{BTreeMap, BTreeSet};

use capgen_capabilities::__SOURCES;
use indexmap::IndexSet;
use serde_json::json;
use toml::{Table, Value, toml};

use super::templates::{Files, Templates};
use crate::describe::backend::Backend;
use crate::error::Result;
use crate::model::Model;

const FACADE: &str = "capgen-capabilities";

/// The expression by which a catalog reaches its API's support.
pub fn support(model: &Model) -> String {
    let path = |module| format!("{module}::SUPPORT");
    let own = model.backend.feature.map_or("Support::NONE".to_owned(), path);
    let search = |toolkit: &Backend| toolkit.feature.map_or("Support::WHEELS".to_owned(), path);
    model.toolkit.map_or(own.clone(), |toolkit| format!("{own}.found_by({})", search(toolkit)))
}

/// The features of the run-time crate without which the bindings don't compile.
pub fn required_features(model: &Model) -> Vec<&'static str> {
    let of_one = |model: &Model| {
        let supports = [model.backend].into_iter().chain(model.toolkit);
        let operations = (!model.families.is_empty()).then_some("operations");
        supports.filter_map(|support| support.feature).chain(operations)
    };
    Vec::from_iter(IndexSet::<_>::from_iter(model.with_needed().into_iter().flat_map(of_one)))
}

/// The facade under the name `package`, and the crates that these of its features can turn on.
/// Without a list, it has every feature but the generator's own.
pub fn copy(package: &str, features: Option<Vec<&str>>, templates: &Templates) -> Result<Files> {
    let (facade, members) = __SOURCES;
    let parse =
        |text: &str| text.parse::<Table>().map(Value::Table).expect("cargo has read this manifest");
    let name_of = |manifest: &Value| manifest["package"]["name"].as_str().map(str::to_owned);
    let manifests = members.iter().map(|(manifest, ..)| *manifest).chain([facade]).map(parse);
    let manifests = BTreeMap::from_iter(manifests.filter_map(|own| Some((name_of(&own)?, own))));

    let mut needs = Needs { manifests: &manifests, found: BTreeSet::new() };
    let for_users = entries(manifests[FACADE].get("features")).map(|(name, _)| name);
    let for_users = for_users.filter(|name| *name != "__sources");
    needs.add(FACADE, features.unwrap_or_else(|| for_users.collect()));

    let used = needs.dependencies(FACADE).map(|(name, keys)| {
        json!({ "package": name, "crate": name.replace('-', "_"), "is_optional": is_optional(keys) })
    });
    let version = env!("CARGO_PKG_VERSION");
    let data = json!({ "api": { "generator": version }, "it": Vec::from_iter(used) });
    let mut files = Files::from([
        ("Cargo.toml".to_owned(), needs.manifest(FACADE, package)),
        ("rustfmt.toml".to_owned(), include_str!("../../rustfmt.toml").to_owned()),
        ("src/lib.rs".to_owned(), templates.render("runtime.rs", &data)?),
    ]);
    files.extend(super::package::licences());
    for (manifest, readme, sources) in members {
        let Some(name) = name_of(&parse(manifest)).filter(|name| needs.has(name, ITSELF)) else {
            continue;
        };
        files.insert(format!("{name}/Cargo.toml"), needs.manifest(&name, package));
        files.insert(format!("{name}/README.md"), readme.replace("\r\n", "\n"));
        for (path, source) in crate::embedded::files(sources) {
            files.insert(format!("{name}/src/{path}"), source.replace("\r\n", "\n"));
        }
    }
    Ok(files)
}

/// The parts of our crates that a copy must have.
struct Needs<'a> {
    manifests: &'a BTreeMap<String, Value>,
    /// Each is a crate, with a feature, an optional dependency or [`ITSELF`].
    found: BTreeSet<(&'a str, &'a str)>,
}

const ITSELF: &str = "";

impl<'a> Needs<'a> {
    /// Follows the features until nothing is added. `other/feature` never brings in `other`, so a
    /// copy does not get another API's support for the sake of its readers.
    fn add(&mut self, name: &'a str, features: Vec<&'a str>) {
        self.found.extend(features.into_iter().chain([ITSELF]).map(|feature| (name, feature)));
        loop {
            let mut found = self.found.clone();
            for &(name, feature) in &self.found {
                let Some(manifest) = self.manifests.get(name) else { continue };
                for entry in texts(manifest.get("features").and_then(|all| all.get(feature))) {
                    found.extend(self.turned_on(name, entry));
                }
                for (other, keys) in self.dependencies(name) {
                    found.extend(
                        texts(keys.get("features")).chain([ITSELF]).map(|feature| (other, feature)),
                    );
                }
            }
            if found == std::mem::replace(&mut self.found, found.clone()) {
                return;
            }
        }
    }

    fn has(&self, name: &str, part: &str) -> bool {
        self.found.contains(&(name, part))
    }

    /// What one entry of a feature turns on, unless it is about a crate that is left out.
    fn turned_on(&self, name: &'a str, entry: &'a str) -> Option<(&'a str, &'a str)> {
        let Some((other, feature)) = entry.split_once('/') else {
            return Some((name, entry.trim_start_matches("dep:")));
        };
        let other = other.trim_end_matches('?');
        self.dependencies(name).any(|(used, _)| used == other).then_some((other, feature))
    }

    fn dependencies(&self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.kept(name, self.manifests[name].get("dependencies"))
    }

    fn kept(
        &self,
        name: &'a str,
        dependencies: Option<&'a Value>,
    ) -> impl Iterator<Item = (&'a str, &'a Value)> {
        entries(dependencies)
            .filter(move |(other, keys)| !is_optional(keys) || self.has(name, other))
    }

    /// A manifest that is the same whether this capgen was built from a checkout or from packages.
    fn manifest(&self, name: &'a str, package: &str) -> String {
        // Names of their own keep two copies apart in one lock file.
        let renamed = |name: &str| match name {
            FACADE => package.to_owned(),
            _ => name.replacen("capgen", package, 1),
        };
        let dependencies = |owner: &'a Value| {
            let rewritten = self.kept(name, owner.get("dependencies")).map(|(other, keys)| {
                let mut keys = BTreeMap::from_iter(match keys {
                    Value::Table(keys) => {
                        keys.iter().map(|(key, value)| (key.as_str(), value.clone())).collect()
                    }
                    version => vec![("version", version.clone())],
                });
                if self.manifests.contains_key(other) {
                    let up = if name == FACADE { "" } else { "../" };
                    keys.insert("package", renamed(other).into());
                    keys.insert("path", format!("{up}{other}").into());
                }
                (other, keys)
            });
            Value::from(BTreeMap::from_iter(rewritten))
        };
        let own = &self.manifests[name];
        let features = entries(own.get("features")).filter(|(feature, _)| self.has(name, feature));
        let features = Value::from(BTreeMap::from_iter(features.map(|(feature, list)| {
            let kept = texts(Some(list)).filter(|entry| self.turned_on(name, entry).is_some());
            (feature, Vec::from_iter(kept))
        })));
        let targets = entries(own.get("target"))
            .map(|(target, keys)| (target, BTreeMap::from([("dependencies", dependencies(keys))])));
        let (targets, dependencies) =
            (Value::from(BTreeMap::from_iter(targets)), dependencies(own));
        let (renamed, version) = (renamed(name), env!("CARGO_PKG_VERSION"));
        let rust_version = own["package"]["rust-version"].clone();
        let mut manifest = toml! {
            [package]
            name = renamed
            version = version
            edition = "2024"
            rust-version = rust_version
            license = "MIT OR Apache-2.0"
            publish = false

            [lib]
            doctest = false
            test = false

            // The sources also name the features that these bindings have no use for.
            [lints.rust]
            unexpected_cfgs = "allow"
        };
        let sections =
            [("features", features), ("dependencies", dependencies), ("target", targets)];
        let sections =
            sections.into_iter().filter(|(_, keys)| entries(Some(keys)).next().is_some());
        manifest.extend(sections.map(|(section, keys)| (section.to_owned(), keys)));
        format!("# A copy of {name} {version}, made by capgen. Do not edit.\n\n{manifest}")
    }
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&str, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn texts(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

fn is_optional(dependency: &Value) -> bool {
    dependency.get("optional").is_some()
}
