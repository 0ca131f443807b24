//! A program outlives its drivers.

use std::time::Duration;

use capgen_opencl::{Library, Options, Problem, load_isolated};
use capgen_tests::fake::{Fake, compile};
use capgen_tests::installed::{self, Icd, Vendors};
use capgen_tests::process::{Run, has_ended, isolated};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, need};

use crate::{capgen, capgen_in};

pub(super) const AMPLE: Duration = Duration::from_secs(120);

pub(super) fn device_names(opencl: &Library) -> Vec<&str> {
    opencl.devices().iter().map(|device| device.name()).collect()
}

/// The file name and the problem of each driver that was left out.
pub(super) fn left_out(opencl: &Library) -> Vec<(&str, &Problem)> {
    let skipped = opencl.skipped().iter();
    skipped
        .map(|attempt| (attempt.place().file_name().unwrap().to_str().unwrap(), attempt.problem()))
        .collect()
}

/// Runs `body` in a process that has these real drivers, and after them a fake for each script.
pub(super) fn with_drivers(case: &str, icds: &[Icd], scripts: &[&str], body: impl FnOnce()) {
    let vendors = need!(Vendors::of(icds));
    let fakes = Vec::from_iter(scripts.iter().map(|script| Fake::opencl(script)));
    for (index, fake) in fakes.iter().enumerate() {
        vendors.add(&format!("fake{index}"), &fake.path);
    }
    vendors.add("removed", "libremoved.so.1".as_ref());
    isolated(case, |child| _ = vendors.select(child), body);
}

#[test]
fn a_driver_that_aborts_exits_or_hangs_is_left_out_and_named() {
    for fault in ["abort", "exit", "hang"] {
        let scripts = [&format!("platform; spawn; {fault}"), "platform; print; device; name sound"];
        with_drivers(fault, &[], &scripts, || {
            let limit = if fault == "hang" { Duration::from_secs(5) } else { AMPLE };
            let opencl = load_isolated(&Options::new(), limit).unwrap();
            assert_eq!(device_names(&opencl), ["sound"]);
            match (fault, &left_out(&opencl)[..]) {
                ("hang", [(_, Problem::Hung(why)), _]) => assert_has!(why, "timed out after 5 s"),
                ("abort", [(_, Problem::Crashed(why)), _]) => assert_has!(why, "SIGABRT"),
                ("exit", [(_, Problem::Crashed(why)), _]) => assert_has!(why, "exit status: 0"),
                (_, other) => panic!("{other:?}"),
            }
            assert_eq!(left_out(&opencl)[1], ("libremoved.so.1", &Problem::NotFound));
        });
    }
}

#[test]
fn sound_drivers_are_left_to_the_loader() {
    with_drivers("", &[Icd::Oclgrind], &["platform; device"], || {
        let opencl = load_isolated(&Options::new().disable("cl_khr_fp64"), AMPLE).unwrap();
        assert_eq!((opencl.devices().len(), left_out(&opencl).len()), (2, 0));
        assert!(opencl.platforms()[0].is_cl_loader_info_supported());
        assert!(!opencl.devices().iter().any(|device| device.is_cl_khr_fp64_supported()));
    });
}

#[test]
fn of_two_drivers_that_crash_only_together_the_first_is_kept() {
    let (scratch, vendors) = (Scratch::default(), need!(Vendors::of(&[])));
    let source = scratch.write(
        "jealous.c",
        r#"#include <stdlib.h>
           __attribute__((constructor)) static void claim(void) {
               if (getenv("CLAIMED")) abort();
               setenv("CLAIMED", "1", 1);
           }
           static int no_platform(void) { return -1001; }
           void *clGetExtensionFunctionAddress(void) { return no_platform; }
           int clGetPlatformInfo(void) { return -30; }"#,
    );
    let sound = Fake::opencl("platform; device; name sound");
    vendors.add("a", &sound.path);
    for name in ["first.so", "second.so"] {
        compile(&scratch.join(name), &[&source]);
        vendors.add(name, &scratch.join(name));
    }
    isolated(
        "",
        |child| _ = vendors.select(child),
        || {
            let opencl = load_isolated(&Options::new(), AMPLE).unwrap();
            let [("second.so", why)] = left_out(&opencl)[..] else {
                panic!("{:?}", opencl.skipped())
            };
            assert_has!(why, "first.so, it crashed");
            assert!(!why.to_string().contains("libOpenCL") && device_names(&opencl) == ["sound"]);
        },
    );
}

#[test]
fn a_library_that_fails_by_itself_is_an_error_and_is_never_loaded() {
    for (script, key, limit) in [("abort; device", "crash", 120), ("hang", "timeout", 2)] {
        let (cuda, opencl) = (Fake::cuda(script), Fake::opencl(&format!("platform; {script}")));
        let paths = [("CAPGEN_CUDA_PATH", &cuda.path), ("CAPGEN_OPENCL_PATH", &opencl.path)];
        isolated(
            key,
            |child| _ = child.envs(paths),
            || {
                let (options, limit) = (Options::new(), Duration::from_secs(limit));
                let cuda = capgen_cuda::load_isolated(&options, limit).unwrap_err();
                let opencl = load_isolated(&options, limit).unwrap_err();
                assert_eq!([cuda.key(), opencl.key()], [key; 2]);
                assert_has!(cuda, std::env::var("CAPGEN_CUDA_PATH").unwrap());
                let mapped = std::fs::read_to_string("/proc/self/maps").unwrap();
                assert!(!mapped.contains("libcuda") && !mapped.contains("libOpenCL"));
            },
        );
    }
}

