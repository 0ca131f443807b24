//! Judging support, on drivers that no machine here has.

use capgen_opencl::*;
use capgen_tests::fake::Fake;
use capgen_tests::installed::{self, Vendors};
use capgen_tests::process::isolated;
use capgen_tests::{assert_has, need};

use crate::key;

pub fn open(fake: &Fake, options: Options) -> Library {
    unsafe { Library::open(Source::path(&fake.path), &options) }.unwrap()
}

/// The first device of a platform with this script.
pub fn device(script: &str) -> Device {
    open(&Fake::opencl(&format!("platform; {script}")), Options::new()).devices()[0].clone()
}

fn command_buffers(revision: Option<[u32; 3]>, options: Options) -> Result<(), Unsupported> {
    let revision = revision
        .map(|[a, b, c]| format!("revision cl_khr_command_buffer {}", a << 22 | b << 12 | c));
    let fake = Fake::opencl(&format!(
        "platform; device; extensions cl_khr_command_buffer; {}",
        revision.unwrap_or_default()
    ));
    open(&fake, options).devices()[0].cl_khr_command_buffer().map(drop)
}

#[test]
fn behind_the_real_loader_a_1_1_driver_is_sent_no_1_2_call() {
    need!(installed::file("/etc/OpenCL/vendors"));
    let old = "version OpenCL 1.1 CUDA 6.5.51";
    let fake =
        Fake::opencl(&format!("platform; {old}; device; {old}; extensions cl_ext_device_fission"));
    let vendors = need!(Vendors::of(&[]));
    vendors.add("old", &fake.path);
    isolated(
        "",
        |child| _ = vendors.select(child),
        || {
            let opencl = load().unwrap();
            // Unlike Clover's, the per-platform resolver's slot is null. A report resolves all.
            assert_eq!(opencl.report().apis["opencl"].targets.len(), 2);
        },
    );
}

#[test]
fn a_device_has_the_lower_of_its_own_version_and_its_platforms() {
    let fake = Fake::opencl(
        "platform; version OpenCL 1.2; device; version OpenCL 1.1; device; version OpenCL 1.2; device",
    );
    let versions: Vec<_> = open(&fake, Options::new())
        .devices()
        .iter()
        .map(|target| target.version().unwrap().to_string())
        .collect();
    assert_eq!(versions, ["1.1", "1.2", "1.2"]);
}

#[test]
fn optional_features_follow_their_queries_which_older_devices_are_not_sent() {
    let fake = Fake::opencl(
        "platform; device; device; info 0x1053 1; device; version OpenCL 2.0; device; version OpenCL 1.2",
    );
    let opencl = open(&fake, Options::new());
    let each =
        |name| opencl.devices().iter().map(|device| key(device.check(name))).collect::<Vec<_>>();
    assert_eq!(each("clSVMAlloc"), ["device-attribute", "yes", "device-attribute", "version"]);
    assert_eq!(each("pipes"), ["device-attribute", "device-attribute", "yes", "version"]);
    assert_eq!(
        key(opencl.platforms()[0].svm()),
        "device-attribute",
        "not all of its devices have it"
    );

    let _ = opencl.report();
    let sent_to_old = |line: &&String| line.starts_with("query d4") || line.starts_with("query d5");
    let is_from_3_0 = |line: &String| {
        (0x1060..=0x1072)
            .contains(&u32::from_str_radix(line.rsplit("0x").next().unwrap(), 16).unwrap())
    };
    let log = fake.take_log();
    assert!(
        log.iter().any(|line| sent_to_old(&line))
            && !log.iter().filter(sent_to_old).any(is_from_3_0)
    );
}

