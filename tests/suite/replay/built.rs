//! Machines that a test builds, and choosing among their devices.

use capgen_opencl::property::{self, Kind};
use capgen_opencl::report::Machine;
use capgen_opencl::{Library, Options, Reason, Requirement, Route, Version};
use capgen_tests::process::{Run, isolated};
use capgen_tests::{Scratch, assert_has};

use super::{gpu, replay, save};
use crate::{capgen_in, key};

fn wanted(text: &str) -> Requirement {
    text.parse().unwrap()
}

#[test]
fn a_few_lines_make_a_machine() {
    let machine = gpu("new", 8)
        .advertise("cl_khr_fp16")
        .advertise_revision("cl_khr_command_buffer", "0.9.0")
        .remove("clSVMAlloc")
        .device("old")
        .version("1.2");
    let library = replay(machine);
    let [new, old] = library.devices() else { panic!() };
    assert_eq!((new.id(), new.get(property::KIND).unwrap()), ("0.0", Kind::Gpu));
    assert_eq!(new.get(property::TYPE).unwrap(), capgen_opencl::CL_DEVICE_TYPE_GPU);
    assert_eq!(new.get(property::GLOBAL_MEM_SIZE).unwrap(), 8 << 30);
    assert_eq!([new, old].map(|device| device.get(property::NAME).unwrap()), ["new", "old"]);
    assert_eq!([new, old].map(|device| device.is_cl_khr_fp16_supported()), [true, false]);
    assert_eq!(key(new.check("cl_khr_command_buffer")), "revision");
    assert_eq!(new.revision("cl_khr_command_buffer"), Some(Version::new(0, 9)));
    assert!(new.function("clSVMAlloc").is_err());
    assert_eq!(
        old.function("clCreateCommandQueueWithProperties").unwrap().route(),
        Route::Fallback
    );
    assert_eq!(key(old.get(property::SVM_CAPABILITIES)), "version");
    assert_eq!(key(old.meets(&wanted("not memory > 1"))), "unanswered");
    assert_ne!(new.raw(), old.raw());

    let cuda = Machine::new("cuda").version("11.8").device("gpu").set("compute_capability", "8.6");
    let cuda = capgen_cuda::load_with_options(&Options::new().replay(cuda)).unwrap();
    let device = &cuda.devices().unwrap()[0];
    assert_eq!(device.get(capgen_cuda::property::COMPUTE_CAPABILITY_MINOR).unwrap(), 6);
    assert_eq!(key(device.check("cuda_library_loading")), "version");
    let status = unsafe { device.cuda_core().unwrap().cuInit(0) };
    assert_eq!(status, capgen_cuda::CUDA_ERROR_NOT_SUPPORTED);
}

#[test]
fn a_mistake_in_a_machine_is_the_error_of_loading() {
    for (machine, message) in [
        (gpu("a", 1).set("memry", 1), "did you mean `memory`?"),
        (gpu("a", 1).set("kind", "graphics"), "such as gpu, cpu"),
        (gpu("a", 1).set("CL_PLATFORM_NAME", "x"), "is a property of a platform"),
        (gpu("a", 1).version("three"), "`three` is not a version"),
        (gpu("a", 1).remove("cl_khr_fp46"), "can't be removed"),
        (gpu("a", 1).target("7.7").set("memory", 1), "not that of a target"),
        (Machine::new("cuda").platform("a"), "not in the recorded machine"),
    ] {
        let error = capgen_opencl::load_with_options(&Options::new().replay(machine)).unwrap_err();
        assert_has!(error.to_string(), message);
    }
}

/// Listed worst first.
fn workstation() -> Machine {
    let device = |machine: Machine, name, kind, gibibytes: u64| {
        machine.device(name).set("kind", kind).set("memory", gibibytes << 30)
    };
    let machine = Machine::new("opencl").platform("Example").version("3.0");
    let machine =
        device(machine, "processor", "cpu", 64).advertise("cl_khr_fp64").set("compute_units", 96);
    let machine = device(machine, "card", "accelerator", 32);
    let machine =
        device(machine, "onboard", "gpu", 16).set("integrated", true).advertise("cl_khr_fp64");
    let machine =
        device(machine, "small", "gpu", 2).set("integrated", false).set("compute_units", 8);
    device(machine, "large", "gpu", 8).set("integrated", false).set("driver_version", "550.54.14")
}

