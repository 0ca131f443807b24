//! How each function's address is asked for.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use capgen_capabilities::__private::{Argument, EntryPoint, Form, RETURNED, Read, Resolver};
use toml::Spanned;

use super::members::members;
use super::objects::{is_struct, takes_handle};
use super::planner::{Asker, Planner};
use super::replies::Reply;
use crate::describe::discovery::{self, Question};
use crate::describe::schema::{Api, Text};
use crate::error::{Error, Result};
use crate::facts::{Facts, Function, Lookup, Scope, Type};
use crate::leak;
use crate::model::{Model, Object};
use crate::validate::patterns::Names;

/// Each function's look-up: the one written for it, that of its first parameter, or the imported one.
pub fn lookups<'a>(
    api: &Api,
    facts: &'a Facts,
    lender: Option<&Model>,
) -> Result<HashMap<&'a str, Lookup>> {
    let lent = lender.iter().flat_map(|model| model.discovery.resolvers.keys());
    let resolvers: Vec<_> = api.resolvers.keys().map(Spanned::get_ref).chain(lent).collect();
    let is_possible = |lookup: &Lookup| match lookup {
        Lookup::Export => api.backend.support.read.is_none(),
        Lookup::Resolver(name) => resolvers.contains(&name),
        Lookup::Versioned { .. } => api.backend.support.resolve.is_some(),
        Lookup::Bitcode(_) => api.backend.support.read.is_some(),
    };
    let mut lookups = HashMap::new();
    for (name, function) in &facts.functions {
        let imported = Some(&function.lookup).filter(|lookup| is_possible(lookup));
        lookups.insert(name.as_str(), imported.cloned().unwrap_or_default());
    }
    let types = Names::new("type", facts.types.0.keys());
    for (resolver, written) in &api.resolvers {
        let firsts =
            types.matching_any(&Vec::from_iter(written.first_parameters.iter().map(pointee)))?;
        let is_served = |(name, function): &(&String, &Function)| {
            let first = function.signature.parameters.first().and_then(|(_, ty)| match ty {
                Type::Ptr(to) | Type::ConstPtr(to) if is_struct(to, &facts.types) => to.name(),
                _ => ty.name(),
            });
            let is_a_resolver = api.resolvers.values().any(|other| other.call.get_ref() == *name);
            first.is_some_and(|first| firsts.contains(&first)) && !is_a_resolver
        };
        let mut served = facts.functions.iter().filter(is_served).peekable();
        if let (Some(ty), None) = (written.first_parameters.first(), served.peek()) {
            return Err(Error::at(ty.span(), format!("no function's first parameter is a `{ty}`")));
        }
        lookups.extend(
            served.map(|(name, _)| (name.as_str(), Lookup::Resolver(resolver.to_string()))),
        );
    }
    let functions = Names::functions(facts);
    for (pattern, written) in &api.functions {
        let Some(lookup) = &written.lookup else { continue };
        if !is_possible(lookup.get_ref()) {
            let error = Error::at(lookup.span(), "this API can't look a function up like this");
            let name = if let Lookup::Resolver(name) = lookup.get_ref() { name } else { "" };
            let known = resolvers.iter().map(|resolver| resolver.as_str()).chain(["export"]);
            return Err(error.suggest(
                name,
                known,
                "write `export`, or name one of the [resolvers]",
            ));
        }
        lookups.extend(
            functions.matching(pattern)?.into_iter().map(|name| (name, lookup.get_ref().clone())),
        );
    }
    if !api.registries.is_empty() {
        check_expected_names(api, facts, &lookups)?;
    }
    Ok(lookups)
}

/// A misnamed resolver would leave a registry's functions as exports, and the driver would be blamed.
fn check_expected_names(api: &Api, facts: &Facts, lookups: &HashMap<&str, Lookup>) -> Result<()> {
    let names = |lookups: Vec<&Lookup>| {
        BTreeSet::from_iter(lookups.into_iter().filter_map(|lookup| match lookup {
            Lookup::Resolver(name) => Some(name.clone()),
            _ => None,
        }))
    };
    let mut used = names(lookups.values().collect());
    used.extend(api.resolvers.values().flat_map(|own| &own.otherwise).map(ToString::to_string));
    let missing = &names(facts.functions.values().map(|own| &own.lookup).collect()) - &used;
    match api.resolvers.keys().find(|name| !used.contains(name.get_ref())) {
        Some(unused) if !missing.is_empty() => {
            let names = Vec::from_iter(missing).join("` and `");
            Err(Error::at(unused.span(), format!("no function uses the resolver `{unused}`"))
                .help(format!("the registry's functions expect `{names}`")))
        }
        _ => Ok(()),
    }
}

/// A pointer to a struct goes by the struct's name.
fn pointee(ty: &Text) -> Text {
    let name = ["*mut ", "*const "].iter().find_map(|word| ty.get_ref().strip_prefix(word));
    Spanned::new(ty.span(), name.unwrap_or(ty.get_ref()).trim().to_owned())
}

