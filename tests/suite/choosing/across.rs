//! One choice across APIs, in a program and by the command.

use capgen_opencl::report::Machine;
use capgen_opencl::{Options, Requirement, choose, property};
use capgen_tests::fake::Fake;
use capgen_tests::installed::{Icd, Vendors};
use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, need};

use super::{dump, opened, wanted};
use crate::{capgen, capgen_in, generate_in};

const UUID: &str = "5b1c0e7a-0000-4000-8000-000000000001";

/// One GPU, and then one with less memory that OpenCL does not list.
fn cuda_machine(mode: &str) -> Machine {
    let cuda = Machine::new("cuda").version("12.4").device("Card").set("memory", 8_u64 << 30);
    let cuda = cuda.set("uuid", UUID).set("CU_DEVICE_ATTRIBUTE_COMPUTE_MODE", mode);
    cuda.device("Spare").set("memory", 2_u64 << 30)
}

/// That GPU with a little more memory, and a CPU.
fn opencl_dump() -> String {
    let card = format!(
        "Card; CL_DEVICE_GLOBAL_MEM_SIZE 8600000000; CL_DEVICE_UUID_KHR {UUID}; \
         CL_DEVICE_EXTENSIONS cl_khr_device_uuid cl_khr_fp16"
    );
    dump(&[("NVIDIA CUDA", &[&card]), ("Host", &["Processor; CL_DEVICE_TYPE CL_DEVICE_TYPE_CPU"])])
}

fn cuda(mode: &str) -> capgen_cuda::Library {
    capgen_cuda::load_with_options(&Options::new().replay(cuda_machine(mode))).unwrap()
}

#[test]
fn a_gpu_that_two_apis_list_is_one_candidate_and_the_earlier_api_has_it() {
    let (cuda, opencl) = (cuda("CU_COMPUTEMODE_DEFAULT"), opened(&opencl_dump()));
    assert!(cuda.devices().unwrap()[0].is_same_device(&opencl.devices()[0]));
    assert!(!cuda.devices().unwrap()[1].is_same_device(&opencl.devices()[0]));

    let anything = Requirement::anything();
    let mut all = choose(&anything).among(&cuda).among(&opencl).prefer_most(property::MEMORY);
    assert_eq!(all.ranked().len(), 3);
    let choice = all.best().unwrap();
    assert_has!(
        choice,
        "using Card (gpu, 8 GiB) through CUDA, the best of 3",
        "through OpenCL: it is the same device as CUDA's 0"
    );
    assert!(choice.get::<capgen_cuda::Device>().is_some());
    assert!(choice.get::<capgen_opencl::Device>().is_none());
    assert!(choice.get::<capgen_cuda::Library>().is_none());

    all.reject(choice.device(), "there is no compiler");
    let next = all.best().unwrap();
    assert_eq!(next.get::<capgen_opencl::Device>().unwrap().name(), "Card");
    assert_has!(next, "through CUDA: it can't be used: there is no compiler");

    let reversed = choose(&anything).among(&opencl).among(&cuda).best().unwrap();
    assert!(reversed.get::<capgen_opencl::Device>().is_some());
    let halves = choose(&wanted("cl_khr_fp16")).among(&cuda).among(&opencl).best().unwrap();
    assert!(halves.get::<capgen_opencl::Device>().is_some());
}

#[test]
fn a_gpu_that_cuda_prohibits_is_not_reached_through_opencl() {
    let (cuda, opencl) = (cuda("CU_COMPUTEMODE_PROHIBITED"), opened(&opencl_dump()));
    let choice = choose(&Requirement::anything()).among(&cuda).among(&opencl).best().unwrap();
    assert_has!(choice, "using Spare", "through OpenCL: it can't be used", "PROHIBITED");
}

#[test]
fn a_library_that_did_not_load_or_start_is_a_reason() {
    let (stub, idle) = (Fake::cuda("stub"), Fake::cuda("init 100"));
    let opencl = opened(&opencl_dump());
    for (fake, cause) in [(stub, "link stub"), (idle, "found no device")] {
        let cuda = unsafe { capgen_cuda::load_from(&fake.path) };
        let choice = choose(&Requirement::anything()).among(&cuda).among(&opencl).best().unwrap();
        assert_has!(choice, "using Card", "\n  not using CUDA: ", cause);
        let alone = choose(&Requirement::anything()).among(&cuda).best().unwrap_err();
        assert_has!(alone, "there is no device", cause);
    }
}

