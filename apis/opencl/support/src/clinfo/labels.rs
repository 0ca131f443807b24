//! The labels of the plain form, and how each one's value is laid out.

use capgen_core::__internals::PciAddress;
use capgen_core::__internals::paste::{Ending, scan, value_after};

use self::Layout::{Flags, Number, Numbers, Revisions, Rows, Text, Word, YesOrNo};

/// How a value is printed for people.
pub(super) enum Layout {
    /// As `--raw` has it.
    Raw,
    Text,
    /// A number, and then perhaps its unit.
    Number,
    /// A list, as in `256x256x64` or `8, 16`.
    List,
    /// One number for the label's own property, and then one for each of these.
    Numbers(&'static [&'static str]),
    YesOrNo,
    /// One of these, which are in the order of their values. A `|` parts two spellings.
    Word(&'static [&'static str]),
    /// Some of these, which are in the order of their bits, with commas between.
    Flags(&'static [&'static str]),
    /// A line for each of these bits, with `Yes` or `No`.
    Rows(&'static [&'static str]),
    /// A line for each name, with its version.
    Revisions,
    /// `1 / 4`: the preferred width of a vector, and the native one.
    Widths,
    /// `64, Little-Endian`.
    Architecture,
    /// NVIDIA's three numbers as a PCI address.
    Topology,
    /// AMD's `1002h`.
    Hexadecimal,
    /// AMD's `PCI[ B#4, D#0, F#0 ]`.
    Place,
    /// AMD's count, and then a line for each member, as in `Max work items[0]: 1024`.
    Counted(&'static str),
    /// The list of names that AMD's program ends each device with, and so its whole output.
    LastNames,
    /// A heading, or a value that is not taken.
    Ignored,
}

impl Layout {
    /// The properties that a line gives, in the spelling of `--raw`.
    pub fn read(&self, key: &str, value: &str, below: &[&str]) -> Vec<(String, String)> {
        let mut keys = vec![key.to_owned()];
        let mut also = |others: &[&str]| keys.extend(others.iter().map(ToString::to_string));
        let one = |number: Option<u64>| Vec::from_iter(number.map(|number| number.to_string()));
        let values = match *self {
            Self::Raw => vec![value.to_owned()],
            Text => vec![unless_empty(value).to_owned()],
            Number => Vec::from_iter(leading_number(value).map(str::to_owned)),
            Self::List => vec![unless_empty(value).replace(['x', ','], " ")],
            Numbers(others) => {
                also(others);
                value.split(['x', '.']).map_while(leading_number).map(str::to_owned).collect()
            }
            YesOrNo => one(place(&["No", "Yes"], value)),
            Word(words) => one(place(words, value)),
            Flags(words) => one(flags(words, value)),
            Rows(labels) => one(rows(labels, below)),
            Self::Widths => {
                also(&[&key.replace("PREFERRED", "NATIVE")]);
                value.split("/ ").map_while(leading_number).map(str::to_owned).collect()
            }
            Self::Architecture => {
                also(&["CL_DEVICE_ENDIAN_LITTLE"]);
                let (bits, order) = value.split_once(", ").unwrap_or_default();
                let order = place(&["Big-Endian", "Little-Endian"], order);
                [one(bits.parse().ok()), one(order)].concat()
            }
            Self::Topology => {
                let Some(PciAddress { domain, bus, device, function }) =
                    super::spelling::pci_address(value)
                else {
                    return Vec::new();
                };
                also(&["CL_DEVICE_PCI_SLOT_ID_NV"]);
                also(domain.map(|_| "CL_DEVICE_PCI_DOMAIN_ID_NV").as_slice());
                // The slot is a plain device number, which `clinfo` splits as if it had a function.
                let numbers = [bus, device << 3 | function].into_iter().chain(domain);
                numbers.map(|number| number.to_string()).collect()
            }
            Self::Hexadecimal => {
                one(value.strip_suffix('h').and_then(|digits| u64::from_str_radix(digits, 16).ok()))
            }
            Self::Place => Vec::from_iter(amd_address(value)),
            Self::Counted(list) => {
                let members = below.iter().filter_map(|line| line.split_once("]:"));
                let members = Vec::from_iter(members.map(|(_, member)| member.trim()));
                let is_whole = value.parse() == Ok(members.len());
                also(is_whole.then_some(list).as_slice());
                [value.to_owned()].into_iter().chain(is_whole.then(|| members.join(" "))).collect()
            }
            Revisions | Self::LastNames | Self::Ignored => Vec::new(),
        };
        // Of several values, none is sure to be in its place unless all are there.
        if values.len() == keys.len() { keys.into_iter().zip(values).collect() } else { Vec::new() }
    }
}

