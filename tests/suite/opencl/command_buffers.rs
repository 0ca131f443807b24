//! One command-buffer program on every revision, through the fallback table.

use std::ptr::{null, null_mut};

use capgen_opencl::*;
use capgen_tests::installed::Icd;

use super::bench::{Bench, create, info, on};

#[test]
fn one_command_buffer_program_runs_on_every_revision() {
    on(&[Icd::OldPocl, Icd::Pocl, Icd::Intel], |icd| unsafe {
        let bench = Bench::new(&Options::new());
        assert_eq!(bench.route("clCommandFillBufferKHR") == Route::Fallback, icd == Icd::OldPocl);
        assert_eq!(bench.device.is_cl_khr_command_buffer_supported(), icd != Icd::OldPocl);
        let (cl, a, b, mut filled) =
            (bench.cl(), bench.buffer(&[1, 2, 3, 4]), bench.buffer(&[0; 4]), 0);
        let commands =
            create(|status| cl.clCreateCommandBufferKHR(1, &bench.queue, null(), status).unwrap());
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
            create(|status| {
                cl.clCreateImage(
                    bench.context,
                    CL_MEM_READ_WRITE,
                    &format,
                    &desc,
                    null_mut(),
                    status,
                )
            })
        });
        let commands =
            create(|status| cl.clCreateCommandBufferKHR(1, &bench.queue, null(), status).unwrap());
        let [zero, one, all, word, far]: [*const usize; 5] =
            [&[0, 0, 0], &[1, 1, 1], &[4, 1, 1], &[4, 1, 1], &[24, 0, 0]]
                .map(|triple| triple.as_ptr());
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
        assert!(statuses.iter().all(|status| *status == Ok(CL_SUCCESS)), "{statuses:?}");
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
        let filled = with.clCommandSVMMemFillKHR(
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
        );
        assert_eq!(filled, Ok(CL_SUCCESS));
    }
    assert_eq!(fake.take_log(), ["copy 3 from 2 to 1 after 4", "fill 4 at 1 with 3 at 2 after 5"]);
}

#[test]
fn state_2_is_pending_on_revision_0_9_6_as_the_constants_docs_say() {
    on(&[Icd::Pocl], |_| unsafe {
        let bench = Bench::new(&Options::new());
        assert_eq!(bench.device.revision("cl_khr_command_buffer"), Some(Version::of([0, 9, 6])));
        let cl = bench.device.cl_version_1_1().unwrap();
        let table = bench.device.cl_khr_command_buffer().unwrap();
        let commands =
            create(|status| table.clCreateCommandBufferKHR(1, &bench.queue, null(), status));
        let state = || -> cl_command_buffer_state_khr {
            let query = CL_COMMAND_BUFFER_STATE_KHR;
            info(|size, to| table.clGetCommandBufferInfoKHR(commands, query, size, to, null_mut()))
        };
        // An empty one is never pending.
        let (queue, point, handle) = (null_mut(), null_mut(), null_mut());
        table
            .clCommandBarrierWithWaitListKHR(commands, queue, null(), 0, null(), point, handle)
            .result()
            .unwrap();
        table.clFinalizeCommandBufferKHR(commands).result().unwrap();
        assert_eq!(state(), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
        let gate = create(|status| cl.clCreateUserEvent(bench.context, status));
        let status = table.clEnqueueCommandBufferKHR(0, null_mut(), commands, 1, &gate, null_mut());
        assert_eq!((status, state()), (CL_SUCCESS, CL_COMMAND_BUFFER_STATE_FINALIZED_KHR));
        cl.clSetUserEventStatus(gate, 0).result().unwrap();
        cl.clFinish(bench.queue).result().unwrap();
    });
    let enums = capgen_tests::root().join("bindings/opencl/src/types/enums.rs");
    let enums = std::fs::read_to_string(enums).unwrap();
    let (above, _) = enums.split_once("pub const CL_COMMAND_BUFFER_STATE_FINALIZED_KHR:").unwrap();
    capgen_tests::assert_has!(
        above.rsplit("pub const ").next().unwrap(),
        "/// 2\n",
        "0.9.8",
        "pending"
    );
}
