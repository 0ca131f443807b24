//! Telling a library's own headers from those of other libraries that it includes.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::Outline;
use crate::facts::{Facts, Shape};
use crate::import::exports::Exports;

/// The functions that one header declares, with every header that it includes.
pub struct Parts<'a> {
    outline: &'a Outline,
    facts: &'a Facts,
    /// The header that the user named.
    top: &'a Path,
    by_header: IndexMap<&'a Path, Vec<&'a str>>,
}

impl<'a> Parts<'a> {
    pub fn new(outline: &'a Outline, facts: &'a Facts) -> Self {
        let listed = outline.inclusions.iter().filter(|inclusion| inclusion.by.is_none());
        let top = listed
            .filter_map(|inclusion| inclusion.found.as_deref())
            .next_back()
            .unwrap_or(Path::new(""));
        let mut by_header = IndexMap::<_, Vec<_>>::new();
        for (function, header) in &outline.headers {
            by_header.entry(header.as_path()).or_default().push(function.as_str());
        }
        Self { outline, facts, top, by_header }
    }

    /// The library's functions, and then the others, by their headers.
    pub fn split(&self, library: Option<&Exports>) -> [IndexMap<&'a Path, Vec<&'a str>>; 2] {
        let own =
            library.and_then(|exports| self.by_exports(exports)).unwrap_or_else(|| self.by_names());
        let is_exported = |name: &str| {
            library.is_some_and(|exports| exports.own.contains(self.facts.symbol(name)))
        };
        let mut sides = [IndexMap::<_, Vec<_>>::new(), IndexMap::new()];
        for (&header, functions) in &self.by_header {
            for &function in functions {
                let is_other = !own.contains(header) && !is_exported(function);
                sides[usize::from(is_other)].entry(header).or_default().push(function);
            }
        }
        sides
    }

    /// The facts without these headers' functions. Of the types and constants, those of the library's
    /// own headers stay, and those that they need.
    pub fn facts_without(&self, others: &IndexMap<&Path, Vec<&str>>) -> Facts {
        let mut facts = self.facts.clone();
        if others.is_empty() {
            return facts;
        }
        let gone: HashSet<_> = others.values().flatten().copied().collect();
        facts.functions.retain(|name, _| !gone.contains(name.as_str()));
        facts.unbindable.retain(|name, _| !gone.contains(name.as_str()));
        facts.documented_names.retain(|_, function| !gone.contains(function.as_str()));

        // A header is the library's if anything in it is named as the library's functions are.
        let (homes, headers) = (&self.outline.homes, self.by_header.keys());
        let with_functions = headers.filter(|header| !others.contains_key(**header));
        let prefixes: HashSet<_> =
            with_functions.filter_map(|header| self.prefix_of(header)).collect();
        let named_alike = homes.iter().filter(|(name, _)| prefixes.contains(&prefix(name)));
        let own: HashSet<_> = named_alike.map(|(_, header)| header).collect();
        let is_own = |name: &str| homes.get(name).is_some_and(|header| own.contains(header));
        facts.constants.retain(|name, _| is_own(name));
        facts.keep_types(is_own);
        let mut constants = self.facts.constants.clone();
        constants.retain(|name, constant| {
            is_own(name) || matches!(facts.types.shape(&constant.ty), Some(Shape::Newtype(..)))
        });
        Facts { constants, ..facts }
    }

