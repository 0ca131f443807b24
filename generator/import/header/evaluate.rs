//! Asking the compiler what each macro stands for after the last header, all in one pass.

#![allow(non_upper_case_globals, reason = "libclang's constants are matched on")]

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use clang_sys::*;

use super::compiler::{Compiler, MAIN_FILE};
use super::libclang::{CType, Cursor, Directives};
use super::macros::{Form, Macro};
use super::translate::{mangled, type_name};
use crate::error::Result;
use crate::facts::{Constant, Type, Types, Value};
use crate::rust::spelling::from_limit;

/// A macro is evaluated by assigning it to a variable, whose name starts with this.
const QUESTION: &str = "capgen_question_";

/// The lines that the question about one macro takes.
const LINES: usize = 3;

/// Where a `long` has 64 bits, `LONG_MAX` and `INT64_MAX` are the same literal, and `UINT64_C(0)` is
/// `0UL`. These definitions have the same values, and show which width was meant.
const WIDTHS: &str = "\
#undef __LONG_MAX__
#define __LONG_MAX__ ((long) (~0UL >> 1))
#undef INT64_C
#undef UINT64_C
typedef __INT64_TYPE__ capgen_int64;
typedef __UINT64_TYPE__ capgen_uint64;
#define INT64_C(number) ((capgen_int64) number)
#define UINT64_C(number) ((capgen_uint64) number)
";

pub enum Meaning {
    Constant(Constant),
    /// With its value as a plain integer.
    Enumerator(String, Constant),
    Function(String),
    /// It has been `#undef`ined.
    Gone,
    /// It can't be bound, for this reason.
    Other(&'static str),
}

const NOT_A_VALUE: Meaning = Meaning::Other("it is not a constant expression");

/// `types` are bindgen's, by which a constant's type is named.
pub fn meanings(macros: &[Macro], compiler: &Compiler, types: &Types) -> Result<Vec<Meaning>> {
    if macros.is_empty() {
        return Ok(Vec::new());
    }
    let unit = compiler.compile(&questions(macros), Directives::Drop)?;
    let first_line = compiler.source.lines().count() + WIDTHS.lines().count() + 1;
    let places = unit.mistakes().into_iter().filter_map(|mistake| mistake.place);
    let lines = places
        .filter(|place| place.file == Path::new(MAIN_FILE))
        .filter_map(|place| place.line.checked_sub(first_line));
    let refused: HashSet<_> = lines.map(|line| line / LINES).collect();
    let variables = unit.cursors().into_iter().filter(|cursor| cursor.kind() == CXCursor_VarDecl);
    let index =
        |variable: Cursor<'_>| variable.spelling().strip_prefix(QUESTION)?.parse::<usize>().ok();
    let answers: HashMap<_, _> =
        variables.filter_map(|variable| Some((index(variable)?, variable))).collect();

    let meaning = |(index, Macro { form, .. }): (usize, &Macro)| {
        let answer = answers.get(&index).filter(|_| !refused.contains(&index));
        if answer.is_none() && !refused.contains(&index) {
            return Meaning::Gone;
        }
        let expression = answer.and_then(|variable| variable.children().pop());
        match (form, expression.map(|expression| interpret(expression, types))) {
            (Form::Other(why), _) => Meaning::Other(why),
            (Form::Expression, Some(meaning)) | (_, Some(meaning @ Meaning::Function(_))) => {
                meaning
            }
            (Form::Expression, None) => NOT_A_VALUE,
            (Form::Forwarding(_), _) => Meaning::Other("it has parameters"),
        }
    };
    Ok(macros.iter().enumerate().map(meaning).collect())
}

/// C source that evaluates each macro. It is used in brackets, which a statement fails, and without
/// them, which a list fails. A mistake spoils only its own line.
fn questions(macros: &[Macro]) -> String {
    let mut source = WIDTHS.to_owned();
    for (index, Macro { name, form, .. }) in macros.iter().enumerate() {
        let expression = match form {
            Form::Expression => name,
            Form::Forwarding(function) => function,
            Form::Other(_) => "0",
        };
        let bracketed = format!("static __auto_type {QUESTION}{index} = ({expression});");
        let bare = format!("static __auto_type {QUESTION}bare_{index} = {expression};");
        writeln!(source, "#ifdef {name}\n{bracketed} {bare}\n#endif")
            .expect("a string takes any text");
    }
    source
}

fn interpret(expression: Cursor<'_>, types: &Types) -> Meaning {
    let bare = look_through(expression, |outer| outer.kind() != CXCursor_CStyleCastExpr);
    let named = (bare.kind() == CXCursor_DeclRefExpr).then(|| bare.referenced().kind());
    let constant = match expression.ty().canonical().kind() {
        CXType_Pointer => pointer(expression, types),
        _ => number(expression, types).ok_or("Rust has no portable constant of its type"),
    };
    match (named, constant) {
        (Some(CXCursor_FunctionDecl), _) => Meaning::Function(bare.spelling()),
        (Some(CXCursor_EnumConstantDecl), Ok(integer)) => {
            Meaning::Enumerator(mangled(&bare.spelling()), integer)
        }
        (_, constant) => constant.map_or_else(Meaning::Other, Meaning::Constant),
    }
}

/// Steps into brackets and conversions for as long as the test allows.
fn look_through<'a>(
    mut expression: Cursor<'a>,
    may_pass: impl Fn(Cursor<'a>) -> bool,
) -> Cursor<'a> {
    while may_pass(expression) {
        expression = match (expression.kind(), &expression.children()[..]) {
            (CXCursor_ParenExpr | CXCursor_UnexposedExpr, &[inner]) => inner,
            (CXCursor_CStyleCastExpr, &[.., inner]) => inner,
            _ => break,
        };
    }
    expression
}

