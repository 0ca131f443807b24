//! The names that macros give to functions, as in `#define foo_init foo_init_v2`.

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, fake};

use crate::{capgen_in, generate_in};

const HEADER: &str = "
    #define PASTE(a, b) a ## b
    #define VERSIONED(name) PASTE(name, _72)
    #define foo_init foo_init_v2
    #define foo_version VERSIONED(foo_version)
    #define foo_sum foo_sum_v2
    #define foo_gone foo_gone_v2
    #define foo_twice foo_twice_v2
    #define foo_doubled foo_doubled_v2
    #define foo_begin(level) foo_init(level)
    #define foo_swapped(a, b) foo_subtract(b, a)
    #define loop foo_subtract
    #define match foo_subtract
    int foo_init(int level), foo_sum(int count, ...), foo_gone(int type), foo_subtract(int, int);
    int foo_twice(int x), foo_doubled(int x), match_(void);
    const char *foo_version(void);
";

const LIBRARY: &str = "
    int foo_init_v2(int level) { return level + 20; }
    int foo_init(void) { return -1; }
    int foo_sum_v2(int count, ...) { return count; }
    int foo_subtract(int a, int b) { return a - b; }
    int foo_doubled_v2(int x) { return 2 * x; }
    int match_(void) { return 5; }
    const char *foo_version_72(void) { return \"7.2\"; }
";

#[test]
fn a_documented_name_works_in_a_description_and_in_rust() {
    let scratch = Scratch::default();
    scratch.write("foo.h", HEADER);
    fake::compile(&scratch.join("libfoo.so"), &[&scratch.write("foo.c", LIBRARY)]);
    scratch.write("gone.rs", "use super::*;\n\npub unsafe fn foo_gone(_: &Fallbacks<'_>, x: c_int) -> c_int {\n    -x\n}\n");
    scratch.write(
        "foo.toml",
        "name = 'foo'\nheaders = 'foo.h'\nlibraries.linux = './libfoo.so'
         version.function = 'foo_version'
         fallbacks.baseline = 'core'
         [extensions.core]
         functions = ['foo_init', '*_sum', 'foo_subtract', 'foo_twice', 'match_', 'foo_version']
         exclude = 'foo_version'
         optional.foo_gone = 'few have it'
         [functions]
         foo_twice.aliases = 'foo_doubled'
         foo_init.returns = 'c_uint'
         foo_gone.fallback.file = 'gone.rs'",
    );
    assert_eq!(generate_in(&scratch, "foo.toml").exits(0).err, "wrote out/foo\n");
    let main = r#"fn main() { unsafe {
        let library = foo_bindings::load().unwrap();
        let (core, any) = (library.core().unwrap(), library.with_fallbacks().unwrap());
        let inits: [u32; 3] = [core.foo_init(1), core.foo_init_v2(2), core.foo_begin(3)];
        println!("{inits:?} {} {}", core.foo_sum()(4), core.foo_gone().is_none());
        println!("{} {} {} {}", core.foo_twice(3), core.loop_(9, 2), core.match_(), any.foo_gone(8));
        println!("{}", library.version().unwrap());
    } }"#;
    let project = Project::new(&scratch, "documented", &[("foo-bindings", "foo")], main);
    assert_eq!(project.build()().out(), "[21, 22, 23] 4 true\n6 7 5 -8\n7.2\n");
    project.assert_tidy("foo");
    let table = scratch.read("out/foo/src/tables/core.rs");
    assert!(!table.contains("foo_swapped") && !table.contains("foo_version"), "{table}");

    scratch.write("foo.toml", scratch.read("foo.toml").replace("'foo_init',", "'foo_begn',"));
    assert_has!(capgen_in(&scratch, "generate foo.toml --out out").exits(2).err, "`foo_begin`?");
}

#[test]
fn a_first_description_has_the_names_without_their_versions() {
    let scratch = Scratch::default();
    scratch.write("foo.h", HEADER);
    let description = capgen_in(&scratch, "import foo.h").out();
    assert_has!(description, "\"foo_init\",", "\"foo_version\",", "\"foo_subtract\",");
    assert!(!description.contains("_v2") && !description.contains("foo_begin"), "{description}");
}

#[test]
fn a_documented_name_keeps_its_signature_across_imports() {
    let scratch = Scratch::default();
    let keys = "name = 'foo'\nheaders = 'foo.h'\nimported = 'facts.json'\nlibraries.linux = 'x'";
    scratch.write("foo.toml", format!("{keys}\nextensions.core.functions = ['foo_*']"));
    let import = |header: &str| {
        scratch.write("foo.h", header);
        let said = capgen_in(&scratch, "import foo.toml").exits(0).err;
        capgen_in(&scratch, "generate foo.toml --out out").out();
        (said, scratch.read("out/foo/src/tables/core.rs"))
    };
    let first =
        ["fn foo_init(&self, a: c_int)", "self.foo_init_v2(a)", "fn foo_stop(&self, a: c_int)"];
    import("#define foo_init foo_init_v2\nvoid foo_init(int a), foo_stop(int a);");
    for (later, changed) in [
        ("#define foo_init foo_init_v3\nvoid foo_init(double a);", "foo_init"),
        ("#define foo_stop foo_stop_v2\nvoid foo_stop(double a);", "foo_stop"),
        ("void foo_init(char *a);", "foo_init"),
    ] {
        let (said, table) = import(later);
        assert_has!(said, format!("the name {changed} has changed, and keeps its earlier meaning"));
        first.iter().for_each(|part| assert_has!(table, part));
        assert_has!(table, "fn foo_init_v3(&self, a: f64)");
        assert_eq!([" foo_init(", " foo_stop("].map(|name| table.matches(name).count()), [1, 1]);
    }
}
