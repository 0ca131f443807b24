//! Importing Khronos's XML registries: `vk.xml`, `gl.xml`, `egl.xml` and `cl.xml`.
//!
//! Their declarations are fragments of C. These are put together as a header, so that the compiler
//! reads them, and the registry then adds what C can't say. A [`Dialect`] has what is particular to one.

mod aliases;
mod constants;
mod document;
mod extensions;
mod header;
mod opencl;
mod opengl;
mod roles;
mod vulkan;

use std::env;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use self::document::Registry;
use super::Imported;
use super::header::Headers;
use crate::describe::schema::Text;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::text;

/// The APIs that can be imported, by their names in the registries.
const APIS: [&str; 7] = ["egl", "gl", "gles1", "gles2", "glsc2", "opencl", "vulkan"];

/// Where packages put a registry, below their prefix.
const FOLDERS: [&str; 2] = ["share/vulkan/registry", "share/khronos-api"];

/// The variables that name a prefix which is tried before the system's.
pub const PREFIX_VARIABLES: [&str; 2] = ["VULKAN_SDK", "CONDA_PREFIX"];

/// What one registry leaves unsaid, or says in a way of its own.
trait Dialect<'a> {
    /// The macros that its declarations expect of a platform's header.
    fn prelude(&self) -> &str;

    /// The C declarations that follow the registry's types.
    fn more_types(&self) -> String {
        String::new()
    }

    /// The C type of an `<enum>`. Without one, it has the type of its value.
    fn constant_type(&self, constant: Node<'a, 'a>) -> Option<&'a str>;

    /// One of the names in a `depends` expression, as a requirement.
    fn dependency(&self, name: &str, _depends: &str) -> String {
        name.to_owned()
    }

    /// Whether a pointer without a `len` points at exactly one value.
    fn gives_every_length(&self) -> bool {
        false
    }

    /// Whether the registry misstates how much memory a parameter points at.
    fn distrusts_length(&self, _function: &str, _parameter: Node<'a, 'a>) -> bool {
        false
    }

    fn finish(&self, facts: &mut Facts);
}

/// Finds a registry in one of `folders`, or else where it is installed.
pub fn find(name: &Text, folders: &[PathBuf]) -> Result<PathBuf> {
    let named = PREFIX_VARIABLES.into_iter().filter_map(env::var_os).map(PathBuf::from);
    let prefixes = named.filter(|prefix| prefix.is_absolute());
    let prefixes = prefixes.chain(["/usr/local", "/usr", "/opt/homebrew"].map(PathBuf::from));
    let installed = prefixes.flat_map(|prefix| FOLDERS.map(|folder| prefix.join(folder)));
    let mut files =
        folders.iter().cloned().chain(installed).map(|folder| folder.join(name.get_ref()));
    files.find(|file| file.is_file()).ok_or_else(|| {
        Error::at(name.span(), format!("can't find the registry `{name}`")).help(
            "install it, put it beside the description, or name its folder in `include_paths`",
        )
    })
}

/// Each file gives those of the `wanted` APIs that it has, or else its first.
pub fn import(files: &[PathBuf], wanted: &[Text]) -> Result<Imported> {
    let (mut imported, mut offered) = (Imported::default(), Vec::new());
    for path in files {
        // Vulkan's video types have a registry of their own.
        let video = Some(path.with_file_name("video.xml")).filter(|video| video.is_file());
        let (xml, video_xml) = (text::read(path)?, video.as_deref().map(text::read).transpose()?);
        let document = parse(&xml, path)?;
        let apis = document::apis(document.root_element(), &APIS);
        let is_wanted = |api: &&str| wanted.iter().any(|name| name.get_ref() == api);
        let mut chosen = Vec::from_iter(apis.iter().copied().filter(is_wanted));
        if chosen.is_empty() {
            let why = format!("it has no <feature> of any of these APIs: {}", APIS.join(", "));
            chosen.push(apis.first().ok_or_else(|| refuse(path, &why))?);
        }
        let video = video.zip(video_xml.as_deref()).filter(|_| chosen == ["vulkan"]);
        let companion = video.as_ref().map(|(path, xml)| parse(xml, path)).transpose()?;
        let registry = Registry {
            root: document.root_element(),
            companion: companion.as_ref().map(Document::root_element),
            apis: chosen,
        };
        imported.facts.absorb(read(&registry, path)?);
        imported.inputs.extend([path.clone()].into_iter().chain(video.map(|(path, _)| path)));
        offered.extend(apis);
    }
    match wanted.iter().find(|name| !offered.contains(&name.get_ref().as_str())) {
        Some(name) => Err(Error::at(name.span(), format!("no registry here offers `{name}`"))
            .suggest(name.get_ref(), &offered, format!("they have: {}", offered.join(", ")))),
        None => Ok(imported),
    }
}

fn parse<'a>(xml: &'a str, path: &Path) -> Result<Document<'a>> {
    Document::parse(xml).map_err(|error| refuse(path, &error.to_string()))
}

fn refuse(path: &Path, why: &str) -> Error {
    Error::new(format!("{} is not a Khronos registry that capgen reads: {why}", path.display()))
}

fn read<'a>(registry: &'a Registry<'a>, path: &Path) -> Result<Facts> {
    let dialect: &dyn Dialect<'a> = match registry.apis[0] {
        "opencl" => &opencl::OpenCl::new(registry),
        "vulkan" => &vulkan::Vulkan::new(registry),
        "egl" => &opengl::Egl,
        _ => &opengl::OpenGl,
    };
    let foreign = registry.of_other_apis();
    let constants = constants::list(registry, dialect, &foreign);
    let source = header::write(registry, dialect, &constants, &foreign);
    let compiled = Headers { source, ..Headers::default() }.import();
    let mut facts = compiled.map_err(|error| error.within(path))?.facts;
    constants::settle(&constants, &mut facts);
    extensions::add(registry, dialect, &mut facts).map_err(|why| refuse(path, &why))?;
    dialect.finish(&mut facts);
    aliases::add(registry, &mut facts);
    roles::add(registry, dialect, &mut facts);
    Ok(facts)
}
