//! Annotations in a header's doc comments.

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, fake, tree};

use crate::generate_in;

const KEYS: &str = "name = 'tool'\nheaders = ['tool.h']\nlibraries.linux = ['libtool.so']\n";

const HEADER: &str = r#"/** @extension extras
 *  @since 1.1 */

/** Says "/* which". @extension core
    @version */
const char *tool_version(void);

/// Adds.
/// @extension core
/// @alias tool_plus
int tool_add(int a, int b);
int tool_plus(int a, int b);

/*! @extension extras @requires core */
int
tool_negate(int a);

/**
 * @extension extras
 * @optional added for squares
 * @since 1.2
 */
int tool_square(int a);
"#;

const EQUIVALENT: &str = "version.function = 'tool_version'
[extensions.extras]
since = '1.1'
requires = 'core'
functions = ['tool_square', 'tool_negate']
optional.tool_square = 'added for squares'
[extensions.core]
functions = ['tool_add', 'tool_version']
[functions]
tool_add.aliases = ['tool_plus']
tool_square.since = '1.2'
";

fn tool(header: &str, more: &str) -> Scratch {
    let scratch = Scratch::default();
    scratch.write("tool.h", header);
    scratch.write("tool.toml", format!("{KEYS}{more}"));
    scratch
}

fn generate(scratch: &Scratch) -> std::process::Command {
    generate_in(scratch, "tool.toml")
}

#[test]
fn they_give_the_same_code_as_toml_and_an_optional_function_comes_and_goes() {
    let windows = format!("\u{FEFF}{}", HEADER.replace('\n', "\r\n"));
    let all = [
        tool(HEADER, ""),
        tool(&HEADER.replace('@', ""), EQUIVALENT),
        tool(HEADER, EQUIVALENT),
        tool(&windows, ""),
    ];
    for scratch in &all {
        assert!(!generate(scratch).exits(0).err.contains("warning"));
        assert!(tree(&scratch.join("out")) == tree(&all[0].join("out")));
    }

    let main = "fn main() {
        let tool = unsafe { tool_bindings::load() }.unwrap();
        println!(\"{:?}\", tool.extras().unwrap().tool_square().map(|square| unsafe { square(7) }));
    }";
    let program = Project::new(&all[0], "annotated", &[("tool-bindings", "tool")], main).build();
    let common = "const char *tool_version(void) { return \"1.2\"; } void tool_plus(void) {} void tool_negate(void) {}";
    for (more, expected) in
        [("", "None\n"), ("int tool_square(int a) { return a * a; }", "Some(49)\n")]
    {
        fake::compile(
            &all[0].join("libtool.so"),
            &[&all[0].write("tool.c", format!("{common}{more}"))],
        );
        assert_eq!(program().env("CAPGEN_TOOL_PATH", &*all[0]).out(), expected);
    }
}

#[test]
fn toml_wins_a_conflict_with_a_warning() {
    let scratch =
        tool(HEADER, "extensions.extras.since = '2.0'\nextensions.core.functions = 'tool_negate'");
    assert_has!(generate(&scratch).exits(2).err, "circular");
    let scratch =
        tool(HEADER, "extensions.extras.since = '2.0'\nextensions.other.functions = 'tool_square'");
    assert_has!(
        generate(&scratch).exits(0).err,
        "warning",
        "tool.h:2:12",
        "tool.h:19:15",
        "the TOML wins"
    );
    assert_has!(scratch.read("out/tool/src/tables/extras.rs"), "version 2.0");
    assert_has!(scratch.read("out/tool/src/tables/other.rs"), "tool_square");
}

#[test]
fn errors_point_into_the_header() {
    let cases = [
        ("@requires core", "@requires cor", "tool.h:14:33", "did you mean `core`?"),
        ("@optional added for squares", "@optional", "tool.h:20:4", "needs the reason"),
        ("@since 1.2", "@since soon", "tool.h:21:11", "not a version"),
        ("@alias tool_plus", "@alias tool_negate", "tool.h:10:12", "another signature"),
    ];
    for (right, wrong, place, words) in cases {
        assert_has!(
            generate(&tool(&HEADER.replace(right, wrong), "")).exits(2).err,
            place,
            words,
            "^^^"
        );
    }
}

#[test]
fn a_comment_goes_with_its_own_declaration() {
    let header = "int a(int); ///< @extension first
        /// @extension second\t@optional it came
        /// late
        int b(int);
        int c(int); /**< @extension second **/
        int unlisted(int);
        /** @extension first */
        /* To do: rename; maybe. */
        __attribute__((deprecated(\"use a; it is faster\"))) int d(int);
        #ifdef NEVER
        /** @extension first
            @since 9.0 @optional on other systems */
        int inactive(int);
        #endif
        /** @extension helpers */
        static inline int helper(void) { return 0; }
        /** @extension first */
        #define LIMIT 1
        int after_macro(int);
        /** @since March 2020 */
        int undated(int);
        /** @extension first @optinal soon */
        int e(int);";
    let toml = "extensions.first.functions = ['a', 'd', 'e']
        extensions.second = { functions = ['b', 'c'], optional.b = 'it came late' }";
    let (annotated, written) = (tool(header, ""), tool(&header.replace('@', ""), toml));
    let warnings = generate(&annotated).exits(0).err;
    generate(&written).out();
    assert_eq!(tree(&annotated.join("out/tool/src")), tree(&written.join("out/tool/src")));
    assert_has!(warnings, "tool.h:11:", "tool.h:15:", "tool.h:17:", "did you mean `@optional`?");
    assert_eq!(warnings.matches("warning").count(), 4, "{warnings}");
}
