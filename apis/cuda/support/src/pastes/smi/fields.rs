//! The values that `nvidia-smi` prints, as NVML's properties.

use capgen_core::__internals::PciAddress;
use capgen_core::__internals::paste::scan;

use self::Unit::{Constant, Hexadecimal, Number, Switch, Text};

/// One of NVML's properties, and where `-q` and `-q -x` have it.
pub struct Field {
    pub property: &'static str,
    pub unit: Unit,
    /// The headings and elements that it may be under. With none, it may be under any.
    groups: &'static [&'static str],
    /// Its labels and tags.
    names: &'static [&'static str],
    /// Whether two pastes of one machine may differ in it, if only by rounding.
    pub varies: bool,
}

/// How a value is printed.
pub enum Unit {
    Text,
    /// A number that has one of these after it, and what it is multiplied by.
    Number(&'static [&'static str], f64),
    Hexadecimal,
    Switch,
    /// The prefix of the constants, and the words whose constant is not that word in capitals.
    Constant(&'static str, &'static [(&'static str, &'static str)]),
    Uuid,
    Address,
}

impl Field {
    pub fn find(group: &str, name: &str) -> Option<&'static Self> {
        let is_in_the_group =
            |field: &Self| field.groups.is_empty() || field.groups.contains(&group);
        FIELDS.iter().find(|field| field.names.contains(&name) && is_in_the_group(field))
    }

    pub fn of(property: &str) -> &'static Self {
        FIELDS.iter().find(|field| field.property == property).expect("the table has it")
    }

    const fn varying(self) -> Self {
        Self { varies: true, ..self }
    }
}

impl Unit {
    /// The value as a report spells it. `None` for what stands in its place, such as `ERR!`.
    pub fn read(&self, value: &str) -> Option<String> {
        let failures = [
            "N/A",
            "ERR!",
            "Error",
            "Not Supported",
            "Permissions",
            "is lost",
            "deprecated",
            "requires reset",
        ];
        if value.is_empty() || failures.iter().any(|failure| value.contains(failure)) {
            return None;
        }
        match *self {
            Text => Some(value.to_owned()),
            Number(units, factor) => {
                let (number, _) =
                    scan("{}", value).filter(|(_, unit)| units.contains(&unit.trim()))?;
                Some(format!("{:.0}", number[0].parse::<f64>().ok()? * factor))
            }
            Hexadecimal => {
                Some(u32::from_str_radix(value.trim_start_matches("0x"), 16).ok()?.to_string())
            }
            Switch => match value {
                "Enabled" | "On" | "Yes" => Some(true.to_string()),
                "Disabled" | "Off" | "No" => Some(false.to_string()),
                _ => None,
            },
            Constant(prefix, others) => {
                let other = others.iter().find(|(word, _)| *word == value).map(|(_, name)| *name);
                Some(format!("{prefix}{}", other.unwrap_or(value).to_uppercase().replace(' ', "_")))
            }
            Self::Uuid => {
                let uuid = value.strip_prefix("GPU-").filter(|uuid| uuid.len() == 36)?;
                uuid.chars().all(|c| c.is_ascii_hexdigit() || c == '-').then(|| uuid.to_lowercase())
            }
            Self::Address => Some(PciAddress::parse_whole(value)?.to_string()),
        }
    }
}

/// Early releases write `MB` for the same unit.
pub const MEBIBYTES: Unit = Number(&["MiB", "MB"], 1024.0 * 1024.0);
pub const COUNT: Unit = Number(&[""], 1.0);
const PERCENT: Unit = Number(&["%"], 1.0);
const DEGREES: Unit = Number(&["C"], 1.0);
const WATTS: Unit = Number(&["W"], 1000.0);
const MEGAHERTZ: Unit = Number(&["MHz"], 1.0);
const LANES: Unit = Number(&["x"], 1.0);
const COMPUTE_MODE: Unit = Constant(
    "NVML_COMPUTEMODE_",
    &[("E. Process", "EXCLUSIVE_PROCESS"), ("E. Thread", "EXCLUSIVE_THREAD")],
);
const BRAND: Unit = Constant(
    "NVML_BRAND_",
    &[
        ("NVIDIA Virtual Applications", "NVIDIA_VAPPS"),
        ("NVIDIA Virtual PC", "NVIDIA_VPC"),
        ("NVIDIA Virtual Compute Server", "NVIDIA_VCS"),
        ("NVIDIA RTX Virtual Workstation", "NVIDIA_VWS"),
    ],
);
#[rustfmt::skip]
const STATE: Unit = Constant("NVML_PSTATE_", &[
    ("P0", "0"), ("P1", "1"), ("P2", "2"), ("P3", "3"), ("P4", "4"), ("P5", "5"), ("P6", "6"), ("P7", "7"),
    ("P8", "8"), ("P9", "9"), ("P10", "10"), ("P11", "11"), ("P12", "12"), ("P13", "13"), ("P14", "14"), ("P15", "15"),
]);

