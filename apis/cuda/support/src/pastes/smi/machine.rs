//! What any form of `nvidia-smi` has shown, as NVML and as CUDA.

use capgen_core::__internals::paste::{Dump, Identity, Paste, Section, Unread};
use capgen_core::__internals::{Fault, PciAddress, SavedFault, Version};

use super::fields::{COUNT, FIELDS, Field, MEBIBYTES, MEMORY};
use crate::pastes::{ATTRIBUTE, VENDOR, cuda};

/// What Jetson's NVML adds to the name that CUDA gives.
const JETSON: &str = " (nvgpu)";
/// From this release on, the driver's own memory is neither used nor free.
const FIRST_TO_RESERVE: u32 = 510;

#[derive(Default)]
pub struct Machine {
    /// NVML's library, with a child for each GPU.
    pub nvml: Section,
    /// Each with the place of its GPU.
    slices: Vec<(usize, Slice)>,
    /// Whether the last GPU's values are interrupted by those of its last slice.
    is_in_a_slice: bool,
}

/// A MIG device.
#[derive(Default, PartialEq)]
pub struct Slice {
    pub memory: Option<String>,
    pub multiprocessors: Option<String>,
}

impl Machine {
    pub fn add_gpu(&mut self, address: &str) -> Result<&mut Section, Unread> {
        self.is_in_a_slice = false;
        let gpu = self.nvml.add_child()?;
        set(gpu, Field::of("pci_address"), address);
        Ok(gpu)
    }

    pub fn add_slice(&mut self, gpu: usize, slice: Slice) {
        self.slices.push((gpu, slice));
    }

    /// The values up to [`leave_slice`](Self::leave_slice) are those of a new slice of the last GPU.
    pub fn enter_slice(&mut self) {
        self.add_slice(self.nvml.children.len().saturating_sub(1), Slice::default());
        self.is_in_a_slice = true;
    }

    pub fn leave_slice(&mut self) {
        self.is_in_a_slice = false;
    }

    /// Takes a whole value of `-q` or `-q -x`, by its label and heading or by its tag and element.
    pub fn take(&mut self, group: &str, name: &str, value: &str) {
        let slice = self.slices.last_mut().filter(|_| self.is_in_a_slice);
        match (name, slice, self.nvml.children.last_mut()) {
            ("Total" | "total", Some((_, slice)), _) if MEMORY.contains(&group) => {
                slice.memory = MEBIBYTES.read(value);
            }
            ("Multiprocessor count" | "multiprocessor_count", Some((_, slice)), _) => {
                slice.multiprocessors = COUNT.read(value);
            }
            (_, Some(_), _) => {}
            (_, _, Some(gpu)) => {
                if let Some(field) = Field::find(group, name) {
                    set(gpu, field, value);
                }
            }
            ("Attached GPUs" | "attached_gpus", ..) => self.nvml.count = value.parse().ok(),
            ("Driver Version" | "KMD Version" | "driver_version" | "kmd_version", ..) => {
                self.set_version("driver_version", value);
            }
            ("CUDA Version" | "CUDA UMD Version" | "cuda_version" | "cuda_umd_version", ..) => {
                self.set_version("cuda_version", value);
            }
            _ => {}
        }
    }

    /// A remark may follow the number.
    pub fn set_version(&mut self, property: &str, value: &str) {
        let is_a_version = |word: &&str| word.contains('.') && word.parse::<Version>().is_ok();
        if let Some(version) = value.split_whitespace().next().filter(is_a_version) {
            self.nvml.set(property, version);
        }
    }

