//! Every shipped fallback on real drivers, forced by a mask, beside the native call.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use capgen_opencl::*;
use capgen_tests::installed::{self, Icd, Vendors};
use capgen_tests::process::{Run, command, isolated};
use capgen_tests::{Scratch, need};

/// A device with a context and a queue. They last as long as the test's own process.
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

fn refusal<T>(call: impl FnOnce(*mut cl_status) -> *mut T) -> cl_status {
    let mut status = CL_SUCCESS;
    assert!(call(&mut status).is_null());
    status
}

#[track_caller]
fn info<T: Default>(call: impl FnOnce(usize, *mut c_void) -> cl_status) -> T {
    let mut value = T::default();
    assert_eq!(call(size_of::<T>(), (&raw mut value).cast()), CL_SUCCESS);
    value
}

impl Bench {
    fn new(options: &Options) -> Self {
        let device = load_with_options(options).unwrap().devices()[0].clone();
        let cl = device.with_fallbacks().unwrap();
        let context = create(|it| unsafe {
            cl.clCreateContext(null(), 1, &device.raw(), None, null_mut(), it)
        });
        let queue = create(|it| unsafe {
            cl.clCreateCommandQueueWithProperties(context, device.raw(), null(), it)
        });
        Self { device, context, queue }
    }

    fn cl(&self) -> Fallbacks<'_> {
        self.device.with_fallbacks().unwrap()
    }

    fn route(&self, function: &str) -> Route {
        self.device.function(function).unwrap().route()
    }

    fn buffer(&self, words: &[u32]) -> cl_mem {
        let (bytes, host) = (size_of_val(words), words.as_ptr().cast_mut().cast());
        create(|it| unsafe {
            self.cl().clCreateBufferWithProperties(
                self.context,
                null(),
                CL_MEM_COPY_HOST_PTR,
                bytes,
                host,
                it,
            )
        })
    }

    fn read(&self, buffer: cl_mem, count: usize) -> Vec<u32> {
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

    fn kernel(&self, program: cl_program) -> cl_kernel {
        unsafe { self.cl().clBuildProgram(program, 0, null(), null(), None, null_mut()) }
            .result()
            .unwrap();
        create(|it| unsafe { self.cl().clCreateKernel(program, c"nothing".as_ptr(), it) })
    }

    fn plain_kernel(&self) -> cl_kernel {
        let mut source = c"kernel void nothing(void) {}".as_ptr();
        self.kernel(create(|it| unsafe {
            self.cl().clCreateProgramWithSource(self.context, 1, &mut source, null(), it)
        }))
    }
}

fn on(icds: &[Icd], body: impl Fn(Icd)) {
    for &icd in icds {
        let vendors = need!(Vendors::of(&[icd]));
        isolated(&format!("{icd:?}"), |child| _ = vendors.select(child), || body(icd));
    }
}

fn only_1_1() -> Options {
    Options::new().max_version(Version::new(1, 1)).disable("cl_khr_create_command_queue")
}

