//! The real drivers and tools that `scripts/install-test-deps` installs.

use std::cell::Cell;
use std::env::var_os;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Scratch;

/// The value of a look-up here, or else the end of the test, which the look-up has reported.
/// In a loop, `need!(look_up, continue)` ends only that round.
#[macro_export]
macro_rules! need {
    ($found:expr) => {
        $crate::need!($found, return)
    };
    ($found:expr, $leave:expr) => {
        match $found {
            Some(found) => found,
            None => {
                $crate::installed::assert_reported();
                $leave
            }
        }
    };
}

thread_local! {
    static IS_REPORTED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps [`need!`] from ending a test over a `None` that no look-up has reported.
#[doc(hidden)]
#[track_caller]
pub fn assert_reported() {
    assert!(IS_REPORTED.get(), "this has failed, and nothing was reported as missing");
}

/// Reports as its own the skips of a child process that ran this test.
pub(crate) fn repeat_skips(stderr: &str) {
    stderr
        .lines()
        .filter_map(|line| line.find(SKIPPED).map(|start| &line[start..]))
        .for_each(report);
}

const SKIPPED: &str = "SKIPPED ";

fn missing<T>(what: &dyn std::fmt::Display) -> Option<T> {
    let thread = std::thread::current();
    report(&format!("{SKIPPED}{}: {what} is missing", thread.name().unwrap_or("a test")));
    None
}

/// Tells of a skip. In CI, that is a failure.
fn report(line: &str) {
    assert!(
        var_os("CI").is_none_or(|value| value != "true"),
        "{line}, which CI=true does not allow"
    );
    // The test harness would swallow `eprintln!`.
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
    IS_REPORTED.set(true);
}

/// The folder of test dependencies.
pub(crate) fn folder() -> Option<PathBuf> {
    let cache = var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cache")));
    var_os("CAPGEN_TEST_DEPS").map(PathBuf::from).or_else(|| Some(cache?.join("capgen-tests")))
}

/// A file or folder, by absolute path or below the folder of test dependencies.
pub fn file(path: &str) -> Option<PathBuf> {
    let file = folder().map(|folder| folder.join(path));
    file.filter(|file| file.exists()).or_else(|| missing(&path))
}

/// A program on the search path.
pub fn tool(name: &str) -> Option<Command> {
    which::which(name).ok().map(|_| crate::process::command(name)).or_else(|| missing(&name))
}

/// The rights of root, which making a setuid program for another user takes.
pub fn root_rights() -> Option<()> {
    let user = std::os::unix::fs::MetadataExt::uid(&Scratch::default().metadata().unwrap());
    (user == 0).then_some(()).or_else(|| missing(&"the root user"))
}

/// The root that holds libdevice and libNVVM of toolkit 11, 12 or 13.
pub fn toolkit(major: u32) -> Option<PathBuf> {
    file(&format!("cuda{major}/nvidia/{}", if major < 13 { "cuda_nvcc" } else { "cu13" }))
}

/// The libdevice of toolkit 11, 12 or 13.
pub fn libdevice(major: u32) -> Option<PathBuf> {
    Some(toolkit(major)?.join("nvvm/libdevice/libdevice.10.bc"))
}

/// The releases of NVIDIA's real driver, which have CUDA 11.4, 12.2, 12.9, 13.1 and 13.2.
pub const DRIVERS: [u32; 5] = [470, 535, 575, 590, 595];

/// The `libcuda.so.1` of one of the [`DRIVERS`].
pub fn driver(release: u32) -> Option<PathBuf> {
    let folder = match release {
        470 => "usr/lib/x86_64-linux-gnu/nvidia/tesla-470",
        535 => "usr/lib/x86_64-linux-gnu/nvidia/current",
        _ => "cuda-compat",
    };
    file(&format!("driver{release}/{folder}/libcuda.so.1"))
}

/// The releases of NVIDIA's real NVML. The last is the link stub of that driver's toolkit.
pub const NVML_RELEASES: [&str; 4] = ["470.256.02", "525.147.05", "535.309.01", "595.45.04"];

/// The library of one of the [`NVML_RELEASES`].
pub fn nvml(release: &str) -> Option<PathBuf> {
    let (package, folder) = match &release[..3] {
        "470" => ("driver470", "tesla-470"),
        "525" => ("nvml525", "tesla"),
        "535" => ("driver535", "current"),
        _ => return file("nvml-stub/lib/stubs/libnvidia-ml.so"),
    };
    file(&format!("{package}/usr/lib/x86_64-linux-gnu/nvidia/{folder}/libnvidia-ml.so.1"))
}

/// The folder that has `nvml.h`.
pub fn nvml_headers() -> Option<PathBuf> {
    file("nvml-header/nvidia/cu13/include")
}

/// A real OpenCL driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icd {
    /// PoCL 3.1.
    OldPocl,
    /// PoCL 7.1.
    Pocl,
    /// Intel's CPU runtime.
    Intel,
    /// Oclgrind, which has OpenCL 1.2.
    Oclgrind,
    /// Mesa's Clover on llvmpipe, which has OpenCL 1.1.
    Clover,
    /// Mesa's rusticl on llvmpipe, which has 3.0 without fp64 and SVM.
    Rusticl,
    /// Mesa's two platforms, which have no device.
    Mesa,
}

