//! Declarations that are easy to get silently wrong.

use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, tree};

use crate::capgen_in;

/// Generates `out/x`, and returns the warnings and all the generated source.
fn generate(scratch: &Scratch, header: &str, more: &str) -> (String, String) {
    scratch.write("x.h", format!("#include <stdint.h>\n{header}\nvoid anchor(void);"));
    let keys =
        "name = 'x'\nheaders = 'x.h'\nlibraries.linux = 'x'\nextensions.core.functions = '*'";
    scratch.write("x.toml", format!("{keys}\n{more}"));
    let warnings = capgen_in(scratch, "generate x.toml --out out").exits(0).err;
    (warnings, tree(&scratch.join("out/x/src")).into_values().collect())
}

const INTEGERS: [(&str, &str); 12] = [
    ("HALF", "(UINT64_MAX / 2)"),
    ("SHIFTED", "(~0U >> 1)"),
    ("ONES", "0xFFFFFFFFFFFFFFFFull"),
    ("PLANES", "((unsigned long) ~0L)"),
    ("TOP", "(1ULL << 63)"),
    ("WRAPPED", "(0U - 1)"),
    ("NARROWED", "((uint8_t) 300)"),
    ("LOWEST", "(-2147483647 - 1)"),
    ("LETTER", "'a'"),
    ("WIDE_LETTER", "L'\\x1234'"),
    ("REMAINDER", "(17 % 5)"),
    ("CHANGED", "1\n#undef CHANGED\n#define CHANGED 2"),
];

const RECORDS: &str = "
    typedef float quad __attribute__((vector_size(16)));
    typedef int pair __attribute__((vector_size(8)));
    typedef unsigned char uuid[16];
    typedef long c_int;
    typedef struct { char tag; quad q; } with_quad;
    typedef struct { char tag; pair p; } with_pair;
    typedef struct { char tag; uuid id; } with_array;
    typedef struct { int _unused; int b; } with_unused;
    typedef struct { c_int wide; int narrow; } with_c_int;
    typedef struct __attribute__((packed)) { char tag; int n; } tight;
    typedef struct __attribute__((aligned(32))) { int n; } roomy;
    typedef struct __attribute__((packed)) { char tag; roomy inner; } tight_and_roomy;
    struct hooks { int (*many)(int, char *, char **, long, float, double, const char *, void **); };
";

#[test]
fn constants_and_layouts_are_the_c_compilers() {
    let scratch = Scratch::default();
    let defines = INTEGERS.map(|(name, value)| format!("#define {name} {value}\n")).concat();
    let others = "#define THIRD (1.0 / 3)\n#define TEXT (\"a\" \"b\")\n#define WIDE L\"hi\"\n\
                  #define GONE 1\n#undef GONE\n#define UNDEFINED (1 / 0)\n\
                  #define START { 1, 2 }\n#define PATH 1L, 2L\n#define SAME_PATH PATH\n";
    let (_, source) = generate(&scratch, &[&defines, others, RECORDS].concat(), "");
    assert_has!(source, "THIRD: f64 = 0.3333333333333333;", "TEXT: &::core::ffi::CStr = c\"ab\";");
    assert_has!(
        source,
        "HALF: u64",
        "WRAPPED: c_uint",
        "`tight_and_roomy`, which is used only behind"
    );
    assert!(
        ["WIDE:", "GONE", "UNDEFINED", "const START", "PATH:"]
            .iter()
            .all(|name| !source.contains(name))
    );

    let (mut c, mut rust) = (String::new(), String::new());
    for (name, _) in INTEGERS {
        c += &format!(
            r#"printf({name} < 0 ? "{name} %lld\n" : "{name} %llu\n", (long long) {name});"#
        );
        rust += &format!(r#"println!("{name} {{}}", x_bindings::{name});"#);
    }
    for name in "quad with_quad with_pair with_array with_unused with_c_int tight roomy".split(' ')
    {
        let path = format!("x_bindings::{name}");
        c += &format!(r#"printf("{name} %zu %zu\n", sizeof({name}), _Alignof({name}));"#);
        rust +=
            &format!(r#"println!("{name} {{}} {{}}", size_of::<{path}>(), align_of::<{path}>());"#);
    }
    let main = scratch
        .write("main.c", format!("#include <stdio.h>\n#include \"x.h\"\nint main() {{ {c} }}"));
    command("cc").arg(main).arg("-o").arg(scratch.join("main")).out();
    let project = Project::new(
        &scratch,
        "declarations",
        &[("x-bindings", "x")],
        &format!("fn main() {{ {rust} }}"),
    );
    assert_eq!(project.build()().out(), command(scratch.join("main")).out());
    project.assert_tidy("x");
}

#[test]
fn what_rust_would_call_wrongly_is_left_out() {
    let functions = "
        quad takes_vector(quad);
        void takes_wrapped_vector(with_pair);
        void takes_inexpressible(tight_and_roomy);
        void takes_vector_callback(void (*)(quad));
        int __attribute__((ms_abi)) other_convention(int);
        void takes_other_convention(int (__attribute__((ms_abi)) *)(int));
        void fine(quad *q, uuid id, with_array a, tight_and_roomy *t);
        void (*gives_callback(char c))(int, int);
        struct lookup { void (*(*find)(const char *))(double); };
    ";
    let (warnings, source) = generate(&Scratch::default(), &[RECORDS, functions].concat(), "");
    let left_out = "takes_vector takes_wrapped_vector takes_inexpressible takes_vector_callback \
                    other_convention takes_other_convention";
    for name in left_out.split(' ') {
        assert_has!(warnings, format!("`{name}`"));
        assert!(!source.contains(name), "{name}");
    }
    assert_has!(
        source,
        "fn fine(",
        "fn gives_callback(c: c_char) -> *const c_void;",
        "pub find: *const c_void,"
    );
}

#[test]
fn names_that_generated_code_uses_are_free_for_the_api() {
    let scratch = Scratch::default();
    let names = "api catalog extensions fallbacks new tables table types runtime version";
    let extensions: String =
        names.split(' ').map(|name| format!("extensions.{name}.functions = 'anchor'\n")).collect();
    generate(&scratch, "enum { value = 1 };\nvoid set(int value_, int value__);", &extensions);
    let project = Project::new(&scratch, "names", &[("x-bindings", "x")], "fn main() {}");
    project.assert_tidy("x");
}
