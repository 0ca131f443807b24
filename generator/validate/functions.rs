//! Applying a description's `[functions]`.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::context::Context;
use super::patterns::Names;
use crate::describe::NOWHERE;
use crate::describe::schema::{self, Text};
use crate::error::{Error, Result};
use crate::facts;
use crate::model::{Alias, Condition, Conditions, Extension, Function};
use crate::rust::names::{escape, is_identifier};
use crate::rust::spelling::Spelling;

pub fn annotate(
    context: &Context<'_>,
    lookups: &HashMap<&str, facts::Lookup>,
) -> Result<IndexMap<String, Function>> {
    let declared = &context.facts.functions;
    let names = Names::functions(context.facts);
    let mut functions: IndexMap<_, _> = declared
        .iter()
        .map(|(name, function)| (name.clone(), bare(name, function, &lookups[name.as_str()])))
        .collect();
    // Rust spells `type` as `type_`, which may be taken.
    let is_taken = |name: &str| {
        declared.contains_key(name) || context.facts.documented_names.contains_key(name)
    };
    for (name, function) in context.facts.documented() {
        let rust = escape(name);
        if is_identifier(name) && (rust == name || !is_taken(&rust)) {
            functions[function].documented_names.push(name.to_owned());
        }
    }
    for (name, function) in declared {
        for alias in function.aliases.iter().map(|alias| Text::new(NOWHERE, alias.clone())) {
            let other = names.exactly(&alias)?;
            // A description may have given one of the two other types.
            if check_alias(context, name, other, &alias).is_ok() {
                functions[name].aliases.push(Alias::of(other));
            }
        }
    }
    if let Some(pattern) = &context.api.link {
        for (name, function) in &mut functions {
            function.link = link(pattern, name, &declared[name])?;
        }
    }
    for (pattern, annotation) in &context.api.functions {
        for name in names.matching(pattern)? {
            let function = &mut functions[name];
            if let Some(pattern) = &annotation.link {
                function.link = link(pattern, name, &declared[name])?;
            }
            apply(context, function, annotation)?;
            for alias in annotation.aliases.iter() {
                let other = names.exactly(alias)?;
                check_alias(context, name, other, alias)?;
                function.aliases.retain(|imported| imported.function != other);
                function.aliases.push(Alias::of(other));
            }
        }
    }
    add_exports(context, &names, &mut functions)?;
    Ok(functions)
}

/// Makes an alias of each other name that a function is exported under. No header declares those.
fn add_exports(
    context: &Context<'_>,
    names: &Names<'_>,
    functions: &mut IndexMap<String, Function>,
) -> Result<()> {
    let with_exports = context.api.functions.iter().filter(|(_, own)| !own.exports.is_empty());
    for (pattern, annotation) in with_exports {
        let documented = context.facts.unversioned_names();
        for name in names.matching(pattern)? {
            for written in annotation.exports.iter() {
                let export =
                    written.get_ref().replace("{name}", documented.get(name).unwrap_or(&name));
                if export == functions[name].symbol {
                    continue;
                }
                if !is_identifier(&export) {
                    return Err(Error::at(written.span(), format!("`{export}` is not a C name")));
                }
                if functions.contains_key(&export) {
                    let message = format!("`{export}` is already a function, or another's export");
                    return Err(Error::at(written.span(), message)
                        .help("a function that the header declares goes in `aliases`"));
                }
                let declared =
                    facts::Function { export: None, ..context.facts.functions[name].clone() };
                functions.insert(export.clone(), bare(&export, &declared, &functions[name].lookup));
                functions[name].aliases.push(Alias::of(export));
            }
        }
    }
    Ok(())
}

fn bare(name: &str, declared: &facts::Function, lookup: &facts::Lookup) -> Function {
    let since = declared.since.map(|since| since.0);
    // A versioned look-up passes the version to the library, so it needs no check of its own.
    let checked = since.filter(|_| !matches!(lookup, facts::Lookup::Versioned { .. }));
    Function {
        signature: declared.signature.clone(),
        symbol: declared.export.clone().unwrap_or_else(|| name.to_owned()),
        documented_names: Vec::new(),
        lookup: lookup.clone(),
        doc: None,
        manual: declared.manual.clone(),
        link: None,
        extensions: Vec::new(),
        deprecated: None,
        deprecated_after: declared.deprecated_after.map(|version| version.0),
        since,
        conditions: checked.map(Condition::Since).into_iter().collect(),
        aliases: Vec::new(),
        proof: None,
    }
}

