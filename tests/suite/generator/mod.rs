//! The generator.

mod annotations;
mod declarations;
mod destinations;
mod documented_names;
mod importing;
mod libraries;
mod library_versions;
mod macros;
pub mod mistakes;
mod mxnet;
mod output;
mod plain;
pub mod registries;
mod roles;
mod routed;
mod starting;
mod subsets;

use capgen_tests::{Scratch, root, tree};

/// A scratch folder with a copy of `tests/inputs`.
fn inputs() -> Scratch {
    let scratch = Scratch::default();
    for (path, text) in tree(&root().join("tests/inputs")) {
        scratch.write(&path, text);
    }
    scratch
}
