//! Builders from a library that describes itself.

use capgen_tests::process::Run;
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, installed, need, root};

use crate::generate_in;

#[test]
fn every_builder_compiles_and_a_csv_file_is_read_through_one() {
    let (wheel, scratch) = (need!(installed::file("mxnet/mxnet")), Scratch::default());
    let mut generate = generate_in(&scratch, "");
    generate.arg(root().join("examples/mxnet/api.toml")).env("CPATH", wheel.join("include"));
    let warning = generate.env("CAPGEN_MXNET_PATH", &wheel).exits(0).err;
    println!("{warning}");
    assert_has!(warning, "14 type strings are not understood");
    let builders = |family| {
        scratch
            .read(&format!("out/mxnet/src/operations/{family}.rs"))
            .matches("    pub struct ")
            .count()
    };
    assert_eq!([builders("iterators"), builders("operators")], [9, 886]);

    let main = std::fs::read_to_string(root().join("examples/mxnet/read_csv.rs")).unwrap();
    let project = Project::new(&scratch, "mxnet", &[("mxnet-bindings", "mxnet")], &main);
    let project = project.with_features(&["calls"]);
    let (program, csv) = (project.build(), scratch.write("data.csv", "1,2\n3,4\n5,6.5\n"));
    let run = |file: &std::path::Path, mask: &str| {
        program().arg(file).env("CAPGEN_MXNET_PATH", &wheel).env("CAPGEN_DISABLE", mask).run()
    };
    assert_eq!(run(&csv, "").out, "[1.0, 2.0]\n[3.0, 4.0]\n[5.0, 6.5]\nthe activation is tanh\n");
    assert_has!(run("/nonexistent".as_ref(), "").err, "MXNetError", "No such file");
    assert_has!(run(&csv, "iterators.CSVIter").err, "iterators.CSVIter is disabled");

    // Without `batch_size`.
    scratch.write("app/src/main.rs", main.replace(", ROWS as u32)", ")"));
    assert_has!(
        project.cargo("check").exits(101).err,
        "takes 3 arguments but 2 arguments were supplied",
        "#3 of type `u32` is missing"
    );
}
