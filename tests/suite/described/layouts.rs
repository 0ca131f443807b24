//! The sizes and offsets that discovery reads at, held against gcc's on every data model.

use std::fmt::Write;

use capgen_tests::process::Run;
use capgen_tests::{Scratch, fake, installed, need};
use regex::Regex;
use serde_json::json;

use super::{assert_properties, targets};
use crate::capgen_in;

const AWKWARD: &str = "
#include <stddef.h>
#include <stdint.h>
typedef struct { char a; double b; char c; int64_t d; short e; } wide;
typedef struct { char a; long b; char c; size_t d; void *pointer; short e; } words;
typedef struct __attribute__((packed)) { char a; int64_t b; short c; } packed;
#pragma pack(push, 2)
typedef struct { char a; int64_t b; char c; int d; } pragma;
#pragma pack(pop)
typedef struct __attribute__((aligned(16))) { char a; short b; } aligned;
typedef union { char a[3]; int64_t b; float c; } either;
typedef struct { char a; wide b[3]; char c; aligned d; either e; packed f; short g[2][3]; char h; } nested;
typedef struct { char a; unsigned low : 3, high : 7; int b; _Bool c; enum { ONE = 1 } d; } bits;
";

const REAL: [&str; 8] = [
    "VkPhysicalDeviceLimits",
    "VkPhysicalDeviceProperties",
    "VkMemoryHeap",
    "VkPhysicalDeviceMemoryProperties",
    "VkExtensionProperties",
    "VkPhysicalDeviceVulkan11Properties",
    "VkPhysicalDeviceVulkan12Properties",
    "VkPhysicalDeviceVulkan13Properties",
];

/// What makes gcc lay structs out as on 64-bit Unix, 64-bit Windows, x86 Unix and 32-bit Arm.
const MODELS: [&[&str]; 4] = [&[], &["-DWINDOWS"], &["-m32"], &["-m32", "-malign-double"]];

#[test]
fn every_field_is_read_where_gcc_puts_it() {
    need!(installed::file("/usr/include/vulkan/vulkan_core.h"));
    let scratch = Scratch::default();
    let own = ["wide", "words", "packed", "pragma", "aligned", "either", "nested", "bits"];
    let mut header = format!("#include <vulkan/vulkan_core.h>\n{AWKWARD}");
    let mut description = "name = 'm'\nheaders = 'm.h'\nlibraries.linux = 'm'\n".to_owned();
    description += "extensions.core.functions = 'get_wide'\n[properties]\n";
    for name in own.iter().chain(&REAL) {
        writeln!(header, "int get_{name}({name} *out);").unwrap();
        writeln!(description, "of_{name} = {{ call = 'get_{name}', args = ['out'] }}").unwrap();
    }
    scratch.write("m.h", &header);
    scratch.write("m.toml", description);
    capgen_in(&scratch, "generate m.toml --out out").out();
    let catalog = scratch.read("out/m/src/catalog/calls.rs");
    let catalog = catalog.replace("Bytes::WORD", "Bytes([8, 8, 4, 4])").replace([' ', '\n'], "");
    let fixed = Regex::new(r"Bytes::fixed\(([0-9]+)\)").unwrap();
    let catalog = fixed.replace_all(&catalog, "Bytes([$1,$1,$1,$1])");
    let plain = Regex::new(r"Span::new\((\[[0-9,]+\]),([0-9]+)\)").unwrap();
    let catalog = plain.replace_all(&catalog, "Span{offset:Bytes($1),size:Bytes([$2,$2,$2,$2])}");
    let field =
        r#"name:"([^"]+)",span:Span\{offset:Bytes\(\[([0-9,]+)\]\),size:Bytes\(\[([0-9,]+)"#;
    let field = Regex::new(field).unwrap();

    for (model, flags) in MODELS.into_iter().enumerate() {
        let mut claims = Vec::new();
        for name in own.iter().chain(&REAL) {
            let (_, form) =
                catalog.split_once(&format!("OF_{}_FORM:", name.to_uppercase())).unwrap();
            let fields = Vec::from_iter(field.captures_iter(form.split_once(';').unwrap().0));
            assert!(fields.len() > 1, "{name}");
            for (_, [field, offset, size]) in fields.iter().map(|captures| captures.extract()) {
                let [offset, size] =
                    [offset, size].map(|numbers| numbers.split(',').nth(model).unwrap());
                claims.push(format!(
                    "_Static_assert(offsetof({name}, {field}) == {offset}, \"{name}\");"
                ));
                claims.push(format!(
                    "_Static_assert(sizeof(({name} *)0)->{field} == {size}, \"{name}\");"
                ));
            }
        }
        let header =
            if flags == ["-DWINDOWS"] { header.replace(" long ", " int ") } else { header.clone() };
        let mut gcc = need!(installed::tool("gcc"), continue);
        gcc.args(["-fsyntax-only", "-ffreestanding"]).args(flags);
        gcc.arg(scratch.write("claims.c", header + &claims.join("\n"))).out();
    }
}

#[test]
fn presets_rooms_and_replies_reach_a_library_that_gcc_has_compiled() {
    let scratch = Scratch::default();
    let declarations = "
        typedef struct { char a; size_t size; const char *label; nested answer; } request;
        int ask(request *request);
        int ask_word(void *out, int room);";
    scratch.write("m.h", format!("{AWKWARD}{declarations}"));
    let source = r#"
        #include <string.h>
        #include "m.h"
        int ask(request *it) {
            it->answer = (nested){.b[2].b = 1.5, .b[2].d = -2, .d.b = 3, .f.b = 1ll << 40, .g[1][2] = 5};
            return it->a != 9 || it->size != sizeof *it || strcmp(it->label, "hello");
        }
        int ask_word(void *out, int room) { return *(size_t *)out = 6, room != sizeof(size_t); }"#;
    fake::compile(&scratch.join("libm.so"), &[&scratch.write("m.c", source)]);
    let description = "
        name = 'm'
        headers = 'm.h'
        libraries.linux = './libm.so'
        extensions.core.functions = 'ask'
        targets.library.query = { call = 'ask', args = [{ a = 9, size = 'size', label.text = 'hello' }] }
        properties.answer = {}
        properties.packed.field = 'answer.f.b'
        properties.word = { call = 'ask_word', args = ['out', 'room'], type = 'usize' }";
    scratch.write("m.toml", description);
    let library = &targets(&mut capgen_in(&scratch, "probe m.toml --json"))[0];
    assert_properties(library, json!({ "packed": 1_u64 << 40, "word": 6 }));
    let answer = &library["properties"]["answer"];
    assert_eq!(answer["b"][2], json!({ "a": 0, "b": 1.5, "c": 0, "d": -2, "e": 0 }));
    assert_eq!((&answer["d"]["b"], &answer["g"]), (&json!(3), &json!([[0, 0, 0], [0, 0, 5]])));
}
