//! The keys that shape calls for Rust. `docs/roles.md` explains them.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::values::{List, Literal, Text, TextOr};

/// By the name of a parameter, or `return`.
pub type Roles = IndexMap<Text, Spanned<TextOr<Role>>>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calls {
    pub skip: bool,
    pub baseline: Option<Text>,
    pub prefix: String,
    pub words: List,
    pub roles: Roles,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    pub is: Option<Text>,
    pub items: Option<Spanned<Literal>>,
    pub bytes: Option<Text>,
    pub sizes: Option<Text>,
    pub room: Option<Text>,
    pub count: Option<Text>,
    pub length: Option<Text>,
    pub id: Option<Text>,
    #[serde(rename = "type")]
    pub ty: Option<Text>,
    pub optional: Option<Spanned<bool>>,
    pub value: Option<Spanned<Literal>>,
    pub with: Option<Text>,
    pub fields: Option<Spanned<IndexMap<Text, Spanned<Literal>>>>,
    pub keeps: Option<Text>,
    pub part_of: Option<Text>,
    pub release: Option<Text>,
    pub also: Vec<Spanned<Literal>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variant {
    pub roles: Roles,
    pub safe: Option<Spanned<bool>>,
    pub safety: Option<String>,
    pub doc: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Threads {
    Any,
    OneAtATime,
}

/// The long form of an entry of `[info]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Info {
    pub sizes: Text,
}
