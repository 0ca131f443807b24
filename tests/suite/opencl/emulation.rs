//! Emulated calls where they could go wrong: behind user events, on out-of-order queues and with
//! bad arguments. Each must answer as the native call does.

use std::ptr::{null, null_mut};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use capgen_opencl::*;
use capgen_tests::installed::Icd;

use super::bench::{Bench, create, info, on};
use super::fallbacks::only_1_1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    Marker,
    Barrier,
    /// Sets a buffer's first word to 7.
    Fill(cl_mem),
}

/// Runs `body` with the emulated calls, and first with the native ones where there are any.
/// `body` blocks for ever if a call waits for too much, so that ends the process.
fn both_ways(icds: &[Icd], body: impl Fn(&Bench, Icd, Route)) {
    on(icds, |icd| {
        let (_running, ended) = channel::<()>();
        std::thread::spawn(move || {
            if ended.recv_timeout(Duration::from_secs(60)) == Err(RecvTimeoutError::Timeout) {
                eprintln!("a call hangs");
                std::process::abort();
            }
        });
        for options in [Options::new(), only_1_1()] {
            let bench = Bench::new(&options);
            let route = bench.route("clEnqueueFillBuffer");
            println!("{route:?}");
            body(&bench, icd, route);
        }
    });
}

impl Bench {
    fn commands(&self) -> [Command; 3] {
        [Command::Marker, Command::Barrier, Command::Fill(self.buffer(&[0]))]
    }

    fn enqueue_raw(
        &self,
        command: Command,
        queue: cl_command_queue,
        (count, list): (u32, *const cl_event),
        event: *mut cl_event,
    ) -> cl_status {
        let (cl, seven) = (self.cl(), std::ptr::from_ref(&7_u32).cast());
        unsafe {
            match command {
                Command::Marker => cl.clEnqueueMarkerWithWaitList(queue, count, list, event),
                Command::Barrier => cl.clEnqueueBarrierWithWaitList(queue, count, list, event),
                Command::Fill(to) => {
                    cl.clEnqueueFillBuffer(queue, to, seven, 4, 0, 4, count, list, event)
                }
            }
        }
    }

    #[track_caller]
    fn enqueue(&self, command: Command, queue: cl_command_queue, after: &[cl_event]) -> cl_event {
        let (mut event, list) = (null_mut(), after.first().map_or(null(), |_| after.as_ptr()));
        let status = self.enqueue_raw(command, queue, (after.len() as u32, list), &mut event);
        assert!(status == CL_SUCCESS && !event.is_null(), "{command:?} gave {status}");
        event
    }

    /// A command that is never emulated.
    fn copy(&self, queue: cl_command_queue, after: &[cl_event]) -> cl_event {
        let (mut event, list) = (null_mut(), after.first().map_or(null(), |_| after.as_ptr()));
        let (both, count) = (self.buffer(&[1, 2]), after.len() as u32);
        unsafe {
            self.cl().clEnqueueCopyBuffer(queue, both, both, 0, 4, 4, count, list, &mut event)
        }
        .result()
        .unwrap();
        event
    }

    fn queue_with(&self, bits: u64) -> cl_command_queue {
        let list = [CL_QUEUE_PROPERTIES.0.into(), bits, 0];
        let (cl, device) = (self.cl(), self.device.raw());
        create(|status| unsafe {
            cl.clCreateCommandQueueWithProperties(self.context, device, list.as_ptr(), status)
        })
    }

    fn gate(&self) -> cl_event {
        let cl = self.device.cl_version_1_1().unwrap();
        create(|status| unsafe { cl.clCreateUserEvent(self.context, status) })
    }

    fn set(&self, gate: cl_event, status: i32) {
        let cl = self.device.cl_version_1_1().unwrap();
        unsafe { cl.clSetUserEventStatus(gate, status) }.result().unwrap();
    }

