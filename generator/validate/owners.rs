//! What each table comes from: a kind of target, or an object that the program creates.

use std::collections::HashSet;
use std::iter::successors;
use std::ops::Range;

use capgen_capabilities::__private::{Argument, Reach, Resolver};

use crate::describe::schema::Api;
use crate::error::{Error, Result};
use crate::facts::{Lookup, Scope};
use crate::model::{Condition, Extension, Function, Model, leaves, property_in};

pub fn assign(api: &Api, model: &mut Model) -> Result<()> {
    let mut objects = model.discovery.objects.iter();
    let in_place_of_library =
        objects.find(|(_, own)| own.reached_by == Reach::LibraryHandle && own.takes_names);
    if let Some((object, _)) = in_place_of_library {
        leave_to(&object.clone(), model);
    }
    for index in 0..model.extensions.len() {
        let (name, _) = model.extensions.get_index(index).expect("it is in range");
        check_needs(api, name, model)?;
        let (owner, resolved_by) = owner(api, name, model)?;
        let extension = &mut model.extensions[index];
        (extension.owner, extension.resolved_by) = (owner, resolved_by);
    }
    assign_fallbacks(api, model)
}

fn blame(api: &Api, extension: &str) -> Range<usize> {
    api.extensions.get_key_value(extension).map_or(&api.name, |(key, _)| key).span()
}

fn resolver_of(function: &Function, model: &Model) -> Option<&'static Resolver> {
    let Lookup::Resolver(name) = &function.lookup else { return None };
    Some(model.discovery.resolvers[name])
}

/// Discovery's own handle has no extension of the library enabled, so it gets neither their
/// functions nor those that depend on them. The driver is not to be blamed for that.
fn leave_to(object: &str, model: &mut Model) {
    let library = Argument::Handle(Scope::Library.runtime());
    let takes_library = model.functions.iter().filter(|(_, function)| {
        resolver_of(function, model)
            .is_some_and(|own| own.address.call.arguments.contains(&library))
    });
    let takes_library = HashSet::<_>::from_iter(takes_library.map(|(name, _)| name.clone()));
    let unusable = unusable_unless_enabled(model);
    for (name, extension) in &mut model.extensions {
        let is_to_be_enabled = is_to_be_enabled(extension);
        let members = extension.members.iter_mut();
        for member in members.filter(|member| takes_library.contains(&member.function)) {
            let is_needed = |condition| needs_one_of(&unusable, condition);
            if is_to_be_enabled {
                extension.enabled_on = Some(object.to_owned());
            } else if unusable.contains(name) || member.conditions.iter().any(is_needed) {
                member.conditions.push(Condition::Within(object.to_owned()));
            }
        }
    }
}

fn is_to_be_enabled(extension: &Extension) -> bool {
    let is_listed = |condition: &Condition| matches!(condition, Condition::Advertised(_));
    extension.scope == Scope::Library && extension.conditions.iter().any(is_listed)
}

/// The library's advertised extensions, and the extensions that can't do without one.
fn unusable_unless_enabled(model: &Model) -> HashSet<String> {
    let mut found = HashSet::new();
    loop {
        let count = found.len();
        for (name, extension) in &model.extensions {
            let is_needed = |condition| needs_one_of(&found, condition);
            if is_to_be_enabled(extension) || extension.conditions.iter().any(is_needed) {
                found.insert(name.clone());
            }
        }
        if found.len() == count {
            return found;
        }
    }
}

fn needs_one_of(extensions: &HashSet<String>, condition: &Condition) -> bool {
    match condition {
        Condition::Extension(name) => extensions.contains(name),
        Condition::All(parts) => parts.iter().any(|part| needs_one_of(extensions, part)),
        Condition::Any(parts) => parts.iter().all(|part| needs_one_of(extensions, part)),
        _ => false,
    }
}

/// What only an object can judge is of no use to another's extension.
fn check_needs(api: &Api, name: &str, model: &Model) -> Result<()> {
    let judge_of = |name: &str| model.discovery.judge_of(name).map(|(object, _)| object.as_str());
    let extension = &model.extensions[name];
    let properties = leaves(&extension.conditions).into_iter().filter_map(property_in);
    let properties = properties.map(|other| (other, model.properties[other].object));
    let others = extension.dependencies().into_iter().map(|other| (other, judge_of(other)));
    match others.chain(properties).find(|(_, own)| own.is_some() && *own != judge_of(name)) {
        Some((other, Some(object))) => {
            let message = format!("`{name}` needs `{other}`, which is judged for each `{object}`");
            Err(Error::at(blame(api, name), message)
                .help(format!("add it to the `extensions` of [objects.{object}]")))
        }
        _ => Ok(()),
    }
}

/// The object and the widest kind of target that have the handles which its resolvers take.
fn owner(api: &Api, name: &str, model: &Model) -> Result<(Option<String>, Scope)> {
    let own = &model.extensions[name];
    let chain = successors(Some(own), |extension| model.extensions.get(extension.base.as_ref()?));
    let members = chain.clone().flat_map(|extension| &extension.members);
    let functions = members.map(|member| &model.functions[&member.function]);
    let aliases = functions.clone().flat_map(|function| &function.aliases);
    let aliases = aliases.map(|alias| &model.functions[&alias.function]);
    let mut owner = model.discovery.judge_of(name).map(|(object, _)| object.as_str());
    let mut resolved_by = Scope::Library;
    for function in functions.chain(aliases) {
        let Some(resolver) = resolver_of(function, model) else { continue };
        let level =
            model.discovery.levels.iter().find(|level| level.scope.runtime() == resolver.scope);
        resolved_by = resolved_by.max(level.map_or(Scope::Library, |level| level.scope));
        let is_foreign = match resolver.object {
            Some(object) => *owner.get_or_insert(object) != object,
            None => resolver.scope > own.scope.runtime(),
        };
        if is_foreign {
            let message = format!(
                "`{name}` has `{}`, whose resolver takes a handle that its table would lack",
                function.symbol
            );
            return Err(
                Error::at(blame(api, name), message).help("narrow its `scope`, or split it")
            );
        }
    }
    let owner = owner.or(chain.into_iter().find_map(|extension| extension.enabled_on.as_deref()));
    // Such an object takes the other verdicts from its target, which has none of its functions.
    let has_a_list = |object: &&str| !model.discovery.objects[*object].extensions.is_empty();
    if let (Some(object), None) = (owner.filter(has_a_list), model.discovery.judge_of(name)) {
        return Err(Error::at(blame(api, name), format!("`{name}` has functions of a `{object}`"))
            .help(format!("add it to the `extensions` of [objects.{object}]")));
    }
    Ok((owner.map(str::to_owned), resolved_by))
}

/// The fallback table goes with its baseline, and has nothing of another object.
fn assign_fallbacks(api: &Api, model: &mut Model) -> Result<()> {
    let Model { fallbacks: Some(table), extensions, .. } = model else { return Ok(()) };
    table.owner.clone_from(&extensions[&table.baseline].owner);
    let foreign_owner = |name: &String| {
        extensions[name].owner.as_ref().filter(|owner| Some(*owner) != table.owner.as_ref())
    };
    let emulated = table.functions.values().filter(|fallback| fallback.emulation.is_some());
    for name in emulated.flat_map(|fallback| &fallback.extensions) {
        if let Some(object) = foreign_owner(name) {
            let message =
                format!("`{name}` belongs to a `{object}`, so it can't be in the fallback table");
            return Err(Error::at(blame(api, name), message));
        }
    }
    table
        .functions
        .retain(|_, own| own.extensions.iter().all(|name| foreign_owner(name).is_none()));
    Ok(())
}
