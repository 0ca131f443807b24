//! The fallbacks, against a fake that notes their calls' arguments.

use std::ptr::null_mut;

use capgen_cuda::*;
use capgen_tests::fake::Fake;

use super::fake::open;

fn device(version: u32) -> (Fake, Device) {
    let fake = Fake::cuda(&format!("version {version}; device; device"));
    let device = open(&fake, Options::new()).devices().unwrap()[1].clone();
    fake.take_log();
    (fake, device)
}

fn handle<T>(number: usize) -> *mut T {
    std::ptr::without_provenance_mut(number)
}

#[test]
fn a_context_is_made_by_the_newest_call_that_keeps_its_parameters() {
    let mut affinity = CUexecAffinityParam::default();
    affinity.param.smCount.val = 12;
    let mut with_affinity = CUctxCreateParams {
        execAffinityParams: &mut affinity,
        numExecAffinityParams: 1,
        ..Default::default()
    };
    let mut with_cig = CUctxCreateParams { cigParams: handle(8), ..Default::default() };
    let create = |version, parameters: *mut CUctxCreateParams| {
        let (fake, device) = device(version);
        let status = unsafe {
            device.with_fallbacks().unwrap().cuCtxCreate_v4(
                &mut null_mut(),
                parameters,
                CU_CTX_MAP_HOST,
                device.raw(),
            )
        };
        (status, fake.take_log().concat())
    };
    assert_eq!(create(11000, null_mut()), (CUDA_SUCCESS, "cuCtxCreate_v2 flags 8 device 1".into()));
    assert_eq!(
        create(11040, &mut with_affinity),
        (CUDA_SUCCESS, "cuCtxCreate_v3 1 of 12 flags 8 device 1".into())
    );
    let mut with_only_a_count =
        CUctxCreateParams { numExecAffinityParams: 1, ..Default::default() };
    assert_eq!(create(11000, &mut with_only_a_count), create(11000, null_mut()));
    assert_eq!(create(11000, &mut with_affinity), (CUDA_ERROR_NOT_SUPPORTED, String::new()));
    assert_eq!(create(12020, &mut with_cig), (CUDA_ERROR_NOT_SUPPORTED, String::new()));
    assert_eq!(create(12050, &mut with_cig), (CUDA_SUCCESS, "cuCtxCreate_v4".into()));
}

#[test]
fn launching_and_timing_pass_every_argument_on() {
    let (fake, device) = device(11000);
    let (cuda, mut milliseconds) = (device.with_fallbacks().unwrap(), 0.0);
    assert_eq!(
        unsafe { cuda.cuEventElapsedTime_v2(&mut milliseconds, handle(10), handle(35)) },
        CUDA_SUCCESS
    );
    assert_eq!(milliseconds, 25.0);

    let mut config = CUlaunchConfig { sharedMemBytes: 7, hStream: handle(8), ..Default::default() };
    [config.gridDimX, config.gridDimY, config.gridDimZ] = [1, 2, 3];
    [config.blockDimX, config.blockDimY, config.blockDimZ] = [4, 5, 6];
    let launch =
        |config| unsafe { cuda.cuLaunchKernelEx(&config, handle(1), null_mut(), null_mut()) };
    assert_eq!(
        [launch(config), launch(CUlaunchConfig { numAttrs: 1, ..config })],
        [CUDA_SUCCESS, CUDA_ERROR_NOT_SUPPORTED]
    );
    assert_eq!(fake.take_log(), ["cuLaunchKernel 1x2x3 4x5x6 7 on 8"]);
}

