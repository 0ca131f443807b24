//! The examples for NVIDIA's libraries. Only nvJitLink is small enough to be the real one here, and
//! `scripts/check-cuda-libraries` has the others.

use capgen_tests::imitated::{Ticket, gpu};
use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, fake, installed, need, root};

use super::{generate_example, on_example, read, supported, targets};
use crate::{capgen_in, entries};

const HEAD: &str = ".version 7.0\n.target sm_75\n.address_size 64\n";
const KERNEL: &str = ".extern .func helper();\n.visible .entry kernel() { call helper; ret; }";
const HELPER: &str = ".visible .func helper() { ret; }";

const LINK_IN_C: &str = r#"
#include <nvJitLink.h>
#include <stdio.h>
int main(int count, char **paths) {
    nvJitLinkHandle linker;
    static char cubin[1 << 20];
    size_t size;
    if (nvJitLinkCreate(&linker, 1, (const char *[]){"-arch=sm_75"})) return 1;
    for (int i = 2; i < count; i++)
        if (nvJitLinkAddFile(linker, NVJITLINK_INPUT_PTX, paths[i])) return 2;
    if (nvJitLinkComplete(linker) || nvJitLinkGetLinkedCubinSize(linker, &size)) return 3;
    return nvJitLinkGetLinkedCubin(linker, cubin) || !fwrite(cubin, size, 1, fopen(paths[1], "w"));
}"#;

#[test]
fn one_binary_links_with_nvjitlink_12_and_13_as_c_does_with_each() {
    let scratch = Scratch::default();
    generate_example(&scratch, "nvjitlink").out();
    let (crates, main) =
        ([("nvjitlink-bindings", "nvjitlink")], read("examples/nvjitlink/link.rs"));
    let program = Project::new(&scratch, "link", &crates, &main).with_features(&["calls"]).build();
    scratch.write("kernel.ptx", [HEAD, KERNEL].concat());
    scratch.write("helper.ptx", [HEAD, HELPER].concat());
    for (release, wheel, said) in [
        ("12.0", "nvjitlink", ["of unknown version", "output: false"]),
        ("13.0", "cu13", ["nvJitLink 13.0 ", "output: false"]),
        ("13.5", "cu13", ["nvJitLink 13.5 ", "output: true"]),
    ] {
        let site = need!(installed::file(&format!("nvjitlink-{release}")), continue);
        let home = site.join("nvidia").join(wheel);
        let library = home.join(format!("lib/libnvJitLink.so.{}", &release[..2]));
        let mut gcc = command("gcc");
        gcc.arg(scratch.write("link.c", LINK_IN_C))
            .arg(library)
            .arg("-o")
            .arg(scratch.join("in-c"));
        gcc.env("CPATH", home.join("include")).out();
        let mut in_c = command(scratch.join("in-c"));
        in_c.args(["c.cubin", "kernel.ptx", "helper.ptx"]).current_dir(&*scratch);
        in_c.env("LD_LIBRARY_PATH", home.join("lib")).out();

        let link = |inputs: &[&str]| {
            let mut link = program();
            link.arg("rust.cubin").args(inputs).current_dir(&*scratch).env("PYTHONPATH", &site);
            link
        };
        assert_has!(link(&["kernel.ptx", "helper.ptx"]).out(), said[0], said[1]);
        let [ours, theirs] =
            ["rust.cubin", "c.cubin"].map(|name| std::fs::read(scratch.join(name)).unwrap());
        assert!(ours.starts_with(b"\x7fELF") && ours == theirs, "{release}");
        assert_has!(link(&["kernel.ptx"]).exits(1).err, "Undefined reference to 'helper'");
    }
}

#[test]
fn nvjitlink_imported_from_13_5_alone_is_supported_on_13_0() {
    let [new, old] = ["13.5", "13.0"].map(|release| format!("nvjitlink-{release}/nvidia/cu13"));
    let (new, old) = (need!(installed::file(&new)), need!(installed::file(&old)));
    let scratch = Scratch::default();
    let mut import =
        capgen_in(&scratch, "import --name jit --only *Create,*Complete --out jit.toml");
    import
        .arg(new.join("include/nvJitLink.h"))
        .arg("--library")
        .arg(new.join("lib/libnvJitLink.so.13"))
        .out();
    let library =
        &targets(capgen_in(&scratch, "probe jit.toml --json").env("CAPGEN_JIT_PATH", old))[0];
    assert_eq!(supported(library), ["core"]);
    assert_eq!(library["functions"]["__nvJitLinkCreate_13_5"]["symbol"], "__nvJitLinkCreate_13_0");
}

