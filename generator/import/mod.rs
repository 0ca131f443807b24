//! The importers, each of which turns one kind of source into [`Facts`].

#[cfg(feature = "cli")]
mod bitcode;
#[cfg(feature = "cli")]
mod cuda;
#[cfg(feature = "cli")]
pub mod exports;
#[cfg(feature = "cli")]
mod guide;
pub mod header;
pub mod library;
pub mod registry;

use std::path::{Path, PathBuf};

use self::header::{Headers, Outline};
use crate::describe::Description;
use crate::describe::annotations::AnnotatedHeader;
use crate::describe::schema::Importer;
use crate::error::{Error, Result};
use crate::facts::Facts;

/// Facts, and the files that they were read from.
#[derive(Default)]
pub struct Imported {
    pub facts: Facts,
    pub inputs: Vec<PathBuf>,
    pub annotated: Vec<AnnotatedHeader>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command reads it"))]
    pub outline: Outline,
    /// The same of each API that the description uses or needs.
    pub others: Vec<Self>,
}

/// The facts that a description is about: those saved beside it, or else those of its
/// registries and headers.
pub fn facts_of(description: &Description) -> Result<Imported> {
    let api = &description.api;
    if let Some(saved) = &api.imported {
        let help = "`capgen import` writes this file";
        let text = description.read(saved).map_err(|error| error.help(help))?;
        let facts = Facts::from_json(&text).map_err(|why| {
            Error::at(saved.span(), format!("can't read {saved}: {why}")).help(help)
        })?;
        return Ok(Imported {
            facts,
            inputs: description.file(saved).into_path().into_iter().collect(),
            ..Imported::default()
        });
    }
    if !api.registries.is_empty() {
        return from_registries(description, &[]);
    }
    if api.importer != Importer::Headers || api.headers.is_empty() {
        return Err(Error::at(api.name.span(), "nothing declares this API's functions")
            .help("list its `headers` or `registries`, or name the `imported` file that `capgen import` wrote"));
    }
    Headers::of(description).import()
}

/// A description's registries, and any headers beside them. A file in `from` is read in place of the
/// registry of its name, and a folder is searched first.
fn from_registries(description: &Description, from: &[PathBuf]) -> Result<Imported> {
    let (api, mut headers) = (&description.api, Headers::of(description));
    let (folders, mut files): (Vec<_>, Vec<_>) =
        from.iter().cloned().partition(|path| path.is_dir());
    let searched = folders.iter().chain(&headers.folder).chain(&headers.include_paths);
    let searched = Vec::from_iter(searched.cloned());
    // A description with one registry takes a file of any name for it.
    if files.is_empty() || api.registries.len() > 1 {
        for name in api.registries.iter() {
            if files.iter().all(|file| file.file_name() != Path::new(name.get_ref()).file_name()) {
                files.push(registry::find(name, &searched)?);
            }
        }
    }
    if files.is_empty() {
        let message = format!("{} is imported from a registry, such as cl.xml", description.name());
        return Err(Error::new(message).help("name it with --from"));
    }
    let mut imported = registry::import(&files, &api.registry_apis)?;
    if !api.headers.is_empty() {
        headers.include_paths.splice(0..0, folders);
        let Imported { facts, inputs, annotated, outline, .. } = headers.import()?;
        imported.facts.absorb(facts);
        imported =
            Imported { inputs: [imported.inputs, inputs].concat(), annotated, outline, ..imported };
    }
    Ok(imported)
}

/// Runs a description's importer. `from` are the files or include folders that it reads.
#[cfg(feature = "cli")]
pub fn run(
    description: &Description,
    from: &[PathBuf],
    warnings: &mut Vec<Error>,
) -> Result<Imported> {
    let mut headers = Headers::of(description);
    headers.include_paths.splice(0..0, from.iter().cloned());
    let facts = match description.api.importer {
        Importer::Headers if description.api.registries.is_empty() => return headers.import(),
        Importer::Headers | Importer::Registry => return from_registries(description, from),
        Importer::Bitcode => bitcode::import(from, || Ok(facts_of(description)?.facts), warnings),
        Importer::CudaTypedefs => {
            cuda::import(&headers, &description.api.import_internal.strings())
                .map(with_released_cuda_names)
        }
    };
    Ok(Imported { facts: facts?, ..Imported::default() })
}

/// CUDA's slots go by their exports, and its description declares its pointer constants.
#[cfg(feature = "cli")]
fn with_released_cuda_names(mut facts: Facts) -> Facts {
    use crate::facts::Type;

    facts.documented_names.clear();
    facts
        .constants
        .retain(|_, constant| !matches!(facts.types.underlying(&constant.ty), Type::Ptr(_)));
    for (name, constant) in &mut facts.constants {
        if name.starts_with("CU_KERNEL_NODE_ATTRIBUTE_") || name.starts_with("CU_STREAM_ATTRIBUTE_")
        {
            constant.ty = Type::named("c_int");
        }
    }
    facts
}
