//! Importing Khronos's registries. `described::vulkan` has the real `vk.xml`.

use std::collections::HashSet;
use std::path::Path;

use capgen_tests::process::{Run, command};
use capgen_tests::{Scratch, assert_has, installed, need};
use serde_json::{Value, json};

use crate::{capgen_in, entries};

/// Has gcc compare each integer among the facts with the header's of that name. Returns how many.
pub fn assert_constants_equal(facts: &Value, header: &Path, before: &str) -> usize {
    let (scratch, text) = (Scratch::default(), std::fs::read_to_string(header).unwrap());
    let declarations =
        regex::Regex::new("(?m)^(?:#define |    |static const [A-Za-z0-9]+ )([A-Za-z0-9_]+) ")
            .unwrap();
    let declared =
        HashSet::<_>::from_iter(declarations.captures_iter(&text).map(|found| found[1].to_owned()));
    let integers = entries(&facts["constants"])
        .filter(|(name, constant)| declared.contains(*name) && constant["value"].is_number());
    let checks = Vec::from_iter(integers.map(|(name, constant)| {
        format!(
            "if ((unsigned long long) ({name}) != {}ULL) puts(\"{name}\");\n",
            constant["value"]
        )
    }));
    let source = format!(
        "#include <stdio.h>\n{before}\n#include {header:?}\nint main(void) {{\n{}}}",
        checks.concat()
    );
    let mut gcc = command("gcc");
    gcc.arg(scratch.write("main.c", source)).arg("-I").arg(header.ancestors().nth(2).unwrap());
    gcc.args(["-DVK_ENABLE_BETA_EXTENSIONS", "-o"]).arg(scratch.join("main")).out();
    assert_eq!(command(scratch.join("main")).out(), "");
    checks.len()
}

/// The facts of a description with these keys.
fn import(scratch: &Scratch, keys: &str) -> Value {
    scratch.write(
        "x.toml",
        format!("name = 'x'\nimported = 'facts.json'\nlibraries.linux = 'libEGL.so.1'\n{keys}"),
    );
    capgen_in(scratch, "import x.toml --replace").out();
    scratch.read("facts.json").parse().unwrap()
}

#[test]
fn opengl_has_its_headers_constants_and_its_profiles_and_aliases() {
    need!(installed::file("/usr/share/khronos-api/gl.xml"));
    let header = need!(installed::file("/usr/include/GL/glcorearb.h"));
    let facts =
        import(&Scratch::default(), "registries = 'gl.xml'\nregistry_apis = ['gl', 'gles2']");
    assert!(assert_constants_equal(&facts, &header, "") > 1500);

    let (extensions, functions) = (&facts["extensions"], &facts["functions"]);
    let condition =
        |extension: &str, function: &str| &extensions[extension]["conditions"][function];
    assert_eq!(condition("GL_VERSION_1_0", "glBegin"), "not core");
    assert_eq!(condition("GL_VERSION_1_0", "glClear"), &Value::Null);
    assert_eq!(condition("GL_VERSION_4_5", "glGetnMapdv"), "compatibility");
    assert_eq!(condition("GL_KHR_debug", "glPopDebugGroupKHR"), "gles2");
    let es = &extensions["GL_ES_VERSION_3_0"];
    assert_eq!(
        [&es["since"], &es["requires"], &es["includes"]],
        ["3.0", "gles2", "GL_ES_VERSION_2_0"]
    );
    assert_eq!(extensions["GL_ES_VERSION_2_0"]["includes"], Value::Null);
    // These are for OpenGL ES 1 alone.
    assert_eq!([&extensions["GL_OES_matrix_get"], &functions["glClearColorx"]], [&Value::Null; 2]);
    assert_has!(functions["glDebugMessageControl"]["aliases"], "ControlARB", "ControlKHR");
    assert_eq!(functions["glBufferData"]["roles"], json!({ "data": { "bytes": "size" } }));
    // The registry's lengths for these would overflow.
    for (function, parameter) in
        [("glGetVertexAttribIiv", "params"), ("glVertexAttribs4hvNV", "v"), ("glGetnMapfvARB", "v")]
    {
        assert_eq!(functions[function]["roles"][parameter], json!({ "is": "unsized" }));
    }
}

