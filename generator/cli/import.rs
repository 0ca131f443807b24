//! `capgen import`.

use std::path::{Path, PathBuf};

use capgen_capabilities::__private::native_path;

use super::starter::{Kept, Started, Starter, Wishes, facts_beside};
use super::terminal::{self, STRONG, paint, plain};
use super::{Answer, exports, proposals};
use crate::describe::builtin::BuiltIn;
use crate::describe::schema::Importer;
use crate::describe::{Description, FileLocation};
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::import::exports::Exports;
use crate::import::header::{Headers, Parts};
use crate::import::{self, Imported};
use crate::lower::lower;
use crate::output::destination::{self, Destination};
use crate::validate::validate;

#[derive(clap::Args)]
pub struct Arguments {
    /// A header to start from, or the same header of several releases; or else a description to
    /// refresh, or a built-in API to copy and refresh
    #[arg(value_name = "HEADER.h|FILE.toml|API", required = true)]
    what: Vec<PathBuf>,
    /// What to import: a folder of headers, a registry such as cl.xml, libdevice.10.bc or its guide; may be repeated
    #[arg(long, short = 'I', alias = "guide", value_name = "PATH")]
    from: Vec<PathBuf>,
    /// A macro that the header expects; may be repeated
    #[arg(long = "define", short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The folder for a built-in API's copy, or the file for a new description [default: print it]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// The name of a new description [default: the header's]
    #[arg(long)]
    name: Option<String>,
    /// Forget the earlier facts. Without this, an import only adds
    #[arg(long)]
    replace: bool,
    /// The library file that a new description is to fit; repeat it for each release. Without
    /// --out, say what it and the declarations each lack
    #[arg(long, value_name = "FILE", conflicts_with = "replace")]
    library: Vec<PathBuf>,
    /// Keep just these functions in a new description, so that an older release needs no others;
    /// `*` stands for any text
    #[arg(long, value_name = "FUNCTION,...", value_delimiter = ',', conflicts_with = "left_out")]
    only: Vec<String>,
    /// The same for the functions that this source file names, or the Rust files in this folder;
    /// may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "left_out")]
    used_by: Vec<PathBuf>,
    /// Write nothing, and list the functions, variables and macros that can't be bound
    #[arg(long, conflicts_with_all = ["out", "name", "replace", "library"])]
    left_out: bool,
    /// Guess the roles of parameters, for calls shaped for Rust. A new description gets them, and for
    /// another they are printed
    #[arg(long, conflicts_with_all = ["left_out", "replace"])]
    roles: bool,
}

impl Arguments {
    fn keeps_some(&self) -> bool {
        !self.only.is_empty() || !self.used_by.is_empty()
    }
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let libraries = arguments.library.iter().map(|path| Exports::read(path));
    let libraries = libraries.collect::<Result<Vec<_>>>()?;
    libraries.iter().filter_map(Exports::doubt).for_each(terminal::warn);
    let is_header =
        |path: &PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("h"));
    match &arguments.what[..] {
        headers if headers.iter().all(is_header) => from_headers(arguments, libraries)?,
        [file] if Exports::read(file).is_ok() => {
            return Err(Error::new(format!("{} is a library, and not a header", file.display()))
                .help("give its header, and this file after --library"));
        }
        [file]
            if file
                .extension()
                .is_some_and(|own| ["hpp", "hh", "hxx"].iter().any(|cpp| own == *cpp)) =>
        {
            return Err(Error::new(format!("{} is C++, and capgen reads C", file.display()))
                .help("give the header of the library's C interface, which ends in .h"));
        }
        [api] => {
            let description = super::apis::description(api)?;
            from_description(&description, arguments, &libraries)
                .map_err(|error| description.sources.locate(error))?;
        }
        _ => {
            return Err(Error::new("only headers can be imported together")
                .help("give one description, and a --library before each library file"));
        }
    }
    Ok(Answer::Yes)
}

