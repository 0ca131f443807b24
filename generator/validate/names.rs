//! Names must be safe as paths and as Rust, and stay distinct there.

use std::collections::HashMap;
use std::ops::Range;

use crate::describe::schema::{self, Text};
use crate::error::{Error, Result};
use crate::facts::{Lookup, Shape, Signature, Type};
use crate::model::Model;
use crate::rust::names::{self, is_identifier};

const MAX_NAME_BYTES: usize = 128;

pub fn check_description(api: &schema::Api) -> Result<()> {
    let check = |name: &Text| check_label(name.get_ref(), name.span());
    check(&api.name)?;
    api.crate_name
        .iter()
        .chain(api.extensions.keys())
        .chain(api.operations.keys())
        .try_for_each(check)?;
    api.package.version.iter().try_for_each(check_crate_version)?;
    match api.types.keys().find(|name| !is_identifier(name.get_ref())) {
        Some(name) => Err(Error::at(name.span(), format!("`{name}` can't be the name of a type"))),
        None => Ok(()),
    }
}

/// The name of an API, a crate or an extension.
fn check_label(name: &str, span: Range<usize>) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let is_operator = name.eq_ignore_ascii_case("and") || name.eq_ignore_ascii_case("or");
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
    if starts_well && name.chars().all(is_allowed) && name.len() <= MAX_NAME_BYTES && !is_operator {
        return Ok(());
    }
    Err(Error::at(span, format!("`{name}` can't be used as a name")).help(format!(
        "use at most {MAX_NAME_BYTES} ASCII letters, digits, `_` and `-`, starting with a letter, \
         and not `and` or `or`"
    )))
}

/// The version of a crate. What follows its three numbers is left for cargo to judge.
fn check_crate_version(version: &Text) -> Result<()> {
    let numbers = version.get_ref().split(['-', '+']).next().unwrap_or_default().split('.');
    if numbers.map(|number| number.parse::<u64>().is_ok()).eq([true; 3]) {
        return Ok(());
    }
    let error = Error::at(version.span(), format!("`{version}` can't be the version of a crate"));
    Err(error.help("give three numbers, such as `1.2.0`"))
}

/// One Rust namespace, with the C name behind each of its names.
#[derive(Default)]
struct Namespace<'a>(HashMap<String, &'a str>);

impl<'a> Namespace<'a> {
    fn claim(&mut self, rust: String, name: &'a str, span: &Range<usize>) -> Result<()> {
        match self.0.insert(rust.clone(), name) {
            Some(other) if other != name => {
                let message = format!("`{other}` and `{name}` would both be `{rust}` in Rust");
                Err(Error::at(span.clone(), message).help("rename one of them, or leave it out"))
            }
            _ => Ok(()),
        }
    }
}

pub fn check_model(api: &schema::Api, model: &Model) -> Result<()> {
    let whole = api.imported.as_ref().unwrap_or(&api.name).span();
    check_identifiers(model, &whole)?;

    let (mut types, mut values) = (Namespace::default(), Namespace::default());
    for (name, definition) in &model.types.0 {
        types.claim(names::type_name(name), name, &whole)?;
        if matches!(definition.shape, Shape::Newtype(..)) {
            values.claim(names::type_name(name), name, &whole)?;
        }
    }
    model
        .constants
        .keys()
        .try_for_each(|name| values.claim(names::constant(name), name, &whole))?;

    let (mut methods, mut modules, mut tables) =
        <(Namespace<'_>, Namespace<'_>, Namespace<'_>)>::default();
    let mut statics = Namespace::default();
    for (name, extension) in &model.extensions {
        let span = api
            .extensions
            .get_key_value(name.as_str())
            .map_or(whole.clone(), |(key, _)| key.span());
        check_label(name, span.clone())?;
        modules.claim(names::module(name), name, &span)?;
        statics.claim(names::static_name(name), name, &span)?;
        methods.claim(names::accessor(name), name, &span)?;
        methods.claim(names::check(name), name, &span)?;
        tables.claim(names::table(name, &model.types), name, &span)?;
        let mut slots = Namespace::default();
        for member in &extension.members {
            slots.claim(names::escape(&member.function), &member.function, &span)?;
        }
    }
    for name in api.objects.keys() {
        let is_free = names::type_name(name.get_ref()) == *name.get_ref()
            && !model.types.0.contains_key(name.get_ref());
        if !is_identifier(name.get_ref())
            || !name.get_ref().starts_with(char::is_uppercase)
            || !is_free
        {
            return Err(Error::at(
                name.span(),
                format!("`{name}` can't be the name of an object's type"),
            )
            .help("choose one that the API does not have, such as `LogicalDevice`"));
        }
    }
    for name in api.operations.keys() {
        if methods.0.insert(names::accessor(name.get_ref()), name.get_ref()).is_some() {
            return Err(Error::at(
                name.span(),
                format!("`{name}` is also the name of an extension or family"),
            ));
        }
    }
    Ok(())
}

/// Saved facts can be edited, so a name that is no identifier could put code into the output.
fn check_identifiers(model: &Model, span: &Range<usize>) -> Result<()> {
    fn in_type<'a>(ty: &'a Type, names: &mut Vec<&'a str>) {
        match ty {
            Type::Named(name) => names.push(name),
            Type::Ptr(inner) | Type::ConstPtr(inner) | Type::Array(inner, _) => {
                in_type(inner, names)
            }
            Type::Callback(signature) => in_signature(signature, names),
        }
    }
    fn in_signature<'a>(signature: &'a Signature, names: &mut Vec<&'a str>) {
        names.extend(signature.parameters.iter().map(|(name, _)| name.as_str()));
        signature.types().for_each(|ty| in_type(ty, names));
    }

    let mut names = Vec::new();
    for (name, function) in &model.functions {
        names.push(name.as_str());
        in_signature(&function.signature, &mut names);
        if let Lookup::Versioned { base, per_thread, .. } = &function.lookup {
            names.extend(
                [base]
                    .into_iter()
                    .chain(per_thread.iter().map(|variant| &variant.0))
                    .map(String::as_str),
            );
        }
    }
    for (name, definition) in &model.types.0 {
        names.push(name);
        names.extend(definition.only_on.iter().flat_map(|(os, arch)| [os.as_str(), arch]));
        definition.shape.types().into_iter().for_each(|ty| in_type(ty, &mut names));
        if let Shape::Record(record) = &definition.shape {
            names.extend(record.fields.iter().map(|field| field.name.as_str()));
            names.extend(record.presets.iter().flat_map(|(field, value)| [&**field, value]));
            names.extend(
                record.bit_fields.iter().flat_map(|field| [field.name.as_str(), &field.unit]),
            );
        }
    }
    for (name, constant) in &model.constants {
        names.push(name);
        in_type(&constant.ty, &mut names);
    }
    let symbols = model
        .functions
        .values()
        .map(|function| &function.symbol)
        .chain(&model.discovery.entry_points);
    let bad_symbol = symbols
        .map(String::as_str)
        .find(|symbol| !symbol.bytes().all(|byte| byte.is_ascii_graphic()));
    match names.into_iter().find(|name| !is_identifier(name)).or(bad_symbol) {
        Some(name) => Err(Error::at(
            span.clone(),
            format!("the declared name `{name}` is not an ASCII identifier"),
        )),
        None => Ok(()),
    }
}
