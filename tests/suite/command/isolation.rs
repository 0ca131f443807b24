//! The command outlives its drivers.

use std::process::Stdio;

use capgen_tests::fake::{Fake, compile};
use capgen_tests::installed::{Icd, Vendors, toolkit};
use capgen_tests::process::{Run, has_ended};
use capgen_tests::{Scratch, assert_has, need};
use serde_json::Value;

use crate::{capgen, capgen_in, items};

fn device_names(report: &Value) -> Vec<&str> {
    let targets = items(&report["apis"]["opencl"]["targets"]);
    targets
        .iter()
        .filter(|target| target["scope"] == "device")
        .map(|device| device["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_driver_that_aborts_exits_or_hangs_is_named_and_the_rest_are_reported() {
    for (fault, words) in
        [("abort", "SIGABRT"), ("exit", "crashed"), ("hang", "timed out after 5 s")]
    {
        let (vendors, bad) = (
            need!(Vendors::of(&[Icd::Oclgrind]), continue),
            Fake::opencl(&format!("platform; spawn; {fault}; device")),
        );
        let good = Fake::opencl("platform; print; device; name sound");
        vendors.add("guilty", &bad.path);
        vendors.add("innocent", &good.path);
        let limit = if fault == "hang" { 5 } else { 60 };
        let report = vendors
            .select(&mut capgen(&format!("probe opencl --json --timeout {limit}")))
            .exits(0)
            .json();
        assert_eq!(device_names(&report), ["Oclgrind Simulator", "sound"]);
        assert_eq!(report["apis"]["opencl"]["targets"][3]["parent"], "1");
        let error = report["apis"]["opencl"]["error"].as_str().unwrap();
        assert_has!(error, "guilty.icd", words);
        assert!(!error.contains("innocent"));
        let spawned: Vec<_> = bad
            .take_log()
            .iter()
            .filter_map(|line| line.strip_prefix("spawned ").map(str::to_owned))
            .collect();
        assert!(!spawned.is_empty() && spawned.iter().all(|process| has_ended(process)));
    }
}

#[test]
fn an_icd_file_whose_driver_does_not_load_is_named_with_the_cause() {
    let (vendors, scratch) = (need!(Vendors::of(&[])), Scratch::default());
    let probe = || vendors.select(&mut capgen("probe opencl --json")).exits(0).json();
    vendors.add("removed", "libremoved.so.1".as_ref());
    let alone = vendors.select(&mut capgen("probe opencl")).out();
    assert_has!(alone, "removed.icd", "libremoved.so.1", "no such file");

    let (source, helper) = (scratch.write("empty.c", ""), scratch.join("libhelper.so"));
    let (needy, other) = (scratch.join("needy.so"), scratch.join("other.so"));
    compile(&helper, &[&source]);
    compile(&needy, &[&source, &"-Wl,--no-as-needed", &helper]);
    std::fs::rename(helper, &other).unwrap();
    let (sound, idle) = (Fake::opencl("platform; device; name sound"), Fake::opencl("error -1001"));
    for (name, library) in
        [("needy", &needy), ("other", &other), ("sound", &sound.path), ("idle", &idle.path)]
    {
        vendors.add(name, library);
    }
    let pasted = Fake::opencl("platform; device");
    vendors.folder.write("pasted.icd", format!("{}\r\n", pasted.path.display()));
    let check = |report: Value, more: usize| {
        assert_eq!(device_names(&report), ["sound"]);
        let lines = Vec::from_iter(report["apis"]["opencl"]["error"].as_str().unwrap().lines());
        let [.., needy, other, pasted, removed] = lines[..] else { panic!("{lines:?}") };
        assert_has!(needy, "needy.icd", "libhelper.so");
        assert_has!(other, "other.icd", "no OpenCL driver");
        assert_has!(pasted, "pasted.icd", r"\r");
        assert_has!(removed, "removed.icd");
        assert_eq!(lines.len(), 4 + more, "a driver without a platform is no fault: {lines:?}");
    };
    check(probe(), 0);

    // The files say nothing of a driver that is opened in place of the loader.
    let mut direct = capgen("probe opencl --json");
    let report = vendors.select(&mut direct).env("CAPGEN_OPENCL_PATH", &sound.path).exits(0).json();
    assert!(report["apis"]["opencl"]["error"].is_null());

    let crashing = Fake::opencl("platform; abort; device");
    vendors.add("crashing", &crashing.path);
    check(probe(), 1);
}

#[test]
fn two_pocls_that_can_not_share_a_process_are_both_reported() {
    let (old, new) = (need!(Icd::OldPocl.libraries()), need!(Icd::Pocl.libraries()));
    // The loader takes the files in the folder's own order, so both orders are tried.
    for libraries in [[&old, &new], [&new, &old]] {
        let vendors = need!(Vendors::of(&[]), continue);
        let files = ["a.icd", "b.icd"].map(|name| vendors.folder.write(name, ""));
        files
            .iter()
            .zip(libraries)
            .for_each(|(file, library)| std::fs::write(file, &library[0]).unwrap());
        let report =
            vendors.select(&mut capgen("probe opencl --json --timeout 60")).exits(0).json();
        // 7.1 first corrupts the heap. The other way round, 7.1 only lists no device.
        match report["apis"]["opencl"]["error"].as_str() {
            Some(error) => {
                assert_has!(error, "a.icd", "b.icd", "together", "each works alone");
                assert_eq!(device_names(&report).len(), 2);
            }
            None => assert!(items(&report["apis"]["opencl"]["targets"]).len() >= 3),
        }
    }
}

#[test]
fn every_command_survives_a_crashing_cuda() {
    let (fake, opencl, scratch) =
        (Fake::cuda("print; abort; device"), Fake::opencl("platform; device"), Scratch::default());
    let run = |arguments, code| {
        capgen_in(&scratch, arguments)
            .env("CAPGEN_CUDA_PATH", &fake.path)
            .env("CAPGEN_OPENCL_PATH", &opencl.path)
            .exits(code)
    };
    let report = run("probe cuda opencl --json", 0).json();
    assert_eq!(
        (&report["apis"]["cuda"]["error_kind"], device_names(&report).len()),
        (&"crash".into(), 1)
    );
    assert_has!(run("why cuInit", 0).out, "crashed");
    assert_has!(run("check cuda_core", 1).out, "crashed");
    assert_has!(run("generate cuda opencl --from-driver --out out", 0).err, "crashed");
}

#[test]
fn a_fault_is_told_whatever_the_answer() {
    let (vendors, bad) =
        (need!(Vendors::of(&[Icd::Oclgrind])), Fake::opencl("platform; abort; device"));
    vendors.add("guilty", &bad.path);
    assert_has!(vendors.select(&mut capgen("check cl_khr_fp64")).exits(0).err, "guilty.icd");
    assert_has!(vendors.select(&mut capgen("check cl_khr_fp16")).exits(1).out, "guilty.icd");

    let alone =
        vendors.select(&mut capgen("probe opencl")).env("CAPGEN_OPENCL_PATH", &bad.path).out();
    assert!(alone.contains(bad.path.to_str().unwrap()) && !alone.contains(".icd"), "{alone}");

    let (failing, mismatched) =
        (Fake::opencl("platform; error -6"), Fake::cuda("init 803; device"));
    let said = capgen("check cl_khr_fp64").env("CAPGEN_OPENCL_PATH", &failing.path).exits(1).out;
    assert_has!(said, "CL_OUT_OF_HOST_MEMORY");
    let said = capgen("check cuda_graphs").env("CAPGEN_CUDA_PATH", &mismatched.path).exits(0).err;
    assert_has!(said, mismatched.path.display());
}

#[test]
fn verification_does_not_blame_the_file_for_the_driver() {
    let (kit, crashing, mismatched) =
        (need!(toolkit(13)), Fake::cuda("abort; device"), Fake::cuda("init 803"));
    let run = |arguments, driver: &Fake, code| {
        capgen(arguments)
            .env("CUDA_HOME", &kit)
            .env("CAPGEN_CUDA_PATH", &driver.path)
            .exits(code)
            .out
    };
    assert_has!(
        run("libdevice verify --arch sm_80", &crashing, 0),
        "compiled  349 of 349",
        "the CUDA driver crashed"
    );
    assert_has!(run("libdevice show sinf", &crashing, 0), ".target sm_75");
    assert_has!(run("libdevice verify", &mismatched, 1), mismatched.path.display(), "give --arch");
}

#[test]
fn a_command_that_is_killed_leaves_no_process() {
    let fake = Fake::cuda("spawn; hang");
    let mut probe =
        capgen("probe cuda --timeout 600").env("CAPGEN_CUDA_PATH", &fake.path).spawn().unwrap();
    let spawned = std::iter::repeat_with(|| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        std::fs::read_to_string(fake.beside("log")).unwrap_or_default()
    });
    let process =
        spawned.take(3000).find_map(|log| Some(log.split_once("spawned ")?.1.trim().to_owned()));
    probe.kill().unwrap();
    probe.wait().unwrap();
    assert!(has_ended(&process.unwrap()));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let fake = Fake::opencl("platform; device");
    for arguments in
        ["probe opencl --json", "probe opencl --html", "probe opencl --all", "why svm", "--help"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            capgen(arguments)
                .env("CAPGEN_OPENCL_PATH", &fake.path)
                .stdout(Stdio::from(writer))
                .exits(0)
                .err,
            ""
        );
    }
}
