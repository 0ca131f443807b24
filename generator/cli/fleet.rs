//! Choosing extensions by what machines support.

use std::collections::BTreeSet;
use std::path::PathBuf;

use capgen_capabilities::report::ApiReport;
use indexmap::IndexMap;

use super::machine::Machine;
use super::reports::{self, Judges, Machines};
use super::terminal;
use crate::cli::apis::Api;
use crate::error::{Error, Result};

const MAX_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub struct Fleet {
    /// Generate only the extensions that this machine's drivers support
    #[arg(long, conflicts_with_all = ["only", "from_report"])]
    from_driver: bool,
    /// Generate only the extensions that the machines in these reports support
    #[arg(long, value_name = "FILE|DIR", num_args = 1.., conflicts_with = "only")]
    from_report: Vec<PathBuf>,
    /// With --from-report, keep an extension only if every machine supports it
    #[arg(long, requires = "from_report")]
    intersection: bool,
    /// With --from-report, keep an extension if any machine supports it, which is the default
    #[arg(long, requires = "from_report", conflicts_with = "intersection")]
    union: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Fleet {
    pub fn is_named(&self) -> bool {
        self.from_driver || !self.from_report.is_empty()
    }

    /// The extensions to generate for each API.
    pub fn extensions(&self, models: &[&Api]) -> Result<Vec<Vec<String>>> {
        let judges = Judges::new(models.iter().copied(), self.machine.options())?;
        let mut tallies = Vec::from_iter(models.iter().map(|_| Tally::default()));
        Machines::new(&self.from_report, &self.machine, models)?.for_each(|machine| {
            for (model, tally) in models.iter().zip(&mut tallies) {
                tally.add(judges.judge(&machine, &model.name)?.as_ref(), self.intersection);
            }
            Ok(())
        })?;
        Ok(tallies
            .into_iter()
            .zip(models)
            .map(|(tally, model)| tally.described_by(model))
            .collect())
    }
}

/// What the machines so far support of one API.
#[derive(Default)]
struct Tally {
    names: Option<BTreeSet<String>>,
    /// Why some of them may support more than they say, with how many have each cause.
    faults: IndexMap<String, usize>,
}

impl Tally {
    fn add(&mut self, api: Option<&ApiReport>, intersection: bool) {
        let own = api.map(|api| reports::supported(api, true)).unwrap_or_default();
        if own.is_empty() || api.is_some_and(reports::has_faults) {
            *self.faults.entry(reports::absence(api)).or_default() += 1;
        }
        if api.is_some_and(lacks_objects) {
            let fault = "no object was saved, so the extensions that only an object can judge are \
                         left out; a program saves its objects with `report_with`";
            *self.faults.entry(fault.to_owned()).or_default() += 1;
        }
        match &mut self.names {
            Some(names) if intersection => names.retain(|name| own.contains(name.as_str())),
            names => names.get_or_insert_default().extend(own.into_iter().map(str::to_owned)),
        }
    }

    fn described_by(self, model: &Api) -> Vec<String> {
        let names = self.names.into_iter().flatten();
        let (known, mut unknown): (Vec<_>, Vec<_>) =
            names.partition(|name| model.extensions.contains_key(name));
        unknown.retain(|name| !model.names().any(|described| described == name));
        if !unknown.is_empty() {
            let (api, unknown) = (&model.name, unknown.join(" "));
            terminal::say(format_args!("{api}: advertised, and not in the description: {unknown}"));
        }
        for (fault, count) in self.faults.into_iter().take(MAX_WARNINGS) {
            let on = if count > 1 { format!(", on {count} machines") } else { String::new() };
            terminal::warn(Error::new(format!("{}{on}: {fault}", model.name)));
        }
        known
    }
}

fn lacks_objects(api: &ApiReport) -> bool {
    let mut verdicts = api.targets.iter().flat_map(|target| target.extensions.values());
    reports::witnesses(api).next().is_none()
        && verdicts.any(|verdict| verdict.reason.as_deref() == Some("needs-object"))
}
