//! The importers, each of which turns one kind of source into [`Facts`].

#[cfg(feature = "cli")]
mod bitcode;
#[cfg(feature = "cli")]
mod cuda;
#[cfg(feature = "cli")]
mod guide;
pub mod header;
pub mod library;
#[cfg(feature = "cli")]
mod registry;

use std::path::PathBuf;

use self::header::Headers;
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
}

/// The facts that a description is about: those saved beside it, or else its headers'.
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
            inputs: description.resolve(saved.get_ref()).into_iter().collect(),
            annotated: Vec::new(),
        });
    }
    if api.importer != Importer::Headers || api.headers.is_empty() {
        return Err(Error::at(api.name.span(), "nothing declares this API's functions")
            .help("list its `headers`, or name the `imported` file that `capgen import` wrote"));
    }
    Headers::of(description).import()
}

/// Runs a description's importer. `from` are the files or include folders that it reads.
#[cfg(feature = "cli")]
pub fn run(
    description: &Description,
    from: &[PathBuf],
    warnings: &mut Vec<Error>,
) -> Result<Facts> {
    let mut headers = Headers::of(description);
    headers.include_paths.splice(0..0, from.iter().cloned());
    let one_file = |what: &str| match from {
        [file] => Ok(file),
        _ => Err(Error::new(format!("{} is imported from {what}", description.name()))
            .help("name it with --from")),
    };
    match description.api.importer {
        Importer::Headers => match headers.import()? {
            Imported { annotated, .. }
                if !annotated.is_empty() && description.api.imported.is_some() =>
            {
                Err(Error::new(format!(
                    "{} has annotations, which saved facts would lose",
                    annotated[0].path.display()
                ))
                .help("remove `imported`, so that the header is read on every run"))
            }
            imported => Ok(imported.facts),
        },
        Importer::Bitcode => bitcode::import(from, || Ok(facts_of(description)?.facts), warnings),
        Importer::CudaTypedefs => {
            cuda::import(&headers, &description.api.import_internal.strings())
        }
        Importer::OpenclRegistry => registry::import(one_file("the registry, cl.xml")?),
    }
}