#[test]
fn a_launch_passes_over_the_attributes_that_are_to_be_ignored() {
    let (fake, device) = device(11000);
    let launch = |ids: [CUlaunchAttributeID; 2]| {
        let mut attributes = ids.map(|id| CUlaunchAttribute { id, ..Default::default() });
        let mut config =
            CUlaunchConfig { attrs: attributes.as_mut_ptr(), numAttrs: 2, ..Default::default() };
        [config.gridDimX, config.gridDimY, config.gridDimZ] = [1; 3];
        [config.blockDimX, config.blockDimY, config.blockDimZ] = [1; 3];
        let (cuda, kernel) = (device.with_fallbacks().unwrap(), handle(1));
        let status = unsafe { cuda.cuLaunchKernelEx(&config, kernel, null_mut(), null_mut()) };
        (status, fake.take_log().len())
    };
    assert_eq!(launch([CU_LAUNCH_ATTRIBUTE_IGNORE; 2]), (CUDA_SUCCESS, 1));
    assert_eq!(
        launch([CU_LAUNCH_ATTRIBUTE_IGNORE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE]),
        (CUDA_ERROR_NOT_SUPPORTED, 0)
    );
}

/// Copies one byte by each form of the batch, and returns the status and the number of driver calls.
fn batch_of_one(
    per_thread: bool,
    order: CUmemcpySrcAccessOrder,
    stream: CUstream,
) -> (CUresult, usize) {
    let fake = Fake::cuda("version 12020; device");
    let driver = open(&fake, Options::new().per_thread_default_stream(per_thread));
    let cuda = driver.devices().unwrap()[0].with_fallbacks().unwrap();
    let mut attributes = CUmemcpyAttributes { srcAccessOrder: order, ..Default::default() };
    let (mut bytes, mut failed) = ([1_u8, 0], 9);
    let address = bytes.as_mut_ptr().expose_provenance();
    let [to, from, size] = &mut [address + 1, address, 1];
    fake.take_log();
    let first = unsafe {
        cuda.cuMemcpyBatchAsync(to, from, size, 1, &mut attributes, &mut 0, 1, &mut failed, stream)
    };
    let calls = fake.take_log();
    let second = unsafe {
        cuda.cuMemcpyBatchAsync_v2(to, from, size, 1, &mut attributes, &mut 0, 1, stream)
    };
    assert_eq!((second, &fake.take_log()), (first, &calls));
    assert_eq!(failed, if first == CUDA_SUCCESS { 9 } else { usize::MAX });
    (first, calls.len())
}

#[test]
fn a_batch_is_refused_on_the_legacy_stream_under_either_of_its_names() {
    let on = |per_thread| {
        [null_mut(), CU_STREAM_LEGACY, CU_STREAM_PER_THREAD]
            .map(|stream| batch_of_one(per_thread, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, stream))
    };
    let (refused, copied) = ((CUDA_ERROR_INVALID_VALUE, 0), (CUDA_SUCCESS, 1));
    assert_eq!(on(false), [refused, refused, copied]);
    assert_eq!(on(true), [copied, refused, copied]);
}

#[test]
fn a_batch_is_refused_in_stream_capture_as_the_native_one_is_before_13_1() {
    for order in [
        CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
        CU_MEMCPY_SRC_ACCESS_ORDER_ANY,
        CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL,
    ] {
        let refused = (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 0);
        assert_eq!(batch_of_one(false, order, handle(0xCA)), refused, "{order:?}");
    }
}

