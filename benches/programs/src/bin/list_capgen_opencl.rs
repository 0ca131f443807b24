fn main() {
    for device in capgen_opencl::load().unwrap().devices() {
        println!("{}", device.name());
    }
}
