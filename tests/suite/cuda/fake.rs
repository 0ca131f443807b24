//! Drivers and devices that no machine here has.

use std::ffi::{CStr, CString};

use capgen_cuda::*;
use capgen_tests::fake::Fake;
use capgen_tests::{assert_has, facts};

use crate::{entries, key};

pub fn open(fake: &Fake, options: Options) -> Library {
    unsafe { Library::open(Source::path(&fake.path), &options) }.unwrap()
}

fn dlsym(fake: &Fake) -> impl Fn(&CStr) -> *const std::ffi::c_void + Send + Sync + use<> {
    let path = CString::new(fake.path.to_str().unwrap()).unwrap();
    move |name| {
        unsafe { libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY), name.as_ptr()) }
            .cast_const()
    }
}

/// The fake, as a driver that lacks these exports.
fn without(fake: &Fake, hidden: &'static [&CStr]) -> Library {
    let find = dlsym(fake);
    unsafe {
        load_with(move |name| if hidden.contains(&name) { std::ptr::null() } else { find(name) })
    }
    .unwrap()
}

#[test]
fn drivers_older_and_newer_than_the_real_ones_get_exactly_their_own_signatures() {
    let facts = facts("cuda");
    let resolvers: &[_] = &[c"cuGetProcAddress", c"cuGetProcAddress_v2"];
    for (version, hidden) in [(11000, resolvers), (99000, &[])] {
        let fake = Fake::cuda(&format!("version {version}; device"));
        let (cuda, find) = (without(&fake, hidden), dlsym(&fake));
        assert!(cuda.is_cuda_core_supported() && cuda.is_cuda_graphs_supported());
        assert_eq!(cuda.is_cuda_stream_ordered_allocation_supported(), version >= 11020);
        assert_eq!(cuda.is_cuda_library_loading_supported(), version >= 12000);
        assert_eq!(cuda.is_cuda_green_contexts_supported(), version >= 12040);
        for (name, function) in entries(&facts["functions"]) {
            let exists = function["lookup"]["versioned"]["version"].as_u64().unwrap() <= version;
            match cuda.function(name) {
                Ok(it) => assert!(
                    exists
                        && it.address().unwrap().as_ptr().cast_const()
                            == find(&CString::new(&**name).unwrap()),
                    "{name}"
                ),
                absent => {
                    assert_eq!((exists, key(absent)), (false, "version"), "{name} on {version}")
                }
            }
        }
        assert_eq!(fake.take_log(), [""; 0], "nothing is initialised, asked too high or called");
    }
}

#[test]
fn one_missing_function_turns_off_only_what_requires_it() {
    for how in ["missing", "null"] {
        let fake = Fake::cuda(&format!(
            "version 12080; {how} cuStreamGetDevice; {how} cuMemcpy3DBatchAsync; {how} cuTexRefCreate"
        ));
        let cuda = open(&fake, Options::new());
        assert!(cuda.cuda_core().unwrap().cuStreamGetDevice().is_none());
        assert!(cuda.cuda_core().unwrap().cuEventElapsedTime_v2().is_some());
        assert!(cuda.is_cuda_deprecated_supported() && cuda.is_cuda_checkpointing_supported());
        assert_has!(
            cuda.cuda_batched_copies().unwrap_err(),
            "needs the symbol cuMemcpy3DBatchAsync"
        );
    }
}

#[test]
fn no_suffix_is_guessed_and_streams_are_never_mixed() {
    let fake = Fake::cuda("version 13000");
    let cuda = without(&fake, &[c"cuGetProcAddress_v2", c"cuCtxGetDevice_v2"]);
    assert_eq!(
        (key(cuda.function("cuCtxGetDevice")), key(cuda.function("cuCtxGetDevice_v2"))),
        ("yes", "missing-symbol")
    );
    assert_eq!(
        key(without(&fake, &[c"cuGetProcAddress_v2", c"cuDeviceTotalMem_v2"]).cuda_core()),
        "missing-symbol"
    );

    let fake = Fake::cuda("missing cuStreamGetId_ptsz");
    let per_thread = open(&fake, Options::new().per_thread_default_stream(true));
    assert!(per_thread.cuda_core().unwrap().cuStreamGetId().is_none());
    for cuda in [per_thread, open(&fake, Options::new())] {
        unsafe { cuda.cuda_core().unwrap().cuStreamQuery(std::ptr::null_mut()) }.result().unwrap();
    }
    assert_eq!(fake.take_log(), ["cuStreamQuery_ptsz", "cuStreamQuery"]);
}

