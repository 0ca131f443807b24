//! The calls that are shaped for Rust. A `usize` in a role is the place of another parameter.

use indexmap::IndexMap;

pub use crate::describe::calls::Threads;
use crate::facts::{Field, Scope, Type};

#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// The extension whose calls a target's `calls` has as its own, if the bindings have it.
    pub baseline: String,
    /// The one type of status that they report.
    pub status: Option<Type>,
    /// By the name of the C type.
    pub handles: IndexMap<String, Handle>,
    /// Each function's call, and then its variants.
    pub functions: IndexMap<String, Vec<ShapedCall>>,
    /// By the name of the constant.
    pub info: IndexMap<String, InfoKey>,
}

#[derive(Clone, Debug)]
pub struct Handle {
    pub name: String,
    pub raw: Type,
    pub release: Option<String>,
    pub retain: Option<String>,
    pub threads: Option<Threads>,
    /// The functions that enter and leave it, if it is a context.
    pub switch: Option<[String; 2]>,
    /// The type of the context that it is made and released within.
    pub within: Option<String>,
    /// Whether other handles keep it alive.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub struct ShapedCall {
    pub method: String,
    /// The names of the parameters in Rust.
    pub names: Vec<String>,
    pub roles: Vec<Role>,
    pub result: Option<Role>,
    /// The type of the context that it takes first, and runs within.
    pub within: Option<String>,
    pub is_safe: bool,
    pub is_unreviewed: bool,
    /// What a caller must see to, in sentences.
    pub duties: Vec<String>,
    pub doc: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// It is passed or returned as it is.
    Value,
    Bool,
    /// An offset or a size, which is refused if adding another to it could wrap around.
    Extent,
    /// Another parameter's role supplies it.
    Supplied,
    Null,
    Fixed(Number),
    With(Number),
    Handle {
        ty: String,
        is_optional: bool,
    },
    Consumed(String),
    Target {
        scope: Scope,
        is_optional: bool,
    },
    Reference {
        to: Type,
        is_mutable: bool,
        is_optional: bool,
        presets: Vec<Preset>,
    },
    Text {
        is_optional: bool,
    },
    Slice {
        item: Item,
        is_mutable: bool,
        is_optional: bool,
        length: Length,
    },
    Argument {
        size: usize,
    },
    Status,
    /// A result that is a status and is returned too, since these values are also no error.
    Outcome(Vec<Number>),
    Out(Output),
    /// A list or a text that the call fills, in room that is made for it.
    Filled {
        item: Output,
        is_text: bool,
        room: Option<usize>,
        extent: Extent,
    },
    Query {
        id: usize,
        room: Option<usize>,
        count: Option<usize>,
        sets: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub value: i128,
    pub name: Option<String>,
}

/// A field of a struct that is set before the call.
#[derive(Clone, Debug, PartialEq)]
pub struct Preset {
    pub field: Field,
    pub value: Number,
}

/// What a slice has.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Plain(Type),
    /// Any plain type, behind a `void *`.
    Any,
    Handle(String),
    Target(Scope),
    Text,
    /// Strings or byte slices, whose lengths go to this parameter.
    Piece(usize),
    Argument,
}

/// How a call learns the length of a slice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Items(usize),
    Bytes(usize),
    Terminator,
    Untold,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Plain(Type),
    /// A struct that starts with these fields set.
    Prepared(Type, Vec<Preset>),
    Bool(Type),
    /// A pointer to the library's own text.
    Text(Type),
    Handle {
        ty: String,
        keeps: Option<usize>,
        release: Release,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Release {
    Usual,
    Never,
    /// By this function, which takes that argument or else the handle.
    By(String, Option<usize>),
}

/// How much room is made for what a call fills.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Fixed(u64),
    /// A first call writes the count to this parameter.
    Counted(usize),
    /// This function writes it. Each of its arguments is one of ours, or else the place for the count.
    Asked(String, Vec<Option<usize>>),
}

#[derive(Clone, Debug)]
pub struct InfoKey {
    pub name: String,
    pub answer: Answer,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Plain(Type),
    Bool(Type),
    Text,
    List(Type),
    /// Buffers, whose sizes this constant asks for.
    Buffers(String),
}

impl Length {
    pub fn parameter(self) -> Option<usize> {
        if let Self::Items(place) | Self::Bytes(place) = self { Some(place) } else { None }
    }
}

impl Role {
    pub fn output(&self) -> Option<&Output> {
        if let Self::Out(output) | Self::Filled { item: output, .. } = self {
            Some(output)
        } else {
            None
        }
    }

    /// The C type of the handle that it takes or gives.
    pub fn handle(&self) -> Option<&str> {
        match (self, self.output()) {
            (
                Self::Handle { ty, .. }
                | Self::Consumed(ty)
                | Self::Slice { item: Item::Handle(ty), .. },
                _,
            )
            | (_, Some(Output::Handle { ty, .. })) => Some(ty),
            _ => None,
        }
    }

    /// The C type that it takes or gives as a value of Rust.
    pub fn ty(&self) -> Option<&Type> {
        match (self, self.output()) {
            (Self::Reference { to: ty, .. } | Self::Slice { item: Item::Plain(ty), .. }, _)
            | (_, Some(Output::Plain(ty) | Output::Prepared(ty, _))) => Some(ty),
            _ => None,
        }
    }

    /// Another function that it calls.
    pub fn helper(&self) -> Option<&str> {
        match (self, self.output()) {
            (Self::Filled { extent: Extent::Asked(function, _), .. }, _)
            | (_, Some(Output::Handle { release: Release::By(function, _), .. })) => Some(function),
            _ => None,
        }
    }
}

impl ShapedCall {
    pub fn all_roles(&self) -> impl Iterator<Item = &Role> {
        self.roles.iter().chain(&self.result)
    }
}

impl Handle {
    /// The functions that it calls.
    pub fn helpers(&self) -> impl Iterator<Item = &str> {
        let switch = self.switch.iter().flatten();
        self.release.iter().chain(&self.retain).chain(switch).map(String::as_str)
    }
}

impl Answer {
    pub fn ty(&self) -> Option<&Type> {
        if let Self::Plain(ty) | Self::Bool(ty) | Self::List(ty) = self { Some(ty) } else { None }
    }
}
