//! All of Vulkan, from its registry, on two releases of Mesa's lavapipe.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, installed, need, root};
use serde_json::{Value, json};

use super::{assert_properties, generate_example, read, supported, targets};
use crate::generator::registries::assert_constants_equal;
use crate::{capgen_in, entries, items};

/// The manifest of the lavapipe below a prefix.
fn lavapipe(prefix: &Path) -> PathBuf {
    prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH))
}

fn debians_lavapipe() -> Option<PathBuf> {
    installed::file("/usr/share/vulkan/registry/vk.xml")?;
    installed::file(lavapipe("/usr".as_ref()).to_str().unwrap())
}

/// Makes a command see this driver, and no display.
fn with<'a>(driver: &Path, command: &'a mut Command) -> &'a mut Command {
    for variable in ["DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"] {
        command.env_remove(variable);
    }
    // A debug build takes seconds over so large a description, and longer on a busy machine.
    command.env("CAPGEN_TIMEOUT", "600");
    command.env("VK_ICD_FILENAMES", driver).env("NODEVICE_SELECT", "1")
}

/// The revision of each extension in one of the report's lists.
fn revisions(list: &Value) -> BTreeMap<String, Value> {
    let entry = |extension: &Value| {
        (extension["extensionName"].as_str().unwrap().into(), extension["specVersion"].clone())
    };
    items(list).iter().map(entry).collect()
}

/// What `vulkaninfo` says, as text and, for the one device, as JSON.
struct Vulkaninfo {
    text: String,
    device: Value,
}

impl Vulkaninfo {
    fn of(prefix: &Path, scratch: &Scratch) -> Self {
        let (driver, program) = (lavapipe(prefix), prefix.join("bin/vulkaninfo"));
        with(&driver, command(&program).args(["--json", "-o"]).arg(scratch.join("info.json")))
            .out();
        let mut info: Value = scratch.read("info.json").parse().unwrap();
        Self {
            text: with(&driver, &mut command(&program)).out(),
            device: info["capabilities"]["device"].take(),
        }
    }

    fn first(&self, pattern: &str) -> String {
        regex::Regex::new(pattern).unwrap().captures(&self.text).unwrap()[1].to_owned()
    }

    fn instance_extensions(&self) -> BTreeMap<String, Value> {
        let revision = |line: &str| {
            let (name, revision) = line.split_once(": extension revision ").unwrap();
            (name.trim().to_owned(), revision.parse().unwrap())
        };
        self.first("(?s)Instance Extensions: count = [0-9]+\n=+\n(.*?)\n\n")
            .lines()
            .map(revision)
            .collect()
    }
}

/// Imports the registry below a prefix, and holds the example against the driver, the loader and the
/// `vulkaninfo` beside it. Returns a way to probe, and how many extensions and features were compared.
fn compare(prefix: &Path, scratch: &Scratch) -> (impl Fn(&Path) -> Command, [usize; 2]) {
    scratch.write(
        "api.toml",
        format!("imported = 'facts.json'\n{}", read("examples/vulkan/api.toml")),
    );
    capgen_in(scratch, "import api.toml").env("VULKAN_SDK", prefix).out();
    let facts: Value = scratch.read("facts.json").parse().unwrap();
    let compared = assert_constants_equal(&facts, &prefix.join("include/vulkan/vulkan_core.h"), "");
    assert!(compared > 3000, "{compared}");

    let loader = Some(prefix.join("lib/libvulkan.so.1")).filter(|loader| loader.exists());
    let probe = move |driver: &Path| {
        let mut probe = capgen_in(scratch, "probe --json api.toml");
        with(driver, probe.envs(loader.iter().map(|loader| ("CAPGEN_VULKAN_PATH", loader))));
        probe
    };
    let (info, all) = (Vulkaninfo::of(prefix, scratch), targets(&mut probe(&lavapipe(prefix))));
    let [library, device] = &all[..] else { panic!("lavapipe has one device: {all:?}") };
    let counts =
        [compare_extensions(library, device, &info, &facts), compare_features(device, &info)];
    compare_properties(device, &info);
    (probe, counts)
}

