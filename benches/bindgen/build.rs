use std::env::var;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=OPENCL_HEADERS");
    let headers = var("OPENCL_HEADERS").map_err(|_| "OPENCL_HEADERS must name CL's parent")?;
    bindgen::builder()
        .header(format!("{headers}/CL/opencl.h"))
        .clang_args(["-I", &headers, "-DCL_TARGET_OPENCL_VERSION=300"])
        // With these, the header includes intrinsics that only the matching clang can parse.
        .clang_args(["-U__MMX__", "-U__SSE__", "-U__SSE2__"])
        .allowlist_function("cl.*")
        .allowlist_var("CL_.*")
        .dynamic_library_name("OpenCl")
        .generate_comments(false)
        .wrap_unsafe_ops(true)
        .generate()?
        .write_to_file(format!("{}/opencl.rs", var("OUT_DIR")?))?;
    Ok(())
}
