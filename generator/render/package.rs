//! What makes a generated crate a package: its features, its metadata and its licence texts.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::docs;
use crate::model::Model;

/// A registry refuses a longer one.
const MAX_KEYWORD_BYTES: usize = 20;

/// A feature of a generated crate, which turns on the run-time crate's feature of the same name.
#[derive(Serialize)]
pub struct Feature {
    pub name: &'static str,
    doc: &'static str,
    /// Another feature of the generated crate that it turns on.
    implies: Option<&'static str>,
}

/// The one list from which the manifest, the README and the crate's docs are written.
pub fn features(model: &Model) -> Vec<Feature> {
    let feature = |name, implies, doc| Feature { name, doc, implies };
    let calls =
        "Adds `calls`, in which functions take slices and owned handles, and return results.";
    let serde = "Adds `Library::report`, which describes this machine as data that can be saved.";
    let trace = "Adds `CAPGEN_TRACE` and `Options::trace`, which log each call.";
    let replay = "Lets `CAPGEN_REPLAY` show the program a recorded machine, without any driver.";
    let pose = "Lets `CAPGEN_POSE` limit this machine's driver to what a recorded machine has.";
    let isolate = "Adds `load_isolated`, which survives a driver that crashes or hangs.";
    let common = [
        (!model.calls.functions.is_empty()).then(|| feature("calls", None, calls)),
        Some(feature("serde", None, serde)),
        Some(feature("trace", None, trace)),
        Some(feature("replay", Some("serde"), replay)),
        Some(feature("pose", Some("replay"), pose)),
        (!model.search.bitcode).then(|| feature("isolate", None, isolate)),
    ];
    let extras = model.backend.extras.iter().map(|extra| feature(extra.name, None, extra.doc));
    common.into_iter().flatten().chain(extras).collect()
}

/// The values of the manifest's `[package]`, each written as TOML.
pub fn metadata(model: &Model) -> Json {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let package = &model.package;
    let version = package.version.as_ref().map(toml::Spanned::get_ref);
    let usual_description = format!("Bindings that load {} at run time", model.title);
    let usual_keywords = [&model.name, "bindings", "ffi"];
    let keywords = package.keywords.clone().unwrap_or_else(|| {
        let keywords = usual_keywords.into_iter().filter(|word| word.len() <= MAX_KEYWORD_BYTES);
        keywords.map(str::to_owned).collect()
    });
    json!({
        "name": quoted(&model.crate_name),
        "version": quoted(version.map_or(env!("CARGO_PKG_VERSION"), String::as_str)),
        "description": quoted(package.description.as_ref().unwrap_or(&usual_description)),
        "license": model.license.as_deref().map(quoted),
        "repository": package.repository.as_deref().map(quoted),
        "keywords": toml::Value::from(keywords).to_string(),
    })
}

/// A line of the manifest for each crate that types are taken from.
pub fn dependencies(model: &Model) -> Vec<String> {
    model.dependencies.iter().map(|(name, keys)| format!("{name} = {keys}")).collect()
}

pub fn readme(model: &Model) -> Json {
    let prose = |text: &String| docs::comment(0, [text]).concat().trim().to_owned();
    json!({
        "name": model.crate_name,
        "crate": model.crate_identifier(),
        "license": model.license.as_ref().map(prose),
        "credit": model.package.credit.as_ref().map(prose),
    })
}

/// capgen's own licence texts, which go with every copy of its code.
pub fn licences() -> [(String, String); 2] {
    let apache = ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE"));
    let mit = ("LICENSE-MIT", include_str!("../../LICENSE-MIT"));
    [apache, mit].map(|(name, text)| (name.to_owned(), text.replace("\r\n", "\n")))
}

/// Whether the crate is one of capgen's own or extends one, so that capgen's licence texts are its.
pub fn has_our_licence(model: &Model) -> bool {
    model.crate_name.starts_with("capgen-")
        && model.license.as_deref() == Some(env!("CARGO_PKG_LICENSE"))
}
