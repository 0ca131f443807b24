//! The output of `deviceQuery` and `deviceQueryDrv`, two of the toolkit's samples.

use capgen_core::__internals::PciAddress;
use capgen_core::__internals::paste::{
    Identity, Labelled, Line, Mark, Paste, Section, Unread, labelled, scan,
};
use capgen_core::__internals::{Fault, SavedFault, Version};

use self::Kind::{
    Attributes, Count, Device, Driver, Failure, Ignored, Megahertz, Memory, Mode, Word,
};
use super::{ATTRIBUTE, VENDOR};

/// What a line gives.
enum Kind {
    Count,
    /// What has failed, so that there is no list of devices.
    Failure(&'static str),
    Device,
    /// The driver's version.
    Driver,
    Memory,
    /// An attribute for each value.
    Attributes(&'static [&'static str]),
    /// A clock, whose attribute is in kHz.
    Megahertz(&'static str),
    /// An attribute, and the value that the line stands for.
    Word(&'static str, &'static str),
    Mode,
    Ignored,
}

/// A line's kind, and its values.
type Entry<'a> = Labelled<'a, (&'static Kind, Vec<&'a str>)>;

pub fn mark(line: &str, _: &str) -> Option<Mark> {
    if line.starts_with("CUDA Device Query (") {
        return Some(Mark::Once(0));
    }
    match find_in(OUTLINE, line)? {
        ((Count, _), _) => Some(Mark::Once(1)),
        ((Device, index), rest) if name(rest).is_some() => {
            Some(if index == ["0"] { Mark::Once(2) } else { Mark::Repeated })
        }
        _ => None,
    }
}

pub fn read(lines: &[Line]) -> Result<Paste, Unread> {
    let entries = labelled(lines, |line| find_in(OUTLINE, line).or_else(|| find_in(LINES, line)));
    let (mut library, mut version, mut is_lost) = (Section::default(), None, false);
    for entry in &entries {
        let (kind, values) = &entry.kind;
        // A line that ends the text in a number may have lost digits.
        let is_whole = entry.is_followed
            || entry.below.iter().any(|line| line.starts_with("->"))
            || !entry.line.text.ends_with(|c: char| c.is_ascii_digit() || c == '.');
        match (kind, library.children.last_mut()) {
            (Count, _) => {
                library.count = values.first().map_or(Some(0), |count| count.parse().ok())
            }
            (Failure(function), None) if is_whole => {
                library.evidence.listing = Some(SavedFault::from(&failure(function, entry)))
            }
            (Device, _) => {
                is_lost = name(entry.value).is_none();
                if let Some(name) = name(entry.value) {
                    let device = library.add_child()?;
                    (device.name, device.index) = (name.to_owned(), values[0].parse().ok());
                }
            }
            (Driver, _) if is_whole || values.len() > 1 => {
                version = version.or(driver_version(values[0]))
            }
            (_, Some(device)) if is_whole && !is_lost => add(device, kind, values),
            _ => {}
        }
        is_lost |= entry.is_before_an_omission() && library.count != Some(1);
    }
    let has_values = library.children.iter().any(|device| !device.evidence.printed.is_empty());
    if !has_values
        && version.is_none()
        && library.count != Some(0)
        && library.evidence.listing.is_none()
    {
        let problem =
            "is a part of deviceQuery's output that shows nothing of a device; copy all of it";
        return Err(Unread::TooLittle(problem.to_owned()));
    }
    library.children.iter_mut().for_each(|device| device.identity = identity(device));
    let by_the_driver = ["CUDA Device Query (Driver API)", "Max Texture Dimension Sizes"];
    let is_drv =
        lines.iter().any(|line| by_the_driver.iter().any(|sign| line.text.starts_with(sign)));
    let tool = if is_drv { "deviceQueryDrv" } else { "deviceQuery" };
    Ok(Paste::of_dumps(tool, [super::cuda(library, version)]))
}

type Found<'a> = ((&'static Kind, Vec<&'a str>), &'a str);

fn find_in<'a>(table: &'static [(&str, Kind)], line: &'a str) -> Option<Found<'a>> {
    table.iter().find_map(|(template, kind)| {
        // What follows a last value is a remark, and not more of the number.
        let is_the_end = |rest: &str| {
            !template.ends_with("{}") || rest.chars().next().is_none_or(char::is_whitespace)
        };
        let (values, rest) = scan(template, line).filter(|(_, rest)| is_the_end(rest))?;
        Some(((kind, values), rest))
    })
}

