//! One description for several releases of a library.

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has};

use super::starting::{library, required};
use crate::{capgen_in, entries};

/// A release's header and library, in a folder of this name.
fn release(scratch: &Scratch, folder: &str, functions: &str) {
    let declarations = functions.split(' ').map(|name| format!("int {name}(void);\n"));
    scratch.write(&format!("{folder}/foo.h"), String::from_iter(declarations));
    library(scratch, &format!("{folder}/libfoo.so.1"), functions, "-Wl,-soname,libfoo.so.1");
}

/// The extensions that `foo.toml` finds in the library of a folder, and then the functions.
fn usable(scratch: &Scratch, folder: &str) -> [String; 2] {
    let mut probe = capgen_in(scratch, "probe foo.toml --json");
    let report = probe.env("CAPGEN_FOO_PATH", scratch.join(folder)).exits(0).json();
    ["extensions", "functions"].map(|kind| {
        let all = entries(&report["apis"]["foo"]["targets"][0][kind]);
        let usable = all.filter(|(_, verdict)| verdict.get("reason").is_none());
        Vec::from_iter(usable.map(|(name, _)| name.as_str())).join(" ")
    })
}

#[test]
fn each_release_keeps_all_its_functions_in_whatever_order_they_are_given() {
    let scratch = Scratch::default();
    let releases = [
        ("foo-1.10", "foo_a foo_c foo_d foo_flaky", "core since_1_10 since_1_9"),
        ("foo-1.2", "foo_a foo_flaky foo_old", "before_1_10 core"),
        (
            "foo-1.9",
            "foo_a foo_brief foo_c foo_old",
            "before_1_10 core since_1_9 since_1_9_before_1_10",
        ),
    ];
    releases.iter().for_each(|(folder, functions, _)| release(&scratch, folder, functions));
    let headers = "foo-1.10/foo.h foo-1.2/foo.h foo-1.9/foo.h";
    let libraries =
        String::from_iter(releases.map(|own| format!(" --library {}/libfoo.so.1", own.0)));
    for given in [headers.to_owned(), format!("{headers}{libraries}")] {
        ["foo.toml", "foo.facts.json"]
            .iter()
            .for_each(|file| _ = std::fs::remove_file(scratch.join(file)));
        assert_eq!(capgen_in(&scratch, &format!("import {given} --out foo.toml")).exits(0).err, "");
        let named = scratch.read("foo.toml").replace("\"libfoo.so\"", "\"libfoo.so.1\"");
        scratch.write("foo.toml", named);
        for (folder, functions, extensions) in releases {
            assert_eq!(usable(&scratch, folder), [extensions, functions], "{folder} from {given}");
        }
    }

    // The newest header alone does, but for the functions that it has dropped.
    std::fs::remove_file(scratch.join("foo.toml")).unwrap();
    capgen_in(&scratch, &format!("import foo-1.10/foo.h{libraries} --out foo.toml")).out();
    assert_eq!(usable(&scratch, "foo-1.9"), ["core since_1_9", "foo_a foo_c"]);
    let compared = capgen_in(&scratch, &format!("import foo-1.10/foo.h{libraries}")).out();
    assert_has!(compared, "foo-1.2/libfoo.so.1\n2 functions are in both");
}

#[test]
fn releases_are_named_by_their_wheels_their_files_or_their_folders() {
    let scratch = Scratch::default();
    release(&scratch, "old", "foo_a");
    release(&scratch, "new", "foo_a foo_b");
    library(&scratch, "new/libfoo.so.2", "foo_a foo_b", "");
    for (file, functions) in [("1.2.3", "foo_a"), ("1.2.11", "foo_a foo_b")] {
        library(&scratch, &format!("libfoo.so.{file}"), functions, "");
    }
    for (site, version, functions) in
        [("b", "13.0.88", "foo_a"), ("a", "13.11.0.59", "foo_a foo_b")]
    {
        library(&scratch, &format!("{site}/foo/libfoo.so.13"), functions, "");
        scratch.write(&format!("{site}/foo-{version}.dist-info/RECORD"), "foo/libfoo.so.13,,");
    }
    for (first, second, name) in [
        ("old/libfoo.so.1", "new/libfoo.so.1", "since_new"),
        ("new/libfoo.so.2", "old/libfoo.so.1", "since_2"),
        ("libfoo.so.1.2.11", "libfoo.so.1.2.3", "since_1_2_11"),
        ("a/foo/libfoo.so.13", "b/foo/libfoo.so.13", "since_13_11"),
    ] {
        let arguments = format!("import new/foo.h --name foo --library {first} --library {second}");
        assert_has!(capgen_in(&scratch, &arguments).out(), format!("[extensions.{name}]"));
    }
    // Nothing tells which of these is older, and the later one may well have fewer functions.
    let said = capgen_in(&scratch, "import new/foo.h old/foo.h --out foo.toml").exits(0).err;
    assert_has!(said, "oldest first: new, old");
    assert_has!(scratch.read("foo.toml"), "[extensions.before_old]");
}

