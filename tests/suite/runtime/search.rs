//! Finding libraries, in the layouts of other machines.

use std::env::consts::ARCH;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use capgen_capabilities::__private::{Api, Environment, Os, Wrapper, places};
use capgen_capabilities::{Options, Source};
use capgen_tests::fake::{self, Fake};
use capgen_tests::installed::{self, libdevice, toolkit};
use capgen_tests::process::{Run, command, isolated};
use capgen_tests::{Scratch, assert_has, need};
use serde_json::Value;

use crate::{capgen_in, items};

/// What `probe` finds with the scratch folder as `/`, and these variables.
fn find(root: &Scratch, api: &str, variables: &[(&str, &Path)]) -> Value {
    let mut probe = capgen_in(root, &format!("probe {api} --json"));
    probe
        .env("CAPGEN_SEARCH_ROOT", &**root)
        .env_remove("LD_LIBRARY_PATH")
        .envs(variables.iter().copied());
    probe.exits(0).json()["apis"][api].take()
}

fn found(report: &Value) -> PathBuf {
    report["path"].as_str().unwrap_or_else(|| panic!("{}", report["error"])).into()
}

#[test]
fn a_driver_is_found_in_each_systems_folder_under_its_versioned_name() {
    let tegra = format!("usr/lib/{ARCH}-linux-gnu/tegra");
    for folder in ["usr/lib/wsl/lib", "run/opengl-driver/lib", &tegra] {
        let root = Scratch::default();
        let versioned = Fake::cuda_at(&root, &format!("{folder}/libcuda.so.1"), "");
        Fake::cuda_at(&root, &format!("{folder}/libcuda.so"), "");
        assert_eq!(found(&find(&root, "cuda", &[("PATH", "".as_ref())])), versioned.path);
    }
    let opencl = Fake::opencl("platform");
    assert_eq!(
        found(&find(&Scratch::default(), "opencl", &[("LD_LIBRARY_PATH", opencl.folder())])),
        opencl.path
    );
}

#[test]
fn an_opencl_loader_that_only_a_vendors_kit_has_is_found() {
    let loader = need!(installed::file(&format!("/usr/lib/{ARCH}-linux-gnu/libOpenCL.so.1")));
    for folder in ["opt/rocm/lib", "opt/rocm/opencl/lib", "usr/local/cuda/lib64"] {
        let root = Scratch::default();
        let variables = [("OCL_ICD_VENDORS", &*root)];
        let own = root.link(&format!("{folder}/libOpenCL.so.1"), &loader);
        assert_eq!(found(&find(&root, "opencl", &variables)), own);
    }
}

#[test]
fn bad_candidates_are_passed_over_each_with_its_reason() {
    let root = Scratch::default();
    let good = Fake::cuda_at(&root, "9/libcuda.so.1", "");
    let whole = std::fs::read(&good.path).unwrap();
    root.write("0/libcuda.so.1", [&whole[..4], &[1], &whole[5..]].concat());
    root.write("1/libcuda.so.1", "");
    root.link("2/libcuda.so.1", "gone");
    root.write("3/libcuda.so.1", &whole[..whole.len() / 2]);
    root.write(
        "4/libcuda.so.1",
        "some text that is long enough to be taken for the header of a library",
    );
    root.write("5/libcuda.so.1/file", "");
    fake::compile(&root.write("6/libcuda.so.1", ""), &[&root.write("nothing.c", "")]);
    Fake::cuda_at(&root, "7/libcuda.so.1", "stub");
    let needy = [
        &root.write("needy.c", "") as _,
        &"-Wl,--no-as-needed" as _,
        &"-L" as _,
        &root.join("gone") as _,
        &"-lgone" as _,
    ];
    fake::compile(&root.write("gone/libgone.so", ""), &[&root.join("nothing.c")]);
    fake::compile(&root.write("8/libcuda.so.1", ""), &needy);

    let path = std::env::join_paths((0..10).map(|folder| root.join(folder.to_string()))).unwrap();
    let report = find(&root, "cuda", &[("LD_LIBRARY_PATH", path.as_ref())]);
    assert_eq!(found(&report), good.path);
    let reasons = [
        "32-bit",
        "empty",
        "leads nowhere",
        "cut short",
        "invalid ELF",
        "not a file",
        "cuDriverGetVersion",
        "link stub",
        "libgone.so",
    ];
    assert_eq!(items(&report["skipped"]).len(), reasons.len());
    items(&report["skipped"])
        .iter()
        .zip(reasons)
        .for_each(|(skip, reason)| assert_has!(skip, reason));
}

