//! What holds for every form, however it is pasted, and what is said of other text.

use capgen_capabilities::report::{Report, TargetReport};
use capgen_tests::{Scratch, assert_has};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{FORMS, TABLE, cuda, refusal};
use crate::runtime::seeded;

const CLINFO: &str = include_str!("../../../examples/tickets/small-gpu.txt");

fn by_line(paste: &str, change: impl Fn(usize, &str) -> String) -> String {
    paste.lines().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
}

#[test]
fn what_surrounds_a_paste_changes_nothing() {
    let folder = Scratch::default();
    for paste in FORMS {
        let expected: Report = paste.parse().unwrap();
        let closed_up = by_line(paste, |_, line| Vec::from_iter(line.split_whitespace()).join(" "));
        let texts = [
            format!(
                "It fails: see below.\n```console\nme@box:~$ run\n{paste}me@box:~$\n```\nThanks: me\n"
            ),
            format!("<details><pre>{}</pre></details>", paste.trim_start()),
            format!(
                "$ nvcc --version\nnvcc: NVIDIA (R) Cuda compiler driver\n{paste}Product Name: Some PC\nVULKANINFO\n"
            ),
            by_line(paste, |_, line| format!("> {line}")),
            closed_up,
            paste.replace(' ', "\u{a0}"),
            paste.replace('\n', "\n\n"),
            paste.replace("Example", "\x1b[1mExample\x1b[0m"),
        ];
        for text in texts {
            assert!(text.parse().as_ref() == Ok(&expected), "{text}");
        }
        let windows = format!("\u{feff}{}", paste.replace('\n', "\r\n"));
        let windows = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
        assert!(Report::read(folder.write("ticket.txt", windows)) == Ok(expected));
    }
}

#[test]
fn a_logs_margin_changes_nothing() {
    let margins: [fn(usize) -> String; 5] = [
        |index| format!("2025-03-03T09:30:{:02}.{}Z ", index % 60, 1_000_000 + index * 7919),
        |index| format!("[09:30:{:02}] ", index % 60),
        |index| format!("#12 {}.{:03} ", index / 4, index),
        |index| format!("Mar  3 09:30:{:02} some-host job[77]: ", index % 60),
        |index| format!("build\tRun tests\t2025-03-03T09:30:00.{index:07}Z "),
    ];
    let report = "{\n  \"format\": 1,\n  \"apis\": {}\n}";
    for paste in FORMS.into_iter().chain([CLINFO, report]) {
        for margin in margins {
            let log = by_line(paste, |index, line| margin(index) + line);
            assert!(log.parse() == Ok(paste.parse::<Report>().unwrap()), "{log}");
        }
    }
}

#[test]
fn no_user_host_process_or_serial_number_is_taken() {
    for paste in FORMS {
        let ticket = format!("some-user@some-host:~$ run\n{paste}some-user@some-host:~$ ");
        let saved = serde_json::to_string(&ticket.parse::<Report>().unwrap()).unwrap();
        assert!(!saved.contains("some-") && !saved.contains("424242"), "{saved}");
    }
}

