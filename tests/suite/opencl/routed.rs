//! Owned tables, and whole extensions by the best routes.

use std::ptr::{null, null_mut};

use capgen_opencl::*;
use capgen_tests::installed::Icd;

use super::bench::{Bench, create, on};
use super::fallbacks::only_1_1;
use crate::key;

fn meets(device: &Device, requirement: &str) -> Result<(), Unsupported> {
    device.meets(&requirement.parse().unwrap())
}

#[test]
fn owned_tables_outlive_their_library_and_cross_threads() {
    #[derive(Clone)]
    struct Engine {
        core: tables::ClVersion1_1,
        cl: OwnedFallbacks,
    }

    on(&[Icd::Oclgrind, Icd::Pocl], |_| {
        let engine = {
            let device = load_with_options(&only_1_1()).unwrap().devices()[0].clone();
            let core = device.cl_version_1_1().unwrap().clone();
            Engine { core, cl: device.with_fallbacks().unwrap().into_owned() }
        };
        let work = |Engine { core, cl }: Engine| unsafe {
            let id = cl.target().raw();
            let context =
                create(|status| core.clCreateContext(null(), 1, &id, None, null_mut(), status));
            let queue =
                create(|status| cl.clCreateCommandQueueWithProperties(context, id, null(), status));
            let absent = cl.clRetainCommandBufferKHR(null_mut());
            (cl.clFinish(queue), absent.is_err())
        };
        let copy = engine.clone();
        drop(engine);
        assert_eq!(std::thread::spawn(move || work(copy)).join().unwrap(), (CL_SUCCESS, true));
    });
}

#[test]
fn one_check_gives_command_buffers_by_any_route() {
    on(&Icd::WORKING, |icd| unsafe {
        let bench = Bench::new(&Options::new());
        let (device, table) = (&bench.device, bench.cl().cl_khr_command_buffer());
        assert_eq!(meets(device, "cl_khr_command_buffer with fallbacks"), table.clone().map(drop));
        assert_eq!(
            meets(device, "not cl_khr_command_buffer with fallbacks").is_ok(),
            table.is_err()
        );
        assert_eq!(meets(device, "clCommandFillBufferKHR with fallbacks").is_ok(), table.is_ok());
        assert_eq!(
            meets(device, "cl_khr_command_buffer").is_ok(),
            table.is_ok() && icd != Icd::OldPocl
        );
        if icd == Icd::Oclgrind {
            let why = table.unwrap_err().to_string();
            return assert_eq!(why, "cl_khr_command_buffer is not advertised by this device");
        }

        let (khr, from, to) = (table.unwrap(), bench.buffer(&[1, 2]), bench.buffer(&[0; 3]));
        let commands =
            create(|status| khr.clCreateCommandBufferKHR(1, &bench.queue, null(), status));
        #[rustfmt::skip]
        let statuses = [
            khr.clCommandCopyBufferKHR(
                commands, null_mut(), null(), from, to, 0, 4, 8, 0, null(), null_mut(), null_mut(),
            ),
            khr.clFinalizeCommandBufferKHR(commands),
            khr.clEnqueueCommandBufferKHR(0, null_mut(), commands, 0, null(), null_mut()),
        ];
        assert_eq!((statuses, bench.read(to, 3)), ([CL_SUCCESS; 3], vec![0, 1, 2]));

        // A program learns of one function without a route before it records anything.
        for masked in ["cl_khr_command_buffer", "clFinalizeCommandBufferKHR"] {
            let bench = Bench::new(&Options::new().disable(masked));
            let why = bench.cl().cl_khr_command_buffer().unwrap_err();
            assert_eq!(why.name(), "cl_khr_command_buffer");
            assert!(
                icd == Icd::OldPocl && masked != why.name() || why.reason().key() == "disabled"
            );
        }
    });
}

#[test]
fn a_version_is_routed_only_if_each_of_its_functions_is() {
    on(&[Icd::Oclgrind], |_| unsafe {
        let bench = Bench::new(&Options::new().disable("clEnqueueFillBuffer"));
        assert_eq!(key(bench.device.cl_version_1_2()), "disabled");
        let (cl, buffer) = (bench.cl().cl_version_2_0().unwrap(), bench.buffer(&[0; 2]));
        let seven = std::ptr::from_ref(&7_u32).cast();
        let filled =
            cl.clEnqueueFillBuffer(bench.queue, buffer, seven, 4, 4, 4, 0, null(), null_mut());
        assert_eq!((filled, bench.read(buffer, 2)), (CL_SUCCESS, vec![0, 7]));
        assert_eq!(
            [cl.clRetainDevice(bench.device.raw()), cl.clFlush(bench.queue)],
            [CL_SUCCESS; 2]
        );
        assert_eq!(key(bench.cl().cl_version_2_1()), "version");
        assert_eq!(key(meets(&bench.device, "CL_VERSION_2_2 with fallbacks")), "version");
        assert_eq!(key(meets(&bench.device, "pipes with fallbacks")), key(bench.device.pipes()));

        assert_eq!(key(Bench::new(&only_1_1()).cl().cl_version_2_0()), "version");
        let masked = Bench::new(&Options::new().disable("clLinkProgram"));
        assert_eq!(
            masked.cl().cl_version_1_2().unwrap_err().to_string(),
            "CL_VERSION_1_2 needs clLinkProgram, which is disabled by a mask"
        );
    });
}

#[test]
fn with_fallbacks_is_read_printed_and_validated() {
    let text = "not (a with fallbacks or b) and c WITH Fallbacks";
    let printed = "(not a with fallbacks and not b) and c with fallbacks";
    assert_eq!(text.parse::<Requirement>().unwrap().to_string(), printed);
    assert_eq!("a with b".parse::<Requirement>().unwrap_err().span(), 7..8);

    let mistake = |text: &str| Library::validate(&text.parse().unwrap()).unwrap_err().to_string();
    assert_eq!(mistake("memory with fallbacks"), "`memory` is a property, so it has no fallback");
    assert!(mistake("cl_khr_comand_buffer with fallbacks").contains("did you mean"));
}
