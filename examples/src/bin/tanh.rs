//! Compiles an activation function with the quickest `tanh` that works here, and prints its PTX.
//!
//! The argument is an architecture such as `sm_75`. Without one, it is that of the first GPU.

use capgen_libdevice::Architecture;
use capgen_libdevice::intrinsics::{__nv_fast_tanhf, __nv_tanhf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let architecture = match std::env::args().nth(1) {
        Some(text) => text.parse()?,
        None => Architecture::detect().unwrap_or(Architecture::new(7, 5)),
    };
    let compiler = capgen_libdevice::load()?.compiler()?;
    let verification = compiler.verify_only(&[__nv_fast_tanhf.name()], architecture)?;
    let tanh = match verification.failure(__nv_fast_tanhf.name()) {
        None => __nv_fast_tanhf,
        Some(why) => {
            eprintln!("{why}");
            __nv_tanhf
        }
    };
    eprintln!("using {} for {architecture}", tanh.name());

    let ir = format!(
        "{}
        define float @activate(float %x) {{
          %y = call float @{}(float %x)
          ret float %y
        }}",
        tanh.declaration(),
        tanh.name(),
    );
    print!("{}", compiler.compile(&ir, architecture)?);
    Ok(())
}
