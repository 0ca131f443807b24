//! Says which OpenCL devices have double precision.

fn main() {
    let opencl = match capgen_opencl::load() {
        Ok(opencl) => opencl,
        Err(why) => return println!("{why}"),
    };
    for device in opencl.devices() {
        match device.check("cl_khr_fp64") {
            Ok(()) => println!("{}: double precision", device.name()),
            Err(why) => println!("{}: {why}", device.name()),
        }
    }
}
