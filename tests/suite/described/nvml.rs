//! The example that describes a part of NVML, whose name is also a built-in API's.

use std::path::Path;
use std::process::Command;

use capgen_tests::fake::Fake;
use capgen_tests::installed::{self, NVML_RELEASES};
use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, need, root};
use serde_json::json;

use super::{assert_properties, generate_example, on_example, read, supported, targets};
use crate::{capgen, capgen_in};

const GPUS: &str = "device; name Server GPU; memory 81920; capability 9 0; ecc 1; power 70000; \
    uuid GPU-0123ABCD-0000-1111-2222-333344445555; address 00000000:3B:00.0; \
    device; name Desktop GPU; memory 8192; capability 8 6; power error 4; \
    device; name Shared GPU; memory error 3; device; name Sliced GPU; memory error 4; mig 1";

fn nvml(arguments: &str, headers: &Path, library: &Path) -> Command {
    let mut command = on_example(arguments, "nvml");
    command.env("CPATH", headers).env("CAPGEN_NVML_PATH", library);
    command
}

#[test]
fn the_real_libraries_and_the_stub_give_no_device_and_say_why() {
    let headers = need!(installed::nvml_headers());
    for release in &NVML_RELEASES[2..] {
        let library = need!(installed::nvml(release), continue);
        let all = targets(&mut nvml("probe --json", &headers, &library));
        let [library] = &all[..] else { panic!("there is a device: {all:?}") };
        assert_eq!(library["error_kind"], "no-device");
        assert_has!(library["error"], "nvmlInit_v2 returned NVML_ERROR_DRIVER_NOT_LOADED (9)");
        assert_eq!(supported(library), [""; 0], "an export proves nothing");
    }
}

#[test]
fn each_gpu_supports_only_what_it_answers_for() {
    let (headers, scratch) = (need!(installed::nvml_headers()), Scratch::default());
    let fake = need!(Fake::nvml(GPUS));
    let all = targets(&mut nvml("probe --json", &headers, &fake.path));
    let [library, server, desktop, shared, sliced] = &all[..] else { panic!("{all:?}") };
    assert_eq!(library["version"], "535.104.5");
    assert_eq!(supported(library), ["monitoring"]);
    assert_eq!(supported(server), ["ecc", "memory_use", "monitoring", "power"]);
    assert_eq!(supported(desktop), ["memory_use", "monitoring"]);
    assert_eq!(supported(shared), ["monitoring"]);
    assert_eq!(supported(sliced), ["mig", "monitoring"]);
    assert_eq!(shared["functions"]["nvmlDeviceGetName"]["route"], "native");
    assert_eq!(shared["functions"]["nvmlDeviceGetMemoryInfo"]["route"], "absent");
    assert_eq!(desktop["extensions"]["ecc"]["reason"], "declined");
    assert_eq!(desktop["extensions"]["power"]["reason"], "driver-error");
    assert_has!(desktop["extensions"]["power"]["detail"], "NVML_ERROR_NO_PERMISSION");
    let expected = json!({
        "name": "Server GPU",
        "vendor": "NVIDIA Corporation",
        "kind": "gpu",
        "memory": 80_u64 << 30,
        "compute_capability": "9.0",
        "uuid": "0123abcd-0000-1111-2222-333344445555",
        "pci_address": "0000:3b:00.0",
        "ecc_enabled": true,
        "memory_clocks": [2619, 1593],
    });
    assert_properties(server, expected);
    assert_properties(library, json!({ "driver_version": "535.104.05", "cuda_version": "12.2" }));
    assert_properties(desktop, json!({ "compute_capability": "8.6", "ecc_enabled": null }));

    generate_example(&scratch, "nvml").env("CPATH", &headers).out();
    let main = read("examples/nvml/ecc.rs");
    let project = Project::new(&scratch, "nvml", &[("nvml-bindings", "nvml")], &main);
    let out = project.with_features(&["calls"]).build()().env("CAPGEN_NVML_PATH", &fake.path).out();
    assert_has!(out, "Server GPU has 80 GiB and 3 corrected errors\n");
    assert_has!(out, "Desktop GPU has 8 GiB, and ecc", "NVML_ERROR_NOT_SUPPORTED");
    assert_has!(out, "Shared GPU does not tell its memory, and ecc", "Sliced GPU does not tell");
}

#[test]
fn its_folder_and_its_reports_mean_what_they_did_before_nvml_was_built_in() {
    let (headers, scratch) = (need!(installed::nvml_headers()), Scratch::default());
    let fake = need!(Fake::nvml(GPUS));
    let mut probe = capgen("probe nvml --json");
    probe.current_dir(root().join("examples")).env("CPATH", headers);
    scratch.write("saved.json", probe.env("CAPGEN_NVML_PATH", &fake.path).out());
    for (requirement, status) in [
        ("ecc and power and memory >= 80GiB", 0),
        ("mig and ecc", 1),
        ("memory >= 80GiB", 0),
        ("nvmlDeviceGetTotalEccErrors", 0),
        ("nvmlDeviceGetName", 0),
    ] {
        capgen_in(&scratch, "check").args([requirement, "--report", "saved.json"]).exits(status);
    }
}