/// The plain form has a word for an empty text or list.
pub(super) fn unless_empty(value: &str) -> &str {
    if value == "(n/a)" { "" } else { value }
}

/// `cl_khr_fp64  0x400000 (1.0.0)` is `cl_khr_fp64:0x400000`.
pub(super) fn revision(line: &str) -> Option<String> {
    let (start, _) = line.strip_suffix(')')?.rsplit_once('(')?;
    let (name, number) = start.trim_end().rsplit_once(char::is_whitespace)?;
    Some(format!("{}:{}", name.trim_end(), leading_number(number)?))
}

/// The numbers are signed bytes, so bus 0xc3 is -61.
fn amd_address(value: &str) -> Option<String> {
    let (numbers, _) = scan("PCI[ B#{} D#{} F#{} ]", value)?;
    let byte =
        |place: usize| numbers[place].parse::<i16>().ok().map(|number| (number as u8).into());
    let address = PciAddress { domain: None, bus: byte(0)?, device: byte(1)?, function: byte(2)? };
    Some(format!("PCI-E, {address}"))
}

fn leading_number(value: &str) -> Option<&str> {
    let word = value.split_whitespace().next()?;
    let number =
        ["MHz", "Mhz", "ns"].iter().find_map(|unit| word.strip_suffix(unit)).unwrap_or(word);
    super::spelling::number(number).map(|_| number)
}

fn place(words: &[&str], word: &str) -> Option<u64> {
    words
        .iter()
        .position(|known| known.split('|').any(|spelling| spelling == word))
        .map(|place| place as u64)
}

/// The bits that `clinfo` has no word for follow as a number.
fn flags(words: &[&str], value: &str) -> Option<u64> {
    let bits = |word| place(words, word).map(|bit| 1 << bit).or(super::spelling::number(word));
    let set = unless_empty(value).split(',').map(str::trim).filter(|word| !word.is_empty());
    set.map(bits).try_fold(0, |all, bits| Some(all | bits?))
}

fn rows(labels: &[&str], below: &[&str]) -> Option<u64> {
    labels.iter().enumerate().try_fold(0, |all, (bit, label)| {
        let answer = below.iter().find_map(|line| line.strip_prefix(label))?;
        Some(all | place(&["No", "Yes"], answer.trim_start_matches([':', ' ', '\t']))? << bit)
    })
}

/// A label, the property that it gives, and how its value is laid out.
pub(super) type Label = (&'static str, &'static str, Layout);

/// The key and the layout of a line's longest label, and its value.
pub(super) fn find<'a>(
    labels: &'static [Label],
    ending: Ending,
    line: &'a str,
) -> Option<((&'a str, &'static Layout), &'a str)> {
    let matches = labels.iter().filter_map(|(label, key, layout)| {
        // AMD's program leaves the colon off one heading.
        let value = value_after(label, ending, line).or((line == *label).then_some(""))?;
        Some(((*key, layout), value))
    });
    matches.min_by_key(|(_, value)| value.len())
}

/// The key of the heading after the last device.
pub(super) const NULL_PLATFORM: &str = "#NULL";

const FLOATS: &[&str] = &[
    "Denormals",
    "Infinity and NANs",
    "Round to nearest",
    "Round to zero",
    "Round to infinity",
    "IEEE754-2008 fused multiply-add",
    "Support is emulated in software",
    "Correctly-rounded divide and sqrt operations",
];
const SINGLE: Layout = Rows(FLOATS);
const HALF_OR_DOUBLE: Layout = Rows(FLOATS.split_at(7).0);
const QUEUE: Layout = Rows(&["Out-of-order execution", "Profiling"]);
const SVM: Layout = Rows(&[
    "Coarse-grained buffer sharing",
    "Fine-grained buffer sharing",
    "Fine-grained system sharing",
    "Atomics",
]);
const ATOMICS: Layout = Flags(&[
    "relaxed",
    "acquire/release",
    "sequentially-consistent",
    "work-item scope",
    "work-group scope",
    "device scope",
    "all-devices scope",
]);
const USM: Layout = Flags(&[
    "USM access",
    "USM atomic access",
    "USM concurrent access",
    "USM concurrent atomic access",
]);

