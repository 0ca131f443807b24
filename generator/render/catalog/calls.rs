//! Printing described calls, and the forms of their replies.

use std::ffi::CStr;

use capgen_capabilities::__private::{
    Argument, Bytes, Call, Constants, Declaration, EntryPoint, Form, Gives, Manner, Member, Read,
    Resolver, Span,
};

use super::printer::{Printer, fields, option, slice, structure, variant, version, words};
use crate::rust::spelling::{block, string};

pub fn c_string(text: &CStr) -> String {
    format!("c{}", string(&text.to_string_lossy()))
}

fn bytes(bytes: Bytes) -> String {
    match bytes {
        Bytes::WORD => "Bytes::WORD".to_owned(),
        Bytes([first, ..]) if bytes == Bytes::fixed(first) => format!("Bytes::fixed({first})"),
        _ => format!("{bytes:?}"),
    }
}

/// The arguments of `Span::new`, if they can say it. The compiler checks one call with plain
/// numbers in half the time of a nested struct, and an API may have a thousand.
fn plain_span(Span { offset: Bytes(offsets), size }: Span) -> Option<String> {
    let [first, ..] = size.0;
    (size == Bytes::fixed(first)).then(|| format!("{offsets:?}, {first}"))
}

fn span(span: Span) -> String {
    match plain_span(span) {
        Some(arguments) => format!("Span::new({arguments})"),
        None => format!("Span {{ offset: {}, size: {} }}", bytes(span.offset), bytes(span.size)),
    }
}

/// A struct with these fields, and the others of `base`.
fn updated(name: &str, fields: Vec<String>, base: &str) -> String {
    let fields = fields.into_iter().chain([format!("..{base}")]);
    let source = block(&format!("{name} {{"), fields, "}");
    // No comma may follow the base.
    source.strip_suffix(",\n}").map_or(source.clone(), |start| format!("{start}\n}}"))
}

fn argument(argument: Argument) -> String {
    match argument {
        Argument::Text(text) => format!("Argument::Text({})", c_string(text)),
        Argument::Size(size) => format!("Argument::Size({})", bytes(size)),
        Argument::Frame(offset) => format!("Argument::Frame({})", bytes(offset)),
        Argument::Handle(scope) => format!("Argument::Handle({})", variant("Scope", scope)),
        plain => variant("Argument", plain),
    }
}

fn presets(presets: &[(Span, Argument)]) -> String {
    slice(presets.iter().map(|(at, value)| format!("({}, {})", span(*at), argument(*value))))
}

fn constants(Constants { names, numbers }: &Constants) -> String {
    structure!("&Constants" { names: words(names.split(' ')), numbers: format!("&{numbers:?}") })
}

/// Calls the function through a pointer of its own type.
fn thunk(Declaration { is_system, parameters, returns }: &Declaration) -> String {
    let abi = if *is_system { "system" } else { "C" };
    let types = Vec::from_iter(parameters.iter().map(|(ty, _)| *ty)).join(", ");
    let arguments = parameters.iter().enumerate().map(|(index, (ty, _))| match *ty {
        "bool" => format!("words[{index}] != 0"),
        _ => format!("words[{index}] as _"),
    });
    let words = if parameters.is_empty() { "_" } else { "words" };
    let call = format!("function({})", Vec::from_iter(arguments).join(", "));
    let (arrow, body) = match returns {
        Some(ty) => (format!(" -> {ty}"), format!("{call} as _")),
        None => (String::new(), format!("{call};\n    0")),
    };
    format!(
        "|_, address, {words}| unsafe {{\n    \
         let function = transmute::<Address, unsafe extern \"{abi}\" fn({types}){arrow}>(address);\n    \
         {body}\n}}"
    )
}

impl Printer {
    pub fn entry_point(&mut self, function: &EntryPoint) -> String {
        let resolver = option(function.resolver.map(|resolver| self.resolver(resolver)));
        format!(
            "EntryPoint {{ index: {}, symbol: {}, resolver: {resolver} }}",
            function.index,
            c_string(function.symbol)
        )
    }

    pub fn resolver(&mut self, resolver: &'static Resolver) -> String {
        self.shared(resolver, "Resolver", &format!("{}_resolver", resolver.name), |printer, _| {
            structure!("Resolver" {
                name: string(resolver.name),
                address: printer.read(&resolver.address, "address"),
                scope: variant("Scope", resolver.scope),
                object: option(resolver.object.map(string)),
                since: option(resolver.since.map(version)),
                otherwise: option(resolver.otherwise.map(|other| printer.resolver(other))),
            })
        })
    }

    pub fn read_reference(&mut self, read: &Read, about: &str) -> String {
        format!("&{}", self.read(read, about))
    }

