//! This crate's own source text. A packaged `capgen` can't reach it by path.

macro_rules! sources {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

/// Every file below `src`, by path.
pub const SOURCES: &[(&str, &str)] = sources![
    "backend/cuda.rs",
    "backend/mod.rs",
    "backend/opencl/calls.rs",
    "backend/opencl/mod.rs",
    "backend/opencl/strings.rs",
    "backend/plain/mod.rs",
    "backend/plain/operations.rs",
    "backend/plain/version.rs",
    "bit_fields.rs",
    "catalog.rs",
    "fault.rs",
    "judge.rs",
    "lib.rs",
    "library.rs",
    "load/environment.rs",
    "load/error.rs",
    "load/inspect.rs",
    "load/mod.rs",
    "load/search.rs",
    "load/symbols.rs",
    "load/toolkit.rs",
    "macros/fallbacks.rs",
    "macros/mod.rs",
    "macros/tables.rs",
    "macros/targets.rs",
    "macros/types.rs",
    "mask.rs",
    "operation.rs",
    "options.rs",
    "report.rs",
    "requirement.rs",
    "route.rs",
    "scope.rs",
    "sources.rs",
    "target.rs",
    "unsupported.rs",
    "version.rs",
];
