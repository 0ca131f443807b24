//! OpenCL's drivers behind the system's loader, and behind our own.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use capgen_opencl::{
    CL_DEVICE_PARTITION_EQUALLY, CL_INVALID_OPERATION, CL_INVALID_VALUE, Device, Library, Options,
    Route, load_isolated,
};
use capgen_tests::fake::{Fake, compile};
use capgen_tests::installed::{self, Icd, Vendors};
use capgen_tests::process::{Run, isolated};
use capgen_tests::{Scratch, assert_has, facts, need, root};
use serde_json::Value;

use super::isolation::{AMPLE, device_names, left_out, with_drivers};
use crate::{capgen, entries, items};

const RUSTICLS_GAPS: [&str; 5] = [
    "clUnloadCompiler",
    "clEnqueueNativeKernel",
    "clEnqueueWaitForEvents",
    "clCreateSubDevices",
    "clCreateProgramWithBuiltInKernels",
];

/// With no folder for a list of the sound drivers, the system's loader can't be used.
fn without_the_loader() -> Library {
    let usual = std::env::temp_dir();
    unsafe { std::env::set_var("TMPDIR", "/nonexistent") };
    let opencl = load_isolated(&Options::new(), AMPLE).unwrap();
    unsafe { std::env::set_var("TMPDIR", usual) };
    assert!(!opencl.platforms().iter().any(|one| one.is_cl_loader_info_supported()));
    opencl
}

/// The platforms that a call through the first device's table lists.
fn platform_count(opencl: &Library) -> u32 {
    let (cl, mut count) = (opencl.devices()[0].cl_version_1_0().unwrap(), 0);
    unsafe { cl.clGetPlatformIDs(0, null_mut(), &mut count) }.result().unwrap();
    count
}

#[test]
fn the_systems_loader_is_made_to_pass_over_a_faulty_driver() {
    let scripts = ["platform; abort", "platform; device; name one", "platform; device; name two"];
    with_drivers("", &[], &scripts, || {
        let (before, temporary) = (std::env::var_os("OCL_ICD_VENDORS"), Scratch::default());
        unsafe { std::env::set_var("TMPDIR", &*temporary) };
        for _ in 0..2 {
            let opencl = load_isolated(&Options::new(), AMPLE).unwrap();
            assert!(opencl.devices()[0].is_cl_loader_info_supported());
            assert_eq!((platform_count(&opencl), left_out(&opencl).len()), (2, 2));
        }
        // Any other user of the loader is now spared too.
        assert_eq!(capgen_opencl::load().unwrap().devices().len(), 2);
        assert_eq!(std::env::var_os("OCL_ICD_VENDORS"), before);
        assert_eq!(temporary.read_dir().unwrap().count(), 0);
    });
}

#[test]
fn without_the_loader_a_driver_needs_no_slot_that_loaders_never_call() {
    let script = "platform; empty 0; empty 31; empty 65; device";
    with_drivers("", &[], &["platform; abort", script], || {
        let opencl = without_the_loader();
        opencl.devices()[0].cl_version_3_0().unwrap();
        assert_eq!(platform_count(&opencl), 1);
    });
}

#[test]
fn without_the_loader_no_tag_of_pocl_is_called() {
    with_drivers("", &[Icd::Pocl], &["platform; abort"], || {
        let opencl = without_the_loader();
        assert_eq!(platform_count(&opencl), 1);
        let cl = opencl.devices()[0].cl_version_1_0().unwrap();
        unsafe { cl.clUnloadCompiler() }.result().unwrap();
    });
}

#[test]
fn without_the_loader_an_icd_2_driver_is_asked_for_each_platforms_functions() {
    let script = "platform; icd2; device; name whole; \
                  platform; icd2; null clCloneKernel; device; name partial";
    with_drivers("", &[], &["platform; abort", script], || {
        let opencl = without_the_loader();
        assert_eq!(device_names(&opencl), ["whole", "partial"]);
        opencl.devices()[0].cl_version_3_0().unwrap();
        assert_has!(opencl.devices()[1].cl_version_2_1().unwrap_err(), "clCloneKernel");
    });
}

