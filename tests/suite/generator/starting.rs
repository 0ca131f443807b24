//! Starting a description from a header, and fitting it to a library file.

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, fake};

use crate::{capgen_in, generate_in};

/// The required functions of a description.
pub fn required(description: &str) -> Vec<&str> {
    description
        .lines()
        .filter_map(|line| line.strip_prefix("    \"")?.strip_suffix("\","))
        .collect()
}

/// Builds a library that has these functions.
pub fn library(scratch: &Scratch, path: &str, functions: &str, flags: &str) {
    let source: String =
        functions.split(' ').map(|name| format!("int {name}(void) {{ return 1; }}\n")).collect();
    let (source, flags) = (scratch.write("library.c", source), scratch.write("flags", flags));
    fake::compile(&scratch.write(path, ""), &[&source, &format!("@{}", flags.display())]);
}

#[test]
fn only_the_librarys_own_functions_are_listed() {
    let scratch = Scratch::default();
    for (header, text) in [
        ("rt.h", "int rt_init(void); int rt_stop(void);"),
        ("blas.h", "#include \"rt.h\"\nint blas_dot(void);"),
        ("blas_v2.h", "#include \"rt.h\"\n#include \"blas.h\""),
        ("draw.h", "#include <zlib.h>\nint draw_line(void);"),
        ("sound.h", "#include \"rt.h\"\nint playSound(void);"),
        ("everything.h", "#include <zlib.h>\n#include \"draw.h\"\n#include \"sound.h\""),
        ("kit/tools.h", "int hammer(void);"),
        ("common.h", "int kitError(void);"),
        (
            "kit.h",
            "#include \"rt.h\"\n#include \"common.h\"\n#include \"kit/tools.h\"\nint kitOpen(void);",
        ),
    ] {
        scratch.write(header, text);
    }
    let start = |header| capgen_in(&scratch, &format!("import {header}")).out();
    assert_eq!(required(&start("blas.h")), ["blas_dot"]);
    assert_has!(start("blas.h"), "rt.h has 2, such as rt_init");
    assert_eq!(required(&start("blas_v2.h")), ["blas_dot"]);
    assert_eq!(required(&start("everything.h")), ["draw_line", "playSound"]);
    assert_eq!(required(&start("kit.h")), ["kitError", "hammer", "kitOpen"]);

    // A file knows better than names do.
    library(&scratch, "libblas.so", "blas_dot rt_stop", "");
    capgen_in(&scratch, "import blas.h --library libblas.so --out blas.toml").out();
    assert_eq!(required(&scratch.read("blas.toml")), ["rt_stop", "blas_dot"]);
    assert_has!(
        capgen_in(&scratch, "import blas.h --library libblas.so").out(),
        "library lacks 0:"
    );

    // The root holds the system's headers, and is no folder of the user's.
    scratch.write("alone.h", "#include <stdio.h>");
    let mut at_root = capgen_in(&scratch, "import");
    assert_has!(
        at_root.arg(scratch.join("alone.h")).current_dir("/").exits(2).err,
        "declares no function"
    );
}

#[test]
fn a_description_fits_its_library_file() {
    let scratch = Scratch::default();
    scratch.write("foo.h", "int foo_open(void), foo_new(void), foo_newer(void);");
    library(&scratch, "lib/libfoo-rt.so.3.1", "foo_open", "-Wl,-soname,libfoo-rt.so.3");
    scratch.link("lib/libfoo-rt.so.3", "libfoo-rt.so.3.1");
    scratch.link("lib/libfoo-rt.so", "libfoo-rt.so.3");
    let said =
        capgen_in(&scratch, "import foo.h --library lib/libfoo-rt.so --out api/foo.toml").exits(0);
    assert_eq!(said.err, "");
    let description = scratch.read("api/foo.toml");
    assert_eq!(required(&description), ["foo_open"]);
    assert_has!(
        description,
        "linux = [\"libfoo-rt.so.3\"]",
        "foo_newer = \"libfoo-rt.so.3.1 lacks it\""
    );
    let check = |arguments| capgen_in(&scratch, &format!("probe api/foo.toml {arguments}")).out();
    assert_has!(check(""), "libfoo-rt.so.3", "core");
    assert_has!(check("--json"), "\"supported\": true");

    scratch.write("other.h", "int other(void);");
    scratch.write("libscript.so", "INPUT(libfoo-rt.so.3 -lm) /* as libncurses.so is */");
    scratch.write("libstatic.a", "!<arch>\n                ");
    for (arguments, cause) in [
        ("other.h --library lib/libfoo-rt.so", "has none of the functions of other.h"),
        ("foo.h --library libscript.so", "linker script"),
        ("foo.h --library libstatic.a", "an archive"),
        ("foo.h --library lib", "a folder"),
        ("foo.h --library libabsent.so", "can't read libabsent.so"),
        ("api/foo.toml --library lib/libfoo-rt.so", "from a header"),
        ("api/foo.toml -D A", "`defines`"),
    ] {
        assert_has!(
            capgen_in(&scratch, &format!("import {arguments} --out no.toml")).exits(2).err,
            cause
        );
        assert!(!scratch.join("no.toml").exists());
    }
}

