//! From a function's entries in the description to its shaped calls.

use std::collections::HashMap;

use indexmap::IndexMap;
use toml::Spanned;

use super::roles::{Reader, Written};
use super::shaper::Shaper;
use super::{imported, naming};
use crate::describe::calls::Roles;
use crate::describe::schema::Text;
use crate::describe::values::TextOr;
use crate::describe::{Description, NOWHERE};
use crate::error::{Error, Result};
use crate::facts::{Facts, Lookup, Signature, Type};
use crate::model::Function;
use crate::model::calls::{Calls, Output, Role, ShapedCall};
use crate::validate::context::Context;
use crate::validate::patterns::Names;
use crate::validate::types::{position, unknown_parameter};

/// What all the entries about one function say of one of its calls. A later entry wins.
#[derive(Clone)]
struct Entry<'a> {
    key: &'a Text,
    roles: Vec<&'a Roles>,
    safe: Option<&'a Spanned<bool>>,
    safety: Option<&'a String>,
    is_unreviewed: bool,
    method: Option<&'a Text>,
    doc: Option<&'a String>,
}

/// A description that extends a built-in one may bring older facts, which lack some of the functions,
/// types and constants that the built-in one shapes.
pub fn forget_absent(description: &mut Description, facts: &Facts) {
    if description.api.extends.is_none() {
        return;
    }
    let (whole, names) = (description.clone(), Names::functions(facts));
    description
        .api
        .functions
        .retain(|name, _| !whole.inherits(name.span()) || names.matching(name).is_ok());
    description.api.types.retain(|name, written| {
        !whole.inherits(name.span())
            || !written.is_a_handle()
            || facts.types.0.contains_key(name.get_ref())
    });
}

pub fn build(
    context: &Context<'_>,
    annotated: &IndexMap<String, Function>,
    warnings: &mut Vec<Error>,
) -> Result<Calls> {
    if context.api.calls.skip {
        return Ok(Calls::default());
    }
    let functions = Names::functions(context.facts);
    let constants = Names::new("constant", context.facts.constants.keys());
    let imported = &imported::roles(context.facts, annotated);
    let calls = Calls { baseline: baseline(context)?, ..Calls::default() };
    let mut shaper = Shaper { context, annotated, functions, constants, imported, calls };
    shaper.add_handles()?;
    shaper.add_info()?;
    let (short_names, mut methods) = (short_names(context.facts), HashMap::new());
    let mut misfits = Vec::new();
    for (function, entries) in shaper.entries()? {
        for entry in entries {
            let shaped = shaper.shape(function, short_names[function], &entry).and_then(|shaped| {
                let Some(other) = methods.insert(shaped.0.method.clone(), function) else {
                    return Ok(shaped);
                };
                let message =
                    format!("`{other}` and `{function}` would both be `{}`", shaped.0.method);
                Err(Error::at(entry.key.span(), message).help("give one of them another `method`"))
            });
            match shaped {
                Err(why) if entry.key.span() == NOWHERE => misfits.push((function, why)),
                shaped => {
                    if let Some((call, status)) =
                        shaper.unless_inherited(entry.key.span(), shaped)?
                    {
                        shaper.add(function, call, status);
                    }
                }
            }
        }
    }
    warnings.extend(imported::warning(misfits));
    Ok(shaper.calls)
}

fn baseline(context: &Context<'_>) -> Result<String> {
    let of_fallbacks = context.api.fallbacks.as_ref().map(|table| &table.baseline);
    match context.api.calls.baseline.as_ref().or(of_fallbacks) {
        Some(name) => {
            context.require_extension(name.get_ref(), name.span()).map(|()| name.to_string())
        }
        None => Ok("core".to_owned()),
    }
}

/// Each function's name without its version, unless that would be another function's too.
fn short_names(facts: &Facts) -> HashMap<&str, &str> {
    let mut short = facts.unversioned_names();
    let mut by_base = HashMap::<_, Vec<_>>::new();
    for (name, function) in &facts.functions {
        short.entry(name).or_insert(name);
        if let Lookup::Versioned { base, .. } = &function.lookup {
            by_base.entry(base.as_str()).or_default().push(name.as_str());
        }
    }
    short.extend(
        by_base
            .into_iter()
            .filter(|(_, names)| names.len() == 1)
            .map(|(base, names)| (names[0], base)),
    );
    short
}