    #[track_caller]
    fn wait(&self, event: cl_event) {
        unsafe { self.cl().clWaitForEvents(1, &event) }.result().unwrap();
    }

    fn is_pending(&self, event: cl_event) -> bool {
        let name = CL_EVENT_COMMAND_EXECUTION_STATUS;
        0 < info(|size, to| unsafe { self.cl().clGetEventInfo(event, name, size, to, null_mut()) })
    }
}

#[test]
fn a_command_behind_a_user_event_returns_at_once_and_runs_after_it() {
    both_ways(&Icd::WITH_A_DEVICE, |bench, _, _| {
        for through_the_queue in [false, true] {
            for command in bench.commands() {
                let gate = bench.gate();
                let event = if through_the_queue {
                    bench.copy(bench.queue, &[gate]);
                    bench.enqueue(command, bench.queue, &[])
                } else {
                    bench.enqueue(command, bench.queue, &[gate])
                };
                assert!(bench.is_pending(event), "{command:?}");
                bench.set(gate, 0);
                bench.wait(event);
                if let Command::Fill(buffer) = command {
                    assert_eq!(bench.read(buffer, 1), [7]);
                }
            }
        }
    });
}

#[test]
fn a_command_without_an_event_still_holds_up_the_queue() {
    both_ways(&Icd::WITH_A_DEVICE, |bench, _, _| {
        for command in bench.commands() {
            let gate = bench.gate();
            assert_eq!(bench.enqueue_raw(command, bench.queue, (1, &gate), null_mut()), CL_SUCCESS);
            let later = bench.copy(bench.queue, &[]);
            assert!(bench.is_pending(later), "{command:?}");
            bench.set(gate, 0);
            bench.wait(later);
        }
    });
}

