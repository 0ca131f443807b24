//! Extensions, functions and properties, with the conditions on each.

use std::ffi::CStr;

use super::arrays::Catalog;
use super::forms::Form;
use super::links::*;
use crate::vocabulary::{Address, Operator, Options, Reason, Scope, Value};

/// A set of functions that is supported as a whole.
#[derive(Clone, Copy, Debug)]
pub struct ExtensionRow {
    pub name: TextId,
    pub scope: Scope,
    pub conditions: Conditions,
    /// The extension whose table this one's starts with.
    pub base: Option<ExtensionId>,
    /// In the order of the table's fields.
    pub functions: Functions,
}

impl Extension {
    pub fn name(self) -> &'static str {
        self.catalog.text(self.name)
    }

    /// Its place in the catalog, and in a target's cache.
    pub fn index(self) -> usize {
        place_in(self.catalog.extensions, self.row)
    }

    /// The link that leads to it.
    pub fn id(self) -> ExtensionId {
        ExtensionId(self.index() as u16)
    }

    pub fn functions(self) -> impl ExactSizeIterator<Item = Function> + Clone {
        self.at(self.functions).iter()
    }

    /// The function of this name, if support for the extension proves that it works.
    #[inline(never)]
    pub fn function(self, name: &str) -> Option<Function> {
        self.functions()
            .find(|function| function.is_proven && self.catalog.spells(function.symbol, name))
    }
}

impl Catalog {
    /// The kind of object that alone can judge a row with these conditions.
    #[inline]
    pub fn object_of(&self, conditions: Conditions) -> Option<&'static str> {
        let Some(&Condition::Within(object)) = self[conditions].first() else { return None };
        Some(self.text(object))
    }
}

fn place_in<T>(array: &[T], row: &T) -> usize {
    (std::ptr::from_ref(row).addr() - array.as_ptr().addr()) / size_of::<T>()
}

/// Something that must hold before an extension, function or property may be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition<L: Links = Places> {
    /// The version that a mask leaves is at least this.
    Since(L::Version),
    /// The version that a mask leaves is below this.
    EffectiveBelow(L::Version),
    /// The real version is below this, since a mask must not bring a removed function back.
    RemovedIn(L::Version),
    /// The target lists one of these names, which are the extension's own.
    Advertised(L::Texts),
    /// The target lists this name, whether or not that extension's functions can be used.
    Claims(L::Text),
    /// The revision is at least `min`, and is not a 0.x above `known`.
    Revision {
        name: L::Text,
        min: Option<L::Version>,
        known: Option<L::Version>,
    },
    /// The extension is refused only because its revision is below this one.
    EarlierRevision(L::Extension, L::Version),
    /// The property has one of these bits, or is not empty. Targets before `since` pass unasked.
    Attribute {
        property: L::Property,
        bits: L::Bits,
        since: Option<L::Version>,
    },
    /// The property, which is a compute capability, is at least this.
    Architecture(L::Property, L::Version),
    /// The operand is as a requirement writes it.
    Compare(L::Property, Operator, L::Text),
    /// The target gives the property, whatever its value.
    Answers(L::Property),
    /// The target is an object of this kind, or belongs to one. It comes first among the conditions
    /// of an extension or a property.
    Within(L::Text),
    Extension(L::Extension),
    Without(L::Extension),
    All(L::Conditions),
    Any(L::Conditions),
}

impl<L: Links> Condition<L> {
    /// The extension that it asks about.
    pub fn extension(&self) -> Option<&L::Extension> {
        use Condition::*;
        let (Extension(extension) | Without(extension) | EarlierRevision(extension, _)) = self
        else {
            return None;
        };
        Some(extension)
    }

    /// The property that it asks about.
    pub fn property(&self) -> Option<&L::Property> {
        match self {
            Self::Attribute { property, .. }
            | Self::Architecture(property, _)
            | Self::Compare(property, ..)
            | Self::Answers(property) => Some(property),
            _ => None,
        }
    }
}

/// One slot of a table.
#[derive(Clone, Copy, Debug)]
pub struct FunctionRow {
    pub symbol: TextId,
    pub lookup: Lookup,
    pub is_optional: bool,
    /// Whether support for this table proves that it works. If not, it is here only because a
    /// release had it here.
    pub is_proven: bool,
    pub conditions: Conditions,
    pub aliases: Aliases,
}

/// How a function's address is asked for.
#[derive(Clone, Copy, Debug)]
pub enum Lookup {
    /// As an export of the library.
    Export,
    /// The same. Where there is none, this fallback with the same signature fills the gap.
    ExportOr(FillerId),
    /// From another function.
    Resolver(ResolverId),
    /// From the driver, by base name and the version that brought this signature.
    Versioned(TextId, VersionId),
    /// The same, for a function that has a per-thread-stream form: its export and version follow.
    Streamed(TextId, VersionId, TextId, VersionId),
    /// In bitcode, where it must have this type in LLVM's spelling.
    Bitcode(TextId),
}

