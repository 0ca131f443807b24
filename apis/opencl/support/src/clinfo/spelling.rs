//! Values as `clinfo --raw` spells them.

use serde_json::{Value as Json, json};

use capgen_core::__internals::Form;
use capgen_core::__internals::PciAddress;

/// These are listed as plain integers, so no form has their names.
const PARTITIONS: [(&str, i64); 4] = [
    ("CL_DEVICE_PARTITION_EQUALLY", 0x1086),
    ("CL_DEVICE_PARTITION_BY_COUNTS", 0x1087),
    ("CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN", 0x1088),
    ("CL_DEVICE_PARTITION_BY_NAMES_INTEL", 0x4052),
];

/// `None` if the text is no value of this form, or has a constant that the form lacks.
pub(super) fn to_json(form: &Form, text: &str) -> Option<Json> {
    let words = text.split([' ', '|']).filter(|word| !word.is_empty());
    Some(match *form {
        Form::Bool => (constant([("CL_FALSE", 0), ("CL_TRUE", 1)], text)? != 0).into(),
        Form::Signed => constant(PARTITIONS, text)?.into(),
        Form::Unsigned | Form::Size => number(text)?.into(),
        Form::Enum { names, .. } => constant(names.iter(), text)?.into(),
        Form::Flags(names) => {
            words.map(|word| constant(names.iter(), word)).collect::<Option<_>>()?
        }
        Form::PackedVersion { .. } => {
            let packed = number(text)?;
            format!("{}.{}.{}", packed >> 22, packed >> 12 & 0x3ff, packed & 0xfff).into()
        }
        Form::Text | Form::VersionText => text.into(),
        // An LUID has a dash too.
        Form::Uuid if text.len() < 36 => text.replace('-', "").into(),
        Form::Uuid => text.into(),
        Form::List { item: Form::Record([version, name]), .. } => {
            let member = |(text, number)| {
                Some(json!({ name.name: text, version.name: to_json(version.form, number)? }))
            };
            named_numbers(text)?.into_iter().map(member).collect::<Option<_>>()?
        }
        Form::List { item, .. } => words.map(|word| to_json(item, word)).collect::<Option<_>>()?,
        // The only structs that it prints, in the fields of Khronos and of AMD.
        Form::Record(_) => {
            let PciAddress { domain, bus, device, function } = pci_address(text)?;
            let domain = domain.unwrap_or(0);
            const PCIE: u32 = 1;
            let unused = [0; 17];
            json!({
                "pci_domain": domain, "pci_bus": bus, "pci_device": device, "pci_function": function,
                "type": PCIE, "unused": unused, "bus": bus, "device": device, "function": function,
            })
        }
        _ => return None,
    })
}

pub(super) fn number(word: &str) -> Option<u64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

fn constant(names: impl IntoIterator<Item = (&'static str, i64)>, word: &str) -> Option<i64> {
    let named = names.into_iter().chain([("CL_NONE", 0)]).find(|(name, _)| *name == word);
    named.map(|(_, number)| number).or_else(|| Some(number(word)?.cast_signed()))
}

/// As in `OpenCL C:0x400000 OpenCL C:0x401000`, whose names have spaces.
fn named_numbers(mut text: &str) -> Option<Vec<(&str, &str)>> {
    let mut pairs = Vec::new();
    while !text.is_empty() {
        let (name, rest) = text.split_once(':')?;
        let (number, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        pairs.push((name, number));
        text = rest;
    }
    Some(pairs)
}

/// As in `PCI-E, 0000:01:00.0`. Early releases omit the domain.
pub(super) fn pci_address(text: &str) -> Option<PciAddress> {
    let mut address = PciAddress::parse(text.strip_prefix("PCI-E,")?.trim_start())?;
    // AMD's are signed bytes, so `clinfo` prints bus 0xc3 as `ffffffc3`.
    for number in [&mut address.bus, &mut address.device, &mut address.function] {
        *number &= if *number >= 0xffff_ff80 { 0xff } else { u32::MAX };
    }
    Some(address)
}
