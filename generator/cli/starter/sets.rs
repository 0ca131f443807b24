//! Sharing a library's functions out among extensions, by the releases that have them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use capgen_capabilities::Version;
use indexmap::IndexMap;
use toml::Value;
use walkdir::{DirEntry, WalkDir};
use wildmatch::WildMatch;

use super::declarations::{Declarations, Function};
use super::{Starter, file_name, key};
use crate::error::{Error, Result};
use crate::text;

const FOR_ONE_RELEASE: &str = "\
# A table exists only if all of its functions do, so a release that lacks one of these has no `core`.
# To run on older releases too, import again with a --library for each, or keep just the functions
# that your program calls with --used-by or --only.
";

/// The functions that a description is cut down to. With no name and no source, all are kept.
pub struct Kept<'a> {
    pub names: &'a [String],
    pub sources: &'a [PathBuf],
}

impl Kept<'_> {
    pub fn apply(&self, Declarations { functions, .. }: &mut Declarations) -> Result<()> {
        if self.names.is_empty() && self.sources.is_empty() {
            return Ok(());
        }
        let names = |function: &Function| [function.called.clone(), function.name.clone()];
        let known = Vec::from_iter(functions.iter().flat_map(names));
        let mut kept = HashSet::new();
        for pattern in self.names.iter().map(|pattern| pattern.trim()) {
            let matcher = WildMatch::new(pattern);
            let matches = Vec::from_iter(known.iter().filter(|name| matcher.matches(name)));
            if matches.is_empty() {
                let error =
                    Error::new(format!("--only names `{pattern}`, which matches no function"));
                return Err(error.suggest(
                    pattern,
                    &known,
                    "without --only, the description lists them",
                ));
            }
            kept.extend(matches);
        }
        for source in self.sources {
            let words = words_below(source)?;
            if !known.iter().any(|name| words.contains(name)) {
                return Err(Error::new(format!(
                    "{} names no function of the library",
                    source.display()
                ))
                .help(
                    "in a folder, only the .rs files are read; functions go by their names in C",
                ));
            }
            kept.extend(known.iter().filter(|name| words.contains(*name)));
        }
        for function in functions {
            function.is_kept = names(function).iter().any(|name| kept.contains(name));
        }
        Ok(())
    }
}

/// The words of a file, or of the Rust files below a folder.
fn words_below(source: &Path) -> Result<HashSet<String>> {
    // Generated bindings name every function, and a build folder may have them too.
    let is_written_by_hand = |entry: &DirEntry| {
        entry.depth() == 0
            || [".capgen.toml", "CACHEDIR.TAG"].iter().all(|mark| !entry.path().join(mark).exists())
    };
    let mut words = HashSet::new();
    for entry in
        WalkDir::new(source).follow_links(true).into_iter().filter_entry(is_written_by_hand)
    {
        let entry = match entry {
            // A link that leads nowhere, such as an editor's lock, or back to a folder above.
            Err(error) if error.depth() > 0 && error.path().is_some_and(Path::is_symlink) => {
                continue;
            }
            entry => {
                entry.map_err(|error| Error::new(format!("can't read the program: {error}")))?
            }
        };
        let is_source =
            entry.depth() == 0 || entry.path().extension().is_some_and(|own| own == "rs");
        if is_source && !entry.path().is_dir() {
            let text = text::read(entry.path())?;
            words.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
        }
    }
    Ok(words)
}

/// A release, as far as sharing out the functions goes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Milestone {
    version: Option<Version>,
    /// Its place among those that were given.
    place: usize,
    name: String,
}

/// The first release with a set of functions, and the first without it again. `core` has neither.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Lifetime {
    before: Option<Milestone>,
    since: Option<Milestone>,
}

