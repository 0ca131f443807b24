//! A first description of a library, from the headers and files of one release or of several.

mod declarations;
mod loading;
mod releases;
mod sets;
mod wheel;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use toml::Value;

use self::declarations::{Declarations, Function};
use self::loading::seen_from;
use self::releases::Release;
pub use self::sets::Kept;
use super::exports::Wanted;
use super::proposals;
use crate::error::{Error, Result};
use crate::facts::{Facts, IntegerKind, Shape};
use crate::import::Imported;
use crate::import::exports::Exports;
use crate::import::header::{Headers, without_revision};

/// What has been read of a library. Each list has the oldest release first.
pub struct Starter {
    /// How each header was read.
    reading: Headers,
    headers: Vec<Release<Imported>>,
    libraries: Vec<Release<Exports>>,
}

/// A description, and what goes with it.
pub struct Started {
    pub description: String,
    /// The facts of all the headers together, if there are several.
    pub facts: Option<Facts>,
    pub warnings: Vec<Error>,
}

/// What the user has asked of a new description.
pub struct Wishes<'a> {
    pub name: Option<&'a str>,
    /// Where it will be saved, if that is a file.
    pub file: Option<&'a Path>,
    pub kept: Kept<'a>,
    pub roles: bool,
}

impl Starter {
    pub fn read(headers: &[PathBuf], reading: Headers, libraries: Vec<Exports>) -> Result<Self> {
        if let Some(other) = headers.iter().skip(1).find(|own| is_beside(own, &headers[0])) {
            let [first, other] = [&headers[0], other].map(|path| path.display());
            return Err(Error::new(format!("{first} and {other} seem to be of one release")).help(
                "import a header that includes both, or list both in a description's `headers`",
            ));
        }
        let import = |header: &PathBuf| Ok((header.clone(), reading.of_file(header).import()?));
        let headers = headers.iter().map(import).collect::<Result<_>>()?;
        let libraries = libraries.into_iter().map(|library| (library.path.clone(), library));
        Ok(Self {
            headers: releases::in_order(headers)?,
            libraries: releases::in_order(libraries.collect())?,
            reading,
        })
    }

    pub fn newest_header(&self) -> &Release<Imported> {
        self.headers.last().expect("there is a header")
    }

    pub fn libraries(&self) -> impl ExactSizeIterator<Item = &Exports> {
        self.libraries.iter().map(|release| &release.contents)
    }

    /// The exports of the library's own functions, and the facts of all its headers.
    pub fn wanted(&self) -> Result<(Vec<Wanted>, Facts)> {
        let Declarations { facts, functions, .. } = Declarations::of(self)?;
        let wanted = |function: Function| Wanted {
            symbol: facts.symbol(&function.name).into(),
            aliases: function.other_exports,
        };
        Ok((functions.into_iter().map(wanted).collect(), facts))
    }

    pub fn describe(&self, wishes: &Wishes<'_>) -> Result<Started> {
        let mut declared = Declarations::of(self)?;
        let folder = wishes.file.and_then(Path::parent).unwrap_or(Path::new(""));
        let name = wishes.name.map_or_else(|| self.default_name(), str::to_owned);
        wishes.kept.apply(&mut declared)?;
        let doubt = releases::doubt(&self.headers).or_else(|| releases::doubt(&self.libraries));
        let warnings = doubt.into_iter().chain(declared.warnings()).collect();

        let mut head = vec!["format = 1".to_owned(), format!("name = {}", Value::from(&*name))];
        head.extend(self.sources(wishes.file, folder)?);
        head.extend(loading::keys(self, &name, folder));
        let mut parts = vec![head.join("\n")];
        parts.extend(status(&declared));
        parts.extend(sets::tables(self, &declared)?);
        parts.extend(declared.exports_tables());
        parts.extend(declared.others_comment());
        parts.extend(wishes.roles.then(|| roles(&declared)));
        let description = parts.join("\n\n").trim_end().to_owned() + "\n";
        let facts = (self.headers.len() > 1).then_some(declared.facts);
        Ok(Started { description, facts, warnings })
    }

    /// The keys that say where the declarations come from.
    fn sources(&self, file: Option<&Path>, folder: &Path) -> Result<Vec<String>> {
        let (header, Headers { include_paths, defines, .. }) =
            (&self.newest_header().path, &self.reading);
        let mut lines = Vec::new();
        if self.headers.len() == 1 {
            lines.push(format!("headers = [{}]", seen_from(folder, header)));
        } else {
            let facts = file.map(facts_beside).ok_or_else(|| {
                Error::new("the declarations of several headers are saved beside the description")
                    .help("name its file with --out")
            })?;
            lines.extend([
                format!("headers = [{}]", Value::from(file_name(header))),
                "# To add a release, import all the headers again into a new file.".to_owned(),
                format!("imported = {}", Value::from(file_name(&facts))),
            ]);
        }
        if !include_paths.is_empty() {
            let paths = include_paths.iter().map(|path| seen_from(folder, path));
            lines.push(format!("include_paths = {}", Value::Array(paths.collect())));
        }
        if !defines.is_empty() {
            lines.push(format!("defines = {}", Value::from(defines.clone())));
        }
        Ok(lines)
    }

    fn default_name(&self) -> String {
        let stem = self.newest_header().path.file_stem().unwrap_or_default().to_string_lossy();
        let name = without_revision(&stem).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name
        } else {
            format!("lib{name}")
        }
    }
}

/// Whether two headers are in one folder, with names that differ in more than a version.
fn is_beside(one: &Path, other: &Path) -> bool {
    let letters = |path| file_name(path).replace(|c: char| !c.is_alphabetic(), "");
    one.parent() == other.parent() && letters(one) != letters(other)
}

/// Where the facts of a new description are saved.
pub fn facts_beside(description: &Path) -> PathBuf {
    description.with_extension("facts.json")
}

/// Marks an enum as a status, if most functions return it and its zero is named as a success.
fn status(Declarations { facts, functions, .. }: &Declarations) -> Option<String> {
    let mut counts = IndexMap::<_, usize>::new();
    for function in functions.iter().filter_map(|function| facts.functions.get(&function.name)) {
        let returned = function.signature.returns.iter().map(|ty| facts.types.unaliased(ty));
        returned.filter_map(|ty| ty.name()).for_each(|name| *counts.entry(name).or_default() += 1);
    }
    let (name, _) = counts.into_iter().find(|(_, count)| 2 * count > functions.len())?;
    let is_an_enum = matches!(facts.types.0.get(name)?.shape, Shape::Newtype(IntegerKind::Enum, _));
    let (zero, _) = facts.constants.iter().find(|(_, constant)| {
        facts.types.unaliased(&constant.ty).name() == Some(name)
            && constant.value.integer() == Some(0)
    })?;
    let zero = zero.to_lowercase().replace('_', "");
    let is_success = ["success", "ok", "noerror"].iter().any(|word| zero.ends_with(word));
    (is_an_enum && is_success).then(|| format!("[types.{}]\nkind = \"status\"", key(name)))
}

/// The `[functions]` table, with guesses at the roles of the library's own functions.
fn roles(Declarations { facts, functions, .. }: &Declarations) -> String {
    let signatures = functions.iter().filter(|function| function.is_kept).filter_map(|function| {
        Some((function.called.as_str(), &facts.functions.get(&function.name)?.signature))
    });
    proposals::table(signatures.collect(), &facts.types, None)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn key(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { Value::from(name).to_string() }
}
