//! The real toolkits, as the tests of this folder use them.

use std::path::Path;

use capgen_libdevice::{Architecture, Compiler};
use capgen_tests::Scratch;
use capgen_tests::installed::{libdevice, toolkit};
use serde_json::Value;

use crate::{capgen, entries};

pub const SM_75: Architecture = Architecture::new(7, 5);

/// The command, with this toolkit and no driver.
pub fn with(toolkit: &Path, arguments: &str) -> std::process::Command {
    let mut command = capgen(arguments);
    command.env("CUDA_HOME", toolkit).env("CAPGEN_CUDA_PATH", "/nonexistent");
    command
}

pub fn compiler(major: u32) -> Option<Compiler> {
    Some(unsafe { capgen_libdevice::load_from(libdevice(major)?) }.unwrap().compiler().unwrap())
}

pub fn at_level<'a>(target: &'a Value, level: &str) -> Vec<&'a str> {
    entries(&target["functions"])
        .filter(|(_, function)| function["level"] == level)
        .map(|(name, _)| name.as_str())
        .collect()
}

/// The verdicts in the report that a command prints.
pub fn target(ran: &capgen_tests::process::Ran) -> Value {
    ran.json()["apis"]["libdevice"]["targets"][0].take()
}

/// A folder with toolkit 13's libNVVM, in whose PTX each first text has become the second.
pub fn tampering_nvvm(edits: &[(&str, &str)]) -> Option<Scratch> {
    assert!(edits.iter().all(|(from, to)| from.len() == to.len()));
    let edits: String = edits.iter().map(|(from, to)| format!("{from:?}, {to:?}, ")).collect();
    let source = format!(
        "int nvvmGetCompiledResult(void *program, char *ptx) {{
            int status = REAL(program, ptx);
            for (const char **edit = (const char *[]){{{edits}0}}; *edit; edit += 2)
                for (char *at = ptx; (at = strstr(at, edit[0]));) memcpy(at, edit[1], strlen(edit[1]));
            return status;
        }}"
    );
    Some(altered_nvvm(&toolkit(13)?.join("lib/libnvvm.so.4"), &source))
}

/// A folder with a libNVVM that has these C functions in place of its own, which they call as `REAL`.
pub fn altered_nvvm(real: &Path, functions: &str) -> Scratch {
    let scratch = Scratch::default();
    // The loader looks for it by the name that it gives itself, which a wheel may have left out.
    let real = scratch.link("real/libnvvm.so.4", real);
    let source = format!(
        "#include <dlfcn.h>
        #include <string.h>
        #define REAL ((int (*)())dlsym(dlopen({real:?}, RTLD_NOW), __func__))
        {functions}"
    );
    let source = scratch.write("nvvm.c", source);
    let rpath = format!("-Wl,--no-as-needed,-rpath,{}", real.parent().unwrap().display());
    capgen_tests::fake::compile(&scratch.join("libnvvm.so"), &[&source, &rpath, &real]);
    scratch
}