impl Function {
    pub fn name(self) -> &'static str {
        self.catalog.text(self.symbol)
    }

    #[inline]
    pub fn symbol(self) -> &'static CStr {
        self.catalog.symbol(self.symbol)
    }

    /// The export that stands for it in this stream mode, and the version that brought that.
    #[inline]
    pub fn export(self, per_thread: bool) -> (TextId, Option<VersionId>) {
        match self.lookup {
            Lookup::Streamed(.., export, version) if per_thread => (export, Some(version)),
            Lookup::Streamed(_, version, ..) | Lookup::Versioned(_, version) => {
                (self.symbol, Some(version))
            }
            _ => (self.symbol, None),
        }
    }

    /// What fills its slot where the library lacks it.
    pub fn gap_filler(self) -> Option<Address> {
        if let Lookup::ExportOr(filler) = self.lookup { Some(self.catalog[filler]) } else { None }
    }

    /// Each with the extension that must be supported for it to count.
    pub fn aliases(self) -> impl Iterator<Item = (Function, Option<ExtensionId>)> {
        let aliases = self.catalog[self.aliases].iter();
        aliases.map(move |alias| {
            (Entry { catalog: self.catalog, row: &alias.function }, alias.extension)
        })
    }
}

/// Another function with the same signature and meaning.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub function: FunctionRow,
    pub extension: Option<ExtensionId>,
}

/// One function of the fallback table.
#[derive(Clone, Copy, Debug)]
pub struct FallbackRow {
    pub name: TextId,
    /// The extensions that supply it natively.
    pub extensions: ExtensionIds,
    /// What is called when neither it nor an alias is there.
    pub emulation: Option<Emulation>,
}

impl Fallback {
    pub fn name(self) -> &'static str {
        self.catalog.text(self.name)
    }

    /// Its slot in the first of those extensions.
    pub fn function(self) -> Option<Function> {
        self.at(*self.catalog[self.extensions].first()?).function(self.name())
    }
}

/// What the Rust code that emulates a function needs.
#[derive(Clone, Copy, Debug)]
pub struct Emulation {
    pub conditions: Conditions,
    /// Whether it calls the function's own symbol, with an earlier revision's signature.
    pub adapts: bool,
    /// How its timing differs from the native function's.
    pub timing: Option<TextId>,
}

/// Something that a target says of itself.
#[derive(Clone, Copy, Debug)]
pub struct PropertyRow {
    pub name: TextId,
    pub scope: Scope,
    /// Where it may be asked.
    pub conditions: Conditions,
    pub origin: Origin,
    /// Whether it means the same on every API that has its name.
    pub is_portable: bool,
    /// Whether it can change while nothing about the machine does.
    pub varies: bool,
}

/// Where a property's value comes from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<L: Links = Places> {
    Read(L::Query),
    /// The first of these cases that gives a value, in this form.
    Derived(L::Form, L::Cases),
    /// The name of the library's file, after any links.
    FileName,
    /// A list of names that Rust code works out.
    Listed(L::Lister),
}

#[derive(Clone, Copy, Debug)]
pub struct Case<L: Links = Places> {
    pub when: L::Conditions,
    /// One, or else the numbers of a version or a PCI address. With none, the value is unknown.
    pub parts: L::Parts,
    /// Whether the value counts only if no sibling of the target has the same.
    pub is_unique: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Part<L: Links = Places> {
    Number(L::Number),
    Text(L::Text),
    Value(L::Property),
    Field(L::Property, L::Text),
    /// The largest of this field among the structs of a list that have all of these flags. With an
    /// empty name, it is the largest of the members themselves.
    Largest(L::Property, L::Text, L::Number),
}

/// For names that take more to list than a described call can do.
pub trait ListNames: Sync + std::panic::RefUnwindSafe + std::any::Any {
    /// # Safety
    ///
    /// `export` must give the functions of the library that was described.
    unsafe fn list(
        &self,
        export: &dyn Fn(&'static CStr) -> Option<Address>,
        options: &Options,
    ) -> Result<Value, Reason>;
}

impl Property {
    pub fn name(self) -> &'static str {
        self.catalog.text(self.name)
    }

    /// Its place in the catalog, and in a target's cache.
    pub fn index(self) -> usize {
        place_in(self.catalog.properties, self.row)
    }

    /// The call that gives it, and the id that it is asked for.
    pub fn query(self) -> Option<(&'static super::Read, i64)> {
        let Origin::Read(Query(read, id)) = self.origin else { return None };
        Some((self.at(read).row, self.catalog[id]))
    }

    /// `None` unless it is made of other properties.
    pub fn cases(self) -> Option<Entry<[Case]>> {
        if let Origin::Derived(_, cases) = self.origin { Some(self.at(cases)) } else { None }
    }

    #[inline(never)]
    pub fn form(self) -> &'static Form {
        match self.origin {
            Origin::Read(Query(read, _)) => self.catalog[read].form.direct(),
            Origin::Derived(form, _) => self.catalog[form],
            Origin::FileName => &Form::VersionText,
            Origin::Listed(_) => Form::NAMES,
        }
    }
}
