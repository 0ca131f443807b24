//! The command on Windows.

use std::path::{Path, PathBuf};
use std::process::Command;

use capgen_opencl::CL_DEVICE_NAME;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::opencl::text_of;

/// The script builds the command, and the faulty driver, in the folder above this program's.
fn built(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name(name)
}

/// Runs the command, asserts its exit status, and returns its output and then its messages.
#[track_caller]
fn run(folder: &TempDir, arguments: &str, variables: &[(&str, &Path)], code: i32) -> [String; 2] {
    let mut command = Command::new(built("capgen.exe"));
    command.args(arguments.split(' ')).current_dir(folder).envs(variables.iter().copied());
    let output = command.output().unwrap();
    let said = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{arguments}:\n{}", said.concat());
    said
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[track_caller]
fn assert_paths_have_backslashes(text: &str) {
    let mixed: Vec<_> =
        text.split_whitespace().filter(|word| word.contains('\\') && word.contains('/')).collect();
    assert!(text.contains('\\') && mixed.is_empty(), "{mixed:?} in:\n{text}");
}

#[test]
fn a_customer_can_send_a_report() {
    let folder = tempdir().unwrap();
    let [json, _] = run(&folder, "probe --json", &[], 0);
    let apis = &serde_json::from_str::<Value>(&json).unwrap()["apis"];
    let name = text_of(&capgen_opencl::load().unwrap().devices()[0], CL_DEVICE_NAME);
    let device = &apis["opencl"]["targets"][1];
    assert_eq!(device["name"], name.trim());
    assert_eq!(device["extensions"]["cl_khr_command_buffer"]["supported"], true);
    for api in ["opencl", "nvrtc", "nvvm", "libdevice"] {
        assert_paths_have_backslashes(apis[api]["path"].as_str().unwrap());
        assert_eq!(apis[api]["error"].is_null(), api != "opencl", "{}", apis[api]["error"]);
    }
    assert_has(apis["opencl"]["error"].as_str().unwrap(), "faulty.dll can't be loaded");
    assert_has(apis["cuda"]["error"].as_str().unwrap(), "nvcuda.dll");

    let mask = [("CAPGEN_DISABLE", Path::new("cl_khr_fp64"))];
    let [masked, _] = run(&folder, "probe --json", &mask, 0);
    // This is how PowerShell 5 saves what `>` sends it.
    let utf_16 = format!("\u{feff}{}", json.replace('\n', "\r\n"));
    let utf_16: Vec<_> = utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("here.json"), utf_16).unwrap();
    std::fs::write(folder.path().join("masked.json"), masked).unwrap();
    run(&folder, "diff here.json here.json", &[], 0);
    assert_has(&run(&folder, "diff here.json masked.json", &[], 1)[0], "cl_khr_fp64");
    run(&folder, "check cl_khr_fp64 --report here.json", &[], 0);
    assert_has(&run(&folder, "probe --html --report here.json", &[], 0)[0], "cl_khr_fp64");
}

#[test]
fn it_answers_about_this_machine() {
    let folder = tempdir().unwrap();
    assert_has(&run(&folder, "check cl_khr_command_buffer", &[], 0)[0], "yes");
    assert_has(&run(&folder, "check cl_qcom_ext_host_ptr", &[], 1)[0], "not advertised");
    assert_has(&run(&folder, "why clCommandFillBufferKHR", &[], 0)[0], "yes device 0.0");
    assert_has(&run(&folder, "libdevice show sinf --arch sm_75", &[], 0)[0], "fma.rn.f32");
}

#[test]
fn every_place_that_was_tried_has_one_kind_of_separator() {
    let folder = tempdir().unwrap();
    for empty in ["cuda/bin/x64", "cuda/nvvm/bin/x64", "cuda/nvvm/libdevice"] {
        std::fs::create_dir_all(folder.path().join(empty)).unwrap();
    }
    let root = PathBuf::from(folder.path().join("cuda").to_str().unwrap().replace('\\', "/"));
    let variables = [("PYTHONPATH", Path::new("")), ("CUDA_PATH", &root)];
    let [json, _] = run(&folder, "probe nvrtc nvvm libdevice --json", &variables, 0);
    let report: Value = serde_json::from_str(&json).unwrap();
    for api in report["apis"].as_object().unwrap().values() {
        assert_paths_have_backslashes(api["error"].as_str().unwrap());
    }
}

