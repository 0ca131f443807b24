//! Which API a name on the command line belongs to.

use std::path::PathBuf;

use capgen_capabilities::__private::nearest;

use super::reports::{Named, Reports};
use crate::error::{Error, Result};
use crate::model::{Condition, Model};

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
    pub models: Vec<Model>,
    pub reports: Vec<Named>,
    /// The API of each name, in order.
    pub apis: Vec<String>,
}

impl Lookup {
    /// Asks only the APIs that the names could belong to.
    pub fn find(&self, names: &[&str]) -> Result<Found> {
        let models = super::models(&self.apis)?;
        let owners: Vec<_> = names.iter().map(|name| owner(&models, name)).collect();
        let is_owner = |model: &&Model| owners.iter().flatten().any(|it| it.name == model.name);
        let reports = self.reports.get(&models.iter().filter(is_owner).collect::<Vec<_>>())?;

        let mut apis = Vec::new();
        for (&name, owner) in names.iter().zip(owners) {
            let known = || models.iter().flat_map(Model::names);
            // A vendor's name that no driver here lists is a plain "no", unless it looks misspelt.
            let owner = owner.filter(|_| nearest(name, &mut known()).is_none_or(|it| it == name));
            let api = reported_by(&reports, name)
                .or(owner.map(|model| model.name.as_str()))
                .ok_or_else(|| {
                    let error = Error::new(format!("no extension or function is named `{name}`"));
                    error.suggest(
                        name,
                        known(),
                        "`capgen probe --all` lists the names; --api adds a description",
                    )
                })?;
            apis.push(api.to_owned());
        }
        Ok(Found { models, reports, apis })
    }
}

/// The API that describes a name, or whose drivers advertise names that start as it does.
fn owner<'a>(models: &'a [Model], name: &str) -> Option<&'a Model> {
    let prefix = name.split_inclusive('_').next().unwrap_or(name);
    let is_alike = |condition: &Condition| matches!(condition, Condition::Advertised(names) if names.iter().any(|it| it.starts_with(prefix)));
    let advertises_alike =
        |model: &&Model| model.extensions.values().flat_map(|it| &it.conditions).any(is_alike);
    models
        .iter()
        .find(|model| model.names().any(|it| it == name))
        .or_else(|| models.iter().find(advertises_alike))
}

fn reported_by<'a>(reports: &'a [Named], name: &str) -> Option<&'a str> {
    let mut apis = reports.iter().flat_map(|named| &named.report.apis);
    let (api, _) = apis.find(|(_, api)| {
        api.targets
            .iter()
            .any(|it| it.extensions.contains_key(name) || it.functions.contains_key(name))
    })?;
    Some(api)
}
