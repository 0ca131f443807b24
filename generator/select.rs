//! Cutting a model down to what will be generated.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::facts::{IntegerKind, Shape, Type};
use crate::model::calls::{Answer, Calls, Role};
use crate::model::{
    Condition, Fallback, Gaps, Model, dependencies, extension_in, leaves, property_in,
};

type Names = HashSet<String>;

/// Keeps the named extensions with their dependencies, or all of them, and what those need.
pub fn select(mut model: Model, only: Option<&[String]>) -> Result<Model> {
    if let Some(only) = only {
        keep_extensions(&mut model, only)?;
    }
    let members = model.extensions.values().flat_map(|extension| &extension.members);
    let mut functions: Names = members.map(|member| member.function.clone()).collect();
    let aliases = functions.iter().flat_map(|name| &model.functions[name].aliases);
    let aliases: Vec<_> = aliases.map(|alias| alias.function.clone()).collect();
    functions.extend(aliases);
    model.functions.retain(|name, _| functions.contains(name));
    keep_types_and_constants(&mut model, only.is_none());
    keep_calls(&mut model);
    Ok(model)
}

fn keep_extensions(model: &mut Model, only: &[String]) -> Result<()> {
    if let Some(unknown) = only.iter().find(|name| !model.extensions.contains_key(*name)) {
        let error = Error::new(format!("{} has no extension named `{unknown}`", model.name));
        return Err(error.suggest(
            unknown,
            model.extensions.keys(),
            "`capgen probe --all` lists them",
        ));
    }
    let public =
        closure(only.iter().map(String::as_str), |name| model.extensions[name].dependencies());
    // Verdicts must not depend on the subset, so each extension they need stays, without a table.
    let asked = model
        .properties
        .values()
        .flat_map(|property| property.all_conditions())
        .filter_map(extension_in);
    let kept = closure(public.iter().map(String::as_str).chain(asked), |name| {
        model.consulted_by(&model.extensions[name])
    });

    // Constants go with the extensions that list them; the rest are chosen by type.
    let (selected, dropped): (Vec<_>, Vec<_>) =
        model.extensions.iter().partition(|(name, _)| public.contains(*name));
    let listed = |extensions: &[(&String, &crate::model::Extension)]| -> Names {
        extensions.iter().flat_map(|(_, extension)| extension.constants.iter().cloned()).collect()
    };
    let (selected, dropped) = (listed(&selected), listed(&dropped));
    let presets = presets(model, |_| true);
    model.constants.retain(|name, constant| {
        let shape = model.types.shape(model.types.unaliased(&constant.ty));
        // Any call can return any status, and each should print by name.
        selected.contains(name)
            || !dropped.contains(name)
            || presets.contains(name)
            || matches!(shape, Some(Shape::Newtype(IntegerKind::Status, _)))
    });

    let left_out_names =
        model.extensions.keys().filter(|name| !public.contains(*name)).cloned().collect();
    // A name that the subset leaves out stays known, so that it is not reported as misspelt.
    let left_out = model.extensions.iter().filter(|(name, _)| !kept.contains(*name));
    for condition in left_out.flat_map(|(_, extension)| leaves(&extension.conditions)) {
        if let Condition::Advertised(names) = condition {
            model.discovery.known_names.extend_from_slice(names);
        }
    }
    model.extensions.retain(|name, extension| {
        extension.public = public.contains(name);
        kept.contains(name)
    });
    keep_fallbacks(model, &public);
    keep_gaps(model);
    keep_properties(model, &left_out_names, &(&dropped - &selected));
    Ok(())
}

fn closure<'a>(start: impl Iterator<Item = &'a str>, next: impl Fn(&str) -> Vec<&'a str>) -> Names {
    let (mut pending, mut reached) = (Vec::from_iter(start), Names::new());
    while let Some(name) = pending.pop() {
        if reached.insert(name.to_owned()) {
            pending.extend(next(name));
        }
    }
    reached
}

