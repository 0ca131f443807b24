//! An API's extensions, functions and fallbacks.

use capgen_capabilities::__private as rt;
use capgen_capabilities::Version;
use indexmap::IndexMap;

use super::calls::Calls;
use super::condition::{Condition, Lister, Origin, dependencies};
use super::discovery::{Discovery, Property};
use crate::describe::backend::Backend;
use crate::describe::schema::{Abi, Package};
use crate::facts::{Constant, Lookup, Scope, Signature, Types};

#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub title: String,
    pub short_title: String,
    pub crate_name: String,
    pub license: Option<String>,
    pub package: Package,
    pub backend: &'static Backend,
    /// The support whose search finds it.
    pub toolkit: Option<&'static Backend>,
    pub abi: Abi,
    pub safe_to_load: bool,
    /// The built-in API that it extends.
    pub base: Option<String>,
    pub search: rt::Search,
    pub discovery: Discovery,
    pub properties: IndexMap<String, Property>,
    /// An extension's position is its index at run time.
    pub extensions: IndexMap<String, Extension>,
    pub functions: IndexMap<String, Function>,
    pub types: Types,
    /// The path of each type that is taken from another crate.
    pub foreign_types: IndexMap<String, String>,
    /// The types that other crates take from this one, so that a subset keeps them.
    pub lent_types: Vec<String>,
    /// Those crates, as `Cargo.toml` has them.
    pub dependencies: toml::Table,
    pub constants: IndexMap<String, Constant>,
    pub constant_docs: IndexMap<String, String>,
    /// Rust source whose public items go beside the types.
    pub helpers: Option<String>,
    pub fallbacks: Option<Fallbacks>,
    pub gaps: Gaps,
    pub families: Vec<Family>,
    pub calls: Calls,
}

#[derive(Clone, Debug)]
pub struct Extension {
    pub doc: Option<String>,
    pub deprecated: Option<String>,
    pub scope: Scope,
    pub conditions: Vec<Condition>,
    pub base: Option<String>,
    /// The object that its table comes from, if its functions belong to one.
    pub owner: Option<String>,
    /// The object that it has to be enabled on, before the library's resolver gives its functions.
    pub enabled_on: Option<String>,
    /// The widest kind of target that can give all of its functions' addresses.
    pub resolved_by: Scope,
    /// In the order of the table's fields: the required, the optional and then the variadic.
    pub members: Vec<Member>,
    pub types: Vec<String>,
    pub constants: Vec<String>,
    /// `false` for one that a subset keeps only in order to judge others.
    pub public: bool,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub function: String,
    /// Why it may be absent.
    pub optional: Option<String>,
    /// `false` where only another extension vouches for it.
    pub is_proven: bool,
    /// The function's conditions, less those that its extension implies.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    pub symbol: String,
    /// The names that the header's macros give it.
    pub documented_names: Vec<String>,
    pub lookup: Lookup,
    pub doc: Option<String>,
    pub deprecated: Option<String>,
    pub manual: Vec<String>,
    /// The address of its vendor's page.
    pub link: Option<String>,
    /// The extensions that vouch for it.
    pub extensions: Vec<String>,
    pub deprecated_after: Option<Version>,
    pub since: Option<Version>,
    pub conditions: Vec<Condition>,
    pub aliases: Vec<Alias>,
    /// The one extension that vouches for it, though others have it too.
    pub proof: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub function: String,
    /// The extension that it counts with.
    pub extension: Option<String>,
    /// What it needs besides its function's own conditions.
    pub conditions: Vec<Condition>,
}

