//! cuRAND's real wheel, whose host generator needs no GPU.

use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, installed, need};

use super::{generate_example, read};

const IN_C: &str = r#"
#include <curand.h>
#include <stdio.h>
int main(void) {
    curandGenerator_t generator;
    unsigned numbers[4];
    if (curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10)
        || curandSetPseudoRandomGeneratorSeed(generator, 7) || curandGenerate(generator, numbers, 4))
        return 1;
    printf("cuRAND %d.%d.%d: ", CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH);
    printf("[%u, %u, %u, %u]\n", numbers[0], numbers[1], numbers[2], numbers[3]);
}"#;

#[test]
fn the_host_generator_is_found_in_its_wheel_and_computes_what_it_does_for_c() {
    let (site, scratch) = (need!(installed::file("cuda13")), Scratch::default());
    let [headers, libraries] =
        ["include", "lib"].map(|folder| site.join("nvidia/cu13").join(folder));
    let library = libraries.join("libcurand.so.10");
    let mut gcc = need!(installed::tool("gcc"));
    gcc.arg(scratch.write("main.c", IN_C)).arg(&library).arg("-o").arg(scratch.join("main"));
    gcc.env("CPATH", &headers).out();
    let expected = command(scratch.join("main")).env("LD_LIBRARY_PATH", &libraries).out();

    generate_example(&scratch, "curand").env("CPATH", headers).out();
    let main = read("examples/curand/random.rs");
    let project = Project::new(&scratch, "curand", &[("curand-bindings", "curand")], &main);
    let program = project.with_features(&["calls"]).build();
    assert_eq!(program().env("PYTHONPATH", &site).out(), expected);

    // Only the description knows where the wheel for CUDA 12 keeps it.
    scratch.link("site/nvidia/curand/lib/libcurand.so.10", library);
    assert_eq!(program().env("PYTHONPATH", scratch.join("site")).out(), expected);
}
