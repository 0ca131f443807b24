//! Importing C headers: bindgen reads them, and its output is read back as facts.

mod clang;
mod evaluate;
mod items;
mod layout;
mod macros;
mod names;
mod portable;
mod records;
mod syntax;
mod unbindable;

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Imported;
use crate::describe::Description;
use crate::describe::annotations::AnnotatedHeader;
use crate::describe::schema::Text;
use crate::error::Result;
use crate::facts::Facts;
use crate::text;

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
        let vectors = evaluate::vectors(&mut facts, self);
        let mislaid = layout::mismatches(&parsed.rust, &facts.types);
        let own = portable::tidy(&mut facts, &parsed.origins, self);
        evaluate::macros(&mut facts, &parsed.macros, self);
        unbindable::set_aside(&mut facts, mislaid, vectors);
        facts.keep_types(|name| own.contains(name));
        names::settle(&mut facts);
        let annotated = annotated(&facts, &parsed)?;
        Ok(Imported { facts, inputs: parsed.files, annotated })
    }
}

fn annotated(
    facts: &Facts,
    clang::Parsed { origins, files, .. }: &clang::Parsed,
) -> Result<Vec<AnnotatedHeader>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for name in facts.functions.keys() {
        if let Some((file, offset)) = origins.get(name).or_else(|| origins.get(&format!("{name}_")))
        {
            by_file.entry(file).or_default().push((*offset, name.clone()));
        }
    }
    let mut headers = Vec::new();
    for (path, mut functions) in by_file.into_iter().filter(|(path, _)| files.contains(path)) {
        // Offsets count bytes, so one that is not UTF-8 must stay one byte.
        let bytes = text::read_bytes(path)?;
        let text: String = bytes
            .utf8_chunks()
            .map(|it| it.valid().to_owned() + &"?".repeat(it.invalid().len()))
            .collect();
        if text.contains("@extension") {
            functions.sort();
            headers.push(AnnotatedHeader { path: path.clone(), text, functions });
        }
    }
    Ok(headers)
}
