//! Ways to list, to answer and to fail that the examples' real libraries don't show.

use capgen_tests::{Scratch, assert_has, fake};
use serde_json::{Value, json};

use super::{assert_properties, supported, targets};
use crate::capgen_in;

/// The targets of a library with these definitions and keys.
fn probe(definitions: &str, keys: &str) -> Vec<Value> {
    let scratch = Scratch::default();
    let source = format!("#include <stdio.h>\nint work(void) {{ return 0; }}\n{definitions}");
    let declaration = |line: &str| match line.split_once(") {") {
        Some((head, _)) => format!("{head});\n"),
        None => format!("{line}\n"),
    };
    scratch.write("m.h", String::from_iter(source.lines().map(declaration)));
    fake::compile(&scratch.join("libm.so"), &[&scratch.write("m.c", source)]);
    let head = "name = 'm'\nheaders = 'm.h'\nlibraries.linux = './libm.so'\n";
    let core = "extensions.core = { scope = 'library', functions = 'work' }";
    scratch.write("m.toml", format!("{head}{core}\n{keys}"));
    targets(&mut capgen_in(&scratch, "probe m.toml --json"))
}

#[test]
fn one_function_counts_and_another_fills() {
    let definitions = r#"
        int count(void) { return 2; }
        int list(int *ids, int room) { ids[0] = 7, ids[1] = 0; return room != 2; }
        int size(int id, int key, long *bytes) { return *bytes = 4 + key, 0; }
        int text(int id, int key, char *out) { return sprintf(out, "id %d%.*s", id, key, "!!!") < 0; }
        int clocks(int id, unsigned *count, short *out) { return *out = 9, (*count)-- != 2; }"#;
    let keys = "
        [targets.device]
        count = { call = 'count' }
        list = { call = 'list', args = ['out', 'room'] }
        [targets.device.query]
        call = 'text'
        args = ['self', 'id', 'out']
        length = { call = 'size', args = ['self', 'id', 'out'] }
        [properties]
        name.id = 3
        vendor = { id = 0, length = { call = 'size', args = ['self', 'id', 'out'], id = -2 } }
        speeds = { call = 'clocks', args = ['self', 'count', 'out'], length.call = 'count' }";
    let all = probe(definitions, keys);
    assert_eq!(
        Vec::from_iter(all.iter().map(|target| &target["name"])),
        ["m", "id 7!!!", "id 0!!!"]
    );
    assert_properties(&all[1], json!({ "speeds": [9], "vendor": "id" }));
}

#[test]
fn a_version_may_be_a_struct_and_a_query_may_write_any_type() {
    let definitions = r#"
        typedef struct { unsigned char major, minor, patch; } release;
        void get_release(release *out) { *out = (release){2, 26, 5}; }
        int ask(int key, void *out) { return key == 1 ? *(double *)out = 0.5, 0 : 3; }"#;
    let keys = "
        targets.library.version = { call = 'get_release', args = ['out'] }
        targets.library.query = { call = 'ask', args = ['id', 'out'] }
        properties.load = { id = 1, type = 'f64' }
        properties.heat = { id = 2, type = 'u32' }";
    let library = &probe(definitions, keys)[0];
    assert_eq!(library["version"], "2.26.5");
    assert_properties(library, json!({ "load": 0.5, "heat": null }));
    assert_has!(library["unanswered"]["heat"]["detail"], "ask returned", "3");
}

#[test]
fn a_version_that_takes_the_librarys_handle_starts_it_and_a_negative_count_is_a_fault() {
    let definitions = r#"
        int create(const char **handle) { return *handle = "3.4", 0; }
        const char *release(const char *handle) { return *handle ? handle : ""; }
        int count(void) { return -1; }"#;
    let keys = "
        targets.library.init = { call = 'create', args = ['out'] }
        targets.library.version = { call = 'release', args = ['self'] }
        targets.library.needs_version = true
        targets.device.count = { call = 'count' }";
    let all = probe(definitions, keys);
    let [library] = &all[..] else { panic!("{all:?}") };
    assert_eq!(library["version"], "3.4");
    assert_has!(library["error"], "count", "4096");
}

#[test]
fn true_is_yes_where_names_are_asked_one_by_one() {
    let definitions = r#"
        typedef char ALCboolean;
        ALCboolean is_present(const char *name) { return *name == 'r'; }
        int has(const char *name) { return *name == 'r'; }"#;
    let keys = "
        extensions.real.answers = { call = 'is_present', args = [{ text = 'real' }] }
        extensions.made_up.answers = { call = 'is_present', args = [{ text = 'made up' }] }
        extensions.by_int.answers = { call = 'has', args = [{ text = 'real' }], as = 'bool' }";
    assert_eq!(supported(&probe(definitions, keys)[0]), ["by_int", "core", "real"]);
}

#[test]
fn a_void_query_that_fails_is_unanswered_and_leaves_no_error() {
    let definitions = r#"
        extern int error;
        void get(int key, int *out) { key < 2 ? *out = -key : key == 3 ? error = 9, *out = 5 : 0; }
        int get_error(void) { int was = error; return error = 0, was; }
        const char *pending(void) { return error ? "error" : "clean"; } int error = 4;"#;
    let keys = "
        targets.library.query = { call = 'get', args = ['id', 'out'] }
        properties = { zero.id = 0, ones.id = 1, unwritten.id = 2, wrong.id = 3, z.call = 'pending' }
        extensions.small.requires = 'unwritten < 4096'";
    let library = &probe(definitions, keys)[0];
    assert_properties(library, json!({ "zero": 0, "ones": -1, "unwritten": null, "wrong": 5 }));
    assert_eq!(library["unanswered"]["unwritten"]["reason"], "unanswered");
    assert_eq!(supported(library), ["core"]);

    let library =
        &probe(definitions, &format!("targets.library.error.call = 'get_error'{keys}"))[0];
    assert_properties(library, json!({ "zero": 0, "wrong": null, "z": "clean" }));
    assert_has!(library["unanswered"]["wrong"]["detail"], "get returned 9");
}

