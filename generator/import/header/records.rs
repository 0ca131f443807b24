//! Reading bindgen's structs and unions.

use syn::visit::{self, Visit};
use syn::{Expr, GenericArgument, Member};

use super::syntax;
use crate::facts::{BitField, Field, Record, Shape, Type};

pub fn read<'a>(
    attributes: &[syn::Attribute],
    fields: impl Iterator<Item = &'a syn::Field>,
    union: bool,
) -> Shape {
    let mut record = Record { union, ..Record::default() };
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        // bindgen writes only the forms handled here.
        let _ = attribute.parse_nested_meta(|repr| {
            let mut argument = None;
            if repr.input.peek(syn::token::Paren) {
                argument = syntax::count(&repr.input.parse::<syn::ExprParen>()?.expr);
            }
            if repr.path.is_ident("packed") {
                record.packed = argument.or(Some(1));
            } else if repr.path.is_ident("align") {
                record.align = argument;
            }
            Ok(())
        });
    }
    for field in fields {
        let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
        let ty = syntax::ty(&field.ty);
        let is_placeholder = name == "_unused" && ty == Type::Array(Type::named("u8").into(), 0);
        if is_placeholder || name == "_bindgen_opaque_blob" {
            return Shape::Opaque {};
        }
        let hidden = filler_name(&name);
        record.fields.push(Field { hidden: hidden.is_some(), name: hidden.unwrap_or(name), ty });
    }
    Shape::Record(record)
}

/// Our name for a field that bindgen adds to get the layout right.
fn filler_name(name: &str) -> Option<String> {
    let prefixes = [
        ("_bitfield_align_", "_align_"),
        ("_bindgen_align", "_align"),
        ("_bitfield_", "_bits_"),
        ("__bindgen_padding_", "_padding_"),
    ];
    prefixes.iter().find_map(|(theirs, ours)| Some(format!("{ours}{}", name.strip_prefix(theirs)?)))
}

/// The bit-field that a method reads, from its call `self.unit.get_const::<offset, width>()`.
pub fn bit_field(method: &syn::ImplItemFn) -> Option<BitField> {
    struct Getter(Option<(String, u64, u64)>);

    impl Visit<'_> for Getter {
        fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
            if call.method == "get_const" {
                self.0 = place(call);
            }
            visit::visit_expr_method_call(self, call);
        }
    }

    fn place(call: &syn::ExprMethodCall) -> Option<(String, u64, u64)> {
        let mut receiver = &*call.receiver;
        // In a union, the field is behind a further call.
        while let Expr::MethodCall(inner) = receiver {
            receiver = &inner.receiver;
        }
        let Expr::Field(syn::ExprField { member: Member::Named(unit), .. }) = receiver else {
            return None;
        };
        let mut numbers = call.turbofish.as_ref()?.args.iter().map(|argument| match argument {
            GenericArgument::Const(number) => syntax::count(number),
            _ => None,
        });
        Some((filler_name(&unit.to_string())?, numbers.next()??, numbers.next()??))
    }

    let mut getter = Getter(None);
    getter.visit_block(&method.block);
    let (unit, offset, width) = getter.0?;
    let ty = syntax::returned(&method.sig.output)?;
    Some(BitField { name: method.sig.ident.to_string(), ty, unit, offset, width })
}
