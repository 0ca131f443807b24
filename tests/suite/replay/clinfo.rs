//! The output of `clinfo` as a machine.

use capgen_opencl::report::{ApiReport, Machine, Recording, Report};
use capgen_opencl::{Library, Options, load_with_options};
use capgen_tests::installed::{self, Icd, Vendors};
use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, need};
use serde_json::json;

use crate::{capgen, capgen_in};

/// A made-up machine with two GPUs, in the plain form.
const PLAIN: &str = "\
Number of platforms                 1
  Platform Name                     Example
  Platform Version                  OpenCL 3.0 Example
  Platform Extensions               cl_khr_icd cl_khr_create_command_queue
  Platform Extensions with Version  cl_khr_icd                   0x400000 (1.0.0)
                                    cl_khr_create_command_queue  0x400000 (1.0.0)
  Platform Host timer resolution    0ns

  Platform Name                     Example
Number of devices                   2
  Device Name                       Big  GPU
  Device Vendor                     Example Ltd
  Device Version                    OpenCL 3.0 Example
  Driver Version                    535
  Device OpenCL C features          __opencl_c_images  0xc00000 (3.0.0)
                                    __opencl_c_fp64    0xc00000 (3.0.0)
  Latest comfornace test passed     v2022-01-01-00
  Device Type                       GPU
  Device Topology (NV)              PCI-E, 0002:c1:03.1
  Max compute units                 20
  Compute Capability (NV)           8.6
  Global memory size                8589934592 (8GiB)
  Max memory allocation             <printDeviceInfo:9: get CL_DEVICE_MAX_MEM_ALLOC_SIZE : error -30>
  Integrated memory (NV)            No
  Shared Virtual Memory (SVM) capabilities  (core)
    Coarse-grained buffer sharing   Yes
    Fine-grained buffer sharing     No
    Fine-grained system sharing     No
    Atomics                         No
  Image support                     Yes
    Max 2D image size               32768x16384 pixels
  Pipe support                      n/a
  Local memory type                 Scratchpad
    IL version                      (n/a)
  Device Extensions                 cl_khr_fp64 cl_nv_device_attribute_query cl_khr_spirv_queries cl_khr_command_buffer
  Device Extensions with Version    cl_khr_fp64                   0x400000 (1.0.0)
                                    cl_nv_device_attribute_query  0x400000 (1.0.0)
                                    cl_khr_spirv_queries          0x400000 (1.0.0)
                                    cl_khr_command_buffer           0x9005 (0.9.5)

  Device Name                       Old GPU
  Device Version                    OpenCL 1.2
  Device Type                       Default, GPU
  Device Topology (AMD)             PCI-E, 0a:00.0
  Device Extensions                 cl_khr_fp16 cl_amd_device_attribute_query

NULL platform behavior
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU)  Success (1)
    Platform Name                   Example
    Device Name                     Big  GPU

ICD loader properties
  ICD loader Name                   Example Loader
  ICD loader Profile                OpenCL 3.0
";

/// With a key twice, an error outside quotes and a constant that nobody knows, as `clinfo` has them.
const JSON: &str = r#"{ "platforms" : [ { "CL_PLATFORM_NAME" : "Example",
"CL_PLATFORM_VERSION" : "OpenCL 3.0", "CL_PLATFORM_EXTENSIONS" : "cl_khr_icd" } ],
"devices" : [ { "online" : [ { "CL_DEVICE_NAME" : "A \"GPU\", {new}", "CL_DEVICE_VERSION" : "OpenCL 3.0",
"CL_DEVICE_NUMERIC_VERSION" : { " raw " : 12582912, "version" : "3.0.0" },
"CL_DEVICE_OPENCL_C_ALL_VERSIONS" : {"OpenCL C" : { "raw" : 4194304 }, "OpenCL C" : { "raw" : 4202496 } },
"CL_DEVICE_OPENCL_C_FEATURES" : {"__opencl_c_fp64" : { "raw" : 12582912, "version" : "3.0.0" } },
"CL_DEVICE_TYPE" : { "raw" : 4, "type" : [ "CL_DEVICE_TYPE_GPU" ] },
"CL_DEVICE_PCI_BUS_INFO_KHR" : "PCI-E, 0000:03:00.0", "CL_DEVICE_GLOBAL_MEM_SIZE" : 8589934592,
"CL_DEVICE_LOCAL_MEM_TYPE" : "CL_SCRATCHPAD", "CL_DEVICE_MAX_COMPUTE_UNITS" : "many",
"CL_DRIVER_VERSION" : "<printDeviceInfo:12: get CL_DRIVER_VERSION : error -30>",
"CL_DEVICE_EXTENSIONS" : "cl_khr_fp64 cl_khr_pci_bus_info cl_khr_spirv_queries cl_khr_command_buffer",
"CL_DEVICE_EXTENSIONS_WITH_VERSION" : <printDeviceInfo:5: get size : error -30> } ] } ] }"#;