impl Planner<'_> {
    /// Plans those that discovery has not needed, now that the targets have their versions.
    pub fn add_resolvers(&mut self) -> Result<()> {
        for (name, written) in &self.api.resolvers {
            let scope = self.resolver(name)?.scope;
            let level = self.discovery.levels.iter().find(|level| level.scope.runtime() == scope);
            if let Some(since) = &written.since
                && level.is_none_or(|level| level.version.is_empty())
            {
                return Err(Error::at(since.span(), format!("the {scope} has no `version`")));
            }
            if let (Some((version, _)), []) =
                (written.ends.first(), self.discovery.levels[0].version)
            {
                return Err(Error::at(version.span(), "the library has no `version`"));
            }
        }
        Ok(())
    }

    /// `asking` is the object that makes the call, if one does.
    pub fn entry_point(
        &mut self,
        function: &str,
        span: Range<usize>,
        asking: Option<&str>,
    ) -> Result<EntryPoint> {
        let resolver = match &self.lookups[function] {
            Lookup::Resolver(name) => {
                Some(self.resolver(&Spanned::new(span.clone(), name.clone()))?)
            }
            _ => None,
        };
        if let Some(object) = resolver.and_then(|resolver| resolver.object)
            && asking != Some(object)
        {
            let message =
                format!("`{function}` belongs to a `{object}`, which discovery does not have");
            return Err(Error::at(span, message).help(format!(
                "only the keys and the properties of [objects.{object}] can call it"
            )));
        }
        let symbol = self.facts.symbol(function);
        let (index, _) = self.discovery.entry_points.insert_full(symbol.to_owned());
        Ok(EntryPoint { index, symbol: leak::c_text(symbol), resolver })
    }

    pub fn resolver(&mut self, name: &Text) -> Result<&'static Resolver> {
        if let Some(known) = self.discovery.resolvers.get(name.get_ref()) {
            return Ok(known);
        }
        let Some(written) = self.api.resolvers.get(name) else {
            let error = Error::at(name.span(), format!("there is no resolver named `{name}`"));
            let known = self.api.resolvers.keys().map(Spanned::get_ref);
            return Err(error.suggest(
                name.get_ref(),
                known,
                format!("describe it as [resolvers.{name}]"),
            ));
        };
        if self.resolving.contains(name.get_ref()) {
            return Err(Error::at(name.span(), format!("the resolver `{name}` depends on itself")));
        }
        self.resolving.push(name.to_string());
        let object = self.object_of(written)?;
        let address = self.address(name, written, object)?;
        let arguments = address.call.arguments;
        let handles = arguments.iter().filter_map(|argument| match argument {
            Argument::Handle(scope) => Some(*scope),
            _ => None,
        });
        let own = address.call.function.resolver.map(|resolver| resolver.scope);
        let of = object.map(|name| self.discovery.objects[name].of.runtime());
        let scope = handles.chain(own).chain(of).max();
        let resolver = leak::one(Resolver {
            name: leak::text(name.get_ref()),
            address,
            scope: scope.unwrap_or(Scope::Library.runtime()),
            object,
            since: written.since.as_ref().map(|since| since.get_ref().0),
            otherwise: written.otherwise.as_ref().map(|other| self.resolver(other)).transpose()?,
        });
        if resolver.otherwise.is_some_and(|other| {
            other.scope > resolver.scope
                || other.object.is_some() && other.object != resolver.object
        }) {
            return Err(Error::at(
                name.span(),
                "what is asked `otherwise` needs a handle that this one lacks",
            ));
        }
        self.resolving.pop();
        self.discovery.resolvers.insert(name.to_string(), resolver);
        Ok(resolver)
    }

    /// The object that is named, or else the one whose handle the resolver takes.
    fn object_of(&self, written: &discovery::Resolver) -> Result<Option<&'static str>> {
        let objects = &self.discovery.objects;
        if let Some(name) = &written.object {
            return Ok(Some(leak::text(Names::new("object", objects.keys()).exactly(name)?)));
        }
        let function = &self.facts.functions[self.functions.exactly(&written.call)?];
        let mut roles = written.args.get_ref().iter().zip(&function.signature.parameters);
        let parameter = roles.find(|(role, _)| role.get_ref().word() == Some("object"));
        let is_it = |(_, object): &(_, &Object)| {
            let both = parameter.zip(object.handle.as_ref());
            both.is_some_and(|((_, (_, ty)), handle)| takes_handle(ty, handle, &self.facts.types))
        };
        Ok(objects.iter().find(is_it).map(|(name, _)| leak::text(name)))
    }

    /// The call that gives a function's address, or the struct that has it.
    fn address(
        &mut self,
        name: &Text,
        written: &discovery::Resolver,
        object: Option<&'static str>,
    ) -> Result<Read> {
        let types = &self.facts.types;
        let members = written.record.as_ref().map(|record| members(record, written, types));
        let subject = Some(if members.is_some() { "minor" } else { "name" });
        let asker = Asker { subject, object, members: members.transpose()?, ..Asker::default() };
        let (call, args) = (Some(written.call.clone()), Some(written.args.clone()));
        let Reply { read, ty, .. } =
            self.reply(&Question { call, args, ..Question::default() }, name.span(), asker)?;
        let has_subject = read.call.arguments.contains(&Argument::Subject);
        let is_returned = read.part.is_some_and(|part| part.offset == RETURNED);
        let mistake = match (&written.record, types.underlying(&ty)) {
            (None, _) if has_subject && *read.form == (Form::Handle { is_pointer: true }) => None,
            (None, _) => Some("a resolver takes a `name`, and gives a pointer".to_owned()),
            (Some(_), _) if has_subject && written.ends.is_empty() => {
                Some("`minor` needs the struct's `ends`".to_owned())
            }
            (Some(record), Type::Ptr(to) | Type::ConstPtr(to))
                if is_returned && types.agree(to, &Type::named(record.get_ref())) =>
            {
                None
            }
            (Some(record), _) => Some(format!("this call must return a pointer to `{record}`")),
        };
        mistake.map_or(Ok(read), |why| Err(Error::at(written.args.span(), why)))
    }
}
