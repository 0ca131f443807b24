//! Every shaped call, under AddressSanitizer, on a fake that knows the header and not the roles.

use std::collections::{BTreeMap, BTreeSet};

use capgen_tests::fake::Fake;
use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, need, root, tree};

use crate::{entries, generate_in};

const OVERFLOW: &str = "AddressSanitizer: stack-buffer-overflow";

/// Roles that fit the signature and are wrong, each with what must be said of it.
const PLANTED: [(&str, &str, &str); 8] = [
    ("cuDeviceGetLuid", "luid = 'out'", OVERFLOW),
    ("cuDeviceGetHostAtomicCapabilities", "capabilities = 'out'", OVERFLOW),
    (
        "cuMemcpyHtoD_v2",
        "srcHost = { type = 'u32', items = 'ByteCount' }",
        "uses 3 bytes of srcHost",
    ),
    ("cuCtxCreate_v4", "ctxCreateParams = 'out'", "which the caller could not set"),
    ("cuGraphAddNode", "nodeParams = 'in'", "writes to nodeParams, which is shared"),
    ("cuGraphChildGraphNodeGetGraph", "phGraph = 'out'", "cuGraphDestroy got 13, which is not"),
    ("cuStreamCreate", "phStream = 'borrowed'", "what cuStreamCreate made was never released"),
    ("cuIpcOpenMemHandle_v2", "pdptr = 'out'", "cuMemFree_v2 got what cuIpcOpenMemHandle_v2 made"),
];

#[test]
fn every_call_gives_the_driver_what_the_header_asks_for_and_a_wrong_role_is_caught() {
    let (fake, scratch) = (need!(Fake::documented_cuda("")), Scratch::default());
    let variants = PLANTED.iter().enumerate().map(|(index, (function, role, _))| {
        format!("[functions.{function}.variants.planted_{index}]\nroles = {{ {role} }}\n")
    });
    let variants = String::from_iter(variants);
    scratch.write("planted.toml", format!("extends = 'cuda'\nname = 'planted'\n{variants}"));
    generate_in(&scratch, "planted.toml").out();

    let cases = cases(&tree(&scratch.join("out/planted/src/calls")));
    let main = include_str!("../../../inputs/every_call.rs");
    let main = format!("{main}const CASES: &[(&str, Case)] = &[\n{cases}];");
    let project = Project::new(&scratch, "every_call", &[("planted-bindings", "planted")], &main);
    let program = project.with_features(&["calls"]).build_sanitized();
    let run = |chosen: &str| {
        let variables =
            [("CAPGEN_CUDA_PATH", fake.path.to_str().unwrap()), ("ASAN_OPTIONS", SANITIZER)];
        let ran = program().arg(chosen).envs(variables).run();
        let faults = fake.take_log().into_iter().filter(|line| line.starts_with("fault"));
        (ran.out, ran.err + &Vec::from_iter(faults).join("\n"))
    };

    let (called, complaints) = run("cu");
    assert!(complaints.is_empty(), "{complaints}");
    let description = std::fs::read_to_string(root().join("apis/cuda/calls.toml")).unwrap();
    let description: serde_json::Value = toml::from_str(&description).unwrap();
    let shaped = entries(&description["functions"]).map(|(name, _)| name.as_str());
    let shaped = BTreeSet::from_iter(shaped.filter(|name| !name.contains(['*', '?'])));
    assert_eq!(BTreeSet::from_iter(called.lines()), shaped);

    for (index, (.., complaint)) in PLANTED.iter().enumerate() {
        assert_has!(run(&format!("planted_{index}")).1, complaint);
    }
}

/// The program leaks its arguments, and finding names for a stack takes long.
const SANITIZER: &str = "detect_leaks=0:symbolize=0";

/// A case for each generated method, with and without fallbacks, and for each key that it takes.
fn cases(files: &BTreeMap<String, String>) -> String {
    let mut cases = BTreeMap::new();
    for (path, text) in files {
        let (is_routed, table) = match path.strip_prefix("tables/") {
            Some(table) => (false, format!("cuda.{}()?", table.trim_end_matches(".rs"))),
            None if path == "mod.rs" => (true, "cuda".to_owned()),
            None => continue,
        };
        for method in text.split("#[doc(alias = \"").skip(1) {
            let function = between(method, "", "\"");
            let signature = between(method, " fn ", ") -> ").replace(", T>", ">");
            let (name, parameters) = signature.split_once('(').unwrap();
            let name = name.split('<').next().unwrap();
            let types = parameters.split(',').filter_map(|parameter| parameter.split_once(": "));
            let arguments = Vec::from_iter(types.map(|(_, ty)| argument(ty))).join(", ");
            let label = if name.starts_with("planted") { name } else { function };
            let call = format!("{} {table}.{name}({arguments})?", preparation(name));
            for key in keys(&files["info.rs"], parameters) {
                let body = format!("Ok(Box::new({{ {} }}))", call.replace("KEY", key));
                let case =
                    format!("({label:?}, |cuda, context, has_options| unsafe {{ {body} }}),\n");
                cases.entry((name.to_owned(), is_routed, key)).or_insert(case);
            }
        }
    }
    cases.into_values().collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// The keys that an info query takes. Any other call has one empty key.
fn keys<'a>(info: &'a str, parameters: &str) -> Vec<&'a str> {
    if !parameters.contains("Key<") {
        return vec![""];
    }
    let start = format!("Key<{},", between(parameters, "Key<", ">"));
    let constants = info.lines().filter(|line| line.contains(&start));
    constants.map(|line| between(line, "const ", ":")).collect()
}

/// What must come before a call.
fn preparation(method: &str) -> &'static str {
    match method {
        "ctx_pop_current" => "cuda.ctx_push_current(context)?;",
        "stream_end_capture_to_graph" => {
            "let graph = Graph::borrow_raw(cuda, value());
             cuda.stream_begin_capture_to_graph(None, &graph, &[], &[], value())?;"
        }
        _ => "",
    }
}

/// An expression of this type, in the terms of `every_call.rs`.
fn argument(ty: &str) -> String {
    let ty = ty.trim().replace("impl Pod", "u16");
    if let Some(inner) = ty.strip_prefix("Option<") {
        let given = argument(inner.strip_suffix('>').unwrap());
        return format!("if has_options {{ Some({given}) }} else {{ None }}");
    }
    let is_mutable = ty.starts_with("&mut");
    match (ty.as_str(), ty.strip_prefix('&').map(|to| to.trim_start_matches("mut "))) {
        ("bool", _) => "true".to_owned(),
        ("Memory", _) => "cuda.mem_alloc(context, 3)?".to_owned(),
        (_, None) if ty.starts_with("Key<") => "info::KEY".to_owned(),
        (_, None) => "value()".to_owned(),
        (_, Some("CStr")) => "text()".to_owned(),
        (_, Some("Context")) => "context".to_owned(),
        (_, Some("Device")) => "cuda.target()".to_owned(),
        (_, Some("[u16]")) => format!("three::<u16>({is_mutable})"),
        (_, Some(to)) if to.starts_with("[&") => {
            format!("&[{}; 3]", argument(to.trim_matches(['[', ']'])))
        }
        (_, Some(to)) if to.starts_with('[') => format!("three({is_mutable})"),
        (_, Some(to)) if to.starts_with(char::is_uppercase) => {
            format!("&*Box::leak(Box::new({to}::borrow_raw(cuda, value())))")
        }
        (_, Some(_)) => format!("one({is_mutable})"),
    }
}
