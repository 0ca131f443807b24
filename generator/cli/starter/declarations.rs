//! What the headers of all the releases declare together.

use capgen_capabilities::Version;
use indexmap::{IndexMap, IndexSet};
use toml::Value;

use super::releases::Release;
use super::{Starter, file_name};
use crate::describe::annotations::since_tags;
use crate::error::{Error, Result};
use crate::facts::{Facts, Shape, Signature, Type, release_suffix};
use crate::import::Imported;
use crate::import::exports::Exports;
use crate::import::header::Parts;
use crate::printable::printable;

#[derive(Default)]
pub struct Declarations {
    pub facts: Facts,
    /// The library's own.
    pub functions: Vec<Function>,
    /// For each header of another library, how many functions it has, and the first.
    others: IndexMap<String, (usize, String)>,
    /// The ends of the exports that carry a release's number, such as `_13_5`.
    suffixes: IndexSet<String>,
    /// What other releases call those exports, with `{name}` for the documented name.
    export_forms: IndexSet<String>,
    changed_constants: IndexSet<String>,
    changed_types: IndexSet<String>,
}

pub struct Function {
    /// As the facts have it.
    pub name: String,
    /// As a description has it, without any version.
    pub called: String,
    pub other_exports: Vec<String>,
    /// Whether each header has it.
    pub is_declared: Vec<bool>,
    /// The version in its `@since` tag.
    pub since: Option<Version>,
    /// Why one signature can't serve every release, or can't be bound at all.
    pub obstacle: Option<String>,
    /// `false` if the user has asked for other functions only.
    pub is_kept: bool,
}

impl Declarations {
    pub fn of(starter: &Starter) -> Result<Self> {
        let mut all = Self::default();
        let library = Exports::union(starter.libraries());
        for (index, header) in starter.headers.iter().enumerate() {
            all.add(header, (index, starter.headers.len()), library.as_ref())?;
        }
        all.find_other_exports(starter);
        Ok(all)
    }

    fn add(
        &mut self,
        header: &Release<Imported>,
        (index, count): (usize, usize),
        library: Option<&Exports>,
    ) -> Result<()> {
        let Imported { facts, outline, .. } = &header.contents;
        if facts.functions.is_empty() {
            return Err(Error::new(format!("{} declares no function", header.path.display()))
                .help("--left-out lists what it has that can't be bound"));
        }
        let parts = Parts::new(outline, facts);
        let [own, others] = parts.split(library);
        let own = Vec::from_iter(own.into_values().flatten());
        let (documented, tags) = (facts.unversioned_names(), since_tags(&outline.tagged));
        let called = |name| documented.get(name).copied().unwrap_or(name);
        let suffix = usual_suffix(own.iter().map(|name| release_suffix(name, called(name))));
        self.suffixes.extend(suffix.map(str::to_owned));

        let mut newer = parts.facts_without(&others);
        let changed_types = self.note_changes(&newer);
        for &name in &own {
            // An export that only has a new release's number is the same function.
            let is_numbered = suffix.is_some() && release_suffix(name, called(name)) == suffix;
            let is_it = |known: &Function| {
                known.name == name || is_numbered && known.called == called(name)
            };
            let place = self.functions.iter().position(is_it).unwrap_or_else(|| {
                // An earlier release's function keeps the documented name.
                let is_taken = self.functions.iter().any(|known| known.called == called(name));
                let called = if is_taken { name } else { called(name) }.to_owned();
                let (name, is_declared) = (name.to_owned(), vec![false; count]);
                let (other_exports, since) = Default::default();
                let obstacle = (self.functions.iter().any(|known| known.called == called))
                    .then(|| format!("it was a macro for another function before {}", header.name));
                self.functions.push(Function {
                    name,
                    called,
                    other_exports,
                    is_declared,
                    since,
                    obstacle,
                    is_kept: true,
                });
                self.functions.len() - 1
            });
            let obstacle = facts.unbindable.get(name).cloned().or_else(|| {
                let signature = &facts.functions[name].signature;
                let what =
                    self.change_to(&self.functions[place].name, signature, facts, &changed_types)?;
                Some(format!("{what} changes in {}", header.name))
            });
            let function = &mut self.functions[place];
            function.is_declared[index] = true;
            function.since = tags.get(name).copied().or(function.since);
            function.obstacle = function.obstacle.take().or(obstacle);
            if function.name != name {
                newer.functions.shift_remove(name);
                newer.documented_names.retain(|_, declared| declared != name);
            }
        }
        for (path, functions) in others {
            self.others.insert(file_name(path), (functions.len(), functions[0].to_owned()));
        }
        self.changed_types.extend(changed_types);
        self.facts.absorb(newer);
        Ok(())
    }

