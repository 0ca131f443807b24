//! `capgen labels`: what a machine supports, for Kubernetes' node-feature-discovery.

mod file;
mod inventory;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use indexmap::{IndexMap, IndexSet};

use self::inventory::Inventory;
use super::check::{self, Question};
use super::names::Found;
use super::reports::{Judges, Machines, Named, Reports};
use super::{Answer, terminal};
use crate::error::{Error, Result};
use crate::output::destination::Destination;

#[derive(clap::Args)]
pub struct Arguments {
    /// Built-in APIs or description files [default: all built-in]
    #[arg(value_name = "API|FILE.toml")]
    apis: Vec<PathBuf>,
    /// Write capgen.NAME=true if some device meets this requirement; may be repeated
    #[arg(long = "require", value_name = "NAME=EXPR", value_parser = requirement)]
    of_any: Vec<Requirement>,
    /// Write capgen.NAME=true if there are devices and all of them meet this; may be repeated
    #[arg(long = "require-all", value_name = "NAME=EXPR", value_parser = requirement)]
    of_all: Vec<Requirement>,
    /// Have the labels taken off the node after this long, such as 30m [default: never]
    #[arg(long, value_name = "DURATION", value_parser = lifetime)]
    expire_after: Option<Duration>,
    /// Write the labels to this file, which is replaced in one step
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

#[derive(Clone)]
struct Requirement {
    name: String,
    expression: String,
}

fn requirement(text: &str) -> Result<Requirement, String> {
    let (name, expression) = text.split_once('=').ok_or("write it as NAME=EXPR")?;
    let name = name.trim();
    file::check_name(name).map_err(|rule| format!("write it as NAME=EXPR, where NAME {rule}"))?;
    Ok(Requirement { name: name.to_owned(), expression: expression.to_owned() })
}

fn lifetime(text: &str) -> Result<Duration, &'static str> {
    const ALLOWED: std::ops::RangeInclusive<u64> = 1..=366 * 86_400;
    let lifetime = humantime::parse_duration(text).ok();
    (lifetime.filter(|lifetime| ALLOWED.contains(&lifetime.as_secs())))
        .ok_or("expected a time from a second to a year, such as 90s, 30m or 2h")
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let destination = arguments.out.as_deref().map(Destination::of).transpose()?;
    let requirements = arguments.of_any.iter().chain(&arguments.of_all);
    let parsed = requirements.map(|wanted| check::parse(&wanted.name, &wanted.expression));
    let parsed = parsed.collect::<Result<Vec<_>>>()?;
    let names = Vec::from_iter(parsed.iter().flat_map(check::names));
    let models = super::apis::load(&arguments.apis)?;
    let judges = Judges::new(&models, arguments.reports.machine.options())?;
    let machines = arguments.reports.open(&Vec::from_iter(&models))?;
    if machines.count() > 1 {
        return Err(Error::new("labels are for one machine, and several reports were given"));
    }
    let found = Found::new(models, judges, machines, &names, false);
    let mut text = String::new();
    found.machines.for_each(|machine| {
        let expiry = arguments.expire_after.map(|lifetime| SystemTime::now() + lifetime);
        text = file::text(labels(arguments, &machine, &found)?.into_iter(), expiry);
        Ok(())
    })?;
    match destination {
        Some(destination) => {
            destination.check_is_none_of(inputs(&found))?;
            destination.replace(&text)?;
        }
        None => terminal::print_data(text)?,
    }
    Ok(Answer::Yes)
}

/// The reports, descriptions and libraries that the labels come from.
fn inputs(found: &Found) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(found.models.iter().flat_map(|model| model.inputs.clone()));
    match &found.machines {
        Machines::Saved(reports) => files.extend_from_slice(reports),
        Machines::This(report) => {
            files
                .extend(report.apis.values().filter_map(|api| api.path.clone()).map(PathBuf::from));
            let ours = std::env::vars_os()
                .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CAPGEN_"));
            files.extend(ours.map(|(_, value)| PathBuf::from(value)));
        }
    }
    files
}

/// Values by name, the most important first.
fn labels(arguments: &Arguments, machine: &Named, found: &Found) -> Result<Vec<(String, String)>> {
    let mut inventories = IndexMap::new();
    let asked = found.models.iter().map(|model| &model.name);
    for api in IndexSet::<_>::from_iter(asked.clone().chain(machine.report.apis.keys())) {
        inventories
            .extend(Inventory::of(api, machine, found)?.map(|inventory| (api.as_str(), inventory)));
    }
    // A requirement may name any API of the report, but only those asked for get labels of their own.
    let met = requirements_met(arguments, machine, found, &inventories)?;
    inventories.retain(|api, _| asked.clone().any(|name| name == api));
    let summaries = inventories.iter().flat_map(|(api, inventory)| {
        inventory.summary().into_iter().map(move |(key, value)| (format!("{api}.{key}"), value))
    });
    let extensions = inventories.iter().flat_map(|(api, inventory)| {
        inventory.extensions().into_iter().map(move |name| format!("{api}.{name}"))
    });
    let as_true = |name| (name, "true".to_owned());
    Ok(met.into_iter().map(as_true).chain(summaries).chain(extensions.map(as_true)).collect())
}

fn requirements_met(
    Arguments { of_any, of_all, .. }: &Arguments,
    machine: &Named,
    found: &Found,
    inventories: &IndexMap<&str, Inventory>,
) -> Result<Vec<String>> {
    let counts = |api: &str, id: &str| {
        inventories.get(api).is_some_and(|inventory| inventory.earns_labels(id))
    };
    let mut holds = IndexMap::new();
    for (index, Requirement { name, expression }) in of_any.iter().chain(of_all).enumerate() {
        let mut apis = found.models.iter().map(|model| &model.name);
        if let Some(api) = apis.find(|api| name.starts_with(&format!("{api}."))) {
            return Err(Error::new(format!("`{name}` could be taken for a label of {api}")));
        }
        let question = Question::new(name, expression, found)?;
        let verdicts = question.holds_with_each(machine, &found.judges, counts)?;
        let is_met =
            verdicts.contains(&true) && (index < of_any.len() || !verdicts.contains(&false));
        if holds.insert(name.clone(), is_met).is_some() {
            return Err(Error::new(format!("two requirements are named `{name}`")));
        }
    }
    Ok(holds.into_iter().filter_map(|(name, is_met)| is_met.then_some(name)).collect())
}
