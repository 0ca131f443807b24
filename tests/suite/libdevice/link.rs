//! Defining intrinsics in someone else's PTX. The examples' tests do so for rustc's.

use capgen_libdevice::emulator::Module;
use capgen_libdevice::{Architecture, ptx};
use capgen_tests::installed::toolkit;
use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, facts, need};

use super::toolkits::{SM_75, compiler, with};
use crate::entries;

const HEADER: &str = ".version 6.3\n.target sm_60\n.address_size 64\n";

/// The sine of a large number needs a table and a second function, whose names this also has.
const KERNEL: &str = "
.extern .func (.param .b64 r) __nv_sin(.param .b64 x);
.global .u32 __cudart_i2opi_d;
.global .u32 libdevice0___cudart_i2opi_d;
.visible .entry sine(.param .u64 p) {
    .reg .b64 at, x; .param .b64 in; .param .b64 out;
    ld.param.u64 at, [p]; ld.b64 x, [at]; st.param.b64 [in], x;
    call.uni (out), __nv_sin, (in);
    ld.param.b64 x, [out]; st.b64 [at], x; ret;
}
";

fn assemble(major: u32, ptx: &str) {
    let (scratch, ptxas) = (Scratch::default(), need!(toolkit(major)).join("bin/ptxas"));
    let file = scratch.write("linked.ptx", ptx);
    command(ptxas).args(["-arch=sm_75", "-O0", "-o", "/dev/null"]).arg(file).out();
}

#[test]
fn only_the_declared_intrinsics_are_defined() {
    for major in [11, 12, 13] {
        let compiler = need!(compiler(major), continue);
        let other = ".extern .func elsewhere();";
        let linked = compiler.link(&format!("{HEADER}{other}{KERNEL}"), SM_75).unwrap();
        assert_eq!(ptx::externals(&linked), ["elsewhere"]);
        let names =
            ptx::tokens(&linked).map(|token| token.text).filter(|word| word.starts_with("__nv_"));
        assert_eq!(Vec::from_iter(names), ["__nv_sin"; 2]);
        assert_eq!(compiler.link(&linked, SM_75).unwrap(), linked);
        assemble(major, &linked);

        let (kernel, mut x) = (Module::parse(&linked).unwrap().kernel("sine").unwrap(), [1e22_f64]);
        kernel.launch([1; 3], [1; 3], &mut [x.as_mut_slice().into()]).unwrap();
        assert!((x[0] - -0.852_200_849_767_188_8).abs() < 3e-16, "{x:?}");
    }
}

#[test]
fn every_intrinsic_can_be_linked() {
    let mut module = HEADER.to_owned();
    for (name, function) in entries(&facts("libdevice")["functions"]) {
        let types = function["lookup"]["bitcode"].as_str().unwrap().split([' ', '(', ',', ')']);
        let declare = |(ty, index): (&str, u32)| match ty {
            "void" => String::new(),
            "float" | "i16" | "i32" => format!(".param .b32 p{index}"),
            _ => format!(".param .b64 p{index}"),
        };
        let all = Vec::from_iter(types.filter(|ty| !ty.is_empty()).zip(0..).map(declare));
        module += &format!(".extern .func ({}) {name}({});\n", all[0], all[1..].join(", "));
    }
    let linked = need!(compiler(13)).link(&module, SM_75).unwrap();
    assert!(ptx::externals(&linked).is_empty());
    assert_eq!(ptx::tokens(&linked).filter(|token| token.text.starts_with("__nv_")).count(), 349);
    assemble(13, &linked);
}

#[test]
fn what_can_not_be_linked_is_named() {
    let link = |compiler: &capgen_libdevice::Compiler, declaration| {
        compiler.link(&format!("{HEADER}.extern .func {declaration};"), SM_75).unwrap_err()
    };
    let old = need!(compiler(11));
    for (declaration, expected) in [
        ("(.param .b32 r) __nv_sine(.param .b32 x)", "__nv_sine"),
        ("(.param .b32 r) __nv_fast_tanhf(.param .b32 x)", "__nv_fast_tanhf"),
        (
            "(.param .b32 r) __nv_sin(.param .b32 x)",
            "__nv_sin is double (double), and the PTX declares it as (.b32) (.b32)",
        ),
        ("(.param .b32 r) __nv_sinf(.param .s32 x)", "__nv_sinf is float (float)"),
        ("(.param .b32 r) __nv_sinf(.param .b32 x[2])", "__nv_sinf is"),
        ("(.param .b32 r) __nv_powf(.param .b32 x)", "__nv_powf is"),
        ("__nv_sinf(.param .b32 x)", "__nv_sinf is"),
    ] {
        assert_has!(link(&old, declaration), expected);
    }
    for text in ["", "define void @f()", &HEADER.replace("64", "32")] {
        assert_has!(old.link(text, SM_75).unwrap_err(), "does not start with .version");
    }
    assert_has!(old.link(HEADER, Architecture::new(5, 2)).unwrap_err(), "is for sm_60");

    let (root, scratch) = (need!(toolkit(13)), Scratch::default());
    let sound = scratch.write("a.ptx", format!("{HEADER}{KERNEL}"));
    assemble(13, &with(&root, "libdevice link").arg(sound).out());
    let fast =
        format!("{HEADER}.extern .func (.param .b32 r) __nv_fast_tanhf(.param .b32 x);{KERNEL}");
    let mut mixed = with(&root, "libdevice link");
    mixed.arg(scratch.write("b.ptx", fast)).env("CAPGEN_NVVM_PATH", need!(toolkit(11)));
    assert_has!(mixed.exits(2).err, "b.ptx can't be linked", "__nv_fast_tanhf does not compile");
}

#[test]
fn a_statement_that_runs_into_the_next_is_an_error_at_its_line() {
    let compiler = need!(compiler(13));
    let sinf = ".extern .func (.param .b32 r) __nv_sinf(.param .b32 x)";
    let (kernel, unended) = (".entry idle() { ret; }", "a semicolon is missing, at line 4");
    for (text, expected) in [
        (format!("{sinf}\n.visible {kernel}"), unended),
        (format!("{sinf}\n\n{kernel}"), unended),
        (format!("{sinf}\n{};", sinf.replace("sin", "cos")), unended),
        (format!("{sinf}\n.global .u32 lost;"), unended),
        (format!("{sinf}\n.pragma \"nounroll\";"), unended),
        (format!("{sinf}\n.file 1 \"a.rs\"\n{kernel}"), unended),
        (sinf.to_owned(), unended),
        (format!(".extern .func other()\n{sinf};"), unended),
        (format!(".global .u32 table[] = {{1}}\n{sinf};"), unended),
        (format!("{sinf}\n{{ ret; }}"), "an external declaration has a body, at line 4"),
        (format!(".entry open() {{ ret;\n{sinf};"), "a brace is never closed, at line 4"),
        (format!("{kernel} stray\n{sinf};"), "`stray` starts no directive, at line 4"),
    ] {
        let module = format!("{HEADER}{text}");
        assert_has!(compiler.link(&module, SM_75).expect_err(&text), expected);
        assert_has!(Module::parse(&module).expect_err(&text), expected);
    }

    let sound = format!(
        "{HEADER}{sinf};\n.pragma \"nounroll\";
        .entry idle(.param .u64 .ptr .global p) .maxntid 1, 1, 1 .pragma \"nounroll\"; {{ ret; }}"
    );
    let linked = compiler.link(&sound, SM_75).unwrap();
    assemble(13, &linked);
    Module::parse(&linked).unwrap().kernel("idle").unwrap();
}
