//! What is particular to `gl.xml` and `egl.xml`.

use roxmltree::Node;

use super::Dialect;
use super::document::{name, source};
use crate::facts::{Facts, Lookup, Scope};

/// What `khrplatform.h` and `eglplatform.h` would give.
const PRELUDE: &str = "\
#define khronos_int8_t int8_t
#define khronos_uint8_t uint8_t
#define khronos_int16_t int16_t
#define khronos_uint16_t uint16_t
#define khronos_int32_t int32_t
#define khronos_int64_t int64_t
#define khronos_uint64_t uint64_t
#define khronos_float_t float
#define khronos_intptr_t intptr_t
#define khronos_ssize_t intptr_t
#define khronos_stime_nanoseconds_t int64_t
#define khronos_utime_nanoseconds_t uint64_t
#define EGL_CAST(type, value) ((type) (value))";

pub struct OpenGl;

pub struct Egl;

impl<'a> Dialect<'a> for OpenGl {
    fn prelude(&self) -> &str {
        PRELUDE
    }

    fn constant_type(&self, constant: Node<'a, 'a>) -> Option<&'a str> {
        Some(match (name(constant), constant.attribute("type")) {
            ("GL_TRUE" | "GL_FALSE", _) => "GLboolean",
            (_, Some("u")) => "GLuint",
            (_, Some("ull")) => "GLuint64",
            _ if constant.attribute("value")?.starts_with('-') => "GLint",
            _ if constant.parent()?.attribute("type") == Some("bitmask") => "GLbitfield",
            _ => "GLenum",
        })
    }

    fn distrusts_length(&self, function: &str, parameter: Node<'a, 'a>) -> bool {
        let has = |wanted| parameter.prev_siblings().any(|other| name(other) == wanted);
        match parameter.attribute("len") {
            // How many values a `pname` has depends on it: `GL_CURRENT_VERTEX_ATTRIB` has four.
            Some("1") => {
                has("pname") && !function.contains("Pointer") && name(parameter) != "length"
            }
            // This counts vectors.
            Some("n") => function.starts_with("glVertexAttribs"),
            // This counts bytes.
            Some("bufSize") => {
                function.starts_with("glGetn") && !source(parameter).contains("void")
            }
            _ => false,
        }
    }

    fn finish(&self, facts: &mut Facts) {
        facts.extensions.values_mut().for_each(|extension| extension.scope = Some(Scope::Device));
        for function in facts.functions.values_mut() {
            // An extension brings a core function to earlier versions, and ES numbers its own.
            function.since = None;
            function.lookup = Lookup::Resolver("context".to_owned());
        }
    }
}

impl<'a> Dialect<'a> for Egl {
    fn prelude(&self) -> &str {
        PRELUDE
    }

    /// Most go into lists of attributes, which are `EGLint`s.
    fn constant_type(&self, constant: Node<'a, 'a>) -> Option<&'a str> {
        let cast = constant.attribute("value")?.strip_prefix("EGL_CAST(");
        Some(match (name(constant), constant.attribute("type"), cast) {
            ("EGL_TRUE" | "EGL_FALSE", ..) => "EGLBoolean",
            (_, Some("ull"), _) => "EGLTime",
            (_, _, Some(cast)) => cast.split(',').next()?,
            _ => "EGLint",
        })
    }

    fn finish(&self, facts: &mut Facts) {
        facts.extensions.values_mut().for_each(|extension| extension.scope = Some(Scope::Device));
        for function in facts.functions.values_mut().filter(|function| function.since.is_none()) {
            function.lookup = Lookup::Resolver("loader".to_owned());
        }
    }
}
