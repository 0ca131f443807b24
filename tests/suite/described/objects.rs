//! Each kind of object, on a library that is made to show what real drivers don't.

use std::path::Path;

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, fake, root};
use serde_json::json;

use super::program_for;
use crate::{capgen_in, generate_in, items};

#[test]
fn objects_are_targets_of_their_own_and_have_a_place_in_reports() {
    let (scratch, inputs) = (Scratch::default(), root().join("tests/inputs/objects"));
    let library = scratch.join("libkit.so");
    fake::compile(&library, &[&inputs.join("kit.c")]);
    let mut generate = generate_in(&scratch, "");
    let project =
        program_for(&scratch, generate.arg(&inputs), "kit", "tests/inputs/objects/main.rs");
    let program = project.build();
    let part = |name: &str| {
        let mut command = program();
        command.arg(name).env("CAPGEN_KIT_PATH", &library);
        command
    };
    for name in ["hubs", "sessions", "canvases", "masks", "threads"] {
        part(name).out();
    }
    project.assert_tidy("kit");

    let mut report = part("save").exits(0).json();
    let objects = items(&report["apis"]["kit"]["objects"]);
    let place = |saved: &serde_json::Value| json!([saved["id"], saved["parent"], saved["version"]]);
    let expected = json!([
        ["Hub.0", "library", "1.5"],
        ["Hub.0.0", "Hub.0", "1.5"],
        ["Session.0", "Hub.0.0", "1.5"],
        ["Canvas.0", "library", "1.0"],
        ["Canvas.1", "library", "4.2"],
    ]);
    assert_eq!(json!(Vec::from_iter(objects.iter().map(place))), expected);
    assert_eq!(objects[2]["enabled"], json!(["fast"]));
    assert_eq!(objects[2]["extensions"]["KIT_copy"]["reason"], "not-enabled");
    let refusal = &objects[3]["extensions"]["KIT_blend"];
    assert_has!(refusal["detail"], "this Canvas");
    assert_eq!(objects[3]["properties"], json!({ "canvas_names": "KIT_paint" }));

    // The real canvas is always the second.
    let saved = scratch.write("saved.json", report.to_string());
    for variable in ["CAPGEN_REPLAY", "CAPGEN_POSE"] {
        let out = part("elsewhere").env(variable, &saved).out();
        assert_eq!(out, "1.0 false\n4.2 true\n4.2 true\nnot-enabled yes\n", "{variable}");
    }
    the_commands_ask_saved_objects(&scratch, &inputs);

    report["apis"]["kit"]["objects"] = json!([]);
    let saved = scratch.write("without.json", report.to_string());
    assert_has!(
        capgen_in(&scratch, "diff saved.json without.json").exits(1).out,
        "- object Canvas.1"
    );
    let out = part("elsewhere").env("CAPGEN_REPLAY", &saved).out();
    assert_has!(out, "the report does not say what any Canvas has", "not-enabled yes");
    let mut generate = capgen_in(&scratch, "generate --out none --from-report without.json --");
    assert_has!(generate.arg(&inputs).exits(0).err, "warning: kit: ", "`report_with`");
}

/// Of the canvases in `saved.json`, both paint and the second blends.
fn the_commands_ask_saved_objects(scratch: &Scratch, description: &Path) {
    for api in [None, Some(description)] {
        let ask = |command: &str, about: &str| {
            let mut command = capgen_in(scratch, &format!("{command} --report saved.json"));
            command.args(["--api".as_ref()].into_iter().chain(api).filter(|_| api.is_some()));
            command.args(["--", about]);
            command
        };
        assert_has!(ask("why", "KIT_blend").out(), "no  object Canvas.0", "yes object Canvas.1");
        assert_has!(ask("check", "KIT_paint and KIT_blend").out(), "yes kit object Canvas.1");
        assert_has!(ask("check", "not KIT_blend").out(), "yes kit object Canvas.0");
        assert_has!(ask("check", "not KIT_paint").exits(1).out, "no  kit object Canvas.1");
        // What a session has enabled was the program's choice, and says nothing of the machine.
        assert!(!ask("check", "not KIT_copy").exits(1).out.contains("Session"));
    }
    capgen_in(scratch, "generate --out some --from-report saved.json --").arg(description).out();
    assert_has!(scratch.read("some/kit/src/objects.rs"), "fn is_kit_blend_supported");
    assert_has!(capgen_in(scratch, "probe --html --report saved.json").out(), ">Canvas");
}
