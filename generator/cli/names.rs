//! Which API a name on the command line belongs to.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use capgen_capabilities::__private::{Catalog, Named};
use capgen_capabilities::report::{ApiReport, TargetReport};

use super::apis::Api;
use super::reports::{Judges, Machines, Reports};
use crate::error::{Error, Result};
use crate::validate::Portable;

/// How many reports are searched for a name that looks misspelt.
const MAX_SEARCHED: usize = 100;

/// The arguments of the commands that ask about names.
#[derive(clap::Args)]
pub struct Lookup {
    /// Look in this built-in API or description file; may be repeated [default: all built-in]
    #[arg(long = "api", value_name = "API|FILE.toml")]
    apis: Vec<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

pub struct Found {
    pub models: Vec<Api>,
    pub judges: Judges,
    pub machines: Machines,
    /// The APIs that a portable name can belong to.
    pub with_devices: Vec<String>,
    owners: HashMap<String, String>,
}

impl Lookup {
    /// Asks only the APIs that the names could belong to.
    pub fn find(&self, names: &[&str]) -> Result<Found> {
        let models = super::apis::load(&self.apis)?;
        let judges = Judges::new(&models, self.reports.machine.options())?;
        let owners = Vec::from_iter(names.iter().filter_map(|name| describer(&judges, name)));
        let is_all_portable = names.iter().all(|name| is_portable(&judges, name));
        let with_devices = with_devices(&models);
        let is_needed = |api: &&Api| {
            models.len() == 1
                || owners.contains(&api.name.as_str())
                || (is_all_portable && with_devices.contains(&api.name))
        };
        let machines = self.reports.open(&Vec::from_iter(models.iter().filter(is_needed)))?;
        Ok(Found::new(models, judges, machines, names, self.apis.is_empty()))
    }

    /// Asks every API that has devices. One that only monitors them counts if it has one of the names.
    pub fn find_devices(&self, names: &[&str]) -> Result<Found> {
        let models = super::apis::load(&self.apis)?;
        let judges = Judges::new(&models, self.reports.machine.options())?;
        let owners = Vec::from_iter(names.iter().filter_map(|name| describer(&judges, name)));
        let monitors =
            models.iter().filter(|api| is_a_monitor(api) && owners.contains(&&*api.name));
        let mut with_devices = Vec::from_iter(with_devices(&models));
        with_devices.extend(monitors.map(|api| api.name.clone()));
        let asked = models.iter().filter(|api| with_devices.contains(&api.name));
        let machines = self.reports.open(&Vec::from_iter(asked))?;
        Ok(Found { with_devices, ..Found::new(models, judges, machines, names, false) })
    }
}

impl Found {
    /// With `takes_strangers`, a portable name is also put to the undescribed APIs of the first report.
    pub fn new(
        models: Vec<Api>,
        judges: Judges,
        machines: Machines,
        names: &[&str],
        takes_strangers: bool,
    ) -> Self {
        let mut with_devices = with_devices(&models);
        let (mut owners, mut pending) = (HashMap::new(), names.to_vec());
        // A report can have names that no description does. Bad files are reported later.
        for (index, machine) in machines.iter().flatten().enumerate() {
            let apis = &machine.report.apis;
            if index == 0 && takes_strangers {
                let lists_one =
                    |api: &ApiReport| api.targets.iter().any(|target| target.scope == "device");
                let has_workers = with_devices.iter().any(|name| apis.contains_key(name));
                let is_left_out = |name: &String| {
                    has_workers && models.iter().any(|api| api.name == *name && is_a_monitor(api))
                };
                let listers =
                    apis.iter().filter(|(name, api)| lists_one(api) && !is_left_out(name));
                with_devices.extend(listers.map(|(name, _)| name.clone()));
            }
            pending.retain(|&name| {
                let has_name = |target: &TargetReport| {
                    target.extensions.contains_key(name) || target.functions.contains_key(name)
                };
                let is_in = |api: &ApiReport| api.targets.iter().chain(&api.objects).any(has_name);
                let mut reporters = apis.iter().filter(|(_, api)| is_in(api));
                let reporter = reporters.next().map(|(api, _)| api.as_str());
                // A description that extends an API reads that one's reports.
                let described = describer(&judges, name);
                let is_read = |api: &&str| {
                    models
                        .iter()
                        .any(|model| model.name == *api && model.base.as_deref() == reporter)
                };
                let owner = described.filter(is_read).or(reporter).or(described);
                owners.extend(owner.map(|owner| (name.to_owned(), owner.to_owned())));
                owner.is_none() && !is_portable(&judges, name)
            });
            let is_misspelt = |name: &&str| {
                let mut catalogs = judges.catalogs();
                catalogs
                    .any(|(_, catalog)| matches!(catalog.look_up(name), Named::Unknown(Some(_))))
            };
            if pending.is_empty() || (index == MAX_SEARCHED && pending.iter().all(is_misspelt)) {
                break;
            }
        }
        owners.extend(
            pending
                .into_iter()
                .filter_map(|name| Some((name.into(), describer(&judges, name)?.into()))),
        );
        Self { models, judges, machines, with_devices: Vec::from_iter(with_devices), owners }
    }

    /// `None` for a portable name.
    pub fn api_of(&self, name: &str) -> Result<Option<&str>> {
        match self.owners.get(name) {
            None if !is_portable(&self.judges, name) => {
                let known = self.judges.catalogs().flat_map(|(_, catalog)| catalog.names());
                Err(Error::new(format!("no extension, function or property is named `{name}`"))
                    .suggest(
                        name,
                        known,
                        "`capgen probe --all` lists the names; --api adds a description",
                    ))
            }
            owner => Ok(owner.map(String::as_str)),
        }
    }
}

/// The APIs whose devices take work. If there are none, those that monitor devices stand in.
fn with_devices(models: &[Api]) -> BTreeSet<String> {
    let listers = models.iter().filter(|api| api.has_devices());
    let (monitors, workers): (Vec<_>, Vec<_>) = listers.partition(|api| is_a_monitor(api));
    let chosen = if workers.is_empty() { monitors } else { workers };
    chosen.into_iter().map(|api| api.name.clone()).collect()
}

fn is_a_monitor(api: &Api) -> bool {
    api.discovery.levels.iter().any(|level| level.monitors_only)
}

/// Whether the name means the same on every API. A description may have its own use for one.
fn is_portable(judges: &Judges, name: &str) -> bool {
    let has_names_own = |(_, catalog): (_, &'static Catalog)| match catalog.look_up(name) {
        Named::Property(property) => !property.is_portable,
        Named::Extension(_) | Named::Function(_) => true,
        Named::Advertisable | Named::Unknown(_) => false,
    };
    (name == "id" || Portable::named(name).is_some()) && !judges.catalogs().any(has_names_own)
}

/// The API that describes a name, or else one whose drivers could advertise it.
fn describer(judges: &Judges, name: &str) -> Option<&'static str> {
    let ranked = judges.catalogs().filter_map(|(api, catalog)| match catalog.look_up(name) {
        _ if is_portable(judges, name) => None,
        Named::Unknown(_) => None,
        named => Some((matches!(named, Named::Advertisable), api)),
    });
    ranked.min_by_key(|(is_a_guess, _)| *is_a_guess).map(|(_, api)| api)
}
