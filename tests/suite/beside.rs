//! The programs of `docs/beside.md`, and what that guide says of the other bindings.

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::process::Command;

use capgen_tests::imitated::{Ticket, gpu};
use capgen_tests::installed::{self, DRIVERS, Icd, Vendors, driver};
use capgen_tests::process::{Run, observed};
use capgen_tests::{Scratch, assert_has, need, root};
use cudarc::driver::CudaContext;

/// The programs are compiled into the tests, which have the other bindings already.
mod before_cudarc {
    include!("../../examples/interop/src/bin/before_cudarc.rs");
    pub const MAIN: fn() = main;
}

mod before_opencl3 {
    include!("../../examples/interop/src/bin/before_opencl3.rs");
    pub const MAIN: fn() = main;
}

const SQUARES: &str = "[1.0, 4.0, 9.0, 16.0]";
const ON_THE_CPU: &str = "using the CPU, because";

/// Runs `main` in a process of its own, and asserts that it prints the squares and these texts. It must
/// fall back only if one of the texts says so.
#[track_caller]
fn assert_prints(case: &str, main: fn(), configure: impl FnOnce(&mut Command), texts: &[&str]) {
    let Some(ran) = observed(case, configure, main) else { return };
    texts.iter().chain([&SQUARES]).for_each(|text| assert_has!(ran.out, text));
    assert_eq!(ran.out.contains(ON_THE_CPU), texts.contains(&ON_THE_CPU), "{}", ran.out);
}

fn set(name: &str, value: impl AsRef<std::ffi::OsStr>) -> impl FnOnce(&mut Command) {
    move |child| _ = child.env(name, value)
}

fn under(mode: &str, ticket: &Ticket) -> impl FnOnce(&mut Command) {
    move |child| *child = ticket.wrap(mode, child)
}

/// The message of the panic in `call`, if there is one.
fn panic_in<T>(call: fn() -> T) -> Option<String> {
    catch_unwind(call).err().map(|message| *message.downcast().unwrap())
}

fn stub() -> Option<PathBuf> {
    installed::file("cuda-stub/targets/x86_64-linux/lib/stubs")
}

#[test]
fn the_guide_quotes_the_programs_and_their_manifest() {
    let read = |path: &str| std::fs::read_to_string(root().join(path)).unwrap();
    let sources = [
        "examples/interop/Cargo.toml",
        "examples/interop/src/bin/before_cudarc.rs",
        "examples/interop/src/bin/before_opencl3.rs",
        "examples/vulkan/before_ash.rs",
    ];
    let (guide, sources) = (read("docs/beside.md"), sources.map(read).concat());
    let blocks = guide.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let code = Vec::from_iter(blocks.filter(|(language, _)| ["rust", "toml"].contains(language)));
    assert_eq!(code.len(), 4);
    code.iter().for_each(|(_, block)| assert_has!(sources, block));
    let cudarc = sources.lines().find(|line| line.starts_with("cudarc = ")).unwrap();
    assert_has!(read("tests/Cargo.toml"), cudarc);
}

#[test]
fn the_cudarc_program_falls_back_without_a_driver_or_a_gpu() {
    let falls_back = |case: &str, path: &Path, why: &str| {
        let configure = |child: &mut Command| {
            child.env("CAPGEN_CUDA_PATH", path).env("CUDA_VISIBLE_DEVICES", "-1");
        };
        assert_prints(case, before_cudarc::MAIN, configure, &[ON_THE_CPU, why]);
    };
    falls_back("no driver", "/nonexistent".as_ref(), "/nonexistent");
    for release in DRIVERS {
        falls_back(&release.to_string(), &need!(driver(release), continue), "device");
    }
    falls_back("stub", &need!(stub()).join("libcuda.so"), "stub");
}

#[test]
fn the_cudarc_program_computes_on_a_gpu_that_is_new_enough() {
    let main = before_cudarc::MAIN;
    let [new, old] = ["12.4", "11.8"].map(|driver| Ticket::of(&gpu(driver, "Their GPU", "8.6")));
    assert_prints("new", main, under("--pose", &new), &["using Their GPU"]);
    assert_prints("old", main, under("--pose", &old), &[ON_THE_CPU, "11.8", "12.0"]);
    // capgen says yes here, and it is cudarc's error that the program falls back on.
    let texts = ["using Their GPU", ON_THE_CPU, "CUDA_ERROR_NOT_SUPPORTED"];
    assert_prints("replay", main, under("--replay", &new), &texts);

    let masked = |child: &mut Command| {
        *child = new.wrap("--pose", child.env("CAPGEN_MAX_VERSION", "cuda=11.8"));
    };
    assert_prints("masked", main, masked, &[ON_THE_CPU, "11.8"]);
}

