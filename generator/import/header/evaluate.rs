//! Asking the compiler what bindgen can't tell: a macro's true value, and which arrays are vectors.

use std::collections::HashSet;

use super::macros::Macros;
use super::{Headers, clang, items};
use crate::facts::{Constant, Facts, Field, Record, Shape, Type, Value};

/// An expression to evaluate after the headers.
struct Probe<'a> {
    expression: String,
    /// Without this macro, it has no value.
    needs_macro: Option<&'a str>,
}

/// bindgen does a macro's arithmetic in `i64` whatever its type, takes a wide string for a narrow
/// one, and ignores `#undef`.
pub fn macros(facts: &mut Facts, macros: &Macros, headers: &Headers) {
    facts.constants.retain(|name, _| macros.get(name).is_none_or(|(_, is_value)| is_value));
    let is_enumerator =
        |it: &Constant| matches!(facts.types.shape(&it.ty), Some(Shape::Newtype(..)));
    let (names, probes): (Vec<_>, Vec<_>) = (facts.constants.iter())
        .filter(|(_, constant)| !is_enumerator(constant))
        .filter_map(|(name, constant)| {
            let (in_c, _) = macros.get(name)?;
            let expression = match &constant.value {
                Value::Text { text } => has_text(in_c, text),
                _ => in_c.to_owned(),
            };
            Some((name.clone(), Probe { expression, needs_macro: Some(in_c) }))
        })
        .unzip();

    let mut dropped = HashSet::new();
    for (name, answer) in names.into_iter().zip(evaluate(&probes, headers)) {
        match (&mut facts.constants[&name], answer) {
            (Constant { value: Value::Text { .. }, .. }, Some(same)) => {
                dropped.extend((same.value == Value::Signed(0)).then_some(name));
            }
            (constant, Some(answer)) => *constant = with_portable_type(answer),
            (_, None) => _ = dropped.insert(name),
        }
    }
    facts.constants.retain(|name, _| !dropped.contains(name));
}

/// libclang gives no value for a string in parentheses, but it can compare one.
fn has_text(name: &str, text: &str) -> String {
    let escaped: String = text.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    format!(
        r#"sizeof({name}) == sizeof("{escaped}") && !__builtin_strcmp((char *) {name}, "{escaped}")"#
    )
}

/// A `long` that holds more than 32 bits is this machine's spelling of a 64-bit integer.
fn with_portable_type(Constant { ty, value }: Constant) -> Constant {
    let number = value.integer().unwrap_or_default();
    let ty = match ty.name() {
        Some("c_long") if i32::try_from(number).is_err() => Type::named("i64"),
        Some("c_ulong") if u32::try_from(number).is_err() => Type::named("u64"),
        _ => ty,
    };
    Constant { ty, value }
}

/// bindgen takes a vector for an array. This gives each its alignment, and returns their names.
pub fn vectors(facts: &mut Facts, headers: &Headers) -> HashSet<String> {
    let could_be_vector = |shape: &Shape| match shape {
        Shape::Alias(Type::Array(lane, _)) => {
            facts.types.underlying(lane).name().is_some_and(Type::is_primitive)
        }
        _ => false,
    };
    // The comma turns an array into a pointer, and leaves a vector as it is.
    let alignment = |name: &str| {
        format!(
            "__builtin_types_compatible_p({name}, __typeof__((0, *({name} *) 0))) * _Alignof({name})"
        )
    };
    let (names, probes): (Vec<_>, Vec<_>) = (facts.types.0.iter())
        .filter(|(_, definition)| could_be_vector(&definition.shape))
        .map(|(name, _)| (name.clone(), Probe { expression: alignment(name), needs_macro: None }))
        .unzip();

    let mut vectors = HashSet::new();
    for (name, answer) in names.into_iter().zip(evaluate(&probes, headers)) {
        let shape = &mut facts.types.0[&name].shape;
        if let Some(Constant { value: Value::Signed(align @ 1..), .. }) = answer
            && let Shape::Alias(lanes) = shape
        {
            let fields = vec![Field { name: "lanes".to_owned(), ty: lanes.clone(), hidden: false }];
            *shape =
                Shape::Record(Record { fields, align: Some(align as u64), ..Record::default() });
            vectors.insert(name);
        }
    }
    vectors
}

/// The type and value of each expression that is a number.
fn evaluate(probes: &[Probe<'_>], headers: &Headers) -> Vec<Option<Constant>> {
    if probes.is_empty() {
        return Vec::new();
    }
    let variable = |index: usize| format!("{}{index}", clang::PROBE);
    let declare = |(index, Probe { expression, needs_macro }): (usize, &Probe<'_>)| {
        let line =
            format!("static const __typeof__({expression}) {} = {expression};\n", variable(index));
        needs_macro.map(|name| format!("#ifdef {name}\n{line}#endif\n")).unwrap_or(line)
    };
    let source: String = probes.iter().enumerate().map(declare).collect();
    match clang::parse_probes(headers, &source) {
        Ok(rust) => {
            let mut constants = items::read(&rust).constants;
            (0..probes.len()).map(|index| constants.swap_remove(&variable(index))).collect()
        }
        Err(_) if probes.len() == 1 => vec![None],
        // One mistake fails them all. It is rare, and halving finds it.
        Err(_) => {
            let halves = probes.chunks(probes.len().div_ceil(2));
            halves.flat_map(|half| evaluate(half, headers)).collect()
        }
    }
}
