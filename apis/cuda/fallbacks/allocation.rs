use super::*;

pub unsafe fn cuMemAllocAsync(
    cuda: &Fallbacks<'_>,
    pointer: *mut CUdeviceptr,
    size: usize,
    stream: CUstream,
) -> CUresult {
    // SAFETY: the caller keeps the native function's rules, which imply those of each call here.
    unsafe {
        match refuse_capture(cuda, stream).and_then(|()| refuse_other_context(cuda, stream)) {
            Ok(()) => cuda.cuMemAlloc_v2(pointer, size),
            Err(status) => status,
        }
    }
}

pub unsafe fn cuMemFreeAsync(
    cuda: &Fallbacks<'_>,
    pointer: CUdeviceptr,
    stream: CUstream,
) -> CUresult {
    // SAFETY: as above, and the stream's work on the memory is over before it is freed.
    unsafe {
        match refuse_capture(cuda, stream).and_then(|()| cuda.cuStreamSynchronize(stream).result())
        {
            Ok(()) => cuda.cuMemFree_v2(pointer),
            Err(status) => status,
        }
    }
}

/// A captured call belongs in the graph, and a plain one would happen now instead.
unsafe fn refuse_capture(cuda: &Fallbacks<'_>, stream: CUstream) -> Result<(), CUresult> {
    let mut capture = CU_STREAM_CAPTURE_STATUS_NONE;
    // SAFETY: the caller passes a valid stream.
    unsafe { cuda.cuStreamIsCapturing(stream, &mut capture) }.result()?;
    match capture {
        CU_STREAM_CAPTURE_STATUS_NONE => Ok(()),
        _ => Err(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED),
    }
}

/// The memory belongs on the stream's device, and a plain allocation goes to the current context's.
unsafe fn refuse_other_context(cuda: &Fallbacks<'_>, stream: CUstream) -> Result<(), CUresult> {
    let (mut own, mut current) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the caller passes a valid stream.
    unsafe {
        cuda.cuStreamGetCtx(stream, &mut own).result()?;
        cuda.cuCtxGetCurrent(&mut current).result()?;
    }
    if own != current {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    Ok(())
}
