//! What the templates are told of types and constants.

use std::collections::HashMap;

use serde_json::{Value as Json, json};

use super::docs;
use crate::facts::{Constant, Definition, IntegerKind, Record, Shape, Type, Value};
use crate::model::Model;
use crate::rust::names;
use crate::rust::spelling::{Spelling, assignment, from_limit, string};

#[derive(Default)]
pub struct TypeViews {
    pub aliases: Vec<Json>,
    pub enums: Vec<Json>,
    pub records: Vec<Json>,
    pub constants: Vec<Json>,
    /// The types that are known only for the target that they were imported on.
    pub guards: Vec<Json>,
}

pub fn views(model: &Model) -> TypeViews {
    let spelling = Spelling::new(model.abi);
    let mut views = TypeViews::default();
    let mut values = HashMap::<&str, Vec<Json>>::new();
    for (name, constant) in &model.constants {
        let ty = model.types.unaliased(&constant.ty);
        match (ty.name(), model.types.shape(ty), constant.value.integer()) {
            (Some(owner), Some(Shape::Newtype(kind, _)), Some(value))
                if !model.foreign_types.contains_key(owner) =>
            {
                values.entry(owner).or_default().push(json!({
                    "name": names::constant(name),
                    "value": integer(value, *kind == IntegerKind::Flags),
                    "decimal": value.to_string(),
                    "doc": docs::comment(0, model.constant_docs.get(name)),
                }));
            }
            _ => views.constants.push(plain_constant(name, constant, model)),
        }
    }
    for (c_name, Definition { shape, only_on }) in &model.types.0 {
        let name = names::type_name(c_name);
        if let Some(path) = model.foreign_types.get(c_name) {
            let source = foreign(c_name, path, model);
            views.aliases.push(json!({ "c_name": c_name, "kind": "type", "source": source }));
            continue;
        }
        if let Some((os, arch)) = only_on {
            views.guards.push(json!({ "name": c_name, "os": os, "arch": arch }));
        }
        match shape {
            Shape::Alias(Type::Callback(signature)) => {
                let source = spelling.pointer_between(
                    0,
                    &format!("pub type {name} = Option<"),
                    signature,
                    ">;",
                );
                views
                    .aliases
                    .push(json!({ "c_name": c_name, "kind": "callback", "source": source }));
            }
            Shape::Alias(ty) => {
                let source = assignment(&format!("pub type {name}"), &spelling.ty(ty));
                views
                    .aliases
                    .push(json!({ "c_name": c_name, "kind": "typedef", "source": source }));
            }
            Shape::Newtype(kind, base) => views.enums.push(json!({
                "name": name,
                "c_name": c_name,
                "kind": kind,
                "repr": spelling.ty(model.types.underlying(base)),
                "values": values.remove(c_name.as_str()).unwrap_or_default(),
            })),
            Shape::Record(record) => views.records.push(record_view(c_name, record, model)),
            Shape::Opaque {} => {
                views.records.push(json!({ "name": name, "c_name": c_name, "opaque": true }))
            }
        }
    }
    views
}

/// Re-exports another crate's type. If ours is a pointer, the compiler checks that theirs is too.
fn foreign(c_name: &str, path: &str, model: &Model) -> String {
    let name = names::type_name(c_name);
    let rename =
        if path.ends_with(&format!("::{name}")) { String::new() } else { format!(" as {name}") };
    let check = match model.types.unaliased(&Type::named(c_name)) {
        Type::Ptr(_) => format!("\nconst _: {name} = ::core::ptr::null_mut();"),
        Type::ConstPtr(_) => format!("\nconst _: {name} = ::core::ptr::null();"),
        _ => String::new(),
    };
    format!("pub use {path}{rename};{check}")
}

fn integer(value: i128, is_bits: bool) -> String {
    if value >= 0x400 || (is_bits && value > 0) { format!("{value:#x}") } else { value.to_string() }
}

