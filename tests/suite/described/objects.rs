//! Each kind of object, on a library that is made to show what real drivers don't.

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, fake, root};
use serde_json::json;

use super::program_for;
use crate::{capgen, capgen_in, generate_in, items};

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
    assert_eq!(objects[3]["properties"], json!({ "canvas_names": "KIT_paint" }));

    // The real canvas is always the second.
    let saved = scratch.write("saved.json", report.to_string());
    for variable in ["CAPGEN_REPLAY", "CAPGEN_POSE"] {
        let out = part("elsewhere").env(variable, &saved).out();
        assert_eq!(out, "1.0 false\n4.2 true\n4.2 true\nnot-enabled yes\n", "{variable}");
    }
    let mut why = capgen("why KIT_blend --report");
    assert_has!(
        why.arg(&saved).arg("--api").arg(&inputs).run().out,
        "no  object Canvas.0",
        "yes object Canvas.1"
    );

    report["apis"]["kit"]["objects"] = json!([]);
    let saved = scratch.write("without.json", report.to_string());
    assert_has!(
        capgen_in(&scratch, "diff saved.json without.json").exits(1).out,
        "- object Canvas.1"
    );
    let out = part("elsewhere").env("CAPGEN_REPLAY", &saved).out();
    assert_has!(out, "the report does not say what any Canvas has", "not-enabled yes");
}
