//! Generating all of Vulkan from its registry, and building it beside ash.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cargo::Job;
use crate::process::{median, medians, run, usage};
use crate::report::{Row, SECONDS};
use crate::{cargo, paths};

/// Each registry's release, and the prefix that it is installed in. ash's is 1.3.281, and the first
/// here is the nearest one that is no smaller.
const REGISTRIES: [(&str, &str); 2] = [("1.3.296", "vulkan-1.3.296"), ("1.4.341", "lavapipe")];

/// What `examples/vulkan/compute.rs` uses.
const COMPUTE: &str =
    "VK_VERSION_1_0,VK_VERSION_1_0_global,VK_VERSION_1_0_instance,VK_KHR_push_descriptor";

const LISTER: &str = r#"fn main() {
    for device in vulkan_bindings::load().unwrap().devices().unwrap() {
        println!("{}", device.name());
    }
}"#;

pub fn beside_ash() -> Result<Vec<Row>> {
    let capgen = cargo::capgen()?;
    let generate = |prefix: &str, folder: &Path| -> Result<Command> {
        let mut command = Command::new(&capgen);
        command.arg("generate").arg(paths::source("examples/vulkan")).arg("--out").arg(folder);
        command.env("VULKAN_SDK", paths::installed(prefix)?);
        Ok(command)
    };
    let mut rows = Vec::new();
    for (release, prefix) in REGISTRIES {
        let [seconds] = medians(3, [prefix], |prefix| {
            Ok(usage(&generate(prefix, &paths::fresh("vulkan")?)?)?.cpu_seconds)
        })?;
        let measure = format!("CPU time to generate all of Vulkan {release}");
        rows.push(Row::at_most(&measure, SECONDS, seconds, &[], 3.0));
    }

    let [(older, like_ashs), (newer, latest)] = REGISTRIES;
    let lister = |name: &str, prefix, arguments: &[&str]| {
        let folder = paths::fresh(name)?;
        run(generate(prefix, &folder)?.args(arguments))?;
        build_lister(&folder.join("vulkan"))
    };
    let mut ash = cargo::on_programs("build", "ash");
    ash.args(["--bin", &Job::List.program_name("ash")]);
    let mut builds = [
        lister("vulkan-older", like_ashs, &[])?,
        lister("vulkan-newer", latest, &[])?,
        lister("vulkan-only", latest, &["--only", COMPUTE])?,
        ash,
    ];
    for build in &mut builds {
        build.arg("--target-dir").arg(paths::output("clean"));
    }
    let mut builds = builds.map(|build| (build, Vec::new()));
    let wall_times = medians(3, builds.each_mut(), |(build, cpu_times)| {
        paths::fresh("clean")?;
        let used = usage(build)?;
        cpu_times.push(used.cpu_seconds);
        Ok(used.wall_seconds)
    })?;
    for (clock, [all_older, all_newer, only, ash]) in
        [("elapsed", wall_times), ("CPU", builds.map(|(_, cpu_times)| median(cpu_times)))]
    {
        let cases =
            [("all", older, all_older), ("all", newer, all_newer), ("a subset", newer, only)];
        rows.extend(cases.map(|(part, release, seconds)| {
            let measure = format!("Clean debug build of {part} of Vulkan {release}, {clock} time");
            Row::ratio(&measure, SECONDS, seconds, &[("ash", ash)], 1.0)
        }));
    }
    Ok(rows)
}

/// Adds the lister to a generated crate. ash has calls shaped for Rust, so ours are built too.
fn build_lister(folder: &Path) -> Result<Command> {
    let manifest = folder.join("Cargo.toml");
    writeln!(File::options().append(true).open(&manifest)?, "[workspace]")?;
    fs::write(folder.join("src/main.rs"), LISTER)?;
    fs::copy(paths::source("Cargo.lock"), folder.join("Cargo.lock"))?;
    let mut build = Command::new("cargo");
    build.args(["build", "--features", "calls", "--manifest-path"]).arg(manifest);
    Ok(build)
}