fn replay(machine: impl Into<Recording>) -> Library {
    load_with_options(&Options::new().replay(machine)).unwrap()
}

fn text(dump: &str) -> Library {
    replay(Recording::Text(dump.to_owned()))
}

fn judged(library: &Library) -> ApiReport {
    library.report().apis.remove("opencl").unwrap()
}

/// What the first device says to a requirement, or `None` if it meets neither that nor its opposite.
fn answer(library: &Library, requirement: &str) -> Option<bool> {
    let device = library.devices().first()?;
    let meets = |text: &str| device.meets(&text.parse().unwrap()).is_ok();
    let (yes, no) = (meets(requirement), meets(&format!("not {requirement}")));
    (yes || no).then_some(yes)
}

#[track_caller]
fn assert_answers(library: &Library, expected: Option<bool>, requirements: &[&str]) {
    for requirement in requirements {
        assert_eq!(answer(library, requirement), expected, "{requirement}");
    }
}

fn refusal(text: &str) -> String {
    text.parse::<Report>().unwrap_err().to_string()
}

fn without_lines(dump: &str, parts: &[&str]) -> String {
    let kept =
        dump.split_inclusive('\n').filter(|line| !parts.iter().any(|part| line.contains(part)));
    kept.collect()
}

#[test]
fn each_form_of_a_real_drivers_dump_is_judged_as_the_driver_is() {
    let alone = Icd::WITH_A_DEVICE.map(|icd| vec![icd]);
    for icds in alone.into_iter().chain([vec![Icd::Pocl, Icd::Oclgrind, Icd::Mesa]]) {
        let vendors = need!(Vendors::of(&icds), continue);
        let probed = vendors.select(&mut capgen("probe opencl --json")).out();
        let probed = probed.parse::<Report>().unwrap().apis.remove("opencl").unwrap();
        for form in ["--human", "--json", "--raw"] {
            let dump = vendors.select(need!(installed::tool("clinfo"), continue).arg(form)).out();
            let replayed = judged(&text(&dump));
            assert_eq!((replayed.targets.len(), &replayed.error), (probed.targets.len(), &None));
            for (ours, real) in replayed.targets.iter().zip(&probed.targets) {
                let place = format!("{icds:?} {form} {}", real.id);
                let [identity, expected] = [ours, real].map(|target| {
                    (&target.id, &target.name, &target.version, &target.version_text, &target.error)
                });
                assert_eq!(identity, expected, "{place}");
                assert!(ours.extensions.keys().eq(real.extensions.keys()), "{place}");
                for (name, verdict) in &real.extensions {
                    // Clover lists it without its function, and a dump has no symbols.
                    if icds == [Icd::Clover] && name == "cl_khr_il_program" && real.id == "0.0" {
                        assert_eq!(verdict.reason.as_deref(), Some("missing-symbol"));
                        assert!(ours.extensions[name].supported);
                    } else {
                        assert_eq!(ours.extensions[name], *verdict, "{place} {name}");
                    }
                }
                let portable = real.properties.keys().filter(|name| !name.starts_with("CL_"));
                for name in portable.chain(ours.properties.keys()) {
                    // Only the JSON has the bits that `clinfo` has no word for.
                    let has_nameless_bits = form != "--json"
                        && ["_QUEUE_", "HALF_FP_CONFIG", "DOUBLE_FP_CONFIG"]
                            .iter()
                            .any(|part| name.contains(part));
                    let [value, expected] = [ours, real].map(|target| target.properties.get(name));
                    if !probed.varying.contains(name) && !has_nameless_bits {
                        assert_eq!(value, expected, "{place} {name}");
                    }
                }
                let share = ours.properties.len() * 100 / real.properties.len();
                assert!(share >= 70, "{place}: {share}% of the properties");
            }
        }
    }
}