fn compare_extensions(library: &Value, device: &Value, info: &Vulkaninfo, facts: &Value) -> usize {
    let (of_instance, of_device) = (info.instance_extensions(), &info.device["extensions"]);
    assert_eq!(revisions(&library["properties"]["instance_extensions"]), of_instance);
    assert_eq!(&json!(revisions(&device["properties"]["device_extensions"])), of_device);
    let is_extension = |name: &&str| facts["extensions"][name]["advertised"] == true;
    // A driver may be newer than the registry.
    let listed = of_instance.keys().chain(entries(of_device).map(|(name, _)| name));
    let listed = BTreeSet::from_iter(listed.map(String::as_str).filter(is_extension));
    let judged =
        BTreeSet::from_iter([library, device].into_iter().flat_map(supported).filter(is_extension));
    let refusal = |name: &&str| format!("{name}: {}", device["extensions"][name]);
    assert_eq!(Vec::from_iter(listed.symmetric_difference(&judged).map(refusal)), [""; 0]);
    // The loader exports this one's function.
    assert_eq!(device["extensions"]["VK_KHR_display_swapchain"]["reason"], "not-advertised");
    // The loader has this one only for an instance with `VK_KHR_surface`, which ours is not.
    let rectangles = &device["functions"]["vkGetPhysicalDevicePresentRectanglesKHR"];
    assert_eq!(rectangles["detail"], "is judged for each Instance");

    let version = info.first("apiVersion += ([0-9.]+)");
    assert_eq!(
        (&library["version"], &device["version"]),
        (&json!(info.first("Instance Version: ([0-9.]+)")), &json!(version))
    );
    let minors = 0..=version.split('.').nth(1).unwrap().parse::<u8>().unwrap();
    let is_version =
        |name: &&str| name.starts_with("VK_VERSION_") && name.ends_with(char::is_numeric);
    let versions = Vec::from_iter(supported(device).into_iter().filter(is_version));
    assert_eq!(versions, Vec::from_iter(minors.map(|minor| format!("VK_VERSION_1_{minor}"))));
    listed.len()
}

fn compare_features(device: &Value, info: &Vulkaninfo) -> usize {
    let features = entries(&info.device["features"]).flat_map(|(_, fields)| entries(fields));
    let mut names = BTreeSet::new();
    for (name, bit) in features {
        assert_eq!(&device["properties"][name], bit, "{name}: {}", device["unanswered"][name]);
        names.insert(name);
    }
    assert!(names.contains(&"timelineSemaphore".to_owned()));
    names.len()
}

fn compare_properties(device: &Value, info: &Vulkaninfo) {
    let [main, v11, v12] = ["", "Vulkan11", "Vulkan12"]
        .map(|part| &info.device["properties"][format!("VkPhysicalDevice{part}Properties")]);
    let structs =
        entries(&info.device["properties"]).map(|(_, fields)| fields).chain([&main["limits"]]);
    let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
    for (name, value) in structs.flat_map(entries).filter(|(name, _)| *name != "apiVersion") {
        // `vulkaninfo` prints six digits of a fraction.
        let is_equal = |theirs: f64| {
            let tolerance = if value.is_f64() { theirs.abs() * 1e-5 } else { 0.0 };
            number(&device["properties"][name])
                .is_some_and(|ours| (ours - theirs).abs() <= tolerance)
        };
        assert!(
            number(value).is_none_or(is_equal),
            "{name}: {value}, {}",
            device["properties"][name]
        );
    }

    assert_eq!(device["name"], main["deviceName"]);
    let expected = json!({
        "kind": "cpu",
        "vendor": "Mesa",
        "integrated": true,
        "memory": info.first("memoryHeaps.0.:[\n\t]+size += ([0-9]+)").parse::<u64>().unwrap(),
        "max_allocation": v11["maxMemoryAllocationSize"],
        "local_memory": main["limits"]["maxComputeSharedMemorySize"],
        "max_group_size": main["limits"]["maxComputeWorkGroupInvocations"],
        "driver_version": v12["driverInfo"],
        "uuid": info.first("deviceUUID += ([-0-9a-f]+)"),
        "maxComputeWorkGroupSize": main["limits"]["maxComputeWorkGroupSize"],
    });
    assert_properties(device, expected);
    assert_has!(device["unanswered"]["pciBus"]["detail"], "needs VK_EXT_pci_bus_info");
}

#[test]
fn debians_lavapipe_is_as_vulkaninfo_says_and_is_found_as_a_portability_driver() {
    let (driver, scratch) = (need!(debians_lavapipe()), Scratch::default());
    need!(installed::tool("vulkaninfo"));
    let (probe, [extensions, features]) = compare("/usr".as_ref(), &scratch);
    assert!(extensions > 100 && features > 160, "{extensions}, {features}");

    // The loader hides such a driver, as it does MoltenVK, from an instance that does not ask for it.
    let mut manifest: Value = std::fs::read_to_string(driver).unwrap().parse().unwrap();
    manifest["file_format_version"] = json!("1.0.1");
    manifest["ICD"]["is_portability_driver"] = json!(true);
    let report = probe(&scratch.write("portable.json", manifest.to_string())).exits(0).json();
    assert_has!(report["apis"]["vulkan"]["targets"][1]["name"], "llvmpipe");
}

#[test]
fn a_newer_lavapipe_is_as_vulkaninfo_says() {
    let (prefix, scratch) = (need!(installed::file("lavapipe")), Scratch::default());
    let (_, [extensions, features]) = compare(&prefix, &scratch);
    assert!(extensions > 180 && features > 240, "{extensions}, {features}");
}