    /// `about` names its form's static, if that needs one.
    pub fn read(&mut self, read: &Read, about: &str) -> String {
        let (call, form) = (self.call(read.call), self.form(read.form, about));
        let (plain, part) = match read.part.and_then(plain_span) {
            Some(part) => (format!("Read::field({call}, {form}, {part})"), None),
            None => (format!("Read::new({call}, {form})"), read.part),
        };
        let fields = [
            Some(read.id)
                .filter(|id| *id != 0)
                .map(|id| if id < 256 { format!("id: {id}") } else { format!("id: {id:#x}") }),
            read.whole.map(|whole| format!("whole: Some({})", bytes(whole))),
            read.may_be_narrow.then(|| "may_be_narrow: true".to_owned()),
            part.map(|part| format!("part: Some({})", span(part))),
            read.length.map(|length| format!("length: Some({})", span(length))),
        ];
        match Vec::from_iter(fields.into_iter().flatten()) {
            fields if fields.is_empty() => plain,
            fields => updated("Read", fields, &plain),
        }
    }

    fn call(&mut self, call: &'static Call) -> String {
        let symbol = call.function.symbol;
        self.shared(call, "Call", &symbol.to_string_lossy(), |printer, name| {
            let counted = call.counted.map(|counted| {
                let reference = |read| printer.read_reference(read, "count");
                structure!("Counted" {
                    count: option(counted.count.map(span)),
                    counted_by: option(counted.counted_by.map(reference)),
                    stride: bytes(counted.stride),
                    presets: presets(counted.presets),
                })
            });
            let fields = fields! {
                function: printer.entry_point(&call.function),
                arguments: slice(call.arguments.iter().copied().map(argument)),
                thunk: thunk(call.declaration.expect("the generator declares each of its calls")),
                declaration: "None",
                frame: bytes(call.frame),
                presets: presets(call.presets),
                returns: format!("({}, {})", bytes(call.returns.0), call.returns.1),
                counted: option(counted),
                after_init: call.after_init,
                manner: option(call.manner.map(|manner| printer.manner(manner))),
            };
            // Later calls of a function say only how they differ, and so share the first one's thunk.
            match printer.first_calls.get(symbol) {
                Some((first, shared)) => {
                    let own = fields.into_iter().filter(|field| !shared.contains(field));
                    updated("Call", own.collect(), first)
                }
                None => {
                    printer.first_calls.insert(symbol, (name.to_owned(), fields.to_vec()));
                    block("Call {", fields, "}")
                }
            }
        })
    }

    fn manner(&mut self, manner: &Manner) -> String {
        let member = |Member { name, offset, since }: &Member| {
            let (name, offset, since) =
                (c_string(name), bytes(*offset), option(since.map(version)));
            format!("Member {{ name: {name}, offset: {offset}, since: {since} }}")
        };
        let gives = match manner.gives {
            Gives::EachItem(count) => {
                format!("Gives::EachItem({})", self.read_reference(count, "count"))
            }
            Gives::Member(members) => {
                format!("Gives::Member({})", slice(members.iter().map(member)))
            }
            plain => variant("Gives", plain),
        };
        structure!("&Manner" {
            ask: "Driver::ask_in_manner",
            is_exclusive: manner.is_exclusive,
            error: option(manner.error.map(|read| self.read_reference(read, "error"))),
            otherwise: option(manner.otherwise.map(|read| self.read_reference(read, "reply"))),
            gives: gives,
        })
    }

    pub fn form(&mut self, form: &'static Form, about: &str) -> String {
        let mut shared = |source: &dyn Fn(&mut Self) -> String| {
            self.shared(form, "Form", &format!("{about}_form"), |printer, _| source(printer))
        };
        match *form {
            Form::Enum { signed, names } => {
                shared(&|_| structure!("Form::Enum" { signed: signed, names: constants(names) }))
            }
            Form::Flags(names) => shared(&|_| format!("Form::Flags({})", constants(names))),
            Form::Version(numbers @ [_, ..]) => {
                shared(&|_| format!("Form::Version({})", slice(numbers.iter().copied().map(span))))
            }
            Form::List { stride, item } => shared(
                &|printer| structure!("Form::List" { stride: bytes(stride), item: printer.form(item, &format!("{about}_item")) }),
            ),
            Form::Record(fields) => shared(&|printer| {
                let fields = fields.iter().map(|field| {
                    structure!("Field" { name: string(field.name), span: span(field.span), form: printer.form(field.form, field.name) })
                });
                format!("Form::Record({})", slice(fields))
            }),
            Form::Version(_) => "&Form::Version(&[])".to_owned(),
            Form::Pointer(text) => format!("&Form::Pointer({})", self.form(text, about)),
            _ => format!("&{}", variant("Form", form)),
        }
    }
}