#[test]
fn the_plain_form_gives_identity_properties_and_revisions() {
    let library = text(PLAIN);
    let names = Vec::from_iter(library.devices().iter().map(|device| (device.id(), device.name())));
    assert_eq!(names, [("0.0", "Big  GPU"), ("0.1", "Old GPU")]);
    let yes = [
        "kind == gpu",
        "memory == 8GiB",
        "compute_capability == 8.6",
        "driver_version == 535",
        // `clinfo` splits NVIDIA's plain device number, 0x19, into `03.1`.
        "pci_address == '0002:c1:19.0'",
        "CL_DEVICE_IMAGE2D_MAX_HEIGHT == 16384",
        "svm",
        "images",
        "__opencl_c_fp64",
        "cl_khr_command_buffer",
        "cl_khr_create_command_queue",
        "cl_loader_info",
    ];
    assert_answers(&library, Some(true), &yes);
    let no = ["integrated", "cl_khr_fp16", "__opencl_c_pipes", "il_programs", "timers", "3.1"];
    assert_answers(&library, Some(false), &no);
    let unknown =
        ["max_allocation > 0", "pipes", "sub_groups", "CL_DEVICE_LOCAL_MEM_TYPE == CL_LOCAL"];
    assert_answers(&library, None, &unknown);

    let report = judged(&library);
    assert_eq!(report.targets[2].properties["pci_address"], "0000:0a:00.0");
    let evidence = report.evidence.unwrap();
    assert_eq!((evidence.source.as_str(), evidence.symbols_assumed), ("clinfo", true));
}

#[test]
fn one_bad_value_in_the_json_spoils_no_other() {
    let library = text(JSON);
    let device = judged(&library).targets.remove(1);
    assert_eq!(device.name, "A \"GPU\", {new}");
    assert_eq!(device.properties["CL_DEVICE_NUMERIC_VERSION"], "3.0.0");
    assert_eq!(
        device.properties["CL_DEVICE_OPENCL_C_ALL_VERSIONS"],
        json!([{ "name": "OpenCL C", "version": "1.0.0" }, { "name": "OpenCL C", "version": "1.2.0" }])
    );
    let yes = ["kind == gpu", "memory == 8GiB", "pci_address == '0000:03:00.0'", "__opencl_c_fp64"];
    assert_answers(&library, Some(true), &yes);
    let unknown = [
        "compute_units > 0",
        "CL_DRIVER_VERSION has error",
        "CL_DEVICE_LOCAL_MEM_TYPE == CL_LOCAL",
        "cl_khr_command_buffer",
    ];
    assert_answers(&library, None, &unknown);
}

