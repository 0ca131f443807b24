//! The examples, on real drivers and with none.

use std::process::Command;

use capgen_tests::fake::Fake;
use capgen_tests::imitated::{Ticket, gpu};
use capgen_tests::installed::{self, Icd, Vendors, toolkit};
use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, need, root};

const SAXPY: &str = env!("CARGO_BIN_EXE_saxpy");
const ANYWHERE: &str = env!("CARGO_BIN_EXE_saxpy_anywhere");

/// An example on a machine with no driver, until the test gives it one.
fn bare(example: &str) -> Command {
    let mut example = command(example);
    example.env("CAPGEN_CUDA_PATH", "/nonexistent").env("CAPGEN_OPENCL_PATH", "/nonexistent");
    example
}

#[test]
fn one_saxpy_is_correct_on_all_four_drivers() {
    let recorded =
        ["queue: clCreateCommandQueueWithProperties\n", "recorded a fill and the kernel"];
    for icd in Icd::WORKING {
        let expected = match icd {
            Icd::Oclgrind => ["queue: clCreateCommandQueue, as in OpenCL 1.2", "is not advertised"],
            _ => recorded,
        };
        let said = need!(Vendors::of(&[icd]), continue).select(&mut command(SAXPY)).out();
        assert_has!(said, expected[0], expected[1], "saxpy on OpenCL is correct");
    }
}

#[test]
fn the_raw_calls_make_a_queue_natively_and_by_a_fallback() {
    let mut example = command(env!("CARGO_BIN_EXE_raw_calls"));
    let said = need!(Vendors::of(&[Icd::Oclgrind, Icd::OldPocl])).select(&mut example).out();
    assert_eq!(said.matches(" has made a queue\n").count(), 2, "{said}");
}

#[test]
fn a_traced_saxpy_shows_the_adapter_at_work_on_pocl_3_1() {
    for (icd, routes) in [(Icd::OldPocl, &["native", "fallback"][..]), (Icd::Pocl, &["native"])] {
        let vendors = need!(Vendors::of(&[icd]), continue);
        let ran = vendors.select(&mut command(SAXPY)).env("CAPGEN_TRACE", "1").exits(0);
        assert_has!(ran.out, "recorded a fill and the kernel", "saxpy on OpenCL is correct");
        assert_has!(ran.err, "flags: CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size: 4096");

        let fills = Vec::from_iter(ran.err.lines().filter(|line| line.contains("FillBufferKHR(")));
        assert_eq!(fills.len(), routes.len(), "{}", ran.err);
        for (line, route) in fills.iter().zip(routes) {
            assert_has!(line, format!(") = CL_SUCCESS [{route}, "));
        }
        // The adapter's own call is indented, and has the earlier signature.
        let is_inner = |line: &str| line.starts_with("opencl:   clCommand");
        assert!(fills.iter().all(|line| is_inner(line) != line.contains("properties: ")));
        assert_eq!(is_inner(fills[0]), icd == Icd::OldPocl);
    }
}

#[test]
fn the_log_goes_where_the_variable_says() {
    let (vendors, folder) = (need!(Vendors::of(&[Icd::Oclgrind])), Scratch::default());
    let traced = |to: &str| {
        let mut saxpy = command(SAXPY);
        let ran = vendors.select(saxpy.current_dir(&*folder)).env("CAPGEN_TRACE", to).exits(0);
        assert_has!(ran.out, "saxpy on OpenCL is correct");
        ran.err
    };
    assert_eq!(["", "0", "calls.log", "calls.log"].map(traced), [""; 4]);
    assert_eq!(std::fs::read_dir(&*folder).unwrap().count(), 1);
    assert_eq!(folder.read("calls.log").matches("opencl: clCreateContext(").count(), 2);
    assert_has!(traced("no/such/folder"), "CAPGEN_TRACE can't open no/such/folder");
}

#[test]
fn the_person_who_runs_it_narrows_the_choice() {
    let vendors = need!(Vendors::of(&[Icd::Oclgrind, Icd::Pocl]));
    let on = |device| vendors.select(&mut command(SAXPY)).env("CAPGEN_DEVICE", device).out();
    assert_has!(on("name has oclgrind"), "using Oclgrind", "on OpenCL is correct");
    assert_has!(on("cl_khr_command_buffer with fallbacks"), "not Oclgrind", "recorded a fill");
    assert_has!(on("memory >= 100TiB"), "no device qualifies", "on the CPU is correct");
}

#[test]
fn beside_a_crashing_driver_it_computes_on_the_other_and_names_the_one_left_out() {
    let crashing = Fake::opencl("platform; abort; device");
    for icd in Icd::WORKING {
        let vendors = need!(Vendors::of(&[icd]), continue);
        vendors.add("crashing", &crashing.path);
        let left_out = format!("left out {}: it crashed the process", crashing.path.display());
        let said = vendors.select(&mut command(SAXPY)).out();
        assert_has!(said, left_out, "saxpy on OpenCL is correct");
    }
}