/// A property goes with the extension that brings it, unless something that stays asks for it.
fn keep_properties(model: &mut Model, left_out: &Names, their_constants: &Names) {
    let is_left_out = |condition: &Condition| match condition {
        Condition::Claims(name) => left_out.contains(name),
        _ => false,
    };
    let own = model.properties.iter().filter(|(name, property)| {
        !their_constants.contains(*name) && !property.conditions.iter().any(is_left_out)
    });
    let levels = model
        .discovery
        .identities()
        .flat_map(|level| level.advertised.iter().chain(&level.revisions));
    let emulations = model
        .fallbacks
        .iter()
        .flat_map(|table| table.functions.values())
        .flat_map(|fallback| &fallback.emulation);
    let lists = model
        .extensions
        .values()
        .map(|extension| &extension.conditions)
        .chain(emulations.map(|emulation| &emulation.conditions));
    let lists = lists.chain(model.functions.values().map(|function| &function.conditions));
    let asked = lists.flat_map(|list| leaves(list)).filter_map(property_in);
    let roots = own.map(|(name, _)| name).chain(levels).map(String::as_str).chain(asked);
    let kept = closure(roots, |name| {
        let property = &model.properties[name];
        let asked = property.all_conditions().into_iter().filter_map(property_in);
        asked.chain(property.sources()).collect()
    });
    model.properties.retain(|name, _| kept.contains(name));
}

/// A source file compiles only as a whole, so it stays only if every function in it can.
fn keep_fallbacks(model: &mut Model, public: &Names) {
    let Some(mut fallbacks) =
        model.fallbacks.take().filter(|table| public.contains(&table.baseline))
    else {
        return;
    };
    let module =
        |fallback: &Fallback| Some(fallback.emulation.as_ref()?.rust_function.as_ref()?.0.clone());
    let mut broken = Names::new();
    fallbacks.functions.retain(|_, fallback| {
        fallback.extensions.retain(|name| public.contains(name));
        let mut needs =
            fallback.emulation.iter().flat_map(|emulation| dependencies(&emulation.conditions));
        let fits = !fallback.extensions.is_empty() && needs.all(|name| public.contains(name));
        broken.extend(module(fallback).filter(|_| !fits));
        fits
    });
    fallbacks
        .functions
        .retain(|_, fallback| module(fallback).is_none_or(|name| !broken.contains(&name)));
    let used: Names = fallbacks.functions.values().filter_map(module).collect();
    fallbacks.modules.retain(|name, _| {
        used.contains(name) || (!used.is_empty() && fallbacks.shared.contains(name))
    });
    model.fallbacks = Some(fallbacks).filter(|table| !table.functions.is_empty());
}

fn keep_gaps(model: &mut Model) {
    let members = model.extensions.values().flat_map(|extension| &extension.members);
    let Gaps { functions, modules } = &mut model.gaps;
    functions.retain(|name, _| members.clone().any(|member| member.function == *name));
    modules.retain(|name, _| functions.values().any(|filler| filler.module == *name));
}