#[test]
fn a_batch_becomes_single_copies() {
    let copy = |version, order, flags, second_source: Option<usize>| {
        let (fake, device) = device(version);
        let (from, mut to, mut failed) = ([1_u8, 2, 3], [0_u8; 3], 9);
        let (source, target) =
            (from.as_ptr().expose_provenance(), to.as_mut_ptr().expose_provenance());
        let (mut dsts, mut srcs, mut sizes) =
            ([target + 2, target], [source, second_source.unwrap_or(source + 1)], [1, 2]);
        let mut attributes =
            CUmemcpyAttributes { srcAccessOrder: order, flags, ..Default::default() };
        let (cuda, [d, s, n]) = (
            device.with_fallbacks().unwrap(),
            [dsts.as_mut_ptr(), srcs.as_mut_ptr(), sizes.as_mut_ptr()],
        );
        let status = match second_source {
            None => unsafe {
                cuda.cuMemcpyBatchAsync_v2(d, s, n, 2, &mut attributes, &mut 0, 1, handle(5))
            },
            Some(_) => unsafe {
                cuda.cuMemcpyBatchAsync(
                    d,
                    s,
                    n,
                    2,
                    &mut attributes,
                    &mut 0,
                    1,
                    &mut failed,
                    handle(5),
                )
            },
        };
        (status, to, failed, fake.take_log().join(", "))
    };
    let (ordered, at_once) =
        (CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL);
    let both = "cuMemcpyAsync 1 on 5, cuMemcpyAsync 2 on 5";
    assert_eq!(copy(12020, ordered, 0, None), (CUDA_SUCCESS, [2, 3, 1], 9, both.into()));
    assert_eq!(copy(12020, at_once, 0, None).3, format!("{both}, cuStreamSynchronize 5"));
    assert_eq!(
        copy(12020, ordered, 0, Some(0)),
        (CUDA_ERROR_INVALID_VALUE, [0, 0, 1], 1, "cuMemcpyAsync 1 on 5".into())
    );
    assert_eq!(copy(12020, at_once, 0, Some(0)).3, "cuMemcpyAsync 1 on 5, cuStreamSynchronize 5");
    assert_eq!(
        copy(12020, ordered, 64, None),
        (CUDA_ERROR_NOT_SUPPORTED, [0; 3], 9, String::new())
    );
    assert_eq!(
        [12080, 13000].map(|version| copy(version, ordered, 0, None).3),
        ["cuMemcpyBatchAsync", "cuMemcpyBatchAsync_v2"]
    );
}

#[test]
fn stream_ordered_allocation_has_a_matching_free_and_admits_its_timing() {
    let (fake, device) = device(11000);
    let (cuda, mut pointer) = (device.with_fallbacks().unwrap(), 0);
    let [stream, captured, elsewhere] = [handle(5), handle(0xCA), handle(0xE1)];
    unsafe {
        assert_eq!(cuda.cuMemAllocAsync(&mut pointer, 64, elsewhere), CUDA_ERROR_NOT_SUPPORTED);
        assert_eq!(
            cuda.cuMemAllocAsync(&mut pointer, 64, captured),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
        );
        assert_eq!(cuda.cuMemAllocAsync(&mut pointer, 64, stream), CUDA_SUCCESS);
        assert_eq!(cuda.cuMemFreeAsync(pointer, captured), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
        assert_eq!(cuda.cuMemFreeAsync(pointer, stream), CUDA_SUCCESS);
    }
    assert_eq!(fake.take_log(), ["cuMemAlloc_v2 64", "cuStreamSynchronize 5", "cuMemFree_v2"]);
    assert!(!device.is_cuda_stream_ordered_allocation_supported());
    let reported = &crate::probe("cuda", &fake.path)["targets"][1]["functions"]["cuMemFreeAsync"];
    assert!(
        reported["route"] == "fallback" && reported["timing"].as_str().unwrap().contains("waits")
    );
}

#[test]
fn an_allocation_of_no_bytes_is_a_null_pointer_that_is_freed_without_waiting() {
    let (fake, device) = device(11000);
    let cuda = device.with_fallbacks().unwrap();
    for stream in [handle(5), handle(0xE1)] {
        let mut pointer = 9;
        unsafe {
            assert_eq!((cuda.cuMemAllocAsync(&mut pointer, 0, stream), pointer), (CUDA_SUCCESS, 0));
            assert_eq!(cuda.cuMemFreeAsync(pointer, stream), CUDA_SUCCESS);
            assert_eq!(cuda.cuMemAllocAsync(null_mut(), 0, stream), CUDA_ERROR_INVALID_VALUE);
        }
    }
    assert_eq!(fake.take_log(), [""; 0]);
}