fn from_headers(arguments: &Arguments, libraries: Vec<Exports>) -> Result<()> {
    let Arguments { what, from, defines, out, name, left_out, roles, only, used_by, .. } =
        arguments;
    let reading =
        Headers { include_paths: from.clone(), defines: defines.clone(), ..Headers::default() };
    let starter = Starter::read(what, reading, libraries)?;
    if *left_out {
        return list_left_out(&starter.newest_header().contents);
    }
    let has_wishes = out.is_some() || name.is_some() || *roles || arguments.keeps_some();
    if starter.libraries().len() > 0 && !has_wishes {
        let (wanted, facts) = starter.wanted()?;
        return terminal::print(&exports::compare_each(&wanted, &facts, starter.libraries()));
    }
    let destination = out.as_deref().map(Destination::of).transpose()?;
    let file = out.as_deref().filter(|_| matches!(destination, Some(Destination::File(_))));
    let kept = Kept { names: only, sources: used_by };
    let Started { description, facts, warnings } =
        starter.describe(&Wishes { name: name.as_deref(), file, kept, roles: *roles })?;
    warnings.into_iter().for_each(terminal::warn);
    match (destination, file.zip(facts)) {
        (Some(Destination::File(path)), Some((file, facts))) => {
            let facts = facts.to_json();
            let files = vec![(facts_beside(file), &*facts), (path.clone(), &*description)];
            destination::create_all(&path.with_file_name(""), files)
        }
        (Some(destination), _) => destination.create(&description),
        (None, _) => terminal::print_data(description),
    }
}

fn from_description(
    description: &Description,
    arguments: &Arguments,
    libraries: &[Exports],
) -> Result<()> {
    let Arguments { from, defines, out, replace, left_out, .. } = arguments;
    if !defines.is_empty() {
        return Err(Error::new("-D goes with a header").help("a description has `defines` for it"));
    }
    if arguments.keeps_some() {
        return Err(Error::new("--only and --used-by go with a header")
            .help("in a description, take the other functions out of their extensions"));
    }
    match (libraries.first(), out) {
        (None, None) if arguments.roles => propose_roles(description),
        _ if arguments.roles => Err(Error::new("the roles for a description are printed")
            .help("leave off --out and --library, and copy those that you have checked")),
        (Some(_), Some(_)) => {
            Err(Error::new("--library and --out start a description from a header")
                .help("leave --out off to compare this description with the library"))
        }
        (Some(_), None) => compare(description, from, libraries),
        (None, _) if *left_out && description.api.importer != Importer::Headers => {
            Err(Error::new("--left-out is for a description that is imported from plain headers"))
        }
        (None, _) if *left_out => list_left_out(&import::run(description, from, &mut Vec::new())?),
        (None, out) => refresh(description, from, out.as_deref(), *replace),
    }
}

fn list_left_out(imported: &Imported) -> Result<()> {
    let mut left_out = Vec::from_iter(&imported.outline.left_out);
    left_out.sort_by_key(|omitted| &omitted.file);
    let mut text = String::new();
    for in_one_file in left_out.chunk_by(|a, b| a.file == b.file) {
        text += &format!("{}\n", paint(STRONG, in_one_file[0].file.display()));
        text.extend(
            in_one_file
                .iter()
                .map(|omitted| plain(format_args!("  {}: {}", omitted.name, omitted.why)) + "\n"),
        );
    }
    terminal::print(&text)
}

fn propose_roles(description: &Description) -> Result<()> {
    let model = description.validate()?.model;
    let unshaped = model.functions.iter().filter(|(name, function)| {
        !function.extensions.is_empty() && !model.calls.functions.contains_key(*name)
    });
    let signatures = unshaped.map(|(name, function)| (name.as_str(), &function.signature));
    terminal::print_data(proposals::table(
        signatures.collect(),
        &model.types,
        model.calls.status.as_ref(),
    ))
}

fn compare(description: &Description, from: &[PathBuf], libraries: &[Exports]) -> Result<()> {
    let Imported { facts, annotated, .. } = match from {
        [] => import::facts_of(description)?,
        _ => import::run(description, from, &mut Vec::new())?,
    };
    let mut whole = description.clone();
    // Listing them would load a library.
    whole.api.operations.clear();
    let imported = Imported { facts: facts.clone(), annotated, ..Imported::default() };
    let model = whole.validate_with(imported)?.model;
    terminal::print(&exports::compare_each(&exports::wanted_by(&model), &facts, libraries.iter()))
}