    /// The headers most of whose functions it exports, and those whose functions are named like its
    /// own and come from no other library.
    fn by_exports(&self, library: &Exports) -> Option<HashSet<&'a Path>> {
        let mostly_among = |header: &Path, symbols: &BTreeSet<String>| {
            let functions = &self.by_header[header];
            let among = functions.iter().filter(|name| symbols.contains(self.facts.symbol(name)));
            2 * among.count() > functions.len()
        };
        let headers = self.by_header.keys().copied();
        let mut own: HashSet<_> = headers
            .clone()
            .filter(|header| *header == self.top || mostly_among(header, &library.own))
            .collect();
        let families = Vec::from_iter(own.iter().filter_map(|header| self.family_of(header)));
        own.extend(headers.filter(|header| {
            self.is_among(header, &families) && !mostly_among(header, &library.inherited)
        }));
        Some(own).filter(|own| !own.is_empty())
    }

    /// The headers that are named after the top one, or whose functions are named like its own.
    fn by_names(&self) -> HashSet<&'a Path> {
        let nearest = self.nearest().into_iter();
        let families = Vec::from_iter(nearest.filter_map(|header| self.family_of(header)));
        let is_own =
            |header: &&Path| self.is_named_after_top(header) || self.is_among(header, &families);
        self.by_header.keys().copied().filter(is_own).collect()
    }

    /// The top header or, if that is only an umbrella, its likeliest parts.
    fn nearest(&self) -> Vec<&'a Path> {
        let (mut reached, mut next) = (IndexSet::from([self.top]), 0);
        while let Some(&header) = reached.get_index(next) {
            if !self.by_header.contains_key(header) {
                let own = self
                    .outline
                    .inclusions
                    .iter()
                    .filter(|inclusion| inclusion.by.as_deref() == Some(header));
                reached.extend(own.filter_map(|inclusion| inclusion.found.as_deref()));
            }
            next += 1;
        }
        let folder = self.top.parent().unwrap_or(self.top);
        let tests: [&dyn Fn(&&Path) -> bool; 3] = [
            &|part| {
                self.is_named_after_top(part) || self.prefix_of(part) == Some(stem_prefix(self.top))
            },
            &|part| part.starts_with(folder),
            &|_| true,
        ];
        let parts = reached.iter().copied().filter(|header| self.by_header.contains_key(header));
        let mut choices = tests.iter().map(|test| parts.clone().filter(test).collect::<Vec<_>>());
        choices.find(|choice| !choice.is_empty()).unwrap_or_default()
    }

    /// For example, `foo_draw.h` and `foo/draw.h` are named after `foo.h`. But `foo.h` is not named
    /// after a `foo_image.h` that has functions of its own.
    fn is_named_after_top(&self, header: &Path) -> bool {
        let is_an_umbrella = !self.by_header.contains_key(self.top);
        let is_alike = stem_prefix(header) == stem_prefix(self.top)
            && (is_an_umbrella || whole_stem(header).starts_with(&whole_stem(self.top)));
        let in_its_folder = |folder: &Path| folder.file_name() == self.top.file_stem();
        is_alike || header.parent().is_some_and(in_its_folder)
    }

    /// How a header's functions are named. Where all in `fooLite.h` start with `fooLite`, other
    /// functions that start with `foo` are not of their family.
    fn family_of(&self, header: &Path) -> Option<Family> {
        let (prefix, stem) = (self.prefix_of(header)?, whole_stem(header));
        let is_named_after_it = |function: &&str| letters(function).starts_with(&stem);
        let is_narrow = stem != prefix && self.by_header[header].iter().all(is_named_after_it);
        Some(Family { start: if is_narrow { stem } else { String::new() }, prefix })
    }

    fn is_among(&self, header: &Path, families: &[Family]) -> bool {
        let (prefix, functions) = (self.prefix_of(header), &self.by_header[header]);
        families.iter().filter(|family| prefix.as_ref() == Some(&family.prefix)).any(|family| {
            functions.iter().any(|function| letters(function).starts_with(&family.start))
        })
    }

    fn prefix_of(&self, header: &Path) -> Option<String> {
        usual_prefix(self.by_header.get(header)?.iter().copied())
    }
}

/// The first word of some functions' names, and any longer start that they all have.
struct Family {
    prefix: String,
    start: String,
}

/// `foo_v2` is `foo`.
pub fn without_revision(stem: &str) -> &str {
    let bare = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    bare.strip_suffix("_v").filter(|_| bare != stem).unwrap_or(stem)
}

fn whole_stem(header: &Path) -> String {
    letters(without_revision(&header.file_stem().unwrap_or_default().to_string_lossy()))
}

/// A name in one style: lower case, with nothing between its words.
fn letters(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '-'], "")
}

/// The commonest prefix of a header's functions. In a tie, the earlier one wins.
fn usual_prefix<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut counts = IndexMap::<_, usize>::new();
    names.for_each(|name| *counts.entry(prefix(name)).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(prefix, _)| prefix)
}

fn stem_prefix(header: &Path) -> String {
    prefix(&header.file_stem().unwrap_or_default().to_string_lossy())
}

/// A name's first word, in lower case.
fn prefix(name: &str) -> String {
    let word = name.split(['_', '-']).find(|word| !word.is_empty()).unwrap_or_default().as_bytes();
    let is_lower = |at: usize| word.get(at).is_some_and(u8::is_ascii_lowercase);
    let starts_word =
        |&at: &usize| word[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1));
    let end = (1..word.len()).find(starts_word).unwrap_or(word.len());
    String::from_utf8_lossy(&word[..end]).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prefix_is_the_first_word_in_any_style() {
        let names =
            "cublasSgemm_v2 SDL_Init XOpenDisplay PyList_New TIFFOpen __nvJitLink sqlite3_open";
        let prefixes: Vec<_> = names.split(' ').map(super::prefix).collect();
        assert_eq!(prefixes, ["cublas", "sdl", "x", "py", "tiff", "nv", "sqlite3"]);
    }
}
