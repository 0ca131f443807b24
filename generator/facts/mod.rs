//! What an importer learns: declarations, and none of the vendor's prose.

mod by_type;
mod file;
pub mod layout;
mod merge;
mod types;
mod words;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::by_type::ConstantsByType;
pub use self::types::{
    BitField, Definition, Field, IntegerKind, PRIMITIVES, Record, Shape, Signature, Type, Types,
};
pub use self::words::{Scope, VersionText, release_suffix, unpack_version};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub extensions: IndexMap<String, Extension>,
    pub functions: IndexMap<String, Function>,
    /// Functions that Rust can't call correctly, each with the reason.
    pub unbindable: IndexMap<String, String>,
    /// The function behind each name that a macro gives one, as `#define foo_init foo_init_v2` does.
    pub documented_names: IndexMap<String, String>,
    pub types: Types,
    pub constants: IndexMap<String, Constant>,
    /// What a library said of its operations, by family.
    pub operations: IndexMap<String, Vec<Operation>>,
}

impl Facts {
    /// The export behind a function's name.
    pub fn symbol<'a>(&'a self, name: &'a str) -> &'a str {
        self.functions.get(name).and_then(|function| function.export.as_deref()).unwrap_or(name)
    }

    /// Each documented name, with its function.
    pub fn documented(&self) -> impl Iterator<Item = (&str, &str)> {
        let names =
            self.documented_names.iter().map(|(name, function)| (name.as_str(), function.as_str()));
        names.filter(|(_, function)| self.functions.contains_key(*function))
    }

    /// The name that each function has without its version, as `foo_init_v2` has `foo_init`. Other macros
    /// are mostly names that a function once had.
    pub fn unversioned_names(&self) -> HashMap<&str, &str> {
        let is_within = |(name, function): &(&str, &str)| {
            let mut letters = function.chars();
            name.chars().all(|letter| letters.any(|next| next == letter))
        };
        let mut names: Vec<_> = self.documented().filter(is_within).collect();
        names.sort_by_key(|(name, _)| name.len());
        names.into_iter().map(|(name, function)| (function, name)).collect()
    }

    /// Drops every type that is not wanted for itself or needed by something that stays.
    pub fn keep_types(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let mut roots: Vec<_> =
            self.types.0.keys().map(String::as_str).filter(|name| is_wanted(name)).collect();
        let signatures = self.functions.values().flat_map(|function| function.signature.types());
        for ty in signatures.chain(self.constants.values().map(|constant| &constant.ty)) {
            ty.mentions(&mut roots);
        }
        let needed: HashSet<String> =
            self.types.closure(roots).into_iter().map(str::to_owned).collect();
        self.types.0.retain(|name, _| needed.contains(name));
    }

    /// Replaces every use of a type for whose name `new` has another.
    pub fn substitute(&mut self, new: &impl Fn(&str) -> Option<Type>) {
        let signatures =
            self.functions.values_mut().flat_map(|function| function.signature.types_mut());
        let definitions =
            self.types.0.values_mut().flat_map(|definition| definition.shape.types_mut());
        let constants = self.constants.values_mut().map(|constant| &mut constant.ty);
        signatures.chain(definitions).chain(constants).for_each(|ty| ty.substitute(new));
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An extension that the source itself defines.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Extension {
    #[serde(skip_serializing_if = "is_default")]
    pub scope: Option<Scope>,
    /// Whether drivers list it by name.
    #[serde(skip_serializing_if = "is_default")]
    pub advertised: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<VersionText>,
    /// The revision whose signatures these are.
    #[serde(skip_serializing_if = "is_default")]
    pub revision: Option<VersionText>,
    #[serde(skip_serializing_if = "is_default")]
    pub requires: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub includes: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub functions: Vec<String>,
    /// Those of `functions` that a later import brought, and so are optional.
    #[serde(skip_serializing_if = "is_default")]
    pub added_later: Vec<String>,
    /// The requirement of each of `functions` that only some of its targets have.
    #[serde(skip_serializing_if = "is_default")]
    pub conditions: IndexMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub types: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub constants: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Function {
    pub signature: Signature,
    /// The export, where an assembler label makes it differ from the name.
    #[serde(skip_serializing_if = "is_default")]
    pub export: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub lookup: Lookup,
    /// The section of the header that declares it.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<VersionText>,
    /// The last version before its deprecation.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated_after: Option<VersionText>,
    /// Paragraphs from the vendor's manual, which only a user's own facts hold.
    #[serde(skip_serializing_if = "is_default")]
    pub manual: Vec<String>,
    /// The functions that it was promoted from.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// By the name of a parameter, or `return`. With them, it gets a shaped call.
    #[serde(skip_serializing_if = "is_default")]
    pub roles: Option<IndexMap<String, Role>>,
}

/// What the source says a parameter is for, in the keys that a description has for it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Role {
    #[serde(skip_serializing_if = "is_default")]
    pub is: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub items: Option<Items>,
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub also: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Items {
    Fixed(u32),
    Parameter(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Operation {
    pub name: String,
    pub doc: String,
    /// Each argument's name, type string and description.
    pub arguments: Vec<[String; 3]>,
}

/// How a function's address is asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Lookup {
    #[default]
    Export,
    /// In bitcode, with this type in LLVM's spelling.
    Bitcode(String),
    /// By base name, and the packed version that brought the signature.
    Versioned {
        base: String,
        version: u32,
        /// The export and the version of its per-thread-stream form.
        #[serde(default, skip_serializing_if = "is_default")]
        per_thread: Option<(String, u32)>,
    },
    /// From the description's resolver of this name.
    #[serde(untagged)]
    Resolver(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Constant {
    #[serde(rename = "type")]
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Value {
    Signed(i64),
    Unsigned(u64),
    /// As `f64` prints it, since JSON has no infinity.
    Float {
        float: String,
    },
    Text {
        text: String,
    },
    /// A string that is not UTF-8 or has a zero in it, without the zero at its end.
    Bytes {
        bytes: Vec<u8>,
    },
}

impl Constant {
    pub fn string(bytes: Vec<u8>) -> Self {
        let value = match str::from_utf8(&bytes) {
            Ok(text) if !text.contains('\0') => Value::Text { text: text.to_owned() },
            _ => Value::Bytes { bytes },
        };
        Self { ty: Type::ConstPtr(Type::named("c_char").into()), value }
    }
}

impl Value {
    pub fn from_float(value: f64) -> Self {
        Self::Float { float: format!("{value:?}") }
    }

    pub fn from_integer(value: i128) -> Self {
        i64::try_from(value).map_or(Self::Unsigned(value as u64), Self::Signed)
    }

    pub fn integer(&self) -> Option<i128> {
        match *self {
            Self::Signed(value) => Some(value.into()),
            Self::Unsigned(value) => Some(value.into()),
            Self::Float { .. } | Self::Text { .. } | Self::Bytes { .. } => None,
        }
    }
}
