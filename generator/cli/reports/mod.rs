//! Where a command's reports come from: this machine, or saved files.

mod bare;
mod files;
mod judges;
mod wording;

use std::path::PathBuf;

use capgen_capabilities::report::Report;

pub use self::files::read;
pub use self::judges::{Judges, Opened};
pub use self::wording::{
    Verdict, absence, assumption, error_lines, faults, has_faults, identity, kind, label, label_of,
    listed, supported, verdict, witnesses,
};
use super::apis::Api;
use super::machine::Machine;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Reports {
    /// Ask these reports, pasted outputs or folders of them in place of this machine. Write A+B for
    /// two files that describe one machine
    #[arg(long = "report", alias = "from-report", value_name = "FILE|DIR", num_args = 1..)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub machine: Machine,
}

/// A report, and what to call its machine.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub report: Report,
}

/// The machines that a command is about. Files are read one at a time, since there may be thousands.
pub enum Machines {
    This(Report),
    Saved(Vec<PathBuf>),
}

impl Reports {
    /// `apis` are the ones to ask this machine about.
    pub fn open(&self, apis: &[&Api]) -> Result<Machines> {
        Machines::new(&self.files, &self.machine, apis)
    }
}

impl Machines {
    pub fn new(paths: &[PathBuf], machine: &Machine, apis: &[&Api]) -> Result<Self> {
        Ok(match paths {
            [] => {
                // A child process would report a bad file as a bad driver.
                let named =
                    ["CAPGEN_REPLAY", "CAPGEN_POSE"].into_iter().filter_map(std::env::var_os);
                named
                    .filter(|path| !path.is_empty())
                    .try_for_each(|path| read(path.as_ref()).map(drop))?;
                Self::This(machine.report(apis))
            }
            paths => Self::Saved(files::expand(paths)?),
        })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::This(_) => 1,
            Self::Saved(files) => files.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Named>> {
        (0..self.count()).map(move |index| match self {
            Self::This(report) => {
                Ok(Named { name: "this machine".to_owned(), report: report.clone() })
            }
            Self::Saved(files) => {
                Ok(Named { name: files[index].display().to_string(), report: read(&files[index])? })
            }
        })
    }

    /// Visits every machine, with progress on a terminal. Each bad file is named before this fails.
    pub fn for_each(&self, mut visit: impl FnMut(Named) -> Result<()>) -> Result<()> {
        let mut progress = files::Progress::new(self.count());
        self.iter().for_each(|machine| progress.advance(machine.and_then(&mut visit)));
        progress.finish()
    }
}