#[test]
fn a_command_fails_with_the_event_that_it_waits_for() {
    both_ways(&Icd::WITH_A_DEVICE, |bench, _, _| {
        for command in bench.commands() {
            let (queue, gate) = (bench.queue_with(0), bench.gate());
            let event = bench.enqueue(command, queue, &[gate]);
            bench.set(gate, -1);
            let status = unsafe { bench.cl().clWaitForEvents(1, &event) };
            assert_eq!(status, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{command:?}");
        }
    });
}

#[test]
fn what_an_emulation_creates_is_released() {
    // These count a context's buffers and events among its references, and free them at once.
    on(&[Icd::Clover, Icd::Oclgrind], |_| {
        let bench = Bench::new(&only_1_1());
        let (cl, commands, name) = (bench.cl(), bench.commands(), CL_CONTEXT_REFERENCE_COUNT);
        let references_after_a_round = || unsafe {
            for command in commands {
                let gate = bench.gate();
                bench.enqueue_raw(command, bench.queue, (1, &gate), null_mut()).result().unwrap();
                bench.set(gate, 0);
                assert_eq!([cl.clFinish(bench.queue), cl.clReleaseEvent(gate)], [CL_SUCCESS; 2]);
            }
            info::<u32>(|size, to| cl.clGetContextInfo(bench.context, name, size, to, null_mut()))
        };
        assert_eq!(references_after_a_round(), references_after_a_round());
    });
}

const UNORDERED: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE.0;

/// The other drivers run every queue in order.
const OUT_OF_ORDER: [Icd; 3] = [Icd::OldPocl, Icd::Pocl, Icd::Intel];

#[test]
fn out_of_order_a_command_waits_for_its_list_alone() {
    both_ways(&OUT_OF_ORDER, |bench, icd, route| {
        for command in bench.commands() {
            // PoCL's own marker waits for every earlier command.
            if icd != Icd::Intel && (command, route) == (Command::Marker, Route::Native) {
                continue;
            }
            let (queue, unrelated, gate) =
                (bench.queue_with(UNORDERED), bench.gate(), bench.gate());
            let earlier = bench.copy(queue, &[unrelated]);
            let event = bench.enqueue(command, queue, &[gate]);
            let later = bench.copy(queue, &[]);
            match command {
                Command::Barrier => assert!(bench.is_pending(later)),
                _ => bench.wait(later),
            }
            assert!(bench.is_pending(event), "{command:?}");
            bench.set(gate, 0);
            bench.wait(event);
            // PoCL has no other way to hold later commands than the barrier that waits for all.
            if (command, route) != (Command::Barrier, Route::Fallback) || icd == Icd::Intel {
                bench.wait(later);
            }
            assert!(bench.is_pending(earlier));
            bench.set(unrelated, 0);
            [earlier, later].into_iter().for_each(|event| bench.wait(event));
        }
    });
}

#[test]
fn out_of_order_an_empty_list_stands_for_every_earlier_command() {
    both_ways(&OUT_OF_ORDER, |bench, _, _| {
        for command in bench.commands() {
            let (queue, gate) = (bench.queue_with(UNORDERED), bench.gate());
            let earlier = bench.copy(queue, &[gate]);
            let (event, later) = (bench.enqueue(command, queue, &[]), bench.copy(queue, &[]));
            match command {
                Command::Barrier => assert!(bench.is_pending(later)),
                _ => bench.wait(later),
            }
            match command {
                Command::Fill(_) => bench.wait(event),
                _ => assert!(bench.is_pending(event), "{command:?}"),
            }
            bench.set(gate, 0);
            [earlier, event, later].into_iter().for_each(|event| bench.wait(event));
        }
    });
}

#[test]
fn the_event_of_a_long_fill_covers_all_of_it() {
    both_ways(&Icd::WITH_A_DEVICE, |bench, icd, _| {
        let queue =
            if OUT_OF_ORDER.contains(&icd) { bench.queue_with(UNORDERED) } else { bench.queue };
        // It takes several copies, of which the last is shorter.
        let words = (9 << 20) / 4;
        let (buffer, gate) = (bench.buffer(&vec![0; words + 4]), bench.gate());
        let (mut pattern, mut event) = ([1_u32, 2], null_mut());
        let (cl, from) = (bench.cl(), pattern.as_ptr().cast());
        unsafe {
            cl.clEnqueueFillBuffer(queue, buffer, from, 8, 8, words * 4, 1, &gate, &mut event)
        }
        .result()
        .unwrap();
        // The caller may reuse the pattern's memory at once.
        std::hint::black_box(&mut pattern).fill(9);
        bench.set(gate, 0);
        bench.wait(event);
        let expected = [&[0, 0][..], &[1, 2].repeat(words / 2), &[0, 0]].concat();
        assert!(bench.read(buffer, words + 4) == expected);
    });
}

#[test]
fn a_long_fill_fails_with_the_event_that_it_waits_for() {
    // PoCL 3.1 aborts when a copy fails whose event has been released, as all but the last are.
    let icds = Vec::from_iter(Icd::WITH_A_DEVICE.into_iter().filter(|icd| *icd != Icd::OldPocl));
    both_ways(&icds, |bench, _, _| {
        let (bytes, gate, mut event) = (9 << 20, bench.gate(), null_mut());
        let (cl, buffer, pattern) = (bench.cl(), bench.buffer(&vec![0; bytes / 4]), [7_u8]);
        let (queue, from) = (bench.queue, pattern.as_ptr().cast());
        unsafe {
            let status =
                cl.clEnqueueFillBuffer(queue, buffer, from, 1, 0, bytes, 1, &gate, &mut event);
            assert_eq!(status, CL_SUCCESS);
            bench.set(gate, -1);
            assert_eq!(cl.clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
    });
}

type Case<'a> = (String, cl_status, Box<dyn Fn() -> cl_status + 'a>);

fn case<'a>(name: &str, expected: cl_status, call: impl Fn() -> cl_status + 'a) -> Case<'a> {
    (name.to_owned(), expected, Box::new(call))
}

