//! The CUDA driver, NVRTC and libNVVM.

mod fake;
mod fallbacks;
mod gpu;
mod real;
