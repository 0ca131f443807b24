//! The tiny libraries that instructions are counted against.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::paths;
use crate::process::run;

/// What a lister prints when it finds a fake.
pub const LISTING: &str = "tiny device\n";

/// Builds both, and gives their folder.
pub fn build() -> Result<PathBuf> {
    let folder = paths::fresh("fakes")?;
    for (api, name) in [("cuda", "libcuda.so"), ("opencl", "libOpenCL.so")] {
        let (stubs_file, soname) = (folder.join(format!("{api}.c")), format!("{name}.1"));
        fs::write(&stubs_file, stubs(api)?)?;
        run(Command::new("cc")
            .args(["-O2", "-shared", "-fPIC", &format!("-Wl,-soname,{soname}"), "-o"])
            .args([folder.join(&soname), paths::source(&format!("benches/fakes/{api}.c"))])
            .args([stubs_file, "-ldl".into()]))?;
        // cudarc and cl3 try this name first, so it gives them their best case.
        symlink(soname, folder.join(name))?;
    }
    Ok(folder)
}

/// The name and version that `cuGetProcAddress` knows a function by.
pub fn cuda_lookup(function: &Value) -> Option<(&str, u64)> {
    let lookup = function["lookup"].as_object()?.values().next()?;
    Some((lookup["base"].as_str()?, lookup["version"].as_u64()?))
}

/// A weak definition of what a real library exports. OpenCL's loader leaves out the functions that
/// each platform supplies.
fn stubs(api: &str) -> Result<String> {
    let mut functions = paths::functions(api)?;
    functions.retain(|_, function| function["lookup"] != "platform");
    let bases = functions.values().filter_map(|it| Some(cuda_lookup(it)?.0));
    let names: BTreeSet<_> = functions.keys().map(String::as_str).chain(bases).collect();
    let stub = |name| format!("__attribute__((weak)) int {name}(void) {{ return 0; }}\n");
    Ok(names.into_iter().map(stub).collect())
}
