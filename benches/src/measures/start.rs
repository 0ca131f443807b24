//! Instructions from the start of `main` until each device's name is printed, `dlopen` included.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::callgrind::profile;
use crate::report::{INSTRUCTIONS, Row};
use crate::{cargo, fakes};

pub fn listing() -> Result<Vec<Row>> {
    let fakes = fakes::build()?;
    let count = |binding: &str| {
        let mut lister = Command::new(cargo::lister(binding)?);
        lister.env("LD_LIBRARY_PATH", &fakes);
        let counted = profile(&format!("start-{binding}"), "list_*::main", &lister)?;
        ensure!(counted.stdout == fakes::LISTING, "{binding} listed {:?}", counted.stdout);
        Ok(counted.instructions)
    };
    let row = |api: &str, peers: &[&str], limit| {
        let ours = count(&format!("capgen_{}", api.to_lowercase()))?;
        let peers: Result<Vec<_>> = peers.iter().map(|&peer| Ok((peer, count(peer)?))).collect();
        let measure = format!("Instructions from `main` to the device list, {api}");
        anyhow::Ok(Row::ratio(&measure, INSTRUCTIONS, ours, &peers?, limit))
    };
    Ok(vec![
        row("CUDA", &["cudarc", "cuda_bindings"], 1.0)?,
        row("OpenCL", &["cl3", "opencl3", "bindgen"], 0.25)?,
    ])
}
