//! Reading the file, against `llvm-dis`.

use std::collections::BTreeMap;
use std::path::Path;

use capgen_capabilities::__private::bitcode;
use capgen_libdevice::intrinsics::*;
use capgen_tests::installed::{libdevice, tool};
use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, need, root};
use proptest::prelude::*;

use crate::{entries, key, probe};

/// The `__nv_*` functions that LLVM assembly defines or declares, with their types.
fn signatures(assembly: &str, keyword: &str) -> BTreeMap<String, String> {
    let signature = |line: &str| {
        let (head, rest) = line.strip_prefix(keyword)?.split_once(" @__nv_")?;
        let (name, list) = rest.split_once('(')?;
        let types =
            list.split_once(')')?.0.split(", ").filter_map(|parameter| parameter.split(' ').next());
        Some((
            format!("__nv_{name}"),
            format!("{} ({})", head.rsplit(' ').next()?, types.collect::<Vec<_>>().join(", ")),
        ))
    };
    assembly.lines().filter_map(signature).collect()
}

fn resolved(path: &Path) -> BTreeMap<String, String> {
    let report = probe("libdevice", path);
    let functions = entries(&report["targets"][0]["functions"])
        .filter(|(_, function)| function["level"] == "resolved");
    functions
        .map(|(name, function)| (name.clone(), function["signature"].as_str().unwrap().to_owned()))
        .collect()
}

#[test]
fn names_and_signatures_are_those_of_llvm_dis() {
    for major in [11, 12, 13] {
        let path = need!(libdevice(major), continue);
        let expected = signatures(
            &need!(tool("llvm-dis"), continue).arg(&path).args(["-o", "-"]).out(),
            "define",
        );
        assert_eq!(resolved(&path), expected);
        assert_eq!(
            (expected.len(), expected.contains_key("__nv_fast_tanhf")),
            if major == 11 { (348, false) } else { (349, true) }
        );

        let library = unsafe { capgen_libdevice::load_from(&path) }.unwrap();
        assert!(
            library.is_nv_sinf_supported() && library.is_nv_fast_tanhf_supported() == (major > 11)
        );
        assert!(
            library.report().apis["libdevice"].targets[0]
                .extensions
                .values()
                .all(|group| group.supported)
        );
        assert!(
            serde_json::to_value(&library.report().apis["libdevice"]).unwrap()
                == probe("libdevice", &path)
        );
    }
}

#[test]
fn the_string_table_form_is_read_and_kept_from_libnvvm() {
    let (original, scratch) = (need!(libdevice(13)), Scratch::default());
    for (flags, opaque) in [(&[][..], 0), (&["-opaque-pointers"], 17)] {
        let path = scratch.join("libdevice.10.bc");
        need!(tool("opt-15"), continue).args(flags).arg(&original).arg("-o").arg(&path).out();
        let found = resolved(&path);
        assert_eq!(
            found,
            signatures(
                &command("llvm-dis-15").args(flags).arg(&path).args(["-o", "-"]).out(),
                "define"
            )
        );
        assert_eq!(
            (found.len(), found.values().filter(|signature| signature.contains("ptr")).count()),
            (349, opaque)
        );
        assert_has!(
            unsafe { capgen_libdevice::load_from(&path) }.unwrap().compiler().unwrap_err(),
            "LLVM15"
        );
    }
}

#[test]
fn missing_bodiless_and_changed_functions_have_their_own_reasons() {
    let scratch = Scratch::default();
    let source =
        "define float @__nv_sinf(float %x) { ret float %x }\ndeclare float @__nv_cosf(float)
        define float @__nv_tanf(double %x) { ret float 0.0 }";
    need!(tool("llvm-as")).arg(scratch.write("libdevice.10.ll", source)).out();
    let library = unsafe { capgen_libdevice::load_from(&*scratch) }.unwrap();
    let verdicts =
        ["__nv_sinf", "__nv_cosf", "__nv_tanf", "__nv_asinf"].map(|name| key(library.check(name)));
    assert_eq!(verdicts, ["yes", "no-body", "signature", "missing-symbol"]);
    assert_has!(library.check("__nv_tanf").unwrap_err(), "float (float)", "float (double)");
    assert!(!library.is_libdevice_trigonometric_supported());
    assert_eq!(library.function("__nv_sinf").unwrap().address(), None);
}

#[test]
fn a_bad_file_is_told_by_its_fault() {
    let whole = std::fs::read(need!(libdevice(13))).unwrap();
    let cases: [(_, &[u8], _); 4] = [
        ("libdevice.10.bc", b"", "empty"),
        ("libdevice.10.bc", &whole[..whole.len() / 2], "cut short"),
        ("libdevice.10.bc", b"version 1 of a pointer file\n", "text"),
        ("libdevice.compute_35.10.bc", &whole, "old file"),
    ];
    for (name, contents, fault) in cases {
        let scratch = Scratch::default();
        let path = scratch.write(&format!("nvvm/libdevice/{name}"), contents);
        assert_has!(probe("libdevice", &scratch)["error"], path.display(), fault);
    }
}

#[test]
fn damage_gives_an_error_or_an_answer() {
    let whole = std::fs::read(need!(libdevice(12))).unwrap();
    // The names and types are at the two ends; the bodies between them are skipped.
    let place = prop_oneof![0..20_000_usize, whole.len() - 20_000..whole.len()];
    proptest!(crate::runtime::seeded(64), |(cut in 0..whole.len() - 8, flips in prop::collection::vec((place, 1..=255_u8), 1..6))| {
        prop_assert!(bitcode::read(&whole[..cut]).is_err());
        let mut damaged = whole.clone();
        flips.into_iter().for_each(|(at, bits)| damaged[at] ^= bits);
        prop_assert!(bitcode::read(&damaged).map_or(true, |module| module.functions.len() < 1000));
    });
}

#[test]
fn the_catalogue_and_the_extern_block_have_the_files_types() {
    let _: capgen_libdevice::Intrinsic<fn(u32, u32) -> u32> = __nv_umin;
    assert_eq!(__nv_frexpf.declaration(), "declare float @__nv_frexpf(float, i32*)");

    // The block is plain Rust, so the host's compiler can say what it declares.
    let (mut expected, scratch) = (resolved(&need!(libdevice(13))), Scratch::default());
    let uses: String =
        expected.keys().map(|name| format!("device::{name} as *const (), ")).collect();
    let module = root().join("bindings/libdevice/src/device.rs");
    let source = format!(
        "#![no_std] #[path = {module:?}] mod device; #[unsafe(no_mangle)] static mut ALL: [*const (); 349] = [{uses}];"
    );
    let mut rustc = command("rustc");
    let assembly = rustc
        .args(["--edition=2024", "--crate-type=lib", "--emit=llvm-ir=-"])
        .arg(scratch.write("all.rs", source))
        .out();
    for signature in expected.values_mut() {
        *signature = ["float*", "double*", "i32*", "i8*"]
            .iter()
            .fold(signature.clone(), |opaque, typed| opaque.replace(typed, "ptr"));
    }
    assert_eq!(signatures(&assembly, "declare"), expected);
}
