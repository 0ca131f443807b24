use std::ptr::null_mut;

use super::*;

/// The most that is held on the host at once. Every pattern's size divides it.
const CHUNK_BYTES: usize = 4 << 20;

pub unsafe fn clEnqueueFillBuffer(
    cl: &Fallbacks<'_>,
    queue: cl_command_queue,
    buffer: cl_mem,
    pattern: *const c_void,
    pattern_size: usize,
    offset: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_status {
    let is_pattern = !pattern.is_null() && pattern_size.is_power_of_two() && pattern_size <= 128;
    if !is_pattern || !offset.is_multiple_of(pattern_size) || !size.is_multiple_of(pattern_size) {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller keeps the native function's rules, which imply those of each call here,
    // and each write blocks until it has read the chunk.
    unsafe {
        // Checked first, so that a bad range writes nothing.
        let mut room = 0_usize;
        let answer = (&raw mut room).cast();
        let status =
            cl.clGetMemObjectInfo(buffer, CL_MEM_SIZE, size_of::<usize>(), answer, null_mut());
        let end = match offset.checked_add(size) {
            _ if status != CL_SUCCESS => return status,
            Some(end) if end <= room => end,
            _ => return CL_INVALID_VALUE,
        };
        if size == 0 {
            return cl.clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
        }
        let pattern = std::slice::from_raw_parts(pattern.cast::<u8>(), pattern_size);
        let chunk = pattern.repeat(size.min(CHUNK_BYTES) / pattern_size);
        for start in (offset..end).step_by(chunk.len()) {
            let len = chunk.len().min(end - start);
            let event = if start + len == end {
                event
            } else {
                null_mut()
            };
            let data = chunk.as_ptr().cast();
            let status = cl.clEnqueueWriteBuffer(
                queue, buffer, CL_TRUE, start, len, data, wait_count, wait_list, event,
            );
            if status != CL_SUCCESS {
                return status;
            }
        }
    }
    CL_SUCCESS
}
