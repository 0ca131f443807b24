//! Importing C headers, in three passes: a survey of their directives, bindgen's translation of
//! their declarations, which is read back as facts, and the evaluation of their macros.

mod compiler;
mod constants;
mod evaluate;
mod groups;
mod items;
mod layout;
mod libclang;
mod macros;
mod names;
mod outline;
#[cfg(feature = "cli")]
mod parts;
mod passing;
mod portable;
mod records;
mod survey;
mod syntax;
mod translate;
mod unbindable;

use std::collections::BTreeMap;
use std::path::PathBuf;

use self::compiler::Compiler;
use self::groups::Groups;
pub use self::outline::Outline;
#[cfg(feature = "cli")]
pub use self::parts::{Parts, without_revision};
use self::survey::Survey;
use self::translate::Origins;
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
    /// Whether each function's Doxygen group is noted, as only a link needs.
    pub notes_groups: bool,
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
                .filter_map(|path| description.resolve(path.get_ref()))
                .collect(),
            defines: api.defines.0.strings(),
            source: String::new(),
            notes_groups: api.link.as_ref().is_some_and(|link| link.get_ref().contains("{group}")),
        }
    }

    /// The same way of reading, for a header that is named on the command line.
    #[cfg(feature = "cli")]
    pub fn of_file(&self, header: &std::path::Path) -> Self {
        let names = vec![Text::new(crate::describe::NOWHERE, header.display().to_string())];
        Self { names, folder: std::env::current_dir().ok(), ..self.clone() }
    }

    pub fn import(&self) -> Result<Imported> {
        let mut compiler = Compiler::new(self)?;
        let mut survey = Survey::take(&mut compiler, self)?;
        let (rust, origins) = translate::to_rust(&compiler, self)?;
        let mut facts = items::read(&rust);
        let macros = std::mem::take(&mut survey.macros);
        let declared = origins.iter().map(|(name, (file, _))| (name.clone(), file.clone()));
        let homes =
            declared.chain(macros.iter().map(|own| (own.name.clone(), own.file.clone()))).collect();
        let meanings = evaluate::meanings(&macros, &compiler, &facts.types)?;

        let vectors = passing::align_vectors(&mut facts.types, &survey.vectors);
        passing::open_transparent_unions(&mut facts, &survey.transparent_unions);
        let mislaid = layout::mismatches(&rust, &facts.types);
        let own = portable::tidy(&mut facts, &origins, self);
        unbindable::set_aside(&mut facts, mislaid, vectors);
        unbindable::set_aside_redirected(&mut facts, &survey.assembly);
        let unbound_macros = constants::add(&mut facts, macros, meanings);
        facts.keep_types(|name| own.contains(name));
        names::settle(&mut facts);
        names::add_inline_wrappers(&mut facts, &survey.symbols);

        let inputs = survey.files();
        let mut annotated = declaring(&facts, &origins, &inputs)?;
        for header in annotated.iter().filter(|_| self.notes_groups) {
            let groups = Groups::of(&header.text);
            for (offset, name) in &header.functions {
                facts.functions[name].group = groups.at(*offset).map(str::to_owned);
            }
        }
        let tagged = annotated.iter().filter(|header| header.text.contains("since")).cloned();
        let outline = Outline {
            homes,
            tagged: tagged.collect(),
            ..Outline::new(&facts, survey, unbound_macros)
        };
        annotated.retain(|header| header.text.contains("@extension"));
        Ok(Imported { facts, inputs, annotated, outline, others: Vec::new() })
    }
}

/// Each of these files that declares a function.
fn declaring(facts: &Facts, origins: &Origins, files: &[PathBuf]) -> Result<Vec<AnnotatedHeader>> {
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
            .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()))
            .collect();
        functions.sort();
        headers.push(AnnotatedHeader { path: path.clone(), text, functions });
    }
    Ok(headers)
}