impl Lifetime {
    fn name(&self) -> String {
        let ends = [("since", &self.since), ("before", &self.before)].into_iter();
        let ends =
            ends.filter_map(|(word, release)| Some(format!("{word}_{}", release.as_ref()?.name)));
        let name =
            Vec::from_iter(ends).join("_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.is_empty() { "core".to_owned() } else { name }
    }

    fn in_words(&self) -> Option<String> {
        let since = self.since.iter().map(|own| format!("that came by release {}", own.name));
        let before =
            self.before.iter().map(|own| format!("that release {} no longer has", own.name));
        since.chain(before).reduce(|since, before| format!("{since}, and {before}"))
    }
}

/// A release, and whether it has each function.
struct Evidence {
    release: Milestone,
    /// What a reason calls it.
    file: String,
    has: Vec<bool>,
}

/// One `[extensions]` table for `core`, and one for each other lifetime.
pub fn tables(starter: &Starter, declared: &Declarations) -> Result<Vec<String>> {
    let Declarations { facts, functions, .. } = declared;
    let evidence = |place, version, name: &String, path: &Path, has: &dyn Fn(&Function) -> bool| {
        let file = file_name(&path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        let is_alone = starter.libraries.len().max(starter.headers.len()) == 1;
        Evidence {
            release: Milestone { version, place, name: name.clone() },
            file: if is_alone || file.contains(name) { file } else { format!("{file} of {name}") },
            has: functions.iter().map(has).collect(),
        }
    };
    let libraries = Vec::from_iter(starter.libraries.iter().enumerate().map(|(place, library)| {
        evidence(place, library.version, &library.name, &library.path, &|function| {
            let exports = function.other_exports.iter().map(String::as_str);
            exports.chain([facts.symbol(&function.name)]).any(|export| library.contents.has(export))
        })
    }));
    let headers = Vec::from_iter(starter.headers.iter().enumerate().map(|(place, header)| {
        evidence(place, header.version, &header.name, &header.path, &|function| {
            function.is_declared[place]
        })
    }));
    if let Some(empty) = libraries.iter().find(|library| !library.has.contains(&true)) {
        let library = starter.libraries[empty.release.place].path.display();
        let header = starter.newest_header().path.display();
        return Err(Error::new(format!("{library} has none of the functions of {header}"))
            .help("without --out, this command lists what each of them has"));
    }

    // A library's file knows better than its header does.
    let releases = if libraries.len() > 1 || headers.len() == 1 { &libraries } else { &headers };
    let (first_tag, mut sets) = (first_tag(functions), IndexMap::<_, Set>::new());
    let mut share_a_function = releases.len() < 2;
    for (index, function) in functions.iter().enumerate() {
        let lifetime = match (releases.len(), function.since) {
            (0 | 1, Some(tag)) if Some(tag) > first_tag => {
                Lifetime { since: Some(tagged(tag)), before: None }
            }
            (0 | 1, _) => Lifetime::default(),
            (_, tag) => lifetime(releases, index, tag),
        };
        let is_core = lifetime == Lifetime::default();
        let lacking = libraries.iter().chain(&headers).find(|own| is_core && !own.has[index]);
        let is_undated = releases.len() < 2 && function.since.is_none() && first_tag.is_some();
        let reason = lacking.map(|release| format!("{} lacks it", release.file));
        let reason = reason.or(is_undated.then(|| "its header gives no release for it".to_owned()));
        share_a_function |= is_core && reason.is_none() && function.obstacle.is_none();
        if function.is_kept {
            let set = sets.entry(lifetime.name()).or_insert(Set { lifetime, ..Set::default() });
            set.add(function, reason);
        }
    }
    if !share_a_function {
        return Err(Error::new("no function is the same in all of these releases")
            .help("they may be different libraries, which each need a description"));
    }
    sets.sort_by(|_, a, _, b| a.lifetime.cmp(&b.lifetime));
    let has_core = sets.contains_key("core");
    let mut tables = Vec::from_iter(sets.values().map(|set| set.table(has_core)));
    let names =
        Vec::from_iter(releases.iter().map(|own| own.release.name.replace(char::is_control, " ")));
    let is_whole = tables.len() == 1 && functions.iter().all(|function| function.is_kept);
    match &names[..] {
        [] | [_] if is_whole => tables[0].insert_str(0, FOR_ONE_RELEASE),
        [_, _, ..] if has_core => {
            tables[0].insert_str(
                0,
                &format!("# These releases all have `core`: {}.\n", names.join(", ")),
            );
        }
        _ => {}
    }
    Ok(tables)
}

/// Where most functions have a tag, the lowest stands for the library's first release.
fn first_tag(functions: &[Function]) -> Option<Version> {
    let tags = Vec::from_iter(functions.iter().filter_map(|function| function.since));
    tags.iter().copied().min().filter(|_| 2 * tags.len() > functions.len())
}

fn tagged(version: Version) -> Milestone {
    let numbers = version.numbers().iter().enumerate();
    let kept = numbers.rev().skip_while(|(place, number)| *place > 1 && **number == 0).count();
    let name = Vec::from_iter(version.numbers()[..kept].iter().map(u32::to_string)).join(".");
    Milestone { version: Some(version), place: 0, name }
}

/// A function that one release drops and a later one restores, or that no release has, is left to
/// `core` as an optional one.
fn lifetime(releases: &[Evidence], function: usize, tag: Option<Version>) -> Lifetime {
    let has = |release: &Evidence| release.has[function];
    let start = releases.iter().position(has).unwrap_or(releases.len());
    let end = start + releases[start..].iter().take_while(|release| has(release)).count();
    if start == end || releases[end..].iter().any(has) {
        return Lifetime::default();
    }
    let since = start.checked_sub(1).map(|last_without| {
        let [without, with] = [last_without, start].map(|place| releases[place].release.version);
        // A tag is more exact than the releases at hand, if it agrees with them.
        let tag = tag.filter(|tag| with.is_none() || (without < Some(*tag) && Some(*tag) <= with));
        tag.map_or_else(|| releases[start].release.clone(), tagged)
    });
    Lifetime { since, before: releases.get(end).map(|first_without| first_without.release.clone()) }
}

#[derive(Default)]
struct Set {
    lifetime: Lifetime,
    lines: String,
    optional: String,
    requires_any: bool,
}

impl Set {
    fn add(&mut self, Function { called, obstacle, .. }: &Function, why_optional: Option<String>) {
        match (obstacle, why_optional) {
            (Some(why), _) => {
                self.lines += &format!("    # {called}: {}\n", why.replace(char::is_control, " "))
            }
            (None, Some(why)) => {
                self.optional += &format!("\n{} = {}", key(called), Value::from(why))
            }
            (None, None) => {
                self.lines += &format!("    {},\n", Value::from(called.as_str()));
                self.requires_any = true;
            }
        }
    }

    fn table(&self, has_core: bool) -> String {
        let name = self.lifetime.name();
        // Without a function to look for, it would be supported by every release.
        if !self.requires_any && self.lifetime != Lifetime::default() {
            return format!("# Nothing is left of `{name}`:\n{}", self.lines.trim_end());
        }
        let mut table = format!("[extensions.{name}]\n");
        if let Some(doc) = self.lifetime.in_words() {
            table += &format!("doc = {}\n", Value::from(format!("the functions {doc}.")));
            table += if has_core { "requires = \"core\"\n" } else { "" };
        }
        table += &format!("functions = [\n{}]", self.lines);
        if !self.optional.is_empty() {
            table += &format!("\n\n[extensions.{name}.optional]{}", self.optional);
        }
        table
    }
}