#[test]
fn it_generates_what_it_does_on_linux() {
    let folder = tempdir().unwrap();
    let checkout = std::env::current_dir().unwrap().join("../..");
    let mut check = Command::new(built("capgen.exe"));
    check.args(["generate", "--out", "bindings", "--check"]).current_dir(checkout);
    let output = check.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    assert_has(&run(&folder, "generate nvvm --out out/crates", &[], 0)[1], r"out\crates\nvvm");
    run(&folder, "generate nvvm --out out/crates --check", &[], 0);
    std::fs::write(folder.path().join("out/crates/nvvm/src/tables/mod.rs"), "").unwrap();
    let said = run(&folder, "generate nvvm --out out/crates --check", &[], 1).concat();
    assert_paths_have_backslashes(&said);
    run(&folder, "generate nvvm --out out/crates", &[], 0);
    run(&folder, "generate nvvm --out out/crates --check", &[], 0);
}

#[test]
fn it_fits_a_description_to_a_dll() {
    let folder = tempdir().unwrap();
    std::fs::create_dir(folder.path().join("sdk")).unwrap();
    std::fs::copy(built("faulty.dll"), folder.path().join("sdk/foo64.dll")).unwrap();
    std::fs::write(folder.path().join("sdk/foo.h"), "int cuInit(long flags), cuGone(void);")
        .unwrap();
    let libclang = Path::new(&std::env::var_os("PYTHONPATH").unwrap()).join("clang/native");
    let run = |arguments| run(&folder, arguments, &[("LIBCLANG_PATH", &libclang)], 0);
    run("import sdk/foo.h --library sdk/foo64.dll --out api/foo.toml");
    let description = std::fs::read_to_string(folder.path().join("api/foo.toml")).unwrap();
    assert_has(&description, r#"headers = ["../sdk/foo.h"]"#);
    assert_has(&description, r#"cuGone = "foo64.dll lacks it""#);
    assert_has(&run("check core --api api/foo.toml")[0], "yes");
    run("generate api/foo.toml --out out");
}

#[test]
fn the_key_of_a_removed_adapter_names_no_driver() {
    // This is the class of an adapter's components. Wine clears the keys of display adapters itself.
    const KEY: &str =
        r"HKLM\SYSTEM\CurrentControlSet\Control\Class\{5c4c3332-344d-483c-8739-259e934c9cc8}\0099";
    let reg = |arguments: &[&str]| {
        assert!(Command::new("reg").args(arguments).arg("/f").output().unwrap().status.success());
    };
    reg(&["add", KEY, "/v", "OpenCLDriverName", "/d", r"C:\removed.dll"]);
    let [json, _] =
        run(&tempdir().unwrap(), "probe opencl --json", &[("FAULT", "crash".as_ref())], 0);
    reg(&["delete", KEY]);
    assert_has(&json, "faulty.dll crashed");
    assert!(!json.contains("removed.dll"));
}

#[test]
fn it_outlives_a_faulty_driver() {
    let (folder, driver) = (tempdir().unwrap(), built("faulty.dll"));
    for (api, fault, limit, expected) in [
        ("cuda", "crash", 60, "crashed the process (exit code: 0xc0000005)"),
        ("cuda", "exit", 60, "crashed the process (exit code: 0)"),
        ("cuda", "hang", 2, "hung, and timed out"),
        ("opencl", "crash", 60, "faulty.dll crashed the process"),
    ] {
        let variables = [("CAPGEN_CUDA_PATH", &*driver), ("FAULT", Path::new(fault))];
        let arguments = format!("probe {api} libdevice --json --timeout {limit}");
        let [json, _] = run(&folder, &arguments, &variables, 0);
        let apis = &serde_json::from_str::<Value>(&json).unwrap()["apis"];
        assert_has(apis[api]["error"].as_str().unwrap(), expected);
        assert_eq!(apis["libdevice"]["error"], Value::Null);
        if api == "opencl" {
            assert_eq!(apis[api]["targets"][1]["extensions"]["cl_khr_fp64"]["supported"], true);
        }
    }
}
