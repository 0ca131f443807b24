//! The output of NVIDIA's tools, as machines that have CUDA and NVML.
//!
//! Values are spelled as in a report. No path, process or serial number is taken.

mod device_query;
mod smi;

use capgen_core::__internals::Version;
use capgen_core::__internals::paste::{Dump, OtherTool, Reader, Section, SliceMark};

const VENDOR: &str = "NVIDIA Corporation";
const ATTRIBUTE: &str = "CU_DEVICE_ATTRIBUTE_";

inventory::submit! {
    Reader {
        tool: "deviceQuery",
        mark: device_query::mark,
        read: device_query::read,
        fullness: 6,
        ask_for: Some("`deviceQuery` for CUDA"),
        ..Reader::BASE
    }
}

// As in `NVIDIA A100 MIG 1g.5gb`.
inventory::submit! { SliceMark(" MIG ") }

const RUN_ONE: Option<&str> =
    Some("ask for the output of `nvidia-smi -q`, and of `deviceQuery` if the toolkit has it");

macro_rules! other_tools {
    ($($name:literal => $signs:expr, $advice:expr;)*) => {
        $(inventory::submit! { OtherTool { name: $name, signs: &$signs, advice: $advice } })*
    };
}

other_tools! {
    "the output of `nvcc --version`" => ["nvcc: NVIDIA (R) Cuda compiler", "Cuda compilation tools"],
        Some("it names the toolkit and not the driver, so ask for the output of `nvidia-smi -q`");
    "the output of `nvidia-smi -L`" => ["GPU {}: NVIDIA", "GPU {}: Tesla", "GPU {}: GeForce", "GPU {}: Quadro"], RUN_ONE;
    "the output of `nvidia-smi --version`" => ["NVIDIA-SMI version :", "NVML version :"], RUN_ONE;
    "the output of `nvidia-smi --query-gpu`" => ["name, driver_version", "name, memory.", "name, compute_cap", "index, name", "timestamp, name"], RUN_ONE;
    "the text of `/proc/driver/nvidia/version`" => ["NVRM version:"], RUN_ONE;
    "the output of `tegrastats` or `jetson_release`" => ["RAM {}/{}MB (lfb", "* * RAM {}/{}MB (lfb", "# R{} (release)", "Software part of jetson-stats"],
        Some("ask for the output of `deviceQuery`, which is among JetPack's CUDA samples");
    "the message of an `nvidia-smi` that can't reach the driver" => ["NVIDIA-SMI has failed", "NVIDIA-SMI couldn't find", "Failed to initialize NVML:", "No devices were found"],
        Some("the driver does not work there, and the output of `capgen probe --json` says why");
}

/// CUDA as a driver of this version has it, which is also the version of each device.
fn cuda(mut library: Section, version: Option<Version>) -> Dump {
    library.version = version;
    library.children.iter_mut().for_each(|device| device.version = version);
    if let Some(version) = version {
        library.set("CUDA_VERSION_OF_DRIVER", version);
    }
    Dump { api: "cuda", has_platforms: false, library, varying: Vec::new() }
}