fn status_of<T>(call: impl FnOnce(*mut cl_status) -> *mut T) -> cl_status {
    let mut status = cl_status(1);
    let object = call(&mut status);
    assert_eq!(object.is_null(), status != CL_SUCCESS);
    status
}

fn enqueuing<'a>(bench: &'a Bench, other: &'a Bench) -> Vec<Case<'a>> {
    let (foreign, failed) = (other.gate(), bench.gate());
    other.set(foreign, 0);
    bench.set(failed, -1);
    let mut cases = Vec::new();
    for (command, name) in bench.commands().into_iter().zip(["marker", "barrier", "fill"]) {
        let mut add = |what, expected, has_queue, count, event: Option<cl_event>| {
            cases.push(case(&format!("{name}: {what}"), expected, move || {
                // A failed event spoils its queue on some drivers.
                let queue = if has_queue { bench.queue_with(0) } else { null_mut() };
                let list = event.as_ref().map_or(null(), std::ptr::from_ref);
                bench.enqueue_raw(command, queue, (count, list), null_mut())
            }));
        };
        add("nothing wrong", CL_SUCCESS, true, 0, None);
        add("no queue", CL_INVALID_COMMAND_QUEUE, false, 0, None);
        add("no queue, and a list", CL_INVALID_COMMAND_QUEUE, false, 1, Some(failed));
        add("a count without a list", CL_INVALID_EVENT_WAIT_LIST, true, 1, None);
        add("a list without a count", CL_INVALID_EVENT_WAIT_LIST, true, 0, Some(failed));
        add("a null event", CL_INVALID_EVENT_WAIT_LIST, true, 1, Some(null_mut()));
        add("another context's event", CL_INVALID_CONTEXT, true, 1, Some(foreign));
        add("a failed event", CL_SUCCESS, true, 1, Some(failed));
    }
    cases
}

fn filling<'a>(bench: &'a Bench, other: &'a Bench) -> Vec<Case<'a>> {
    let fill = |what: &'static str, expected, buffer, pattern_size, offset, size| {
        case(&format!("fill: {what}"), expected, move || unsafe {
            let pattern = if what == "no pattern" { null() } else { [0_u8; 256].as_ptr().cast() };
            let (cl, queue, list) = (bench.cl(), bench.queue, null());
            cl.clEnqueueFillBuffer(
                queue,
                buffer,
                pattern,
                pattern_size,
                offset,
                size,
                0,
                list,
                null_mut(),
            )
        })
    };
    let (own, foreign) = (bench.buffer(&[0; 64]), other.buffer(&[0; 64]));
    let flagged = |flags| {
        create(|status| unsafe {
            bench.cl().clCreateBuffer(bench.context, flags, 256, null_mut(), status)
        })
    };
    let image = create(|status| unsafe {
        let flags = CL_MEM_READ_WRITE;
        bench.cl().clCreateImage(bench.context, flags, &RGBA, &plane(), null_mut(), status)
    });
    vec![
        fill("the longest pattern", CL_SUCCESS, own, 128, 128, 128),
        fill("a read-only buffer", CL_SUCCESS, flagged(CL_MEM_READ_ONLY), 4, 0, 4),
        fill("a buffer hidden from the host", CL_SUCCESS, flagged(CL_MEM_HOST_NO_ACCESS), 4, 0, 4),
        fill("no bytes", CL_SUCCESS, own, 4, 0, 0),
        fill("no bytes of another context's buffer", CL_INVALID_CONTEXT, foreign, 4, 0, 0),
        fill("no buffer", CL_INVALID_MEM_OBJECT, null_mut(), 4, 0, 4),
        fill("an image", CL_INVALID_MEM_OBJECT, image, 4, 0, 4),
        fill("another context's buffer", CL_INVALID_CONTEXT, foreign, 4, 0, 4),
        fill("no pattern", CL_INVALID_VALUE, own, 4, 0, 4),
        fill("an empty pattern", CL_INVALID_VALUE, own, 0, 0, 4),
        fill("a pattern of 3", CL_INVALID_VALUE, own, 3, 0, 3),
        fill("a pattern of 256", CL_INVALID_VALUE, own, 256, 0, 256),
        fill("an odd offset", CL_INVALID_VALUE, own, 4, 2, 4),
        fill("an odd size", CL_INVALID_VALUE, own, 4, 0, 6),
        fill("past the end", CL_INVALID_VALUE, own, 4, 4, 256),
    ]
}

