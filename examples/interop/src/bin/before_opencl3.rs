// Squares some numbers through opencl3 where capgen says that it will work, and otherwise on the CPU.

use std::error::Error;
use std::ptr::null_mut;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

fn main() {
    let numbers = [1.0, 2.0, 3.0, 4.0];
    let squares = usable_device().and_then(|device| square_with_opencl3(&device, &numbers));
    let squares = squares.unwrap_or_else(|why| {
        println!("using the CPU, because {why}");
        numbers.iter().map(|number| number * number).collect()
    });
    println!("{squares:?}");
}

/// The best device that can compile and run the kernel, as opencl3's own type.
fn usable_device() -> Result<Device, Box<dyn Error>> {
    let opencl = capgen_opencl::load()?;
    let needs = "cl_khr_fp64 and CL_DEVICE_COMPILER_AVAILABLE".parse()?;
    let device = opencl.select(&needs).best()?;
    println!("{device}");
    Ok(Device::new(device.raw().cast()))
}

const KERNEL: &str = "
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    kernel void square(global double *numbers) {
        numbers[get_global_id(0)] *= numbers[get_global_id(0)];
    }";

fn square_with_opencl3(device: &Device, numbers: &[f64]) -> Result<Vec<f64>, Box<dyn Error>> {
    let context = Context::from_device(device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, KERNEL, "")?;
    let kernel = Kernel::create(&program, "square")?;
    let mut squares = vec![0.0; numbers.len()];
    // SAFETY: the kernel takes one buffer, and has one work-item for each of its numbers.
    unsafe {
        let mut buffer = Buffer::create(&context, CL_MEM_READ_WRITE, numbers.len(), null_mut())?;
        queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, numbers, &[])?;
        let mut launch = ExecuteKernel::new(&kernel);
        launch.set_arg(&buffer).set_global_work_size(numbers.len()).enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut squares, &[])?;
    }
    Ok(squares)
}
