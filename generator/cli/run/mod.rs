//! `capgen run`: any program, with libraries that imitate another machine's drivers.

#[cfg(target_os = "linux")]
mod build;
#[cfg(target_os = "linux")]
mod cache;
#[cfg(target_os = "linux")]
mod cuda;
#[cfg(target_os = "linux")]
mod imitation;
#[cfg(target_os = "linux")]
mod nvml;
#[cfg(target_os = "linux")]
mod opencl;
#[cfg(target_os = "linux")]
mod program;
#[cfg(target_os = "linux")]
mod stand_in;
#[cfg(target_os = "linux")]
mod summary;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

#[cfg(target_os = "linux")]
use self::imitation::{Imitation, Stage, prepend};
use crate::error::Result;

/// The APIs that can be imitated.
#[cfg(target_os = "linux")]
const IMITATIONS: &[Imitation] = &[opencl::IMITATION, cuda::IMITATION, nvml::IMITATION];

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("machine").required(true), after_help = EXIT_STATUS)]
pub struct Arguments {
    /// Answer the program's queries from this report or pasted output. No driver is needed, and
    /// calls that would compute fail
    #[arg(long, value_name = "FILE", group = "machine")]
    replay: Option<PathBuf>,
    /// Answer the queries from this report or pasted output, and compute on this machine within
    /// the recorded one's limits
    #[arg(long, value_name = "FILE", group = "machine")]
    pose: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

const EXIT_STATUS: &str = "Exit status: the program's own. It is 2 if the program succeeds and \
                           the machine was not imitated, and 126 or 127 if it can't be started.";

#[cfg(not(target_os = "linux"))]
pub fn run(_: &Arguments) -> Result<ExitCode> {
    let message = format!("`capgen run` is not there yet for {}", std::env::consts::OS);
    Err(crate::error::Error::new(message).help(
        "it needs Linux; a program that uses the bindings can take CAPGEN_REPLAY or CAPGEN_POSE",
    ))
}

#[cfg(target_os = "linux")]
pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    use capgen_capabilities::__private::run::{MACHINE, MODE, Mode, NOTES, Notes};

    use crate::error::Error;

    let (mode, ticket) = match (&arguments.replay, &arguments.pose) {
        (Some(ticket), _) => (Mode::Replay, ticket),
        (None, ticket) => (Mode::Pose, ticket.as_ref().expect("clap requires one of the two")),
    };
    let machine = cache::prepare(ticket)?;
    let notes = tempfile::NamedTempFile::with_prefix("capgen-run-")
        .map_err(Error::io("write in", &std::env::temp_dir()))?;

    let mut command = std::process::Command::new(&arguments.command[0]);
    command.args(&arguments.command[1..]);
    command.env(MACHINE, &machine.report).env(MODE, mode.key()).env(NOTES, notes.path());
    // A program that uses the bindings would otherwise see a third machine.
    command.env_remove("CAPGEN_REPLAY").env_remove("CAPGEN_POSE");
    for (imitation, folder) in &machine.apis {
        (imitation.variables)(folder, mode, &mut command);
    }
    let status = match program::run(&mut command) {
        Ok(status) => status,
        Err(error) => return Ok(program::not_started(&command, &error)),
    };

    let written = std::fs::read(notes.path()).unwrap_or_default();
    drop(notes);
    let notes = Notes(String::from_utf8_lossy(&written).into_owned());
    let imitations = Vec::from_iter(machine.apis.iter().map(|(imitation, _)| *imitation));
    match summary::tell(&notes, &imitations, mode) {
        Err(error) if status.success() => return Err(error),
        Err(error) => super::terminal::diagnose(&error),
        Ok(()) => {}
    }
    Ok(program::end_like(status))
}
