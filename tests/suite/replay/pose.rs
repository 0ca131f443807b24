//! A real driver that looks like another machine's.

use capgen_opencl::report::Machine;
use capgen_opencl::{Options, Route, property};
use capgen_tests::fake::Fake;
use capgen_tests::installed::{Icd, Vendors};
use capgen_tests::process::{Run, observed};
use capgen_tests::{Scratch, assert_has, need};

use super::{gpu, save};
use crate::opencl::bench::{Bench, on};
use crate::opencl::judging::open;
use crate::{capgen, key};

#[test]
fn calls_run_and_the_device_has_what_both_machines_have() {
    on(&[Icd::Pocl], |_| {
        let theirs = gpu("theirs", 1)
            .version("1.1")
            .advertise("cl_khr_fp64")
            .advertise("cl_nv_pragma_unroll");
        let bench = Bench::new(&Options::new().pose(theirs.device("second").remove("clFlush")));
        let device = &bench.device;
        assert_eq!((device.name(), device.get(property::MEMORY).unwrap()), ("theirs", 1 << 30));
        assert!(device.is_cl_khr_fp64_supported());
        let platform = device.property("CL_DEVICE_PLATFORM").unwrap().integer();
        assert_eq!(platform, Some(device.platform().raw() as i128));
        assert_eq!(key(device.check("cl_khr_int64_base_atomics")), "not-advertised");
        assert_has!(
            device.check("cl_nv_pragma_unroll").unwrap_err().to_string(),
            "on the real driver"
        );
        assert_eq!(Vec::from_iter(device.effective_advertised()), ["cl_khr_fp64"]);
        assert_eq!(key(device.function("clSVMAlloc")), "version");
        assert_eq!(key(device.platform().devices()[1].function("clFlush")), "missing-symbol");

        assert_eq!(bench.route("clEnqueueFillBuffer"), Route::Fallback);
        let (buffer, word) = (bench.buffer(&[0; 4]), 7_u32);
        let (pattern, none) = ((&raw const word).cast(), std::ptr::null());
        let _ = unsafe {
            bench.cl().clEnqueueFillBuffer(
                bench.queue,
                buffer,
                pattern,
                4,
                0,
                16,
                0,
                none,
                none as _,
            )
        };
        assert_eq!(bench.read(buffer, 4), [7; 4]);
    });
}

#[test]
fn the_two_machines_may_list_an_extension_by_different_names() {
    let name = "cl_intel_sharing_format_query";
    let real = Fake::opencl(&format!("platform; device; extensions {name}"));
    let options = Options::new().pose(gpu("theirs", 1).advertise(&format!("{name}_gl")));
    let library = open(&real, options);
    // It counts as advertised, and fails only for the other extensions that it needs.
    assert_eq!(key(library.devices()[0].check(&format!("{name}_gl"))), "dependency");
}

#[test]
fn a_signature_is_never_faked() {
    let theirs = |revision| gpu("theirs", 1).advertise_revision("cl_khr_command_buffer", revision);
    // The verdict on the extension, and the route to a function whose signature has changed.
    let posed = |machine: Machine| {
        let library = capgen_opencl::load_with_options(&Options::new().pose(machine)).unwrap();
        let device = &library.devices()[0];
        let route = device.function("clCommandCopyBufferKHR").ok().map(|binding| binding.route());
        (key(device.check("cl_khr_command_buffer")), route)
    };
    on(&[Icd::OldPocl], |_| {
        assert_eq!(posed(theirs("0.9.0")), ("revision", Some(Route::Fallback)));
        assert_eq!(posed(theirs("0.9.5")), ("revision", None));
    });
    on(&[Icd::Pocl], |_| {
        assert_eq!(posed(theirs("0.9.0")), ("revision", None));
        assert_eq!(posed(theirs("0.9.5")), ("yes", Some(Route::Native)));
    });
}

#[test]
fn the_command_poses_and_needs_a_real_device() {
    let scratch = Scratch::default();
    let file = save(
        &scratch,
        "theirs.json",
        &gpu("theirs", 80).advertise("cl_khr_fp64").advertise("cl_acme"),
    );
    let check = |icd, expression: &str| {
        let mut command = capgen("check");
        Some(
            Vendors::of(&[icd])?
                .select(&mut command)
                .arg(expression)
                .env("CAPGEN_POSE", &file)
                .run(),
        )
    };
    assert_has!(
        need!(check(Icd::OldPocl, "cl_khr_fp64 and memory == 80GiB")).out,
        "yes opencl device 0.0: theirs"
    );
    assert_eq!(need!(check(Icd::OldPocl, "cl_acme")).code, Some(1));
    assert_has!(need!(check(Icd::Mesa, "cl_khr_fp64")).out, "no device");
}

#[test]
fn what_the_pose_has_lost_is_told_and_is_gone_from_the_list() {
    let scratch = Scratch::default();
    let theirs = gpu("theirs", 1)
        .advertise("cl_acme")
        .advertise("cl_khr_fp64")
        .advertise_revision("cl_khr_fp16", "1.0.0");
    let (file, vendors) =
        (save(&scratch, "theirs.json", &theirs), need!(Vendors::of(&[Icd::OldPocl])));
    let ran = observed(
        "",
        |child| _ = vendors.select(child).env("CAPGEN_POSE", &file),
        || {
            let device = capgen_opencl::load().unwrap().devices()[0].clone();
            assert_eq!(Vec::from_iter(device.lost_to_pose()), ["cl_acme", "cl_khr_fp16"]);
            assert_eq!(device.get(property::EXTENSIONS), Ok("cl_khr_fp64"));
            assert_eq!(device.get(property::EXTENSIONS_WITH_VERSION).unwrap().len(), 0);
            assert_has!(device.check("cl_khr_fp16").unwrap_err(), "off while posing");
        },
    );
    let Some(ran) = ran else { return };
    assert_eq!(ran.err.lines().count(), 1);
    assert_has!(ran.err, r#"2 of "theirs""#, "lost_to_pose");
    for name in ["cl_khr_fp16", "cl_acme"] {
        let ran = vendors.select(&mut capgen("check")).arg(name).env("CAPGEN_POSE", &file).exits(1);
        assert_has!(ran.out, "off while posing");
    }
}

#[test]
fn a_launch_or_a_buffer_past_that_devices_limit_gets_its_error() {
    use std::ptr::{null, null_mut};

    use capgen_opencl::*;

    on(&[Icd::OldPocl], |_| {
        let outcomes = [(256, 1024), (1024, 2048)].map(|(group, bytes)| unsafe {
            let theirs = gpu("theirs", 1).set("max_group_size", group).set("max_allocation", bytes);
            let bench = Bench::new(&Options::new().pose(theirs));
            let (cl, kernel, mut status) = (bench.cl(), bench.plain_kernel(), CL_SUCCESS);
            cl.clCreateBuffer(bench.context, CL_MEM_READ_WRITE, 2048, null_mut(), &mut status);
            let launched = cl.clEnqueueNDRangeKernel(
                bench.queue,
                kernel,
                1,
                null(),
                &1024,
                &1024,
                0,
                null(),
                null_mut(),
            );
            assert_eq!(cl.clFinish(bench.queue), CL_SUCCESS);
            [launched, status]
        });
        assert_eq!(
            outcomes,
            [[CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_BUFFER_SIZE], [CL_SUCCESS; 2]]
        );
    });
}
