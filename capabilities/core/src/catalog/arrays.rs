//! Everything that an API is judged by, in flat arrays.

use super::calls::{Read, Resolver};
use super::forms::Form;
use super::links::*;
use super::rows::*;
use crate::vocabulary::{Address, Scope, Version};

/// Rows refer to each other by their places, because each pointer in a static costs a program 32
/// bytes. Whoever passes a catalog to an unsafe function of this crate vouches that the generator
/// has made it.
pub struct Catalog {
    /// Every text, each with a NUL after it.
    pub text: &'static str,
    /// Where each text starts, and then where the last one ends.
    pub text_starts: &'static [u32],
    pub text_lists: &'static [TextId],
    pub numbers: &'static [i64],
    pub versions: &'static [Version],
    pub extensions: &'static [ExtensionRow],
    pub extension_lists: &'static [ExtensionId],
    pub functions: &'static [FunctionRow],
    pub aliases: &'static [Alias],
    pub fallbacks: &'static [FallbackRow],
    pub gap_fillers: &'static [Address],
    pub properties: &'static [PropertyRow],
    pub conditions: &'static [Condition],
    pub cases: &'static [Case],
    pub parts: &'static [Part],
    pub reads: &'static [Read],
    pub forms: &'static [&'static Form],
    pub resolvers: &'static [&'static Resolver],
    pub listers: &'static [&'static dyn ListNames],
    /// The scope that has the fallback table, and the extension that the table starts from.
    pub baseline: Option<(Scope, ExtensionId)>,
    /// The operations that have builders, each as `family.name`.
    pub operations: TextIds,
    /// Names that are no mistake, though nothing here describes them.
    pub other_names: TextIds,
}

impl Catalog {
    #[rustfmt::skip]
    pub const EMPTY: Self = Self {
        text: "", text_starts: &[], text_lists: &[], numbers: &[], versions: &[], extensions: &[],
        extension_lists: &[], functions: &[], aliases: &[], fallbacks: &[], gap_fillers: &[],
        properties: &[], conditions: &[], cases: &[], parts: &[], reads: &[], forms: &[],
        resolvers: &[], listers: &[], baseline: None, operations: TextIds(0, 0),
        other_names: TextIds(0, 0),
    };

    pub fn all_extensions(&'static self) -> impl Iterator<Item = Extension> + Clone {
        Entry { catalog: self, row: self.extensions }.iter()
    }

    /// The functions of every extension, each followed by its aliases.
    pub fn all_functions(&'static self) -> impl Iterator<Item = Function> {
        let mut all = Vec::new();
        for extension in self.all_extensions() {
            for function in extension.functions() {
                all.push(function);
                function.aliases().for_each(|(alias, _)| all.push(alias));
            }
        }
        all.into_iter()
    }

    pub fn all_properties(&'static self) -> impl Iterator<Item = Property> + Clone {
        Entry { catalog: self, row: self.properties }.iter()
    }

    pub fn all_fallbacks(&'static self) -> impl Iterator<Item = Fallback> + Clone {
        Entry { catalog: self, row: self.fallbacks }.iter()
    }

    pub fn texts(&'static self, list: TextIds) -> impl Iterator<Item = &'static str> + Clone {
        self[list].iter().map(|text| self.text(*text))
    }

    #[inline(never)]
    pub fn extension(&'static self, name: &str) -> Option<Extension> {
        self.all_extensions().find(|extension| self.spells(extension.name, name))
    }

    #[inline(never)]
    pub fn property(&'static self, name: &str) -> Option<Property> {
        self.all_properties().find(|property| self.spells(property.name, name))
    }

    /// The extensions whose support proves that this function works.
    #[inline(never)]
    pub fn extensions_with(&'static self, function: &str) -> Vec<ExtensionId> {
        let mut found = Vec::new();
        for extension in
            self.all_extensions().filter(|extension| extension.function(function).is_some())
        {
            found.push(extension.id());
        }
        found
    }
}