#[test]
fn egl_has_its_headers_constants_and_is_probed() {
    let folder = need!(installed::file("glad/glad/files"));
    let header = need!(installed::file("/usr/include/EGL/eglext.h"));
    let scratch = Scratch::default();
    let keys = "\
        registries = 'egl.xml'
        targets.library.advertised = 'names'
        properties.names = { call = 'eglQueryString', args = ['null', 'EGL_EXTENSIONS'] }
        properties.release = { call = 'eglQueryString', args = ['null', 'EGL_VERSION'] }
        targets.library.version = 'release'
        resolvers.loader = { call = 'eglGetProcAddress', args = ['name'] }";
    let facts = import(&scratch, &format!("include_paths = {folder:?}\n{keys}"));
    assert!(assert_constants_equal(&facts, &header, "#include <EGL/egl.h>") > 400);
    assert_eq!(facts["constants"]["EGL_NO_CONTEXT"], json!({ "type": "EGLContext", "value": 0 }));
    capgen_in(&scratch, "check --api x.toml")
        .arg("EGL_EXT_device_enumeration and EGL_VERSION_1_5")
        .exits(0);
    capgen_in(&scratch, "check --api x.toml EGL_ANDROID_blob_cache").exits(1);
}

/// A made-up registry, in both the older and the newer form of `vk.xml`.
const VULKAN: &str = r#"<registry>
<types>
  <type category="define">#define <name>VK_DEFINE_HANDLE</name>(object) typedef struct object##_T* object;</type>
  <type category="handle"><type>VK_DEFINE_HANDLE</type>(<name>VkDevice</name>)</type>
  <type category="handle"><type>VK_DEFINE_HANDLE</type>(<name>VkPhysicalDevice</name>)</type>
  <type category="struct" name="VkBrush">
    <member values="VK_TYPE_BRUSH"><type>VkType</type> <name>sType</name></member>
    <member api="vulkansc"><type>char</type> <name>width</name></member>
    <member api="vulkan"><type>float</type> <name>width</name>[<enum>VK_SIDES</enum>]<comment>in mm</comment></member>
  </type>
  <type category="enum" name="VkType"/> <type category="enum" name="VkResult"/>
</types>
<enums name="API Constants"><enum type="uint32_t" value="2" name="VK_SIDES"/></enums>
<enums name="VkResult" type="enum"><enum value="0" name="VK_SUCCESS"/></enums>
<commands>
  <command><proto>void <name>vkPaint</name></proto><param>VkDevice <name>device</name></param>
    <param>uint32_t <name>count</name></param><param len="count" optional="true">const VkBrush* <name>pBrushes</name></param>
    <param len="null-terminated" optional="true">const char* <name>pName</name></param><param>const float <name>tint</name>[4]</param></command>
  <command name="vkPaintKHR" alias="vkPaint"/>
  <command successcodes="VK_SUCCESS,VK_WET"><proto>VkResult <name>vkDryEXT</name></proto><param>VkDevice <name>device</name></param><param>float* <name>pTime</name></param></command>
  <command name="vkDryNV" alias="vkDryEXT"/>
  <command><proto>VkResult <name>vkListEXT</name></proto><param>VkPhysicalDevice <name>gpu</name></param>
    <param optional="false,true">uint32_t* <name>pCount</name></param><param optional="true" len="pCount">float* <name>pWidths</name></param></command>
  <command><proto>void <name>vkNever</name></proto></command>