impl Alias {
    /// One that counts wherever its function is found.
    pub fn of(function: impl Into<String>) -> Self {
        Self { function: function.into(), extension: None, conditions: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Fallbacks {
    pub baseline: String,
    /// The object that has the table, if the baseline belongs to one.
    pub owner: Option<String>,
    pub functions: IndexMap<String, Fallback>,
    /// Rust source by module name.
    pub modules: IndexMap<String, String>,
    /// The modules that hold helpers for the others.
    pub shared: Vec<String>,
}

/// The fallbacks that fill an ordinary table's slot where the library lacks the function.
#[derive(Clone, Debug, Default)]
pub struct Gaps {
    pub functions: IndexMap<String, GapFiller>,
    /// Rust source by module name.
    pub modules: IndexMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct GapFiller {
    pub module: String,
    pub function: String,
    pub doc: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Fallback {
    pub extensions: Vec<String>,
    /// `None` for a function that has only aliases.
    pub emulation: Option<Emulation>,
}

#[derive(Clone, Debug)]
pub struct Emulation {
    pub conditions: Vec<Condition>,
    /// The module and name of the Rust function, unless an earlier revision is called as it is.
    pub rust_function: Option<(String, String)>,
    /// The signature of the earlier revision that it calls.
    pub earlier: Option<Signature>,
    pub doc: Option<String>,
    pub timing: Option<String>,
}

/// The operations that three of a library's functions list, describe and create.
#[derive(Clone, Debug)]
pub struct Family {
    pub name: String,
    pub functions: &'static rt::Family,
    /// The name of the type that `create` gives.
    pub handle: Option<String>,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    /// As it is advertised: `family.name`.
    pub name: String,
    pub doc: String,
    pub arguments: Vec<Argument>,
    /// The arguments that are not given when it is created.
    pub inputs: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: String,
    pub doc: String,
    pub kind: Kind,
    pub required: bool,
    pub default: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A Rust type that can be spelt as the library's text.
    Rust(String),
    Choice {
        texts: Vec<String>,
        or_none: bool,
    },
}

impl Extension {
    /// The extensions that it can't be supported without judging.
    pub fn dependencies(&self) -> Vec<&str> {
        let mut names = dependencies(&self.conditions);
        names.extend(self.base.as_deref());
        names
    }
}

impl Model {
    /// The crate's name as Rust code spells it.
    pub fn crate_identifier(&self) -> String {
        self.crate_name.replace('-', "_")
    }

    /// This API, and each other one that it loads in order to judge its extensions.
    pub fn with_needed(&self) -> Vec<&Self> {
        let needed = self.properties.values().flat_map(|property| match &property.origin {
            Origin::Listed(Lister::OtherApi(need)) => need.other.with_needed(),
            _ => Vec::new(),
        });
        [self].into_iter().chain(needed).collect()
    }

    /// The fallback table, unless it belongs to an object.
    pub fn fallbacks_of_targets(&self) -> Option<&Fallbacks> {
        self.fallbacks.as_ref().filter(|fallbacks| fallbacks.owner.is_none())
    }

    /// The extensions that filling a function's slot may judge.
    pub fn consulted_for<'a>(&'a self, function: &str) -> Vec<&'a str> {
        let function = &self.functions[function];
        let mut names = dependencies(&function.conditions);
        for alias in &function.aliases {
            names.extend(alias.extension.as_deref());
            names.extend(dependencies(&alias.conditions));
            names.extend(dependencies(&self.functions[&alias.function].conditions));
        }
        names
    }

    /// Every extension that judging this one may judge.
    pub fn consulted_by<'a>(&'a self, extension: &'a Extension) -> Vec<&'a str> {
        let mut names = extension.dependencies();
        names.extend(
            extension.members.iter().flat_map(|member| self.consulted_for(&member.function)),
        );
        names
    }

    /// The names that a mask can hold.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let functions = self.functions.values().map(|function| &function.symbol);
        let described = self.extensions.keys().chain(functions).chain(self.properties.keys());
        described.chain(self.operation_names()).map(String::as_str)
    }

    pub fn operation_names(&self) -> impl Iterator<Item = &String> {
        self.families.iter().flat_map(|family| &family.operations).map(|operation| &operation.name)
    }
}
