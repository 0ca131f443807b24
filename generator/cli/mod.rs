//! The `capgen` command.

mod apis;
mod check;
mod diff;
mod exports;
mod fleet;
mod generate;
mod help;
mod highlight;
mod import;
mod labels;
mod libdevice;
mod machine;
mod names;
mod page;
mod probe;
mod proposals;
mod ptx;
mod reports;
mod run;
mod samples;
mod select;
mod starter;
mod summary;
mod terminal;
mod why;

use std::any::TypeId;
use std::path::PathBuf;
use std::process::ExitCode;

use capgen_capabilities::__private::native_path;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Generates Rust bindings that load a C library at run time, and says what a machine supports.
#[derive(Parser)]
#[command(name = "capgen", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
}

const AFTER_HELP: &str = "\
The built-in APIs are cuda, libdevice, nvml, nvrtc, nvvm and opencl. Any other library needs a \
description, which is a TOML file that `capgen import` starts from a C header. A report is a machine \
saved with `capgen probe --json`, and the pasted output of clinfo or nvidia-smi works in its place.

The exit status is 0 for success, 1 if the answer is no, and 2 for bad input or a failure.";

#[derive(Subcommand)]
enum Command {
    /// Write a crate of Rust bindings for each API
    Generate(generate::Arguments),
    /// Start a description from a C header, or read a description's headers again
    Import(import::Arguments),
    /// Show this machine's drivers and devices, and what they support
    Probe(probe::Arguments),
    /// Explain why each device has or lacks one extension, function or property
    Why(why::Arguments),
    /// Test whether this machine meets a requirement, and exit with 1 and the reasons if it does not
    Check(check::Arguments),
    /// Show which device a program would choose and why, and exit with 1 if none qualifies
    Select(select::Arguments),
    /// Run any program as if it were on the machine in a report
    Run(run::Arguments),
    /// List the built-in sample machines, which you can use in place of a report
    Samples(samples::Arguments),
    /// Compare two reports, and exit with 1 if the machines differ
    Diff(diff::Arguments),
    /// Print this machine's capabilities as labels for Kubernetes' node-feature-discovery
    Labels(labels::Arguments),
    /// Verify, show, evaluate and link the functions of libdevice, NVIDIA's maths library for GPUs
    Libdevice(libdevice::Arguments),
    /// Print PTX or an nvdisasm listing with its syntax highlighted
    Ptx(ptx::Arguments),
    /// Print a script with which a shell completes capgen's arguments
    Completions(help::Completions),
    /// Print capgen's manual page, or install all its pages
    Man(help::Manual),
}

/// The answer of a command that has worked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    machine::serve_if_asked();
    let arguments = libdevice::shield_negatives(std::env::args_os());
    let matches = with_native_paths(Arguments::command()).get_matches_from(arguments);
    let Arguments { command, color } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    terminal::choose_colour(color);
    let answer = match command {
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Probe(arguments) => probe::run(&arguments),
        Command::Why(arguments) => why::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Select(arguments) => select::run(&arguments),
        Command::Run(arguments) => return run::run(&arguments).unwrap_or_else(failed),
        Command::Samples(arguments) => samples::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Labels(arguments) => labels::run(&arguments),
        Command::Libdevice(arguments) => libdevice::run(&arguments),
        Command::Ptx(arguments) => ptx::run(&arguments),
        Command::Completions(arguments) => help::completions(&arguments, Arguments::command()),
        Command::Man(arguments) => help::manual(&arguments, Arguments::command()),
    };
    match answer {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(error) => failed(error),
    }
}

fn failed(error: crate::error::Error) -> ExitCode {
    terminal::diagnose(&error);
    ExitCode::from(2)
}

/// Has every path among the arguments respelt, so that messages show one kind of separator.
fn with_native_paths(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_native_paths).mut_args(|argument| {
        match argument.get_value_parser().type_id() == TypeId::of::<PathBuf>() {
            true => argument.value_parser(PathBufValueParser::new().map(native_path)),
            false => argument,
        }
    })
}
