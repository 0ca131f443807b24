//! What the bindings add to a release build.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::run;
use crate::report::{KILOBYTES, Row};
use crate::{cargo, paths};

pub fn listers() -> Result<Vec<Row>> {
    let empty = stripped(&cargo::lister("empty")?)?;
    let added = |binding| anyhow::Ok(stripped(&cargo::lister(binding)?)? - empty);
    let row = |api, binding, peers: &[&'static str]| {
        let peers: Result<Vec<_>> = peers.iter().map(|&peer| Ok((peer, added(peer)?))).collect();
        let measure = format!("Stripped size that the {api} lister adds");
        anyhow::Ok(Row::ratio(&measure, KILOBYTES, added(binding)?, &peers?, 1.0))
    };
    Ok(vec![
        row("CUDA", "capgen_cuda", &["cl3", "cudarc", "cuda_bindings"])?,
        row("OpenCL", "capgen_opencl", &["cl3", "opencl3", "bindgen"])?,
    ])
}

/// The lister on the whole API, against the same lister on bindings that have only one table.
pub fn unused_tables() -> Result<Vec<Row>> {
    let row = |(api, core): (&str, &str)| {
        let (all_code, all_file) = lister_size(&api.to_lowercase(), &[])?;
        let (one_code, one_file) = lister_size(&api.to_lowercase(), &["--only", core])?;
        let (code, file) = (all_code - one_code, all_file - one_file);
        Ok(Row {
            measure: format!("Bytes that every unused {api} table adds, over `--only {core}`"),
            ours: format!("{code:+} of code ({file:+} with data)"),
            peers: String::new(),
            target: "no code".to_owned(),
            met: code <= 0.0,
        })
    };
    [("CUDA", "cuda_core"), ("OpenCL", "CL_VERSION_1_0")].into_iter().map(row).collect()
}

/// The code and the stripped size of the lister, on bindings generated with these options.
fn lister_size(api: &str, options: &[&str]) -> Result<(f64, f64)> {
    let project = paths::fresh("unused")?;
    let mut generate = Command::new(cargo::capgen()?);
    generate.args(["generate", api]).args(options).arg("--out").arg(&project);
    run(generate.arg("--runtime").arg(paths::source("capabilities")))?;

    fs::create_dir(project.join("src"))?;
    let lister = paths::source(&format!("benches/programs/src/bin/list_capgen_{api}.rs"));
    fs::copy(lister, project.join("src/main.rs"))?;
    fs::copy(paths::source("benches/Cargo.lock"), project.join("Cargo.lock"))?;
    let manifest = format!(
        "workspace = {{}}\n\
         package = {{ name = 'lister', edition = '2024' }}\n\
         dependencies.capgen-{api}.path = '{api}'\n"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;

    let program = cargo::release(cargo::package(&project.join("Cargo.toml")), "lister")?;
    Ok((code(&program)?, stripped(&program)?))
}

fn stripped(program: &Path) -> Result<f64> {
    let copy = paths::output("stripped");
    run(Command::new("strip").arg(program).arg("-o").arg(&copy))?;
    Ok(fs::metadata(copy)?.len() as f64)
}

fn code(program: &Path) -> Result<f64> {
    let sections = run(Command::new("size").arg("-A").arg(program))?;
    let mut words = sections.split_whitespace().skip_while(|word| *word != ".text");
    Ok(words.nth(1).context("the program has no .text")?.parse()?)
}