const ANYWHERE: &[&str] = &[];
pub const MEMORY: &[&str] = &[
    "FB Memory Usage",
    "Shared FB Memory Usage",
    "Memory Usage",
    "fb_memory_usage",
    "memory_usage",
];
const BAR1: &[&str] = &["BAR1 Memory Usage", "bar1_memory_usage"];
const LOAD: &[&str] = &["Utilization", "utilization"];
const HEAT: &[&str] = &["Temperature", "temperature"];
const POWER: &[&str] = &[
    "Power Readings",
    "GPU Power Readings",
    "GPU Ceiling Power Limit",
    "GPU Base Power",
    "power_readings",
    "gpu_power_readings",
    "gpu_ceiling_power_limit",
];
const CLOCKS: &[&str] = &["Clocks", "clocks"];
const MAX_CLOCKS: &[&str] = &["Max Clocks", "max_clocks"];
const GENERATION: &[&str] = &["PCIe Generation", "pcie_gen"];
const WIDTH: &[&str] = &["Link Width", "link_widths"];
const ROWS: &[&str] = &["Remapped Rows", "remapped_rows"];

const fn field(
    property: &'static str,
    unit: Unit,
    groups: &'static [&'static str],
    names: &'static [&'static str],
) -> Field {
    Field { property, unit, groups, names, varies: false }
}