#[test]
fn a_report_from_beside_a_crashing_driver_replays_and_a_pose_leaves_that_driver_out() {
    with_drivers("", &[], &["platform; abort", "platform; device; name sound"], || {
        let (scratch, mut probe) =
            (Scratch::default(), capgen("probe opencl --json --timeout 120"));
        let report =
            probe.env("OCL_ICD_VENDORS", std::env::var_os("OCL_ICD_VENDORS").unwrap()).out();
        let report = scratch.write("report.json", report.replace("sound", "theirs"));
        // Were there a trial, it would time out.
        let replayed = load_isolated(&Options::new().replay(&*report), Duration::ZERO).unwrap();
        let posed = load_isolated(&Options::new().pose(&*report), AMPLE).unwrap();
        assert_eq!([device_names(&replayed), device_names(&posed)], [["theirs"]; 2]);
    });
}

#[test]
fn the_trial_searches_where_the_options_say() {
    let root = Scratch::default();
    let options = unsafe { Options::new().search_below(&*root) };
    #[expect(deprecated, reason = "released programs call it")]
    let released = Options::new().search_root(&*root);
    assert_eq!(format!("{released:?}"), format!("{options:?}"));
    assert_eq!(capgen_cuda::load_isolated(&options, AMPLE).unwrap_err().key(), "not-found");
    Fake::cuda_at(&root, "usr/lib/libcuda.so.1", "abort; device");
    assert_eq!(capgen_cuda::load_isolated(&options, AMPLE).unwrap_err().key(), "crash");
}

#[test]
fn any_generated_crate_has_it_and_a_shared_library_never_starts_its_host_again() {
    let folder = Scratch::default();
    folder.write("frail.h", "int frail(void);");
    let description = "name = 'frail'\nheaders = 'frail.h'\nlibraries.linux = 'libfrail.so'\n\
                       extensions.core.functions = 'frail'";
    folder.write("frail.toml", description);
    let source = "__attribute__((constructor)) void start(void) { __builtin_trap(); }";
    compile(&folder.join("libfrail.so"), &[&folder.write("frail.c", source)]);
    capgen_in(&folder, "generate frail.toml --out out").out();

    let main = "fn main() { println!(\"main\"); isolating::run(); }";
    let project = Project::new(&folder, "isolating", &[("frail-bindings", "frail")], main);
    let manifest =
        folder.read("app/Cargo.toml").replace("{ path", "{ features = ['isolate'], path");
    folder.write("app/Cargo.toml", manifest + "[lib]\ncrate-type = ['lib', 'cdylib']");
    folder.write(
        "app/src/lib.rs",
        r#"#[unsafe(no_mangle)]
           pub extern "C" fn run() {
               let limit = std::time::Duration::from_secs(120);
               let loaded = unsafe { frail_bindings::load_isolated(&Default::default(), limit) };
               println!("{}", loaded.unwrap_err().key());
           }"#,
    );
    let mut program = project.build()();
    assert_eq!(program.env("CAPGEN_FRAIL_PATH", &*folder).out(), "main\ncrash\n");

    let plug_in = std::path::Path::new(program.get_program()).with_file_name("libisolating.so");
    let script = format!("import ctypes; ctypes.CDLL({plug_in:?}).run()");
    let mut host = need!(installed::tool("python3"));
    assert_eq!(host.args(["-c", &script]).env("CAPGEN_FRAIL_PATH", &*folder).out(), "not-asked\n");
}

#[test]
fn a_child_ends_with_its_parent_while_a_driver_hangs_in_its_constructor() {
    const SOURCE: &str = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((constructor)) static void hang(void) {
            dprintf(fileno(fopen(getenv("PROCESS_FILE"), "w")), "%d", getpid());
            for (alarm(60);;) pause();
        }"#;
    let leave_during_the_trial = || {
        std::thread::spawn(|| capgen_cuda::load_isolated(&Options::new(), AMPLE).is_ok());
        let file = std::env::var("PROCESS_FILE").unwrap();
        while std::fs::read(&file).unwrap_or_default().is_empty() {
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    let scratch = Scratch::default();
    let driver = std::cell::LazyCell::new(|| {
        compile(&scratch.join("libcuda.so.1"), &[&scratch.write("hang.c", SOURCE)]);
        scratch.join("libcuda.so.1")
    });
    // The driver races with the start of the thread that watches the parent.
    for run in (0..20).map(|run| run.to_string()) {
        let file = scratch.join(&run);
        let configure = |parent: &mut std::process::Command| {
            parent.env("CAPGEN_CUDA_PATH", &*driver).env("PROCESS_FILE", &file);
            parent.stderr(std::process::Stdio::null());
        };
        isolated(&run, configure, leave_during_the_trial);
        // Only the outermost process has the file in its own folder.
        if let Ok(child) = std::fs::read_to_string(file) {
            assert!(has_ended(&child), "run {run}");
        }
    }
}

#[test]
fn the_trial_runs_after_the_programs_file_is_removed_or_replaced() {
    let own = std::env::current_exe().unwrap();
    if std::env::var_os("IS_UPGRADED").is_some() {
        let crash = || capgen_cuda::load_isolated(&Options::new(), AMPLE).unwrap_err().key();
        std::fs::remove_file(&own).unwrap();
        assert_eq!(crash(), "crash");
        std::fs::write(&own, "another release").unwrap();
        return assert_eq!(crash(), "crash");
    }
    let (link, driver) =
        (own.with_extension(std::process::id().to_string()), Fake::cuda("abort; device"));
    std::fs::hard_link(&own, &link).unwrap();
    let mut program = capgen_tests::process::command(&link);
    program.args([std::thread::current().name().unwrap(), "--exact"]);
    let ran = program.env("IS_UPGRADED", "1").env("CAPGEN_CUDA_PATH", &driver.path).run();
    let _ = std::fs::remove_file(link);
    assert_has!(ran.out, "1 passed");
}
