//! Saxpy with OpenCL, from 1.0 on, through a command buffer where there is one.

use std::ptr::{null, null_mut};

use capgen_opencl::*;

use crate::{A, B, Outcome, Release};

const SOURCE: &std::ffi::CStr = c"
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}";

/// Computes on the first device.
pub fn saxpy(x: &[f32]) -> Outcome {
    let opencl = load()?;
    let device = opencl.devices().first().ok_or("there is no device")?;
    let cl = device.with_fallbacks()?;
    println!("device: {}", device.name());
    match device.function("clCreateCommandQueueWithProperties")?.symbol() {
        Some(symbol) => println!("queue: {symbol}"),
        None => println!("queue: clCreateCommandQueue, as in OpenCL 1.2"),
    }

    let (id, bytes, mut y) = (device.raw(), size_of_val(x), vec![0.0_f32; x.len()]);
    let (b, b_bytes) = (std::ptr::from_ref(&B).cast(), size_of::<f32>());
    // SAFETY: each handle is checked before it is used, and each size is that of its buffer.
    unsafe {
        let context =
            create(|status| cl.clCreateContext(null(), 1, &id, None, null_mut(), status))?;
        let _context = Release(|| _ = cl.clReleaseContext(context));
        let queue =
            create(|status| cl.clCreateCommandQueueWithProperties(context, id, null(), status))?;
        let _queue = Release(|| _ = cl.clReleaseCommandQueue(queue));
        let program = create(|it| {
            cl.clCreateProgramWithSource(context, 1, &mut SOURCE.as_ptr(), null(), it)
        })?;
        let _program = Release(|| _ = cl.clReleaseProgram(program));
        cl.clBuildProgram(program, 1, &id, null(), None, null_mut()).result()?;
        let kernel = create(|status| cl.clCreateKernel(program, c"saxpy".as_ptr(), status))?;
        let _kernel = Release(|| _ = cl.clReleaseKernel(kernel));

        let (copy, host) = (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, x.as_ptr().cast_mut().cast());
        let xs = create(|status| cl.clCreateBuffer(context, copy, bytes, host, status))?;
        let _xs = Release(|| _ = cl.clReleaseMemObject(xs));
        let ys = create(|status| {
            cl.clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, null_mut(), status)
        })?;
        let _ys = Release(|| _ = cl.clReleaseMemObject(ys));
        cl.clSetKernelArg(kernel, 0, size_of::<f32>(), std::ptr::from_ref(&A).cast()).result()?;
        cl.clSetKernelArg(kernel, 1, size_of::<cl_mem>(), (&raw const xs).cast()).result()?;
        cl.clSetKernelArg(kernel, 2, size_of::<cl_mem>(), (&raw const ys).cast()).result()?;

        match device.cl_khr_command_buffer() {
            Ok(khr) => {
                let commands =
                    create(|status| khr.clCreateCommandBufferKHR(1, &queue, null(), status))?;
                let _commands = Release(|| _ = khr.clReleaseCommandBufferKHR(commands));
                let (own_queue, mut filled) = (null_mut(), 0);
                #[rustfmt::skip]
                khr.clCommandFillBufferKHR(
                    commands, own_queue, null(), ys, b, b_bytes, 0, bytes, 0, null(), &mut filled, null_mut(),
                ).result()?;
                #[rustfmt::skip]
                khr.clCommandNDRangeKernelKHR(
                    commands, own_queue, null(), kernel, 1, null(), &x.len(), null(), 1, &filled, null_mut(), null_mut(),
                ).result()?;
                khr.clFinalizeCommandBufferKHR(commands).result()?;
                khr.clEnqueueCommandBufferKHR(0, null_mut(), commands, 0, null(), null_mut())
                    .result()?;
                cl.clFinish(queue).result()?;
                println!("command buffer: recorded a fill and the kernel");
            }
            Err(why) => {
                println!("no command buffer: {why}");
                cl.clEnqueueFillBuffer(queue, ys, b, b_bytes, 0, bytes, 0, null(), null_mut())
                    .result()?;
                cl.clEnqueueNDRangeKernel(
                    queue,
                    kernel,
                    1,
                    null(),
                    &x.len(),
                    null(),
                    0,
                    null(),
                    null_mut(),
                )
                .result()?;
            }
        }
        cl.clEnqueueReadBuffer(
            queue,
            ys,
            CL_TRUE,
            0,
            bytes,
            y.as_mut_ptr().cast(),
            0,
            null(),
            null_mut(),
        )
        .result()?;
    }
    Ok(y)
}

/// Calls a function that reports through `errcode_ret`.
fn create<T>(call: impl FnOnce(*mut cl_status) -> T) -> Result<T, cl_status> {
    let mut status = CL_SUCCESS;
    let object = call(&mut status);
    status.result().map(|()| object)
}
