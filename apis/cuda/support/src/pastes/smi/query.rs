//! The form of `nvidia-smi -q`: a label and a value on each line, under headings.
//!
//! Pages and quotations lose the indentation, so a value goes by the last heading alone.

use capgen_core::__internals::PciAddress;
use capgen_core::__internals::paste::{
    Ending, Identity, Line, Mark, Paste, Unread, labelled, value_after,
};

use super::fields::MEMORY;
use super::machine::Machine;

pub const TOOL: &str = "nvidia-smi -q";

pub fn mark(line: &str, next: &str) -> Option<Mark> {
    let has = |label, line| value_after(label, Ending::Colon, line).is_some();
    match line {
        _ if line.trim_matches(['=', ' ']) == "NVSMI LOG" => Some(Mark::Once(0)),
        // Other programs print these labels too, with no space before the colon.
        _ if has("Timestamp ", line) && has("Driver Version ", next) => Some(Mark::Once(1)),
        _ if has("Driver Version ", line) && has("CUDA Version ", next) => Some(Mark::Once(2)),
        _ if has("Attached GPUs", line) => Some(Mark::Once(3)),
        _ => gpu(line).map(|_| Mark::Repeated),
    }
}

/// The address in a GPU's first line.
fn gpu(line: &str) -> Option<&str> {
    line.strip_prefix("GPU ")
        .map(str::trim_start)
        .filter(|place| PciAddress::parse_whole(place).is_some())
}

pub fn read(lines: &[Line]) -> Result<Paste, Unread> {
    const GPU: &str = "";
    let entries = labelled(lines, |line| match (gpu(line), line.split_once(':')) {
        (Some(address), _) => Some((GPU, address)),
        (_, Some((label, value))) if !label.is_empty() => {
            Some((label.trim_end(), value.trim_start()))
        }
        _ => None,
    });
    let (mut machine, mut heading, mut is_lost) = (Machine::default(), "", false);
    // Whether the next heading of memory is a slice's, and not its GPU's.
    let mut is_a_slices_turn = false;
    for entry in &entries {
        // Someone may have hidden the address, or left its line out.
        let is_named = machine.nvml.children.last().map(|gpu| gpu.get("name").is_some());
        // A virtual GPU's licence has a product's name too.
        let is_a_name = entry.kind == "Product Name" && !heading.ends_with("Licensed Product");
        // So has other tools' output, which may follow the last GPU.
        let has_all = machine.nvml.count == Some(machine.nvml.children.len());
        let starts_a_gpu = is_a_name && !has_all && (is_lost || is_named != Some(false));
        if entry.kind == GPU || starts_a_gpu {
            machine.add_gpu(entry.value)?;
            (heading, is_lost) = ("", false);
        }
        match entry.kind {
            _ if is_lost => {}
            "Product Name" if !is_a_name => {}
            "Product Name" if !entry.is_followed => {
                machine.take(heading, entry.kind, &format!("{}{}", entry.value, Identity::CUT));
            }
            // A value that ends in its unit is whole.
            _ if entry.is_followed || entry.value.ends_with("MiB") => {
                // The GPU's first line after its slices.
                if entry.kind == "Accounting Mode" {
                    machine.leave_slice();
                }
                machine.take(heading, entry.kind, entry.value);
            }
            _ => {}
        }
        for &line in entry.below.iter().filter(|line| !line.is_empty()) {
            heading = line;
            if line == "MIG Device" && !is_lost {
                machine.enter_slice();
                is_a_slices_turn = true;
            } else if MEMORY.contains(&line) && !std::mem::take(&mut is_a_slices_turn) {
                machine.leave_slice();
            }
        }
        let has_several = machine.nvml.count != Some(1) && !machine.nvml.children.is_empty();
        is_lost |= entry.is_before_an_omission() && has_several;
    }
    machine.into_paste(TOOL)
}
