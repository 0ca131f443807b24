use std::ffi::CStr;
use std::ptr::null_mut;

use bindgen_peer::{CL_DEVICE_NAME, CL_DEVICE_TYPE_ALL, OpenCl};

fn main() {
    // SAFETY: the library is OpenCL, and each call is told how much room it has.
    unsafe {
        let cl = OpenCl::new("libOpenCL.so.1").unwrap();
        for platform in list(|room, out, count| cl.clGetPlatformIDs(room, out, count)) {
            let all = CL_DEVICE_TYPE_ALL.into();
            for device in list(|room, out, n| cl.clGetDeviceIDs(platform, all, room, out, n)) {
                let mut name = [0; 256];
                let out = name.as_mut_ptr().cast();
                assert!(cl.clGetDeviceInfo(device, CL_DEVICE_NAME, 255, out, null_mut()) == 0);
                println!("{}", CStr::from_ptr(name.as_ptr()).to_string_lossy());
            }
        }
    }
}

fn list<T>(call: impl Fn(u32, *mut *mut T, *mut u32) -> i32) -> Vec<*mut T> {
    let mut count = 0;
    assert!(call(0, null_mut(), &mut count) == 0);
    let mut handles = vec![null_mut(); count as usize];
    assert!(call(count, handles.as_mut_ptr(), null_mut()) == 0);
    handles
}
