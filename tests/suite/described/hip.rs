//! AMD's real HIP runtime, and a fake of it with a GPU.

use std::path::Path;

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, installed, need};
use serde_json::json;

use super::{assert_properties, compile_fake, generate_example, on_example, supported, targets};

#[test]
fn the_real_runtime_gives_its_headers_version_and_no_device() {
    let header = need!(installed::file("/usr/include/hip/hip_version.h"));
    let header = std::fs::read_to_string(header).unwrap();
    let number = |part| {
        let (_, rest) = header.split_once(&format!("#define HIP_VERSION_{part} ")).unwrap();
        rest.lines().next().unwrap()
    };
    let version = ["MAJOR", "MINOR", "PATCH"].map(number).join(".");

    let scratch = Scratch::default();
    generate_example(&scratch, "hip").out();
    let main = r#"fn main() {
        let hip = hip_bindings::load().unwrap();
        let (version, devices) = (hip.version().unwrap(), hip.devices().map(<[_]>::len));
        println!("{version} {devices:?} {}", hip.is_core_supported());
    }"#;
    let program = Project::new(&scratch, "hip", &[("hip-bindings", "hip")], main).build();
    // An index that no device has hides them all.
    let out = program().env("HIP_VISIBLE_DEVICES", "-1").out();
    assert_eq!(out, format!("{version} Err(NoDevice) false\n"));
}

#[test]
fn a_device_has_the_portable_properties_and_what_its_attributes_allow() {
    need!(installed::file("/usr/include/hip/hip_runtime_api.h"));
    let scratch = Scratch::default();
    let fake = compile_fake(&scratch, "hip", Path::new("/usr/include"));
    let all = targets(on_example("probe --json", "hip").env("CAPGEN_HIP_PATH", fake));
    let [library, device] = &all[..] else { panic!("{all:?}") };
    assert_eq!(supported(device), ["core", "managed_memory"]);
    assert_has!(device["extensions"]["memory_pools"]["detail"], "MemoryPoolsSupported, which is 0");
    assert_properties(library, json!({ "driver_version": "5.2.7" }));
    let expected = json!({
        "name": "Fake Instinct",
        "kind": "gpu",
        "integrated": false,
        "memory": 64_u64 << 30,
        "local_memory": 65536,
        "compute_units": 104,
        "max_group_size": 1024,
        "uuid": "30313233-3435-3637-3839-616263646566",
        "pci_address": "0000:c1:00.0",
        "warp_size": 64,
        "architecture": "gfx90a:sramecc+:xnack-",
    });
    assert_properties(device, expected);
}
