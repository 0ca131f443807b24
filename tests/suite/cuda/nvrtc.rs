//! NVIDIA's real NVRTC.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use capgen_nvrtc::{Library, Problem};
use capgen_tests::installed;
use capgen_tests::process::{Run, isolated};
use capgen_tests::{assert_has, need};

use crate::{capgen, probe};

/// Compiles a kernel, and asserts that this release of the toolkit did it.
fn assert_compiles(library: &Library, release: &str) {
    let nvrtc = library.nvrtc_core().unwrap();
    let source = c"extern \"C\" __global__ void twice(float *x) { *x *= 2; }".as_ptr();
    let (mut program, mut size) = (null_mut(), 0);
    let ptx = unsafe {
        nvrtc.nvrtcCreateProgram(&mut program, source, null(), 0, null(), null()).result().unwrap();
        nvrtc.nvrtcCompileProgram(program, 1, &c"-arch=compute_75".as_ptr()).result().unwrap();
        nvrtc.nvrtcGetPTXSize(program, &mut size).result().unwrap();
        let mut ptx = vec![0_u8; size];
        nvrtc.nvrtcGetPTX(program, ptx.as_mut_ptr().cast()).result().unwrap();
        ptx
    };
    let ptx = CStr::from_bytes_with_nul(&ptx).unwrap().to_str().unwrap();
    assert_has!(ptx, ".entry twice", format!("release {release}"));
}

#[test]
fn one_binary_compiles_with_nvrtc_11_12_and_13() {
    for major in [11, 12, 13] {
        let site = need!(installed::file(&format!("cuda{major}")), continue);
        isolated(
            &major.to_string(),
            |child| _ = child.env("PYTHONPATH", &site),
            || {
                let library = capgen_nvrtc::load().unwrap();
                assert_eq!(library.version().unwrap().major(), major);
                assert_eq!(
                    (library.is_nvrtc_nvvm_ir_supported(), library.is_nvrtc_lto_ir_supported()),
                    (major < 13, major > 11)
                );
                assert_compiles(&library, &format!("{major}."));

                let nvvm = capgen_nvvm::load().unwrap();
                assert!(nvvm.path().unwrap().starts_with(&site));
                assert_eq!(nvvm.nvvm_core().unwrap().nvvmLLVMVersion().is_some(), major == 13);
            },
        );
        capgen("check nvrtc_nvvm_ir").env("PYTHONPATH", site).exits(i32::from(major == 13));
    }
}

#[test]
fn a_wheel_that_can_not_find_its_own_builtins_compiles() {
    let site = need!(installed::file("nvrtc-13.0"));
    let file = site.join("nvidia/cu13/lib/libnvrtc.so.13");
    for (variable, path) in [("PYTHONPATH", &site), ("CAPGEN_NVRTC_PATH", &file)] {
        isolated(
            variable,
            |child| _ = child.env(variable, path),
            || assert_compiles(&capgen_nvrtc::load().unwrap(), "13.0"),
        );
    }
}

#[test]
fn the_link_stub_is_named_and_the_real_library_behind_it_compiles() {
    let stubs = need!(installed::file("nvrtc-stub/targets/x86_64-linux/lib/stubs"));
    let report = probe("nvrtc", &stubs);
    assert_eq!(report["error_kind"], "stub");
    assert_has!(report["error"], "link stub", stubs.display());

    // The stub has toolkit 13's SONAME, which the real one then shares.
    let site = need!(installed::file("cuda13"));
    isolated(
        "",
        |child| _ = child.env("LD_LIBRARY_PATH", &stubs).env("PYTHONPATH", &site),
        || {
            let library = capgen_nvrtc::load().unwrap();
            assert!(library.path().unwrap().starts_with(&site));
            assert_eq!(
                Vec::from_iter(library.skipped().iter().map(|attempt| attempt.problem())),
                [&Problem::Stub]
            );
            assert_compiles(&library, "13.");
        },
    );
}
