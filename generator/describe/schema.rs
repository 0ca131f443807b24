//! A description as it is written. `docs/descriptions.md` explains every key.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::backend::{self, Backend};
use super::calls::{Calls, Info, Roles, Threads, Variant};
use super::discovery::{Fields, Object, Question, ReadAs, Resolver, Source, Statuses, Target};
pub use super::values::Text;
use super::values::{Advertised, Defines, List, Needed, TextOr};
pub use crate::facts::Scope;
use crate::facts::VersionText;
use crate::facts::{IntegerKind, Lookup};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Api {
    /// Read before the rest, since a newer format may have keys that this one lacks.
    #[serde(default, rename = "format")]
    _format: serde::de::IgnoredAny,
    pub extends: Option<Text>,
    #[serde(default, rename = "include")]
    _include: serde::de::IgnoredAny,
    pub name: Text,
    #[serde(rename = "crate")]
    pub crate_name: Option<Text>,
    pub title: Option<String>,
    pub short_title: Option<String>,
    pub license: Option<String>,
    #[serde(default)]
    pub package: Package,
    pub link: Option<Text>,
    #[serde(default = "backend::plain", deserialize_with = "backend::named")]
    pub backend: &'static Backend,
    #[serde(default)]
    pub abi: Abi,
    #[serde(default)]
    pub safe_to_load: bool,

    #[serde(default)]
    pub importer: Importer,
    #[serde(default)]
    pub headers: List,
    #[serde(default)]
    pub registries: List,
    #[serde(default)]
    pub registry_apis: List,
    #[serde(default)]
    pub include_paths: List,
    #[serde(default)]
    pub defines: Defines,
    #[serde(default)]
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command imports CUDA"))]
    pub import_internal: List,
    pub imported: Option<Text>,

    #[serde(default)]
    pub uses: List,
    #[serde(default)]
    pub dependencies: toml::Table,

    pub libraries: Spanned<Libraries>,
    #[serde(default)]
    pub search: Search,
    pub version: Option<Spanned<VersionQuery>>,
    #[serde(default)]
    pub handles: Handles,

    #[serde(default)]
    pub status: Statuses,
    #[serde(default)]
    pub targets: IndexMap<Spanned<Scope>, Target>,
    #[serde(default)]
    pub resolvers: IndexMap<Text, Resolver>,
    #[serde(default)]
    pub objects: IndexMap<Text, Object>,
    #[serde(default)]
    pub properties: IndexMap<Text, Spanned<TextOr<Question>>>,
    #[serde(default)]
    pub fields: Vec<Spanned<Fields>>,
    #[serde(default)]
    pub read_as: IndexMap<Text, ReadAs>,

    #[serde(default)]
    pub extensions: IndexMap<Text, Extension>,
    #[serde(default)]
    pub functions: IndexMap<Text, Function>,
    #[serde(default)]
    pub types: IndexMap<Text, Type>,
    #[serde(default)]
    pub constants: IndexMap<Text, Constant>,
    pub helpers: Option<Text>,
    pub fallbacks: Option<Fallbacks>,
    #[serde(default)]
    pub operations: IndexMap<Text, Family>,
    #[serde(default)]
    pub calls: Calls,
    #[serde(default)]
    pub info: IndexMap<Text, Spanned<TextOr<Info>>>,
}

/// What a registry shows of the generated crate.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub version: Option<Text>,
    pub description: Option<String>,
    pub repository: Option<String>,
    pub keywords: Option<Vec<String>>,
    pub credit: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Abi {
    #[default]
    C,
    #[serde(rename = "system")]
    System,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Importer {
    #[default]
    Headers,
    #[serde(alias = "opencl-registry")]
    Registry,
    CudaTypedefs,
    Bitcode,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Libraries {
    pub linux: List,
    pub macos: List,
    pub windows: List,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    pub folders: List,
    pub subfolders: List,
    pub wheels: Option<List>,
    pub companions: List,
    pub driver: bool,
    #[serde(deserialize_with = "backend::toolkit")]
    pub toolkit: Option<&'static Backend>,
}

impl Search {
    /// The support whose search takes the place of the system's.
    pub fn searcher(&self) -> Option<&'static Backend> {
        let has_wheels = self.wheels.as_ref().is_some_and(|wheels| !wheels.is_empty());
        self.toolkit.or(has_wheels.then_some(&backend::WHEELS))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionQuery {
    pub function: Text,
    pub scale: Option<Spanned<[u32; 2]>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handles {
    pub platform: Option<Text>,
    pub device: Option<Text>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extension {
    pub doc: Option<String>,
    pub deprecated: Option<String>,
    pub scope: Option<Spanned<Scope>>,
    pub since: Option<Spanned<VersionText>>,
    pub removed_in: Option<Spanned<VersionText>>,
    pub requires: Option<Text>,
    pub needs: IndexMap<Text, Spanned<Needed>>,
    pub includes: Option<Text>,
    pub advertised: Option<Spanned<Advertised>>,
    pub answers: Option<Source>,
    pub min_revision: Option<Spanned<VersionText>>,
    pub attributes: Vec<Attribute>,
    pub compute_capability: Option<Spanned<VersionText>>,

    pub functions: List,
    pub groups: List,
    pub rest: bool,
    pub exclude: List,
    pub optional: IndexMap<Text, Text>,
    pub types: List,
    pub constants: List,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    pub name: Text,
    pub of: Option<Scope>,
    pub bits: Option<Text>,
    pub since: Option<VersionText>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Function {
    pub doc: Option<String>,
    pub deprecated: Option<String>,
    pub since: Option<Spanned<VersionText>>,
    pub removed_in: Option<Spanned<VersionText>>,
    pub requires: Option<Text>,
    pub aliases: List,
    pub exports: List,
    pub lookup: Option<Spanned<Lookup>>,
    pub proof: Option<Text>,
    pub signature: Option<Text>,
    pub returns: Option<Text>,
    pub parameters: IndexMap<Text, Text>,
    pub fallback: Option<Spanned<Fallback>>,
    pub link: Option<Text>,

    pub roles: Option<Roles>,
    pub safe: Option<Spanned<bool>>,
    pub safety: Option<String>,
    pub unreviewed: Option<Spanned<bool>>,
    pub method: Option<Text>,
    pub variants: IndexMap<Text, Variant>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fallback {
    pub file: Option<Text>,
    pub function: Option<Text>,
    pub needs: Option<Text>,
    pub doc: Option<String>,
    pub timing: Option<String>,
    pub before_revision: Option<Spanned<VersionText>>,
    pub without: List,
    pub fills_gap: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fallbacks {
    pub baseline: Text,
    #[serde(default)]
    pub shared: List,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Type {
    pub rust: Option<Text>,
    pub kind: Option<Spanned<IntegerKind>>,
    pub fields: IndexMap<Text, Text>,
    pub constants: List,

    pub handle: Option<Text>,
    pub release: Option<Text>,
    pub retain: Option<Text>,
    pub threads: Option<Spanned<Threads>>,
    pub enter: Option<Text>,
    pub leave: Option<Text>,
    pub within: Option<Text>,
}

impl Type {
    pub fn is_a_handle(&self) -> bool {
        self.handle.is_some() || self.release.is_some()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    #[serde(rename = "type")]
    pub ty: Option<Text>,
    pub value: Option<i64>,
    pub doc: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    pub list: Text,
    pub describe: Text,
    pub create: Text,
    pub error: Option<Text>,
    #[serde(default)]
    pub inputs: List,
}
