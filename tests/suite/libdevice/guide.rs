//! Importing a guide into a user's own description. This guide is made up, in NVIDIA's layout.

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, facts};

use crate::{capgen_in, entries};

fn entry(number: u32, name: &str, prototype: &str) -> String {
    format!(
        "3.{number}. {name}\nPrototype:\n{prototype}\nDescription:\nWobbles [its] input.\nReturns:\nThe wobble.\n\
         Library Availability:\nCompute 2.0: Yes\nCompute 3.0: Yes\n\n"
    )
}

#[test]
fn its_text_reaches_the_generated_docs_and_disagreements_are_reported() {
    let scratch = Scratch::default();
    let guide = [
        entry(1, "__nv_cosf", "float @__nv_cosf(float %x)"),
        entry(2, "__nv_sinf", "double @__nv_sinf(float %x)"),
        entry(3, "__nv_wobble", "float @__nv_wobble(float %x)"),
    ];
    scratch.write("guide.txt", guide.concat());
    let warnings = capgen_in(&scratch, "import libdevice --from guide.txt --out mine").exits(0).err;
    assert_has!(
        warnings,
        "gives __nv_sinf as double (float)",
        "has __nv_wobble, and the bitcode does not",
        "none for 347"
    );

    capgen_in(&scratch, "generate mine --only libdevice_trigonometric --out out").out();
    let docs = scratch.read("out/libdevice/src/host/intrinsics/libdevice_trigonometric.rs");
    assert_has!(
        docs,
        r"/// Wobbles \[its\] input.",
        "/// Returns: The wobble.",
        "Compute 3.0: Yes",
        "`float @__nv_cosf(float %x)`"
    );
    assert!(
        entries(&facts("libdevice")["functions"])
            .all(|(_, function)| function.get("manual").is_none()),
        "none of it is built in"
    );
}
