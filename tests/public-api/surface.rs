//! What our crates promise their users, as lines that only a breaking change can take away.
//!
//! No line says where an item is defined. Each item is described once, under one of its public paths,
//! and each of its other paths is a line `pub use THAT as OTHER`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use capgen_tests::Scratch;
use public_api::PublicItem;
use regex::Regex;
use serde_json::{Value, json};

use crate::docs::{Docs, Id, each_id};

pub type Lines = BTreeSet<String>;

/// `earlier` are the lines of each release, oldest first. An item stays under the path that they use.
pub fn of(docs: Docs, earlier: &[Lines]) -> Lines {
    let (ages, mut names, mut lines) = (ages(earlier), BTreeMap::new(), Lines::new());
    for (id, mut paths) in docs.public_paths() {
        let age = |path: &str| ages.get(path).copied().unwrap_or(usize::MAX);
        paths.sort_by_cached_key(|path| (age(path), path.matches("::").count(), path.clone()));
        if docs.is_module(id) {
            lines.extend(paths.iter().map(|path| format!("pub mod {path}")));
            continue;
        }
        let name = match docs.index.get(&id) {
            Some(item) if item["inner"]["variant"].is_null() => {
                names.entry(id).or_insert(paths.remove(0)).clone()
            }
            _ => docs.paths.get(&id).map_or("_".to_owned(), |_| plain_name(&docs, id)),
        };
        lines.extend(paths.iter().map(|path| format!("pub use {name} as {path}")));
    }
    lines.extend(descriptions(&as_one_crate(docs, &names)));
    lines
}

/// The first release that mentions each path.
fn ages(earlier: &[Lines]) -> HashMap<&str, usize> {
    let path = Regex::new(r"(?-u)\w+(::\w+)+").unwrap();
    let mut ages = HashMap::new();
    for (age, lines) in earlier.iter().enumerate().rev() {
        ages.extend(
            lines.iter().flat_map(|line| path.find_iter(line)).map(|path| (path.as_str(), age)),
        );
    }
    ages
}

/// What to call an item that has no public path in our crates, without the private part of its path.
fn plain_name(docs: &Docs, id: Id) -> String {
    let parts = docs.paths[&id]["path"].as_array().unwrap();
    let parts = Vec::from_iter(parts.iter().map(|part| part.as_str().unwrap()));
    match parts[..] {
        ["core" | "alloc" | "std", module, .., name] => format!("{module}::{name}"),
        [home, .., name] if !docs.is_ours(id) => format!("{home}::{name}"),
        _ => parts[parts.len() - 1].to_owned(),
    }
}

/// rustdoc's JSON of a crate without a name, whose root holds the named items and their `impl`s.
fn as_one_crate(mut docs: Docs, names: &BTreeMap<Id, String>) -> Value {
    let mut members = Vec::from_iter(names.keys().copied());
    // An `impl` may be in another crate than its type, which then does not list it.
    for (&id, item) in &docs.index {
        let (block, mut ours) = (&item["inner"]["impl"], Vec::new());
        each_id(&mut json!([block["trait"], block["for"]]), &mut |id| ours.extend(id.as_u64()));
        ours.retain(|&id| docs.is_ours(id));
        members.extend(
            (!ours.is_empty() && ours.iter().all(|id| names.contains_key(id))).then_some(id),
        );
    }
    let plain =
        |&id| (id, json!({ "crate_id": 0, "kind": "struct", "path": [plain_name(&docs, id)] }));
    let paths = BTreeMap::from_iter(docs.paths.keys().map(plain));
    for (id, name) in names {
        let item = docs.index.get_mut(id).unwrap();
        item["name"] = json!(name);
        for kind in item["inner"].as_object_mut().unwrap().values_mut() {
            for list in ["impls", "implementations"] {
                kind.get_mut(list).into_iter().for_each(|list| *list = json!([]));
            }
        }
    }
    let id = docs.crates.into_values().next().unwrap();
    let root = docs.index.get_mut(&id).unwrap();
    (root["name"], root["inner"]["module"]["items"]) = (Value::Null, json!(members));
    let mut whole = docs.header;
    whole["index"] = docs.index.into_iter().map(|(id, item)| (id.to_string(), item)).collect();
    (whole["root"], whole["paths"]) = (json!(id), json!(paths));
    whole
}

