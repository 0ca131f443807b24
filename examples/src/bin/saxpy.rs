//! Saxpy with OpenCL, or else on the CPU.

use capgen_examples::{opencl, run};

fn main() -> std::process::ExitCode {
    run(&[("OpenCL", opencl::saxpy)])
}