</commands>
<feature api="vulkan" name="VK_VERSION_1_0" number="1.0"/>
<feature api="vulkan" apitype="internal" name="VK_BASE_VERSION_1_1" number="1.1"><require><command name="vkPaint"/></require></feature>
<feature api="vulkan" name="VK_VERSION_1_1" number="1.1"/>
<extensions>
  <extension name="VK_KHR_paint" number="3" type="device" supported="vulkan" promotedto="VK_VERSION_1_1">
    <require><enum offset="4" extends="VkType" name="VK_TYPE_BRUSH"/><enum offset="0" dir="-" extends="VkResult" name="VK_WET"/>
      <enum extends="VkType" name="VK_TYPE_BRUSH_KHR" alias="VK_TYPE_BRUSH"/><command name="vkPaintKHR"/></require></extension>
  <extension name="VK_EXT_dry" number="4" type="device" supported="vulkan" requires="VK_KHR_paint,VK_EXT_air" requiresCore="1.0">
    <require><command name="vkListEXT"/></require>
    <require extension="VK_NV_dry"><command name="vkDryEXT"/></require><require feature="VK_VERSION_1_1"><command name="vkDryEXT"/></require></extension>
  <extension name="VK_EXT_air" number="5" type="instance" supported="vulkan,vulkansc"/>
  <extension name="VK_NV_dry" number="6" type="device" supported="vulkan" depends="VK_EXT_dry+(VK_KHR_paint,VK_VERSION_1_1)">
    <require><command name="vkDryNV"/></require></extension>
  <extension name="VK_EXT_never" number="7" supported="disabled"><require><command name="vkNever"/></require></extension>
</extensions>
</registry>"#;

/// Discovery that is never run, and only has to name a version and some extensions.
const ASKED: &str = "\
    registries = 'vk.xml'
    calls.prefix = 'vk'
    targets.library = { advertised = 'names', version = 'names' }
    properties.names = { call = 'get_names', args = [] }
    headers = 'more.h'
";

fn made_up() -> Scratch {
    let scratch = Scratch::default();
    scratch.write("vk.xml", VULKAN);
    scratch.write("more.h", "const char *get_names(void);");
    scratch
}

#[test]
fn dependencies_conditional_blocks_promotions_and_aliases_are_imported() {
    let scratch = made_up();
    let facts = import(&scratch, ASKED);
    let extensions = &facts["extensions"];
    let names = "VK_EXT_air VK_EXT_dry VK_EXT_dry_instance VK_KHR_paint VK_NV_dry VK_VERSION_1_0 VK_VERSION_1_1";
    let mut found = Vec::from_iter(entries(extensions).map(|(name, _)| name.as_str()));
    found.sort_unstable();
    assert_eq!(found.join(" "), names);
    assert_eq!(extensions["VK_VERSION_1_1"]["functions"], json!(["vkPaint"]));
    assert_eq!(
        extensions["VK_EXT_dry"]["requires"],
        "((1.1 or VK_KHR_paint) and VK_EXT_air) and 1.0"
    );
    assert_eq!(extensions["VK_EXT_dry"]["conditions"], json!({ "vkDryEXT": "VK_NV_dry or 1.1" }));
    assert_eq!(extensions["VK_NV_dry"]["requires"], "VK_EXT_dry and (VK_KHR_paint or 1.1)");
    assert_eq!(facts["functions"]["vkPaint"]["aliases"], json!(["vkPaintKHR"]));
    // Its alias's extension needs its own.
    assert_eq!(facts["functions"]["vkDryEXT"]["aliases"], Value::Null);
    assert_eq!(facts["functions"]["vkNever"], Value::Null);
    let values = ["VK_TYPE_BRUSH", "VK_TYPE_BRUSH_KHR", "VK_WET"]
        .map(|name| &facts["constants"][name]["value"]);
    assert_eq!(values, [1_000_002_004, 1_000_002_004, -1_000_002_000]);

    // As an editor on Windows saves it.
    scratch.write("vk.xml", format!("\u{feff}{}", VULKAN.replace('\n', "\r\n")));
    assert_eq!(import(&scratch, ASKED), facts);
}

