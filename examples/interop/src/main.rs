//! Takes a device from opencl3 and one from cudarc, and asks capgen what each may call.

use std::error::Error;

use cudarc::driver::result as driver;
use opencl3::device::{CL_DEVICE_TYPE_ALL, get_all_devices};

fn main() {
    println!("OpenCL: {}", opencl().unwrap_or_else(|why| why.to_string()));
    println!("CUDA: {}", cuda().unwrap_or_else(|why| why.to_string()));
}

fn opencl() -> Result<String, Box<dyn Error>> {
    let library = capgen_opencl::load()?;
    let theirs = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("there is no device")?;

    // SAFETY: both bindings have loaded the system's OpenCL, and a root device is never freed.
    let device = unsafe { capgen_opencl::Device::from_raw(&library, theirs.cast()) }?;
    Ok(match device.cl_khr_command_buffer() {
        Ok(_) => format!("{} has command buffers", device.name()),
        Err(why) => format!("{} has no command buffers: {why}", device.name()),
    })
}

fn cuda() -> Result<String, Box<dyn Error>> {
    // cudarc panics where there is no driver, so this comes first. Once it is loaded, cudarc also
    // finds a driver that is outside the system's search path.
    let library = capgen_cuda::load()?;
    library.devices()?;
    driver::init()?;
    let theirs = driver::device::get(0)?;

    // SAFETY: both bindings have loaded the same driver, whose devices are never freed.
    let device = unsafe { capgen_cuda::Device::from_raw(&library, theirs) }?;
    Ok(match device.cuda_stream_ordered_allocation() {
        Ok(_) => format!("{} has memory pools", device.name()),
        Err(why) => format!("{} has no memory pools: {why}", device.name()),
    })
}
