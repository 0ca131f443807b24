//! The table that `nvidia-smi` prints without options.
//!
//! Its columns have moved over the years, so a value is known by its row, its cell and its shape.
//!
//! ```text
//! |   0  Example GPU 20GB       On  | 00000000:01:00.0 Off |                  Off |
//! | 30%   41C    P8     12W /  200W |    512MiB / 20480MiB |      3%      Default |
//! |                                 |                      |             Disabled |
//! ```

use capgen_core::__internals::PciAddress;
use capgen_core::__internals::paste::{Line, Mark, Paste, Section, Unread, labelled, scan};

use super::fields::{COUNT, Field, MEBIBYTES};
use super::machine::{self, Machine, Slice};

pub const TOOL: &str = "nvidia-smi";

pub fn mark(line: &str, next: &str) -> Option<Mark> {
    if line.starts_with("+--") && is_the_title(next) {
        return Some(Mark::Once(0));
    }
    if is_the_title(line) {
        return Some(Mark::Once(1));
    }
    let (index, _) = first_row(&cells(line))?;
    Some(if index == 0 { Mark::Once(2) } else { Mark::Repeated })
}

fn is_the_title(line: &str) -> bool {
    let title = line.strip_prefix('|').unwrap_or(line).trim_start().strip_prefix("NVIDIA-SMI ");
    title.is_some_and(|title| {
        title.contains("Version:") && title.trim_start().starts_with(|c: char| c.is_ascii_digit())
    })
}

/// Those that have a bar on each side, so that none is cut.
fn cells(line: &str) -> Vec<&str> {
    let inside = line.strip_prefix('|').and_then(|line| line.rsplit_once('|'));
    inside.into_iter().flat_map(|(inside, _)| inside.split('|')).map(str::trim).collect()
}

/// A GPU's index, and the rest of that cell.
fn first_row<'a>(cells: &[&'a str]) -> Option<(u16, &'a str)> {
    let ([device, bus] | [device, bus, _]) = cells else { return None };
    let (index, rest) = device.split_once(char::is_whitespace)?;
    let words = Vec::from_iter(bus.split_whitespace());
    // The second is whether a display is active. Jetson has no address, and people hide theirs.
    let is_a_bus = match words[..] {
        [bus, "On" | "Off" | "N/A" | "ERR!"] => bus.contains(':') || matches!(bus, "N/A" | "ERR!"),
        _ => words.first().is_some_and(|bus| PciAddress::parse_whole(bus).is_some()),
    };
    Some((
        index.trim_end_matches(['.', '\\']).parse().ok().filter(|_| is_a_bus)?,
        rest.trim_start(),
    ))
}

pub fn read(lines: &[Line]) -> Result<Paste, Unread> {
    let rows = labelled(lines, |line| {
        (line.starts_with('|') || is_the_title(line)).then(|| (cells(line), line))
    });
    let mut machine = Machine::default();
    // How many rows of the last GPU have come, one right below the other.
    let mut rows_so_far = 0;
    let mut has_ended = false;
    for row in &rows {
        let cells = &row.kind[..];
        match (first_row(cells), machine.nvml.children.last_mut(), cells) {
            _ if is_the_title(row.value) => read_title(&mut machine, row.value),
            (Some((index, rest)), ..) if !has_ended => {
                let gpu =
                    machine.add_gpu(cells[1].split_whitespace().next().unwrap_or_default())?;
                gpu.index = Some(index);
                read_first_row(gpu, rest, cells);
                rows_so_far = 0;
            }
            (_, Some(gpu), ["", "", mig]) if rows_so_far == 2 => set(gpu, "mig_enabled", mig),
            (_, Some(gpu), [state, ..]) if rows_so_far == 1 && state.contains('/') => {
                read_second_row(gpu, cells)
            }
            (_, _, [gpu, memory, multiprocessors, _]) => {
                read_slice(&mut machine, gpu, memory, multiprocessors)
            }
            (_, Some(_), [title])
                if ["Processes:", "Compute processes:", "MIG devices:"]
                    .iter()
                    .any(|known| title.starts_with(known)) =>
            {
                has_ended = true
            }
            _ => {}
        }
        rows_so_far += if row.below.iter().all(|line| line.is_empty()) { 1 } else { 3 };
    }
    // Only the next box shows that no GPU is left, and only the indices that none was left out.
    let gpus = &machine.nvml.children;
    let is_in_order = gpus.iter().zip(0..).all(|(gpu, index)| gpu.index == Some(index));
    let is_abridged = rows
        .iter()
        .take_while(|row| row.kind.len() != 1 || !row.value.contains("rocesses:"))
        .any(|row| row.is_before_an_omission());
    machine.nvml.count = (has_ended && is_in_order && !is_abridged).then_some(gpus.len());
    machine.into_paste(TOOL)
}

