//! APIs whose discovery is a description alone, each generated from its installed header.

mod cuda_libraries;
mod curand;
mod egl;
mod extending;
mod guide;
mod hip;
mod layouts;
mod level_zero;
mod mistakes;
mod nvml;
mod objects;
mod onnxruntime;
mod openal;
mod opengl;
mod other_apis;
mod shapes;
mod vulkan;

use std::path::{Path, PathBuf};
use std::process::Command;

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, fake, root};
use serde_json::Value;

use crate::{capgen, generate_in, items};

/// The command, with one of the examples as its last argument.
fn on_example(arguments: &str, example: &str) -> Command {
    let mut command = capgen(arguments);
    command.arg(root().join("examples").join(example));
    command
}

/// Generates one of the examples for a `Project`.
fn generate_example(scratch: &Scratch, example: &str) -> Command {
    let mut command = generate_in(scratch, "");
    command.arg(root().join("examples").join(example));
    command
}

/// A program of the checkout, with the bindings that this command generates.
fn program_for<'a>(
    scratch: &'a Scratch,
    generate: &mut Command,
    api: &'a str,
    main: &str,
) -> Project<'a> {
    assert_eq!(generate.exits(0).err, format!("wrote out/{api}\n"));
    let project = Project::new(scratch, api, &[(&format!("{api}-bindings"), api)], &read(main));
    project.with_features(&["pose", "trace"])
}

/// The targets of the one API that a run of `probe --json` reports, which must also replay.
#[track_caller]
fn targets(probe: &mut Command) -> Vec<Value> {
    let report = probe.exits(0).json();
    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, report.to_string()).unwrap();
    assert!(
        probe.env("CAPGEN_REPLAY", saved.path()).exits(0).json() == report,
        "it replays as another"
    );
    let (_, api) = crate::entries(&report["apis"]).next().unwrap();
    assert_eq!(api["error"], Value::Null);
    items(&api["targets"]).to_vec()
}

/// The extensions that a target supports.
fn supported(target: &Value) -> Vec<&str> {
    let all = crate::entries(&target["extensions"]);
    all.filter(|(_, verdict)| verdict["supported"] == true).map(|(name, _)| &**name).collect()
}

/// Asserts that a target has each of these properties with its value.
#[track_caller]
fn assert_properties(target: &Value, expected: Value) {
    for (name, value) in crate::entries(&expected) {
        assert_eq!(&target["properties"][name], value, "{name}: {}", target["unanswered"][name]);
    }
}

/// One of `tests/fakes`, compiled against the vendor's header.
fn compile_fake(scratch: &Scratch, name: &str, include: &Path) -> PathBuf {
    let library = scratch.join(format!("lib{name}.so"));
    fake::compile(&library, &[&root().join(format!("tests/fakes/{name}.c")), &"-I", &include]);
    library
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

#[test]
fn the_descriptions_of_apis_with_objects_are_short() {
    for name in ["vulkan", "opengl", "openal", "onnxruntime"] {
        assert!(read(&format!("examples/{name}/api.toml")).lines().count() <= 150, "{name}");
    }
}
