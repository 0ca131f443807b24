//! NVIDIA's real libraries, which answer without a GPU.

use std::collections::HashSet;

use capgen_cuda::{Library, Options, Problem, Source};
use capgen_tests::installed::{self, driver};
use capgen_tests::process::{Run, isolated};
use capgen_tests::{Scratch, assert_has, facts, need, root};

use crate::{capgen_in, dlsym, entries, key, probe};

#[test]
fn every_slot_is_what_dlsym_gives_or_absent_for_the_right_reason() {
    let facts = facts("cuda");
    let drivers = [
        (470, 11040, 423),
        (535, 12020, 491),
        (575, 12090, 555),
        (590, 13010, 583),
        (595, 13020, 600),
    ];
    for (release, packed, expected_count) in drivers {
        let path = need!(driver(release), continue);
        isolated(
            &release.to_string(),
            |_| {},
            || {
                let mut of_cuda_h = HashSet::new();
                for per_thread in [false, true] {
                    let options = Options::new().per_thread_default_stream(per_thread);
                    let cuda = unsafe { Library::open(Source::path(&path), &options) }.unwrap();
                    for (name, function) in entries(&facts["functions"]) {
                        let lookup = &function["lookup"]["versioned"];
                        let (export, version) = match lookup
                            .get("per_thread")
                            .filter(|_| per_thread)
                        {
                            Some(form) => (form[0].as_str().unwrap(), form[1].as_u64().unwrap()),
                            None => (name.as_str(), lookup["version"].as_u64().unwrap()),
                        };
                        match cuda.function(name) {
                            Ok(binding) => {
                                assert_eq!(binding.symbol(), Some(export));
                                assert_eq!(
                                    binding.address().unwrap().addr().get(),
                                    dlsym(&path, export),
                                    "{export}"
                                );
                                let group = function["group"].as_str().unwrap_or_default();
                                let is_interop = ["CUDA_GL", "CUDA_EGL", "CUDA_PROFILER"]
                                    .iter()
                                    .any(|start| group.starts_with(start));
                                of_cuda_h.extend(
                                    (!is_interop && name != "cuGraphInstantiate_v2")
                                        .then_some(export),
                                );
                            }
                            absent if version > packed => {
                                assert_eq!(key(absent), "version", "{export}")
                            }
                            absent => assert_eq!(
                                (key(absent), dlsym(&path, export)),
                                ("missing-symbol", 0),
                                "{export}"
                            ),
                        }
                    }
                    // The table's own fields, and not only the by-name route.
                    let (core, mut version) = (cuda.cuda_core().unwrap(), 0);
                    assert!(
                        unsafe { core.cuDriverGetVersion(&mut version) }.result().is_ok()
                            && version as u64 == packed
                    );
                    let get_id = if per_thread { "cuStreamGetId_ptsz" } else { "cuStreamGetId" };
                    assert_eq!(
                        core.cuStreamGetId().map_or(0, |pointer| pointer as usize),
                        dlsym(&path, get_id)
                    );
                    assert!(cuda.is_cuda_graphs_supported());
                    assert!(cuda.is_cuda_stream_ordered_allocation_supported());
                    assert_eq!(cuda.is_cuda_library_loading_supported(), packed >= 12000);
                    assert_eq!(cuda.is_cuda_green_contexts_supported(), packed >= 12040);
                }
                assert_eq!(of_cuda_h.len(), expected_count);
            },
        );
    }
}

#[test]
fn driver_590_lacks_the_second_launch_of_a_host_function_though_its_version_has_it() {
    let path = need!(driver(590));
    isolated(
        "",
        |_| {},
        || {
            assert_eq!(dlsym(&path, "cuLaunchHostFunc_v2"), 0);
            for per_thread in [false, true] {
                let options = Options::new().per_thread_default_stream(per_thread);
                let cuda = unsafe { Library::open(Source::path(&path), &options) }.unwrap();
                assert_eq!(cuda.version(), Some(capgen_cuda::Version::new(13, 1)));
                let forms = ["cuLaunchHostFunc", "cuLaunchHostFunc_v2"];
                assert_eq!(forms.map(|form| key(cuda.function(form))), ["yes", "missing-symbol"]);
                assert!(cuda.cuda_core().unwrap().cuLaunchHostFunc_v2().is_none());
            }
        },
    );
}

