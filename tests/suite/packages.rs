//! What a registry needs of our crates, and of a crate that a user generates.

use std::collections::BTreeSet;
use std::path::Path;

use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, root};
use serde_json::Value;

use crate::{capgen_in, entries, items};

fn packages_in(folder: &Path) -> Vec<Value> {
    let mut cargo = command(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(folder);
    items(&cargo.exits(0).json()["packages"]).to_vec()
}

fn is_published(package: &Value) -> bool {
    package["publish"].is_null()
}

fn published() -> Vec<Value> {
    packages_in(root()).into_iter().filter(is_published).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a text"))
}

/// A file in the package's folder.
fn read(package: &Value, file: &str) -> String {
    let path = Path::new(text(&package["manifest_path"])).with_file_name(file);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn assert_described(package: &Value) {
    let name = &package["name"];
    for key in ["description", "license", "readme", "rust_version"] {
        assert!(package[key].is_string(), "{name} has no {key}");
    }
    for key in ["keywords", "categories"] {
        assert!((1..=5).contains(&items(&package[key]).len()), "{name} needs 1 to 5 {key}");
    }
    assert!(items(&package["keywords"]).iter().all(|word| text(word).len() <= 20), "{name}");
    assert_eq!(package["metadata"]["docs"]["rs"]["all-features"], true, "{name}");
    let readme = read(package, text(&package["readme"]));
    assert!(readme.starts_with(&format!("# {}\n", text(name))), "{name} has another's README");
    // A registry has nothing to resolve a relative link against.
    let mut links = readme.split("](").skip(1);
    assert!(links.all(|link| link.starts_with("https://")), "{name} has a relative link");
}

/// The names in the first column of the tables that follow the heading "Features".
fn listed_features(docs: &str) -> BTreeSet<&str> {
    let (_, section) = docs.split_once("# Features\n").expect("there is a section on features");
    let rows =
        section.lines().filter_map(|line| line.trim_start_matches("//! ").strip_prefix("| `"));
    rows.filter_map(|row| row.split('`').next()).collect()
}

fn assert_features_are_listed(package: &Value) {
    let name = &package["name"];
    // Cargo makes a feature of each optional dependency, and the facade's are our own crates.
    let is_public = |feature: &&str| {
        *feature != "default" && !feature.starts_with("__") && !feature.starts_with("capgen-")
    };
    let features = entries(&package["features"]).map(|(feature, _)| feature.as_str());
    let features = BTreeSet::from_iter(features.filter(is_public));
    let readme = read(package, text(&package["readme"]));
    assert_eq!(listed_features(&readme), features, "in the README of {name}");

    let library = items(&package["targets"]).iter().find(|target| target["kind"][0] == "lib");
    let source = std::fs::read_to_string(text(&library.unwrap()["src_path"])).unwrap();
    if !source.lines().next().unwrap().ends_with("README.md\")]") {
        assert_eq!(listed_features(&source), features, "in the docs of {name}");
    }
}

#[test]
fn only_what_users_need_is_published() {
    for package in packages_in(root()) {
        let manifest = Path::new(text(&package["manifest_path"]));
        let is_ours_alone =
            ["tests", "examples"].iter().any(|folder| manifest.starts_with(root().join(folder)));
        assert_eq!(is_published(&package), !is_ours_alone, "{}", package["name"]);
    }
}

#[test]
fn each_published_crate_is_described_and_has_the_licence_texts() {
    for package in published() {
        assert_described(&package);
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let ours = std::fs::read_to_string(root().join(licence)).unwrap();
            assert!(read(&package, licence) == ours, "{licence} of {}", package["name"]);
        }
    }
}

#[test]
fn each_published_crate_lists_its_features_in_its_readme_and_its_docs() {
    published().iter().for_each(assert_features_are_listed);
}

#[test]
fn the_published_crates_have_one_version_and_pin_each_other_to_it() {
    let packages = published();
    let version = text(&packages[0]["version"]);
    for package in &packages {
        assert_eq!(package["version"], version, "{}", package["name"]);
        let by_path =
            items(&package["dependencies"]).iter().filter(|other| other["path"].is_string());
        // Cargo leaves a dev-dependency without a version out of the package.
        for other in by_path.filter(|other| other["kind"] != "dev") {
            assert_eq!(other["req"], format!("={version}"), "{other} in {}", package["name"]);
        }
    }
}

/// A folder with a header, and its description in `tiny.toml`.
fn tiny_library(keys: &str) -> Scratch {
    let folder = Scratch::default();
    folder.write("tiny.h", "int tiny(void);\n");
    let usual = "name = 'tiny'\nheaders = ['tiny.h']\nlibraries.linux = ['libtiny.so']\nextensions.core.functions = ['*']";
    folder.write("tiny.toml", format!("{usual}\n{keys}\n"));
    folder
}

#[test]
fn a_users_crate_can_be_published_unless_its_runtime_is_a_copy() {
    let folder = tiny_library(
        r#"license = "Zlib"
        [package]
        version = "2.1.0-rc.1"
        description = 'The "tiny" library'
        repository = "https://example.com/tiny"
        credit = "From <b>Tiny</b>'s [header](x).""#,
    );
    let generate = |flags: &str| {
        capgen_in(&folder, &format!("generate tiny.toml --out out {flags}")).out();
        packages_in(&folder.join("out/tiny")).remove(0)
    };
    assert!(!is_published(&generate("")) && !is_published(&generate("--runtime shared")));
    assert!(folder.join("out/capgen-runtime/LICENSE-MIT").exists());

    let ours = published().remove(0);
    let package = generate(&format!("--runtime {}", text(&ours["version"])));
    assert!(is_published(&package));
    assert_features_are_listed(&package);
    assert_eq!(
        ["version", "description", "repository"].map(|key| text(&package[key])),
        ["2.1.0-rc.1", "The \"tiny\" library", "https://example.com/tiny"]
    );
    assert_has!(read(&package, "README.md"), r"From \<b\>Tiny\</b\>'s \[header\](x).");
    // The licence is the user's, and so is the place for its text.
    assert!(!folder.join("out/tiny/LICENSE-MIT").exists());
}

#[test]
fn a_crates_version_has_three_numbers() {
    for version in ["1.2", "v1.2.3", "1.2.3.4", ""] {
        let folder = tiny_library(&format!("package.version = '{version}'"));
        let said = capgen_in(&folder, "generate tiny.toml --out out").exits(2).err;
        assert_has!(said, "can't be the version of a crate", "tiny.toml:5");
    }
}
