//! `probe`, `why`, `check` and `diff`.

use std::process::Command;

use capgen_tests::fake::Fake;
use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, installed, need, root};

use crate::{capgen, capgen_in};

/// Two OpenCL devices that each have half of what is wanted, and a CUDA device.
struct Machine(Fake, Fake);

impl Machine {
    fn new() -> Self {
        let old = "device; name old; version OpenCL 1.2; extensions cl_khr_fp64";
        let new = "device; name new; extensions cl_khr_fp16 cl_acme_magic cl_khr_command_buffer; revision cl_khr_command_buffer 36864";
        Self(
            Fake::opencl(&format!("platform; {old}; {new}")),
            Fake::cuda("version 12020; device; name gpu; attribute 115 0"),
        )
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = capgen(arguments);
        command.env("CAPGEN_OPENCL_PATH", &self.0.path).env("CAPGEN_CUDA_PATH", &self.1.path);
        command
    }
}

#[test]
fn the_summary_is_readable_and_coloured_on_request() {
    let machine = Machine::new();
    let summary = machine.run("probe OpenCL cuda").out();
    assert_has!(
        summary,
        "device 0.1: new, version 3.0",
        "cl_khr_command_buffer needs 0.9.5; has 0.9.0",
        "gpu, version 12.2, sm_80"
    );
    assert!(
        !summary.contains('\x1b')
            && machine.run("probe opencl --color always").out().contains("\x1b[32myes")
    );
    let report = machine.run("probe opencl --json").exits(0).json();
    assert_eq!(
        report["apis"]["opencl"]["targets"][2]["extensions"]["cl_acme_magic"],
        serde_json::json!({"supported": true, "described": false})
    );
    assert_has!(
        capgen("probe opencl").env("CAPGEN_OPENCL_PATH", "/nonexistent").out(),
        "not available",
        "CAPGEN_OPENCL_PATH"
    );
}

#[test]
fn a_wider_targets_refusal_says_which_device_it_means() {
    let said = capgen("why nvml_adaptive_power --report sample:h100").out();
    assert_has!(said, "no  library\n    version: needs version 615; device 0 has 590.48.1\n");
}

#[test]
fn a_portable_name_is_not_put_to_an_api_that_the_report_leaves_out() {
    for (question, status) in [("check fp64", 1), ("why fp64", 0)] {
        let said = capgen(&format!("{question} --report sample:mali-g610")).exits(status).out;
        assert!(said.contains("Mali") && !said.contains("not in the report"), "{said}");
    }
    for (requirement, sample) in [("fp64 and cuda_core", "mali-g610"), ("CL_VERSION_1_0", "h100")] {
        let said =
            capgen("check").arg(requirement).arg(format!("--report=sample:{sample}")).exits(1).out;
        assert_has!(said, "it is not in the report");
    }
}

#[test]
fn people_see_only_the_descriptions_own_names() {
    for form in ["--all", "--html"] {
        let said = capgen(&format!("probe nvml {form} --report sample:h100")).out();
        assert_eq!(said.lines().find(|line| line.contains(".answers")), None);
    }
    assert_has!(
        capgen("why cuda_rdma_flush --report sample:h100").out(),
        "It covers waiting on the host",
        "CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_HOST in CU_DEVICE_ATTRIBUTE_GPU_DIRECT"
    );
}

#[test]
fn why_gives_each_verdict_and_what_would_supply_it() {
    let machine = Machine::new();
    let said = machine.run("why clCreateCommandQueueWithProperties").out();
    assert_has!(
        said,
        "It is in CL_VERSION_2_0",
        "KHR of cl_khr_create_command_queue",
        "fallback device 0.0: old",
        "yes device 0.1: new"
    );
    assert_has!(
        machine.run("why cuMemPoolCreate").out(),
        "no  device 0: gpu",
        "device-attribute",
        "MEMORY_POOLS_SUPPORTED"
    );
    assert_has!(machine.run("why cl_khr_fp46").exits(2).err, "did you mean");
    assert_has!(machine.run("why cl_acme_magic").out(), "yes device 0.1");
}