    /// Notes the constants that `newer` changes, and returns the types.
    fn note_changes(&mut self, newer: &Facts) -> IndexSet<String> {
        let Facts { types, constants, .. } = &self.facts;
        let changed = newer
            .constants
            .iter()
            .filter(|(name, new)| constants.get(*name).is_some_and(|old| old.value != new.value));
        self.changed_constants.extend(changed.map(|(name, _)| name.clone()));
        let changed = newer.types.0.iter().filter(|(name, new)| {
            match (types.0.get(*name).map(|old| &old.shape), &new.shape) {
                (None | Some(Shape::Opaque {}), _) | (_, Shape::Opaque {}) => false,
                (
                    Some(old @ (Shape::Alias(_) | Shape::Newtype(..))),
                    Shape::Alias(new) | Shape::Newtype(_, new),
                ) => passed_as(old.types()[0], &self.facts) != passed_as(new, newer),
                (Some(old), new) => laid_out(old, &self.facts) != laid_out(new, newer),
            }
        });
        changed.map(|(name, _)| name.clone()).collect()
    }

    /// What about a function differs from the earlier releases, in words.
    fn change_to(
        &self,
        known: &str,
        signature: &Signature,
        newer: &Facts,
        changed_types: &IndexSet<String>,
    ) -> Option<String> {
        let whole = |signature: &Signature, facts| {
            passed_as(&Type::Callback(signature.clone().into()), facts)
        };
        let mut mentioned = Vec::new();
        signature.types().for_each(|ty| ty.mentions(&mut mentioned));
        let reached = newer.types.closure(mentioned);
        if let Some(ty) = reached.into_iter().filter(|ty| changed_types.contains(*ty)).min() {
            return Some(format!("its type {ty}"));
        }
        let earlier = &self.facts.functions.get(known)?.signature;
        (whole(earlier, &self.facts) != whole(signature, newer)).then(|| "its signature".to_owned())
    }

    /// A library keeps the numbered exports of its earlier releases, so the lowest number fits the
    /// most releases.
    fn find_other_exports(&mut self, starter: &Starter) {
        let is_numbered = |function: &&mut Function| {
            release_suffix(&function.name, &function.called)
                .is_some_and(|end| self.suffixes.contains(end))
        };
        let numbered = Vec::from_iter(self.functions.iter_mut().filter(is_numbered));
        let headers =
            starter.headers.iter().map(|header| header.contents.facts.functions.keys().collect());
        let libraries = starter.libraries().map(|library| Vec::from_iter(&library.own));
        for exports in libraries
            .chain(headers.filter(|_| starter.headers.len() > starter.libraries.len().max(1)))
        {
            self.export_forms.extend(numbered.iter().find_map(|Function { called, .. }| {
                let number = |export: &str| {
                    release_suffix(export, called)?[1..].replace('_', ".").parse::<Version>().ok()
                };
                let own = exports.iter().filter_map(|export| Some((number(export)?, export)));
                Some(own.min()?.1.replacen(called, "{name}", 1))
            }));
        }
        self.export_forms.insert("{name}".to_owned());
        self.export_forms.retain(|form| {
            let exports = Vec::from_iter(
                numbered.iter().map(|own| (form.replace("{name}", &own.called), &own.name)),
            );
            exports.iter().any(|(export, name)| export != *name)
                && exports.iter().all(|(export, name)| {
                    export == *name || !self.facts.functions.contains_key(export)
                })
        });
        for function in numbered {
            let export = |form: &String| form.replace("{name}", &function.called);
            function.other_exports = self.export_forms.iter().map(export).collect();
        }
    }

