//! Building each extension from what was imported and what the description says.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use toml::Spanned;

use super::Context;
use super::members::Members;
use super::patterns::Names;
use crate::describe::NOWHERE;
use crate::describe::schema::{self, Backend, Scope, Text};
use crate::error::{Error, Result};
use crate::facts;
use crate::model::{Condition, Extension, Function};

/// An extension's two halves, of which either may be empty.
pub struct Draft<'a> {
    pub name: Text,
    pub imported: &'a facts::Extension,
    pub written: &'a schema::Extension,
}

pub fn build(
    context: &Context<'_>,
    functions: &IndexMap<String, Function>,
    warnings: &mut Vec<Error>,
) -> Result<IndexMap<String, Extension>> {
    let (no_facts, no_words) = Default::default();
    let mut drafts = IndexMap::new();
    for (name, imported) in &context.facts.extensions {
        drafts.insert(
            name,
            Draft { name: Spanned::new(NOWHERE, name.clone()), imported, written: &no_words },
        );
    }
    // Sorted, so that the output does not depend on where an extension is written.
    for (name, written) in BTreeMap::from_iter(&context.api.extensions) {
        let imported = context.facts.extensions.get(name.get_ref()).unwrap_or(&no_facts);
        drafts.insert(name.get_ref(), Draft { name: name.clone(), imported, written });
    }
    if drafts.is_empty() {
        return Err(Error::at(context.api.name.span(), "the description has no extension")
            .help("add one, such as [extensions.core] with `functions = [\"*\"]`"));
    }

    let members = Members::assign(context, drafts.values(), warnings)?;
    let types = Names::new("type", context.facts.types.0.keys());
    let constants = Names::new("constant", context.facts.constants.keys());
    let mut extensions = IndexMap::new();
    for draft in drafts.values() {
        let Draft { name, imported, written } = draft;
        let listed = |imported: &[String], names: &Names<'_>, patterns| -> Result<Vec<String>> {
            let matched = names.matching_any(patterns)?.into_iter().map(str::to_owned);
            Ok(imported.iter().cloned().chain(matched).collect())
        };
        let scope = scope(context, draft)?;
        let conditions = conditions(context, draft, scope)?;
        let base = written
            .includes
            .clone()
            .or(imported.includes.clone().map(|it| Spanned::new(NOWHERE, it)));
        if let Some(base) = &base {
            context.require_extension(base.get_ref(), base.span())?;
        }
        let extension = Extension {
            doc: written.doc.clone(),
            deprecated: written.deprecated.clone(),
            scope,
            members: members.of(draft, &conditions, functions)?,
            conditions,
            base: base.map(Spanned::into_inner),
            types: listed(&imported.types, &types, &written.types)?,
            constants: listed(&imported.constants, &constants, &written.constants)?,
            public: true,
        };
        extensions.insert(name.get_ref().clone(), extension);
    }
    for (draft, extension) in drafts.values().zip(extensions.values()) {
        check_dependency_scopes(draft, extension, &extensions)?;
    }
    Ok(extensions)
}

fn scope(context: &Context<'_>, draft: &Draft<'_>) -> Result<Scope> {
    let scopes = context.api.backend.scopes();
    let choices: Vec<_> =
        scopes.iter().map(|it| format!("`scope = \"{}\"`", it.runtime())).collect();
    let help = format!("write {}", choices.join(" or "));
    match (&draft.written.scope, draft.imported.scope, scopes) {
        (Some(scope), ..) if scopes.contains(scope.get_ref()) => Ok(*scope.get_ref()),
        (Some(scope), ..) => {
            let message = format!("this API has no {} scope", scope.get_ref().runtime());
            Err(Error::at(scope.span(), message).help(help))
        }
        (None, Some(scope), _) | (None, None, &[scope]) => Ok(scope),
        (None, None, _) => {
            let message = format!("`{}` has no scope, and this API has several", draft.name);
            let error = Error::at(draft.name.span(), message);
            Err(error.suggest(draft.name.get_ref(), context.facts.extensions.keys(), help))
        }
    }
}

/// In the order that gives the most telling reason first.
fn conditions(context: &Context<'_>, draft: &Draft<'_>, scope: Scope) -> Result<Vec<Condition>> {
    let Draft { name, imported, written } = draft;
    let backend = context.api.backend;
    let needs_names = written
        .advertised
        .first()
        .map(Spanned::span)
        .or(written.min_revision.as_ref().map(Spanned::span));
    if let Some(span) = needs_names.filter(|_| backend != Backend::OpenCl) {
        return Err(Error::at(span, "this API's back end has no advertised names or revisions"));
    }

    let mut conditions = Vec::new();
    let mut advertised = written.advertised.strings();
    if imported.advertised && !advertised.contains(name.get_ref()) {
        advertised.insert(0, name.get_ref().clone());
    }
    if !advertised.is_empty() {
        conditions.push(Condition::Advertised(advertised));
    }
    let since = context.checkable(written.since.as_ref()).or(imported.since.map(|it| it.0));
    conditions.extend(since.map(Condition::Since));
    conditions.extend(context.version(written.removed_in.as_ref())?.map(Condition::Before));
    let imported_requires = imported.requires.clone().map(|it| Spanned::new(NOWHERE, it));
    conditions
        .extend(context.requirement(written.requires.as_ref().or(imported_requires.as_ref()))?);

    let min = written.min_revision.as_ref().map(|it| it.get_ref().0);
    let known = imported.revision.map(|it| it.0).or(min).filter(|known| known.major() == 0);
    if min.is_some() || known.is_some() {
        conditions.push(Condition::Revision { name: name.get_ref().clone(), min, known });
    }
    if let Some(capability) = &written.compute_capability {
        if scope != Scope::Device || backend != Backend::Cuda {
            return Err(Error::at(
                capability.span(),
                "only a CUDA device has a compute capability",
            ));
        }
        conditions.push(Condition::Architecture(capability.get_ref().0));
    }
    for attribute in &written.attributes {
        conditions.push(context.attribute(attribute, scope)?);
    }
    Ok(conditions)
}

fn check_dependency_scopes(
    draft: &Draft<'_>,
    extension: &Extension,
    extensions: &IndexMap<String, Extension>,
) -> Result<()> {
    match extension.dependencies().into_iter().find(|it| extensions[*it].scope > extension.scope) {
        Some(narrower) => {
            let scope = extensions[narrower].scope.runtime();
            let message =
                format!("`{}` needs `{narrower}`, which is judged per {scope}", draft.name);
            Err(Error::at(draft.name.span(), message)
                .help(format!("give it `scope = \"{scope}\"` too")))
        }
        None => Ok(()),
    }
}