/// A library in which `function` calls something that nothing defines.
fn underlinked(root: &Scratch, path: &str, function: &str) -> PathBuf {
    let source = format!("int absent(void); int {function}(void) {{ return absent(); }}");
    let library = root.write(path, "");
    fake::compile(&library, &[&root.write("underlinked.c", source), &"-Wl,-z,lazy"]);
    library
}

#[test]
fn a_driver_with_an_unresolved_symbol_is_passed_over() {
    let root = Scratch::default();
    let direct = underlinked(&root, "0/libcuda.so.1", "cuDriverGetVersion");
    let helper = underlinked(&root, "helper.so", "help");
    let source = "int help(void); int cuDriverGetVersion(void) { return help(); }";
    fake::compile(&root.write("1/libcuda.so.1", ""), &[&root.write("1.c", source), &helper]);
    let sound = Fake::cuda_at(&root, "2/libcuda.so.1", "");

    let path = std::env::join_paths(["0", "1", "2"].map(|folder| root.join(folder))).unwrap();
    let report = find(&root, "cuda", &[("LD_LIBRARY_PATH", path.as_ref())]);
    assert_eq!(found(&report), sound.path);
    assert_has!(report["skipped"][0], "undefined symbol: absent");
    assert_has!(report["skipped"][1], "helper.so: undefined symbol: absent");
    let alone = find(&root, "cuda", &[("CAPGEN_CUDA_PATH", &direct)]);
    assert_has!(alone["error"], "undefined symbol: absent");
}

#[test]
fn a_library_that_loading_never_calls_may_be_underlinked_as_a_last_resort() {
    let root = Scratch::default();
    root.write("few.h", "int few(void);");
    root.write(
        "few.toml",
        "format = 1\nname = 'few'\nheaders = ['few.h']\nlibraries.linux = ['libfew.so']\n\
         [extensions.all]\nfunctions = ['few']",
    );
    let probe = || {
        let mut probe = capgen_in(&root, "probe few.toml --json");
        probe.env("CAPGEN_SEARCH_ROOT", &*root).exits(0).json()["apis"]["few"].take()
    };
    let only = underlinked(&root, "usr/lib/libfew.so", "few");
    assert_eq!(found(&probe()), only);
    assert_has!(probe()["skipped"], "undefined symbol: absent");

    let sound = root.write("usr/local/lib/libfew.so", "");
    fake::compile(&sound, &[&root.write("few.c", "int few(void) { return 0; }")]);
    assert_eq!(found(&probe()), sound);
}

#[test]
fn the_systems_loader_is_kept_from_a_file_that_is_cut_short() {
    let root = Scratch::default();
    let whole = std::fs::read(&Fake::cuda("").path).unwrap();
    root.write("usr/lib/libcuda.so.1", &whole[..whole.len() / 4]);
    assert_has!(find(&root, "cuda", &[])["error"], "the system's loader was not asked");

    // Without a search root the loader is in play, and would die of SIGBUS.
    let mut probe = capgen_in(&root, "probe cuda --json");
    let report = probe.env("LD_LIBRARY_PATH", root.join("usr/lib")).exits(0).json();
    assert_has!(
        report["apis"]["cuda"],
        "the file is cut short",
        "the system's loader was not asked"
    );
}

#[test]
fn an_override_is_a_file_a_folder_or_a_root_and_nothing_else_is_tried() {
    let root = Scratch::default();
    let (usual, own) = (
        Fake::cuda_at(&root, "usr/lib/libcuda.so.1", ""),
        Fake::cuda_at(&root, "my kit/lib64/libcuda.so.1", ""),
    );
    for path in [&own.path, own.folder(), &root.join("my kit"), "my kit".as_ref()] {
        assert_eq!(found(&find(&root, "cuda", &[("CAPGEN_CUDA_PATH", path)])), own.path);
    }
    assert_has!(
        find(&root, "cuda", &[("CAPGEN_CUDA_PATH", "/nonexistent".as_ref())])["error"],
        "CAPGEN_CUDA_PATH",
        "/nonexistent"
    );
    assert_eq!(found(&find(&root, "cuda", &[("CAPGEN_CUDA_PATH", "".as_ref())])), usual.path);
}

