//! What the examples share: trying the best device first, and saxpy on each API.

pub mod cuda;
pub mod opencl;

use std::process::ExitCode;

use capgen_opencl::{Selection, Target};

/// Has the code in the README and the guide compiled and run.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/bindings.md")]
#[doc = include_str!("../../docs/calls.md")]
#[doc = include_str!("../../docs/fall-back.md")]
#[doc = include_str!("../../docs/choose-a-device.md")]
#[doc = include_str!("../../docs/reproduce-a-machine.md")]
#[doc = include_str!("../../docs/isolation.md")]
#[doc = include_str!("../../docs/nvml.md")]
#[doc = include_str!("../../docs/samples.md")]
struct Manual;

/// The same for the READMEs of the generated crates, which run no tests of their own.
#[cfg(doctest)]
#[doc = include_str!("../../bindings/cuda/README.md")]
#[doc = include_str!("../../bindings/libdevice/README.md")]
struct Readmes;

/// The `a` of saxpy, which is `y = a * x + y`.
pub const A: f32 = 2.5;
/// What its `y` is filled with first.
pub const B: f32 = 1.0;

/// The result of a computation, or why this way does not work here.
pub type Outcome = Result<Vec<f32>, Box<dyn std::error::Error>>;

/// Computes on the best device that works, or else keeps the CPU's result, and says whether they agree.
pub fn run(
    name: &str,
    mut devices: Selection<'_, Target>,
    on_cuda: impl Fn(&capgen_cuda::Device) -> Outcome,
    on_opencl: impl Fn(&capgen_opencl::Device) -> Outcome,
    on_cpu: &[f32],
) -> ExitCode {
    let (place, result) = loop {
        let Ok(choice) = devices.best().inspect_err(|why| println!("{why}")) else {
            break ("the CPU", on_cpu.to_vec());
        };
        println!("{choice}");
        let (api, outcome) = match (choice.get(), choice.get()) {
            (Some(device), _) => ("CUDA", on_cuda(device)),
            (_, Some(device)) => ("OpenCL", on_opencl(device)),
            _ => ("this API", Err("the example has no code for it".into())),
        };
        match outcome.inspect_err(|why| println!("not using {api}: {why}")) {
            Ok(result) => break (api, result),
            Err(why) => devices.reject(choice.device(), why),
        }
    };
    let is_right = result == on_cpu;
    println!("{name} on {place} is {}", if is_right { "correct" } else { "wrong" });
    if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Runs saxpy on the best of these devices.
pub fn saxpy(devices: Selection<'_, Target>) -> ExitCode {
    let x: Vec<f32> = (0..1024_u16).map(f32::from).collect();
    let on_cpu: Vec<f32> = x.iter().map(|x| A * x + B).collect();
    run("saxpy", devices, |gpu| cuda::saxpy(gpu, &x), |device| opencl::saxpy(device, &x), &on_cpu)
}
