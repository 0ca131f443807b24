//! The end-to-end tests.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests make driver calls by the hundred")]

mod beside;
mod calls;
mod choosing;
mod command;
mod cuda;
mod described;
mod generator;
mod golden;
mod labels;
mod libdevice;
mod nvml;
mod opencl;
mod packages;
mod pastes;
mod releases;
mod replay;
mod repository;
mod run;
mod runtime;
mod tracing;

use std::ffi::CString;
use std::path::Path;
use std::process::Command;

use capgen_tests::process::Run;
use capgen_tests::{Scratch, root};
use serde_json::Value;

/// The command, with these arguments, which are split at spaces.
fn capgen(arguments: &str) -> Command {
    let mut command = capgen_tests::process::capgen();
    command.args(arguments.split_whitespace());
    command
}

/// The command, run in a scratch folder.
fn capgen_in(folder: &Scratch, arguments: &str) -> Command {
    let mut command = capgen(arguments);
    command.current_dir(&**folder);
    command
}

/// `capgen generate`, for a `Project` in a scratch folder. All such crates depend on the checkout's
/// runtime, which is then compiled once for each set of features.
fn generate_in(folder: &Scratch, arguments: &str) -> Command {
    let mut command = capgen_in(folder, &format!("generate {arguments} --out out --runtime"));
    command.arg(root().join("capabilities"));
    command
}

/// One API's part of `probe --json`, with the library at `path`.
fn probe(api: &str, path: &Path) -> Value {
    let mut command = capgen(&format!("probe {api} --json"));
    command.env(format!("CAPGEN_{}_PATH", api.to_uppercase()), path).exits(0).json()["apis"][api]
        .take()
}

/// `yes`, or the report's word for why not.
fn key<T>(outcome: Result<T, capgen_capabilities::Unsupported>) -> &'static str {
    outcome.map_or_else(|why| why.reason().key(), |_| "yes")
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().unwrap_or_else(|| panic!("{object} is not an object")).iter()
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("{array} is not an array"))
}

/// The address that the system's loader gives for a library's export, or 0.
fn dlsym(library: &Path, name: &str) -> usize {
    let [path, name] = [library.to_str().unwrap(), name].map(|text| CString::new(text).unwrap());
    unsafe { libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY), name.as_ptr()) }.addr()
}