fn set(gpu: &mut Section, property: &str, value: &str) {
    machine::set(gpu, Field::of(property), value);
}

fn read_title(machine: &mut Machine, title: &str) {
    let labels = [
        ("Driver Version:", "driver_version"),
        ("KMD Version:", "driver_version"),
        ("CUDA Version:", "cuda_version"),
        ("CUDA UMD Version:", "cuda_version"),
    ];
    for (label, property) in labels {
        let Some((_, rest)) = title.split_once(label) else { continue };
        // Something must follow a number in a box, or it may have lost digits.
        match rest.trim_start().split_once([' ', '\t', '|']) {
            Some((version, _)) => machine.set_version(property, version),
            None if !title.starts_with('|') => machine.set_version(property, rest),
            None => {}
        }
    }
}

fn read_first_row(gpu: &mut Section, device: &str, cells: &[&str]) {
    // After the name comes the persistence mode, or on Windows the driver's model.
    let (name, mode) = device.rsplit_once(char::is_whitespace).unwrap_or((device, ""));
    match mode {
        "On" | "Off" => set(gpu, "persistence_enabled", mode),
        "TCC" | "WDDM" | "MCDM" => set(gpu, "driver_model", mode),
        "N/A" | "ERR!" => {}
        _ => set(gpu, "name", device),
    }
    set(gpu, "name", name.trim_end());
    set(gpu, "display_active", cells[1].split_whitespace().nth(1).unwrap_or_default());
    // With ECC on, the cell has the number of errors.
    match cells.get(2).map(|ecc| (ecc, COUNT.read(ecc))) {
        Some((_, Some(errors))) => {
            set(gpu, "ecc_enabled", "On");
            gpu.set("uncorrected_errors", errors);
        }
        Some((ecc, None)) => set(gpu, "ecc_enabled", ecc),
        None => {}
    }
}

fn read_second_row(gpu: &mut Section, cells: &[&str]) {
    let state =
        cells[0].replace("N/A", "?").replace(" C ", "C ").replace('/', " / ").replace('?', "N/A");
    if let [fan, temperature, state, usage, "/", limit] =
        Vec::from_iter(state.split_whitespace())[..]
    {
        let properties =
            ["fan_speed", "temperature", "performance_state", "power_usage", "power_limit"];
        properties
            .into_iter()
            .zip([fan, temperature, state, usage, limit])
            .for_each(|(property, value)| set(gpu, property, value));
    }
    match cells.get(1).map(|memory| (*memory, used_and_total(memory))) {
        Some((_, Some((used, total)))) => {
            set(gpu, "used_memory", used);
            set(gpu, "memory", total);
        }
        Some((memory @ "Not Supported", _)) => {
            ["memory", "free_memory"].into_iter().for_each(|property| set(gpu, property, memory))
        }
        _ => {}
    }
    if let Some((load, mode)) = cells.get(2).and_then(|cell| cell.split_once(char::is_whitespace)) {
        set(gpu, "gpu_utilization", load);
        set(gpu, "compute_mode", &Vec::from_iter(mode.split_whitespace()).join(" "));
    }
}

/// In `512MiB / 20480MiB`, which early releases put a percentage before.
fn used_and_total(cell: &str) -> Option<(&str, &str)> {
    let (used, total) =
        cell.split_once("B /").map(|(used, total)| (&cell[..=used.len()], total))?;
    Some((used.split_whitespace().last()?, total.trim()))
}

/// As in `|  0    2   0   0  |  17MiB / 20096MiB | 32      0 |  2   0    2    0    2 |`.
fn read_slice(machine: &mut Machine, ids: &str, memory: &str, multiprocessors: &str) {
    let index = scan("{} {} {} {}", ids).and_then(|(ids, _)| ids[0].parse().ok());
    let owner = machine.nvml.children.iter().position(|gpu| index.is_some() && gpu.index == index);
    if let Some(owner) = owner {
        let memory = used_and_total(memory).and_then(|(_, total)| MEBIBYTES.read(total));
        let multiprocessors =
            multiprocessors.split_whitespace().next().and_then(|count| COUNT.read(count));
        machine.add_slice(owner, Slice { memory, multiprocessors });
    }
}
