//! The APIs that a command is about.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::terminal;
use crate::describe::annotations::AnnotatedHeader;
use crate::describe::backend::Backend;
use crate::describe::{Description, FileLocation};
use crate::error::{Error, Result};
use crate::facts::{Facts, Scope};
use crate::import::Imported;
use crate::model::Model;
use crate::validated::Validated;

/// In a release these names meant a folder, so one that has a description still goes first.
const BUILT_IN_LATER: [&str; 1] = ["nvml"];

/// A model, and how another process can have it too.
pub struct Api {
    pub backend: &'static Backend,
    pub recipe: Recipe,
    /// The files that it was read from.
    pub inputs: Vec<PathBuf>,
    /// A built-in one can't fail, so it is left to be worked out while the drivers start.
    model: LazyLock<Model, Box<dyn FnOnce() -> Model + Send>>,
}

/// A description, with what was read from its headers: libclang and a driver that brings its own
/// LLVM must not meet in one process.
#[derive(Clone, Deserialize, Serialize)]
pub enum Recipe {
    BuiltIn(String),
    File { path: PathBuf, text: String, read: Read },
}

/// What of an [`Imported`] it takes to validate a description again.
#[derive(Clone, Deserialize, Serialize)]
pub struct Read {
    facts: String,
    annotated: Vec<AnnotatedHeader>,
    others: Vec<Self>,
}

impl Read {
    fn of(imported: &Imported) -> Self {
        let (facts, annotated) = (imported.facts.to_json(), imported.annotated.clone());
        Self { facts, annotated, others: imported.others.iter().map(Self::of).collect() }
    }

    fn imported(self) -> Result<Imported> {
        let facts = Facts::from_json(&self.facts).map_err(Error::new)?;
        let others = self.others.into_iter().map(Self::imported).collect::<Result<_>>()?;
        Ok(Imported { facts, annotated: self.annotated, others, ..Imported::default() })
    }
}

impl Api {
    pub fn new(model: Model, recipe: Recipe) -> Self {
        Self {
            backend: model.backend,
            recipe,
            inputs: Vec::new(),
            model: LazyLock::new(Box::new(|| model)),
        }
    }

    pub fn of(description: Description) -> Result<Self> {
        if let FileLocation::BuiltIn(api, _) = &description.origin {
            let (backend, recipe) = (description.api.backend, Recipe::BuiltIn(api.name.to_owned()));
            let model =
                move || description.validate_unshaped().expect("a built-in API is valid").model;
            return Ok(Self {
                backend,
                recipe,
                inputs: Vec::new(),
                model: LazyLock::new(Box::new(model)),
            });
        }
        let (Validated { model, warnings, inputs }, recipe) = validate(&description)?;
        warnings.iter().for_each(terminal::diagnose);
        Ok(Self { inputs, ..Self::new(model, recipe) })
    }

    pub fn has_devices(&self) -> bool {
        self.discovery.narrowest() == Scope::Device
    }

    /// Works out the model now, if that is still to do.
    pub fn prepare(&self) {
        LazyLock::force(&self.model);
    }
}

impl Deref for Api {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

impl Recipe {
    pub fn model(&self) -> Result<Model> {
        let validated = match self.clone() {
            Self::BuiltIn(name) => Description::built_in(&name)?.validate_unshaped(),
            Self::File { path, text, read } => {
                let description =
                    Description::parse(path.display().to_string(), text, FileLocation::File(path))?;
                description.validate_with(read.imported()?)
            }
        };
        Ok(validated?.model)
    }
}

pub fn validate(description: &Description) -> Result<(Validated, Recipe)> {
    let imported = description.import()?;
    let recipe = match &description.origin {
        FileLocation::BuiltIn(api, _) => Recipe::BuiltIn(api.name.to_owned()),
        FileLocation::File(path) => Recipe::File {
            path: path.clone(),
            text: description.sources.own_text().to_owned(),
            read: Read::of(&imported),
        },
    };
    Ok((description.validate_with(imported)?, recipe))
}

/// The APIs that were named, each once, or else all the built-in ones.
pub fn load(apis: &[PathBuf]) -> Result<Vec<Api>> {
    descriptions(apis)?.into_iter().map(Api::of).collect()
}

pub fn one(api: &Path) -> Result<Api> {
    Api::of(description(api)?)
}

/// A built-in API by name, or a description by its file or its folder.
pub fn description(api: &Path) -> Result<Description> {
    let name = api.to_string_lossy();
    let is_built_in =
        Description::built_in_names().any(|built_in| built_in.eq_ignore_ascii_case(&name));
    let is_only_a_word =
        !api.exists() && api.extension().is_none() && api.components().count() == 1;
    let is_a_users_own = BUILT_IN_LATER.contains(&&*name) && api.join("api.toml").is_file();
    if (is_built_in || is_only_a_word) && !is_a_users_own {
        Description::built_in(&name)
    } else if api.is_dir() {
        Description::open(api.join("api.toml"))
    } else {
        Description::open(api)
    }
}

/// The descriptions that were named, each once, or else all the built-in ones.
pub fn descriptions(apis: &[PathBuf]) -> Result<Vec<Description>> {
    if apis.is_empty() {
        return Description::built_in_names().map(Description::built_in).collect();
    }
    let mut descriptions: Vec<Description> = Vec::new();
    for api in apis {
        let next = description(api)?;
        match descriptions.iter().find(|earlier| earlier.name().eq_ignore_ascii_case(next.name())) {
            Some(earlier)
                if earlier.resolve("") == next.resolve("") && earlier.sources == next.sources => {}
            Some(_) => {
                return Err(Error::new(format!("two descriptions are named `{}`", next.name())));
            }
            None => descriptions.push(next),
        }
    }
    Ok(descriptions)
}
