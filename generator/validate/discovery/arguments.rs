//! Checking each entry of `args` against the type of its parameter.

use std::mem::{replace, take};
use std::ops::Range;

use capgen_capabilities::__private::{Argument, Bytes, Counted, Gives, RESULT_ROOM, Read, Span};
use indexmap::IndexMap;
use toml::Spanned;

use super::kinds::{is_character, is_integer, is_pointer, is_void};
use super::layout;
use super::objects::takes_handle;
use super::planner::{Asker, Planner};
use crate::describe::schema::{Abi, Text};
use crate::describe::values::Literal;
use crate::error::{Error, Result};
use crate::facts::{IntegerKind, Scope, Shape, Type, Types};
use crate::leak;
use crate::rust::spelling::Spelling;

const WORDS: [&str; 14] = [
    "self", "parent", "library", "platform", "device", "object", "id", "index", "name", "minor",
    "out", "count", "room", "null",
];
/// The room for a text whose length the library does not tell.
const TEXT_ROOM: u64 = 1024;

/// Something in a call's frame.
#[derive(Clone)]
pub struct Place {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    /// The structs that its pointer fields are preset to, each under that field's name.
    pub chained: Vec<Place>,
}

/// A described call's keys.
pub struct Request<'a> {
    pub function: &'a Text,
    pub arguments: &'a [Spanned<Literal>],
    pub span: Range<usize>,
    pub asker: Asker,
    /// What is passed as `id`, if the description says.
    pub id: Option<&'a Spanned<Literal>>,
    /// Another call that says how many items `out` gets.
    pub counted_by: Option<&'static Read>,
    /// What an `out` holds that the declaration leaves open.
    pub holds: Option<&'a Type>,
    pub has_status: bool,
    pub gives: Gives,
    pub otherwise: Option<&'static Read>,
}

/// A call's arguments, and the frame that they point into.
pub struct Frame {
    pub arguments: Vec<Argument>,
    pub counted: Option<Counted>,
    /// The size of the frame.
    pub end: Bytes,
    pub presets: Vec<(Span, Argument)>,
    pub outs: Vec<Place>,
    /// What the room of a counted call holds.
    pub buffer: Option<Type>,
}

pub fn lay_out(
    planner: &Planner<'_>,
    request: &Request<'_>,
    parameters: &[(String, Type)],
) -> Result<Frame> {
    let (presets, outs, count, buffer, item_presets, room) = Default::default();
    let (types, end) = (&planner.facts.types, RESULT_ROOM);
    let mut builder =
        Builder { planner, types, request, end, presets, outs, count, buffer, item_presets, room };
    let mut arguments = Vec::new();
    for ((parameter, ty), role) in parameters.iter().zip(request.arguments) {
        arguments.push(builder.argument(parameter, ty, role)?);
    }
    let counted = builder.finish(&mut arguments)?;
    let Builder { end, presets, outs, buffer, .. } = builder;
    Ok(Frame { arguments, counted, end, presets, outs, buffer })
}

/// A call that is being planned, one argument at a time.
struct Builder<'a> {
    planner: &'a Planner<'a>,
    types: &'a Types,
    request: &'a Request<'a>,
    end: Bytes,
    presets: Vec<(Span, Argument)>,
    outs: Vec<Place>,
    count: Option<Span>,
    buffer: Option<Type>,
    /// What is written to each item of that buffer first.
    item_presets: Vec<(Span, Argument)>,
    /// How many items a buffer in the frame has.
    room: Option<Bytes>,
}

fn number_of(bytes: Bytes) -> Argument {
    let [first, ..] = bytes.0;
    if bytes == Bytes::fixed(first) {
        Argument::Number(first.into())
    } else {
        Argument::Size(bytes)
    }
}

/// The length of the one list among the fields of a struct.
fn length(fields: &IndexMap<Text, Spanned<Literal>>, role: &Spanned<Literal>) -> Result<Argument> {
    let mut lengths = fields.values().filter_map(|value| match value.get_ref() {
        Literal::Texts(texts) => Some(texts.len()),
        _ => None,
    });
    match (lengths.next(), lengths.next()) {
        (Some(length), None) => Ok(Argument::Number(length as i64)),
        _ => Err(Error::at(role.span(), "`length` needs one list of strings in the same struct")),
    }
}

