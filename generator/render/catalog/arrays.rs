//! Printing a catalog's arrays. A row has only numbers, so it prints as it does for debugging.

use std::any::Any;
use std::fmt::Debug;

use capgen_capabilities::__private::{Catalog, Family, Lookup, Origin};

use super::calls::c_string;
use super::printer::{Printer, option, slice, structure, version};
use crate::rust::names::escape;
use crate::rust::spelling::{block, string};

/// A row on each line, with any comment, where the variants of these enums are in scope.
fn rows<T: Debug>(enums: &[&str], rows: &[T], comment: impl Fn(&T) -> &'static str) -> String {
    if rows.is_empty() {
        return "&[]".to_owned();
    }
    let lines = rows.iter().map(|row| match comment(row) {
        "" => format!("    {row:?},\n"),
        comment => {
            format!("    /* {} */ {row:?},\n", comment.replace(['*', '/'], "_").escape_debug())
        }
    });
    let rows = format!("&[\n{}]", String::from_iter(lines));
    match enums {
        [] => rows,
        _ => format!("{{ use {{{}::*}}; {rows} }}", enums.join("::*, ")),
    }
}

/// Many short values on each line.
fn filled<T: Debug>(values: &[T]) -> String {
    let line = |values: &[T]| format!("{values:?}").trim_matches(['[', ']']).to_owned();
    slice(values.chunks(if size_of::<T>() > 2 { 12 } else { 6 }).map(line))
}

fn texts(catalog: &Catalog) -> String {
    let mut source = "\"\\\n".to_owned();
    for text in catalog.text.split_terminator('\0') {
        // Rust drops the spaces at the start of a continued line.
        let text = text.escape_default().to_string();
        let text = text.strip_prefix(' ').map_or(text.clone(), |rest| format!("\\x20{rest}"));
        source += &format!("    {text}\\0\\\n");
    }
    source + "\""
}

impl Printer {
    pub fn catalog(&mut self, catalog: &'static Catalog) -> String {
        let mut fillers = vec![String::new(); catalog.gap_fillers.len()];
        for function in catalog.functions {
            if let Lookup::ExportOr(filler) = function.lookup {
                let name = escape(catalog.text(function.symbol));
                fillers[usize::from(filler.0)] = format!("Address::of(gaps::{name} as _)");
            }
        }
        // A form's static is named after the first property that has it.
        for property in catalog.all_properties() {
            let form = property.query().map_or(property.form(), |(read, _)| read.form);
            if matches!(property.origin, Origin::Read(_) | Origin::Derived(..)) {
                self.form(form, property.name());
            }
        }
        let baseline =
            catalog.baseline.map(|(scope, first)| format!("(Scope::{scope:?}, {first:?})"));
        structure!("Catalog" {
            text: texts(catalog),
            text_starts: filled(catalog.text_starts),
            text_lists: filled(catalog.text_lists),
            numbers: filled(catalog.numbers),
            versions: slice(catalog.versions.iter().copied().map(version)),
            extensions: rows(&["Scope"], catalog.extensions, |row| catalog.text(row.name)),
            extension_lists: filled(catalog.extension_lists),
            functions: rows(&["Lookup"], catalog.functions, |row| catalog.text(row.symbol)),
            aliases: rows(&["Lookup"], catalog.aliases, |row| catalog.text(row.function.symbol)),
            fallbacks: rows(&[], catalog.fallbacks, |row| catalog.text(row.name)),
            gap_fillers: slice(fillers),
            properties: rows(&["Origin", "Scope"], catalog.properties, |row| catalog.text(row.name)),
            conditions: rows(&["Condition", "Operator"], catalog.conditions, |_| ""),
            cases: rows(&[], catalog.cases, |_| ""),
            parts: rows(&["Part"], catalog.parts, |_| ""),
            reads: slice(catalog.reads.iter().map(|read| self.read(read, "reply"))),
            forms: slice(catalog.forms.iter().map(|form| self.form(form, "value"))),
            resolvers: slice(catalog.resolvers.iter().map(|resolver| self.resolver(resolver))),
            listers: slice(catalog.listers.iter().map(|lister| self.lister(*lister))),
            baseline: option(baseline),
            operations: format!("{:?}", catalog.operations),
            other_names: format!("{:?}", catalog.other_names),
        })
    }

    fn lister(&mut self, lister: &dyn Any) -> String {
        match lister.downcast_ref() {
            Some(other) => self.other_api(other),
            None => family(lister.downcast_ref().expect("there are two kinds")),
        }
    }
}

fn family(family: &Family) -> String {
    structure!("&Family" {
        name: string(family.name),
        list: c_string(family.list),
        describe: c_string(family.describe),
        create: c_string(family.create),
        error: option(family.error.map(c_string)),
        extra_outputs: family.extra_outputs,
    })
}

#[cfg(test)]
#[test]
fn the_printed_text_is_the_text_whose_offsets_were_taken() {
    let catalog = Catalog { text: " a \\u{0} \"b\"\n\0\0é\0z\0", ..Catalog::EMPTY };
    assert_eq!(syn::parse_str::<syn::LitStr>(&texts(&catalog)).unwrap().value(), catalog.text);
}
