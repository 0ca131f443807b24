//! A real device, set up for work.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use capgen_opencl::*;
use capgen_tests::installed::{Icd, Vendors};
use capgen_tests::need;
use capgen_tests::process::isolated;

/// A device with a context and a queue. They last as long as the test's own process.
pub struct Bench {
    pub device: Device,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

#[track_caller]
pub fn create<T>(call: impl FnOnce(*mut cl_status) -> T) -> T {
    let mut status = cl_status(1);
    let object = call(&mut status);
    assert_eq!(status, CL_SUCCESS);
    object
}

pub fn refusal<T>(call: impl FnOnce(*mut cl_status) -> *mut T) -> cl_status {
    let mut status = CL_SUCCESS;
    assert!(call(&mut status).is_null());
    status
}

#[track_caller]
pub fn info<T: Default>(call: impl FnOnce(usize, *mut c_void) -> cl_status) -> T {
    let mut value = T::default();
    assert_eq!(call(size_of::<T>(), (&raw mut value).cast()), CL_SUCCESS);
    value
}

impl Bench {
    pub fn new(options: &Options) -> Self {
        let device = load_with_options(options).unwrap().devices()[0].clone();
        let cl = device.with_fallbacks().unwrap();
        let context = create(|status| unsafe {
            cl.clCreateContext(null(), 1, &device.raw(), None, null_mut(), status)
        });
        let queue = create(|status| unsafe {
            cl.clCreateCommandQueueWithProperties(context, device.raw(), null(), status)
        });
        Self { device, context, queue }
    }

    pub fn cl(&self) -> Fallbacks<'_> {
        self.device.with_fallbacks().unwrap()
    }

    pub fn route(&self, function: &str) -> Route {
        self.device.function(function).unwrap().route()
    }

    pub fn buffer(&self, words: &[u32]) -> cl_mem {
        let (bytes, host) = (size_of_val(words), words.as_ptr().cast_mut().cast());
        create(|status| unsafe {
            self.cl().clCreateBufferWithProperties(
                self.context,
                null(),
                CL_MEM_COPY_HOST_PTR,
                bytes,
                host,
                status,
            )
        })
    }

    pub fn read(&self, buffer: cl_mem, count: usize) -> Vec<u32> {
        let mut words = vec![0; count];
        let to = words.as_mut_ptr().cast();
        unsafe {
            self.cl().clEnqueueReadBuffer(
                self.queue,
                buffer,
                CL_TRUE,
                0,
                count * 4,
                to,
                0,
                null(),
                null_mut(),
            )
        }
        .result()
        .unwrap();
        words
    }

    pub fn kernel(&self, program: cl_program) -> cl_kernel {
        unsafe { self.cl().clBuildProgram(program, 0, null(), null(), None, null_mut()) }
            .result()
            .unwrap();
        create(|status| unsafe { self.cl().clCreateKernel(program, c"nothing".as_ptr(), status) })
    }

    pub fn plain_kernel(&self) -> cl_kernel {
        let mut source = c"kernel void nothing(void) {}".as_ptr();
        self.kernel(create(|status| unsafe {
            self.cl().clCreateProgramWithSource(self.context, 1, &mut source, null(), status)
        }))
    }
}

pub fn on(icds: &[Icd], body: impl Fn(Icd)) {
    for &icd in icds {
        let vendors = need!(Vendors::of(&[icd]), continue);
        isolated(&format!("{icd:?}"), |child| _ = vendors.select(child), || body(icd));
    }
}
