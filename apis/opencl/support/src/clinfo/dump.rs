//! What a dump says, whichever form it had.

use capgen_core::__internals::paste::{Dump, Identity, Paste, Section, Unread};
use capgen_core::__internals::{PciAddress, Version};

use super::spelling::{number, pci_address};

/// Keeps a value that is spelled as by `--raw`, unless `clinfo` has put an error in its place.
pub(super) fn set(section: &mut Section, property: &str, value: &str) {
    if !is_error(value) {
        section.set(property, value.trim());
    }
}

/// Keeps the names that are whole in a list whose end may be missing.
pub(super) fn set_start(section: &mut Section, property: &str, names: &str) {
    let whole = names.rsplit_once(' ').map_or("", |(whole, _)| whole);
    let whole = whole.split_whitespace().filter_map(|word| word.split(':').next());
    let whole = Vec::from_iter(whole.filter(|word| is_name(word)).map(str::to_owned));
    if !whole.is_empty() && !is_error(names) {
        section.evidence.cut_off.insert(property.to_owned(), whole);
    }
}

/// Keeps a list that ends the output both whole and as a start, since only a catalog can tell whether
/// its last name was cut.
pub(super) fn set_last(section: &mut Section, property: &str, names: &str) {
    set(section, property, names);
    section.evidence.cut_off.entry(property.to_owned()).or_default();
    set_start(section, property, names);
}

/// The machine that has this loader.
pub(super) fn paste(tool: &'static str, mut loader: Section) -> Result<Paste, Unread> {
    if loader.children.is_empty() && loader.count != Some(0) {
        let problem = "is a part of clinfo's output that shows no platform; \
                       copy all that `clinfo` prints without options";
        return Err(Unread::TooLittle(problem.to_owned()));
    }
    for platform in &mut loader.children {
        name(platform, "CL_PLATFORM");
        let is_nvidias = platform.name == "NVIDIA CUDA";
        for device in &mut platform.children {
            name(device, "CL_DEVICE");
            device.identity = identity(device, is_nvidias);
        }
    }
    let dump = Dump { api: "opencl", has_platforms: true, library: loader, varying: Vec::new() };
    Ok(Paste::of_dumps(tool, [dump]))
}

fn name(section: &mut Section, prefix: &str) {
    section.name = section.get(&format!("{prefix}_NAME")).unwrap_or_default().to_owned();
    section.version_text = section.get(&format!("{prefix}_VERSION")).map(str::to_owned);
    let text = section.version_text.as_deref();
    section.version = text.and_then(|text| Version::after_prefix("OpenCL", text));
}

/// Other drivers, such as PoCL's, reach NVIDIA's GPUs too, and give a release of their own.
fn identity(device: &Section, is_nvidias: bool) -> Identity {
    let text = |property: &str| device.get(property).map(str::to_owned);
    Identity::new(|property| match property {
        "vendor" => text("CL_DEVICE_VENDOR"),
        "name" => text("CL_DEVICE_NAME"),
        "uuid" => text("CL_DEVICE_UUID_KHR"),
        "pci_address" => Some(address(device)?.to_string()),
        "memory" => text("CL_DEVICE_GLOBAL_MEM_SIZE"),
        "compute_units" => text("CL_DEVICE_MAX_COMPUTE_UNITS"),
        "compute_capability" => {
            let part = |which| text(&format!("CL_DEVICE_COMPUTE_CAPABILITY_{which}_NV"));
            Some(format!("{}.{}", part("MAJOR")?, part("MINOR")?))
        }
        "driver_release" if is_nvidias => text("CL_DRIVER_VERSION"),
        _ => None,
    })
}

fn address(device: &Section) -> Option<PciAddress> {
    let nvidias =
        |part| number(device.get(&format!("CL_DEVICE_PCI_{part}_ID_NV"))?)?.try_into().ok();
    match nvidias("BUS").zip(nvidias("SLOT")) {
        Some((bus, slot)) => {
            Some(PciAddress { domain: nvidias("DOMAIN"), bus, device: slot, function: 0 })
        }
        None => ["CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD"]
            .into_iter()
            .find_map(|property| pci_address(device.get(property)?)),
    }
}

/// As in `<printDeviceInfo:186: get CL_DEVICE_ILS_WITH_VERSION : error -30>`.
fn is_error(value: &str) -> bool {
    value.trim_start().starts_with('<')
}

pub(super) fn is_name(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
