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

pub static BUILT_IN: &[BuiltIn] = &[built_in!("opencl": "imported/facts.json")];