    pub fn into_paste(mut self, tool: &'static str) -> Result<Paste, Unread> {
        if self.nvml.children.is_empty() && self.nvml.evidence.printed.is_empty() {
            let problem = format!(
                "is a part of the output of {tool} that shows no driver and no GPU; copy all of it"
            );
            return Err(Unread::TooLittle(problem));
        }
        let release = self.nvml.get("driver_version").map(str::to_owned);
        let version = release.as_ref().and_then(|release| release.parse::<Version>().ok());
        let cuda_version = self.nvml.get("cuda_version").and_then(|version| version.parse().ok());
        let mut driver = Section { count: self.nvml.count, ..Section::default() };
        for (place, gpu) in self.nvml.children.iter_mut().enumerate() {
            if version.is_some_and(|version| version.major() < FIRST_TO_RESERVE) {
                work_out_free_memory(gpu);
            }
            let slices =
                self.slices.iter().filter(|(owner, _)| *owner == place).map(|(_, slice)| slice);
            // Forums turn three dots into one character.
            let name =
                gpu.evidence.printed.remove("name").map(|name| name.replace('…', Identity::CUT));
            set_name(gpu, name.as_deref());
            gpu.identity = Identity::new(|property| match property {
                "vendor" => Some(VENDOR.to_owned()),
                "name" => name.as_ref().map(|name| name.trim_end_matches(JETSON).to_owned()),
                "driver_release" => release.clone(),
                _ => gpu.get(property).map(str::to_owned),
            });
            let mut device = for_cuda(gpu, &Vec::from_iter(slices));
            set_name(&mut device, name.as_ref().map(|name| name.trim_end_matches(JETSON)));
            release.iter().for_each(|release| device.set("driver_release", release));
            driver.children.push(device);
            gpu.version = version;
        }
        release.iter().for_each(|release| driver.set("driver_release", release));
        (self.nvml.version, self.nvml.version_text) = (version, release);
        let varying =
            FIELDS.iter().filter(|field| field.varies).map(|field| field.property.to_owned());
        let nvml = Dump {
            api: "nvml",
            has_platforms: false,
            library: self.nvml,
            varying: varying.collect(),
        };
        Ok(Paste::of_dumps(tool, [cuda(driver, cuda_version), nvml]))
    }
}

/// `N/A` is what `nvidia-smi` prints when a GPU declines a question, and that is an answer too.
pub fn set(gpu: &mut Section, field: &Field, value: &str) {
    match field.unit.read(value) {
        Some(value) => gpu.set(field.property, value),
        None if matches!(value, "N/A" | "Not Supported") => {
            let fault = Fault::recorded("call", format!("nvidia-smi shows {value}"));
            let mut fault = SavedFault::from(&fault);
            fault.declined = true;
            gpu.evidence.faults.entry(field.property.to_owned()).or_insert(fault);
        }
        None => {}
    }
}

fn set_name(device: &mut Section, name: Option<&str>) {
    let name = name.unwrap_or(Identity::CUT);
    match name.strip_suffix(Identity::CUT) {
        Some(start) => device.set_cut_name(start),
        None => name.clone_into(&mut device.name),
    }
}

fn work_out_free_memory(gpu: &mut Section) {
    let bytes = |property| gpu.get(property)?.parse::<u64>().ok();
    if let Some(free) =
        bytes("memory").zip(bytes("used_memory")).and_then(|(all, used)| all.checked_sub(used))
    {
        gpu.set("free_memory", free);
    }
}

/// The device that CUDA lists for a GPU. In MIG mode that is one of its slices.
fn for_cuda(gpu: &Section, slices: &[&Slice]) -> Section {
    let mut device =
        Section { index: gpu.index, identity: gpu.identity.clone(), ..Section::default() };
    let mut attribute = |name: &str, value: Option<String>| {
        value.into_iter().for_each(|value| device.set(&format!("{ATTRIBUTE}{name}"), value));
    };
    let place = gpu.get("pci_address").and_then(PciAddress::parse).map(PciAddress::card);
    let place = place.filter(|place| *place != [0; 3]);
    for (part, name) in ["PCI_DOMAIN_ID", "PCI_BUS_ID", "PCI_DEVICE_ID"].into_iter().enumerate() {
        attribute(name, place.map(|place| place[part].to_string()));
    }
    let declines = |property| gpu.evidence.faults.contains_key(property).then(|| false.to_string());
    let text = |property| gpu.get(property).map(str::to_owned);
    attribute("COMPUTE_MODE", gpu.get("compute_mode").map(|mode| mode.replace("NVML_", "CU_")));
    attribute("ECC_ENABLED", text("ecc_enabled").or_else(|| declines("ecc_enabled")));
    attribute(
        "TCC_DRIVER",
        gpu.get("driver_model").map(|model| (model == "NVML_DRIVER_WDM").to_string()),
    );
    attribute("INTEGRATED", gpu.name.ends_with(JETSON).then(|| true.to_string()));
    let (memory, uuid) = if gpu.get("mig_enabled") == Some("true") || !slices.is_empty() {
        // Nothing shows which slice a program gets, unless that makes no difference.
        let slice = slices.first().filter(|first| slices.iter().all(|slice| slice == *first));
        attribute("MULTIPROCESSOR_COUNT", slice.and_then(|slice| slice.multiprocessors.clone()));
        device.identity = device.identity.sliced();
        (slice.and_then(|slice| slice.memory.clone()), None)
    } else {
        (text("memory"), text("uuid"))
    };
    memory.into_iter().for_each(|bytes| device.set("memory", bytes));
    uuid.into_iter().for_each(|uuid| device.set("uuid", uuid));
    // CUDA tells that by the name, which may have been cut.
    device.set("layered", false);
    device
}
