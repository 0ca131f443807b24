//! Several pastes as one machine.

use capgen_capabilities::report::Report;
use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has};
use serde_json::json;

use super::{
    AMD_CLINFO, DEVICE_QUERY, FORMS, LARGE, LARGE_UUID, QUERY, SMALL, TABLE, XML,
    assert_properties, cuda, devices, edited, refusal, replaying, up_to,
};
use crate::capgen_in;

fn joined(pastes: &[&str]) -> Report {
    pastes.join("\nAnd also:\n").parse().unwrap()
}

#[test]
fn each_paste_fills_the_gaps_of_the_others_in_any_order() {
    let mut pastes = [TABLE, AMD_CLINFO, DEVICE_QUERY, QUERY, XML];
    let report = joined(&pastes);
    assert!(report.contradictions.is_empty(), "{:#?}", report.contradictions);
    assert!(report.apis.keys().eq(["cuda", "nvml", "opencl"]));
    pastes.reverse();
    assert!(joined(&pastes) == report);

    let ticket = pastes.concat();
    // The exact size is deviceQuery's, and the UUID is nvidia-smi's.
    let expected = json!({ "memory": 25_386_024_960_u64, "uuid": LARGE_UUID });
    assert_properties(&devices("cuda", &ticket)[1], &expected);
    let expected = json!({ "compute_capability": "8.9", "uuid": LARGE_UUID });
    assert_properties(&devices("nvml", &ticket)[1], &expected);
    assert_properties(&devices("opencl", &ticket)[2], &expected);
    assert_properties(&devices("opencl", &ticket)[0], &json!({ "uuid": null }));
}

#[test]
fn the_table_and_clinfo_show_one_gpu_with_its_whole_name() {
    for table in [TABLE, &edited(TABLE, "...", "…")] {
        let ticket = format!("$ nvidia-smi\n{table}$ clinfo\n{AMD_CLINFO}");
        let opencl = capgen_opencl::load_with_options(&replaying(&ticket)).unwrap();
        let cuda = cuda(&ticket);
        let large = &cuda.devices().unwrap()[1];
        assert_eq!(large.name(), LARGE);
        let is_it = Vec::from_iter(opencl.devices().iter().map(|any| large.is_same_device(any)));
        assert_eq!(is_it, [false, false, true]);
    }
}

#[test]
fn devices_are_matched_by_identity_and_not_by_place() {
    let twins = QUERY.replace(SMALL, LARGE).replace(" 4096 MiB", " 24564 MiB");
    let at_bus = |index, bus| {
        format!("Device {index}: \"{LARGE}\"\nDevice PCI Bus ID / PCI location ID: {bus} / 0\n")
    };
    let ticket = [at_bus(0, 0xc1), at_bus(1, 0x17), "Result = PASS\n".to_owned()].concat();
    let ticket = format!("Detected 2 CUDA Capable device(s)\n{ticket}{twins}");
    assert_properties(&devices("cuda", &ticket)[0], &json!({ "uuid": LARGE_UUID }));

    // AMD's clinfo gives twins of another maker no address, so neither gets a UUID.
    let clinfo = AMD_CLINFO.replace(SMALL, LARGE).replace("4095737856", "25386024960");
    for device in devices("opencl", &(clinfo + &twins)) {
        assert_properties(&device, &json!({ "uuid": null }));
    }
}

#[test]
fn a_mig_slice_contradicts_its_gpu_neither_in_a_paste_nor_in_a_report() {
    let slice = DEVICE_QUERY.replace(LARGE, &format!("{LARGE} MIG 1g.5gb"));
    let slice = edited(&slice, "25386024960", "5100273664");
    let saved = serde_json::to_string_pretty(&cuda(&slice).report()).unwrap();
    for text in [slice, saved] {
        assert_eq!(joined(&[QUERY, &text]).contradictions, [""; 0]);
    }
}

#[test]
fn a_contradiction_is_named_with_both_places() {
    let contradiction = |pastes: &[&str]| joined(pastes).contradictions.join("\n");
    assert_eq!(
        contradiction(&[TABLE, &DEVICE_QUERY.replace("12.4", "12.6")]),
        "the version of cuda is 12.4 in nvidia-smi (line 2), and 12.6 in deviceQuery (line 29)"
    );
    assert_has!(
        contradiction(&[TABLE, &AMD_CLINFO.replace("550.11.22", "535.1")]),
        "the driver's release is 550.11.22 in nvidia-smi (line 2), and 535.1 in AMD's clinfo"
    );
    assert_has!(
        contradiction(&[QUERY, &AMD_CLINFO.replace(SMALL, "NVIDIA Other")]),
        "lists NVIDIA Example 200 at 0000:17:00.0, and AMD's clinfo",
        "lists NVIDIA Other, and nvidia-smi -q (line 2) does not"
    );

    let smaller = edited(QUERY, "24564 MiB", "12288 MiB");
    assert_has!(
        contradiction(&[&smaller, DEVICE_QUERY]),
        "the memory of the device at 0000:c1:00.0 is 12 GiB"
    );
    // A device that is in doubt takes nothing from the other paste.
    assert_properties(&devices("cuda", &(smaller + DEVICE_QUERY))[1], &json!({ "uuid": null }));
}

#[test]
fn a_paste_that_is_cut_contradicts_nothing_and_yields_to_a_whole_one() {
    let ticket = [up_to(DEVICE_QUERY, "Device 1:"), TABLE];
    assert!(joined(&ticket).contradictions.is_empty());
    let devices = devices("cuda", &ticket.concat());
    assert_properties(&devices[0], &json!({ "compute_capability": "7.5" }));
    assert_properties(&devices[1], &json!({ "compute_capability": null }));
}

#[test]
fn the_same_output_twice_is_an_error_that_says_where() {
    for paste in FORMS {
        let first =
            paste.lines().position(|line| line.contains(['(', '+', '=', '<', '\t'])).unwrap();
        let second = format!("the second starts at line {};", paste.lines().count() + first + 1);
        assert_has!(refusal(&paste.repeat(2)), "more than once", second);
    }
}

#[test]
fn files_join_too_and_the_command_warns_of_a_contradiction() {
    let folder = Scratch::default();
    let table = folder.write("some-user/smi.txt", TABLE);
    let clinfo = folder.write("some-user/cl.txt", AMD_CLINFO.replace("550.11.22", "535.1"));
    let both = format!("{}+{}", table.display(), clinfo.display());
    let ran = capgen_in(&folder, "probe --json --report").arg(&both).exits(0);
    assert_has!(ran.err, "contradicts itself", "nvidia-smi (line 2 of smi.txt)");
    let saved: Report = ran.out.parse().unwrap();
    assert!(saved.apis.keys().eq(["cuda", "nvml", "opencl"]) && saved.contradictions.len() == 1);
    assert!(!ran.out.contains("some-user"));

    let twice = format!("{0}+{0}", table.display());
    assert_has!(Report::read(twice).unwrap_err(), "the second starts at line 2 of smi.txt");
}

#[test]
fn a_saved_report_joins_a_paste_and_is_not_changed_by_it() {
    let saved = cuda(DEVICE_QUERY).report();
    let report = joined(&[QUERY, &serde_json::to_string_pretty(&saved).unwrap()]);
    assert!(report.apis["cuda"] == saved.apis["cuda"] && report.apis.contains_key("nvml"));
    assert!(report.contradictions.is_empty(), "{:#?}", report.contradictions);
}
