//! What the steps of validation share.

use indexmap::IndexMap;

use crate::describe::{Description, schema};
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::model::{Discovery, Property};

/// The APIs and profiles that a registry's conditions go by, and that a description must tell apart.
const REGISTRY_WORDS: [&str; 7] =
    ["gl", "gles1", "gles2", "glsc2", "core", "compatibility", "common"];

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

    pub fn require_extension(&self, name: &str, span: std::ops::Range<usize>) -> Result<()> {
        if self.has_extension(name) {
            return Ok(());
        }
        if !self.api.registries.is_empty() && REGISTRY_WORDS.contains(&name) {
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
