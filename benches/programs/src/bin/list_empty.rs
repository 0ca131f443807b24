//! What every lister has in it that no binding is to blame for.

fn main() {
    println!("{}", std::hint::black_box("tiny device"));
}