/// There is none if the pattern needs a group, and the function is in none.
fn link(pattern: &Text, name: &str, declared: &facts::Function) -> Result<Option<String>> {
    let name =
        if let facts::Lookup::Versioned { base, .. } = &declared.lookup { base } else { name };
    let link = pattern.get_ref().replace("{name}", name);
    let link = match &declared.group {
        // Doxygen doubles each underscore in the names of its files.
        Some(group) => link.replace("{group}", &group.replace('_', "__")),
        None if link.contains("{group}") => return Ok(None),
        None => link,
    };
    let is_allowed = |c: char| c.is_ascii_graphic() && !"<>{}\\\"`".contains(c);
    if (link.starts_with("https://") || link.starts_with("http://")) && link.chars().all(is_allowed)
    {
        return Ok(Some(link));
    }
    Err(Error::at(pattern.span(), "this is not a web address")
        .help("it starts with `https://`, has no space, and may have `{name}` and `{group}` in it"))
}

fn apply(
    context: &Context<'_>,
    function: &mut Function,
    annotation: &schema::Function,
) -> Result<()> {
    function.since = annotation.since.as_ref().map(|since| since.get_ref().0).or(function.since);
    if let Some(since) = context.checkable(annotation.since.as_ref()) {
        function.conditions.retain(|condition| !matches!(condition, Condition::Since(_)));
        function.conditions.insert(0, Condition::Since(since));
    }
    function
        .conditions
        .extend(context.version(annotation.removed_in.as_ref())?.map(Condition::RemovedIn));
    function.conditions.extend(context.requirement(annotation.requires.as_ref())?);
    function.doc = annotation.doc.clone().or(function.doc.take());
    function.deprecated = annotation.deprecated.clone().or(function.deprecated.take());
    function.proof = annotation.proof.as_ref().map(ToString::to_string).or(function.proof.take());
    Ok(())
}

fn check_alias(context: &Context<'_>, name: &str, alias: &str, written: &Text) -> Result<()> {
    if name == alias {
        return Err(Error::at(written.span(), format!("`{name}` can't be its own alias")));
    }
    let facts = context.facts;
    let [own, other] = [name, alias].map(|function| &facts.functions[function].signature);
    if facts.types.signatures_agree(own, other) {
        return Ok(());
    }
    let spelling = Spelling::new(context.api.abi);
    let help = format!(
        "`{name}` is {}\n`{alias}` is {}\ndeclare a `fallback` that adapts one to the other",
        spelling.pointer(own),
        spelling.pointer(other),
    );
    Err(Error::at(
        written.span(),
        format!("the alias `{alias}` has another signature than `{name}`"),
    )
    .help(help))
}

/// The extensions that vouch for each function.
pub fn extensions_by_function(
    extensions: &IndexMap<String, Extension>,
) -> HashMap<&str, Vec<&str>> {
    let mut found = HashMap::<_, Vec<_>>::new();
    for (name, extension) in extensions {
        for member in extension.members.iter().filter(|member| member.is_proven) {
            found.entry(member.function.as_str()).or_default().push(name.as_str());
        }
    }
    found
}

/// An alias counts only with its own extension, since a resolver may give an address for any name.
pub fn link_aliases(
    functions: &mut IndexMap<String, Function>,
    extensions: &IndexMap<String, Extension>,
) {
    let by_function = extensions_by_function(extensions);
    let extensions_with = |function: &str| by_function.get(function).map_or(&[][..], Vec::as_slice);
    let link = |name: &str, alias: &Alias| {
        let theirs = extensions_with(&alias.function);
        let is_shared = theirs.iter().any(|extension| extensions_with(name).contains(extension));
        let within = |&home: &&str| {
            let Extension { members, conditions: needs, .. } = &extensions[home];
            let member = members.iter().filter(|member| member.function == alias.function);
            let mut conditions = Vec::from_iter(member.flat_map(|own| own.conditions.clone()));
            conditions.retain(|own| !functions[&alias.function].conditions.contains(own));
            // The table of an extension that has both names can't wait for its own verdict, so
            // being listed is enough there.
            let claims = needs.iter().filter_map(|need| match need {
                Condition::Advertised(names) if is_shared => Some(names),
                _ => None,
            });
            conditions.extend(claims.map(|names| {
                Condition::Any(Conditions(names.iter().cloned().map(Condition::Claims).collect()))
            }));
            Alias { extension: (!is_shared).then(|| home.to_owned()), conditions, ..alias.clone() }
        };
        if theirs.is_empty() { vec![alias.clone()] } else { theirs.iter().map(within).collect() }
    };
    let aliases = Vec::from_iter(functions.iter().map(|(name, function)| {
        Vec::from_iter(function.aliases.iter().flat_map(|alias| link(name, alias)))
    }));
    for ((name, function), aliases) in functions.iter_mut().zip(aliases) {
        function.extensions = extensions_with(name).iter().map(|name| (*name).to_owned()).collect();
        function.aliases = aliases;
    }
}
