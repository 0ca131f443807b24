//! Two releases of ONNX Runtime through the newer one's header, each held against its own header.

use std::collections::BTreeSet;
use std::path::Path;

use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, installed, need};

use super::{generate_example, on_example, program_for, targets};
use crate::entries;

const ORACLE: &str = r#"
#include <stdio.h>
#include <onnxruntime/core/session/onnxruntime_c_api.h>
int main(void) {
    const OrtApi *api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    char **names;
    int count;
    printf("%zu\nversion %s\n", sizeof *api / sizeof(void *), OrtGetApiBase()->GetVersionString());
    if (api->GetAvailableProviders(&names, &count)) return 1;
    for (int index = 0; index < count; index++) printf("provider %s\n", names[index]);
}"#;

/// How many fields a release's struct has, and what a C program prints of that release.
fn from_c(release: &Path, scratch: &Scratch) -> (usize, String) {
    let (source, program) = (scratch.write("oracle.c", ORACLE), scratch.join("oracle"));
    let mut gcc = command("gcc");
    gcc.arg(source).arg("-o").arg(&program).arg("-I").arg(release.join("include"));
    gcc.arg("-L")
        .arg(release.join("lib"))
        .args(["-lonnxruntime", "-Wl,--allow-shlib-undefined"])
        .out();
    let out = command(&program).env("LD_LIBRARY_PATH", release.join("lib")).out();
    let (fields, rest) = out.split_once('\n').unwrap();
    (fields.parse().unwrap(), rest.to_owned())
}

#[test]
fn a_release_has_the_fields_of_its_own_header_and_no_newer_one() {
    let (new, old) =
        (need!(installed::file("onnxruntime")), need!(installed::file("onnxruntime-1.16")));
    let (headers, scratch) = (new.join("include"), Scratch::default());
    let mut generate = generate_example(&scratch, "onnxruntime");
    let main = "examples/onnxruntime/providers.rs";
    let program =
        program_for(&scratch, generate.env("CPATH", &headers), "onnxruntime", main).build();

    for (release, last_line) in [(&new, "there are adapters"), (&old, "lora needs version 1.20")] {
        let (fields, printed) = from_c(release, &scratch);
        let ran = program().env("CAPGEN_ONNXRUNTIME_PATH", release).exits(0);
        assert_has!(ran.out, printed, last_line);
        assert_eq!(ran.err, "", "it complains when it is asked for a later version");

        let mut probe = on_example("probe --json", "onnxruntime");
        let all = targets(probe.env("CPATH", &headers).env("CAPGEN_ONNXRUNTIME_PATH", release));
        let (present, absent): (Vec<_>, Vec<_>) =
            entries(&all[0]["functions"]).partition(|(_, function)| function["route"] == "native");
        assert_eq!(present.len(), fields);
        let reasons = BTreeSet::from_iter(absent.iter().map(|(_, own)| own["reason"].as_str()));
        assert_eq!(
            Vec::from_iter(reasons),
            Vec::from_iter((release == &old).then_some(Some("version")))
        );
    }
}