#[test]
fn without_the_loader_a_driver_that_breaks_the_extensions_rules_is_left_out_and_named() {
    let scripts = [
        "platform; abort",
        "platform; icd2; empty 0; device",
        "platform; icd2; empty 31; device",
        "null clIcdGetFunctionAddressForPlatformKHR; platform; icd2; device",
        "null clIcdSetPlatformDispatchDataKHR; platform; icd2; device",
        "platform; empty 1; device",
        "platform; device; name sound",
    ];
    with_drivers("", &[], &scripts, || {
        let opencl = without_the_loader();
        assert_eq!(device_names(&opencl), ["sound"]);
        let problems = left_out(&opencl);
        let causes = ["SIGABRT", "one of", "one of", "AddressFor", "DispatchData", "PlatformInfo"];
        assert_eq!(problems.len(), causes.len() + 1, "{problems:?}");
        problems.iter().zip(causes).for_each(|((_, why), cause)| assert_has!(why, cause));
    });
}

#[test]
fn nothing_is_read_past_the_table_of_a_drivers_version() {
    let tables = [("1.0", 81), ("1.1", 93), ("1.2", 123), ("2.0", 137), ("2.1", 144), ("3.0", 149)];
    let platforms = tables.map(|(version, slots)| {
        format!("platform; version OpenCL {version}; slots {slots}; null clGetKernelSubGroupInfoKHR; device")
    });
    let script = platforms.join("; ");
    let check = |opencl: Library| {
        assert_eq!(opencl.report().apis["opencl"].targets.len(), 2 * tables.len());
        assert!(opencl.devices().iter().all(|device| device.is_cl_version_1_0_supported()));
    };
    with_drivers("own", &[], &["platform; abort", &script], || check(without_the_loader()));
    with_drivers("system", &[], &[&script], || check(capgen_opencl::load().unwrap()));
}

#[test]
fn a_function_whose_slot_is_empty_is_absent_though_the_loader_exports_it() {
    let script = "platform; empty 82; empty 136; device; name a; extensions cl_khr_subgroups; \
                  platform; empty 107; device; name b; extensions cl_khr_il_program";
    with_drivers("", &[], &[script], || {
        let opencl = capgen_opencl::load().unwrap();
        let named = |name| opencl.devices().iter().find(|device| device.name() == name).unwrap();
        named("a").cl_version_1_0().unwrap();
        assert_has!(named("a").cl_version_1_1().unwrap_err(), "clCreateSubBuffer");
        assert!(named("a").function("clGetKernelSubGroupInfoKHR").is_err());
        assert_has!(named("b").cl_version_1_2().unwrap_err(), "AddressForPlatform");
        assert_has!(named("b").cl_khr_il_program().unwrap_err(), "clCreateProgramWithILKHR");
    });
}

/// conda-forge's loader, installed again with this prefix as conda does it: by replacing the text.
fn condas_loader_in(prefix: &Path) -> Option<PathBuf> {
    let mut loader = std::fs::read(installed::file("pocl/lib/libOpenCL.so.1")?).unwrap();
    let folder = regex::bytes::Regex::new(r"(?-u)/[^\x00]*/etc/OpenCL/vendors\x00+").unwrap();
    let place = folder.find(&loader).unwrap().range();
    let mut new = format!("{}/etc/OpenCL/vendors", prefix.display()).into_bytes();
    new.resize(place.len(), 0);
    loader[place].copy_from_slice(&new);
    let path = prefix.join("lib/libOpenCL.so.1");
    std::fs::create_dir_all(prefix.join("lib")).unwrap();
    std::fs::write(&path, loader).unwrap();
    Some(path)
}