/// What each emulated function did, in a form that two routes must agree on.
unsafe fn outcomes(bench: &Bench) -> Vec<u64> {
    let (cl, Bench { context, queue, .. }, mut seen) = (bench.cl(), bench, Vec::new());
    unsafe {
        let properties = [CL_QUEUE_PROPERTIES.0.into(), CL_QUEUE_PROFILING_ENABLE.0, 0];
        let other = create(|it| {
            cl.clCreateCommandQueueWithProperties(
                *context,
                bench.device.raw(),
                properties.as_ptr(),
                it,
            )
        });
        seen.push(info(|size, to| {
            cl.clGetCommandQueueInfo(other, CL_QUEUE_PROPERTIES, size, to, null_mut())
        }));

        let properties = [
            CL_SAMPLER_NORMALIZED_COORDS.0,
            CL_FALSE.0,
            CL_SAMPLER_FILTER_MODE.0,
            CL_FILTER_LINEAR.0,
            0,
        ]
        .map(u64::from);
        let sampler =
            create(|it| cl.clCreateSamplerWithProperties(*context, properties.as_ptr(), it));
        for name in
            [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE]
        {
            seen.push(
                info::<u32>(|size, to| cl.clGetSamplerInfo(sampler, name, size, to, null_mut()))
                    .into(),
            );
        }

        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNSIGNED_INT8,
        };
        for (image_type, image_depth) in [(CL_MEM_OBJECT_IMAGE2D, 1), (CL_MEM_OBJECT_IMAGE3D, 2)] {
            let desc = cl_image_desc {
                image_type,
                image_width: 2,
                image_height: 3,
                image_depth,
                ..Default::default()
            };
            let (mut pixels, mut back) = (Vec::from_iter(1..=12_u32), [0_u32; 12]);
            let host = pixels.as_mut_ptr().cast();
            let image = create(|it| {
                cl.clCreateImageWithProperties(
                    *context,
                    null(),
                    CL_MEM_COPY_HOST_PTR,
                    &format,
                    &desc,
                    host,
                    it,
                )
            });
            let (origin, region, to) = ([0; 3], [2, 3, image_depth], back.as_mut_ptr().cast());
            cl.clEnqueueReadImage(
                *queue,
                image,
                CL_TRUE,
                origin.as_ptr(),
                region.as_ptr(),
                0,
                0,
                to,
                0,
                null(),
                null_mut(),
            )
            .result()
            .unwrap();
            seen.extend(back.map(u64::from));
        }

        let (buffer, pattern) = (bench.buffer(&[9; 8]), [1_u32, 2]);
        let [mut filled, mut marked, mut barred] = [null_mut(); 3];
        cl.clEnqueueFillBuffer(
            *queue,
            buffer,
            pattern.as_ptr().cast(),
            8,
            8,
            16,
            0,
            null(),
            &mut filled,
        )
        .result()
        .unwrap();
        cl.clEnqueueMarkerWithWaitList(*queue, 1, &filled, &mut marked).result().unwrap();
        cl.clEnqueueBarrierWithWaitList(*queue, 1, &marked, &mut barred).result().unwrap();
        cl.clWaitForEvents(1, &barred).result().unwrap();
        seen.extend(bench.read(buffer, 8).into_iter().map(u64::from));
    }
    seen
}

#[test]
fn emulation_gives_what_the_native_calls_give() {
    on(&Icd::WORKING, |icd| {
        let (native, emulated) = (Bench::new(&Options::new()), Bench::new(&only_1_1()));
        let from_1_2 = [
            "clCreateImage",
            "clEnqueueFillBuffer",
            "clEnqueueMarkerWithWaitList",
            "clEnqueueBarrierWithWaitList",
        ];
        let later = ["CommandQueue", "Sampler", "Buffer", "Image"]
            .map(|it| format!("clCreate{it}WithProperties"));
        for name in from_1_2.into_iter().chain(later.iter().map(String::as_str)) {
            assert_eq!(emulated.route(name), Route::Fallback, "{name}");
            assert_eq!(
                native.route(name) == Route::Native,
                icd != Icd::Oclgrind || from_1_2.contains(&name),
                "{name}"
            );
        }
        let seen = unsafe { outcomes(&emulated) };
        assert_eq!(seen, unsafe { outcomes(&native) });
        assert_eq!(seen[..6], [2, 0, CL_ADDRESS_CLAMP.0.into(), CL_FILTER_LINEAR.0.into(), 1, 2]);
        assert_eq!(seen[seen.len() - 8..], [9, 9, 1, 2, 1, 2, 9, 9]);
        assert!(emulated.device.function("clEnqueueFillBuffer").unwrap().timing().is_some());
    });
}

