//! What becomes of a header's macros. Their values are compared with gcc's in `declarations`.

use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has};

use super::declarations::generate;
use crate::capgen_in;

#[test]
fn a_macro_that_is_no_value_is_passed_over_in_silence_and_spoils_no_other() {
    let spoilers = [
        "0:0",
        "(",
        ")",
        "{",
        "}",
        "[",
        "do {",
        "1;",
        "1, 2",
        "int",
        "struct { int a; }",
        "\"",
        "'",
        "OPEN 1",
        "PAIR(1, 2)",
        "HELPER(1)",
        "undeclared",
        "anchor()",
        "(1 / 0)",
        "__LINE__",
        "STR(__LINE__)",
        "#",
        "@",
        "DOUBLED_30",
        "NESTED_300",
        "__attribute__((unused))",
    ];
    let mut header = "#define OPEN PAIR(\n#define PAIR(a, b) a, b\n#define STR(x) #x\n\
                      #define HELPER(x) x\n#define DOUBLED_0 1\n#define NESTED_0 1\n"
        .to_owned();
    for level in 0..30 {
        header += &format!("#define DOUBLED_{} DOUBLED_{level} * DOUBLED_{level}\n", level + 1);
    }
    for level in 0..300 {
        header += &format!("#define NESTED_{} (NESTED_{level})\n", level + 1);
    }
    for (index, body) in spoilers.iter().enumerate() {
        header += &format!("#define SPOILER_{index} {body}\n#define AFTER_{index} {index}\n");
    }
    let (warnings, source) = generate(&Scratch::default(), &(header + "#undef HELPER"), "");
    assert_eq!(warnings, "wrote out/x\n");
    for (index, body) in spoilers.iter().enumerate() {
        assert!(!source.contains(&format!("SPOILER_{index}:")), "{body}");
        assert_has!(source, format!("AFTER_{index}: c_int = {index};"));
    }
    assert_has!(source, "NESTED_200: c_int = 1;");
}

#[test]
fn a_macro_for_an_enumerator_has_the_enums_type() {
    let header = "
        #include <pthread.h>
        #define FOO_EARLY (FOO_OLD)
        typedef enum { FOO_A, FOO_B, FOO_COUNT } foo;
        enum { LOOSE = 7 };
        #define FOO_A FOO_A
        #define FOO_OLD FOO_B
        #define FOO_CAST ((foo) 9)
        #define FOO_COUNT (FOO_COUNT + 1)
        #define FOO_NUMBER ((int) FOO_B)
        #define ALSO_LOOSE LOOSE
        #define SYSTEMS PTHREAD_MUTEX_RECURSIVE
    ";
    let (_, source) = generate(&Scratch::default(), header, "");
    // A value prints as its first name.
    let values = ["FOO_A=0", "FOO_B=1", "FOO_EARLY=1", "FOO_OLD=1", "FOO_CAST=9"];
    assert_has!(
        source,
        format!("(foo, fmt_enum, \"\\\n    {} \\\n\");", values.join(" \\\n    ")),
        "FOO_CAST: foo = foo(9);",
        "FOO_COUNT: c_int = 3;",
        "FOO_NUMBER: c_int = 1;",
        "ALSO_LOOSE: c_int = 7;",
        "SYSTEMS: c_int = 1;"
    );
}

#[test]
fn a_long_near_its_limit_follows_the_targets_width() {
    let macros = [
        ("~0UL", "c_ulong"),
        ("-2UL", "c_ulong"),
        ("((unsigned long) ~0L)", "c_ulong"),
        ("(~(1UL << 31))", "c_ulong"),
        ("(~0UL >> 1)", "c_ulong"),
        ("((own_id) -1)", "c_ulong"),
        ("(ULONG_MAX - 5)", "c_ulong"),
        ("LONG_MAX", "c_long"),
        ("(LONG_MIN + 1)", "c_long"),
        ("UINT64_MAX", "u64"),
        ("(~UINT64_C(0))", "u64"),
        ("((uint64_t) -1)", "u64"),
        ("(~(own_size) 0 - 1)", "u64"),
        ("0xFFFFFFFFFFFFFFFFUL", "u64"),
        ("INT64_MIN", "i64"),
    ];
    let mut header = "#include <limits.h>\ntypedef unsigned long own_id;\n\
                      typedef uint64_t own_size;\n"
        .to_owned();
    for (index, (value, _)) in macros.iter().enumerate() {
        header += &format!("#define M_{index} {value}\n");
    }
    let scratch = Scratch::default();
    let (_, source) = generate(&scratch, &header, "");

    // The constants, as they are where a `long` has 32 bits, write a check for gcc.
    let mut rust = "type c_ulong = u32; type c_long = i32; fn main() {".to_owned();
    for (index, (_, ty)) in macros.iter().enumerate() {
        let start = format!("pub const M_{index}: {ty} = ");
        assert_has!(source, start);
        rust += source.lines().find(|line| line.starts_with(&start)).unwrap();
        rust += &format!(r#"println!("_Static_assert(M_{index} == {{}}ULL);", M_{index});"#);
    }
    command("rustc").arg(scratch.write("checks.rs", rust + "}")).current_dir(&*scratch).out();
    let checks = scratch.write("checks.c", command(scratch.join("checks")).out());
    let flags = "-m32 -ffreestanding -D_LIBC_LIMITS_H_ -fsyntax-only -include x.h";
    command("gcc").args(flags.split(' ')).arg(checks).current_dir(&*scratch).out();
}

#[test]
fn what_is_left_out_can_be_listed() {
    let scratch = Scratch::default();
    scratch.write(
        "foo.h",
        "#ifndef FOO_H\n#define FOO_H\n#include <stdio.h>
         int foo_open(void);
         long double foo_precise(void);
         static inline int foo_inline(void) { return 1; }
         extern int foo_count;
         static const int FOO_LIMIT = 3;
         typedef void (*foo_free)(void *);
         #define FOO_BOUND 1
         #define FOO_GONE 1
         #undef FOO_GONE
         #define FOO_BITS 0:0
         #define FOO_MAX(a, b) ((a) > (b) ? (a) : (b))
         #define FOO_WIDE L\"a\"
         #define FOO_PRECISE 1.0L
         #define FOO_COUNTER (&foo_count)
         #define FOO_COPY ((foo_free) -1)
         #endif",
    );
    let expected = "foo.h
  foo_precise: it passes by value what Rust can't, such as a `long double`, a complex or 128-bit number, a vector or an opaque struct
  foo_inline: it is inline or static, so no library exports it
  foo_count: it is a variable
  FOO_BITS: it is not a constant expression
  FOO_MAX: it has parameters
  FOO_WIDE: it is a wide string
  FOO_PRECISE: Rust has no portable constant of its type
  FOO_COUNTER: it is an address
  FOO_COPY: a function pointer that is a number can't be a constant in Rust
";
    capgen_in(&scratch, "import foo.h --out foo.toml").out();
    for what in ["foo.h", "foo.toml"] {
        let listed = capgen_in(&scratch, &format!("import {what} --left-out")).out();
        assert_eq!(
            listed.split_once('\n').map(|halves| halves.1),
            expected.strip_prefix("foo.h\n")
        );
        assert_has!(listed, "foo.h\n");
    }
}
