use std::ffi::CStr;

use cuda_bindings::{cuDeviceGet, cuDeviceGetCount, cuDeviceGetName, cuInit};

fn main() {
    let (mut count, mut device, mut name) = (0, 0, [0; 256]);
    // SAFETY: each pointer is to a variable of the right size, and the driver ends the name.
    unsafe {
        assert_eq!([cuInit(0), cuDeviceGetCount(&mut count)], [0; 2]);
        for ordinal in 0..count {
            assert_eq!(cuDeviceGet(&mut device, ordinal), 0);
            assert_eq!(cuDeviceGetName(name.as_mut_ptr(), 256, device), 0);
            println!("{}", CStr::from_ptr(name.as_ptr()).to_string_lossy());
        }
    }
}
