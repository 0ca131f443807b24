//! Reading the roles of one function's parameters. `outputs` has those of what it gives back.

use std::ops::Range;

use toml::Spanned;

use super::shaper::Shaper;
use crate::describe::calls::Role as Keys;
use crate::describe::schema::Text;
use crate::describe::values::{Literal, TextOr};
use crate::error::{Error, Result};
use crate::facts::{Shape, Signature, Type};
use crate::model::calls::{Item, Length, Number, Preset, Role};
use crate::validate::types::{parse_value, position, unknown_parameter};

const WORDS: [&str; 17] = [
    "argument",
    "arguments",
    "bool",
    "borrowed",
    "consumed",
    "extent",
    "in",
    "null",
    "optional",
    "out",
    "raw",
    "ref",
    "status",
    "terminated",
    "text",
    "text_out",
    "unsized",
];

/// A role as the description has it.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    role: &'a Spanned<TextOr<Keys>>,
    is_usual: bool,
}

impl<'a> Written<'a> {
    pub fn own(role: &'a Spanned<TextOr<Keys>>) -> Self {
        Self { role, is_usual: false }
    }

    pub fn usual(role: &'a Spanned<TextOr<Keys>>) -> Self {
        Self { role, is_usual: true }
    }
}

/// What one parameter's role makes of another parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    /// Several slices may share one of these three.
    Items,
    Bytes,
    Count,
    Alone,
}

pub struct Reader<'a> {
    pub shaper: &'a Shaper<'a>,
    pub function: &'a str,
    pub signature: &'a Signature,
    supplied: Vec<Option<Supply>>,
    /// The role that is being read. Each key is taken out as it is used, and one that is left is an error.
    pub keys: Keys,
    pub span: Range<usize>,
    pub place: usize,
}

impl<'a> Reader<'a> {
    pub fn new(
        shaper: &'a Shaper<'a>,
        function: &'a str,
        signature: &'a Signature,
        key: &Text,
    ) -> Self {
        let supplied = vec![None; signature.parameters.len() + 1];
        Self {
            shaper,
            function,
            signature,
            supplied,
            keys: Keys::default(),
            span: key.span(),
            place: 0,
        }
    }

    /// The role of each parameter, and then of the result.
    pub fn read(mut self, written: &[Option<Written<'_>>]) -> Result<Vec<Role>> {
        let (whole, mut roles) = (self.span.clone(), vec![None; self.signature.types().count()]);
        // A usual role gives way to what the function's own roles make of its parameter.
        for is_usual in [false, true] {
            for (place, written) in written.iter().enumerate() {
                let written = written.filter(|written| written.is_usual == is_usual);
                if let Some(written) =
                    written.filter(|_| !is_usual || self.supplied[place].is_none())
                {
                    roles[place] = Some(self.role(place, written.role)?);
                }
            }
        }
        let roles = roles.into_iter().enumerate().map(|(place, role)| {
            self.place = place;
            self.span = written[place].map_or(whole.clone(), |written| written.role.span());
            match (role, self.supplied[place]) {
                (Some(_), Some(_)) => {
                    Err(self.misfit("is supplied by another role, so it can't have its own"))
                }
                (Some(role), None) => Ok(role),
                (None, Some(_)) => Ok(Role::Supplied),
                (None, None) => self.unwritten(),
            }
        });
        let roles = roles.collect::<Result<Vec<_>>>()?;
        self.span = whole;
        self.check_together(&roles).map(|()| roles)
    }

    pub fn ty(&self) -> &'a Type {
        self.signature.types().nth(self.place).expect("a role is a parameter's or the result's")
    }

    pub fn is_result(&self) -> bool {
        self.place == self.signature.parameters.len()
    }

    pub fn misfit(&self, why: &str) -> Error {
        let subject = match self.signature.parameters.get(self.place) {
            Some((name, _)) => format!("`{name}`"),
            None => "the result".to_owned(),
        };
        Error::at(self.span.clone(), format!("{subject} of `{}` {why}", self.function))
            .help(format!("its type is `{}`", self.shaper.spell(self.ty())))
    }