#[test]
fn the_current_folder_is_never_searched_by_accident() {
    let here = Scratch::default();
    let planted = Fake::cuda_at(&here, "libcuda.so.1", "");
    here.link("nvvm/libdevice/libdevice.10.bc", need!(libdevice(13)));
    here.link("libdevice.10.bc", need!(libdevice(13)));
    for list in ["", ":", "/nonexistent:", ":/nonexistent"] {
        let mut probe = capgen_in(&here, "probe cuda libdevice --json");
        probe.envs(
            ["CAPGEN_CUDA_PATH", "CAPGEN_SEARCH_ROOT", "CUDA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV"]
                .map(|name| (name, "")),
        );
        let report = probe
            .envs(["LD_LIBRARY_PATH", "PYTHONPATH", "PATH"].map(|name| (name, list)))
            .exits(0)
            .json();
        for api in ["cuda", "libdevice"] {
            assert!(
                report["apis"][api]["path"].as_str().is_none_or(
                    |place| place.starts_with('/') && !Path::new(place).starts_with(&*here)
                ),
                "{list}"
            );
        }
    }
    assert_eq!(planted.take_log(), [""; 0]);
}

#[test]
fn nor_are_the_subfolders_that_glibc_tries_there() {
    for folder in ["glibc-hwcaps/x86-64-v2", "tls/x86_64"] {
        let here = Scratch::default();
        let planted = Fake::cuda_at(&here, &format!("{folder}/libcuda.so.1"), "");
        let report = capgen_in(&here, "probe cuda --json").env("LD_LIBRARY_PATH", ":").out();
        assert_has!(report, "from the current folder");
        assert_eq!(planted.take_log(), [""; 0]);
    }
}

