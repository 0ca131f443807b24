//! Every shipped fallback on real drivers, forced by a mask, beside the native call.

use std::ptr::{null, null_mut};

use capgen_opencl::*;
use capgen_tests::installed::{self, Icd};
use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, need};

use super::bench::{Bench, create, info, on, refusal};

pub fn only_1_1() -> Options {
    Options::new().max_version(Version::new(1, 1)).disable("cl_khr_create_command_queue")
}

/// What each emulated function did, in a form that two routes must agree on.
unsafe fn outcomes(bench: &Bench) -> Vec<u64> {
    let (cl, Bench { context, queue, .. }, mut seen) = (bench.cl(), bench, Vec::new());
    unsafe {
        let properties = [CL_QUEUE_PROPERTIES.0.into(), CL_QUEUE_PROFILING_ENABLE.0, 0];
        let other = create(|status| {
            cl.clCreateCommandQueueWithProperties(
                *context,
                bench.device.raw(),
                properties.as_ptr(),
                status,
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
        let sampler = create(|status| {
            cl.clCreateSamplerWithProperties(*context, properties.as_ptr(), status)
        });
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
            let image = create(|status| {
                cl.clCreateImageWithProperties(
                    *context,
                    null(),
                    CL_MEM_COPY_HOST_PTR,
                    &format,
                    &desc,
                    host,
                    status,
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
    on(&Icd::WITH_A_DEVICE, |icd| {
        let (native, emulated) = (Bench::new(&Options::new()), Bench::new(&only_1_1()));
        let from_1_2 = [
            "clCreateImage",
            "clEnqueueFillBuffer",
            "clEnqueueMarkerWithWaitList",
            "clEnqueueBarrierWithWaitList",
        ];
        let later = ["CommandQueue", "Sampler", "Buffer", "Image"]
            .map(|kind| format!("clCreate{kind}WithProperties"));
        for name in from_1_2.into_iter().chain(later.iter().map(String::as_str)) {
            assert_eq!(emulated.route(name), Route::Fallback, "{name}");
            let is_native = match icd {
                Icd::Clover => false,
                Icd::Oclgrind => from_1_2.contains(&name),
                _ => true,
            };
            assert_eq!(native.route(name) == Route::Native, is_native, "{name}");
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
            refusal(|status| {
                cl.clCreateCommandQueueWithProperties(context, device, list.as_ptr(), status)
            })
        };
        assert_eq!(queue(&[CL_QUEUE_PRIORITY_KHR, 1, 0]), CL_INVALID_VALUE);
        assert_eq!(
            queue(&[CL_QUEUE_PROPERTIES.0.into(), CL_QUEUE_ON_DEVICE.0, 0]),
            CL_INVALID_QUEUE_PROPERTIES
        );
        let sized = [CL_QUEUE_PROPERTIES.0.into(), 5, CL_QUEUE_SIZE.0.into(), 16, 0];
        assert_eq!(queue(&sized), CL_INVALID_QUEUE_PROPERTIES);
        let odd = [CL_SAMPLER_LOD_MIN_KHR, 1, 0];
        assert_eq!(
            refusal(|status| cl.clCreateSamplerWithProperties(context, odd.as_ptr(), status)),
            CL_INVALID_VALUE
        );
        let flags = CL_MEM_READ_WRITE;
        assert_eq!(
            refusal(|status| cl.clCreateBufferWithProperties(
                context,
                odd.as_ptr(),
                flags,
                4,
                null_mut(),
                status
            )),
            CL_INVALID_PROPERTY
        );
        let desc = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE1D,
            image_width: 4,
            ..Default::default()
        };
        assert_eq!(
            refusal(|status| cl.clCreateImage(context, flags, null(), &desc, null_mut(), status)),
            CL_INVALID_IMAGE_DESCRIPTOR
        );
    });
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
            bench.kernel(create(|status| {
                bench
                    .cl()
                    .clCreateProgramWithIL(bench.context, il.as_ptr().cast(), il.len(), status)
                    .unwrap()
            }));
        }
        if icd == Icd::Pocl {
            assert_eq!(
                ["clCreateCommandQueueWithProperties", "clGetKernelSubGroupInfo"]
                    .map(|name| old.route(name)),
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
