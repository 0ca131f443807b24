//! The types that are another crate's, so that values pass between the two with no cast.

use std::collections::HashSet;

use crate::describe::schema::{self, Text};
use crate::error::{Error, Result};
use crate::facts::{Shape, Type, Types};
use crate::model::Model;
use crate::rust::names;

/// Where Rust's own spellings of C's types are.
const OWN_PATHS: [&str; 3] = ["core::ffi::", "std::ffi::", "std::os::raw::"];

/// The path in a type's `rust`, if that is in another crate.
pub fn path_of(written: &schema::Type) -> Option<&Text> {
    let is_a_path =
        |rust: &str| rust.contains("::") && OWN_PATHS.iter().all(|own| !rust.contains(own));
    written.rust.as_ref().filter(|rust| is_a_path(rust.get_ref()))
}

/// Applies each `rust` that is a path.
pub fn add_named(api: &schema::Api, model: &mut Model) -> Result<()> {
    let is_a_name = |name: &&String| names::is_identifier(&name.replace('-', "_"));
    if let Some(name) = api.dependencies.keys().find(|name| !is_a_name(name)) {
        return Err(Error::new(format!("`{name}` in [dependencies] is not the name of a crate")));
    }
    for (name, written) in &api.types {
        let Some(path) = path_of(written) else { continue };
        let parts = Vec::from_iter(path.get_ref().trim_start_matches("::").split("::"));
        if !parts.iter().all(|part| names::is_identifier(part)) {
            return Err(Error::at(path.span(), "this is not the path of a type")
                .help("write it as `other_crate::sys::Stream`, without `*mut`"));
        }
        if !api.dependencies.keys().any(|known| known.replace('-', "_") == parts[0]) {
            return Err(Error::at(path.span(), format!("`{}` is not a dependency", parts[0]))
                .help("add it to [dependencies], as in Cargo.toml"));
        }
        check_is_a_handle(name, &model.types)?;
        model.foreign_types.insert(name.to_string(), format!("::{}", parts.join("::")));
    }
    Ok(())
}

/// Nothing is known of such a crate's layouts, and a handle has none that could differ.
fn check_is_a_handle(name: &Text, types: &Types) -> Result<()> {
    let ty = Type::named(name.get_ref());
    match (types.shape(&ty), types.unaliased(&ty)) {
        (Some(Shape::Opaque {}), _) | (_, Type::Ptr(_) | Type::ConstPtr(_)) => Ok(()),
        (None, _) => Err(Error::at(name.span(), format!("there is no type named `{name}`"))
            .suggest(name.get_ref(), types.0.keys(), "name one of the API's types")),
        _ => Err(Error::at(name.span(), format!("`{name}` is neither a pointer nor opaque"))
            .help("to share structs and enums, list the other API's description in `uses`")),
    }
}

/// Takes from another API's crate each struct and enum that both declare alike.
pub fn share_types(written: &Text, other: &Model, model: &mut Model, warnings: &mut Vec<Error>) {
    let (ours, theirs) = (&model.types, &other.types);
    // An enum whose constants have other values is another type, whatever its name.
    let renumbered = HashSet::<_>::from_iter(model.constants.iter().filter_map(|(name, own)| {
        let differs = other.constants.get(name)?.value != own.value;
        ours.unaliased(&own.ty).name().filter(|_| differs)
    }));
    let is_alike = |name: &str| {
        let (own, other) = (&ours.0[name], theirs.0.get(name));
        other.is_some_and(|other| other == own || own.shape == Shape::Opaque {})
            && !renumbered.contains(name)
    };
    let offered = passed_types(other);
    let (passed, extended) = (passed_types(model), extended_types(model));
    let common = ours.0.iter().filter(|(name, definition)| {
        let name = name.as_str();
        !matches!(definition.shape, Shape::Alias(_))
            && passed.contains(name)
            && offered.contains(name)
            && !extended.contains(name)
    });
    let (shared, different): (Vec<_>, Vec<_>) = common
        .map(|(name, _)| name.clone())
        .partition(|name| ours.closure(vec![name]).into_iter().all(is_alike));

    let warn = |message| Error::at(written.span(), message).into_warning();
    warnings.extend(different.iter().map(|name| {
        warn(format!("{} declares `{name}` differently, so each crate has its own", other.name))
    }));
    if shared.is_empty() {
        return;
    }
    let krate = other.crate_identifier();
    for name in shared {
        let path = format!("::{krate}::types::{}", names::type_name(&name));
        model.foreign_types.entry(name).or_insert(path);
    }
    let version = other.package.version.as_ref();
    let version = version.map_or(env!("CARGO_PKG_VERSION"), |version| version.get_ref());
    let beside = format!("../{}", other.name);
    let usual = toml::toml! { version = version path = beside };
    model.dependencies.entry(&other.crate_name).or_insert(usual.into());
}

/// The types that the functions in its tables take and give.
fn passed_types(model: &Model) -> HashSet<&str> {
    let callable = model.functions.values().filter(|function| !function.extensions.is_empty());
    let mut names = Vec::new();
    callable.flat_map(|own| own.signature.types()).for_each(|ty| ty.mentions(&mut names));
    model.types.closure(names)
}

/// The types for which generated code implements a trait, as Rust allows only in their own crate.
fn extended_types(model: &Model) -> HashSet<&str> {
    let keys = model.properties.values().filter_map(|property| property.key.as_ref()?.1.newtype());
    let mut names = Vec::from_iter(keys);
    let answers = model.calls.info.values().filter_map(|key| key.answer.ty());
    answers.for_each(|ty| ty.mentions(&mut names));
    let mut names = model.types.closure(names);
    names.retain(|name| model.types.0[*name].shape != Shape::Opaque {});
    names
}