/// The misspelt labels are those of earlier releases.
#[rustfmt::skip]
pub(super) static PLAIN: &[Label] = &[
    ("Number of platforms", "#PLATFORMS", Number),
    ("Number of devices", "#DEVICES", Number),
    ("Number of offine devices (AMD)", "#OFFDEVICES", Number),
    ("NULL platform behavior", NULL_PLATFORM, Layout::Ignored),
    ("ICD loader Name", "CL_ICDL_NAME", Text),
    ("ICD loader Vendor", "CL_ICDL_VENDOR", Text),
    ("ICD loader Version", "CL_ICDL_VERSION", Text),
    ("ICD loader Profile", "CL_ICDL_OCL_VERSION", Text),
    ("Platform Name", "CL_PLATFORM_NAME", Text),
    ("Platform Vendor", "CL_PLATFORM_VENDOR", Text),
    ("Platform Version", "CL_PLATFORM_VERSION", Text),
    ("Platform Profile", "CL_PLATFORM_PROFILE", Text),
    ("Platform Extensions", "CL_PLATFORM_EXTENSIONS", Text),
    ("Platform Extensions with Version", "CL_PLATFORM_EXTENSIONS_WITH_VERSION", Revisions),
    ("Platform Numeric Version", "CL_PLATFORM_NUMERIC_VERSION", Number),
    ("Platform Extensions function suffix", "CL_PLATFORM_ICD_SUFFIX_KHR", Text),
    ("Platform Max metadata object keys (AMD)", "CL_PLATFORM_MAX_KEYS_AMD", Number),
    ("Platform Host timer resolution", "CL_PLATFORM_HOST_TIMER_RESOLUTION", Number),
    ("Device Name", "CL_DEVICE_NAME", Text),
    ("Device Vendor", "CL_DEVICE_VENDOR", Text),
    ("Device Vendor ID", "CL_DEVICE_VENDOR_ID", Number),
    ("Device Version", "CL_DEVICE_VERSION", Text),
    ("Device UUID", "CL_DEVICE_UUID_KHR", Text),
    ("Driver UUID", "CL_DRIVER_UUID_KHR", Text),
    ("Valid Device LUID", "CL_DEVICE_LUID_VALID_KHR", YesOrNo),
    ("Device LUID", "CL_DEVICE_LUID_KHR", Text),
    ("Device Node Mask", "CL_DEVICE_NODE_MASK_KHR", Number),
    ("Device Numeric Version", "CL_DEVICE_NUMERIC_VERSION", Number),
    ("Driver Version", "CL_DRIVER_VERSION", Text),
    ("Device OpenCL C Version", "CL_DEVICE_OPENCL_C_VERSION", Text),
    ("Device OpenCL C Numeric Version", "CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR", Number),
    ("Device OpenCL C all versions", "CL_DEVICE_OPENCL_C_ALL_VERSIONS", Revisions),
    ("Device OpenCL C features", "CL_DEVICE_OPENCL_C_FEATURES", Revisions),
    ("Device C++ for OpenCL Numeric Version", "CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT", Number),
    ("Latest conformance test passed", "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", Text),
    ("Latest comfornace test passed", "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", Text),
    ("Device Type", "CL_DEVICE_TYPE", Flags(&["Default", "CPU", "GPU", "Accelerator", "Custom"])),
    ("Device Board Name (AMD)", "CL_DEVICE_BOARD_NAME_AMD", Text),
    ("Device PCI-e ID (AMD)", "CL_DEVICE_PCIE_ID_AMD", Number),
    ("Device Topology (AMD)", "CL_DEVICE_TOPOLOGY_AMD", Text),
    ("Device Topology (NV)", "CL_DEVICE_PCI_BUS_ID_NV", Layout::Topology),
    ("Device PCI bus info (KHR)", "CL_DEVICE_PCI_BUS_INFO_KHR", Text),
    ("Device Profile", "CL_DEVICE_PROFILE", Text),
    ("Device Available", "CL_DEVICE_AVAILABLE", YesOrNo),
    ("Compiler Available", "CL_DEVICE_COMPILER_AVAILABLE", YesOrNo),
    ("Linker Available", "CL_DEVICE_LINKER_AVAILABLE", YesOrNo),
    ("Max compute units", "CL_DEVICE_MAX_COMPUTE_UNITS", Number),
    ("SIMD per compute unit (AMD)", "CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", Number),
    ("SIMD width (AMD)", "CL_DEVICE_SIMD_WIDTH_AMD", Number),
    ("Max clock frequency", "CL_DEVICE_MAX_CLOCK_FREQUENCY", Number),
    ("Compute Capability (NV)", "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", Numbers(&["CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV"])),
    ("Graphics IP (AMD)", "CL_DEVICE_GFXIP_MAJOR_AMD", Numbers(&["CL_DEVICE_GFXIP_MINOR_AMD"])),
    ("Device IP (Intel)", "CL_DEVICE_IP_VERSION_INTEL", Number),
    ("Device ID (Intel)", "CL_DEVICE_ID_INTEL", Number),
    ("Feature capabilities (Intel)", "CL_DEVICE_FEATURE_CAPABILITIES_INTEL", Flags(&["DP4A", "DPAS"])),
    ("Max number of sub-devices", "CL_DEVICE_PARTITION_MAX_SUB_DEVICES", Number),
    ("Max work item dimensions", "CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", Number),
    ("Max work item sizes", "CL_DEVICE_MAX_WORK_ITEM_SIZES", Layout::List),
    ("Max work group size", "CL_DEVICE_MAX_WORK_GROUP_SIZE", Number),
    ("Preferred work group size (AMD)", "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD", Number),
    ("Max work group size (AMD)", "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", Number),
    ("Preferred work group size multiple (device)", "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", Number),
    ("Warp size (NV)", "CL_DEVICE_WARP_SIZE_NV", Number),
    ("Wavefront width (AMD)", "CL_DEVICE_WAVEFRONT_WIDTH_AMD", Number),
    ("Max sub-groups per work group", "CL_DEVICE_MAX_NUM_SUB_GROUPS", Number),
    ("Sub-group sizes (Intel)", "CL_DEVICE_SUB_GROUP_SIZES_INTEL", Layout::List),
    ("char", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR", Layout::Widths),
    ("short", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT", Layout::Widths),
    ("int", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT", Layout::Widths),
    ("long", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG", Layout::Widths),
    ("half", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF", Layout::Widths),
    ("float", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT", Layout::Widths),
    ("double", "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE", Layout::Widths),
    ("Half-precision Floating-point support", "CL_DEVICE_HALF_FP_CONFIG", HALF_OR_DOUBLE),
    ("Single-precision Floating-point support", "CL_DEVICE_SINGLE_FP_CONFIG", SINGLE),
    ("Double-precision Floating-point support", "CL_DEVICE_DOUBLE_FP_CONFIG", HALF_OR_DOUBLE),
    ("Address bits", "CL_DEVICE_ADDRESS_BITS", Layout::Architecture),
    ("Global memory size", "CL_DEVICE_GLOBAL_MEM_SIZE", Number),
    ("Error Correction support", "CL_DEVICE_ERROR_CORRECTION_SUPPORT", YesOrNo),
    ("Max memory allocation", "CL_DEVICE_MAX_MEM_ALLOC_SIZE", Number),
    ("Unified memory for Host and Device", "CL_DEVICE_HOST_UNIFIED_MEMORY", YesOrNo),
    ("Integrated memory (NV)", "CL_DEVICE_INTEGRATED_MEMORY_NV", YesOrNo),
    ("Shared Virtual Memory (SVM) capabilities", "CL_DEVICE_SVM_CAPABILITIES", SVM),
    ("Shared Virtual Memory (SVM) capabilities (ARM)", "CL_DEVICE_SVM_CAPABILITIES_ARM", SVM),
    ("Host USM capabilities (Intel)", "CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL", USM),
    ("Device USM capabilities (Intel)", "CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL", USM),
    ("Single-Device USM caps (Intel)", "CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", USM),
    ("Cross-Device USM caps (Intel)", "CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", USM),
    ("Shared System USM caps (Intel)", "CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL", USM),
    ("Minimum alignment for any data type", "CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE", Number),
    ("Alignment of base address", "CL_DEVICE_MEM_BASE_ADDR_ALIGN", Number),
    ("Page size (QCOM)", "CL_DEVICE_PAGE_SIZE_QCOM", Number),
    ("External memory padding (QCOM)", "CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM", Number),
    ("SVM", "CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT", Number),
    ("Global", "CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT", Number),
    ("Local", "CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT", Number),
    ("Atomic memory capabilities", "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", ATOMICS),
    ("Atomic fence capabilities", "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", ATOMICS),
    ("Max size for global variable", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", Number),
    ("Preferred total size of global vars", "CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE", Number),
    ("Global Memory cache type", "CL_DEVICE_GLOBAL_MEM_CACHE_TYPE", Word(&["None", "Read-Only", "Read/Write"])),
    ("Global Memory cache size", "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE", Number),
    ("Global Memory cache line size", "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE", Number),
    ("Global Memory cache line", "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE", Number),
    ("Image support", "CL_DEVICE_IMAGE_SUPPORT", YesOrNo),
    ("Max number of samplers per kernel", "CL_DEVICE_MAX_SAMPLERS", Number),
    ("Max size for 1D images from buffer", "CL_DEVICE_IMAGE_MAX_BUFFER_SIZE", Number),
    ("Max 1D or 2D image array size", "CL_DEVICE_IMAGE_MAX_ARRAY_SIZE", Number),
    ("Base address alignment for 2D image buffers", "CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT", Number),
    ("Pitch alignment for 2D image buffers", "CL_DEVICE_IMAGE_PITCH_ALIGNMENT", Number),
    ("Max 2D image size", "CL_DEVICE_IMAGE2D_MAX_WIDTH", Numbers(&["CL_DEVICE_IMAGE2D_MAX_HEIGHT"])),
    ("Max 3D image size", "CL_DEVICE_IMAGE3D_MAX_WIDTH", Numbers(&["CL_DEVICE_IMAGE3D_MAX_HEIGHT", "CL_DEVICE_IMAGE3D_MAX_DEPTH"])),
    ("Max number of read image args", "CL_DEVICE_MAX_READ_IMAGE_ARGS", Number),
    ("Max number of write image args", "CL_DEVICE_MAX_WRITE_IMAGE_ARGS", Number),
    ("Max number of read/write image args", "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS", Number),
    ("Pipe support", "CL_DEVICE_PIPE_SUPPORT", YesOrNo),
    ("Max number of pipe args", "CL_DEVICE_MAX_PIPE_ARGS", Number),
    ("Max active pipe reservations", "CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", Number),
    ("Max pipe packet size", "CL_DEVICE_PIPE_MAX_PACKET_SIZE", Number),
    ("Local memory type", "CL_DEVICE_LOCAL_MEM_TYPE", Word(&["None", "Local", "Global"])),
    ("Local memory size", "CL_DEVICE_LOCAL_MEM_SIZE", Number),
    ("Registers per block (NV)", "CL_DEVICE_REGISTERS_PER_BLOCK_NV", Number),
    ("Max number of constant args", "CL_DEVICE_MAX_CONSTANT_ARGS", Number),
    ("Max constant buffer size", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", Number),
    ("Generic address space support", "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", YesOrNo),
    ("Max size of kernel argument", "CL_DEVICE_MAX_PARAMETER_SIZE", Number),
    ("Queue properties", "CL_DEVICE_QUEUE_PROPERTIES", QUEUE),
    ("Queue properties (on host)", "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", QUEUE),
    ("Device enqueue capabilities", "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", Flags(&["supported", "replaceable default queue"])),
    ("Queue properties (on device)", "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES", QUEUE),
    ("Preferred size", "CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE", Number),
    ("Max size", "CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE", Number),
    ("Max queues on device", "CL_DEVICE_MAX_ON_DEVICE_QUEUES", Number),
    ("Max events on device", "CL_DEVICE_MAX_ON_DEVICE_EVENTS", Number),
    ("Command buffer capabilities", "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", Flags(&["kernel printf", "device side enqueue", "simultaneous use", "out of order"])),
    ("Required queue properties for command buffer", "CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", QUEUE),
    ("Prefer user sync for interop", "CL_DEVICE_PREFERRED_INTEROP_USER_SYNC", YesOrNo),
    ("Profiling timer resolution", "CL_DEVICE_PROFILING_TIMER_RESOLUTION", Number),
    ("Execution capabilities", "CL_DEVICE_EXECUTION_CAPABILITIES", Rows(&["Run OpenCL kernels", "Run native kernels"])),
    ("Non-uniform work-groups", "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", YesOrNo),
    ("Work-group collective functions", "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", YesOrNo),
    ("Sub-group independent forward progress", "CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", YesOrNo),
    ("Kernel execution timeout (NV)", "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", YesOrNo),
    ("Concurrent copy and kernel execution (NV)", "CL_DEVICE_GPU_OVERLAP_NV", YesOrNo),
    ("IL version", "CL_DEVICE_IL_VERSION", Text),
    ("ILs with version", "CL_DEVICE_ILS_WITH_VERSION", Revisions),
    ("SPIR versions", "CL_DEVICE_SPIR_VERSIONS", Text),
    ("printf() buffer size", "CL_DEVICE_PRINTF_BUFFER_SIZE", Number),
    ("Built-in kernels", "CL_DEVICE_BUILT_IN_KERNELS", Text),
    ("Built-in kernels with version", "CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION", Revisions),
    ("Motion Estimation accelerator version (Intel)", "CL_DEVICE_ME_VERSION_INTEL", Number),
    ("Device Extensions", "CL_DEVICE_EXTENSIONS", Text),
    ("Device Extensions with Version", "CL_DEVICE_EXTENSIONS_WITH_VERSION", Revisions),
];
