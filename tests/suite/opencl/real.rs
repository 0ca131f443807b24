//! Verdicts on real drivers, against `clinfo`.

use std::collections::{BTreeSet, HashMap};
use std::ffi::CStr;
use std::ptr::null_mut;
use std::time::Duration;

use capgen_opencl::{CL_ICDL_NAME, Route, Version};
use capgen_tests::installed::{self, Icd, Vendors};
use capgen_tests::process::{Run, isolated};
use capgen_tests::{facts, need};
use serde_json::Value;

use super::bench::on;
use crate::{capgen, entries, items, key};

type Properties = HashMap<String, String>;

/// Each platform's properties and then its devices', in the order of a report.
fn clinfo(raw: &str) -> Vec<Properties> {
    let (mut platforms, mut targets) = (Vec::<Properties>::new(), Vec::new());
    for line in raw.lines() {
        let (is_listed, rest) = line
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .map_or((false, line), |halves| (true, halves.1));
        let (name, value) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
        match (is_listed, name) {
            (false, "CL_PLATFORM_NAME") => platforms.push(Properties::new()),
            (true, "CL_PLATFORM_NAME") => targets.push(platforms.remove(0)),
            (true, "CL_DEVICE_NAME") => targets.push(Properties::new()),
            _ => {}
        }
        let owner = if is_listed { targets.last_mut() } else { platforms.last_mut() };
        let name = name.trim_start_matches("CL_PLATFORM_").trim_start_matches("CL_DEVICE_");
        owner.map(|owner| owner.insert(name.to_owned(), value.trim().to_owned()));
    }
    targets
}

fn compare(target: &Value, own: &Properties, platform: &Properties) {
    assert_eq!(target["name"], own["NAME"]);
    let version = |printed: &Properties| {
        printed["VERSION"].split(' ').nth(1).unwrap().parse::<Version>().unwrap()
    };
    let version = version(own).min(version(platform));
    assert_eq!(target["version"], version.to_string());

    let mut expected: BTreeSet<_> = [own, platform]
        .iter()
        .flat_map(|printed| printed["EXTENSIONS"].split_whitespace())
        .map(str::to_owned)
        .collect();
    let versions = ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.1"].into_iter();
    expected.extend(
        versions
            .filter(|core| core.parse::<Version>().unwrap() <= version)
            .map(|core| format!("CL_VERSION_{}", core.replace('.', "_"))),
    );
    // No driver lists it. `the_loader_describes_itself` holds it against `clinfo`.
    expected.insert("cl_loader_info".to_owned());
    // Revision 0.9.0 has other signatures.
    if own
        .get("EXTENSIONS_WITH_VERSION")
        .is_some_and(|revisions| revisions.contains("cl_khr_command_buffer:0x9000"))
    {
        assert_eq!(
            target["extensions"]["cl_khr_command_buffer"]["detail"],
            "needs 0.9.5; has 0.9.0"
        );
        expected.remove("cl_khr_command_buffer");
    }
    // On 1.1, the loader can ask a platform only for functions that end in the vendor's suffix.
    if version < Version::new(1, 2) && expected.remove("cl_khr_il_program") {
        assert_eq!(target["extensions"]["cl_khr_il_program"]["reason"], "missing-symbol");
    }
    let supported = entries(&target["extensions"]).filter(|(name, verdict)| {
        verdict["supported"] == true && name.to_lowercase().starts_with("cl_")
    });
    assert_eq!(
        supported.map(|(name, _)| name.clone()).collect::<BTreeSet<_>>(),
        expected,
        "{}",
        target["name"]
    );

    let features = [
        ("svm", "SVM_CAPABILITIES", "clSVMAlloc"),
        ("pipes", "PIPE_SUPPORT", "clCreatePipe"),
        ("il_programs", "IL_VERSION", "clCreateProgramWithIL"),
        ("sub_groups", "MAX_NUM_SUB_GROUPS", "clGetKernelSubGroupInfo"),
        (
            "replaceable_default_queue",
            "DEVICE_ENQUEUE_CAPABILITIES",
            "clSetDefaultDeviceCommandQueue",
        ),
        ("timers", "HOST_TIMER_RESOLUTION", "clGetHostTimer"),
    ];
    for (feature, property, function) in
        features.into_iter().filter(|_| target["scope"] == "device")
    {
        let value = own.get(property).or(platform.get(property));
        let has = version.major() > 1
            && value.is_some_and(|text| !["", "0", "CL_FALSE"].contains(&text.as_str()));
        assert_eq!(
            target["extensions"][feature]["supported"], has,
            "{feature} on {}",
            target["name"]
        );
        assert_eq!(
            target["functions"][function]["route"] == "native",
            has,
            "{function} on {}",
            target["name"]
        );
    }
    assert_eq!(target["functions"]["clSetCommandQueueProperty"]["route"], "absent");
}

