use super::*;

pub unsafe fn clEnqueueMarkerWithWaitList(
    cl: &Fallbacks<'_>,
    queue: cl_command_queue,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_status {
    // SAFETY: the caller keeps the native function's rules, which imply those of each call here.
    unsafe {
        match wait(cl, wait_count, wait_list) {
            // A marker is there only for its event.
            CL_SUCCESS if !event.is_null() => cl.clEnqueueMarker(queue, event),
            status => status,
        }
    }
}

pub unsafe fn clEnqueueBarrierWithWaitList(
    cl: &Fallbacks<'_>,
    queue: cl_command_queue,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_status {
    // SAFETY: as above.
    unsafe {
        let waited = wait(cl, wait_count, wait_list).result();
        match waited.and_then(|()| cl.clEnqueueBarrier(queue).result()) {
            Ok(()) if event.is_null() => CL_SUCCESS,
            Ok(()) => cl.clEnqueueMarker(queue, event),
            Err(status) => status,
        }
    }
}

/// Waits on the host: some drivers refuse `clEnqueueWaitForEvents`, and one ends the process.
unsafe fn wait(cl: &Fallbacks<'_>, count: cl_uint, list: *const cl_event) -> cl_status {
    match (count, list.is_null()) {
        (0, true) => CL_SUCCESS,
        (0, false) | (_, true) => CL_INVALID_EVENT_WAIT_LIST,
        // SAFETY: the caller passes that many events.
        _ => match unsafe { cl.clWaitForEvents(count, list) } {
            CL_INVALID_EVENT => CL_INVALID_EVENT_WAIT_LIST,
            status => status,
        },
    }
}
