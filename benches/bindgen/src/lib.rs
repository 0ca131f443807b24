//! OpenCL, as `bindgen --dynamic-loading` binds it.

#![allow(nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]

include!(concat!(env!("OUT_DIR"), "/opencl.rs"));