fn number(expression: Cursor<'_>, types: &Types) -> Option<Constant> {
    let (ty, value) = (named(expression.ty().canonical(), types)?, expression.number()?);
    let integer = value.integer().unwrap_or_default();
    let follows_the_width =
        |long| from_limit(integer, long).is_some() && !states_a_width(expression, types);
    // Any other `long` that holds more than 32 bits is this machine's spelling of a 64-bit integer.
    let ty = match ty.name() {
        Some(long @ ("c_long" | "c_ulong")) if follows_the_width(long) => ty,
        Some("c_long") if i32::try_from(integer).is_err() => Type::named("i64"),
        Some("c_ulong") if u32::try_from(integer).is_err() => Type::named("u64"),
        _ => ty,
    };
    Some(Constant { ty, value })
}

/// Whether it has a literal of more than 32 bits, or a cast to a typedef such as `uint64_t`.
fn states_a_width(expression: Cursor<'_>, types: &Types) -> bool {
    let is_stated = match expression.kind() {
        CXCursor_IntegerLiteral => {
            expression.number().and_then(|number| number.integer()) > Some(u32::MAX.into())
        }
        CXCursor_TypeRef if expression.ty().alignment() == Some(8) => {
            let typedef = Type::Named(type_name(&expression.ty().name()));
            !matches!(types.underlying(&typedef).name(), Some("c_long" | "c_ulong"))
        }
        _ => false,
    };
    is_stated || expression.children().into_iter().any(|part| states_a_width(part, types))
}

/// A string, or a number that is cast to a pointer.
fn pointer(expression: Cursor<'_>, types: &Types) -> Result<Constant, &'static str> {
    let operand = look_through(expression, |outer| outer.ty().canonical().kind() == CXType_Pointer);
    let literal = look_through(operand, |outer| outer.kind() == CXCursor_ParenExpr);
    if literal.kind() == CXCursor_StringLiteral {
        let bytes = unescape(&literal.spelling()).ok_or("it is a wide string")?;
        return Ok(Constant::string(bytes));
    }
    let address = operand.number().and_then(|number| number.integer()).ok_or("it is an address")?;
    let ty = named(expression.ty(), types).ok_or("it points to a type that has no name in Rust")?;
    if address != 0 && matches!(types.underlying(&ty), Type::Callback(_)) {
        return Err("a function pointer that is a number can't be a constant in Rust");
    }
    Ok(Constant { ty, value: Value::Signed(address as i64) })
}

/// The bytes of a narrow string literal, as clang prints it.
fn unescape(literal: &str) -> Option<Vec<u8>> {
    let literal = literal.strip_prefix("u8").unwrap_or(literal);
    let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                rest.by_ref().take(2).fold(first & 7, |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => b"abtnvfr"
                .iter()
                .position(|escape| *escape == letter)
                .map_or(letter, |index| index as u8 + 7),
        });
    }
    Some(bytes)
}

/// The type under bindgen's names, by its typedef where that is known.
fn named(ty: CType<'_>, types: &Types) -> Option<Type> {
    let declared = || Some(type_name(&ty.name())).filter(|name| types.0.contains_key(name));
    let primitive = match ty.kind() {
        CXType_Pointer if ty.pointee().is_const() => {
            return Some(Type::ConstPtr(named(ty.pointee(), types)?.into()));
        }
        CXType_Pointer => return Some(Type::Ptr(named(ty.pointee(), types)?.into())),
        CXType_Record | CXType_Enum => return declared().map(Type::Named),
        CXType_Typedef | CXType_Elaborated => {
            return declared().map(Type::Named).or_else(|| named(ty.canonical(), types));
        }
        CXType_Void => "c_void",
        CXType_Bool => "bool",
        CXType_Char_S | CXType_Char_U => "c_char",
        CXType_SChar => "c_schar",
        CXType_UChar => "c_uchar",
        CXType_Short => "c_short",
        CXType_UShort => "c_ushort",
        CXType_Int => "c_int",
        CXType_UInt => "c_uint",
        CXType_Long => "c_long",
        CXType_ULong => "c_ulong",
        CXType_LongLong => "c_longlong",
        CXType_ULongLong => "c_ulonglong",
        CXType_Float => "f32",
        CXType_Double => "f64",
        _ => return None,
    };
    Some(Type::named(primitive))
}