/// Forums curl the quotes.
fn name(quoted: &str) -> Option<&str> {
    quoted.trim_start().strip_prefix(['"', '“'])?.strip_suffix(['"', '”'])
}

/// Up to 4.1, the samples print version 3.2 as `3.20`.
fn driver_version(text: &str) -> Option<Version> {
    let version: Version = text.parse().ok().filter(|_| text.contains('.'))?;
    Some(match (version.major(), version.minor()) {
        (0, _) => return None,
        (major @ ..=4, minor @ 10..) => Version::new(major, minor / 10),
        _ => version,
    })
}

fn failure(function: &str, entry: &Entry) -> Fault {
    let code = entry.kind.1[0].trim_start_matches('0');
    let cause = entry.below.iter().find_map(|line| line.strip_prefix("->"));
    let message = format!(
        "{function} returned {code}{}",
        cause.map(|cause| format!(":{cause}")).unwrap_or_default()
    );
    match code {
        // The second was the runtime's code before 10.1.
        "100" | "38" => Fault::NoDevice,
        // The driver is older than the sample's runtime, and may well list devices for a program.
        "35" => Fault::not_recorded(format_args!("which devices there are, since {message}")),
        _ => Fault::recorded("call", message),
    }
}

fn add(device: &mut Section, kind: &Kind, values: &[&str]) {
    let mut set = |name: &str, value: &str| device.set(&format!("{ATTRIBUTE}{name}"), value);
    match *kind {
        Attributes(names) => {
            // A compute capability is two numbers.
            let values = values.iter().flat_map(|value| value.split('.'));
            for (name, value) in names.iter().zip(values) {
                match value {
                    "Yes" | "Enabled" => set(name, "true"),
                    "No" | "Disabled" => set(name, "false"),
                    _ => {
                        // Some are padded with zeros.
                        if let Ok(number) = value.parse::<u32>() {
                            set(name, &number.to_string());
                        }
                    }
                }
            }
        }
        Megahertz(name) => {
            if let Ok(rate) = values[0].parse::<f64>() {
                set(name, &format!("{:.0}", rate * 1e3));
            }
        }
        Word(name, value) => set(name, value),
        Mode => match values[0] {
            "Default" => set("COMPUTE_MODE", "CU_COMPUTEMODE_DEFAULT"),
            "Prohibited" => set("COMPUTE_MODE", "CU_COMPUTEMODE_PROHIBITED"),
            "Process" => set("COMPUTE_MODE", "CU_COMPUTEMODE_EXCLUSIVE_PROCESS"),
            _ => {}
        },
        Memory => device.set("memory", values[values.len() - 1]),
        _ => {}
    }
}

fn identity(device: &Section) -> Identity {
    let number = |name| device.get(&format!("{ATTRIBUTE}{name}"))?.parse::<u32>().ok();
    Identity::new(|property| match property {
        "vendor" => Some(VENDOR.to_owned()),
        "name" => Some(device.name.clone()),
        "memory" => device.get("memory").map(str::to_owned),
        "compute_units" => number("MULTIPROCESSOR_COUNT").map(|count| count.to_string()),
        "compute_capability" => Some(format!(
            "{}.{}",
            number("COMPUTE_CAPABILITY_MAJOR")?,
            number("COMPUTE_CAPABILITY_MINOR")?
        )),
        "pci_address" => {
            let (bus, device) = (number("PCI_BUS_ID")?, number("PCI_DEVICE_ID")?);
            let domain = number("PCI_DOMAIN_ID");
            Some(PciAddress { domain, bus, device, function: 0 }.to_string())
        }
        _ => None,
    })
}

#[rustfmt::skip]
static OUTLINE: &[(&str, Kind)] = &[
    ("Detected {} CUDA Capable device", Count),
    ("Found {} CUDA Capable device", Count),
    ("There are no available device(s) that support CUDA", Count),
    ("There is no device supporting CUDA", Count),
    ("There is {} device supporting CUDA", Count),
    ("There are {} devices supporting CUDA", Count),
    ("Device {}:", Device),
];

