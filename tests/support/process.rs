//! Running programs, and running a test in a process of its own.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

/// The settings of the machine that would change what a test sees.
const SETTINGS: [&str; 13] = [
    "CAPGEN_",
    "CLICOLOR",
    "CONDA_PREFIX",
    "CUDA_",
    "LP_CL",
    "NO_COLOR",
    "OCL_ICD_",
    "OPENCL_VENDOR_PATH",
    "PYTHONPATH",
    "RUSTICL_",
    "VIRTUAL_ENV",
    "VK_",
    "VULKAN_SDK",
];

/// A command without those settings.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if SETTINGS.iter().any(|start| text.starts_with(start)) && text != "CAPGEN_TEST_DEPS" {
            command.env_remove(name);
        }
    }
    command
}

/// The command as Cargo has built it for the tests. It is found by its place, since Cargo names a
/// program only to the tests of its own package.
pub fn capgen() -> Command {
    let program = built().with_file_name("capgen-under-test");
    assert!(program.exists(), "this test needs the command, so run it with --workspace");
    command(program)
}

/// The folder of the tests' programs and of the libraries that they depend on.
pub(crate) fn built() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("")
}

/// What a program did.
#[derive(Debug)]
pub struct Ran {
    /// Its exit status, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

/// Ways to run a command to its end.
pub trait Run {
    /// Runs it, however it ends.
    fn run(&mut self) -> Ran;

    /// Runs it, and asserts its exit status.
    #[track_caller]
    fn exits(&mut self, code: i32) -> Ran {
        let ran = self.run();
        assert_eq!(ran.code, Some(code), "\n{}\n{}", ran.out, ran.err);
        ran
    }

    /// The standard output of a run that succeeds.
    #[track_caller]
    fn out(&mut self) -> String {
        self.exits(0).out
    }
}

impl Run for Command {
    fn run(&mut self) -> Ran {
        let output = self.output().unwrap_or_else(|error| panic!("{self:?}: {error}"));
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { code: output.status.code(), out, err }
    }
}

impl Ran {
    /// Its standard output, as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}:\n{}", self.out))
    }
}

/// Whether the process with this number ends within a few seconds.
pub fn has_ended(process: &str) -> bool {
    // A signal takes a moment, and an orphan stays a zombie until someone collects it.
    (0..500).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        std::fs::read_to_string(format!("/proc/{process}/stat"))
            .map_or(true, |stat| stat.contains(") Z"))
    })
}

/// A command that runs one test of this program alone.
pub fn test_named(name: &str) -> Command {
    let mut test = command(std::env::current_exe().unwrap());
    test.args([name, "--exact", "--include-ignored", "--nocapture"]);
    test
}

fn this_test() -> Command {
    test_named(std::thread::current().name().unwrap())
}

/// Runs `body` in a new process of this test, as drivers need that can't share one or that read the
/// environment. A test may call it once for each `case`.
pub fn isolated(case: &str, configure: impl FnOnce(&mut Command), body: impl FnOnce()) {
    observed(case, configure, body);
}

/// As [`isolated`], and gives what that process did. Within the process it gives `None`.
pub fn observed(
    case: &str,
    configure: impl FnOnce(&mut Command),
    body: impl FnOnce(),
) -> Option<Ran> {
    const MARK: &str = "ISOLATED_CASE";
    const DONE: &str = "the isolated case has passed";
    match std::env::var(MARK) {
        Ok(running) if running == case => {
            body();
            println!("{DONE}");
        }
        Ok(_) => {}
        Err(_) => {
            let mut child = this_test();
            child.env(MARK, case);
            configure(&mut child);
            let ran = child.run();
            assert!(
                ran.code == Some(0) && ran.out.contains(DONE),
                "{case}: {:?}\n{}\n{}",
                ran.code,
                ran.out,
                ran.err
            );
            crate::installed::repeat_skips(&ran.err);
            return Some(ran);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{assert_has, installed, need};

    /// Runs the calling test again, where `body` is all that it does.
    fn outcomes<const N: usize>(values_of_ci: [&str; N], body: impl FnOnce()) -> Option<[Ran; N]> {
        if std::env::var_os("INNER").is_some() {
            body();
            return None;
        }
        Some(values_of_ci.map(|value| this_test().envs([("INNER", "1"), ("CI", value)]).run()))
    }

    #[test]
    fn a_skip_in_an_isolated_case_is_told_and_fails_in_ci() {
        let case = || _ = need!(installed::file("/no/such/driver"));
        let body = || isolated("", |child| _ = child.env_remove("CI"), case);
        if let Some([at_home, in_ci]) = outcomes(["", "true"], body) {
            assert_has!(at_home.err, "SKIPPED process::tests::a_skip", "/no/such/driver");
            assert_eq!((at_home.code, in_ci.code), (Some(0), Some(101)));
        }
    }

    #[test]
    fn a_failure_cannot_pass_for_a_skip() {
        if let Some([ran]) = outcomes([""], || _ = need!("x".parse::<u8>().ok())) {
            assert_eq!(ran.code, Some(101));
        }
    }
}