impl<'a> Shaper<'a> {
    fn entries(&self) -> Result<IndexMap<&'a str, Vec<Entry<'a>>>> {
        let mut merged = IndexMap::<_, (Entry<'_>, Vec<_>)>::new();
        let blank = |key| {
            let (roles, safe, safety, is_unreviewed, method, doc) = Default::default();
            (Entry { key, roles, safe, safety, is_unreviewed, method, doc }, Vec::new())
        };
        let written = self.context.api.functions.iter();
        for (key, written) in
            written.clone().filter(|(_, written)| written.roles.is_some() || written.safe.is_some())
        {
            for function in self.functions.matching(key)? {
                let (entry, _) = merged.entry(function).or_insert_with(|| blank(key));
                entry.key = key;
                entry.roles.extend(&written.roles);
                entry.safe = written.safe.as_ref().or(entry.safe);
            }
        }
        for key in self.imported.keys() {
            merged.entry(key.get_ref()).or_insert_with(|| blank(key));
        }
        for (key, written) in written {
            let Some(span) = (written.method.iter().chain(written.variants.keys()).map(Text::span))
                .chain(written.unreviewed.iter().map(Spanned::span))
                .chain(written.safety.iter().map(|_| key.span()))
                .next()
            else {
                continue;
            };
            let mut functions = self.functions.matching(key)?;
            functions.retain(|function| merged.contains_key(function));
            if functions.is_empty() {
                let error = Error::at(span, format!("`{key}` is not shaped"));
                return Err(error.help("give it `roles`, which may be `{}`"));
            }
            for function in functions {
                let (entry, variants) = &mut merged[function];
                entry.safety = written.safety.as_ref().or(entry.safety);
                entry.method = written.method.as_ref().or(entry.method);
                entry.is_unreviewed =
                    written.unreviewed.as_ref().map_or(entry.is_unreviewed, |flag| *flag.get_ref());
                variants.extend(&written.variants);
            }
        }
        let with_variants = merged.into_iter().map(|(function, (own, variants))| {
            let mut entries = vec![own.clone()];
            entries.extend(variants.into_iter().map(|(key, variant)| Entry {
                key,
                roles: [&own.roles[..], &[&variant.roles]].concat(),
                safe: variant.safe.as_ref(),
                safety: variant.safety.as_ref(),
                method: Some(key),
                doc: variant.doc.as_ref(),
                ..own
            }));
            (function, entries)
        });
        Ok(with_variants.collect())
    }

    /// The role that is written for each parameter, and then for the result.
    fn written_roles(
        &self,
        function: &str,
        signature: &Signature,
        entry: &Entry<'a>,
    ) -> Result<Vec<Option<Written<'a>>>> {
        let parameters = &signature.parameters;
        let mut written = vec![None; parameters.len() + 1];
        for (name, role) in entry.roles.iter().copied().flatten() {
            let place = match name.get_ref().as_str() {
                "return" if signature.returns.is_some() => Some(parameters.len()),
                "return" => {
                    return Err(Error::at(name.span(), format!("`{function}` returns nothing")));
                }
                name => position(parameters, name),
            };
            written[place.ok_or_else(|| unknown_parameter(function, name, parameters))?] =
                Some(Written::own(role));
        }
        let names = parameters.iter().map(|(name, _)| name.as_str()).chain(["return"]);
        for ((name, ty), written) in names.zip(signature.types()).zip(&mut written) {
            if written.is_none()
                && matches!(
                    self.unaliased(ty),
                    Type::Ptr(_) | Type::ConstPtr(_) | Type::Callback(_)
                )
            {
                let usual = &self.context.api.calls.roles;
                let role = usual.get(name).or(usual.get(name.trim_end_matches('_')));
                // An API may give one name to a handle and to the place for a new one.
                let is_the_handle =
                    name != "return" && (self.handle(ty).is_some() || self.target(ty).is_some());
                let is_optional = |role: &&Spanned<_>| matches!(role.get_ref(), TextOr::Text(word) if word == "optional");
                let role = role.filter(|role| is_optional(role) == is_the_handle);
                *written = role.map(Written::usual);
            }
            let imported = self.imported.get(function).and_then(|roles| roles.get(name));
            *written = written.or(imported.map(Written::usual));
        }
        Ok(written)
    }