#[test]
fn what_can_not_be_kept_is_refused_and_nothing_is_dropped() {
    on(&[Icd::OldPocl], |_| unsafe {
        let bench = Bench::new(&only_1_1());
        let (cl, context, device) = (bench.cl(), bench.context, bench.device.raw());
        let queue = |list: &[u64]| {
            refusal(|it| cl.clCreateCommandQueueWithProperties(context, device, list.as_ptr(), it))
        };
        assert_eq!(queue(&[CL_QUEUE_PRIORITY_KHR, 1, 0]), CL_INVALID_VALUE);
        assert_eq!(
            queue(&[CL_QUEUE_PROPERTIES.0.into(), CL_QUEUE_ON_DEVICE.0, 0]),
            CL_INVALID_QUEUE_PROPERTIES
        );
        let odd = [CL_SAMPLER_LOD_MIN_KHR, 1, 0];
        assert_eq!(
            refusal(|it| cl.clCreateSamplerWithProperties(context, odd.as_ptr(), it)),
            CL_INVALID_VALUE
        );
        let flags = CL_MEM_READ_WRITE;
        assert_eq!(
            refusal(|it| cl.clCreateBufferWithProperties(
                context,
                odd.as_ptr(),
                flags,
                4,
                null_mut(),
                it
            )),
            CL_INVALID_PROPERTY
        );
        let desc = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE1D,
            image_width: 4,
            ..Default::default()
        };
        assert_eq!(
            refusal(|it| cl.clCreateImage(context, flags, null(), &desc, null_mut(), it)),
            CL_INVALID_IMAGE_DESCRIPTOR
        );

        // More than one chunk of the fill.
        let (count, seven) = (3 << 19, std::ptr::from_ref(&7_u32).cast());
        let buffer = bench.buffer(&vec![0; count]);
        let fill = |bytes| {
            cl.clEnqueueFillBuffer(bench.queue, buffer, seven, 4, 0, bytes, 0, null(), null_mut())
        };
        assert_eq!((fill(count * 4 + 4), bench.read(buffer, 1)), (CL_INVALID_VALUE, vec![0]));
        assert!(
            fill(count * 4) == CL_SUCCESS
                && bench.read(buffer, count).iter().all(|word| *word == 7)
        );
    });
}

#[test]
fn one_command_buffer_program_runs_on_every_revision() {
    on(&[Icd::OldPocl, Icd::Pocl, Icd::Intel], |icd| unsafe {
        let bench = Bench::new(&Options::new());
        assert_eq!(bench.route("clCommandFillBufferKHR") == Route::Fallback, icd == Icd::OldPocl);
        assert_eq!(bench.device.is_cl_khr_command_buffer_supported(), icd != Icd::OldPocl);
        let (cl, a, b, mut filled) =
            (bench.cl(), bench.buffer(&[1, 2, 3, 4]), bench.buffer(&[0; 4]), 0);
        let commands =
            create(|it| cl.clCreateCommandBufferKHR(1, &bench.queue, null(), it).unwrap());
        let seven = std::ptr::from_ref(&7_u32).cast();
        let statuses = [
            cl.clCommandFillBufferKHR(
                commands,
                null_mut(),
                null(),
                a,
                seven,
                4,
                4,
                8,
                0,
                null(),
                &mut filled,
                null_mut(),
            ),
            cl.clCommandCopyBufferKHR(
                commands,
                null_mut(),
                [0].as_ptr(),
                a,
                b,
                0,
                4,
                12,
                1,
                &filled,
                null_mut(),
                null_mut(),
            ),
        ];
        assert_eq!(statuses, [Ok(CL_SUCCESS), Ok(CL_SUCCESS)]);
        let with_property = cl.clCommandBarrierWithWaitListKHR(
            commands,
            null_mut(),
            [0x7777, 1, 0].as_ptr(),
            0,
            null(),
            null_mut(),
            null_mut(),
        );
        assert!(icd != Icd::OldPocl || with_property == Ok(CL_INVALID_VALUE));
        assert_eq!(cl.clFinalizeCommandBufferKHR(commands), Ok(CL_SUCCESS));
        assert_eq!(
            cl.clEnqueueCommandBufferKHR(0, null_mut(), commands, 0, null(), null_mut()),
            Ok(CL_SUCCESS)
        );
        assert_eq!(bench.read(b, 4), [0, 1, 7, 7]);

        let masked = Bench::new(&Options::new().disable("cl_khr_command_buffer"));
        assert_eq!(crate::key(masked.cl().clRetainCommandBufferKHR(commands)), "disabled");
    });
}

