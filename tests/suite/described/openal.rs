//! OpenAL Soft's null back end, held against `openal-info`.

use std::process::Command;

use capgen_tests::process::Run;
use capgen_tests::{Scratch, assert_has, installed, need};

use super::{generate_example, on_example, program_for, targets};

fn silent(command: &mut Command) -> &mut Command {
    command.env("ALSOFT_DRIVERS", "null")
}

/// The indented lines below a heading.
fn section<'a>(info: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = info.split_once(heading).unwrap().1.lines().skip(1);
    lines.map_while(|line| line.strip_prefix("    ")).collect()
}

#[test]
fn devices_and_the_extensions_of_an_open_one_and_its_context_equal_openal_infos() {
    need!(installed::file("/usr/include/AL/alext.h"));
    let (info, scratch) =
        (silent(&mut need!(installed::tool("openal-info"))).out(), Scratch::default());
    let all = targets(silent(&mut on_example("probe --json", "openal")));
    let (library, devices) = all.split_first().unwrap();
    let names = Vec::from_iter(devices.iter().map(|device| device["name"].as_str().unwrap()));
    assert_eq!(names, section(&info, "Available playback devices:"));
    assert_has!(info, format!("ALC version: {}\n", library["version"].as_str().unwrap()));
    assert_eq!(library["extensions"]["ALC_EXT_EFX"]["reason"], "needs-object");

    let mut generate = generate_example(&scratch, "openal");
    let project = program_for(&scratch, &mut generate, "openal", "examples/openal/devices.rs");
    let out = silent(&mut project.build()()).out();
    for (kind, heading) in [("device", "ALC extensions:"), ("context", "OpenAL extensions:")] {
        let listed = section(&info, heading).join(" ").replace(',', "");
        let mut listed = Vec::from_iter(listed.split_whitespace());
        listed.sort();
        assert_has!(out, format!("  {kind} extensions: {}\n", listed.join(" ")));
    }
    let value = |label| info.split_once(label).unwrap().1.lines().next().unwrap();
    assert_has!(out, format!("device {}, version 1.1", names[0]));
    assert_has!(out, format!("context {}, version 1.1", value("OpenAL renderer string: ")));
    assert_has!(out, format!("sends: {}\n", value("Max auxiliary sends: ")));
    assert!(!info.contains("AL_EXT_float32"), "the driver spells it in another case");
    assert_has!(out, "float samples: true", "paused", "errors: 0 0");
}