    /// Also gives the type of the status that it reports.
    fn shape(
        &self,
        function: &str,
        short_name: &str,
        entry: &Entry<'a>,
    ) -> Result<(ShapedCall, Option<Type>)> {
        let (signature, rules) =
            (&self.context.facts.functions[function].signature, &self.context.api.calls);
        if signature.variadic {
            return Err(Error::at(
                entry.key.span(),
                format!("`{function}` is variadic, so it can't be shaped"),
            ));
        }
        let written = self.written_roles(function, signature, entry)?;
        let mut roles = Reader::new(self, function, signature, entry.key).read(&written)?;
        let status = self.status_of(function, signature, &roles, entry.key)?;
        let mut within = roles.iter().filter_map(|role| match role.output()? {
            Output::Handle { ty, keeps: None, .. } => self.calls.handles[ty].within.clone(),
            _ => None,
        });
        let within = within.next();
        let names = signature.parameters.iter().map(|(name, _)| name.as_str());
        let names = naming::parameters(names, within.is_some(), rules);
        let result = signature.returns.as_ref().and_then(|_| roles.pop());

        let mut duties = self.duties(signature, &roles, &names);
        let safe = entry.safe.filter(|safe| *safe.get_ref());
        let unreviewed = entry.is_unreviewed.then_some("Its roles are unreviewed.");
        if let (Some(safe), Some(duty)) = (safe, unreviewed.or(duties.first().map(String::as_str)))
        {
            return Err(Error::at(safe.span(), format!("`{function}` can't be safe")).help(duty));
        }
        duties.extend(entry.safety.cloned());
        let method = entry
            .method
            .map_or_else(|| Ok(naming::method(short_name, rules)), naming::written_method)?;
        let (is_safe, is_unreviewed, doc) =
            (safe.is_some(), entry.is_unreviewed, entry.doc.cloned());
        Ok((
            ShapedCall {
                method,
                names,
                roles,
                result,
                within,
                is_safe,
                is_unreviewed,
                duties,
                doc,
            },
            status,
        ))
    }

    fn status_of(
        &self,
        function: &str,
        signature: &Signature,
        roles: &[Role],
        key: &Text,
    ) -> Result<Option<Type>> {
        let is_status = |role: &Role| matches!(role, Role::Status | Role::Outcome(_));
        let statuses = signature.types().zip(roles).filter(|(_, role)| is_status(role));
        let statuses =
            Vec::from_iter(statuses.map(|(ty, _)| self.pointee(ty).map_or(ty, |(to, _)| to)));
        let message = match (&statuses[..], &self.calls.status) {
            ([_, _, ..], _) => format!("`{function}` can have only one status"),
            ([own], Some(usual)) if self.unaliased(own) != self.unaliased(usual) => format!(
                "the status of `{function}` is a `{}`, and that of the other calls a `{}`",
                self.spell(own),
                self.spell(usual)
            ),
            _ => return Ok(statuses.first().copied().cloned()),
        };
        Err(Error::at(key.span(), message).help("give one of them the role \"raw\" or \"out\""))
    }

    fn add(&mut self, function: &str, call: ShapedCall, status: Option<Type>) {
        self.calls.status = self.calls.status.take().or(status);
        for output in call.all_roles().filter_map(Role::output) {
            if let Output::Handle { keeps: Some(place), .. } = output
                && let Some(kept) = call.roles[*place].handle()
            {
                self.calls.handles[kept].is_shared = true;
            }
        }
        self.calls.functions.entry(function.to_owned()).or_default().push(call);
    }
}