impl Icd {
    /// Those that have a device.
    pub const WORKING: [Self; 4] = [Self::OldPocl, Self::Pocl, Self::Intel, Self::Oclgrind];

    /// Those, and Mesa's two with their devices turned on.
    pub const WITH_A_DEVICE: [Self; 6] =
        [Self::OldPocl, Self::Pocl, Self::Intel, Self::Oclgrind, Self::Clover, Self::Rusticl];

    /// What its `.icd` files name.
    pub fn libraries(self) -> Option<Vec<String>> {
        let named_in =
            |icd: &str| Some(std::fs::read_to_string(file(icd)?).unwrap().trim().to_owned());
        let at = |path: &str| Some(file(path)?.display().to_string());
        Some(match self {
            Self::OldPocl => vec![named_in("/etc/OpenCL/vendors/pocl.icd")?],
            Self::Pocl => vec![named_in("pocl/etc/OpenCL/vendors/pocl.icd")?],
            Self::Intel => vec![at("intel/lib/intel-ocl-cpu/libintelocl.so")?],
            Self::Oclgrind => vec![at("/usr/lib/oclgrind/liboclgrind-rt-icd.so")?],
            Self::Clover => vec![named_in("/etc/OpenCL/vendors/mesa.icd")?],
            Self::Rusticl => vec![named_in("/etc/OpenCL/vendors/rusticl.icd")?],
            Self::Mesa => [Self::Clover.libraries()?, Self::Rusticl.libraries()?].concat(),
        })
    }
}

/// A choice of OpenCL drivers for the real loader.
pub struct Vendors {
    /// The folder of `.icd` files.
    pub folder: Scratch,
    variables: Vec<(&'static str, OsString)>,
}

impl Vendors {
    /// These real drivers.
    pub fn of(icds: &[Icd]) -> Option<Self> {
        let mut vendors = Self { folder: Scratch::default(), variables: Vec::new() };
        for icd in icds {
            for (index, library) in icd.libraries()?.iter().enumerate() {
                vendors.add(&format!("{icd:?}{index}"), Path::new(library));
            }
            match icd {
                Icd::Clover => vendors.variables.push(("LP_CL", "1".into())),
                Icd::Rusticl => vendors.variables.push(("RUSTICL_ENABLE", "llvmpipe".into())),
                _ => {}
            }
        }
        // Intel's runtime vanishes if an older C++ library is loaded first.
        if icds.len() > 1 && icds.contains(&Icd::Intel) {
            vendors.variables.push(("LD_PRELOAD", file("intel/lib/libstdc++.so.6")?.into()));
        }
        Some(vendors)
    }

    /// Adds any library as a driver.
    pub fn add(&self, name: &str, library: &Path) {
        self.folder.write(&format!("{name}.icd"), format!("{}\n", library.display()));
    }

    /// Makes a command see these drivers and no other.
    pub fn select<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("OCL_ICD_VENDORS", &*self.folder).envs(self.variables.iter().cloned())
    }
}
