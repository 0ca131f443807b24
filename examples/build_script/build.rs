use capgen::{Description, Generator};

fn main() -> Result<(), capgen::Error> {
    Generator::new(Description::open("zlib.toml")?).build()
}