#[test]
fn the_best_device_is_chosen_and_the_choice_explains_itself() {
    let library = replay(workstation());
    let all = || library.select(&Requirement::anything());
    let ranked = Vec::from_iter(all().ranked().iter().map(|device| device.name()));
    assert_eq!(ranked, ["large", "small", "onboard", "card", "processor"]);
    assert_eq!(all().prefer(&wanted("cl_khr_fp64")).best().unwrap().name(), "onboard");
    assert_eq!(all().prefer_most(property::COMPUTE_UNITS).best().unwrap().name(), "processor");
    assert_has!(
        library.select(&wanted("memory >= 4GiB and not kind == cpu")).best().unwrap().to_string(),
        "using large (gpu, 8 GiB, driver 550.54.14), the best of 3",
        "not onboard (integrated gpu, 16 GiB): a discrete GPU is preferred",
        "not small (gpu, 2 GiB): memory is 2 GiB; needs >= 4 GiB"
    );
    assert_has!(
        library.select(&wanted("memory > 1TiB")).best().unwrap_err().to_string(),
        "no device qualifies"
    );
    assert!(library.devices()[4].meets(&wanted("driver_version >= 550.9")).is_ok());
}

#[test]
fn the_person_who_runs_a_program_narrows_its_choice() {
    for (narrowing, chosen) in
        [("name has 'SMALL'", Some("small")), ("kind == cpu", Some("processor")), ("kind = ", None)]
    {
        isolated(
            narrowing,
            |test| _ = test.env("CAPGEN_DEVICE", narrowing),
            || {
                let library = replay(workstation());
                let best = library.select(&Requirement::anything()).best();
                assert_eq!(best.as_ref().ok().map(|choice| choice.name()), chosen);
                assert_has!(
                    best.map_or_else(|why| why.to_string(), |choice| choice.to_string()),
                    "CAPGEN_DEVICE"
                );
            },
        );
    }
}

#[test]
fn a_mistake_in_a_requirement_is_found_without_a_driver() {
    let scratch = Scratch::default();
    save(&scratch, "a.json", &gpu("a", 1));
    for (text, place, message) in [
        ("memory > 1 and cl_khr_fp46", "cl_khr_fp46", "did you mean"),
        ("memory has 4", "has", "is a size"),
        ("kind == graphics", "graphics", "one of `gpu`"),
        ("compute_units > 2GiB", "2GiB", "without a unit"),
        ("cl_khr_fp64 > 1", "cl_khr_fp64", "not a property"),
        ("memory", "memory", "needs a comparison"),
    ] {
        let mistake = Library::validate(&wanted(text)).unwrap_err();
        assert_eq!(&text[mistake.span()], place);
        assert_has!(mistake.to_string(), message);
        let said = capgen_in(&scratch, "check --report a.json --").arg(text).exits(2).err;
        assert_has!(said, message, format!(" {}", "^".repeat(place.len())));
    }
    let refusal = replay(gpu("a", 1)).devices()[0].check("cl_khr_fp46").unwrap_err();
    assert!(matches!(refusal.reason(), Reason::UnknownName { .. }));
}

#[test]
fn the_command_takes_properties_and_puts_portable_names_to_the_apis_beside_them() {
    let scratch = Scratch::default();
    let cuda = Machine::new("cuda").version("12.4").device("big").set("memory", 80_u64 << 30);
    let mut report =
        gpu("small", 2).advertise("cl_khr_fp64").set("driver_version", "31.0").report().clone();
    report.merge(cuda.report().clone());
    scratch.write("a.json", serde_json::to_string(&report).unwrap());
    let check = |expression: &str, code| {
        capgen_in(&scratch, "check --report a.json --").arg(expression).exits(code).out
    };
    assert_eq!(check("memory > 4GiB", 0), "yes cuda device 0: big\n");
    assert_has!(check("cl_khr_fp64 and memory > 4GiB", 1), "memory is 2 GiB; needs > 4 GiB");
    check("cl_khr_fp64 and cuda_core and memory > 4GiB", 1);
    check("(cl_khr_fp64 or cuda_core) and memory > 4GiB", 0);
    check("CL_DEVICE_TYPE has CL_DEVICE_TYPE_GPU and not cl_khr_fp16 and 3.0", 0);

    let said = capgen_in(&scratch, "why memory --report a.json").out();
    assert_has!(
        said,
        "comes from CL_DEVICE_GLOBAL_MEM_SIZE",
        "yes opencl device 0.0: small\n    is 2 GiB",
        "is 80 GiB"
    );
    assert_has!(
        capgen_in(&scratch, "why CL_DEVICE_SVM_CAPABILITIES --report a.json").out(),
        "2.0",
        "unanswered"
    );
    assert_has!(capgen_in(&scratch, "probe --report a.json").out(), "gpu, 2 GiB, driver 31.0");
    assert_has!(
        capgen_in(&scratch, "probe --html --report a.json").out(),
        "Properties",
        ">80 GiB<"
    );
    save(
        &scratch,
        "b.json",
        &gpu("small", 4).advertise("cl_khr_fp64").set("CL_DEVICE_MAX_CLOCK_FREQUENCY", 9),
    );
    let said = capgen_in(&scratch, "diff a.json b.json").exits(1).out;
    assert_has!(said, "~ memory: 2147483648 -> 4294967296");
    assert!(!said.contains("driver_version") && !said.contains("CLOCK"), "{said}");
}
