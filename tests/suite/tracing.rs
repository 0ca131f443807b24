//! Tracing, through the options. The examples' tests have the variable.

use std::ptr::{null, null_mut, without_provenance_mut};
use std::sync::{Arc, Mutex, OnceLock};

use capgen_capabilities::{Options, Route, Source, Version};
use capgen_tests::fake::Fake;
use capgen_tests::installed::{Icd, Vendors};
use capgen_tests::process::isolated;
use capgen_tests::{Scratch, assert_has, need};

/// Each call's depth, name and route.
pub type Calls = Vec<(usize, &'static str, Route)>;

/// The options with a hook, and a way to take what it has been told.
pub fn hooked(options: Options) -> (Options, impl Fn() -> Calls) {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let told = Arc::clone(&calls);
    let options =
        options.trace(move |call| told.lock().unwrap().push((call.depth, call.name, call.route)));
    (options, move || std::mem::take(&mut calls.lock().unwrap()))
}

fn cuda(fake: &Fake, options: &Options) -> capgen_cuda::Library {
    unsafe { capgen_cuda::Library::open(Source::path(&fake.path), options) }.unwrap()
}

#[test]
fn each_route_is_told_and_so_are_the_calls_of_an_emulation() {
    const CREATE: &str = "clCreateCommandQueueWithProperties";
    let vendors = need!(Vendors::of(&[Icd::Intel]));
    let case = || {
        let routes = |options| unsafe {
            let (options, take) = hooked(options);
            let opencl = capgen_opencl::load_with_options(&options).unwrap();
            let device = &opencl.devices()[0];
            let (cl, id) = (device.with_fallbacks().unwrap().into_owned(), device.raw());
            let context = cl.clCreateContext(null(), 1, &id, None, null_mut(), null_mut());
            assert_eq!(take(), [(0, "clCreateContext", Route::Native)]);
            assert!(
                !cl.clCreateCommandQueueWithProperties(context, id, null(), null_mut()).is_null()
            );
            take()
        };
        assert_eq!(routes(Options::new()), [(0, CREATE, Route::Native)]);
        assert_eq!(
            routes(
                Options::new()
                    .max_version(Version::new(1, 1))
                    .disable("cl_khr_create_command_queue")
            ),
            [(1, "clCreateCommandQueue", Route::Native), (0, CREATE, Route::Fallback)]
        );
    };
    isolated("", |child| _ = vendors.select(child), case);
}

#[test]
fn an_optional_function_is_traced_through_its_pointer_to_its_own_driver() {
    let fakes = [Fake::cuda(""), Fake::cuda(""), Fake::cuda("")];
    let [(first, take_first), (second, take_second)] = [(); 2].map(|()| hooked(Options::new()));
    let pointer = |fake, options| cuda(fake, options).cuda_core().unwrap().cuStreamGetId().unwrap();
    // Asking again takes no more detours, of which there are few.
    let [.., last] = [(); 40].map(|()| pointer(&fakes[0], &first));
    let plain = Options::new();
    let pointers = [last, pointer(&fakes[1], &second), pointer(&fakes[2], &plain)];

    let traced = vec![(0, "cuStreamGetId", Route::Native)];
    let told = [(traced.clone(), vec![]), (vec![], traced), (vec![], vec![])];
    for ((fake, pointer), told) in fakes.iter().zip(pointers).zip(told) {
        fake.take_log();
        unsafe { pointer(null_mut(), null_mut()) }.result().unwrap();
        assert_eq!(fake.take_log(), ["cuStreamGetId"]);
        assert_eq!((take_first(), take_second()), told);
    }
}

#[test]
fn a_line_has_names_for_values_and_follows_no_pointer() {
    use capgen_cuda::*;

    let (fake, folder) = (Fake::cuda(""), Scratch::default());
    let log = std::fs::File::create(folder.join("log")).unwrap();
    let core = cuda(&fake, &Options::new().trace_to(log)).cuda_core().unwrap().clone();
    let flags = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING;
    unsafe {
        core.cuEventCreate(without_provenance_mut(0x10), flags).result().unwrap();
        assert_eq!(core.cuMemAlloc_v2(null_mut(), 3), CUDA_ERROR_INVALID_VALUE);
    }
    assert_has!(
        folder.read("log"),
        "cuda: cuEventCreate(phEvent: 0x10, Flags: CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING) \
         = CUDA_SUCCESS [native, ",
        "s]\ncuda: cuMemAlloc_v2(dptr: 0x0, bytesize: 3) = CUDA_ERROR_INVALID_VALUE [native, "
    );
}

#[test]
fn a_hook_may_make_calls_of_its_own_and_may_panic() {
    static CORE: OnceLock<capgen_cuda::tables::CudaCore> = OnceLock::new();
    let (fake, (options, take)) = (Fake::cuda(""), hooked(Options::new()));
    let options = options.trace(|call| {
        assert_ne!(call.name, "cuStreamQuery");
        unsafe { CORE.wait().cuCtxSynchronize() }.result().unwrap();
    });
    let core = CORE.get_or_init(|| cuda(&fake, &options).cuda_core().unwrap().clone());
    assert!(std::panic::catch_unwind(|| unsafe { core.cuStreamQuery(null_mut()) }).is_err());
    unsafe { core.cuCtxSynchronize() }.result().unwrap();
    assert_eq!(take(), ["cuStreamQuery", "cuCtxSynchronize"].map(|name| (0, name, Route::Native)));
    assert_eq!(fake.take_log(), ["cuStreamQuery", "cuCtxSynchronize", "cuCtxSynchronize"]);
}

#[test]
fn a_writer_is_dropped_with_its_last_user() {
    /// A log whose holders can be counted.
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let (fake, text) = (Fake::opencl("platform; device"), Arc::new(Mutex::new(Vec::new())));
    let device = || {
        let options = Options::new().trace_to(Log(Arc::clone(&text)));
        let opencl = unsafe { capgen_opencl::Library::open(Source::path(&fake.path), &options) };
        opencl.unwrap().devices()[0].clone()
    };
    let writers = || Arc::strong_count(&text) - 1;
    (0..300).for_each(|_| assert!(device().is_cl_version_1_2_supported()));
    assert_eq!(writers(), 0);

    let table = device().cl_version_1_2().unwrap().clone();
    let base = capgen_opencl::tables::ClVersion1_0::clone(&table);
    let owned = device().with_fallbacks().unwrap().into_owned();
    let routed = device().with_fallbacks().unwrap().cl_version_1_2().unwrap();
    drop(table);
    assert_eq!(writers(), 3);
    let queue = null_mut();
    let _ = unsafe { [base.clFlush(queue), owned.clFlush(queue), routed.clFlush(queue)] };
    assert_eq!(String::from_utf8_lossy(&text.lock().unwrap()).matches("clFlush").count(), 3);
    drop((base, owned, routed));
    assert_eq!(writers(), 0);
}
