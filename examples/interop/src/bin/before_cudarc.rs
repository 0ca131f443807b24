// Squares some numbers through cudarc where capgen says that it will work, and otherwise on the CPU.

use std::error::Error;

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

fn main() {
    let numbers = [1.0, 2.0, 3.0, 4.0];
    let squares = usable_gpu().and_then(|gpu| square_with_cudarc(gpu, &numbers));
    let squares = squares.unwrap_or_else(|why| {
        println!("using the CPU, because {why}");
        numbers.iter().map(|number| number * number).collect()
    });
    println!("{squares:?}");
}

/// The number by which cudarc knows the best GPU that it can use.
fn usable_gpu() -> Result<usize, Box<dyn Error>> {
    let cuda = capgen_cuda::load()?;
    // A driver as new as cudarc's `cuda-12000` feature, and a GPU that can run the kernel.
    let needs = "12.0 and compute_capability >= 5.0".parse()?;
    let gpu = cuda.select(&needs)?.best()?;
    println!("{gpu}");
    Ok(gpu.raw().try_into()?)
}

const KERNEL: &str = "
    .version 7.0
    .target sm_50
    .address_size 64
    .entry square(.param .u64 numbers) {
        .reg .u32 index;
        .reg .u64 address;
        .reg .f32 number;
        ld.param.u64 address, [numbers];
        mov.u32 index, %tid.x;
        mad.wide.u32 address, index, 4, address;
        ld.f32 number, [address];
        mul.f32 number, number, number;
        st.f32 [address], number;
    }";

fn square_with_cudarc(gpu: usize, numbers: &[f32]) -> Result<Vec<f32>, Box<dyn Error>> {
    let context = CudaContext::new(gpu)?;
    let kernel = context.load_module(KERNEL.into())?.load_function("square")?;
    let stream = context.default_stream();
    let mut buffer = stream.clone_htod(numbers)?;
    let block_dim = (numbers.len().try_into()?, 1, 1);
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim, shared_mem_bytes: 0 };
    // SAFETY: the kernel takes one buffer, and has one thread for each of its numbers.
    unsafe { stream.launch_builder(&kernel).arg(&mut buffer).launch(config) }?;
    Ok(stream.clone_dtoh(&buffer)?)
}
