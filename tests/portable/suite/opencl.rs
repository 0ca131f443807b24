//! The first OpenCL device, which is a real driver's.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use capgen_opencl::*;

/// A device with a context and a queue, which last as long as the process.
struct Bench {
    device: Device,
    context: cl_context,
    queue: cl_command_queue,
}

#[track_caller]
fn create<T>(call: impl FnOnce(*mut cl_status) -> T) -> T {
    let mut status = cl_status(1);
    let object = call(&mut status);
    assert_eq!(status, CL_SUCCESS);
    object
}

#[track_caller]
fn ok(status: cl_status) {
    assert_eq!(status, CL_SUCCESS);
}

impl Bench {
    fn new(options: &Options) -> Self {
        let device = load_with_options(options).unwrap().devices()[0].clone();
        let (cl, id) = (device.with_fallbacks().unwrap(), device.raw());
        let context = create(|status| unsafe {
            cl.clCreateContext(null(), 1, &id, None, null_mut(), status)
        });
        let queue = create(|status| unsafe {
            cl.clCreateCommandQueueWithProperties(context, id, null(), status)
        });
        Self { device, context, queue }
    }

    /// What a buffer of eight nines holds after `work`.
    fn after(&self, work: impl FnOnce(cl_mem)) -> [u32; 8] {
        let (cl, mut words) = (self.device.with_fallbacks().unwrap(), [9_u32; 8]);
        let (host, copy) = (words.as_mut_ptr().cast(), CL_MEM_COPY_HOST_PTR);
        unsafe {
            let buffer = create(|status| {
                cl.clCreateBufferWithProperties(self.context, null(), copy, 32, host, status)
            });
            work(buffer);
            ok(cl.clFinish(self.queue));
            let (queue, no_event) = (self.queue, null_mut());
            ok(cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 32, host, 0, null(), no_event));
        }
        words
    }
}

/// A device's text, by a plain call.
pub fn text_of(device: &Device, name: cl_device_info) -> String {
    let (cl, mut bytes) = (device.cl_version_1_0().unwrap(), vec![0_u8; 1 << 16]);
    let (room, to) = (bytes.len(), bytes.as_mut_ptr().cast());
    ok(unsafe { cl.clGetDeviceInfo(device.raw(), name, room, to, null_mut()) });
    CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap().to_owned()
}

#[test]
fn verdicts_agree_with_what_the_driver_says() {
    let opencl = load().unwrap();
    let device = &opencl.devices()[0];
    assert_eq!(device.name(), text_of(device, CL_DEVICE_NAME).trim());
    let version = format!("OpenCL {}", device.version().unwrap());
    assert!(text_of(device, CL_DEVICE_VERSION).starts_with(&version), "{version}");
    let advertised = text_of(device, CL_DEVICE_EXTENSIONS);
    let verdicts = [
        ("cl_khr_fp64", device.is_cl_khr_fp64_supported()),
        ("cl_khr_command_buffer", device.is_cl_khr_command_buffer_supported()),
        ("cl_intel_unified_shared_memory", device.is_cl_intel_unified_shared_memory_supported()),
        ("cl_qcom_ext_host_ptr", device.is_cl_qcom_ext_host_ptr_supported()),
    ];
    for (name, is_supported) in verdicts {
        assert_eq!(is_supported, advertised.split(' ').any(|listed| listed == name), "{name}");
    }
    assert!(verdicts[0].1 && !verdicts[3].1);
}

#[test]
fn an_emulated_fill_does_what_the_native_one_does() {
    let old = Options::new().max_version(Version::new(1, 1));
    for (options, route) in [(Options::new(), Route::Native), (old, Route::Fallback)] {
        let bench = Bench::new(&options);
        assert_eq!(bench.device.function("clEnqueueFillBuffer").unwrap().route(), route);
        let (cl, pattern) = (bench.device.with_fallbacks().unwrap(), [1_u32, 2]);
        let words = bench.after(|buffer| unsafe {
            let (queue, pattern, mut filled) = (bench.queue, pattern.as_ptr().cast(), null_mut());
            ok(cl.clEnqueueFillBuffer(queue, buffer, pattern, 8, 8, 16, 0, null(), &mut filled));
            ok(cl.clEnqueueBarrierWithWaitList(queue, 1, &filled, null_mut()));
        });
        assert_eq!(words, [9, 9, 1, 2, 1, 2, 9, 9], "{route:?}");
    }
}

#[test]
fn a_kernel_sees_vectors_where_rust_puts_them() {
    #[repr(C)]
    struct Mixed(cl_char, cl_long2, cl_char, cl_float3, cl_uchar2, cl_uint8);
    let mut source = c"
        typedef struct { char a; long2 b; char c; float3 d; uchar2 e; uint8 f; } Mixed;
        kernel void copy(global uint *out, Mixed it, uint4 alone) {
            vstore8((uint8)(sizeof it, it.a, it.b.y, it.c, it.d.z, it.e.y, it.f.s7, alone.w), 0, out);
        }"
    .as_ptr();
    let (longs, floats) = (cl_long2 { s: [0, 2] }, cl_float3 { s: [0.0, 0.0, 4.0, 0.0] });
    let mixed = Mixed(1, longs, 3, floats, cl_uchar2 { s: [0, 5] }, cl_uint8 { s: [6; 8] });
    let alone = cl_uint4 { s: [0, 0, 0, 7] };

    let bench = Bench::new(&Options::new());
    let cl = bench.device.cl_version_1_0().unwrap();
    let words = bench.after(|buffer| unsafe {
        let program = create(|status| {
            cl.clCreateProgramWithSource(bench.context, 1, &mut source, null(), status)
        });
        ok(cl.clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = create(|status| cl.clCreateKernel(program, c"copy".as_ptr(), status));
        ok(cl.clSetKernelArg(kernel, 0, size_of_val(&buffer), (&raw const buffer).cast()));
        ok(cl.clSetKernelArg(kernel, 1, size_of_val(&mixed), (&raw const mixed).cast()));
        ok(cl.clSetKernelArg(kernel, 2, size_of_val(&alone), (&raw const alone).cast()));
        ok(cl.clEnqueueTask(bench.queue, kernel, 0, null(), null_mut()));
    });
    assert_eq!(words, [size_of::<Mixed>() as u32, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_file_that_is_no_library_is_an_error_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let (absent, text) = (folder.path().join("absent.dll"), folder.path().join("text.dll"));
    std::fs::write(&text, "not a library").unwrap();
    for path in [absent, text] {
        let why = unsafe { load_from(&path) }.unwrap_err().to_string();
        assert!(why.contains(path.to_str().unwrap()), "{why}");
    }
}
