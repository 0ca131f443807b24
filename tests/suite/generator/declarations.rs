//! Declarations that are easy to get silently wrong.

use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, tree};

use crate::generate_in;

/// Generates `out/x`, and returns the warnings and all the generated source.
pub fn generate(scratch: &Scratch, header: &str, more: &str) -> (String, String) {
    scratch.write("x.h", format!("#include <stdint.h>\n{header}\nvoid anchor(void);"));
    let keys =
        "name = 'x'\nheaders = 'x.h'\nlibraries.linux = 'x'\nextensions.core.functions = '*'";
    scratch.write("x.toml", format!("{keys}\n{more}"));
    let warnings = generate_in(scratch, "x.toml").exits(0).err;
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
    typedef struct { int id; union {}; } with_empty_union;
    typedef struct { char id; union { int : 0; }; struct {}; union {} named; } with_empty_members;
    typedef struct stream_object *stream;
    struct hooks { int (*many)(int, char *, char **, long, float, double, const char *, void **); };
";

const POINTERS: [(&str, &str); 5] = [
    ("SECOND_STREAM", "((stream) 0x2)"),
    ("NO_STREAM", "((const struct stream_object *) 0)"),
    ("FAILED", "((void *) -1)"),
    ("HIGH", "((void **) (uintptr_t) 0xFFFFFFFFu)"),
    ("HIGHER", "((char *) 0x8000000000000001ull)"),
];

const REALS: [(&str, &str); 4] = [
    ("EPSILON", "FLT_EPSILON"),
    ("ONE", "((float) 1)"),
    ("LOWEST_REAL", "(-DBL_MAX)"),
    ("TENTH", "((double) 0.1f)"),
];

const STRINGS: [(&str, &str); 5] = [
    ("RELEASE", "STR(1.5)"),
    ("MAGIC", r#""\x89PNG\r\n\032""#),
    ("ESCAPES", r#"("\a\b\f\t\v\\\"'?\1772" u8"é")"#),
    ("CAST_TEXT", r#"((const char *) "cast")"#),
    ("EMPTY", r#""""#),
];

#[test]
fn constants_and_layouts_are_the_c_compilers() {
    let scratch = Scratch::default();
    let mut defines = "#include <float.h>\n#define STR(x) #x\n#define WASM \"\\0asm\"\n".to_owned();
    for (name, value) in [&INTEGERS[..], &POINTERS, &REALS, &STRINGS].concat() {
        defines += &format!("#define {name} {value}\n");
    }
    let others = "#define THIRD (1.0 / 3)\n#define TEXT (\"a\" \"b\")\n#define WIDE L\"hi\"\n\
                  #define GONE 1\n#undef GONE\n#define UNDEFINED (1 / 0)\n\
                  #define START { 1, 2 }\n#define PATH 1L, 2L\n#define SAME_PATH PATH\n";
    let (_, source) = generate(&scratch, &[&defines, others, RECORDS].concat(), "");
    assert_has!(source, "THIRD: f64 = 0.3333333333333333;", "TEXT: &::core::ffi::CStr = c\"ab\";");
    assert_has!(
        source,
        "HALF: u64",
        "SECOND_STREAM: stream =",
        "NO_STREAM: *const stream_object =",
        "ONE: f32 =",
        r#"WASM: &[u8; 5] = b"\x00asm\x00";"#,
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
    for (name, _) in POINTERS {
        c += &format!(r#"printf("{name} %zx\n", (size_t) {name});"#);
        rust += &format!(r#"println!("{name} {{:x}}", x_bindings::{name}.addr());"#);
    }
    for (name, _) in REALS {
        c += &format!(r#"printf("{name} %lx\n", *(long *) &(double) {{ {name} }});"#);
        rust += &format!(r#"println!("{name} {{:x}}", f64::from(x_bindings::{name}).to_bits());"#);
    }
    for (name, _) in STRINGS {
        c += &format!(r#"for (const char *it = {name}; *it; it++) printf("{name} %hhu\n", *it);"#);
        rust +=
            &format!(r#"for it in x_bindings::{name}.to_bytes() {{ println!("{name} {{it}}") }}"#);
    }
    let records = "quad with_quad with_pair with_array with_unused with_c_int tight roomy \
                   with_empty_union with_empty_members";
    for name in records.split(' ') {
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
        "fn gives_callback(&self, c: c_char) -> *const c_void {",
        "pub find: *const c_void,"
    );
}

#[test]
fn names_that_generated_code_uses_are_free_for_the_api() {
    let scratch = Scratch::default();
    let names = "api catalog extensions fallbacks new tables table types runtime version";
    let extensions: String =
        names.split(' ').map(|name| format!("extensions.{name}.functions = 'anchor'\n")).collect();
    let header = "
        enum { value = 1 };
        typedef struct { unsigned new : 1, next : 2; } Clone;
        typedef enum { address, traced } Tracer;
        typedef int runtime, Debug, Deref, Eq;
        void set(int value_, int value__);
        Clone clone(Tracer foo, runtime _foo);
        Debug fmt(Deref f, Eq address);
        int new(void), len(void), next(void);
    ";
    generate(&scratch, header, &extensions);
    let project = Project::new(&scratch, "names", &[("x-bindings", "x")], "fn main() {}");
    let project = project.with_features(&["replay"]);
    project.assert_tidy("x");
    _ = project.build();
}

#[test]
fn a_comment_gives_no_orders() {
    let header = r#"
        enum err { FINE = 0, BAD = 1 };
        /** <div rustbindgen replaces="err"></div> */
        enum second { SECOND_FINE = 1, SECOND_BAD = 0 };
        /// <div rustbindgen opaque></div>
        struct point { int x; /** <div rustbindgen private></div> */ int y; };
        /** <div rustbindgen hide></div> */
        enum err shown(struct point at);
    "#;
    let (_, source) = generate(&Scratch::default(), header, "");
    assert_has!(
        source,
        "pub struct err(pub c_uint);",
        "FINE: err = err(0);",
        "BAD: err = err(1);",
        "pub struct second(pub c_uint);",
        "SECOND_FINE: second = second(1);",
        "pub x: c_int,",
        "fn shown(&self, at: point) -> err {"
    );
}

#[test]
fn a_function_that_is_tied_to_another_symbol_is_left_out() {
    let header = r#"
        int by_directive(void), among_others(void), by_set(void), untouched(void);
        int labelled(void) __asm__("real_name");
        int by_label(void) __asm__("by_label@V3");
        __asm__(".symver by_directive,by_directive@V1");
        #define TIE(name) __asm__(".text\n\t.symver\t" #name ", other@@@V2; .set by_set, untouched")
        TIE(among_others);
        __asm__(".symver real_name, real_name@V1");
    "#;
    let (warnings, source) = generate(&Scratch::default(), header, "");
    for name in ["by_directive", "among_others", "by_set", "labelled", "by_label"] {
        assert_has!(warnings, format!("`{name}` can't be bound: the header ties it to"));
        assert!(!source.contains(name), "{name}");
    }
    assert_has!(warnings, "`by_directive@V1`");
    assert_has!(source, "fn untouched(");
}

#[test]
fn a_transparent_union_is_passed_as_its_first_member() {
    let header = "
        typedef union { signed char s; unsigned char u; } small __attribute__((transparent_union));
        union __attribute__((__transparent_union__)) medium { short s; unsigned short u; };
        typedef union medium also_medium;
        typedef union { int *i; long *l; } __attribute__((transparent_union)) location;
        typedef union { signed char s; } ordinary;
        small narrow(small a, const also_medium b, small *c);
        void calls_back(void (*f)(small it));
        void as_before(location a, ordinary b);
    ";
    assert_has!(
        generate(&Scratch::default(), header, "").1,
        "fn narrow(&self, a: c_schar, b: c_short, c: *mut small) -> small {",
        "fn(it: c_schar)",
        "fn as_before(&self, a: location, b: ordinary) {"
    );
}
