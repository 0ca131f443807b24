//! What the steps of validation share.

use indexmap::IndexMap;

use crate::describe::{Description, schema};
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::model::{Discovery, Property};

pub struct Context<'a> {
    pub description: &'a Description,
    pub api: &'a schema::Api,
    pub facts: &'a Facts,
    pub discovery: Discovery,
    pub properties: IndexMap<String, Property>,
}

impl Context<'_> {
    pub fn has_extension(&self, name: &str) -> bool {
        self.facts.extensions.contains_key(name) || self.api.extensions.contains_key(name)
    }

    pub fn no_property(&self, name: &str, span: std::ops::Range<usize>) -> Error {
        let error = Error::at(span, format!("there is no property named `{name}`"));
        error.suggest(name, self.properties.keys(), "describe it in [properties]")
    }

    /// Whether an imported condition has this name, as a registry's have for each profile.
    fn is_asked_by_the_import(&self, name: &str) -> bool {
        let imported = self.facts.extensions.values();
        let texts = imported.flat_map(|own| own.requires.iter().chain(own.conditions.values()));
        texts.flat_map(|text| text.split([' ', '(', ')'])).any(|word| word == name)
    }

    pub fn require_extension(&self, name: &str, span: std::ops::Range<usize>) -> Result<()> {
        if self.has_extension(name) {
            return Ok(());
        }
        if !self.api.registries.is_empty() && self.is_asked_by_the_import(name) {
            let message = format!("the registry's conditions ask whether a context is `{name}`");
            let place = self.api.registry_apis.iter().chain(self.api.registries.iter()).next();
            return Err(Error::at(place.map_or(span, |key| key.span()), message)
                .help(format!("describe a boolean property named `{name}` that tells")));
        }
        let known =
            self.facts.extensions.keys().chain(self.api.extensions.keys().map(|key| key.get_ref()));
        let known = known.chain(self.properties.keys());
        let otherwise = format!("describe it as [extensions.{name}]");
        Err(Error::at(span, format!("unknown extension `{name}`")).suggest(name, known, otherwise))
    }
}
