//! What the steps of shaping share, and the questions that they ask about C types.

use std::iter::successors;
use std::ops::Range;

use indexmap::IndexMap;

use super::imported::ImportedRoles;
use crate::describe::discovery::{ReadAs, Reading};
use crate::describe::schema::Text;
use crate::error::{Error, Result};
use crate::facts::{IntegerKind, Scope, Shape, Signature, Type};
use crate::model::Function;
use crate::model::calls::Calls;
use crate::rust::spelling::Spelling;
use crate::validate::context::Context;
use crate::validate::patterns::Names;

pub struct Shaper<'a> {
    pub context: &'a Context<'a>,
    pub annotated: &'a IndexMap<String, Function>,
    pub functions: Names<'a>,
    pub constants: Names<'a>,
    pub imported: &'a ImportedRoles,
    pub calls: Calls,
}

impl<'a> Shaper<'a> {
    /// What a built-in description says may not fit the declarations of one that extends it. It is
    /// then left out, since its user can't mend it.
    pub fn unless_inherited<T>(&self, span: Range<usize>, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(_) if self.context.description.inherits(span) => Ok(None),
            result => result.map(Some),
        }
    }

    /// A function that a shaped call or a handle calls on its own.
    pub fn function(&self, written: &Text) -> Result<(&'a str, &'a Signature)> {
        let name = self.functions.exactly(written)?;
        match &self.annotated[name] {
            function if function.extensions.is_empty() => Err(Error::at(
                written.span(),
                format!("`{name}` is in no extension, so it can't be called"),
            )),
            function => Ok((name, &function.signature)),
        }
    }

    pub fn spell(&self, ty: &Type) -> String {
        Spelling::new(self.context.api.abi).ty(ty)
    }

    /// A type, and each that it is an alias of.
    fn aliases<'t>(&'t self, ty: &'t Type) -> impl Iterator<Item = &'t Type> {
        successors(Some(ty), |ty| match self.context.facts.types.shape(ty) {
            Some(Shape::Alias(target)) => Some(target),
            _ => None,
        })
    }

    pub fn unaliased<'t>(&'t self, ty: &'t Type) -> &'t Type {
        self.context.facts.types.unaliased(ty)
    }

    /// What a pointer points at, and whether it may write there.
    pub fn pointee<'t>(&'t self, ty: &'t Type) -> Option<(&'t Type, bool)> {
        match self.unaliased(ty) {
            Type::Ptr(to) => Some((to, true)),
            Type::ConstPtr(to) => Some((to, false)),
            _ => None,
        }
    }

    pub fn is_named(&self, ty: &Type, names: &[&str]) -> bool {
        self.unaliased(ty).name().is_some_and(|name| names.contains(&name))
    }

    pub fn is_byte(&self, ty: &Type) -> bool {
        self.is_named(ty, &["c_char", "c_schar", "c_uchar", "i8", "u8"])
    }

    pub fn is_text(&self, ty: &Type) -> bool {
        self.pointee(ty).is_some_and(|(to, _)| self.is_byte(to))
    }

    /// An integer that is no newtype, as a length must be.
    pub fn is_number(&self, ty: &Type) -> bool {
        self.unaliased(ty).integer().is_some()
    }

    pub fn is_integer(&self, ty: &Type) -> bool {
        self.context.facts.types.underlying(ty).integer().is_some()
    }

    /// Whether Rust knows its size, and any bits that C writes are a value of it.
    pub fn is_value(&self, ty: &Type) -> bool {
        let is_opaque =
            matches!(self.context.facts.types.shape(self.unaliased(ty)), Some(Shape::Opaque {}));
        !is_opaque && !self.is_named(ty, &["c_void"])
    }

    pub fn is_status(&self, ty: &Type) -> bool {
        let shape = self.context.facts.types.shape(self.unaliased(ty));
        matches!(shape, Some(Shape::Newtype(IntegerKind::Status, _)))
    }

    pub fn is_bool(&self, ty: &Type) -> bool {
        let reading = |ty: &Type| self.context.api.read_as.get(ty.name()?);
        self.is_integer(ty)
            && matches!(self.aliases(ty).find_map(reading), Some(ReadAs::Reading(Reading::Bool)))
    }

    /// The described handle that a value of this type is.
    pub fn handle(&self, ty: &Type) -> Option<&str> {
        let described = |ty: &Type, is_pointee: bool| {
            let (name, handle) = self.calls.handles.get_key_value(ty.name()?)?;
            (handle.raw.name().is_none() == is_pointee).then_some(name.as_str())
        };
        let named = self.aliases(ty).find_map(|ty| described(ty, false));
        named.or_else(|| self.aliases(self.pointee(ty)?.0).find_map(|ty| described(ty, true)))
    }

    /// The same, unless it is a number, which is passed as it is.
    pub fn pointer_handle(&self, ty: &Type) -> Option<&str> {
        self.handle(ty).filter(|_| self.pointee(ty).is_some())
    }

    /// The kind of target whose handle this type is. A plain `int` could be anything, and is none.
    pub fn target(&self, ty: &Type) -> Option<Scope> {
        let mut levels =
            self.context.discovery.levels.iter().filter(|level| level.scope != Scope::Library);
        let is_its = |handle: &Type| {
            !handle.name().is_some_and(Type::is_primitive)
                && self.aliases(ty).any(|ty| ty == handle)
        };
        levels.find(|level| level.handle.as_ref().is_some_and(is_its)).map(|level| level.scope)
    }

    /// Whether a value of this type has something in it that a library could follow.
    pub fn holds_address(&self, ty: &Type) -> bool {
        if self.handle(ty).is_some() {
            return true;
        }
        let ty = self.unaliased(ty);
        match (ty, self.context.facts.types.shape(ty)) {
            (Type::Ptr(_) | Type::ConstPtr(_) | Type::Callback(_), _) => true,
            (Type::Array(item, _), _) => self.holds_address(item),
            (_, Some(Shape::Record(record))) => {
                record.fields.iter().any(|field| self.holds_address(&field.ty))
            }
            _ => false,
        }
    }
}