#[test]
fn the_drivers_are_those_of_the_loader_that_was_found() {
    let prefix = Scratch::default();
    let loader = need!(condas_loader_in(&prefix));
    let fakes =
        ["platform; abort", "platform; device; name sound", "platform; device; name unread"];
    let [guilty, sound, unread] = fakes.map(Fake::opencl);
    // This loader also reads subfolders.
    for (name, fake) in [("guilty", &guilty), ("system/sound", &sound)] {
        prefix.write(&format!("etc/OpenCL/vendors/{name}.icd"), fake.path.to_str().unwrap());
    }
    // Only Khronos's loader reads the second variable.
    let variables = [("CAPGEN_OPENCL_PATH", &loader), ("OCL_ICD_FILENAMES", &unread.path)];
    let report = capgen("probe opencl --json --timeout 120").envs(variables).exits(0).json();
    let api = &report["apis"]["opencl"];
    assert_has!(api["error"], "guilty.icd");
    assert_eq!((items(&api["targets"]).len(), &api["targets"][1]["name"]), (2, &"sound".into()));
    let load = || load_isolated(&Options::new(), AMPLE).unwrap();
    for (case, load) in [("system", load as fn() -> Library), ("own", without_the_loader)] {
        let check = || assert_eq!(device_names(&load()), ["sound"]);
        isolated(case, |child| _ = child.envs(variables), check);
    }
}

#[test]
fn where_no_driver_is_at_fault_none_is_blamed() {
    let (scratch, vendors) = (Scratch::default(), need!(Vendors::of(&[])));
    let (layer, sound) = (scratch.join("layer.so"), Fake::opencl("platform; device; name sound"));
    let source = "__attribute__((constructor)) void start(void) { __builtin_trap(); }";
    compile(&layer, &[&scratch.write("layer.c", source)]);
    vendors.add("innocent", &sound.path);
    let mut probe = capgen("probe opencl --json --timeout 120");
    let report = vendors.select(&mut probe).env("OPENCL_LAYERS", &layer).exits(0).json();
    let error = report["apis"]["opencl"]["error"].as_str().unwrap();
    assert!(error.contains("no culprit") && !error.contains("innocent"), "{error}");
    let check = || {
        let opencl = load_isolated(&Options::new(), AMPLE).unwrap();
        let [("libOpenCL.so.1", why)] = left_out(&opencl)[..] else {
            panic!("{:?}", opencl.skipped())
        };
        assert_has!(why, "crashed", "no culprit");
        assert_eq!(device_names(&opencl), ["sound"]);
    };
    isolated("", |child| _ = vendors.select(child).env("OPENCL_LAYERS", &layer), check);
}

#[test]
fn without_the_loader_each_real_driver_keeps_its_verdicts_and_routes() {
    let answers = |report: &Value| {
        let mut answers = Vec::new();
        for target in items(&report["apis"]["opencl"]["targets"]) {
            let all = entries(&target["extensions"]).chain(entries(&target["functions"]));
            let of_driver = all.filter(|(name, _)| !name.to_lowercase().contains("loader"));
            answers.extend(
                of_driver.map(|(name, answer)| format!("{} {name} {answer}", target["name"])),
            );
        }
        answers
    };
    for icd in Icd::WITH_A_DEVICE {
        with_drivers(&format!("{icd:?}"), &[icd], &["platform; abort"], || {
            let mut probe = capgen("probe opencl --json --timeout 120");
            let expected = answers(&need!(Vendors::of(&[icd])).select(&mut probe).exits(0).json());
            let report = without_the_loader().report();
            let found = answers(&serde_json::to_value(report).unwrap());
            // The loader does not pass on what Clover's resolver of OpenCL 1.1 offers.
            let may_gain = |before: &str| icd == Icd::Clover && before.contains("\"reason\"");
            let pairs = found.iter().zip(&expected);
            let different =
                Vec::from_iter(pairs.filter(|(now, before)| now != before && !may_gain(before)));
            assert!(found.len() == expected.len() && different.is_empty(), "{different:#?}");
        });
    }
}

#[test]
fn without_the_loader_a_sub_device_is_judged_by_its_own_driver() {
    with_drivers("", &[Icd::Oclgrind, Icd::OldPocl], &["platform; abort"], || {
        let opencl = without_the_loader();
        let [_, pocl] = opencl.devices() else { panic!("{:?}", device_names(&opencl)) };
        let (cl, mut part) = (pocl.cl_version_1_2().unwrap(), null_mut());
        let one_unit = [0x1087, 1, 0, 0];
        let part = unsafe {
            let status =
                cl.clCreateSubDevices(pocl.raw(), one_unit.as_ptr(), 1, &mut part, null_mut());
            status.result().unwrap();
            Device::from_raw(&opencl, part).unwrap()
        };
        assert_eq!((part.name(), part.is_cl_version_3_0_supported()), (pocl.name(), true));
    });
}

