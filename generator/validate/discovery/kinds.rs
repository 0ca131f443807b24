//! What kind of type a parameter or a field has, behind any typedef.

use crate::facts::{Type, Types};

pub fn is_integer(ty: &Type, types: &Types) -> bool {
    let ty = types.underlying(ty);
    ty.integer().is_some() || ty.name() == Some("bool")
}

pub fn is_pointer(ty: &Type, types: &Types) -> bool {
    matches!(types.underlying(ty), Type::Ptr(_) | Type::ConstPtr(_) | Type::Callback(_))
}

pub fn is_character(ty: &Type, types: &Types) -> bool {
    types.underlying(ty).name() == Some("c_char")
}

pub fn is_void(ty: &Type, types: &Types) -> bool {
    types.underlying(ty).name() == Some("c_void")
}

/// Whether it is a number, or an array of numbers that is no text.
pub fn are_numbers(ty: &Type, types: &Types) -> bool {
    match types.underlying(ty) {
        Type::Array(item, _) => !is_character(item, types) && are_numbers(item, types),
        plain => {
            is_integer(ty, types)
                || matches!(plain.name(), Some("f32" | "f64" | "c_float" | "c_double"))
        }
    }
}