#[test]
fn lengths_become_roles_that_a_description_may_overrule_and_a_subset_keeps_its_tags() {
    let scratch = made_up();
    let shaped = |more: &str, arguments: &str| {
        import(&scratch, &format!("{ASKED}{more}"));
        capgen_in(&scratch, &format!("generate x.toml --out out {arguments}")).out();
        let files = capgen_tests::tree(&scratch.join("out/x/src")).into_values();
        String::from_iter(files).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_has!(
        shaped("", ""),
        "p_brushes: &[c::VkBrush], p_name: Option<&CStr>, tint: &[f32; 4],",
        "Result<Vec<f32>, Error>",
        "Result<(c::VkResult, f32), Error>",
        "if !matches!(result, c::VK_WET) { call.check(result)?; }",
        "pub fn vkDryEXT(&self) -> Option<",
        "pub width: [f32; 2],",
    );
    let subset = shaped("functions.vkPaint.roles.pName = 'null'", "--only VK_VERSION_1_1");
    assert_has!(
        subset,
        "p_brushes: &[c::VkBrush], tint:",
        "(VkBrush, sType: VK_TYPE_BRUSH);",
        "pub const VK_TYPE_BRUSH:"
    );
    assert!(!subset.contains("vkListEXT") && !subset.contains("VK_TYPE_BRUSH_KHR"));
}

#[test]
fn a_function_whose_roles_do_not_fit_keeps_its_raw_call_with_a_warning() {
    let scratch = made_up();
    import(&scratch, &format!("{ASKED}calls.roles.pName = 'out'"));
    assert_has!(
        capgen_in(&scratch, "generate x.toml --out out").exits(0).err,
        "warning: `vkPaint` and 1 more keep only their raw calls",
        "pName",
        "vkPaintKHR"
    );
    assert_has!(scratch.read("out/x/src/tables/vk_version_1_1.rs"), "fn vkPaint(");
}

#[test]
fn each_mistake_about_a_registry_names_its_cause() {
    let scratch = made_up();
    scratch.write("cut.xml", &VULKAN[..1000]);
    scratch.write("other.xml", "<registry><feature api='glx' name='GLX_VERSION_1_0'/></registry>");
    scratch
        .write("unknown.xml", VULKAN.replace("const float <name>tint", "const VkTint <name>tint"));
    scratch.write(
        "undeclared.xml",
        VULKAN.replace("<command name=\"vkDryNV\"/>", "<command name=\"vkGone\"/>"),
    );
    let fields = |keys: &str| format!("{ASKED}[[fields]]\n{keys}");
    for (keys, cause) in [
        ("registries = 'xk.xml'".to_owned(), "can't find the registry `xk.xml`"),
        ("registries = 'cut.xml'".to_owned(), "cut.xml is not a Khronos registry"),
        ("registries = 'other.xml'".to_owned(), "no <feature> of any of these APIs: egl, gl,"),
        ("registries = 'unknown.xml'".to_owned(), "unknown type name 'VkTint'"),
        (
            "registries = 'undeclared.xml'".to_owned(),
            "VK_NV_dry requires vkGone, which is not declared",
        ),
        ("registries = 'vk.xml'\nregistry_apis = 'vulcan'".to_owned(), "did you mean `vulkan`?"),
        (fields("call = 'vkDryEXT'\nargs = ['null', 'out']"), "an `out` that points at a struct"),
    ] {
        scratch.write("x.toml", format!("name = 'x'\nlibraries.linux = 'x'\n{keys}"));
        assert_has!(capgen_in(&scratch, "generate x.toml --out out").exits(2).err, cause);
    }
}

#[test]
fn a_description_that_lacks_what_its_registry_expects_is_told_what() {
    need!(installed::file("/usr/share/khronos-api/gl.xml"));
    need!(installed::file("/usr/include/EGL/egl.h"));
    let (scratch, example) =
        (Scratch::default(), crate::described::read("examples/opengl/api.toml"));
    for (from, to, expected) in [
        ("resolvers.context", "resolvers.current", ["resolver `current`", "expect `context`"]),
        ("compatibility.cases", "legacy.cases", ["x.toml:9", "property named `compatibility`"]),
    ] {
        scratch.write("x.toml", example.replace(from, to));
        let said = capgen_in(&scratch, "probe x.toml").exits(2).err;
        assert_has!(said, expected[0], expected[1]);
    }
}
