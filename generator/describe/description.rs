//! A description, and the files that it names.

use std::path::{Path, PathBuf};

use super::annotations::{self, AnnotatedHeader};
use super::builtin::{BUILT_IN, BuiltIn};
use super::schema::{self, Text};
use super::sources::{FileLocation, Sources};
use super::{layers, overlay};
use crate::error::{Error, Result};
use crate::text;

/// The TOML description of a C API, read but not yet checked against the API's declarations.
#[derive(Clone, Debug)]
pub struct Description {
    pub(crate) api: schema::Api,
    pub(crate) sources: Sources,
    pub(crate) origin: FileLocation,
    /// The chain of APIs that led here by using each other, which must not come round again.
    pub(super) users: Vec<String>,
}

impl Description {
    /// Reads a description file. The paths in it are relative to its folder.
    ///
    /// # Errors
    ///
    /// The file can't be read, or is not a description.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let absolute = std::path::absolute(path).map_err(Error::io("read", path))?;
        Self::parse(path.display().to_string(), text::read(path)?, FileLocation::File(absolute))
    }

    /// A built-in description, such as `opencl`, in any case. It needs no header and no libclang.
    ///
    /// # Errors
    ///
    /// None has that name.
    pub fn built_in(name: &str) -> Result<Self> {
        let origin = FileLocation::BuiltIn(BuiltIn::named(name)?, "api.toml".to_owned());
        Self::parse(origin.label(), origin.read()?, origin)
    }

    /// The names of the built-in descriptions.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|api| api.name)
    }

    /// The API's name.
    pub fn name(&self) -> &str {
        self.api.name.get_ref()
    }

    pub(crate) fn parse(label: String, text: String, origin: FileLocation) -> Result<Self> {
        let mut sources = Sources::default();
        match layers::read(label, text, origin.clone(), &mut sources) {
            Ok(api) => Ok(Self { api, sources, origin, users: Vec::new() }),
            Err(error) => Err(sources.locate(error)),
        }
    }

    /// Lays the annotations of these headers under the description's own keys.
    pub(crate) fn annotate(
        &mut self,
        headers: &[AnnotatedHeader],
        warnings: &mut Vec<Error>,
    ) -> Result<()> {
        let written = self.api.clone();
        let mut overlay = overlay::Overlay { written: &written, merged: &mut self.api, warnings };
        for AnnotatedHeader { path, text, functions } in headers {
            let base = self.sources.add(path.display().to_string(), text.clone(), None);
            annotations::read(text, functions, base, overlay.warnings)
                .iter()
                .try_for_each(|annotation| overlay.apply(annotation))?;
        }
        Ok(())
    }

    /// Where a path in the description leads. A built-in description has no folder.
    pub(crate) fn resolve(&self, relative: &str) -> Option<PathBuf> {
        self.origin.beside(relative).into_path()
    }

    /// A file that the description names, beside the one of its own files that names it.
    pub(crate) fn file(&self, relative: &Text) -> FileLocation {
        self.sources.origin_at(relative.span()).unwrap_or(&self.origin).beside(relative.get_ref())
    }

    /// Whether this spot is in a built-in description that this one extends.
    pub(crate) fn inherits(&self, span: std::ops::Range<usize>) -> bool {
        let is_built_in = |origin: &FileLocation| matches!(origin, FileLocation::BuiltIn(..));
        !is_built_in(&self.origin) && self.sources.origin_at(span).is_some_and(is_built_in)
    }

    pub(crate) fn read(&self, relative: &Text) -> Result<String> {
        self.file(relative).read().map_err(|error| Error::at(relative.span(), error.message()))
    }
}
