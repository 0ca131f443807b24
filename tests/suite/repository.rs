//! The shape of the sources, and what is kept in step by hand.

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, root, tree};

use crate::capgen_in;

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

#[test]
fn a_copied_runtime_has_the_crates_that_it_can_use_and_each_is_whole() {
    let folder = Scratch::default();
    capgen_in(&folder, "generate --out out").out();
    for (api, expected) in [
        ("cuda", "calls core cuda-support isolate ptx replay"),
        ("libdevice", "core cuda-support libdevice-support ptx replay"),
        ("nvvm", "calls core cuda-support isolate replay"),
        ("opencl", "calls core isolate opencl-support replay"),
    ] {
        let files = tree(&folder.join("out").join(api).join("runtime"));
        let crates = files
            .keys()
            .filter_map(|path| path.strip_prefix("capgen-")?.strip_suffix("/Cargo.toml"));
        assert_eq!(Vec::from_iter(crates).join(" "), expected);
    }
    for (copy, own) in
        [("core", "capabilities/core"), ("libdevice-support", "apis/libdevice/support")]
    {
        let copy = tree(&folder.join(format!("out/libdevice/runtime/capgen-{copy}/src")));
        assert!(copy == tree(&root().join(own).join("src")), "{own}");
    }
}

#[test]
fn a_crate_for_zlib_names_no_other_api() {
    let folder = Scratch::default();
    folder.write("zlib.h", "const char *zlibVersion(void);\n");
    folder.write(
        "zlib.toml",
        "name = 'zlib'\nheaders = ['zlib.h']\nlibraries = { linux = ['libz.so.1'] }\nextensions.core.functions = ['*']\n",
    );
    capgen_in(&folder, "generate zlib.toml --out out").out();
    let files = tree(&folder.join("out"));
    assert!(files.contains_key("zlib/runtime/capgen-core/src/lib.rs"));
    let names =
        regex::Regex::new("(?i-u)cuda|opencl|libdevice|nvvm|nvidia|cl_|clinfo|mxnet|\\bmig\\b")
            .unwrap();
    for (path, source) in &files {
        let mention = source.lines().chain([path.as_str()]).find(|line| names.is_match(line));
        assert_eq!(mention, None, "in {path}");
    }
}

#[test]
fn a_users_usual_gitignore_hides_nothing_that_is_generated() {
    let folder = Scratch::default();
    capgen_in(&folder, "generate --out out --runtime shared").out();
    let is_ignored = |name| ["target", "debug", "build", "bin", "lib", "dist"].contains(&name);
    let files = tree(&folder.join("out"));
    let hidden = Vec::from_iter(files.keys().filter(|path| path.split('/').any(is_ignored)));
    assert!(files.len() > 100 && hidden.is_empty(), "{hidden:?}");
}

/// Asserts that each module of a folder imports only from itself and from those before it.
fn assert_layered(folder: &str, layers: &[&str]) {
    // A macro's `$crate` is its user's import.
    let import = regex::Regex::new(r"(?-u)[ &<(]crate::(\{[a-z_, ]+\}|\{|[A-Za-z_]+)").unwrap();
    for (path, source) in tree(&root().join(folder)) {
        let module = path.split(['/', '.']).next().unwrap();
        // Other crates plug in through `hook` and `support`, which name later layers.
        if matches!(module, "README" | "lib" | "main" | "regenerate" | "hook" | "support") {
            continue;
        }
        let rank = |name: &str| layers.iter().position(|layer| *layer == name);
        let own = rank(module).unwrap_or_else(|| panic!("{path} is in no layer"));
        for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for (_, [other]) in import.captures_iter(line).map(|captures| captures.extract()) {
                let mut names = other.trim_matches(['{', '}']).split(", ");
                assert!(
                    names.all(|name| rank(name).is_some_and(|other| other <= own)),
                    "{path} imports upwards: {line}"
                );
            }
        }
    }
}

#[test]
fn the_runtime_imports_only_from_earlier_layers() {
    let layers = [
        "vocabulary",
        "hook",
        "support",
        "catalog",
        "load",
        "saved",
        "facts",
        "judge",
        "targets",
        "report",
        "macros",
    ];
    assert_layered("capabilities/core/src", &layers);
}

