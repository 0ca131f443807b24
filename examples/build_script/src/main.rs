//! Compresses some text with zlib, or leaves it as it is on a machine without.

use std::error::Error;

// A program uses only a part of its bindings.
#[allow(dead_code, unused_imports)]
mod zlib {
    include!(concat!(env!("OUT_DIR"), "/zlib/mod.rs"));
}

fn main() {
    let text = "A table is a proof. ".repeat(100);
    match compress(text.as_bytes()) {
        Ok(packed) => println!("compressed {} bytes to {}", text.len(), packed.len()),
        Err(why) => println!("left {} bytes as they are: {why}", text.len()),
    }
}

fn compress(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let library = zlib::load()?;
    let zlib = library.core()?;
    let length = bytes.len().try_into()?;
    // SAFETY: it only does arithmetic.
    let mut room = unsafe { zlib.compressBound(length) };
    let mut packed = vec![0; room.try_into()?];
    // SAFETY: each buffer is as long as zlib is told.
    match unsafe { zlib.compress(packed.as_mut_ptr(), &mut room, bytes.as_ptr(), length) } {
        0 => packed.truncate(room.try_into()?),
        status => return Err(format!("compress returned {status}").into()),
    }
    Ok(packed)
}