#[test]
fn what_devices_decide_is_no_yes_on_a_driver_without_one() {
    let (driver, scratch) = (need!(installed::driver(595)), Scratch::default());
    scratch.write("real.json", capgen("probe cuda --json").env("CAPGEN_CUDA_PATH", driver).out());
    scratch.write("gpu.json", Machine::new().run("probe cuda --json").out());

    let page = capgen_in(&scratch, "probe --html --report real.json gpu.json").out();
    let row = |name: &str| page.lines().find(|line| line.contains(&format!(">{name}<"))).unwrap();
    let first_cell = |name| row(name).split("<td ").nth(1).unwrap();
    for name in ["cuda_cluster_launch", "cuMemPoolCreate"] {
        assert_has!(first_cell(name), "class=\"other\">the driver has it");
    }
    assert_has!(first_cell("cuda_core"), "class=\"yes\"");
    assert_has!(first_cell("cuda_cliques"), "class=\"no\"");

    let summary = capgen_in(&scratch, "probe --report real.json").out();
    let (usable, undecided) = summary.split_once("the driver has these").unwrap();
    assert!(usable.contains("yes ") && !usable.contains("cuda_cluster_launch"), "{summary}");
    assert_has!(usable, "cuda_core");
    assert_has!(undecided, "cuda_cluster_launch", "left to each device");
}

#[test]
fn check_wants_one_target_for_each_api() {
    let machine = Machine::new();
    let check = |expression: &str, code| machine.run("check").arg(expression).exits(code);
    assert_has!(check("cl_khr_fp64 and (cl_khr_fp16 or 1.2)", 0).out, "yes opencl device 0.0: old");
    assert_has!(
        check("cl_khr_fp64 and cl_khr_fp16", 1).out,
        "old\n    cl_khr_fp16 (not-advertised)",
        "new\n    cl_khr_fp64"
    );
    assert_has!(check("cl_acme_magic and cuda_graphs", 0).out, "device 0.1: new", "device 0: gpu");
    check("cuda_checkpointing or cl_khr_fp64", 0);
    check("cl_khr_fp64 and clCreateCommandQueueWithProperties", 1);
    check("cuda_stream_ordered_allocation", 1);
    check("cl_other_vendor_thing", 1);
    check("cl_amd_printf or cles_khr_int64 or cl_khr_fp64", 0);
    machine.run("check 3.0 --api opencl").env("CAPGEN_TIMEOUT", "").out();
    let masked =
        machine.run("check 3.0 --api opencl").env("CAPGEN_MAX_VERSION", "opencl=1.2").exits(1);
    assert_has!(masked.out, "disabled by a mask at 1.2");
    assert_has!(check("cl_khr_fp64 and", 2).err, "found the end");
    assert_has!(check("cuda_grahps", 2).err, "did you mean `cuda_graphs`?");
    assert_has!(check("cuda_graphs and cl_khr_fp64 and 1.2", 2).err, "ambiguous");
}

#[test]
fn masks_come_from_the_environment_and_misspellings_are_reported() {
    let mut probe = Machine::new();
    probe.1 = Fake::cuda("device");
    let mut command = probe.run("probe opencl cuda --json");
    command
        .env("CAPGEN_DISABLE", "cl_khr_fp16, cuda_virtual_memory,cl_khr_fp46,__nv_sinf")
        .env("CAPGEN_MAX_VERSION", "OpenCL=1.2,cuda=11.8,cude=1");
    let ran = command.exits(0);
    let report = ran.json();
    for (api, target, name) in [
        ("opencl", 2, "cl_khr_fp16"),
        ("opencl", 2, "CL_VERSION_2_0"),
        ("cuda", 1, "cuda_library_loading"),
        ("cuda", 1, "cuda_virtual_memory"),
    ] {
        assert_eq!(
            report["apis"][api]["targets"][target]["extensions"][name]["reason"], "disabled",
            "{name}"
        );
    }
    assert_has!(ran.err, "`cl_khr_fp46`", "did you mean `cuda`?");
    assert_eq!(ran.err.matches("warning").count(), 2, "{}", ran.err);
    for mask in ["cuda:11.8", "cuda=11080"] {
        let said = probe.run("probe opencl cuda").env("CAPGEN_MAX_VERSION", mask).exits(0).err;
        assert!(said.contains("write it as `cuda=") && said.lines().count() == 1, "{said}");
    }
}