#[test]
fn the_generator_imports_only_from_earlier_stages() {
    let tools = [
        "printable",
        "error",
        "text",
        "embedded",
        "leak",
        "facts",
        "describe",
        "rust",
        "runtime",
        "untyped",
    ];
    let stages = [
        "model",
        "validate",
        "import",
        "lower",
        "select",
        "needs",
        "validated",
        "render",
        "output",
        "generate",
        "cli",
    ];
    assert_layered("generator", &[&tools[..], &stages].concat());
}

#[test]
fn the_docs_explain_every_reason_fault_and_key() {
    let troubleshooting = read("docs/troubleshooting.md");
    for source in [
        "capabilities/core/src/vocabulary/unsupported.rs",
        "capabilities/core/src/vocabulary/fault.rs",
        "capabilities/core/src/load/error.rs",
    ] {
        let source = read(source);
        let keys = source
            .split("fn key(")
            .nth(1)
            .unwrap()
            .split("\n    }\n")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.contains("#[cfg"))
            .flat_map(|line| line.split('"').skip(1).step_by(2));
        keys.for_each(|key| assert_has!(troubleshooting, format!("| `{key}` |")));
    }
    let reference = ["descriptions", "discovery", "roles"]
        .map(|page| read(&format!("docs/{page}.md")))
        .concat();
    let schema = ["schema", "discovery", "calls"]
        .map(|file| read(&format!("generator/describe/{file}.rs")))
        .concat();
    for key in schema
        .lines()
        .filter_map(|line| line.strip_prefix("    pub ")?.split_once(": "))
        .map(|halves| halves.0)
        .filter(|key| !key.starts_with("fn "))
    {
        let key = [
            ("crate_name", "crate"),
            ("ty", "type"),
            ("reading", "as"),
            ("first_parameters", "for"),
            ("record", "struct"),
        ]
        .into_iter()
        .find(|pair| pair.0 == key)
        .map_or(key, |pair| pair.1);
        assert!(
            [format!("`{key}`"), format!("[{key}"), format!(" {key} = "), format!("`{key} = ")]
                .iter()
                .any(|spelling| reference.contains(spelling)),
            "{key}"
        );
    }
}

#[test]
fn ci_lets_no_test_skip() {
    let script = read(".ci/run");
    assert_has!(script.split_once("\nstep scripts/test").unwrap().0, "\nexport CI=true\n");
}

#[test]
fn no_loop_in_a_test_ends_at_the_first_thing_that_is_missing() {
    let mut faulty = Vec::new();
    for folder in ["tests/suite", "tests/portable/suite", "examples/tests"] {
        for (path, source) in tree(&root().join(folder)) {
            for (start, _) in source.match_indices(concat!("need", "!(")) {
                let call = &source[start..];
                let mut depth = 0;
                let end = call.find(|letter| {
                    depth += i32::from(letter == '(') - i32::from(letter == ')');
                    letter == ')' && depth == 0
                });
                let goes_on = call[..end.unwrap()].trim_end().ends_with("continue");
                if !goes_on && ends_in_a_loop(&source[..start]) {
                    faulty.push(format!("{folder}/{path}:{}", source[..start].lines().count()));
                }
            }
        }
    }
    assert!(faulty.is_empty(), "give these `continue` as a second argument: {faulty:#?}");
}

/// Whether the end of this formatted source is in the body of a `for` loop.
fn ends_in_a_loop(source: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut depth, mut is_body) = (usize::MAX, false);
    for line in source.lines().rev().filter(|line| !line.is_empty()) {
        let (indent, code) = (indent(line), line.trim());
        if indent < depth {
            (depth, is_body) = (indent, code.ends_with('{'));
        } else if indent > depth || !is_body {
            continue;
        }
        // A closure's `return` does not end the loop around it.
        if is_body && (code.starts_with("for ") || code.ends_with("| {")) {
            return code.starts_with("for ");
        }
        // The head of a block may have several lines, and the later ones start with a bracket.
        is_body &= code.starts_with([']', ')', '{']);
    }
    false
}