    pub fn require(&self, holds: bool, why: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.misfit(why)) }
    }

    fn unwritten(&self) -> Result<Role> {
        let (shaper, ty) = (self.shaper, self.ty());
        Ok(match (shaper.pointer_handle(ty), shaper.target(ty)) {
            _ if shaper.is_bool(ty) => Role::Bool,
            _ if self.is_result() && shaper.is_status(ty) => Role::Status,
            (Some(handle), _) if !self.is_result() => {
                Role::Handle { ty: handle.to_owned(), is_optional: false }
            }
            (_, Some(scope)) if !self.is_result() => Role::Target { scope, is_optional: false },
            (None, _) if ty.name().is_some() => Role::Value,
            _ => return Err(self.misfit("needs a role")),
        })
    }

    fn role(&mut self, place: usize, written: &Spanned<TextOr<Keys>>) -> Result<Role> {
        (self.place, self.span) = (place, written.span());
        self.keys = match written.get_ref() {
            TextOr::Text(word) => {
                Keys { is: Some(Text::new(written.span(), word.clone())), ..Keys::default() }
            }
            TextOr::Table(keys) => (**keys).clone(),
        };
        let word = self.keys.is.take();
        if let Some(word) = word.as_ref().filter(|word| !WORDS.contains(&word.get_ref().as_str())) {
            let error = Error::at(word.span(), format!("there is no role \"{word}\""));
            return Err(error.suggest(
                word.get_ref(),
                WORDS,
                format!("the roles are: {}", WORDS.join(", ")),
            ));
        }
        let word = word.as_ref().map_or("", |word| word.get_ref());
        let role = match word {
            _ if self.is_result() => self.result(word)?,
            "" | "in" if self.keys.id.is_some() => self.query(word == "in")?,
            "out" | "borrowed" | "text_out" | "status" => self.output(word)?,
            _ => self.input(word)?,
        };
        let Keys {
            is: _,
            items,
            bytes,
            sizes,
            room,
            count,
            length,
            id,
            ty,
            optional,
            value,
            with,
            fields,
            keeps,
            part_of,
            release,
            also,
        } = &self.keys;
        let texts = [bytes, sizes, room, count, length, id, ty, with, keeps, part_of, release];
        let left = texts.into_iter().flatten().map(Spanned::span);
        let left = left.chain([items, value].into_iter().flatten().chain(also).map(Spanned::span));
        let left = left.chain(fields.iter().map(Spanned::span));
        match left.chain(optional.iter().map(Spanned::span)).next() {
            Some(span) => Err(Error::at(span, "this does not go with the rest of the role")),
            None => Ok(role),
        }
    }

    fn input(&mut self, word: &str) -> Result<Role> {
        let (shaper, ty) = (self.shaper, self.ty());
        if let Some(value) = self.keys.value.take_if(|_| word.is_empty()) {
            return self.number(&value, ty).map(Role::Fixed);
        }
        if let Some(name) = self.keys.with.take_if(|_| word.is_empty()) {
            return self
                .number(&Spanned::new(name.span(), Literal::Word(name.into_inner())), ty)
                .map(Role::With);
        }
        let handle = |found: Option<&str>| {
            found.map(str::to_owned).ok_or_else(|| self.misfit("is not a described handle"))
        };
        Ok(match word {
            "raw" if self.keys.items.is_none() => Role::Value,
            "null" => {
                let can_be_null = shaper.pointee(ty).is_some()
                    || matches!(shaper.unaliased(ty), Type::Callback(_));
                self.require(can_be_null, "is not a pointer").map(|()| Role::Null)?
            }
            "bool" => {
                self.require(shaper.is_integer(ty), "is not an integer").map(|()| Role::Bool)?
            }
            "extent" => {
                let is_size = shaper.is_named(ty, &["usize"]);
                self.require(is_size, "is not a `size_t`").map(|()| Role::Extent)?
            }
            "optional" => match shaper.target(ty).filter(|_| shaper.pointee(ty).is_some()) {
                Some(scope) => Role::Target { scope, is_optional: true },
                None => Role::Handle { ty: handle(shaper.pointer_handle(ty))?, is_optional: true },
            },
            "consumed" => Role::Consumed(handle(shaper.handle(ty))?),
            "text" if self.keys.items.is_none() => {
                self.require(shaper.is_text(ty), "is not a pointer to characters")?;
                Role::Text { is_optional: self.is_optional() }
            }
            "argument" => {
                let is_untyped =
                    shaper.pointee(ty).is_some_and(|(to, _)| shaper.is_named(to, &["c_void"]));
                self.require(is_untyped, "is not a `void *`")?;
                let size = self.keys.bytes.take().ok_or_else(|| self.misfit("needs `bytes`"))?;
                Role::Argument {
                    size: self
                        .supply(&size, Supply::Alone, "an integer", |ty| shaper.is_number(ty))?,
                }
            }
            _ => self.memory(word)?,
        })
    }

    fn is_optional(&mut self) -> bool {
        self.keys.optional.take().is_some_and(Spanned::into_inner)
    }

    /// What the parameter points at, or the `type` that stands behind a `void *`, and whether it may be written.
    pub fn pointee(&mut self) -> Result<(Type, bool)> {
        let (to, is_mutable) =
            self.shaper.pointee(self.ty()).ok_or_else(|| self.misfit("is not a pointer"))?;
        match self.keys.ty.take_if(|_| self.shaper.is_named(to, &["c_void"])) {
            Some(written) => match parse_value(&written, &self.shaper.context.facts.types)? {
                Type::Array(_, 0) => Err(Error::at(written.span(), "this type has no size")),
                ty => Ok((ty, is_mutable)),
            },
            None => Ok((to.clone(), is_mutable)),
        }
    }

    /// `[T; N]` where `items` is a number, and else `T`.
    pub fn repeated(&mut self, ty: Type) -> Result<Type> {
        self.require(self.shaper.is_value(&ty), "points at something of no known size")?;
        match self.keys.items.take_if(|items| items.get_ref().word().is_none()) {
            Some(items) => match *items.get_ref() {
                Literal::Number(count @ 1..=65_536) => {
                    Ok(Type::Array(ty.into(), count.unsigned_abs()))
                }
                _ => Err(Error::at(
                    items.span(),
                    "`items` is a parameter, or a number from 1 to 65,536",
                )),
            },
            None => Ok(ty),
        }
    }

    /// A reference or a slice.
    fn memory(&mut self, word: &str) -> Result<Role> {
        let (to, is_mutable) = self.pointee()?;
        let is_optional = self.is_optional();
        let length = match (word, self.length()?) {
            ("" | "ref" | "in" | "raw" | "text", Some(length)) => length,
            ("terminated", None) => Length::Terminator,
            ("unsized" | "arguments", None) => Length::Untold,
            ("" | "ref" | "in", None) if !word.is_empty() || self.keys.items.is_some() => {
                let is_mutable = is_mutable && word != "in";
                let to = self.repeated(to)?;
                let presets = if is_optional { Vec::new() } else { self.presets(&to)? };
                return Ok(Role::Reference { to, is_mutable, is_optional, presets });
            }
            _ => {
                return Err(
                    self.misfit("has a role that says too little or too much of its length")
                );
            }
        };
        let item = self.item(word, to, length)?;
        let is_read_only = matches!(word, "in" | "terminated");
        if matches!(item, Item::Handle(_) | Item::Target(_)) {
            self.require(
                !is_mutable || is_read_only,
                "may be written, so it needs `is = \"in\"` or `is = \"raw\"`",
            )?;
        }
        let is_mutable = is_mutable && !is_read_only && matches!(item, Item::Plain(_) | Item::Any);
        Ok(Role::Slice { item, is_mutable, is_optional, length })
    }

    fn item(&mut self, word: &str, ty: Type, length: Length) -> Result<Item> {
        let (shaper, is_counted) = (self.shaper, matches!(length, Length::Items(_)));
        let is_void = |ty: &Type| shaper.is_named(ty, &["c_void"]);
        let points_at_void = shaper.pointee(&ty).is_some_and(|(to, _)| is_void(to));
        if let Some(sizes) = self.keys.sizes.take_if(|_| is_counted && matches!(word, "" | "in")) {
            self.require(
                points_at_void || shaper.is_text(&ty),
                "is not a list of pointers to bytes",
            )?;
            let is_sizes =
                |ty: &Type| shaper.pointee(ty).is_some_and(|(to, _)| shaper.is_number(to));
            return self
                .supply(&sizes, Supply::Alone, "a pointer to integers", is_sizes)
                .map(Item::Piece);
        }
        let (holds, item, otherwise) = match (word, shaper.pointer_handle(&ty), shaper.target(&ty))
        {
            ("arguments", ..) => (points_at_void, Item::Argument, "is not a `void **`"),
            ("text", ..) => {
                (is_counted && shaper.is_text(&ty), Item::Text, "is not a list of strings")
            }
            ("terminated", ..) => {
                let can_be_zero = shaper.is_integer(&ty) || shaper.pointee(&ty).is_some();
                (can_be_zero, Item::Plain(ty), "is not a list of numbers or pointers")
            }
            ("" | "ref" | "in", Some(handle), _) if is_counted => {
                return Ok(Item::Handle(handle.to_owned()));
            }
            ("" | "ref" | "in", _, Some(scope)) if is_counted => return Ok(Item::Target(scope)),
            _ if is_void(&ty) => {
                (!is_counted, Item::Any, "has no type of item, so it needs `bytes`")
            }
            _ => (shaper.is_value(&ty), Item::Plain(ty), "points at something of no known size"),
        };
        self.require(holds, otherwise).map(|()| item)
    }

    /// The parameter that `items` or `bytes` names.
    fn length(&mut self) -> Result<Option<Length>> {
        let shaper = self.shaper;
        let is_length = |ty: &Type| {
            shaper.is_number(ty)
                || matches!(shaper.pointee(ty), Some((to, true)) if shaper.is_number(to))
        };
        let what = "an integer, or a pointer to one";
        if let Some(bytes) = self.keys.bytes.take() {
            return Ok(Some(Length::Bytes(self.supply(&bytes, Supply::Bytes, what, is_length)?)));
        }
        let Some(items) = self.keys.items.take_if(|items| items.get_ref().word().is_some()) else {
            return Ok(None);
        };
        let name = Text::new(items.span(), items.get_ref().word().unwrap_or_default().to_owned());
        Ok(Some(Length::Items(self.supply(&name, Supply::Items, what, is_length)?)))
    }

    pub fn parameter(&self, name: &Text) -> Result<(usize, &'a Type)> {
        let parameters = &self.signature.parameters;
        let place = position(parameters, name.get_ref());
        let place = place.ok_or_else(|| unknown_parameter(self.function, name, parameters))?;
        Ok((place, &parameters[place].1))
    }

    /// Takes over another parameter, which must be `what`.
    pub fn supply(
        &mut self,
        name: &Text,
        supply: Supply,
        what: &str,
        fits: impl Fn(&Type) -> bool,
    ) -> Result<usize> {
        let (place, ty) = self.parameter(name)?;
        if !fits(ty) || place == self.place {
            return Err(Error::at(
                name.span(),
                format!("`{name}` of `{}` is not {what}", self.function),
            )
            .help(format!("its type is `{}`", self.shaper.spell(ty))));
        }
        match self.supplied[place].replace(supply) {
            Some(earlier) if earlier != supply || supply == Supply::Alone => {
                Err(Error::at(name.span(), format!("another role already supplies `{name}`")))
            }
            _ => Ok(place),
        }
    }

    /// What `fields` sets in a struct of this type.
    pub fn presets(&mut self, ty: &Type) -> Result<Vec<Preset>> {
        let Some(written) = self.keys.fields.take() else { return Ok(Vec::new()) };
        let fields = match self.shaper.context.facts.types.shape(self.shaper.unaliased(ty)) {
            Some(Shape::Record(record)) if !record.union => &record.fields,
            _ => return Err(self.misfit("does not point at one struct, so it has no `fields`")),
        };
        let shown = || fields.iter().filter(|field| !field.hidden);
        let preset = |(name, value): (&Text, _)| {
            let Some(field) = shown().find(|field| field.name == *name.get_ref()) else {
                let names = Vec::from_iter(shown().map(|field| field.name.as_str()));
                let message = format!("`{}` has no field `{name}`", self.shaper.spell(ty));
                let help = format!("its fields are: {}", names.join(", "));
                return Err(Error::at(name.span(), message).suggest(name.get_ref(), names, help));
            };
            Ok(Preset { field: field.clone(), value: self.number(value, &field.ty)? })
        };
        written.get_ref().iter().map(preset).collect()
    }

    /// A constant or a number that fits this type.
    pub fn number(&self, written: &Spanned<Literal>, ty: &Type) -> Result<Number> {
        let (facts, ty) = (self.shaper.context.facts, self.shaper.unaliased(ty));
        let (value, name) = match written.get_ref() {
            Literal::Number(number) => (Some(i128::from(*number)), None),
            Literal::Truth(truth) => (Some(i128::from(*truth)), None),
            Literal::Word(name) => {
                let name =
                    self.shaper.constants.exactly(&Text::new(written.span(), name.clone()))?;
                let constant = &facts.constants[name];
                let its_type = self.shaper.unaliased(&constant.ty);
                let is_of_another =
                    its_type != ty && its_type.integer().is_none() && ty.integer().is_none();
                (constant.value.integer().filter(|_| !is_of_another), Some(name.to_owned()))
            }
            Literal::Table(_) | Literal::Texts(_) => (None, None),
        };
        let range = facts.types.underlying(ty).integer().map(|(bits, is_signed)| match is_signed {
            true => -1 << (bits - 1)..1 << (bits - 1),
            false => 0..1 << bits,
        });
        let value = value.filter(|value| range.is_some_and(|range| range.contains(value)));
        Ok(Number { value: value.ok_or_else(|| self.misfit("can't take this value"))?, name })
    }
}
