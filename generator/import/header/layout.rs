//! Checking that Rust would lay each record out as the C compiler does.

use std::collections::{HashMap, HashSet};
use std::ffi::{c_int, c_long};

use syn::visit::Visit;
use syn::{Expr, Lit};

use super::syntax;
use crate::facts::{Record, Shape, Type, Types};

#[derive(Clone, Copy, PartialEq)]
struct Layout {
    size: u64,
    align: u64,
}

impl Layout {
    fn of<T>() -> Self {
        Self { size: size_of::<T>() as u64, align: align_of::<T>() as u64 }
    }
}

/// The records that Rust can't express, such as one that is both packed and aligned.
pub fn mismatches(rust: &syn::File, types: &Types) -> HashSet<String> {
    let mut measured = Measured::default();
    measured.visit_file(rust);
    let checker = Checker { types, measured: measured.0 };
    let is_wrong = |name: &str, shape: &Shape| match (shape, checker.in_c(name)) {
        (Shape::Record(record), Some(in_c)) => checker.in_rust(name, record) != Some(in_c),
        _ => false,
    };
    let wrong = types.0.iter().filter(|(name, definition)| is_wrong(name, &definition.shape));
    wrong.map(|(name, _)| name.clone()).collect()
}

/// The compiler's numbers, from bindgen's assertions: `["Size of a"][size_of::<a>() - 4]`.
#[derive(Default)]
struct Measured(HashMap<String, u64>);

impl Visit<'_> for Measured {
    fn visit_expr_index(&mut self, assertion: &syn::ExprIndex) {
        if let (Expr::Array(label), Expr::Binary(difference)) =
            (&*assertion.expr, &*assertion.index)
            && let Some(Expr::Lit(syn::ExprLit { lit: Lit::Str(label), .. })) = label.elems.first()
            && let Some(number) = syntax::count(&difference.right)
        {
            self.0.insert(label.value(), number);
        }
    }
}

struct Checker<'a> {
    types: &'a Types,
    measured: HashMap<String, u64>,
}

impl Checker<'_> {
    fn in_c(&self, name: &str) -> Option<Layout> {
        let number = |what| self.measured.get(&format!("{what} of {name}")).copied();
        Some(Layout { size: number("Size")?, align: number("Alignment")? })
    }

    /// `None` if a field would be misplaced, or if rustc would refuse the record.
    fn in_rust(&self, name: &str, record: &Record) -> Option<Layout> {
        let (mut end, mut align) =
            (0_u64, record.align.filter(|_| record.packed.is_none()).unwrap_or(1));
        for field in &record.fields {
            let layout = self.of(&field.ty)?;
            let field_align = layout.align.min(record.packed.unwrap_or(u64::MAX));
            let offset = if record.union { 0 } else { end.checked_next_multiple_of(field_align)? };
            let in_c = self.measured.get(&format!("Offset of field: {name}::{}", field.name));
            if in_c.is_some_and(|in_c| *in_c != offset)
                || (record.packed.is_some() && self.is_aligned(&field.ty))
            {
                return None;
            }
            end = end.max(offset.checked_add(layout.size)?);
            align = align.max(field_align);
        }
        Some(Layout { size: end.checked_next_multiple_of(align)?, align })
    }

    /// Whether it has `repr(align)` in it, which no packed record may hold.
    fn is_aligned(&self, ty: &Type) -> bool {
        match self.types.shape(self.types.underlying(ty)) {
            Some(Shape::Record(record)) if record.packed.is_none() => {
                record.align.is_some() || record.fields.iter().any(|it| self.is_aligned(&it.ty))
            }
            _ => false,
        }
    }

    fn of(&self, ty: &Type) -> Option<Layout> {
        match self.types.underlying(ty) {
            Type::Ptr(_) | Type::ConstPtr(_) | Type::Callback(_) => Some(Layout::of::<usize>()),
            Type::Array(element, len) => {
                let Layout { size, align } = self.of(element)?;
                Some(Layout { size: size.checked_mul(*len)?, align })
            }
            ty @ Type::Named(name) => match self.types.shape(ty) {
                Some(Shape::Record(record)) => {
                    self.in_c(name).or_else(|| self.in_rust(name, record))
                }
                _ => primitive(name),
            },
        }
    }
}

fn primitive(name: &str) -> Option<Layout> {
    Some(match name {
        "bool" | "c_char" | "c_schar" | "c_uchar" | "i8" | "u8" => Layout::of::<u8>(),
        "c_short" | "c_ushort" | "i16" | "u16" => Layout::of::<u16>(),
        "c_int" | "c_uint" => Layout::of::<c_int>(),
        "c_float" | "f32" | "i32" | "u32" => Layout::of::<u32>(),
        "c_long" | "c_ulong" => Layout::of::<c_long>(),
        "isize" | "usize" => Layout::of::<usize>(),
        "c_double" | "c_longlong" | "c_ulonglong" | "f64" | "i64" | "u64" => Layout::of::<u64>(),
        _ => return None,
    })
}