/// The first that matches counts. Where several give one attribute, the later are from older toolkits.
#[rustfmt::skip]
static LINES: &[(&str, Kind)] = &[
    ("cudaGetDeviceCount returned {}", Failure("cudaGetDeviceCount")),
    ("cuInit(0) returned {}", Failure("cuInit")),
    ("checkCudaErrors() Driver API error = {}", Failure("the driver")),
    ("CUDA Driver Version / Runtime Version {} / {}", Driver),
    ("CUDA Driver Version: {}", Driver),
    ("deviceQuery, CUDA Driver = CUDART, CUDA Driver Version = {} CUDA Runtime Version = {} ", Driver),
    ("CUDA Capability Major/Minor version number: {}", Attributes(&["COMPUTE_CAPABILITY_MAJOR", "COMPUTE_CAPABILITY_MINOR"])),
    ("CUDA Capability Major revision number: {}", Attributes(&["COMPUTE_CAPABILITY_MAJOR"])),
    ("CUDA Capability Minor revision number: {}", Attributes(&["COMPUTE_CAPABILITY_MINOR"])),
    ("Major revision number: {}", Attributes(&["COMPUTE_CAPABILITY_MAJOR"])),
    ("Minor revision number: {}", Attributes(&["COMPUTE_CAPABILITY_MINOR"])),
    ("Total amount of global memory: {} MBytes ({} bytes)", Memory),
    ("Total amount of global memory: {} bytes", Memory),
    ("({}) Multiprocessors", Attributes(&["MULTIPROCESSOR_COUNT"])),
    ("Multiprocessors x Cores/MP = Cores: {} (MP)", Attributes(&["MULTIPROCESSOR_COUNT"])),
    ("Number of multiprocessors: {}", Attributes(&["MULTIPROCESSOR_COUNT"])),
    ("GPU Max Clock rate: {} MHz", Megahertz("CLOCK_RATE")),
    ("GPU Clock rate: {} MHz", Megahertz("CLOCK_RATE")),
    ("Memory Clock rate: {} M", Megahertz("MEMORY_CLOCK_RATE")),
    ("Memory Bus Width: {}-bit", Attributes(&["GLOBAL_MEMORY_BUS_WIDTH"])),
    ("L2 Cache Size: {} bytes", Attributes(&["L2_CACHE_SIZE"])),
    ("Maximum Texture Dimension Size (x,y,z) 1D=({}) 2D=({} {}) 3D=({} {} {})", TEXTURES),
    ("Max Texture Dimension Size (x,y,z) 1D=({}) 2D=({} {}) 3D=({} {} {})", TEXTURES),
    ("Max Texture Dimension Sizes 1D=({}) 2D=({} {}) 3D=({} {} {})", TEXTURES),
    ("Maximum Layered 1D Texture Size, (num) layers 1D=({}) {} layers", Attributes(LAYERED.split_at(2).0)),
    ("Maximum Layered 2D Texture Size, (num) layers 2D=({} {}) {} layers", Attributes(LAYERED.split_at(2).1)),
    ("Max Layered Texture Size (dim) x layers 1D=({}) x {} 2D=({} {}) x {}", Attributes(LAYERED)),
    ("Total amount of constant memory: {} bytes", Attributes(&["TOTAL_CONSTANT_MEMORY"])),
    ("Total amount of shared memory per block: {} bytes", Attributes(&["MAX_SHARED_MEMORY_PER_BLOCK"])),
    ("Total shared memory per multiprocessor: {} bytes", Attributes(&["MAX_SHARED_MEMORY_PER_MULTIPROCESSOR"])),
    ("Total number of registers available per block: {}", Attributes(&["MAX_REGISTERS_PER_BLOCK"])),
    ("Warp size: {}", Attributes(&["WARP_SIZE"])),
    ("Maximum number of threads per multiprocessor: {}", Attributes(&["MAX_THREADS_PER_MULTIPROCESSOR"])),
    ("Maximum number of threads per block: {}", Attributes(&["MAX_THREADS_PER_BLOCK"])),
    ("Max dimension size of a thread block (x,y,z): ({} {} {})", BLOCK),
    ("Maximum sizes of each dimension of a block: {} x {} x {}", BLOCK),
    ("Max dimension size of a grid size (x,y,z): ({} {} {})", GRID),
    ("Maximum sizes of each dimension of a grid: {} x {} x {}", GRID),
    ("Maximum memory pitch: {} bytes", Attributes(&["MAX_PITCH"])),
    ("Texture alignment: {} bytes", Attributes(&["TEXTURE_ALIGNMENT"])),
    ("Concurrent copy and kernel execution: {} with {} copy", COPIES),
    ("Concurrent copy and execution: {} with {} copy", COPIES),
    ("Concurrent copy and execution: {}", COPIES),
    ("Run time limit on kernels: {}", Attributes(&["KERNEL_EXEC_TIMEOUT"])),
    ("Integrated GPU sharing Host Memory: {}", Attributes(&["INTEGRATED"])),
    ("Integrated: {}", Attributes(&["INTEGRATED"])),
    ("Support host page-locked memory mapping: {}", Attributes(&["CAN_MAP_HOST_MEMORY"])),
    ("Concurrent kernel execution: {}", Attributes(&["CONCURRENT_KERNELS"])),
    ("Device has ECC support: {}", Attributes(&["ECC_ENABLED"])),
    ("Device has ECC support enabled: {}", Attributes(&["ECC_ENABLED"])),
    ("CUDA Device Driver Mode (TCC or WDDM): TCC", Word("TCC_DRIVER", "true")),
    ("CUDA Device Driver Mode (TCC or WDDM): WDDM", Word("TCC_DRIVER", "false")),
    ("Device is using TCC driver mode: {}", Attributes(&["TCC_DRIVER"])),
    ("Device supports Unified Addressing (UVA): {}", Attributes(&["UNIFIED_ADDRESSING"])),
    ("Device supports Managed Memory: {}", Attributes(&["MANAGED_MEMORY"])),
    ("Device supports Compute Preemption: {}", Attributes(&["COMPUTE_PREEMPTION_SUPPORTED"])),
    ("Supports Cooperative Kernel Launch: {}", Attributes(&["COOPERATIVE_LAUNCH"])),
    ("Supports MultiDevice Co-op Kernel Launch: {}", Attributes(&["COOPERATIVE_MULTI_DEVICE_LAUNCH"])),
    ("Device PCI Domain ID / Bus ID / location ID: {} / {} / {}", Attributes(&["PCI_DOMAIN_ID", "PCI_BUS_ID", "PCI_DEVICE_ID"])),
    ("Device PCI Bus ID / PCI location ID: {} / {}", Attributes(&["PCI_BUS_ID", "PCI_DEVICE_ID"])),
    ("< Exclusive {} (", Mode),
    ("< {} (", Mode),
    ("Compute mode: {} (", Mode),
    ("Compute Mode: < {} (", Mode),
    ("Compute Mode:", Ignored),
    ("Result =", Ignored),
];