#[test]
fn a_setuid_program_ignores_the_environment() {
    if std::env::var_os("AS_SETUID").is_some() {
        assert_ne!(
            unsafe { libc::getauxval(libc::AT_SECURE) },
            0,
            "the copy runs with raised rights"
        );
        let isolated = capgen_cuda::load_isolated(&Default::default(), std::time::Duration::MAX);
        assert_eq!(isolated.unwrap_err().key(), "not-asked");
        let planted = PathBuf::from(std::env::var_os("CAPGEN_CUDA_PATH").unwrap());
        return assert!(capgen_cuda::load().map_or(true, |cuda| cuda.path() != Some(&planted)));
    }
    need!(installed::root_rights());
    // Root starts a program that belongs to nobody, so no user gains a right through it.
    let (scratch, fake) = (Scratch::default(), Fake::cuda(""));
    let copy = scratch.join("copy");
    command("install")
        .args(["-o", "65534", "-m", "4700"])
        .arg(std::env::current_exe().unwrap())
        .arg(&copy)
        .out();
    std::fs::set_permissions(fake.folder(), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut setuid = command(copy);
    setuid.args([std::thread::current().name().unwrap(), "--exact"]);
    assert_has!(setuid.env("AS_SETUID", "1").env("CAPGEN_CUDA_PATH", &fake.path).out(), "1 passed");
}

fn places_on(os: Os, api: &Api, variables: &'static [(&str, &str)]) -> Vec<String> {
    let variables = Box::new(|name: &str| {
        variables.iter().find(|variable| variable.0 == name).map(|variable| variable.1.into())
    });
    places(api, &Environment { os, root: None, variables })
        .iter()
        .map(|place| place.display().to_string())
        .collect()
}

#[test]
fn windows_takes_drivers_from_the_system_alone() {
    let path = &[("PATH", "/tools;;.;relative")];
    assert_eq!(places_on(Os::Windows, capgen_cuda::Library::API, path), ["nvcuda.dll"]);
    assert_eq!(
        places_on(
            Os::Windows,
            capgen_cuda::Library::API,
            &[("CAPGEN_CUDA_PATH", "/mine/nvcuda.dll")]
        ),
        ["/mine/nvcuda.dll"]
    );
    let toolkit = places_on(Os::Windows, capgen_nvvm::Library::API, path);
    assert!(
        toolkit[0] == "/tools/nvvm64_40_0.dll"
            && toolkit.iter().all(|place| place.starts_with("/tools/") || !place.contains('/'))
    );
}

#[test]
fn windows_finds_installed_wheels_and_each_processors_folder() {
    let layouts = [
        "roaming/Python/Python312/site-packages/nvidia/cuda_nvcc/nvvm/bin",
        "local/Programs/Python/Python313/Lib/site-packages/nvidia/cu13/bin/x86_64",
        "local/Programs/Python/Python313-arm64/Lib/site-packages/nvidia/cu13/bin/arm64",
        "local/Python/pythoncore-3.14-64/Lib/site-packages/nvidia/cu13/bin/x86_64",
        "programs/Python311/Lib/site-packages/nvidia/cuda_nvcc/nvvm/bin",
        "on path/Lib/site-packages/nvidia/cu13/bin/x86_64",
        "programs/NVIDIA GPU Computing Toolkit/CUDA/v13.1/bin/arm64",
        "programs/NVIDIA GPU Computing Toolkit/CUDA/v13.1/nvvm/bin/arm64",
    ];
    let root = Scratch::default();
    root.write("on path/python.exe", "");
    let files = layouts.map(|folder| root.write(&format!("{folder}/nvvm64_40_0.dll"), ""));
    let settings = [
        ("APPDATA", "roaming"),
        ("LOCALAPPDATA", "local"),
        ("ProgramFiles", "programs"),
        ("PATH", "on path"),
    ]
    .map(|(name, folder)| (name, root.join(folder)));
    let variables = Box::new(move |name: &str| {
        settings.iter().find(|setting| setting.0 == name).map(|setting| setting.1.clone().into())
    });
    let tried =
        places(capgen_nvvm::Library::API, &Environment { os: Os::Windows, root: None, variables });
    let missed: Vec<_> = files.iter().filter(|file| !tried.contains(file)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn libdevice_is_found_in_every_layout() {
    let file = need!(libdevice(13));
    let site = "lib/python3.12/site-packages/nvidia";
    let layouts = [
        "usr/local/cuda-12.4/nvvm/libdevice",
        "usr/lib/cuda/nvvm/libdevice",
        "opt/cuda/nvvm/libdevice",
        "usr/share/cuda",
        "conda/lib",
        "conda/nvvm/libdevice",
        &format!("conda/{site}/cuda_nvcc/nvvm/libdevice"),
        &format!("venv/{site}/cu13/nvvm/libdevice"),
        "usr/local/lib/python3.11/dist-packages/nvidia/cu13/nvvm/libdevice",
        "venv/lib/python3.14t/site-packages/nvidia/cu13/nvvm/libdevice",
        "venv/lib/pypy3.11/site-packages/nvidia/cu13/nvvm/libdevice",
        "usr/local/lib64/python3.13/site-packages/nvidia/cu13/nvvm/libdevice",
        &format!("opt/nvidia/hpc_sdk/Linux_{ARCH}/24.5/cuda/12.4/nvvm/libdevice"),
    ];
    for folder in layouts {
        let root = Scratch::default();
        let path = root.link(&format!("{folder}/libdevice.10.bc"), &file);
        assert_eq!(
            found(&find(
                &root,
                "libdevice",
                &[("CONDA_PREFIX", &root.join("conda")), ("VIRTUAL_ENV", &root.join("venv"))]
            )),
            path
        );
    }
}

#[test]
fn a_program_on_the_path_leads_to_its_toolkit() {
    let file = need!(libdevice(13));
    let layouts = [
        ("kit/bin/nvcc", "kit"),
        ("sdk/24.5/compilers/bin/nvcc", "sdk/24.5/cuda/12.4"),
        ("sdk/24.5/cuda/bin/nvcc", "sdk/24.5/cuda/12.4"),
        ("usr/bin/nvcc", "usr/lib/cuda"),
        ("python/bin/python3", "python/lib/python3.13/site-packages/nvidia/cu13"),
    ];
    for (program, toolkit) in layouts {
        let root = Scratch::default();
        let place =
            |folder: &str| root.link(&format!("{folder}/nvvm/libdevice/libdevice.10.bc"), &file);
        let expected = place(toolkit);
        place("sdk/24.5/cuda/11.8");
        if program.ends_with("nvcc") {
            place("usr/local/cuda");
        }
        // A compiler cache comes first, under the compiler's name.
        let programs = ["cache/bin/nvcc", program].map(|path| root.write(path, ""));
        let path =
            std::env::join_paths(programs.iter().flat_map(|program| program.parent())).unwrap();
        assert_eq!(found(&find(&root, "libdevice", &[("PATH", path.as_ref())])), expected);
    }
}

#[test]
fn a_setting_may_name_any_level_of_the_hpc_sdk() {
    let (root, toolkit) = (Scratch::default(), need!(toolkit(13)));
    root.write("24.5/compilers/bin/nvcc", "");
    let library = root.link(
        &format!("24.5/cuda/12.4/targets/{ARCH}-linux/lib/libnvrtc.so.13"),
        toolkit.join("lib/libnvrtc.so.13"),
    );
    for (variable, folder) in
        [("NVHPC_ROOT", "24.5"), ("CUDA_HOME", "24.5/compilers"), ("CUDA_HOME", "24.5/cuda")]
    {
        assert_eq!(found(&find(&root, "nvrtc", &[(variable, &root.join(folder))])), library);
    }
}

#[test]
fn settings_beat_environments_which_beat_guesses() {
    let (root, file) = (Scratch::default(), need!(libdevice(13)));
    let [own, conda, _, system] = ["own", "conda", "usr/local/cuda-9.2", "usr/local/cuda-12.4"]
        .map(|folder| root.link(&format!("{folder}/nvvm/libdevice/libdevice.10.bc"), &file));
    let (prefix, empty) = (root.join("conda"), root.write("empty/.keep", "").with_file_name(""));
    assert_eq!(
        found(&find(
            &root,
            "libdevice",
            &[("CUDA_HOME", &root.join("own")), ("CONDA_PREFIX", &prefix)]
        )),
        own
    );
    assert_eq!(found(&find(&root, "libdevice", &[])), system);
    for home in [empty.as_path(), "".as_ref(), "/nonexistent".as_ref()] {
        let report = find(&root, "libdevice", &[("CUDA_HOME", home), ("CONDA_PREFIX", &prefix)]);
        assert_eq!(found(&report), conda);
        assert_has!(report["skipped"], "CUDA_HOME", "the search went on");
    }
    // One root is finished, under every name, before the next.
    let old = root.link("conda/lib/libnvvm.so", need!(toolkit(11)).join("nvvm/lib64/libnvvm.so"));
    root.link(
        "usr/local/cuda/nvvm/lib64/libnvvm.so.4",
        need!(toolkit(13)).join("lib/libnvvm.so.4"),
    );
    assert_eq!(found(&find(&root, "nvvm", &[("CONDA_PREFIX", &prefix)])), old);
}

#[test]
fn libnvvm_comes_from_libdevices_own_root_if_it_can() {
    let (old, new) = (need!(toolkit(11)), need!(toolkit(13)));
    isolated(
        "",
        |child| _ = child.env("CUDA_HOME", &old),
        || {
            let compiler = |path: &Path| {
                unsafe { capgen_libdevice::load_from(path) }.unwrap().compiler().unwrap()
            };
            assert!(compiler(&new).path().unwrap().starts_with(&new) && !compiler(&new).is_mixed());
            let alone = Scratch::default();
            alone.link("libdevice.10.bc", need!(libdevice(13)));
            assert!(
                compiler(&alone).path().unwrap().starts_with(&old) && compiler(&alone).is_mixed()
            );
        },
    );
}

#[test]
fn the_parts_of_debians_toolkit_are_no_mixed_pair() {
    let (root, toolkit) = (Scratch::default(), need!(toolkit(12)));
    // Copies, since a link would lead back to the wheel, where the two are together.
    let copy = |from: &str, to: &str| root.write(to, std::fs::read(toolkit.join(from)).unwrap());
    let file = "nvvm/libdevice/libdevice.10.bc";
    copy(file, "usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc");
    root.link("usr/lib/cuda/nvvm/libdevice", "../../nvidia-cuda-toolkit/libdevice");
    let nvvm = copy("nvvm/lib64/libnvvm.so", &format!("usr/lib/{ARCH}-linux-gnu/libnvvm.so.4"));
    let pair = |libdevice: &str| {
        let (source, options) =
            (Source::path(root.join(libdevice)), unsafe { Options::new().search_below(&*root) });
        let library = unsafe { capgen_libdevice::Library::open(source, &options) }.unwrap();
        let compiler = library.compiler().unwrap();
        (compiler.path().unwrap().to_owned(), compiler.is_mixed())
    };
    isolated(
        "",
        |child| _ = child.env_remove("LD_LIBRARY_PATH"),
        || {
            assert_eq!(pair("usr/lib/cuda"), (nvvm.clone(), false));
            copy(file, &format!("usr/local/cuda-12.9/{file}"));
            assert_eq!(pair("usr/local/cuda-12.9"), (nvvm.clone(), true));
            // The search would come to this one first.
            let other = need!(installed::toolkit(11)).join("nvvm/lib64/libnvvm.so");
            root.link("usr/local/cuda/nvvm/lib64/libnvvm.so", other);
            assert_eq!(pair("usr/lib/cuda"), (nvvm.clone(), false));
        },
    );
}

#[test]
fn the_paths_in_a_pose_do_not_choose_what_is_loaded() {
    let (theirs, ours) = (need!(installed::toolkit(12)), need!(installed::toolkit(13)));
    let open = |toolkit, options: &Options| unsafe {
        capgen_libdevice::Library::open(Source::path(toolkit), options).unwrap()
    };
    let posed = open(&ours, &Options::new().pose(&open(&theirs, &Options::new()).report()));
    let compiler = posed.compiler().unwrap();
    assert!(compiler.path().unwrap().starts_with(&ours) && !compiler.is_mixed());
}