#[test]
fn one_program_runs_a_shader_and_another_judges_what_ash_has_created() {
    let (debians, scratch) = (need!(debians_lavapipe()), Scratch::default());
    let newer = lavapipe(&need!(installed::file("lavapipe")));
    let (mut glslang, shader) =
        (need!(installed::tool("glslangValidator")), scratch.join("squares.spv"));
    glslang.arg("-V").arg(root().join("examples/vulkan/squares.comp")).arg("-o").arg(&shader).out();
    let mut generate = generate_example(&scratch, "vulkan");
    assert_eq!(generate.exits(0).err, "wrote out/vulkan\n");
    let main = read("examples/vulkan/compute.rs");
    let project = Project::new(&scratch, "vulkan-compute", &[("vulkan-bindings", "vulkan")], &main)
        .with_features(&["calls"])
        .with_dependency(
            "ash = { version = '0.38', default-features = false, features = ['loaded'] }",
        );
    let with_ash = project.add_program("vulkan-with-ash", &read("examples/vulkan/with_ash.rs"));
    let before_ash = project.add_program("before-ash", &read("examples/vulkan/before_ash.rs"));
    let compute = project.build();

    for driver in [debians, newer] {
        crate::beside::check_the_ash_program(|| {
            let mut program = before_ash();
            with(&driver, &mut program);
            program
        });
        let sum: u32 = (0..256).map(|number| number * number).sum();
        let squares = with(&driver, compute().arg(&shader)).out();
        assert_has!(squares, "llvmpipe", format!("gives [0, 1, 4, 9, 16], and {sum} in all"));

        let verdicts = |enabled: &[&str]| {
            let out = with(&driver, with_ash().args(enabled)).out();
            let verdict = |line: &str| line.split_once(": ").map(|(_, verdict)| verdict.to_owned());
            (Vec::from_iter(out.lines().filter_map(verdict)), out)
        };
        let (all, out) = verdicts(&[
            "VK_KHR_surface",
            "VK_KHR_swapchain",
            "synchronization2",
            "dynamicRendering",
        ]);
        assert_eq!(all, ["yes"; 7]);
        assert_has!(out, "the device is llvmpipe", "submitting to ash's queue gives VK_SUCCESS");

        let (none, out) = verdicts(&[]);
        let [library, instance, physical, rectangles, swapchain, submit, end] = &none[..] else {
            panic!("{out}")
        };
        assert_eq!([library, physical], ["yes"; 2]);
        assert_has!(instance, "VK_KHR_surface", "not enabled");
        assert_has!(rectangles, "VK_KHR_surface", "not enabled");
        assert_has!(end, "dynamicRendering", "not enabled");
        assert_has!(swapchain, "VK_KHR_swapchain", "not enabled");
        assert_has!(submit, "synchronization2", "not enabled");
        assert!(!out.contains("submitting"), "{out}");
    }
}

#[test]
fn the_released_description_and_its_program_still_run() {
    let (driver, scratch) = (need!(debians_lavapipe()), Scratch::default());
    let (mut tar, archive) =
        (need!(installed::tool("tar")), "tests/releases/2-9006d9d/files.tar.xz");
    tar.arg("-xf").arg(root().join(archive)).arg("examples/vulkan").current_dir(&*scratch).out();
    let on_example = |arguments| capgen_in(&scratch, &format!("{arguments} examples/vulkan"));
    assert_eq!(on_example("generate --out out").exits(0).err, "wrote out/vulkan\n");
    let main = scratch.read("examples/vulkan/push_descriptors.rs");
    let project = Project::new(&scratch, "vulkan", &[("vulkan-bindings", "vulkan")], &main);
    let project = project.with_features(&["pose"]);
    let program = project.build();

    let out = with(&driver, &mut program()).out();
    let [device, without, with_it] = out.lines().collect::<Vec<_>>()[..] else { panic!("{out}") };
    assert_has!(device, "llvmpipe", "a cpu");
    assert_has!(without, "enabled []: VK_KHR_push_descriptor", "not enabled");
    assert_has!(with_it, "enabled [\"VK_KHR_push_descriptor\"]: there is a table");

    let none = with(&scratch.join("none.json"), &mut program()).exits(1).err;
    assert_has!(none, "no device", "vkCreateInstance returned VK_ERROR_INCOMPATIBLE_DRIVER");
    project.assert_tidy("vulkan");

    // A described API is replayed and posed as like a built-in one.
    let saved = with(&driver, &mut on_example("probe --json")).out();
    let file = scratch.write("saved.json", &saved);
    let mut again = on_example("probe --json");
    assert!(with(&scratch.join("none.json"), again.env("CAPGEN_REPLAY", &file)).out() == saved);
    let replayed = with(&scratch.join("none.json"), program().env("CAPGEN_REPLAY", &file)).run();
    assert_has!(replayed.out, device);
    assert_has!(replayed.err, "VK_ERROR_");
    scratch.write("saved.json", saved.replace("llvmpipe", "theirs"));
    assert_has!(
        with(&driver, program().env("CAPGEN_POSE", &file)).out(),
        "theirs",
        without,
        with_it
    );

    // A physical device has no such table.
    let wrong = main.replace("logical.vk_khr_push_descriptor()", "device.vk_khr_push_descriptor()");
    scratch.write("app/src/main.rs", wrong);
    assert_has!(project.cargo("check").exits(101).err, "no method named `vk_khr_push_descriptor`");
}