#[test]
fn the_gaps_in_rusticls_table_are_fallbacks_behind_any_loader() {
    let check = |opencl: Library| {
        let device = &opencl.devices()[0];
        let replayed = Options::new().replay(&opencl.report());
        let replayed = capgen_opencl::load_with_options(&replayed).unwrap();
        for name in RUSTICLS_GAPS {
            for device in [device, &replayed.devices()[0]] {
                assert_eq!(device.function(name).unwrap().route(), Route::Fallback, "{name}");
                assert!(device.check(name).is_err(), "{name}");
            }
        }
        let (cl, mut status) = (device.cl_version_1_2().unwrap(), Default::default());
        unsafe {
            let context =
                cl.clCreateContext(null(), 1, &device.raw(), None, null_mut(), &mut status);
            let queue =
                cl.clCreateCommandQueue(context, device.raw(), Default::default(), &mut status);
            let gate = cl.clCreateUserEvent(context, &mut status);
            status.result().unwrap();

            cl.clUnloadCompiler().result().unwrap();
            let (none, nowhere) = (null_mut(), null_mut());
            let native = cl.clEnqueueNativeKernel(
                queue,
                None,
                none,
                0,
                0,
                null(),
                nowhere,
                0,
                null(),
                null_mut(),
            );
            assert_eq!(native, CL_INVALID_OPERATION);
            let halves = [CL_DEVICE_PARTITION_EQUALLY as _, 1, 0];
            let split = cl.clCreateSubDevices(device.raw(), halves.as_ptr(), 0, null_mut(), &mut 0);
            assert_eq!(split, CL_INVALID_VALUE);
            let (devices, names) = (&device.raw(), c"any".as_ptr());
            let program =
                cl.clCreateProgramWithBuiltInKernels(context, 1, devices, names, &mut status);
            assert!(program.is_null() && status == CL_INVALID_VALUE);
            assert_eq!(cl.clEnqueueWaitForEvents(queue, 0, null()), CL_INVALID_VALUE);
            cl.clEnqueueWaitForEvents(queue, 1, &gate).result().unwrap();
            cl.clSetUserEventStatus(gate, 0).result().unwrap();
            cl.clFinish(queue).result().unwrap();
        }
    };
    with_drivers("own", &[Icd::Rusticl], &["platform; abort"], || check(without_the_loader()));
    with_drivers("system", &[Icd::Rusticl], &[], || check(capgen_opencl::load().unwrap()));
}

#[test]
fn the_dispatch_table_is_that_of_khronoss_header_and_has_every_export() {
    let include = need!(installed::file("opencl-headers/include"));
    let source = root().join("apis/opencl/support/src/slots.rs");
    let source = std::fs::read_to_string(source).unwrap().replace('\\', "");
    let slots = source.split_once("const NAMES").unwrap().1.split_once("\n];").unwrap().0;
    let mut checks = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_icd.h>\n".to_owned();
    let names = slots.split('"').skip(1).step_by(2).flat_map(str::split_whitespace);
    // It is the last slot, and of 3.1, which no released header has.
    for (index, name) in
        names.filter(|name| *name != "clGetKernelSuggestedLocalWorkSize").enumerate()
    {
        let slot = format!("offsetof(cl_icd_dispatch, {name}) / sizeof(void *)");
        writeln!(checks, "_Static_assert({slot} == {index}, \"{name}\");").unwrap();
    }
    let scratch = Scratch::default();
    compile(&scratch.join("checks.so"), &[&"-I", &include, &scratch.write("checks.c", &checks)]);

    let facts = facts("opencl");
    let exports =
        entries(&facts["functions"]).filter(|(_, function)| function.get("lookup").is_none());
    let lacking =
        exports.map(|entry| entry.0).filter(|name| !checks.contains(&format!("\"{name}\"")));
    assert_eq!(Vec::from_iter(lacking), ["clGetKernelSuggestedLocalWorkSize"]);
}
