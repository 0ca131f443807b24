//! Importing from a library that describes itself, by loading it and asking.

use std::collections::BTreeMap;

use capgen_capabilities::__private::{Internals, Library};
use capgen_capabilities::{Options, Source};
use indexmap::IndexMap;

use crate::catalog;
use crate::error::{Error, Result};
use crate::facts::Operation;
use crate::model::Model;

/// The operations of each family, by name, since a library lists them in no fixed order.
pub fn operations(model: &Model) -> Result<IndexMap<String, Vec<Operation>>> {
    let (api, _) = catalog::build(model);
    // SAFETY: a description with operations is a request to load its library.
    let library =
        unsafe { Library::open(api, Source::search(), &Options::new()) }.map_err(|error| {
            Error::new("the operations are read from the library itself").help(error.to_string())
        })?;
    let mut families = IndexMap::new();
    for (index, family) in model.families.iter().enumerate() {
        let described = Internals(library.root()).operations(index);
        let described = described
            .map_err(|why| Error::new(format!("can't list the {}: {why}", family.name)))?;
        let by_name: BTreeMap<_, _> = described.iter().map(|it| (&it.name, it)).collect();
        let operations = by_name.into_values().map(|it| Operation {
            name: it.name.clone(),
            doc: it.doc.clone(),
            arguments: it.arguments.clone(),
        });
        families.insert(family.name.clone(), operations.collect());
    }
    Ok(families)
}
