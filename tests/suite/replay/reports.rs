//! A report's evidence, and replaying it.

use std::ptr::{null, null_mut};

use capgen_opencl::report::Report;
use capgen_opencl::{CL_INVALID_OPERATION, Fault, Options, Route, property};
use capgen_tests::fake::Fake;
use capgen_tests::installed::{self, DRIVERS, Icd, Vendors};
use capgen_tests::process::{Run, isolated};
use capgen_tests::{Scratch, assert_has, need, root};
use serde_json::{Value, json};

use crate::{capgen, capgen_in, entries, items, key};

/// The first place where two reports differ.
fn difference(path: &str, left: &Value, right: &Value) -> Option<String> {
    let keys = || entries(left).chain(entries(right)).map(|(key, _)| key);
    match (left, right) {
        _ if left == right => None,
        (Value::Object(_), Value::Object(_)) => {
            keys().find_map(|key| difference(&format!("{path}.{key}"), &left[key], &right[key]))
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => (0..left.len())
            .find_map(|index| difference(&format!("{path}[{index}]"), &left[index], &right[index])),
        _ => Some(format!("{path}: {left} became {right}")),
    }
}

/// Replays a report with the command, where no driver can be found, and with the bindings.
#[track_caller]
fn assert_replays(api: &str, saved: &Value) {
    let scratch = Scratch::default();
    let file = scratch.write("saved.json", saved.to_string());
    let mut command = capgen(&format!("probe {api} --json"));
    command
        .env("CAPGEN_REPLAY", &file)
        .env(format!("CAPGEN_{}_PATH", api.to_uppercase()), "/nonexistent");
    let options = Options::new().replay(&file);
    let by_bindings = match api {
        "opencl" => capgen_opencl::load_with_options(&options).map(|library| library.report()),
        "cuda" => capgen_cuda::load_with_options(&options).map(|library| library.report()),
        "nvrtc" => capgen_nvrtc::load_with_options(&options).map(|library| library.report()),
        _ => capgen_libdevice::load_with_options(&options).map(|library| library.report()),
    };
    let by_bindings =
        serde_json::to_value(by_bindings.unwrap_or_else(|error| error.report())).unwrap();
    for again in [command.exits(0).json(), by_bindings] {
        assert_eq!(difference("", saved, &again), None);
    }
}

fn probe(api: &str, variables: &[(&str, &dyn AsRef<std::ffi::OsStr>)]) -> Value {
    capgen(&format!("probe {api} --json")).envs(variables.iter().copied()).exits(0).json()
}

#[test]
fn each_real_drivers_report_replays_to_itself() {
    for icd in Icd::WITH_A_DEVICE.into_iter().chain([Icd::Mesa]) {
        let mut command = capgen("probe opencl --json");
        let saved = need!(Vendors::of(&[icd]), continue).select(&mut command).exits(0).json();
        assert!(!items(&saved["apis"]["opencl"]["targets"]).is_empty(), "{icd:?}");
        assert_replays("opencl", &saved);
    }
    for release in DRIVERS {
        assert_replays(
            "cuda",
            &probe("cuda", &[("CAPGEN_CUDA_PATH", &need!(installed::driver(release), continue))]),
        );
    }
    for major in [11, 12, 13] {
        let file = need!(installed::libdevice(major), continue);
        assert_replays("libdevice", &probe("libdevice", &[("CAPGEN_LIBDEVICE_PATH", &file)]));
    }
    let toolkit = need!(installed::toolkit(13));
    let saved = probe("nvrtc", &[("CAPGEN_NVRTC_PATH", &toolkit)]);
    assert_eq!(saved["apis"]["nvrtc"]["error"], Value::Null);
    assert_replays("nvrtc", &saved);
}

#[test]
fn faults_and_masks_replay_to_themselves() {
    let opencl = |script: &str, mask: &str| {
        let fake = Fake::opencl(script);
        let limit = if mask.is_empty() { "" } else { "opencl=1.2" };
        probe(
            "opencl",
            &[
                ("CAPGEN_OPENCL_PATH", &fake.path),
                ("CAPGEN_DISABLE", &mask),
                ("CAPGEN_MAX_VERSION", &limit),
            ],
        )
    };
    let broken = "platform; error -6; platform; null clCreateCommandQueueWithPropertiesKHR; \
                  device; version junk; device; width 4127 3; extensions cl_khr_create_command_queue";
    for (script, mask) in [
        ("error -6", ""),
        ("", ""),
        (broken, ""),
        (
            "platform; device; extensions cl_khr_fp64 cl_acme",
            "cl_khr_fp64,cl_acme,CL_DEVICE_VENDOR",
        ),
    ] {
        assert_replays("opencl", &opencl(script, mask));
    }
    for script in ["version 12020; device; attribute 115 0; device", "init 803", "version 11040"] {
        assert_replays("cuda", &probe("cuda", &[("CAPGEN_CUDA_PATH", &Fake::cuda(script).path)]));
    }
    assert_replays("cuda", &probe("cuda", &[("CAPGEN_CUDA_PATH", &"/nonexistent")]));
}

#[test]
fn a_replayed_fault_has_its_type() {
    let scratch = Scratch::default();
    let saved = |script| {
        let report = probe("cuda", &[("CAPGEN_CUDA_PATH", &Fake::cuda(script).path)]);
        Options::new().replay(scratch.write("saved.json", report.to_string()))
    };
    let cuda = capgen_cuda::load_with_options(&saved("init 803")).unwrap();
    assert!(matches!(cuda.devices(), Err(Fault::Mismatch { code: 803, .. })));
    let absent = probe("cuda", &[("CAPGEN_CUDA_PATH", &"/nonexistent")]);
    let options = Options::new().replay(scratch.write("absent.json", absent.to_string()));
    let error = capgen_cuda::load_with_options(&options).unwrap_err();
    assert!(error.is_not_found() && error.attempts()[0].place().starts_with("/nonexistent"));
    let error = capgen_opencl::load_with_options(&options).unwrap_err();
    assert!(error.is_not_found());
    assert_has!(error.to_string(), "opencl is not in", "absent.json");
}

#[test]
fn an_option_leaves_the_apis_that_a_file_lacks_as_they_are_here() {
    let (ticket, toolkit) =
        (root().join("examples/tickets/small-gpu.txt"), need!(installed::toolkit(13)));
    for (mode, keep) in [("CAPGEN_REPLAY", "0"), ("CAPGEN_REPLAY", "1"), ("CAPGEN_POSE", "1")] {
        let variables = |child: &mut std::process::Command| {
            child.env(mode, &ticket).env("CAPGEN_KEEP_OTHER_APIS", keep);
            child.env("CAPGEN_NVRTC_PATH", &toolkit);
        };
        isolated(&format!("{mode} {keep}"), variables, || {
            match capgen_nvrtc::load() {
                Ok(_) => assert_eq!(keep, "1"),
                Err(why) => assert!(keep == "0" && why.to_string().contains("KEEP_OTHER_APIS")),
            }
            let options = Options::new().replay(&ticket).keep_other_apis(true);
            let nvrtc = capgen_nvrtc::load_with_options(&options).unwrap();
            assert_eq!(nvrtc.version().map(|version| version.major()), Some(13));
            let opencl = capgen_opencl::load_with_options(&options).unwrap();
            assert_eq!(opencl.devices()[0].name(), "Example Graphics 100");
        });
    }
}

#[test]
fn the_variable_opens_no_driver_and_every_call_fails_cleanly() {
    let (fake, scratch) =
        (Fake::opencl("platform; device; name theirs; version OpenCL 1.1"), Scratch::default());
    let file = scratch
        .write("saved.json", probe("opencl", &[("CAPGEN_OPENCL_PATH", &fake.path)]).to_string());
    fake.take_log();
    let configure = |test: &mut std::process::Command| {
        test.env("CAPGEN_REPLAY", &file).env("CAPGEN_OPENCL_PATH", &fake.path);
    };
    isolated("replay", configure, || {
        let library = capgen_opencl::load().unwrap();
        let device = &library.devices()[0];
        assert_eq!((device.name(), key(device.check("CL_VERSION_1_2"))), ("theirs", "version"));
        assert_eq!(device.function("clEnqueueFillBuffer").unwrap().route(), Route::Fallback);
        let (cl, mut status) = (device.with_fallbacks().unwrap(), capgen_opencl::CL_SUCCESS);
        unsafe {
            assert!(
                cl.clCreateContext(null(), 1, &device.raw(), None, null_mut(), &mut status)
                    .is_null()
            );
            assert_eq!(
                (status, cl.clFinish(null_mut())),
                (CL_INVALID_OPERATION, CL_INVALID_OPERATION)
            );
            let filled = cl.clEnqueueFillBuffer(
                null_mut(),
                null_mut(),
                null(),
                4,
                0,
                4,
                0,
                null(),
                null_mut(),
            );
            assert_eq!(
                format!("{filled:?}").replace("Ok(", "").trim_end_matches(')'),
                "CL_INVALID_OPERATION"
            );
        }
    });
    assert_eq!(fake.take_log(), [""; 0]);
}

#[test]
fn a_report_that_is_edited_by_hand_is_judged_again() {
    let scratch = Scratch::default();
    let mut command = capgen("probe opencl --json");
    let saved = need!(Vendors::of(&[Icd::OldPocl])).select(&mut command).exits(0).json();
    let edited = |name: &str, value: Value| {
        let mut report = saved.clone();
        report["apis"]["opencl"]["targets"][1]["properties"][name] = value;
        scratch.write("edited.json", report.to_string())
    };
    let check = |expression: &str| {
        capgen_in(&scratch, "check --report edited.json --").arg(expression).run()
    };
    for name in ["memory", "CL_DEVICE_GLOBAL_MEM_SIZE"] {
        let library =
            capgen_opencl::load_with_options(&Options::new().replay(edited(name, json!(1 << 30))))
                .unwrap();
        let device = &library.devices()[0];
        assert_eq!(
            [property::MEMORY, property::GLOBAL_MEM_SIZE].map(|key| device.get(key).unwrap()),
            [1 << 30; 2]
        );
        assert_has!(check("memory >= 2GiB").out, "memory is 1 GiB; needs >= 2 GiB");
    }
    edited("CL_DEVICE_EXTENSIONS", json!("cl_acme_magic"));
    assert_eq!(check("cl_acme_magic and not cl_khr_fp64").code, Some(0));

    let file = edited("memory", json!("1GiB"));
    let error = capgen_opencl::load_with_options(&Options::new().replay(file)).unwrap_err();
    assert!(!error.is_not_found());
    let refused = check("cl_khr_fp64");
    assert_eq!(refused.code, Some(2));
    for message in [error.to_string(), refused.err] {
        assert_has!(message, "edited.json", "device 0.0", "`memory` must be a number of bytes");
    }
}

#[test]
fn a_released_report_answers_from_its_verdicts() {
    let path = root().join("tests/inputs/report-1.json");
    let saved = &Report::read(&path).unwrap().apis["opencl"];
    let library = capgen_opencl::load_with_options(&Options::new().replay(&path)).unwrap();
    let device = &library.devices()[0];
    let saved = saved.targets.iter().find(|target| target.id == device.id()).unwrap();
    assert!(!saved.extensions.is_empty() && !saved.functions.is_empty());
    for (name, verdict) in &saved.extensions {
        assert_eq!(key(device.check(name)), verdict.reason.as_deref().unwrap_or("yes"), "{name}");
    }
    for (name, function) in &saved.functions {
        assert_eq!(
            device.function(name).map_or("absent", |binding| binding.route().key()),
            function.route,
            "{name}"
        );
    }
    assert_eq!(key(device.get(property::MEMORY)), "unanswered");
    for expression in ["memory > 0", "not memory > 0"] {
        assert_has!(
            capgen("check").arg(expression).arg("--report").arg(&path).exits(1).out,
            "is not known"
        );
    }
}

#[test]
fn an_api_without_a_description_answers_from_its_report() {
    let (fake, scratch) = (Fake::cuda("device; name theirs"), Scratch::default());
    let mut report = probe("cuda", &[("CAPGEN_CUDA_PATH", &fake.path)]);
    report["apis"] = json!({ "acme": report["apis"]["cuda"] });
    scratch.write("a.json", report.to_string().replace("cuda_", "acme_"));
    let check = |expression: &str, code| {
        capgen_in(&scratch, "check --report a.json --").arg(expression).exits(code).out
    };
    assert_has!(check("acme_graphs and kind == gpu", 0), "yes acme device 0: theirs");
    assert_has!(check("kind == gpu", 0), "yes acme");
    assert_has!(check("not acme_graphs", 1), "unwanted");
}

#[test]
fn a_report_does_not_name_the_user() {
    let scratch = Scratch::default();
    let (at_home, elsewhere) =
        (scratch.join("home/jo/lib"), scratch.join("work/jo/lib/libnvrtc.so"));
    let fake = Fake::cuda_at(&scratch, "home/jo/lib/libcuda.so.1", "init 803");
    let mut command = capgen("probe cuda nvrtc --json");
    command.env("HOME", at_home.parent().unwrap()).env("USER", "jo");
    let report =
        command.env("CAPGEN_CUDA_PATH", &fake.path).env("CAPGEN_NVRTC_PATH", elsewhere).out();
    assert_has!(report, "\"~/lib/libcuda.so.1\"", "work/USER/lib", std::env::consts::ARCH);
    assert!(!report.contains("/jo/"), "{report}");
}

#[test]
fn a_bad_file_in_the_variable_is_an_error_and_no_driver_is_used() {
    let scratch = Scratch::default();
    for file in [scratch.write("notes.txt", "hello"), scratch.join("absent.json")] {
        let name = file.display().to_string();
        for options in [Options::new().replay(&file), Options::new().pose(&file)] {
            assert_has!(capgen_opencl::load_with_options(&options).unwrap_err().to_string(), name);
        }
        assert_has!(capgen("probe opencl").env("CAPGEN_REPLAY", &file).exits(2).err, name);
    }
}
