//! What `cuInit` and the listing of devices can run into.

use capgen_cuda::{Fault, Options};
use capgen_tests::fake::Fake;
use capgen_tests::installed::{DRIVERS, driver};
use capgen_tests::process::{Run, isolated};
use capgen_tests::{Scratch, assert_has, need};

use super::fake::open;
use crate::{capgen, items, probe};

/// Whether `body` holds in a forked child.
fn in_fork(body: impl FnOnce() -> bool) -> bool {
    let mut status = 0;
    match unsafe { libc::fork() } {
        0 => unsafe { libc::_exit((!body()).into()) },
        child => unsafe { libc::waitpid(child, &mut status, 0) == child && status == 0 },
    }
}

#[test]
fn a_fork_is_safe_until_devices_are_listed() {
    isolated(
        "",
        |_| {},
        || {
            let fake = Fake::cuda("device");
            let cuda = open(&fake, Options::new());
            assert!(
                cuda.is_cuda_core_supported()
                    && cuda.is_cuda_virtual_memory_supported()
                    && fake.take_log().is_empty()
            );
            assert!(in_fork(|| cuda.devices().is_ok()));
            assert!(cuda.devices().is_ok());
            assert!(in_fork(|| cuda.devices().err() == Some(Fault::Forked)));
            assert!(in_fork(|| open(&fake, Options::new()).devices().err() == Some(Fault::Forked)));
        },
    );
}

#[test]
fn a_real_driver_is_not_started_again_after_a_fork_whatever_the_first_start_gave() {
    for release in DRIVERS {
        let path = need!(driver(release), continue);
        isolated(
            &release.to_string(),
            |child| _ = child.env("CAPGEN_CUDA_PATH", &path),
            || {
                let list = || capgen_cuda::load().unwrap().devices().map(drop);
                let (unused, used) = (capgen_cuda::load().unwrap(), capgen_cuda::load().unwrap());
                let first = used.devices().map(drop);
                assert_ne!(first, Err(Fault::Forked));
                assert!(in_fork(|| list() == Err(Fault::Forked)));
                assert!(in_fork(|| unused.devices().err() == Some(Fault::Forked)));
                assert!(in_fork(|| used.devices().is_err()));
                assert_eq!(list(), first);
            },
        );
    }
}

#[test]
fn a_start_that_failed_is_not_tried_again_after_a_fork() {
    isolated(
        "",
        |_| {},
        || {
            for status in [3, 100, 803, 999] {
                let fake = Fake::cuda(&format!("init {status}"));
                let list = || open(&fake, Options::new()).devices().err();
                assert!(list().is_some());
                assert!(in_fork(|| list() == Some(Fault::Forked)), "{status}");
                assert_eq!(fake.take_log(), ["cuInit"], "{status}");
            }
        },
    );
}

#[test]
fn status_3_without_a_fork_is_given_with_both_of_its_causes() {
    let fake = Fake::cuda("init 3; device");
    let fault = open(&fake, Options::new()).devices().unwrap_err();
    assert!(matches!(fault, Fault::Call { function: "cuInit", code: 3, .. }), "{fault}");
    assert_has!(fault, "CUDA_ERROR_NOT_INITIALIZED", "fork", "kernel module");
    assert_eq!(probe("cuda", &fake.path)["targets"][0]["error"], fault.to_string());
}

#[test]
fn a_start_that_fails_over_the_machines_setup_names_the_likely_cause() {
    for (status, cause) in [(802, "fabric manager"), (101, "CUDA_VISIBLE_DEVICES")] {
        let fake = Fake::cuda(&format!("init {status}; device"));
        assert_has!(open(&fake, Options::new()).devices().unwrap_err(), status, cause);
    }
}

fn assert_hidden_by(value: &str) {
    let cuda = capgen_cuda::load().unwrap();
    assert_has!(cuda.error().unwrap(), "no device", format!("CUDA_VISIBLE_DEVICES is {value:?}"));
    assert_eq!(cuda.devices().err(), Some(Fault::NoDevice), "programs match on this");
}

#[test]
fn the_variable_that_hides_devices_is_given_with_its_value() {
    let path = need!(driver(575));
    for value in ["-1", "", "7\n"] {
        isolated(
            value,
            |child| _ = child.env("CAPGEN_CUDA_PATH", &path).env("CUDA_VISIBLE_DEVICES", value),
            || assert_hidden_by(value),
        );
    }
}

#[test]
fn a_report_keeps_the_variable_that_hides_devices_unless_the_cause_is_another() {
    let scratch = Scratch::default();
    let probe = |script| {
        let (fake, mut probe) = (Fake::cuda(script), capgen("probe cuda --json"));
        probe.env("CAPGEN_CUDA_PATH", &fake.path).env("CUDA_VISIBLE_DEVICES", "-1").exits(0)
    };
    let replay = |child: &mut std::process::Command| {
        assert!(!probe("init 803").out.contains("CUDA_VISIBLE_DEVICES"));
        let ran = probe("count 0");
        assert_eq!(ran.json()["apis"]["cuda"]["targets"][0]["error_kind"], "no-device");
        child.env("CAPGEN_REPLAY", scratch.write("hidden.json", ran.out));
    };
    isolated("", replay, || assert_hidden_by("-1"));
}

#[test]
fn a_device_that_can_not_be_had_leaves_the_others_and_its_error() {
    let fake = Fake::cuda("device; name first; device; get 999; device; name third");
    let cuda = open(&fake, Options::new());
    let listed =
        cuda.devices().unwrap().iter().map(|device| (device.id(), device.raw(), device.name()));
    assert_eq!(Vec::from_iter(listed), [("0", 0, "first"), ("2", 2, "third")]);
    assert_has!(cuda.error().unwrap(), "cuDeviceGet returned CUDA_ERROR_UNKNOWN");

    let report = probe("cuda", &fake.path);
    assert_eq!(items(&report["targets"]).len(), 3);
    assert_has!(report["targets"][0]["error"], "cuDeviceGet returned CUDA_ERROR_UNKNOWN");

    let none = open(&Fake::cuda("device; get 999"), Options::new()).devices().unwrap_err();
    assert_has!(none, "cuDeviceGet returned CUDA_ERROR_UNKNOWN");
}