#[test]
fn cudarc_alone_panics_without_a_driver_and_on_a_function_that_the_driver_lacks() {
    observed("no driver", set("CAPGEN_REPLAY", "sample:h100"), || {
        assert!(capgen_cuda::load().is_ok(), "the replay does not fool capgen");
        let has_a_driver = unsafe { cudarc::driver::sys::is_culib_present() };
        let panic = panic_in(|| CudaContext::new(0));
        let is_about_loading = |message: String| message.contains("Unable to dynamically load");
        assert_eq!(panic.is_some_and(is_about_loading), !has_a_driver);
    });
    observed("old driver", set("LD_LIBRARY_PATH", need!(driver(470)).with_file_name("")), || {
        let unload = || unsafe { cudarc::driver::sys::cuLibraryUnload(std::ptr::null_mut()) };
        assert_has!(panic_in(unload).unwrap(), "Missing symbol cuLibraryUnload");
        assert!(!capgen_cuda::load().unwrap().is_supported("cuLibraryUnload"));
    });
}

#[test]
fn cudarc_gets_the_driver_that_capgen_has_loaded_unless_a_stub_is_on_the_path() {
    let (real, stub) = (need!(driver(535)), need!(stub()));
    let cudarcs_version = || {
        capgen_cuda::load().unwrap();
        let mut version = 0;
        let status = unsafe { cudarc::driver::sys::cuDriverGetVersion(&mut version) };
        println!("{status:?} {version}");
    };
    let cases =
        [("alone", Path::new("/nonexistent"), "CUDA_SUCCESS 12020"), ("stub", &stub, "STUB")];
    for (case, path, expected) in cases {
        let configure = |child: &mut Command| {
            child.env("CAPGEN_CUDA_PATH", &real).env("LD_LIBRARY_PATH", path);
        };
        observed(case, configure, cudarcs_version).inspect(|ran| assert_has!(ran.out, expected));
    }
}

#[test]
fn cudarc_does_not_see_a_mask() {
    let ticket = Ticket::of(&gpu("12.4", "Their GPU", "8.6"));
    let masked = |child: &mut Command| {
        *child = ticket.wrap("--pose", child.env("CAPGEN_DISABLE", "cuMemAllocAsync"));
    };
    observed("", masked, || {
        let cuda = capgen_cuda::load().unwrap();
        assert!(!cuda.devices().unwrap()[0].is_supported("cuMemAllocAsync"));
        assert!(CudaContext::new(0).unwrap().has_async_alloc());
    });
}

#[test]
fn the_opencl3_program_computes_on_pocl_and_falls_back_elsewhere() {
    let (main, pocl) = (before_opencl3::MAIN, need!(Vendors::of(&[Icd::OldPocl])));
    let (no_loader, empty) = (set("CAPGEN_OPENCL_PATH", "/nonexistent"), Scratch::default());
    assert_prints("no loader", main, no_loader, &[ON_THE_CPU, "/nonexistent"]);
    assert_prints("no driver", main, set("OCL_ICD_VENDORS", &*empty), &[ON_THE_CPU]);
    assert_prints("PoCL", main, |child| _ = pocl.select(child), &["using pthread"]);

    let masked = |child: &mut Command| _ = pocl.select(child).env("CAPGEN_DISABLE", "cl_khr_fp64");
    assert_prints("masked", main, masked, &[ON_THE_CPU, "cl_khr_fp64"]);
}

#[test]
fn opencl3_sees_another_machine_under_capgen_run_and_in_part_without_it() {
    let pocl = need!(Vendors::of(&[Icd::OldPocl]));
    let machine = capgen_opencl::report::Machine::new("opencl").platform("Theirs").version("1.2");
    let machine = machine.device("Their GPU").advertise("cl_khr_fp64");
    let machine = machine.set("CL_DEVICE_COMPILER_AVAILABLE", true);
    let (ticket, folder) = (Ticket::of(&machine), Scratch::default());
    let report = folder.write("report.json", serde_json::to_string(machine.report()).unwrap());

    let posed = |child: &mut Command| *child = ticket.wrap("--pose", pocl.select(child));
    assert_prints("run", before_opencl3::MAIN, posed, &["using Their GPU"]);
    let replayed = set("CAPGEN_REPLAY", &report);
    assert_prints("replay", before_opencl3::MAIN, replayed, &["using Their GPU", ON_THE_CPU]);

    for (variable, name) in [("CAPGEN_REPLAY", "Their GPU"), ("CAPGEN_POSE", "pthread")] {
        observed(
            variable,
            |child| _ = pocl.select(child).env(variable, &report),
            || {
                let opencl = capgen_opencl::load().unwrap();
                let theirs = opencl3::device::Device::new(opencl.devices()[0].raw().cast());
                assert_has!(theirs.name().unwrap(), name);
            },
        );
    }
}

/// For the test that has built the bindings of Vulkan, which are too large to build twice. `program` runs
/// `before_ash.rs` on lavapipe.
pub fn check_the_ash_program(program: impl Fn() -> Command) {
    assert_has!(program().out(), "using llvmpipe", "ash has called vkQueueSubmit2");
    for (variable, value, why) in [
        ("CAPGEN_VULKAN_PATH", "/nonexistent", "/nonexistent"),
        ("VK_ICD_FILENAMES", "/nonexistent", "VK_ERROR_INCOMPATIBLE_DRIVER"),
        ("CAPGEN_MAX_VERSION", "vulkan=1.2", "1.3"),
    ] {
        let out = program().env(variable, value).out();
        assert!(out.starts_with(ON_THE_CPU) && out.contains(why), "{variable}: {out}");
    }
}