impl Builder<'_> {
    fn has_role(&self, role: &str) -> bool {
        self.request.arguments.iter().any(|argument| argument.get_ref().word() == Some(role))
    }

    fn is_counted(&self) -> bool {
        self.has_role("count") || self.request.counted_by.is_some()
    }

    /// What is passed for a parameter, or written to a field of a preset struct.
    fn argument(&mut self, name: &str, ty: &Type, role: &Spanned<Literal>) -> Result<Argument> {
        let types = self.types;
        let misfit = |needs: &str| {
            let ty = Spelling::new(Abi::C).ty(ty);
            Error::at(role.span(), format!("this needs {needs}, and `{name}` is `{ty}`"))
        };
        let require = |fits: bool, needs: &str| if fits { Ok(()) } else { Err(misfit(needs)) };
        let (pointee, is_written) = match types.underlying(ty) {
            Type::Ptr(to) => (Some(&**to), true),
            Type::ConstPtr(to) => (Some(&**to), false),
            _ => (None, false),
        };
        let is_text = pointee.is_some_and(|to| is_character(to, types)) && !is_written;
        let written = pointee.filter(|_| is_written);
        let word = match role.get_ref() {
            Literal::Word(word) if WORDS.contains(&word.as_str()) => word.as_str(),
            Literal::Table(table) if table.contains_key("text") && table.len() == 1 && is_text => {
                let text = table[0].get_ref().word().ok_or_else(|| misfit("a string"))?;
                return Ok(Argument::Text(leak::c_text(text)));
            }
            Literal::Table(fields) => {
                let pointee = pointee.ok_or_else(|| misfit("a pointer to a struct"))?;
                let is_parameter =
                    self.request.arguments.iter().any(|argument| argument.span() == role.span());
                if is_parameter && is_written && self.is_counted() && !self.has_role("out") {
                    return self.preset_items(name, pointee, fields, role.span());
                }
                let place = self.preset(name, pointee, fields, role.span())?;
                let argument = Argument::Frame(place.span.offset);
                self.outs.extend(is_written.then_some(place));
                return Ok(argument);
            }
            Literal::Texts(texts) => {
                let item = pointee.map(|to| types.underlying(to));
                let is_string =
                    |item: &&Type| matches!(item, Type::ConstPtr(to) if is_character(to, types));
                let item = item.filter(is_string).ok_or_else(|| misfit("a list of strings"))?;
                return self.strings(item, texts, role.span());
            }
            _ => {
                let number = self.constant(role)?;
                require(is_integer(ty, types), "an integer")?;
                return self.check_constant(name, ty, role).map(|()| Argument::Number(number));
            }
        };
        match word {
            "null" => require(is_pointer(ty, types), "a pointer").map(|()| Argument::Number(0)),
            "room" => require(is_integer(ty, types), "an integer").map(|()| Argument::Room),
            "id" | "index" | "name" | "minor" if self.request.asker.subject != Some(word) => {
                Err(Error::at(role.span(), format!("this call has no `{word}` to pass")))
            }
            "name" => require(is_text, "a `const char *`").map(|()| Argument::Subject),
            "id" | "index" | "minor" => {
                require(is_integer(ty, types), "an integer")?;
                let id = self.request.id.filter(|_| word == "id");
                id.map_or(Ok(()), |id| self.check_constant(name, ty, id))?;
                Ok(Argument::Subject)
            }
            "count" => {
                let count = written.filter(|to| is_integer(to, types) && self.count.is_none());
                let count = count.ok_or_else(|| misfit("the one pointer to an integer"))?;
                let span = self.reserve(count, role.span())?;
                self.count = Some(span);
                Ok(Argument::Frame(span.offset))
            }
            "out" => {
                let pointee = written.ok_or_else(|| misfit("a pointer that the call writes to"))?;
                self.out(name, pointee, role.span())
            }
            "object" | "self" if word == "object" || self.request.asker.object.is_some() => {
                let object = self.request.asker.object;
                let handle =
                    object.and_then(|name| self.planner.discovery.objects[name].handle.as_ref());
                let needs = object.map_or(
                    "a resolver that takes the `handle` of one of the [objects]".to_owned(),
                    |name| format!("the `handle` of a `{name}`"),
                );
                require(handle.is_some_and(|handle| takes_handle(ty, handle, types)), &needs)
                    .map(|()| Argument::Object)
            }
            _ => {
                let (scope, handle) = self.handle(word, role.span())?;
                let needs = format!("the {scope}'s handle, `{}`", Spelling::new(Abi::C).ty(handle));
                require(takes_handle(ty, handle, types), &needs)
                    .map(|()| Argument::Handle(scope.runtime()))
            }
        }
    }

    fn constant(&self, literal: &Spanned<Literal>) -> Result<i64> {
        self.planner.number(literal).map_err(|error| match literal.get_ref().word() {
            Some(word) if !word.contains(char::is_uppercase) => {
                let choices = format!("give a constant, a number or one of: {}", WORDS.join(", "));
                Error::at(literal.span(), format!("`{word}` is not a known argument"))
                    .suggest(word, WORDS, choices)
            }
            _ => error,
        })
    }

    /// Refuses a number that is too large, or another enum's constant. C would silently convert it.
    fn check_constant(&self, name: &str, ty: &Type, literal: &Spanned<Literal>) -> Result<()> {
        let (types, number) = (self.types, i128::from(self.planner.number(literal)?));
        let enumeration = |ty| {
            let ty = types.unaliased(ty);
            ty.name()
                .filter(|_| matches!(types.shape(ty), Some(Shape::Newtype(IntegerKind::Enum, _))))
        };
        let constant = literal.get_ref().word().map(|word| &self.planner.facts.constants[word]);
        let (bits, _) = types.underlying(ty).integer().unwrap_or((8, false));
        let why = match (constant.and_then(|constant| enumeration(&constant.ty)), enumeration(ty)) {
            (Some(own), Some(wanted)) if own != wanted => format!("this is a constant of `{own}`"),
            _ if !(-1 << (bits - 1)..1 << bits).contains(&number) => format!("this is {number}"),
            _ => return Ok(()),
        };
        let ty = Spelling::new(Abi::C).ty(ty);
        Err(Error::at(literal.span(), format!("{why}, and `{name}` is `{ty}`")))
    }

    fn handle(&self, role: &str, span: Range<usize>) -> Result<(Scope, &Type)> {
        let asker @ Asker { own, parent, .. } = self.request.asker;
        let narrowest = own.or(parent).or(asker.is_resolver().then_some(Scope::Device));
        let named = [Scope::Library, Scope::Platform, Scope::Device].into_iter();
        let scope = match role {
            "self" => own,
            "parent" => parent,
            _ => named
                .filter(|scope| Some(*scope) <= narrowest)
                .find(|scope| scope.to_string() == role),
        };
        let handle = scope.and_then(|scope| self.planner.discovery.level(scope)?.handle.as_ref());
        scope.zip(handle).ok_or_else(|| {
            Error::at(span, format!("there is no `{role}` handle to pass here")).help(
                "a listing gives the handles of its targets, and `init` may give the library's",
            )
        })
    }

    fn reserve(&mut self, ty: &Type, span: Range<usize>) -> Result<Span> {
        let reserved =
            layout::of(ty, self.types).and_then(|value| layout::append(&mut self.end, value));
        reserved.ok_or_else(|| {
            let ty = Spelling::new(Abi::C).ty(ty);
            Error::at(span, format!("`{ty}` has no known size, or the call needs more than 64 KiB"))
                .help("where the declaration has `void *`, give the `type` that is written there")
        })
    }

    fn out(&mut self, name: &str, pointee: &Type, span: Range<usize>) -> Result<Argument> {
        if self.is_counted() {
            return match self.buffer.replace(pointee.clone()) {
                None => Ok(Argument::Buffer),
                Some(_) => Err(Error::at(span, "a call that fills a list has one `out`")),
            };
        }
        let is_open = is_void(pointee, self.types);
        let has_room = self.has_role("room") && self.room.is_none();
        let is_text = is_character(pointee, self.types);
        let no_length = || {
            Error::at(span.clone(), format!("`{name}` has no known length"))
                .help("pass its length as `room`, or give it as in `type = \"[c_char; 8]\"`")
        };
        let ty = match self.request.holds {
            Some(Type::Array(item, 0)) if has_room => Type::Array(item.clone(), TEXT_ROOM),
            Some(Type::Array(_, 0)) => return Err(no_length()),
            Some(ty @ Type::Array(..)) => ty.clone(),
            Some(ty) if is_open => ty.clone(),
            _ if is_text && has_room => Type::Array(pointee.clone().into(), TEXT_ROOM),
            _ if is_text => return Err(no_length()),
            _ => pointee.clone(),
        };
        let place = self.reserve(&ty, span.clone())?;
        let stride = layout::of(pointee, self.types).map_or(Bytes::fixed(1), |layout| layout.size);
        let items = layout::each(place.size, stride, |size, stride| {
            size.checked_div(stride).filter(|items| *items > 0)
        });
        let too_small = || Error::at(span, format!("`{name}` gets more than the `type` holds"));
        let items = items.ok_or_else(too_small)?;
        self.room = self.room.or(has_room.then_some(items));
        self.outs.push(Place { name: name.to_owned(), ty, span: place, chained: Vec::new() });
        Ok(Argument::Frame(place.offset))
    }

    /// An array in the frame that points at these strings.
    fn strings(&mut self, item: &Type, texts: &[Text], span: Range<usize>) -> Result<Argument> {
        let mut first = None;
        for text in texts {
            let place = self.reserve(item, span.clone())?;
            self.presets.push((place, Argument::Text(leak::c_text(text.get_ref()))));
            first.get_or_insert(place.offset);
        }
        Ok(first.map_or(Argument::Number(0), Argument::Frame))
    }

    /// A struct in the frame, with these fields written before the call.
    fn preset(
        &mut self,
        name: &str,
        pointee: &Type,
        fields: &IndexMap<Text, Spanned<Literal>>,
        span: Range<usize>,
    ) -> Result<Place> {
        let named = fields.get("struct").filter(|_| is_void(pointee, self.types));
        let ty =
            named.and_then(|literal| literal.get_ref().word()).map_or(pointee.clone(), Type::named);
        let Some(Shape::Record(record)) = self.types.shape(self.types.underlying(&ty)) else {
            let error = Error::at(named.map_or(span, Spanned::span), "this is not a struct");
            return Err(
                error.help("a table presets a struct; behind a `void *`, `struct` names it")
            );
        };
        let place = self.reserve(&ty, span)?;
        let declared = layout::fields(record, self.types).unwrap_or_default();
        let (outer, mut presets) = (take(&mut self.outs), fields.iter());
        presets.try_for_each(|(key, value)| {
            let Some(field) = declared.iter().find(|field| field.name == key.get_ref()) else {
                let known: Vec<_> = declared.iter().map(|field| field.name).collect();
                let error = Error::at(key.span(), format!("the struct has no field `{key}`"));
                let error =
                    error.suggest(key.get_ref(), &known, format!("it has: {}", known.join(", ")));
                return if named.is_some() && key.get_ref() == "struct" {
                    Ok(())
                } else {
                    Err(error)
                };
            };
            let argument = match value.get_ref().word() {
                Some("size") if is_integer(field.ty, self.types) => number_of(place.size),
                Some("length") if is_integer(field.ty, self.types) => length(fields, value)?,
                Some(role @ ("size" | "length" | "out" | "count" | "room")) => {
                    return Err(Error::at(value.span(), format!("this field can't be `{role}`")));
                }
                _ => self.argument(field.name, field.ty, value)?,
            };
            self.presets.push((layout::within(place, field.span), argument));
            Ok(())
        })?;
        let chained = replace(&mut self.outs, outer);
        Ok(Place { name: name.to_owned(), ty, span: place, chained })
    }

    /// The room of a counted call, with these fields written to each item.
    fn preset_items(
        &mut self,
        name: &str,
        pointee: &Type,
        fields: &IndexMap<Text, Spanned<Literal>>,
        span: Range<usize>,
    ) -> Result<Argument> {
        // An item is laid out as a frame of its own.
        let frame = (replace(&mut self.end, Bytes::fixed(0)), take(&mut self.presets));
        let item = self.preset(name, pointee, fields, span.clone())?;
        if self.end != item.span.size {
            return Err(Error::at(span, "the items of a list can't point at other structs"));
        }
        self.item_presets = take(&mut self.presets);
        (self.end, self.presets) = frame;
        self.out(name, &item.ty, span)
    }

    fn finish(&self, arguments: &mut [Argument]) -> Result<Option<Counted>> {
        let refuse = |why: &str| Error::at(self.request.span.clone(), why);
        if self.is_counted() {
            let item =
                self.buffer.as_ref().ok_or_else(|| refuse("a `count` needs an `out` to fill"))?;
            let stride = match layout::of(item, self.types) {
                None if is_void(item, self.types) => Bytes::fixed(1),
                layout => layout.ok_or_else(|| refuse("what `out` holds has no known size"))?.size,
            };
            let presets = leak::all(self.item_presets.iter().copied());
            return Ok(Some(Counted {
                count: self.count,
                counted_by: self.request.counted_by,
                stride,
                presets,
            }));
        }
        for argument in arguments.iter_mut().filter(|argument| **argument == Argument::Room) {
            let room =
                self.room.ok_or_else(|| refuse("`room` needs an `out` to be the length of"))?;
            *argument = number_of(room);
        }
        Ok(None)
    }
}