#[test]
fn saved_reports_are_read_as_powershell_saves_them_and_kept_whole() {
    let (machine, scratch) = (Machine::new(), Scratch::default());
    let saved = machine
        .run("probe opencl --json")
        .out()
        .replace("\"not-advertised\"", "\"from-the-future\", \"more\": [1]");
    scratch.write("a.json", &saved);
    let utf16 = format!("\u{FEFF}{}", saved.replace('\n', "\r\n"));
    scratch.write("wide.json", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.write(
        "b.json",
        machine.run("probe opencl --json").env("CAPGEN_DISABLE", "cl_khr_fp64").out(),
    );

    assert!(
        capgen_in(&scratch, "probe --json --report wide.json").exits(0).json()
            == saved.parse::<serde_json::Value>().unwrap()
    );
    assert_eq!(capgen_in(&scratch, "diff a.json wide.json").out(), "");
    assert_has!(
        capgen_in(&scratch, "diff a.json b.json").exits(1).out,
        "device 0.0: old",
        "- cl_khr_fp64 yes -> no (disabled)",
        "from-the-future"
    );
    capgen_in(&scratch, "check cl_khr_fp64 --report wide.json").out();
    assert_has!(
        capgen_in(&scratch, "check cl_khr_fp64 --report a.json b.json").exits(1).out,
        "b.json\nno "
    );

    scratch.write("new.json", "{\"format\": 2}");
    assert_has!(capgen_in(&scratch, "diff a.json new.json").exits(2).err, "format 2");
    scratch.write("cut.json", &saved[..500]);
    assert_has!(
        capgen_in(&scratch, "diff a.json cut.json").exits(2).err,
        "cut.json is not a report"
    );
}

#[test]
fn a_report_of_format_1_opens_whole() {
    let path = root().join("tests/inputs/report-1.json");
    let saved: serde_json::Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    assert_eq!(capgen("probe --json --report").arg(&path).exits(0).json(), saved);
    capgen("check").arg("cl_khr_fp64 and __nv_sinf").arg("--report").arg(path).out();
}

#[test]
fn a_drivers_text_stays_text() {
    let name = r"<script>alert(1)</script>\x1b[2J\xc2\x9b\xe2\x80\xae";
    let (fake, scratch) = (
        Fake::opencl(&format!(
            "platform; name {name}; device; name {name}; version {name}; extensions <b>"
        )),
        Scratch::default(),
    );
    scratch
        .write("a.json", capgen("probe opencl --json").env("CAPGEN_OPENCL_PATH", &fake.path).out());
    scratch.write("b.json", Machine::new().run("probe opencl --json").out());
    for arguments in [
        "probe opencl --all",
        "probe opencl --json",
        "why svm",
        "check svm",
        "diff b.json a.json",
        "probe --html --report a.json b.json",
    ] {
        let shown = capgen_in(&scratch, &format!("{arguments} --color always"))
            .env("CAPGEN_OPENCL_PATH", &fake.path)
            .run()
            .out;
        assert!(
            shown.contains("alert(1)")
                && !shown.contains("\x1b[2J")
                && !shown.contains(['\u{9b}', '\u{202e}']),
            "{arguments}"
        );
    }
    let page = capgen_in(&scratch, "probe --html --report a.json b.json").out();
    assert_has!(
        page,
        "&lt;script&gt;alert",
        "&lt;b&gt;",
        "a.json",
        "b.json",
        "needs 0.9.5; has 0.9.0"
    );
    assert!(page.matches("<script").count() == 1 && !page.contains("://"));
}

#[test]
fn diff_ignores_the_order_of_namesakes_and_sees_a_new_revision() {
    let scratch = Scratch::default();
    let save = |name: &str, script: &str| {
        let fake = Fake::opencl(script);
        scratch
            .write(name, capgen("probe opencl --json").env("CAPGEN_OPENCL_PATH", &fake.path).out());
    };
    let p = "platform; name P; device; name cpu; extensions cl_khr_fp64";
    let q = "platform; name Q; device; name cpu; extensions cl_khr_command_buffer; revision cl_khr_command_buffer";
    save("a", &format!("{p}; {q} 36864"));
    save("swapped", &format!("{q} 36864; {p}"));
    save("newer", &format!("{q} 36868; {p}"));
    assert_eq!(capgen_in(&scratch, "diff a swapped").out(), "");
    let said = capgen_in(&scratch, "diff a newer").exits(1).out;
    assert!(
        said.contains("has 0.9.0 -> needs 0.9.5; has 0.9.4") && !said.contains("fp64"),
        "{said}"
    );
}