/// The lines that describe a crate's items and their members.
fn descriptions(docs: &Value) -> Lines {
    let entry = |id: u32| &docs["index"][id.to_string()];
    let only_private_fields = Regex::new(r"\(_(, _)*\)$").unwrap();
    let scratch = Scratch::default();
    let api = public_api::Builder::from_rustdoc_json(scratch.write("docs.json", docs.to_string()));
    let api = api.omit_blanket_impls(true).build().unwrap();
    let is_trait_impl =
        |item: &&PublicItem| entry(item.id().0)["inner"]["impl"]["trait"].is_object();
    let trait_impls: HashSet<_> = api.items().filter(is_trait_impl).map(PublicItem::id).collect();

    let mut lines = BTreeSet::new();
    for item in api.items() {
        let entry = entry(item.id().0);
        // The trait says which methods there are.
        let is_implied = entry["inner"]["function"].is_object()
            && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent));
        if is_implied || item.parent_id().is_none() || is_no_promise(&entry["inner"]["impl"]) {
            continue;
        }
        let mut line = only_private_fields.replace(&item.to_string(), "").into_owned();
        if let Some(count) = fixed_members(entry) {
            line += &format!(" with exactly {count} members");
        }
        // A function may become `const`, and may not stop being so.
        if entry["inner"]["function"].is_object() {
            lines.insert(line.replacen("pub const ", "pub ", 1));
        }
        // A type may gain a layout, and may not lose it.
        if let Some((_, bare)) = line.strip_prefix("#[repr(").and_then(|rest| rest.split_once("] "))
        {
            lines.insert(bare.to_owned());
        }
        lines.insert(line);
    }
    lines
}

/// Whether an `impl` is an inherent or a negative one, or of a trait that users can't name.
fn is_no_promise(block: &Value) -> bool {
    let name = block["trait"]["path"].as_str().and_then(|path| path.rsplit("::").next());
    let is_hidden = name.is_none_or(|name| ["Freeze", "UnsafeUnpin"].contains(&name));
    block.is_object() && (is_hidden || block["is_negative"] == true)
}

