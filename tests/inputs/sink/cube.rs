use super::*;

pub fn cube(_: &Fallbacks<'_>, x: c_int) -> c_int {
    x * x * x
}
