//! Comparing the functions that bindings would ask for with those that a library file has.

use std::collections::BTreeSet;

use super::terminal::{STRONG, paint, plain};
use crate::facts::{Facts, Lookup};
use crate::import::exports::Exports;
use crate::model::Model;

/// A symbol, and the symbols of its aliases.
pub struct Wanted {
    pub symbol: String,
    pub aliases: Vec<String>,
}

/// The exports behind a description's tables.
pub fn wanted_by(model: &Model) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    for member in model.extensions.values().flat_map(|extension| &extension.members) {
        let function = &model.functions[&member.function];
        let aliases =
            function.aliases.iter().map(|alias| model.functions[&alias.function].symbol.clone());
        if !matches!(function.lookup, Lookup::Resolver(_)) {
            wanted.push(Wanted { symbol: function.symbol.clone(), aliases: aliases.collect() });
        }
        let per_thread = per_thread_export(&function.lookup).cloned();
        wanted.extend(per_thread.map(|symbol| Wanted { symbol, aliases: Vec::new() }));
    }
    wanted
}

fn per_thread_export(lookup: &Lookup) -> Option<&String> {
    match lookup {
        Lookup::Versioned { per_thread: Some((export, _)), .. } => Some(export),
        _ => None,
    }
}

/// With several libraries, each comparison has its file as a heading.
pub fn compare_each<'a>(
    wanted: &[Wanted],
    facts: &Facts,
    libraries: impl ExactSizeIterator<Item = &'a Exports>,
) -> String {
    let is_alone = libraries.len() == 1;
    let section = |library: &Exports| match is_alone {
        true => compare(wanted, facts, library),
        false => format!(
            "{}\n{}",
            paint(STRONG, library.path.display()),
            compare(wanted, facts, library)
        ),
    };
    Vec::from_iter(libraries.map(section)).join("\n")
}

fn compare(wanted: &[Wanted], facts: &Facts, library: &Exports) -> String {
    let (mut present, mut absent) = (BTreeSet::new(), BTreeSet::new());
    for Wanted { symbol, aliases } in wanted {
        let is_there = aliases.iter().chain([symbol]).any(|export| library.has(export));
        if is_there { &mut present } else { &mut absent }.insert(symbol.as_str());
    }
    let mut undeclared: BTreeSet<_> = library.own.iter().map(String::as_str).collect();
    let names = facts.functions.keys().chain(facts.unbindable.keys());
    let per_thread =
        facts.functions.values().filter_map(|function| per_thread_export(&function.lookup));
    for name in names.chain(per_thread) {
        undeclared.remove(facts.symbol(name));
    }

    for alias in wanted.iter().flat_map(|wanted| &wanted.aliases) {
        undeclared.remove(alias.as_str());
    }

    let mut text = format!("{} functions are in both.\n", present.len());
    for (side, names) in [("library", absent), ("header", undeclared)] {
        text += &format!("{}\n", paint(STRONG, format_args!("The {side} lacks {}:", names.len())));
        text.extend(names.iter().map(|name| format!("  {}\n", plain(name))));
    }
    text
}
