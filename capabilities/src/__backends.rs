//! The support that a description can name, and what the generator must know of each.

use crate::__private::{Support, cuda, libdevice, nvml, opencl, toolkits};

/// One value of a description's `backend`, or of its `search.toolkit`.
#[derive(Debug)]
pub struct Backend {
    pub name: &'static str,
    /// The feature that turns it on, and the module of `__private` that has its `SUPPORT`.
    pub feature: Option<&'static str>,
    pub support: Support,
    /// The built-in description whose discovery is used where `[targets]` is missing.
    pub lender: Option<&'static str>,
    /// Whether its module has a `RESCUE`, which leaves out the drivers that fail a trial.
    pub has_rescue: bool,
    /// The features that it adds to a generated crate.
    pub extras: &'static [Extra],
    /// Where the first release looked for a toolkit's file, and so what no `wheels` means.
    pub usual_wheels: &'static [&'static str],
    /// A header that includes one of these is taken for a library of this toolkit.
    pub headers: &'static [&'static str],
    /// What Windows usually calls such a library, with `{name}` and `{major}` to fill in.
    pub windows_name: &'static str,
}

/// A feature of a generated crate, which turns on the one of the same name here.
#[derive(Debug)]
pub struct Extra {
    pub name: &'static str,
    pub doc: &'static str,
    /// Whether the generated crate then re-exports the module of this name.
    pub is_module: bool,
}

pub const PLAIN: Backend = Backend {
    name: "plain",
    feature: None,
    support: Support::NONE,
    lender: None,
    has_rescue: false,
    extras: &[],
    usual_wheels: &[],
    headers: &[],
    windows_name: "",
};

/// The search for a description that has `wheels` and no `toolkit`.
pub static WHEELS: Backend = Backend { name: "wheels", support: Support::WHEELS, ..PLAIN };

pub static BACKENDS: &[Backend] = &[
    PLAIN,
    Backend {
        name: "opencl",
        feature: Some("opencl"),
        support: opencl::SUPPORT,
        lender: Some("opencl"),
        has_rescue: true,
        ..PLAIN
    },
    Backend {
        name: "cuda",
        feature: Some("cuda"),
        support: cuda::SUPPORT,
        lender: Some("cuda"),
        extras: &[Extra {
            name: "ptx",
            doc: "Adds `ptx`, which checks PTX against the driver before it is loaded.",
            is_module: true,
        }],
        ..PLAIN
    },
    Backend { name: "nvml", feature: Some("nvml"), support: nvml::SUPPORT, ..PLAIN },
    Backend {
        name: "libdevice",
        feature: Some("libdevice"),
        support: libdevice::SUPPORT,
        extras: &[Extra {
            name: "emulate",
            doc: "Adds `emulator`, `Compiler::emulate` and `Compiler::evaluator`, which run PTX on the CPU.",
            is_module: false,
        }],
        ..PLAIN
    },
];

pub static TOOLKITS: &[Backend] = &[Backend {
    name: "cuda",
    feature: Some("toolkits"),
    support: toolkits::SUPPORT,
    usual_wheels: &["nvidia/cuda_nvcc", "nvidia/cuda_nvrtc"],
    headers: &["cuda.h", "driver_types.h"],
    windows_name: "{name}64_{major}.dll",
    ..PLAIN
}];
