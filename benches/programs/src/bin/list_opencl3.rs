use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};

fn main() {
    for device in get_all_devices(CL_DEVICE_TYPE_ALL).unwrap() {
        println!("{}", Device::new(device).name().unwrap());
    }
}
