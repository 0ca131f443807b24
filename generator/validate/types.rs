//! Applying a description's `[types]` and `[constants]`, and the types in its `[functions]`.

use indexmap::IndexMap;
use toml::Spanned;

use super::foreign;
use super::patterns::{Names, is_pattern};
use crate::describe::schema::{self, Abi, Text};
use crate::error::{Error, Result};
use crate::facts::{
    Constant, Facts, Field, IntegerKind, PRIMITIVES, Record, Shape, Signature, Type, Types, Value,
};
use crate::rust::spelling::Spelling;

const MAX_NESTING: usize = 64;

pub fn apply(api: &schema::Api, facts: &mut Facts) -> Result<()> {
    for (name, annotation) in &api.types {
        redefine(name, annotation, &mut facts.types)?;
    }
    check_definitions(api, facts)?;
    for (name, annotation) in &api.types {
        let ty = Type::named(name.get_ref());
        if let Some(kind) = &annotation.kind
            && facts.types.underlying(&ty).integer().is_none()
        {
            return Err(Error::at(
                kind.span(),
                format!("`{name}` is not an integer, so it has no `kind`"),
            ));
        }
    }
    retype_constants(api, facts)?;
    retype_functions(api, facts)
}

fn redefine(name: &Text, annotation: &schema::Type, types: &mut Types) -> Result<()> {
    let old = types.0.get(name.get_ref());
    if foreign::path_of(annotation).is_some() {
        return Ok(());
    }
    if !annotation.fields.is_empty() {
        if old.is_some_and(|old| !matches!(old.shape, Shape::Opaque {})) {
            return Err(Error::at(name.span(), format!("`{name}` is already defined")));
        }
        let field = |(name, ty): (&Text, _)| {
            Ok(Field { name: name.to_string(), ty: parse_value(ty, types)?, hidden: false })
        };
        let fields = annotation.fields.iter().map(field).collect::<Result<_>>()?;
        types
            .0
            .insert(name.to_string(), Shape::Record(Record { fields, ..Record::default() }).into());
        return Ok(());
    }
    // A pointer to a struct may be a handle, which leaves the struct as it is.
    if old.is_some()
        && annotation.is_a_handle()
        && annotation.rust.is_none()
        && annotation.kind.is_none()
    {
        return Ok(());
    }
    let new_base = annotation.rust.as_ref().map(|rust| parse(rust, types)).transpose()?;
    let (old_kind, old_base) = match old.map(|definition| &definition.shape) {
        Some(Shape::Newtype(kind, base)) => (*kind, Some(base.clone())),
        Some(Shape::Alias(base)) => (IntegerKind::Alias, Some(base.clone())),
        _ => (IntegerKind::Alias, None),
    };
    let only_on = old.and_then(|old| old.only_on.clone()).filter(|_| new_base.is_none());
    let Some(base) = new_base.or(old_base) else {
        let error = Error::at(name.span(), format!("there is no typedef or enum named `{name}`"));
        return Err(error.suggest(
            name.get_ref(),
            types.0.keys().filter(|other| *other != name.get_ref()),
            "give a new type its `rust` type",
        ));
    };
    let shape = match annotation.kind.as_ref().map_or(old_kind, |kind| *kind.get_ref()) {
        IntegerKind::Alias => Shape::Alias(base),
        kind => Shape::Newtype(kind, base),
    };
    types.0.insert(name.get_ref().clone(), crate::facts::Definition { shape, only_on });
    Ok(())
}

/// Also reads `[T; 8]`, and `[T]` or `text`, which have any length and are recorded with length 0.
pub fn parse_value(text: &Text, types: &Types) -> Result<Type> {
    let written = if text.get_ref() == "text" { "[c_char]" } else { text.get_ref().trim() };
    let Some(array) = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return parse(text, types);
    };
    let (item, len) = array.split_once(';').unwrap_or((array, "0"));
    let len =
        len.trim().parse().map_err(|_| Error::at(text.span(), "an array's length is a number"))?;
    Ok(Type::Array(parse(&Spanned::new(text.span(), item.to_owned()), types)?.into(), len))
}

