//! Descriptions that take types from other crates, and that need other APIs.

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, fake};

use crate::generator::mistakes::refused_with;
use crate::{capgen_in, generate_in};

const BASE_TYPES: &str = "typedef struct queue_s *queue; typedef struct { int x, y; } point;
    typedef enum { SLOW, FAST } speed; typedef struct { int size; } options;
    typedef enum { LEFT, RIGHT } side;";

const MAIN: &str = r#"
fn main() {
    let (base, top) = (base_bindings::load().unwrap(), top_bindings::load().unwrap());
    let (base, top) = match (base.core().unwrap(), top.core()) {
        (base, Ok(top)) => (base, top),
        (_, Err(why)) => return println!("{why}"),
    };
    let (point, window) = (base_bindings::point { x: 3, y: 4 }, &mut windows::Window(100));
    let speed: base_bindings::speed = top_bindings::FAST;
    let sum = unsafe { top.top_run(base.base_queue(point, speed), point, speed, window, window) };
    println!("{sum}");

    let masked = top_bindings::load_with_options(&top_bindings::Options::new().disable("extra"));
    println!("{}", masked.unwrap().core().unwrap_err());
}"#;

#[test]
fn types_pass_between_crates_and_a_need_is_judged_with_the_same_options() {
    let scratch = Scratch::default();
    let base = "queue base_queue(point, speed); int base_extra(options *, side);";
    let top = "typedef struct window_s *window; struct surface_s;
        int top_run(queue, point, speed, window, struct surface_s *), top_set(options *, side);";
    scratch.write("base/base.h", [BASE_TYPES, base].concat());
    let changed =
        BASE_TYPES.replace("int size;", "long size;").replace("LEFT, RIGHT", "RIGHT, LEFT");
    scratch.write("top.h", changed + top);
    let source = "int base_extra(void) { return 0; } int top_set(void) { return 0; }
        int *base_queue(void) { static int queue = 20; return &queue; }
        typedef struct { int x, y; } point;
        int top_run(int *queue, point at, int speed, int *window) { return *queue + at.y + speed + *window; }";
    fake::compile(&scratch.join("libboth.so"), &[&scratch.write("both.c", source)]);
    scratch.write(
        "base/api.toml",
        "name = 'base'\nheaders = 'base.h'\nlibraries.linux = '../libboth.so'\nsafe_to_load = true
         extensions = { core.functions = 'base_queue', extra.functions = 'base_extra' }",
    );
    scratch.write(
        "top.toml",
        "name = 'top'\nheaders = 'top.h'\nlibraries.linux = './libboth.so'\nsafe_to_load = true
         uses = './base'\ndependencies.windows.path = '../windows'
         types = { window.rust = 'windows::Raw', surface_s.rust = 'windows::Window' }
         extensions.core = { functions = '*', needs.base = 'extra' }",
    );
    scratch.write("out/windows/Cargo.toml", "package = { name = 'windows', edition = '2024' }");
    scratch.write(
        "out/windows/src/lib.rs",
        "#[repr(C)]\npub struct Window(pub i32);\npub type Raw = *mut Window;\n",
    );
    assert_has!(
        generate_in(&scratch, "base top.toml").exits(0).err,
        "base declares `options` differently",
        "base declares `side` differently"
    );

    let crates = [("base-bindings", "base"), ("top-bindings", "top"), ("windows", "windows")];
    let project = Project::new(&scratch, "uses-another", &crates, MAIN);
    assert_has!(
        project.build()().out(),
        "125\n",
        "core needs base, but",
        "extra is disabled by a mask"
    );
    project.assert_tidy("top");

    assert_has!(capgen_in(&scratch, "check core --api top.toml").out(), "yes");
    let mut check = capgen_in(&scratch, "check core --api top.toml");
    assert_has!(check.env("CAPGEN_BASE_PATH", "/none").exits(1).out, "base was not found");

    // Only `core` passes a `point`, and top needs that type all the same.
    scratch
        .write("top.toml", scratch.read("top.toml").replace("extensions.core", "extensions.all"));
    generate_in(&scratch, "base top.toml --only extra,all").out();
    assert_has!(scratch.read("out/base/src/types/records.rs"), "pub struct point");
}

#[test]
fn each_mistake_is_an_error_at_its_line() {
    let header = "typedef struct s *stream; typedef struct { int x; } point; int f(stream, point), f2(void);";
    let head = "name = 'm'\nheaders = 'm.h'\nlibraries.linux = 'libm.so'\nextensions.core.functions = '*'\n";
    for (mistake, words) in [
        ("uses = [«'cude'»]", "did you mean `cuda`?"),
        ("uses = [«'./absent.toml'»]", "can't read"),
        ("uses = [«'./m.toml'»]", "m uses m"),
        ("extensions.core.needs.«vulkan» = true", "no built-in API is named `vulkan`"),
        ("extensions.core.needs.cuda = «3»", "expected `true`, or a requirement"),
        ("extensions.core.needs.cuda = '«memry» > 1GiB'", "did you mean `memory`?"),
        (
            "extensions.core.needs.cuda = '«cuda_graphs» with fallbacks'",
            "no check counts a fallback",
        ),
        ("extensions.core.needs = { cuda = true, «CUDA» = '12.0' }", "`core` needs cuda twice"),
        ("types.stream.rust = «'other::Stream'»", "`other` is not a dependency"),
        (
            "dependencies.other = '1'\ntypes.stream.rust = «'*mut other::Stream'»",
            "not the path of a type",
        ),
        (
            "dependencies.other = '1'\ntypes.«point».rust = 'other::Point'",
            "neither a pointer nor opaque",
        ),
        (
            "dependencies.other = '1'\ntypes.«strem».rust = 'other::Stream'",
            "did you mean `stream`?",
        ),
        ("functions.f.exports = [«'{name}2'»]", "goes in `aliases`"),
        ("functions.f.exports = [«'{nme}'»]", "is not a C name"),
        ("libraries.macos = [«'lib*.*.dylib'»]", "one `*` stands for the version"),
    ] {
        refused_with(header, &format!("{head}{mistake}"), &[words]);
    }
}

#[test]
fn safe_code_cannot_load_an_unsafe_library_through_a_need() {
    let scratch = Scratch::default();
    scratch.write("f.h", "int f(void);");
    let keys = "headers = 'f.h'\nlibraries.linux = 'libf.so'\nextensions.core.functions = 'f'";
    scratch.write("risky.toml", format!("name = 'risky'\n{keys}"));
    scratch.write(
        "safe.toml",
        format!(
            "name = 'safe'\nsafe_to_load = true\n{keys}\nextensions.core.needs.'risky.toml' = true"
        ),
    );
    let said = capgen_in(&scratch, "generate safe.toml --out out").exits(2).err;
    assert_has!(said, "this would load risky, which is not `safe_to_load`");
}