fn plain_constant(name: &str, constant: &Constant, model: &Model) -> Json {
    let underlying = model.types.underlying(&constant.ty);
    let primitive = underlying.name().unwrap_or_default();
    let mut ty = Spelling::new(model.abi).ty(&constant.ty);
    let mut needs_64_bits = false;
    let value = match (&constant.value, constant.value.integer()) {
        (Value::Text { text }, _) => {
            ty = "&::core::ffi::CStr".to_owned();
            format!("c{}", string(text))
        }
        (Value::Bytes { bytes }, _) if bytes.contains(&0) => {
            ty = format!("&[u8; {}]", bytes.len() + 1);
            format!("b\"{}\\x00\"", bytes.escape_ascii())
        }
        (Value::Bytes { bytes }, _) => {
            ty = "&::core::ffi::CStr".to_owned();
            format!("c\"{}\"", bytes.escape_ascii())
        }
        (Value::Float { float }, _) => {
            let width = if matches!(primitive, "f32" | "c_float") { "f32" } else { "f64" };
            match float.parse::<f64>().unwrap_or(f64::NAN) {
                number if number.is_nan() => format!("{width}::NAN"),
                f64::INFINITY => format!("{width}::INFINITY"),
                f64::NEG_INFINITY => format!("{width}::NEG_INFINITY"),
                number if width == "f32" => format!("{:?}", number as f32),
                number => format!("{number:?}"),
            }
        }
        (_, value) => match (value.unwrap_or_default(), primitive) {
            (value, "bool") => (value != 0).to_string(),
            (-1, "usize") => "usize::MAX".to_owned(),
            (value, "f32" | "f64" | "c_float" | "c_double") => format!("{value}.0"),
            (0, _) if matches!(underlying, Type::Callback(_)) => "None".to_owned(),
            (value, "") => {
                needs_64_bits = !(i32::MIN.into()..=u32::MAX.into()).contains(&value);
                let suffix = if value > i32::MAX.into() { "usize" } else { "isize" };
                format!("{value}_{suffix} as _")
            }
            (value, _) => from_limit(value, primitive).unwrap_or_else(|| {
                let is_narrow = underlying.integer().is_some_and(|(bits, _)| bits <= 32);
                needs_64_bits = is_narrow && !(i32::MIN.into()..=u32::MAX.into()).contains(&value);
                integer(value, false)
            }),
        },
    };
    // Only the values of another crate's enum come here, and the rest stand beside their types.
    let owner = model.types.unaliased(&constant.ty);
    let value = match (owner.name(), model.types.shape(owner)) {
        (Some(owner), Some(Shape::Newtype(..))) => format!("{}({value})", names::type_name(owner)),
        _ => value,
    };
    let source = assignment(&format!("pub const {}: {ty}", names::constant(name)), &value);
    let summary = format!("The C constant `{name}`.");
    let doc = docs::comment(0, [&summary].into_iter().chain(model.constant_docs.get(name)));
    json!({ "doc": doc, "source": source, "needs_64_bits": needs_64_bits })
}

fn record_view(c_name: &str, record: &Record, model: &Model) -> Json {
    let spelling = Spelling::new(model.abi);
    // Rust has no empty union.
    let is_union = record.union && !record.fields.is_empty();
    let packed = record.packed.map(|bytes| format!(", packed({bytes})"));
    let modifier =
        packed.or(record.align.map(|bytes| format!(", align({bytes})"))).unwrap_or_default();
    let fields = record.fields.iter().map(|field| {
        json!({ "name": names::escape(&field.name), "type": spelling.ty(&field.ty), "hidden": field.hidden })
    });
    let bit_fields = record.bit_fields.iter().map(|field| {
        let integer = model.types.underlying(&field.ty);
        json!({
            "get": names::escape(&field.name),
            "set": format!("set_{}", field.name.trim_end_matches('_')),
            "type": spelling.ty(&field.ty),
            "is_in_union": is_union,
            "unit": field.unit,
            "offset": field.offset,
            "width": field.width,
            "integer": if integer.integer().is_some() { spelling.ty(integer) } else { "u8".to_owned() },
            "signed": integer.integer().is_some_and(|(_, signed)| signed),
        })
    });
    let presets = record.presets.iter().map(|(field, constant)| {
        format!("{}: {}", names::escape(field), names::constant(constant))
    });
    json!({
        "presets": presets.collect::<Vec<_>>(),
        "name": names::type_name(c_name),
        "c_name": c_name,
        "opaque": false,
        "keyword": if is_union { "union" } else { "struct" },
        "repr": format!("C{modifier}"),
        "fields": fields.collect::<Vec<_>>(),
        "bit_fields": bit_fields.collect::<Vec<_>>(),
    })
}