#[test]
fn with_nothing_it_computes_on_the_cpu() {
    assert_has!(
        bare(ANYWHERE).out(),
        "not using CUDA",
        "not using OpenCL",
        "saxpy on the CPU is correct"
    );
    assert_has!(
        need!(Vendors::of(&[Icd::Mesa])).select(&mut command(SAXPY)).out(),
        "no device",
        "on the CPU is correct"
    );
    let linked = need!(installed::tool("readelf")).args(["-d", ANYWHERE]).out().to_lowercase();
    assert!(
        linked.contains("libc.so")
            && !["opencl", "cuda", "nvrtc"].iter().any(|name| linked.contains(name))
    );
}

#[test]
fn a_real_cuda_driver_without_a_gpu_gives_way_to_opencl() {
    let mut example = command(ANYWHERE);
    example.env("CAPGEN_CUDA_PATH", need!(installed::driver(595)));
    let said = need!(Vendors::of(&[Icd::Oclgrind])).select(&mut example).out();
    assert_has!(said, "not using CUDA", "saxpy on OpenCL is correct");
}

#[test]
fn the_kernel_is_compiled_for_the_device_in_a_form_that_the_driver_takes() {
    // Machine code can't run on a posed GPU.
    for (driver, outcome) in [
        ("12.9", ["saxpy on CUDA is correct"; 2]),
        ("12.0", ["using machine code", "cuModuleLoadData failed: CUDA_ERROR_NO_BINARY_FOR_GPU"]),
    ] {
        let mut example = bare(ANYWHERE);
        example.env("PYTHONPATH", need!(installed::file("cuda12"), continue));
        let said = Ticket::of(&gpu(driver, "GPU", "8.0")).wrap("--pose", &example).out();
        assert_has!(said, outcome[0], outcome[1]);
    }
}

#[test]
fn the_quick_tanh_is_taken_only_where_it_verifies() {
    for (libdevice, nvvm, choice) in
        [(13, 13, "__nv_fast_tanhf"), (13, 11, "__nv_tanhf"), (11, 11, "__nv_tanhf")]
    {
        let mut tanh = bare(env!("CARGO_BIN_EXE_tanh"));
        tanh.env("CAPGEN_LIBDEVICE_PATH", need!(toolkit(libdevice), continue))
            .env("CAPGEN_NVVM_PATH", need!(toolkit(nvvm), continue));
        let ran = tanh.arg("sm_75").exits(0);
        assert_has!(ran.err, format!("using {choice} for sm_75"));
        assert_eq!(ran.out.contains("tanh.approx"), choice == "__nv_fast_tanhf");
    }
}

#[test]
fn an_intrinsic_is_evaluated_without_a_gpu() {
    let said = bare(env!("CARGO_BIN_EXE_evaluate")).env("CUDA_HOME", need!(toolkit(13))).out();
    // mpmath has 0.52049988.
    assert_has!(said, "erff(0.5) = 0.5204999, fully specified", "0 outside the bound: 2 ulp");
}

#[test]
fn the_guide_to_libdevice_quotes_the_programs_that_are_run_here() {
    let read = |path: &str| std::fs::read_to_string(root().join(path)).unwrap();
    let unindented = |code: &str| Vec::from_iter(code.lines().map(str::trim)).join("\n");
    let programs = ["src/bin/tanh", "src/bin/evaluate", "kernel/src/lib", "src/bin/link_kernel"];
    let guide = read("docs/libdevice.md");
    let quotes = Vec::from_iter(guide.split("```").filter_map(|part| part.strip_prefix("rust\n")));
    assert_eq!(quotes.len(), programs.len());
    for (quote, program) in quotes.into_iter().zip(programs) {
        assert_has!(unindented(&read(&format!("examples/{program}.rs"))), &unindented(quote));
    }
}

#[test]
fn a_rust_kernel_is_linked_assembled_and_run() {
    let sources = need!(installed::file("rust-src/lib/rustlib/src/rust/library"));
    let (target, scratch) = (root().join("target/kernel"), Scratch::default());
    // A file of a new name also makes Cargo compile again.
    let ptx = scratch.join("gelu.ptx");
    command(env!("CARGO"))
        .args(["rustc", "--quiet", "--release", "--", "--emit"])
        .arg(format!("asm={}", ptx.display()))
        .current_dir(root().join("examples/kernel"))
        .env("CARGO_TARGET_DIR", target)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", sources)
        .env_remove("RUSTFLAGS")
        .out();
    for major in [11, 12, 13] {
        let (toolkit, linked) = (need!(toolkit(major), continue), scratch.join("linked.ptx"));
        let mut example = bare(env!("CARGO_BIN_EXE_link_kernel"));
        let said = example.env("CUDA_HOME", &toolkit).args([&ptx, &linked]).out();
        // From mpmath.
        let expected = [-0.004_049_694_1, -0.158_655_25, 0.0, 0.345_731_23, 1.954_499_7];
        let found = said.lines().filter_map(|line| line.split_once(" = ")?.1.parse::<f64>().ok());
        let errors =
            Vec::from_iter(found.zip(expected).map(|(value, right)| (value - right).abs()));
        assert!(errors.len() == 5 && errors.iter().all(|error| *error < 2e-7), "{said}");

        let assemble = |file| {
            command(toolkit.join("bin/ptxas"))
                .args(["-arch=sm_75", "-o", "/dev/null"])
                .arg(file)
                .run()
        };
        assert_has!(assemble(&ptx).err, "Unresolved extern function '__nv_erff'");
        assert_eq!(assemble(&linked).code, Some(0));
    }
}
