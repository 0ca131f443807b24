//! Printing the `Api`, and sharing what it points at out among statics.

use std::collections::{HashMap, HashSet};
use std::ffi::CStr;
use std::fmt::Debug;

use capgen_capabilities::__private::{Api, Level, Listing, Object, OtherApi, Search};
use capgen_capabilities::Version;
use serde_json::{Value as Json, json};

use crate::lower::Lowered;
use crate::model::Model;
use crate::render::runtime;
use crate::rust::spelling::{block, string};

/// The statics of each module of `catalog/`.
pub struct Printed {
    pub root: Vec<Json>,
    pub calls: Vec<Json>,
}

pub fn print(Lowered { api, catalog }: Lowered, model: &Model) -> Printed {
    let taken = ["API", "CATALOG", "ESSENTIALS", "NAMES", "ALL_NAMES"].map(String::from).into();
    let support = |model: &Model| (model.name.clone(), runtime::support(model));
    let supports = model.with_needed().into_iter().map(support).collect();
    let mut printer = Printer { taken, supports, ..Printer::default() };
    let is_whole = std::ptr::eq(api.essentials, catalog);
    let essentials = if is_whole { "CATALOG" } else { "ESSENTIALS" };
    let mut root =
        vec![declaration("API", "Api", printer.api(api, &format!("&{essentials}"), "NAMES"))];
    if !is_whole {
        root.push(declaration(essentials, "Catalog", printer.catalog(api.essentials)));
    }
    root.push(declaration("CATALOG", "Catalog", printer.catalog(catalog)));
    Printed { root, calls: printer.statics }
}

fn declaration(name: &str, ty: &str, source: String) -> Json {
    json!({ "name": name, "type": ty, "source": source })
}

#[derive(Default)]
pub struct Printer {
    /// The name of each shared value's static, by the value's address and type.
    names: HashMap<(usize, &'static str), String>,
    statics: Vec<Json>,
    taken: HashSet<String>,
    /// By an API's name, the expression for its function pointers, which can't be printed.
    supports: HashMap<String, String>,
    /// The static of each function's first call, and its fields.
    pub(super) first_calls: HashMap<&'static CStr, (String, Vec<String>)>,
}

/// Each `field: source`.
macro_rules! fields {
    ($($field:ident: $source:expr),* $(,)?) => {
        [$(format!("{}: {}", stringify!($field), $source)),*]
    };
}

/// `Name { field: source, .. }`.
macro_rules! structure {
    ($name:literal { $($fields:tt)* }) => {
        block(concat!($name, " {"), super::printer::fields! { $($fields)* }, "}")
    };
}
pub(super) use {fields, structure};

pub fn option(source: Option<String>) -> String {
    source.map_or("None".to_owned(), |source| format!("Some({source})"))
}

pub fn slice(items: impl IntoIterator<Item = String>) -> String {
    block("&[", items, "]")
}

pub fn strings(texts: &[&str]) -> String {
    slice(texts.iter().map(|text| string(text)))
}

pub fn version(version: Version) -> String {
    format!("Version::of({:?})", version.numbers())
}

/// A variant without references, as it prints for debugging.
pub fn variant(enumeration: &str, value: impl Debug) -> String {
    format!("{enumeration}::{value:?}")
}

/// A long text of words, over several lines.
pub fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in words.into_iter().map(|word| format!("{} ", word.escape_default())) {
        match lines.last_mut().filter(|line| line.len() + word.len() < 88) {
            Some(line) => line.push_str(&word),
            None => lines.push(word),
        }
    }
    let lines: String = lines.iter().map(|line| format!("    {line}\\\n")).collect();
    if lines.is_empty() { string("") } else { format!("\"\\\n{lines}\"") }
}