#[test]
fn probe_agrees_with_the_crate_on_driver_575() {
    let path = need!(driver(575));
    isolated(
        "",
        |_| {},
        || {
            let report = probe("cuda", &path);
            let functions = &report["targets"][0]["functions"];
            for (name, reason) in
                [("cuMemcpyBatchAsync_v2", "version"), ("cuGreenCtxGetId", "missing-symbol")]
            {
                assert_eq!(
                    (&functions[name]["route"], &functions[name]["reason"]),
                    (&"absent".into(), &reason.into())
                );
            }
            let own = unsafe { capgen_cuda::load_from(&path) }.unwrap().report();
            assert!(
                serde_json::to_value(&own.apis["cuda"]).unwrap() == report,
                "the crate and probe disagree"
            );
        },
    );
}

#[test]
fn the_real_stub_is_named_and_a_real_driver_behind_it_loads() {
    let (stub, real) = (
        need!(installed::file("cuda-stub/targets/x86_64-linux/lib/stubs/libcuda.so")),
        need!(driver(595)),
    );
    let report = probe("cuda", &stub);
    assert_eq!(
        (&report["error_kind"], crate::items(&report["targets"]).len()),
        (&"stub".into(), 0)
    );
    assert_has!(report["error"], "this is the link stub", stub.display());

    let scratch = Scratch::default();
    let first = scratch.link("stubs/libcuda.so.1", stub);
    let search_path =
        std::env::join_paths([first.parent().unwrap(), real.parent().unwrap()]).unwrap();
    isolated(
        "",
        |child| _ = child.env("LD_LIBRARY_PATH", search_path),
        || {
            let cuda = capgen_cuda::load().unwrap();
            assert_eq!(
                (cuda.path(), cuda.skipped()[0].problem()),
                (Some(real.as_path()), &Problem::Stub)
            );
        },
    );
}

#[test]
fn the_facts_are_what_the_headers_give_and_each_function_has_a_set() {
    let facts = facts("cuda");
    let streamed = entries(&facts["functions"])
        .filter(|(_, function)| function["lookup"]["versioned"].get("per_thread").is_some());
    // 520 and 104 of cuda.h, 27 and 2 of the interop headers, and cuGraphInstantiate_v2.
    assert_eq!((entries(&facts["functions"]).count(), streamed.count()), (548, 106));
    assert!(
        ["cuDeviceTotalMem", "cuMemAlloc", "cuCtxCreate"]
            .iter()
            .all(|name| facts["functions"].get(name).is_none())
    );
    let catalog = std::fs::read_to_string(root().join("bindings/cuda/src/catalog/mod.rs")).unwrap();
    for (name, _) in entries(&facts["functions"]) {
        // One with a proof is in that set too.
        let sets = catalog.matches(&format!("/* {name} */ FunctionRow")).count();
        assert!((1..=2).contains(&sets), "{name} is in {sets}");
    }

    let (include, scratch) =
        (need!(installed::file("cuda13/nvidia/cu13/include")), Scratch::default());
    capgen_in(&scratch, "import cuda --replace --out copy --from").arg(include).out();
    assert!(
        scratch.read("copy/imported/facts.json").parse::<serde_json::Value>().unwrap() == facts
    );
}

#[test]
fn nothing_committed_has_a_sentence_of_nvidias_headers() {
    let include = need!(installed::file("cuda13/nvidia/cu13/include"));
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|line| !line.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let headers = ["cuda.h", "nvrtc.h", "nvvm.h"]
        .map(|name| std::fs::read_to_string(include.join(name)).unwrap())
        .concat();
    let comments: String =
        headers.split("/*").skip(1).filter_map(|rest| Some(rest.split_once("*/")?.0)).collect();
    let comments = words(&comments);
    let is_prose = |run: &&[String]| {
        run.iter()
            .filter(|word| word.chars().all(char::is_alphabetic) && !word.starts_with("cu"))
            .count()
            > 6
    };
    let theirs: HashSet<_> = comments.windows(8).filter(is_prose).collect();
    for (path, text) in
        ["apis", "bindings"].iter().flat_map(|folder| capgen_tests::tree(&root().join(folder)))
    {
        // The reader of deviceQuery has to match these labels, which a header happens to have too.
        let text = text.replace("\"Maximum sizes of each dimension of a ", "");
        assert_eq!(words(&text).windows(8).find(|run| theirs.contains(run)), None, "{path}");
    }
}