#[test]
fn verdicts_agree_with_clinfo_and_the_crate_with_probe() {
    let alone = Icd::WITH_A_DEVICE.map(|icd| vec![icd]);
    let together =
        [Icd::OldPocl, Icd::Pocl].map(|pocl| vec![pocl, Icd::Intel, Icd::Oclgrind, Icd::Mesa]);
    for icds in alone.iter().chain(&together) {
        let (vendors, mut independent) =
            (need!(Vendors::of(icds), continue), need!(installed::tool("clinfo"), continue));
        isolated(
            &format!("{icds:?}"),
            |child| _ = vendors.select(child),
            || {
                // The parent's folder, whose order the loader in this process follows too.
                let (mut probe, folder) =
                    (capgen("probe opencl --json"), std::env::var_os("OCL_ICD_VENDORS").unwrap());
                vendors.select(&mut probe).env("OCL_ICD_VENDORS", &folder);
                vendors.select(&mut independent).env("OCL_ICD_VENDORS", &folder);
                let (report, expected) =
                    (probe.exits(0).json(), clinfo(&independent.arg("--raw").out()));
                let targets = items(&report["apis"]["opencl"]["targets"]);
                assert_eq!((targets.len(), expected.len()), (icds.len() * 2, icds.len() * 2));
                let mut platform = &expected[0];
                for (target, own) in targets.iter().zip(&expected) {
                    platform = if target["scope"] == "platform" { own } else { platform };
                    compare(target, own, platform);
                }
                let opencl = capgen_opencl::load().unwrap();
                assert!(
                    serde_json::to_value(opencl.report()).unwrap() == report,
                    "the crate and probe disagree"
                );
                for device in opencl.devices() {
                    assert_eq!(
                        device.is_cl_khr_fp64_supported(),
                        device.advertised().any(|name| name == "cl_khr_fp64")
                    );
                }
            },
        );
    }
}

#[test]
fn the_loader_describes_itself() {
    let mut independent = need!(installed::tool("clinfo"));
    let raw = need!(Vendors::of(&[Icd::Oclgrind])).select(&mut independent).arg("--raw").out();
    let name = raw.lines().find_map(|line| line.split_once("CL_ICDL_NAME")).unwrap().1.trim();
    // Their versions lead to different resolvers.
    on(&[Icd::Clover, Icd::Oclgrind], |_| {
        let (opencl, mut text) = (capgen_opencl::load().unwrap(), [0_u8; 256]);
        let (table, to) = (opencl.platforms()[0].cl_loader_info().unwrap(), text.as_mut_ptr());
        let status =
            unsafe { table.clGetICDLoaderInfoOCLICD(CL_ICDL_NAME, 256, to.cast(), null_mut()) };
        status.result().unwrap();
        assert_eq!(CStr::from_bytes_until_nul(&text).unwrap().to_str(), Ok(name));
    });
    let has_any_pointer = super::judging::device("device");
    assert_eq!(key(has_any_pointer.cl_loader_info()), "not-advertised");
}

