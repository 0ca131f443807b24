use cudarc::driver::result::{device, init};

fn main() {
    init().unwrap();
    for ordinal in 0..device::get_count().unwrap() {
        println!("{}", device::get_name(device::get(ordinal).unwrap()).unwrap());
    }
}
