//! Each mistake in describing discovery is an error at its line.

use crate::generator::mistakes::refused_with;

const HEADER: &str = "
typedef enum { OK, NO, FULL } status;
typedef enum { CORES, CLOCK } attribute;
typedef struct device_s *device;
typedef struct platform_s *platform;
typedef struct session_s *session;
typedef struct { int kind; char name[16]; unsigned used; int sizes[4]; void *next; } info;
typedef struct { unsigned flags; long size; } heap;
#define LOCAL 1
#define TEXT \"text\"
status start(unsigned char flags);
status count(unsigned *count);
status at(unsigned index, device *out);
status list(unsigned *count, device *out);
status list_platforms(unsigned *count, platform *out);
status get_info(device it, info *out);
status get_infos(device it, unsigned *count, info *out);
status get_heaps(device it, unsigned *count, heap *out);
status get_attribute(device it, attribute which, int *out);
status get_name(device it, char *out, int room);
status get_bytes(device it, void *out);
status get_pair(device it, int *major, int *minor);
status set_scale(device it, float scale);
status print(device it, const char *format, ...);
status open_session(session it);
info by_value(device it);
void reset(device it);
typedef struct { int (*one)(void); int (*two)(void); } api;
const api *get_api(int minor);
_Bool try_start(void);
const char *get_text(int index);
void *find(const char *name);
void *find_on(device it, const char *name);
void *find_in(session it, const char *name);
";

const HEAD: &str = "name = 'm'\nheaders = 'm.h'\nlibraries.linux = 'libm.so'\n";
const DEVICES: &str = "targets.device.list = { call = 'list', args = ['count', 'out'] }\n";

/// Each case is some keys, and then words of the error.
#[track_caller]
fn all_refused(before: &str, cases: &[(&str, &str)]) {
    for (keys, words) in cases {
        let core = "extensions.core = { scope = 'library', functions = 'start' }\n";
        refused_with(HEADER, &format!("{HEAD}{core}{before}{keys}\n"), &[words]);
    }
}