#[test]
fn each_device_calls_its_own_platforms_function() {
    let one = "platform; name twin; device; extensions cl_khr_terminate_context;";
    let opencl = open(&Fake::opencl(&one.repeat(2)), Options::new());
    let call = |device: &Device| unsafe {
        device.cl_khr_terminate_context().unwrap().clTerminateContextKHR(std::ptr::null_mut()).0
    };
    assert_eq!(opencl.devices().iter().map(call).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_name_without_a_pointer_and_a_pointer_without_a_name_differ() {
    let null = device("null clTerminateContextKHR; device; extensions cl_khr_terminate_context");
    assert_eq!(key(null.cl_khr_terminate_context()), "missing-symbol");
    assert_has!(null.cl_khr_terminate_context().unwrap_err(), "clTerminateContextKHR");
    assert_eq!(key(device("device").cl_khr_terminate_context()), "not-advertised");
}

#[test]
fn a_removed_function_is_offered_on_1_0_alone_whatever_a_mask_says() {
    let fake = Fake::opencl("platform; device; version OpenCL 1.0; device; version OpenCL 1.1");
    let opencl = open(&fake, Options::new().max_version(Version::new(1, 0)));
    let has =
        |device: &Device| device.cl_version_1_0().unwrap().clSetCommandQueueProperty().is_some();
    assert_eq!(opencl.devices().iter().map(has).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn revisions_must_have_the_generated_signatures() {
    let accepted = |revision| key(command_buffers(revision, Options::new()));
    assert_eq!([None, Some([0, 9, 4]), Some([0, 9, 9])].map(accepted), ["revision"; 3]);
    assert_eq!([Some([0, 9, 5]), Some([0, 9, 8]), Some([1, 0, 0])].map(accepted), ["yes"; 3]);
    assert_eq!(
        key(command_buffers(Some([0, 9, 9]), Options::new().accept_newer_revisions(true))),
        "yes"
    );
    let why = command_buffers(Some([0, 9, 0]), Options::new()).unwrap_err();
    assert_eq!(
        why.to_string(),
        "cl_khr_command_buffer needs revision 0.9.5; this device has 0.9.0"
    );
    // Its signatures have never changed, so it needs no revision.
    assert!(device("device; extensions cl_khr_unified_svm").is_cl_khr_unified_svm_supported());
}

#[test]
fn dependencies_hold_or_are_named() {
    let name = "cl_khr_mipmap_image_writes";
    let why = device(&format!("device; extensions {name}")).check(name).unwrap_err();
    assert_eq!(
        why.to_string(),
        format!("{name} needs cl_khr_mipmap_image, which is not advertised by this device")
    );
    let either = |more: &str| {
        key(device(&format!("device; version OpenCL 2.0; extensions cl_ext_cxx_for_opencl {more}"))
            .cl_ext_cxx_for_opencl())
    };
    assert_eq!([either(""), either("cl_khr_extended_versioning")], ["dependency", "yes"]);
}

#[test]
fn an_alias_counts_with_its_extension_and_makes_no_version_supported() {
    let name = "clCreateCommandQueueWithProperties";
    let with = device("device; version OpenCL 1.2; extensions cl_khr_create_command_queue");
    assert_eq!(with.function(name).unwrap().route(), Route::Alias);
    assert!(!with.is_cl_version_2_0_supported());
}

#[test]
fn masks_only_take_away_and_dependants_follow() {
    let fake = Fake::opencl(
        "platform; device; extensions cl_khr_gl_sharing cl_khr_gl_event cl_x_y cl_khr_terminate_context",
    );
    let options = Options::new()
        .disable("cl_khr_gl_sharing")
        .disable("cl_x_y")
        .disable("clTerminateContextKHR");
    let masked = open(&fake, options.max_version(Version::new(1, 1)));
    let names = [
        "cl_khr_gl_sharing",
        "cl_khr_gl_event",
        "cl_x_y",
        "cl_khr_terminate_context",
        "CL_VERSION_1_2",
        "clRetainDevice",
    ];
    assert_eq!(names.map(|name| key(masked.devices()[0].check(name))), ["disabled"; 6]);
    assert!(masked.devices()[0].is_cl_version_1_1_supported());
    // Another instance has its own options, and a limit above the version adds nothing.
    let raised = open(&fake, Options::new().max_version(Version::new(9, 0)));
    assert_eq!(names.map(|name| key(raised.devices()[0].check(name))), ["yes"; 6]);
    assert_eq!(key(raised.devices()[0].cl_version_3_1()), "version");

    fake.take_log();
    let masked = open(&fake, Options::new().max_version(Version::new(1, 0)));
    assert!(masked.devices()[0].is_cl_khr_terminate_context_supported());
    assert!(
        fake.take_log().contains(&"per-platform clTerminateContextKHR".to_owned()),
        "the real version picks the resolver"
    );
}

#[test]
fn a_requirement_selects_devices_and_explains_the_rest() {
    let fake = Fake::opencl(
        "platform; device; name a; device; name b; extensions cl_khr_fp64; version OpenCL 1.2; device; name c; extensions cl_khr_fp64",
    );
    let opencl = open(&fake, Options::new());
    let selection = opencl
        .select(&"cl_khr_fp64 and (cl_khr_command_buffer or CL_VERSION_2_0)".parse().unwrap());
    assert_eq!(selection.accepted.iter().map(|device| device.name()).collect::<Vec<_>>(), ["c"]);
    assert_eq!(selection.rejected[0].1.to_string(), "cl_khr_fp64 is not advertised by this device");
    assert_has!(
        selection.rejected[1].1,
        "cl_khr_command_buffer, which is not advertised",
        "needs version 2.0; this device has 1.2"
    );
    let nested = opencl.select(&"3.1 or (1.0 and (cl_khr_fp16 or 3.1))".parse().unwrap());
    assert_has!(nested.rejected[0].1, "or needs the requirement, which either");
}

#[test]
fn a_handle_from_elsewhere_is_judged_too() {
    let opencl =
        open(&Fake::opencl("platform; device; device; extensions cl_khr_fp64"), Options::new());
    let device = unsafe { Device::from_raw(&opencl, opencl.devices()[1].raw()) }.unwrap();
    assert!(device.id() == "0.1" && device.is_cl_khr_fp64_supported());

    // The list leaves this one out, as it does a sub-device.
    let fake = Fake::opencl("platform; extensions cl_khr_fp16; count 1; device; device");
    let opencl = open(&fake, Options::new());
    let first = opencl.devices()[0].raw();
    let unlisted = first.map_addr(|address| 2 * address - opencl.platforms()[0].raw().addr());
    assert!(unsafe { Device::from_raw(&opencl, unlisted) }.unwrap().is_cl_khr_fp16_supported());
}

#[test]
fn threads_that_start_together_see_one_whole_table() {
    let (device, barrier) = (device("device"), std::sync::Barrier::new(32));
    let first_call = || {
        barrier.wait();
        let table = device.cl_version_3_0().unwrap();
        assert_eq!(unsafe { table.clFinish(std::ptr::null_mut()) }, CL_SUCCESS);
        std::ptr::from_ref(table).addr()
    };
    let tables = std::thread::scope(|scope| {
        [(); 32].map(|()| scope.spawn(first_call)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(tables, [tables[0]; 32]);
}

#[test]
fn values_print_by_name_and_keep_what_has_none() {
    assert_eq!(
        format!("{CL_INVALID_VALUE} {:?}", cl_status(12345)),
        "CL_INVALID_VALUE cl_status(12345)"
    );
    let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | cl_mem_flags(1 << 60);
    assert_eq!(
        flags.to_string(),
        "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | cl_mem_flags(0x1000000000000000)"
    );
}