#[test]
fn a_dump_that_is_cut_anywhere_never_contradicts_the_whole() {
    let requirements = [
        "3.0",
        "cl_khr_fp64",
        "cl_khr_spir",
        "cl_khr_spirv_queries",
        "cl_khr_create_command_queue",
        "cl_khr_command_buffer",
        "cl_loader_info",
        "__opencl_c_fp64",
        "svm",
        "kind == gpu",
        "memory == 8GiB",
        "compute_units == 20",
    ];
    for dump in [PLAIN, JSON] {
        let expected = requirements.map(|requirement| answer(&text(dump), requirement));
        let platform_end = dump.find("OpenCL 3.0").unwrap() + "OpenCL 3.0 Example\n".len();
        for (end, tail) in (0..dump.len()).zip(["", "\n", "\n```\n"].into_iter().cycle()) {
            let cut = format!("{}{tail}", &dump[..end]);
            let Ok(report) = cut.parse::<Report>() else {
                // Only a dump that is cut before it has a platform's name and version may be refused.
                assert!(end <= platform_end, "{}, after:\n{cut}", refusal(&cut));
                continue;
            };
            let library = replay(&report);
            for (requirement, expected) in requirements.iter().zip(expected) {
                let found = answer(&library, requirement);
                assert!(found.is_none() || found == expected, "{requirement} after:\n{cut}");
            }
            let is_short = library.devices().len() < dump.matches("GPU\n  Device V").count().max(1);
            let is_told = library.error().is_some()
                || library.platforms().iter().any(|platform| platform.error().is_some());
            assert!(is_told || !is_short, "a device has gone unnoticed after:\n{cut}");
        }
    }
}

#[test]
fn the_start_of_a_list_counts_in_a_dump_and_in_its_report() {
    for dump in [PLAIN, JSON] {
        let library = text(&dump[..dump.find("v_queries").unwrap()]);
        for library in [replay(&library.report()), library] {
            assert_answers(&library, Some(true), &["cl_khr_fp64", "__opencl_c_fp64"]);
            assert_answers(&library, Some(false), &["__opencl_c_pipes"]);
            assert_answers(&library, None, &["cl_khr_spir", "cl_khr_fp16"]);
            let why = library.devices()[0].check("cl_khr_fp16").unwrap_err();
            assert_has!(why, "does not say all that is advertised");
        }
    }
}

#[test]
fn a_list_that_is_missing_is_not_empty() {
    // Releases before 3.0 print no features and no revisions.
    let library = text(&without_lines(PLAIN, &["0x"]));
    assert_answers(&library, None, &["__opencl_c_fp64", "cl_khr_command_buffer"]);
    assert_answers(&library, Some(false), &["cl_khr_fp16"]);
    assert!(library.devices()[1].meets(&"not __opencl_c_fp64".parse().unwrap()).is_ok());

    let library = text(&without_lines(PLAIN, &["cl_khr_icd cl_khr_create"]));
    assert_answers(&library, None, &["cl_khr_create_command_queue"]);
    assert_answers(&library, Some(true), &["cl_khr_fp64"]);
}

#[test]
fn what_follows_an_omission_is_not_given_to_another_device() {
    let (start, end) =
        (PLAIN.find("  Image support").unwrap(), PLAIN.rfind("  Device Ext").unwrap());
    let library = text(&format!("{}[...]\n{}", &PLAIN[..start], &PLAIN[end..]));
    assert_answers(&library, Some(true), &["memory == 8GiB"]);
    assert_answers(&library, None, &["cl_khr_fp16"]);
    assert_has!(library.platforms()[0].error().unwrap(), "1 of 2 devices");

    let library = text(&PLAIN.replace("__opencl_c_fp64    0xc00000 (3.0.0)", "..."));
    assert_answers(&library, None, &["__opencl_c_fp64"]);

    let start = &PLAIN[..PLAIN.find("  Device Extensions with").unwrap()];
    let library = text(&format!("{start}cl_khr_fp16 is what we need\n"));
    assert_answers(&library, None, &["cl_khr_fp16"]);
}

