use super::support::{self, fail};
use super::*;

pub unsafe fn clCreateCommandQueueWithProperties(
    cl: &Fallbacks<'_>,
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_queue_properties,
    errcode_ret: *mut cl_status,
) -> cl_command_queue {
    let on_host = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    // SAFETY: the caller keeps the native function's rules, which imply those of each call here.
    unsafe {
        let Some([bits]) = support::properties(properties, [CL_QUEUE_PROPERTIES.0]) else {
            return fail(errcode_ret, CL_INVALID_VALUE);
        };
        let bits = cl_command_queue_properties(bits.unwrap_or(0));
        if !on_host.contains(bits) {
            return fail(errcode_ret, CL_INVALID_QUEUE_PROPERTIES);
        }
        cl.clCreateCommandQueue(context, device, bits, errcode_ret)
    }
}
