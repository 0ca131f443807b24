//! Replacing the names and types that bindgen makes up with ones that stay put.

use std::collections::{HashMap, HashSet};

use super::survey::Symbol;
use crate::facts::{Facts, Shape, Type, Types, release_suffix};

pub fn settle(facts: &mut Facts) {
    restore_keyword_functions(facts);
    name_enums_after_typedefs(facts);
    name_anonymous_records(facts);
}

/// An inline `foo_open` that stands for the export `__foo_open_13_5` is its documented name.
pub fn add_inline_wrappers(facts: &mut Facts, symbols: &[Symbol]) {
    let is_numbered = |name: &&String| name.ends_with(|c: char| c.is_ascii_digit());
    let numbered = Vec::from_iter(facts.functions.keys().filter(is_numbered));
    let is_inline = |symbol: &&Symbol| {
        symbol.is_function
            && !facts.functions.contains_key(&symbol.name)
            && !facts.unbindable.contains_key(&symbol.name)
    };
    for Symbol { name, .. } in symbols.iter().filter(is_inline) {
        let mut exports = numbered.iter().filter(|export| release_suffix(export, name).is_some());
        // One that chooses among several exports is more than a name.
        if let (Some(export), None) = (exports.next(), exports.next()) {
            facts.documented_names.entry(name.clone()).or_insert_with(|| (*export).clone());
        }
    }
}

/// bindgen calls the function `type` `type_`; facts keep the C name.
fn restore_keyword_functions(facts: &mut Facts) {
    let functions =
        std::mem::take(&mut facts.functions).into_iter().map(|(mut name, mut function)| {
            if let Some(export) =
                function.export.take_if(|export| name.strip_suffix('_') == Some(export))
            {
                name = export;
            }
            (name, function)
        });
    facts.functions = functions.collect();
}

/// People know `typedef enum tag {..} Name` as `Name`, and only a struct's name makes values.
fn name_enums_after_typedefs(facts: &mut Facts) {
    let mut names = HashMap::new();
    for (name, definition) in &facts.types.0 {
        match &definition.shape {
            Shape::Alias(tag @ Type::Named(tag_name))
                if matches!(facts.types.shape(tag), Some(Shape::Newtype(..))) =>
            {
                names.entry(tag_name.clone()).or_insert_with(|| name.clone());
            }
            _ => {}
        }
    }
    let typedefs: HashSet<_> = names.values().collect();
    facts.types.0.retain(|name, _| !typedefs.contains(name));
    rename(facts, &names);

    // An enum with no name at all is only a list of `int` constants.
    let is_nameless = |name: &str| name.starts_with("_bindgen_ty_");
    for constant in
        facts.constants.values_mut().filter(|constant| constant.ty.name().is_some_and(is_nameless))
    {
        let fits = constant.value.integer().is_some_and(|value| i32::try_from(value).is_ok());
        constant.ty =
            if fits { Type::named("c_int") } else { facts.types.underlying(&constant.ty).clone() };
    }
}

/// An anonymous member is named after its own first member, which C keeps unique, and a nameless
/// type after the field that has it. Neither name moves when the header gains a declaration.
fn name_anonymous_records(facts: &mut Facts) {
    fn first_member(ty: &Type, types: &Types) -> Option<String> {
        let Shape::Record(record) = types.shape(ty)? else { return None };
        match record.fields.iter().find(|field| !field.hidden) {
            Some(field) if field.name.starts_with("__bindgen_anon_") => {
                first_member(&field.ty, types)
            }
            Some(field) => Some(field.name.clone()),
            None => Some(record.bit_fields.first()?.name.clone()),
        }
    }
    let is_nameless = |name: &str| name.contains("_bindgen_ty_");

    let before = facts.types.clone();
    let mut names = HashMap::new();
    // An inner type's name has its outer type's as a prefix, so this order names the outer first.
    let mut outer_first: Vec<_> = facts.types.0.iter_mut().collect();
    outer_first.sort_by_key(|(name, _)| (is_nameless(name), name.len()));
    for (name, definition) in outer_first {
        let owner = names.get(name).unwrap_or(name).clone();
        let mut name_types = |ty: &Type, suffix: &str| {
            let mut mentioned = Vec::new();
            ty.mentions(&mut mentioned);
            for nameless in mentioned.into_iter().filter(|name| is_nameless(name)) {
                let mut name = format!("{owner}_{suffix}");
                while before.0.contains_key(&name) {
                    name.push('_');
                }
                names.entry(nameless.to_owned()).or_insert(name);
            }
        };
        match &mut definition.shape {
            Shape::Record(record) => {
                for field in &mut record.fields {
                    if let Some(number) = field.name.strip_prefix("__bindgen_anon_") {
                        field.name = first_member(&field.ty, &before)
                            .unwrap_or(format!("anonymous_{number}"));
                    }
                    name_types(&field.ty, &field.name);
                }
                record.bit_fields.iter().for_each(|field| name_types(&field.ty, &field.name));
            }
            // As in `typedef struct {..} *Handle`.
            Shape::Alias(ty) => name_types(ty, "target"),
            _ => {}
        }
    }
    rename(facts, &names);
    // What is still nameless is an enum that nothing is declared with.
    facts.substitute(&|name| is_nameless(name).then(|| Type::named("c_int")));
    facts.types.0.retain(|name, _| !is_nameless(name));
}

fn rename(facts: &mut Facts, names: &HashMap<String, String>) {
    let types = std::mem::take(&mut facts.types.0).into_iter();
    facts.types.0 = types
        .map(|(name, definition)| (names.get(&name).cloned().unwrap_or(name), definition))
        .collect();
    facts.substitute(&|name| names.get(name).map(Type::named));
}
