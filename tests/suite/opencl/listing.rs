//! Listing platforms, and reading what they say.

use capgen_opencl::*;
use capgen_tests::assert_has;
use capgen_tests::fake::Fake;
use proptest::prelude::*;

use super::judging::device;
use crate::runtime::seeded;
use crate::{key, probe};

fn open(script: &str) -> Library {
    unsafe { load_from(&Fake::opencl(script).path) }.unwrap()
}

fn names(script: &str) -> Vec<String> {
    device(&format!("extensions; device; {script}")).advertised().map(str::to_owned).collect()
}

#[test]
fn a_loader_without_platforms_is_not_a_missing_loader() {
    let empty = open("error -1001");
    assert!(empty.platforms().is_empty() && empty.error().is_none());
    let report = probe("opencl", &Fake::opencl("error -1001").path);
    assert!(
        report["path"].is_string()
            && report["error"].is_null()
            && report["targets"] == serde_json::json!([])
    );
    let report = probe("opencl", "/nonexistent".as_ref());
    assert!(report["path"].is_null() && report["error_kind"] == "not-found");
    assert_has!(
        open("error -6").error().unwrap(),
        "clGetPlatformIDs returned CL_OUT_OF_HOST_MEMORY"
    );
}

#[test]
fn a_failing_platform_is_recorded_and_the_rest_are_listed() {
    let kinds = [
        "platform; name good; device;",
        "platform; name empty; error -1;",
        "platform; name broken; error -6;",
    ];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let opencl = open(&order.map(|index| kinds[index]).concat());
        assert_eq!((opencl.platforms().len(), opencl.devices().len()), (3, 1));
        for platform in opencl.platforms() {
            assert_eq!(platform.error().is_some(), platform.name() == "broken");
            assert_eq!(platform.devices().len(), usize::from(platform.name() == "good"));
        }
    }
}

#[test]
fn custom_devices_are_listed_last_and_no_device_twice() {
    let listed = |script: &str| {
        let opencl = open(&format!("platform; {script}"));
        assert!(opencl.platforms()[0].error().is_none(), "{script}");
        opencl.devices().iter().map(|device| device.name()).collect::<String>()
    };
    assert_eq!(listed("device; name a; custom"), "a");
    assert_eq!(listed("device; name a; custom; device; name b"), "ba");
    assert_eq!(listed("device; name a; twice; device; name b; custom; twice"), "ab");
    assert_eq!(listed("version OpenCL 1.1; device; name a"), "a", "1.1 has no such type");
}

#[test]
fn blank_text_is_a_no_at_any_length() {
    let has_il = |text: &str| key(device(&format!("device; text 0x105b {text}")).il_programs());
    for length in 0..10 {
        for blank in [r"\x20", r"\x09", r"\x00"] {
            let text = blank.repeat(length);
            for script in [format!("{text}; exact"), format!(r"\x00{text}x"), text] {
                assert_eq!(has_il(&script), "device-attribute", "{script}");
            }
        }
        assert_eq!(has_il(&format!("{}x", r"\x20".repeat(length))), "yes");
    }
    assert!(device("device; info 0x1053 0x20").is_svm_supported(), "a number is never blank");
}

#[test]
fn absurd_counts_and_sizes_are_refused() {
    assert_has!(open("count 4000000000").error().unwrap(), "4000000000, above the limit of 4096");
    assert_eq!(open("platform; count 100000").platforms()[0].error().unwrap().key(), "limit");
    assert_eq!(
        open("count 9; platform").platforms().len(),
        1,
        "handles that are not written are no platforms"
    );
    let why = device("device; size 0x7fffffffffff").cl_khr_fp64().unwrap_err();
    assert_has!(why, "clGetDeviceInfo reported", "above the limit");
}

#[test]
fn a_name_is_matched_whole() {
    let device = device("device; extensions cl_khr_spirv_no_integer_wrap_decoration");
    assert!(
        device.is_cl_khr_spirv_no_integer_wrap_decoration_supported()
            && !device.is_cl_khr_spir_supported()
    );
}

#[test]
fn lists_are_read_whole_however_they_are_written() {
    for list in [
        "a b",
        "  a   b ",
        "b a b a",
        r"a b\x00\x00\x00",
        r"a \xff\xfe b",
        r"a\x09b\x0a",
        "a b; exact",
    ] {
        assert_eq!(names(&format!("extensions {list}")), ["a", "b"], "{list}");
    }
    assert!(names("extensions").is_empty() && names("extensions; exact").is_empty());
    for bytes in [1117, 64 << 10] {
        let last = "cl_khr_fp64";
        assert!(
            device(&format!("device; extensions {} {last}", "x".repeat(bytes - last.len() - 1)))
                .is_cl_khr_fp64_supported()
        );
    }
}

#[test]
fn versions_are_read_or_kept_as_text() {
    let version = |text| {
        device(&format!("version OpenCL 9.0; device; version {text}"))
            .version()
            .map(|value| value.to_string())
    };
    let known =
        ["OpenCL 1.0", "OpenCL 3.0 NEO ", "OpenCL 2.0 beignet 1.4 (git-afd050f)", "OpenCL 1.11"];
    assert_eq!(known.map(|text| version(text).unwrap()), ["1.0", "3.0", "2.0", "1.11"]);
    for text in ["coprthr-1.5.0-RC1 (Marathon)", "", "OpenCL 99999999999.1"] {
        let opencl = open(&format!("platform; device; version {text}; device"));
        let [odd, sound] = opencl.devices() else { panic!("two devices") };
        assert_eq!(
            (odd.version(), odd.version_text(), key(odd.cl_version_1_0())),
            (None, text, "version")
        );
        assert!(sound.is_cl_version_3_0_supported());
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_spacing_gives_the_same_names(list in prop::collection::vec(("[a-z_0-9]{1,12}", r"( |\\x09|\\x80|\\xff){1,3}"), 0..8)) {
        let text: String = list.iter().map(|(name, gap)| format!("{name}{gap}")).collect();
        let expected = std::collections::BTreeSet::from_iter(list.into_iter().map(|(name, _)| name));
        prop_assert_eq!(names(&format!("extensions {text}")), Vec::from_iter(expected));
    }

    #[test]
    fn a_version_is_its_two_numbers_whatever_follows(major in 0..9_u32, minor in 0..99_u32, rest in prop::collection::vec(any::<u8>(), 0..12)) {
        let rest: String = rest.iter().map(|byte| format!("\\x{byte:02x}")).collect();
        let device = device(&format!("version OpenCL 9.0; device; version OpenCL {major}.{minor} {rest}; name {rest}"));
        prop_assert_eq!(device.version(), Some(Version::new(major, minor)));
        prop_assert!(device.name().chars().count() <= 12);
    }
}
