//! The examples, on real drivers and with none.

use std::process::Command;

use capgen_tests::fake::Fake;
use capgen_tests::installed::{self, Icd, Vendors, toolkit};
use capgen_tests::process::{Run, command};
use capgen_tests::{assert_has, need};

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
            Icd::OldPocl => {
                [recorded[0], "cl_khr_command_buffer needs revision 0.9.5; this device has 0.9.0"]
            }
            Icd::Oclgrind => ["queue: clCreateCommandQueue, as in OpenCL 1.2", "is not advertised"],
            _ => recorded,
        };
        let said = need!(Vendors::of(&[icd])).select(&mut command(SAXPY)).out();
        assert_has!(said, expected[0], expected[1], "saxpy on OpenCL is correct");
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
    for (version, image) in [(12090, &b".target sm_80"[..]), (12000, b"\x7fELF")] {
        let fake = Fake::cuda(&format!(
            "version {version}; missing cuLaunchKernelEx; missing cuMemAllocAsync; missing cuCtxCreate_v4; device"
        ));
        let mut example = bare(ANYWHERE);
        example
            .env("CAPGEN_CUDA_PATH", &fake.path)
            .env("PYTHONPATH", need!(installed::file("cuda12")));
        assert_has!(example.out(), "saxpy on CUDA is correct");
        assert!(
            std::fs::read(fake.beside("image")).unwrap().windows(image.len()).any(|it| it == image)
        );
    }
}

#[test]
fn the_quick_tanh_is_taken_only_where_it_verifies() {
    for (libdevice, nvvm, choice) in
        [(13, 13, "__nv_fast_tanhf"), (13, 11, "__nv_tanhf"), (11, 11, "__nv_tanhf")]
    {
        let mut tanh = bare(env!("CARGO_BIN_EXE_tanh"));
        tanh.env("CAPGEN_LIBDEVICE_PATH", need!(toolkit(libdevice)))
            .env("CAPGEN_NVVM_PATH", need!(toolkit(nvvm)));
        let ran = tanh.arg("sm_75").exits(0);
        assert_has!(ran.err, format!("using {choice} for sm_75"));
        assert_eq!(ran.out.contains("tanh.approx"), choice == "__nv_fast_tanhf");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn saxpy_runs_on_the_gpu() {
    let said = command(ANYWHERE).env("PYTHONPATH", need!(installed::file("cuda12"))).out();
    assert_has!(said, "saxpy on CUDA is correct");
}
