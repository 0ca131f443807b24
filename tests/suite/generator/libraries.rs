//! Real libraries, from header to call with no edit. The same calls in C give the right answer.

use std::path::Path;

use capgen_tests::process::{Run, command};
use capgen_tests::project::Project;
use capgen_tests::{Scratch, assert_has, installed, need};

use crate::{capgen_in, generate_in};

const SYSTEM: &str = "/usr/lib/x86_64-linux-gnu";

struct Trial<'a> {
    name: &'a str,
    header: &'a Path,
    library: &'a Path,
    /// For both capgen and the C compiler.
    flags: &'a str,
    /// Statements that print the same in both languages. In Rust, `api` is the table.
    c: &'a str,
    rust: &'a str,
}

impl Trial<'_> {
    /// Returns the description, and what the programs print.
    fn run(&self) -> (String, String) {
        let Self { name, header, library, flags, c, rust } = self;
        let scratch = Scratch::default();
        let mut import =
            capgen_in(&scratch, &format!("import {flags} --name {name} --out api.toml"));
        assert_eq!(import.arg(header).arg("--library").arg(library).exits(0).err, "");
        let said = generate_in(&scratch, "api.toml").exits(0).err;
        assert_eq!(said, format!("wrote out/{name}\n"));

        let main = format!(
            "use {name}_bindings::*;
             fn main() {{ unsafe {{ let it = load().unwrap(); let api = it.core().unwrap(); {rust} }} }}"
        );
        let (program, bindings) = (format!("uses-{name}"), format!("{name}-bindings"));
        let printed = Project::new(&scratch, &program, &[(&bindings, name)], &main).build()().out();

        let main = format!("#include <stdio.h>\n#include {header:?}\nint main() {{ {c} }}");
        let mut cc = command("cc");
        cc.args(flags.split_whitespace()).arg(scratch.write("main.c", main)).arg(library);
        cc.arg("-idirafter")
            .arg(header.parent().unwrap())
            .arg("-o")
            .arg(scratch.join("main"))
            .out();
        let folder = library.parent().unwrap();
        assert_eq!(printed, command(scratch.join("main")).env("LD_LIBRARY_PATH", folder).out());
        (scratch.read("api.toml"), printed)
    }
}

#[test]
fn nvml_from_a_header_that_is_newer_than_the_driver() {
    let (description, printed) = Trial {
        name: "nvml",
        header: &need!(installed::file("nvml-header/nvidia/cu13/include/nvml.h")),
        library: &need!(installed::driver(535)).with_file_name("libnvidia-ml.so.1"),
        flags: "",
        c: r#"int status = nvmlInit(); printf("%d %s\n", status, nvmlErrorString(status));"#,
        rust: r#"let status = api.nvmlInit();
                 let text = std::ffi::CStr::from_ptr(api.nvmlErrorString(status));
                 assert!(api.nvmlDeviceGetPdi().is_none());
                 println!("{} {}", status.0, text.to_str().unwrap());"#,
    }
    .run();
    assert_has!(description, "linux = [\"libnvidia-ml.so.1\"]", "\"nvmlInit\",", "lacks it");
    assert!(!printed.contains("Unknown"), "{printed}");
}

#[test]
fn curand_computes_on_the_host() {
    let toolkit = need!(installed::toolkit(13));
    let (description, printed) = Trial {
        name: "curand",
        header: &toolkit.join("include/curand.h"),
        library: &need!(installed::file("cuda13/nvidia/cu13/lib/libcurand.so.10")),
        flags: "",
        c: r#"curandGenerator_t generator; unsigned out[2] = {0};
              curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_MT19937);
              curandSetPseudoRandomGeneratorSeed(generator, 7);
              curandGenerate(generator, out, 2);
              printf("[%u, %u]\n", out[0], out[1]);"#,
        rust: r#"let (mut generator, mut out) = (std::ptr::null_mut(), [0; 2]);
                 let statuses = [
                     api.curandCreateGeneratorHost(&mut generator, CURAND_RNG_PSEUDO_MT19937),
                     api.curandSetPseudoRandomGeneratorSeed(generator, 7),
                     api.curandGenerate(generator, out.as_mut_ptr(), 2),
                 ];
                 assert_eq!(statuses, [CURAND_STATUS_SUCCESS; 3]);
                 println!("{out:?}");"#,
    }
    .run();
    assert!(!description.contains("\"cudaMalloc\"") && printed != "[0, 0]\n");
}

#[test]
fn hip_with_the_macro_that_it_expects() {
    let (description, printed) = Trial {
        name: "hip",
        header: &need!(installed::file("/usr/include/hip/hip_runtime_api.h")),
        library: &need!(installed::file(&format!("{SYSTEM}/libamdhip64.so"))),
        flags: "-D__HIP_PLATFORM_AMD__",
        c: r#"printf("%s\n", hipGetErrorName(hipErrorNoDevice));"#,
        rust: r#"let name = std::ffi::CStr::from_ptr(api.hipGetErrorName(hipErrorNoDevice));
                 println!("{}", name.to_str().unwrap());"#,
    }
    .run();
    assert_has!(description, "linux = [\"libamdhip64.so.");
    assert_eq!(printed, "hipErrorNoDevice\n");
}

#[test]
fn sdl2_through_its_umbrella_header() {
    let (description, printed) = Trial {
        name: "sdl",
        header: &need!(installed::file("/usr/include/SDL2/SDL.h")),
        library: &need!(installed::file(&format!("{SYSTEM}/libSDL2.so"))),
        flags: "",
        c: r#"SDL_Surface *from = SDL_CreateRGBSurface(0, 2, 2, 32, 0, 0, 0, 0);
              SDL_Surface *to = SDL_CreateRGBSurface(0, 2, 2, 32, 0, 0, 0, 0);
              SDL_FillRect(from, 0, 0x123456);
              SDL_BlitSurface(from, 0, to, 0);
              printf("%x\n", ((unsigned *) to->pixels)[3]);"#,
        rust: r#"use std::ptr::{null, null_mut};
                 let [from, to] = [0; 2].map(|_| api.SDL_CreateRGBSurface(0, 2, 2, 32, 0, 0, 0, 0));
                 api.SDL_FillRect(from, null(), 0x123456);
                 api.SDL_BlitSurface(from, null(), to, null_mut());
                 println!("{:x}", *(*to).pixels.cast::<u32>().add(3));"#,
    }
    .run();
    assert_has!(description, "linux = [\"libSDL2-2.0.so.0\"]", "\"SDL_LockMutex\",");
    assert_eq!(printed, "123456\n");
}

#[test]
fn icu_by_the_names_of_its_manual() {
    let (description, printed) = Trial {
        name: "icu",
        header: &need!(installed::file("/usr/include/unicode/uchar.h")),
        library: &need!(installed::file(&format!("{SYSTEM}/libicuuc.so"))),
        flags: "",
        c: r#"char name[99]; UErrorCode status = U_ZERO_ERROR;
              u_charName(u_toupper(0xe9), U_UNICODE_CHAR_NAME, name, 99, &status);
              printf("%s\n", name);"#,
        rust: r#"let (mut name, mut status) = ([0; 99], U_ZERO_ERROR);
                 api.u_charName(api.u_toupper(0xe9), U_UNICODE_CHAR_NAME, name.as_mut_ptr(), 99, &mut status);
                 println!("{}", std::ffi::CStr::from_ptr(name.as_ptr()).to_str().unwrap());"#,
    }
    .run();
    assert_has!(description, "\"u_toupper\",");
    assert_eq!(printed, "LATIN CAPITAL LETTER E WITH ACUTE\n");
}
