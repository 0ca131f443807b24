//! Multiplies two matrices with cuBLAS on a stream of the CUDA bindings, or says why it can't. Both
//! crates need their `calls` feature.

use std::error::Error;

use capgen_cuda::{CU_CTX_SCHED_AUTO, CU_STREAM_NON_BLOCKING};
use cublas_bindings::CUBLAS_OP_N;

/// Two by two, with one column after the other.
type Matrix = [f32; 4];

fn multiply(a: &Matrix, b: &Matrix) -> Result<Matrix, Box<dyn Error>> {
    let library = cublas_bindings::load()?;
    println!("cuBLAS {}", library.version().ok_or("it has no version")?);
    let cublas = library.calls()?;

    let driver = capgen_cuda::load()?;
    let device = driver.devices()?.first().ok_or("there is no device")?;
    let (cuda, mut product) = (device.calls()?, Matrix::default());
    // SAFETY: the context and the stream outlive the handle, and each matrix has its own memory.
    unsafe {
        let context = cuda.ctx_create_v2(CU_CTX_SCHED_AUTO, device)?;
        let stream = cuda.stream_create(&context, CU_STREAM_NON_BLOCKING)?;
        let allocate = || cuda.mem_alloc(&context, size_of::<Matrix>());
        let (left, right, result) = (allocate()?, allocate()?, allocate()?);
        cuda.memcpy_htod(left.raw(), a)?;
        cuda.memcpy_htod(right.raw(), b)?;

        let handle = cublas.create()?;
        cublas.set_stream(&handle, stream.raw())?;
        assert_eq!(cublas.get_stream(&handle)?, stream.raw());

        // The driver gives a device's addresses as numbers, and cuBLAS takes them as pointers.
        let [a, b, c] = [&left, &right, &result].map(|memory| memory.raw() as *mut f32);
        cublas.sgemm(&handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &1.0, a, 2, b, 2, &0.0, c, 2)?;
        cuda.stream_synchronize(Some(&stream))?;
        cuda.memcpy_dtoh(&mut product, result.raw())?;
    }
    Ok(product)
}

fn main() {
    match multiply(&[1.0, 2.0, 3.0, 4.0], &[5.0, 6.0, 7.0, 8.0]) {
        Ok(product) => println!("the product is {product:?}"),
        Err(why) => println!("doing without cuBLAS: {why}"),
    }
}
