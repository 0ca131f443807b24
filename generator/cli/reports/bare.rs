//! A catalog for an API that a report has and no description does. It knows the portable
//! properties, and leaves every other name to the report's verdicts.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use capgen_capabilities::__private::{
    Api, Catalog, Level, Listing, Object, Reach, Scope, Search, Value,
};
use capgen_capabilities::report::{ApiReport, TargetReport};

use super::witnesses;
use crate::leak;
use crate::lower::{Lowered, portable_catalog};
use crate::validate::PORTABLE;

pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| portable_catalog(&[]));
    &CATALOG
}

/// All that a bare API takes from its report.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Outline {
    name: String,
    /// The kinds of target that it has, widest first.
    scopes: Vec<Scope>,
    /// The kinds of object that tell of the machine.
    objects: BTreeSet<String>,
    /// The portable names that it uses for something else.
    own_names: Vec<&'static str>,
}

impl Outline {
    pub fn of(name: &str, report: &ApiReport) -> Self {
        let targets = &report.targets;
        let has = |scope: &Scope| targets.iter().any(|target| target.scope == scope.as_str());
        let own = PORTABLE.iter().filter(|portable| portable.is_optional).filter(|portable| {
            targets.iter().any(|target: &TargetReport| {
                let value = target.properties.get(portable.name);
                value.is_some_and(|json| Value::from_json(portable.form, json).is_none())
                    || target.extensions.contains_key(portable.name)
            })
        });
        Self {
            name: name.to_owned(),
            scopes: [Scope::Library, Scope::Platform, Scope::Device]
                .into_iter()
                .filter(has)
                .collect(),
            objects: witnesses(report).filter_map(|saved| saved.object.clone()).collect(),
            own_names: own.map(|portable| portable.name).collect(),
        }
    }
}

pub fn api(Outline { name, scopes, objects, own_names }: &Outline) -> Lowered {
    let catalog = leak::one(portable_catalog(own_names));
    let level = |scope| Level {
        scope,
        only_a_loader: !scopes.contains(&scope),
        judges_alone: true,
        listing: Listing::Root,
        parent: None,
        name: None,
        named_by: None,
        version: &[],
        is_uncapped: false,
        version_prefix: None,
        advertised: &[],
        separators: "",
        any_case: false,
        hidden_by: &[],
        revisions: &[],
    };
    let object = |name| Object {
        name: leak::text(name),
        scope: Scope::Library,
        identity: Some(level(Scope::Library)),
        reached_by: Reach::Handle { is_pointer: false },
        has_own_extensions: false,
        opt_in: "",
    };
    let listed = scopes.iter().copied().filter(|scope| *scope != Scope::Library);
    let api = Api {
        support: capgen_capabilities::__private::Support::NONE,
        name: leak::text(name),
        title: leak::text(name),
        base: None,
        search: Search::default(),
        statuses: &[],
        required: &[],
        needs_version: false,
        init: None,
        survives_fork: true,
        levels: leak::all([Scope::Library].into_iter().chain(listed).map(level)),
        objects: leak::all(objects.iter().map(object)),
        essentials: catalog,
        reads_names: None,
        property_count: catalog.properties.len(),
        entry_point_count: 0,
        extension_count: 0,
        names: "",
    };
    Lowered { api: leak::one(api), catalog }
}