    pub fn exports_tables(&self) -> impl Iterator<Item = String> {
        let forms = Value::from(Vec::from_iter(self.export_forms.iter().cloned()));
        let is_used = |suffix: &&String| {
            !self.export_forms.is_empty()
                && self.facts.functions.keys().any(|name| name.ends_with(*suffix))
        };
        self.suffixes.iter().filter(is_used).map(move |suffix| {
            let comment = "# These exports carry the number of a release, and other releases have other names.";
            format!("{comment}\n[functions.\"*{suffix}\"]\nexports = {forms}")
        })
    }

    pub fn others_comment(&self) -> Option<String> {
        let lines = self.others.iter().map(|(header, (count, first))| {
            format!("\n#   {} has {count}, such as {first}", printable(header).replace('\n', " "))
        });
        let comment =
            "# These headers seem to be other libraries', so their functions are left out.";
        (!self.others.is_empty()).then(|| comment.to_owned() + &String::from_iter(lines))
    }

    pub fn warnings(&self) -> impl Iterator<Item = Error> {
        let is_changed = |function: &&Function| {
            function.is_kept
                && function.obstacle.is_some()
                && !self.facts.unbindable.contains_key(&function.name)
        };
        let functions = self.functions.iter().filter(is_changed).map(|function| &*function.called);
        let warning = |what: &str, names: Vec<&str>| {
            (!names.is_empty()).then(|| Error::new(what).help(names.join(", ")))
        };
        let constants = Vec::from_iter(self.changed_constants.iter().map(String::as_str));
        let functions = warning(
            "these functions change between the releases, and are left out",
            functions.collect(),
        );
        let constants = warning(
            "these constants change between the releases, and keep their oldest values",
            constants,
        );
        let types = warning(
            "these types change between the releases, and keep their oldest layouts",
            self.changed_types.iter().map(String::as_str).collect(),
        );
        functions.into_iter().chain(types).chain(constants)
    }
}

/// The release's number that most exports end in. One on a few functions is their own revision.
fn usual_suffix<'a>(suffixes: impl Iterator<Item = Option<&'a str>>) -> Option<&'a str> {
    let suffixes = Vec::from_iter(suffixes);
    let count = |suffix| suffixes.iter().filter(|own| **own == Some(suffix)).count();
    let first = suffixes.iter().flatten().copied().collect::<IndexSet<_>>();
    first.into_iter().find(|suffix| count(suffix) > 1.max(suffixes.len() / 2))
}

/// A struct without what makes no difference to its layout.
fn laid_out(shape: &Shape, facts: &Facts) -> Shape {
    let mut shape = shape.clone();
    shape.types_mut().into_iter().for_each(|ty| *ty = passed_as(ty, facts));
    shape
}

/// A type without what makes no difference to a call: aliases, `const` and the names of parameters.
fn passed_as(ty: &Type, facts: &Facts) -> Type {
    match facts.types.underlying(ty) {
        Type::Ptr(to) | Type::ConstPtr(to) => Type::Ptr(passed_as(to, facts).into()),
        Type::Array(item, length) => Type::Array(passed_as(item, facts).into(), *length),
        Type::Callback(signature) => {
            let mut signature = signature.clone();
            signature.parameters.iter_mut().for_each(|(name, _)| name.clear());
            signature.types_mut().for_each(|ty| *ty = passed_as(ty, facts));
            Type::Callback(signature)
        }
        // `int` and `int32_t` are alike everywhere, but the width of a `long` depends on the target.
        named => match (named.name(), named.integer()) {
            (Some("c_long" | "c_ulong" | "isize" | "usize"), _) | (_, None) => named.clone(),
            (_, Some((bits, is_signed))) => {
                Type::Named(format!("{}{bits}", if is_signed { 'i' } else { 'u' }))
            }
        },
    }
}