#[test]
fn the_command_makes_the_same_choice_from_joined_reports() {
    let folder = Scratch::default();
    let mode = "CU_COMPUTEMODE_DEFAULT";
    folder.write("c++.json", serde_json::to_string(cuda_machine(mode).report()).unwrap());
    folder.write("cl.txt", opencl_dump());
    let select = |arguments: &[&str]| {
        let mut command = capgen_in(&folder, "select --report c++.json+cl.txt --color never");
        command.args(arguments);
        command
    };
    let (cuda, opencl) = (cuda(mode), opened(&opencl_dump()));
    let in_a_program = choose(&wanted("memory >= 1GiB")).among(&cuda).among(&opencl).best();
    assert_eq!(select(&["memory >= 1GiB"]).out().trim_end(), in_a_program.unwrap().to_string());

    let first_line = |arguments| select(arguments).out().lines().next().unwrap().to_owned();
    assert_has!(first_line(&["--prefer", "kind == cpu"]), "using Processor");
    assert_has!(first_line(&["id == '0.0'"]), "using Card", "through OpenCL");
    assert_has!(select(&[]).env("CAPGEN_DEVICE", "1").out(), "using Spare");
    assert_has!(select(&["memory > 1TiB"]).exits(1).out, "no device qualifies", "not Spare");
    assert_has!(select(&["usable", "--prefer", "fp46"]).exits(2).err, "did you mean");
    assert_has!(capgen_in(&folder, "select --report cl.txt+cl.txt").exits(2).err, "than once");
    assert_has!(
        capgen_in(&folder, "select --report cl.txt+gone").exits(2).err,
        "gone can't be read"
    );
}

#[test]
fn the_command_chooses_among_this_machines_drivers() {
    let (vendors, gpu) = (need!(Vendors::of(&[Icd::Oclgrind, Icd::OldPocl])), Fake::cuda("device"));
    let said = vendors.select(&mut capgen("select fp64")).out();
    assert_has!(said, "using pthread", "not Oclgrind", "not using CUDA");
    let said = vendors.select(&mut capgen("select fp64")).env("CAPGEN_CUDA_PATH", &gpu.path).out();
    assert!(said.starts_with("using fake "), "{said}");
}

#[test]
fn a_description_keeps_its_own_meaning_of_a_name_that_has_become_portable() {
    let folder = Scratch::default();
    folder.write(
        "tiers.toml",
        r#"name = "tiers"
           extends = "opencl"
           [extensions.fp16]
           scope = "device"
           requires = "memory >= 4GiB"
           [properties]
           usable = { from = "CL_DEVICE_PARTITION_MAX_SUB_DEVICES" }
           subgroup_size = { from = "CL_DEVICE_MAX_WORK_GROUP_SIZE" }
           FP64 = { from = "CL_DEVICE_NAME" }"#,
    );
    let card = "Card; CL_DEVICE_GLOBAL_MEM_SIZE 8600000000; CL_DEVICE_PARTITION_MAX_SUB_DEVICES 0";
    folder.write("cl.txt", dump(&[("Maker", &[card])]));
    assert_has!(capgen_in(&folder, "select fp16 --api tiers.toml --report cl.txt").out(), "using");
    folder.write("own.json", capgen_in(&folder, "probe tiers.toml --json --report cl.txt").out());
    capgen_in(&folder, "check fp16 --report own.json").out();

    generate_in(&folder, "tiers.toml --only fp16").out();
    let main = "use tiers_bindings::property::*;
        const _: (Key<u64>, Key<u64>, Key<str>) = (USABLE, SUBGROUP_SIZE, FP64);
        fn main() { let _ = tiers_bindings::Device::is_fp16_supported; }";
    Project::new(&folder, "own_names", &[("tiers-bindings", "tiers")], main).cargo("check").out();
}