#[test]
fn what_changes_between_headers_is_never_called_with_the_wrong_types() {
    let scratch = Scratch::default();
    let common = "int foo_same(void); int foo_grown(foo_options *); int rt_other(void);";
    scratch.write("1/rt.h", "#define RT_LIMIT 3\ntypedef int rt_unused; int rt_start(void);");
    scratch.write(
        "1/foo.h",
        format!("#include \"rt.h\"\n#define FOO_MAX 1\ntypedef struct {{ int a; }} foo_options; {common}
                 int foo_wider(int), foo_const(char *), foo_init(int);"),
    );
    scratch.write(
        "2/foo.h",
        format!(
            "#define FOO_MAX 2\ntypedef struct {{ int a, b; }} foo_options; {common}
                 int foo_wider(long), foo_const(const char *), foo_init_v2(int, int);
                 #define foo_init foo_init_v2"
        ),
    );
    let said = capgen_in(&scratch, "import 2/foo.h 1/foo.h --out api/foo.toml").exits(0).err;
    assert_has!(said, "are left out", "foo_grown, foo_wider", "oldest values", "FOO_MAX");
    let description = scratch.read("api/foo.toml");
    assert_eq!(
        required(&description),
        ["foo_same", "rt_other", "foo_const", "foo_init_v2", "foo_init"]
    );
    assert_has!(
        description,
        "# foo_wider: its signature changes in 2",
        "# foo_grown: its type foo_options changes in 2"
    );

    // Another library's header stays out of the facts, when they are refreshed too.
    capgen_in(&scratch, "import api/foo.toml --from 1").out();
    assert!(
        !scratch
            .read("api/foo.facts.json")
            .to_lowercase()
            .replace("rt_other", "")
            .contains("\"rt_")
    );
    ["1", "2"].iter().for_each(|folder| std::fs::remove_dir_all(scratch.join(folder)).unwrap());
    capgen_in(&scratch, "generate api/foo.toml --out out").out();
}

#[test]
fn only_a_change_that_matters_is_warned_of() {
    let scratch = Scratch::default();
    let same = "#include <stdint.h>\nint foo_set(void *), foo_name(struct name *);";
    scratch.write(
        "1/foo.h",
        format!(
            "struct hidden {{ int a; }}; struct name {{ int length; char *text; }};\n{same}
             int foo_init_v2(int);\n#define foo_init foo_init_v2"
        ),
    );
    scratch.write(
        "2/foo.h",
        format!(
            "#include <stdint.h>\nstruct hidden {{ long z; int a; }};
             struct name {{ int32_t length; const char *text; }};\n{same} int foo_init(int, int);"
        ),
    );
    let said = capgen_in(&scratch, "import 1/foo.h 2/foo.h --out foo.toml").exits(0).err;
    assert_has!(said, "oldest layouts", "hidden", "foo_init");
    assert_eq!(required(&scratch.read("foo.toml")), ["foo_set", "foo_name", "foo_init"]);
    // A group that has no function left would be supported everywhere.
    library(&scratch, "1/libfoo.so", "foo_set foo_name foo_init_v2", "");
    assert_eq!(usable(&scratch, "1")[0], "before_2 core");
}

#[test]
fn numbered_exports_are_found_though_the_first_function_is_new() {
    let scratch = Scratch::default();
    let names = ["foo_new", "foo_a", "foo_b"];
    let header = names.map(|name| format!("#define {name} {name}_72\nint {name}(void);\n"));
    scratch.write("foo.h", header.concat());
    library(&scratch, "70/libfoo.so", "foo_a_70 foo_b_70", "");
    library(&scratch, "72/libfoo.so", "foo_new_72 foo_a_72 foo_b_72", "");
    capgen_in(
        &scratch,
        "import foo.h --library 70/libfoo.so --library 72/libfoo.so --out foo.toml",
    )
    .out();
    assert_eq!(usable(&scratch, "70")[0], "core");
}

#[test]
fn since_tags_date_the_functions() {
    let scratch = Scratch::default();
    let header =
        "/** @since Foo 2.0.0 */ int foo_a(void);\n/** @since Foo 2.0.0 */ int foo_b(void);
        /**\n * \\since This function is available since Foo 2.4.0.\n */\nint foo_c(void);
        /// @since 2.6.1\nint foo_d(void);\n/** @since NEXT */ int foo_e(void);";
    scratch.write("foo.h", header);
    library(&scratch, "2.0/libfoo.so", "foo_a foo_b", "");
    library(&scratch, "2.5/libfoo.so", "foo_a foo_b foo_c", "");
    library(&scratch, "2.9/libfoo.so", "foo_a foo_b foo_c foo_d foo_e", "");
    for libraries in
        ["", "--library 2.9/libfoo.so", "--library 2.0/libfoo.so --library 2.9/libfoo.so"]
    {
        scratch.write(
            "foo.toml",
            capgen_in(&scratch, &format!("import foo.h --name foo {libraries}")).out(),
        );
        assert_eq!(usable(&scratch, "2.0"), ["core", "foo_a foo_b"]);
        assert_eq!(usable(&scratch, "2.5"), ["core since_2_4", "foo_a foo_b foo_c"]);
        assert_has!(usable(&scratch, "2.9").join(" "), "since_2_6_1", "foo_e");
    }
    // Where few functions have a tag, the others were there from the start.
    scratch.write("foo.h", "int foo_a(void), foo_b(void);\n/** @since 2.4 */ int foo_c(void);");
    scratch.write("foo.toml", capgen_in(&scratch, "import foo.h").out());
    assert_eq!(usable(&scratch, "2.0"), ["core", "foo_a foo_b"]);
    // That holds however few of the others are kept.
    scratch.write("foo.toml", capgen_in(&scratch, "import foo.h --only foo_c").out());
    assert_eq!(usable(&scratch, "2.5"), ["since_2_4", "foo_c"]);

    for tag in ["2.4: text", "2.4-beta", "libfoo2-2.4", "2019, version 2.4", "\n * 2.4"] {
        scratch.write(
            "foo.h",
            format!("int foo_a(void), foo_b(void);\n/** @since {tag} */ int foo_c(void);"),
        );
        assert_has!(capgen_in(&scratch, "import foo.h").out(), "[extensions.since_2_4]");
    }
}

#[test]
fn one_release_can_be_cut_down_to_what_the_program_calls() {
    let scratch = Scratch::default();
    release(&scratch, "new", "foo_open foo_open_all foo_close foo_new");
    release(&scratch, "old", "foo_open foo_close");
    let start = |more| format!("import new/foo.h --library new/libfoo.so.1 --name foo {more}");
    scratch.write("foo.toml", capgen_in(&scratch, &start("")).out());
    assert_has!(scratch.read("foo.toml"), "--used-by");
    assert_eq!(usable(&scratch, "old"), ["", ""]);

    scratch.write("app/src/main.rs", "fn main() { api.foo_open(); }");
    scratch.write("elsewhere/mod.rs", "fn end() { api.foo_close(); }");
    for (target, link) in [("../../elsewhere", "io"), ("nobody.123", ".#main.rs"), ("..", "up")] {
        std::os::unix::fs::symlink(target, scratch.join("app/src").join(link)).unwrap();
    }
    scratch.write("app/notes.txt", "foo_new");
    capgen_in(&scratch, "generate foo.toml --out app/generated").out();
    for flags in
        ["--used-by app", "--only foo_open,*close", "--only foo_close --used-by app/src/main.rs"]
    {
        scratch.write("foo.toml", capgen_in(&scratch, &start(flags)).out());
        assert_eq!(usable(&scratch, "old"), ["core", "foo_close foo_open"], "{flags}");
    }
}

#[test]
fn a_revision_of_one_function_is_not_taken_for_a_release() {
    let scratch = Scratch::default();
    scratch.write(
        "foo.h",
        "int foo_a(void), foo_b(void), foo_open_2(void);\n#define foo_open foo_open_2",
    );
    assert!(!capgen_in(&scratch, "import foo.h").out().contains("exports"));
}

#[test]
fn mistakes_name_their_cause_and_write_nothing() {
    let scratch = Scratch::default();
    release(&scratch, "1", "foo_a");
    release(&scratch, "2", "foo_a foo_b");
    release(&scratch, "3", "foo_b");
    library(&scratch, "libbar.so", "bar", "");
    scratch.write("empty/main.rs", "");
    scratch.write("1/extra.h", "int foo_a(void);");
    scratch.write("taken.facts.json", "mine");
    for (arguments, cause) in [
        ("1/foo.h 2/foo.h", "name its file with --out"),
        ("1/foo.h ./1/foo.h --out no.toml", "is given twice"),
        ("1/foo.h 3/foo.h --out no.toml", "no function is the same in all"),
        ("2/foo.h --library 2/libfoo.so.1 --library libbar.so --out no.toml", "libbar.so has none"),
        ("2/foo.h --library 2/libfoo.so.1 1/libfoo.so.1 --out no.toml", "a --library before each"),
        ("2/foo.h --only foo_c --out no.toml", "did you mean"),
        ("2/foo.h --used-by empty --out no.toml", "empty names no function"),
        ("2/foo.h --used-by absent --out no.toml", "absent"),
        ("1/foo.h 1/extra.h --out no.toml", "seem to be of one release"),
        ("libbar.so --out no.toml", "after --library"),
        ("foo.hpp --out no.toml", "is C++"),
        ("opencl --only clFlush", "go with a header"),
        ("1/foo.h 2/foo.h --out taken.toml", "taken.facts.json"),
    ] {
        assert_has!(capgen_in(&scratch, &format!("import {arguments}")).exits(2).err, cause);
        assert!(
            ["no.toml", "no.facts.json", "taken.toml"]
                .iter()
                .all(|file| !scratch.join(file).exists())
        );
    }
    assert_eq!(scratch.read("taken.facts.json"), "mine");
}
