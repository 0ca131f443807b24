//! Running bindgen, and noting where each declaration is.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::rc::Rc;

use bindgen::callbacks::{
    DiscoveredItem, DiscoveredItemId, ItemInfo, ItemKind, MacroParsingBehavior, ParseCallbacks,
    SourceLocation, Token,
};
use bindgen::{BindgenError, EnumVariation, Formatter, NonCopyUnionStyle};

use super::Headers;
use super::macros::{self, Macros};
use crate::error::{Error, Result};
use crate::facts::Type;

/// How the name of a variable starts whose value is asked for.
pub const PROBE: &str = "capgen_probe_";

/// The file and offset of each item, by the name that bindgen gives the item.
pub type Origins = HashMap<String, (PathBuf, usize)>;

pub struct Parsed {
    pub rust: syn::File,
    pub origins: Origins,
    /// Every header that was read.
    pub files: Vec<PathBuf>,
    /// Their values in `rust` are not to be trusted.
    pub macros: Macros,
}

#[derive(Debug, Default)]
struct Notes {
    origins: Origins,
    files: Vec<PathBuf>,
    macros: Macros,
}

#[derive(Debug)]
struct NoteTaker(Rc<RefCell<Notes>>);

impl ParseCallbacks for NoteTaker {
    fn include_file(&self, file: &str) {
        self.0.borrow_mut().files.push(file.into());
    }

    /// A header's own `c_int` must not pass for Rust's.
    fn item_name(&self, item: ItemInfo<'_>) -> Option<String> {
        let clashes = item.kind == ItemKind::Type
            && item.name.starts_with("c_")
            && Type::is_primitive(item.name);
        clashes.then(|| format!("{}_", item.name))
    }

    fn modify_macro(&self, name: &str, tokens: &mut Vec<Token>) {
        self.0.borrow_mut().macros.note(name, tokens);
        macros::defuse(tokens);
    }

    fn new_item_found(
        &self,
        _: DiscoveredItemId,
        item: DiscoveredItem,
        at: Option<&SourceLocation>,
    ) {
        let (DiscoveredItem::Struct { final_name: name, .. }
        | DiscoveredItem::Union { final_name: name, .. }
        | DiscoveredItem::Alias { alias_name: name, .. }
        | DiscoveredItem::Enum { final_name: name }
        | DiscoveredItem::Function { final_name: name }
        | DiscoveredItem::Constant { final_name: name }) = item
        else {
            return;
        };
        if let Some(SourceLocation { file_name: Some(file), byte_offset, .. }) = at {
            self.0.borrow_mut().origins.insert(name, (file.into(), *byte_offset));
        }
    }
}

#[derive(Debug)]
struct NoMacros;

impl ParseCallbacks for NoMacros {
    fn will_parse_macro(&self, _: &str) -> MacroParsingBehavior {
        MacroParsingBehavior::Ignore
    }
}

pub fn parse(headers: &Headers) -> Result<Parsed> {
    let notes = Rc::new(RefCell::new(Notes::default()));
    let builder = bindgen::builder()
        .parse_callbacks(Box::new(NoteTaker(Rc::clone(&notes))))
        .default_enum_style(EnumVariation::NewType { is_bitfield: false, is_global: false })
        .default_non_copy_union_style(NonCopyUnionStyle::ManuallyDrop)
        .clang_macro_fallback();
    let rust = run(builder, headers)?;
    let Notes { origins, mut files, macros } = notes.take();
    files.sort();
    files.dedup();
    Ok(Parsed { rust, origins, files, macros })
}

/// Only the variables of `source`, which follows the headers, whose names start with [`PROBE`].
pub fn parse_probes(headers: &Headers, source: &str) -> Result<syn::File> {
    let builder = bindgen::builder()
        .parse_callbacks(Box::new(NoMacros))
        .allowlist_var(format!("{PROBE}.*"))
        .allowlist_recursively(false);
    let source = format!("{}\n{source}", headers.source);
    run(builder, &Headers { source, ..headers.clone() })
}

fn run(builder: bindgen::Builder, headers: &Headers) -> Result<syn::File> {
    require_libclang()?;
    let scratch = tempfile::tempdir().map_err(Error::io("write in", &std::env::temp_dir()))?;
    let main = scratch.path().join("capgen.h");
    std::fs::write(&main, includes(headers)?).map_err(Error::io("write", &main))?;

    let mut arguments = vec!["-w".to_owned()];
    arguments.extend(headers.folder.iter().map(|path| format!("-iquote{}", path.display())));
    arguments.extend(headers.include_paths.iter().map(|path| format!("-I{}", path.display())));
    arguments.extend(headers.defines.iter().map(|define| format!("-D{define}")));

    let builder = builder
        .header(main.to_string_lossy())
        .clang_args(arguments)
        .clang_macro_fallback_build_dir(scratch.path())
        .generate_comments(false)
        .formatter(Formatter::None);
    // bindgen takes the compiler's own headers from the `clang` command, which may be of another
    // version than libclang. Some libclangs can find theirs without it.
    let bindings = (builder.clone().generate())
        .or_else(|error| builder.detect_include_paths(false).generate().map_err(|_| error))
        .map_err(|error| explain(&error, headers))?;
    syn::parse_file(&bindings.to_string())
        .map_err(|error| Error::new(format!("can't read bindgen's output: {error}")))
}

/// bindgen would panic.
fn require_libclang() -> Result<()> {
    if clang_sys::is_loaded() {
        return Ok(());
    }
    clang_sys::load().map_err(|why| {
        Error::new(format!("reading headers needs libclang: {why}")).help(
            "install `libclang-dev` (Debian, Ubuntu), `clang-devel` (Fedora), Xcode's command line \
             tools (macOS) or LLVM (Windows), or set LIBCLANG_PATH to its folder",
        )
    })
}

fn includes(headers: &Headers) -> Result<String> {
    let mut source = String::new();
    for name in &headers.names {
        if name.get_ref().contains(['"', '\n', '\0']) {
            return Err(Error::at(name.span(), "a header's name can't hold a quote or a line end"));
        }
        writeln!(source, "#include \"{name}\"").expect("a string takes any text");
    }
    Ok(source + &headers.source)
}

fn explain(error: &BindgenError, headers: &Headers) -> Error {
    let report = match error {
        BindgenError::ClangDiagnostic(report) => report.trim().to_owned(),
        other => other.to_string(),
    };
    let missing =
        headers.names.iter().find(|name| report.contains(&format!("'{name}' file not found")));
    match (missing, headers.names.first()) {
        (Some(name), _) => Error::at(name.span(), format!("can't find the header `{name}`")).help(
            "install the library's development files, or add their folder to `include_paths`",
        ),
        (None, Some(first)) => Error::at(first.span(), "the headers do not compile").help(report),
        (None, None) => Error::new("the declarations do not compile").help(report),
    }
}