#[test]
fn an_init_that_gives_a_null_handle_is_a_fault() {
    let definitions = r#"
        struct hub;
        struct hub *open_hub(void) { return 0; }
        int create(struct hub **out) { return 0; }
        int count(void) { return 1; }"#;
    for (init, args) in [("open_hub", "[]"), ("create", "['out']")] {
        let keys = format!(
            "targets.library.init = {{ call = '{init}', args = {args} }}
             targets.device.count.call = 'count'
             properties.total = {{ call = 'count', scope = 'library' }}"
        );
        let all = probe(definitions, &keys);
        assert_eq!((all.len(), &all[0]["error"]), (1, &json!(format!("{init} gave no answer"))));
        assert_has!(all[0]["unanswered"]["total"]["detail"], init);
    }
}

#[test]
fn names_may_be_separated_by_nuls_or_be_read_by_index() {
    let definitions = r#"
        const char *names(int which) { return which ? "left one\0right\0" : 0; }
        int count(void) { return 3; }
        const unsigned char *name_at(int index) { static unsigned char name[2]; return *name = 'a' + index, name; }
        short square(int index) { return -index * index; }"#;
    let keys = "
        targets.device.list = { call = 'names', args = [0], as = 'names', otherwise.args = [1] }
        properties.all = { call = 'names', args = [1], as = 'names' }
        properties.none = { call = 'names', args = [0], as = 'names' }
        properties.letters = { call = 'name_at', args = ['index'], length.call = 'count', as = 'text' }
        properties.squares = { call = 'square', args = ['index'], length.call = 'count' }";
    let all = probe(definitions, keys);
    assert_eq!(
        Vec::from_iter(all.iter().map(|target| &target["name"])),
        ["m", "left one", "right"]
    );
    let expected = json!({
        "all": ["left one", "right"],
        "none": null,
        "letters": ["a", "b", "c"],
        "squares": [0, -1, -4],
    });
    assert_properties(&all[0], expected);
}

#[test]
fn unsigned_bytes_are_a_name_and_a_null_string_is_none() {
    let definitions = r#"
        typedef struct { unsigned char name[32]; } info;
        int count(void) { return 1; }
        void get_info(int device, info *out) { sprintf((char *)out->name, "dev"); }
        const char *nothing(void) { return 0; }"#;
    let call = "{ call = 'get_info', args = ['self', 'out'], field = 'name' }";
    for key in ["properties.name", "targets.device.name"] {
        let keys = format!(
            "targets.library = {{ name.call = 'nothing', version.call = 'nothing' }}
             targets.device.count.call = 'count'
             {key} = {call}"
        );
        let all = probe(definitions, &keys);
        assert_eq!([&all[0]["name"], &all[1]["name"]], ["m", "dev"]);
        assert_eq!(all[0]["version_text"], "nothing gave no answer");
    }
}

#[test]
fn an_alias_counts_without_a_fallback_table() {
    let definitions = r#"
        const char *release(void) { return "1.0"; }
        int draw(void) { return 1; }
        int draw_ext(void) { return 1; }"#;
    let keys = "
        version.function = 'release'
        extensions.second = { since = '2.0', functions = 'draw' }
        extensions.early.functions = 'draw_ext'
        functions.draw.aliases = 'draw_ext'";
    let draw = &probe(definitions, keys)[0]["functions"]["draw"];
    assert_eq!([&draw["route"], &draw["symbol"]], ["alias", "draw_ext"]);
}

#[test]
fn numbers_are_passed_and_returned_by_their_declared_types() {
    // The function reads the whole register, as clang's code does.
    let definitions = r#"
        int whole(int a) { return a; }
        #ifndef __clang__
        #pragma GCC diagnostic ignored "-Wattribute-alias"
        #pragma weak narrow = whole
        #pragma weak narrow_signed = whole
        #endif
        int narrow(unsigned char a);
        int narrow_signed(signed char a);
        long long wide(void) { return 5LL << 32; }"#;
    let keys = "
        properties.byte = { call = 'narrow', args = [-1] }
        properties.signed = { call = 'narrow_signed', args = [255] }
        properties.long.call = 'wide'";
    let expected = json!({ "byte": 255, "signed": -1, "long": 5_i64 << 32 });
    assert_properties(&probe(definitions, keys)[0], expected);
}

#[test]
fn a_field_that_is_newer_than_the_library_is_never_read() {
    // The older struct ends where its page does, and the next page can't be read.
    let definitions = r#"
        #include <sys/mman.h>
        typedef struct { int (*old)(void); int (*newer)(void); int (*unlisted)(void); } table;
        const char *release(void) { return "1.3"; }
        const table *get(int minor) { char *pages = mmap(0, 1 << 17, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); void **end = (void **)(pages + (1 << 16)); mprotect(end, 1 << 16, 0); end[-1] = work; return minor < 9 ? (table *)(end - 1) : 0; }"#;
    let keys = "
        version.function = 'release'
        extensions.all.functions = ['old', 'newer']
        [resolvers.table]
        call = 'get'
        args = ['minor']
        struct = 'table'
        ends = { '1.2' = 'old', '1.4' = 'newer' }";
    let functions = &probe(definitions, keys)[0]["functions"];
    assert_eq!([&functions["old"]["route"], &functions["newer"]["reason"]], ["native", "version"]);
}