#[test]
fn the_other_recording_functions_are_adapted_too() {
    on(&[Icd::OldPocl, Icd::Pocl], |_| unsafe {
        let bench = Bench::new(&Options::new());
        let (cl, from, to) = (bench.cl(), bench.buffer(&[1, 2, 3, 4]), bench.buffer(&[0; 8]));
        let format = cl_image_format {
            image_channel_order: CL_R,
            image_channel_data_type: CL_UNSIGNED_INT32,
        };
        let desc = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: 4,
            image_height: 1,
            ..Default::default()
        };
        let [a, b] = [(); 2].map(|()| {
            create(|it| {
                cl.clCreateImage(bench.context, CL_MEM_READ_WRITE, &format, &desc, null_mut(), it)
            })
        });
        let commands =
            create(|it| cl.clCreateCommandBufferKHR(1, &bench.queue, null(), it).unwrap());
        let [zero, one, all, word, far]: [*const usize; 5] =
            [&[0, 0, 0], &[1, 1, 1], &[4, 1, 1], &[4, 1, 1], &[24, 0, 0]].map(|it| it.as_ptr());
        let (own, none, colour) = (null_mut(), null(), [9_u32; 4]);
        let statuses = [
            cl.clCommandCopyBufferToImageKHR(
                commands,
                own,
                none,
                from,
                a,
                0,
                zero,
                all,
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clCommandFillImageKHR(
                commands,
                own,
                none,
                a,
                colour.as_ptr().cast(),
                zero,
                one,
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clCommandBarrierWithWaitListKHR(
                commands,
                own,
                none,
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clCommandCopyImageKHR(
                commands,
                own,
                none,
                a,
                b,
                zero,
                zero,
                all,
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clCommandCopyImageToBufferKHR(
                commands,
                own,
                none,
                b,
                to,
                zero,
                all,
                4,
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clCommandCopyBufferRectKHR(
                commands,
                own,
                none,
                from,
                to,
                zero,
                far,
                word,
                0,
                0,
                32,
                0,
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clCommandNDRangeKernelKHR(
                commands,
                own,
                none,
                bench.plain_kernel(),
                1,
                null(),
                &1,
                null(),
                0,
                null(),
                null_mut(),
                null_mut(),
            ),
            cl.clFinalizeCommandBufferKHR(commands),
            cl.clRetainCommandBufferKHR(commands),
            cl.clReleaseCommandBufferKHR(commands),
            cl.clEnqueueCommandBufferKHR(0, null_mut(), commands, 0, null(), null_mut()),
        ];
        assert!(statuses.iter().all(|it| *it == Ok(CL_SUCCESS)), "{statuses:?}");
        assert_eq!(bench.read(to, 8), [0, 9, 2, 3, 4, 0, 1, 0]);
        let queues: u32 = info(|size, to| {
            cl.clGetCommandBufferInfoKHR(
                commands,
                CL_COMMAND_BUFFER_NUM_QUEUES_KHR,
                size,
                to,
                null_mut(),
            )
            .unwrap()
        });
        assert_eq!(queues, 1);
    });
}

#[test]
fn the_svm_recording_functions_of_0_9_4_are_adapted_where_there_is_svm() {
    let device = "device; extensions cl_khr_command_buffer; revision cl_khr_command_buffer 36868";
    let fake =
        capgen_tests::fake::Fake::opencl(&format!("platform; {device}; info 0x1053 1; {device}"));
    let opencl = unsafe { load_from(&fake.path) }.unwrap();
    let [with, without] = [0, 1].map(|index| opencl.devices()[index].with_fallbacks().unwrap());
    let [to, from] = [1, 2].map(std::ptr::without_provenance_mut);
    fake.take_log();
    unsafe {
        let copy = |cl: Fallbacks<'_>| {
            cl.clCommandSVMMemcpyKHR(
                null_mut(),
                null_mut(),
                null(),
                to,
                from,
                3,
                4,
                null(),
                null_mut(),
                null_mut(),
            )
        };
        assert!(copy(with).is_ok() && copy(without).is_err());
        with.clCommandSVMMemFillKHR(
            null_mut(),
            null_mut(),
            null(),
            to,
            from,
            3,
            4,
            5,
            null(),
            null_mut(),
            null_mut(),
        )
        .unwrap();
    }
    assert_eq!(fake.take_log(), ["copy 3 from 2 to 1 after 4", "fill 4 at 1 with 3 at 2 after 5"]);
}

#[test]
fn khr_forms_stand_in_for_core_functions() {
    let (assembler, scratch) = (need!(installed::file("pocl/bin/spirv-as")), Scratch::default());
    let source = "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL\n\
        OpEntryPoint Kernel %main \"nothing\"\n%void = OpTypeVoid\n%type = OpTypeFunction %void\n\
        %main = OpFunction %void None %type\n%entry = OpLabel\nOpReturn\nOpFunctionEnd\n";
    let (text, binary) = (scratch.write("k.spvasm", source), scratch.join("k.spv"));
    command(assembler).args(["--target-env", "spv1.0", "-o"]).args([&binary, &text]).out();
    let il = std::fs::read(binary).unwrap();

    on(&[Icd::Pocl, Icd::Intel], |icd| unsafe {
        let (native, old) = (
            Bench::new(&Options::new()),
            Bench::new(&Options::new().max_version(Version::new(1, 2))),
        );
        for (bench, route) in [(&native, Route::Native), (&old, Route::Alias)] {
            assert_eq!(bench.route("clCreateProgramWithIL"), route);
            bench.kernel(create(|it| {
                bench
                    .cl()
                    .clCreateProgramWithIL(bench.context, il.as_ptr().cast(), il.len(), it)
                    .unwrap()
            }));
        }
        if icd == Icd::Pocl {
            assert_eq!(
                ["clCreateCommandQueueWithProperties", "clGetKernelSubGroupInfo"]
                    .map(|it| old.route(it)),
                [Route::Alias; 2]
            );
            let sub_groups = |bench: &Bench| -> usize {
                let (kernel, name, local) =
                    (bench.plain_kernel(), CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [4_usize, 2, 1]);
                let (cl, input) = (bench.cl(), local.as_ptr().cast());
                info(|size, to| {
                    cl.clGetKernelSubGroupInfo(
                        kernel,
                        bench.device.raw(),
                        name,
                        24,
                        input,
                        size,
                        to,
                        null_mut(),
                    )
                    .unwrap()
                })
            };
            assert!(sub_groups(&old) > 0 && sub_groups(&old) == sub_groups(&native));
        } else {
            let (mut by_table, mut by_fallbacks) = (0, 0);
            let table = native.device.cl_version_3_1().unwrap();
            table
                .clGetKernelSuggestedLocalWorkSize(
                    native.queue,
                    native.plain_kernel(),
                    1,
                    null(),
                    &4096,
                    &mut by_table,
                )
                .result()
                .unwrap();
            let status = old.cl().clGetKernelSuggestedLocalWorkSize(
                old.queue,
                old.plain_kernel(),
                1,
                null(),
                &4096,
                &mut by_fallbacks,
            );
            assert!(status == Ok(CL_SUCCESS) && by_table == by_fallbacks && 4096 % by_table == 0);
        }
    });
}