#[test]
fn threads_that_each_load_the_library_all_see_the_device() {
    on(&Icd::WITH_A_DEVICE, |_| {
        let look = |turn: u64| {
            std::thread::sleep(Duration::from_millis(2 * turn));
            let opencl = capgen_opencl::load().unwrap();
            // The platform is asked while another thread may be starting its devices.
            let platform_name = opencl.platforms()[0].name().to_owned();
            assert!(opencl.platforms()[0].is_cl_khr_icd_supported());
            let [device] = opencl.devices() else { panic!("thread {turn} sees no device") };
            assert!(device.is_cl_version_1_1_supported());
            (platform_name, device.name().to_owned())
        };
        let threads = Vec::from_iter((0..16).map(|turn| std::thread::spawn(move || look(turn))));
        let seen = BTreeSet::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()));
        assert_eq!(seen, [look(0)].into());
    });
}

#[test]
fn a_driver_that_two_files_name_is_listed_once() {
    let vendors = need!(Vendors::of(&[Icd::Oclgrind]));
    vendors.add("again", need!(Icd::Oclgrind.libraries())[0].as_ref());
    isolated(
        "",
        |child| _ = vendors.select(child),
        || {
            let opencl = capgen_opencl::load().unwrap();
            assert_eq!((opencl.platforms().len(), opencl.devices().len()), (1, 1));
        },
    );
}

#[test]
fn clover_has_only_1_1_though_the_loader_exports_more() {
    on(&[Icd::Clover], |_| {
        let opencl = capgen_opencl::load().unwrap();
        let device = &opencl.devices()[0];
        let why = device.cl_version_1_2().unwrap_err().to_string();
        assert_eq!(why, "CL_VERSION_1_2 needs version 1.2; this device has 1.1");
        assert_eq!(key(device.check("clRetainDevice")), "version");
        let name = "clCreateCommandQueueWithProperties";
        assert_eq!(device.function(name).unwrap().route(), Route::Fallback);
        assert!(!device.is_supported(name), "emulation does not count");
    });
}

#[test]
fn intel_reaches_the_3_1_function_through_its_alias() {
    on(&[Icd::Intel], |_| {
        let opencl = capgen_opencl::load().unwrap();
        let device = &opencl.devices()[0];
        let binding = device.function("clGetKernelSuggestedLocalWorkSize").unwrap();
        assert_eq!(
            (binding.route(), binding.symbol()),
            (Route::Alias, Some("clGetKernelSuggestedLocalWorkSizeKHR"))
        );
        assert!(device.is_cl_version_3_1_supported());
        assert!(
            device.is_supported("cl_intel_subgroups") && !device.is_supported("cl_intel_subgroup")
        );
    });
}

#[test]
fn pocl_has_usm_without_its_deprecated_function() {
    on(&[Icd::Pocl], |_| {
        let opencl = capgen_opencl::load().unwrap();
        let device = &opencl.devices()[0];
        assert!(device.cl_intel_unified_shared_memory().unwrap().clEnqueueMemsetINTEL().is_none());
        assert_eq!(key(device.function("clEnqueueMemsetINTEL")), "missing-symbol");
        assert!(
            device.is_cl_khr_create_command_queue_supported(),
            "it is listed on the platform alone"
        );
    });
}

#[test]
fn the_whole_registry_is_described() {
    let facts = facts("opencl");
    let (versions, extensions): (Vec<_>, Vec<_>) =
        entries(&facts["extensions"]).partition(|(name, _)| name.starts_with("CL_VERSION"));
    assert_eq!(
        (versions.len(), extensions.len(), entries(&facts["functions"]).count()),
        (8, 155, 252)
    );
    let fake = capgen_tests::fake::Fake::opencl("platform; device");
    assert_eq!(
        entries(&crate::probe("opencl", &fake.path)["targets"][1]["functions"]).count(),
        252
    );
}
