//! The descriptions that are embedded in the generator.

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub description: &'static str,
    /// The files that the description names, by relative path.
    pub files: &'static [(&'static str, &'static str)],
}

macro_rules! built_in {
    ($name:literal: $($file:literal),*) => {
        BuiltIn {
            name: $name,
            description: include_str!(concat!("../../apis/", $name, "/api.toml")),
            files: &[$(($file, include_str!(concat!("../../apis/", $name, "/", $file)))),*],
        }
    };
}

pub static BUILT_IN: &[BuiltIn] = &[
    built_in!("opencl":
        "imported/facts.json",
        "fallbacks/command_buffer.rs",
        "fallbacks/fill.rs",
        "fallbacks/image.rs",
        "fallbacks/memory.rs",
        "fallbacks/queue.rs",
        "fallbacks/sampler.rs",
        "fallbacks/support.rs",
        "fallbacks/sync.rs"
    ),
    built_in!("cuda":
        "imported/facts.json",
        "fallbacks/allocation.rs",
        "fallbacks/batch.rs",
        "fallbacks/core_calls.rs"
    ),
    built_in!("nvrtc": "imported/facts.json"),
    built_in!("nvvm": "imported/facts.json"),
    built_in!("libdevice": "imported/facts.json"),
];
