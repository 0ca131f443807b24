//! AMD's `clinfo`.

use capgen_tests::assert_has;
use serde_json::json;

use super::{
    AMD_CLINFO, LARGE, SMALL, assert_properties, devices, edited, judged, replaying, up_to,
};

#[test]
fn each_platform_has_its_devices_with_their_values() {
    let devices = devices("opencl", AMD_CLINFO);
    let names = Vec::from_iter(devices.iter().map(|device| (&*device.id, &*device.name)));
    assert_eq!(names, [("0.0", "gfx9999"), ("1.0", SMALL), ("1.1", LARGE)]);
    let expected = json!({
        "kind": "gpu",
        "product_name": "Example Radeon 70",
        "memory": 8_u64 << 30,
        "compute_units": 36,
        // The bus is printed as a signed byte.
        "pci_address": "0000:c3:00.0",
        "max_allocation": null,
        "CL_DEVICE_VENDOR_ID": 0x1002,
        "CL_DEVICE_MAX_WORK_ITEM_SIZES": [1024, 512, 64],
        "CL_DEVICE_MAX_CLOCK_FREQUENCY": 1750,
        "CL_DEVICE_SINGLE_FP_CONFIG": ["CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST", "CL_FP_FMA"],
        "CL_DEVICE_GLOBAL_MEM_CACHE_TYPE": "CL_READ_WRITE_CACHE",
        "CL_DEVICE_LOCAL_MEM_TYPE": "CL_LOCAL",
        "CL_DEVICE_SVM_CAPABILITIES": ["CL_DEVICE_SVM_COARSE_GRAIN_BUFFER", "CL_DEVICE_SVM_FINE_GRAIN_BUFFER"],
        "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES": ["CL_QUEUE_PROFILING_ENABLE"],
        "CL_DRIVER_VERSION": "1234.5 (HSA1.1,LC)",
    });
    assert_properties(&devices[0], &expected);
    assert_properties(&devices[2], &json!({ "compute_units": 120, "driver_release": "550.11.22" }));
}

#[test]
fn what_it_never_prints_is_unknown() {
    let library = capgen_opencl::load_with_options(&replaying(AMD_CLINFO)).unwrap();
    let meets = |text: &str| library.devices()[2].meets(&text.parse().unwrap()).is_ok();
    assert!(meets("3.0 and cl_khr_fp64 and not cl_khr_fp16"));
    for unknown in ["__opencl_c_fp64", "pipes", "compute_capability >= 5.0"] {
        assert!(!meets(unknown) && !meets(&format!("not {unknown}")), "{unknown}");
    }
}

#[test]
fn a_run_that_stops_halfway_keeps_what_it_has_printed() {
    let crashed =
        format!("{}ERROR: clGetDeviceIDs(-1)\n", up_to(AMD_CLINFO, "Number of devices:\t\t\t\t 2"));
    let targets = judged("opencl", &crashed).targets;
    assert_eq!((targets.len(), &*targets[1].name), (3, "gfx9999"));
    assert_has!(targets[2].error.as_ref().unwrap(), "how many devices");
}

#[test]
fn a_last_line_that_is_cut_within_a_name_denies_nothing() {
    let verdicts = |paste: &str| {
        let library = capgen_opencl::load_with_options(&replaying(paste)).unwrap();
        let meets = |text: &str| library.devices()[2].meets(&text.parse().unwrap()).is_ok();
        ["cl_khr_fp64", "not cl_khr_fp16"].map(meets)
    };
    let whole = AMD_CLINFO.trim_end();
    for tail in ["\n", "\n```\n", "\n\nThanks!\n"] {
        assert_eq!(verdicts(&format!("{whole}{tail}")), [true, true], "{tail:?}");
        assert_eq!(verdicts(&format!("{whole} cl_acme_new{tail}")), [true, true], "{tail:?}");
        for start in ["c", "cl_", "cl_khr_fp1"] {
            assert_eq!(verdicts(&format!("{whole} {start}{tail}")), [true, false], "{start}");
        }
    }
}

#[test]
fn its_own_spelling_of_an_accelerator_is_read() {
    let paste = edited(AMD_CLINFO, "CL_DEVICE_TYPE_GPU", "CL_DEVICE_TYPE_ACCRLERATOR");
    assert_properties(&devices("opencl", &paste)[0], &json!({ "kind": "accelerator" }));
}

#[test]
fn a_platforms_name_that_was_damaged_costs_no_other_platform_its_devices() {
    let targets = judged("opencl", &edited(AMD_CLINFO, "Processing", "Proces")).targets;
    let ids = Vec::from_iter(targets.iter().map(|target| &*target.id));
    assert_eq!(ids, ["0", "1", "1.0", "1.1"]);
    assert_has!(targets[0].error.as_ref().unwrap(), "how many devices");
}
