//! Three kinds of context on Mesa's llvmpipe, held against the same questions in C.

use std::collections::BTreeSet;
use std::process::Command;

use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, installed, need, root};
use serde_json::Value;

use super::{generate_example, program_for, supported};
use crate::items;

/// A whole OpenGL takes a minute to compile, and advertised names count without their tables.
const TABLES: &str =
    "egl,GL_common,GL_VERSION_4_3,GL_ES_VERSION_3_0,GL_ARB_instanced_arrays,GL_KHR_debug";

/// Asserts that the contexts are those of the C program. Gives them, and what the program said.
#[track_caller]
fn contexts(
    mut ours: Command,
    mut theirs: Command,
    variables: &[(&str, &str)],
) -> (Vec<Value>, String) {
    let variables = || [("LIBGL_ALWAYS_SOFTWARE", "1")].iter().chain(variables).copied();
    let ran = ours.arg("--json").envs(variables()).exits(0);
    let (err, expected) = (ran.err.clone(), theirs.envs(variables()).out());
    let saved = items(&ran.json()["apis"]["opengl"]["objects"]).to_vec();
    assert_eq!(saved.len(), expected.lines().count());
    for (context, line) in saved.iter().zip(expected.lines()) {
        let [version, size, names] = line.split('|').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        assert_eq!(context["version_text"], version);
        assert_eq!(context["properties"]["GL_MAX_TEXTURE_SIZE"].to_string(), size);
        let mut listed = BTreeSet::from_iter(supported(context));
        listed.retain(|name| !name.contains("_VERSION_") && !["egl", "GL_common"].contains(name));
        assert_eq!(listed, BTreeSet::from_iter(names.split_whitespace()), "{version}");
        let mut refusals = crate::entries(&context["unanswered"]);
        assert_eq!(refusals.find(|(_, why)| why["reason"] == "driver-error"), None);
    }
    assert_eq!(err.matches(": error 0\n").count(), saved.len(), "{err}");
    (saved, err)
}

#[test]
fn each_context_has_its_own_version_extensions_and_functions() {
    need!(installed::file("/usr/share/khronos-api/gl.xml"));
    need!(installed::file("/usr/include/GL/glcorearb.h"));
    let scratch = Scratch::default();
    let oracle = scratch.join("oracle");
    command("gcc")
        .arg(root().join("tests/inputs/contexts.c"))
        .arg("-o")
        .arg(&oracle)
        .arg("-lEGL")
        .out();
    let mut generate = generate_example(&scratch, "opengl");
    generate.args(["--only", TABLES]);
    let program =
        program_for(&scratch, &mut generate, "opengl", "examples/opengl/contexts.rs").build();
    let with = |variables: &[_]| contexts(program(), command(&oracle), variables);

    let (all, err) = with(&[]);
    let [compatibility, core, es] = &all[..] else { panic!("{err}") };
    assert_has!(
        err,
        "at first, no Context is current",
        "core: divisor 3 through glVertexAttribDivisor\n"
    );
    let of_each = |section: &str, name: &str, key: &str| {
        [compatibility, core, es].map(|context| context[section][name][key].clone())
    };
    assert_eq!(of_each("functions", "glBegin", "route"), ["native", "absent", "absent"]);
    assert_eq!(of_each("functions", "glClear", "route"), ["native"; 3]);
    // The core profile lost this in 3.2, and got it back in 4.3.
    assert_eq!(of_each("functions", "glGetPointerv", "route"), ["native", "native", "alias"]);
    assert_eq!(of_each("extensions", "GL_VERSION_3_3", "supported"), [true, true, false]);
    assert_eq!(of_each("extensions", "GL_ES_VERSION_3_0", "supported"), [false, false, true]);

    // An old context has one text of names, and an address for any function.
    let old = ("MESA_GL_VERSION_OVERRIDE", "2.1");
    let (all, err) = with(&[old]);
    assert_eq!(all[0]["functions"]["glVertexAttribDivisor"]["route"], "alias");
    assert_has!(err, "compatibility: divisor 3 through glVertexAttribDivisorARB\n");
    let (all, _) = with(&[old, ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_instanced_arrays")]);
    assert_eq!(all[0]["functions"]["glVertexAttribDivisor"]["route"], "absent");

    // `GL_KHR_debug` has both names of each function, and its second name is for OpenGL ES.
    let routes = |disabled| {
        let mut program = program();
        program.arg("--json").env("LIBGL_ALWAYS_SOFTWARE", "1").env("CAPGEN_DISABLE", disabled);
        program.envs([("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLES_VERSION_OVERRIDE", "3.0")]);
        let report = program.exits(0).json();
        let all = items(&report["apis"]["opengl"]["objects"]).iter();
        Vec::from_iter(all.map(|own| own["functions"]["glPopDebugGroup"]["route"].clone()))
    };
    assert_eq!(routes(""), ["native", "native", "alias"]);
    assert_eq!(routes("GL_KHR_debug"), ["absent"; 3]);

    // A mask takes versions away, and gives a core context no removed function back.
    let (all, _) = with(&[("CAPGEN_MAX_VERSION", "opengl=2.1")]);
    assert_eq!(all[1]["extensions"]["GL_VERSION_3_0"]["reason"], "disabled");
    assert_eq!(all[1]["functions"]["glBegin"]["route"], "absent");
}