const TEXTURES: Kind = Attributes(&[
    "MAXIMUM_TEXTURE1D_WIDTH",
    "MAXIMUM_TEXTURE2D_WIDTH",
    "MAXIMUM_TEXTURE2D_HEIGHT",
    "MAXIMUM_TEXTURE3D_WIDTH",
    "MAXIMUM_TEXTURE3D_HEIGHT",
    "MAXIMUM_TEXTURE3D_DEPTH",
]);
const LAYERED: &[&str] = &[
    "MAXIMUM_TEXTURE1D_LAYERED_WIDTH",
    "MAXIMUM_TEXTURE1D_LAYERED_LAYERS",
    "MAXIMUM_TEXTURE2D_LAYERED_WIDTH",
    "MAXIMUM_TEXTURE2D_LAYERED_HEIGHT",
    "MAXIMUM_TEXTURE2D_LAYERED_LAYERS",
];
const BLOCK: Kind = Attributes(&["MAX_BLOCK_DIM_X", "MAX_BLOCK_DIM_Y", "MAX_BLOCK_DIM_Z"]);
const GRID: Kind = Attributes(&["MAX_GRID_DIM_X", "MAX_GRID_DIM_Y", "MAX_GRID_DIM_Z"]);
const COPIES: Kind = Attributes(&["GPU_OVERLAP", "ASYNC_ENGINE_COUNT"]);
