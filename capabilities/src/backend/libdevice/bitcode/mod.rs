//! Reads the names and signatures in LLVM bitcode, without LLVM.

mod bits;
mod container;
mod error;
mod module;
mod nvvm;
mod signature;
mod stream;
#[cfg(test)]
mod tests;
mod types;

use container::Container;
pub use error::Error;
pub use nvvm::check_for_nvvm;
pub use signature::{same_signature, split_signature};

/// What a bitcode file declares and defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// The program that wrote it, such as `LLVM3.8.0`. Files from before LLVM 3.8 don't say.
    pub producer: Option<String>,
    /// Every function that has a name, in the file's order.
    pub functions: Vec<Function>,
}

/// A function of a [`Module`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// The name, without `@`.
    pub name: String,
    /// The type in LLVM's spelling, such as `float (float, i32*)` or `float (float, ptr)`.
    pub signature: String,
    /// Whether it is defined, and not just declared.
    pub has_body: bool,
}

/// Lists the functions in a bitcode file. Their bodies are skipped, so damage there goes unseen.
pub fn read(bytes: &[u8]) -> Result<Module, Error> {
    let Container { producer, module, string_table, .. } = Container::open(bytes)?;
    Ok(Module { producer, functions: module::functions(module, string_table)? })
}
