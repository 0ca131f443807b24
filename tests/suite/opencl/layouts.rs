//! The generated types and constants, against the C compiler on Khronos's headers.

use std::collections::HashSet;
use std::fmt::Write;

use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, facts, installed, need, tree};

use crate::{entries, generate_in, items};

/// Each program prints one line for each thing that it is asked.
#[derive(Default)]
struct Programs {
    c: String,
    rust: String,
}

impl Programs {
    fn number(&mut self, label: &str, c: &str, rust: &str) {
        writeln!(self.c, "printf(\"{label} %llu\\n\", (unsigned long long)({c}));").unwrap();
        writeln!(self.rust, "println!(\"{label} {{}}\", {rust} as u64);").unwrap();
    }
}

#[test]
fn sizes_offsets_and_values_are_the_c_compilers() {
    let include = need!(installed::file("opencl-headers/include"));
    let portable = ["cl.h", "cl_platform.h", "cl_ext.h", "cl_gl.h", "cl_egl.h", "cl_layer.h"];
    let headers: String = tree(&include.join("CL"))
        .into_iter()
        .filter(|(name, _)| portable.contains(&name.as_str()))
        .map(|entry| entry.1)
        .collect();
    let code: String = headers
        .split("/*")
        .map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code))
        .collect();
    let words: HashSet<_> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let defined: HashSet<_> = headers
        .lines()
        .filter_map(|line| line.trim().strip_prefix("#define ")?.split_whitespace().next())
        .collect();

    let scratch = Scratch::default();
    generate_in(&scratch, "opencl").out();
    let enums = scratch.read("out/opencl/src/types/enums.rs");
    let (facts, mut programs) = (facts("opencl"), Programs::default());
    for (name, definition) in entries(&facts["types"])
        .filter(|(name, _)| name.starts_with("cl_") && words.contains(name.as_str()))
    {
        if name != "cl_icd_dispatch" {
            programs.number(
                &format!("size {name}"),
                &format!("sizeof({name})"),
                &format!("size_of::<{name}>()"),
            );
            programs.number(
                &format!("align {name}"),
                &format!("_Alignof({name})"),
                &format!("align_of::<{name}>()"),
            );
        }
        for field in definition.get("record").map_or(&[][..], |record| items(&record["fields"])) {
            let field = field["name"].as_str().unwrap();
            let c = format!("offsetof({name}, {})", field.trim_end_matches('_'));
            programs.number(
                &format!("offset {name}.{field}"),
                &c,
                &format!("std::mem::offset_of!({name}, {field})"),
            );
        }
    }
    for (name, constant) in
        entries(&facts["constants"]).filter(|(name, _)| defined.contains(name.as_str()))
    {
        match (constant["value"].get("float"), enums.contains(&format!(" {name}: "))) {
            (Some(_), _) => {
                programs.number(name, &format!("bits({name})"), &format!("bits({name}.into())"))
            }
            (None, is_newtype) => programs.number(
                name,
                name,
                &format!("{name}{}", if is_newtype { ".0" } else { "" }),
            ),
        }
    }

    for version in ["0", "0x00c01007", "0xffffffff"] {
        for part in ["MAJOR", "MINOR", "PATCH", "MAJOR_KHR", "MINOR_KHR", "PATCH_KHR"] {
            let call = format!("CL_VERSION_{part}({version})");
            programs.number(&call, &call, &call);
        }
    }
    for name in ["CL_MAKE_VERSION", "CL_MAKE_VERSION_KHR"] {
        for call in ["3, 1, 7", "1023, 0, 4095", "1025, 1026, 4099"]
            .map(|arguments| format!("{name}({arguments})"))
        {
            programs.number(&call, &format!("(cl_version) {call}"), &call);
        }
    }

    let includes: String = portable.iter().map(|name| format!("#include <CL/{name}>\n")).collect();
    let bits = "long long bits(double x) { union { double d; long long l; } u = {x}; return x == x ? u.l : 0; }";
    let c = scratch.write(
        "main.c",
        format!("#include <stdio.h>\n{includes}{bits}\nint main(void) {{\n{}}}", programs.c),
    );
    let flags = ["-w", "-DCL_TARGET_OPENCL_VERSION=300", "-DCL_ENABLE_BETA_EXTENSIONS", "-I"];
    command("gcc").args(flags).args([&include, &c]).arg("-o").arg(scratch.join("c")).out();
    let bits = "fn bits(x: f64) -> u64 { if x.is_nan() { 0 } else { x.to_bits() } }";
    let main = format!("use capgen_opencl::*;\n{bits}\nfn main() {{\n{}}}", programs.rust);
    let project = Project::new(&scratch, "layouts", &[("capgen-opencl", "opencl")], &main);

    let (expected, found) = (command(scratch.join("c")).out(), project.build()().out());
    let differing: Vec<_> =
        expected.lines().zip(found.lines()).filter(|(c, rust)| c != rust).collect();
    assert_eq!(differing, []);
    let is_vector = |word: &&str| {
        let scalar = word.trim_end_matches(|c: char| c.is_ascii_digit());
        scalar != *word && words.contains(format!("{scalar}8").as_str()) && word.starts_with("cl_")
    };
    let vectors: Vec<_> = words.iter().copied().filter(is_vector).collect();
    assert_eq!(vectors.len(), 55, "{vectors:?}");
    vectors.iter().for_each(|name| assert_has!(found, format!("align {name} ")));
    let count = |start: &str| found.lines().filter(|line| line.starts_with(start)).count();
    println!("{} sizes, {} offsets, {} constants", count("size"), count("offset"), count("CL_"));
    assert!(
        found.lines().count() == expected.lines().count()
            && count("offset") > 50
            && count("CL_") > 1000
    );
}