#[test]
fn an_earlier_signature_never_fills_the_slot_of_one_that_the_driver_lacks() {
    let facts = facts("cuda");
    let mut later_ones = 0;
    for (name, function) in entries(&facts["functions"]) {
        let lookup = &function["lookup"]["versioned"];
        let (base, version) =
            (lookup["base"].as_str().unwrap(), lookup["version"].as_u64().unwrap());
        if name == base || version <= 12000 {
            continue;
        }
        let stream_form = lookup["per_thread"][0].as_str().unwrap_or(name);
        let fake =
            Fake::cuda(&format!("version {version}; predates {name}; predates {stream_form}"));
        for per_thread in [false, true] {
            let cuda = open(&fake, Options::new().per_thread_default_stream(per_thread));
            assert_eq!(key(cuda.function(name)), "missing-symbol", "{name}, {per_thread}");
        }
        later_ones += 1;
    }
    assert!(later_ones > 15, "{later_ones}");
}

#[test]
fn each_device_has_the_last_word() {
    let pools = CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED.0;
    let fake = Fake::cuda(&format!(
        "device; name big; device; attribute {pools} 0; attribute 75 5; device; attribute {pools} error"
    ));
    let cuda = open(&fake, Options::new());
    let devices = cuda.devices().unwrap();
    let verdicts: Vec<_> =
        devices.iter().map(|device| key(device.cuda_stream_ordered_allocation())).collect();
    assert_eq!(verdicts, ["yes", "device-attribute", "device-attribute"]);
    assert_has!(
        devices[2].cuda_stream_ordered_allocation().unwrap_err(),
        "MEMORY_POOLS_SUPPORTED",
        "CUDA_ERROR_INVALID_VALUE"
    );
    assert_has!(
        devices[1].cuda_green_contexts().unwrap_err(),
        "needs compute capability 6.0; this device has 5.0"
    );
    assert_eq!(
        (devices[0].name(), devices[2].raw(), devices[0].compute_capability()),
        ("big", 2, Some(Version::new(8, 0)))
    );
    assert_eq!(
        cuda.select(&"cuMemAllocAsync and 12.0".parse().unwrap()).unwrap().accepted.len(),
        1
    );
    assert_eq!(unsafe { Device::from_raw(&cuda, 1) }.unwrap().id(), "1");
    assert_eq!(unsafe { Device::from_raw(&cuda, 7) }.unwrap_err(), Fault::UnknownHandle);
}

#[test]
fn the_ways_of_having_no_gpu_are_told_apart() {
    let fault = |script| open(&Fake::cuda(script), Options::new()).devices().unwrap_err();
    assert_eq!([fault("init 100"), fault("")], [Fault::NoDevice, Fault::NoDevice]);
    assert_has!(fault("init 12345"), "cuInit returned 12345");
    assert_eq!([fault("count -1").key(), fault("count 1000000").key()], ["limit"; 2]);
    let hidden = Fake::cuda("init 803");
    let mismatch = open(&hidden, Options::new()).devices().unwrap_err();
    assert!(matches!(mismatch, Fault::Mismatch { code: 803, .. }));
    assert_has!(mismatch, "mismatch", hidden.path.display());

    let stub = unsafe { load_from(&Fake::cuda("stub").path) }.unwrap_err();
    let none = unsafe { load_from("/nonexistent") }.unwrap_err();
    assert!(stub.is_stub() && !stub.is_not_found() && none.is_not_found() && !none.is_stub());
    assert_eq!(CUDA_ERROR_NO_DEVICE.to_string(), "CUDA_ERROR_NO_DEVICE", "it needs no driver");
}

#[test]
fn a_drivers_thread_destructor_outlives_every_table() {
    let fake = Fake::cuda("destructor");
    let path = fake.path.clone();
    let loaded_and_dropped =
        std::thread::spawn(|| unsafe { load_from(path) }.unwrap().is_cuda_core_supported());
    assert!(loaded_and_dropped.join().unwrap());
    assert_eq!(fake.take_log(), ["destructor"]);
}

#[test]
fn a_version_mask_reaches_single_functions() {
    let cuda = open(&Fake::cuda(""), Options::new().max_version(Version::new(11, 8)));
    assert!(
        cuda.cuda_core().unwrap().cuCtxCreate_v3().is_some()
            && cuda.cuda_core().unwrap().cuCtxCreate_v4().is_none()
    );
    assert_eq!(
        [key(cuda.function("cuCtxCreate_v4")), key(cuda.check("cuda_library_loading"))],
        ["disabled"; 2]
    );
}