#[test]
fn pasting_changes_nothing() {
    let folder = Scratch::default();
    let own = serde_json::to_string_pretty(&text(PLAIN).report()).unwrap();
    for source in [PLAIN, JSON, &own] {
        let with_margin =
            |margin| String::from_iter(source.lines().map(|line| format!("{margin}{line}\n")));
        let marked = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        let pasted = [
            format!("me@box:{{~}}$ clinfo\n{source}\nme@box:{{~}}$ ").into_bytes(),
            format!("Here it is:\n\n```text\n{source}\n```\nThanks!\n").into_bytes(),
            source.replace(' ', "\u{a0}").into_bytes(),
            source.replace('\n', "\r").into_bytes(),
            source.replace('\n', "\n\n").into_bytes(),
            source.replace("OpenCL", "\x1b[01;31mOpenCL\x1b[m").into_bytes(),
            with_margin("    ").into_bytes(),
            with_margin("> > ").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
        ];
        let expected: Report = source.parse().unwrap();
        for (index, bytes) in pasted.iter().enumerate() {
            assert!(Report::read(folder.write("ticket", bytes)).unwrap() == expected, "{index}");
        }
    }
    let narrow = PLAIN.replace("Big  GPU", "Big GPU");
    let closed_up = narrow.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let wrapped = narrow.replace("query cl_khr_spirv", "query\ncl_khr_spirv");
    for variant in [Vec::from_iter(closed_up).join("\n"), wrapped] {
        assert_eq!(variant.parse::<Report>(), narrow.parse());
    }
}

#[test]
fn a_dump_can_be_edited() {
    let machine = Machine::from_report(PLAIN.parse().unwrap(), "opencl");
    let library =
        replay(machine.set("memory", 1 << 30).remove("cl_khr_fp64").advertise("cl_khr_fp16"));
    assert_answers(&library, Some(true), &["CL_DEVICE_GLOBAL_MEM_SIZE == 1GiB", "cl_khr_fp16"]);
    assert_answers(&library, Some(false), &["cl_khr_fp64"]);
}

#[test]
fn the_command_takes_a_dump_for_a_report() {
    let folder = Scratch::default();
    folder.write("ticket.txt", PLAIN);
    let check = |requirement| {
        capgen_in(&folder, "check")
            .args([requirement, "--report", "ticket.txt"])
            .run()
            .code
            .unwrap()
    };
    assert_eq!(check("cl_khr_fp64 and memory >= 8GiB"), 0);
    assert_eq!(check("cl_khr_fp16 and memory >= 8GiB"), 1);
    assert_eq!(check("cl_khr_fp64 and not pipes"), 1);

    folder.write("cut.txt", &PLAIN[..PLAIN.find("v_queries").unwrap()]);
    let summary = capgen_in(&folder, "probe --report cut.txt").out();
    assert_has!(summary, "assumed", "others can't be judged", "1 of 2 devices");
}

#[test]
fn a_machine_without_drivers_has_no_platform() {
    let vendors = need!(Vendors::of(&[]));
    for form in ["--human", "--json", "--raw"] {
        let library =
            text(&vendors.select(need!(installed::tool("clinfo"), continue).arg(form)).out());
        assert_eq!((library.platforms().len(), library.error()), (0, None), "{form}");
    }
}

#[test]
fn other_text_is_refused_with_the_cause() {
    let own = serde_json::to_string(&Report::default()).unwrap();
    let crowd = "Platform Name  A\nPlatform Vendor  B\n".repeat(257);
    for (text, cause) in [
        ("Platform #0: Example\n `-- Device #0: GPU\n", "clinfo --list"),
        (r#"{ "platforms" : [ "Example" ], "devices" : [ ] }"#, "shows no platform"),
        ("  Device Name  GPU\n  Device Type  GPU\n", "shows no platform"),
        ("bash: clinfo: command not found\n", "or of `clinfo` for OpenCL"),
        ("", "is not a report"),
        (&PLAIN.repeat(2), "more than once"),
        (&JSON.repeat(2), "more than once"),
        (&own.repeat(2), "more than once"),
        ("```\n{\"format\": 2}\n```", "has format 2"),
        ("$ cat\n{\"format\": 1,\n\"apis\": 3}", "line 3"),
        (&crowd, "more than 256"),
        (&"x".repeat(9 << 20), "at most 8 MiB"),
        (&"Device Name\n".repeat(250_001), "250000 lines"),
        (&format!("{{\"platforms\":{}", "[".repeat(1 << 20)), "shows no platform"),
    ] {
        assert_has!(refusal(text), cause);
    }
}
