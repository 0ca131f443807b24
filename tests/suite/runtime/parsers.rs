//! Versions, requirements and architectures.

use capgen_capabilities::nvvm::Architecture;
use capgen_capabilities::{Requirement, Version};
use proptest::prelude::*;

use super::seeded;

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

#[test]
fn versions_compare_number_by_number() {
    assert!(["1.6", "1.11", "2.0"].into_iter().all(|text| version(text) >= version("1.6")));
    assert!(version("1.2") == version("1.2.0") && version("1.2.7.1") > version("1.2.7"));
    assert!(
        ["", "1.", ".1", "1..2", "1.2.3.4.5", "1.x", "-1", "99999999999"]
            .iter()
            .all(|text| text.parse::<Version>().is_err())
    );
}

#[test]
fn requirements_bind_and_before_or_and_point_at_mistakes() {
    assert_eq!("a or b AND c".parse::<Requirement>().unwrap().to_string(), "a or (b and c)");
    for (text, span) in [
        ("a and", 5..5),
        ("a b", 2..3),
        ("(a", 2..2),
        ("a & b", 2..3),
        ("1.x", 0..3),
        ("", 0..0),
        ("é", 0..2),
    ] {
        assert_eq!(text.parse::<Requirement>().unwrap_err().span(), span, "{text}");
    }
    assert!(
        "(".repeat(100_000).parse::<Requirement>().unwrap_err().to_string().contains("32 deep")
    );
}

#[test]
fn architectures_are_read_as_people_write_them() {
    for text in ["sm_90", "SM90", "compute_90", "90", "9.0"] {
        assert_eq!(text.parse(), Ok(Architecture::new(9, 0)));
    }
    assert_eq!("sm_100a".parse::<Architecture>().unwrap().to_string(), "sm_100a");
}

fn requirement() -> impl Strategy<Value = String> {
    "x[a-z_]{0,5}|[0-9]\\.[0-9]".prop_recursive(4, 24, 4, |inner| {
        (prop::collection::vec(inner, 2..4), " and | or ")
            .prop_map(|(terms, operator)| format!("({})", terms.join(&operator)))
    })
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn versions_print_as_read_and_order_as_their_numbers(a: [u32; 3], b: [u8; 3]) {
        let b = b.map(u32::from);
        prop_assert_eq!(version(&Version::of(a).to_string()).numbers().to_vec(), a);
        prop_assert_eq!(Version::of(a).cmp(&Version::of(b)), a.cmp(&b));
    }

    #[test]
    fn requirements_print_as_read(text in requirement()) {
        let printed = text.parse::<Requirement>().unwrap().to_string();
        prop_assert!(text == printed || text[1..text.len() - 1] == printed);
    }

    #[test]
    fn any_text_is_read_or_refused_at_a_place_in_it(text in "( |\\(|\\)|and|or|sm_|[0-9.]|.){0,16}") {
        if let Err(error) = text.parse::<Requirement>() {
            prop_assert!(text.get(error.span()).is_some());
        }
        prop_assert!(text.parse::<Version>().is_err() || text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
        prop_assert!(text.parse::<Architecture>().map_or(true, |architecture| architecture.to_string().parse() == Ok(architecture)));
    }
}
