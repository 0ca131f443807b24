//! Compares each crate's public API with its snapshot beside this file. `--update` rewrites them.
//!
//! A line that goes away breaks somebody's program.

use std::collections::BTreeSet;
use std::process::ExitCode;

use capgen_tests::process::{Run, command};
use capgen_tests::root;

const CRATES: [&str; 7] = [
    "capgen",
    "capgen-capabilities",
    "capgen-cuda",
    "capgen-libdevice",
    "capgen-nvrtc",
    "capgen-nvvm",
    "capgen-opencl",
];

fn public_api(name: &str) -> BTreeSet<String> {
    let (target, library) = (root().join("target"), name.replace('-', "_"));
    let mut rustdoc = command(env!("CARGO"));
    rustdoc
        .args(["rustdoc", "--quiet", "--lib", "--all-features", "--package", name, "--target-dir"])
        .arg(&target);
    // JSON output is not stable yet.
    rustdoc
        .args(["--", "-Zunstable-options", "--output-format=json"])
        .env("RUSTC_BOOTSTRAP", &library);
    rustdoc.current_dir(root()).out();

    let json = target.join("doc").join(library).with_extension("json");
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .omit_auto_derived_impls(true);
    // Of the auto traits, programs rely on these two.
    let is_noise = |line: &String| {
        ["Freeze", "Unpin", "UnwindSafe"].iter().any(|it| line.contains(&format!("{it} for ")))
    };
    api.build()
        .unwrap()
        .items()
        .map(ToString::to_string)
        .filter(|line| !is_noise(line))
        .map(|it| it.replace(&format!("{}::", name.replace('-', "_")), ""))
        .collect()
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for name in CRATES {
        let (path, now) = (root().join(format!("tests/public-api/{name}.txt")), public_api(name));
        if std::env::args().any(|argument| argument == "--update") {
            std::fs::write(&path, now.iter().map(|line| format!("{line}\n")).collect::<String>())
                .unwrap();
        }
        let saved: BTreeSet<_> =
            std::fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect();
        saved.difference(&now).for_each(|line| println!("{name} has lost: {line}"));
        now.difference(&saved).for_each(|line| println!("{name} has gained: {line}"));
        if now != saved {
            println!("if that is meant, run this again with `-- --update`");
            status = ExitCode::FAILURE;
        }
    }
    status
}
