//! Comparing declarations with what a library file exports. The file is read, not loaded.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use object::{BinaryFormat, Object, ObjectSymbol, ReadCache, SymbolKind};

use super::terminal::{STRONG, paint, plain};
use crate::error::{Error, Result};
use crate::facts::{Facts, Lookup};

pub fn compare(facts: &Facts, library: &Path) -> Result<String> {
    let file = ReadCache::new(File::open(library).map_err(Error::io("read", library))?);
    let exported = functions(&file).map_err(|error| {
        Error::new(format!("{} is not a shared library: {error}", library.display()))
    })?;
    let mut declared: BTreeSet<_> = facts.unbindable.keys().cloned().collect();
    for (name, function) in &facts.functions {
        declared.insert(function.export.as_ref().unwrap_or(name).clone());
        if let Lookup::Versioned { per_thread: Some((export, _)), .. } = &function.lookup {
            declared.insert(export.clone());
        }
    }

    let mut text = format!("{} functions are in both.\n", (&declared & &exported).len());
    for (side, names) in [("library", &declared - &exported), ("header", &exported - &declared)] {
        text += &format!("{}\n", paint(STRONG, format_args!("The {side} lacks {}:", names.len())));
        text.extend(names.iter().map(|name| format!("  {}\n", plain(name))));
    }
    Ok(text)
}

fn functions(file: &ReadCache<File>) -> object::Result<BTreeSet<String>> {
    let object = object::File::parse(file)?;
    let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
    if object.format() == BinaryFormat::Elf {
        let functions = object
            .dynamic_symbols()
            .filter(|it| it.kind() == SymbolKind::Text && !it.is_undefined());
        return functions.map(|symbol| symbol.name_bytes().map(text)).collect();
    }
    // Mach-O puts an underscore before each C name.
    let skip = usize::from(object.format() == BinaryFormat::MachO);
    Ok(object
        .exports()?
        .iter()
        .map(|export| text(export.name().get(skip..).unwrap_or_default()))
        .collect())
}
