//! Running programs and timing them. One that fails is an error, never a figure.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::paths;

/// Runs a command, and gives its standard output.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_owned();
    let output = command.output().with_context(|| format!("can't start {}", program.display()))?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    Ok(stdout.into_owned())
}

/// The same command, run by a tool such as `valgrind`.
pub fn under(tool: &str, options: &[impl AsRef<OsStr>], command: &Command) -> Command {
    let mut wrapped = Command::new(tool);
    wrapped.args(options).arg(command.get_program()).args(command.get_args());
    wrapped.envs(variables(command));
    wrapped
}

/// The variables that a command sets.
pub fn variables(command: &Command) -> impl Iterator<Item = (&OsStr, &OsStr)> {
    command.get_envs().filter_map(|(name, value)| Some((name, value?)))
}

/// Milliseconds from a command's start to its end.
pub fn wall_time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    run(command)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// What a command and its children used.
pub struct Usage {
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_megabytes: f64,
}

pub fn usage(command: &Command) -> Result<Usage> {
    let log = paths::output("time.txt");
    let options = ["--format=%U %S %e %M".to_owned(), format!("--output={}", log.display())];
    run(&mut under("time", &options, command))?;
    let text = fs::read_to_string(log)?;
    let figures: Vec<f64> = text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let [user, system, wall_seconds, kibibytes] = figures[..] else {
        bail!("GNU time wrote {text:?}")
    };
    Ok(Usage { cpu_seconds: user + system, wall_seconds, peak_megabytes: kibibytes * 1024.0 / 1e6 })
}

/// Each subject's median. They take turns, so a busy spell on the machine slows them all.
pub fn medians<T, const N: usize>(
    rounds: usize,
    mut subjects: [T; N],
    mut measure: impl FnMut(&mut T) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (subject, samples) in subjects.iter_mut().zip(&mut samples) {
            samples.push(measure(subject)?);
        }
    }
    Ok(samples.map(median))
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