#[test]
#[rustfmt::skip]
fn an_argument_that_does_not_fit_its_parameter() {
    all_refused(&format!("{DEVICES}[properties]\n"), &[
        ("p = { call = «'get_inf'», args = ['self', 'out'] }", "did you mean `get_info`?"),
        ("p = { call = 'get_info', args = «['self']» }", "takes 2 arguments, and `args` has 1"),
        ("p = { call = 'get_info', args = ['self', «'uot'»] }", "`uot` is not a known argument"),
        ("p = { call = 'get_info', args = [«'out'», 'self'] }", "no known size"),
        ("p = { call = 'get_info', args = ['self', «'self'»] }", "needs the device's handle, `device`"),
        ("p = { call = 'get_info', args = ['self', «'room'»] }", "needs an integer"),
        ("p = { call = 'get_info', args = ['self', «'count'»] }", "pointer to an integer"),
        ("p = { call = 'get_info', args = ['self', «7»] }", "needs an integer"),
        ("p = { call = 'get_info', args = [«'library'», 'out'] }", "no `library` handle"),
        ("p = { call = 'get_attribute', args = ['self', «'out'», 'out'] }", "a pointer that the call writes to"),
        ("p = { call = 'get_attribute', args = ['self', «'null'», 'out'] }", "needs a pointer"),
        ("p = { call = 'get_attribute', args = ['self', «'index'», 'out'] }", "has no `index` to pass"),
        ("p = { call = 'get_attribute', args = ['self', «'FULL'», 'out'] }", "a constant of `status`"),
        ("p = { call = 'get_attribute', args = ['self', 'id', 'out'], id = «'NO'» }", "a constant of `status`"),
        ("p = { call = 'get_attribute', args = ['self', «'TEXT'», 'out'] }", "not an integer"),
        ("p = { call = 'start', args = [«256»] }", "this is 256, and `flags` is `c_uchar`"),
        ("p = { call = 'get_name', args = ['self', «'out'», 16] }", "has no known length"),
        ("p = { call = 'get_name', args = ['self', «'out'», 16], type = 'text' }", "has no known length"),
        ("p = { call = 'get_bytes', args = ['self', «'out'»] }", "give the `type`"),
        ("p = { call = 'get_info', args = ['self', «'out'»], type = '[u8; 2]' }", "more than the `type` holds"),
        ("p = { call = 'get_heaps', args = «['self', 'count', 'null']» }", "a `count` needs an `out`"),
        ("p = { call = 'set_scale', args = ['self', «1»] }", "needs an integer"),
        ("p = { call = 'print', args = «['self', 'null']» }", "variadic"),
        ("p = { call = 'by_value', args = «['self']» }", "other than an integer or a pointer"),
        ("p = { call = 'get_info', args = ['self', { «knd» = 1 }] }", "did you mean `kind`?"),
        ("p = { call = 'get_info', args = ['self', { next = «'size'» }] }", "can't be `size`"),
        ("p = { call = 'get_bytes', args = ['self', «{ kind = 1 }»] }", "not a struct"),
        ("p = { call = 'get_infos', args = ['self', 'count', «{ next = { struct = 'heap' } }»] }", "can't point at other structs"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_that_the_reply_does_not_have() {
    let heaps = "heaps = { call = 'get_heaps', args = ['self', 'count', 'out'] }";
    let query = "targets.device.query = { call = 'get_info', args = ['self', 'out'] }";
    all_refused(&format!("{DEVICES}{query}\n[properties]\n{heaps}\n"), &[
        ("«nam» = {}", "did you mean `name`?"),
        ("p = { field = «'used.low'» }", "only a struct has fields"),
        ("p = { field = 'sizes', length = «'name'» }", "not an integer"),
        ("p = { field = 'kind', length = «'used'» }", "only an array has a `length`"),
        ("p = { field = 'used', as = «'text'» }", "can't be read like this"),
        ("p = { field = 'next', as = «'bool'» }", "can't be read like this"),
        ("p = { field = 'used', as = «'version'» }", "scale = [10000, 100]"),
        ("p = { field = 'used', scale = «[10, 100]» }", "two falling, positive numbers"),
        ("p = { field = 'used', type = «'u64'» }", "not as large as the value"),
        ("p = { call = «'get_pair'», args = ['self', 'out', 'out'] }", "name one as the `field` (major, minor)"),
        ("p = { call = «'reset'», args = ['self'] }", "gives no value"),
        ("«kind» = {}", "give it `cases`"),
        ("kind.cases = [{ value = «'gup'» }]", "did you mean `gpu`?"),
        ("p.from = «'heaps.size'»", "take its `largest`"),
        ("p.cases = [{ largest = 'heaps.size', with = «'LOCAL'» }]", "no field of `heaps` has the flag"),
        ("«p».from = 'q'\nq.from = 'p'", "circular dependency: p -> q -> p"),
        ("p = { field = 'used', requires = '«hepas» has 1' }", "did you mean `heaps`?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_listing_that_gives_no_targets() {
    all_refused("", &[
        ("[targets.«device»]", "nothing says how each device is listed"),
        ("[targets.«platform»]\nlist = { call = 'list_platforms', args = ['count', 'out'] }", "add [targets.device]"),
        ("targets.library.count = «{ call = 'count', args = ['out'] }»", "the library is not listed"),
        ("targets.device.list = «{ call = 'count', args = ['out'] }»", "must give a list of handles"),
        ("targets.device.count = «{ call = 'at', args = [0, 'out'] }»", "must give a number"),
        ("[targets.device]\ncount = { call = 'count', args = ['out'] }\nat = «{ call = 'at', args = [0, 'out'] }»", "no argument of this call is `index`"),
        ("status = { absent = ['NO'], no_device = [«'NO'»] }", "two meanings"),
    ]);
    all_refused(DEVICES, &[
        ("targets.device.also_list = [«{ call = 'list_platforms', args = ['count', 'out'] }»]", "another type"),
        ("handles.device = «'session'»", "the listing gives no `session`"),
        ("targets.device.advertised = «'p'»\nproperties.p = { call = 'get_attribute', args = ['self', 0, 'out'] }", "text or a list of names"),
        ("extensions.e = { scope = 'device', advertised = «true» }", "no advertised names"),
        ("extensions.e = { scope = 'device', answers = «{ call = 'reset', args = ['self'] }» }", "can't say no"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_lookup_that_can_not_be_followed() {
    all_refused(DEVICES, &[
        ("functions.start.lookup = «'platform'»", "can't look a function up like this"),
        ("resolvers.any = { call = 'find', args = ['name'] }\nfunctions.start.lookup = «'anny'»", "did you mean `any`?"),
        ("resolvers.any = { call = 'find', args = «['null']» }", "a resolver takes a `name`"),
        ("resolvers.any = { call = 'find', args = ['name'], otherwise = «'any'» }", "depends on itself"),
        ("resolvers.any = { call = 'find', args = ['name'], for = «'platform'» }", "no function's first parameter"),
        ("resolvers.any = { call = 'find', args = ['name'], since = «'1.0'» }", "the library has no `version`"),
        ("resolvers.own = { call = 'find_in', args = [«'object'», 'name'] }", "one of the [objects]"),
    ]);
    // Discovery would call these without the handle that their resolver takes.
    let resolver = "resolvers.own = { call = 'find_on', args = ['device', 'name'] }\n";
    all_refused(&format!("{DEVICES}{resolver}functions.count.lookup = 'own'\n"), &[
        ("properties.p = { call = «'count'», args = ['out'] }", "which needs a device"),
        ("extensions.«e» = { scope = 'library', functions = 'count' }", "narrow its `scope`"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_key_that_would_be_ignored() {
    let cores = "call = 'get_attribute', args = ['self', 'CORES', 'out']";
    all_refused(DEVICES, &[
        (&format!("properties.p = {{ {cores}, id = «'CLOCK'» }}"), "no argument of the call is `id`"),
        (&format!("properties.p = {{ {cores}, numbers = «2» }}"), "goes with a `scale`"),
        (&format!("properties.p = {{ {cores}, scale = [100, 10], numbers = «4» }}"), "2 or 3 numbers"),
        (&format!("extensions.e = {{ scope = 'device', answers = {{ {cores}, as = «'bool'» }} }}"), "only the success"),
        (&format!("targets.device.version = «'p'»\nproperties.p = {{ {cores}, scale = [100, 10], since = '1.0' }}"), "no condition"),
        ("properties.p = { from = '1', field = «'x'» }", "this is for a call"),
        ("properties.p.cases = [{ value = 1, with = «'LOCAL'» }]", "goes with `largest`"),
        ("targets.library.survives_fork = «false»", "`init`"),
        ("targets.library.hidden_by = «'GPUS'»", "devices that the library itself lists"),
        ("targets.device.hidden_by = «'A=B'»", "not the name of a variable"),
        ("targets.library.loader_only = «true»", "lists platforms"),
        ("targets.library.needs_version = «true»", "has no `version`"),
        ("targets.device.required = «'start'»", "[targets.library]"),
        ("targets.device.judges_alone = «true»", "for a library"),
        ("targets.device.parent = «'p'»", "has a platform"),
        ("targets.device.separators = «','»", "nothing `advertised`"),
        ("read_as.«inof» = 'bool'", "did you mean `info`?"),
        ("read_as.«'info.usd'» = 'bool'", "did you mean `used`?"),
    ]);
    all_refused("backend = 'cuda'\n", &[("status.absent = [«'NO'»]", "its own statuses")]);
}

#[test]
#[rustfmt::skip]
fn an_object_that_nothing_could_reach_or_judge() {
    let current = "objects.Canvas = { of = 'library', current = true, version = { call = 'get_text', args = [0] }";
    all_refused(DEVICES, &[
        ("objects.«Canvas» = { of = 'library' }", "must reach `Canvas` in one way"),
        ("objects.«Canvas» = { of = 'library', current = true }", "has no `version`"),
        ("objects.Canvas = { of = 'library', handle = «'f32'» }", "a pointer or an integer"),
        ("objects.Canvas = { of = 'library', handle = 'session', any_case = «true» }", "nothing `advertised`"),
        (&format!("{current}, extensions = «'cor'» }}"), "did you mean `core`?"),
        (&format!("{current}, properties.p = {{ call = 'get_name', args = [«'self'», 'out', 'room'] }} }}"), "the `handle` of a `Canvas`"),
        (&format!("{current}, properties.«p» = {{ call = 'get_text', args = [1], varies = true }} }}"), "read only once"),
        (&format!("{current}, properties.p = {{ call = 'get_text', args = [1] }} }}\nproperties.«q».from = 'p'"), "a property of each Canvas"),
        (&format!("{current}, properties.p = {{ call = 'get_text', args = [1] }} }}\nextensions.«e» = {{ scope = 'library', answers = 'p' }}"), "judged for each `Canvas`"),
        (&format!("{current}, extensions = 'core' }}\nresolvers.r = {{ call = 'find', args = ['name'], object = 'Canvas' }}\nfunctions.reset.lookup = 'r'\nextensions.«e» = {{ scope = 'library', functions = 'reset' }}"), "has functions of a `Canvas`"),
        ("resolvers.r = { call = 'find', args = ['name'], object = «'Canvas'» }", "no object named `Canvas`"),
        ("properties.«p» = { call = 'get_text', args = [1], opt_in = true }", "no boolean"),
        ("properties.«p» = { call = 'try_start', opt_in = true }", "no object that could enable it"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_rarer_shape_that_does_not_fit() {
    let api = "version.function = 'count'\nversion.scale = [100, 1]\nresolvers.r = { call = 'get_api'";
    all_refused(DEVICES, &[
        ("targets.library.init.call = «'try_start'»", "false would mean success"),
        ("targets.device.thread_safe = «false»", "for [targets.library]"),
        ("targets.device.uncapped = «true»", "that has a `version`"),
        ("properties.p = { call = «'count'», args = ['out'], as = 'names' }", "have no `out`"),
        ("properties.p = { call = 'get_text', args = [«'index'»] }", "no `index` to pass"),
        ("properties.p = { call = 'get_text', args = [«['a']»] }", "needs a list of strings"),
        ("properties.p = { call = 'get_info', args = ['self', { kind = «'length'» }] }", "needs one list"),
        ("properties.p = { call = 'get_text', args = [0], otherwise = «{ call = 'count', args = ['out'] }» }", "what the first call gives"),
        ("extensions.e = { scope = 'library', groups = «'main'» }", "importer records no groups"),
        (&format!("{api}, args = [1], struct = «'info'» }}"), "no struct of functions"),
        (&format!("{api}, args = «['minor']», struct = 'api' }}"), "needs the struct's `ends`"),
        (&format!("{api}, args = [1], struct = 'api', ends.'1.0' = «'tow'» }}"), "no field `tow`"),
        (&format!("{api}, args = [1], struct = 'api', ends = {{ '1.0' = 'two', '1.1' = «'one'» }} }}"), "comes before `two`"),
        ("resolvers.r = { call = 'find', args = «[{ text = 'a' }]», struct = 'api' }", "a pointer to `api`"),
        ("resolvers.r = { call = 'get_api', args = [1], struct = 'api', ends.«'1.0'» = 'one' }", "has no `version`"),
    ]);
    refused_with(HEADER, "«<»?xml version='1.0'?>\n<registry/>", &["this is XML"]);
}