const RGBA: cl_image_format =
    cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };

fn plane() -> cl_image_desc {
    let image_type = CL_MEM_OBJECT_IMAGE2D;
    cl_image_desc { image_type, image_width: 2, image_height: 2, ..Default::default() }
}

fn creating(bench: &Bench) -> Vec<Case<'_>> {
    let (cl, own, device) = (bench.cl(), bench.context, bench.device.raw());
    let ended = |list: &[u64]| [list, &[0]].concat();
    let queue = |what, expected, context, device, list: &[u64]| {
        let list = ended(list);
        case(&format!("queue: {what}"), expected, move || {
            status_of(|status| unsafe {
                cl.clCreateCommandQueueWithProperties(context, device, list.as_ptr(), status)
            })
        })
    };
    let sampler = |what, expected, context, list: &[u64]| {
        let list = ended(list);
        case(&format!("sampler: {what}"), expected, move || {
            status_of(|status| unsafe {
                cl.clCreateSamplerWithProperties(context, list.as_ptr(), status)
            })
        })
    };
    let buffer = |what, expected, context, flags, size, list: &[u64]| {
        let list = ended(list);
        case(&format!("buffer: {what}"), expected, move || {
            status_of(|status| unsafe {
                cl.clCreateBufferWithProperties(
                    context,
                    list.as_ptr(),
                    flags,
                    size,
                    null_mut(),
                    status,
                )
            })
        })
    };
    let image = |what,
                 expected,
                 context,
                 format: Option<&'static cl_image_format>,
                 desc: Option<cl_image_desc>,
                 list: &[u64]| {
        let list = ended(list);
        case(&format!("image: {what}"), expected, move || {
            let format = format.map_or(null(), std::ptr::from_ref);
            let desc = desc.as_ref().map_or(null(), std::ptr::from_ref);
            status_of(|status| unsafe {
                cl.clCreateImageWithProperties(
                    context,
                    list.as_ptr(),
                    CL_MEM_READ_WRITE,
                    format,
                    desc,
                    null_mut(),
                    status,
                )
            })
        })
    };
    let [bits, size, filter, addressing] = [
        CL_QUEUE_PROPERTIES.0,
        CL_QUEUE_SIZE.0,
        CL_SAMPLER_FILTER_MODE.0,
        CL_SAMPLER_ADDRESSING_MODE.0,
    ]
    .map(u64::from);
    let (nearest, odd, usual) = (CL_FILTER_NEAREST.0.into(), [0x7777, 1], CL_MEM_READ_WRITE);
    let shaped = |what, expected, change: fn(&mut cl_image_desc)| {
        let mut desc = plane();
        change(&mut desc);
        image(what, expected, own, Some(&RGBA), Some(desc), &[])
    };
    vec![
        queue("nothing wrong", CL_SUCCESS, own, device, &[]),
        queue("no context", CL_INVALID_CONTEXT, null_mut(), device, &[]),
        queue("no device", CL_INVALID_DEVICE, own, null_mut(), &[]),
        queue("an unknown key", CL_INVALID_VALUE, own, device, &odd),
        queue("a key twice", CL_INVALID_VALUE, own, device, &[bits, 0, bits, 0]),
        queue("an unknown bit", CL_INVALID_VALUE, own, device, &[bits, 1 << 20]),
        queue("a size on the host", CL_INVALID_VALUE, own, device, &[size, 16]),
        sampler("nothing wrong", CL_SUCCESS, own, &[filter, nearest]),
        sampler("no context", CL_INVALID_CONTEXT, null_mut(), &[filter, nearest]),
        sampler("an unknown key", CL_INVALID_VALUE, own, &odd),
        sampler("a key twice", CL_INVALID_VALUE, own, &[filter, nearest, filter, nearest]),
        sampler("an unknown filter", CL_INVALID_VALUE, own, &[filter, 0x7777]),
        sampler("an unknown addressing", CL_INVALID_VALUE, own, &[addressing, 0x7777]),
        buffer("nothing wrong", CL_SUCCESS, own, usual, 4, &[]),
        buffer("no context", CL_INVALID_CONTEXT, null_mut(), usual, 4, &[]),
        buffer("no bytes", CL_INVALID_BUFFER_SIZE, own, usual, 0, &[]),
        buffer("no bytes to copy", CL_INVALID_HOST_PTR, own, CL_MEM_COPY_HOST_PTR, 4, &[]),
        buffer("an unknown key", CL_INVALID_PROPERTY, own, usual, 4, &odd),
        image("no context", CL_INVALID_CONTEXT, null_mut(), Some(&RGBA), Some(plane()), &[]),
        image("no format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, own, None, Some(plane()), &[]),
        image("no shape", CL_INVALID_IMAGE_DESCRIPTOR, own, Some(&RGBA), None, &[]),
        image("an unknown key", CL_INVALID_PROPERTY, own, Some(&RGBA), Some(plane()), &odd),
        shaped("nothing wrong", CL_SUCCESS, |_| {}),
        shaped("no width", CL_INVALID_IMAGE_DESCRIPTOR, |desc| desc.image_width = 0),
        shaped("too wide", CL_INVALID_IMAGE_SIZE, |desc| desc.image_width = 1 << 24),
        shaped("a pitch without pixels", CL_INVALID_IMAGE_DESCRIPTOR, |desc| {
            desc.image_row_pitch = 8
        }),
        shaped("a buffer's type", CL_INVALID_IMAGE_DESCRIPTOR, |desc| {
            desc.image_type = CL_MEM_OBJECT_BUFFER
        }),
        shaped("samples", CL_INVALID_IMAGE_DESCRIPTOR, |desc| desc.num_samples = 2),
        shaped("one slice", CL_SUCCESS, |desc| {
            (desc.image_type, desc.image_depth) = (CL_MEM_OBJECT_IMAGE3D, 1)
        }),
    ]
}