#[test]
fn a_form_that_is_not_read_is_named_with_what_to_ask_for() {
    for (text, name, advice) in [
        (
            "==========\nVULKANINFO\n==========\n",
            "`vulkaninfo`",
            "`nvidia-smi -q` for NVIDIA's GPUs",
        ),
        ("GPU0:\nVkPhysicalDeviceProperties:\n", "`vulkaninfo`", "`clinfo` for OpenCL"),
        ("OpenGL renderer string: Example\n", "`glxinfo`", "`capgen probe --json`"),
        ("Time of this report: 3/3/2025\n", "`dxdiag`", "`deviceQuery` for CUDA"),
        ("0a:00.0 VGA compatible controller: Example\n", "`lspci`", "`clinfo`"),
        ("0000:c1:00.0 3D controller: Example\n", "`lspci`", "`clinfo`"),
        ("ROCk module is loaded\n", "`rocminfo`", "`clinfo`, without options"),
        ("===== ROCm System Management Interface =====\n", "`rocm-smi`", "`clinfo`"),
        ("nvcc: NVIDIA (R) Cuda compiler driver\n", "`nvcc --version`", "not the driver"),
        ("GPU 0: NVIDIA Example (UUID: GPU-1)\n", "`nvidia-smi -L`", "`nvidia-smi -q`"),
        ("name, memory.total [MiB]\nExample, 1 MiB\n", "--query-gpu", "`nvidia-smi -q`"),
        ("RAM 100/3956MB (lfb 1x4MB)\n", "`tegrastats`", "`deviceQuery`"),
        ("Failed to initialize NVML: Unknown Error\n", "can't reach the driver", "capgen probe"),
        ("It is slow.\n", "nor any output that capgen knows", "`clinfo` for OpenCL"),
    ] {
        assert_has!(refusal(text), name, advice);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    for device in [
        "Device 1: \"A\"\n",
        "GPU 0000:01:00.0\n",
        "<gpu id=\"0\">\n",
        "| 1 A On | 0:1:0.0 On | 0 |\n",
    ] {
        assert_has!(refusal(&device.repeat(257)), "more than 256");
    }
    let platform =
        format!("Platform Name  A\nNumber of devices  256\n{}", "Device Name  B\n".repeat(256));
    let crowd = String::from_iter((0..4).map(|index| platform.replace('A', &index.to_string())));
    assert_has!(refusal(&(crowd + TABLE)), "more than 1024 devices");
    assert_has!(refusal(&TABLE.repeat(5000)), "at most 8 MiB");
}

fn printed(target: &TargetReport) -> impl Iterator<Item = (&String, &String)> {
    target.evidence.iter().flat_map(|evidence| &evidence.printed)
}

/// Each value and name of the part is the whole's too, and no device is gone without a word.
fn assert_is_a_part(part: &Report, whole: &Report) {
    for (name, api) in &part.apis {
        let all = &whole.apis[name].targets;
        let is_told =
            api.error.is_some() || api.targets.iter().any(|target| target.error.is_some());
        assert!(is_told || api.targets.len() == all.len());
        for target in &api.targets {
            let own = all.iter().find(|own| own.id == target.id).unwrap();
            for value in printed(target) {
                assert!(printed(own).any(|any| any == value), "{value:?}");
            }
            let is_its_start =
                target.name.strip_suffix("...").is_some_and(|start| own.name.starts_with(start));
            assert!(target.name == own.name || target.name.is_empty() || is_its_start);
            assert!(target.version.is_none() || target.version == own.version);
        }
    }
}

proptest! {
    #![proptest_config(seeded(384))]

    #[test]
    fn a_paste_that_is_cut_anywhere_says_nothing_that_the_whole_does_not(
        paste in select(&FORMS[..]), end: Index, tail in "|\n|\n```\n",
    ) {
        let start = &paste[..end.index(paste.len())];
        // AMD's output ends in this line. Only a replay can tell if it was cut before its line break.
        let is_amds_last = start.lines().last().is_some_and(|line| line.starts_with("  Extensions:"));
        if let Ok(part) = format!("{start}{}", if is_amds_last { "" } else { &tail }).parse() {
            assert_is_a_part(&part, &paste.parse().unwrap());
        }
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn damaged_pastes_are_refused_or_give_a_report_that_can_be_saved_and_replayed(
        pastes in proptest::sample::subsequence(&FORMS[..], 1..3),
        damage in prop::collection::vec((any::<Index>(), 0..200_usize, "[|<>/:.\n (\"é…0-9-]{0,4}|9{30}"), 1..8),
    ) {
        let mut text = Vec::from_iter(pastes.concat().chars());
        for (place, length, junk) in damage {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + length), junk.chars());
        }
        let text = String::from_iter(text);
        match text.parse::<Report>() {
            Err(error) => prop_assert!(error.to_string().contains("; "), "no advice in: {error}"),
            Ok(report) => {
                prop_assert!(serde_json::to_string(&report).unwrap().parse().as_ref() == Ok(&report));
                if let Some(api) = report.apis.get("cuda") {
                    let replayed = cuda(&text).devices().map_or(0, <[_]>::len);
                    prop_assert_eq!(replayed, api.targets.len() - 1);
                }
            }
        }
    }
}
