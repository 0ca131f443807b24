//! Whole extensions by the best routes, and tracing, in the bindings of a user's own library.

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, fake};

use crate::{capgen_in, generate_in};

const HEADER: &str = "
enum { result = 1, span = 2, x = 3 };
int shapes(void);
int twice(int x);
int doubled(int x);
int square(int x);
int cube(int address);
int rare(int address);
int absent(void);
int sum(int count, ...);
void type(void);";

const LIBRARY: &str = "
int shapes(void) { return 1; }
int doubled(int x) { return 2 * x; }
int square(int x) { return x * x; }
int rare(int x) { return -x; }
int sum(int count, ...) { return count; }
void type(void) {}";

const DESCRIPTION: &str = "
name = 'mixed'
headers = 'mixed.h'
libraries.linux = 'libmixed.so'
fallbacks.baseline = 'core'
extensions.core.functions = ['shapes', 'twice', 'type']
extensions.helpers.functions = 'square'
functions.twice.aliases = 'doubled'
functions.cube.fallback = { file = 'cube.rs', needs = 'helpers' }

[extensions.shapes]
functions = ['square', 'cube', 'sum', 'rare', 'absent']
optional = { rare = 'it is rare', absent = 'it is absent' }";

const STAND_IN: &str = "use super::*;

pub unsafe fn cube(mixed: &Fallbacks<'_>, side: c_int) -> c_int {
    side * unsafe { mixed.target().helpers().unwrap().square(side) }
}
";

const MAIN: &str = r#"
fn main() {
    let mixed = unsafe { mixed_bindings::load() }.unwrap();
    let all = mixed.with_fallbacks().unwrap().into_owned();
    println!("{} {}", mixed.is_shapes_supported(), mixed.meets(&"shapes with fallbacks".parse().unwrap()).is_ok());
    drop(mixed);
    // The function of that name keeps it.
    match all.shapes_() {
        Ok(it) => unsafe {
            all.type_();
            let core: &mixed_bindings::tables::Core = &all;
            println!("{:?}", [all.shapes(), core.twice(2), it.square(3), it.cube(3), it.sum()(7)]);
            println!("{:?} {}", it.rare(5), it.absent().unwrap_err());
        },
        Err(why) => println!("{why}"),
    }
}"#;

#[test]
fn an_extension_mixes_native_emulated_optional_and_variadic_functions() {
    let scratch = Scratch::default();
    scratch.write("mixed.h", HEADER);
    scratch.write("mixed.toml", DESCRIPTION);
    scratch.write("cube.rs", STAND_IN);
    let library = scratch.join("libmixed.so");
    fake::compile(&library, &[&scratch.write("mixed.c", LIBRARY)]);
    generate_in(&scratch, "mixed.toml").out();

    let project = Project::new(&scratch, "routed", &[("mixed-bindings", "mixed")], MAIN);
    let project = project.with_features(&["trace"]);
    let program = project.build();
    let run = |variable, value| {
        program().env("CAPGEN_MIXED_PATH", &library).env(variable, value).exits(0)
    };
    let ran = run("CAPGEN_TRACE", "1");
    assert_has!(ran.out, "false true\n[1, 4, 9, 27, 7]\nOk(-5) absent needs the symbol absent");
    let without_time = |line| str::rsplit_once(line, ", ").unwrap().0;
    assert_eq!(
        Vec::from_iter(ran.err.lines().map(without_time)),
        [
            "mixed: type() = () [native",
            "mixed: shapes() = 1 [native",
            "mixed: twice(x_: 2) = 4 [alias",
            "mixed: square(x_: 3) = 9 [native",
            "mixed:   square(x_: 3) = 9 [native",
            "mixed: cube(address: 3) = 27 [fallback",
            "mixed: rare(address: 5) = -5 [native",
        ]
    );
    assert_has!(run("CAPGEN_DISABLE", "helpers").out, "false false\n", "needs the symbol cube");
    project.assert_tidy("mixed");

    scratch.write("mixed.toml", format!("{DESCRIPTION}\nrequires = 'helpers with fallbacks'"));
    let refused = capgen_in(&scratch, "generate mixed.toml --out out").exits(2);
    assert_has!(refused.err, "no check counts a fallback");
}

#[test]
fn a_fallback_that_fills_a_gap_keeps_its_extension_and_takes_no_condition() {
    let folder = Scratch::default();
    folder.write("gappy.h", "int present(void), missing(void);");
    folder.write("gaps.rs", "pub unsafe extern \"C\" fn missing() -> i32 { 0 }");
    let source = folder.write("gappy.c", "int present(void) { return 1; }");
    fake::compile(&folder.join("libgappy.so"), &[&source]);
    let describe = |more: &str| {
        let start = "name = 'gappy'\nheaders = 'gappy.h'\nlibraries.linux = 'libgappy.so'\n\
                     extensions.core.functions = '*'\n[functions.missing.fallback]\n\
                     file = 'gaps.rs'\nfills_gap = true\n";
        folder.write("gappy.toml", format!("{start}{more}"));
    };
    describe("");
    let mut probe = capgen_in(&folder, "probe gappy.toml --json");
    let report = probe.env("CAPGEN_GAPPY_PATH", &*folder).exits(0).json();
    let library = &report["apis"]["gappy"]["targets"][0];
    assert_eq!(library["extensions"]["core"]["supported"], true);
    assert_eq!(library["functions"]["missing"]["route"], "fallback");

    describe("needs = 'core'");
    assert_has!(capgen_in(&folder, "generate gappy.toml --out out").run().err, "fills_gap");
}
