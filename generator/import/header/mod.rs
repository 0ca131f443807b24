//! Importing C headers: bindgen reads them, and its output is read back as facts.

mod clang;
mod items;
mod names;
mod portable;
mod records;
mod syntax;

use std::path::PathBuf;

use super::Imported;
use crate::describe::Description;
use crate::describe::schema::Text;
use crate::error::Result;

/// Headers, and how to preprocess them.
#[derive(Clone, Default)]
pub struct Headers {
    pub names: Vec<Text>,
    /// Where a header is looked for first.
    pub folder: Option<PathBuf>,
    pub include_paths: Vec<PathBuf>,
    pub defines: Vec<String>,
    /// C source that follows the headers.
    pub source: String,
}

impl Headers {
    pub fn of(description: &Description) -> Self {
        let api = &description.api;
        Self {
            names: api.headers.to_vec(),
            folder: description.resolve(""),
            include_paths: api
                .include_paths
                .iter()
                .filter_map(|it| description.resolve(it.get_ref()))
                .collect(),
            defines: api.defines.0.strings(),
            source: String::new(),
        }
    }

    pub fn import(&self) -> Result<Imported> {
        let parsed = clang::parse(self)?;
        let mut facts = items::read(&parsed.rust);
        portable::tidy(&mut facts, &parsed.origins, self);
        names::settle(&mut facts);
        Ok(Imported { facts, inputs: parsed.files })
    }
}
