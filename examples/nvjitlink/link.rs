//! Links PTX files into machine code with any nvJitLink of 12 or 13. It needs the crate's `calls` feature.
//! Usage: link OUTPUT.cubin INPUT.ptx...

use std::error::Error;
use std::ffi::CString;

use nvjitlink_bindings::{NVJITLINK_INPUT_PTX, load};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    let output = paths.next().ok_or("name the output, and then each PTX file")?;
    let library = load()?;
    let jit = library.calls()?;
    let linker = jit.create(&[c"-arch=sm_75"])?;
    // SAFETY: the PTX is trusted, and ends in a zero byte. The calls are in the documented order.
    let cubin = unsafe {
        for path in paths {
            let (ptx, name) = (CString::new(std::fs::read(&path)?)?, CString::new(path)?);
            jit.add_data(&linker, NVJITLINK_INPUT_PTX, ptx.as_bytes_with_nul(), &name)?;
        }
        if let Err(why) = jit.complete(&linker) {
            return Err(format!("{why}: {}", jit.get_error_log(&linker)?).into());
        }
        jit.get_linked_cubin(&linker)?
    };
    std::fs::write(output, &cubin)?;
    let version = library.version().map_or("of unknown version".to_owned(), |own| own.to_string());
    println!("nvJitLink {version} linked {} bytes", cubin.len());
    println!("LTO IR as output: {}", library.is_lto_ir_supported());
    Ok(())
}
