//! `capgen select`.

use capgen_capabilities::__private::Offer;
use capgen_capabilities::{Requirement, choose};

use super::Answer;
use super::check::{Question, names, parse};
use super::names::{Found, Lookup};
use super::reports::{self, Named};
use super::terminal::{self, STRONG, paint, plain};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// A requirement that the device must meet, such as 'fp64 and memory >= 2GiB' [default: none]
    #[arg(value_name = "EXPR", default_value = "", hide_default_value = true)]
    expression: String,
    /// Prefer the devices that also meet this; may be repeated, and an earlier one counts first
    #[arg(long = "prefer", value_name = "EXPR")]
    preferences: Vec<String>,
    #[command(flatten)]
    lookup: Lookup,
}

pub fn run(Arguments { expression, preferences, lookup }: &Arguments) -> Result<Answer> {
    let needs = Some(("requirement", expression)).filter(|(_, text)| !text.is_empty());
    let texts = needs.into_iter().chain(preferences.iter().map(|text| ("preference", text)));
    let parsed = texts.clone().map(|(title, text)| parse(title, text));
    let parsed = parsed.collect::<Result<Vec<_>>>()?;
    let found = lookup.find_devices(&Vec::from_iter(parsed.iter().flat_map(names)))?;
    // A misspelt name would only look like a device that does not qualify.
    let mut requirements = Vec::from_iter(needs.is_none().then(Requirement::anything));
    for (title, text) in texts {
        Question::new(title, text, &found)?;
        requirements.push(text.parse().map_err(|error| Error::new(format!("{error}")))?);
    }

    let mut all_have_a_choice = true;
    found.machines.for_each(|machine| {
        let banner = banner(&machine, &found, &requirements[0], &requirements[1..])?;
        all_have_a_choice &= banner.is_ok();
        let banner = plain(banner.unwrap_or_else(|why| why));
        match found.machines.count() {
            1 => terminal::print(&format!("{banner}\n")),
            _ => terminal::print(&format!("{}\n{banner}\n\n", paint(STRONG, &machine.name))),
        }
    })?;
    Ok(all_have_a_choice.into())
}

/// The inner error says why no device is chosen.
fn banner(
    machine: &Named,
    found: &Found,
    needs: &Requirement,
    preferences: &[Requirement],
) -> Result<std::result::Result<String, String>> {
    let apis = found.models.iter().filter(|model| found.with_devices.contains(&model.name));
    let opened = apis.filter_map(|model| found.judges.open(machine, &model.name).transpose());
    let opened = opened.collect::<Result<Vec<_>>>()?;
    let selection = opened.iter().fold(choose(needs), |selection, api| {
        selection.among_offer(match &api.library {
            Some(library) => Offer::of(library.root(), api.catalog),
            None => Offer::nothing(api.api, &reports::absence(Some(&api.saved))),
        })
    });
    let selection = preferences.iter().fold(selection, |selection, next| selection.prefer(next));
    Ok(selection.best().map(|choice| choice.to_string()).map_err(|why| why.to_string()))
}
