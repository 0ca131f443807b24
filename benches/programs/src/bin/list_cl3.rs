use cl3::device::{CL_DEVICE_NAME, CL_DEVICE_TYPE_ALL, get_device_ids, get_device_info};

fn main() {
    for platform in cl3::platform::get_platform_ids().unwrap() {
        for device in get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap() {
            println!("{}", String::from(get_device_info(device, CL_DEVICE_NAME).unwrap()));
        }
    }
}