fn refresh(
    description: &Description,
    from: &[PathBuf],
    out: Option<&Path>,
    replace: bool,
) -> Result<()> {
    let imported = import_anew(description, from)?;
    let Some(place) = &description.api.imported else {
        return Err(Error::at(description.api.name.span(), "the description has no place for imported facts")
            .help("add `imported = \"imported/facts.json\"`; without it, the headers are read on every run"));
    };
    let saved = description.file(place);
    let is_new = matches!(&saved, FileLocation::File(path) if !path.exists());
    // Even with --replace, only a file of facts is ever overwritten.
    let earlier = if is_new { Facts::default() } else { read_facts(&saved)? };
    let mut facts = if replace { Facts::default() } else { earlier };
    let before = facts.functions.len();
    // Facts that have left out another library's header go on without it.
    let parts = Parts::new(&imported.outline, &imported.facts);
    let [_, mut others] = parts.split(None);
    let is_plain = before > 0 && description.api.headers.len() == 1;
    others.retain(|_, own| is_plain && own.iter().all(|name| !facts.functions.contains_key(*name)));
    for changed in facts.absorb(parts.facts_without(&others)) {
        terminal::warn(Error::new(format!(
            "the {changed} has changed, and keeps its earlier meaning"
        )));
    }
    let path = match (&description.origin, out) {
        (FileLocation::File(_), None) => save(saved, &facts)?,
        (FileLocation::File(_), Some(_)) => {
            return Err(Error::new("a description is refreshed in place, without --out"));
        }
        (FileLocation::BuiltIn(api, _), Some(folder)) => {
            copy(api, folder, place.get_ref(), &facts)?
        }
        (FileLocation::BuiltIn(api, _), None) => {
            return Err(Error::new(format!(
                "{} is built in, so it can't be changed in place",
                api.name
            ))
            .help("add --out DIR to get a refreshed copy"));
        }
    };
    let count = facts.functions.len();
    terminal::say(format_args!(
        "wrote {}: {count} functions, {} of them new",
        path.display(),
        count - before
    ));
    Ok(())
}

fn import_anew(description: &Description, from: &[PathBuf]) -> Result<Imported> {
    let mut warnings = Vec::new();
    let mut imported = import::run(description, from, &mut warnings)?;
    let Imported { facts, annotated, .. } = &mut imported;
    warnings.into_iter().for_each(terminal::warn);
    if let Some(header) = annotated.first().filter(|_| description.api.imported.is_some()) {
        let path = header.path.display();
        return Err(Error::new(format!("{path} has annotations, which saved facts would lose"))
            .help("remove `imported`, so that the header is read on every run"));
    }
    if !description.api.operations.is_empty() {
        let model = validate(description, facts.clone(), None, &mut Vec::new())?;
        facts.operations = import::library::operations(lower(&model)?.api)?;
    }
    Ok(imported)
}

fn read_facts(file: &FileLocation) -> Result<Facts> {
    Facts::from_json(&file.read()?)
        .map_err(|why| Error::new(format!("{} does not hold imported facts: {why}", file.label())))
}

/// Returns where the facts are.
fn save(file: FileLocation, facts: &Facts) -> Result<PathBuf> {
    let path = file.into_path().ok_or_else(|| {
        Error::new("the description's facts are built in, so they can't be changed in place")
            .help("add `imported = \"imported/facts.json\"` to give it its own")
    })?;
    let write = if path.exists() { Destination::replace } else { Destination::create };
    write(&Destination::of(&path)?, &facts.to_json())?;
    Ok(path)
}

/// Copies a built-in description, with these facts at `place`. Returns where they are.
fn copy(api: &BuiltIn, folder: &Path, place: &str, facts: &Facts) -> Result<PathBuf> {
    let facts = facts.to_json();
    let mut files = api.files.clone();
    // The description is written last, so an interrupted copy can't pass for a complete one.
    files.sort_by_key(|(name, _)| *name == "api.toml");
    let at = |name: &str| native_path(folder.join(name));
    let files =
        files.into_iter().map(|(name, text)| (at(name), if name == place { &facts } else { text }));
    destination::create_all(folder, files.collect())?;
    Ok(at(place))
}