/// Exports each function of the example's facts but these.
fn fake_cublas(scratch: &Scratch, lacking: &str) -> std::path::PathBuf {
    let facts =
        serde_json::from_str::<serde_json::Value>(&read("examples/cublas/api.facts.json")).unwrap();
    let names = entries(&facts["functions"]).filter(|(name, _)| !name.contains(lacking));
    let stubs =
        names.map(|(name, _)| format!("__attribute__((weak)) int {name}(void) {{ return 0; }}\n"));
    let (library, stubs) =
        (scratch.join("libcublas.so"), scratch.write("stubs.c", String::from_iter(stubs)));
    fake::compile(&library, &[&root().join("tests/fakes/cublas.c"), &stubs]);
    library
}

#[test]
fn a_stream_goes_to_cublas_with_no_cast_where_there_is_a_gpu_for_it() {
    let scratch = Scratch::default();
    assert_has!(generate_example(&scratch, "cublas").exits(0).err, "out/cuda, which is missing");
    crate::generate_in(&scratch, "cuda --only cuda_core").out();
    let crates = [("capgen-cuda", "cuda"), ("cublas-bindings", "cublas")];
    let project = Project::new(&scratch, "gemm", &crates, &read("examples/cublas/gemm.rs"));
    let (program, library) =
        (project.with_features(&["calls"]).build(), fake_cublas(&scratch, "FixedPoint"));
    let gemm = |major| {
        let mut gemm = program();
        gemm.env("CAPGEN_CUBLAS_PATH", &library).env("FAKE_CUBLAS_MAJOR", major);
        gemm
    };
    let on = |driver, capability, major| {
        Ticket::of(&gpu(driver, "card", capability)).wrap("--pose", &gemm(major)).out()
    };
    assert_has!(
        on("13.0", "8.6", "13"),
        "cuBLAS 13.1.2",
        "the product is [23.0, 34.0, 31.0, 46.0]"
    );
    assert_has!(on("12.4", "6.1", "12"), "the product is");
    assert_has!(on("13.0", "7.0", "13"), "needs CUDA, but on card, compute_capability is 7.0");
    assert_has!(on("11.8", "8.6", "12"), "core needs CUDA, but on card,", "needs version 12.0");

    let without_gpu = gemm("12").env("CAPGEN_CUDA_PATH", need!(installed::driver(575))).out();
    assert_has!(
        without_gpu,
        "doing without cuBLAS: core needs CUDA, but the driver found no device"
    );
    let without_driver = gemm("12").env("CAPGEN_CUDA_PATH", scratch.join("none")).out();
    assert_has!(without_driver, "core needs CUDA, but cuda was not found");
}

#[test]
fn the_command_asks_for_the_gpu_too_and_its_report_replays() {
    let scratch = Scratch::default();
    let (library, driver) =
        (fake_cublas(&scratch, "FixedPoint"), fake::Fake::cuda("version 12080; device"));
    for (driver, expected) in [
        (scratch.join("none"), &["about"][..]),
        (driver.path.clone(), &["about", "core", "emulation", "grouped_gemm"]),
    ] {
        let mut probe = on_example("probe --json", "cublas");
        probe.env("CAPGEN_CUBLAS_PATH", &library).env("FAKE_CUBLAS_MAJOR", "12");
        let target = &targets(probe.env("CAPGEN_CUDA_PATH", driver))[0];
        assert_eq!(supported(target), expected);
        assert_eq!(target["extensions"]["for_cuda_13"]["reason"], "other-api");
    }
}

#[test]
fn cudnn_and_nccl_take_their_streams_from_cuda() {
    let scratch = Scratch::default();
    std::fs::create_dir_all(scratch.join("out/cuda")).unwrap();
    for name in ["cudnn", "nccl"] {
        assert_eq!(generate_example(&scratch, name).exits(0).err, format!("wrote out/{name}\n"));
        let types = scratch.read(&format!("out/{name}/src/types/aliases.rs"));
        assert_has!(types, "pub use ::capgen_cuda::types::CUstream_st;");
    }
}
