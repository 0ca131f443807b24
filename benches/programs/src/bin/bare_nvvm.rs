//! `bare_nvvm MODULE.ll LIBDEVICE ARCH` compiles one module against libdevice, and does no more.

use std::error::Error;
use std::ffi::CString;
use std::fs;
use std::ptr::{null, null_mut};

use capgen_nvvm::NVVM_SUCCESS;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, libdevice, arch] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: bare_nvvm MODULE.ll LIBDEVICE ARCH".into());
    };
    let (module, bitcode) = (fs::read(module)?, fs::read(libdevice)?);
    let option = CString::new(format!("-arch={arch}"))?;
    let library = capgen_nvvm::load()?;
    let nvvm = library.nvvm_core()?;
    let mut program = null_mut();
    // SAFETY: each buffer goes with its length, and the one option is a C string.
    let statuses = unsafe {
        [
            nvvm.nvvmCreateProgram(&mut program),
            nvvm.nvvmAddModuleToProgram(program, module.as_ptr().cast(), module.len(), null()),
            nvvm.nvvmLazyAddModuleToProgram(
                program,
                bitcode.as_ptr().cast(),
                bitcode.len(),
                null(),
            ),
            nvvm.nvvmCompileProgram(program, 1, &mut option.as_ptr()),
        ]
    };
    assert_eq!(statuses, [NVVM_SUCCESS; 4]);
    Ok(())
}