impl Printer {
    /// A reference to a value's static, which is printed when it is first met. `source` is told its name.
    pub fn shared<T>(
        &mut self,
        value: &'static T,
        ty: &'static str,
        about: &str,
        source: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        let key = (std::ptr::from_ref(value).addr(), ty);
        if !self.names.contains_key(&key) {
            let stem =
                about.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
            let mut names =
                [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
            let name = names.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
            self.names.insert(key, name.clone());
            let source = source(self, &name);
            self.statics.push(declaration(&name, ty, source));
        }
        format!("&{}", self.names[&key])
    }

    pub fn other_api(&mut self, other: &OtherApi) -> String {
        let name = other.api.name;
        let catalog = |printer: &mut Self, catalog| {
            let about = format!("{name}_catalog");
            printer.shared(catalog, "Catalog", &about, |printer, _| printer.catalog(catalog))
        };
        let essentials = catalog(self, other.api.essentials);
        let api = |printer: &mut Self, _: &str| printer.api(other.api, &essentials, &string(""));
        structure!("&OtherApi" {
            api: self.shared(other.api, "Api", &format!("{name}_api"), api),
            catalog: catalog(self, other.catalog),
            requirement: string(other.requirement),
            open: "open_other",
        })
    }

    fn api(&mut self, api: &Api, essentials: &str, names: &str) -> String {
        let statuses = api.statuses.iter().map(|status| {
            format!(
                "Status {{ code: {}, name: {}, meaning: {} }}",
                status.code,
                option(status.name.map(string)),
                variant("Meaning", status.meaning)
            )
        });
        structure!("Api" {
            name: string(api.name),
            title: string(api.title),
            base: option(api.base.map(string)),
            search: search(&api.search),
            support: self.supports[api.name],
            statuses: slice(statuses),
            required: slice(api.required.iter().map(|function| self.entry_point(function))),
            needs_version: api.needs_version,
            init: option(api.init.map(|read| self.read_reference(read, "init"))),
            survives_fork: api.survives_fork,
            levels: slice(api.levels.iter().map(|level| self.level(level))),
            objects: slice(api.objects.iter().map(|object| self.object(object))),
            essentials: essentials,
            reads_names: option(api.reads_names.map(|_| "Judge::name_by".to_owned())),
            entry_point_count: api.entry_point_count,
            extension_count: api.extension_count,
            property_count: api.property_count,
            names: names,
        })
    }

    fn object(&mut self, object: &Object) -> String {
        structure!("Object" {
            name: string(object.name),
            scope: variant("Scope", object.scope),
            identity: option(object.identity.as_ref().map(|level| self.level(level))),
            reached_by: variant("Reach", object.reached_by),
            has_own_extensions: object.has_own_extensions,
            opt_in: words(object.opt_in.split_whitespace()),
        })
    }

    fn level(&mut self, level: &Level) -> String {
        let scope = level.scope.as_str();
        let listing = match level.listing {
            Listing::Root => "Listing::Root".to_owned(),
            Listing::Indexed { count, at } => structure!("Listing::Indexed" {
                count: self.read_reference(count, scope),
                at: option(at.map(|at| self.read_reference(at, scope))),
            }),
            Listing::Filled(lists) => {
                format!(
                    "Listing::Filled({})",
                    slice(lists.iter().map(|read| self.read_reference(read, scope)))
                )
            }
        };
        structure!("Level" {
            scope: variant("Scope", level.scope),
            only_a_loader: level.only_a_loader,
            judges_alone: level.judges_alone,
            listing: listing,
            hidden_by: slice(level.hidden_by.iter().copied().map(string)),
            parent: option(level.parent.map(|read| self.read_reference(read, "parent"))),
            name: option(level.name.map(|read| self.read_reference(read, "name"))),
            named_by: format!("{:?}", level.named_by),
            version: slice(level.version.iter().map(|read| self.read_reference(read, "version"))),
            is_uncapped: level.is_uncapped,
            version_prefix: option(level.version_prefix.map(string)),
            advertised: format!("&{:?}", level.advertised),
            separators: string(level.separators),
            any_case: level.any_case,
            revisions: format!("&{:?}", level.revisions),
        })
    }
}

fn search(search: &Search) -> String {
    structure!("Search" {
        linux: strings(search.linux),
        macos: strings(search.macos),
        windows: strings(search.windows),
        folders: strings(search.folders),
        subfolders: strings(search.subfolders),
        wheels: strings(search.wheels),
        matching: option(search.matching.map(|_| "matching".to_owned())),
        companions: strings(search.companions),
        driver: search.driver,
        bitcode: search.bitcode,
    })
}
