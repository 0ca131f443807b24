//! A first description of a bare header.

use std::path::{Path, PathBuf};

use toml::{Spanned, Value};

use crate::describe::NOWHERE;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::import::header::Headers;

pub fn import(header: &Path, include_paths: &[PathBuf]) -> Result<Facts> {
    let headers = Headers {
        names: vec![Spanned::new(NOWHERE, header.display().to_string())],
        folder: std::env::current_dir().ok(),
        include_paths: include_paths.to_vec(),
        ..Headers::default()
    };
    let facts = headers.import()?.facts;
    if facts.functions.is_empty() {
        return Err(Error::new(format!("{} declares no function", header.display())));
    }
    Ok(facts)
}

/// `folder` is where the description will be saved.
pub fn describe(
    header: &Path,
    name: Option<&str>,
    include_paths: &[PathBuf],
    folder: &Path,
) -> Result<String> {
    let facts = import(header, include_paths)?;
    let stem = header.file_stem().unwrap_or_default().to_string_lossy();
    let name =
        name.map_or_else(|| stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), str::to_owned);
    let library = name.strip_prefix("lib").unwrap_or(&name);
    let from_folder = |path: &Path| {
        let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).ok();
        let relative = || pathdiff::diff_paths(absolute(path)?, absolute(folder)?);
        let moved = (path.is_relative() && path.exists()).then(relative).flatten();
        Value::from(moved.as_deref().unwrap_or(path).display().to_string())
    };

    let mut lines = vec![
        "format = 1".to_owned(),
        format!("name = {}", Value::from(name.as_str())),
        format!("headers = [{}]", from_folder(header)),
    ];
    if !include_paths.is_empty() {
        lines.push(format!(
            "include_paths = {}",
            Value::Array(include_paths.iter().map(|it| from_folder(it)).collect())
        ));
    }
    let [linux, macos, windows] =
        [format!("lib{library}.so"), format!("lib{library}.dylib"), format!("{library}.dll")]
            .map(Value::from);
    lines.extend([
        "# These names are guesses. Put the versioned one first, such as \"libfoo.so.1\"."
            .to_owned(),
        format!("libraries = {{ linux = [{linux}], macos = [{macos}], windows = [{windows}] }}\n"),
        "# A table exists only if all of its functions do. Move those that some builds of the"
            .to_owned(),
        "# library lack into extensions of their own, or mark them `optional`.".to_owned(),
        "[extensions.core]\nfunctions = [".to_owned(),
    ]);
    lines.extend(
        facts.functions.keys().map(|function| format!("    {},", Value::from(function.as_str()))),
    );
    lines.extend(facts.unbindable.iter().map(|(function, why)| format!("    # {function}: {why}")));
    Ok(lines.join("\n") + "\n]\n")
}