#[test]
fn only_what_would_really_be_absent_is_said_to_be() {
    let scratch = Scratch::default();
    let functions = "foo_own foo_moved foo_moved_far foo_unlisted foo_absent foo_retired";
    let declarations = functions.split(' ').map(|name| format!("int {name}(void);\n"));
    scratch.write("foo.h", declarations.collect::<String>() + "double cbrt(double);");
    let keys = "name = 'foo'\nheaders = 'foo.h'\nlibraries.linux = './libfoo.so'";
    scratch.write(
        "foo.toml",
        format!("{keys}\nextensions.core = {{ functions = '*', exclude = 'foo_unlisted' }}"),
    );

    let needs = |name, origin| {
        let folder = scratch.join("parts");
        format!("-Wl,--no-as-needed,-rpath,$ORIGIN{origin} -L{} -l{name}", folder.display())
    };
    library(&scratch, "parts/libfar.so", "foo_moved_far", "");
    library(&scratch, "parts/libnear.so", "foo_moved", &needs("far", ""));
    let versions = scratch.write("versions", "V1 { global: foo_own; foo_retired; local: *; };");
    let retired =
        scratch.write("retired.c", "void old(void) {} __asm__(\".symver old,foo_retired@V1\");");
    let flags = format!(
        "{} -Wl,--version-script,{} {}",
        retired.display(),
        versions.display(),
        needs("near", "/parts")
    );
    library(&scratch, "libfoo.so", "foo_own", &flags);

    let compare = || capgen_in(&scratch, "import foo.toml --library libfoo.so").exits(0);
    assert_has!(
        compare().out,
        "4 functions are in both",
        "library lacks 2:\n  foo_absent\n  foo_retired\nThe"
    );
    // The loader agrees.
    capgen_in(&scratch, "import foo.h --library libfoo.so --out fitted.toml").out();
    assert_eq!(
        required(&scratch.read("fitted.toml")),
        ["foo_own", "foo_moved", "foo_moved_far", "cbrt"]
    );
    assert_has!(capgen_in(&scratch, "probe fitted.toml --json").out(), "\"supported\": true");

    std::fs::remove_file(scratch.join("parts/libfar.so")).unwrap();
    assert_has!(compare().err, "needs libfar.so, which can't be found");
}

#[test]
fn a_header_gets_the_macros_that_it_expects() {
    let scratch = Scratch::default();
    let guard = "#if PLATFORM != 2 || !defined(FAST)\n#error choose a platform\n#endif\n";
    scratch.write("foo.h", guard.repeat(3) + "int foo_open(void);");
    let said = capgen_in(&scratch, "import foo.h").exits(2).err;
    assert_eq!(said.matches("choose a platform").count(), 1, "{said}");
    assert_has!(said, "foo.h:2:", "with -D");

    capgen_in(&scratch, "import foo.h -D PLATFORM=2 -DFAST --out foo.toml").out();
    assert_has!(scratch.read("foo.toml"), "defines = [\"PLATFORM=2\", \"FAST\"]");
    capgen_in(&scratch, "generate foo.toml --out out").out();
}

#[test]
fn a_header_finds_the_others_of_its_library() {
    let scratch = Scratch::default();
    for (header, text) in [
        ("flat/foo.h", "#include <types.h>\nfoo_t foo_open(void);"),
        ("flat/types.h", "typedef short foo_t;"),
        ("sdk/foo/api/foo.h", "#include <foo/types.h>\n#include <error.h>\nfoo_t foo_open(void);"),
        ("sdk/foo/api/error.h", "#error the system's is meant"),
        ("sdk/foo/types.h", "typedef short foo_t;"),
        ("own/include/foo.h", "#include <zconf.h>\nfoo_t foo_open(void);"),
        ("own/include/zconf.h", "typedef short foo_t; /* not the system's */"),
    ] {
        scratch.write(header, text);
    }
    for (index, header) in
        ["flat/foo.h", "sdk/foo/api/foo.h", "own/include/foo.h"].iter().enumerate()
    {
        capgen_in(&scratch, &format!("import {header} --out {index}.toml")).out();
        capgen_in(&scratch, &format!("generate {index}.toml --out out{index}")).out();
        assert_has!(
            scratch.read(&format!("out{index}/foo/src/types/aliases.rs")),
            "foo_t = c_short;"
        );
    }
    scratch.write("lost.h", "#include <nowhere.h>");
    assert_has!(
        capgen_in(&scratch, "import lost.h").exits(2).err,
        "lost.h:1: 'nowhere.h' file not found",
        "with -I"
    );
}

