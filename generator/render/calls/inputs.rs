//! What a shaped method takes, and how that becomes the arguments of the C function.

use super::body::Body;
use super::spelling::{self, handle, null, pointee, pointer};
use crate::facts::Type;
use crate::model::calls::{Item, Length, Preset, Role};
use crate::rust::names;
use crate::rust::spelling::string;

impl Body<'_> {
    /// Each length is taken first, since a slice's name is then given to its pointer.
    pub fn lengths(&mut self) {
        let call = self.call;
        for (place, name) in call.names.iter().enumerate() {
            let slices =
                call.names.iter().zip(&call.roles).filter_map(|(slice, role)| match role {
                    Role::Slice { length, is_optional, .. }
                        if length.parameter() == Some(place) =>
                    {
                        let is_in_bytes = matches!(length, Length::Bytes(_));
                        let size = if is_in_bytes {
                            format!("size_of_val({slice})")
                        } else {
                            format!("{slice}.len()")
                        };
                        Some((slice, size, *is_optional))
                    }
                    _ => None,
                });
            let mut slices = Vec::from_iter(slices);
            slices.sort_by_key(|(_, _, is_optional)| *is_optional);
            let Some(((first, size, all_are_optional), others)) = slices.split_first() else {
                continue;
            };
            if !others.is_empty() {
                self.push(format!("let length = {size};"));
            }
            for (slice, size, is_optional) in others {
                // With no required slice to give the length, they are all there or all left out.
                let or_empty = match *is_optional && !all_are_optional {
                    true => format!(" || {slice}.is_empty()"),
                    false => String::new(),
                };
                self.push(format!("call.agree({}, {size} == length{or_empty})?;", string(slice)));
            }
            self.pass_length(place, first, if others.is_empty() { size } else { "length" });
            if pointee(self.c_type(place), self.model).is_some() {
                let before = spelling::length_before(name);
                self.push(format!("let (mut {name}, {before}) = ({name}, {size});"));
                self.arguments[place] = format!("&raw mut {name}");
            }
        }
    }

    /// Binds a length to the name of the parameter that takes it.
    pub fn pass_length(&mut self, place: usize, of: &str, length: &str) {
        let (name, ty) = (&self.call.names[place], self.c_type(place));
        let ty = pointee(ty, self.model).map_or(ty, |(to, _)| to);
        self.push(match self.model.types.unaliased(ty).name() {
            Some("usize") => format!("let {name} = {length};"),
            _ => {
                format!("let {name}: {} = call.length({}, {length})?;", self.spell(ty), string(of))
            }
        });
    }

    pub fn input(&mut self, place: usize, role: &Role) {
        let (model, name, ty) = (self.model, &self.call.names[place], self.c_type(place));
        let optional = |taken: String, is_optional| {
            if is_optional { format!("Option<{taken}>") } else { taken }
        };
        let (taken, argument) = match role {
            Role::Value => (self.spell(ty), name.clone()),
            Role::Bool => ("bool".to_owned(), spelling::wrapped(format!("{name} as _"), ty, model)),
            Role::Extent => {
                self.push(format!("call.extent({}, {name})?;", string(name)));
                (self.spell(ty), name.clone())
            }
            Role::With(flags) => {
                let flags = spelling::number(flags, ty, model);
                let [own, added] =
                    [name, &flags].map(|value| spelling::unwrapped(value, ty, model));
                (self.spell(ty), spelling::wrapped(format!("{own} | {added}"), ty, model))
            }
            Role::Handle { ty: c_name, is_optional } => {
                let rust = handle(c_name, model);
                let (list, raw) = match is_optional {
                    true => (
                        format!("{name}.as_slice()"),
                        format!("{name}.map_or(ptr::null_mut(), {rust}::raw)"),
                    ),
                    false => (format!("&[{name}]"), format!("{name}.raw()")),
                };
                self.check_home(name, &list);
                (optional(format!("&{rust}"), *is_optional), raw)
            }
            Role::Consumed(c_name) => {
                self.check_home(name, &format!("&[&{name}]"));
                // It may hold the last reference to its context, which the call still needs.
                self.push(format!("let _kept = {name}.0.keeper().clone();"));
                (handle(c_name, model).to_owned(), format!("{name}.into_raw()"))
            }
            Role::Target { scope, is_optional } => {
                let mut raw = format!("call.target({}, {name})", string(name));
                if *is_optional {
                    raw = format!("{name}.map_or(Ok(ptr::null_mut()), |{name}| {raw})");
                }
                self.push(format!("let {name}: {} = {raw}?;", self.spell(ty)));
                (optional(format!("&{scope:?}"), *is_optional), name.clone())
            }
            Role::Reference { to, is_mutable, is_optional, presets } => {
                let is_copied = !is_mutable && !presets.is_empty();
                if is_copied {
                    self.push(format!("let {name} = &mut {{ *{name} }};"));
                }
                self.preset(name, presets);
                let (kind, null, from) = match is_mutable {
                    true => ("&mut ", "ptr::null_mut()", "ptr::from_mut"),
                    false => ("&", "ptr::null()", "ptr::from_ref"),
                };
                let address = if *is_optional {
                    format!("{name}.map_or({null}, {from})")
                } else {
                    format!("{from}({name})")
                };
                self.push(format!(
                    "let {name} = {};",
                    pointer(address, Some(to), *is_mutable, ty, model)
                ));
                (optional(format!("{kind}{}", self.spell(to)), *is_optional), name.clone())
            }
            Role::Text { is_optional } => {
                let address = match is_optional {
                    true => format!("{name}.map_or(ptr::null(), CStr::as_ptr)"),
                    false => format!("{name}.as_ptr()"),
                };
                (
                    optional("&CStr".to_owned(), *is_optional),
                    pointer(address, Some(&Type::named("c_char")), false, ty, model),
                )
            }
            Role::Slice { item, is_mutable, is_optional, length } => {
                let item = self.slice(place, item, *is_mutable, *is_optional, *length);
                (format!("&{}[{item}]", if *is_mutable { "mut " } else { "" }), name.clone())
            }
            Role::Argument { size } => {
                self.push(format!("let ({name}, length) = {name}.bytes();"));
                self.pass_length(*size, name, "length");
                (
                    "&impl Argument".to_owned(),
                    pointer(name.clone(), Some(&Type::named("c_void")), false, ty, model),
                )
            }
            &Role::Query { id, room, count, sets: true } => {
                self.generics = "<T: Setting>";
                self.take(id, &format!("Key<{}, T>", self.spell(self.c_type(id))));
                self.arguments[id] += ".id()";
                let (names, size) = (&self.call.names, room.or(count).map_or("_", |_| "length"));
                self.push(format!("let ({name}, room) = (&mut {{ {name} }}, &mut 0);"));
                self.push(format!("let ({name}, {size}) = {name}.lay_out({}, room);", names[id]));
                if let Some(room) = room {
                    self.push(format!("let {} = length;", names[room]));
                }
                if let Some(count) = count {
                    self.push(format!("let {} = &mut {{ length }};", names[count]));
                }
                ("T".to_owned(), name.clone())
            }
            Role::Null => return self.arguments[place] = null(ty, model).to_owned(),
            Role::Fixed(value) => {
                return self.arguments[place] = spelling::number(value, ty, model);
            }
            Role::Supplied
            | Role::Status
            | Role::Outcome(_)
            | Role::Out(_)
            | Role::Filled { .. }
            | Role::Query { .. } => return,
        };
        self.take(place, &taken);
        self.arguments[place] = argument;
    }

    pub fn preset(&mut self, name: &str, presets: &[Preset]) {
        for Preset { field, value } in presets {
            let value = spelling::number(value, &field.ty, self.model);
            self.push(format!("{name}.{} = {value};", names::escape(&field.name)));
        }
    }

    /// The caller of an unsafe call has promised it, and pays nothing.
    fn check_home(&mut self, name: &str, handles: &str) {
        if self.call.is_safe {
            self.push(format!("call.belongs({}, {handles})?;", string(name)));
        }
    }

    /// Gives the slice's name to its pointer, and returns the type of its items.
    fn slice(
        &mut self,
        place: usize,
        item: &Item,
        is_mutable: bool,
        is_optional: bool,
        length: Length,
    ) -> String {
        let (model, name) = (self.model, &self.call.names[place]);
        let byte = Type::named("u8");
        let plain = match item {
            Item::Plain(ty) if model.types.unaliased(ty).name() == Some("c_char") => Some(&byte),
            Item::Plain(ty) => Some(ty),
            _ => None,
        };
        let (taken, converted) = match (item, plain) {
            (_, Some(ty)) if length == Length::Terminator => {
                (self.spell(ty), Some(format!("room.terminated({name}, rt::zeroed())")))
            }
            (_, Some(ty)) if model.types.unaliased(ty).name() == Some("c_uchar") => {
                ("u8".to_owned(), None)
            }
            (_, Some(ty)) => (self.spell(ty), None),
            (Item::Plain(_) | Item::Any, _) => ("impl Pod".to_owned(), None),
            (Item::Argument, _) => ("Untyped<'_>".to_owned(), None),
            (Item::Text, _) => ("&CStr".to_owned(), Some(format!("room.texts({name})"))),
            (Item::Handle(c_name), _) => {
                self.check_home(name, name);
                (format!("&{}", handle(c_name, model)), Some(format!("room.handles({name})")))
            }
            (Item::Target(scope), _) => {
                let (raw, _) = pointee(self.c_type(place), model).expect("its role is validated");
                let targets =
                    format!("call.targets::<{}>({}, {name}, room)?", self.spell(raw), string(name));
                (format!("&{scope:?}"), Some(targets))
            }
            (Item::Piece(sizes), _) => {
                let (size, _) = pointee(self.c_type(*sizes), model).expect("its role is validated");
                let address = format!("call.sizes({}, {name}, room)?.as_ptr()", string(name));
                let address = pointer(address, Some(size), false, self.c_type(*sizes), model);
                self.push("let room = &mut rt::List::room();".to_owned());
                self.push(format!("let {name} = room.pieces({name});"));
                self.push(format!("let room = &mut rt::List::<{}>::room();", self.spell(size)));
                self.push(format!("let {} = {address};", self.call.names[*sizes]));
                ("impl AsRef<[u8]>".to_owned(), Some(format!("room.addresses({name})")))
            }
        };
        if converted.is_some() {
            self.push("let room = &mut rt::List::room();".to_owned());
        }
        let items = converted.unwrap_or(name.clone());
        let address = match (is_optional, is_mutable) {
            (true, _) if length == Length::Terminator => {
                format!("rt::or_null(if {name}.is_empty() {{ &[] }} else {{ {items} }})")
            }
            (true, true) => format!("rt::or_null_mut({items})"),
            (true, false) => format!("rt::or_null({items})"),
            (false, true) => format!("{items}.as_mut_ptr()"),
            (false, false) => format!("{items}.as_ptr()"),
        };
        self.push(format!(
            "let {name} = {};",
            pointer(address, plain, is_mutable, self.c_type(place), model)
        ));
        taken
    }
}