fn keep_types_and_constants(model: &mut Model, whole: bool) {
    let handles = model.discovery.levels.iter().flat_map(|level| &level.handle);
    let handles = handles.chain(model.discovery.objects.values().flat_map(|object| &object.handle));
    let mut roots = Vec::from_iter(model.lent_types.iter().map(String::as_str));
    handles.for_each(|handle| handle.mentions(&mut roots));
    roots.extend(
        model.properties.values().filter_map(|property| property.key.as_ref()?.1.newtype()),
    );
    roots.extend(model.families.iter().filter_map(|family| family.handle.as_deref()));
    model.calls.status.iter().for_each(|status| status.mentions(&mut roots));
    let mut listed = HashSet::new();
    // An alias has no table of its own, but it has a stub for replays.
    let signatures = model.functions.values().map(|function| &function.signature);
    signatures.flat_map(|signature| signature.types()).for_each(|ty| ty.mentions(&mut roots));
    for extension in model.extensions.values().filter(|extension| extension.public) {
        roots.extend(extension.types.iter().map(String::as_str));
        for (name, constant) in
            extension.constants.iter().filter_map(|name| model.constants.get_key_value(name))
        {
            constant.ty.mentions(&mut roots);
            listed.insert(name.clone());
        }
    }
    // A fallback's source may name more than its signature does, and so may the helpers.
    let fallback_sources = model.fallbacks.iter().flat_map(|fallbacks| fallbacks.modules.values());
    for source in fallback_sources.chain(model.gaps.modules.values()).chain(&model.helpers) {
        for word in source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            roots.push(word);
            model.constants.get(word).iter().for_each(|constant| constant.ty.mentions(&mut roots));
        }
    }
    if whole {
        // Some types are passed only as `void *`. One that would tie the crate to this machine's
        // target is not worth that.
        let unportable = unportable(model);
        roots.extend(
            model.types.0.keys().map(String::as_str).filter(|name| !unportable.contains(*name)),
        );
    }
    let needed: Names = model.types.closure(roots).into_iter().map(str::to_owned).collect();
    let unused = &presets(model, |_| !whole) - &presets(model, |name| needed.contains(name));
    model.constants.retain(|name, constant| {
        let mut mentioned = Vec::new();
        constant.ty.mentions(&mut mentioned);
        listed.contains(name)
            || !unused.contains(name)
                && mentioned
                    .iter()
                    .all(|ty| needed.contains(*ty) || !model.types.0.contains_key(*ty))
    });
    model.types.0.retain(|name, _| needed.contains(name));
}

/// The constants that the fields of some structs must hold.
fn presets(model: &Model, is_chosen: impl Fn(&str) -> bool) -> Names {
    let chosen = model.types.0.iter().filter(|(name, _)| is_chosen(name));
    let records = chosen.filter_map(|(_, definition)| match &definition.shape {
        Shape::Record(record) => Some(record),
        _ => None,
    });
    records.flat_map(|record| record.presets.values().cloned()).collect()
}

/// A call stays only with all that it needs, such as the function that releases what it makes.
fn keep_calls(model: &mut Model) {
    let public = model.extensions.values().filter(|extension| extension.public);
    let callable: HashSet<_> =
        public.flat_map(|extension| &extension.members).map(|member| &*member.function).collect();
    let is_kept = |ty: &Type| {
        let mut names = Vec::new();
        ty.mentions(&mut names);
        names.iter().all(|name| Type::is_primitive(name) || model.types.0.contains_key(*name))
    };
    let Calls { handles, functions, info, .. } = &mut model.calls;
    handles.retain(|_, handle| {
        is_kept(&handle.raw) && handle.helpers().all(|name| callable.contains(name))
    });
    let contexts: Names = handles.keys().cloned().collect();
    handles.retain(|_, handle| handle.within.iter().all(|context| contexts.contains(context)));
    let can_stay = |role: &Role| {
        role.handle().is_none_or(|handle| handles.contains_key(handle))
            && role.helper().is_none_or(|name| callable.contains(name))
            && role.ty().is_none_or(is_kept)
    };
    functions.retain(|name, calls| {
        calls.retain(|call| call.all_roles().all(can_stay));
        callable.contains(name.as_str()) && !calls.is_empty()
    });
    info.retain(|name, key| {
        let sizes = if let Answer::Buffers(sizes) = &key.answer { sizes } else { name };
        [name, sizes].iter().all(|name| model.constants.contains_key(*name))
            && key.answer.ty().is_none_or(is_kept)
    });
}

/// The types that are, or mention, one that differs by target.
fn unportable(model: &Model) -> Names {
    let mut users = std::collections::HashMap::<&str, Vec<&str>>::new();
    for (name, definition) in &model.types.0 {
        let mut mentioned = Vec::new();
        definition.shape.types().into_iter().for_each(|ty| ty.mentions(&mut mentioned));
        mentioned.into_iter().for_each(|used| users.entry(used).or_default().push(name));
    }
    let marked = model
        .types
        .0
        .iter()
        .filter(|(_, definition)| definition.only_on.is_some())
        .map(|(name, _)| name.as_str());
    closure(marked, |name| users.get(name).cloned().unwrap_or_default())
}
