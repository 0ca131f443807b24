//! Descriptions that start from a built-in one, or borrow its discovery as released ones do.

use capgen_tests::fake::Fake;
use capgen_tests::installed::{Icd, Vendors};
use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, installed, need};

use super::{supported, targets};
use crate::{capgen_in, generate_in};

const TIERS: &str = r#"
extends = "opencl"
name = "tiers"

[extensions.basic]
scope = "device"
requires = "1.2 and memory >= 1MiB"

[extensions.precise]
scope = "device"
requires = "basic and cl_khr_fp64 and (kind == gpu or CL_DEVICE_MAX_WORK_GROUP_SIZE >= 64)"

[extensions.huge]
scope = "device"
requires = "basic and memory >= 1000TiB"
"#;

#[test]
fn a_programs_own_tiers_are_typed_checks_beside_all_of_opencl() {
    let scratch = Scratch::default();
    scratch.write("tiers.toml", TIERS);
    generate_in(&scratch, "tiers.toml").out();
    let main = r#"fn main() {
        let opencl = tiers_bindings::load().unwrap();
        let device = &opencl.devices()[0];
        assert!(device.with_fallbacks().is_ok());
        println!("{} {}", device.is_basic_supported(), device.is_precise_supported());
        println!("{}", device.huge().unwrap_err());
    }"#;
    let program = Project::new(&scratch, "tiers", &[("tiers-bindings", "tiers")], main).build();
    let run = |icd, mask: &str| {
        Some(Vendors::of(&[icd])?.select(program().env("CAPGEN_MAX_VERSION", mask)).out())
    };
    assert_has!(need!(run(Icd::OldPocl, "")), "true true\n", "memory", "needs >= 1000 TiB");
    assert_has!(need!(run(Icd::Rusticl, "")), "true false\n");
    assert_has!(need!(run(Icd::Clover, "")), "false false\n", "needs version 1.2");
    // The variables of the API that it extends count for it.
    assert_has!(need!(run(Icd::OldPocl, "opencl=1.1")), "false false\n");
}

#[test]
fn tiers_on_cuda_follow_each_devices_attributes_and_a_mistake_is_in_the_users_file() {
    let scratch = Scratch::default();
    let tier = "extends = 'cuda'\nname = 'mine'\n[extensions.ampere]\nscope = 'device'\n";
    scratch
        .write("mine.toml", format!("{tier}requires = 'cuda_core and compute_capability >= 8.0'"));
    let fake = Fake::cuda("device; attribute 75 7; device; attribute 75 8");
    let all =
        targets(capgen_in(&scratch, "probe mine.toml --json").env("CAPGEN_CUDA_PATH", &fake.path));
    let has_it = all[1..].iter().map(|device| supported(device).contains(&"ampere"));
    assert_eq!(Vec::from_iter(has_it), [false, true]);

    scratch.write("mine.toml", format!("{tier}requires = 'compute_capabilty >= 8.0'"));
    let error = capgen_in(&scratch, "probe mine.toml").exits(2).err;
    assert_has!(error, "mine.toml:5:13", "did you mean `compute_capability`?");
}

const ON_OPENCL: &str = r#"
name = "mine"
backend = "opencl"
abi = "system"
safe_to_load = true
headers = ["CL/cl.h", "CL/cl_ext.h"]
defines = ["CL_TARGET_OPENCL_VERSION=300", "CL_ENABLE_BETA_EXTENSIONS"]
libraries = { linux = ["libOpenCL.so.1"] }
handles = { platform = "cl_platform_id", device = "cl_device_id" }

[extensions.core]
scope = "device"
since = "1.2"
functions = ["clGetDeviceInfo"]

[extensions.pipes]
scope = "device"
attributes = [{ name = "CL_DEVICE_PIPE_SUPPORT", since = "3.0" }]
functions = ["clCreatePipe"]

[extensions.cl_khr_command_buffer]
scope = "device"
advertised = true
min_revision = "0.9.6"
functions = ["clCreateCommandBufferKHR"]

[functions.clCreateCommandBufferKHR]
lookup = "platform"
"#;

#[test]
fn a_released_description_with_the_opencl_back_end_still_finds_and_judges_devices() {
    let (headers, scratch) = (need!(installed::file("opencl-headers/include")), Scratch::default());
    scratch.write("mine.toml", ON_OPENCL);
    generate_in(&scratch, "mine.toml").env("CPATH", headers).out();
    let main = r#"use mine_bindings::*;
    fn main() {
        let opencl = load().unwrap();
        let (device, mut kind) = (&opencl.platforms()[0].devices()[0], 0_u64);
        let (core, out) = (device.core().unwrap(), (&raw mut kind).cast());
        let status = unsafe { core.clGetDeviceInfo(device.raw(), 0x1000, 8, out, std::ptr::null_mut()) };
        let commands = device.cl_khr_command_buffer().map(drop).map_err(|why| why.reason().key());
        println!("{status} {} {} {commands:?}", kind & 2, device.is_pipes_supported());
    }"#;
    let program = Project::new(&scratch, "on_opencl", &[("mine-bindings", "mine")], main).build();
    let run = |icd| Some(Vendors::of(&[icd])?.select(&mut program()).out());
    assert_eq!(need!(run(Icd::OldPocl)), "0 2 false Err(\"revision\")\n");
    assert_eq!(need!(run(Icd::Pocl)), "0 2 false Ok(())\n");
}

const ON_CUDA: &str = r#"
name = "mine"
backend = "cuda"
abi = "system"
safe_to_load = true
headers = ["cuda.h"]
libraries = { linux = ["libcuda.so.1"] }
handles = { device = "CUdevice" }

[extensions.contexts]
scope = "library"
since = "12.0"
functions = ["cuCtxGetCurrent"]

[extensions.pools]
scope = "device"
compute_capability = "8.0"
attributes = [{ name = "CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED" }]
functions = ["cuMemPoolCreate"]
"#;

#[test]
fn a_released_description_with_the_cuda_back_end_still_finds_and_judges_devices() {
    let headers = need!(installed::file("cuda13/nvidia/cu13/include"));
    let scratch = Scratch::default();
    scratch.write("mine.toml", ON_CUDA);
    generate_in(&scratch, "mine.toml").env("CPATH", headers).out();
    let main = r#"fn main() {
        let cuda = mine_bindings::load().unwrap();
        println!("{} {}", cuda.is_contexts_supported(), cuda.is_pools_supported());
        for device in cuda.devices().unwrap_or_default() {
            println!("{} {:?}", device.raw(), device.pools().map(drop).map_err(|why| why.reason().key()));
        }
    }"#;
    let program = Project::new(&scratch, "on_cuda", &[("mine-bindings", "mine")], main).build();
    let run = |library| program().env("CAPGEN_MINE_PATH", library).out();
    assert_eq!(run(need!(installed::driver(470))), "false true\n");
    assert_eq!(run(need!(installed::driver(535))), "true true\n");
    let fake = Fake::cuda(
        "device; attribute 75 7; attribute 115 1; device; attribute 75 8; attribute 115 0; device; attribute 75 8; attribute 115 1",
    );
    let devices = "0 Err(\"device-attribute\")\n1 Err(\"device-attribute\")\n2 Ok(())\n";
    assert_eq!(run(fake.path.clone()), format!("true true\n{devices}"));
}