/// Reads a name, after any number of `*mut` and `*const`.
fn parse(text: &Text, types: &Types) -> Result<Type> {
    let mut words: Vec<_> = text.get_ref().split_whitespace().collect();
    let name = words.pop().unwrap_or_default();
    let name = name.strip_prefix("core::ffi::").unwrap_or(name);
    if !Type::is_primitive(name) && !types.0.contains_key(name) {
        let known = types.0.keys().map(String::as_str).chain(PRIMITIVES.map(|(name, _)| name));
        let otherwise = "use a type of the API, or one such as `c_int`, `u64` or `usize`";
        return Err(Error::at(text.span(), format!("unknown type `{name}`"))
            .suggest(name, known, otherwise));
    }
    if words.len() > MAX_NESTING {
        return Err(Error::at(text.span(), format!("pointers nest more than {MAX_NESTING} deep")));
    }
    words.into_iter().rev().try_fold(Type::named(name), |ty, word| match word {
        "*mut" => Ok(Type::Ptr(ty.into())),
        "*const" => Ok(Type::ConstPtr(ty.into())),
        _ => Err(Error::at(text.span(), format!("expected `*mut` or `*const`, found `{word}`"))),
    })
}

/// Later steps follow aliases with no limit, so a circular one would make them loop.
fn check_definitions(api: &schema::Api, facts: &Facts) -> Result<()> {
    fn too_deep(name: &str, types: &Types, depth: usize) -> bool {
        let Some(Shape::Alias(ty) | Shape::Newtype(_, ty)) =
            types.0.get(name).map(|definition| &definition.shape)
        else {
            return false;
        };
        let mut names = Vec::new();
        ty.mentions(&mut names);
        depth > MAX_NESTING || names.into_iter().any(|name| too_deep(name, types, depth + 1))
    }
    let described = api.types.keys().map(|name| (name.get_ref(), name.span()));
    for (name, span) in described.chain(facts.types.0.keys().map(|name| (name, api.name.span()))) {
        if too_deep(name, &facts.types, 0) {
            let message =
                format!("`{name}` is defined in terms of itself, or more than {MAX_NESTING} deep");
            return Err(Error::at(span, message));
        }
    }
    Ok(())
}

fn retype_constants(api: &schema::Api, facts: &mut Facts) -> Result<()> {
    let declared: Vec<_> = facts.constants.keys().cloned().collect();
    let names = Names::new("constant", &declared);
    let mut retype = |pattern: &Text, ty: &Type, value: Option<i64>| {
        let matched = match value {
            Some(_) if !is_pattern(pattern.get_ref()) => vec![pattern.get_ref().as_str()],
            _ => names.matching(pattern)?,
        };
        for name in matched {
            let value = value.map_or_else(|| facts.constants[name].value.clone(), Value::Signed);
            let constant = Constant { ty: ty.clone(), value };
            if !fits(&constant, &facts.types) {
                return Err(Error::at(
                    pattern.span(),
                    format!("the value of `{name}` does not fit this type"),
                ));
            }
            facts.constants.insert(name.to_owned(), constant);
        }
        Ok(())
    };
    for (name, annotation) in &api.types {
        let ty = Type::named(name.get_ref());
        annotation.constants.iter().try_for_each(|pattern| retype(pattern, &ty, None))?;
    }
    for (pattern, annotation) in &api.constants {
        match (&annotation.ty, annotation.value) {
            (Some(ty), value) => retype(pattern, &parse(ty, &facts.types)?, value)?,
            (None, None) => {}
            (None, Some(_)) => return Err(Error::at(pattern.span(), "a `value` needs a `type`")),
        }
    }
    Ok(())
}

/// What the description says of each constant that it has a `doc` for.
pub fn constant_docs(api: &schema::Api, facts: &Facts) -> Result<IndexMap<String, String>> {
    let names = Names::new("constant", facts.constants.keys());
    let mut docs = IndexMap::new();
    for (pattern, annotation) in &api.constants {
        for name in names.matching(pattern)? {
            docs.extend(annotation.doc.clone().map(|doc| (name.to_owned(), doc)));
        }
    }
    Ok(docs)
}

fn fits(constant: &Constant, types: &Types) -> bool {
    let ty = types.underlying(&constant.ty);
    match (constant.value.integer(), ty.integer()) {
        // `SIZE_MAX`, whatever the width.
        (Some(-1 | 0xFFFF_FFFF_FFFF_FFFF), _) if ty.name() == Some("usize") => true,
        (Some(value), Some((bits, true))) => (-1 << (bits - 1)..1 << (bits - 1)).contains(&value),
        (Some(value), Some((bits, false))) => (0..1 << bits).contains(&value),
        (Some(_), None) => matches!(ty, Type::Ptr(_) | Type::ConstPtr(_)),
        (None, _) => {
            matches!(constant.value, Value::Float { .. })
                && matches!(ty.name(), Some("f32" | "f64" | "c_float" | "c_double"))
        }
    }
}

