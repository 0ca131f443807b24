//! How the bytes of a C type are read, and what type their key has in Rust.

use std::ops::Range;

use capgen_capabilities::__private::{Constants, Field, Form};

use super::kinds::{is_character, is_integer};
use super::layout;
use super::planner::Planner;
use crate::describe::discovery::{ReadAs, Reading};
use crate::describe::schema::Abi;
use crate::error::{Error, Result};
use crate::facts::{IntegerKind, Record, Shape, Type};
use crate::leak;
use crate::model::KeyType;
use crate::rust::spelling::Spelling;

/// What a description says of a value, beyond its type.
#[derive(Clone, Copy, Default)]
pub struct How {
    pub reading: Option<Reading>,
    pub scale: Option<[u32; 2]>,
    pub numbers: Option<u8>,
}

pub type Typed = (&'static Form, KeyType);

/// The widest type that holds every value of a form.
pub fn key_of(form: &Form) -> KeyType {
    KeyType::Plain(match form {
        Form::Success | Form::Bool => "bool",
        Form::Signed => "i64",
        Form::Unsigned | Form::Size => "u64",
        Form::Real => "f64",
        Form::Handle { .. } => "usize",
        Form::PackedVersion { .. } | Form::Version(_) => "Version",
        _ if form.is_text() => "str",
        _ => "Value",
    })
}

impl Planner<'_> {
    pub fn share(&mut self, form: Form) -> &'static Form {
        self.forms.iter().copied().find(|known| **known == form).unwrap_or_else(|| {
            self.forms.push(leak::one(form));
            self.forms[self.forms.len() - 1]
        })
    }

    /// What `[read_as]` says of a type, or with `field` as `.name`, of one of its fields.
    pub fn read_as(&self, ty: &Type, field: &str) -> Option<How> {
        let (reading, scale) = match self.api.read_as.get(format!("{}{field}", ty.name()?).as_str())
        {
            Some(&ReadAs::Reading(reading)) => (reading, None),
            Some(&ReadAs::Version { scale }) => (Reading::Version, Some(scale)),
            None => match self.facts.types.shape(ty)? {
                Shape::Alias(next) | Shape::Newtype(_, next) => return self.read_as(next, field),
                _ => return None,
            },
        };
        Some(How { reading: Some(reading), scale, numbers: None })
    }

    /// An array of length 0 stands for one of any length.
    pub fn form(&mut self, ty: &Type, how: How, span: &Range<usize>) -> Result<Typed> {
        let types = &self.facts.types;
        let how = if how.reading.is_some() { how } else { self.read_as(ty, "").unwrap_or(how) };
        let spelt = Spelling::new(Abi::C).ty(ty);
        let unreadable = || Error::at(span.clone(), format!("`{spelt}` can't be read like this"));
        let is_byte = |ty| layout::of(ty, types).is_some_and(|layout| layout.size.0[0] == 1);
        let wants_text = matches!(how.reading, None | Some(Reading::Text | Reading::Version));
        let is_text = |item| {
            wants_text && is_character(item, types)
                || how.reading.is_some() && wants_text && is_byte(item)
        };
        let text =
            if how.reading == Some(Reading::Version) { &Form::VersionText } else { &Form::Text };
        let form = match types.underlying(ty) {
            _ if how.reading == Some(Reading::Uuid) && !is_integer(ty, types) => Form::Uuid,
            Type::Array(item, _) if is_text(item) => return Ok((text, key_of(text))),
            Type::Array(item, _) => return self.list(item, how, span),
            Type::Ptr(to) | Type::ConstPtr(to) if is_text(to) => Form::Pointer(text),
            Type::Ptr(_) | Type::ConstPtr(_) | Type::Callback(_) if how.reading.is_none() => {
                Form::Handle { is_pointer: true }
            }
            plain => match (types.shape(plain), plain.name(), how.reading) {
                (Some(Shape::Record(record)), _, None) => self.record(ty, record, span)?,
                (Some(Shape::Record(record)), _, Some(Reading::Version)) => {
                    let fields = layout::fields(record, types).unwrap_or_default();
                    let are_numbers = fields.iter().all(|field| is_integer(field.ty, types));
                    if !are_numbers || !matches!(fields.len(), 2..=4) {
                        return Err(unreadable());
                    }
                    Form::Version(leak::all(fields.iter().map(|field| field.span)))
                }
                (_, Some("f32" | "c_float"), None) => {
                    return Ok((&Form::Real, KeyType::Plain("f32")));
                }
                (_, Some("f64" | "c_double"), None) => Form::Real,
                _ if !is_integer(ty, types) => return Err(unreadable()),
                (_, Some("bool"), None) | (.., Some(Reading::Bool)) => Form::Bool,
                (.., Some(Reading::Size)) => Form::Size,
                (.., Some(Reading::Version)) => packed_version(how, span)?,
                (.., Some(Reading::Names | Reading::Text | Reading::Uuid)) => {
                    return Err(unreadable());
                }
                _ => return Ok(self.integer(ty, how.reading.is_none())),
            },
        };
        let key = key_of(&form);
        Ok((self.share(form), key))
    }

    fn integer(&mut self, ty: &Type, by_name: bool) -> Typed {
        let types = &self.facts.types;
        let (plain, newtype) = (types.underlying(ty), types.unaliased(ty));
        let (bits, signed) = plain.integer().unwrap_or((8, false));
        if let (Some(Shape::Newtype(kind, _)), true) = (types.shape(newtype), by_name) {
            let is_flags = *kind == IntegerKind::Flags;
            let names = self.names_of(newtype, is_flags);
            let form = if is_flags { Form::Flags(names) } else { Form::Enum { signed, names } };
            return (
                self.share(form),
                KeyType::Newtype(newtype.name().unwrap_or_default().to_owned()),
            );
        }
        let rust = match (plain.name(), bits) {
            (Some("usize" | "isize"), _) => ["usize", "isize"],
            (Some("c_long" | "c_ulong"), _) | (_, 64) => ["u64", "i64"],
            (_, 32) => ["u32", "i32"],
            (_, 16) => ["u16", "i16"],
            _ => ["u8", "i8"],
        };
        (
            if signed { &Form::Signed } else { &Form::Unsigned },
            KeyType::Plain(rust[usize::from(signed)]),
        )
    }

    /// An enum's constants, or those of a set of flags that have one bit.
    fn names_of(&self, newtype: &Type, is_flags: bool) -> &'static Constants {
        let own = self.constants_by_type.of(newtype).iter();
        let numbers =
            own.filter_map(|&(name, constant)| Some((name, constant.value.integer()? as i64)));
        let named = numbers.filter(|(_, number)| !is_flags || number.count_ones() == 1);
        let (names, numbers): (Vec<_>, Vec<_>) = named.unzip();
        leak::one(Constants { names: leak::text(names.join(" ")), numbers: numbers.leak() })
    }

    pub fn list(&mut self, item: &Type, how: How, span: &Range<usize>) -> Result<Typed> {
        let no_size = || Error::at(span.clone(), "the members of this list have no known size");
        let stride = layout::of(item, &self.facts.types).ok_or_else(no_size)?.size;
        let (item, key) = self.form(item, how, span)?;
        let key = match (item, key) {
            (Form::Record(fields @ [_, _]), _) if is_named_version(fields) => {
                KeyType::List(KeyType::Plain("NamedVersion").into())
            }
            (_, KeyType::Plain("str")) => KeyType::List(KeyType::Plain("String").into()),
            (_, KeyType::Plain("Value") | KeyType::List(_)) => KeyType::Plain("Value"),
            (_, key) => KeyType::List(key.into()),
        };
        Ok((self.share(Form::List { stride, item }), key))
    }

    /// Pointers mean nothing outside the call, so they are left out.
    fn record(&mut self, ty: &Type, record: &Record, span: &Range<usize>) -> Result<Form> {
        let no_size = || Error::at(span.clone(), "this struct has no known size");
        let mut fields = Vec::new();
        for field in layout::fields(record, &self.facts.types).ok_or_else(no_size)? {
            let how = self.read_as(ty, &format!(".{}", field.name)).unwrap_or_default();
            match self.form(field.ty, how, span)? {
                (Form::Handle { .. }, _) => {}
                (form, _) => {
                    fields.push(Field { name: leak::text(field.name), span: field.span, form })
                }
            }
        }
        Ok(Form::Record(leak::all(fields)))
    }
}

pub fn is_named_version(fields: &[Field]) -> bool {
    let is_version =
        |form: &Form| matches!(form, Form::PackedVersion { .. } | Form::Unsigned | Form::Signed);
    fields.iter().any(|field| field.form.is_text())
        && fields.iter().any(|field| is_version(field.form))
}

fn packed_version(how: How, span: &Range<usize>) -> Result<Form> {
    match how.scale {
        Some(scale @ [major, minor]) if major >= minor && minor > 0 => {
            Ok(Form::PackedVersion { scale, has_patch: minor > 1 && how.numbers != Some(2) })
        }
        Some(_) => Err(Error::at(span.clone(), "a scale is two falling, positive numbers")),
        None => Err(Error::at(span.clone(), "this packs the version in one number")
            .help("say how, as in `scale = [10000, 100]` where 10203 is 1.2.3")),
    }
}
