fn main() {
    for device in capgen_cuda::load().unwrap().devices().unwrap() {
        println!("{}", device.name());
    }
}
