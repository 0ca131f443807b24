//! OpenCL.

mod fallbacks;
mod judging;
mod layouts;
mod listing;
mod real;