/// Users can build or match such a type in full, so that one more member would break them.
fn fixed_members(entry: &Value) -> Option<usize> {
    let inner = &entry["inner"];
    let fields = [&inner["struct"]["kind"]["plain"], &inner["variant"]["kind"]["struct"]];
    let members = (fields.iter().find(|shape| shape["has_stripped_fields"] == false))
        .map_or(&inner["enum"]["variants"], |shape| &shape["fields"]);
    let is_open = entry["attrs"].as_array()?.iter().any(|attribute| attribute == "non_exhaustive");
    members.as_array().filter(|_| !is_open).map(Vec::len)
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use capgen_tests::process::{Run, command};

    use super::*;

    const TARGET: &str = "
        #[derive(Clone)] pub struct Target;
        impl Target { pub fn id(&self) -> u8 { 0 } }
        pub mod report { pub struct Report; pub fn read(_: super::Target) {} }";
    const RUNTIME: &str = "
        mod inner { TARGET } pub use inner::*;
        pub struct Options;
        impl From<Options> for Target { fn from(_: Options) -> Self { Self } }";
    const BINDINGS: &str = "
        mod private {
            #[derive(Clone)] pub struct Library(u8);
            impl Library { pub fn open(_: u32) -> runtime::Target { runtime::Target } }
        }
        pub use private::Library;
        pub use runtime::{Target, report};
        pub struct Size { pub width: u8 }
        pub enum Closed { One }
        #[non_exhaustive] pub enum Open { First }
        pub const fn answer() {}";

    /// The edits that move most of the runtime to a crate of its own.
    const SPLIT: [(&str, &str); 2] =
        [("mod inner { TARGET } pub use inner::*;", "pub use base::*;"), ("// empty", "TARGET")];

    /// The promises of the crates above, after these replacements.
    fn after(edits: &[(&str, &str)], earlier: &[Lines]) -> Lines {
        let (scratch, mut files, mut externs) = (Scratch::default(), Vec::new(), Vec::new());
        let edit = |source: &str| {
            edits.iter().fold(source.to_owned(), |text, (old, new)| text.replace(old, new))
        };
        for (name, source) in [("base", "// empty"), ("runtime", RUNTIME), ("bindings", BINDINGS)] {
            let source = edit(source).replace("TARGET", &edit(TARGET));
            let source = scratch.write(&format!("{name}.rs"), source);
            for (tool, flag) in [("rustc", "--emit=metadata"), ("rustdoc", "--output-format=json")]
            {
                let mut tool = command(tool);
                tool.args([
                    flag,
                    "-Zunstable-options",
                    "--edition=2024",
                    "--crate-type=lib",
                    "-L.",
                ]);
                tool.arg(&source).args(&externs).env("RUSTC_BOOTSTRAP", "1");
                tool.current_dir(&*scratch).out();
            }
            externs.push(format!("--extern={name}"));
            files.push(scratch.join(format!("doc/{name}.json")));
        }
        of(Docs::read(&files), earlier)
    }

    fn lost_by(edits: &[(&str, &str)]) -> Vec<String> {
        static RELEASED: LazyLock<[Lines; 1]> = LazyLock::new(|| [after(&[], &[])]);
        RELEASED[0].difference(&after(edits, &*RELEASED)).cloned().collect()
    }

    #[test]
    fn moves_and_additions_lose_nothing() {
        let lost = lost_by(&[
            ("inner", "moved"),
            ("private", "elsewhere"),
            ("Library(u8);", "Library { a: u8, b: u8 }"),
            ("derive(Clone)", "derive(Clone, Debug)"),
            ("pub struct Size", "#[repr(transparent)] pub struct Size"),
            ("pub fn open", "pub fn more() {} pub const fn open"),
            ("First", "First, Second"),
            ("pub enum Closed", "pub use runtime::Options as A; pub enum Closed"),
        ]);
        assert_eq!(lost, [""; 0]);
    }

    #[test]
    fn a_split_into_crates_loses_nothing() {
        assert_eq!(lost_by(&SPLIT), [""; 0]);
    }

    #[test]
    fn a_break_behind_a_re_export_loses_a_line() {
        let breaks = [
            ("#[derive(Clone)] pub struct Target", "pub struct Target"),
            ("fn id(", "fn number("),
            ("pub fn read", "fn read"),
            ("impl From<Options> for Target { fn from(_: Options) -> Self { Self } }", ""),
        ];
        let lost = [
            "impl clone::Clone for bindings::Target",
            "impl convert::From<runtime::Options> for bindings::Target",
            "pub fn bindings::Target::id(&self) -> u8",
            "pub fn bindings::report::read(bindings::Target)",
            "pub use bindings::report::read as runtime::report::read",
        ];
        assert_eq!(lost_by(&[&SPLIT[..], &breaks].concat()), lost);
    }

    #[test]
    fn each_break_loses_a_line() {
        let breaks = [
            ("#[derive(Clone)] pub struct Library", "pub struct Library"),
            ("Library(u8)", "Library(std::cell::Cell<*const u8>)"),
            ("_: u32", "_: u64"),
            ("pub width: u8", "pub width: u8, height: u8"),
            ("One", "One, Two"),
            ("const fn", "fn"),
        ];
        let lost = [
            "impl clone::Clone for bindings::Library",
            "impl marker::Send for bindings::Library",
            "impl marker::Sync for bindings::Library",
            "impl panic::RefUnwindSafe for bindings::Library",
            "pub const fn bindings::answer()",
            "pub enum bindings::Closed with exactly 1 members",
            "pub fn bindings::Library::open(u32) -> bindings::Target",
            "pub struct bindings::Size with exactly 1 members",
        ];
        assert_eq!(lost_by(&breaks), lost);
    }

    #[test]
    fn a_path_that_goes_or_names_another_type_loses_a_line() {
        for replacement in
            ["pub use runtime::report;", "pub use runtime::report; pub struct Target;"]
        {
            let lost = lost_by(&[("pub use runtime::{Target, report};", replacement)]);
            assert!(lost.contains(&"pub use bindings::Target as runtime::Target".to_owned()));
        }
    }
}