#[rustfmt::skip]
pub static FIELDS: &[Field] = &[
    field("name", Text, ANYWHERE, &["Product Name", "product_name"]),
    field("brand", BRAND, ANYWHERE, &["Product Brand", "product_brand"]),
    field("architecture", Constant("NVML_DEVICE_ARCH_", &[("Ada Lovelace", "ADA")]), ANYWHERE, &["Product Architecture", "product_architecture"]),
    field("uuid", Unit::Uuid, ANYWHERE, &["GPU UUID", "uuid"]),
    field("pci_address", Unit::Address, ANYWHERE, &["Bus Id", "pci_bus_id"]),
    field("pci_device_id", Hexadecimal, ANYWHERE, &["Device Id", "pci_device_id"]),
    field("pci_subsystem_id", Hexadecimal, ANYWHERE, &["Sub System Id", "pci_sub_system_id"]),
    field("part_number", Text, ANYWHERE, &["Board Part Number", "board_part_number"]),
    field("vbios_version", Text, ANYWHERE, &["VBIOS Version", "vbios_version"]),
    field("inforom_version", Text, ANYWHERE, &["Image Version", "img_version"]),
    field("minor_number", COUNT, ANYWHERE, &["Minor Number", "minor_number"]),

    field("memory", MEBIBYTES, MEMORY, &["Total", "total"]),
    field("free_memory", MEBIBYTES, MEMORY, &["Free", "free"]).varying(),
    field("used_memory", MEBIBYTES, MEMORY, &["Used", "used"]).varying(),
    field("reserved_memory", MEBIBYTES, MEMORY, &["Reserved", "reserved"]).varying(),
    field("bar1_memory", MEBIBYTES, BAR1, &["Total", "total"]),
    field("free_bar1_memory", MEBIBYTES, BAR1, &["Free", "free"]).varying(),

    field("gpu_utilization", PERCENT, LOAD, &["Gpu", "GPU", "gpu_util"]).varying(),
    field("memory_utilization", PERCENT, LOAD, &["Memory", "memory_util"]).varying(),
    field("encoder_utilization", PERCENT, LOAD, &["Encoder", "encoder_util"]).varying(),
    field("decoder_utilization", PERCENT, LOAD, &["Decoder", "decoder_util"]).varying(),
    field("jpeg_utilization", PERCENT, LOAD, &["JPEG", "jpeg_util"]).varying(),
    field("optical_flow_utilization", PERCENT, LOAD, &["OFA", "ofa_util"]).varying(),

    field("temperature", DEGREES, HEAT, &["GPU Current Temp", "Gpu", "gpu_temp"]).varying(),
    field("slowdown_temperature", DEGREES, HEAT, &["GPU Slowdown Temp", "gpu_temp_slow_threshold"]),
    field("shutdown_temperature", DEGREES, HEAT, &["GPU Shutdown Temp", "gpu_temp_max_threshold"]),
    field("fan_speed", PERCENT, ANYWHERE, &["Fan Speed", "fan_speed"]).varying(),
    // NVML's call gives the average where there is one, and that is printed first.
    field("power_usage", WATTS, POWER, &["Power Draw", "Average Power Draw", "Instantaneous Power Draw", "power_draw", "average_power_draw", "instant_power_draw"]).varying(),
    field("power_limit", WATTS, POWER, &["Enforced Power Limit", "Current Power Limit", "enforced_power_limit", "current_power_limit"]).varying(),
    field("default_power_limit", WATTS, POWER, &["Default Power Limit", "default_power_limit"]),
    field("min_power_limit", WATTS, POWER, &["Min Power Limit", "min_power_limit"]),
    field("max_power_limit", WATTS, POWER, &["Max Power Limit", "max_power_limit"]),

    field("performance_state", STATE, ANYWHERE, &["Performance State", "performance_state"]).varying(),
    field("graphics_clock", MEGAHERTZ, CLOCKS, &["Graphics", "graphics_clock"]).varying(),
    field("sm_clock", MEGAHERTZ, CLOCKS, &["SM", "sm_clock"]).varying(),
    field("memory_clock", MEGAHERTZ, CLOCKS, &["Memory", "mem_clock"]).varying(),
    field("max_graphics_clock", MEGAHERTZ, MAX_CLOCKS, &["Graphics", "graphics_clock"]),
    field("max_sm_clock", MEGAHERTZ, MAX_CLOCKS, &["SM", "sm_clock"]),
    field("max_memory_clock", MEGAHERTZ, MAX_CLOCKS, &["Memory", "mem_clock"]),

    field("compute_mode", COMPUTE_MODE, ANYWHERE, &["Compute Mode", "compute_mode"]),
    field("mig_enabled", Switch, &["MIG Mode", "mig_mode"], &["Current", "current_mig"]),
    field("persistence_enabled", Switch, ANYWHERE, &["Persistence Mode", "persistence_mode"]),
    field("accounting_enabled", Switch, ANYWHERE, &["Accounting Mode", "accounting_mode"]),
    field("display_active", Switch, ANYWHERE, &["Display Active", "display_active"]).varying(),
    field("driver_model", Constant("NVML_DRIVER_", &[("TCC", "WDM")]), &["Driver Model", "driver_model"], &["Current", "current_dm"]),
    field("operation_mode", Constant("NVML_GOM_", &[("Low Double Precision", "LOW_DP")]), &["GPU Operation Mode", "gpu_operation_mode"], &["Current", "current_gom"]),
    field("virtualization_mode", Constant("NVML_GPU_VIRTUALIZATION_MODE_", &[("Pass-Through", "PASSTHROUGH")]), ANYWHERE, &["Virtualization Mode", "Virtualization mode", "virtualization_mode"]),

    field("ecc_enabled", Switch, &["ECC Mode", "Ecc Mode", "ecc_mode"], &["Current", "current_ecc"]),
    // Only the table has the sum.
    field("uncorrected_errors", COUNT, ANYWHERE, &[]).varying(),
    field("retirement_pending", Switch, ANYWHERE, &["Pending Page Blacklist", "pending_blacklist", "pending_retirement"]).varying(),
    field("remapping_pending", Switch, ROWS, &["Pending", "remapped_row_pending"]).varying(),
    field("remapping_failed", Switch, ROWS, &["Remapping Failure Occurred", "remapped_row_failure"]).varying(),

    field("pcie_generation", COUNT, GENERATION, &["Current", "current_link_gen"]).varying(),
    field("max_pcie_generation", COUNT, GENERATION, &["Max", "max_link_gen"]),
    field("pcie_width", LANES, WIDTH, &["Current", "current_link_width"]).varying(),
    field("max_pcie_width", LANES, WIDTH, &["Max", "max_link_width"]),
];