fn retype_functions(api: &schema::Api, facts: &mut Facts) -> Result<()> {
    let names = Names::functions(facts);
    let owned = |pattern| Ok(names.matching(pattern)?.into_iter().map(str::to_owned).collect());
    let matches: Vec<Vec<_>> = api.functions.keys().map(owned).collect::<Result<_>>()?;
    for (functions, annotation) in matches.iter().zip(api.functions.values()) {
        for name in functions {
            let signature = &mut facts.functions[name].signature;
            if let Some(written) = &annotation.signature {
                respell(signature, written, &facts.types)?;
            }
            if let Some(returns) = &annotation.returns {
                let Some(returned) = &mut signature.returns else {
                    return Err(Error::at(returns.span(), format!("`{name}` returns nothing")));
                };
                replace(returned, returns, &facts.types)?;
            }
            for (parameter, ty) in &annotation.parameters {
                let Some(index) = position(&signature.parameters, parameter.get_ref()) else {
                    return Err(unknown_parameter(name, parameter, &signature.parameters));
                };
                replace(&mut signature.parameters[index].1, ty, &facts.types)?;
            }
        }
    }
    Ok(())
}

/// Applies a whole signature, such as `(x: f64, exponent: *mut i32) -> f64`.
fn respell(signature: &mut Signature, written: &Text, types: &Types) -> Result<()> {
    let mismatch = || {
        let help = format!("it is declared as {}", Spelling::new(Abi::C).pointer(signature));
        Error::at(written.span(), "this is not the function's signature").help(help)
    };
    let (list, returns) = written
        .get_ref()
        .trim()
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .ok_or_else(mismatch)?;
    let parameters = list
        .split(',')
        .filter(|parameter| !parameter.trim().is_empty())
        .map(|parameter| parameter.split_once(':'));
    let parameters: Vec<_> = parameters.collect::<Option<_>>().ok_or_else(mismatch)?;
    let returns = returns.trim().strip_prefix("->");
    if parameters.len() != signature.parameters.len()
        || returns.is_some() != signature.returns.is_some()
    {
        return Err(mismatch());
    }
    for ((name, _), (new, _)) in signature.parameters.iter_mut().zip(&parameters) {
        new.trim().clone_into(name);
    }
    let spellings = parameters.iter().map(|(_, ty)| *ty).chain(returns);
    let mut pairs = signature.types_mut().zip(spellings);
    pairs.try_for_each(|(ty, new)| {
        replace(ty, &Spanned::new(written.span(), new.trim().to_owned()), types)
    })
}

/// bindgen adds an underscore to a parameter that is a Rust keyword.
pub fn position(parameters: &[(String, Type)], name: &str) -> Option<usize> {
    parameters
        .iter()
        .position(|(parameter, _)| parameter == name || parameter.strip_suffix('_') == Some(name))
}

pub fn unknown_parameter(
    function: &str,
    parameter: &Spanned<String>,
    known: &[(String, Type)],
) -> Error {
    let known: Vec<_> = known.iter().map(|(name, _)| name.as_str()).collect();
    Error::at(parameter.span(), format!("`{function}` has no parameter `{parameter}`")).suggest(
        parameter.get_ref(),
        &known,
        format!("it has: {}", known.join(", ")),
    )
}

/// Only the spelling may change, so that a slip can't make a call with the wrong signature.
fn replace(old: &mut Type, new: &Text, types: &Types) -> Result<()> {
    let parsed = parse(new, types)?;
    let sized = |ty: &Type| match types.underlying(ty) {
        Type::Ptr(_) | Type::ConstPtr(_) => Some(0),
        ty if matches!(ty.name(), Some("c_long" | "c_ulong" | "usize" | "isize")) => None,
        ty => ty.integer().map(|(bits, _)| bits.max(8)),
    };
    if !types.agree(old, &parsed) && (sized(old).is_none() || sized(old) != sized(&parsed)) {
        return Err(Error::at(
            new.span(),
            format!("`{new}` is not passed like the type that it replaces"),
        )
        .help("a pointer may replace a pointer, and an integer one of the same width"));
    }
    *old = parsed;
    Ok(())
}