/// Whether the driver itself crashes, or has no native call to excuse what it answers.
fn can_not_judge(icd: Icd, case: &str) -> bool {
    let cases: &[&str] = match icd {
        Icd::OldPocl => &["samples"],
        Icd::Oclgrind => &["a count without a list", "a null event"],
        Icd::Clover => &["an unknown filter", "an unknown addressing", "no width"],
        _ => &[],
    };
    cases.iter().any(|ending| case.ends_with(ending))
}

#[test]
fn bad_arguments_get_the_specified_status_or_else_the_drivers_own() {
    on(&Icd::WITH_A_DEVICE, |icd| {
        let [native, emulated] = [Options::new(), only_1_1()].map(|options| {
            let (bench, other) = (Bench::new(&options), Bench::new(&options));
            let cases = [enqueuing(&bench, &other), filling(&bench, &other), creating(&bench)];
            let judged = cases.into_iter().flatten().filter(|case| !can_not_judge(icd, &case.0));
            Vec::from_iter(judged.map(|(name, specified, call)| (name, specified, call())))
        });
        for ((name, specified, native), (_, _, emulated)) in native.into_iter().zip(emulated) {
            // Clover has no native call.
            let is_excused = emulated == native && icd != Icd::Clover;
            assert!(emulated == specified || is_excused, "{name}: {emulated}, and not {native}");
        }
    });
}