#[test]
fn a_library_that_is_named_like_the_one_it_builds_on_has_only_its_own_functions() {
    let scratch = Scratch::default();
    let status = "typedef enum { BLAS_STATUS_SUCCESS, BLAS_STATUS_FAILED } blasStatus;";
    for (header, text) in [
        ("driver_types.h", "typedef struct CUstream_st *cudaStream_t;"),
        (
            "blas_api.h",
            &format!(
                "#include \"driver_types.h\"\n{status} blasStatus blasDot(void), blasSum(void);"
            ),
        ),
        ("blas_v2.h", "#include \"blas_api.h\""),
        ("blasLt.h", "#include \"blas_api.h\"\nblasStatus blasLtMatmul(void);"),
        ("GUI.h", "int GUI_Init(void);"),
        ("GUI_image.h", "#include \"GUI.h\"\nint IMG_Load(void);"),
    ] {
        scratch.write(header, text);
    }
    library(&scratch, "libblas.so.13", "blasDot blasSum", "-Wl,-soname,libblas.so.13");
    library(&scratch, "libblasLt.so.13", "blasLtMatmul", "");
    let start = |arguments| capgen_in(&scratch, &format!("import {arguments}")).out();
    assert_eq!(required(&start("blasLt.h")), ["blasLtMatmul"]);
    assert!(!start("blasLt.h --library libblasLt.so.13 --name lt").contains("lacks it"));
    assert_eq!(required(&start("GUI_image.h")), ["IMG_Load"]);

    start("blas_v2.h --library libblas.so.13 --out blas.toml");
    assert_has!(
        scratch.read("blas.toml"),
        "name = \"blas\"",
        "windows = [\"blas64_13.dll\", \"blas.dll\"]",
        "search.toolkit = \"cuda\"",
        "[types.blasStatus]\nkind = \"status\""
    );
    assert_has!(capgen_in(&scratch, "probe blas.toml --json").out(), "\"supported\": true");
}

#[test]
fn a_library_in_any_wheel_is_found_by_a_pattern_for_its_name() {
    let scratch = Scratch::default();
    scratch.write("rt.h", "int rt_run(void);");
    let install = |site: &str, version: &str| {
        let file = format!("rt/capi/librt_x.so.{version}");
        library(&scratch, &format!("{site}/{file}"), "rt_run", "-Wl,-soname,librt_x.so.1");
        scratch.write(&format!("{site}/rt-{version}.dist-info/RECORD"), format!("{file},,\n"));
    };
    install("built", "1.32.0");
    capgen_in(&scratch, "import rt.h --library built/rt/capi/librt_x.so.1.32.0 --out rt.toml")
        .out();
    assert_has!(scratch.read("rt.toml"), "\"librt_x.so.1.*\"", "search.wheels = [\"rt/capi\"]");
    std::fs::remove_dir_all(scratch.join("built")).unwrap();

    let site = "venv/lib/python3.13/site-packages";
    ["1.9.0", "1.40.1", "2.0.0"].iter().for_each(|version| install(site, version));
    generate_in(&scratch, "rt.toml").out();
    let main = "fn main() { match unsafe { rt_bindings::load() } {
        Ok(rt) => println!(\"{}\", rt.path().unwrap().display()), Err(why) => println!(\"{why}\") } }";
    let program = Project::new(&scratch, "in-a-wheel", &[("rt-bindings", "rt")], main).build();
    assert_has!(program().out(), "was not found", "librt_x.so.1.*");
    let folder = scratch.join(site).join("rt/capi");
    for (variable, value) in [
        ("VIRTUAL_ENV", scratch.join("venv")),
        ("CONDA_PREFIX", scratch.join("venv")),
        ("PYTHONPATH", scratch.join(site)),
        ("LD_LIBRARY_PATH", folder.clone()),
        ("CAPGEN_RT_PATH", folder.clone()),
    ] {
        let newest = format!("{}/librt_x.so.1.40.1\n", folder.display());
        assert_eq!(program().env(variable, value).out(), newest, "{variable}");
    }
}
