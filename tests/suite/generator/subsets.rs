//! Crates with only some extensions: by name, from drivers and from reports.

use capgen_tests::fake::Fake;
use capgen_tests::installed::{Icd, Vendors};
use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, need, root, tree};

use crate::{capgen_in, generate_in};

/// The extensions that a generated crate has checks for.
fn checks(scratch: &Scratch, api: &str) -> Vec<String> {
    let source = scratch.read(&format!("out/{api}/src/device.rs"));
    let names = source.split("pub fn is_").skip(1).filter_map(|rest| rest.split_once("_supported"));
    names.map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn a_subset_has_its_dependencies_and_only_the_types_that_it_needs() {
    let scratch = Scratch::default();
    capgen_in(&scratch, "generate --only cl_khr_command_buffer_mutable_dispatch,cuda_multicast,cuda_batched_copies,libdevice_power --out out").out();
    let versions = ["cl_version_1_0", "cl_version_1_1", "cl_version_1_2"];
    assert_eq!(
        checks(&scratch, "opencl"),
        [&versions[..], &["cl_khr_command_buffer", "cl_khr_command_buffer_mutable_dispatch"]]
            .concat()
    );
    assert_eq!(
        checks(&scratch, "cuda"),
        ["cuda_batched_copies", "cuda_core", "cuda_multicast", "cuda_virtual_memory"]
    );
    let types: String = tree(&scratch.join("out/opencl/src/types")).into_values().collect();
    assert!(
        types.contains("cl_mutable_dispatch_config_khr")
            && !types.contains("cl_semaphore_khr")
            && !types.contains("CL_DEVICE_UUID")
    );

    let crates =
        [("capgen-opencl", "opencl"), ("capgen-cuda", "cuda"), ("capgen-libdevice", "libdevice")];
    let main = "fn main() { println!(\"{}\", capgen_cuda::load().is_ok_and(|cuda| cuda.is_cuda_multicast_supported())); }";
    let fake = Fake::cuda("");
    assert_eq!(
        Project::new(&scratch, "subsets", &crates, main).build()()
            .env("CAPGEN_CUDA_PATH", &fake.path)
            .out(),
        "true\n"
    );
    assert_has!(
        capgen_in(&scratch, "generate opencl --only cl_khr_fp46 --out out").exits(2).err,
        "did you mean"
    );
}

#[test]
fn a_crate_from_oclgrind_is_small_and_runs_on_pocl_too() {
    let (oclgrind, pocl, scratch) = (
        need!(Vendors::of(&[Icd::Oclgrind])),
        need!(Vendors::of(&[Icd::OldPocl])),
        Scratch::default(),
    );
    oclgrind.select(&mut generate_in(&scratch, "opencl --from-driver")).out();
    let lines = |folder: &std::path::Path| {
        tree(folder).values().map(|text| text.lines().count()).sum::<usize>()
    };
    let (small, full) =
        (lines(&scratch.join("out/opencl/src")), lines(&root().join("bindings/opencl/src")));
    println!("{} of 176 extensions; {small} of {full} lines", checks(&scratch, "opencl").len());
    assert!(checks(&scratch, "opencl").len() < 20 && small * 3 < full, "{small} of {full} lines");

    let main = "fn main() {
        let opencl = capgen_opencl::load().unwrap();
        let device = &opencl.devices()[0];
        assert!(device.is_cl_khr_fp64_supported() && device.with_fallbacks().is_ok());
        println!(\"{:?}\", unsafe { device.cl_version_1_2().unwrap().clRetainDevice(device.raw()) });
    }";
    let project = Project::new(&scratch, "from-driver", &[("capgen-opencl", "opencl")], main);
    let program = project.build();
    for vendors in [oclgrind, pocl] {
        assert_eq!(vendors.select(&mut program()).out(), "CL_SUCCESS\n");
    }
}

#[test]
fn a_fleet_gives_its_union_or_its_intersection() {
    let scratch = Scratch::default();
    for (name, extensions) in
        [("a", "cl_khr_fp64 cl_khr_fp16 cl_acme_magic"), ("b", "cl_khr_fp64 cl_khr_spir")]
    {
        let fake = Fake::opencl(&format!(
            "platform; extensions; device; version OpenCL 1.0; extensions {extensions}"
        ));
        scratch.write(
            name,
            capgen_in(&scratch, "probe opencl --json").env("CAPGEN_OPENCL_PATH", &fake.path).out(),
        );
    }
    assert_has!(
        capgen_in(&scratch, "generate opencl --from-report a b --out out").exits(0).err,
        "cl_acme_magic"
    );
    assert_eq!(
        checks(&scratch, "opencl"),
        ["cl_version_1_0", "cl_khr_fp64", "cl_khr_fp16", "cl_khr_spir"]
    );
    capgen_in(&scratch, "generate opencl --from-report a b --intersection --out out").out();
    assert_eq!(checks(&scratch, "opencl"), ["cl_version_1_0", "cl_khr_fp64"]);
    assert_has!(
        capgen_in(&scratch, "generate cuda --from-report a --out out").exits(2).err,
        "nothing to generate"
    );
}
