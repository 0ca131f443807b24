//! Saxpy with CUDA, or else with OpenCL, or else on the CPU.

use capgen_examples::{cuda, opencl, run};

fn main() -> std::process::ExitCode {
    run(&[("CUDA", cuda::saxpy), ("OpenCL", opencl::saxpy)])
}
