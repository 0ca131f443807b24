//! The catalog's conditions and derived properties, with names where a catalog has indices.

use std::sync::Arc;

use capgen_capabilities::__private::{self as rt, Family, Form, Links, Operator, Read};
use capgen_capabilities::Version;

use super::Model;

pub type Condition = rt::Condition<ByName>;
pub type Origin = rt::Origin<ByName>;
pub type Case = rt::Case<ByName>;
pub type Part = rt::Part<ByName>;

#[derive(Clone, Debug, PartialEq)]
pub struct ByName;

impl Links for ByName {
    type Text = String;
    type Texts = Vec<String>;
    type Number = i64;
    /// A constant's name and value. Without one, any bit will do.
    type Bits = Option<(String, i64)>;
    type Version = Version;
    type Extension = String;
    type Property = String;
    type Conditions = Conditions;
    type Parts = Vec<Part>;
    type Cases = Vec<Case>;
    type Query = Read;
    type Form = &'static Form;
    type Lister = Lister;
}

/// Rust code that works out a list of names.
#[derive(Clone, Debug)]
pub enum Lister {
    Family(&'static Family),
    OtherApi(Arc<Need>),
}

/// A requirement on another API's devices.
#[derive(Debug)]
pub struct Need {
    pub other: Model,
    pub requirement: String,
}

const NEEDS: &str = ".needs.";

/// The name of the property that tells whether an extension has what it needs of another API.
pub fn need_of(extension: &str, api: &str) -> String {
    format!("{extension}{NEEDS}{api}")
}

/// A type of its own, since the compiler can't derive traits through a `Vec` that holds itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions(pub Vec<Condition>);

impl std::ops::Deref for Conditions {
    type Target = [Condition];

    fn deref(&self) -> &[Condition] {
        &self.0
    }
}

/// The conditions inside all the `All`s and `Any`s.
pub fn leaves(conditions: &[Condition]) -> Vec<&Condition> {
    let mut found = Vec::new();
    for condition in conditions {
        match condition {
            Condition::All(inner) | Condition::Any(inner) => found.extend(leaves(inner)),
            leaf => found.push(leaf),
        }
    }
    found
}

pub fn extension_in(condition: &Condition) -> Option<&str> {
    condition.extension().map(String::as_str)
}

pub fn property_in(condition: &Condition) -> Option<&str> {
    condition.property().map(String::as_str)
}

/// The extensions that these conditions ask about.
pub fn dependencies(conditions: &[Condition]) -> Vec<&str> {
    leaves(conditions).into_iter().filter_map(extension_in).collect()
}

/// Whether the generator has made this property for a check, so that no user knows its name.
pub fn is_hidden(property: &str) -> bool {
    property.contains('.')
}

/// "It needs a, b, c.", or nothing.
pub fn needs(conditions: &[Condition]) -> String {
    if conditions.is_empty() {
        String::new()
    } else {
        format!("It needs {}.", join(conditions, ", "))
    }
}

fn join(conditions: &[Condition], joint: &str) -> String {
    Vec::from_iter(conditions.iter().map(in_words)).join(joint)
}

/// What a condition asks for, as the object of "needs".
pub fn in_words(condition: &Condition) -> String {
    use rt::Condition::*;
    match condition {
        Since(version) => format!("version {version}"),
        EffectiveBelow(version) | RemovedIn(version) => format!("a version below {version}"),
        Advertised(names) => format!("`{}` to be advertised", names.join("` or `")),
        Revision { min, known, .. } => {
            let min = min.map(|min| format!("revision {min} or later"));
            let known = known.map(|known| format!("no 0.x revision above {known}"));
            Vec::from_iter(min.into_iter().chain(known)).join(" and ")
        }
        EarlierRevision(name, version) => format!("a revision of `{name}` below {version}"),
        Attribute { property, bits, since } => {
            let bits = bits.as_ref().map(|(name, _)| format!("`{name}` in ")).unwrap_or_default();
            let since = since.map(|since| format!(" (from version {since})")).unwrap_or_default();
            format!("{bits}`{property}`{since}")
        }
        Claims(name) | Extension(name) => format!("`{name}`"),
        Architecture(_, version) => format!("compute capability {version}"),
        Compare(name, ..) if is_hidden(name) => "the driver to say that it has it".to_owned(),
        Compare(property, Operator::Lacks, operand) => format!("`not {property} has {operand}`"),
        Compare(property, operator, operand) => {
            format!("`{property} {} {operand}`", operator.as_str())
        }
        Answers(name) if !is_hidden(name) => format!("the driver to give `{name}`"),
        Answers(name) => match name.split_once(NEEDS) {
            Some((_, api)) => format!("`{api}` to be usable too"),
            None => "the driver to answer a call that asks for it".to_owned(),
        },
        Within(object) => format!("a `{object}`"),
        Without(name) => format!("the lack of `{name}`"),
        All(conditions) => format!("({})", join(conditions, " and ")),
        Any(conditions) => format!("({})", join(conditions, " or ")),
    }
}
