//! What the methods of every kind of table have in common.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::docs;
use crate::facts::{Lookup, Shape, Signature};
use crate::model::{Condition, Function, Member, Model, needs};
use crate::rust::names;
use crate::rust::spelling::{Spelling, list, string};

/// How far the lines of a method's body are indented.
pub const BODY: usize = 8;

/// What a method gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    /// It calls the function, and gives what that returns.
    Output,
    /// The same, or else the reason why it could not call.
    Result,
    Pointer,
    OptionalPointer,
}

/// The method for one C function.
pub struct Method<'a> {
    pub name: &'a str,
    pub gives: Gives,
    pub summary: String,
    pub notes: Vec<String>,
    pub model: &'a Model,
}

impl Method<'_> {
    /// The method with this body, and one that calls it for each name that a C macro gives it.
    pub fn views(&self, body: Vec<String>) -> Vec<Json> {
        let own = names::escape(self.name);
        let forward = match self.is_call() {
            true => vec![
                "// SAFETY: the caller vouches for the call.".to_owned(),
                list(BODY, &format!("unsafe {{ self.{own}"), &self.arguments(), " }"),
            ],
            false => vec![format!("self.{own}()")],
        };
        let same = vec![format!(" The same as [`{own}`](Self::{own}()).")];
        let macros = self.model.functions[self.name].documented_names.iter();
        let others = macros.map(|name| self.view(name, &same, &forward));
        [self.view(self.name, &self.doc(), &body)].into_iter().chain(others).collect()
    }

    pub fn signature(&self) -> &Signature {
        &self.model.functions[self.name].signature
    }

    /// The names of its parameters.
    pub fn arguments(&self) -> Vec<String> {
        parameter_names(self.signature().parameters.iter().map(|(name, _)| &**name), self.model)
    }

    /// A name for a variable that is none of its parameters.
    pub fn variable(&self, wanted: &str) -> String {
        let parameters = self.signature().parameters.iter().map(|(name, _)| &**name);
        parameter_names(parameters.chain([wanted]), self.model).pop().unwrap_or_default()
    }

    /// The name that a trace shows, as a string literal.
    pub fn traced_name(&self) -> String {
        string(&self.model.functions[self.name].symbol)
    }

    fn is_call(&self) -> bool {
        matches!(self.gives, Gives::Output | Gives::Result)
    }

    fn view(&self, called: &str, doc: &[String], body: &[String]) -> Json {
        let function = &self.model.functions[self.name];
        let search_alias = match &function.lookup {
            Lookup::Versioned { base, .. } if called == self.name && base != called => Some(base),
            _ => None,
        };
        json!({
            "doc": doc,
            "can_fail": self.gives == Gives::Result,
            "is_unsafe": self.is_call(),
            "deprecated": function.deprecated.as_deref().map(string),
            "search_alias": search_alias,
            "head": self.head(&names::escape(called)),
            "body": body,
        })
    }

    fn head(&self, name: &str) -> String {
        let (spelling, signature) =
            (Spelling::new(self.model.abi), renamed(self.signature(), self.model));
        let call = |returns: &str| {
            let parameters = [vec!["&self".to_owned()], spelling.parameters(&signature)].concat();
            list(4, &format!("pub unsafe fn {name}"), &parameters, returns)
        };
        let getter = format!("pub fn {name}(&self) -> ");
        match self.gives {
            Gives::Output => call(&spelling.returns(&signature)),
            Gives::Result => {
                let output = signature.returns.as_ref().map_or("()".into(), |ty| spelling.ty(ty));
                call(&format!(" -> Result<{output}, super::Unsupported>"))
            }
            Gives::Pointer => spelling.pointer_between(4, &getter, &signature, ""),
            Gives::OptionalPointer => {
                spelling.pointer_between(4, &(getter + "Option<"), &signature, ">")
            }
        }
    }

    pub fn doc(&self) -> Vec<String> {
        let function = &self.model.functions[self.name];
        let filler = self.model.gaps.functions.get(self.name).and_then(|gap| gap.doc.as_ref());
        let mut paragraphs = vec![self.summary.clone()];
        paragraphs.extend(function.doc.clone());
        paragraphs.extend(self.notes.iter().cloned());
        paragraphs.extend(filler.map(|doc| format!("Fallback, where the library lacks it: {doc}")));
        if let Some(extension) = &function.proof {
            paragraphs.push(format!("It works only where `{extension}` is supported."));
        }
        if let Some(version) = function.deprecated_after {
            paragraphs.push(format!("Deprecated after version {version}."));
        }
        for alias in IndexSet::<_>::from_iter(function.aliases.iter().map(|own| &own.function)) {
            paragraphs.push(format!("`{alias}` can stand in for it."));
        }
        paragraphs.push(availability(function));
        let mut lines = docs::comment(4, paragraphs);
        if let Some(link) = &function.link {
            lines.extend([
                String::new(),
                format!(" [Its vendor's page](<{link}>) says what it does."),
            ]);
        }
        lines
    }
}

/// The extensions that have a function, and what else it needs.
fn availability(function: &Function) -> String {
    let mut sentences = Vec::new();
    if !function.extensions.is_empty() {
        sentences.push(format!("It is in `{}`.", function.extensions.join("` and `")));
    }
    let is_checked =
        function.conditions.iter().any(|condition| matches!(condition, Condition::Since(_)));
    sentences.extend(
        function.since.filter(|_| !is_checked).map(|since| format!("It needs version {since}.")),
    );
    sentences.push(needs(&function.conditions));
    sentences.join(" ")
}

/// A method's parameters can't share a name with each other, a constant or a newtype.
fn parameter_names<'a>(c_names: impl Iterator<Item = &'a str>, model: &Model) -> Vec<String> {
    let is_value = |c_name: &str, rust: &str| {
        let shape = model.types.0.get(c_name).map(|definition| &definition.shape);
        (model.constants.contains_key(c_name) && names::constant(c_name) == rust)
            || (matches!(shape, Some(Shape::Newtype(..))) && names::type_name(c_name) == rust)
    };
    let is_taken = |rust: &str| {
        is_value(rust, rust) || rust.strip_suffix('_').is_some_and(|stem| is_value(stem, rust))
    };
    let mut earlier = HashSet::new();
    let rename = |c_name| {
        let mut name = names::escape(c_name);
        while is_taken(&name) || !earlier.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    c_names.map(rename).collect()
}

/// The signature with parameter names that a Rust function can have.
pub fn renamed(signature: &Signature, model: &Model) -> Signature {
    let names = parameter_names(signature.parameters.iter().map(|(name, _)| &**name), model);
    let types = signature.parameters.iter().map(|(_, ty)| ty.clone());
    Signature { parameters: names.into_iter().zip(types).collect(), ..signature.clone() }
}

/// The method of an extension's function. A variadic one can only be given as a pointer, and an
/// optional one gives `if_optional`.
pub fn of_member<'a>(member: &'a Member, if_optional: Gives, model: &'a Model) -> Method<'a> {
    let name = &member.function;
    let absence = member
        .optional
        .as_ref()
        .map(|why| format!("`{name}`, which may be absent: {}.", why.trim_end_matches('.')));
    let (gives, summary) = match (absence, model.functions[name].signature.variadic) {
        (Some(summary), true) => (Gives::OptionalPointer, summary),
        (Some(summary), false) => (if_optional, summary),
        (None, true) => (Gives::Pointer, format!("`{name}`, as a pointer because it is variadic.")),
        (None, false) => (Gives::Output, format!("Calls `{name}`.")),
    };
    Method { name, gives, summary, notes: Vec::new(), model }
}
